"""Figures from a table of runs. Each takes an optional `ax`, and returns the axes.

A run that hit a limit is never dropped in silence. Its time and work so far are counted, and the
point is drawn as a bound.
"""

from __future__ import annotations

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
from fringelab.experiments.intervals import ENOUGH_SPACES, total_ratio
from fringelab.experiments.statistics import By, check_columns, groups, identify, names
from fringelab.figures.layout import scope
from fringelab.figures.tables import cell_text
from fringelab.style import (
    AXIS_LABELS,
    NOTE,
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

__all__ = ["accuracy", "distribution", "panels", "ratio", "scaling", "scatter"]

ENDINGS = {"limit": "hit a limit", "unreachable": "found no path", "blocked": "blocked"}
# For each kind of bound: its sign, the marker that points to where the truth lies, and its words.
BOUNDS = {
    "lower": ("≥", r"$\uparrow$", "at least this (% that hit a limit)"),
    "upper": ("≤", r"$\downarrow$", "at most this (% that hit a limit)"),
    "neither": ("≈", r"$\updownarrow$", "unsure (% where either hit a limit)"),
}
MANY_VALUES, BINS = 25, 8


def __dir__() -> list[str]:
    return __all__


def scatter(
    runs: pd.DataFrame,
    contender: str = "fringe",
    baseline: str = "astar",
    measure: str = "expanded",
    *,
    ax: Axes | None = None,
    mixed_engines: bool = False,
) -> Axes:
    """Plot one algorithm against another, with a point for each problem.

    Below the diagonal, the contender did less. A problem that either side did not solve is a cross.

    Parameters
    ----------
    runs : DataFrame
        From `compare`, `sweep` or `load_runs`.
    contender, baseline : str
        The names of two algorithms, or of two heuristics. The contender is on the y axis.
    measure : str
        The column to show, such as "expanded", "visited" or "seconds".
    ax : Axes, optional
        Where to draw. By default, a new figure one column wide.
    mixed_engines : bool
        Allow the times of compiled and interpreted searches to be compared.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import fringelab as fl
    >>> runs = fl.load_runs("data/sample_runs.csv")
    >>> ax = fl.plot.scatter(runs, "fringe", "astar", "visited")
    """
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
    """Plot each contender's total over the baseline's, with its 95% interval.

    A hollow marker shows the median problem's ratio. Searches that hit a limit count with their
    time or work so far, and the ratio is then marked as a bound, such as "≥ 12".

    Parameters
    ----------
    runs : DataFrame
        From `compare`, `sweep` or `load_runs`.
    contenders : str or list of str
        The algorithms, or heuristics, to show.
    baseline : str
        The one to divide by.
    measure : str
        The column to show, such as "expanded", "visited" or "seconds".
    by : str or list of str, optional
        Columns to group by. Each group gets a line of its own.
    ax : Axes, optional
        Where to draw. By default, a new figure one column wide.
    mixed_engines : bool
        Allow the times of compiled and interpreted searches to be compared.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import fringelab as fl
    >>> runs = fl.load_runs("data/sample_runs.csv")
    >>> ax = fl.plot.ratio(runs, ["fringe", "me_ida_star"], "astar", by="moves")
    """
    options = {"mixed_engines": mixed_engines, "count_unsolved": True}
    tables = {
        name: statistics.ratio(runs, name, baseline, measure, by, **options)
        for name in names(contenders)
    }
    rows: dict[str, list[tuple[Look, Any]]] = {}
    for name, table in tables.items():
        for _, row in table.iterrows():
            group = ", ".join(map(str, row.iloc[: list(table).index("ratio")]))
            rows.setdefault(group, []).append((looks(tables)[name], row))
    ax = ax or panels(height=0.8 + 0.2 * sum(map(len, rows.values())))
    ticks: list[str] = []
    for group, entries in rows.items():
        for look, row in entries:
            y = len(ticks)
            if not row["limited"]:
                ax.plot([row["low"], row["high"]], [y, y], color=look.color, linewidth=1.2)
            style: dict[str, Any] = {"color": look.color, "marker": look.marker, "markersize": 4}
            ax.plot(row["median"], y, markerfacecolor="white", markeredgewidth=0.7, **style)
            ax.plot(row["ratio"], y, **style)
            note = cell_text(row["ratio"])
            if row["limited"]:
                note = f"{BOUNDS[row['bound']][0]} {note} ({row['limited']:,} hit a limit)"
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
    everything = pd.concat(tables.values())
    _scale(ax, "x", everything[["ratio", "median"]])
    who = f"{title_of(*tables)} " if len(tables) == 1 else ""
    label = f"{who}{_noun(measure)} / {title_of(baseline)}'s (ratio)"
    total, median = _key("o", "ratio of totals"), _key("o", "median problem", "white")
    key_below(ax, [total, median, *_scope(everything[everything["limited"] == 0], "_", runs)])
    return dress(ax, _source(runs), label, "")


def distribution(runs: pd.DataFrame, measure: str = "expanded", *, ax: Axes | None = None) -> Axes:
    """Plot the share of problems that each algorithm solves within a given amount of work or time.

    Unsolved problems keep a curve below 100%.

    Parameters
    ----------
    runs : DataFrame
        From `compare`, `sweep` or `load_runs`.
    measure : str
        The column to show, such as "expanded", "visited" or "seconds".
    ax : Axes, optional
        Where to draw. By default, a new figure one column wide.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import fringelab as fl
    >>> runs = fl.load_runs("data/sample_runs.csv")
    >>> ax = fl.plot.distribution(runs[runs.moves == "tiles"], "seconds")
    """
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
    bins: int | Sequence[float] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot the mean of a measure against any column, with 95% intervals.

    Searches that hit a limit count with their time or work so far. Such a point is drawn as a
    bound, with an arrow and the share of searches that were stopped.

    Parameters
    ----------
    runs : DataFrame
        From `compare`, `sweep` or `load_runs`.
    x : str
        The column for the x axis. A column of text gives categories.
    measure : str
        The column to show, such as "expanded", "visited" or "seconds".
    baseline : str, optional
        Plot each algorithm's total over this algorithm's, in place of the means.
    bins : int or list of numbers, optional
        Group a continuous `x` into this many bins with equally many runs, or between these edges.
        Each point then stands at its bin's mean. By default, a column that varies from problem to
        problem and has more than 25 values gets 8 bins.
    ax : Axes, optional
        Where to draw. By default, a new figure one column wide.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import fringelab as fl
    >>> runs = fl.load_runs("data/sample_runs.csv")
    >>> ax = fl.plot.scaling(runs[runs.moves == "tiles"], "length", "visited", bins=5)
    """
    check_columns(runs, [x, measure])
    title, numeric = _source(runs), pd.api.types.is_numeric_dtype(runs[x])
    runs, x_label = _placed(identify(runs), x, bins, baseline)
    ax = ax or panels()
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
            both = pd.concat([some, base])
            table = statistics.ratio(both, name, baseline, measure, x, count_unsolved=True)
        else:
            continue
        table["x"] = table[x] if numeric else table[x].map(categories.index)
        curves.append((look, table))
    if not numeric:
        for index, (_, table) in enumerate(curves):  # side by side within a category
            table["x"] += 0.13 * (index - (len(curves) - 1) / 2)
    _curves(ax, curves, runs, joined=numeric)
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
    return dress(ax, title, x_label, y)


def accuracy(runs: pd.DataFrame, measure: str = "expanded", *, ax: Axes | None = None) -> Axes:
    """Plot mean work against each heuristic's accuracy: its mean of h(source) / least cost.

    Searches that hit a limit are shown as in `scaling`.

    Parameters
    ----------
    runs : DataFrame
        From `compare`, `sweep` or `load_runs`.
    measure : str
        The column to show, such as "expanded", "visited" or "seconds".
    ax : Axes, optional
        Where to draw. By default, a new figure one column wide.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import fringelab as fl
    >>> grid = fl.generate.caves(30, 30)
    >>> runs = fl.compare(grid, fl.sample_pairs(grid, 20), "astar", ["zero", None, "landmarks"])
    >>> ax = fl.plot.accuracy(runs)
    """
    check_columns(runs, [measure])
    known = runs[runs["optimal_cost"].astype(float).between(0, np.inf, inclusive="neither")]
    shares = known["estimate"] / known["optimal_cost"].astype(float)
    accuracies = 100 * shares.groupby(known["heuristic"].to_numpy()).mean()
    if missing := set(runs["heuristic"]) - set(accuracies.index):
        raise ValueError(f"no least cost is known for the runs of {min(missing)}")
    ax, curves = ax or panels(), []
    for look, some in _series(identify(runs), measure, ["heuristic"]):
        table = _means(some, "heuristic", measure)
        curves.append((look, table.assign(x=table["heuristic"].map(accuracies))))
    _curves(ax, curves, runs, joined=True)
    return dress(ax, _source(runs), "accuracy: h / least cost (%)", f"mean {_label(measure)}")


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


def _placed(
    runs: pd.DataFrame, x: str, bins: int | Sequence[float] | None, baseline: str | None
) -> tuple[pd.DataFrame, str]:
    """The runs with `x` set to where each is drawn, and the label of the axis."""
    values, notes = runs[x], []
    numeric = pd.api.types.is_numeric_dtype(values)
    if bins is not None and not numeric:
        raise ValueError(f"only numbers can be put in bins, and {x} holds something else")
    if x in ("cost", "length"):
        # These describe the problem, but an unsolved run lacks them, and a pair must stay together.
        values = values.astype(float)
        own = values if baseline is None else values.where(runs["algorithm"] == baseline)
        for known in (own, values):
            own = own.fillna(known.groupby(runs["_problem"]).transform("first"))
        values = own
    many = numeric and values.nunique() > MANY_VALUES
    if bins is None and many and values.groupby(runs["_map"]).nunique().max() > 2:
        bins = BINS
    if numeric:
        values = values.mask(np.isinf(values.astype(float)))
    if values.isna().all():
        raise ValueError(f"no run has a value of {x}")
    if bins is not None:
        values = values.astype(float)
        parts = _bins(values, bins)
        values = values.groupby(parts).transform("mean")
        notes.append(f", in {parts.nunique()} bins")
    if missing := values.isna().sum():
        notes.append(f"\n({missing:,} of {len(runs):,} runs have none, and are not shown)")
    return runs.assign(**{x: values})[values.notna()], _label(x) + "".join(notes)


def _bins(values: pd.Series, bins: Any) -> pd.Series:
    if isinstance(bins, int | np.integer):
        if bins < 1:
            raise ValueError(f"bins must be 1 or more, not {bins}")
        return pd.qcut(values, bins, labels=False, duplicates="drop").fillna(values * 0)
    parts = pd.cut(values, bins, labels=False, include_lowest=True)
    if (parts.isna() & values.notna()).any():
        raise ValueError(
            f"the bins must cover all the values, which run from {values.min():g} to "
            f"{values.max():g}; to leave runs out, select the others first"
        )
    return parts


def _means(runs: pd.DataFrame, x: str, measure: str) -> pd.DataFrame:
    rows = []
    for group, some in groups(runs, [x]):
        used = some[statistics.counted(some["status"], measure, count_unsolved=True)]
        values, ones = used[measure].astype(float), np.ones(len(used))
        row = group | total_ratio(values, ones, used["_map"], used["_problem"])
        row |= statistics.bounds(used["status"] == "limit", False)
        rows.append(row | {"pairs": len(used), "left_out": len(some) - len(used)})
    return pd.DataFrame(rows)


def _curves(
    ax: Axes, curves: list[tuple[Look, pd.DataFrame]], runs: pd.DataFrame, joined: bool
) -> None:
    entries, notes = [], []
    for look, table in curves:
        table = table.sort_values("x")
        style: dict[str, Any] = _line(look) | ({} if joined else {"linestyle": "none"})
        # An interval around a bound would suggest that the truth lies within it.
        exact = table[table["limited"] == 0]
        ax.vlines(exact["x"], exact["low"], exact["high"], color=look.color, linewidth=0.9)
        (line,) = ax.plot(table["x"], table["ratio"], **style)
        entries.append((line, look.label))
        partial = table[(table["limited"] + table["left_out"] > 0) & (table["pairs"] > 0)]
        style |= {"linestyle": "none", "markerfacecolor": "white", "markersize": 5}
        ax.plot(partial["x"], partial["ratio"], **style)
        for row in partial.itertuples():
            notes.append(_mark_unsolved(ax, row, look.color))
        if len(none := table[table["pairs"] == 0]):
            top, where = np.full(len(none), 0.98), ax.get_xaxis_transform()
            ax.plot(none["x"], top, "x", color=look.color, markersize=5, transform=where)
            notes.append(_key("x", "none solved"))
    everything = pd.concat(table for _, table in curves)
    notes += _scope(everything[everything["limited"] == 0], "|", runs)
    _scale(ax, "y", everything["ratio"])
    ax.margins(y=0.16)
    if everything["ratio"].min() == 0:
        ax.set_ylim(bottom=0)
    key_below(ax, entries + list({label: (mark, label) for mark, label in notes}.values()))


def _mark_unsolved(ax: Axes, row: Any, color: str) -> tuple[Line2D, str]:
    """Say above a point what share of its runs was not solved, and return the legend's entry."""
    share = f"{(row.limited or row.left_out) / (row.left_out + row.pairs):.0%}"
    if row.limited < row.pairs:
        share = {"0%": "<1%", "100%": ">99%"}.get(share, share)
    arrow, words = BOUNDS[row.bound][1:] if row.limited else ("", "% unsolved, left out")
    height = row.ratio if row.limited else np.fmax(row.ratio, row.high)
    ax.annotate(
        f"{share}\n{arrow}".strip(),
        (row.x, height), (0, 3), textcoords="offset points", ha="center", va="bottom",
        fontsize=SMALL - 1, color=color, linespacing=0.9,
    )  # fmt: skip
    return _key(arrow, words) if row.limited else _key("o", words, "white")


def _scope(table: pd.DataFrame, marker: str, runs: pd.DataFrame) -> list[tuple[Line2D, str]]:
    """The legend's entry for the intervals, which says what they speak for."""
    kinds = set(table.loc[table["low"].notna(), "resampled"])
    cells = all(isinstance(node, tuple) for node in runs["source"])
    if len(kinds) > 1:
        return [_key(marker, f"95% interval; below {ENOUGH_SPACES} maps, for those only")]
    return [_key(marker, f"95% interval, for {scope(kind, cells)}") for kind in kinds]


def _key(marker: str, label: str, fill: str = "0.3") -> tuple[Line2D, str]:
    size = 4 if marker in "ox" else 7
    style: dict[str, Any] = {"color": "0.3", "linestyle": "none", "markerfacecolor": fill}
    style["markeredgewidth"] = 0 if marker.startswith("$") else 0.9
    return Line2D([], [], marker=marker, markersize=size, gid=NOTE, **style), label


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
        count = identify(runs)["_map"].nunique()
        parts = [runs["space"].iloc[0] if count == 1 else f"{count} maps or graphs"]
    if "moves" in runs and runs["moves"].nunique() == 1:
        parts.append(runs["moves"].iloc[0])
    return textwrap.fill(", ".join(map(str, parts)), 48)
