"""Draw estimates with their intervals, and own up to the runs that were not solved."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.markers import MarkerStyle
from matplotlib.transforms import Affine2D

from fringelab.experiments.columns import OF_PATH
from fringelab.experiments.intervals import ENOUGH_SPACES
from fringelab.experiments.labels import identify
from fringelab.figures.cells import cell_text
from fringelab.figures.looks import GREY, NO_LINE, Look
from fringelab.figures.panel import Panel, Row
from fringelab.figures.quantities import SIGNS, interval_scope, spaces_noun
from fringelab.figures.scales import Direction, include_intervals, scale_measure
from fringelab.figures.series import Series


class Shortfall(NamedTuple):
    words: str
    sign: str  # after its share, above a plot


# For each kind of bound: an arrow that points to where the truth lies, and its words.
BOUNDS = {
    "lower": (r"$\uparrow$", "at least this"),
    "upper": (r"$\downarrow$", "at most this"),
    "neither": (r"$\updownarrow$", "unsure"),
}
# The columns that count the problems which an estimate does not cover in full.
SHORTFALLS = {
    "limited": Shortfall("hit a limit", ""),
    "gave_up": Shortfall("gave up", "*"),
    "left_out": Shortfall("left out", "‡"),
}


def series_looks(panel: Panel, series: Sequence[Series]) -> list[Look]:
    """Colour tells the algorithms apart; or, if there is only one, its variants."""
    if len({each.algorithm for each in series}) == 1 < len(series):
        return [
            panel.look(each.label, each.label, [*each.group.values(), each.algorithm])
            for each in series
        ]
    return [panel.look(each.label, each.algorithm, each.group.values()) for each in series]


def draw_curves(panel: Panel, series: Sequence[Series], unit: str, *, joined: bool) -> list[Row]:
    """Draw each series' points at their `x`, and return the shares to write above them."""
    points = pd.concat([each.table for each in series], ignore_index=True)
    drawn = []
    for each, look in zip(series, series_looks(panel, series), strict=True):
        table = each.table.sort_values("x")
        look = look if joined else look._replace(dashes=NO_LINE)
        panel.ax.plot(table["x"], table["ratio"], **look.style())
        if table["pairs"].any():
            panel.name_series(each.label, look)
            drawn.append((look, table))
        else:
            panel.name_series(each.label, look, "none solved, or not counted")
    for look, table in drawn:
        draw_intervals(panel, table, "y", look.color)
        _mark_shortfalls(panel, table, look)
    # Even an x at which nothing was solved belongs on the axis.
    panel.ax.update_datalim(points[["x", "x"]].to_numpy(float), updatey=False)
    scale_measure(panel.ax, "y", points["ratio"], unit)
    include_intervals(panel.ax, "y", points["ratio"], _exact(points)[["low", "high"]])
    panel.ax.margins(y=0.25 / panel.height + 0.02)  # room for an arrow
    return [_shares(table, look) for look, table in drawn]


def draw_ratios(panel: Panel, rows: pd.DataFrame, looks: Sequence[Look]) -> list[str]:
    """Draw rows of `ratio` at y = 0, 1, ..., and return the note that goes beside each."""
    rows = rows.assign(x=range(len(rows)))
    for y, look in enumerate(looks):
        look = look._replace(dashes=NO_LINE, size=4)
        draw_intervals(panel, rows.iloc[[y]], "x", look.color)
        panel.ax.plot(rows["median"].iloc[y], y, **look._replace(hollow=True).style())
        panel.ax.plot(rows["ratio"].iloc[y], y, **look.style())
    panel.ax.axvline(1, color=GREY, linewidth=0.8)
    estimates = [1, *rows["ratio"], *rows["median"]]
    scale_measure(panel.ax, "x", estimates)
    include_intervals(panel.ax, "x", estimates, _exact(rows)[["low", "high"]])
    panel.ax.margins(x=0.08)
    panel.explain("ratio of totals", Look(GREY, "o", size=4))
    panel.explain("median problem", Look(GREY, "o", hollow=True, size=4))
    return [_note(row) for _, row in rows.iterrows()]


