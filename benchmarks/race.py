"""Our searches and the peers, on the same pairs."""

import gc
import math
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any, NamedTuple

import networkx as nx
import pandas as pd
from tqdm.auto import tqdm

import fringelab as fl
from benchmarks.peers import PEERS, CannotExpressError, Course
from fringelab.datasets import download

LAPS = 3  # taken in turns, so that a slow spell of the machine falls on no one search
LARGE_MAPS = ("den520d", "brc202d", "Berlin_0_256")
LIBRARIES = ("w9-pathfinding", "tcod", "rustworkx", "pathfinding")


class Workload(NamedTuple):
    name: str
    spaces: list[Any]
    algorithms: list[str]  # the first is the one that the others are measured against
    heuristic: Any = fl.heuristics.default
    peers: bool = True


def workloads() -> Iterator[Workload]:
    print("Peers:", ", ".join(f"{name} {version(name)}" for name in LIBRARIES), end="\n\n")
    maps = fl.map_set()
    whole = ["fringe", "bucket_astar", "array_fringe", "banded_fringe", "astar"]
    yield Workload(f"Octiles on {maps.name}", maps.grids, whole)

    real = ["banded_fringe", "astar", "fringe", "array_fringe"]
    files = [download.maps_folder().parent / "movingai" / f"{name}.map" for name in LARGE_MAPS]
    if all(file.exists() for file in files):
        grids = [fl.read_map(file) for file in files]
    else:
        grids = [fl.generate.caves(256, 256), fl.generate.rooms(512, 512, 24)]
    yield Workload(f"sqrt(2) diagonals on {', '.join(grid.name for grid in grids)}", grids, real)

    # Where ties abound, or a search is over in microseconds, a frontier in bands has least to gain.
    arena = download.maps_folder().parent / "movingai" / "arena.map"
    grids = [fl.read_map(arena) if arena.exists() else fl.generate.obstacles(49, 49, 0.03)]
    yield Workload(f"Short problems on {grids[0].name}", grids, real, peers=False)
    grids = [fl.generate.obstacles(200, 200, 0)]
    yield Workload("Open ground, 200x200", grids, real, peers=False)

    graph = fl.freeze(fl.generate.graph("geometric", 100_000, weights="real"))
    yield Workload("A geometric graph of 100,000 nodes", [graph], real, fl.heuristics.euclidean)


def run(workload: Workload, count: int) -> tuple[pd.DataFrame, list[str]]:
    """Whole calls, by the wall clock. Each ratio compares times on the very same pairs."""
    totals: dict[str, list[float]] = defaultdict(lambda: [0, 0, 0, 0])
    notes = {}
    reference = workload.algorithms[0]

    def add(name: str, *values: float) -> None:
        totals[name] = [total + value for total, value in zip(totals[name], values, strict=True)]

    for space in tqdm(workload.spaces, desc=workload.name, leave=False, disable=None):
        pairs, h = fl.sample_pairs(space, count), workload.heuristic(space)
        fl.compare(space, pairs[:1], workload.algorithms, h, repeats=1)  # compile, and allocate
        laps, runs = defaultdict(list), {}
        for algorithm in workload.algorithms * LAPS:
            started = time.perf_counter()
            runs[algorithm] = fl.compare(space, pairs, [algorithm], h, repeats=1)
            laps[algorithm].append(time.perf_counter() - started)
        ours, whole_call = runs[reference], statistics.median(laps[reference])
        for algorithm, times in laps.items():
            wrong = ((runs[algorithm].cost / ours.cost - 1).abs() > 1e-9).sum()
            add(f"{algorithm}, compiled", count, statistics.median(times), whole_call, wrong)

        course, peers = Course(space), {}
        for name, (set_up, share) in PEERS.items() if workload.peers else ():
            try:
                peers[name] = *set_up(course), pairs[: math.ceil(count * share)]
            except CannotExpressError as reason:
                notes[name] = f"{name} is left out: {reason}."
        answers: dict[str, list[Any]] = {}
        for name in [*peers] * LAPS:
            search, _, some = peers[name]
            answers[name] = []  # free the last lap's paths outside the timing
            gc.collect()
            gc.freeze()  # or each peer would pay for the collector's walks over all the graphs
            started = time.perf_counter()
            answers[name] = [search(*pair) for pair in some]
            laps[name].append(time.perf_counter() - started)
        gc.unfreeze()
        for name, (_, to_nodes, some) in peers.items():
            paths = map(to_nodes, answers[name])
            wrong = sum(
                not _is_right(course.graph, *run)
                for run in zip(paths, some, ours.cost, strict=False)
            )
            our_seconds = whole_call * ours.seconds[: len(some)].sum() / ours.seconds.sum()
            add(name, len(some), statistics.median(laps[name]), our_seconds, wrong)

    rows = [
        (name, f"{searches:,.0f}", 1e6 * seconds / searches, seconds / our_seconds, int(wrong))
        for name, (searches, seconds, our_seconds, wrong) in totals.items()
    ]
    columns = ["search", "pairs", "µs each", f"time / {reference}'s", "wrong costs"]
    return pd.DataFrame(rows, columns=columns).sort_values(columns[3]), list(notes.values())


def _is_right(graph: nx.Graph, path: list[Any], pair: tuple[Any, Any], cost: float) -> bool:
    return (
        tuple(path[:1] + path[-1:]) == pair
        and nx.is_path(graph, path)
        and math.isclose(nx.path_weight(graph, path, "weight"), cost, rel_tol=1e-7)
    )
