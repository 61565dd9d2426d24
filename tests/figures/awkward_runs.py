"""Runs that are hard to lay out, made from the saved ones so that nothing has to be searched."""

import numpy as np
import pandas as pd
from helpers import DATA

import fringelab as fl

SAMPLE = fl.load_runs(DATA / "sample_runs.csv")
LONG_NAMES = [
    "Anytime weighted A* with reopening (w = 1.5)",
    "Anytime weighted A* without reopening (w = 3)",
    "partial_expansion_astar_with_pathmax",
    "Fringe with bidirectional pathmax, step 200",
    "best_first(evaluate=(1, 3), ties=high_g)",
    "MemoryEnhancedIterativeDeepening",
    "Beam search of width 20, sorted by h",
    "Recursive best-first search (RBFS)",
]


def long_runs(column="algorithm", problems=60):
    """Eight long names in a column. Most fail on some problems, in one way or another."""
    base = SAMPLE.query("algorithm == 'astar' and moves == 'octiles'").iloc[:: 180 // problems]
    base = base.drop(columns=["algorithm_id", "heuristic_id"], errors="ignore")
    base = base.assign(bucket=np.arange(len(base)) % 12 + 1, side=2 ** (np.arange(len(base)) % 4))
    rng, tables = np.random.default_rng(0), []
    for index, name in enumerate(LONG_NAMES):
        factor = (1 + index**2 / 10) * rng.lognormal(0, 0.3, len(base))
        runs = base.assign(**{column: name}, seconds=base.seconds * factor)
        runs["expanded"] = (base.expanded * factor).round().astype("Int64")
        runs["estimate"] *= 1 - 0.01 * index**2
        runs["cost"] *= 1 + 0.02 * index
        runs["suboptimality"] = 0.02 * index
        failed = rng.random(len(base)) < 0.03 * index
        runs["status"] = np.where(failed, "gave_up" if index == 6 else "limit", "found")
        runs.loc[failed, ["cost", "length", "suboptimality"]] = np.nan
        tables.append(runs)
    runs = pd.concat(tables, ignore_index=True)
    return runs.assign(maps="Twelve generated maps of rooms, caves and mazes, with narrow doors")
