"""Run a loop compiled, for a batch of pairs."""

import math
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from fringelab import jit
from fringelab.engine.children import improve
from fringelab.engine.finish import retrace, without_a_path
from fringelab.engine.plan import Plan
from fringelab.engine.records import (
    EXHAUSTED,
    HEAD,
    STOPPED,
    TALLY,
    TREE,
    WHOLE_INFINITY,
    AlgorithmError,
    CompiledSearch,
    LimitReached,
    OutOfRoomError,
    event_dtype,
)
from fringelab.engine.rounding import SAFE_INTEGER, loosened
from fringelab.engine.table import FIRST_SLOTS, node_for
from fringelab.engine.trace import MAX_EVENTS, TraceTooLongError
from fringelab.engine.workspace import HEADS, Workspace
from fringelab.heuristics.heuristic import Heuristic
from fringelab.jit import both_speeds, nanoseconds, tick, user_code
from fringelab.jit.records import borrowed, node_at
from fringelab.spaces.base import Encoded

NO_EVENTS = {state: np.empty(0, event_dtype(state)) for state in (np.uint32, np.uint64)}
_kernels: dict[Any, Callable[..., int]] = {}


class Batch(NamedTuple):
    tallies: np.ndarray
    costs: np.ndarray  # 0 where no path was found
    path: np.ndarray  # the states on the last pair's
    events: np.ndarray


class PairError(Exception):
    """The search between the pair in row `args[0]` raised this error's cause."""


def can_run(plan: Plan) -> bool:
    ready = isinstance(plan.space, Encoded) and isinstance(plan.heuristic, Heuristic)
    return ready and jit.ENABLED and _kind(plan.options) is not None


def run(plan: Plan, pairs: np.ndarray, trace: bool = False) -> Batch | None:
    """Search between each pair of node numbers. A per-target heuristic needs them to share one.

    The result is None where the costs are too large to be exact except in Python's own ints.
    """
    space, h = plan.space, plan.heuristic
    whole, state = space.integer and h.whole, space.number_type
    g_type, h_type = np.int64 if space.integer else np.float64, np.int64 if whole else np.float64
    infinity, cutoff = (
        (WHOLE_INFINITY, WHOLE_INFINITY - 1) if whole else (math.inf, sys.float_info.max)
    )
    if plan.cutoff is not None:
        cutoff = (math.floor if whole else float)(max(-1, min(cutoff, loosened(plan.cutoff))))
    for goal in set(pairs[:, 1].tolist()) if h.targets else [pairs.item(0, 1)]:
        form = h.form(space, goal)
    limits = infinity, cutoff, plan.max_expansions, space.max_stored, plan.reopen, *plan.ties
    hashed = space.size is None or plan.memory == TREE
    kinds = type(space.rules), g_type, h.kind, type(form), _kind(plan.options)
    kernel = _kernel(plan.loop, plan.memory, bool(trace), hashed, kinds)
    tallies, costs = np.zeros(len(pairs), TALLY), np.zeros(len(pairs), g_type)
    if space.size is None:
        possible = [space.may_reach(*space.labels(pair)) for pair in pairs]
        tallies["outcome"] = np.where(possible, 0, EXHAUSTED)
    events = np.empty(4096, NO_EVENTS[state].dtype) if trace else NO_EVENTS[state]
    try:
        workspace = space.workspaces.pop()
    except IndexError:
        workspace = Workspace(space.size)
    try:
        while True:
            memory = workspace.arrays(g_type, h_type, state, hashed)
            try:
                length = kernel(
                    space.rules, form, plan.options, limits, pairs, tallies, costs, events, *memory
                )  # fmt: skip
                break
            except Exception as error:
                stopped, row = error.with_traceback(None), tallies["outcome"].argmin()
            if isinstance(stopped, LimitReached):
                tallies[row]["outcome"] = STOPPED
                continue
            if isinstance(stopped, OverflowError):
                return None
            if not isinstance(stopped, OutOfRoomError):
                raise PairError(row) from stopped
            tallies[row], memory = 0, None  # free the old buffers before the new are made
            if stopped.args[0] == "stamps":
                workspace.new_stamps()
            elif stopped.args[0] != "events":
                workspace.enlarge(stopped.args[0])
            elif len(events) < MAX_EVENTS:
                events = np.empty(len(events) * 8, events.dtype)
            else:
                raise TraceTooLongError
        path = memory.path[:length][::-1].copy()
    finally:
        space.workspaces.append(workspace)
    if space.integer and not whole and costs.max() > SAFE_INTEGER:
        return None
    return Batch(tallies, costs, path, events)


