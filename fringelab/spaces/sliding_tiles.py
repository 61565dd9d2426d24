"""The sliding-tile puzzle, on which IDA* was first shown."""

from __future__ import annotations

import operator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fringelab.compiled import by_type, inlined, lowest_bit
from fringelab.core.goals import Goal
from fringelab.core.space import Cost, Label, NodeError
from fringelab.spaces.base import Edge, Encoded

# A state has four bits for each tile, the blank's lowest, which hold the tile's square. Tiles that
# a small board lacks stand on the squares that it lacks.
ONES, FOUR, NIBBLE = np.uint64(0x1111111111111111), np.uint64(4), np.uint64(15)


class Slides(NamedTuple):
    neighbours: np.ndarray  # for each square, a bit for each square beside it

    def first_edge(self, state: np.uint64, parent: np.uint64, goal: np.uint64) -> np.uint32:
        back = np.uint64(1) << (parent & NIBBLE)  # the move straight back is never of use
        return np.uint32(self.neighbours[state & NIBBLE] & ~back)

    def next_edge(self, state: np.uint64, edges: np.uint32, goal: np.uint64) -> Edge:
        square = np.uint64(lowest_bit(edges))  # type: ignore[arg-type]
        # The tile on that square is the first nibble that this makes zero.
        others = state ^ square * ONES
        zeros = (others - ONES) & ~others & ONES << np.uint64(3)
        tile = np.uint64(lowest_bit(zeros) - 3)  # type: ignore[arg-type]
        swap = square ^ state & NIBBLE
        return True, state ^ swap ^ swap << tile, 1, np.uint32(edges & (edges - 1))

    def moves_between(self, state: np.uint64, child: np.uint64) -> int:
        return 1


class Manhattan(NamedTuple):
    distances: np.ndarray  # between two squares, by the byte that holds them both

    def estimate(self, state: np.uint64, goal: np.uint64) -> int:
        total = 0
        for tile in range(1, 16):
            total += int(self.distances[_nibble(state, tile) << FOUR | _nibble(goal, tile)])
        return total


class Boards(NamedTuple):
    blank: tuple[int, ...]  # its type tells the compiler how many squares there are

    def label(self, state: np.uint64) -> Label:
        tiles = np.uint64(0)  # four bits for each square, which hold its tile
        for tile in range(1, 16):
            tiles |= np.uint64(tile) << _nibble(state, tile) * FOUR
        return _unpacked(tiles, self.blank)


