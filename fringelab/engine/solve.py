"""Send a plan to the engine that can run it, and read what comes back."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np

from fringelab.engine import compiled, interpreted
from fringelab.engine.finish import STATUSES
from fringelab.engine.plan import Plan
from fringelab.engine.records import PATH, Tally
from fringelab.engine.result import Counters
from fringelab.engine.trace import columns
from fringelab.spaces import Node

_interpreting = ContextVar("interpreting", default=False)


def wants_python(engine: str | None) -> bool:
    if engine not in (None, "interpreted"):
        raise ValueError(f"engine is None (compiled where possible) or 'interpreted': {engine!r}")
    return engine is not None or _interpreting.get()


@contextmanager
def using(engine: str | None) -> Iterator[None]:
    """Apply `engine` to every search in here, even one that a user's own function starts."""
    token = _interpreting.set(wants_python(engine))
    try:
        yield
    finally:
        _interpreting.reset(token)


def is_compiled(plan: Plan, engine: str | None = None) -> bool:
    return not wants_python(engine) and compiled.can_run(plan)


def solve(plan: Plan, source: Node, target: Node, trace: bool, engine: str | None) -> Any:
    """The fields of a `Result` that depend on the search."""
    space, batch = plan.space, None
    if is_compiled(plan, engine):
        pair = np.array([[space.number(source), space.number(target)]], space.number_type)
        batch = compiled.run(plan, pair, trace)
    if batch:
        tallies, costs, numbers, events = batch
        tally, labels = Tally(*tallies.item()), space.labels
        path = space.unfold(labels(numbers))
        source, target = (path[0], path[-1]) if path else labels(pair[0])
        cost, events = costs.item() if path else math.inf, events[: tally.events]
    else:
        source, target, labels = space.checked(source), space.checked(target), np.ndarray.tolist
        tally, cost, path, events = interpreted.run(plan, source, target, trace)
    return {
        "status": STATUSES[tally.outcome],
        "cost": cost,
        "path": path or None,
        "counters": read_counters(plan, tally),
        "seconds": tally.nanoseconds / 1e9,
        "engine": "compiled" if batch else "interpreted",
        "source": source,
        "target": target,
        "events": columns(events, labels) if trace else None,
    }


def read_counters(plan: Plan, tally: Any, greater: Any = max) -> Counters:
    """From one search's tally; or from a column for each field, with ``greater=np.maximum``."""
    return Counters(
        tally.visited,
        tally.expanded,
        tally.generated,
        None if plan.memory == PATH else tally.reexpanded,
        tally.iterations,
        tally.visited - tally.visited_earlier,
        tally.expanded - tally.expanded_earlier,
        greater(tally.peak_frontier, tally.frontier),
        greater(tally.peak_frontier, tally.stored),
    )
