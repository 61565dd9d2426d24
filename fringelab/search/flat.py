"""Fringe and A* on a simple live graph, with every helper written out in place.

This is for speed alone: to learn the algorithms, read `fringe_loop` and `best_first_loop`.
Interpreted, those pay so much for their calls and node numbers that A* is slower than networkx's.
The two searches here share every line but those that keep the frontier, so that they are tuned
alike, and the tests hold both to the loops' paths and counters.
"""

import time
from heapq import heappop, heappush
from math import inf
from typing import Any

import networkx as nx

from fringelab.heuristics.choice import checked_estimate
from fringelab.heuristics.heuristic import Heuristic
from fringelab.jit import poll
from fringelab.search.interpreted import Outcome
from fringelab.search.methods import ASTAR, DIJKSTRA, FRINGE, Method
from fringelab.search.rounding import SAFE_INTEGER, is_rounding, loosened, sort_key
from fringelab.search.state import EXHAUSTED, FOUND, STOPPED, Tally
from fringelab.spaces import Cost, Node, Space, Weight
from fringelab.spaces.prepared import Prepared
from fringelab.spaces.weights import LARGEST_COST, SMALL_INTEGER, Weights


class _Entry:
    """As `state.Entry`, but it refers to other entries themselves, not to their numbers."""

    __slots__ = ("g", "h", "key", "label", "next", "open", "parent", "prev", "ticket")
    label: Node
    open: bool  # true until it is expanded, and again if it is reopened
    h: Cost | None  # None until it is reached


def _unreached(label: Node) -> Any:
    entry = _Entry()
    entry.label, entry.open, entry.h = label, True, None
    return entry


_NEW = _unreached(None)  # stands for every node that has no entry


def can_run(method: Method, space: Space, weight: Weight) -> bool:
    is_live = not isinstance(space, Prepared)
    return is_live and method in (FRINGE, ASTAR, DIJKSTRA) and Weights(space, weight).plain


def run(
    method: Method,
    graph: nx.Graph,
    source: Node,
    target: Node,
    heuristic: Any,
    weight: Weight,
    cutoff: Cost | None,
    max_expansions: int,
) -> Outcome | None:
    """What `interpreted.run` returns, or None where it takes that to keep large integers exact."""
    if isinstance(heuristic, Heuristic):
        heuristic(source, target)  # compile it and make its table outside the timing
    fringe, weights, count = method == FRINGE, Weights(graph, weight), Tally()
    cutoff = None if cutoff is None else loosened(cutoff)
    entries = {target: _unreached(target), source: _unreached(source)}
    start, goal = entries[source], entries[target]

    started = time.perf_counter_ns()
    h = 0 if heuristic is None else checked_estimate(heuristic(source, target), source, target)
    if h == inf or (cutoff is not None and h > cutoff):
        count.outcome, count.pruned = EXHAUSTED, h != inf
        return count, inf, None, None
    start.g, start.h, start.parent = 0, h, None
    count.outcome = _search(
        fringe, weights, heuristic, entries, start, goal, cutoff, max_expansions, count
    )
    path, entry = [], goal if count.outcome == FOUND else None
    while entry:
        path.append(entry.label)
        entry = entry.parent
    count.nanoseconds = time.perf_counter_ns() - started

    if fringe:
        for entry in entries.values():  # without these cycles, the memory is freed at once
            entry.prev = entry.next = None
    if not path:
        return count, inf, None, None
    path.reverse()
    count.length = len(path)
    if heuristic is not None and type(goal.g) is int and goal.g > SAFE_INTEGER:
        return None
    return count, goal.g, path, None


