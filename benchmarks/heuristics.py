"""What it costs to explore heuristics: on many maps, on a puzzle and on a live graph."""

import time
from collections.abc import Callable, Iterator
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd

import fringelab as fl
from benchmarks.overheads import Row
from benchmarks.spaces import easiest_instances

Board = tuple[int, ...]
Cell = tuple[int, int]
REPEATS = 3


def run() -> pd.DataFrame:
    rows = [*many_maps(), *puzzles(), *live_graphs()]
    return pd.DataFrame(rows, columns=["work", "measured", "unit"])


def seconds_of(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def by_defaults(table: np.ndarray, share: float) -> Callable[..., float]:
    def h(node: Cell, target: Cell, table: np.ndarray = table, share: float = share) -> float:
        return share * abs(table[node[1], node[0]] - table[target[1], target[0]])

    return h


def by_closure(table: np.ndarray, share: float) -> Callable[..., float]:
    def h(node: Cell, target: Cell) -> float:
        return share * abs(table[node[1], node[0]] - table[target[1], target[0]])

    return h


def many_maps() -> Iterator[Row]:
    """Each map has its own table and its own factor, so only the code is the same."""
    grids = fl.generate.game_maps(11)
    for name, make in {"defaults": by_defaults, "an enclosing function": by_closure}.items():
        times = []
        for index, grid in enumerate(grids):
            columns = 100.0 * np.tile(np.arange(grid.width), (grid.height, 1))
            h = fl.heuristics.compiled(make(columns, 1 - index / 100))
            source, target = fl.sample_pairs(grid, 1)[0]
            times.append(seconds_of(partial(fl.astar, grid, source, target, h)))
        work = f"a formula with its table in {name}"
        yield f"{work}: the first search of the first map", times[0], "s"
        yield f"{work}: that of each later map, at worst", 1e3 * max(times[1:]), "ms"


def manhattan(board: Board, goal: Board) -> int:
    """Towards the usual goal, where each tile stands on the square of its own number."""
    total = 0
    for square, tile in enumerate(board):
        if tile:
            total += abs(square // 4 - tile // 4) + abs(square % 4 - tile % 4)
    return total


ROWS, COLUMNS = np.divmod(np.arange(16), 4)
MOVES = abs(ROWS - ROWS[:, None]) + abs(COLUMNS - COLUMNS[:, None])  # by tile and square
MOVES[0] = 0


def manhattan_by_table(board: Board, goal: Board) -> int:
    total = 0
    for square in range(16):
        total += MOVES[board[square], square]
    return total


def manhattan_to_any_goal(board: Board, goal: Board) -> int:
    total = 0
    for square, tile in enumerate(board):
        if tile:
            home = goal.index(tile)
            total += abs(square // 4 - home // 4) + abs(square % 4 - home % 4)
    return total


def puzzles() -> Iterator[Row]:
    puzzle = fl.SlidingTiles(4, 4)
    pairs = [(board, puzzle.goal) for board in easiest_instances(4).board]
    formulas = {
        "by arithmetic": fl.heuristics.compiled(manhattan),
        "from a table": fl.heuristics.compiled(manhattan_by_table),
        "with goal.index": fl.heuristics.compiled(manhattan_to_any_goal),
    }
    runs = fl.compare(puzzle, pairs, "ida_star", {"built-in": None, **formulas}, repeats=REPEATS)
    totals = runs.groupby("heuristic")[["seconds", "generated"]].sum()
    if totals.generated.nunique() > 1:
        raise AssertionError(f"the same distance gave different searches:\n{totals}")
    for name in formulas:
        share = totals.seconds[name] / totals.seconds["built-in"]
        yield f"IDA* on the 15-puzzle, an own Manhattan distance {name}", share, "of the built-in's"


def live_graphs() -> Iterator[Row]:
    graph = nx.grid_2d_graph(300, 300)
    weights = np.random.default_rng(0).integers(1, 10, graph.number_of_edges()).tolist()
    nx.set_edge_attributes(graph, dict(zip(graph.edges, weights, strict=True)), "weight")
    whole_graph = partial(nx.single_source_dijkstra_path_length, graph, (0, 0))
    dijkstra = min(seconds_of(whole_graph) for _ in range(REPEATS))
    for how, h in {"made before": fl.heuristics.manhattan(graph), "by name": "manhattan"}.items():
        search = partial(fl.astar, graph, (0, 0), (2, 2), h)
        search()
        share = min(seconds_of(search) for _ in range(REPEATS)) / dijkstra
        work = f"a short search of a live 300x300 graph, with a heuristic {how}"
        yield work, share, "of networkx's Dijkstra over all of it"
