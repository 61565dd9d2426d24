"""Pictures of searches on their maps and graphs."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from itertools import compress
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, LogNorm, Normalize, to_rgb
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from fringelab.engine.events import ADD, EXPAND, ITERATION, VISIT
from fringelab.engine.result import Result
from fringelab.spaces import Space
from fringelab.spaces.sliding_tiles import SlidingTiles
from fringelab.style import (
    FONT,
    SMALL,
    WIDTHS,
    figure_of,
    key_below,
    panels,
    plain,
    title_of,
)
from fringelab.views.boxes import spell_lists
from fringelab.views.paint import Entries, background, paint, route
from fringelab.views.playback import COLOURS, Playback
from fringelab.views.scene import Scene, grid_of, outcome_text
from fringelab.views.steps import DONE, LATER, NOW, UNSEEN, events_of
from fringelab.views.tiles import draw_solutions

SHOWN = {"order": "order of first expansion", "visits": "visits to the node", "path": ""}
FRONTIER = to_rgb("#D55E00")
# Without viridis's darkest end, which could be taken for a wall.
SHADES = ListedColormap(mpl.colormaps["viridis_r"](np.linspace(0, 0.78, 200)))
KEY = {"handlelength": 1.2, "markerscale": 0.6}


def draw(result: Result | Space, show: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw a search on its map or graph, or draw a space alone.

    A graph of up to 40 nodes shows their names, their h values and the costs of its edges. Of a
    space that cannot be listed, the part that was reached is drawn, as a tree. The "path" of a
    sliding-tile puzzle is a row of boards.

    Parameters
    ----------
    result : Result or space
    show : "order", "visits" or "path", optional
        Colour the nodes by the order of their first expansion, or by the number of visits, or
        draw only the path. The first two need ``trace=True``, and show the final frontier too.
        The default is "order" if there is a trace.
    ax : matplotlib Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    matplotlib Axes
        Pass it to `save_figure`.

    Examples
    --------
    >>> import fringelab as fl
    >>> result = fl.astar(fl.Grid(".@./...", moves="tiles"), (0, 0), (2, 0), trace=True)
    >>> print(fl.draw(result, "visits").get_title())
    A*: cost 400
    4 expanded, 5 visited
    """
    if isinstance(result, Result):
        return draw_many([result], show, axes=None if ax is None else [ax])[0]
    if isinstance(result, SlidingTiles):
        return draw_solutions([(result, result.name, [result.goal])], ax and [ax])[0]
    scene = Scene(result)
    ax = ax or scene_panels(scene, 1)[0]
    if entries := background(ax, scene):
        key_below(ax, entries, **KEY)
    ax.set_title(plain(result.name), fontsize=FONT)
    return ax


def draw_many(
    results: Iterable[Result] | Mapping[str, Result],
    show: str | None = None,
    *,
    axes: Any = None,
) -> np.ndarray:
    """Draw several searches side by side, on one colour scale.

    Parameters
    ----------
    results : list of Result, or a dict of them by title
    show : "order", "visits" or "path", optional
        As in `draw`. The default is "order" if every result has a trace.
    axes : list of matplotlib Axes, optional
        One for each result. The default is a new figure.

    Returns
    -------
    array of matplotlib Axes

    Examples
    --------
    >>> import fringelab as fl
    >>> grid = fl.generate.obstacles(20, 15)
    >>> ends = fl.sample_pairs(grid, 1)[0]
    >>> len(fl.draw_many(search(grid, *ends, trace=True) for search in (fl.fringe, fl.astar)))
    2
    """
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
    titles = [
        f"{name}: {outcome_text(r)}\n"
        f"{r.counters.expanded:,} expanded, {r.counters.visited:,} visited"
        for name, r in named
    ]
    results = [result for _, result in named]
    if show == "path" and all(isinstance(result.space, SlidingTiles) for result in results):
        paths = [(r.space, t, r.path or [r.source]) for r, t in zip(results, titles, strict=True)]
        return draw_solutions(paths, axes)
    scenes: list[Scene] = []
    for result in results:  # panels of one space share its layout
        scenes.append(next((s for s in scenes if s.serves(result)), None) or Scene(result))
    shadings = [shading(r, scene, show) for r, scene in zip(results, scenes, strict=True)]
    norm = scale_of(shadings, show)
    axes = scene_panels(scenes[0], len(named)) if axes is None else np.ravel(axes)

    entries: Entries = []
    for ax, title, result, scene, own in zip(axes, titles, results, scenes, shadings, strict=True):
        grounds = background(ax, scene)
        paint(ax, scene, own.places, own.values, SHADES, norm)
        paint(
            ax, scene, own.frontier, np.zeros(len(own.frontier)), ListedColormap([FRONTIER]), None
        )
        entries += [(Patch(color=FRONTIER), "frontier")] * bool(len(own.frontier))
        entries += route(ax, scene, result) + grounds
        ax.set_title(plain(title), fontsize=FONT)
    if show != "path":
        bar = figure_of(axes).colorbar(
            ScalarMappable(norm, SHADES),
            ax=list(axes),
            shrink=0.8,
            aspect=20 + 5 * len(axes),
            pad=0.02,
        )
        bar.set_label(SHOWN[show], fontsize=SMALL)
        bar.ax.tick_params(which="both", labelsize=SMALL)
        bar.formatter = StrMethodFormatter("{x:,.0f}")
        if not isinstance(norm, LogNorm):
            bar.locator = MaxNLocator(5, integer=True)
    key_below(axes[0], list({label: (mark, label) for mark, label in entries}.values()), **KEY)
    return axes


