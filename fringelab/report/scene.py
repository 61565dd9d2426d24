"""Where the nodes of a space go in a picture, and how to paint them."""

from collections.abc import Sequence
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patheffects import withStroke

from fringelab.report.style import SMALL, plain
from fringelab.spaces import FrozenGraph, Grid, Node, Space
from fringelab.spaces.frozen import read_positions

WALL, EDGE = 0.25, "0.8"
LABELLED, SPRUNG = 40, 400  # the most nodes that get their names, and a spring layout


class Scene:
    def __init__(self, space: Space, root: Node | None = None) -> None:
        self.grid = space if isinstance(space, Grid) else None
        if self.grid is not None:
            self.aspect = self.grid.height / self.grid.width
            return
        graph: nx.Graph = space.to_networkx() if isinstance(space, FrozenGraph) else space
        places = _layout(graph, root)
        self.places = dict(zip(graph, places.tolist(), strict=True))
        self.edges = np.array([(self.places[u], self.places[v]) for u, v in graph.edges()])
        self.labelled, self.directed = len(graph) <= LABELLED, graph.is_directed()
        self.dot = 130 if self.labelled else float(np.clip(9000 / len(graph), 0.5, 40))
        width, height = np.ptp(places, axis=0)
        self.aspect = float(np.clip(height / width, 0.4, 1.2)) if width else 1.0

    def xy(self, nodes: Sequence[Any]) -> np.ndarray:
        places = nodes if self.grid is not None else [self.places[node] for node in nodes]
        return np.array(places).reshape(-1, 2)

    def ground(self) -> np.ndarray:
        """A grid's shade at each cell: walls dark, and free cells greyer the more they cost."""
        assert self.grid is not None
        free, costs = self.grid.free, self.grid.costs
        low, high = costs[free].min(initial=np.inf), costs[free].max(initial=0)
        shade = np.full(free.shape, WALL)
        shade[free] = 1 - 0.35 * (costs[free] - low) / (high - low) if high > low else 1
        return shade

    def background(self, ax: Axes) -> None:
        ax.set(xticks=[], yticks=[])
        if self.grid is not None:
            ax.imshow(self.ground(), cmap="gray", vmin=0, vmax=1, interpolation=self._sampling())
            return
        many = len(self.edges) > 5000
        lines = LineCollection(list(self.edges), colors=EDGE, linewidths=0.3 if many else 0.8)
        ax.add_collection(lines).set(zorder=1, rasterized=many)
        x, y = self.xy(list(self.places)).T
        ax.scatter(
            x,
            y,
            s=self.dot,
            c="0.93" if self.labelled else EDGE,
            linewidths=0,
            rasterized=many,
        )
        arrow = {"arrowstyle": "-|>", "color": "0.6", "shrinkA": 6, "shrinkB": 6, "linewidth": 0}
        for tail, head in self.edges if self.labelled and self.directed else ():
            ax.annotate("", head, tail, arrowprops=arrow, zorder=2)
        ax.margins(0.08 if self.labelled else 0.02)
        ax.set_aspect("auto" if self.labelled else "equal")
        ax.spines[:].set_visible(False)
        for node, (x, y) in self.places.items() if self.labelled else ():
            ax.text(
                x, y, plain(node), fontsize=SMALL, ha="center", va="center", zorder=6,
                path_effects=[withStroke(linewidth=1.5, foreground="white")],
            )  # fmt: skip

    def paint(self, ax: Axes, nodes: Sequence[Node], values: Any, cmap: Any, norm: Any) -> None:
        if not len(nodes):
            return
        x, y = self.xy(nodes).T
        if self.grid is None:
            colours = {"c": values, "cmap": cmap, "norm": norm}
            ax.scatter(
                x, y, s=self.dot, linewidths=0, zorder=3, rasterized=len(x) > 5000, **colours
            )
            return
        image = np.full((self.grid.height, self.grid.width), np.nan)
        image[y, x] = values
        ax.imshow(image, cmap=cmap, norm=norm, interpolation=self._sampling())

    def route(self, ax: Axes, source: Node, target: Node, path: list[Node] | None) -> list[Any]:
        """Draw the path and its ends, and return their legend entries."""
        entries = []
        named = self.grid is None and self.labelled  # leave the names readable
        if path:
            rim = [withStroke(linewidth=2.4, foreground="white")]
            (line,) = ax.plot(*self.xy(path).T, "k", linewidth=1.1, path_effects=rim)
            line.set_zorder(2 if named else 4)
            entries.append((line, "path"))
        for node, marker, name in ((source, "o", "source"), (target, "s", "target")):
            (point,) = ax.plot(
                *self.xy([node]).T, marker, color="k", zorder=5, markersize=13 if named else 5,
                markerfacecolor="none" if named else "white", clip_on=False,
            )  # fmt: skip
            entries.append((point, name))
        return entries

    def _sampling(self) -> str:
        return "nearest" if self.grid is not None and self.grid.size < 400**2 else "auto"


def _layout(graph: nx.Graph, root: Node | None) -> np.ndarray:
    places = read_positions(graph)
    if places is not None:
        return np.pad(places, ((0, 0), (0, 1)))[:, :2]
    plan = nx.Graph(graph.edges())
    plan.add_nodes_from(graph)
    if len(plan) <= SPRUNG:
        spring = nx.spring_layout(plan, seed=0)
        return np.array([spring[node] for node in graph]).reshape(-1, 2)
    # Too many for springs: a column for each number of edges from the source.
    layers = list(nx.bfs_layers(plan, [next(iter(plan)) if root is None else root]))
    layers.append(list(plan.nodes - {node for layer in layers for node in layer}))
    layered = {
        node: (depth / len(layers), (rank + 0.5) / len(layer))
        for depth, layer in enumerate(layers)
        for rank, node in enumerate(layer)
    }
    return np.array([layered[node] for node in graph])
