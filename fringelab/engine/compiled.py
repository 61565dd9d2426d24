"""Run a loop compiled, for a batch of pairs."""

import math
import sys
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any, NoReturn

import numpy as np

from fringelab import jit
from fringelab.engine import finish, interpreted, records
from fringelab.engine.children import improve
from fringelab.engine.frontier import make_head
from fringelab.engine.plan import Plan
from fringelab.engine.records import AlgorithmError, CompiledSearch, OutOfRoomError
from fringelab.engine.rounding import SAFE_INTEGER, loosened
from fringelab.engine.table import FIRST_SLOTS, node_for
from fringelab.engine.trace import MAX_EVENTS, TOO_LONG, event_dtype
from fringelab.engine.workspace import HEADS, Workspace
from fringelab.heuristics.heuristic import Heuristic
from fringelab.jit import both_speeds, nanoseconds, node_at, pipeline, user_code
from fringelab.spaces.base import Encoded

EVENTS = {state: event_dtype(state) for state in (np.uint32, np.uint64)}
# For a whole and a real f: its type, its infinity, and the highest value that is not pruned.
WHOLE = np.int64, records.WHOLE_INFINITY, records.WHOLE_INFINITY - 1
REAL = np.float64, math.inf, sys.float_info.max
_kernels: dict[Any, Callable[..., int]] = {}


def can_run(plan: Plan) -> bool:
    ready = isinstance(plan.space, Encoded) and isinstance(plan.heuristic, Heuristic)
    return ready and jit.ENABLED and _kind(plan.options) is not None


def run(plan: Plan, pairs: np.ndarray, trace: bool = False) -> tuple[Any, ...] | None:
    """Search between each pair of node numbers. A per-target heuristic needs them to share one.

    It returns the tallies, the costs, and the last search's path and events. Or it returns None,
    if the costs are too large to be exact except in Python's own ints.
    """
    space, h = plan.space, plan.heuristic
    g_type, state = np.int64 if space.integer else np.float64, space.number_type
    h_type, infinity, cutoff = WHOLE if h.whole and space.integer else REAL
    if plan.cutoff is not None:
        cutoff = max(-1, min(cutoff, loosened(plan.cutoff)))
        cutoff = math.floor(cutoff) if h_type is np.int64 else float(cutoff)
    for goal in set(pairs[:, 1].tolist()) if h.targets else [pairs.item(0, 1)]:
        form = h.form(space, goal)
    hashed = space.size is None or plan.memory == records.TREE
    kinds = type(space.rules), g_type, h.kind, type(form), _kind(plan.options)
    kernel = _kernel(plan.loop, plan.memory, bool(trace), hashed, kinds)
    settings = infinity, cutoff, space.max_stored, plan.max_expansions, plan.reopen, *plan.ties
    tallies, costs = np.zeros(len(pairs), records.TALLY), np.zeros(len(pairs), g_type)
    if space.size is None:
        possible = [space.may_reach(*space.labels(pair)) for pair in pairs]
        tallies["outcome"] = np.where(possible, 0, finish.EXHAUSTED)
    events = np.empty(4096 if trace else 0, EVENTS[state])
    try:
        workspace = space.workspaces.pop()
    except IndexError:
        workspace = Workspace(space.size)
    try:
        while True:
            try:
                length = kernel(
                    space.rules, form, plan.options, settings, pairs, tallies, costs, events,
                    workspace.state, *workspace.arrays(g_type, h_type, state, hashed),
                )  # fmt: skip
                break
            except records.LimitReached:
                tallies["outcome"][tallies["outcome"].argmin()] = finish.STOPPED
            except OverflowError:
                return None
            except OutOfRoomError as full:
                tallies[tallies["outcome"].argmin()] = 0
                if full.args[0] != "events":
                    workspace.make_room(full.args[0])
                elif len(events) < MAX_EVENTS:
                    events = np.empty(len(events) * 8, events.dtype)
                else:
                    raise ValueError(TOO_LONG) from None
            except Exception as error:
                _explain(error, plan, pairs[tallies["outcome"].argmin()])
        path = workspace.arrays(g_type, h_type, state, hashed)[-1][:length][::-1].copy()
    finally:
        space.workspaces.append(workspace)
    if space.integer and not h.whole and costs.max() > SAFE_INTEGER:
        return None
    return tallies, costs, path, events


