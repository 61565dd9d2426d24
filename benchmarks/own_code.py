"""A user's algorithm and heuristic, against the built-in ones that they copy."""

import inspect
import multiprocessing
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import pandas as pd

import fringelab as fl
from benchmarks.overheads import Row, overhead
from fringelab.core.algorithm import Algorithm


def run() -> pd.DataFrame:
    return pd.DataFrame([*copies(), *formulas(), *calls()], columns=["work", "measured", "unit"])


def pasted(built_in: Algorithm) -> Algorithm:
    """What a user gets by pasting an algorithm's source into a cell."""
    cell: dict[str, object] = {"__name__": "__main__"}
    exec(f"from fringelab.kit import *\n{inspect.getsource(built_in)}", cell)
    copy = cell[built_in.name]
    assert isinstance(copy, Algorithm)
    return copy


def octile(node: tuple[int, int], target: tuple[int, int]) -> int:
    dx, dy = abs(node[0] - target[0]), abs(node[1] - target[1])
    return 100 * dx + 50 * dy if dx > dy else 100 * dy + 50 * dx


def first_search(algorithm: Algorithm) -> float:
    started = time.perf_counter()
    algorithm(fl.Grid("..", "octiles"), (0, 0), (1, 0))
    return time.perf_counter() - started


def copies() -> Iterator[Row]:
    grids = fl.map_set().grids[::3]
    for built_in in (fl.fringe, fl.astar):
        copy = pasted(built_in)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            seconds = fresh.submit(first_search, copy).result()
        yield f"a pasted {built_in.name}: compilation, in a new process", seconds, "s"
        runs = fl.sweep(grids, {"copy": copy, "built-in": built_in}, progress=False)
        ratio = fl.ratio(runs, "copy", "built-in").ratio[0]
        yield f"a pasted {built_in.name}: search time", ratio, "of the built-in's"


def formulas() -> Iterator[Row]:
    grids, choices = fl.map_set().grids, {"own": fl.heuristics.compiled(octile), "built-in": None}
    for engine, some, pairs in ((None, grids[::3], 100), ("interpreted", grids[::12], 8)):
        runs = fl.sweep(some, heuristics=choices, pairs=pairs, engine=engine, progress=False)
        for row in fl.ratio(runs, "own", "built-in").itertuples():
            work = f"a user's octile formula: {row.algorithm}, {engine or 'compiled'}"
            yield work, row.ratio, "of the built-in's"


def calls() -> Iterator[Row]:
    """Each call first looks for edits to the user's code."""
    searches: dict[str, Callable[..., fl.Result]] = {
        "the built-in fringe": fl.fringe,
        "a pasted fringe": pasted(fl.fringe),
        "a user's formula": partial(fl.fringe, heuristic=fl.heuristics.compiled(octile)),
    }
    for name, search in searches.items():
        beyond = overhead(fl.Grid("...", "octiles"), (0, 0), (2, 0), search)
        yield f"{name}: one call, beyond the search itself", beyond, "µs"