def draw_intervals(panel: Panel, points: pd.DataFrame, direction: Direction, color: str) -> None:
    """They leave the range of the axis alone, which is for `include_intervals` to widen."""
    exact = _exact(points)
    places = exact[["x", "x"]].to_numpy(float)
    ends = exact[["low", "high"]].to_numpy(float).clip(-1e100, 1e100)
    segments = np.stack([places, ends] if direction == "y" else [ends, places], axis=-1)
    lines = LineCollection(list(segments), colors=color, linewidths=1)
    panel.ax.add_collection(lines, autolim=False)


def explain_estimates(
    panel: Panel, tables: Iterable[pd.DataFrame], runs: pd.DataFrame, measure: str, marker: str
) -> None:
    """Say in the legend what the intervals speak for, and whether stopped searches' paths count."""
    resampled = set(_exact(pd.concat(tables))["resampled"])
    kinds = runs["space_kind"].dropna().unique() if "space_kind" in runs else []
    look = Look(GREY, marker, size=7)
    if len(resampled) > 1:
        noun = spaces_noun(kinds)
        panel.explain(f"95% interval; below {ENOUGH_SPACES} {noun}, for those only", look)
    elif resampled:
        scope = interval_scope(resampled.pop(), kinds, one=identify(runs)["_map"].nunique() == 1)
        panel.explain(f"95% interval, for {scope}", look)
    if measure in OF_PATH and runs.loc[runs["status"] == "limit", measure].notna().any():
        panel.explain("a search that hit a limit counts with its best path", Look(GREY, ""))


def _exact(points: pd.DataFrame) -> pd.DataFrame:
    """The points to give intervals. One round a bound would suggest that it holds the truth."""
    return points[(points["limited"] == 0) & points["low"].notna()]


def _counts(points: pd.DataFrame) -> pd.DataFrame:
    return points.reindex(columns=list(SHORTFALLS)).fillna(0).astype(int)


def _mark_shortfalls(panel: Panel, points: pd.DataFrame, look: Look) -> None:
    counts = _counts(points)
    partial = points[counts.any(axis=1)]
    hollow = look._replace(dashes=NO_LINE, hollow=True, size=5)
    panel.ax.plot(partial["x"], partial["ratio"], **hollow.style())
    for name, (arrow, words) in BOUNDS.items():
        bounded = points[points["bound"] == name]
        if len(bounded):
            above = MarkerStyle(arrow, transform=Affine2D().translate(0, 1.1))
            panel.ax.scatter(bounded["x"], bounded["ratio"], 36, look.color, marker=above, lw=0)
            panel.explain(f"{words} (above: % that hit a limit)", Look(GREY, arrow, size=6))
    key = Look(GREY, "o", hollow=True, size=5)
    if counts["gave_up"].any():
        panel.explain("not all solved (* above: % that gave up)", key)
    if counts["left_out"].any():
        panel.explain("of some only (‡ above: % left out, unsolved or unknown)", key)


def _shares(points: pd.DataFrame, look: Look) -> Row:
    totals = points["pairs"] + points["left_out"]
    labels = []
    for name, counts in _counts(points).items():
        shares = zip(points["x"], counts / totals, strict=True)
        labels += [(x, _percent(share) + SHORTFALLS[name].sign) for x, share in shares if share]
    return Row(look, labels)


def _percent(share: float) -> str:
    if share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def _note(row: pd.Series) -> str:
    lines = []
    if row["pairs"]:
        sign = f"{SIGNS[row['bound']]} " if row["limited"] else ""
        lines.append(sign + (cell_text(row["ratio"]) or "0 / 0"))
    counts = {name: shortfall.words for name, shortfall in SHORTFALLS.items()}
    for name, words in (counts | {"unpaired": "unpaired"}).items():
        if row.get(name, 0) > 0:
            lines.append(f"{int(row[name]):,} {words}")
    return "\n".join(lines)
