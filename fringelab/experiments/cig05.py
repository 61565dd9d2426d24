"""The experiment of the CIG 2005 paper."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from fringelab.datasets import generate
from fringelab.datasets.files import DATA, PathLike
from fringelab.datasets.map_sets import MapSet, map_set
from fringelab.experiments import claims
from fringelab.experiments.statistics import ratio, summarize
from fringelab.experiments.store import load_runs
from fringelab.experiments.sweep import Case, sweep

SEED = 2005
MOVES = ("octiles", "tiles")
# How often each search is timed. ME-IDA* is too slow for its timing to be in doubt.
REPEATS = {"astar": 5, "fringe": 5, "me_ida_star": 1, "bucket_astar": 5, "array_fringe": 5}
IDA_PAIRS, IDA_LIMIT = 2, 100_000
LARGE_SIDE, LARGE_MAPS = 1024, 6


@dataclass
class Reproduction:
    """The runs of the paper's experiment, and what follows from them.

    Attributes
    ----------
    maps : MapSet
        The maps that were searched.
    runs : DataFrame
        The experiment itself.
    ida_sample : DataFrame
        Plain IDA*, under a limit, on the first pairs of each map.
    large : DataFrame
        Both forms of Fringe on large generated maps, for claim C6.

    The methods `table`, `timings`, `reference`, `answers` and `verdicts` each return a DataFrame.
    """

    maps: MapSet
    runs: pd.DataFrame
    ida_sample: pd.DataFrame
    large: pd.DataFrame

    def summary(self) -> pd.DataFrame:
        """Means for each search, with a row for each kind of move and each algorithm."""
        return summarize(self.runs, ["maps", "moves"])

    def table(self) -> pd.DataFrame:
        """The main columns of `summary`, with times in microseconds."""
        table = self.summary().assign(microseconds=lambda table: table["seconds"] * 1e6)
        counts = ["runs", "found", "iterations", "visited", "expanded", "cost", "length"]
        return table[["maps", "moves", "algorithm", *counts, "microseconds"]]

    def timings(self) -> pd.DataFrame:
        """Fringe's time over each baseline's, as a total and for the typical problem.

        The columns are those of `ratio`.
        """
        tables = [
            ratio(self.runs, "fringe", baseline, by=["maps", "moves"]).assign(baseline=baseline)
            for baseline in ("astar", "bucket_astar", "array_fringe", "me_ida_star")
        ]
        table = pd.concat(tables, ignore_index=True)
        table.insert(2, "baseline", table.pop("baseline"))
        return table

    def reference(self) -> pd.DataFrame | None:
        """The paper's values beside ours, each with its provenance. None on other maps."""
        if self.maps.kind != "paper":
            return None
        ours = self.summary().assign(milliseconds=lambda table: table["seconds"] * 1000)
        ours = ours.melt(["maps", "moves", "algorithm"], var_name="measure", value_name="measured")
        table = pd.read_csv(DATA / "cig05_reference.csv").rename(columns={"value": "reference"})
        table = table.merge(ours)
        # Times from 2005 hardware are comparable only with each other.
        difference = 100 * (table["measured"] / table["reference"] - 1)
        table["difference, %"] = difference.where(table["measure"] != "milliseconds")
        keys = ["maps", "moves", "algorithm", "measure"]
        return table[[*keys, "measured", "reference", "difference, %", "provenance"]]

    def verdicts(self) -> pd.DataFrame:
        """A computed verdict on each of the paper's claims, with the evidence."""
        return claims.judge(self.runs, self.ida_sample, self.large)

    def answers(self) -> pd.DataFrame:
        """The verdicts in short: one row for each claim."""
        return claims.answers(self.verdicts())


def reproduce(
    maps: PathLike | MapSet | None = None,
    pairs: int = 100,
    seed: int = SEED,
    *,
    out: PathLike | None = None,
    overwrite: bool = False,
    progress: bool = True,
) -> Reproduction:
    """Run the experiment of the CIG 2005 paper. With the defaults it takes about a minute.

    Parameters
    ----------
    maps : "paper", "generated", a folder of maps, or a MapSet, optional
        By default the paper's maps, which are downloaded once. Offline, generated maps stand in.
    pairs : int
        How many random problems to draw on each map.
    seed : int
        The seed for drawing them.
    out : str or Path, optional
        A folder to save the runs in. The same call then reuses them, as `sweep` does.
    overwrite : bool
        Measure afresh, and replace the runs in `out`.
    progress : bool
        Show a progress bar.

    Returns
    -------
    Reproduction
        The `runs`, with the methods `table`, `timings`, `reference`, `answers` and `verdicts`.

    Examples
    --------
    >>> import fringelab as fl
    >>> maps = fl.map_set("generated")
    >>> study = fl.reproduce(maps._replace(grids=maps.grids[:2]), pairs=2, progress=False)
    >>> study.answers().set_index("id").answer["C2"]
    'Supported'
    """
    if pairs < 1:
        raise ValueError(f"pairs must be 1 or more, not {pairs}")
    chosen = maps if isinstance(maps, MapSet) else map_set(maps)

    def run(name: str, cases: list[Case], algorithms: list[str], **options: Any) -> pd.DataFrame:
        options |= {"seed": seed, "progress": progress and name == "runs"}
        if out is None:
            return sweep(cases, algorithms, **options)
        path = Path(out, f"{name}.csv")
        return load_runs(sweep(cases, algorithms, out=path, overwrite=overwrite, **options))

    cases = [
        Case(grid.with_moves(moves), labels={"maps": chosen.name, "moves": moves})
        for grid in chosen.grids
        for moves in MOVES
    ]
    runs = run("runs", cases, list(REPEATS), pairs=pairs, repeats=REPEATS)
    # With the same seed, these are the first pairs of the experiment.
    few = min(pairs, IDA_PAIRS)
    sample = run("ida_sample", cases, ["ida_star"], pairs=few, max_expansions=IDA_LIMIT, repeats=1)

    name = f"{LARGE_MAPS} generated {LARGE_SIDE}x{LARGE_SIDE} maps"
    makers = (generate.rooms, generate.caves)
    grids = (makers[index % 2](LARGE_SIDE, LARGE_SIDE, seed=index) for index in range(LARGE_MAPS))
    cases = [
        Case(grid.with_moves(moves), labels={"maps": name, "moves": moves})
        for grid in grids
        for moves in MOVES
    ]
    large = run("large", cases, ["fringe", "array_fringe"], pairs=1 + pairs // 10, repeats=3)
    return Reproduction(chosen, runs, sample, large)
