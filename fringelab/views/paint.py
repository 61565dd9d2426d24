"""A scene on matplotlib's axes: the background, coloured nodes, and the path."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke

from fringelab.engine.result import Result
from fringelab.style import SMALL, plain
from fringelab.views.scene import GROUNDS, Label, Scene, ground

EDGE, ESTIMATE, JUMP = "0.8", "#0060A0", "#56B4E9"
PIXELS = 4096  # the most along a side of a map
MANY = 5000  # above this, marks are stored as pixels even in a PDF
RIM = [withStroke(linewidth=2.2, foreground="white")]

Entries = list[tuple[Any, str]]  # for a legend


def background(ax: Axes, scene: Scene) -> Entries:
    ax.set(xticks=[], yticks=[])
    if scene.grid is not None:
        picture, names = ground(scene.grid, PIXELS)
        extent = (-0.5, scene.grid.width - 0.5, scene.grid.height - 0.5, -0.5)
        ax.imshow(picture, extent=extent, interpolation=_sampling(scene))
        return [(Patch(color=f"#{bytes(GROUNDS[n]).hex()}"), n) for n in names if n != "wall"]
    many, segments = len(scene.edges) > MANY, scene.points[scene.edges]
    lines = LineCollection(list(segments), colors=EDGE, linewidths=0.3 if many else 0.8)
    ax.add_collection(lines).set(zorder=1, rasterized=many)
    fill, rim = ("white", 0.5) if scene.labels else (EDGE, 0)
    x, y = scene.points.T
    ax.scatter(x, y, _dot(scene), fill, edgecolors="0.6", lw=rim, zorder=2.5, rasterized=many)
    ax.margins(0.12 if scene.labels else 0.02)
    ax.set_aspect(scene.stretch, adjustable="datalim" if scene.labels else "box")
    ax.spines[:].set_visible(False)
    arrow = {"arrowstyle": "-|>", "color": "0.55", "shrinkB": 5, "linewidth": 0}
    for tail, head in segments if scene.labels and scene.directed else ():
        ax.annotate("", head, tail, arrowprops=arrow, zorder=2, fontsize=SMALL + 1)
    for x, y, text in scene.costs:
        box = {"boxstyle": "round,pad=0.12", "color": "white", "linewidth": 0}
        ax.text(x, y, text, fontsize=SMALL - 1, color="0.3", ha="center", va="center", bbox=box)
    for point, label in zip(scene.points, scene.labels, strict=False):
        _write(ax, point, label)
    return []


def paint(ax: Axes, scene: Scene, places: np.ndarray, values: Any, cmap: Any, norm: Any) -> None:
    if not len(places):
        return
    x, y = scene.xy(places).T
    if scene.grid is None:
        colours = {"c": values, "cmap": cmap, "norm": norm}
        ax.scatter(x, y, s=_dot(scene), linewidths=0, zorder=3, rasterized=len(x) > MANY, **colours)
        return
    # Only the box that holds them, which on a huge map is a small part.
    left, top, limits = x.min(), y.min(), {"xlim": ax.get_xlim(), "ylim": ax.get_ylim()}
    image = np.full((y.max() - top + 1, x.max() - left + 1), np.nan, np.float32)
    image[y - top, x - left] = values
    extent = (left - 0.5, x.max() + 0.5, y.max() + 0.5, top - 0.5)
    ax.imshow(image, cmap=cmap, norm=norm, extent=extent, interpolation=_sampling(scene))
    ax.set(**limits)


def route(ax: Axes, scene: Scene, result: Result, step: float = np.inf) -> Entries:
    """Draw the jumps up to a step, the path if it is known by then, and its ends."""
    entries: Entries = []
    if len(jumps := scene.jumps(result)):
        segments = scene.xy(jumps[jumps[:, 2] <= step, :2].ravel()).reshape(-1, 2, 2)
        lines = LineCollection(list(segments), colors=JUMP, linewidths=0.7, zorder=2)
        entries.append((ax.add_collection(lines, autolim=False), "jump"))
    if result.path and step >= result.counters.visited:
        (line,) = ax.plot(*scene.xy(scene.places(result.path)).T, "k", lw=1.1, path_effects=RIM)
        line.set_zorder(1.5 if scene.labels else 4)  # under the nodes and the costs
        entries.append((line, "path"))
    for place, marker, name in zip(scene.ends(result), "os", ("source", "target"), strict=False):
        (point,) = ax.plot(
            *scene.xy(np.array([place])).T, marker, color="k", zorder=5, clip_on=False,
            markersize=10 if scene.labels else 5,
            markerfacecolor="none" if scene.labels else "white",
        )  # fmt: skip
        entries.append((point, name))
    return entries


def _write(ax: Axes, point: np.ndarray, label: Label) -> None:
    """The name, with the note under it, pushed clear of the node."""
    lines = [line for line in ((label.name, "black"), (label.note, ESTIMATE)) if line[0]]
    pitch, side = SMALL + 1, round(label.dx * 1.3)
    middle = label.dy * (7 + len(lines) * pitch / 2)
    for row, (text, colour) in enumerate(lines):
        offset = 8 * label.dx, middle + ((len(lines) - 1) / 2 - row) * pitch
        ax.annotate(
            plain(text), tuple(point), offset, textcoords="offset points", color=colour, zorder=6,
            fontsize=SMALL - row / 2, ha=("center", "left", "right")[side], va="center",
            path_effects=RIM,
        )  # fmt: skip


def _dot(scene: Scene) -> float:
    return 70 if scene.labels else float(np.clip(9000 / max(len(scene.points), 1), 0.5, 40))


def _sampling(scene: Scene) -> str:
    return "nearest" if scene.grid is not None and scene.grid.size < 400**2 else "auto"
