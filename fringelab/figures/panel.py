"""The axes of one plot: its lines, the text round it, and its legend.

A figure made by `panels` gets our style for papers. Any other axes keep the user's.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import ScaledTranslation, blended_transform_factory
from matplotlib.typing import ColorType
from numpy.typing import ArrayLike

from fringelab import style
from fringelab.figures.looks import (
    GREY,
    MARKERS,
    Look,
    Palette,
    own_look,
    palette_key,
    users_next_color,
)
from fringelab.style import FONT, SMALL, PaperFigure, escape_math, text_width, wrap

PLACES = {(1, 1): [""], (1, 2): ["left: ", "right: "], (2, 1): ["top: ", "bottom: "]}
MARGINS = 0.6  # inches of a panel's width, and of its height, for the ticks, labels and title

# The looks, colours, markers and letters given so far. Panels that share a legend must agree.
_GIVEN: WeakKeyDictionary[Figure | Axes, dict[str, dict[str, Any]]] = WeakKeyDictionary()


class Panel:
    """Draw the data, then call `finish`. Lengths are in inches."""

    def __init__(self, ax: Axes | None, palette: Palette | None, height: float = 2.5) -> None:
        if not isinstance(palette, Mapping | None):
            raise TypeError("palette is a dict from names to colours, such as {'astar': 'black'}")
        self._palette = {palette_key(name): color for name, color in (palette or {}).items()}
        self.ax = ax = style.panels(height=height) if ax is None else ax
        figure = style.figure_of(ax)
        self._paper = figure if isinstance(figure, PaperFigure) else None
        self._width, self.height = ax.bbox.width / figure.dpi, ax.bbox.height / figure.dpi
        self.line_width = mpl.rcParams["lines.linewidth"]
        self.marker_size = mpl.rcParams["lines.markersize"]
        if self._paper:
            self._width, self.height = self._paper.panel_size - MARGINS
            self.line_width, self.marker_size = 1.1, 3.5
            ax.tick_params(which="both", labelsize=SMALL)
            ax.spines[["top", "right"]].set_visible(False)
            ax.grid(color="0.92", linewidth=0.6)
            ax.set_axisbelow(True)
        self._small = float(ax.xaxis.majorTicks[0].label1.get_fontsize())
        self._given = _GIVEN.setdefault(self._paper or ax, defaultdict(dict))

    def look(
        self, label: str, name: str, aliases: Iterable[object] = (), variant: str = ""
    ) -> Look:
        """The look of a series: in the colour of this name, and with its variant's marker.

        The palette may give the colour, under the label, an alias or the name.
        """
        look = own_look(name, self._given["spares"])
        colors, markers = self._given["colors"], self._given["markers"]
        if variant:
            marker = markers.setdefault(variant, MARKERS[len(markers) % len(MARKERS)])
            look = look._replace(marker=marker)
        look = self._given["looks"].setdefault(label, look)
        for key in map(palette_key, [label, *aliases, name]):
            if key in self._palette:
                return look._replace(color=self._palette[key])
        if not self._paper and name not in colors and (color := users_next_color(self.ax)):
            colors[name] = color
        return look._replace(color=colors.get(name, look.color))

    def letter(self, name: str) -> str:
        """A letter that stands for a name, as the legend will say."""
        index = len(letters := self._given["letters"])
        letter = letters.setdefault(name, chr(ord("a") + index) if index < 26 else f"[{index}]")
        self.explain(f"{letter}: {name}", Look(GREY, ""))
        return letter

    def draw(self, x: ArrayLike, y: ArrayLike, look: Look, label: str = "", **options: Any) -> None:
        """Draw a line or points, and put them in the legend if they have a label."""
        (line,) = self.ax.plot(x, y, color=look.color, marker=look.marker, linestyle=look.dashes)
        line.set(linewidth=self.line_width, markersize=self.marker_size * look.size, **options)
        if look.hollow:
            line.set(markerfacecolor="white", markeredgewidth=0.8)
        if look.dashes == "-":  # where curves coincide, the others show on top of a solid one
            line.set(zorder=1.9, markersize=1.4 * self.marker_size)
        # matplotlib leaves out of a legend any label that begins with an underscore.
        shown = escape_math(f" {label}" if label.startswith("_") else label)
        if label and shown not in self.ax.get_legend_handles_labels()[1]:
            line.set_label(shown)

    def explain(self, label: str, look: Look) -> None:
        """Say in the legend what a mark means."""
        self.draw([], [], look, label)

    def detailed(self, label: str, detail: str) -> str:
        """A label with a detail, such as a count, that is true of this panel alone."""
        spec = self.ax.get_subplotspec()
        down, across, index, _ = spec.get_geometry() if spec and self._paper else (1, 1, 0, 0)
        place = PLACES[down, across][index] if down * across <= 2 else f"panel {index + 1}: "
        return f"{label} ({place}{detail})" if detail else label

    def guide(self, zorder: float = 1) -> dict[str, Any]:
        """The keywords for a line to read the data against, such as a ratio of 1."""
        return {"color": GREY, "lw": self.ax.spines["left"].get_linewidth(), "zorder": zorder}

    def name_rows(self, names: Sequence[str], notes: Sequence[str]) -> None:
        """A name to the left of y = 0, 1, ..., and a note to the right."""
        names = [wrap(name, 0.47 * self._width, self._small) for name in names]
        self.ax.set_yticks(range(len(names)), [escape_math(name) for name in names])
        self.ax.set_ylim(len(names) - 0.5, -0.5)
        place = ("axes fraction", "data"), "offset points"
        for y, note in enumerate(notes):
            self.ax.annotate(note, (1, y), (4, 0), *place, size=self._small, va="center")
        # The axes are now off centre, and so are the title and the label.
        self._width -= abs(max(map(text_width, names)) - max(map(text_width, notes))) / 2
        lines = 1 + max(text.count("\n") for text in [*names, *notes])
        self._make_room("rows", len(names) * (lines * 1.25 * SMALL / 72 + 0.09) - self.height)

    def name_columns(self, names: Sequence[str]) -> None:
        """A name under x = 0, 1, ...: level if there is room, or else slanted."""
        self.ax.set_xlim(-0.5, len(names) - 0.5)
        each = self._width / len(names)
        level = all(text_width(word, self._small) < each for word in " ".join(names).split())
        labels = [escape_math(wrap(name, each, self._small) if level else name) for name in names]
        self.ax.set_xticks(range(len(names)), labels)
        if not level:
            longest = max(map(text_width, names))
            for text in self.ax.get_xticklabels():
                text.set(rotation=40 if longest < 1 else 80, rotation_mode="anchor", ha="right")
            self._make_room("x ticks", 0.6 * longest)

    def write_above(self, name: str, labels: Mapping[float, str], color: ColorType) -> None:
        """Add a row of short labels above the axes, each over its x, under the row's name."""
        ax, size = self.ax, 0.85 * self._small
        font, height = {"size": size, "color": color}, 2.5 * size / 72
        bottom = 0.02 + height * len(ax.child_axes)
        to_top = ScaledTranslation(0, 1, ax.transAxes)  # type: ignore[arg-type]
        inches_up = blended_transform_factory(ax.transAxes, ax.figure.dpi_scale_trans + to_top)
        # Axes of its own lift the title clear of it, even one that the user sets later.
        row = ax.inset_axes((0, bottom, 1, height), transform=inches_up)
        row.set_axis_off()
        row.text(0, 0.6, escape_math(name), font, in_layout=False)
        over_data = blended_transform_factory(ax.transData, row.transAxes)
        for x, text in labels.items():
            row.text(x, 0.1, text, font, ha="center", transform=over_data)
        self._make_room("rows above", bottom + height)

    def finish(self, title: str, x: str, y: str) -> Axes:
        """Label the axes, and show the legend."""
        ax = self.ax
        for set_text, current, text, room in (
            (ax.set_title, ax.title, title, self._width),
            (ax.set_xlabel, ax.xaxis.label, x, self._width),
            (ax.set_ylabel, ax.yaxis.label, y, self.height),
        ):
            size = FONT if self._paper else float(current.get_fontsize())
            set_text(escape_math(wrap(text, room, size)), fontsize=size)
        if self._paper:
            extra_lines = (ax.get_title() + ax.get_xlabel()).count("\n")
            self._make_room("labels", extra_lines * 1.25 * FONT / 72)
            style.legend_below(ax)
        else:
            ax.legend()
        return ax

    def _make_room(self, purpose: str, inches: float) -> None:
        grid = self.ax.get_gridspec()
        if self._paper and grid:
            self._paper.make_room(purpose, grid.nrows * inches)
