"""Fringe Search, on the paper's linked list and on two arrays.

An edit to `fringe_loop` does not reach `flat.py`, which serves single calls on simple live graphs.
"""

from typing import Any

from fringelab.jit import both_speeds
from fringelab.search.relax import relax
from fringelab.search.rounding import loosened, never
from fringelab.search.state import (
    EXHAUSTED,
    FOUND,
    STOPPED,
    VISIT,
    OutOfRoomError,
    Search,
    begin_expansion,
    begin_iteration,
    leave_frontier,
    link_after,
    note,
    note_node,
    unlink,
)
from fringelab.spaces import Cost


@both_speeds
def fringe_loop(search: Search, options: Any) -> int:
    """Sweep one list under a rising limit. Left of `node` is "later"; the rest is "now"."""
    cache, count, head, tracing = search.cache, search.count, search.head, search.tracing
    cache[head].next = cache[head].prev = head
    link_after(cache, head, search.start)
    flimit = cache[search.start].g + cache[search.start].h

    while cache[head].next != head:
        begin_iteration(search, flimit)
        flimit, fmin = loosened(flimit), never(flimit)
        node = cache[head].next
        while node != head:
            here = cache[node]
            count.visited += 1
            if tracing:
                note_node(search, VISIT, node)
            f = here.g + here.h
            if f > flimit:  # it stays for later
                if f < fmin:
                    fmin = f
                node = here.next
                continue
            if node == search.goal:
                return FOUND
            if not begin_expansion(search, node):
                return STOPPED
            leave_frontier(search, node)
            left = node
            for child in relax(search, node):
                if cache[child].open:
                    unlink(cache, child)
                link_after(cache, left, child)
                left = child
            unlink(cache, node)
            node = here.next
        flimit = fmin
    return EXHAUSTED


@both_speeds
def array_fringe_loop(search: Search, options: Any) -> int:
    """The same expansions, with "now" and "later" as arrays of (f, node).

    A node that waits is copied from one array to the other without a look at the cache.
    Nothing can be unlinked from an array, so a child reached more cheaply leaves a stale item,
    which is dropped when it would be expanded or would set the next limit.
    """
    cache, count, items = search.cache, search.count, search.items
    # Each array has half of the items. "later" fills upwards from its middle; "now" is read
    # upwards, and takes children below its first item.
    quarter = search.room // 4
    now, later = quarter, 3 * quarter
    first, last = now, now + 1
    flimit = cache[search.start].g + cache[search.start].h
    _put(items[first], flimit, search.start)
    cache[search.start].open = True

    while count.frontier:
        begin_iteration(search, flimit)
        flimit, fmin = loosened(flimit), never(flimit)
        waiting = later
        while first < last:
            f, node = items[first].cost, items[first].node
            first += 1
            count.visited += 1
            if search.tracing:
                note(search, VISIT, node, cache[node].parent, f - cache[node].h, f)
            if f > flimit:  # it waits for later
                if f < fmin:
                    if _is_stale(cache[node], f):
                        continue
                    fmin = f
                _put(items[waiting], f, node)
                waiting += 1
                continue
            if _is_stale(cache[node], f):
                continue
            if node == search.goal:
                return FOUND
            if not begin_expansion(search, node):
                return STOPPED
            leave_frontier(search, node)
            rest = first
            for child in relax(search, node):
                if waiting - later + last - first >= quarter:
                    raise OutOfRoomError("items")
                first -= 1
                _put(items[first], cache[child].g + cache[child].h, child)
                cache[child].open = True
            _reverse(items, first, rest - 1)  # so that the first child comes next
        first, last = later, waiting
        now, later = later, now
        flimit = fmin
    return EXHAUSTED


@both_speeds
def _is_stale(entry: Any, f: Cost) -> bool:
    return not entry.open or f != entry.g + entry.h


@both_speeds
def _put(item: Any, f: Cost, node: int) -> None:
    item.cost, item.node = f, node


@both_speeds
def _reverse(items: Any, low: int, high: int) -> None:
    while low < high:
        a, b = items[low], items[high]
        a.cost, a.node, b.cost, b.node = b.cost, b.node, a.cost, a.node
        low, high = low + 1, high - 1
