"""Check a request, and send it to the engine that can run it."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np

from fringelab.engine.result import Counters, Result
from fringelab.heuristics.choice import Choice, choose
from fringelab.heuristics.heuristic import Heuristic
from fringelab.search import compiled, flat, interpreted
from fringelab.search.methods import Method
from fringelab.search.rounding import SAFE_INTEGER
from fringelab.search.state import EVENT, EXHAUSTED, FOUND, STOPPED, Tally
from fringelab.spaces import Cost, Node, Space, Weight, check_space
from fringelab.spaces.prepared import LARGEST_INTEGER, Prepared
from fringelab.spaces.view import checked_node

STATUSES = {FOUND: "found", EXHAUSTED: "unreachable", STOPPED: "limit"}


def solve(
    method: Method,
    space: Space,
    source: Node,
    target: Node,
    heuristic: Choice,
    weight: Weight,
    cutoff: Cost | None,
    max_expansions: int | None,
    trace: bool,
    interpret: bool = False,
) -> Result:
    check_space(space, weight)
    cutoff, limit = checked_limits(method, cutoff, max_expansions)
    h = choose(heuristic, space, weight)
    options = method.options_for(space, weight, h)

    if not interpret and compiled.can_run(method, space, h, limit):
        assert isinstance(space, Prepared) and isinstance(h, Heuristic)
        pair = np.array([[space.number(source), space.number(target)]], np.uint32)
        batch = compiled.run(method, options, space, pair, h, cutoff, limit, trace, with_path=True)
        cost, path = batch.costs.item(), batch.path
        if is_exact(space, h, cost):
            tally = dict(zip(Tally.__slots__, batch.tallies.item(), strict=True))
            events = _event_columns(space, batch.events[: tally["events"]]) if trace else None
            source, target = (path[0], path[-1]) if path else space.labels(pair[0])
            return _result(method, tally, cost, path, "compiled", space, source, target, events)

    source, target = checked_node(space, source), checked_node(space, target)
    # `compare` asks to interpret, so that all its algorithms are timed through the same helpers.
    outcome = None
    if not interpret and not trace and flat.can_run(method, space, weight):
        outcome = flat.run(method, space, source, target, h, weight, cutoff, limit)
    count, cost, path, events = outcome or interpreted.run(
        method, options, space, source, target, h, weight, cutoff, limit, trace
    )
    tally = {name: getattr(count, name) for name in Tally.__slots__}
    return _result(method, tally, cost, path, "interpreted", space, source, target, events)


def checked_limits(method: Method, cutoff: Any, max_expansions: Any) -> tuple[Cost | None, int]:
    if cutoff is not None:
        if not isinstance(cutoff, Real) or cutoff != cutoff:
            raise ValueError(f"cutoff must be a number or None, not {cutoff!r}")
        cutoff = int(cutoff) if isinstance(cutoff, Integral) else max(float(cutoff), -1e308)
    if max_expansions is None:
        return cutoff, method.max_expansions or LARGEST_INTEGER
    if not isinstance(max_expansions, Real) or max_expansions % 1 or max_expansions < 0:
        raise ValueError(f"max_expansions must be a whole number or None, not {max_expansions!r}")
    return cutoff, min(int(max_expansions), LARGEST_INTEGER)  # type: ignore[call-overload]


def is_exact(space: Prepared, heuristic: Heuristic, cost: Cost) -> bool:
    """False if floats, too coarse for it, led to an integer cost. Python's ints then take over."""
    return not space.integer or cost <= SAFE_INTEGER or heuristic.whole


def read_tally(method: Method, tally: Any) -> tuple[Any, Counters]:
    """The outcome and the counters, from one search's tally or from an array of them."""
    outcome = tally["outcome"]
    outcome = outcome + (outcome == EXHAUSTED) * tally["pruned"] * (STOPPED - EXHAUSTED)
    peak, frontier = tally["peak_frontier"], tally["frontier"]
    return outcome, Counters(
        tally["visited"],
        tally["expanded"],
        tally["generated"],
        None if method.name == "ida_star" else tally["reexpanded"],
        tally["iterations"],
        tally["visited"] - tally["visited_earlier"],
        tally["expanded"] - tally["expanded_earlier"],
        peak + (frontier > peak) * (frontier - peak),
    )


def _result(
    method: Method, tally: dict[str, int], cost: Cost, path: Any, engine: str, *rest: Any
) -> Result:
    outcome, counters = read_tally(method, tally)
    cost, seconds = cost if path else math.inf, tally["nanoseconds"] / 1e9
    return Result(method.name, STATUSES[outcome], cost, path, counters, seconds, engine, *rest)


def _event_columns(space: Prepared, events: np.ndarray) -> dict[str, Any]:
    columns: dict[str, Any] = {name: events[name].copy() for name in EVENT.names or ()}
    return columns | {name: space.labels(columns[name]) for name in ("node", "parent")}
