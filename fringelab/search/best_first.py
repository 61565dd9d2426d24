"""Best-first search: A*, Dijkstra, greedy and weighted A* differ only in their evaluation.

An edit here does not reach `flat.py`, which serves single calls of `astar` and `dijkstra` on simple
live graphs.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from fringelab.heuristics.forms import estimate
from fringelab.jit import both_speeds, compiled_form
from fringelab.search.heap import pop, push
from fringelab.search.relax import relax
from fringelab.search.rounding import loosened
from fringelab.search.state import (
    ADD,
    EXHAUSTED,
    FOUND,
    STOPPED,
    VISIT,
    OutOfRoomError,
    Search,
    begin_expansion,
    begin_iteration,
    leave_frontier,
    note,
    note_node,
    prune,
)
from fringelab.spaces import Cost
from fringelab.spaces.edges import all_edges, take_edge


class Evaluation(NamedTuple):
    """g_weight * g + h_weight * h, unless there is a `function` (which cannot be compiled)."""

    g_weight: Cost
    h_weight: Cost
    eager: bool = False
    function: Callable[[Any, Cost, Cost], Cost] | None = None


def evaluate(search: Search, order: Evaluation, node: int, g: Cost, h: Cost) -> Cost:
    if order.function:
        return order.function(search.space.labels[node], g, h)
    return order.g_weight * g + order.h_weight * h


@compiled_form(evaluate)
def _evaluate(search: Any, order: Any, node: Any, g: Any, h: Any) -> Any:
    return lambda search, order, node, g, h: order.g_weight * g + order.h_weight * h


@both_speeds
def best_first_loop(search: Search, order: Evaluation) -> int:
    """Always expand the open node that evaluates lowest."""
    cache, count = search.cache, search.count
    a, b, eager, custom = order  # `evaluate` is a * g + b * h, spelt out below to save the calls
    first = cache[search.start]
    highest = evaluate(search, order, search.start, first.g, first.h)
    first.ticket, first.open = push(search, highest, first.g, search.start), True
    begin_iteration(search, highest)
    highest = loosened(highest)

    while count.frontier:
        _, _, ticket, node = pop(search)
        here = cache[node]
        if ticket != here.ticket:  # the node was pushed again since, at a lower cost
            continue
        value = evaluate(search, order, node, here.g, here.h) if custom else a * here.g + b * here.h
        if value > highest:
            begin_iteration(search, value)
            highest = loosened(value)
        count.visited += 1
        if search.tracing:
            note_node(search, VISIT, node)
        if node == search.goal:
            return FOUND
        if not begin_expansion(search, node):
            return STOPPED
        leave_frontier(search, node)
        for child in relax(search, node):
            there = cache[child]
            g, h = there.g, there.h
            f = evaluate(search, order, child, g, h) if custom else a * g + b * h
            there.ticket, there.open = push(search, f, g, child), True
            if eager and h < here.h:  # descend now; the parent waits just behind
                here.ticket, here.open = push(search, value, here.g, node), True
                count.frontier += 1
                if search.tracing:
                    note_node(search, ADD, node)
                break
    return EXHAUSTED


@both_speeds
def tree_search_loop(search: Search, order: Evaluation) -> int:
    """Best-first with no closed list. Each path is an item of its own, and cycles go unseen.

    The cache serves only to count re-expansions and to hand back the path.
    """
    cache, count, paths = search.cache, search.count, search.items
    first = cache[search.start]
    paths[0].node, paths[0].parent, paths[0].cost = search.start, 0, first.g
    size = 1
    highest = evaluate(search, order, search.start, first.g, first.h)
    push(search, highest, first.g, 0)
    begin_iteration(search, highest)

    while count.frontier:
        path = pop(search)[3]
        node = paths[path].node
        here = cache[node]
        here.g, here.parent = paths[path].cost, paths[paths[path].parent].node
        value = evaluate(search, order, node, here.g, here.h)
        if value > loosened(highest):
            begin_iteration(search, value)
            highest = value
        count.visited += 1
        if search.tracing:
            note_node(search, VISIT, node)
        if node == search.goal:
            while path:  # nearer the start overwrites further on, which drops any cycle
                cache[paths[path].node].parent = paths[paths[path].parent].node
                path = paths[path].parent
            return FOUND
        if not begin_expansion(search, node):
            return STOPPED
        leave_frontier(search, node)
        edges = all_edges(search.space, node)
        while edges:
            child, cost, edges = take_edge(search.space, node, edges)
            count.generated += 1
            there, g = cache[child], here.g + cost
            if there.stamp != search.stamp:
                there.h = estimate(search.heuristic, child, search.goal)
                there.stamp, there.expanded = search.stamp, False
            if g + there.h > search.cutoff:
                prune(search, g + there.h)
                continue
            if size == search.room:
                raise OutOfRoomError("items")
            paths[size].node, paths[size].parent, paths[size].cost = child, path, g
            push(search, evaluate(search, order, child, g, there.h), g, size)
            size += 1
            count.frontier += 1
            if search.tracing:
                note(search, ADD, child, node, g, g + there.h)
    return EXHAUSTED
