"""Send a plan to the engine that can run it, and read what comes back."""

import math
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np

from fringelab.engine import compiled, interpreted
from fringelab.engine.plan import Plan
from fringelab.engine.records import EXHAUSTED, FOUND, PATH, STOPPED, TALLY, AlgorithmError
from fringelab.engine.result import Counters
from fringelab.jit import user_code
from fringelab.spaces import Node

STATUSES = {FOUND: "found", EXHAUSTED: "unreachable", STOPPED: "limit"}
FIELDS = TALLY.names or ()

_interpreting = ContextVar("interpreting", default=False)


@contextmanager
def interpreting(wanted: bool = True) -> Iterator[None]:
    """Interpret every search in here, even one that a user's own function starts."""
    token = _interpreting.set(wanted or _interpreting.get())
    try:
        yield
    finally:
        _interpreting.reset(token)


def run_compiled(plan: Plan, pairs: np.ndarray, trace: bool = False) -> compiled.Batch | None:
    """The batch, or None if this plan is to be interpreted."""
    try:
        return compiled.run(plan, pairs, trace)
    except compiled.PairError as failure:
        row, error = failure.args[0], failure.__cause__
    assert isinstance(error, Exception)
    if isinstance(error, CancelledError):
        raise error
    # Compiled code has no traceback. Most mistakes show again when interpreted, with their line.
    uncompiled = isinstance(error, user_code.COMPILER_ERRORS)
    brief = plan._replace(max_expansions=min(plan.max_expansions, 1000)) if uncompiled else plan
    source, target = plan.space.labels(pairs[row])
    interpreted.run(brief, source, target, trace=False)
    if uncompiled:
        advice = 'Rewrite that line, or run it as plain Python with engine="interpreted".'
        raise AlgorithmError(f"{user_code.explain(error, plan.loop)}\n{advice}") from None
    raise error


def is_compiled(plan: Plan) -> bool:
    return compiled.can_run(plan) and not _interpreting.get()


def solve(plan: Plan, source: Node, target: Node, trace: bool, interpret: bool) -> dict[str, Any]:
    """The fields of a `Result` that depend on the search."""
    space, batch, events = plan.space, None, None
    if not interpret and is_compiled(plan):
        pair = np.array([[space.number(source), space.number(target)]], space.number_type)
        batch = run_compiled(plan, pair, trace)
    if batch:
        tally = dict(zip(FIELDS, batch.tallies.item(), strict=True))
        path = space.unfold(space.labels(batch.path)) or None
        source, target = (path[0], path[-1]) if path else space.labels(pair[0])
        cost = batch.costs.item() if path else math.inf
        if trace:
            events = _columns(batch.events[: tally["events"]], space.labels)
    else:
        source, target = space.checked(source), space.checked(target)
        count, cost, path, table = interpreted.run(plan, source, target, trace)
        tally = {name: getattr(count, name) for name in FIELDS}
        if trace:
            events = _columns(table, np.ndarray.tolist)
    return {
        "status": STATUSES[tally["outcome"]],
        "cost": cost,
        "path": path,
        "counters": read_counters(plan, tally),
        "seconds": tally["nanoseconds"] / 1e9,
        "engine": "compiled" if batch else "interpreted",
        "source": source,
        "target": target,
        "events": events,
    }


def read_counters(plan: Plan, tally: Any) -> Counters:
    """From one search's tally, or from an array of them."""

    def greater(a: Any, b: Any) -> Any:
        return a + (b > a) * (b - a)

    return Counters(
        tally["visited"],
        tally["expanded"],
        tally["generated"],
        None if plan.memory == PATH else tally["reexpanded"],
        tally["iterations"],
        tally["visited"] - tally["visited_earlier"],
        tally["expanded"] - tally["expanded_earlier"],
        greater(tally["peak_frontier"], tally["frontier"]),
        greater(tally["peak_frontier"], tally["stored"]),
    )


def _columns(events: np.ndarray, labels: Any) -> dict[str, Any]:
    names = "kind", "node", "parent", "g", "f", "generated", "key", "after"
    nodes = {name: labels(events[name]) for name in ("node", "parent", "after")}
    return {name: nodes[name] if name in nodes else events[name].copy() for name in names}
