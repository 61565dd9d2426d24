"""The binary heap: least key first, then higher g, then first come.

Interpreted, it is `heapq`. Compiled, it is tuned as far as Fringe's list is, since it is the
baseline of every timing. The order is total, so both give the same answers.
"""

import heapq
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from fringelab.jit import both_speeds, compiled_form
from fringelab.search.rounding import sort_key
from fringelab.search.state import OutOfRoomError, Search
from fringelab.spaces import Cost


def push(search: Search, key: Cost, g: Cost, node: int) -> int:
    """Add a node, and return a ticket that tells this place in the heap from its older ones."""
    count = search.count
    ticket = count.tickets = count.tickets + 1
    if type(key) is not int or type(g) is not int:
        key, g = sort_key(key), sort_key(g)
    heapq.heappush(search.heap, (key, -g, ticket, node))
    return ticket


def pop(search: Search) -> tuple[int, int]:
    """Remove the first place, and return its ticket and node."""
    return heapq.heappop(search.heap)[2:]


def peek(search: Search) -> int:
    """The first node, or -1 if there is none."""
    return search.heap[0][3] if search.heap else -1


# Compiled, a place is a row of three words that compare as one long number. The heap starts at
# row 1. Row 0, the front, may hold one place that precedes them all: about half of A*'s pops
# take a child that was pushed a moment before, and those are never sifted.

PLACE = np.dtype([("key", "i8"), ("tie", "i8"), ("rest", "i8")], align=True)
ONE = np.uint64(1)


@intrinsic
def _precedes(typing_context: Any, a: Any, b: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide = ir.IntType(192)  # one chain of subtractions, with no branch to mispredict
        numbers = []
        for place in arguments:
            number = wide(0)
            for word in cgutils.unpack_tuple(builder, place):
                number = builder.or_(builder.shl(number, wide(64)), builder.zext(word, wide))
            numbers.append(number)
        return builder.icmp_unsigned("<", *numbers)

    return types.boolean(a, b), generate


@both_speeds
def _read(heap: Any, row: Any) -> Any:
    return heap[row].key, heap[row].tie, heap[row].rest


@both_speeds
def _write(heap: Any, row: Any, place: Any) -> None:
    heap[row].key, heap[row].tie, heap[row].rest = place


@both_speeds
def _sift_up(heap: Any, hole: Any, place: Any) -> None:
    while hole > ONE and _precedes(place, _read(heap, hole >> ONE)):
        _write(heap, hole, _read(heap, hole >> ONE))
        hole >>= ONE
    _write(heap, hole, place)


@compiled_form(push)
def _push(search: Any, key: Any, g: Any, node: Any) -> Any:
    def compiled(search: Any, key: Any, g: Any, node: Any) -> Any:
        heap, count = search.heap, search.count
        count.tickets += 1
        ticket = np.uint32(count.tickets)
        place = np.int64(sort_key(key)), ~np.int64(sort_key(g)), np.int64(ticket) << 32 | node
        if count.heap_has_front:
            front = _read(heap, 0)
            if _precedes(place, front):
                _write(heap, 0, place)
                place = front
        elif count.heap_size == 0 or _precedes(place, _read(heap, 1)):
            _write(heap, 0, place)
            count.heap_has_front = True
            return ticket
        count.heap_size += 1
        if count.heap_size == len(heap):
            raise OutOfRoomError("heap")
        _sift_up(heap, np.uint64(count.heap_size), place)
        return ticket

    return compiled


@compiled_form(pop)
def _pop(search: Any) -> Any:
    def compiled(search: Any) -> Any:
        heap, count = search.heap, search.count
        word = heap[0 if count.heap_has_front else 1].rest
        if count.heap_has_front:
            count.heap_has_front = False
        else:
            # Sink the hole to a leaf with one comparison a level; the last place fills it.
            size = np.uint64(count.heap_size)
            count.heap_size -= 1
            hole, child = ONE, ONE + ONE
            while child < size:
                child += np.uint64(_precedes(_read(heap, child + ONE), _read(heap, child)))
                _write(heap, hole, _read(heap, child))
                hole, child = child, child + child
            _sift_up(heap, hole, _read(heap, size))
        return np.uint32(word >> 32), np.uint32(word)

    return compiled


@compiled_form(peek)
def _peek(search: Any) -> Any:
    def compiled(search: Any) -> Any:
        if search.count.heap_has_front or search.count.heap_size:
            return search.heap[0 if search.count.heap_has_front else 1].rest & 0xFFFFFFFF
        return -1

    return compiled
