"""Searches of kinds that none of the built-in ones is."""

import math
from collections import deque

from fringelab.kit import *  # noqa: F403

# ruff: noqa: F405


@algorithm
def breadth_first(s):
    queue = deque([s.start])
    hold(s, s.start)
    while queue:
        node = queue.popleft()
        if not node.open:
            continue
        remove(s, node)
        visit(s, node)
        if is_goal(s, node):
            return node
        for child in expand(s, node):
            hold(s, child)
            queue.append(child)


@algorithm
def hill_climbing(s):
    node = s.start
    while node is not None:
        visit(s, node)
        if is_goal(s, node):
            return node
        children = [child for child in expand(s, node) if child.h < node.h]
        node = min(children, key=lambda child: child.h, default=None)


@algorithm(ties="high_g")
def anytime(s):
    best = s.infinity
    push(s, s.start, 0)
    while s.count.frontier:
        node = pop(s)
        visit(s, node)
        if is_goal(s, node):
            best = incumbent(s, node)
        elif node.f < best:
            for child in expand(s, node):
                push(s, child, child.g + 5 * child.h)


@algorithm(ties="high_g")
def partial_expansion(s):
    keys = {s.start: s.start.f}
    push(s, s.start, s.start.f)
    while s.count.frontier:
        node = pop(s)
        visit(s, node)
        if is_goal(s, node):
            return node
        next_key = math.inf
        for child in expand(s, node):
            if child.f <= keys[node] or child in keys:
                keys[child] = child.f
                push(s, child, child.f)
            else:
                next_key = min(next_key, child.f)
                forget(s, child)
        if next_key < math.inf:
            keys[node] = next_key
            push(s, node, next_key)


def rbfs_loop(s):
    def search(node, value, bound):
        remove(s, node)
        visit(s, node)
        if is_goal(s, node):
            return node, value
        values = {}
        for child in expand(s, node):
            hold(s, child)
            values[child] = max(child.f, value)
        while values and min(values.values()) <= bound and min(values.values()) < math.inf:
            best = min(values, key=values.get)
            second = min((v for child, v in values.items() if child != best), default=math.inf)
            goal, values[best] = search(best, values[best], min(bound, second))
            if goal:
                return goal, value
            hold(s, best)
        for child in values:
            forget(s, child)
        return None, min(values.values(), default=math.inf)

    hold(s, s.start)
    return search(s.start, s.start.f, math.inf)[0]


rbfs = algorithm(rbfs_loop, memory="tree", max_expansions=150)
rbfs_as_a_path = algorithm(rbfs_loop, memory="tree", frontier="path", max_expansions=150)

OWN = {
    "breadth_first": breadth_first,
    "hill_climbing": hill_climbing,
    "anytime": anytime,
    "partial_expansion": partial_expansion,
    "rbfs": rbfs,
    "rbfs_as_a_path": rbfs_as_a_path,
}
