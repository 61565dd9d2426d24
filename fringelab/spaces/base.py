"""What a search asks of a space. A new kind of space is a subclass of one of these."""

from __future__ import annotations

import copy
import functools
import statistics
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any, Protocol, TypeAlias

import networkx as nx
import numpy as np

from fringelab.jit import compiled_methods, entry_point

Node: TypeAlias = Hashable
Cost: TypeAlias = float  # or an int, which stays one
Weight: TypeAlias = Hashable | Callable[[Any, Any, Any], Any]

LARGEST_COST = 1e300  # leaves room to add up a path without reaching infinity
LARGEST_INTEGER = 2**63 - 1


class NodeError(nx.NodeNotFound, ValueError):
    """A node that the space does not have."""


class StateSpace(ABC):
    """Nodes and their successors: all that an interpreted search needs."""

    name = ""
    description: str  # if its nodes cannot be listed: text that tells it from any other space
    weight: Weight = "weight"
    max_expansions: int | None = None  # the default limit, in place of the algorithm's
    max_stored = LARGEST_INTEGER  # a search that would hold more nodes stops
    checks_cycles = True  # does IDA* look for a child on its path?
    sampled = 256  # nodes, for the median cost
    seconds, bytes = 0.0, 0  # of any preparation

    @abstractmethod
    def successors(self, node: Any) -> Iterable[tuple[Node, Cost]]:
        """Each child of `node` with the cost of the edge, in the order that searches use.

        Parameters
        ----------
        node : node

        Returns
        -------
        iterable of (node, number)

        Examples
        --------
        >>> from fringelab import Grid
        >>> list(Grid("..", "tiles").successors((0, 0)))
        [((1, 0), 100)]
        """

    def children(self, node: Any, parent: Any, target: Any) -> Iterable[tuple[Node, Cost]]:
        """The successors that a search should try. The source is its own parent."""
        return self.successors(node)

    def checked(self, node: Any) -> Node:
        """The node as the space spells it. Raises `NodeError` if the space lacks it."""
        return node

    def __contains__(self, node: object) -> bool:
        try:
            self.checked(node)
        except NodeError:
            return False
        return True

    def may_reach(self, source: Any, target: Any) -> bool:
        """False if it is known without a search that there is no path."""
        return True

    def unfold(self, path: list[Any]) -> list[Node]:
        """A path through `children`, as a path through `successors`."""
        return path

    def sample(self) -> Iterable[Node]:
        """Some nodes that are spread through the space, if it can be listed."""
        return ()

    def median_cost(self) -> Cost:
        """Of the edges that leave the `sample` and cost something; 1 if there is none."""
        costs: list[Cost] = []
        for node in self.sample():
            with suppress(ValueError):  # a bad weight is refused if a search meets it
                costs += [cost for _, cost in self.successors(node) if cost > 0]
        return statistics.median_low(costs or [1])

    def edge_cost(self, node: Any, child: Any) -> Cost | None:
        return min((cost for other, cost in self.successors(node) if other == child), default=None)

    def path_cost(self, path: list[Node]) -> Cost:
        total: Cost = 0
        for node, child in pairwise(path):
            if (cost := self.edge_cost(node, child)) is None:
                raise ValueError(f"the path goes from {node!r} to {child!r}, but no edge does")
            total += cost
        return total


@compiled_methods
class Rules(Protocol):
    """A space as compiled code sees it: a named tuple of arrays, whose nodes are numbers."""

    def first_edge(self, state: Any, parent: Any, goal: Any) -> Any:
        """A uint32 that says which edges are left to try, and is 0 if none is."""

    def next_edge(self, state: Any, edges: Any, goal: Any) -> Any:
        """Whether an edge was found, its child, its cost, and the edges that are left."""

    def moves_between(self, state: Any, child: Any) -> int:
        """What the edge adds to the length of a path."""


@compiled_methods
class Naming(Protocol):
    def label(self, state: Any) -> Any:
        """The node as a user's formula knows it: a number, or a tuple of numbers."""


class Encoded(StateSpace):
    """A space that cannot change, with a number for each node, which compiled searches can read."""

    rules: Rules
    integer: bool  # are the costs ints?
    size: int | None = None  # numbers are below this; None if they are too many for a table

    def __init__(self, name: str) -> None:
        self.name = name
        self.workspaces: list[Any] = []  # idle search memory; each running search takes one
        self.kept: dict[Any, Any] = {}  # what searches worked out once, such as the default h

    def alias(self) -> Any:
        """Another handle on the same arrays, which holds no search memory."""
        return copy.copy(self)

    def __getstate__(self) -> dict[str, Any]:
        weight = "weight" if callable(self.weight) else self.weight
        return vars(self) | {"weight": weight, "workspaces": [], "kept": {}}

    @abstractmethod
    def number(self, node: Any) -> int:
        """The number of a node. Raises `NodeError` for one that is not in the space."""

    @property
    def number_type(self) -> type:
        return np.uint64 if self.size is None else np.uint32

    def numbers(self, nodes: Sequence[Any]) -> np.ndarray:
        return np.array([self.number(node) for node in nodes], self.number_type)

    @abstractmethod
    def labels(self, numbers: np.ndarray) -> list[Node]:
        """The nodes with these numbers."""

    @abstractmethod
    def naming(self, by: str) -> Naming:
        """What gives a formula each node's "label" or "position"."""

    @property
    @abstractmethod
    def unit(self) -> int | None:
        """A whole number that divides every cost, or None if some cost is not whole."""

    def checked(self, node: Any) -> Node:
        return self.labels(self.numbers([node]))[0]

    def children_by_rules(self, node: Any, parent: Any, target: Any) -> list[tuple[Node, Cost]]:
        """`children`, for a space whose rules are written once, in their compiled form."""
        edges = _lister(type(self.rules))(self.rules, self.numbers([node, parent, target]))
        children = self.labels(np.array([child for child, _ in edges], self.number_type))
        return [(child, cost) for child, (_, cost) in zip(children, edges, strict=True)]


@functools.cache
def _lister(rules: type) -> Callable[..., list[Any]]:
    def list_edges(rules: Any, ends: Any) -> list[Any]:
        edges, listed = rules.first_edge(ends[0], ends[1], ends[2]), []
        while edges:
            found, child, cost, edges = rules.next_edge(ends[0], edges, ends[2])
            if found:
                listed.append((child, cost))
        return listed

    return entry_point(list_edges, "list_edges", _nrt=True)
