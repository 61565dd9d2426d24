"""What a search remembers and counts, and the steps that all the loops share.

Each record has two forms with the same fields: a class for the interpreted loops, and a
NumPy dtype for the compiled ones.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fringelab.heuristics.forms import estimate
from fringelab.jit import both_speeds, compiled_form, poll
from fringelab.search.rounding import is_rounding, never
from fringelab.spaces import Cost

FOUND, EXHAUSTED, STOPPED = 1, 2, 3  # how a loop ends
ITERATION, ADD, VISIT, EXPAND, LEAVE = range(5)  # the events of a trace


class OutOfRoomError(Exception):
    """A compiled search has filled a buffer. The engine enlarges them, and runs it again."""


class Entry:
    """What the cache holds for one node."""

    __slots__ = (
        "edges", "expanded", "g", "h", "iteration", "next", "number", "open", "parent", "prev",
        "stamp", "ticket",
    )  # fmt: skip
    stamp: int  # the search that last wrote here; any other number means "not reached yet"
    g: Cost
    h: Cost
    parent: int  # the start is its own parent
    open: bool  # on the frontier now?
    expanded: bool
    next: int  # Fringe and the bands: the neighbours in a linked list
    prev: int
    ticket: int  # best-first: which of the node's places in the heap is the current one
    edges: Any  # IDA*: the edges that are still to be tried
    iteration: int  # ME-IDA*: when it was last entered
    number: int  # interpreted only: its own place in the cache


def entry_dtype(g: type, h: type) -> np.dtype:
    """32 bytes. Fields that no algorithm uses together share their place."""
    fields = {"g": (g, 0), "h": (h, 8), "parent": ("u4", 24), "stamp": ("u2", 28)}
    fields |= {"open": ("?", 30), "expanded": ("?", 31)}
    fields |= dict.fromkeys(("next", "ticket", "edges"), ("u4", 16))
    fields |= dict.fromkeys(("prev", "iteration"), ("u4", 20))
    return np.dtype(fields, align=True)  # type: ignore[call-overload]


class Item:
    """A place in an array, for the loops that keep their nodes outside the cache."""

    __slots__ = ("cost", "node", "parent")
    cost: Cost
    node: int
    parent: int


def item_dtype(cost: type) -> np.dtype:
    return np.dtype([("cost", cost), ("node", "u4"), ("parent", "u4")], align=True)


@dataclass(slots=True, init=False, eq=False, repr=False)
class Tally:
    """The counters, and the rest of one search's bookkeeping."""

    visited: int
    expanded: int
    generated: int
    reexpanded: int
    iterations: int
    visited_earlier: int  # before the last iteration
    expanded_earlier: int
    peak_frontier: int
    frontier: int
    pruned: int  # did the cutoff turn anything away?
    next_check: int  # when next to look at the limit and at Ctrl-C, in expansions
    polled: int  # the work that had been done at the last poll
    events: int
    heap_size: int
    front: Any  # of the heap; false if there is none
    tickets: int
    outcome: int
    length: int
    nanoseconds: int
    estimate: float  # h(start)

    def __init__(self) -> None:
        for name in self.__slots__:
            setattr(self, name, 0)


TALLY = np.dtype(
    [(name, "f8" if name == "estimate" else "i8") for name in Tally.__slots__], align=True
)
EVENT = np.dtype(
    [
        ("kind", "i8"),
        ("node", "u4"),
        ("parent", "u4"),
        ("g", "f8"),
        ("f", "f8"),
        ("generated", "i8"),
    ],
    align=True,
)


class Search(NamedTuple):
    """Everything that one search works with."""

    space: Any
    heuristic: Any
    start: int
    goal: int
    cutoff: Cost
    max_expansions: int
    reopens: bool  # does a closed node come back when it is reached more cheaply?
    count: Tally  # type: ignore[assignment]  # it hides tuple.count
    cache: Any  # an Entry for each node, then some spare ones to head lists
    stamp: int
    head: int  # the first spare Entry
    heap: Any
    items: Any  # Items, `room` of them
    room: int
    occupied: Any  # the bands' bitmap
    tracing: bool
    events: Any
    poll_every: int


