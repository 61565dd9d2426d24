"""What a search costs beyond itself, and how that grows with the job."""

import statistics
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

import fringelab as fl

Row = tuple[str, float, str]


def run() -> pd.DataFrame:
    rows = [row for part in (start_up, grids, graphs, batches) for row in part()]
    return pd.DataFrame(rows, columns=["work", "measured", "unit"])


def start_up() -> Iterator[Row]:
    program = "import fringelab as fl; fl.fringe(fl.Grid('..', 'octiles'), (0, 0), (1, 0))"
    call = partial(subprocess.run, [sys.executable, "-c", program], check=True)
    call()
    yield "Python's start, import and a first search, cache warm", seconds(call), "s"


def grids() -> Iterator[Row]:
    for side in (128, 1296, 4096):
        free = np.random.default_rng(0).random((side, side)) > 0.2
        free[0, :3] = True

        def ready(free: np.ndarray = free) -> Any:
            grid = fl.Grid(free)
            fl.fringe(grid, (0, 0), (2, 0))
            return grid

        grid, name = ready(), f"{side}x{side} grid"
        yield (
            f"{name}: a short search, beyond the search itself",
            overhead(grid, (0, 0), (2, 0)),
            "µs",
        )
        if side > 128:
            yield f"{name}: made, and searched once", seconds(ready), "s"
            yield f"{name}: peak memory", peak_bytes(ready) / free.size, "bytes a cell"


def graphs() -> Iterator[Row]:
    for nodes in (25_000, 250_000):
        graph = fl.generate.graph("small_world", nodes, weights="real")
        name = f"{len(graph.edges):,} edges"
        yield f"{name}: freeze", seconds(partial(fl.freeze, graph)), "s"
        yield f"{name}: a short search, beyond itself", overhead(fl.freeze(graph), 0, 1), "µs"
    yield f"{name}: freeze a multigraph", seconds(partial(fl.freeze, nx.MultiGraph(graph))), "s"


def batches() -> Iterator[Row]:
    grid = fl.generate.caves(110, 110, moves="octiles")
    for count in (10_000, 100_000):
        call = partial(fl.compare, grid, fl.sample_pairs(grid, count), ["fringe"], repeats=1)
        yield f"compare, {count:,} pairs: time", 1e6 * seconds(call) / count, "µs a pair"
        yield f"compare, {count:,} pairs: peak memory", peak_bytes(call) / count, "bytes a pair"
    for side, pairs in ((110, 10_000), (512, 1000)):
        grid = fl.generate.caves(side, side, moves="octiles")
        search = partial(fl.compare, grid, algorithms=["fringe"], repeats=1)
        jobs = [fl.sample_pairs(grid, pairs, seed) for seed in range(4)]
        with ThreadPoolExecutor(2) as threads:
            one, two = (
                seconds(partial(lambda each, f, jobs: list(each(f, jobs)), each, search, jobs))
                for each in (map, threads.map)
            )
        yield f"compare on two threads, {side}x{side} map", one / two, "times as fast"


def seconds(call: Callable[[], Any]) -> float:
    """The median of three."""
    laps = []
    for _ in range(3):
        started = time.perf_counter()
        call()
        laps.append(time.perf_counter() - started)
    return statistics.median(laps)


def overhead(space: Any, source: Any, target: Any, search: Any = fl.fringe) -> float:
    search(space, source, target)
    started, count = time.perf_counter(), 20_000
    inside = sum(search(space, source, target).seconds for _ in range(count))
    return 1e6 * (time.perf_counter() - started - inside) / count


def peak_bytes(call: Callable[[], Any]) -> int:
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
