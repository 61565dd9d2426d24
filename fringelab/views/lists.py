"""A search's lists, rebuilt from the events of its trace.

`Frontier` and `DepthFirstPath` have the same methods, which `history.History` calls.
"""

import math
from bisect import bisect, insort_left
from collections import Counter, defaultdict
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from itertools import chain, islice
from operator import attrgetter
from typing import NamedTuple

from fringelab.core.plan import TIES
from fringelab.core.result import Result
from fringelab.core.rounding import loosened, sort_key
from fringelab.spaces import Cost, Label


class State(IntEnum):
    """Where a node is. NOW is also an open list, or the path of a depth-first search."""

    UNREACHED = 0
    NOW = 1
    LATER = 2
    GOAL = 3
    CLOSED = 4
    FORGOTTEN = 5


class Action(StrEnum):
    EXPANDED = "expanded"
    OVER_THE_LIMIT = "over the limit"
    GOAL = "goal"
    PASSED_OVER = "passed over"
    STOPPED = "stopped"


class Event(NamedTuple):
    """A row of `Result.trace`."""

    number: int
    event: str
    place: str
    node: Label
    parent: Label
    after: Label
    g: Cost
    f: Cost
    key: Cost
    generated: int
    iteration: int


class Listing(NamedTuple):
    """Some nodes of a list, each with its key there or else its f, and the list's full length."""

    items: list[tuple[Label, Cost]]
    length: int


class StateChanges:
    """Each change in a node's state, as (step, node, new state)."""

    def __init__(self) -> None:
        self.step = 0
        self.rows: list[tuple[int, Label, State]] = []

    def add(self, node: Label, state: State) -> None:
        self.rows.append((self.step, node, state))


@dataclass(eq=False, slots=True)
class Entry:
    """A node in the search's memory. A tree search has one for each path to a state."""

    node: Label
    g: Cost
    f: Cost
    key: Cost = math.nan
    place: str = ""
    state: State = State.UNREACHED
    rank: tuple[float, ...] = ()  # its order, unless it is in the linked list
    due: int = 0  # if it is held: the iteration of its next visit

    @property
    def is_open(self) -> bool:
        return self.state in (State.NOW, State.LATER)

    @property
    def item(self) -> tuple[Label, Cost]:
        return self.node, self.f if math.isnan(self.key) else self.key


HELD = ("held", "path")  # the places whose order only the loop knows


