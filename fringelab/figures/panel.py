"""The text round a plot, placed so that none of it overlaps other text or the data.

No text stands among the data. Long text is wrapped, and the figure grows to make room for it.
All lengths are in inches.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.gridspec import GridSpecBase
from matplotlib.lines import Line2D
from matplotlib.transforms import ScaledTranslation, blended_transform_factory

from fringelab.figures.looks import GREY, NO_LINE, Look, Palette, new_look, variant
from fringelab.style import (
    FONT,
    SMALL,
    PaperFigure,
    escape_math,
    figure_of,
    legend_below,
    panels,
    text_width,
    title_of,
    wrap,
)

LINE = 1.25 * FONT / 72  # the height of a line of text, and of a small one
SMALL_LINE = 1.25 * SMALL / 72
SIDES = 0.62  # beside the axes, for the ticks' labels and the margins
TOP_AND_BOTTOM = 0.62  # for one line each of title, ticks and label


class Row(NamedTuple):
    """A line of short labels above the axes, each over its x."""

    look: Look | None  # of the curve that they are about
    labels: list[tuple[float, str]]


@dataclass
class _Entry:
    look: Look
    is_note: bool  # it explains a mark, and comes after the algorithms
    details: dict[str, str] = field(default_factory=dict)  # such as counts, by the panel's place

    def text(self, label: str, room: float) -> str:
        parts = [f"{place}: {text}" if place else text for place, text in self.details.items()]
        if not parts:
            return label
        details = f"({'; '.join(parts)})"
        separator = " " if text_width(f"{label} {details}") <= room else "\n"
        return label + separator + details


@dataclass
class _Shared:
    """What the panels that share a legend must agree on."""

    column_shares: np.ndarray  # of the figure's width, as the user asked for them
    entries: dict[str, _Entry] = field(default_factory=dict)
    algorithms: dict[str, Look] = field(default_factory=dict)
    series: dict[str, Look] = field(default_factory=dict)
    letters: dict[str, str] = field(default_factory=dict)
    shown: list[str] = field(default_factory=list)


_SHARED: WeakKeyDictionary[Figure | Axes, _Shared] = WeakKeyDictionary()


class Panel:
    """The axes of one plot. Draw the data, then call `label`, and end with `finish`."""

    def __init__(self, ax: Axes | None, palette: Palette | None, height: float = 2.5) -> None:
        self._palette = {
            title_of(str(name)): to_hex(color) for name, color in (palette or {}).items()
        }
        self.ax: Axes = panels(height=height) if ax is None else ax
        figure = figure_of(self.ax)
        spec = self.ax.get_subplotspec()
        if isinstance(figure, PaperFigure) and spec is not None:
            self._grid: GridSpecBase | None = spec.get_gridspec()
            self._shared = _SHARED.setdefault(
                figure, _Shared(np.array(self._grid.get_width_ratios(), float))
            )
            down, across, index, _ = spec.get_geometry()
            shares = self._shared.column_shares
            self._column = index % across
            self._place = _place(index, across, down)
            self.width = figure.get_figwidth() * shares[self._column] / sum(shares)
            self.height = figure.panel_height
        else:  # the user's own axes, whose size is what it is
            self._grid = None
            self._shared = _SHARED.setdefault(self.ax, _Shared(np.ones(1)))
            self._place = ""
            self.width = self.ax.bbox.width / figure.dpi + SIDES + LINE
            self.height = self.ax.bbox.height / figure.dpi + TOP_AND_BOTTOM
        self._axes_width = self.width - SIDES
        self._overhang = 0.05  # how far a title or a label may reach beyond the axes on each side

    def look(self, label: str, name: str, others: Iterable[object] = ()) -> Look:
        """The look of a series: in the colour of this name, and like no other in the legend."""
        algorithms, series = self._shared.algorithms, self._shared.series
        if name not in algorithms:
            algorithms[name] = new_look(name, algorithms.values())
        if label not in series:
            series[label] = variant(algorithms[name], series.values())
        titles = [title_of(str(each)) for each in (label, *others, name)]
        colors = [self._palette[title] for title in titles if title in self._palette]
        return series[label]._replace(color=colors[0]) if colors else series[label]

    def letter(self, name: str) -> str:
        """A letter that stands for a name, as the legend will say."""
        letters = self._shared.letters
        index = len(letters)
        letter = letters.setdefault(name, chr(ord("a") + index) if index < 26 else str(index))
        self.explain(f"{letter}: {name}", Look(GREY, ""))
        return letter

    def name_series(self, label: str, look: Look, detail: str = "") -> None:
        """Put a series in the legend. The detail is true of this panel alone."""
        entry = self._shared.entries.setdefault(label, _Entry(look, is_note=False))
        if look.dashes != NO_LINE:  # another panel may have drawn it as points alone
            entry.look = look
        if detail:
            entry.details[self._place] = detail

    def explain(self, label: str, look: Look, detail: str = "") -> None:
        """Say at the end of the legend what a mark means."""
        self.name_series(label, look, detail)
        self._shared.entries[label].is_note = True

    def label(self, title: str, x: str, y: str) -> None:
        y = wrap(y, self.height - TOP_AND_BOTTOM, FONT)
        self._axes_width -= LINE * len(y.splitlines())
        room = self._axes_width + 2 * self._overhang
        title, x = wrap(title, room, FONT), wrap(x, room, FONT)
        self._make_room("title", LINE * title.count("\n"))
        self._make_room("x label", LINE * x.count("\n"))
        self.ax.set_title(escape_math(title), fontsize=FONT)
        self.ax.set_xlabel(escape_math(x), fontsize=FONT)
        self.ax.set_ylabel(escape_math(y), fontsize=FONT)

    def name_rows(self, names: Sequence[str], notes: Sequence[str]) -> None:
        """A name to the left of y = 0, 1, ..., and a note to the right. Call it before `label`."""
        names = [wrap(name, 0.4 * self.width) for name in names]
        self.ax.set_yticks(range(len(names)), [escape_math(name) for name in names])
        self.ax.set_ylim(len(names) - 0.5, -0.5)
        for y, note in enumerate(notes):
            self.ax.annotate(
                note,
                xy=(1, y),
                xycoords=self.ax.get_yaxis_transform(),
                xytext=(4, 0),
                textcoords="offset points",
                fontsize=SMALL,
                va="center",
            )
        left, right = max(map(text_width, names)), max(map(text_width, notes))
        self._axes_width = max(self.width - left - right - 0.3, 0.5)
        if self._grid is not None:  # or the layout would take the room from the other panels too
            ratios = np.array(self._grid.get_width_ratios(), float)
            kept = self._axes_width / (self.width - SIDES - LINE)
            ratios[self._column] = self._shared.column_shares[self._column] * kept
            self._grid.set_width_ratios(ratios)
        self._overhang = min(left, right)
        lines = 1 + max(text.count("\n") for text in [*names, *notes])
        needed = len(names) * (lines * SMALL_LINE + 0.07) + TOP_AND_BOTTOM
        self._make_room("rows", needed - self.height)

    def name_columns(self, names: Sequence[str]) -> None:
        """A name under x = 0, 1, ...: level if there is room, or else slanted, or else upright."""
        self.ax.set_xlim(-0.5, len(names) - 0.5)
        each = self._axes_width / len(names)
        longest = max(map(text_width, names))
        longest_word = max((text_width(word) for name in names for word in name.split()), default=0)
        places = range(len(names))
        if longest_word <= each - 0.04:
            names = [wrap(name, each - 0.04) for name in names]
            self.ax.set_xticks(places, [escape_math(name) for name in names])
            depth = SMALL_LINE * (1 + max(name.count("\n") for name in names))
        elif longest <= 0.9 and each >= 2 * SMALL_LINE:
            labels = [escape_math(name) for name in names]
            self.ax.set_xticks(places, labels, rotation=35, ha="right", rotation_mode="anchor")
            depth = longest * math.sin(math.radians(35)) + SMALL_LINE
        else:
            # Where even one line each has no room, only every so many are named.
            step = math.ceil(SMALL_LINE / each)
            lines = int(step * each / SMALL_LINE)
            depth = min(longest, 1.0)
            while max(wrap(name, depth).count("\n") for name in names) >= lines and depth < longest:
                depth += 0.1
            labels = [escape_math(wrap(name, depth)) for name in names[::step]]
            self.ax.set_xticks(places[::step], labels, rotation=90, multialignment="right")
        self._make_room("x ticks", depth - SMALL_LINE)

    def write_above(self, rows: Sequence[Row]) -> None:
        """Write rows of labels between the axes and the title, once the x axis is set."""
        lines = [(row.look, line) for row in rows for line in self._spread(row.labels)]
        if not lines:
            return
        ax = self.ax
        to_top = ScaledTranslation(0, 1, ax.transAxes)  # type: ignore[arg-type]
        inches_up = blended_transform_factory(ax.transAxes, ax.figure.dpi_scale_trans + to_top)
        height = SMALL_LINE * len(lines)
        # Axes of their own lift the title clear of them, even one that the user sets later.
        strip = ax.inset_axes((0, 0.02, 1, height), transform=inches_up)
        strip.set(xlim=(0, 1), ylim=(len(lines) - 0.5, -0.5))
        strip.set_axis_off()
        over_data = blended_transform_factory(ax.transData, strip.transData)
        for y, (look, labels) in enumerate(lines):
            color = GREY if look is None else look.color
            if look is not None:
                beside = -0.17 / self._axes_width
                strip.plot(beside, y, clip_on=False, **look._replace(hollow=True).style())
            for x, text in labels:
                options = {"color": color, "fontsize": SMALL - 1, "ha": "center", "va": "center"}
                strip.text(x, y, text, options, transform=over_data)
        self._make_room("rows above", height)

    def finish(self) -> Axes:
        """Give the axes the common style, and show the legend."""
        ax = self.ax
        ax.tick_params(which="both", labelsize=SMALL)
        ax.spines[["top", "right"]].set_visible(False)
        ax.grid(color="0.92", linewidth=0.6)
        ax.set_axisbelow(True)
        figure = figure_of(ax)
        if isinstance(figure, PaperFigure):
            for text in self._shared.shown:  # this panel may have added details to them
                figure.legend_entries.pop(text, None)
        entries = sorted(self._shared.entries.items(), key=lambda item: item[1].is_note)
        room = figure.get_figwidth() - 0.5
        keys = [
            (Line2D([], [], **each.look.style()), each.text(name, room)) for name, each in entries
        ]
        self._shared.shown = [text for _, text in keys]
        legend_below(ax, keys)
        return ax

    def _spread(self, labels: list[tuple[float, str]]) -> list[list[tuple[float, str]]]:
        """Put each label on the first line on which it is clear of those before it."""
        scale = self.ax.xaxis.get_transform()
        left, right = scale.transform(np.array(self.ax.get_xlim()))
        lines: list[list[tuple[float, str]]] = []
        free_from: list[float] = []
        for x, text in sorted(labels):
            middle = self._axes_width * (scale.transform(np.array([x]))[0] - left) / (right - left)
            half = text_width(text, SMALL - 1) / 2 + 0.01
            index = next((i for i, free in enumerate(free_from) if free <= middle - half), None)
            if index is None:
                lines.append([(x, text)])
                free_from.append(middle + half)
            else:
                lines[index].append((x, text))
                free_from[index] = middle + half
        return lines

    def _make_room(self, purpose: str, inches: float) -> None:
        figure = figure_of(self.ax)
        if isinstance(figure, PaperFigure) and self._grid is not None:
            figure.make_room(purpose, self._grid.nrows * inches)


def _place(index: int, across: int, down: int) -> str:
    """How a shared legend refers to a panel."""
    if across * down == 1:
        return ""
    if across * down == 2:
        return ("left", "right")[index] if across == 2 else ("top", "bottom")[index]
    return f"panel {index + 1}"
