"""A live networkx graph: networkx's rules for the cost of an edge, and our checks on it.

Only this file uses private names of networkx, so `pyproject.toml` bounds its version. `_adj` is
the dict behind `graph.adj`, whose wrappers would slow every expansion, and `_graph` is the graph
behind a view, which has no public name.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping
from decimal import Decimal
from itertools import chain, islice
from numbers import Integral, Real

import networkx as nx
import numpy as np

from fringelab.spaces.base import LARGEST_COST, Cost, Label, NodeError, StateSpace, Weight
from fringelab.spaces.goals import Goal
from fringelab.spaces.hints import likely_weights, similar_nodes

SMALL_INTEGER = 2**30 - 1  # Python compares ints up to here far more quickly
ABSENT = object()


class NoWeightError(ValueError):
    """The edges have numbers, but none under the default name, so hops may not be meant."""


class Weights(StateSpace):
    """Reads the edge costs of one graph, as it is at the time of reading."""

    def __init__(self, graph: nx.Graph, weight: Weight) -> None:
        weight = checked_weight(weight)
        self.graph, self.weight, self.name = graph, weight, graph.name
        self.multigraph = graph.is_multigraph()
        self.plain = not self.multigraph and not callable(weight)
        # An edge without the attribute costs 1, once we know that the name is no mistake.
        self.default: object = 1 if weight is None else ABSENT

    def successors(self, node: Label) -> Iterator[tuple[Label, Cost]]:
        return self.children(node, node, node)

    def children(
        self, node: Label, parent: Label, target: Label | Goal
    ) -> Iterator[tuple[Label, Cost]]:
        # Where the attribute is not simply there to be read, a key that no edge has finds nothing.
        key, default = (self.weight, self.default) if self.plain else (ABSENT, None)
        for child, data in self.graph._adj[node].items():
            cost = data.get(key, default)
            if (
                (type(cost) is int and cost >= 0 and cost < SMALL_INTEGER)
                or (type(cost) is float and cost >= 0.0 and cost <= LARGEST_COST)
                or (cost := self.cost(node, child, data)) is not None
            ):
                yield child, cost

    def edge_cost(self, node: Label, child: Label) -> Cost | None:
        data = self.graph._adj[node].get(child)
        return None if data is None else self.cost(node, child, data)

    def __contains__(self, node: object) -> bool:
        return node in self.graph

    def checked(self, node: object) -> Label:
        if node not in self.graph:
            raise missing_node(node, self.graph)
        return node

    def sample(self) -> Iterator[Label]:
        return islice(self.graph, 0, None, len(self.graph) // self.sampled + 1)

    def read(self, numbers: dict[Label, int]) -> tuple[np.ndarray, np.ndarray, list[Cost]]:
        """How many usable edges leave each of the nodes, and each edge's head and cost."""
        rows = [self.graph._adj[node] for node in numbers]
        edges = [data for row in rows for data in row.values()] if self.plain else []
        if self.default is ABSENT and edges:
            self._check_name()
        costs = [data.get(self.weight, self.default) for data in edges]
        if not (edges and _need_no_checks(costs)):
            rows = [dict(self.successors(node)) for node in numbers]
            costs = [cost for row in rows for cost in row.values()]
        heads = np.fromiter(map(numbers.__getitem__, chain.from_iterable(rows)), np.uint32)
        return np.fromiter(map(len, rows), np.int64), heads, costs

    def cost(self, node: Label, child: Label, data: Mapping) -> Cost | None:
        """The least cost from `node` to `child`, or None if every such edge is hidden."""
        if callable(self.weight):
            return checked_cost(node, child, self.weight(node, child, data))
        least = None
        for edge in data.values() if self.multigraph else (data,):
            cost = edge.get(self.weight, self.default)
            if cost is ABSENT:
                if edge or self.weight != "weight":  # a bare edge is no cause to read them all
                    self._check_name()
                cost = 1
            elif type(cost) not in (int, float) or not 0 <= cost <= LARGEST_COST:
                cost = checked_cost(node, child, cost)
            if cost is not None and (least is None or cost < least):
                least = cost
        return least

    def _check_name(self) -> None:
        """Refuse a weight that no edge has, unless it is the default and hops must be meant."""
        attributes: dict[Hashable, list[object]] = defaultdict(list)
        for _, _, data in self.graph.edges(data=True):
            if self.weight in data:
                self.default = 1
                return
            for name, value in data.items():
                attributes[name].append(value)
        if self.weight != "weight":
            known = ", ".join(sorted(map(repr, attributes))) or "no attributes"
            raise ValueError(
                f"no edge has the weight attribute {self.weight!r}; edges have {known}"
            )
        if likely := [repr(name) for name in likely_weights(attributes)]:
            raise NoWeightError(
                f"no edge has a 'weight', but there are numbers under {', '.join(likely)}: "
                f"choose one, as in weight={likely[0]}, or count hops with weight=False"
            )
        self.default = 1


def checked_weight(weight: Weight) -> Weight:
    """None for hops, which may be asked for by False, as in `read_graph`, or as in networkx."""
    return None if weight is False else weight


def _need_no_checks(costs: list[Cost]) -> bool:
    plain = set(map(type, costs)) <= {int, float} and max(costs) <= LARGEST_COST
    return plain and min(costs) >= 0 and not math.isnan(sum(costs))


def steady_nodes(graph: nx.Graph) -> list[Label]:
    """A view's own order can change with Python's hash seed, so it takes its graph's."""
    behind = getattr(graph, "_graph", None)
    return list(graph) if behind is None else [n for n in steady_nodes(behind) if n in graph]


def checked_cost(node: Label, child: Label, cost: object) -> Cost | None:
    """The cost of an edge as an int or a float, or None if the edge is hidden."""
    if isinstance(cost, Real | Decimal):
        # NumPy's small types would wrap or round as a path is added up.
        cost = int(cost) if isinstance(cost, Integral) else float(cost)
        if 0 <= cost <= LARGEST_COST:
            return cost
    if cost is None or (type(cost) is float and cost == math.inf):
        return None
    raise ValueError(
        f"edge ({node!r}, {child!r}) has weight {cost!r}; a weight is a number from 0 to "
        f"{LARGEST_COST:g}, or None to hide the edge"
    )


def missing_node(node: object, nodes: Collection[Label]) -> NodeError:
    if isinstance(node, list) and node:
        hint = "give one node, or several targets as a set"
    else:
        hint = similar_nodes(node, nodes)
    return NodeError(f"node {node!r} is not in the graph; {hint}")
