"""`Encoded`: a space with numbered nodes, on which searches are compiled."""

from __future__ import annotations

import copy
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, Protocol, Self, TypeAlias

import numpy as np

from fringelab.compiled import compiled_methods, entry_point
from fringelab.compiled.engine.pairs import Pairs
from fringelab.compiled.engine.solve import solve
from fringelab.core.goals import Goal
from fringelab.core.plan import Outcome, Plan
from fringelab.core.space import Cost, Label, StateSpace
from fringelab.core.space import NodeError as NodeError  # for a subclass to raise

# What `Rules.next_edge` returns: was one found, its child, its cost, and the edges that are left.
Edge: TypeAlias = tuple[bool | np.bool, np.integer, Cost | np.number, np.uint32]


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
        self.kept: dict[Any, Any] = {}  # what searches made once, such as the default h

    def search_faster(
        self, plan: Plan, source: Label, target: Label | Goal, trace: bool
    ) -> Outcome | None:
        if isinstance(target, Goal):
            return None
        numbers = [[self.number(source), self.number(target)]]
        pairs = Pairs(self, np.array(numbers, self.number_type), [(source, target)])
        return solve(plan, pairs, trace).last

    def alias(self) -> Self:
        """Another handle on the same arrays, which holds no search memory."""
        return copy.copy(self)

    def __getstate__(self) -> dict[str, object]:
        weight = "weight" if callable(self.weight) else self.weight
        return vars(self) | {"weight": weight, "kept": {}}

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

    def label(self, number: int) -> Label:
        """The node with this number. A Python heuristic under a compiled search waits for it."""
        return self.labels(np.array([number], self.number_type))[0]

    @abstractmethod
    def naming(self, by: str) -> Naming:
        """What gives a formula each node's "label" or "position"."""

    @property
    @abstractmethod
    def unit(self) -> int | None:
        """A whole number that divides every cost, or None if some cost is not whole."""

    def checked(self, node: object) -> Label:
        return self.label(self.number(node))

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