class Frontier:
    """Open and closed, or now and later.

    The linked list is in its own order, and is followed by the heap or the buckets in theirs. Nodes
    that the loop holds for itself come last, in the order in which it goes on to visit them.
    """

    def __init__(self, result: Result, changes: StateChanges, visits: list[Event]) -> None:
        """`visits` has all the search's visits, if it ever holds a node."""
        self._changes = changes
        self._has_later = result.frontier == "now/later"
        self._has_copies = result.memory != "table"
        self._by_g, self._by_age = TIES[result.ties]
        self._visits: dict[Label, list[Event]] = defaultdict(list)
        for visit in visits:
            self._visits[self._identity(visit)].append(visit)
        self._linked: dict[State, list[Entry]] = {State.NOW: [], State.LATER: []}
        self._ranked: dict[State, list[Entry]] = {State.NOW: [], State.LATER: []}
        self._closed: dict[Label, Entry] = {}
        self._entries: dict[Label, list[Entry]] = defaultdict(list)  # by `_identity`
        self._copies: dict[Label, list[int]] = defaultdict(lambda: [0] * len(State))  # by state
        self._iteration, self._limit = 0, math.inf
        self._visit: Event | None = None  # the latest one
        self._expansion: Event | None = None
        self._children: set[Label] = set()  # of that expansion, so far

    def listing(self, state: State, most: int | None = None) -> Listing:
        """The first nodes of an open list, or the latest of the closed ones."""
        if state is State.CLOSED:
            latest = [entry.item for entry in islice(reversed(self._closed.values()), most)]
            return Listing(latest[::-1], len(self._closed))
        linked, ranked = self._linked[state], self._ranked[state]
        first = [entry.item for entry in islice(chain(linked, ranked), most)]
        return Listing(first, len(linked) + len(ranked))

    def is_stale(self, visit: Event) -> bool:
        """Is this an old item, whose node has since been closed or reached more cheaply?"""
        entry = self._find(visit)
        if entry is None:
            return False
        return not entry.is_open or (visit.f > entry.f and visit.g > loosened(entry.g))

    def visit(self, visit: Event, action: Action) -> None:
        self._visit = visit
        entry = self._find(visit)
        if entry is None:  # the loop never put it on a frontier
            entry = self._new_entry(visit)
            self._set_state(entry, State.CLOSED)
        if action is Action.GOAL:
            self._close(entry, State.GOAL)
        elif action is not Action.STOPPED and not self.is_stale(visit):
            entry.f = visit.f  # a loop may have changed h
            if entry.place == "list" and self._has_later:
                self._sweep_past(entry)
            for copy in self._entries[self._identity(visit)] if entry.place in HELD else ():
                if copy.is_open and copy.place in HELD:
                    self._unlist(copy)
                    self._hold(copy, visit)

    def apply(self, event: Event) -> None:
        if event.event == "iteration":
            self._begin_iteration(event)
        elif event.event == "add" or event.place == "path":
            self._add(event)
        elif event.event == "expand":
            self._expansion, self._children = event, set()
        elif event.event in ("take", "leave"):
            entry = self._find(event)
            if entry and entry.is_open:
                self._close(entry, State.CLOSED)
        elif event.event == "forget":
            entries = self._entries[self._identity(event)]
            entry = entries.pop() if entries else Entry(event.node, event.g, event.f)
            self._close(entry, State.FORGOTTEN)

    def _identity(self, event: Event) -> Label:
        return (event.node, event.parent, event.g) if self._has_copies else event.node

    def _find(self, event: Event) -> Entry | None:
        """Of copies that the trace cannot tell apart, the first in the lists, or the newest."""
        entries = self._entries[self._identity(event)]
        if len(entries) <= 1:
            return entries[0] if entries else None
        for first in self._ranked[State.NOW][:1]:  # the usual case, found without a search
            if first in entries:
                return first
        return min(reversed(entries), key=lambda entry: (entry.state, entry.rank))

    def _new_entry(self, event: Event) -> Entry:
        entry = Entry(event.node, event.g, event.f)
        self._entries[self._identity(event)].append(entry)
        return entry

    def _add(self, event: Event) -> None:
        identity = self._identity(event)
        is_child = self._expansion is not None and event.parent == self._expansion.node
        is_new_copy = self._has_copies and is_child and identity not in self._children
        self._children.add(identity)
        entries = self._entries[identity]
        entry = self._new_entry(event) if is_new_copy or not entries else entries[-1]
        self._unlist(entry)
        entry.g, entry.f, entry.key, entry.place = event.g, event.f, event.key, event.place
        if event.place == "list":
            self._link(entry, event)
        elif event.place in HELD:
            self._hold(entry, event)
        else:
            by_g, by_age = {
                "heap": (self._by_g, self._by_age),
                "bucket front": (0, -1),
                "bucket back": (0, 1),
            }[event.place]
            entry.rank = 0, sort_key(event.key), by_g * sort_key(event.g), by_age * event.number
            self._insert_by_rank(entry)

    def _link(self, entry: Entry, event: Event) -> None:
        """The list is "later" up to the node that was visited last, and "now" from there on."""
        later, now = self._linked[State.LATER], self._linked[State.NOW]
        is_first = event.after == event.node
        position = 0 if is_first else _position_after(event.after, later, now)
        if position < len(later):
            later.insert(position, entry)
            self._set_state(entry, State.LATER)
        else:
            now.insert(position - len(later), entry)
            self._set_state(entry, State.NOW)

    def _sweep_past(self, entry: Entry) -> None:
        later, now = self._linked[State.LATER], self._linked[State.NOW]
        while entry.state is State.NOW:
            later.append(now.pop(0))
            self._set_state(later[-1], State.LATER)
        while later[-1] is not entry:  # the loop has gone back along the list
            now.insert(0, later.pop())
            self._set_state(now[0], State.NOW)

    def _hold(self, entry: Entry, event: Event) -> None:
        visits = self._visits[self._identity(event)]
        upcoming = islice(visits, bisect(visits, event.number, key=attrgetter("number")), None)
        next_visit = next(
            (each for each in upcoming if entry.g == each.g or entry.f == each.f), None
        )
        latest = self._visit
        if next_visit:
            entry.due, entry.rank = next_visit.iteration, (1, next_visit.number)
        elif latest and latest.node == entry.node:  # it has been put off
            entry.due, entry.rank = event.iteration + 1, (2, 0, event.number)
        elif latest and self._has_later:  # as in Fringe, children go to the front of "now"
            entry.due, entry.rank = event.iteration, (2, -latest.number, event.number)
        else:
            entry.due, entry.rank = event.iteration, (2, 0, event.number)
        self._insert_by_rank(entry)

    def _insert_by_rank(self, entry: Entry) -> None:
        if entry.place in HELD:
            must_wait = entry.due > self._iteration
        else:
            must_wait = entry.f > loosened(self._limit)
        state = State.LATER if self._has_later and must_wait else State.NOW
        insort_left(self._ranked[state], entry, key=attrgetter("rank"))
        self._set_state(entry, state)

    def _begin_iteration(self, event: Event) -> None:
        self._iteration, self._limit = event.iteration, event.f
        swept, waiting = self._linked[State.LATER], self._ranked[State.LATER]
        self._linked[State.LATER], self._ranked[State.LATER] = [], []
        self._linked[State.NOW][:0] = swept
        for entry in swept:
            self._set_state(entry, State.NOW)
        for entry in waiting:
            self._insert_by_rank(entry)

    def _close(self, entry: Entry, state: State) -> None:
        self._unlist(entry)
        self._set_state(entry, state)

    def _unlist(self, entry: Entry) -> None:
        if entry.is_open:
            entries = (self._linked if entry.place == "list" else self._ranked)[entry.state]
            del entries[-1 if entries[-1] is entry else entries.index(entry)]

    def _set_state(self, entry: Entry, state: State) -> None:
        """A node that has several copies is in the first state that any of them is in."""
        copies = self._copies[entry.node]
        copies[entry.state] -= 1
        copies[state] += 1
        entry.state = state
        if self._has_copies:
            state = next(each for each in State if copies[each] > 0)
        if state is State.CLOSED:
            self._closed.setdefault(entry.node, entry)
        else:
            self._closed.pop(entry.node, None)
        self._changes.add(entry.node, state)


