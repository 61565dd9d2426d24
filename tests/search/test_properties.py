"""Random spaces, against networkx, and one speed against the other."""

import math

import networkx as nx
import numpy as np
import pytest
from helpers import EVERY, GENERAL, OPTIMAL, true_cost, walked_cost
from hypothesis import given
from hypothesis import strategies as st
from strategies import problems

import fringelab as fl
from fringelab import heuristics


@pytest.mark.parametrize("name", EVERY)
@given(data=st.data())
def test_both_speeds_agree_with_each_other_and_with_networkx(name, data):
    space, G, source, target, h = data.draw(problems(9 if name == "ida_star" else 60))
    if name == "bucket_astar" and space.unit is None:
        with pytest.raises(ValueError, match="whole-number"):
            fl.bucket_astar(space, source, target)
        return
    best = true_cost(G, source, target)
    cutoff = data.draw(st.sampled_from([None, None, best, best * 0.7]))
    compiled = EVERY[name](space, source, target, h, cutoff=cutoff)
    live = EVERY[name](G, source, target, h, cutoff=cutoff)

    assert (compiled.engine, live.engine) == ("compiled", "interpreted")
    assert (compiled.status, compiled.path) == (live.status, live.path)
    assert compiled.counters == live.counters
    assert compiled.cost == pytest.approx(live.cost, rel=1e-12, abs=0)
    if compiled.path:
        assert (compiled.path[0], compiled.path[-1]) == (source, target)
        walked = pytest.approx(walked_cost(G, compiled.path), rel=1e-12, abs=0)
        assert compiled.cost == walked and live.cost == walked
    if name in OPTIMAL and best < math.inf and (cutoff is None or cutoff >= best):
        assert compiled.cost == pytest.approx(best, rel=1e-9, abs=0)
    elif name in OPTIMAL:
        # With a path and too low a cutoff, something was pruned. With no path, it may have been.
        expected = {"limit"} if best < math.inf else {"unreachable", "limit"}
        assert compiled.status in ({"unreachable"} if cutoff in (None, math.inf) else expected)
    elif cutoff is None and name != "no_closed_list":
        assert (compiled.status == "found") == (best < math.inf)
        assert name != "weighted" or compiled.cost <= 2.5 * best * (1 + 1e-9)


@pytest.mark.parametrize("name", GENERAL)
@given(problem=problems(60))
def test_an_inadmissible_heuristic_still_gives_a_path_at_its_reported_cost(name, problem):
    space, G, source, target, h = problem
    result = GENERAL[name](space, source, target, heuristics.weighted(heuristics.noisy(h), 5))
    assert bool(result.path) == (true_cost(G, source, target) < math.inf)
    if result.path:
        assert result.cost == pytest.approx(walked_cost(G, result.path), rel=1e-12, abs=0)


@given(problem=problems(60))
def test_array_fringe_does_what_fringe_does(problem):
    space, _, source, target, h = problem
    linked, arrays = (search(space, source, target, h) for search in (fl.fringe, fl.array_fringe))
    assert (linked.path, linked.counters[1:5]) == (arrays.path, arrays.counters[1:5])


@pytest.mark.parametrize("name", EVERY)
def test_traces_are_the_same_at_both_speeds_and_add_up_to_the_counters(name):
    grid = fl.generate.obstacles(9, 7, 0.25, seed=2, moves="octiles")
    source, target = max(fl.sample_pairs(grid), key=lambda pair: fl.astar(grid, *pair).cost)
    h = heuristics.default(grid)
    compiled = EVERY[name](grid, source, target, h, trace=True)
    live = EVERY[name](grid.to_networkx(), source, target, h, trace=True)
    assert compiled.trace.equals(live.trace)
    counts, counters = compiled.trace.event.value_counts(), compiled.counters
    assert counters == EVERY[name](grid, source, target, h).counters
    assert (counts["visit"], counts["expand"]) == (counters.visited, counters.expanded)
    assert counts["iteration"] == counters.iterations
    last = compiled.trace[compiled.trace.iteration == counters.iterations].event.value_counts()
    assert (last["visit"], last["expand"]) == (counters.visited_last, counters.expanded_last)
    assert counters.reexpanded in (None, counters.expanded - len(set(compiled.expansions)))


@pytest.mark.parametrize("name", ["astar", "fringe", "array_fringe", "banded_fringe"])
def test_buffers_grow_for_a_wide_frontier_and_a_long_path(name):
    star = nx.star_graph(40_000)
    nx.add_path(star, range(40_000, 70_000), weight=0)
    nx.set_edge_attributes(star, {(0, n): 1 + n % 2 * 10**6 for n in range(1, 40_000)}, "weight")
    runs = fl.compare(fl.freeze(star), [(0, 2), (0, 69_999), (0, 4)], name)
    assert runs.cost.tolist() == [1, 1, 1]
    assert runs.expanded[1] == GENERAL[name](star, 0, 69_999).counters.expanded


def test_banded_fringe_stays_quick_when_weights_span_many_orders_or_are_zero():
    rng = np.random.default_rng(0)
    G = nx.grid_2d_graph(60, 60)
    for low, high, zeros in ((-3, 6, 0), (-12, 12, 0), (0, 1, 0.4)):
        for *_, data in G.edges(data=True):
            data["weight"] = 10 ** rng.uniform(low, high) * (rng.random() >= zeros)
        frozen = fl.freeze(G)
        runs = fl.compare(frozen, fl.sample_pairs(frozen, 20), ["dijkstra", "banded_fringe"])
        assert (runs.suboptimality == 0).all()
        assert fl.ratio(runs, "banded_fringe", "dijkstra", "expanded").ratio[0] < 3


def test_rounding_adds_no_work_to_that_of_exact_arithmetic():
    # 577/408 is close enough to sqrt(2) that small maps order their sums alike.
    real = fl.generate.obstacles(25, 25, 0.2)
    whole, pairs = real.with_moves(fl.Moves(408_000, 577_000)), fl.sample_pairs(real, 100)
    columns = ["iterations", "expanded", "reexpanded"]
    names = ["fringe", "astar", "me_ida_star"]
    assert fl.compare(real, pairs, names)[columns].equals(fl.compare(whole, pairs, names)[columns])
