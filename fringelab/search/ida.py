"""IDA* and ME-IDA*: depth-first searches under a rising limit on f."""

from typing import NamedTuple

from fringelab.heuristics.forms import estimate
from fringelab.jit import both_speeds
from fringelab.search.rounding import loosened, never
from fringelab.search.state import (
    EXHAUSTED,
    FOUND,
    LEAVE,
    STOPPED,
    VISIT,
    Search,
    begin_expansion,
    begin_iteration,
    leave_frontier,
    note_node,
    prune,
)
from fringelab.spaces import Cost
from fringelab.spaces.edges import all_edges, take_edge


class Memory(NamedTuple):
    table: bool  # remember each state's best g? That is all that makes it ME-IDA*.


@both_speeds
def ida_loop(search: Search, memory: Memory) -> int:
    """The stack is the current path, held in the cache: each node has its parent and the
    edges that it has yet to try."""
    cache, count, start = search.cache, search.count, search.start
    zero = cache[start].g
    flimit = zero + cache[start].h
    cache[start].iteration = count.frontier = 0

    while flimit != never(flimit):
        begin_iteration(search, flimit)
        flimit, fmin = loosened(flimit), never(flimit)
        node, child, g = start, start, zero
        while True:
            if _enters(search, memory, child, node, g):
                count.visited += 1
                if search.tracing:
                    note_node(search, VISIT, child)
                f = g + cache[child].h
                if f > flimit:
                    fmin = min(fmin, f)
                else:
                    count.frontier += 1
                    if child == search.goal:
                        return FOUND
                    if not begin_expansion(search, child):
                        return STOPPED
                    node = child
                    cache[node].open, cache[node].edges = True, all_edges(search.space, node)

            while count.frontier and not cache[node].edges:  # back up
                leave_frontier(search, node)
                if search.tracing:
                    note_node(search, LEAVE, node)
                node = cache[node].parent
            if not count.frontier:
                break
            here = cache[node]
            child, cost, here.edges = take_edge(search.space, node, here.edges)
            count.generated += 1
            g = here.g + cost
        flimit = fmin
    return EXHAUSTED


@both_speeds
def _enters(search: Search, memory: Memory, node: int, parent: int, g: Cost) -> bool:
    """Step on to `node` at cost g, unless it is cut."""
    entry, iteration = search.cache[node], search.count.iterations & 0xFFFFFFFF
    known = entry.stamp == search.stamp
    if known and memory.table:
        if g > loosened(entry.g) or (entry.iteration == iteration and loosened(g) >= entry.g):
            return False
        h = entry.h
    elif known and entry.open:  # plain IDA* knows only that it is on the current path
        return False
    else:
        h = estimate(search.heuristic, node, search.goal)
    if g + h > search.cutoff:
        prune(search, g + h)
        return False
    if not known:
        entry.stamp, entry.open, entry.expanded = search.stamp, False, False
    entry.g, entry.h, entry.parent, entry.iteration = g, h, parent, iteration
    return True
