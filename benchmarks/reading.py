"""From a road network's file to a compiled search, at the size of New York and at a tenth."""

import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import fringelab as fl

SIZES = (70_000, 700_000)
SEARCH = """
import sys
import fringelab as fl
graph = fl.read_graph(sys.argv[1], directed=True)
assert fl.astar(fl.freeze(graph), 1, len(graph) // 2).counters.expanded
"""
# A process starts with its parent's peak memory, so a small one stands in between.
MEASURE = """
import resource, subprocess, sys
subprocess.run([sys.executable, "-c", *sys.argv[1:]], check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(peak if sys.platform == "darwin" else peak * 1024)
"""


def run(sizes: tuple[int, ...] = SIZES) -> pd.DataFrame:
    """Each is measured in a new Python, whose start and imports count."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        first = write_roads(Path(folder), 100)["DIMACS"]
        fl.astar(fl.freeze(fl.read_graph(first)), 1, 2)  # fills the compile cache
        for arcs in sizes:
            for form, path in write_roads(Path(folder), arcs).items():
                started = time.perf_counter()
                peak = subprocess.check_output([sys.executable, "-c", MEASURE, SEARCH, path])
                work = f"Road graph of {arcs:,} arcs, from {form} to the end of a compiled search"
                rows.append((work, time.perf_counter() - started, "s"))
                rows.append((f"{work}: peak memory", float(peak) / 1e6, "MB"))
    return pd.DataFrame(rows, columns=["work", "measured", "unit"])


def write_roads(folder: Path, arcs: int) -> dict[str, Path]:
    """Two-way streets on a lattice. As in DIMACS's files, a node has 2.8 arcs, and some repeat."""
    rng, side = np.random.default_rng(0), math.isqrt(int(arcs / 2.78))
    nodes = np.arange(side * side).reshape(side, side)
    across = np.stack([nodes[:, :-1].ravel(), nodes[:, 1:].ravel()], axis=1)
    down = np.stack([nodes[:-1].ravel(), nodes[1:].ravel()], axis=1)
    repeats = arcs // 400
    down = rng.permutation(down)[: arcs // 2 - len(across) - repeats]
    streets = np.concatenate([across, down, across[:repeats]])
    streets = streets[np.argsort(streets[:, 0], kind="stable")] + 1
    table = np.column_stack([streets, rng.integers(1000, 3000, len(streets))])
    table = np.stack([table, table[:, [1, 0, 2]]], axis=1).reshape(-1, 3)
    places = np.stack(np.divmod(nodes.ravel(), side), axis=1) * 1000 + (-74_000_000, 40_000_000)
    places += rng.integers(0, 500, places.shape)

    def save(name: str, rows: np.ndarray, form: str, header: str) -> Path:
        with open(folder / name, "w") as file:
            print(header, *(form.format(*row) for row in rows.tolist()), sep="\n", file=file)
        return folder / name

    places = np.column_stack([nodes.ravel() + 1, places])
    save("roads.co", places, "v {} {} {}", f"p aux sp co {nodes.size}")
    return {
        "DIMACS": save("roads.gr", table, "a {} {} {}", f"p sp {nodes.size} {len(table)}"),
        "CSV": save("roads.csv", table, "{},{},{}", "source,target,weight"),
    }
