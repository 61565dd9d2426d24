"""What a loop never counted is missing, and what it did count is the same in each run."""

import heapq

import networkx as nx
import pytest

import fringelab as fl
from fringelab.kit import algorithm, expand, is_goal, neighbours, pop, push

GRID = fl.generate.rooms(20, 20, moves="octiles")
PAIRS = fl.sample_pairs(GRID, 5)
LAST = {"iterations", "visited_last", "expanded_last"}


@algorithm
def by_neighbours(s):
    push(s, s.start, s.start.f)
    while s.count.frontier:
        node = pop(s)
        if is_goal(s, node):
            return node
        for child, cost in neighbours(s, node):
            if node.g + cost < child.g:
                child.g, child.parent = node.g + cost, node
                push(s, child, child.f)


@algorithm
def own_heap(s):
    heap, age = [(0, 0, s.start)], 0
    while heap:
        node = heapq.heappop(heap)[2]
        if is_goal(s, node):
            return node
        for child in expand(s, node):
            age += 1
            heapq.heappush(heap, (child.f, age, child))


@algorithm
def open_set(s):
    waiting = {s.start}
    while waiting:
        node = min(waiting, key=lambda each: each.f)
        waiting.remove(node)
        if is_goal(s, node):
            return node
        waiting.update(expand(s, node))


def unknown(counters):
    return {name for name, count in counters._asdict().items() if count is None}


@pytest.mark.parametrize(
    ("loop", "missing"),
    [
        (own_heap, {"visited", "peak_frontier", *LAST}),
        (by_neighbours, {"visited", "expanded", "reexpanded", *LAST}),
        (fl.astar, set()),
    ],
)
def test_it_is_missing_in_results_tables_and_totals(loop, missing):
    def twice(space, source, target):
        loop(space, source, target)
        return loop(space, source, target)

    assert unknown(loop(GRID, *PAIRS[0], engine="interpreted").counters) == missing
    runs = fl.compare(GRID, PAIRS, [loop, twice], engine="interpreted", repeats=1)
    absent = runs.set_index("algorithm")[list(fl.Counters._fields)].isna()
    assert set(absent.columns[absent.loc[loop.name].all()]) == missing
    assert set(absent.columns[absent.loc["twice"].any()]) == missing | LAST - {"iterations"}


def test_compiled_it_is_missing_too():
    found, expected = (by_neighbours(GRID, *PAIRS[0], engine=e) for e in (None, "interpreted"))
    assert (found.engine, found.counters) == ("compiled", expected.counters)


def test_a_frontier_of_one_is_counted():
    assert fl.astar(nx.path_graph(4), 0, 3).counters.peak_frontier == 1


@pytest.mark.parametrize("loop", [own_heap, by_neighbours])
def test_it_can_be_drawn(loop):
    result = loop(GRID, *PAIRS[0], engine="interpreted", trace=True)
    assert "visited" not in fl.draw(result).get_title()
    assert fl.replay(result).html() and result.steps().empty


def test_a_set_of_nodes_has_one_order():
    ballast, totals = [], set()
    for size in range(6):
        ballast.append([fl.kit.Node() for _ in range(1000 + 37 * size)])  # new nodes lie elsewhere
        totals.add(tuple(open_set(GRID, *pair, engine="interpreted").counters for pair in PAIRS))
    assert len(totals) == 1


@pytest.mark.parametrize("search", [by_neighbours, own_heap])
def test_a_notebook_shows_only_what_was_counted(search):
    result = search(GRID, *PAIRS[0], engine="interpreted")
    page = result._repr_mimebundle_()["text/html"]
    assert f"{result.counters.stored} stored" in page and "visited" not in page
