"""From a state to its node.

Interpreted, the table is a dict. Compiled, a grid or a graph has a row for each state. Any other
space, and any search that keeps a node for each path, hands out rows as it goes, and finds them
through a hash table with linear probing.
"""

import math
from typing import Any

import numpy as np

from fringelab.engine.records import PATH, TABLE, Node, OutOfRoomError, Search
from fringelab.jit import both_speeds, by_type, node_at

FIRST_SLOTS = 1024


def node_for(s: Search, state: Any) -> Node:
    """The state's node, whose stamp says whether the search has reached it."""
    return s.nodes.get(state) or new_node(s, state)


def new_node(s: Search, state: Any) -> Node:
    node = Node()
    node._state, node._stamp, node.g = state, 0, math.inf
    if s.memory == TABLE or (s.memory == PATH and s.space.checks_cycles):
        s.nodes[state] = node
    return node


def forget(s: Search, node: Node) -> None:
    """Give up the node that `node_for` made last, of those that are left."""
    s.nodes.pop(node._state, None)


def exchange(s: Search, state: Any, node: Node) -> Node:
    """In a tree search: make `node` stand for the state, and return the one that did, if any."""
    former, s.slots[state] = s.slots.get(state, node), node
    return former


def _has_a_row_for_each_state(s: Any) -> bool:
    return "_state" not in s[s.fields.index("nodes")].dtype.fields


@by_type(node_for)
def _node_for(s: Any, state: Any) -> Any:
    def by_hash(s: Any, state: Any) -> Any:
        count, slot = s.count, np.uint64(0)
        if s.memory == TABLE:
            slot = _slot(s, state)
            if s.slots[slot]:
                return node_at(s.nodes, s.slots[slot])
        if count.rows == len(s.nodes):
            raise OutOfRoomError("rows")
        node = node_at(s.nodes, count.rows)
        node._state, node._stamp = state, 0
        count.rows += 1
        if s.memory == TABLE:
            s.slots[slot] = node._number
        if s.memory != PATH and 3 * count.rows > 2 * count.mask:
            _enlarge(s)
        return node

    return (lambda s, state: node_at(s.nodes, state)) if _has_a_row_for_each_state(s) else by_hash


@by_type(forget)
def _forget(s: Any, node: Any) -> Any:
    def unstamp(s: Any, node: Any) -> None:
        node._stamp = 0

    def hand_back(s: Any, node: Any) -> None:
        s.count.rows = node._number

    return unstamp if _has_a_row_for_each_state(s) else hand_back


@by_type(exchange)
def _exchange(s: Any, state: Any, node: Any) -> Any:
    def by_hash(s: Any, state: Any, node: Any) -> Any:
        slot = _slot(s, state)
        former, s.slots[slot] = s.slots[slot], node._number
        return node_at(s.nodes, former) if former else node

    return (lambda s, state, node: node) if _has_a_row_for_each_state(s) else by_hash


@both_speeds
def _slot(s: Any, state: Any) -> Any:
    """The slot that holds the state's row, or else the empty one that would."""
    mask, bits = np.uint64(s.count.mask), np.uint64(state)
    slot = (bits ^ bits >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32) & mask
    while s.slots[slot] and node_at(s.nodes, s.slots[slot])._state != state:
        slot = (slot + np.uint64(1)) & mask
    return slot


@both_speeds
def _enlarge(s: Any) -> None:
    """Each search starts with a small table, so that its time does not depend on earlier ones."""
    s.count.mask = 2 * s.count.mask + 1
    for slot in range(s.count.mask + 1):
        s.slots[slot] = 0
    for row in range(s.start._number, s.count.rows):
        node = node_at(s.nodes, row)
        if s.memory == TABLE or (node._stamp and node.expanded):
            s.slots[_slot(s, node._state)] = row
