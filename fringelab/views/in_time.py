"""Run a search within the time and the memory that the explorer can spare."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fringelab.engine.result import Result

MAX_EVENTS = 600_000  # in a trace that is drawn


class Run(NamedTuple):
    """A search, and a trace of its start or of all of it; or else why it failed."""

    result: Result | None
    traced: Result | None = None
    error: str = ""


def in_time(search: Callable[..., Result], max_expansions: float, seconds: float) -> Run:
    """As much of a search as fits in the time, and a trace of as much of that as can be drawn.

    Fringe's visits can grow as the square of its expansions, so no fixed limit would do. The
    search is run again with ever higher limits, and what one run took says how far to go next.
    """
    limit, expansions, events = min(256, max_expansions), [0], [0]
    while True:
        result = search(max_expansions=limit, trace=events[-1] < MAX_EVENTS / 64)
        expansions.append(result.counters.expanded)
        events.append(result.counters.visited + 2 * result.counters.expanded)
        stopped_by_us = result.status == "limit" and expansions[-1] == limit < max_expansions
        if not stopped_by_us or result.seconds > 0.8 * seconds:
            break
        power = 2.0  # of the expansions, at which the work has been growing
        if len(events) > 2:
            power = math.log(events[-1] / events[-2], expansions[-1] / expansions[-2])
        growth = min(8, (1.25 * seconds / max(result.seconds, 1e-9)) ** (1 / np.clip(power, 1, 2)))
        limit = min(int(limit * growth), max_expansions)
    if result.events is not None:
        return Run(result, result)
    if events[-1] > MAX_EVENTS:
        part = int(np.interp(MAX_EVENTS, events, expansions))
        return Run(result, search(max_expansions=part, trace=True))
    whole = search(max_expansions=limit, trace=True)
    return Run(whole, whole)