def _explain(error: Exception, plan: Plan, pair: np.ndarray) -> NoReturn:
    """Compiled code has no traceback. Most mistakes show again interpreted, with their line."""
    if isinstance(error, CancelledError | MemoryError):
        raise error
    if uncompiled := isinstance(error, pipeline.COMPILER_ERRORS):
        plan = plan._replace(max_expansions=min(plan.max_expansions, 1000))
    source, target = plan.space.labels(pair)
    try:
        interpreted.run(plan, source, target, trace=False)
    except Exception as clearer:
        raise clearer from None
    if uncompiled:
        advice = 'Rewrite that line, or run it as plain Python with engine="interpreted".'
        raise AlgorithmError(f"{pipeline.explain(error, plan.loop)}\n{advice}") from None
    raise error


def _kind(option: Any) -> Any:
    """What decides an option's compiled type, or None if it has none."""
    if type(option) is tuple:
        kinds = tuple(map(_kind, option))
        return None if None in kinds else kinds
    if isinstance(option, np.ndarray):
        return pipeline.type_of(option) if option.dtype.kind in "biuf" else None
    known = option is None or isinstance(option, int | float | str | np.number | np.bool_)
    return type(option) if known else None


def _kernel(loop: Any, memory: int, tracing: bool, hashed: bool, kinds: Any) -> Callable[..., int]:
    key = user_code.snapshot(loop), memory, tracing, kinds
    if key in _kernels:
        return _kernels[key]
    search = pipeline.compile_safely(loop)

    def run_batch(  # type: ignore[no-untyped-def]
        space, form, options, settings, pairs, tallies, costs, events,
        state, nodes, slots, heap, arrays, path,
    ):  # fmt: skip
        infinity, cutoff, max_stored, max_expansions, reopen, by_g, by_age = settings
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
            make_head(head)
            count.low, count.rows, count.mask = 1, HEADS, FIRST_SLOTS - 1
            count.estimate = form.estimate(source, target)
            s = jit.borrowed(CompiledSearch(
                node_at(nodes, HEADS if hashed else source), head, count, infinity, space, form,
                target, memory, nodes, np.uint16(state[0]), slots, heap, head._number + 1,
                state[1:], arrays, tracing, events, cutoff, max_stored if hashed else -1,
                max_expansions, reopen, by_g, by_age,
            ))  # fmt: skip
            length, count.nanoseconds = 0, -nanoseconds()
            if improve(s, node_for(s, source), s.start, costs[row]):
                length = _finish(s, search(s, *options), path)
            else:
                count.outcome = finish.STOPPED if count.pruned else finish.EXHAUSTED
            count.nanoseconds += nanoseconds()
            if length:
                outcome, count.outcome = count.outcome, 0  # until it is sure to stand
                costs[row] = _add_up(s, path, length, costs[row])
                count.outcome = outcome
            jit.tick()
        return length

    cached = user_code.is_ours(loop.__code__)
    name = f"{loop.__module__}.{loop.__qualname__} {memory} {tracing}" if cached else None
    return _kernels.setdefault(key, jit.entry_point(run_batch, name))


@both_speeds
def _finish(s: Any, goal: Any, path: Any) -> int:
    """The number of states on the path, for a loop that may return a node, None or either."""
    if goal is None:
        s.count.outcome = finish.without_a_path(s)
        return 0
    return finish.retrace(s, node_at(s.nodes, goal._number), path)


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
