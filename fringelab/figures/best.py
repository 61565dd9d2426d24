"""Which values of a table are the best, among those that it is fair to compare."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import TypeAlias

import pandas as pd

from fringelab.experiments.columns import group_numbers, groups
from fringelab.figures.cells import PrintedTable
from fringelab.figures.for_paper import HEADERS, counts_unsolved, runs_averaged

Best: TypeAlias = bool | Mapping[Hashable, str]

RIVALS = ("algorithm", "heuristic", "contender", "engine")  # rows that differ in these compete
RATIOS = ("ratio", "median", "geomean")
NOT_MEASURES = (set(HEADERS) - set(RATIOS)) | {"high", "geomean_high", "optimal_cost", "estimate"}


def mark_best(printed: PrintedTable, table: pd.DataFrame, best: Best) -> None:
    """Make bold the best cell of each group in the chosen columns, and any that print the same."""
    if best is False:
        return
    table = table.reset_index(drop=True)
    columns = {column.source: column for column in printed.columns}
    for name, direction in _directions(table, list(columns), best).items():
        cells = columns[name].cells
        for _, rows in groups(table, _group_keys(table, name)):
            values = rows.loc[_is_eligible(rows, name), name].astype(float).dropna()
            if len(values):
                winner = values.idxmin() if direction == "min" else values.idxmax()
                for row in values.index:
                    cells[row].bold = cells[row].text == cells[winner].text


def _directions(table: pd.DataFrame, shown: list[Hashable], best: Best) -> dict[Hashable, str]:
    numeric = [name for name in shown if pd.api.types.is_numeric_dtype(table[name])]
    if best is True:
        others = {*_labels(table), *NOT_MEASURES}
        return {name: "min" for name in numeric if name not in others}
    if (
        isinstance(best, Mapping)
        and best.keys() <= {*numeric}
        and {*best.values()} <= {"min", "max"}
    ):
        return dict(best)
    raise ValueError(f"best is True, or a dict that gives 'min' or 'max' for some of {numeric}")


def _labels(table: pd.DataFrame) -> list[str]:
    """The columns that say what each row of a result of `summarize` or `ratio` is about."""
    columns = list(table)
    end = next((name for name in ("ratio", "runs", "algorithm") if name in columns), None)
    return columns[: columns.index(end)] if end else []


def _group_keys(table: pd.DataFrame, column: Hashable) -> list[str]:
    keys = [name for name in _labels(table) if name not in RIVALS]
    if not group_numbers(table, keys).duplicated().any():  # no row has a rival in its own group
        keys = []
    keys += [name for name in ("measure", "baseline") if name in table]
    if column in ("seconds", *RATIOS) and "engine" in table:
        keys.append("engine")
    return list(dict.fromkeys(keys))


def _is_eligible(rows: pd.DataFrame, column: Hashable) -> pd.Series:
    """A value over fewer problems than another's, or a lower bound, flatters its row."""
    eligible = pd.Series(True, rows.index)
    if column in NOT_MEASURES:
        return eligible
    if {"runs", "averaged"} <= set(rows) and rows["runs"].nunique() == 1:
        count = runs_averaged(rows, column)
        eligible &= count == count.max()
    eligible &= ~counts_unsolved(rows, column)
    if "ratio" in rows:
        unsolved = rows.reindex(columns=["left_out", "gave_up"]).sum(axis=1)
        eligible &= unsolved == unsolved.min()
    if "bound" in rows:
        eligible &= ~rows["bound"].isin(["lower", "neither"])
    return eligible
