"""What plots and pictures share: the size of our own figures, their type and legend, and saving.

Everything is set on the figure itself, so that matplotlib's settings stay as they were.
"""

from __future__ import annotations

import base64
import functools
import io
import math
import textwrap
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import jinja2
import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from PIL import Image

from fringelab.datasets.files import PathLike

Drawn: TypeAlias = Figure | Axes | np.ndarray  # what a plot, `panels` or `draw` returns

WIDTHS = {1: 3.5, 2: 7.16}  # inches: one or two columns of an IEEE paper
SUFFIXES = (".pdf", ".svg", ".png")
FONT, SMALL = 8, 7  # points

TITLES = {
    "fringe": "Fringe",
    "astar": "A*",
    "me_ida_star": "ME-IDA*",
    "ida_star": "IDA*",
    "bucket_astar": "bucket A*",
    "array_fringe": "array Fringe",
    "banded_fringe": "banded Fringe",
    "dijkstra": "Dijkstra",
    "best_first": "best-first",
}

_LOADERS = [jinja2.PackageLoader(f"fringelab.{folder}") for folder in ("figures", "views")]
TEMPLATES = jinja2.Environment(loader=jinja2.ChoiceLoader(_LOADERS), autoescape=True)


def title_of(algorithm: str) -> str:
    """An algorithm's name as a paper prints it."""
    return TITLES.get(algorithm, str(algorithm))


def escape_math(text: object) -> str:
    """Text that matplotlib will not read as mathematics."""
    return str(text).replace("$", r"\$")


@functools.lru_cache(4096)
def text_width(text: str, size: float = SMALL) -> float:
    """The inches that the longest line takes, with a little to spare for a screen's rounding."""
    font = FontProperties(size=size)
    measure = text_to_path.get_text_width_height_descent
    return 1.06 * max(measure(line, font, False)[0] for line in text.split("\n")) / 72


def wrap(text: str, inches: float, size: float = SMALL) -> str:
    """The text, broken into lines of about this width at most."""
    if text_width(text, size) <= inches:
        return text
    letters = int(inches * max(map(len, text.split("\n"))) / text_width(text, size))
    return "\n".join(textwrap.fill(line, max(letters, 1)) for line in text.split("\n"))


class PaperFigure(Figure):
    """A figure made by `panels`. It grows to make room for text, so its panels keep their size."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.panel_size = np.zeros(2)  # inches, as asked for
        self.legend_entries: dict[str, Artist] = {}  # of all the panels, by label
        self._added: dict[str, float] = {}

    def make_room(self, purpose: str, inches: float) -> None:
        """Add this much height for a purpose, counting what was added for it before."""
        missing = inches - self._added.get(purpose, 0)
        if missing > 0:
            self._added[purpose] = inches
            self.set_figheight(self.get_figheight() + missing)


def panels(
    across: int = 1,
    down: int = 1,
    *,
    columns: int | None = None,
    height: float = 2.5,
    **options: Any,
) -> Any:
    """Make a figure of the right size for a paper, and return its axes.

    Parameters
    ----------
    across, down : int
        The number of panels in each direction. They share one legend, below them.
    columns : 1 or 2, optional
        The width: one column of a paper (3.5 inches) or two (7.16). By default, two if there
        are several panels across.
    height : float
        Inches for each row of panels. The legend adds to it.
    **options
        Passed to `matplotlib.pyplot.subplots`, such as ``sharey=True``.

    Returns
    -------
    Axes, or an array of Axes
        Pass each to a plot as `ax`.

    Examples
    --------
    >>> left, right = panels(2)
    >>> float(left.figure.get_figwidth())
    7.16
    """
    columns = columns or min(across, 2)
    if columns not in WIDTHS:
        raise ValueError(f"a figure is 1 or 2 columns wide, not {columns!r}")
    size = WIDTHS[columns], height * down
    options = {"dpi": 130, "layout": "constrained", **options}
    figure, axes = plt.subplots(down, across, figsize=size, FigureClass=PaperFigure, **options)
    assert isinstance(figure, PaperFigure)
    figure.panel_size = np.divide(size, (across, down))
    return axes


def legend_below(*axes: Axes, **options: Any) -> None:
    """A legend of the labelled artists: one for all the panels, if `panels` made the figure.

    On a user's own axes it goes inside the first, since the layout round them is the user's.
    """
    figure = figure_of(axes[0])
    labelled = (zip(*ax.get_legend_handles_labels(), strict=True) for ax in axes)
    keys = {label: handle for handle, label in chain(*labelled)}
    if not keys:
        return
    options = {"fontsize": SMALL, "frameon": False, **options}
    if not isinstance(figure, PaperFigure):
        axes[0].legend(keys.values(), keys, **options)
        return
    figure.legend_entries |= keys
    # What only explains a mark has no data of its own, and comes last.
    ordered = sorted(figure.legend_entries.items(), key=lambda item: _is_empty(item[1]))
    labels = [wrap(label, figure.get_figwidth() - 0.6) for label, _ in ordered]
    handles = [handle for _, handle in ordered]
    options = {"loc": "outside lower center", "columnspacing": 1.2, **options}
    for rows in range(1, len(labels) + 1):
        figure.legends.clear()
        legend = figure.legend(handles, labels, ncols=math.ceil(len(labels) / rows), **options)
        box = legend.get_window_extent()
        figure.make_room("legend", box.height / figure.dpi)
        if box.width <= 0.97 * figure.bbox.width:
            break


def _is_empty(handle: Artist) -> bool:
    return isinstance(handle, Line2D) and not np.size(handle.get_xdata())


def figure_of(drawn: Drawn) -> Figure:
    first = drawn.flat[0] if isinstance(drawn, np.ndarray) else drawn
    figure = first.get_figure(root=True)
    assert isinstance(figure, Figure)
    return figure


def save_figure(figure: Drawn, path: PathLike) -> list[Path]:
    """Save a figure, or the figure of some axes, at its own size, with fonts embedded.

    Parameters
    ----------
    figure : Figure, Axes or an array of Axes
        What a plot or `draw` returned.
    path : str or Path
        A name that ends in .pdf, .svg or .png gives that file. One with no such ending gives all
        three. Missing folders are made.

    Returns
    -------
    list of Path
        The files that were written.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     [path.name for path in save_figure(panels(), f"{folder}/empty")]
    ['empty.pdf', 'empty.svg', 'empty.png']
    """
    path = Path(path).expanduser()
    if path.suffix.lower() in (".jpg", ".jpeg", ".gif", ".bmp", ".eps", ".tif", ".tiff"):
        raise ValueError(f"a figure is saved as {', '.join(SUFFIXES)}, not {path.suffix}")
    paths = [path] if path.suffix.lower() in SUFFIXES else [Path(f"{path}{s}") for s in SUFFIXES]
    path.parent.mkdir(parents=True, exist_ok=True)
    with mpl.rc_context({"pdf.fonttype": 42, "svg.fonttype": "path", "savefig.bbox": None}):
        for each in paths:
            figure_of(figure).savefig(each, dpi=300)
    return paths


def picture(figure: Drawn, dpi: int = 110) -> Image.Image:
    """The figure as an image. It is closed, so a notebook does not show it a second time."""
    buffer = io.BytesIO()
    figure_of(figure).savefig(buffer, format="png", dpi=dpi)
    plt.close(figure_of(figure))
    return Image.open(buffer)


def data_uri(image: Image.Image) -> str:
    buffer = io.BytesIO()
    image.save(buffer, "png")
    return "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()
