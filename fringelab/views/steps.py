"""A search read back from its trace, one visit at a time, with its lists as they stood."""

from __future__ import annotations

import math
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from fringelab.engine.events import ADD, EXPAND, ITERATION, LEAVE, VISIT
from fringelab.engine.plan import TIES
from fringelab.engine.rounding import loosened
from fringelab.spaces import Cost, Node

if TYPE_CHECKING:
    from fringelab.engine.result import Result

UNSEEN, NOW, LATER, DONE = range(4)  # the states of a node
LISTS = {
    "open/closed": {NOW: "open", DONE: "closed"},
    "now/later": {NOW: "now", LATER: "later"},
    "path": {NOW: "path"},
}
ACTIONS = ["expanded", "over the limit", "goal", "passed over", "stopped"]

Item = tuple[Node, Cost]  # a node in a list, with its key there, or else its f


class Step(NamedTuple):
    iteration: int
    limit: Cost
    node: Node
    g: Cost
    f: Cost
    action: str
    expanded: int  # so far
    generated: int


def events_of(result: Result) -> dict[str, Any]:
    if result.events is None:
        raise ValueError("this result has no trace; search again with trace=True")
    return result.events


class Walk:
    """Iterate over it, once, for the steps. In between, `items` gives the lists.

    An entry of a list is the number of the event that put it there. `order` holds the entries,
    and those left of `cursor` are for later. `changes` gains (step, node, state) as it goes.
    """

    def __init__(self, result: Result) -> None:
        events = events_of(result)
        self.result, self.has_limit = result, result.frontier != "open/closed"
        self.node, self.after = events["node"], events["after"]
        self.kind, self.g, self.f, self.key, self.generated = (
            events[name].tolist() for name in ("kind", "g", "f", "key", "generated")
        )
        added = [e for e, kind in enumerate(self.kind) if kind == ADD]
        self.linked = any(self.after[e] != self.node[e] for e in added)
        # With no closed list, a search stores each path, so a node can be open twice.
        self.copies = result.counters.stored == len(added) > len({self.node[e] for e in added})
        self.next_visit = {} if self.linked or not added else self._next_visits()
        self.ties = TIES[result.ties] if result.ties else self._ties()
        self.order: list[int] = []
        self.entries: dict[Node, list[int]] = defaultdict(list)
        self.ranks: dict[int, tuple[float, ...]] = {}
        self.closed: dict[Node, Cost] = {}
        self.beyond: list[Node] = []  # where a depth-first search turned back in this iteration
        self.changes: list[tuple[int, Node, int]] = []
        self.cursor = self.step = 0

    def items(self, state: int, most: int | None = None) -> tuple[list[Item], int]:
        """The first items of a list, or the latest of the closed ones, and how many it has."""
        if state == DONE:
            size = len(self.closed)
            latest = zip(range(most or size), reversed(self.closed.items()), strict=False)
            return [item for _, item in latest][::-1], size
        low, high = (0, self.cursor) if state == LATER else (self.cursor, len(self.order))
        entries = self.order[low : min(high, low + (most or high))]
        return [(self.node[e], self._value(e)) for e in entries], high - low

    def __iter__(self) -> Iterator[Step]:
        result, kind = self.result, self.kind
        visits = [e for e in range(len(kind)) if kind[e] == VISIT]
        goal = result.path and max((e for e in visits if self.node[e] == result.target), default=-1)
        iteration, limit, expanded, done = 0, math.inf, 0, 0
        for visit, end in zip(visits, [*visits[1:], len(kind)], strict=False):
            # What leads up to a visit, such as a new iteration, is part of its step.
            self._apply(range(done, visit))
            for event in range(done, visit):
                if kind[event] == ITERATION:
                    iteration, limit = iteration + 1, self.f[event]
            own = kind[visit:end]
            done = visit + own.index(ITERATION) if ITERATION in own else end
            expanded += own.count(EXPAND)
            if visit == goal:
                action = "goal"
            elif EXPAND in own:
                action = "expanded"
            elif self.has_limit and self.f[visit] > loosened(limit):
                action = "over the limit"
            else:
                action = (
                    "stopped" if end == len(kind) and result.status == "limit" else "passed over"
                )
            self.step += 1
            action = self._visit(visit, action, done)
            generated = self.generated[end] if end < len(kind) else result.counters.generated
            node, g, f = self.node[visit], self.g[visit], self.f[visit]
            yield Step(iteration, limit, node, g, f, action, expanded, generated)

    def _visit(self, visit: int, action: str, end: int) -> str:
        """Apply a visit and what follows it. The action changes if the item was out of date."""
        node, entry = self.node[visit], None
        if self.result.frontier == "path":
            if action in ("expanded", "goal"):
                self._insert(visit, len(self.order))
            elif action == "over the limit":
                self._mark(node, LATER)
                self.beyond.append(node)
        elif own := self.entries[node]:
            # Of a node's copies, the one with this g. An array may hold one that was replaced.
            entry = min(own, key=lambda e: (abs(self.g[e] - self.g[visit]), self.ranks.get(e, ())))
            stale = self.f[visit] > self.f[entry] and self.g[visit] > loosened(self.g[entry])
            if stale and action in ("over the limit", "passed over"):
                entry, action = None, "passed over"
            elif self.has_limit and action != "stopped":
                self._sweep_past(entry, visit)
        elif action == "over the limit" and node in self.closed:
            action = "passed over"
        self._apply(range(visit + 1, end))
        # An expanded node stays until its children have been put after it.
        popped = entry is not None and not math.isnan(self.key[entry]) and not self.has_limit
        leaves = action in ("expanded", "goal") or (popped and action != "stopped")
        if leaves and entry in self.entries[node]:
            self._close(entry)
        if action == "goal":
            self.closed.pop(node, None)
            self._mark(node, NOW)
        return action

    def _apply(self, events: range) -> None:
        for event in events:
            kind, node = self.kind[event], self.node[event]
            if kind == ADD:
                self._add(event)
            elif kind == LEAVE and self.entries[node]:
                self._close(self.entries[node][-1])
            elif kind == ITERATION:
                self._begin_iteration()

    def _begin_iteration(self) -> None:
        self.changes += [(self.step + 1, self.node[e], NOW) for e in self.order[: self.cursor]]
        self.changes += [(self.step + 1, node, UNSEEN) for node in self.beyond]
        self.cursor, self.beyond = 0, []
        if self.has_limit and self.ranks:
            self.order.sort(key=self.ranks.__getitem__)

    def _add(self, event: int) -> None:
        node, after = self.node[event], self.after[event]
        if self.entries[node] and not self.copies:
            self._remove(self.entries[node][0])
        self.closed.pop(node, None)
        if not self.linked:
            self._rank(event, event)
            place = bisect(self.order, self.ranks[event], self.cursor, key=self.ranks.__getitem__)
        elif after == node or not self.entries[after]:
            place = 0
        else:
            place = self._find(self.entries[after][0]) + 1
        self._insert(event, place)

    def _rank(self, entry: int, event: int) -> None:
        """Its place in a heap, in buckets, or in a frontier of the loop's own."""
        key, turn = self.key[entry], self.next_visit.get(event, math.inf)
        if math.isnan(key):  # of those that never get a turn, new children are taken to be first
            self.ranks[entry] = 0, turn, -self.step * (entry == event), event
        elif self.ties:
            self.ranks[entry] = key, self.ties[0] * self.g[entry], self.ties[1] * entry
        else:
            self.ranks[entry] = key, turn, event

    def _next_visits(self) -> dict[int, int]:
        """For each event that adds a node or puts it off, the next visit to it at the same f."""
        waiting, found = defaultdict[Item, list[int]](list), {}
        for event, kind in enumerate(self.kind):
            if kind in (ADD, VISIT):
                earlier = waiting[self.node[event], self.f[event]]
                if kind == VISIT and earlier:
                    found[earlier.pop(0)] = event
                if kind == ADD or self.has_limit:
                    earlier[:] = [*earlier, event] if self.copies else [event]
        return found

    def _ties(self) -> tuple[int, int] | None:
        """For a loop that declares no rule for equal keys: the first that explains its order."""
        turn, g = self.next_visit, self.g
        rivals = [(a, b) for a, b in pairwise(turn) if self.key[a] == self.key[b] and b < turn[a]]
        for by_g, by_age in TIES.values():
            if all((by_g * g[a], by_age * a) < (by_g * g[b], by_age * b) for a, b in rivals):
                return by_g, by_age
        return None

    def _sweep_past(self, entry: int, visit: int) -> None:
        """Move the cursor to just after this entry."""
        place, self.f[entry] = self._find(entry), self.f[visit]
        if not self.linked:
            self._rank(entry, visit)
            self.order.insert(self.cursor - (place < self.cursor), self.order.pop(place))
            place = self.cursor - (place < self.cursor)
        for other in self.order[place + 1 : self.cursor]:
            self._mark(self.node[other], NOW)
        for other in self.order[self.cursor : place + 1]:
            self._mark(self.node[other], LATER)
        self.cursor = place + 1

    def _find(self, entry: int) -> int:
        try:  # it is usually at the cursor
            return self.order.index(entry, max(self.cursor - 1, 0))
        except ValueError:
            return self.order.index(entry)

    def _insert(self, entry: int, place: int) -> None:
        self.order.insert(place, entry)
        self.entries[self.node[entry]].append(entry)
        self._mark(self.node[entry], LATER if place < self.cursor else NOW)
        self.cursor += place < self.cursor

    def _remove(self, entry: int) -> None:
        del self.order[place := self._find(entry)]
        self.cursor -= place < self.cursor
        self.entries[self.node[entry]].remove(entry)

    def _close(self, entry: int) -> None:
        self._remove(entry)
        node = self.node[entry]
        self.closed[node] = self._value(entry)
        self._mark(node, NOW if self.entries[node] else DONE)

    def _mark(self, node: Node, state: int) -> None:
        self.changes.append((self.step, node, state))

    def _value(self, entry: int) -> Cost:
        return self.f[entry] if math.isnan(self.key[entry]) else self.key[entry]