def _search(
    fringe: bool,
    weights: Weights,
    heuristic: Any,
    entries: dict[Node, Any],
    start: Any,
    goal: Any,
    cutoff: Cost | None,
    max_expansions: int,
    count: Tally,
) -> int:
    """Fill in `entries` and `count`, and return how the search ended."""
    adjacency, weight, default = weights.graph._adj, weights.weight, weights.default
    known, target, both_ways = entries.get, goal.label, not weights.graph.is_directed()
    waits = expanded = generated = next_check = tickets = start.ticket = 0
    frontier = peak = count.iterations = 1
    highest, limit, fmin, outcome = start.h, loosened(start.h), inf, EXHAUSTED
    reopened: list[Any] = []
    # A*'s queue has the order of `heap.py`. Only nodes with keys up to `top` are in a heap. The
    # rest wait in a list for each key, and those that get cheaper meanwhile are never sifted.
    top = start.h
    now: list[Any] = [(top, 0, start.ticket, start)]
    later: dict[Cost, list[Any]] = {}
    keys: list[Cost] = []  # a heap of the keys of `later`
    head: Any = _Entry()
    if fringe:
        head.next = head.prev = here = start
        start.next = start.prev = head

    while frontier:
        # Choose a node.
        if fringe:
            while here is not head:
                f = here.g + here.h
                if f <= limit:
                    break
                waits += 1
                if f < fmin:
                    fmin = f
                here = here.next
            else:
                count.iterations += 1
                count.visited_earlier, count.expanded_earlier = waits + expanded, expanded
                here, limit, fmin = head.next, loosened(fmin), inf
                continue
            left = here
        else:
            while not now:
                top = heappop(keys)
                for child in later.pop(top):
                    if child.key == top:  # or else it has been reached more cheaply since
                        child.key, g = None, child.g
                        tie = -g if type(g) is int else -sort_key(g)
                        heappush(now, (top, tie, child.ticket, child))
            _, _, ticket, here = heappop(now)
            if ticket != here.ticket:
                continue
            f = here.g + here.h
            if f > highest and f > limit:  # the first test is quicker, as `limit` is a float
                count.iterations += 1
                count.visited_earlier, count.expanded_earlier = waits + expanded, expanded
                highest, limit = f, loosened(f)

        if here is goal:
            outcome = FOUND
            break
        if expanded == next_check:
            if expanded == max_expansions:
                outcome = STOPPED
                break
            next_check = min(expanded + 1024, max_expansions)
            poll()
        expanded += 1
        here.open = False
        if frontier > peak:
            peak = frontier
        frontier -= 1

        # Relax its edges.
        edges, so_far = adjacency[here.label], here.g
        generated += len(edges)
        for label, data in edges.items():
            child = known(label, _NEW)
            if not child.open and child.g < so_far and both_ways:
                continue  # no edge could improve it, and this one was checked from its other end
            cost = data.get(weight, default)
            if not (
                (type(cost) is int and cost >= 0 and cost < SMALL_INTEGER)
                or (type(cost) is float and 0.0 <= cost <= LARGEST_COST)
            ):
                cost, default = weights.cost(here.label, label, data), weights.default
                if cost is None:
                    generated, both_ways = generated - 1, False
                    continue
            g, h = so_far + cost, child.h
            if h is None:
                h = heuristic(label, target) if heuristic is not None else 0
                if not ((type(h) is int and h >= 0) or (type(h) is float and 0.0 <= h < inf)):
                    h = checked_estimate(h, label, target)
                    if h == inf:
                        continue
                if cutoff is not None and g + h > cutoff:
                    count.pruned = True
                    continue
                if child is _NEW:
                    child = entries[label] = _Entry()
                    child.label, child.open = label, True
                child.h = h
                frontier += 1
            elif g >= child.g or (type(child.g - g) is float and is_rounding(g, child.g)):
                continue
            elif not child.open:
                frontier += 1
                child.open = True
                reopened.append(child)
            elif fringe:
                child.prev.next, child.next.prev = child.next, child.prev
            child.g, child.parent = g, here

            # Put the child on the frontier.
            if fringe:
                child.prev, child.next = left, left.next
                left.next = child.next.prev = child
                left = child
                continue
            key = g + h
            if type(key) is not int:
                key = sort_key(key)
            child.key = key
            child.ticket = tickets = tickets + 1
            if key <= top:
                heappush(now, (key, -g if type(g) is int else -sort_key(g), tickets, child))
            elif key in later:
                later[key].append(child)
            else:
                later[key] = [child]
                heappush(keys, key)

        if fringe:
            here.prev.next, here.next.prev = here.next, here.prev
            here = here.next

    count.visited = waits + expanded + (outcome != EXHAUSTED)
    count.expanded, count.generated = expanded, generated
    count.reexpanded = len(reopened) - sum(entry.open for entry in set(reopened))
    count.frontier, count.peak_frontier = frontier, peak
    return outcome
