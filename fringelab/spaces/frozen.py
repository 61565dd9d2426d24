"""A snapshot of a networkx graph, in arrays."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from fringelab.spaces.prepared import LARGEST_INTEGER, Prepared, common_divisor
from fringelab.spaces.weights import LARGEST_COST, Cost, Node, NodeError, Weight, Weights


class GraphArrays(NamedTuple):
    """Compressed sparse rows: node n's edges run from offsets[n] to offsets[n + 1]."""

    offsets: np.ndarray
    heads: np.ndarray
    costs: np.ndarray


class FrozenGraph(Prepared):
    """A graph's nodes, positions and costs at one moment. Make one with `freeze`."""

    def __init__(self, graph: nx.Graph, weight: Weight = "weight") -> None:
        if not isinstance(graph, nx.Graph):
            raise TypeError(f"freeze takes a networkx graph, not {type(graph).__name__}")
        nodes, positions = list(graph), read_positions(graph)
        order = np.arange(len(nodes)) if positions is None else _by_place(positions)
        self.positions = None if positions is None else positions[order]  # by number
        self._labels: list[Node] = [nodes[index] for index in order.tolist()]
        self._members = np.argsort(order)
        self._numbers = {node: number for number, node in enumerate(self._labels)}
        weights = Weights(graph, weight)
        rows = [graph._adj[node] for node in self._labels]
        costs = _plain_costs(rows, weights)
        if costs is None:
            rows = [dict(weights.successors(node)) for node in self._labels]
            costs = _cost_array([cost for row in rows for cost in row.values()])
        offsets = np.cumsum([0, *map(len, rows)], dtype=np.int64)
        heads = np.fromiter(map(self._numbers.__getitem__, chain.from_iterable(rows)), np.uint32)
        integer = costs.dtype.kind == "i"
        if integer and costs.size:
            # A path leaves each node once at most.
            dearest = np.maximum.reduceat(costs, offsets[:-1][np.diff(offsets) > 0])
            if sum(dearest.tolist()) >= LARGEST_INTEGER:
                raise OverflowError(_OVERFLOW)
        symmetric = not graph.is_directed() and not callable(weight)
        arrays = GraphArrays(offsets, heads, costs)
        super().__init__(arrays, len(rows), integer, symmetric, str(graph.name))
        self.weight = weight
        self.twins[graph] = weight

    def __repr__(self) -> str:
        return f"<FrozenGraph {self.name!r}: {self.size} nodes, {len(self.arrays.heads)} arcs>"

    @cached_property
    def unit(self) -> int | None:
        return common_divisor(self.arrays.costs)

    def number(self, node: Any) -> int:
        try:
            return self._numbers[node]
        except (KeyError, TypeError):
            raise NodeError(f"node {node!r} is not in the graph as it was frozen") from None

    def labels(self, numbers: np.ndarray) -> list[Node]:
        return [self._labels[number] for number in numbers.tolist()]

    def members(self) -> np.ndarray:
        return self._members

    def successors(self, node: Any) -> Iterator[tuple[Node, Cost]]:
        offsets, heads, costs = self.arrays
        number = self.number(node)
        edges = slice(offsets.item(number), offsets.item(number + 1))
        return zip(self.labels(heads[edges]), costs[edges].tolist(), strict=True)

    def edge_list(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        offsets, heads, costs = self.arrays
        return np.repeat(np.arange(self.size), np.diff(offsets)), heads, costs

    def to_networkx(self) -> nx.Graph:
        graph = super().to_networkx()
        if self.positions is not None:
            places = map(tuple, self.positions.tolist())
            nx.set_node_attributes(graph, dict(zip(self._labels, places, strict=True)), "pos")
        return graph


def freeze(graph: nx.Graph, weight: Weight = "weight") -> FrozenGraph:
    """Take a snapshot of a graph for compiled search. Later changes to the graph don't reach it.

    Every weight is checked. Of parallel edges the cheapest is kept, and hidden edges are
    left out. Nodes keep their labels.

    Examples
    --------
    >>> list(freeze(nx.path_graph("abc")).successors("b"))
    [('a', 1), ('c', 1)]
    """
    return FrozenGraph(graph, weight)


def read_positions(graph: nx.Graph) -> np.ndarray | None:
    """A row for each node, from `pos`, or `x` and `y`, or a label that is a tuple of numbers."""
    rows = [
        data["pos"] if "pos" in data
        else (data["x"], data["y"]) if "x" in data and "y" in data
        else node if isinstance(node, tuple)
        else None
        for node, data in graph.nodes(data=True)
    ]  # fmt: skip
    try:
        positions = np.array(rows, dtype=float).reshape(len(rows), -1)
    except (TypeError, ValueError):
        return None
    return positions if positions.size and np.isfinite(positions).all() else None


def _by_place(positions: np.ndarray) -> np.ndarray:
    """An order in which neighbours lie near each other in memory: strip by strip, from the left.

    On a large geometric graph, that makes every search some three times as fast.
    """
    height = np.argsort(np.argsort(positions[:, -1], kind="stable"))
    return np.lexsort((positions[:, 0], height // (8 * math.isqrt(len(positions)))))


_OVERFLOW = (
    "these integer weights could overflow 64 bits along a path; search the graph without "
    "freezing it, or make the weights floats"
)


def _cost_array(costs: list[Cost]) -> np.ndarray:
    try:
        return np.array(costs, dtype=np.float64 if float in map(type, costs) else np.int64)
    except OverflowError:
        raise OverflowError(_OVERFLOW) from None


def _plain_costs(rows: list[Any], weights: Weights) -> np.ndarray | None:
    """All the costs at once, in the usual case that none needs a second look."""
    if not weights.plain:
        return None
    weight, default = weights.weight, weights.default
    costs = [data.get(weight, default) for row in rows for data in row.values()]
    if not set(map(type, costs)) <= {int, float}:
        return None
    array = _cost_array(costs)
    return array if ((array >= 0) & (array <= LARGEST_COST)).all() else None
