"""How tables of runs, means and ratios are put to a reader: columns, names, units and notes.

What is the same in every row goes into the note, which keeps the table narrow.
"""

from __future__ import annotations

import itertools
from collections.abc import Hashable

import pandas as pd

from fringelab.experiments.columns import OF_PATH, WORK
from fringelab.experiments.statistics import MEANS
from fringelab.figures.cells import Cell, Column, PrintedTable, as_it_is, cell_text, plain_column
from fringelab.figures.quantities import (
    ENDINGS,
    MULTIPLES,
    QUANTITIES,
    SIGNS,
    describe_rows,
    interval_scope,
    quantity,
)
from fringelab.style import title_of

# For the columns that are not quantities. As there, each is a group and a name.
HEADERS = {
    "runs": ("", "Runs"),
    "found": ("", "Solved"),
    "limit": ("", "Stopped"),
    "gave_up": ("", "Gave up"),
    "unreachable": ("", "No path"),
    "blocked": ("", "Blocked"),
    "averaged": ("", "Averaged"),
    "pairs": ("", "Pairs"),
    "left_out": ("Left", "out"),
    "limited": ("", "Stopped"),
    "unpaired": ("", "Unpaired"),
    "ratio": ("Ratio", "of totals"),
    "low": ("Ratio", "95% interval"),
    "resampled": ("Ratio", "interval for"),
    "median": ("Ratio", "median"),
    "geomean": ("Geometric mean", "ratio"),
    "geomean_low": ("Geometric mean", "95% interval"),
    "geomean_resampled": ("Geometric mean", "interval for"),
    "space_kind": ("", "Searched as"),
}
ALGORITHM_NAMES = ("algorithm", "baseline", "contender")
CAPITALIZED = {*ALGORITHM_NAMES, "heuristic", "engine", "space", "maps", "moves"}
CAPITALIZED |= {"status", "bound", "measure"}
VARIANTS = ("heuristic", "space_kind", "engine")  # these follow the algorithm in a table of means
MAIN_MEANS = {"visited", "expanded", "cost", "suboptimality", "seconds"}
UNKNOWN = "\N{EN DASH}"


def for_paper(table: pd.DataFrame, digits: int) -> PrintedTable:
    """A table of runs, means or ratios, laid out to be read. Any other is printed as it is."""
    from_ratio = {"low", "high"} <= set(table) or "measure" in table.attrs
    of_ratios = from_ratio and "ratio" in set(table)
    if not table.columns.is_unique or not (of_ratios or "algorithm" in set(table)):
        return as_it_is(table, digits)
    notes = [table.attrs["note"]] if table.attrs.get("note") else []
    if of_ratios:
        shown, own_notes = _ratios(table, digits)
    else:
        shown, own_notes = _means(table)
    columns = [_column(values, digits) for _, values in shown.items()]
    for column in columns:
        own_notes += _qualify(column, table)
    own_notes = list(dict.fromkeys(own_notes))
    names = list(shown)
    if of_ratios:
        labels = names.index("ratio")
        groups = names.index("contender") if "contender" in names else max(labels - 1, 0)
        return PrintedTable(columns, own_notes + notes, labels, groups)
    groups = names.index("algorithm")
    variants = itertools.takewhile(VARIANTS.__contains__, names[groups + 1 :])
    return PrintedTable(columns, notes + own_notes, groups + 1 + len(list(variants)), groups)


