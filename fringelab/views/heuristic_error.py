"""Pictures of a `HeuristicCheck`: how far h is from the true distance, and where it is at fault."""

from __future__ import annotations

import math

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import EllipseCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from fringelab.heuristics.check import HeuristicCheck
from fringelab.style import FONT, SMALL, panels
from fringelab.views import layers
from fringelab.views.layout import (
    GraphLayout,
    Layout,
    Note,
    can_be_listed,
    space_layout,
    target_indices,
)
from fringelab.views.text import count_text, number_text

# Neither begins at white, which is for nodes that have no error to show.
TOO_LOW = ListedColormap(mpl.colormaps["Blues"](np.linspace(0.1, 0.9, 200)))
TOO_HIGH = ListedColormap(mpl.colormaps["Oranges"](np.linspace(0.4, 0.9, 200)))
INCONSISTENT_COLOUR = "#B0008E"


def draw_checks(named: list[tuple[str, HeuristicCheck]], axes: np.ndarray | None) -> np.ndarray:
    checks = [check for _, check in named]
    listed = [can_be_listed(check.space) for check in checks]
    if all(listed):
        axes = _draw_maps(checks, axes)
    elif not any(listed):
        axes = _draw_charts(checks, axes)
    else:
        raise ValueError("a check on a puzzle and one on a map or graph need a figure each")
    for ax, (name, check) in zip(axes, named, strict=True):
        layers.set_title(ax, _title(name, check))
    return axes


def _title(name: str, check: HeuristicCheck) -> str:
    lines = [name if np.isnan(check.accuracy) else f"{name}: accuracy {check.accuracy:.1%}"]
    if check.nodes:
        lines.append(f"overestimates at {count_text(len(check.nodes), 'node')}")
    if check.edges:
        lines.append(f"inconsistent on {count_text(len(check.edges), 'edge')}")
    if check.consistent:
        lines.append("admissible and consistent")
    if not check.complete:
        lines.append(f"on the {count_text(check.count, 'state')} nearest the target")
    return "\n".join(lines)


def _draw_maps(checks: list[HeuristicCheck], axes: np.ndarray | None) -> np.ndarray:
    layouts = [space_layout(check.space, check.weight, note=_note(check)) for check in checks]
    if axes is None:
        axes = layers.new_panels(layouts[0], len(checks))
    shortfalls = [_shortfall(check) for check in checks]
    too_low = _scale(np.concatenate(shortfalls), TOO_LOW)
    too_high = _scale(np.array([e for check in checks for e in check.nodes.values()]), TOO_HIGH)

    for ax, check, layout, shortfall in zip(axes, checks, layouts, shortfalls, strict=True):
        layers.draw_space(ax, layout)
        legend: layers.Legend = []  # without the terrain, which the colours cover
        indices = layout.indices(check.checked)
        reaches = np.isfinite(check.distances)
        layers.shade_nodes(ax, layout, indices[reaches], shortfall[reaches], too_low)
        if not reaches.all():
            sample = layers.fill_nodes(ax, layout, indices[~reaches], "0.75")
            legend.append((sample, "cannot reach the target"))
        if check.nodes:
            excess = np.minimum(list(check.nodes.values()), too_high.get_clim()[1])  # not inf
            layers.shade_nodes(ax, layout, layout.indices(list(check.nodes)), excess, too_high)
            legend.append((Patch(color=TOO_HIGH(0.4)), "overestimates"))
        if check.edges:
            legend.append(_draw_inconsistencies(ax, layout, check))
        legend += layers.draw_ends(ax, layout, target_indices(layout, check.target, None), "target")
        layers.add_legend(ax, legend)

    if any(check.nodes for check in checks):
        layers.add_colour_bar(axes, too_high, "h is too high by")
    layers.add_colour_bar(axes, too_low, "h is too low by")
    return axes


def _shortfall(check: HeuristicCheck) -> np.ndarray:
    """The true distance less h, or 0 where h is too high or the distance is infinite."""
    distances = np.where(np.isfinite(check.distances), check.distances, -np.inf)
    return (distances - check.estimates).clip(0)


