"""Searches that keep the frontier in bands of f: banded Fringe, and A* with buckets.

Band b holds the nodes with f from origin + b * width up to the next band. The `RING` bands from
the current one on are linked lists, in a ring. Nodes beyond them wait in the heap, so the ring
never wraps, however widely the costs range.
"""

from typing import Any, NamedTuple

from fringelab.jit import both_speeds, lowest_bit
from fringelab.search.heap import peek, pop, push
from fringelab.search.relax import relax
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
    link_after,
    note_node,
    unlink,
)
from fringelab.spaces import Cost

RING = 512
WORD = 32  # bands for each word of the bitmap, which says which lists are in use


class Bands(NamedTuple):
    per_cost: float  # 1 / width
    # Buckets are so narrow that costs within one are equal. So the search can take the newest
    # node first, which tends to have the higher g, and stop as soon as it takes the goal.
    buckets: bool


@both_speeds
def bands_loop(search: Search, bands: Bands) -> int:
    """Empty the lowest band, in no order of f, and stop at the end of the goal's band."""
    cache, count = search.cache, search.count
    for word in range(RING // WORD):
        search.occupied[word] = 0
    origin, band = cache[search.start].g + cache[search.start].h, 0
    best = never(origin)  # the cost of the best path so far
    _file(search, bands, origin, band, search.start)

    while count.frontier and best == never(best):
        origin, band = _next_band(search, bands, origin, band)
        begin_iteration(search, origin + (band + (not bands.buckets)) / bands.per_cost)
        head = search.head + band % RING
        while cache[head].next != head:
            node = cache[head].next
            here = cache[node]
            count.visited += 1
            if search.tracing:
                note_node(search, VISIT, node)
            unlink(cache, node)
            leave_frontier(search, node)
            if node == search.goal:
                best = here.g + here.h
                if bands.buckets:
                    break
            if loosened(here.g + here.h) >= best:
                if search.tracing:
                    note_node(search, LEAVE, node)
                continue
            if not begin_expansion(search, node):
                return STOPPED
            for child in relax(search, node):
                if cache[child].open:
                    unlink(cache, child)
                _file(search, bands, origin, band, child)
    return EXHAUSTED if best == never(best) else FOUND


@both_speeds
def _band_of(bands: Bands, origin: Cost, entry: Any) -> float:
    # The nudge keeps an f that lies on a boundary from being rounded into the band below.
    return (entry.g + entry.h - origin) * bands.per_cost + 1e-6


@both_speeds
def _file(search: Search, bands: Bands, origin: Cost, current: int, node: int) -> None:
    """Put a node in its band, or in the current one if its f is lower than that."""
    cache, entry = search.cache, search.cache[node]
    band = _band_of(bands, origin, entry)
    if band >= current + RING:
        entry.prev, entry.next, entry.open = node, node, True  # a list of its own
        push(search, entry.g + entry.h, 0, node)
        return
    slot = (int(band) if band > current else current) % RING
    head, bit = search.head + slot, 1 << slot % WORD
    if not search.occupied[slot // WORD] & bit:
        search.occupied[slot // WORD] |= bit
        cache[head].next = cache[head].prev = head
    link_after(cache, head if bands.buckets else cache[head].prev, node)


@both_speeds
def _next_band(search: Search, bands: Bands, origin: Cost, band: int) -> tuple[Cost, int]:
    """Move on to the lowest band with a node in it, and bring in what the ring now reaches."""
    cache, occupied, end = search.cache, search.occupied, band + RING
    while band < end:
        slot = band % RING
        bits = occupied[slot // WORD] >> slot % WORD
        if not bits & 1:
            band += lowest_bit(bits) if bits else WORD - slot % WORD
        elif cache[search.head + slot].next == search.head + slot:
            occupied[slot // WORD] ^= 1 << slot % WORD
        else:
            break

    ring_is_empty = band >= end
    while True:
        node = peek(search)
        if node < 0:
            break
        entry = cache[node]
        waits = entry.open and entry.prev == node  # or else it has been filed again since
        if waits and ring_is_empty:  # count the bands afresh from here
            origin, band, ring_is_empty = entry.g + entry.h, 0, False
        if waits and _band_of(bands, origin, entry) >= band + RING:
            break
        node = pop(search)[3]
        if waits:
            _file(search, bands, origin, band, node)
    return origin, band
