import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from helpers import DATA, OPTIMAL

import fringelab as fl
from fringelab import ram

KORF = pd.read_csv(DATA / "korf100.csv").sort_values("generated")


def slides(board, width):
    blank = board.index(0)
    for square, tile in enumerate(board):
        if abs(square // width - blank // width) + abs(square % width - blank % width) == 1:
            yield tuple({0: tile, tile: 0}.get(each, each) for each in board)


@pytest.mark.parametrize("row", [*KORF.head(3).itertuples()], ids=lambda row: str(row.id))
def test_ida_star_matches_korfs_table_and_holds_only_its_path(row):
    puzzle, board = fl.SlidingTiles(4, 4), tuple(map(int, row.tiles.split()))
    result = fl.ida_star(puzzle, board, puzzle.goal)
    assert fl.heuristics.manhattan(puzzle)(board, puzzle.goal) == row.manhattan
    assert (result.cost, result.counters.generated + 1) == (row.optimal, row.generated)
    assert result.counters.stored == result.length and result.engine == "compiled"
    assert all(b in slides(a, 4) for a, b in itertools.pairwise(result.path))
    (workspace,) = puzzle.kept["workspaces", ram.DEFAULT_BUDGET, False]
    assert workspace.sizes["rows"] < 20_000 < result.counters.generated


@pytest.mark.parametrize("name", OPTIMAL)
@pytest.mark.parametrize("width", [2, 3])
def test_every_algorithm_agrees_with_networkx_on_the_whole_of_a_small_puzzle(name, width):
    puzzle, boards = fl.SlidingTiles(width, 6 // width), list(itertools.permutations(range(6)))
    G = nx.Graph((board, other) for board in boards for other in slides(board, width))
    true = nx.shortest_path_length(G, boards[100])
    for index, board in enumerate(boards):
        result = OPTIMAL[name](puzzle, board, boards[100])
        if board not in true:
            assert (result.status, result.counters.expanded) == ("unreachable", 0)
        assert result.cost == true.get(board, float("inf"))
        if index % 90 == 0:
            slow = OPTIMAL[name](puzzle, board, boards[100], engine="interpreted")
            assert (slow.path, slow.counters) == (result.path, result.counters)


def test_the_table_grows_and_stops_at_its_limit():
    board, goal = (8, 0, 6, 5, 4, 7, 2, 3, 1), tuple(range(9))  # one of the two farthest boards
    result = fl.dijkstra(fl.SlidingTiles(3, 3), board, goal)
    assert (result.cost, result.counters.stored) == (31, 181_440)  # half of 9!
    for engine in (None, "interpreted"):
        result = fl.astar(fl.SlidingTiles(3, 3, max_stored=500), board, goal, engine=engine)
        assert (result.status, result.counters.stored) == ("limit", 500)


def test_a_formula_sees_boards():
    @fl.heuristics.compiled
    def manhattan(board, target):
        total = 0
        for square, tile in enumerate(board):
            total += (abs(square // 3 - tile // 3) + abs(square % 3 - tile % 3)) * (tile > 0)
        return total

    puzzle = fl.SlidingTiles(3, 3)
    pairs = puzzle.instances(10, seed=1)
    assert pairs == puzzle.instances(10, seed=1) != puzzle.instances(10, seed=2)
    runs = fl.compare(puzzle, pairs, "ida_star", {"own": manhattan, "built in": None}, repeats=1)
    assert set(runs.engine) == {"compiled"} and set(runs.status) == {"found"}
    assert runs.generated[::2].tolist() == runs.generated[1::2].tolist()


@pytest.mark.parametrize(
    "board", [(0, 1, 2), (0, 1, 2, 2), (1, 2, 3, 4), (0, 1, 2, 3.0), "0123", 5]
)
def test_what_is_no_board_is_named(board):
    with pytest.raises(nx.NodeNotFound, match="each of 0 to 3 once"):
        fl.astar(fl.SlidingTiles(2, 2), board, (0, 1, 2, 3))


def test_a_board_may_be_rows_or_an_array():
    rows, flat = [[1, 2, 0], [3, 4, 5]], (1, 2, 0, 3, 4, 5)
    wide = fl.SlidingTiles(3, 2)
    for board in (rows, np.array(rows), np.array(flat, np.uint8), tuple(map(tuple, rows))):
        result = fl.astar(wide, board, np.arange(6).reshape(2, 3))
        assert (result.source, result.target, result.cost) == (flat, wide.goal, 2)
    with pytest.raises(nx.NodeNotFound, match="give 3 rows of 2"):
        fl.astar(fl.SlidingTiles(2, 3), rows, wide.goal)
    with pytest.raises(nx.NodeNotFound, match="give 2 rows of 3"):
        wide.checked([[1, 2], [0, 3, 4, 5]])


def test_the_blank_may_come_last():
    puzzle, last = fl.SlidingTiles(4), (*range(1, 16), 0)
    for moves in (None, 7):
        for board, goal in puzzle.instances(5, moves=moves, goal=np.reshape(last, (4, 4))):
            assert goal == last and puzzle.may_reach(board, last)
    assert fl.astar(puzzle, board, last).cost in (1, 3, 5, 7)
    result = fl.astar(puzzle, board, puzzle.goal)
    assert result.status == "unreachable" and f"{last}, which has the blank last" in result.reason


def test_sizes():
    assert [len(fl.SlidingTiles(*size).goal) for size in [(), (3,), (3, 4)]] == [16, 9, 12]
    for size in [(5, 4), (1, 4)]:
        with pytest.raises(ValueError, match="16 squares"):
            fl.SlidingTiles(*size)
    long = fl.SlidingTiles(8, 2)
    assert all(fl.astar(long, *pair).cost in (0, 2, 4, 6) for pair in long.instances(5, moves=6))
