"""What a search asks of a space. A new kind of space is a subclass of one of these."""

from __future__ import annotations

import copy
import statistics
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence, Set
from contextlib import suppress
from itertools import pairwise
from typing import Any, Protocol, Self, TypeAlias

import networkx as nx
import numpy as np

from fringelab.compiled import compiled_methods, entry_point
from fringelab.spaces.goals import Goal

Label: TypeAlias = Hashable  # a node, as users name it
# As a user gives it: a node, a set of them, or a test.
Target: TypeAlias = Label | Set[Label] | Callable[..., object] | Goal
Cost: TypeAlias = float  # or an int, which stays one
Weight: TypeAlias = Hashable | Callable[..., Cost | None]
# What `Rules.next_edge` returns: was one found, its child, its cost, and the edges that are left.
Edge: TypeAlias = tuple[bool | np.bool, np.integer, Cost | np.number, np.uint32]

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

    def _repr_mimebundle_(self, **options: object) -> dict[str, str]:
        from fringelab.views.display import mime_bundle

        return mime_bundle(self)

    @abstractmethod
    def successors(self, node: Label) -> Iterable[tuple[Label, Cost]]:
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

    def children(
        self, node: Label, parent: Label, target: Label | Goal
    ) -> Iterable[tuple[Label, Cost]]:
        """The successors that a search should try. The source is its own parent."""
        return self.successors(node)

    def checked(self, node: object) -> Label:
        """The node as the space spells it. Raises `NodeError` if the space lacks it."""
        return node

    def checked_target(self, target: Target) -> Label | Goal:
        """The node as the space spells it, or a `Goal` for a set of targets or a test."""
        if isinstance(target, Goal):
            return target if target.nodes is None else Goal(map(self.checked, target.nodes))
        if isinstance(target, Set) and not self._is_node(target):
            return Goal(map(self.checked, target))
        if callable(target) and not self._is_node(target):
            return Goal(target)
        return self.checked(target)

    def checked_pair(self, source: object, target: Target) -> tuple[Label, Label | Goal]:
        """Both ends of a search, checked."""
        return self.checked(source), self.checked_target(target)

    def _is_node(self, value: object) -> bool:
        """Is this very set or function one of the nodes?"""
        return isinstance(value, Hashable) and value in self and self.checked(value) == value

    def __contains__(self, node: object) -> bool:
        try:
            self.checked(node)
        except NodeError:
            return False
        return True

    def why_unreachable(self, source: Label, target: Label | Goal) -> str | None:
        """The reason, if it is known without a search that there is no path."""
        return None

    def may_reach(self, source: Label, target: Label | Goal) -> bool:
        return self.why_unreachable(source, target) is None

    def unfold(self, path: list[Label]) -> list[Label]:
        """A path through `children`, as a path through `successors`."""
        return path

    def sample(self) -> Iterable[Label]:
        """Some nodes that are spread through the space, if it can be listed."""
        return ()

    def median_cost(self) -> Cost:
        """Of the edges that leave the `sample` and cost something; 1 if there is none."""
        costs: list[Cost] = []
        for node in self.sample():
            with suppress(ValueError):  # a bad weight is refused if a search meets it
                costs += [cost for _, cost in self.successors(node) if cost > 0]
        return statistics.median_low(costs or [1])

    def edge_cost(self, node: Label, child: Label) -> Cost | None:
        return min((cost for other, cost in self.successors(node) if other == child), default=None)

    def path_cost(self, path: list[Label]) -> Cost:
        total: Cost = 0
        for node, child in pairwise(path):
            if (cost := self.edge_cost(node, child)) is None:
                raise ValueError(
                    f"the path goes from {node!r} to {child!r}, but no edge does. A path must "
                    "follow the edges of the space, and its cost is theirs; to allow a straight "
                    "line between distant nodes, search a graph that has it as an edge"
                )
            total += cost
        return total


@compiled_methods
class Rules(Protocol):
    """A space as compiled code sees it: a named tuple of arrays, whose nodes are numbers."""

    def first_edge(self, state: Any, parent: Any, goal: Any) -> np.uint32:
        """A uint32 that says which edges are left to try, and is 0 if none is."""

    def next_edge(self, state: Any, edges: np.uint32, goal: Any) -> Edge:
        """Whether an edge was found, its child, its cost, and the edges that are left."""

    def moves_between(self, state: Any, child: Any) -> int:
        """What the edge adds to the length of a path."""


@compiled_methods
class Naming(Protocol):
    def label(self, state: Any) -> Label:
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

    def alias(self) -> Self:
        """Another handle on the same arrays, which holds no search memory."""
        return copy.copy(self)

    def __getstate__(self) -> dict[str, object]:
        weight = "weight" if callable(self.weight) else self.weight
        return vars(self) | {"weight": weight, "workspaces": [], "kept": {}}

    @abstractmethod
    def number(self, node: object) -> int:
        """The number of a node. Raises `NodeError` for one that is not in the space."""

    @property
    def number_type(self) -> type:
        return np.uint64 if self.size is None else np.uint32

    def numbers(self, nodes: Sequence[object]) -> np.ndarray:
        return np.array([self.number(node) for node in nodes], self.number_type)

    @abstractmethod
    def labels(self, numbers: np.ndarray) -> list[Label]:
        """The nodes with these numbers."""

    @abstractmethod
    def naming(self, by: str) -> Naming:
        """What gives a formula each node's "label" or "position"."""

    @property
    @abstractmethod
    def unit(self) -> int | None:
        """A whole number that divides every cost, or None if some cost is not whole."""

    def checked(self, node: object) -> Label:
        return self.labels(self.numbers([node]))[0]

    def children_by_rules(
        self, node: Label, parent: Label, target: Label | Goal
    ) -> list[tuple[Label, Cost]]:
        """`children`, for a space whose rules are written once, in their compiled form."""
        if isinstance(target, Goal):
            target = node  # the rules take one goal, and a node has no short cut to itself
        # Only our own rules are known to mean the same compiled, and only they cannot be edited.
        is_ours = type(self.rules).__module__.startswith("fringelab.")
        list_edges = _compiled_list_edges if is_ours else _list_edges
        numbers, costs = list_edges(self.rules, self.numbers([node, parent, target]))
        children = self.labels(np.array(numbers, self.number_type))
        return list(zip(children, np.array(costs).tolist(), strict=True))


def _list_edges(rules: Rules, ends: np.ndarray) -> tuple[list, list]:
    state, parent, goal = ends[0], ends[1], ends[2]
    children, costs = [], []
    edges = rules.first_edge(state, parent, goal)
    while edges:
        found, child, cost, edges = rules.next_edge(state, edges, goal)
        if found:
            children.append(child)
            costs.append(cost)
    return children, costs


_compiled_list_edges = entry_point(_list_edges, "list_edges", _nrt=True)
