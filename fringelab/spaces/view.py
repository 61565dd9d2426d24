"""A space as an interpreted search sees it: nodes get their numbers as they are reached."""

from itertools import pairwise
from typing import Any

import networkx as nx

from fringelab.spaces.prepared import Prepared
from fringelab.spaces.weights import Cost, Node, NodeError, Weights


class View:
    """One search's window on a space. It holds nothing that could outlive an edit."""

    def __init__(self, source: Prepared | Weights, entry_type: type) -> None:
        self.source = source
        self.labels: list[Node] = []
        self.cache: list[Any] = []  # the search's entry for each number
        self.entries: dict[Node, Any] = {}  # the same by label
        self.shortcut: Any = None  # a quicker `relax`, if the search has one
        self._entry_type = entry_type

    def add(self, node: Node) -> Any:
        """A blank entry for a node that has none."""
        entry = self.entries[node] = self._entry_type()
        entry.number, entry.stamp, entry.expanded = len(self.labels), 0, False
        self.labels.append(node)
        self.cache.append(entry)
        return entry

    def number(self, node: Node) -> int:
        return (self.entries.get(node) or self.add(node)).number

    def successors(self, number: int) -> list[tuple[int, Cost]]:
        edges = self.source.successors(self.labels[number])
        return [(self.number(child), cost) for child, cost in edges]


def path_cost(source: Prepared | Weights, path: list[Node]) -> Cost:
    total: Cost = 0
    for node, child in pairwise(path):
        if isinstance(source, Prepared):
            cost = dict(source.successors(node)).get(child)
        else:
            data = source.graph._adj[node].get(child)
            cost = None if data is None else source.cost(node, child, data)
        if cost is None:
            raise ValueError(f"the path goes from {node!r} to {child!r}, but no edge does")
        total += cost
    return total


def checked_node(space: nx.Graph | Prepared, node: Any) -> Node:
    """The node as the space spells it. Raises `NodeError` if the space lacks it."""
    if isinstance(space, Prepared):
        return space.labels(space.numbers([node]))[0]
    if node not in space:
        raise NodeError(f"node {node!r} is not in the graph")
    return node
