"""Reaching a node's children: all at once, or one at a time for a depth-first search.

Most edges lead to a node that has been reached as cheaply already. Passing over those is the
bulk of a search's work, so it happens here, as close to the edges as each speed can get.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from fringelab.compiled import Type, both_speeds, by_type, compiled_form, is_integer
from fringelab.core import records
from fringelab.core.events import EXPAND
from fringelab.core.frontier import NOT_A_NODE, measure
from fringelab.core.limits import check_limits, check_time, stop
from fringelab.core.records import NOWHERE, PATH, TREE, WHOLE_INFINITY, Edges, Node, Search
from fringelab.core.rounding import is_rounding, loosened
from fringelab.core.table import delete_last, exchange, new_node, node_for
from fringelab.core.trace import note
from fringelab.heuristics.values import checked_estimate
from fringelab.spaces import Cost, Label

# How far a loop is through a node's edges. It has the state, since the node may get forgotten.
Cursor = tuple[Label, Edges]
LOOKS_BETWEEN_CHECKS = 32


def first_edge(s: Search, node: Node) -> Edges:
    """The edges that are left to try, which are false once there is none."""
    return iter(s.space.children(node._state, node._parent._state, s.goal))


def next_edge(s: Search, state: Label, edges: Edges) -> tuple[bool, Label, Cost, Edges]:
    """Whether there was another edge, its state and cost, and the edges that are left."""
    for child, cost in edges or ():
        return True, child, cost, edges
    return False, None, 0, None


def estimate(s: Search, state: Label) -> Cost:
    if s.heuristic is None:
        return 0
    h = s.heuristic(state, s.goal)
    if (type(h) is int and h >= 0) or (type(h) is float and h >= 0.0):
        return h
    return checked_estimate(h, state, s.goal)


compiled_form(first_edge)(
    lambda s, node: s.space.first_edge(node._state, node._parent._state, s.goal)
)
compiled_form(estimate)(lambda s, state: s.heuristic.estimate(state, s.goal))


@by_type(next_edge)
def _next_edge(s: Type, state: Type, edges: Type) -> Callable[..., object]:
    types = dict(zip(s.fields, s, strict=True))
    whole = is_integer(types["nodes"].dtype.typeof("g"))

    def by_users_rules(s: Any, state: Any, edges: Any) -> Any:
        found, child, cost, edges = s.space.next_edge(state, edges, s.goal)
        if found and not (child >= 0 and np.uint64(child) <= s.last_state):
            raise IndexError("the rules gave a node number that the space does not have")
        if found and not (0 <= cost < WHOLE_INFINITY and (not whole or cost % 1 == 0)):
            raise ValueError("the rules gave a cost that the space cannot have")
        return found, child, cost, edges

    if are_ours(types["space"].instance_class):
        return lambda s, state, edges: s.space.next_edge(state, edges, s.goal)
    return by_users_rules


def are_ours(rules: type) -> bool:
    return rules.__module__.startswith("fringelab.")


@both_speeds
def edges_of(s: Search, node: Node) -> Edges:
    if node._place & records.NO_NODE:
        raise records.AlgorithmError(NOT_A_NODE)
    return first_edge(s, node)


@both_speeds
def begin_expansion(s: Search, node: Node) -> Edges:
    """Count an expansion, and return the node's edges."""
    count, edges = s.count, edges_of(s, node)
    measure(s, node)
    if count.expanded == count._next_check:
        check_limits(s)
    count.expanded += 1
    if node.expanded:
        count.reexpanded += 1
    elif s.memory == TREE and exchange(s, node._state, node) != node:
        count._duplicates += 1
    node.expanded = True
    if s.tracing:
        note(s, EXPAND, node)
    return edges


@both_speeds
def prune(s: Search, f: Cost) -> bool:
    if f < s.infinity:  # an infinite h rules the node out whatever the cutoff
        s.count._pruned = True
    return False


@both_speeds
def store(s: Search, node: Node, h: Cost) -> None:
    """Count a node as reached."""
    if s.memory != PATH:  # or else it holds the frontier and no more
        if s.hashed and s.count.stored == s.max_stored:
            stop(s)
        s.count.stored += 1
    node._stamp, node._place, node.expanded, node.h = s.stamp, NOWHERE, False, h


