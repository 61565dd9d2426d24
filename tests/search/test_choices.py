"""Ties, reopening, and the searches that keep their frontier in buckets."""

import heapq
import itertools
from functools import partial

import networkx as nx
import numpy as np
import pytest
from helpers import graph, tabulated
from hypothesis import given
from strategies import problems

import fringelab as fl
from fringelab import heuristics

GRID = fl.generate.obstacles(25, 25, 0.25, moves="octiles")
PAIRS = fl.sample_pairs(GRID, 15)
TIES = {
    "high_g": lambda g, age: (-g, age),
    "low_g": lambda g, age: (g, age),
    "fifo": lambda g, age: age,
    "lifo": lambda g, age: -age,
}


def textbook(source, target, factor, tie):
    """Weighted A* that never reopens a node: the order of its expansions."""
    h, ages, g, closed = heuristics.octile(GRID), itertools.count(1), {source: 0}, {}
    heap = [(0, tie(0, 0), 0, source)]
    while (entry := heapq.heappop(heap))[-1] != target:
        *_, cost, node = entry
        if cost == g[node]:
            closed[node] = None
            for child, step in GRID.successors(node):
                if child not in closed and cost + step < g.get(child, np.inf):
                    g[child] = cost + step
                    f = g[child] + factor * h(child, target)
                    heapq.heappush(heap, (f, tie(g[child], next(ages)), g[child], child))
    return list(closed)


@pytest.mark.parametrize("engine", [None, "interpreted"])
@pytest.mark.parametrize("ties", TIES)
def test_ties_and_closed_nodes_are_as_in_a_textbook(ties, engine):
    options = {"ties": ties, "engine": engine, "trace": True}
    for pair in PAIRS:
        assert fl.astar(GRID, *pair, **options).expansions == textbook(*pair, 1, TIES[ties])
        weighted = fl.best_first(GRID, *pair, evaluate=(1, 2), reopen=False, **options)
        assert weighted.expansions == textbook(*pair, 2, TIES[ties])


@pytest.mark.parametrize("search", [fl.astar, fl.fringe, fl.array_fringe, fl.bucket_astar])
def test_without_reopening_an_inconsistent_heuristic_costs_and_compare_knows(search):
    frozen = fl.freeze(graph("sa 1, ab 1, sb 4, bt 5"))
    h = tabulated(frozen, {"a": 6})
    assert [search(frozen, "s", "t", h, reopen=reopen).cost for reopen in (True, False)] == [7, 9]
    rough = heuristics.noisy(heuristics.perfect(GRID), 1)
    runs = fl.compare(GRID, PAIRS, partial(search, reopen=False), rough, repeats=1)
    assert runs.suboptimality.max() > 0 and not runs.reexpanded.any()


@given(problem=problems(60))
def test_bucket_astar_is_astar_with_ties_to_the_newest_whatever_f_does(problem):
    space, _, source, target, h = problem
    for factor in (1, 1.5, 2) if space.unit else ():
        ours, heap = (
            search(space, source, target, heuristics.weighted(h, factor))
            for search in (fl.bucket_astar, partial(fl.astar, ties="lifo"))
        )
        assert (ours.path, ours.counters) == (heap.path, heap.counters)


def test_bucket_astar_takes_the_lowest_f_when_f_falls_further_than_its_ring_reaches():
    grid = fl.generate.caves(120, 120, moves=fl.Moves(100, 141, "cut"))
    algorithms = {"buckets": "bucket_astar", "heap": partial(fl.astar, ties="lifo")}
    h = heuristics.weighted(heuristics.octile(grid), 2)
    runs = fl.compare(grid, fl.sample_pairs(grid, 30), algorithms, h, repeats=1)
    assert runs.expanded[::2].tolist() == runs.expanded[1::2].tolist()
    assert runs.suboptimality.mean() < 0.1


def test_banded_fringe_goes_straight_across_open_ground():
    grid = fl.Grid(np.ones((200, 200), bool))
    assert fl.banded_fringe(grid, (0, 0), (199, 100)).counters.expanded == 199


def test_stored_counts_the_table_as_well_as_the_frontier():
    for search in (fl.astar, fl.fringe, fl.me_ida_star):
        result = search(GRID, *PAIRS[0], trace=True)
        reached = nx.node_boundary(GRID.to_networkx(), result.expansions) | set(result.expansions)
        met = set(result.trace.node)
        assert result.counters.peak_frontier < result.counters.stored == len(met)
        assert met == reached or search is fl.me_ida_star  # which stops among a node's children