def draw_lists(result: Result, count: int = 12) -> Any:
    """Draw what a search keeps: now and later, open and closed, or IDA*'s path.

    On a graph, each list is a row of boxes, each with a node and its f (or its key, in a
    heap). A search that has a limit on f gets rows for each iteration, and any other gets rows for
    each step. On a grid, a panel shows
    the lists halfway through each iteration.

    Parameters
    ----------
    result : Result
        From a search with ``trace=True``.
    count : int
        The most iterations or steps to show, from the first.

    Returns
    -------
    matplotlib Axes, or for a grid an array of them

    Examples
    --------
    >>> import networkx as nx
    >>> import fringelab as fl
    >>> result = fl.astar(nx.Graph(["SA", "SB", "BG"]), "S", "G", trace=True)
    >>> [text.get_text() for text in fl.draw_lists(result).texts][:5]
    ['step 1', 'expanded', 'S', 'open afterwards', 'A: 1']
    """
    if not isinstance(count, int | np.integer) or count < 1:
        raise ValueError(f"count must be a whole number, 1 or more, not {count!r}")
    if grid_of(result.space) is None:
        return spell_lists(result, count)
    scene, playback = Scene(result), Playback(result)
    middles = (playback.ends[:-1] + playback.ends[1:] + 1) // 2
    axes = scene_panels(scene, max(1, len(middles[:count])))
    for ax, step in zip(axes, middles if len(middles) else playback.ends // 2, strict=False):
        key_below(ax, draw_step(ax, scene, playback, result, int(step)), **KEY)
    if len(middles) > count:
        figure_of(axes).suptitle(f"The first {count} of {len(middles):,} iterations", fontsize=FONT)
    return axes


def draw_step(ax: Axes, scene: Scene, playback: Playback, result: Result, step: int) -> Entries:
    """Draw the state of the search after a step, and return the legend's entries."""
    grounds = background(ax, scene)
    states = playback.states(step)
    seen = np.flatnonzero(states != UNSEEN)
    palette = ListedColormap([COLOURS[state] for state in (NOW, LATER, DONE)])
    paint(ax, scene, scene.places(playback.nodes)[seen], states[seen], palette, Normalize(0.5, 3.5))
    marks = route(ax, scene, result, step)
    now = playback.steps.iloc[step]
    title = f"iteration {now.iteration:.0f}" + f", limit {now.limit:,.6g}" * playback.has_limit
    ax.set_title(f"{title}\n{now.expanded:,.0f} expanded, {step:,} visited", fontsize=FONT)
    lists = [(Patch(color=COLOURS[state]), name) for state, name in playback.names.items()]
    return lists + marks + grounds


class Shading(NamedTuple):
    """A value for each of some places, and the places on the final frontier."""

    places: np.ndarray
    values: np.ndarray
    frontier: np.ndarray


def shading(result: Result, scene: Scene, show: str) -> Shading:
    if show == "path":
        return Shading(*np.empty((3, 0), int))
    events = events_of(result)
    used = (events["kind"] != ITERATION) & ((events["kind"] != VISIT) | (show == "visits"))
    kind, places = events["kind"][used], scene.places([*compress(events["node"], used.tolist())])
    if show == "visits":
        shaded, values = np.unique(places[kind == VISIT], return_counts=True)
    else:
        shaded, first = np.unique(places[kind == EXPAND], return_index=True)
        values = first + 1
    # A node is on the frontier if the last thing that happened to it, visits aside, put it there.
    moved, last = np.unique(places[kind != VISIT][::-1], return_index=True)
    waiting = kind[kind != VISIT][::-1][last] == ADD
    return Shading(shaded, values, moved[waiting])


def scale_of(shadings: list[Shading], show: str) -> Normalize:
    top = max([2, *(own.values.max(initial=1) for own in shadings)])
    return LogNorm(1, top) if show == "visits" and top > 30 else Normalize(1, top)


def scene_panels(scene: Scene, count: int) -> np.ndarray:
    """Axes of the scene's shape, and large enough for its labels."""
    most = 1 if scene.crowded else 2 if scene.labels else 3
    across = min(most, 2 if count == 4 else count)
    down, columns = math.ceil(count / across), 2 if across > 1 or most == 1 else 1
    width = (WIDTHS[columns] - 0.7) / across
    height = min(width * scene.aspect, 3.6) + 0.45 + 0.1 / down + 0.3 * bool(scene.labels)
    axes = np.ravel(panels(across, down, columns=columns, height=height))
    figure_of(axes).set_layout_engine("compressed")
    for spare in axes[count:]:
        spare.remove()
    return axes[:count]
