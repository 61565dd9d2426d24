"""core/children.py, compiled: the edges come one at a time from the space's rules.

Most edges lead to a node that has been reached as cheaply already. Passing over those is the
bulk of a search's work, so it happens here, as close to the edges as it can.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from fringelab import kit
from fringelab.compiled import Type, by_type, compiled_form, compiled_iterator, inlined, is_integer
from fringelab.core.children import (
    Cursor,
    begin_expansion,
    edges_of,
    estimate,
    first_neighbour,
    improve,
    next_edge,
    next_neighbour,
    node_for,
    unreached,
)
from fringelab.core.frontier import NOT_A_NODE
from fringelab.core.records import NO_NODE, WHOLE_INFINITY, AlgorithmError, Node, Search


@inlined
def first_improved(s: Search, node: Node) -> Cursor:
    return node._state, begin_expansion(s, node)


@inlined
def next_improved(s: Search, node: Node, cursor: Cursor) -> tuple[bool, Node, Cursor]:
    """One step of `improved`: is there another child, which, and how far it has come."""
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


compiled_iterator(kit.expand, first_improved, next_improved)
compiled_iterator(kit.neighbours, first_neighbour, next_neighbour)
compiled_form(estimate)(lambda s, state: s.heuristic.estimate(state, s.goal))


@compiled_form(edges_of)
def _edges_of(s: Any, node: Node) -> np.uint32:
    if node._place & NO_NODE:
        raise AlgorithmError(NOT_A_NODE)
    return s.space.first_edge(node._state, node._parent._state, s.goal)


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


@by_type(unreached)
def _unreached(s: Type, g: Type) -> Callable[..., object]:
    value = WHOLE_INFINITY if is_integer(g) else math.inf
    return lambda s, g: value
