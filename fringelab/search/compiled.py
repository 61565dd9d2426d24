"""Run a loop compiled, on a prepared space, for a batch of pairs."""

import functools
import math
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from fringelab.engine.result import MAX_EVENTS, TraceTooLongError
from fringelab.heuristics.forms import estimate
from fringelab.heuristics.heuristic import Heuristic
from fringelab.jit import both_speeds, entry_point, nanoseconds, poll
from fringelab.search.bands import RING, WORD
from fringelab.search.best_first import Evaluation, tree_search_loop
from fringelab.search.heap import PLACE
from fringelab.search.methods import Method
from fringelab.search.rounding import loosened
from fringelab.search.state import (
    EVENT,
    EXHAUSTED,
    FOUND,
    TALLY,
    OutOfRoomError,
    Search,
    entry_dtype,
    improve,
    item_dtype,
)
from fringelab.spaces import Cost
from fringelab.spaces.edges import all_edges, take_edge
from fringelab.spaces.prepared import LARGEST_INTEGER, Prepared

POLL_EVERY = 2**19  # visits and successors: some milliseconds of work
NO_EVENTS = np.empty(0, EVENT)


class Workspace:
    """The memory for one search at a time. It is written to at once, so that the first search
    to be timed does not pay for the page faults."""

    def __init__(self, space: Prepared) -> None:
        self.cache = np.full((space.size + RING) * 4, 0, np.int64)
        self.small = np.zeros(1 + RING // WORD, np.int64)  # the last stamp, then the bitmap
        room = min(4 * space.size + 16, 2**14 + space.size // 64)
        self.sizes = {"heap": room, "items": 2 * room, "path": room}
        self.views: dict[tuple[type, type], tuple[np.ndarray, ...]] = {}
        self._allocate()

    def _allocate(self) -> None:
        self.heap = np.full(self.sizes["heap"] * 3, 0, np.int64).view(PLACE)
        self.items = np.full(self.sizes["items"] * 2, 0, np.int64)
        self.path = np.full(self.sizes["path"], 0, np.uint32)
        self.views.clear()

    def enlarge(self, name: str) -> None:
        self.sizes[name] *= 4
        self._allocate()

    def arrays(self, g: type, h: type) -> tuple[np.ndarray, ...]:
        if (g, h) not in self.views:
            cache, items = self.cache.view(entry_dtype(g, h)), self.items.view(item_dtype(h))
            self.views[g, h] = cache, self.heap, items, self.small, self.path
        return self.views[g, h]


class Batch(NamedTuple):
    tallies: np.ndarray
    costs: np.ndarray  # 0 where no path was found
    path: list[Any] | None  # of the last pair, if asked for
    events: np.ndarray


def can_run(method: Method, space: Any, heuristic: Any, max_expansions: int) -> bool:
    if not isinstance(space, Prepared) or not isinstance(heuristic, Heuristic):
        return False
    if method.loop is tree_search_loop and space.integer:  # going round a cycle, g has no bound
        dearest = math.prod(int(costs.max(initial=1)) for costs in space.arrays[2:])
        if dearest * (max_expansions + space.size) >= LARGEST_INTEGER:
            return False
    return not (type(method.options) is Evaluation and method.options.function)


def run(
    method: Method,
    options: Any,
    space: Prepared,
    pairs: np.ndarray,
    heuristic: Heuristic,
    cutoff: Cost | None,
    max_expansions: int,
    trace: bool = False,
    with_path: bool = False,
) -> Batch:
    """Search between each pair of node numbers. A per-target heuristic needs them to share one."""
    g_type = np.int64 if space.integer else np.float64
    h_type = np.int64 if heuristic.whole else np.float64
    if heuristic.whole:
        bound: Cost = LARGEST_INTEGER - 1
        bound = bound if cutoff is None else math.floor(max(-1, min(bound, loosened(cutoff))))
    else:
        bound = sys.float_info.max
        bound = bound if cutoff is None else float(max(-1, min(bound, loosened(cutoff))))
    form = heuristic.form(pairs.item(0, 1))
    real_order = type(options) is Evaluation and type(options.g_weight) is float
    kinds: tuple[Any, ...] = type(space.arrays), type(form), g_type, h_type, real_order
    kernel = _kernel(method.loop, bool(trace), *kinds)
    optimal = method.optimal and heuristic.admissible and method.loop is not tree_search_loop
    add_up = not (optimal or method.keeps_g_current)
    tallies, costs = np.zeros(len(pairs), TALLY), np.zeros(len(pairs), g_type)
    events = np.empty(4096, EVENT) if trace else NO_EVENTS
    try:
        workspace = space.workspaces.pop()
    except IndexError:
        workspace = Workspace(space)
    try:
        while True:
            memory = workspace.arrays(g_type, h_type)
            try:
                length = kernel(
                    space.arrays, form, options, pairs, bound, max_expansions, method.reopens,
                    add_up, *memory, events, tallies, costs,
                )  # fmt: skip
                break
            except OutOfRoomError as full:
                tallies[tallies["outcome"] == 0] = 0
                if full.args[0] != "events":
                    workspace.enlarge(full.args[0])
                elif len(events) < MAX_EVENTS:
                    events = np.empty(len(events) * 8, EVENT)
                else:
                    raise TraceTooLongError from None
        path = space.labels(workspace.path[length - 1 :: -1]) if with_path and length else None
    finally:
        space.workspaces.append(workspace)
    return Batch(tallies, costs, path, events)


@functools.cache
def _kernel(loop: Callable[..., int], tracing: bool, *kinds: Any) -> Callable[..., int]:
    def run_batch(  # type: ignore[no-untyped-def]
        space, heuristic, options, pairs, cutoff, max_expansions, reopens, add_up,
        cache, heap, items, small, path, events, tallies, costs,
    ):  # fmt: skip
        length, polled = 0, nanoseconds()
        for row in range(len(pairs)):
            if tallies[row].outcome:  # done before a buffer ran out
                continue
            start, goal, count = pairs[row, 0], pairs[row, 1], tallies[row]
            search = Search(
                space, heuristic, start, goal, cutoff, max_expansions, reopens, count,
                cache, _new_stamp(cache, small), np.uint32(len(cache) - RING), heap,
                items, len(items), small[1:], tracing, events, POLL_EVERY,
            )  # fmt: skip
            started = nanoseconds()
            admitted = improve(search, start, start, costs[row])
            outcome = loop(search, options) if admitted else EXHAUSTED
            length = _retrace(search, path) if outcome == FOUND else 0
            finished = nanoseconds()
            count.outcome, count.length, count.nanoseconds = outcome, length, finished - started
            count.estimate = estimate(heuristic, start, goal)
            if length:
                costs[row] = (
                    _path_cost(space, path, length, costs[row]) if add_up else cache[goal].g
                )
            if finished - polled > 50_000_000:
                polled = finished
                poll()
        return length

    names = [getattr(kind, "__name__", str(kind)) for kind in (loop, tracing, *kinds)]
    return entry_point(run_batch, "_".join(names))


@both_speeds
def _new_stamp(cache: Any, small: Any) -> Any:
    """A number that no entry bears, which does for clearing the cache until the numbers run out."""
    if small[0] == 0xFFFF:
        for node in range(len(cache)):
            cache[node].stamp = 0
        small[0] = 0
    small[0] += 1
    return np.uint16(small[0])


@both_speeds
def _retrace(search: Search, path: Any) -> int:
    """Write the path from the goal back to the start, and return its length."""
    node = search.goal
    for length in range(len(path)):
        path[length] = node
        if node == search.start:
            return length + 1
        node = search.cache[node].parent
    raise OutOfRoomError("path")


@both_speeds
def _path_cost(space: Any, path: Any, length: int, total: Cost) -> Cost:
    for step in range(length - 1, 0, -1):
        edges = all_edges(space, path[step])
        while edges:
            child, cost, edges = take_edge(space, path[step], edges)
            if child == path[step - 1]:
                total += cost
                break
    return total
