"""A live networkx graph: networkx's rules for the cost of an edge, and our checks on it."""

import difflib
import math
import re
from collections.abc import Hashable, Iterable, Iterator, Mapping
from decimal import Decimal
from itertools import chain, islice
from numbers import Integral, Real
from typing import Any

import networkx as nx
import numpy as np

from fringelab.spaces.base import LARGEST_COST, Cost, Node, NodeError, StateSpace, Weight

SMALL_INTEGER = 2**30 - 1  # Python compares ints up to here far more quickly
ABSENT = object()


class NoWeightError(ValueError):
    """The edges have numbers, but none under the default name, so hops may not be meant."""


class Weights(StateSpace):
    """Reads the edge costs of one graph, as it is at the time of reading."""

    def __init__(self, graph: nx.Graph, weight: Weight) -> None:
        self.graph, self.weight, self.name = graph, weight, graph.name
        self.multigraph = graph.is_multigraph()
        self.plain = not self.multigraph and not callable(weight)
        # An edge without the attribute costs 1, once we know that the name is no mistake.
        self.default: Any = 1 if weight is None else ABSENT

    def successors(self, node: Node) -> Iterator[tuple[Node, Cost]]:
        return self.children(node, node, node)

    def children(self, node: Node, parent: Node, target: Node) -> Iterator[tuple[Node, Cost]]:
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

    def edge_cost(self, node: Any, child: Any) -> Cost | None:
        data = self.graph._adj[node].get(child)
        return None if data is None else self.cost(node, child, data)

    def checked(self, node: Any) -> Node:
        if node not in self.graph:
            raise missing_node(node, self.graph)
        return node

    def sample(self) -> Iterator[Node]:
        return islice(self.graph, 0, None, len(self.graph) // self.sampled + 1)

    def read(self, numbers: dict[Node, int]) -> tuple[np.ndarray, np.ndarray, list[Cost]]:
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

    def cost(self, node: Node, child: Node, data: Mapping[Any, Any]) -> Cost | None:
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
        seen: dict[Hashable, bool] = {}  # each attribute, and whether it holds numbers
        for _, _, data in self.graph.edges(data=True):
            if self.weight in data:
                break
            seen |= {name: _is_number(value) for name, value in data.items() if not seen.get(name)}
        else:
            if self.weight != "weight":
                known = ", ".join(sorted(map(repr, seen))) or "no attributes"
                cause = f"no edge has the weight attribute {self.weight!r}; edges have {known}"
                raise ValueError(cause)
            if numeric := [repr(name) for name in seen if seen[name] and name not in ("id", "key")]:
                raise NoWeightError(
                    f"no edge has a 'weight', but there are numbers under {', '.join(numeric)}: "
                    f"choose one, as in weight={numeric[0]}, or count hops with weight=None"
                )
        self.default = 1


def _need_no_checks(costs: list[Any]) -> bool:
    plain = set(map(type, costs)) <= {int, float} and max(costs) <= LARGEST_COST
    return plain and min(costs) >= 0 and not math.isnan(sum(costs))


def steady_nodes(graph: nx.Graph) -> list[Node]:
    """A view's own order can change with Python's hash seed, so it takes its graph's."""
    behind = getattr(graph, "_graph", None)
    return list(graph) if behind is None else [n for n in steady_nodes(behind) if n in graph]


def _is_number(value: Any) -> bool:
    if isinstance(value, str):  # as OSMnx saves them
        return bool(re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", value))
    return isinstance(value, Real | Decimal) and not isinstance(value, bool)


def checked_cost(node: Node, child: Node, cost: Any) -> Cost | None:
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


def missing_node(node: Any, nodes: Iterable[Node]) -> NodeError:
    by_text = {str(other).lower(): other for other in islice(nodes, 20_000)}
    near = [repr(by_text[text]) for text in difflib.get_close_matches(str(node).lower(), by_text)]
    hint = f"; did you mean {' or '.join(near)}?" if near else ""
    return NodeError(f"node {node!r} is not in the graph{hint}")
