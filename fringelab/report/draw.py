"""Pictures of searches on their maps and graphs."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, LogNorm, Normalize
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from fringelab.engine.result import Result
from fringelab.report.playback import (
    COLOURS,
    DEEPENING,
    DONE,
    LATER,
    NOW,
    SWEEPING,
    UNSEEN,
    Playback,
    trace_of,
)
from fringelab.report.scene import Scene
from fringelab.report.style import (
    FONT,
    SMALL,
    WIDTHS,
    figure_of,
    key_below,
    panels,
    plain,
    title_of,
)
from fringelab.spaces import Node, Space

SHOWN = {"order": "order of first expansion", "visits": "visits to the node", "path": ""}
FRONTIER = "#D55E00"
# Without viridis's darkest end, which could be taken for a wall.
SHADES = ListedColormap(mpl.colormaps["viridis_r"](np.linspace(0, 0.78, 200)))
MAX_ITERATIONS = 12
KEY = {"handlelength": 1.2, "markerscale": 0.6}


def draw(result: Result | Space, show: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw a result on its map or graph, or a space alone.

    `show` is "order" (of expansion), "visits" or "path". The first two need `trace=True`, and
    show the final frontier too. The default is "order" if there is a trace.
    """
    if isinstance(result, Result):
        return draw_many([result], show, axes=None if ax is None else [ax])[0]
    scene = Scene(result)
    ax = ax or _panels(scene, 1)[0]
    scene.background(ax)
    ax.set_title(plain(result.name), fontsize=FONT)
    return ax


def draw_many(
    results: Iterable[Result] | Mapping[str, Result],
    show: str | None = None,
    *,
    axes: Any = None,
) -> np.ndarray:
    """Draw several results side by side, on one colour scale. A dict gives them titles."""
    named = (
        list(results.items())
        if isinstance(results, Mapping)
        else [(title_of(r.algorithm), r) for r in results]
    )
    if not named:
        raise ValueError("there are no results to draw")
    show = show or ("order" if all(result.events for _, result in named) else "path")
    if show not in SHOWN:
        raise ValueError(f"show is one of {list(SHOWN)}, not {show!r}")
    values = [_values(result, show) for _, result in named]
    top = max(2, *(max(own.values(), default=1) for own in values))
    norm = LogNorm(1, top) if show == "visits" and top > 30 else Normalize(1, top)
    scenes = {id(result.space): result for _, result in named}
    scene_of = {key: Scene(result.space, result.source) for key, result in scenes.items()}
    axes = _panels(scene_of[id(named[0][1].space)], len(named)) if axes is None else np.ravel(axes)

    entries: dict[str, Any] = {}
    for ax, (name, result), own in zip(axes, named, values, strict=True):
        scene = scene_of[id(result.space)]
        scene.background(ax)
        scene.paint(ax, list(own), list(own.values()), SHADES, norm)
        if show != "path" and result.algorithm not in DEEPENING:  # their frontier is the path
            playback = Playback(result)
            states = playback.states(result.counters.visited)
            frontier = [
                playback.nodes[i] for i in np.flatnonzero((states == NOW) | (states == LATER))
            ]
            scene.paint(ax, frontier, np.zeros(len(frontier)), ListedColormap([FRONTIER]), None)
            entries["frontier"] = Patch(color=FRONTIER)
        for handle, label in scene.route(ax, result.source, result.target, result.path):
            entries[label] = handle
        outcome = f"cost {result.cost:,.6g}" if result.path else result.status
        work = f"{result.counters.expanded:,} expanded, {result.counters.visited:,} visited"
        ax.set_title(plain(f"{name}: {outcome}\n{work}"), fontsize=FONT)
    if show != "path":
        bar = figure_of(axes).colorbar(
            ScalarMappable(norm, SHADES), ax=list(axes), shrink=0.8, aspect=25, pad=0.02
        )
        bar.set_label(SHOWN[show], fontsize=SMALL)
        bar.ax.tick_params(which="both", labelsize=SMALL)
        bar.formatter = StrMethodFormatter("{x:,.0f}")
        if not isinstance(norm, LogNorm):
            bar.locator = MaxNLocator(5, integer=True)
    key_below(axes[0], [(handle, label) for label, handle in entries.items()], **KEY)
    return axes


