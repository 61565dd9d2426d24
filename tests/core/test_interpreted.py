"""The interpreted engine, on live graphs with awkward costs and estimates."""

import math

import networkx as nx
import numpy as np
import pytest
from helpers import EVERY, graph

import fringelab as fl
from fringelab.core.rounding import DROPPED_BITS, sort_key

MAIN = ["fringe", "astar", "dijkstra"]
COSTS = [
    [1, 2, 3],
    [0, 1, 1, 5, None, math.inf],
    [0.1, 0.2, 0.3, 0.1 + 0.2, 0.7],
    [1, 1.0, math.sqrt(2), np.uint8(200), np.float32(0.5)],
    [1, 2**30, 2**60, 2**60 + 1],
]
ESTIMATES = [
    [0],
    [0, 1, 2],
    [0, 3, 9, 20],
    [0.0, 0.1, 0.3, 1.5],
    [0, -2, np.int8(3), math.inf],
    [0, 1e15, 2e15],  # a fall in g leaves the sort key of f as it was
]


def problems(count):
    """Random graphs, with estimates that need be neither consistent nor admissible."""
    rng = np.random.default_rng(0)

    def pick(values):
        return values[rng.integers(len(values))]

    for _ in range(count):
        G, size = pick([nx.Graph, nx.DiGraph])(), int(rng.integers(2, 30))
        G.add_nodes_from(range(size))
        weight, costs, estimates = pick(["weight", "time"]), pick(COSTS), pick(ESTIMATES)
        for u, v in rng.integers(size, size=(3 * size, 2)).tolist():
            G.add_edge(u, v, **{weight: pick(costs)} if rng.random() < 0.9 or not G.edges else {})
        h = [pick(estimates) for _ in G]
        options = {
            "heuristic": lambda node, target, h=h: h[node],
            "weight": weight,
            "cutoff": pick([None, None, None, 0, 0.6, 4, 12]),
            "max_expansions": pick([None, None, None, 0, 3, 10]),
        }
        yield G, *rng.integers(size, size=2).tolist(), options


@pytest.mark.parametrize("name", sorted(EVERY.keys() - {"no_closed_list"}))
def test_a_trace_changes_nothing(name):
    seen = set()
    for G, source, target, options in problems(200):
        if name == "ida_star":
            options["max_expansions"] = 200
        quick, traced = (EVERY[name](G, source, target, trace=t, **options) for t in (False, True))
        assert (quick.status, quick.path) == (traced.status, traced.path)
        assert (quick.cost, quick.counters) == (traced.cost, traced.counters)
        seen.add(quick.status)
    assert seen == {"found", "unreachable", "limit"}


@pytest.mark.parametrize("name", MAIN)
@pytest.mark.parametrize("moves", ["tiles", "octiles", "movingai"])
def test_ties_on_a_map_fall_as_they_do_compiled(name, moves):
    grid = fl.generate.obstacles(30, 30, 0.15, moves=moves)
    G, h = grid.to_networkx(), fl.heuristics.default(grid)
    for pair in fl.sample_pairs(grid, 60):
        live, compiled = (EVERY[name](space, *pair, h) for space in (G, grid))
        assert (live.path, live.counters) == (compiled.path, compiled.counters)


def test_compare_matches_single_calls():
    for G, source, target, options in problems(150):
        single = [EVERY[name](G, source, target, **options) for name in ("fringe", "astar")]
        h = options.pop("heuristic")
        runs = fl.compare(G, [(source, target)], ["fringe", "astar"], h, repeats=1, **options)
        counters = runs[list(single[0].counters._fields)].itertuples(index=False)
        assert [*map(tuple, counters)] == [result.counters for result in single]


@pytest.mark.parametrize("name", sorted(EVERY.keys() - {"dijkstra"}))
def test_a_heuristic_that_is_an_empty_memo_is_still_called(name):
    class Memo(dict):
        def __call__(self, node, target):
            return math.inf if node == "a" else 0

    assert EVERY[name](graph("sa 1, at 1, st 5", nx.Graph), "s", "t", Memo()).cost == 5


@pytest.mark.parametrize("name", [*MAIN, "array_fringe"])
def test_bad_values_are_refused_on_the_way(name):
    for cost in (10**301, 1e301, -0.5):
        with pytest.raises(ValueError, match=r"edge \('s', 'a'\)"):
            EVERY[name](graph(f"sa {cost}, st 1", nx.Graph), "s", "t")
    if name != "dijkstra":
        h = {"s": 0, "a": math.nan}
        with pytest.raises(ValueError, match="returned nan for node 'a'"):
            EVERY[name](graph("sa 1, at 1", nx.Graph), "s", "t", lambda node, _: h[node])


def test_sort_keys_round_half_to_even_at_every_size():
    rng, unit = np.random.default_rng(0), 2**DROPPED_BITS
    for low_bits in (0, 1, unit // 2 - 1, unit // 2, unit // 2 + 1, unit - 1):
        for high_bits in rng.integers(0x7FE0 << 48 >> DROPPED_BITS, size=2000).tolist():
            bits = high_bits * unit + low_bits
            rounded = high_bits + (low_bits + high_bits % 2 > unit // 2)
            value, expected = np.array([bits, rounded * unit]).view(float).tolist()
            assert sort_key(value) == expected
