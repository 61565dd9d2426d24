"""What a search remembers: its nodes, and the `s` that holds them."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from fringelab.core.goals import Goal
from fringelab.core.space import Cost, Label, StateSpace
from fringelab.core.tally import Tally

if TYPE_CHECKING:
    from fringelab.core.events import Recorder

# What a search remembers: a node for each state, a node for each path, or only the current path.
TABLE, TREE, PATH = range(3)

# Where a node is. It is in one place at most, so the structures can share its bytes.
OPEN, LINKED, HAS_NEXT, TAKES_NEXT, NO_NODE = 1, 2, 4, 8, 16  # what the places have in common
NOWHERE = 0
REMOVED = HAS_NEXT
IN_LIST = OPEN | LINKED | HAS_NEXT | TAKES_NEXT
IN_BUCKET = OPEN | LINKED
IN_HEAP = OPEN | 32
ON_PATH = OPEN | 64
HELD = OPEN
HEAD = NO_NODE | HAS_NEXT | TAKES_NEXT
FORGOTTEN = NO_NODE

Edges = Iterator[tuple[Label, Cost]] | None  # a node's, that are still to be tried; compiled, bits
Solution = tuple[int, int, Cost]  # a path that was the best so far: expansions, nanoseconds, cost

# Compiled, where f is a whole number. A loop can add to it without wrapping round, and a search
# whose f gets this high is run again interpreted.
WHOLE_INFINITY = 2**61


class AlgorithmError(ValueError):
    """A mistake in a search loop. The message gives the line.

    Examples
    --------
    >>> import networkx as nx
    >>> from fringelab.kit import algorithm, pop
    >>> algorithm(lambda s: pop(s))(nx.path_graph(2), 0, 1)  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    fringelab.core.records.AlgorithmError: in <lambda>, the heap is empty...
    """


class LimitReached(Exception):
    """Ends a search from inside a step."""


class CostsTooLargeError(Exception):
    """In a compiled search: only Python's own integers could keep it exact."""


class Node:
    """A state that a search has reached. Only the steps make nodes. Compare them with ``==``.

    Attributes
    ----------
    g, h, f : number
        The cost of the best path to it so far, the estimate of the rest, and their sum. A loop
        may change `h`.
    parent : Node or None
        The node before it on that path. The start has none.
    open, expanded : bool
        Is it on the frontier now? Has it ever been expanded?
    state : hashable
        Interpreted, the space's own label. Compiled, it can only be compared with another node's
        state, or be a key in a dict or set.

    Examples
    --------
    >>> import networkx as nx
    >>> from fringelab.kit import start_search
    >>> start_search(nx.path_graph("sat"), "s", "t").start
    <Node 's': g=0, h=0>
    """

    __slots__ = (
        "_edges", "_iteration", "_next", "_parent", "_place", "_prev", "_serial", "_stamp",
        "_state", "_ticket", "expanded", "g", "h",
    )  # fmt: skip
    g: Cost
    h: Cost
    expanded: bool
    _parent: Node  # the start is its own
    _state: Label
    _stamp: int  # the search that last wrote here; any other number means "not reached yet"
    _serial: int  # how many nodes had been generated when it was made
    _place: int
    _next: Node  # in a list or bucket
    _prev: Node
    _ticket: int  # in the heap: which of its entries there is the current one
    _edges: Edges  # on the path
    _iteration: int  # in a depth-first search: when it was last entered

    @property
    def f(self) -> Cost:
        return self.g + self.h

    @property
    def open(self) -> bool:
        return self._place & OPEN != 0

    @property
    def parent(self) -> Node | None:
        return None if self._parent == self else self._parent

    @parent.setter
    def parent(self, node: Node | None) -> None:
        self._parent = self if node is None else node

    @property
    def state(self) -> Label:
        return self._state

    def __hash__(self) -> int:
        return self._serial  # unlike its address, so that a set of nodes has one order in each run

    def __repr__(self) -> str:
        return "<head>" if self._place == HEAD else f"<Node {self.state!r}: g={self.g}, h={self.h}>"


@dataclass(slots=True, weakref_slot=True, repr=False, eq=False)
class Search:
    """One running search: the `s` that a loop is given, and hands to each step.

    Attributes
    ----------
    start : Node
        It has g = 0, and is not yet on the frontier.
    head : Node
        Stands before the first node of the list, and after the last.
    count
        The counters so far, such as ``s.count.expanded``, and those that the algorithm declared.
        ``s.count.frontier`` is the number of nodes that are open now.
    infinity : number
        More than any f, and of the same type. Compiled, it is 2^61 where f is a whole number.

    Examples
    --------
    >>> import networkx as nx
    >>> from fringelab.kit import start_search
    >>> start_search(nx.path_graph("sat"), "s", "t").count.frontier
    0
    """

    start: Node
    head: Node
    count: Tally
    # The rest is for the steps. First comes what the plan decided,
    space: StateSpace
    heuristic: Callable[[Label, Label | Goal], Cost] | None  # None for zero
    goal: Label | Goal
    one_target: bool  # or is it a set of them, or a test?
    memory: int
    cutoff: Cost
    max_stored: int
    max_expansions: int
    max_nanoseconds: int
    reopen: bool
    by_g: int  # ties in the heap: the factor on g,
    by_age: int  # and on the order of arrival

    # and then what the search fills.
    nodes: dict[Label, Node] = field(default_factory=dict)
    slots: dict[Label, Node] = field(default_factory=dict)  # the last expanded, for each state
    heap: list[tuple[Cost, Cost, int, Node]] = field(default_factory=list)
    buckets: dict[int, Node] = field(default_factory=lambda: defaultdict(Node))  # their heads
    occupied: dict[int, int] = field(default_factory=lambda: defaultdict(int))  # a bit for each
    arrays: dict[tuple[int, int], tuple[Node, Cost]] = field(default_factory=dict)
    candidate: list[Label] = field(default_factory=list)  # a path just found, from the goal back
    path: list[Label] = field(default_factory=list)  # the best so far
    solutions: list[Solution] = field(default_factory=list)
    tracing: bool = False
    events: Recorder = field(init=False)  # if it is tracing

    # These vary only in a compiled search, which reuses one table of nodes.
    infinity: Cost = math.inf
    stamp: int = 1
    hashed: bool = True  # are nodes made as it goes? Only then can they pass `max_stored`
