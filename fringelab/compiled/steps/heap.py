"""core/heap.py, compiled. It is tuned as far as Fringe's list is, since it is the baseline of every
timing. The order of the entries is total, so both heaps give the same answers.

An entry is three words that compare as one long number. Many of A*'s pops take a child that was
pushed a moment before, so row 0, the front, holds one entry outside the heap, which is never
sifted. It is in use only while it precedes all the others.
"""

from typing import Any

import numpy as np

from fringelab.compiled import compiled_form, inlined, node_at, precedes
from fringelab.compiled.failures import OutOfRoomError
from fringelab.compiled.steps.rounding import sort_word
from fringelab.core.heap import extract, has_key_below, insert, is_empty
from fringelab.core.records import IN_HEAP, AlgorithmError, Node
from fringelab.core.rounding import sort_key
from fringelab.core.space import Cost

Entry = tuple[np.uint64, np.uint64, np.uint64]
ENTRY = np.dtype([("key", "u8"), ("tie", "u8"), ("rest", "u8")], align=True)
ONE, HALF, MIDDLE = np.uint64(1), np.uint64(32), np.uint64(2**63)


@inlined
def _read(heap: np.ndarray, row: int | np.uint64) -> Entry:
    return heap[row].key, heap[row].tie, heap[row].rest


@inlined
def _write(heap: np.ndarray, row: int | np.uint64, entry: Entry) -> None:
    heap[row].key, heap[row].tie, heap[row].rest = entry


@inlined
def _sift_up(heap: np.ndarray, hole: np.uint64, entry: Entry) -> None:
    while hole > ONE and precedes(entry, _read(heap, hole >> ONE)):
        _write(heap, hole, _read(heap, hole >> ONE))
        hole >>= ONE
    _write(heap, hole, entry)


@compiled_form(insert)
def _insert(s: Any, node: Any, key: Cost, by_g: int, by_age: int) -> None:
    heap, count = s.heap, s.count
    count._tickets += 1
    ticket = node._ticket = np.uint32(2**31 + by_age * count._tickets)
    tie = np.uint64(by_g * sort_key(node.g)) ^ MIDDLE
    entry: Any = sort_word(key), tie, np.uint64(ticket) << HALF | node._number
    if count._front:
        front = _read(heap, 0)
        if precedes(entry, front):
            _write(heap, 0, entry)
            entry = front
    elif count._heap_size == 0 or precedes(entry, _read(heap, 1)):
        _write(heap, 0, entry)
        count._front = True
        return
    count._heap_size += 1
    if count._heap_size == len(heap):
        raise OutOfRoomError("heap")
    _sift_up(heap, np.uint64(count._heap_size), entry)


@compiled_form(extract)
def _extract(s: Any) -> tuple[Node, bool]:
    heap, count = s.heap, s.count
    word = heap[0 if count._front else 1].rest
    if count._front:
        count._front = False
    elif not count._heap_size:
        raise AlgorithmError("the heap is empty")
    else:
        # Sink the hole to a leaf with one comparison a level; the last entry fills it.
        size = np.uint64(count._heap_size)
        count._heap_size -= 1
        hole, child = ONE, ONE + ONE
        while child < size:
            child += np.uint64(precedes(_read(heap, child + ONE), _read(heap, child)))
            _write(heap, hole, _read(heap, child))
            hole, child = child, child + child
        _sift_up(heap, hole, _read(heap, size))
    node = node_at(s.nodes, word)
    return node, node._ticket == word >> HALF and node._place == IN_HEAP


compiled_form(is_empty)(lambda s: not s.count._front | s.count._heap_size)
compiled_form(has_key_below)(lambda s, key: s.heap[1 - s.count._front].key < sort_word(key))
