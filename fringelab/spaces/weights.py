"""networkx's rules for the cost of an edge, and our checks on it."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, TypeAlias

import networkx as nx

Node: TypeAlias = Hashable
Cost: TypeAlias = float  # or an int, which stays one
Weight: TypeAlias = Hashable | Callable[[Any, Any, Any], Any]

LARGEST_COST = 1e300  # leaves room to add up a path without reaching infinity
SMALL_INTEGER = 2**30 - 1  # Python compares ints up to here far more quickly
ABSENT = object()


class NodeError(nx.NodeNotFound, ValueError):
    """A node that the space does not have."""


class Weights:
    """Reads the edge costs of one graph, as it is at the time of reading."""

    def __init__(self, graph: nx.Graph, weight: Weight, whole_only: bool = False) -> None:
        self.graph = graph
        self.weight = weight
        self.whole_only = whole_only
        self.multigraph = graph.is_multigraph()
        self.plain = not self.multigraph and not callable(weight)
        # An edge without the attribute costs 1, once we know that the name is no misspelling.
        self.default: Any = 1 if weight is None or weight == "weight" else ABSENT

    def successors(self, node: Node) -> Iterator[tuple[Node, Cost]]:
        """Each child that a usable edge leads to, with the cost."""
        for child, data in self.graph._adj[node].items():
            if (cost := self.cost(node, child, data)) is not None:
                yield child, cost

    def cost(self, node: Node, child: Node, data: Mapping[Any, Any]) -> Cost | None:
        """The least cost from `node` to `child`, or None if every such edge is hidden."""
        least = None
        if callable(self.weight):
            least = self._checked(node, child, self.weight(node, child, data))
        else:
            for edge in data.values() if self.multigraph else (data,):
                cost = edge.get(self.weight, self.default)
                if type(cost) not in (int, float) or not 0 <= cost <= LARGEST_COST:
                    cost = self._checked(node, child, cost)
                if cost is not None and (least is None or cost < least):
                    least = cost
        if self.whole_only and least and least % 1:
            raise ValueError(
                f"bucket_astar needs whole-number costs, but edge ({node!r}, {child!r}) costs "
                f"{least}; banded_fringe takes any"
            )
        return least

    def _checked(self, node: Node, child: Node, cost: Any) -> Cost | None:
        if cost is ABSENT:
            self._check_name()
            return 1
        if cost is None:
            return None
        if isinstance(cost, Real | Decimal):
            # NumPy's small types would wrap or round as a path is added up.
            cost = int(cost) if isinstance(cost, Integral) else float(cost)
            if cost == math.inf:
                return None
            if 0 <= cost <= LARGEST_COST:
                return cost
        raise ValueError(
            f"edge ({node!r}, {child!r}) has weight {cost!r}; a weight is a number from 0 to "
            f"{LARGEST_COST:g}, or None to hide the edge"
        )

    def _check_name(self) -> None:
        names: set[Hashable] = set()
        for _, _, data in self.graph.edges(data=True):
            if self.weight in data:
                self.default = 1
                return
            names.update(data)
        known = ", ".join(sorted(map(repr, names))) or "no attributes"
        raise ValueError(f"no edge has the weight attribute {self.weight!r}; edges have {known}")
