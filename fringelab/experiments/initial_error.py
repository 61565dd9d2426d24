"""On which problems Fringe's lead comes, by the heuristic's error at the source."""

import itertools
import math
from typing import NamedTuple

import pandas as pd

from fringelab.experiments.claims import BASELINES, TOO_FEW, UNCLEAR, Ratio, runs_of
from fringelab.experiments.statistics import ratio

# A straight move costs 100. The first bin holds the problems on which the estimate is exact.
BIN_EDGES = (-1, 0, 200, 400, 800, 1600, 3200, 6400, 12_800, math.inf)
PHRASES = {UNCLEAR: "not clearly different", TOO_FEW: "timed on too few problems"}


class Bin(NamedTuple):
    """The problems whose initial error is over `above` and at most `up_to`."""

    above: float
    up_to: float
    share: float  # of all the problems
    phrase: str  # for Fringe's time beside the baseline's, such as "faster"


def with_initial_error(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs with a column `initial_error`: the least cost, less the estimate at the source."""
    return runs.assign(initial_error=runs["optimal_cost"] - runs["estimate"])


def describe_lead(runs: pd.DataFrame) -> str:
    """Say at which initial errors Fringe is faster. The runs are of one kind of move."""
    return " ".join(
        f"Against {name}, Fringe is {_directions(_bins(runs, baseline))}."
        for baseline, name in BASELINES.items()
    )


def _bins(runs: pd.DataFrame, baseline: str) -> list[Bin]:
    """The bins that hold any problems, in order of error."""
    runs = with_initial_error(runs_of(runs, "fringe", baseline))
    runs["bin"] = pd.cut(runs["initial_error"], BIN_EDGES, labels=False)
    table = ratio(runs, "fringe", baseline, by="bin").set_index("bin").sort_index()
    bins = []
    for index, row in table.iterrows():
        above, up_to = BIN_EDGES[index], BIN_EDGES[index + 1]
        share = row["pairs"] / table["pairs"].sum()
        direction = Ratio.from_row(row).direction()
        bins.append(Bin(above, up_to, share, PHRASES.get(direction, direction)))
    return bins


def _directions(bins: list[Bin]) -> str:
    """Where Fringe is faster, level and slower. Neighbouring bins that agree are joined."""
    stretches = [list(same) for _, same in itertools.groupby(bins, lambda each: each.phrase)]
    if len(stretches) == 1:
        return f"{bins[0].phrase} at every initial error"
    parts = [f"{same[0].phrase} at errors {_errors(same)} ({_share(same)})" for same in stretches]
    return f"{', '.join(parts[:-1])}, and {parts[-1]}"


def _errors(bins: list[Bin]) -> str:
    above, up_to = bins[0].above, bins[-1].up_to
    if up_to == 0:
        return "of 0"
    if above < 0:
        return f"up to {up_to:,}"
    if up_to == math.inf:
        return f"above {above:,}"
    return f"from {above + 1:,} to {up_to:,}"  # the costs are whole numbers


def _share(bins: list[Bin]) -> str:
    share = sum(each.share for each in bins)
    return f"{share:.{0 if 0.01 <= share <= 0.99 else 2}%} of the problems"
