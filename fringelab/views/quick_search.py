"""Run a search within the time and the memory that the explorer can spare."""

from collections.abc import Callable
from typing import NamedTuple

from fringelab.core.result import Result

MAX_EVENTS = 600_000  # in a trace that is drawn


class QuickSearch(NamedTuple):
    result: Result
    traced: Result  # the same, or only its start if the whole trace would be too long


def quick_search(search: Callable[..., Result], seconds: float) -> QuickSearch:
    """As much of a search as fits in the time, and a trace of as much of that as can be drawn."""
    result = search(max_seconds=seconds)
    expanded = result.counters.expanded or 0

    def trace_up_to(expansions: int) -> Result:
        # Tracing is slower. This time limit is only for a loop that has stopped expanding.
        return search(trace=True, max_expansions=expansions, max_seconds=1 + 10 * seconds)

    if _events(result) <= MAX_EVENTS:
        traced = trace_up_to(expanded)
        return QuickSearch(traced, traced)
    # Fringe's visits can grow as the square of its expansions, so this share may be far too small.
    part = expanded * MAX_EVENTS // _events(result)
    traced = trace_up_to(part)
    while _events(traced) < MAX_EVENTS / 4 and part < expanded:
        part = min(2 * part + 1, expanded)
        traced = trace_up_to(part)
    return QuickSearch(result, traced)


def _events(result: Result) -> int:
    """Roughly: besides the visits, each expanded node is added, expanded and removed."""
    return (result.counters.visited or 0) + 3 * (result.counters.expanded or 0)
