"""Where the nodes of a space go in a picture, and what is written beside them.

A *place* is a node's number in its scene: on a grid, y * width + x.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from fringelab.engine.result import Result
from fringelab.spaces import FrozenGraph, Grid, Node, Space, Weight
from fringelab.spaces.frozen import read_positions
from fringelab.spaces.grid import BLOCKED, WATER
from fringelab.spaces.weights import Weights
from fringelab.views.steps import number_text

GROUNDS = {"wall": (64, 64, 64), "water": (190, 220, 245), "higher cost": (166, 166, 166)}
LABELLED, COSTED, SPRUNG = 40, 80, 400  # the most nodes to name, edges to price, nodes on springs
LONGEST_NAME = 40


class Label(NamedTuple):
    """Text beside a node, in the direction (dx, dy) on the page, with y upwards."""

    name: str
    note: str
    dx: float
    dy: float


class Scene:
    """The layout of a space. A result adds its h values, and says what was reached of a space
    that cannot be listed."""

    def __init__(self, thing: Result | Space) -> None:
        result = thing if isinstance(thing, Result) else None
        space = thing.space if isinstance(thing, Result) else thing
        self.space, self.grid = space, grid_of(space)
        self.labels: list[Label] = []
        self.crowded = False  # do the labels need the whole width of a page?
        self.costs: list[tuple[float, float, str]] = []  # x, y and the text
        if self.grid is not None:
            self.aspect = self.grid.height / self.grid.width
            return
        weight: Weight = "weight"
        listed = isinstance(space, nx.Graph | FrozenGraph)
        graph: nx.Graph
        if listed:
            graph = space.to_networkx() if isinstance(space, FrozenGraph) else space
            weight = result.weight if result and graph is space else weight
            self.points = _layout(graph, result.source if result else None)
        elif result:
            graph = _reached(result)
            self.points = _tree_layout(graph, result.source)
        else:
            raise TypeError(
                f"a {type(space).__name__} cannot be drawn: give a grid, a graph, or the result "
                "of a search"
            )
        self.numbers = {node: number for number, node in enumerate(graph)}
        self.edges = self.places([end for edge in graph.edges() for end in edge]).reshape(-1, 2)
        self.directed = graph.is_directed()
        self.geographic = _is_geographic(graph, self.points, self.edges, weight)
        self.stretch = 1.0  # how much longer a unit of y is on the page than a unit of x
        if self.geographic:
            x, y = self.points.T
            self.stretch = 1 / max(math.cos(math.radians((y.min() + y.max()) / 2)), 0.01)
            if np.ptp(x % 360) < np.ptp(x) - 180:  # it lies across the date line
                x %= 360
        width, height = np.ptp(self.points, axis=0) if len(graph) else (0, 0)
        self.aspect = float(np.clip(height * self.stretch / width, 0.3, 1.2)) if width else 1.0
        if len(graph) <= LABELLED:
            texts = [(name_text(node), _estimate(node, result)) for node in graph]
            if sum(len(name) for name, _ in texts) > 250 and not listed:
                texts = [("", note) for _, note in texts]  # such as boards, which would not fit
            self.crowded = sum(max(len(name), len(note), 5) for name, note in texts) > 75
            self.costs = self._costs(Weights(graph, weight))
            self.labels = self._place_labels(texts)

    def serves(self, result: Result) -> bool:
        """Would the result's own scene be no different?"""
        listed = self.grid is not None or isinstance(self.space, nx.Graph | FrozenGraph)
        return result.space is self.space and listed and not self.labels

    def nodes(self, places: list[int]) -> list[Node]:
        if self.grid is not None:
            return self.grid.labels(np.array(places, int))
        nodes = list(self.numbers)
        return [nodes[place] for place in places]

    def jumps(self, result: Result) -> np.ndarray:
        """On a space that skips cells, a row (from, to, first step) for each leg of a jump."""
        if self.grid is None or self.grid is result.space or result.trace is None:
            return np.empty((0, 3), int)
        event = result.trace["event"]
        trace = result.trace.assign(step=(event == "visit").cumsum())[event != "iteration"]
        trace = trace.drop_duplicates(["parent", "node"])
        parent, node = (self.places(trace[column].tolist()) for column in ("parent", "node"))
        # A jump goes diagonally as far as it can, and then straight on.
        way = self.xy(node) - self.xy(parent)
        bend = parent + np.abs(way).min(axis=1) * (np.sign(way) @ (1, self.grid.width))
        legs = np.column_stack([[*parent, *bend], [*bend, *node], np.tile(trace["step"], 2)])
        return legs[legs[:, 0] != legs[:, 1]].astype(int)

    def places(self, nodes: Sequence[Node]) -> np.ndarray:
        if self.grid is not None:
            return self.grid.numbers(nodes).astype(int) if len(nodes) else np.empty(0, int)
        return np.array([self.numbers[node] for node in nodes], int)

    def ends(self, result: Result) -> list[int]:
        """The places of the source and, unless it was not reached and has none, of the target."""
        shown = self.grid is not None or result.target in self.numbers
        return self.places([result.source, result.target][: 1 + shown]).tolist()

    def xy(self, places: np.ndarray) -> np.ndarray:
        if self.grid is not None:
            return np.column_stack([places % self.grid.width, places // self.grid.width])
        return self.points[places]

    def _place_labels(self, texts: list[tuple[str, str]]) -> list[Label]:
        """Put each label on the side of its node where it covers the least."""
        if not texts:
            return []
        page = self.points * (1, self.stretch)
        scale = np.array([1, self.stretch]) * (300 if self.crowded else 150)
        scale /= np.ptp(page, axis=0).max() or 1  # to about the printer's points of a figure
        page = self.points * scale
        along = np.linspace(page[self.edges[:, 0]], page[self.edges[:, 1]], 40).reshape(-1, 2)
        # What is in the way: boxes of x, y, half the width, half the height, and importance.
        taken = [(x, y, 0, 0, 0.1) for x, y in along] + [(x, y, 5, 5, 2) for x, y in page]
        taken += [(x * scale[0], y * scale[1], 2 * len(t), 3, 2) for x, y, t in self.costs]
        boxes = np.array(taken)
        turns = np.pi / 2 - np.arange(16) * np.pi / 8
        sides, labels = np.column_stack([np.cos(turns), np.sin(turns)]), []
        for point, (name, note) in zip(page, texts, strict=True):
            half = np.array([2 * max(len(name), len(note)), 8 if note else 4])
            centres = point + sides * (8, 7 + half[1]) + (sides * 1.3).round() * (half[0], 0)
            gaps = (np.abs(centres[:, None] - boxes[:, :2]) - half - boxes[:, 2:4]).max(axis=2)
            best = (np.exp(-gaps.clip(0) / 2) @ boxes[:, 4]).argmin()
            boxes = np.vstack([boxes, (*centres[best], *half, 3)])
            labels.append(Label(name, note, *sides[best].tolist()))
        return labels

    def _costs(self, weights: Weights) -> list[tuple[float, float, str]]:
        """A label for each edge, unless they are too many or all cost 1."""
        arcs: dict[tuple[int, int], float] = {}
        for node, tail in self.numbers.items():
            with suppress(ValueError):  # a bad weight is for a search to refuse
                arcs |= {(tail, self.numbers[head]): c for head, c in weights.successors(node)}
        shown = [(u, v) for (u, v), cost in arcs.items() if u < v or arcs.get((v, u)) != cost]
        if len(shown) > COSTED or set(arcs.values()) <= {1}:
            return []
        labels, taken = [], self.points
        enough = 0.1 * np.ptp(self.points * (1, self.stretch), axis=0).max()
        for tail, head in shown:
            # In the middle if there is room. Of two costs, each goes nearer its own arrowhead.
            alone = arcs.get((head, tail), arcs[tail, head]) == arcs[tail, head]
            shares = np.array([0.5, 0.4, 0.6, 0.3, 0.7] if alone else [0.68, 0.6, 0.76])[:, None]
            spots = self.points[tail] * (1 - shares) + self.points[head] * shares
            room = np.linalg.norm((spots[:, None] - taken) * (1, self.stretch), axis=2).min(axis=1)
            x, y = spots[np.minimum(room, enough).argmax()]
            labels.append((x, y, number_text(arcs[tail, head], 4)))
            taken = np.vstack([taken, (x, y)])
        return labels


def grid_of(space: Any) -> Grid | None:
    """The map that a space is, or that it moves on."""
    grid = getattr(space, "grid", space)
    return grid if isinstance(grid, Grid) else None


def ground(grid: Grid, pixels: int) -> tuple[np.ndarray, list[str]]:
    """An RGB picture with at most `pixels` along a side, and the names of its `GROUNDS`."""
    stride = math.ceil(max(grid.width, grid.height) / pixels)
    kinds = grid._kinds[::stride, ::stride]
    palette = np.full((3, 3), 255, np.uint8)
    palette[BLOCKED], palette[WATER] = GROUNDS["wall"], GROUNDS["water"]
    picture = palette[kinds]
    names = [name for name, kind in (("wall", BLOCKED), ("water", WATER)) if (kinds == kind).any()]
    if grid.arrays.terrain.size:
        free = kinds != BLOCKED
        costs = grid.arrays.terrain.reshape(grid.height, -1)[::stride, ::stride][free]
        if costs.size and np.ptp(costs):
            picture[free] = (
                picture[free] * (1 - 0.35 * (costs - costs.min()) / np.ptp(costs))[:, None]
            )
            names.append("higher cost")
    return picture, names


def name_text(node: Node) -> str:
    is_board = isinstance(node, tuple) and len(node) > 3  # shorter without its punctuation
    text = " ".join(map(str, node) if is_board else str(node).split())  # type: ignore[call-overload]
    return text if len(text) <= LONGEST_NAME else text[: LONGEST_NAME - 1] + "…"


def outcome_text(result: Result) -> str:
    if result.path:
        return (
            f"cost {result.cost:,.0f}" if 1e5 <= result.cost < 1e15 else f"cost {result.cost:,.6g}"
        )
    return "stopped" if result.status == "limit" else result.status


def is_guided(result: Result) -> bool:
    """Did the search have a heuristic, other than zero?"""
    return result.heuristic is not None and getattr(result.heuristic, "name", "") != "zero"


def _estimate(node: Node, result: Result | None) -> str:
    if result and is_guided(result):
        with suppress(Exception):  # a user's h need not cover nodes that were never reached
            return f"h = {number_text(result.heuristic(node, result.target), 4)}"
    return ""


def _is_geographic(graph: nx.Graph, points: np.ndarray, edges: np.ndarray, weight: Weight) -> bool:
    """Are the points longitudes and latitudes? The graph's `crs` says, or else their values do."""
    if len(points) < 2 or (np.abs(points) > (360, 90)).any():
        return False
    if "crs" in graph.graph:
        crs = str(graph.graph["crs"]).lower()
        return any(mark in crs for mark in ("4326", "4269", "4258", "crs84", "longlat"))
    # A plane's coordinates are whole, or start near zero, or give the edges their lengths.
    if not (points % 1).any() or np.ptp(points[:, 1]) >= np.abs(points[:, 1]).min():
        return False
    with suppress(TypeError, ValueError):
        costs = np.array([cost for *_, cost in graph.edges(data=weight)], float)
        lengths = np.hypot(*(points[edges[:, 0]] - points[edges[:, 1]]).T)
        return not np.allclose(costs, lengths, rtol=0.02, atol=0)
    return True


def _layout(graph: nx.Graph, root: Node | None) -> np.ndarray:
    points = read_positions(graph)
    if points is not None:
        return np.pad(points, ((0, 0), (0, 1)))[:, :2]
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


def _reached(result: Result) -> nx.DiGraph:
    """What a search reached, as a tree: each node hangs from its last parent."""
    parents: dict[Node, tuple[Node, float | None]] = {}
    if result.trace is not None:
        trace, g_of = result.trace[result.trace["event"] != "iteration"], {result.source: 0.0}
        for node, parent, g in zip(
            *(trace[c].tolist() for c in ("node", "parent", "g")), strict=True
        ):
            if g < g_of.get(node, math.inf):
                g_of[node], parents[node] = g, (parent, g - g_of[parent])
    for parent, node in pairwise(result.path or ()):
        if parents.get(node, (node,))[0] != parent:
            parents[node] = parent, None
    tree = nx.DiGraph()
    tree.add_node(result.source)
    tree.add_weighted_edges_from((parent, node, cost) for node, (parent, cost) in parents.items())
    return tree


def _tree_layout(tree: nx.DiGraph, root: Node) -> np.ndarray:
    """States that are pairs of numbers lie there. Others go in a row for each depth."""
    points = read_positions(tree)
    if points is not None and points.shape[1] == 2:
        return points
    depth, leaves = nx.shortest_path_length(tree, root), 0
    x: dict[Node, float] = {}
    for node in nx.dfs_postorder_nodes(tree, root):
        below = [x[child] for child in tree[node]]
        x[node] = (below[0] + below[-1]) / 2 if below else leaves
        leaves += not below
    deepest = max(depth.values()) or 1
    return np.array([(x[node] / leaves, -0.6 * depth[node] / deepest) for node in tree])
