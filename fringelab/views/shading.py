"""The colours of a finished search: by order or by visits, with the final frontier."""

from typing import NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, LogNorm, Normalize

from fringelab.core.result import Result
from fringelab.views.history import trace_of
from fringelab.views.layout import Layout

MEANINGS = {"order": "order of first expansion", "visits": "visits to the node"}
FRONTIER_COLOUR = "#D55E00"
# Without viridis's darkest end, which could be taken for a wall.
SHADE_COLOURS = mpl.colormaps["viridis_r"](np.linspace(0, 0.78, 200))
SHADES = ListedColormap(SHADE_COLOURS)


class Shading(NamedTuple):
    """A value for each of some nodes, and the nodes on the final frontier, by their indices."""

    indices: np.ndarray
    values: np.ndarray
    frontier: np.ndarray


def shading(result: Result, layout: Layout, show: str) -> Shading:
    trace = trace_of(result)
    event = "visit" if show == "visits" else "expand"
    nodes = layout.indices(trace["node"][trace["event"] == event].tolist())
    indices, first, counts = np.unique(nodes, return_index=True, return_counts=True)
    values = counts if show == "visits" else first + 1
    frontier = _final_frontier(result, layout)
    if result.memory != "table":  # nearly every state has a waiting copy, which would hide the rest
        frontier = np.setdiff1d(frontier, layout.indices(result.expansions))
    return Shading(indices, values, frontier)


def _final_frontier(result: Result, layout: Layout) -> np.ndarray:
    """The nodes that are waiting after the last step. A depth-first search has none."""
    if result.frontier == "path":
        return np.empty(0, int)
    # A node's last move says where it is, which is far quicker to find than the whole history.
    trace = trace_of(result)
    event = trace["event"]
    after_the_last_visit = (event == "visit")[::-1].cumsum()[::-1] == 0
    is_move = event.isin(["add", "leave", "forget"]) | ((event == "take") & ~after_the_last_visit)
    moves = trace[is_move][::-1]
    moved, last = np.unique(layout.indices(moves["node"].tolist()), return_index=True)
    waiting = moved[(moves["event"] == "add").to_numpy()[last]]
    if result.status == "limit" and event.tail(1).tolist() == ["visit"]:
        return np.union1d(waiting, layout.indices([trace["node"].iloc[-1]]))  # it was stopped there
    return np.setdiff1d(waiting, layout.indices((result.path or [])[-1:]))


def shared_scale(shadings: list[Shading], show: str) -> ScalarMappable:
    top = max([2, *(each.values.max(initial=1) for each in shadings)])
    norm = LogNorm(1, top) if show == "visits" and top > 30 else Normalize(1, top)
    return ScalarMappable(norm, SHADES)
