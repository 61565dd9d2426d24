"""One look for every figure, set on each axes so that matplotlib's settings stay as they were."""

from __future__ import annotations

import base64
import io
import math
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from fringelab.datasets.files import PathLike

WIDTHS = {1: 3.5, 2: 7.16}  # inches: one or two columns of an IEEE paper
FONT, SMALL = 8, 7
NOTE = "note"  # the gid of a legend entry that explains a mark; these come last


class Look(NamedTuple):
    label: str
    color: str
    marker: str
    linestyle: Any


# Okabe and Ito's colours, and two of Paul Tol's. Markers and dashes tell them apart in grey.
LOOKS = {
    "fringe": Look("Fringe", "#D55E00", "o", "-"),
    "astar": Look("A*", "#0072B2", "s", "--"),
    "me_ida_star": Look("ME-IDA*", "#009E73", "^", "-."),
    "ida_star": Look("IDA*", "#000000", "v", ":"),
    "bucket_astar": Look("bucket A*", "#56B4E9", "D", (0, (1, 1))),
    "array_fringe": Look("array Fringe", "#E69F00", "P", (0, (5, 1, 1, 1, 1, 1))),
    "banded_fringe": Look("banded Fringe", "#CC79A7", "X", (0, (7, 2))),
    "dijkstra": Look("Dijkstra", "#777777", "p", (0, (2, 2))),
    "greedy": Look("greedy", "#999933", "<", (0, (3, 1))),
    "best_first": Look("best-first", "#332288", ">", (0, (4, 3))),
}
_SPARE = [
    ("#882255", "*", "-"), ("#44AA99", "h", "--"), ("#117733", "d", "-."), ("#AA4499", "H", ":"),
    ("#661100", "8", (0, (7, 2))), ("#6699CC", "<", (0, (3, 1))), ("#444444", ">", (0, (1, 1))),
]  # fmt: skip

AXIS_LABELS = {
    "seconds": "search time (s)",
    "expanded": "expansions (nodes)",
    "visited": "visits (nodes)",
    "generated": "successors (nodes)",
    "reexpanded": "re-expansions (nodes)",
    "iterations": "iterations (f limits)",
    "peak_frontier": "peak frontier (nodes)",
    "stored": "peak memory (nodes stored)",
    "length": "path length (nodes)",
    "cost": "path cost (weight units)",
    "optimal_cost": "least cost (weight units)",
    "suboptimality": "excess cost (share of the least)",
    "nodes": "size (nodes)",
    "degree": "mean degree (edges per node)",
}

_LOADERS = [jinja2.PackageLoader(f"fringelab.{folder}") for folder in ("figures", "views")]
TEMPLATES = jinja2.Environment(loader=jinja2.ChoiceLoader(_LOADERS), autoescape=True)


def title_of(algorithm: str) -> str:
    return LOOKS[algorithm].label if algorithm in LOOKS else str(algorithm)


def looks(names: Iterable[str]) -> dict[str, Look]:
    """A look for each name. Other names get one by their hash, or the next that is free."""
    result, taken = {}, set[int]()
    for name in sorted(set(names)):
        if name in LOOKS:
            result[name] = LOOKS[name]
            continue
        index = zlib.crc32(name.encode()) % len(_SPARE)
        while index in taken and len(taken) < len(_SPARE):
            index = (index + 1) % len(_SPARE)
        taken.add(index)
        result[name] = Look(name, *_SPARE[index])
    return result


def plain(text: Any) -> str:
    """Text that matplotlib will not read as mathematics."""
    return str(text).replace("$", r"\$")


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
    figure, axes = plt.subplots(
        down, across, figsize=size, dpi=130, layout="constrained", **options
    )
    figure.fringelab_key = {}  # type: ignore[attr-defined]  # the shared legend's entries
    return axes


def dress(ax: Axes, title: str, x: str, y: str) -> Axes:
    ax.set_title(plain(title), fontsize=FONT)
    ax.set_xlabel(plain(x), fontsize=FONT)
    ax.set_ylabel(plain(y), fontsize=FONT)
    ax.tick_params(which="both", labelsize=SMALL)
    ax.xaxis.get_offset_text().set_fontsize(SMALL)
    ax.yaxis.get_offset_text().set_fontsize(SMALL)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color="0.92", linewidth=0.6)
    ax.set_axisbelow(True)
    return ax


def legend(where: Any, entries: Sequence[tuple[Any, str]], **options: Any) -> None:
    handles, labels = zip(*entries, strict=True)
    where.legend(handles, map(plain, labels), **{"fontsize": SMALL, "frameon": False} | options)


def key_below(ax: Axes, entries: Sequence[tuple[Any, str]], **options: Any) -> None:
    """A legend clear of the data: one for all the panels, if `panels` made the figure."""
    figure = figure_of(ax)
    shared = getattr(figure, "fringelab_key", None)
    if shared is None:
        return legend(ax, entries, **options)
    shared.update({label: handle for handle, label in entries})
    before = sum(key.get_window_extent().height for key in figure.legends)
    labels = sorted(shared, key=lambda label: shared[label].get_gid() == NOTE)
    options = {"loc": "outside lower center", "columnspacing": 1.2} | options
    for rows in range(1, len(labels) + 1):  # as few as will fit
        figure.legends.clear()
        columns = math.ceil(len(labels) / rows)
        legend(figure, [(shared[label], label) for label in labels], ncols=columns, **options)
        if (box := figure.legends[0].get_window_extent()).width <= figure.bbox.width:
            break
    # The figure grows by the legend, so that a long one does not squeeze the panels.
    figure.set_figheight(figure.get_figheight() + (box.height - before) / figure.dpi)


def figure_of(thing: Any) -> Figure:
    thing = thing.flat[0] if isinstance(thing, np.ndarray) else thing
    return thing if isinstance(thing, Figure) else thing.get_figure(root=True)


def save_figure(figure: Any, path: PathLike) -> list[Path]:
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
    path, suffixes = Path(path).expanduser(), (".pdf", ".svg", ".png")
    if path.suffix.lower() in (".jpg", ".jpeg", ".gif", ".bmp", ".eps", ".tif", ".tiff"):
        raise ValueError(f"a figure is saved as {', '.join(suffixes)}, not {path.suffix}")
    paths = [path] if path.suffix.lower() in suffixes else [Path(f"{path}{s}") for s in suffixes]
    path.parent.mkdir(parents=True, exist_ok=True)
    with mpl.rc_context({"pdf.fonttype": 42, "svg.fonttype": "path", "savefig.bbox": None}):
        for each in paths:
            figure_of(figure).savefig(each, dpi=300)
    return paths


def picture(figure: Any, dpi: int = 110) -> Image.Image:
    """The figure as an image. It is closed, so a notebook does not show it a second time."""
    figure_of(figure).savefig(buffer := io.BytesIO(), format="png", dpi=dpi)
    plt.close(figure_of(figure))
    return Image.open(buffer)


def data_uri(image: Image.Image) -> str:
    image.save(buffer := io.BytesIO(), "png")
    return "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()
