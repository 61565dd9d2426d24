"""What a running search counts."""

import functools
from dataclasses import dataclass, fields, make_dataclass

from fringelab.core.space import Cost

# How a search ends. "limit" leaves the question open, and "gave_up" is the loop's own choice.
STATUSES = ["running", "found", "unreachable", "limit", "gave_up"]
RUNNING, FOUND, UNREACHABLE, LIMIT, GAVE_UP = range(5)

MISSING = -(2**63)  # a count that is not known


@dataclass(slots=True)
class Tally:
    """One search's counters, and its bookkeeping. The underscores leave names free for users."""

    visited: int = 0
    expanded: int = 0
    generated: int = 0
    reexpanded: int = 0
    iterations: int = 0
    visited_last: int = 0
    expanded_last: int = 0
    peak_frontier: int = 0
    stored: int = 0
    frontier: int = 0  # the nodes that are open now

    # For the counters
    _visited_earlier: int = 0  # before the last iteration
    _expanded_earlier: int = 0
    _duplicates: int = 0  # in a tree search, the nodes expanded for a state that had one already
    _peak_stored: int = 0  # before any node was forgotten; so this is 0 if none was
    _forgot_expanded: int = 0
    _used_frontier: int = 0  # has any step put a node on it?

    # For what it means if the loop finds no path
    _pruned: int = 0  # did the cutoff turn anything away?
    _turned_back: int = 0  # did a depth-first search, in this iteration?
    _completed: int = 0  # the expansions that ran to the last child
    _dead_ends: int = 0  # stored by `neighbours`, though their h is infinite
    _saw_goal: int = 0

    _tickets: int = 0  # how many entries the heap has ever had

    # The buckets
    _low: int = 1  # the range in use
    _high: int = 0
    _unit: int = 1  # the step in key from one to the next

    _next_check: int = 0  # the count of expansions at which to look at the limits
    _looks: int = 0  # at a node's neighbours

    # The outcome
    _status: int = RUNNING
    _nanoseconds: int = 0  # while the clock runs, the time so far less the clock's reading
    _estimate: float = 0  # h(start)
    _solutions: int = 0
    _cost: Cost = 0  # of the best path
    _length: int = 0  # its nodes, with those that its edges jump over


NAMES = tuple(field.name for field in fields(Tally))


@functools.cache
def tally_class(own_counters: tuple[str, ...]) -> type[Tally]:
    if not own_counters:
        return Tally
    own = [(name, int, 0) for name in own_counters]
    return make_dataclass("Tally", own, bases=(Tally,), slots=True)
