"""Figures from a table of runs. Each takes an optional `ax`, and returns the axes.

A run that hit a limit or found no path is marked and counted in the figure, and kept out of
its means.
"""

import itertools
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from fringelab.experiments import statistics
from fringelab.experiments.cost_model import CostModel
from fringelab.experiments.statistics import By, check_columns, groups, interval, names
from fringelab.report.style import (
    AXIS_LABELS,
    SMALL,
    Look,
    dress,
    key_below,
    legend,
    looks,
    panels,
    plain,
    title_of,
)

__all__ = ["accuracy", "distribution", "fit", "panels", "ratio", "scaling", "scatter"]

ENDINGS = {"limit": "hit a limit", "unreachable": "found no path", "blocked": "blocked"}


def scatter(
    runs: pd.DataFrame,
    contender: str = "fringe",
    baseline: str = "astar",
    measure: str = "expanded",
    *,
    ax: Axes | None = None,
    mixed_engines: bool = False,
) -> Axes:
    """A point for each problem. Below the diagonal, the contender did less."""
    both, keys = statistics.paired(runs, contender, baseline, measure, None, mixed_engines)
    ax, entries, many = ax or panels(), [], len(both) > 1000
    solved, unsolved = both[both["solved"]], both[~both["solved"]]
    parts = {", ".join(group.values()): some for group, some in groups(solved, keys)}
    for name, some in parts.items():
        look = looks(parts)[name] if len(parts) > 1 else looks([contender])[contender]
        points = ax.scatter(
            some["baseline"], some["contender"], s=4 if many else 12, c=look.color,
            marker=look.marker, alpha=0.25 if many else 0.7, linewidths=0, rasterized=many,
        )  # fmt: skip
        entries.append((points, f"{name}{': ' * bool(name)}{len(some):,} solved by both"))
    if len(unsolved):
        crosses = ax.scatter(
            unsolved["baseline"], unsolved["contender"], s=14, c="k", marker="x", linewidths=0.7
        )
        entries.append((crosses, f"{len(unsolved):,} hit a limit or found no path"))
    _square(ax, both[["baseline", "contender"]].to_numpy())
    legend(ax, entries, loc="best", handletextpad=0.1)
    x, y = (f"{title_of(name)}: {_label(measure)}" for name in (baseline, contender))
    return dress(ax, _source(runs), x, y)


def ratio(
    runs: pd.DataFrame,
    contenders: str | Sequence[str] = "fringe",
    baseline: str = "astar",
    measure: str = "seconds",
    by: By = None,
    *,
    ax: Axes | None = None,
    mixed_engines: bool = False,
) -> Axes:
    """`fringelab.ratio` for each contender and group, with its 95% interval."""
    tables = {
        name: statistics.ratio(runs, name, baseline, measure, by, mixed_engines=mixed_engines)
        for name in names(contenders)
    }
    rows: dict[str, list[tuple[Look, Any]]] = {}
    for name, table in tables.items():
        for _, row in table.iterrows():
            group = ", ".join(map(str, row.iloc[: list(table).index("ratio")]))
            rows.setdefault(group, []).append((looks(tables)[name], row))
    ax = ax or panels(height=0.9 + 0.2 * sum(map(len, rows.values())))
    ticks: list[str] = []
    for group, entries in rows.items():
        for look, row in entries:
            y = len(ticks)
            ax.plot([row["low"], row["high"]], [y, y], color=look.color, linewidth=1.2)
            ax.plot(row["ratio"], y, color=look.color, marker=look.marker, markersize=4)
            note = f"{row['ratio']:.3g}" if row["pairs"] else ""
            note += f" ({row['left_out']:,} unsolved)" if row["left_out"] else ""
            ax.annotate(
                note, (1, y), (3, 0), ax.get_yaxis_transform(), "offset points",
                fontsize=SMALL, va="center",
            )  # fmt: skip
            parts = [group, look.label] if len(tables) > 1 or not group else [group]
            ticks.append(": ".join(filter(None, parts)))
    ax.axvline(1, color="0.3", linewidth=0.8)
    ax.set_yticks(range(len(ticks)), map(plain, ticks))
    ax.set_ylim(len(ticks) - 0.4, -0.6)
    _scale(ax, "x", pd.concat(tables.values())["ratio"])
    who = f"{title_of(*tables)} " if len(tables) == 1 else ""
    label = f"{who}{_noun(measure)} / {title_of(baseline)}'s\n(ratio, 95% interval)"
    return dress(ax, _source(runs), label, "")