@both_speeds
def improve(s: Search, node: Node, parent: Node, g: Cost) -> bool:
    """Record a way to a node that is new or had a higher g, unless it is of no use."""
    if node._stamp != s.stamp:
        if s.memory == TREE and g < 0:  # round a cycle, g has no bound
            raise records.CostsTooLargeError
        h = estimate(s, node._state)
        if g + h > s.cutoff:
            if g + h >= s.infinity == WHOLE_INFINITY:
                raise records.CostsTooLargeError
            return prune(s, g + h)
        store(s, node, h)
    elif is_rounding(g, node.g) or (not s.reopen and node.expanded and not node.open):
        return False
    elif g + node.h > s.cutoff:
        return prune(s, g + node.h)
    node.g, node._parent = g, parent
    return True


def improved(s: Search, node: Node, edges: Edges) -> Iterator[Node]:
    """Each child that `node` reaches more cheaply than was known, interpreted."""
    count, known, here = s.count, s.nodes.get, node.g
    for state, cost in edges or ():
        count.generated += 1
        child = known(state)
        if child is None:
            child = new_node(s, state)
        elif here + cost >= child.g:
            continue
        if improve(s, child, node, here + cost):
            yield child
    count._completed += 1


@both_speeds
def first_improved(s: Search, node: Node) -> Cursor:
    return node._state, begin_expansion(s, node)


@both_speeds
def next_improved(s: Search, node: Node, cursor: Cursor) -> tuple[bool, Node, Cursor]:
    """One step of `improved`, compiled: is there another child, which, and how far it has come."""
    own_state, edges = cursor
    here, looked = node.g, 0
    while edges:
        found, state, cost, edges = next_edge(s, own_state, edges)
        if found:
            looked += 1
            child = node_for(s, state)
            if child._stamp != s.stamp or here + cost < child.g:
                s.count.generated += looked
                looked = 0
                if improve(s, child, node, here + cost):
                    return True, child, (own_state, edges)
    s.count.generated += looked
    s.count._completed += 1
    return False, node, (own_state, edges)


@both_speeds
def first_neighbour(s: Search, node: Node) -> Cursor:
    s.count._looks += 1
    if s.count._looks % LOOKS_BETWEEN_CHECKS == 0:  # a loop need never count an expansion
        check_time(s)
    return node._state, edges_of(s, node)


@both_speeds
def next_neighbour(s: Search, node: Node, cursor: Cursor) -> tuple[bool, tuple[Node, Cost], Cursor]:
    own_state, edges = cursor
    while edges:
        found, state, cost, edges = next_edge(s, own_state, edges)
        if found:
            s.count.generated += 1
            child = node_for(s, state)
            if child._stamp != s.stamp:
                store(s, child, estimate(s, state))
                child.g, child._parent = unreached(s, node.g), node
                s.count._dead_ends += child.h >= s.infinity
            return True, (child, cost), (own_state, edges)
    return False, (node, node.g), (own_state, edges)


def unreached(s: Search, g: Cost) -> Cost:
    """An infinity of g's type."""
    return s.infinity


@by_type(unreached)
def _unreached(s: Type, g: Type) -> Callable[..., object]:
    value = WHOLE_INFINITY if is_integer(g) else math.inf
    return lambda s, g: value


@both_speeds
def enter(s: Search, node: Node, parent: Node, g: Cost) -> bool:
    """Step on to a node in a depth-first search, unless it is cut."""
    iteration = s.count.iterations & 0xFFFFFFFF
    if s.memory == PATH:  # any node that it knows is on the path
        if node._stamp == s.stamp:
            return False
        entered = improve(s, node, parent, g)
        if not entered:
            delete_last(s, node)
        return entered
    if node._stamp != s.stamp:
        if not improve(s, node, parent, g):
            return False
    elif node.open or g > loosened(node.g):  # it is on the path, or has been reached more cheaply
        return False
    elif node._iteration == iteration and loosened(g) >= node.g:  # or as cheaply, this time round
        return False
    node.g, node._parent, node._place, node._iteration = g, parent, NOWHERE, iteration
    return True


@both_speeds
def back_up(s: Search, node: Node) -> Node:
    if s.memory == PATH:
        delete_last(s, node)
    return node._parent
