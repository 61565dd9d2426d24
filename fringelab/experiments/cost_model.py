"""Explain a search's time by its counters."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from fringelab.experiments.statistics import check_engines

# What a visit involves, for each algorithm that the model knows.
VISIT_KINDS = {
    "fringe": "list visit",
    "astar": "heap level",
    "dijkstra": "heap level",
    "bucket_astar": "bucket operation",
    "banded_fringe": "bucket operation",
}


@dataclass(frozen=True)
class CostModel:
    """Time as a sum of steps, each at a fixed price.

    An iteration, an expansion and each of its successors cost the same in every algorithm. A visit
    costs one list visit in Fringe, one bucket operation in the bucket and banded searches, and
    log2(peak frontier) levels in a heap.
    """

    nanoseconds: pd.Series

    def predict(self, runs: pd.DataFrame) -> pd.Series:
        """Seconds, for each run."""
        return _steps(runs)[self.nanoseconds.index] @ self.nanoseconds / 1e9

    def error(self, runs: pd.DataFrame) -> pd.Series:
        """predicted / measured - 1, for each run."""
        return self.predict(runs) / runs["seconds"] - 1

    def break_even(self, frontier: float) -> float:
        """The visits for each expansion at which Fringe ties with a heap of this many nodes."""
        return self.nanoseconds["heap level"] * np.log2(frontier) / self.nanoseconds["list visit"]


def fit_cost_model(runs: pd.DataFrame) -> CostModel:
    """Fit prices, none below zero, that minimise the squared relative error in time."""
    check_engines(runs["engine"])
    runs = runs[runs["seconds"] > 0]
    steps = _steps(runs)
    prices, _ = nnls(steps.div(runs["seconds"] * 1e9, axis=0), np.ones(len(runs)))
    return CostModel(pd.Series(prices, steps.columns, name="nanoseconds"))


def _steps(runs: pd.DataFrame) -> pd.DataFrame:
    kind = runs["algorithm"].map(VISIT_KINDS)
    if kind.isna().any():
        strange = runs["algorithm"][kind.isna()].iloc[0]
        raise ValueError(f"the cost model covers {', '.join(VISIT_KINDS)}, but not {strange}")
    visited = runs["visited"].astype(float)
    shared = {"iterations": "iteration", "expanded": "expansion", "generated": "successor"}
    steps = runs[list(shared)].astype(float).rename(columns=shared)
    steps.insert(0, "start", 1.0)
    for name in dict.fromkeys(VISIT_KINDS.values()):
        steps[name] = visited * (kind == name)
    steps["heap level"] *= np.log2(runs["peak_frontier"].astype(float).clip(lower=2))
    return steps