def _kind(option: Any) -> Any:
    """What decides an option's compiled type, or None if it has none."""
    if type(option) is tuple:
        kinds = tuple(map(_kind, option))
        return None if None in kinds else kinds
    if isinstance(option, np.ndarray):
        return user_code.type_of(option) if option.dtype.kind in "biuf" else None
    known = option is None or isinstance(option, int | float | str | np.number | np.bool_)
    return type(option) if known else None


def _kernel(loop: Any, memory: int, tracing: bool, hashed: bool, kinds: Any) -> Callable[..., int]:
    key = user_code.snapshot(loop), memory, tracing, kinds
    if key in _kernels:
        return _kernels[key]
    search = user_code.compile_safely(loop)

    def run_batch(  # type: ignore[no-untyped-def]
        space, form, options, limits, pairs, tallies, costs, events,
        nodes, slots, heap, arrays, path, state,
    ):  # fmt: skip
        infinity, cutoff, max_expansions, max_stored, reopen, by_g, by_age = limits
        length = 0
        head = node_at(nodes, 0 if hashed else len(nodes) - HEADS)
        for row in range(len(pairs)):
            count, source, target = tallies[row], pairs[row, 0], pairs[row, 1]
            if count.outcome:  # done before the kernel last stopped
                continue
            if state[0] == 0xFFFF:
                raise OutOfRoomError("stamps")
            state[0] += 1
            for word in range(1, len(state)):
                state[word] = 0
            for slot in range(FIRST_SLOTS if hashed else 0):
                slots[slot] = 0
            head.g, head.h, head.expanded, head._place = 0, 0, False, HEAD
            head.parent = head._next = head._prev = head
            count.low, count.rows, count.mask = 1, HEADS, FIRST_SLOTS - 1
            count.estimate = form.estimate(source, target)
            s = borrowed(CompiledSearch(
                node_at(nodes, HEADS if hashed else source), head, count, infinity, space, form,
                target, cutoff, max_expansions, max_stored if hashed else -1, reopen, by_g, by_age,
                memory, nodes, np.uint16(state[0]), slots, heap, head._number + 1, state[1:],
                arrays, tracing, events,
            ))  # fmt: skip
            length, count.nanoseconds = 0, -nanoseconds()
            if improve(s, node_for(s, source), s.start, costs[row]):
                length = _finish(s, search(s, *options), path)
            else:
                count.outcome = STOPPED if count.pruned else EXHAUSTED
            count.nanoseconds += nanoseconds()
            if length:
                outcome, count.outcome = count.outcome, 0  # until it is sure to stand
                costs[row] = _add_up(s, path, length, costs[row])
                count.outcome = outcome
            tick()
        return length

    cached = user_code.is_ours(loop.__code__)
    name = f"{loop.__module__}.{loop.__qualname__} {memory} {tracing}" if cached else None
    return _kernels.setdefault(key, jit.entry_point(run_batch, name))


@both_speeds
def _finish(s: Any, goal: Any, path: Any) -> int:
    """The number of states on the path, for a loop that may return a node, None or either."""
    if goal is None:
        s.count.outcome = without_a_path(s)
        return 0
    return retrace(s, node_at(s.nodes, goal._number), path)


@both_speeds
def _add_up(s: Any, path: Any, length: int, total: Any) -> Any:
    """The path's cost, from the space's own edges, since a loop may have left g out of date."""
    if length > len(path):
        raise OutOfRoomError("path")
    s.count.length = 1
    for step in range(length - 1, 0, -1):
        state, wanted, joined = path[step], path[step - 1], False
        edges = s.space.first_edge(state, state, s.goal)
        while edges and not joined:
            found, child, cost, edges = s.space.next_edge(state, edges, s.goal)
            if found and child == wanted:
                total, joined = total + cost, True
        if not joined:
            raise AlgorithmError("no edge leads from a node's parent to the node")
        s.count.length += s.space.moves_between(state, wanted)
    return total
