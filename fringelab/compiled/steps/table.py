"""From a state to its node, compiled.

A grid or a graph has a row for each state. Any other space, and any search that keeps a node for
each path, hands out rows as it goes, and finds them through a hash table with linear probing.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from fringelab.compiled import Type, by_type, inlined, node_at
from fringelab.compiled.failures import OutOfRoomError
from fringelab.core.children import delete, delete_last, exchange, node_for
from fringelab.core.limits import check_time
from fringelab.core.records import PATH, TABLE, Node, Search

FIRST_SLOTS = 1024
BETWEEN_CHECKS = 2**14  # rows or slots, for a large table takes long to enlarge
ONE = np.uint64(1)


def _has_a_row_for_each_state(s: Type) -> bool:
    return "_state" not in s[s.fields.index("nodes")].dtype.fields


@by_type(node_for)
def _node_for(s: Type, state: Type) -> Callable[..., object]:
    def by_hash(s: Any, state: np.uint64) -> Node:
        count, slot = s.count, np.uint64(0)
        if s.memory == TABLE:
            slot = _slot(s, state)
            if s.slots[slot]:
                return node_at(s.nodes, s.slots[slot])
        if s.memory != PATH and count._free_row:
            node = node_at(s.nodes, count._free_row)
            count._free_row = node._ticket
        elif count._rows == len(s.nodes):
            raise OutOfRoomError("rows")
        else:
            node = node_at(s.nodes, count._rows)
            count._rows += 1
        node._state, node._stamp = state, 0
        if s.memory == TABLE:
            s.slots[slot] = node._number
        if s.memory != PATH and 3 * count._rows > 2 * count._mask:
            _enlarge(s)
        return node

    return (lambda s, state: node_at(s.nodes, state)) if _has_a_row_for_each_state(s) else by_hash


@by_type(delete_last)
def _delete_last(s: Type, node: Type) -> Callable[..., object]:
    def hand_back(s: Any, node: Any) -> None:
        s.count._rows = node._number

    return _unstamp if _has_a_row_for_each_state(s) else hand_back


@by_type(delete)
def _delete(s: Type, node: Type) -> Callable[..., object]:
    def free_row(s: Any, node: Any) -> None:
        slot = _slot(s, node._state)
        if s.slots[slot] == node._number:
            _empty(s, slot)
        node._ticket = s.count._free_row  # the free rows are chained through this field
        s.count._free_row = node._number

    return _unstamp if _has_a_row_for_each_state(s) else free_row


def _unstamp(s: Search, node: Node) -> None:
    node._stamp = 0


@by_type(exchange)
def _exchange(s: Type, state: Type, node: Type) -> Callable[..., object]:
    def by_hash(s: Any, state: np.uint64, node: Any) -> Node:
        slot = _slot(s, state)
        former, s.slots[slot] = s.slots[slot], node._number
        return node_at(s.nodes, former) if former else node

    return (lambda s, state, node: node) if _has_a_row_for_each_state(s) else by_hash


@inlined
def _home(s: Any, state: np.uint64) -> np.uint64:
    """The slot at which the probing for a state begins."""
    bits = np.uint64(state)
    mixed = (bits ^ bits >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15)
    return mixed >> np.uint64(32) & np.uint64(s.count._mask)


@inlined
def _slot(s: Any, state: np.uint64) -> np.uint64:
    """The slot that holds the state's row, or else the empty one that would."""
    slot, mask = _home(s, state), np.uint64(s.count._mask)
    while s.slots[slot] and node_at(s.nodes, s.slots[slot])._state != state:
        slot = (slot + ONE) & mask
    return slot


@inlined
def _empty(s: Any, hole: np.uint64) -> None:
    """Empty a slot, and move back any row that a probe would no longer find (Knuth's 6.4R)."""
    mask = np.uint64(s.count._mask)
    slot = (hole + ONE) & mask
    while s.slots[slot]:
        home = _home(s, node_at(s.nodes, s.slots[slot])._state)
        if (slot - home) & mask >= (slot - hole) & mask:
            s.slots[hole] = s.slots[slot]
            hole = slot
        slot = (slot + ONE) & mask
    s.slots[hole] = 0


@inlined
def _enlarge(s: Any) -> None:
    """Each search starts with a small table, so that its time does not depend on earlier ones."""
    s.count._mask = 2 * s.count._mask + 1
    slots, rows = s.count._mask + 1, s.count._rows
    for first in range(0, slots, BETWEEN_CHECKS):
        check_time(s)
        part = s.slots[first:slots][:BETWEEN_CHECKS]
        for slot in range(len(part)):
            part[slot] = 0
    # The table grows only when no row is free, so each of these is in use.
    for first in range(s.start._number, rows, BETWEEN_CHECKS):
        check_time(s)
        for row in range(first, min(first + BETWEEN_CHECKS, rows)):
            node = node_at(s.nodes, row)
            if s.memory == TABLE or (node._stamp and node.expanded):
                s.slots[_slot(s, node._state)] = row
