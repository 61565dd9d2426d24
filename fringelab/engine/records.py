"""What a search remembers and counts.

Each record has two forms with the same fields: a class for the interpreted engine, and a NumPy
dtype or a named tuple for the compiled one.
"""

from __future__ import annotations

from collections import namedtuple
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from fringelab.jit import node_properties, opaque
from fringelab.spaces import Cost

# What a search remembers: a node for each state, a node for each path, or only the current path.
TABLE, TREE, PATH = range(3)

# Where a node is. It is in one place at most, so the structures can share its bytes.
OPEN, LINKED, HAS_NEXT, TAKES_NEXT = 1, 2, 4, 8
NOWHERE, REMOVED, HEAD = 0, HAS_NEXT, HAS_NEXT | TAKES_NEXT
IN_LIST, IN_BUCKET = OPEN | LINKED | HEAD, OPEN | LINKED
HELD, IN_HEAP, ON_PATH = OPEN, OPEN | 16, OPEN | 32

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
    fringelab.engine.records.AlgorithmError: in <lambda>, the heap is empty...
    """


class LimitReached(Exception):
    """Ends a search from inside a step."""


class OutOfRoomError(Exception):
    """A compiled search has filled a buffer. The engine enlarges it, and runs the search again."""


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
        "_edges", "_iteration", "_next", "_parent", "_place", "_prev", "_stamp", "_state",
        "_ticket", "expanded", "g", "h",
    )  # fmt: skip
    g: Cost
    h: Cost
    expanded: bool
    _parent: Node  # the start is its own
    _state: Any
    _stamp: int  # the search that last wrote here; any other number means "not reached yet"
    _place: int
    _next: Node  # in a list or bucket
    _prev: Node
    _ticket: int  # in the heap: which of its entries there is the current one
    _edges: Any  # on the path: those that are still to be tried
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
    def state(self) -> Any:
        return opaque(self._state)

    def __repr__(self) -> str:
        return "<head>" if self._place == HEAD else f"<Node {self.state!r}: g={self.g}, h={self.h}>"


node_properties(Node.f, Node.open, Node.parent, Node.state)


def node_dtype(g: type, h: type, state: Any) -> np.dtype:
    """32 bytes, and 8 more where a row's number does not say its state."""
    layout: Any = {"g": (g, 0), "h": (h, 8), "_parent": ("u4", 24), "_stamp": ("u2", 28)}
    layout |= {"_place": ("u1", 30), "expanded": ("?", 31)}
    layout |= dict.fromkeys(("_next", "_ticket", "_edges"), ("u4", 16))
    layout |= dict.fromkeys(("_prev", "_iteration"), ("u4", 20))
    return np.dtype(layout | ({"_state": (state, 32)} if state else {}), align=True)


@dataclass(slots=True)
class Tally:
    """The counters so far, and the rest of one search's bookkeeping."""

    visited: int = 0
    expanded: int = 0
    generated: int = 0
    frontier: int = 0  # the nodes that are open now
    stored: int = 0
    reexpanded: int = 0
    iterations: int = 0
    visited_earlier: int = 0  # before the last iteration
    expanded_earlier: int = 0
    peak_frontier: int = 0
    pruned: int = 0  # did the cutoff turn anything away?
    dead_ends: int = 0  # stored by `neighbours`, though their h is infinite
    saw_goal: int = 0
    events: int = 0
    tickets: int = 0  # the heap's: how many entries it has ever had,
    heap_size: int = 0  # how many it has now,
    front: int = 0  # and whether one is held outside it
    low: int = 1  # the buckets': the range in use,
    high: int = 0
    unit: int = 1  # and the step in key from one to the next
    rows: int = 0  # the hash table's: the rows in use,
    mask: int = 0  # and its size, less one
    outcome: int = 0
    length: int = 0
    nanoseconds: int = 0
    estimate: float = 0  # h(start)


TALLY = np.dtype([(f.name, "f8" if f.name == "estimate" else "i8") for f in fields(Tally)], True)


@dataclass(slots=True, repr=False)
class Search:
    """One running search: the `s` that a loop is given, and hands to each step.

    Attributes
    ----------
    start : Node
        It has g = 0, and is not yet on the frontier.
    head : Node
        Stands before the first node of the list, and after the last.
    count
        The counters so far, such as ``s.count.expanded``. ``s.count.frontier`` is the number of
        nodes that are open now.
    infinity : number
        More than any f, and of the same type.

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
    infinity: Cost
    # The rest is the engine's.
    space: Any
    heuristic: Any
    goal: Any  # a state
    memory: int
    nodes: Any
    stamp: int
    slots: Any  # the hash table, compiled; interpreted, the node last expanded for each state
    heap: Any
    buckets: Any  # their heads; compiled, those are rows of `nodes`
    occupied: Any  # a bit for each bucket
    arrays: Any
    tracing: bool
    events: Any
    cutoff: Cost
    max_stored: int
    max_expansions: int
    reopen: bool
    by_g: int  # ties in the heap: the factor on g,
    by_age: int  # and on the order of arrival


CompiledSearch = namedtuple("CompiledSearch", [field.name for field in fields(Search)])  # type: ignore[misc]