def distribution(runs: pd.DataFrame, measure: str = "expanded", *, ax: Axes | None = None) -> Axes:
    """The share of problems solved within each amount. Unsolved runs keep a curve below 100%."""
    check_columns(runs, [measure])
    ax, entries = ax or panels(), []
    for look, some in _series(runs, measure):
        values = np.sort(some.loc[some["status"] == "found", measure].astype(float).dropna())
        share = 100 * np.arange(1, len(values) + 1) / len(some)
        marks = np.unique(np.linspace(0, len(values) - 1, min(6, len(values))).astype(int))
        (line,) = ax.step(values, share, where="post", markevery=list(marks), **_line(look))
        uncounted = " (not counted)" * bool(some[measure].isna().all())
        entries.append((line, look.label + uncounted + _unsolved(some)))
    _scale(ax, "x", runs.loc[runs["status"] == "found", measure])
    ax.set_ylim(0, 103)
    legend(ax, entries, loc="best")
    return dress(ax, _source(runs), _label(measure), "problems solved within it (%)")


def scaling(
    runs: pd.DataFrame,
    x: str,
    measure: str = "expanded",
    *,
    baseline: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The mean of a measure against the column `x`, with 95% intervals.

    With a `baseline`, it is the ratio to that algorithm. A column of text gives categories.
    """
    check_columns(runs, [x, measure])
    if runs[x].isna().any():
        raise ValueError(
            f"{x} is missing for {runs[x].isna().sum()} runs, which would have no place"
        )
    ax, numeric = ax or panels(), pd.api.types.is_numeric_dtype(runs[x])
    categories = list(dict.fromkeys(runs[x]))
    curves = []
    for look, some in _series(runs, measure, [x]):
        name = some["algorithm"].iloc[0]
        if baseline is None:
            table = _means(some, x, measure)
        elif name != baseline:
            base = runs[runs["algorithm"] == baseline]
            for column in ("heuristic", "engine"):  # like with like, where there is a choice
                alike = base[base[column].isin(some[column].unique())]
                base = alike if len(alike) else base
            table = statistics.ratio(pd.concat([some, base]), name, baseline, measure, x)
        else:
            continue
        table["x"] = table[x] if numeric else table[x].map(categories.index)
        curves.append((look, table))
    if not numeric:
        for index, (_, table) in enumerate(curves):  # side by side within a category
            table["x"] += 0.13 * (index - (len(curves) - 1) / 2)
    _curves(ax, curves, joined=numeric)
    if not numeric:
        ax.set_xticks(
            range(len(categories)), [plain(textwrap.fill(str(c), 12)) for c in categories]
        )
        ax.set_xlim(-0.5, len(categories) - 0.5)
        inches_each = ax.bbox.width / ax.figure.dpi / len(categories)
        if 0.06 * max(len(str(category)) for category in categories) > inches_each:
            for label in ax.get_xticklabels():
                label.set(rotation=25, ha="right", rotation_mode="anchor")
    elif runs[x].min() > 0 and runs[x].max() >= 8 * runs[x].min():
        _scale(ax, "x", runs[x])
    y = f"mean {_label(measure)}"
    if baseline is not None:
        ax.axhline(1, color="0.3", linewidth=0.8)
        y = f"{_noun(measure)} / {title_of(baseline)}'s (ratio)"
    return dress(ax, _source(runs), _label(x), y)


def accuracy(runs: pd.DataFrame, measure: str = "expanded", *, ax: Axes | None = None) -> Axes:
    """Work against the accuracy of each heuristic: the mean of h(source) / least cost."""
    check_columns(runs, [measure])
    known = runs[runs["optimal_cost"].astype(float).between(0, np.inf, inclusive="neither")]
    shares = known["estimate"] / known["optimal_cost"].astype(float)
    accuracies = 100 * shares.groupby(known["heuristic"].to_numpy()).mean()
    if missing := set(runs["heuristic"]) - set(accuracies.index):
        raise ValueError(f"no least cost is known for the runs of {min(missing)}")
    ax, curves = ax or panels(), []
    for look, some in _series(runs, measure, ["heuristic"]):
        table = _means(some, "heuristic", measure)
        curves.append((look, table.assign(x=table["heuristic"].map(accuracies))))
    _curves(ax, curves, joined=True)
    return dress(ax, _source(runs), "accuracy: h / least cost (%)", f"mean {_label(measure)}")


def fit(runs: pd.DataFrame, model: CostModel, *, ax: Axes | None = None) -> Axes:
    """The time that a cost model predicts for each run, against the time measured."""
    ax, entries = ax or panels(), []
    for look, some in _series(runs, "seconds", ["heuristic"]):
        points = ax.scatter(
            some["seconds"], model.predict(some), s=5, c=look.color, marker=look.marker,
            alpha=0.4, linewidths=0, rasterized=True,
        )  # fmt: skip
        entries.append((points, look.label + _unsolved(some)))
    _square(ax, np.append(runs["seconds"], model.predict(runs)))
    key_below(ax, entries, markerscale=2)
    return dress(ax, _source(runs), "measured time (s)", "predicted time (s)")


def _series(
    runs: pd.DataFrame, measure: str, within: Sequence[str] = ()
) -> Iterator[tuple[Look, pd.DataFrame]]:
    """The runs of each algorithm, split further where heuristics or engines would be mixed."""
    if runs.empty:
        raise ValueError("there are no runs to plot")
    keys = ["algorithm"]
    if (runs.groupby(["algorithm", *within])["heuristic"].nunique() > 1).any():
        keys.append("heuristic")
    if measure == "seconds" and runs["engine"].nunique() > 1 and "engine" not in within:
        keys.append("engine")
    known = looks(runs["algorithm"])
    spare = {name: [m for m in "ov^sDP*" if m != look.marker] for name, look in known.items()}
    markers = {name: itertools.cycle([known[name].marker, *spare[name]]) for name in known}
    series = [(*group.values(), some) for group, some in groups(runs, keys)]
    labels = [", ".join([known[name].label, *map(str, rest)]) for name, *rest, _ in series]
    for label, (name, *_, some) in zip(labels, series, strict=True):
        if len(known) == 1 < len(series):  # colour is then free to tell heuristics apart
            yield looks(labels)[label], some
        else:
            yield known[name]._replace(label=label, marker=next(markers[name])), some


def _means(runs: pd.DataFrame, x: str, measure: str) -> pd.DataFrame:
    rows = []
    for group, some in groups(runs, [x]):
        found = some[some["status"] == "found"]
        mean = interval(found[measure].astype(float), np.ones(len(found)), found["space"])
        rows.append(group | mean | {"pairs": len(found), "left_out": len(some) - len(found)})
    return pd.DataFrame(rows)


def _curves(ax: Axes, curves: list[tuple[Look, pd.DataFrame]], joined: bool) -> None:
    entries = []
    for look, table in curves:
        table = table.sort_values("x")
        style: dict[str, Any] = _line(look) | ({} if joined else {"linestyle": "none"})
        ax.vlines(table["x"], table["low"], table["high"], color=look.color, linewidth=0.9)
        (line,) = ax.plot(table["x"], table["ratio"], **style)
        partly, none = table[table["left_out"] > 0], table[table["pairs"] == 0]
        style |= {"linestyle": "none", "markerfacecolor": "white", "markersize": 5}
        ax.plot(partly["x"], partly["ratio"], **style)
        for row in partly[partly["pairs"] > 0].itertuples():
            share = f"{row.left_out / (row.left_out + row.pairs):.0%}"
            share = {"0%": "<1%", "100%": ">99%"}.get(share, share)
            ax.annotate(
                share, (row.x, np.fmax(row.ratio, row.high)), (0, 3), textcoords="offset points",
                ha="center",
                fontsize=SMALL - 1, color=look.color,
            )  # fmt: skip
        top = np.full(len(none), 0.98)
        ax.plot(
            none["x"], top, "x", color=look.color, markersize=5, transform=ax.get_xaxis_transform()
        )
        entries.append((line, look.label))
    everything = pd.concat(table for _, table in curves)
    key: dict[str, Any] = {"color": "0.3", "linestyle": "none", "markersize": 4}
    if ((everything["left_out"] > 0) & (everything["pairs"] > 0)).any():
        entries.append(
            (Line2D([], [], marker="o", markerfacecolor="white", **key), "% unsolved, left out")
        )
    if (everything["pairs"] == 0).any():
        entries.append((Line2D([], [], marker="x", **key), "none solved"))
    _scale(ax, "y", everything["ratio"])
    ax.margins(y=0.12)
    if everything["ratio"].min() == 0:
        ax.set_ylim(bottom=0)
    key_below(ax, entries)


def _line(look: Look) -> dict[str, Any]:
    style = {"color": look.color, "marker": look.marker, "linestyle": look.linestyle}
    return style | {"markersize": 3.5, "linewidth": 1.1}


def _scale(ax: Axes, axis: str, values: Any) -> None:
    """Logarithmic, with a linear stretch at the bottom if there are zeros to show."""
    values = np.asarray(pd.Series(np.ravel(values)).astype(float).dropna())
    positive = values[(values > 0) & (values < np.inf)]
    if not len(positive):
        return
    if (values <= 0).any():
        getattr(ax, f"set_{axis}scale")(
            "symlog", linthresh=10 ** np.floor(np.log10(positive.min())), linscale=0.4
        )
        return
    if positive.max() < 2 * positive.min() and 0.5 < positive.min() < 2:  # ratios close to 1
        return
    getattr(ax, f"set_{axis}scale")("log")
    if positive.max() < 50 * positive.min():  # too short a range for powers of ten alone
        line, narrow = getattr(ax, f"{axis}axis"), positive.max() < 5 * positive.min()
        line.set_major_locator(
            ticker.LogLocator(subs=(1, 1.5, 2, 3, 5, 7) if narrow else (1, 2, 5))
        )
        line.set_major_formatter("{x:g}")
        line.set_minor_formatter(ticker.NullFormatter())


def _square(ax: Axes, values: np.ndarray) -> None:
    """The same scale on both axes, and the diagonal."""
    _scale(ax, "x", values)
    _scale(ax, "y", values)
    if len(values := values[np.isfinite(values)]):
        ends = [values.min(), values.max()]
        ax.plot(ends, ends, color="0.3", linewidth=0.7)


def _unsolved(runs: pd.DataFrame) -> str:
    counts = runs["status"].value_counts()
    notes = [f"{counts[status]:,} {words}" for status, words in ENDINGS.items() if status in counts]
    return f" ({', '.join(notes)})" if notes else ""


def _label(column: str) -> str:
    return AXIS_LABELS.get(column, column)


def _noun(column: str) -> str:
    return AXIS_LABELS[column].split(" (")[0] if column in AXIS_LABELS else column


def _source(runs: pd.DataFrame) -> str:
    """Which maps or graphs the runs are from."""
    parts = list(runs["maps"].dropna().unique()) if "maps" in runs else []
    if not parts:
        spaces = runs["space"].unique()
        parts = [spaces[0] if len(spaces) == 1 else f"{len(spaces)} maps or graphs"]
    if "moves" in runs and runs["moves"].nunique() == 1:
        parts.append(runs["moves"].iloc[0])
    return textwrap.fill(", ".join(map(str, parts)), 48)
