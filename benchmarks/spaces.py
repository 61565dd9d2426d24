"""Jump points against plain A*, and the time and memory of searches on the 15-puzzle."""

import io
import os
import statistics
import subprocess
import tracemalloc
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import fringelab as fl
from fringelab.datasets import download

KORF = Path(__file__).parents[1] / "data" / "korf100.csv"
LAPS = 3  # taken in turns, so that a slow spell of the machine falls on no one search
MAPS = ("den520d", "Berlin_0_256", "brc202d")

Row = tuple[str, float, str]


def run() -> pd.DataFrame:
    parts = (jump_searches, jump_tables, ida_star, stored_states)
    rows = [row for part in parts for row in part()]
    return pd.DataFrame(rows, columns=["work", "measured", "unit"])


def scenarios() -> Iterator[tuple[fl.Grid, list[Any]]]:
    files = [download.maps_folder().parent / "movingai" / f"{name}.map" for name in MAPS]
    if all(file.exists() and Path(f"{file}.scen").exists() for file in files):
        for file in files:
            rows = fl.read_scenario(f"{file}.scen")
            yield fl.read_map(file), list(zip(rows.source, rows.target, strict=True))
    else:
        for grid in (fl.generate.caves(256, 256), fl.generate.rooms(512, 512, 24)):
            yield grid, fl.sample_pairs(grid, 500)


def jump_searches() -> Iterator[Row]:
    """Each lap times each pair once, so that no search finds the caches warm from itself."""
    for grid, pairs in scenarios():
        spaces = [grid, fl.JumpPoints(grid)] * LAPS
        laps = [fl.compare(space, pairs, ["astar"], repeats=1) for space in spaces]
        if not np.allclose(laps[0].cost, laps[1].cost, rtol=1e-9, equal_nan=True):
            raise AssertionError(f"jump points give other costs on {grid.name}")
        plain, jumps = (np.min([lap.seconds for lap in laps[n::2]], axis=0).mean() for n in (0, 1))
        yield f"{grid.name}: A* on jump points", 1e6 * jumps, "µs a search"
        yield f"{grid.name}: the same, against plain A*", plain / jumps, "times as fast"


def jump_tables() -> Iterator[Row]:
    for side in (512, 2048):
        grid = fl.generate.obstacles(side, side)
        seconds = statistics.median(fl.JumpPoints(grid).seconds for _ in range(LAPS))
        yield f"Making JumpPoints, {side}x{side}", 1e3 * seconds, "ms"
        yield f"Making JumpPoints, {side}x{side}, for each cell", 1e9 * seconds / side**2, "ns"


def easiest_instances(count: int) -> pd.DataFrame:
    korf = pd.read_csv(KORF).nsmallest(count, "generated")
    return korf.assign(board=[tuple(map(int, tiles.split())) for tiles in korf.tiles])


def ida_star() -> Iterator[Row]:
    korf, puzzle = easiest_instances(12), fl.SlidingTiles()
    yardstick = os.environ.get("FRINGELAB_PUZZLE_YARDSTICK")
    ours, theirs = [], []
    for _ in range(LAPS):
        results = [fl.ida_star(puzzle, board, puzzle.goal) for board in korf.board]
        _check_counts([result.counters.generated + 1 for result in results], korf)
        ours.append([result.seconds for result in results])
        if yardstick:
            printed = subprocess.check_output([yardstick], input="\n".join(korf.tiles), text=True)
            table = pd.read_csv(io.StringIO(printed))
            _check_counts(table.generated.tolist(), korf)
            theirs.append(table.seconds.tolist())
    seconds, name = np.min(ours, axis=0).sum(), f"IDA* on Korf's {len(korf)} easiest instances"
    yield name, 1e9 * seconds / korf.generated.sum(), "ns a generated node"
    if yardstick:
        yield f"{name}, against C++", seconds / np.min(theirs, axis=0).sum(), "times as long"
    for row in korf.iloc[[0, -1]].itertuples():
        peak, _ = _peak_bytes(fl.ida_star, row.board)
        yield f"IDA*, {row.generated:,} nodes generated: peak memory", peak / 1e6, "MB"


def stored_states() -> Iterator[Row]:
    """The buffers grow in steps, so the figure depends on where a search ends within a step."""
    boards, puzzle = easiest_instances(12).board, fl.SlidingTiles()
    for name, search in {"A*": fl.astar, "Fringe": fl.fringe}.items():
        search(puzzle, puzzle.goal, puzzle.goal)  # the compiler's memory is not the search's
        peak, stored = np.array([_peak_bytes(search, board) for board in boards]).T
        work = f"{name} on Korf's {len(boards)} easiest: peak memory"
        yield f"{work}, over all", peak.sum() / stored.sum(), "bytes a stored state"
        yield f"{work}, at worst", (peak / stored).max(), "bytes a stored state"


def _check_counts(counts: list[int], korf: pd.DataFrame) -> None:
    if counts != korf.generated.tolist():
        raise AssertionError(f"IDA* generated {counts} nodes, which are not Korf's counts")


def _peak_bytes(search: Any, board: Any) -> tuple[int, int]:
    """With the number of stored states. A new puzzle has no memory left from earlier searches."""
    puzzle = fl.SlidingTiles()
    tracemalloc.start()
    try:
        stored = search(puzzle, board, puzzle.goal).counters.stored
        return tracemalloc.get_traced_memory()[1], stored
    finally:
        tracemalloc.stop()