@both_speeds
def improve(search: Search, node: int, parent: int, g: Cost) -> bool:
    """Record that `node` can be reached at cost g, unless that is no real gain or is pruned.

    The caller has seen that the node is new or that g is lower, and puts it on the frontier.
    """
    entry = search.cache[node]
    if entry.stamp != search.stamp:
        h = estimate(search.heuristic, node, search.goal)
        if g + h > search.cutoff:
            prune(search, g + h)
            return False
        entry.stamp, entry.h = search.stamp, h
        entry.open = entry.expanded = False
    elif is_rounding(g, entry.g) or not (search.reopens or entry.open):
        return False
    entry.g, entry.parent = g, parent
    if not entry.open:
        search.count.frontier += 1
    if search.tracing:
        note_node(search, ADD, node)
    return True


@both_speeds
def prune(search: Search, f: Cost) -> None:
    if f != never(f):  # an infinite h rules the node out whatever the cutoff
        search.count.pruned = True


@both_speeds
def begin_iteration(search: Search, limit: Cost) -> None:
    count = search.count
    count.iterations += 1
    count.visited_earlier, count.expanded_earlier = count.visited, count.expanded
    keep_in_touch(search)
    if search.tracing:
        note(search, ITERATION, search.start, search.start, 0, limit)


@both_speeds
def begin_expansion(search: Search, node: int) -> bool:
    """Count an expansion of `node`. False if the search has had all that it may."""
    entry, count = search.cache[node], search.count
    if count.expanded == count.next_check:
        if count.expanded == search.max_expansions:
            return False
        count.next_check = min(count.expanded + 64, search.max_expansions)
        keep_in_touch(search)
    count.expanded += 1
    if entry.expanded:
        count.reexpanded += 1
    entry.expanded = True
    if search.tracing:
        note_node(search, EXPAND, node)
    return True


@both_speeds
def leave_frontier(search: Search, node: int) -> None:
    count = search.count
    if count.frontier > count.peak_frontier:  # it only ever falls here
        count.peak_frontier = count.frontier
    count.frontier -= 1
    search.cache[node].open = False


@both_speeds
def keep_in_touch(search: Search) -> None:
    """Compiled code hears no signals, so after a budget of work it calls on Python."""
    count = search.count
    if count.visited + count.generated > count.polled + search.poll_every:
        count.polled = count.visited + count.generated
        poll()


@both_speeds
def note_node(search: Search, kind: int, node: int) -> None:
    entry = search.cache[node]
    note(search, kind, node, entry.parent, entry.g, entry.g + entry.h)


def note(search: Search, kind: int, node: int, parent: int, g: Cost, f: Cost) -> None:
    """Add an event to the trace."""
    search.events(kind, node, parent, g, f, search.count.generated)


@compiled_form(note)
def _note(search: Any, kind: Any, node: Any, parent: Any, g: Any, f: Any) -> Any:
    def write(search: Any, kind: Any, node: Any, parent: Any, g: Any, f: Any) -> None:
        count = search.count
        if count.events == len(search.events):
            raise OutOfRoomError("events")
        event = search.events[count.events]
        event.kind, event.node, event.parent, event.g, event.f = kind, node, parent, g, f
        event.generated = count.generated
        count.events += 1

    return write


@both_speeds
def unlink(cache: Any, node: int) -> None:
    entry = cache[node]
    left, right = entry.prev, entry.next
    cache[left].next, cache[right].prev = right, left


@both_speeds
def link_after(cache: Any, left: int, node: int) -> None:
    entry, neighbour = cache[node], cache[left]
    right = neighbour.next
    entry.prev, entry.next, entry.open = left, right, True
    neighbour.next = cache[right].prev = node
