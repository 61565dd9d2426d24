import math

import networkx as nx
import numpy as np
import pytest
from helpers import GENERAL, graph, visible
from hypothesis import given
from strategies import problems

import fringelab as fl
from fringelab import heuristics

DISTANCES = [heuristics.manhattan, heuristics.octile, heuristics.chebyshev, heuristics.euclidean]


@pytest.mark.parametrize(
    ("make", "distance"), [*zip(DISTANCES, [7, 1 + 3 * math.sqrt(2), 4, 5], strict=True)]
)
def test_raw_distances(make, distance):
    grid = fl.Grid(np.ones((5, 5), bool))
    as_osmnx = nx.Graph()
    as_osmnx.add_nodes_from([((0, 4), {"x": "10", "y": "4"}), ((3, 0), {"x": 13, "y": 0})])
    for space in (grid, grid.to_networkx(), as_osmnx):
        assert make(space, scale=1)((0, 4), (3, 0)) == pytest.approx(distance)


def test_great_circle():
    G = nx.Graph([((0, 0), (90, 0)), ((179.5, 60), (-179.5, 60))])
    h = heuristics.great_circle(G, scale=1)
    assert h((0, 0), (90, 0)) == pytest.approx(math.pi / 2 * 6_371_009)
    assert h((179.5, 60), (-179.5, 60)) == pytest.approx(55_597, abs=1)
    with pytest.raises(ValueError, match="longitude, latitude"):
        heuristics.great_circle(nx.Graph([((0, 0), (500_000, 4_000_000))]))


@pytest.mark.parametrize("name", GENERAL)
@pytest.mark.parametrize("make", DISTANCES)
def test_distances_scale_themselves_to_travel_times(name, make):
    G = graph("st 100, sa 8, at 48")
    positions = {"s": 0, "a": -200, "t": 1000}
    nx.set_node_attributes(G, positions, "pos")
    for space in (G, fl.freeze(G)):
        assert GENERAL[name](space, "s", "t", make(space)).cost == 56
    raw = fl.check_heuristic(G, lambda n, t: abs(positions[n] - positions[t]), "t")
    assert (raw.admissible, raw.consistent, raw.worst_node) == (False, False, "a")
    assert raw.nodes == {"a": 1152, "s": 944} and raw.worst_edge == ("a", "t")
    assert not make(G, scale=1).admissible


@given(problem=problems(60))
def test_built_in_heuristics_are_consistent(problem):
    space, G, _, target, _ = problem
    G = visible(G)
    true = nx.shortest_path_length(G, target=target, weight="weight")
    made = [make(space) for make in (*DISTANCES, heuristics.landmarks, heuristics.perfect)]
    for h in (*made, heuristics.blend(space, 0.5), heuristics.maximum(*made[:5])):
        assert all(h(node, target) <= true[node] * (1 + 1e-9) for node in true)
        for u, v, cost in G.to_directed().edges(data="weight"):
            assert h(u, target) <= (cost + h(v, target)) * (1 + 1e-9)
        assert h.admissible and fl.check_heuristic(space, h, target).admissible
    exact = {node: made[-1](node, target) for node in G}
    assert exact == pytest.approx({node: true.get(node, math.inf) for node in G}, rel=1e-9, abs=0)


def test_every_part_of_a_graph_gets_landmarks():
    G = nx.disjoint_union_all([nx.empty_graph(30), nx.path_graph(9), nx.path_graph(5)])
    h = heuristics.landmarks(G, 1)
    assert (h(31, 37), h(40, 43), h.bytes) == (6, 3, 8 * len(G))


def test_combinations():
    grid = fl.generate.rooms(40, 40, moves="octiles")
    source, target = fl.sample_pairs(grid, 1)[0]
    octile, marks = heuristics.octile(grid), heuristics.landmarks(grid)
    heavy = heuristics.weighted(octile, 1.3)
    for other in (marks, lambda *pair: marks(*pair)):
        both = heuristics.maximum(heavy, heuristics.weighted(other, 1))
        for node in grid:
            expected = max(1.3 * octile(node, target), marks(node, target))
            assert both(node, target) == pytest.approx(expected)
    assert not heuristics.maximum(heavy, marks).admissible
    for share in (0, 0.4, 1):
        check = fl.check_heuristic(grid, heuristics.blend(grid, share), target)
        assert check.consistent and check.accuracy == pytest.approx(share)
    noisy = [heuristics.noisy(marks, 0.5, seed) for seed in (1, 1, 2)]
    check = fl.check_heuristic(grid, noisy[0], target)
    assert check.admissible and not check.consistent
    clean = fl.check_heuristic(grid, marks, target)
    assert check.accuracy == pytest.approx(0.75 * clean.accuracy, rel=0.03)
    assert noisy[0](source, target) == noisy[1](source, target) != noisy[2](source, target)


def test_a_heuristic_refuses_a_space_other_than_its_own():
    G = nx.path_graph(4)
    nx.set_edge_attributes(G, 0.5, "time")
    nx.set_edge_attributes(G, 1, "weight")
    h = heuristics.landmarks(G)
    assert fl.astar(G, 0, 3, h).cost == fl.astar(fl.freeze(G), 0, 3, h).cost == 3
    relabelled = fl.freeze(nx.path_graph([0, 2, 3, 1]))
    for other in (nx.path_graph(5), fl.freeze(nx.cycle_graph(4)), fl.freeze(G, "time"), relabelled):
        with pytest.raises(ValueError, match="another space"):
            fl.astar(other, 0, 3, h)
    with pytest.raises(ValueError, match="another weight"):
        fl.astar(G, 0, 3, h, "time")
    assert fl.astar(G, 0, 3, heuristics.landmarks, "time").cost == 1.5
    with pytest.raises(ValueError, match="position"):
        heuristics.euclidean(G)


def test_eight_landmarks_halve_the_expansions_on_den520d(public_data):
    grid = fl.read_map(public_data / "movingai/den520d.map")
    runs = fl.compare(grid, fl.sample_pairs(grid, 200), "astar", [None, "landmarks"])
    assert fl.ratio(runs, "landmarks(8)", "octile", "expanded").high[0] < 0.5
