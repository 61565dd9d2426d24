"""Run a loop as plain Python, on any space and with any heuristic."""

import dataclasses
import math
import sys
import time
from collections import defaultdict
from typing import Any

import numpy as np

from fringelab.engine.result import MAX_EVENTS, TraceTooLongError
from fringelab.heuristics.choice import checked_estimate
from fringelab.heuristics.heuristic import Heuristic
from fringelab.search.bands import RING, WORD, bands_loop
from fringelab.search.methods import Method
from fringelab.search.rounding import SAFE_INTEGER, loosened
from fringelab.search.shortcut import shortcut
from fringelab.search.state import (
    EVENT,
    EXHAUSTED,
    FOUND,
    Entry,
    Item,
    Search,
    Tally,
    improve,
)
from fringelab.spaces import Cost, Node, Space, Weight
from fringelab.spaces.prepared import Prepared
from fringelab.spaces.view import View, path_cost
from fringelab.spaces.weights import Weights

Outcome = tuple[Tally, Cost, list[Node] | None, dict[str, Any] | None]

# Search's fields as slots, which Python reads faster than a named tuple's.
_Search = dataclasses.make_dataclass("_Search", Search._fields, slots=True)


def run(
    method: Method,
    options: Any,
    space: Space,
    source: Node,
    target: Node,
    heuristic: Any,
    weight: Weight,
    cutoff: Cost | None,
    max_expansions: int,
    trace: bool,
    round_down: bool = False,
) -> Outcome:
    """The tally, cost, path and events of one search."""
    whole_only = method.name == "bucket_astar"
    view = View(space if isinstance(space, Prepared) else Weights(space, weight, whole_only), Entry)
    for _ in range(RING if method.loop is bands_loop else 1):
        view.number(object())  # a spare entry, to head a list
    start, goal = view.number(source), view.number(target)
    if isinstance(heuristic, Heuristic):
        heuristic(source, target)  # compile it and make its table outside the timing
    events: list[tuple[Any, ...]] = []

    def record(*event: Any) -> None:
        if len(events) == MAX_EVENTS:
            raise TraceTooLongError
        events.append(event)

    count = Tally()
    search: Any = _Search(
        space=view,
        heuristic=_estimator(heuristic, view.labels, target, round_down),
        start=start,
        goal=goal,
        cutoff=min(sys.float_info.max, math.inf if cutoff is None else loosened(cutoff)),
        max_expansions=max_expansions,
        reopens=method.reopens,
        count=count,
        cache=view.cache,
        stamp=1,
        head=0,
        heap=[],
        items=defaultdict(Item),
        room=2**29,
        occupied=[0] * (RING // WORD),
        tracing=trace,
        events=record,
        poll_every=2**14,
    )
    child_by_child = trace or getattr(options, "eager", False)
    if getattr(view.source, "plain", False) and not (child_by_child or round_down):
        view.shortcut = shortcut(search, heuristic, target, cutoff is not None)
    started = time.perf_counter_ns()
    count.outcome = method.loop(search, options) if improve(search, start, start, 0) else EXHAUSTED
    numbers = [goal] if count.outcome == FOUND else []
    while numbers and numbers[-1] != start:
        numbers.append(view.cache[numbers[-1]].parent)
    count.nanoseconds = time.perf_counter_ns() - started
    view.shortcut = None  # it refers back to the search, which would keep both in memory

    numbers.reverse()
    count.length = len(numbers)
    path = [view.labels[number] for number in numbers]
    if path and method.keeps_g_current:
        cost = view.cache[goal].g
    else:
        cost = path_cost(view.source, path) if path else math.inf
    if heuristic is not None and not round_down and type(cost) is int and cost > SAFE_INTEGER:
        # With a real h, f is a float, too coarse to tell such integers apart.
        limits = cutoff, max_expansions, trace
        return run(method, options, space, source, target, heuristic, weight, *limits, True)
    return count, cost, path or None, _columns(events, view.labels) if trace else None


def _estimator(heuristic: Any, labels: list[Node], target: Node, round_down: bool) -> Any:
    def h(number: int) -> Cost:
        value = heuristic(labels[number], target)
        if (type(value) is int or type(value) is float) and value >= 0:
            return value
        return checked_estimate(value, labels[number], target)

    def whole_h(number: int) -> Cost:
        value = h(number)
        return value if type(value) is int or value == math.inf else math.floor(value * (1 - 1e-12))

    if heuristic is None:
        return lambda number: 0
    return whole_h if round_down else h


def _columns(events: list[tuple[Any, ...]], labels: list[Node]) -> dict[str, Any]:
    table = np.array(events, dtype=EVENT)
    columns: dict[str, Any] = {name: table[name] for name in EVENT.names or ()}
    for name in ("node", "parent"):
        columns[name] = [labels[number] for number in columns[name].tolist()]
    return columns
