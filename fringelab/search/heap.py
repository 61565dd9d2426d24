"""The binary heap: least key first, then higher g, then first come.

Interpreted, it is `heapq`. Compiled, it is tuned as far as Fringe's list is, since it is the
baseline of every timing. The order is total, so both give the same answers.

Many of A*'s pops take a child that was pushed a moment before. So one place, the front, is held
outside the heap, and such a child is never sifted.
"""

from heapq import heappop, heappush, heappushpop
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
    place, front = (key, -g, ticket, node), count.front
    if not front:
        count.front = place
    elif place < front:
        count.front = place
        heappush(search.heap, front)
    else:
        heappush(search.heap, place)
    return ticket


def pop(search: Search) -> tuple[Any, Any, int, int]:
    """Remove the first place. It ends with its ticket and node."""
    count = search.count
    front = count.front
    if not front:
        return heappop(search.heap)
    count.front = 0
    return heappushpop(search.heap, front)


def peek(search: Search) -> int:
    """The first node, or -1 if there is none."""
    places = [place for place in (search.count.front, *search.heap[:1]) if place]
    return min(places)[3] if places else -1


# Compiled, a place is three words that compare as one long number. Row 0 is the front, which is
# in use only while it precedes all the others, and the heap starts at row 1.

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
        if count.front:
            front = _read(heap, 0)
            if _precedes(place, front):
                _write(heap, 0, place)
                place = front
        elif count.heap_size == 0 or _precedes(place, _read(heap, 1)):
            _write(heap, 0, place)
            count.front = True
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
        word = heap[0 if count.front else 1].rest
        if count.front:
            count.front = False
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
        return 0, 0, np.uint32(word >> 32), np.uint32(word)

    return compiled


@compiled_form(peek)
def _peek(search: Any) -> Any:
    def compiled(search: Any) -> Any:
        if search.count.front or search.count.heap_size:
            return search.heap[0 if search.count.front else 1].rest & 0xFFFFFFFF
        return -1

    return compiled