def _means(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The columns to show of a result of `summarize`, and the notes that stand for the others."""
    some_excess_unknown = "suboptimality_runs" in table
    table = table.drop(columns=[f"{name}_runs" for name in table if _has_count(table, name)])
    if not {"runs", "found", "limit", "unreachable"} <= set(table):
        return table, []  # the user's own selection
    notes = _notes_on_endings(table)
    needless = set(ENDINGS)
    if table["runs"].nunique() == 1:
        notes.insert(0, f"Each row has {_problems(table['runs'].iloc[0])}.")
        needless.add("runs")
    if "averaged" in table:
        needless.add("averaged")
        notes += _notes_on_averaged(table)
    if set(MEANS) - {"stored"} <= set(table):  # the user chose no measures
        needless |= set(MEANS) - MAIN_MEANS
        excess = table["suboptimality"]
        if not excess.fillna(0).any():
            needless.add("suboptimality")
        elif not some_excess_unknown and excess.notna().equals(table["cost"].notna()):
            needless.add("cost")  # the excess says it better
    return table.drop(columns=list(needless), errors="ignore"), notes


def _notes_on_endings(table: pd.DataFrame) -> list[str]:
    totals = table.reindex(columns=list(ENDINGS)).sum().astype(int)
    parts = [f"{count:,} {ENDINGS[status]}" for status, count in totals.items() if count]
    return [f"Unsolved: {', '.join(parts)}."] if parts else []


def _notes_on_averaged(table: pd.DataFrame) -> list[str]:
    """How many problems the means cover, unless the table or its note shows that already."""
    averaged = table["averaged"]
    if averaged.equals(table["found"]) or averaged.equals(table["runs"]):
        return []
    table = table[averaged > 0]
    groups = describe_rows(table.iloc[:, : list(table).index("algorithm")])
    counts = dict.fromkeys(zip(groups, table["averaged"], strict=True))
    parts = [f"{count:,} for {group}" if group else f"{count:,}" for group, count in counts]
    if not parts or (len(parts) == 1 and f" {parts[0]} " in table.attrs.get("note", "")):
        return []
    return [f"Problems averaged: {'; '.join(parts)}."]


def _ratios(table: pd.DataFrame, digits: int) -> tuple[pd.DataFrame, list[str]]:
    """The columns to show of a result of `ratio`, and the notes that stand for the others."""
    kinds = table.attrs.get("space_kinds", [])
    shown, notes = _subject(table.copy())
    if {"pairs", "left_out", "unpaired", "median", "geomean_resampled"} <= set(shown):  # all of it
        needless = [name for name in shown if str(name).startswith("geomean")]
        counts = [name for name in ("left_out", "unpaired", "limited", "gave_up") if name in shown]
        shown[counts] = shown[counts].fillna(0).astype(int)  # a joined table may lack some
        needless += [name for name in counts if not shown[name].any()]
        shown = shown.drop(columns=[*needless, "bound"], errors="ignore")
        shown.insert(list(shown).index("pairs"), "median", shown.pop("median"))
        if shown["pairs"].nunique() == 1:
            notes.append(f"Each row compares {_problems(shown.pop('pairs').iloc[0])}.")
    for whose, prefix in (("The", ""), ("The geometric mean's", "geomean_")):
        low, high, resampled = (prefix + name for name in ("low", "high", "resampled"))
        if {low, high} <= set(shown):
            ends = zip(shown[low], shown.pop(high), strict=True)
            shown[low] = [_interval(first, last, digits) for first, last in ends]
            if "bound" in table:  # an interval round a bound would seem to hold the truth
                shown[low] = shown[low].mask(table["bound"].isin(SIGNS).to_numpy(), UNKNOWN)
        if resampled in shown:
            shown[resampled] = [interval_scope(each, kinds) for each in shown[resampled]]
            if shown[resampled].nunique() == 1:
                notes.append(f"{whose} interval is for {shown.pop(resampled).iloc[0]}.")
    return shown, notes


def _subject(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Say what is divided by what: in a note, but in columns for whatever differs by row."""
    words = {}
    for name in ("measure", "contender", "baseline"):
        if name not in table:
            words[name] = table.attrs.get(name)
        elif table[name].nunique(dropna=False) == 1:
            words[name] = table.pop(name).iloc[0]
        else:
            words[name] = "" if name == "measure" else f"the {name}"
            if list(table).index(name) > list(table).index("ratio"):
                values = table.pop(name)
                table.insert(list(table).index("ratio"), name, values)
    if "measure" in table:
        table["measure"] = [quantity(each).noun for each in table["measure"]]
    if None in words.values():
        return table, []
    noun = quantity(words["measure"]).noun or "the measure"
    contender, baseline = title_of(words["contender"]), title_of(words["baseline"])
    return table, [f"Ratios are of {noun}: {contender} divided by {baseline}."]


def _interval(low: float, high: float, digits: int) -> str:
    return UNKNOWN if pd.isna(low) else f"[{cell_text(low, digits)}, {cell_text(high, digits)}]"


def _problems(count: int) -> str:
    return "1 problem" if count == 1 else f"{count:,} problems"


def _column(values: pd.Series, digits: int) -> Column:
    name = values.name
    if name in QUANTITIES and pd.api.types.is_numeric_dtype(values):
        return _quantity_column(values, digits)
    if name in ALGORITHM_NAMES:
        values = values.map(title_of, na_action="ignore")
    column = plain_column(values, digits)
    if name in HEADERS:
        column.group, column.name = HEADERS[name]
    elif name in CAPITALIZED:
        column.name = name.capitalize()
    if pd.api.types.is_numeric_dtype(values):
        _mark_unknown(column)
    return column


def _quantity_column(values: pd.Series, digits: int) -> Column:
    """In the largest unit in which no value but 0 is below 1."""
    _, unit, (group, name) = QUANTITIES[values.name]
    if unit in MULTIPLES:
        values = values.astype(float)
        least = values[values > 0].min()
        multiples = MULTIPLES[unit]
        suitable = [symbol for symbol, size in multiples.items() if size <= least]
        symbol = suitable[0] if suitable else list(multiples)[-1]
        values = values / multiples[symbol]
        name = f"{name} ({symbol})".strip()
    column = plain_column(values, digits)
    column.group, column.name = group, name
    _mark_unknown(column)
    return column


def _mark_unknown(column: Column) -> None:
    column.cells = [cell if cell.text else Cell(UNKNOWN) for cell in column.cells]


def _qualify(column: Column, table: pd.DataFrame) -> list[str]:
    """Mark the values that are not what they seem, and return the notes that explain the marks."""
    notes = []
    for cell, bound in zip(column.cells, _bounds(table, column.source), strict=True):
        if bound in SIGNS and cell.is_number:
            cell.text = f"{SIGNS[bound]} {cell.text}"
            notes.append("A sign marks a bound, where searches hit a limit.")
    if _has_count(table, column.source):
        counts = runs_averaged(table, column.source)
        unusual = (counts > 0) & (counts != table.get("averaged"))
        for cell, count, is_unusual in zip(column.cells, counts, unusual, strict=True):
            if is_unusual:
                cell.text += f" ({int(count):,})"
                notes.append("A mean with a number in brackets covers that many runs.")
    return notes


def _has_count(table: pd.DataFrame, name: Hashable) -> bool:
    """Is it a mean with its own number of runs beside it?"""
    return f"{name}_runs" in table and (name in QUANTITIES or "averaged" in table)


def _bounds(table: pd.DataFrame, name: Hashable) -> list[str]:
    """What kind of bound each value of a column is."""
    if name == "ratio" and "bound" in table:
        return list(table["bound"])
    lower = counts_unsolved(table, name)
    if lower.any() and "limit" in table:
        lower &= table["limit"] > 0
    return ["lower" if each else "exact" for each in lower]


def runs_averaged(table: pd.DataFrame, measure: Hashable) -> pd.Series:
    """How many runs each mean of a result of `summarize` covers, or NaN if it does not say."""
    counts = table.reindex(columns=[f"{measure}_runs", "averaged"]).astype(float)
    return counts.iloc[:, 0].fillna(counts["averaged"])


def counts_unsolved(table: pd.DataFrame, name: Hashable) -> pd.Series:
    """Which values of a column are means that include the work of searches which found no path."""
    if name in WORK and "algorithm" in table and not {"found", "averaged"} <= set(table):
        return table["algorithm"].isin(table.attrs.get("limited", []))  # the user's own selection
    names = list(table)
    is_mean = "averaged" in names and name in names[names.index("averaged") + 1 :]
    if not is_mean or name in OF_PATH or "found" not in table:
        return pd.Series(False, table.index)
    return runs_averaged(table, name) > table["found"]