def draw_lists(result: Result) -> Any:
    """Fringe's lists in each iteration, up to the twelfth, or what IDA* does in its place.

    On a graph, a row for each iteration spells them out. On a grid, a panel shows them halfway
    through each iteration.
    """
    if result.algorithm not in SWEEPING + DEEPENING:
        raise ValueError(f"{result.algorithm} has no now and later lists; try replay")
    scene = Scene(result.space, result.source)
    if scene.grid is None:
        return _spell_lists(result)
    playback = Playback(result)
    middles = ((playback.ends[:-1] + playback.ends[1:] + 1) // 2)[:MAX_ITERATIONS]
    axes = _panels(scene, max(1, len(middles)))
    for ax, step in zip(axes, middles, strict=False):
        key_below(ax, draw_step(ax, scene, playback, result, step), **KEY)
    return axes


def draw_step(ax: Axes, scene: Scene, playback: Playback, result: Result, step: int) -> list[Any]:
    """Draw the state of the search after a step, and return the legend's entries."""
    scene.background(ax)
    states = playback.states(step)
    seen = np.flatnonzero(states != UNSEEN)
    palette = ListedColormap([COLOURS[state] for state in (NOW, LATER, DONE)])
    scene.paint(ax, [playback.nodes[i] for i in seen], states[seen], palette, Normalize(0.5, 3.5))
    finished = step == result.counters.visited
    entries = scene.route(ax, result.source, result.target, result.path if finished else None)
    now = playback.steps.iloc[step]
    title = f"iteration {now.iteration:.0f}, limit {now.limit:,.6g}"
    ax.set_title(f"{title}\n{now.expanded:,.0f} expanded, {step:,} visited", fontsize=FONT)
    return [(Patch(color=COLOURS[state]), name) for state, name in playback.names.items()] + entries


def _spell_lists(result: Result) -> Axes:
    """A line of boxes for each list, each box with a node and its f."""
    sweeping, lines = result.algorithm in SWEEPING, []
    trace = trace_of(result)
    now: dict[Node, float] = dict(zip(trace["node"][:1], trace["f"][:1], strict=True))
    for number, events in trace[trace["iteration"].between(1, MAX_ITERATIONS)].groupby("iteration"):
        expanded, later = [], {}
        for event, node, f in zip(events["event"], events["node"], events["f"], strict=True):
            if event == "visit":
                later[node] = f
            elif event in ("add", "expand"):
                later.pop(node, None)
                expanded += [(node, f)] * (event == "expand")
        last = number == result.counters.iterations and result.path
        if last:
            expanded.append((result.target, later.pop(result.target)))
        heading = f"iteration {number}, limit {events['f'].iloc[0]:g}"
        lines += [
            (heading, "now, at first" if sweeping else "starts from", NOW, list(now.items())),
            ("", "expands, and finds" if last else "expands", DONE, expanded),
            ("", "later, at last" if sweeping else "over the limit", LATER, list(later.items())),
        ]
        now = later if sweeping else now
    ax = panels(columns=2, height=0.15 + 0.22 * len(lines))
    for row, (heading, name, state, boxes) in enumerate(lines):
        ax.text(0, row, heading, fontsize=FONT, va="center", fontweight="bold")
        ax.text(6.6, row, name, fontsize=FONT, va="center", ha="right")
        if heading and row:
            ax.axhline(row - 0.5, color="0.8", linewidth=0.6)
        for column, (node, f) in enumerate(boxes[:12]):
            text = (
                f"{node}: {f:g}" if column < 11 or len(boxes) == 12 else f"{len(boxes) - 11} more"
            )
            ax.text(
                7.5 + 1.1 * column, row, plain(text), fontsize=SMALL, va="center", ha="center",
                color="white" if state == LATER else "black",
                bbox={"boxstyle": "round,pad=0.2", "color": COLOURS[state]},
            )  # fmt: skip
    ax.set(xlim=(0, 20.3), ylim=(len(lines) - 0.4, -0.6))
    ax.set_axis_off()
    return ax


def _values(result: Result, show: str) -> Mapping[Node, int]:
    if show == "order":
        return {node: place for place, node in reversed(list(enumerate(result.expansions, 1)))}
    if show == "visits":
        trace = trace_of(result)
        return Counter(trace["node"][trace["event"] == "visit"].tolist())
    return {}


def _panels(scene: Scene, count: int) -> np.ndarray:
    across = count if count <= 3 else 2 if count == 4 else 3
    down = math.ceil(count / across)
    width = (WIDTHS[min(across, 2)] - 0.7) / across
    height = min(width * scene.aspect, 4) + 0.45 + 0.35 / down
    axes = np.ravel(panels(across, down, height=height))
    for spare in axes[count:]:
        spare.remove()
    return axes[:count]
