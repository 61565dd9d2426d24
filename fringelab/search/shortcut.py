"""`relax` for the commonest live search: a simple networkx graph, and no trace.

In Python, the calls that `relax` and `improve` make for each edge cost more than all the rest of
a search. This does what they do, in one piece; the property tests hold it to their counters.
"""

from collections.abc import Callable
from math import inf
from typing import Any

from fringelab.heuristics.choice import checked_estimate
from fringelab.search.rounding import is_rounding
from fringelab.search.state import Entry, Search
from fringelab.spaces import Node
from fringelab.spaces.weights import LARGEST_COST, SMALL_INTEGER, Weights


def shortcut(
    search: Search, heuristic: Any, target: Node, has_cutoff: bool
) -> Callable[[int], list[int]]:
    count, cache, stamp = search.count, search.cache, search.stamp
    entries, labels = search.space.entries, search.space.labels
    weights: Weights = search.space.source
    adjacency, weight, default = weights.graph._adj, weights.weight, weights.default
    known, reals = entries.get, not weights.whole_only
    both_ways = not weights.graph.is_directed()

    def relax(node: int) -> list[int]:
        nonlocal default, both_ways
        label, here = labels[node], cache[node].g
        edges, children = adjacency[label], []
        count.generated += len(edges)
        for child, data in edges.items():
            entry = known(child)
            if entry is not None and entry.expanded and entry.g < here and both_ways:
                continue  # no edge could improve it, and this one was checked from its other end
            cost = data.get(weight, default)
            if not (
                (type(cost) is int and cost >= 0 and cost < SMALL_INTEGER)
                or (type(cost) is float and 0.0 <= cost <= LARGEST_COST and reals)
            ):
                cost, default = weights.cost(label, child, data), weights.default
                if cost is None:
                    count.generated -= 1
                    both_ways = False
                    continue
            g = here + cost
            if entry is None or not entry.stamp:
                h = heuristic(child, target) if heuristic is not None else 0
                if not ((type(h) is int and h >= 0) or (type(h) is float and 0.0 <= h < inf)):
                    h = checked_estimate(h, child, target)
                    if h == inf:
                        continue
                if has_cutoff and g + h > search.cutoff:
                    count.pruned = True
                    continue
                if entry is None:
                    entry = entries[child] = Entry()
                    entry.number = len(labels)
                    labels.append(child)
                    cache.append(entry)
                entry.stamp, entry.h = stamp, h
                entry.open = entry.expanded = False
                count.frontier += 1
            elif g >= entry.g or (type(entry.g - g) is float and is_rounding(g, entry.g)):
                continue
            elif not entry.open:
                if not search.reopens:
                    continue
                count.frontier += 1
            entry.g, entry.parent = g, node
            children.append(entry.number)
        return children

    return relax