def _unpacked(bits: np.uint64, like: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(int(_nibble(bits, index)) for index in range(len(like)))


@by_type(_unpacked)
def _compiled_unpacked(bits: Any, like: Any) -> Any:
    count = len(like)

    def written_out(bits: Any, like: Any) -> Any:
        """A loop would copy the whole tuple for each item that it sets."""
        n = np.int64(bits)
        return (
            n & 15, n >> 4 & 15, n >> 8 & 15, n >> 12 & 15,
            n >> 16 & 15, n >> 20 & 15, n >> 24 & 15, n >> 28 & 15,
            n >> 32 & 15, n >> 36 & 15, n >> 40 & 15, n >> 44 & 15,
            n >> 48 & 15, n >> 52 & 15, n >> 56 & 15, n >> 60 & 15,
        )[:count]  # fmt: skip

    return written_out


@inlined
def _nibble(bits: np.uint64, index: int) -> np.uint64:
    return bits >> np.uint64(4 * index) & NIBBLE


class SlidingTiles(Encoded):
    """The sliding-tile puzzle, up to the 15-puzzle. Searches on it are compiled.

    A node is a tuple of the tiles in reading order, with 0 for the blank. You may also give a
    board as a list of rows, or as an array. Each move costs 1, and the default heuristic is the
    Manhattan distance. The blank moves up, left, right and down, and a search never tries the move
    straight back. IDA* prunes nothing else, as in Korf's paper.

    Parameters
    ----------
    width, height : int
        Each is 2 or more, and there are 16 squares at most. With no height, the board is square.
    max_stored : int
        A search that would hold more nodes than this ends with the status "limit". The default
        takes up to 2 GB. The default `max_expansions` is ten billion, for IDA* too.

    Attributes
    ----------
    goal : tuple
        Korf's target, with the blank first: (0, 1, 2, ...).

    Examples
    --------
    >>> from fringelab import ida_star
    >>> puzzle = SlidingTiles(3)
    >>> ida_star(puzzle, (8, 0, 6, 5, 4, 7, 2, 3, 1), puzzle.goal).cost
    31
    """

    integer, unit, checks_cycles, max_expansions = True, 1, False, 10**10
    children = Encoded.children_by_rules

    def __init__(
        self, width: int = 4, height: int | None = None, max_stored: int = 20_000_000
    ) -> None:
        width = operator.index(width)
        height = width if height is None else operator.index(height)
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

    def instances(
        self,
        count: int,
        seed: int | np.random.Generator = 0,
        moves: int | None = None,
        goal: ArrayLike | None = None,
    ) -> list[tuple[Label, Label]]:
        """Random problems that have a solution, for `compare` or a `Case`.

        Parameters
        ----------
        count : int
        seed : int
        moves : int, optional
            Scramble the goal by this many random moves, which bounds the cost. By default every
            solvable board is as likely, and a 15-puzzle may then take IDA* minutes.
        goal : board, optional
            The target of each problem. By default it is `goal`, which has the blank first.

        Returns
        -------
        list of (source, goal)

        Examples
        --------
        >>> SlidingTiles(2, 2).instances(1, moves=1)
        [((2, 1, 0, 3), (0, 1, 2, 3))]
        """
        target = self.checked(self.goal if goal is None else goal)
        rng = np.random.default_rng(seed)
        problems: list[tuple[Label, Label]] = []
        while len(problems) < count:
            if moves is None:
                board: Label = tuple(rng.permutation(self.goal).tolist())
            else:
                board = self._scrambled(target, moves, rng)
            if self.may_reach(board, target):
                problems.append((board, target))
        return problems

    def _scrambled(self, board: Label, moves: int, rng: np.random.Generator) -> Label:
        parent = board
        for _ in range(moves):
            children = self.children(board, parent, board)
            parent = board
            board, _ = children[rng.integers(len(children))]
        return board

    def number(self, node: Any) -> int:
        try:
            tiles = [*map(operator.index, node)]
        except TypeError:
            tiles = self._tiles_of_rows(node)
        if tuple(sorted(tiles)) != self.goal:
            raise NodeError(
                f"{node!r} is no board of {self!r}: list each of 0 to {self.goal[-1]} once, in "
                "reading order or as rows, with 0 for the blank"
            )
        tiles += range(len(tiles), 16)
        return sum(square << 4 * tile for square, tile in enumerate(tiles))

    def _tiles_of_rows(self, board: Any) -> list[int]:
        """The tiles in reading order, or none if the board is not rows of whole numbers."""
        try:
            rows = [[*map(operator.index, row)] for row in board]
        except TypeError:
            return []
        if [len(row) for row in rows] != [self.width] * self.height:
            raise NodeError(
                f"{rows} is no board of {self!r}: give {self.height} rows of {self.width}"
            )
        return [tile for row in rows for tile in row]

    def label(self, number: int) -> Label:
        board = [0] * len(self.goal)
        for tile in self.goal:
            board[number >> 4 * tile & 15] = tile
        return tuple(board)

    def labels(self, numbers: np.ndarray) -> list[Label]:
        squares = numbers[:, None] >> np.arange(0, 4 * len(self.goal), 4, dtype=np.uint64) & NIBBLE
        return [*map(tuple, squares.argsort(axis=1).tolist())]

    def naming(self, by: str) -> Boards:
        return Boards(self.goal)

    def successors(self, node: Label) -> list[tuple[Label, Cost]]:
        return self.children(node, node, node)

    def why_unreachable(self, source: Label, target: Label | Goal) -> str | None:
        targets = target.nodes if isinstance(target, Goal) else (target,)
        if targets is None or self._parity(source) in map(self._parity, targets):
            return None
        reason = "no moves lead from this board to the target: they differ in parity"
        blank_last = (*self.goal[1:], 0)
        for usual, where in (self.goal, "first"), (blank_last, "last"):
            if self._parity(source) == self._parity(usual):
                return f"{reason}. It can reach {usual}, which has the blank {where}"
        return f"{reason}. Swapping any two tiles would make it solvable"

    def _parity(self, board: Any) -> int:
        """A move swaps two squares and shifts the blank by one, so this sum stays even or odd."""
        inversions = sum(a > b for a, b in combinations(board, 2))
        return (inversions + sum(divmod(board.index(0), self.width))) % 2
