"""Counting all the searches that a user's function starts, and holding them to one time limit."""

from __future__ import annotations

import copy
import weakref
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from fringelab import compiled as jit
from fringelab.core.counters import Counters, counters_of
from fringelab.core.limits import end
from fringelab.core.plan import Plan
from fringelab.core.records import LimitReached, Search
from fringelab.core.tally import LIMIT, RUNNING, Tally

_current: ContextVar[Work | None] = ContextVar("work", default=None)
_under_way: set[Work] = set()  # in any thread


class Work:
    """The searches that have been started inside `measured`."""

    def __init__(self, max_seconds: float | None) -> None:
        self.deadline = None if max_seconds is None else jit.clock() + max_seconds
        self.compiled = False  # was any of them?
        self.stopped = False  # did any of them reach a limit?
        self.complete = True  # or may there have been others, which were not counted?
        self._ended: list[Counters] = []
        self._stepped: dict[int, tuple[Tally, int]] = {}  # each one's tally and memory
        self._peak_frontier = self._stored = 0

    def limited(self, plan: Plan) -> Plan:
        """The plan, with no more time than is left."""
        if self.deadline is None:
            return plan
        left = max(0.0, self.deadline - jit.clock())
        if plan.max_seconds is not None and plan.max_seconds <= left:
            return plan
        return plan._replace(max_seconds=left)

    def add(self, tally: Tally, own_counters: tuple[str, ...] = ()) -> None:
        """Count a search that has ended. It shared the memory with those that are being stepped."""
        together = [tally, *(_as_if_ended(*each) for each in self._stepped.values())]
        self._peak_frontier = max(self._peak_frontier, sum(t.peak_frontier for t in together))
        self._stored = max(self._stored, sum(t.stored for t in together))
        self.stopped = self.stopped or tally._status == LIMIT
        self._ended.append(counters_of(tally, own_counters))

    def follow(self, s: Search) -> None:
        """Count a search that the function steps through itself, until it lets go of it."""
        self._stepped[id(s)] = s.count, s.memory
        weakref.finalize(s, self._let_go, id(s))

    def _let_go(self, key: int) -> None:
        if key in self._stepped:
            self.add(_as_if_ended(*self._stepped.pop(key)))

    def counters(self) -> Counters | None:
        """Their totals and joint peaks, or None if those are not known."""
        for key in list(self._stepped):
            self._let_go(key)
        searches = self._ended
        if not searches or not self.complete:
            return None
        if len(searches) == 1:
            return searches[0]
        repeats = [each.reexpanded for each in searches if each.reexpanded is not None]
        own: Counter[str] = Counter()
        for each in searches:
            own.update(each.own)  # type: ignore[arg-type]
        totals = Counters(
            visited=sum(each.visited for each in searches),
            expanded=sum(each.expanded for each in searches),
            generated=sum(each.generated for each in searches),
            reexpanded=sum(repeats) if len(repeats) == len(searches) else None,
            iterations=sum(each.iterations for each in searches),
            visited_last=None,  # several searches have no one last iteration
            expanded_last=None,
            peak_frontier=self._peak_frontier,
            stored=self._stored,
        )
        return totals.with_own(own)


def _as_if_ended(tally: Tally, memory: int) -> Tally:
    tally = copy.copy(tally)
    if tally._status == RUNNING:
        end(tally, memory, RUNNING)
    return tally


@contextmanager
def measured(max_seconds: float | None = None) -> Iterator[Work]:
    """Count the searches in the block. A step that reaches a limit ends the block."""
    work = Work(max_seconds)
    token = _current.set(work)
    _under_way.add(work)
    try:
        yield work
    except LimitReached:
        work.stopped = True
    finally:
        _current.reset(token)
        _under_way.discard(work)


def current_work() -> Work | None:
    return _current.get()


def doubt_all_work() -> None:
    """A search has begun outside any `measured`. Its thread may belong to any that is under way."""
    for work in _under_way.copy():
        work.complete = False
