"""The sliding-tile puzzle, on which IDA* was first shown."""

from __future__ import annotations

import operator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from fringelab.jit import both_speeds, lowest_bit, with_item
from fringelab.spaces.base import Cost, Encoded, Node, NodeError

# A state has four bits for each tile, the blank's lowest, which hold the tile's square. Tiles that
# a small board lacks stand on the squares that it lacks.
ONES, FOUR, NIBBLE = np.uint64(0x1111111111111111), np.uint64(4), np.uint64(15)


class Slides(NamedTuple):
    neighbours: np.ndarray  # for each square, a bit for each square beside it

    def first_edge(self, state: Any, parent: Any, goal: Any) -> Any:
        back = np.uint64(1) << (parent & NIBBLE)  # the move straight back is never of use
        return np.uint32(self.neighbours[state & NIBBLE] & ~back)

    def next_edge(self, state: Any, edges: Any, goal: Any) -> Any:
        square = np.uint64(lowest_bit(edges))
        # The tile on that square is the first nibble that this makes zero.
        others = state ^ square * ONES
        tile = np.uint64(lowest_bit((others - ONES) & ~others & ONES << np.uint64(3)) - 3)
        swap = square ^ state & NIBBLE
        return True, state ^ swap ^ swap << tile, 1, np.uint32(edges & (edges - 1))

    def moves_between(self, state: Any, child: Any) -> int:
        return 1


class Manhattan(NamedTuple):
    distances: np.ndarray  # between two squares, by the byte that holds them both

    def estimate(self, state: Any, goal: Any) -> Any:
        total = 0
        for tile in range(1, 16):
            total += int(self.distances[_nibble(state, tile) << FOUR | _nibble(goal, tile)])
        return total


class Boards(NamedTuple):
    blank: tuple[int, ...]  # its type tells the compiler how many squares there are

    def label(self, state: Any) -> Any:
        tiles, board = np.uint64(0), self.blank
        for tile in range(len(board)):
            tiles |= np.uint64(tile) << _nibble(state, tile) * FOUR
        for square in range(len(board)):
            board = with_item(board, square, np.int64(_nibble(tiles, square)))
        return board


@both_speeds
def _nibble(bits: Any, index: int) -> Any:
    return bits >> np.uint64(4 * index) & NIBBLE


class SlidingTiles(Encoded):
    """The sliding-tile puzzle, up to the 15-puzzle. Searches on it are compiled.

    A node is a tuple of the tiles in reading order, with 0 for the blank. Each move costs 1, and
    the default heuristic is the Manhattan distance. The blank moves up, left, right and down, and
    a search never tries the move straight back. IDA* prunes nothing else, as in Korf's paper.

    Parameters
    ----------
    width, height : int
        Each is 2 or more, and there are 16 squares at most.
    max_stored : int
        A search that would hold more nodes than this ends with the status "limit". The default
        takes up to 2 GB. The default `max_expansions` is ten billion, for IDA* too.

    Attributes
    ----------
    goal : tuple
        The usual target: (0, 1, 2, ...).

    Examples
    --------
    >>> from fringelab import ida_star
    >>> puzzle = SlidingTiles(3, 3)
    >>> ida_star(puzzle, (8, 0, 6, 5, 4, 7, 2, 3, 1), puzzle.goal).cost
    31
    """

    integer, unit, checks_cycles, max_expansions = True, 1, False, 10**10
    children = Encoded.children_by_rules

    def __init__(self, width: int = 4, height: int = 4, max_stored: int = 20_000_000) -> None:
        width, height = operator.index(width), operator.index(height)
        if min(width, height) < 2 or width * height > 16:
            raise ValueError(
                f"a board has sides of 2 or more, and 16 squares at most, unlike {width}x{height}"
            )
        super().__init__(f"{width}x{height} sliding tiles")
        self.width, self.height, self.max_stored = width, height, max_stored
        self.description = self.name
        self.goal = tuple(range(width * height))
        y, x = np.divmod(np.arange(16), width)
        distances = abs(x - x[:, None]) + abs(y - y[:, None])
        self.manhattan = Manhattan(distances.astype(np.uint8).ravel())
        beside = (distances == 1) & (y < height)
        self.rules = Slides((beside << np.arange(16)).sum(axis=1, dtype=np.uint64))

    def __repr__(self) -> str:
        return f"SlidingTiles({self.width}, {self.height})"

    def instances(self, count: int, seed: Any = 0, moves: int | None = None) -> list[Any]:
        """Random problems that have a solution, for `compare` or a `Case`.

        Parameters
        ----------
        count : int
        seed : int
        moves : int, optional
            Scramble the goal by this many random moves, which bounds the cost. By default every
            solvable board is as likely, and a 15-puzzle may then take IDA* minutes.

        Returns
        -------
        list of (source, goal)

        Examples
        --------
        >>> SlidingTiles(2, 2).instances(1, moves=1)
        [((2, 1, 0, 3), (0, 1, 2, 3))]
        """
        rng, boards = np.random.default_rng(seed), list[Any]()
        while len(boards) < count:
            board: Any = tuple(rng.permutation(self.goal).tolist()) if moves is None else self.goal
            parent = board
            for _ in range(moves or 0):
                children = self.children(board, parent, board)
                parent, board = board, children[rng.integers(len(children))][0]
            boards += [board] * self.may_reach(board, self.goal)
        return [(board, self.goal) for board in boards]

    def number(self, node: Any) -> int:
        try:
            tiles = [*map(operator.index, node)]
        except TypeError:
            tiles = []
        if tuple(sorted(tiles)) != self.goal:
            raise NodeError(
                f"{node!r} is no board of {self!r}: list each of 0 to {self.goal[-1]} once, in "
                "reading order, with 0 for the blank"
            )
        tiles += range(len(tiles), 16)
        return sum(square << 4 * tile for square, tile in enumerate(tiles))

    def labels(self, numbers: np.ndarray) -> list[Node]:
        squares = numbers[:, None] >> np.arange(0, 4 * len(self.goal), 4, dtype=np.uint64) & NIBBLE
        return [*map(tuple, squares.argsort(axis=1).tolist())]

    def naming(self, by: str) -> Boards:
        return Boards(self.goal)

    def successors(self, node: Any) -> list[tuple[Node, Cost]]:
        return self.children(node, node, node)

    def may_reach(self, source: Any, target: Any) -> bool:
        return self._parity(source) == self._parity(target)

    def _parity(self, board: Any) -> int:
        """A move swaps two squares and shifts the blank by one, so this sum stays even or odd."""
        inversions = sum(a > b for a, b in combinations(board, 2))
        return (inversions + sum(divmod(board.index(0), self.width))) % 2
