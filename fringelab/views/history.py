"""A search read back from its trace, one step at a time. A step is one visit to a node."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from fringelab.core.result import Result
from fringelab.core.rounding import loosened
from fringelab.spaces import Cost, Label
from fringelab.views.lists import Action, DepthFirstPath, Event, Frontier, StateChanges


class Step(NamedTuple):
    """The defaults describe the time before the first visit."""

    node: Label
    limit: Cost
    action: Action = Action.EXPANDED
    iteration: int = 0
    g: Cost = 0
    f: Cost = 0
    expanded: int = 0  # so far
    generated: int = 0


@dataclass
class StepEvents:
    visit: Event
    before: list[Event]  # what leads up to the visit, such as a new iteration
    removal: Event | None  # that took the node off the frontier for this visit
    after: list[Event] = field(default_factory=list)
    next_visit: Event | None = None

    def has(self, event: str) -> bool:
        """Did this happen to the visited node?"""
        return any(each.event == event and each.node == self.visit.node for each in self.after)


class History:
    """Iterate over it, once, for the steps. After each, `lists` is as that step left it."""

    def __init__(self, result: Result) -> None:
        self._result = result
        self._trace = trace = trace_of(result)
        self.changes = StateChanges()
        self.lists: Frontier | DepthFirstPath
        if result.frontier == "path":
            self.lists = DepthFirstPath(self.changes)
        else:
            holds_nodes = trace["place"].isin(["held", "path"]).any()
            visits = list(_events(trace[trace["event"] == "visit"])) if holds_nodes else []
            self.lists = Frontier(result, self.changes, visits)

    def __iter__(self) -> Iterator[Step]:
        goal_visit = self._goal_visit()
        limit, expanded = math.inf, 0
        for number, step in enumerate(_steps(self._trace), 1):
            visit = step.visit
            if number > 1:  # what comes before the first visit is step 0
                self.changes.step = number
            for event in step.before:
                self.lists.apply(event)
                if event.event == "iteration":
                    limit = event.f
            self.changes.step = number

            if visit.number == goal_visit or step.has("incumbent"):
                action = Action.GOAL
            else:
                action = self._action(step, limit)
            self.lists.visit(visit, action)
            if step.removal and action is not Action.STOPPED:
                self.lists.apply(step.removal)
            for event in step.after:
                self.lists.apply(event)

            expanded += sum(event.event == "expand" for event in step.before + step.after)
            generated = (step.next_visit or self._result.counters).generated
            yield Step(
                node=visit.node,
                limit=limit,
                action=action,
                iteration=visit.iteration,
                g=visit.g,
                f=visit.f,
                expanded=expanded,
                generated=generated,
            )

    def _goal_visit(self) -> int | None:
        """The number of the last visit to the node that the search returned."""
        result, trace = self._result, self._trace
        if result.status != "found" or not result.path:
            return None
        visited = trace["node"][trace["event"] == "visit"]
        return next((n for n, node in visited[::-1].items() if node == result.path[-1]), None)

    def _action(self, step: StepEvents, limit: Cost) -> Action:
        if step.has("expand"):
            return Action.EXPANDED
        if self.lists.is_stale(step.visit):
            return Action.PASSED_OVER
        if has_limit(self._result) and step.visit.f > loosened(limit):
            return Action.OVER_THE_LIMIT
        if self._result.status == "limit" and not step.next_visit:
            return Action.STOPPED
        is_kept = not (step.removal or step.has("leave") or step.has("forget"))
        if is_kept and self._result.frontier == "now/later":  # by a limit on some weighted f
            return Action.OVER_THE_LIMIT
        return Action.PASSED_OVER


def has_limit(result: Result) -> bool:
    """Does the search have a limit on f? The iterations of any other only count its values."""
    return result.frontier != "open/closed"


def trace_of(result: Result) -> pd.DataFrame:
    if result.trace is None:
        raise ValueError("this result has no trace; search again with trace=True")
    return result.trace


def _events(trace: pd.DataFrame) -> Iterator[Event]:
    columns = [trace[name].tolist() for name in Event._fields[1:]]
    return map(Event._make, zip(trace.index, *columns, strict=True))


def _steps(trace: pd.DataFrame) -> Iterator[StepEvents]:
    """Share out the events between two visits: some end one step, and the rest begin the next."""
    step: StepEvents | None = None
    between: list[Event] = []
    for event in _events(trace):
        if event.event != "visit":
            between.append(event)
            continue
        end = _end_of_step(between) if step else 0
        removal = _removal_for(event, between, step)
        before = [each for each in between[end:] if each is not removal]
        if step:
            step.after = [each for each in between[:end] if each is not removal]
            step.next_visit = event
            yield step
        step = StepEvents(event, before, removal)
        between = []
    if step:
        step.after = between[: _end_of_step(between)]
        yield step


def _end_of_step(events: list[Event]) -> int:
    """A step is over once the search begins an iteration, or takes another node from a queue."""
    ends = (index for index, each in enumerate(events) if each.event in ("iteration", "take"))
    return next(ends, len(events))


def _removal_for(visit: Event, between: list[Event], previous: StepEvents | None) -> Event | None:
    """The event just before a visit, if it took that node off the frontier."""
    last = next((event for event in reversed(between) if event.event != "iteration"), None)
    if last is None or last.event not in ("take", "leave") or last.node != visit.node:
        return None
    # An array can hold a node twice running, and the first visit may be what removed it.
    if previous and previous.visit.node == visit.node and not previous.removal:
        return last if last.event == "take" else None
    return last