class StepTable(pd.DataFrame):
    """A DataFrame that a notebook shows with its lists whole, where pandas would cut them off."""

    @property
    def _constructor(self) -> type[StepTable]:
        return StepTable

    def _repr_html_(self) -> str | None:
        with pd.option_context("display.max_colwidth", None):
            page = super()._repr_html_()
        # A line should not break between a node and its number, or within an action.
        unbroken = r"(?<=:) (?=[-\d])|(?<=<td>over) (?=the limit)|(?<=<td>over the) (?=limit)"
        return page and re.sub(unbroken, "&nbsp;", page)


def steps(result: Result, nodes: int | None = 20) -> pd.DataFrame:
    """The table that `Result.steps` describes."""
    if nodes is not None and (not isinstance(nodes, Integral) or nodes < 1):
        raise ValueError(f"nodes must be None or a whole number, 1 or more, not {nodes!r}")
    walk, lists, rows = Walk(result), LISTS[result.frontier], []
    for iteration, limit, node, g, f, action, *_ in walk:
        h = float(f"{f - g:.12g}") if (f - g) % 1 else f - g  # without the subtraction's rounding
        texts = [_list_text(*walk.items(state, nodes), state) for state in lists]
        rows.append((iteration, limit, node, g, h, f, action, *texts))
    columns = ["iteration", "limit", "node", "g", "h", "f", "action", *lists.values()]
    table = StepTable(rows, pd.RangeIndex(1, len(rows) + 1, name="step"), columns)
    costs = ["limit"] * walk.has_limit + ["g", "h", "f"]
    if all(
        cost % 1 == 0 and abs(cost) < 2**63 for cost in table[costs].to_numpy().ravel().tolist()
    ):
        table = table.astype(dict.fromkeys(costs, "int64"))
    return table if walk.has_limit else table.drop(columns=["iteration", "limit"])


def _list_text(items: list[Item], size: int, state: int) -> str:
    rest = [f"and {size - len(items):,} more"] * (size > len(items))
    if state == DONE:
        earlier = [f"{size - len(items):,} earlier"] * len(rest)
        return ", ".join(earlier + [str(node) for node, _ in items])
    return ", ".join([f"{node}: {number_text(value)}" for node, value in items] + rest)


def number_text(value: Cost, digits: int = 6) -> str:
    """So many significant digits, or all that stand before the point."""
    return f"{value:.0f}" if 10 ** (digits - 1) <= abs(value) < 1e15 else f"{value:.{digits}g}"
