"""A search's clock, its limits, and its end."""

from fringelab.compiled import both_speeds, clock, compiled_form, nanoseconds, poll
from fringelab.core.records import PATH, LimitReached, Search
from fringelab.core.tally import LIMIT, MISSING, Tally
from fringelab.spaces.base import LARGEST_INTEGER

NO_LIMIT = LARGEST_INTEGER
# A look at the clock costs as much as a compiled expansion, so it is taken only this often,
CHECK_NANOSECONDS = 1_000_000
MOST_UNCHECKED = 128  # or after this many expansions, in case they have become slower.


def _now(s: Search) -> int:
    """Nanoseconds, on a clock that stands still for a compilation or a progress bar."""
    return int(clock() * 1e9)


compiled_form(_now)(lambda s: nanoseconds() - s.paused[0])


@both_speeds
def start_clock(s: Search) -> None:
    s.count._nanoseconds -= _now(s)


@both_speeds
def stop_clock(s: Search) -> None:
    s.count._nanoseconds += _now(s)


@both_speeds
def check_limits(s: Search) -> None:
    """Stop at a limit, or else say at which expansion to look again."""
    count = s.count
    if count.expanded == s.max_expansions:
        stop(s)
    pace = count.expanded * CHECK_NANOSECONDS / (check_time(s) + 1)
    count._next_check = min(count.expanded + 1 + int(min(pace, MOST_UNCHECKED)), s.max_expansions)
    _poll()


def _poll() -> None:
    poll()


compiled_form(_poll)(lambda: None)  # the compiler puts a poll in every loop


@both_speeds
def check_time(s: Search) -> int:
    """Stop if the time is up, or else give the nanoseconds so far."""
    elapsed = s.count._nanoseconds + _now(s)
    if elapsed >= s.max_nanoseconds:
        stop(s)
    return elapsed


@both_speeds
def stop(s: Search) -> None:
    stop_clock(s)
    end(s.count, s.memory, LIMIT)
    raise LimitReached


@both_speeds
def end(count: Tally, memory: int, status: int) -> None:
    """Give the counters their final values."""
    count._status = status
    count.visited_last = count.visited - count._visited_earlier
    count.expanded_last = count.expanded - count._expanded_earlier
    count.stored = max(count.stored, count._peak_stored, count.peak_frontier)
    count.peak_frontier = max(count.peak_frontier, count.frontier)
    if memory == PATH or count._forgot_expanded:  # it cannot tell what it expanded before
        count.reexpanded = MISSING
    else:
        count.reexpanded += count._duplicates
