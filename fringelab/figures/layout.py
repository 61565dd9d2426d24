"""How fringelab's own tables look in a paper: which columns, under what names, in what units."""

from typing import Any

import numpy as np
import pandas as pd

from fringelab.experiments.statistics import MEANS
from fringelab.style import title_of

# A group and a name. Each pair also reads well as one phrase, where headers cannot be grouped.
HEADERS = {
    "runs": ("Problems", "run"),
    "found": ("Problems", "solved"),
    "limit": ("Problems", "stopped"),
    "unreachable": ("Problems", "unreachable"),
    "blocked": ("Problems", "blocked"),
    "pairs": ("Problems", "compared"),
    "left_out": ("Problems", "left out"),
    "limited": ("Problems", "stopped"),
    "unpaired": ("Runs", "unpaired"),
    "visited": ("Nodes", "visited"),
    "expanded": ("Nodes", "expanded"),
    "generated": ("Nodes", "generated"),
    "reexpanded": ("Nodes", "re-expanded"),
    "stored": ("Nodes", "stored"),
    "peak_frontier": ("Nodes", "in frontier"),
    "visited_last": ("Last iteration", "visited"),
    "expanded_last": ("Last iteration", "expanded"),
    "cost": ("Path", "cost"),
    "length": ("Path", "length"),
    "suboptimality": ("Path", "excess (%)"),
    "optimal_cost": ("", "Least cost"),
    "ratio": ("Ratio", "of totals"),
    "low": ("Ratio", "95% interval"),
    "resampled": ("Ratio", "interval for"),
    "median": ("Ratio", "median"),
    "geomean": ("Geometric mean", "ratio"),
    "geomean_low": ("Geometric mean", "95% interval"),
    "geomean_resampled": ("Geometric mean", "interval for"),
}
NAMES = ("algorithm", "baseline", "contender")
LABELS = (*NAMES, "heuristic", "engine", "space", "maps", "moves", "status", "iterations", "bound")
TIMES = {"seconds": "Time", "prepare_seconds": "Preparation"}
UNITS = {"s": 1, "ms": 1e-3, "µs": 1e-6}
MAIN_MEANS = {"visited", "expanded", "cost", "suboptimality", "seconds"}
ONLY_IF_ANY = ("limit", "unreachable", "left_out", "unpaired", "limited", "suboptimality")


def scope(resampled: str, on_maps: bool) -> str:
    """What an interval speaks for, in words."""
    noun = "maps" if on_maps else "maps or graphs"
    return f"{noun} like these" if resampled == "spaces" else f"these {noun} only"


def for_paper(table: pd.DataFrame, number: Any) -> pd.DataFrame:
    """A table of runs, means or ratios, laid out to be read. Any other is returned as it is.

    `number` turns a number into text.
    """
    of_ratios = {"ratio", "low", "high"} <= set(table)
    if not table.columns.is_unique or not (of_ratios or "algorithm" in set(table)):
        return table
    notes = [table.attrs["note"]] if "note" in table.attrs else []
    table = _main_columns(table)
    for whose, prefix in (("The", ""), ("The geometric mean's", "geomean_")):
        low, high, kind = (prefix + name for name in ("low", "high", "resampled"))
        if {low, high} <= set(table):
            ends = zip(table[low], table.pop(high), strict=True)
            table[low] = ["" if pd.isna(a) else f"[{number(a)}, {number(b)}]" for a, b in ends]
        if kind in table:
            table[kind] = [scope(each, "maps" in table or "moves" in table) for each in table[kind]]
            if table[kind].nunique() == 1:
                notes.append(f"{whose} interval is for {table.pop(kind).iloc[0]}.")
    columns = [_column(name, table[name]) for name in table]
    result = pd.concat([values for _, values in columns], axis=1)
    result.columns = pd.MultiIndex.from_tuples([header for header, _ in columns])
    result.attrs = {"note": " ".join(notes)}
    return result


def _main_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Of a whole result of `summarize` or `ratio`, what a reader needs. A selection stays whole."""
    if {"runs", "found", *MEANS} - {"stored"} <= set(table):
        table = table.drop(columns=list(set(MEANS) - MAIN_MEANS), errors="ignore")
    elif {"ratio", "pairs", "left_out", "unpaired", "median", "geomean_resampled"} <= set(table):
        table = table.drop(columns=[name for name in table if str(name).startswith("geomean")])
        order = list(table.columns.drop("median"))
        order.insert(order.index("pairs"), "median")
        table = table[order]
    elif not {"runs", "found", "limit", "unreachable"} <= set(table):
        return table.copy()
    else:
        return _without_zeros(table, ("limit", "unreachable"))
    return _without_zeros(table, ONLY_IF_ANY)


def _without_zeros(table: pd.DataFrame, names: tuple[str, ...]) -> pd.DataFrame:
    return table.drop(columns=[n for n in names if n in table and not table[n].fillna(0).any()])


def _column(name: Any, values: pd.Series) -> tuple[tuple[str, str], pd.Series]:
    numeric = pd.api.types.is_numeric_dtype(values)
    if name in TIMES and numeric:
        least = np.nan_to_num(values.astype(float)[lambda times: times > 0].min(), nan=1)
        unit = next((unit for unit, size in UNITS.items() if least >= size), "µs")
        return ("", f"{TIMES[name]} ({unit})"), values / UNITS[unit]
    if name in NAMES:
        values = values.map(title_of, na_action="ignore")
    elif name == "suboptimality" and numeric:
        values = values * 100
    return HEADERS.get(name, ("", name.capitalize() if name in LABELS else str(name))), values
