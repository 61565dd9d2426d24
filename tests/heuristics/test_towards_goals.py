"""Heuristics towards a set of targets, and under a goal test."""

import networkx as nx
import pytest
from scipy.sparse import csgraph

import fringelab as fl
from fringelab import heuristics as hs
from fringelab.core.heuristic import choose

GRID = fl.generate.rooms(24, 18, moves="octiles", seed=2)
PAIRS = fl.sample_pairs(GRID, 4)
SOURCE, TARGETS = PAIRS[0][0], {target for _, target in PAIRS}
NEAREST = nx.multi_source_dijkstra_path_length(GRID.to_networkx(), TARGETS)


def columns(node, target):
    return 100 * abs(node[0] - target[0])


@pytest.mark.parametrize(
    "choice",
    [
        None,
        "landmarks",
        "perfect",
        hs.blend(GRID, 0.5),
        hs.noisy("perfect"),
        hs.maximum(columns, hs.weighted("perfect", 0.5)),
        columns,
        hs.compiled(columns),
    ],
)
def test_for_a_set_it_is_the_least_over_the_targets(choice):
    h, check = choose(choice, GRID), fl.check_heuristic(GRID, choice, TARGETS)
    each = [[h(node, target) for node in check.checked] for target in TARGETS]
    assert check.estimates.tolist() == list(map(min, *each))
    assert check.admissible and check.distances.tolist() == [NEAREST[n] for n in check.checked]
    assert h(SOURCE, TARGETS) == min(h(SOURCE, target) for target in TARGETS)
    assert fl.astar(GRID, SOURCE, TARGETS, choice).cost == NEAREST[SOURCE]


def test_the_true_distance_to_a_set_takes_one_search(monkeypatch):
    calls, dijkstra = [], csgraph.dijkstra
    monkeypatch.setattr(csgraph, "dijkstra", lambda *a, **k: calls.append(k) or dijkstra(*a, **k))
    fl.astar(GRID, SOURCE, TARGETS, hs.blend(GRID, 0.9))
    assert len(calls) == 1


def test_a_table_serves_the_set_that_it_was_made_for():
    h = hs.table(GRID, {node: NEAREST.get(node, 0) for node in GRID}, TARGETS)
    for choice in (h, hs.maximum(h, "octile")):
        assert fl.check_heuristic(GRID, choice, TARGETS).accuracy == 1
    with pytest.raises(ValueError, match="estimates towards"):
        fl.astar(GRID, SOURCE, TARGETS | {SOURCE}, h)
    with pytest.raises(ValueError, match="estimates towards"):
        fl.astar(GRID, SOURCE, TARGETS, hs.table(GRID, dict.fromkeys(GRID, 0), min(TARGETS)))


def test_under_a_goal_test_the_default_is_zero_and_a_distance_is_refused():
    test = TARGETS.__contains__
    blind = fl.astar(GRID, SOURCE, test, "zero")
    assert blind.cost == NEAREST[SOURCE]
    for choice in (None, hs.default(GRID), hs.weighted(None, 2)):
        assert fl.astar(GRID, SOURCE, test, choice).counters == blind.counters
    for choice in ("octile", "landmarks", "perfect", hs.maximum("octile", lambda n, t: 0)):
        with pytest.raises(ValueError, match="needs a target"):
            fl.astar(GRID, SOURCE, test, choice)


@pytest.mark.parametrize("wrap", [lambda h: h, hs.compiled, lambda h: hs.weighted(h, 2)])
def test_a_users_function_gets_the_test_as_its_target(wrap):
    def is_target(node):
        return node in TARGETS

    def h(node, target):
        assert target is is_target
        return -1e9 if target(node) else 50  # at a goal, a value below zero must not count

    assert fl.astar(GRID, SOURCE, is_target, wrap(h)).cost == NEAREST[SOURCE]
