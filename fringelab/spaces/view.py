"""A space as an interpreted search sees it: nodes get their numbers as they are reached."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any

import networkx as nx

from fringelab.spaces.prepared import Prepared
from fringelab.spaces.weights import LARGEST_COST, Cost, Node, NodeError, Weight, Weights


class View:
    """One search's window on a space. It holds nothing that could outlive an edit."""

    def __init__(self, space: nx.Graph | Prepared, weight: Weight, new_entry: Callable[[], Any]):
        self.space = space
        self.labels: list[Node] = []
        self.numbers: dict[Node, int] = {}
        self.cache: list[Any] = []  # the search's entry for each number
        self.new_entry = new_entry
        self.source = space if isinstance(space, Prepared) else Weights(space, weight)
        self.successors: Callable[[int], Iterable[tuple[int, Cost]]] = self._any_successors
        if isinstance(self.source, Weights) and self.source.plain:
            self.weights = self.source
            self.successors = self._plain_successors

    def number(self, node: Node) -> int:
        number = self.numbers.get(node)
        if number is None:
            number = self.numbers[node] = len(self.labels)
            self.labels.append(node)
            self.cache.append(self.new_entry())
        return number

    def _any_successors(self, number: int) -> list[tuple[int, Cost]]:
        edges = self.source.successors(self.labels[number])
        return [(self.number(child), cost) for child, cost in edges]

    def _plain_successors(self, number: int) -> list[tuple[int, Cost]]:
        """The same for a simple graph with named weights, without a call for each edge."""
        weights, known, node = self.weights, self.numbers.get, self.labels[number]
        weight, default = weights.weight, weights.default
        edges = []
        for child, data in weights.graph._adj[node].items():
            cost = data.get(weight, default)
            if not (
                (type(cost) is int and cost >= 0)
                or (type(cost) is float and 0.0 <= cost <= LARGEST_COST)
            ):
                cost = weights.cost(node, child, data)
                if cost is None:
                    continue
            edges.append((known(child) or self.number(child), cost))
        return edges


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