def _scale(errors: np.ndarray, colours: ListedColormap) -> ScalarMappable:
    top = errors[np.isfinite(errors)].max(initial=0)
    return ScalarMappable(Normalize(0, top or 1), colours)


def _note(check: HeuristicCheck) -> Note:
    def note(node: object) -> str:
        index = check.checked.index(node)
        estimate, distance = check.estimates[index], check.distances[index]
        return f"h = {number_text(estimate, 4)}, true {number_text(distance, 4)}"

    return note


def _draw_inconsistencies(ax: Axes, layout: Layout, check: HeuristicCheck) -> tuple[Artist, str]:
    ends = layout.indices([end for edge in check.edges for end in edge]).reshape(-1, 2)
    if isinstance(layout, GraphLayout):
        width = 2 if layout.labelled else 0.7
        return layers.draw_lines(ax, layout, ends, INCONSISTENT_COLOUR, width), "inconsistent edge"
    # With up to eight edges to a cell, lines would hide the colours.
    cells = layout.xy(np.unique(ends[:, 0]))
    dots = EllipseCollection(0.4, 0.4, 0, units="xy", offsets=cells, offset_transform=ax.transData)
    dots.set(facecolor=INCONSISTENT_COLOUR, linewidth=0)
    dots.set_rasterized(len(cells) > layers.MAX_VECTOR_SHAPES)
    ax.add_collection(dots, autolim=False)
    sample = Line2D([], [], color=INCONSISTENT_COLOUR, marker="o", linestyle="")
    return sample, "an inconsistent edge starts here"


def _draw_charts(checks: list[HeuristicCheck], axes: np.ndarray | None) -> np.ndarray:
    """A puzzle has no map, so plot h against the true distance."""
    if axes is None:
        across = min(len(checks), 3)
        down = math.ceil(len(checks) / across)
        axes = np.ravel(panels(across, down, height=2.7, sharey=True))
        for spare in axes[len(checks) :]:
            spare.remove()
        axes = axes[: len(checks)]
    for ax, check in zip(axes, checks, strict=True):
        _draw_chart(ax, check)
    right = max(ax.get_xlim()[1] for ax in axes)
    top = max(ax.dataLim.ymax for ax in axes)
    for ax in axes:
        ax.set(xlim=(0, right), ylim=(0, 1.05 * top or 1))
    return axes


def _draw_chart(ax: Axes, check: HeuristicCheck) -> None:
    states = pd.DataFrame({"h": check.estimates, "distance": check.distances})
    states = states[np.isfinite(check.distances)]
    h = states.groupby("distance")["h"].agg(["min", "mean", "max"])
    band = ax.fill_between(h.index, h["min"], h["max"], color=TOO_LOW(0.2), linewidth=0)
    (mean,) = ax.plot(h.index, h["mean"], color=TOO_LOW(0.9), linewidth=1.2)
    (perfect,) = ax.plot(h.index, h.index, "k--", linewidth=0.8)
    legend: layers.Legend = [(mean, "mean h"), (band, "least to greatest"), (perfect, "perfect")]

    faults = [
        ("overestimates", set(check.nodes), "^", TOO_HIGH(0.5)),
        ("inconsistent", {tail for tail, _ in check.edges}, "x", INCONSISTENT_COLOUR),
    ]
    for name, nodes, marker, colour in faults:
        if nodes:
            at_fault = states[[check.checked[row] in nodes for row in states.index]]
            at_fault = at_fault.drop_duplicates()
            (markers,) = ax.plot(at_fault["distance"], at_fault["h"], marker, color=colour)
            markers.set(markersize=3.5 if marker == "^" else 2, markeredgewidth=0.5)
            legend.append((markers, name))
    ax.set_xlabel("true distance", fontsize=FONT)
    ax.set_ylabel("h", fontsize=FONT)
    ax.tick_params(labelsize=SMALL)
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    ax.spines[["top", "right"]].set_visible(False)
    layers.add_legend(ax, legend)