def _position_after(node: Label, later: list[Entry], now: list[Entry]) -> int:
    """In the two lists together. It is nearly always close to where they meet."""
    if later and later[-1].node == node:
        return len(later)
    for position, entry in enumerate(now, len(later) + 1):
        if entry.node == node:
            return position
    return next((position for position, e in enumerate(later, 1) if e.node == node), len(later))


class DepthFirstPath:
    """The path from the source to the node that was visited last."""

    def __init__(self, changes: StateChanges) -> None:
        self._changes = changes
        self._path: list[Event] = []
        self._on_path: Counter[Label] = Counter()
        self._over_the_limit: list[Label] = []  # in this iteration
        self._forgotten: list[Event] = []  # since the last visit

    def listing(self, state: State, most: int | None = None) -> Listing:
        return Listing([(visit.node, visit.f) for visit in self._path[:most]], len(self._path))

    def is_stale(self, visit: Event) -> bool:
        return False

    def visit(self, visit: Event, action: Action) -> None:
        # The search backs up only now, so that each step still shows the way to its own node.
        for forgotten in self._forgotten:
            while any((each.node, each.g) == (forgotten.node, forgotten.g) for each in self._path):
                self._back_up()
            self._set_state(forgotten.node, State.FORGOTTEN)
        self._forgotten.clear()
        while self._path and not _is_parent(self._path[-1], visit):
            self._back_up()
        if action is Action.OVER_THE_LIMIT:
            self._over_the_limit.append(visit.node)
            self._set_state(visit.node, State.LATER)
        elif action in (Action.EXPANDED, Action.GOAL):
            self._path.append(visit)
            self._on_path[visit.node] += 1
            self._changes.add(visit.node, State.NOW)
        else:
            self._set_state(visit.node, State.CLOSED)

    def apply(self, event: Event) -> None:
        if event.event == "iteration":
            for node in self._over_the_limit:
                self._set_state(node, State.CLOSED)
            self._over_the_limit.clear()
        elif event.event == "add":
            self._set_state(event.node, State.CLOSED)
        elif event.event == "forget":
            self._forgotten.append(event)

    def _back_up(self) -> None:
        visit = self._path.pop()
        self._on_path[visit.node] -= 1
        self._set_state(visit.node, State.CLOSED)

    def _set_state(self, node: Label, state: State) -> None:
        if not self._on_path[node]:
            self._changes.add(node, state)


def _is_parent(parent: Event, child: Event) -> bool:
    is_source = child.parent == child.node and not child.g
    return not is_source and parent.node == child.parent and parent.g <= child.g
