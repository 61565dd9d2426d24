import math

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from helpers import graph, visible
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


@pytest.mark.parametrize("make", DISTANCES)
def test_distances_scale_themselves_to_travel_times(make):
    G = graph("st 100, sa 8, at 48")
    positions = {"s": 0, "a": -200, "t": 1000}
    nx.set_node_attributes(G, positions, "pos")
    for space in (G, fl.freeze(G)):
        assert fl.astar(space, "s", "t", make(space)).cost == 56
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


def test_landmarks_at_chosen_nodes():
    G = fl.generate.graph("small_world", 60, 4, "integer")
    h, away = heuristics.landmarks(G, nodes=[3, 40]), dict(nx.all_pairs_dijkstra_path_length(G))
    assert all(h(n, 7) == max(abs(away[L][n] - away[L][7]) for L in (3, 40)) for n in G)


def test_landmarks_hold_nothing_for_a_blocked_cell_but_its_index():
    grid = fl.generate.caves(30, 20)
    assert heuristics.landmarks(grid, 5).bytes == 8 * 5 * len(grid) + 4 * 30 * 20


def test_a_combination_is_its_arithmetic_below_zero_and_at_infinity():
    G = nx.DiGraph([(0, 1), (1, 2)])
    assert heuristics.weighted(lambda node, target: -1, 2)(0, 1) == -2
    assert heuristics.maximum(lambda node, target: -1, heuristics.zero(G))(0, 1) == 0
    for space in (G, fl.freeze(G)):
        check = fl.check_heuristic(space, heuristics.blend(space, 0), 1)
        assert check.estimates.tolist() == [0, 0, 0]


def test_eight_landmarks_halve_the_expansions_on_den520d(public_data):
    grid = fl.read_map(public_data / "movingai/den520d.map")
    runs = fl.compare(grid, fl.sample_pairs(grid, 200), "astar", [None, "landmarks"])
    assert fl.ratio(runs, "landmarks(8)", "octile", "expanded").high[0] < 0.5


@pytest.mark.parametrize(
    ("moves", "distance", "name"),
    [
        ("tiles", "manhattan", "manhattan"),
        ("tiles", "octile", "octile"),
        ("movingai", "manhattan", "manhattan (shrunk to 0.71)"),
        ("octiles", "manhattan", "manhattan (shrunk to 0.75)"),
        ("octiles", "euclidean", "euclidean"),
        (fl.Moves(1, 1), "euclidean", "euclidean (shrunk to 0.71)"),
    ],
)
def test_a_shrunk_distance_says_so(moves, distance, name):
    grid = fl.Grid(".../...", moves, costs=[[3, 3, 3], [3, 3, 7]])
    for space in grid, grid.to_networkx():
        assert getattr(heuristics, distance)(space).name == name


def test_a_change_of_units_is_no_shrinking():
    roads = nx.Graph([((0, 0), (30, 40), {"weight": 5}), ((0, 0), (50, 0), {"weight": 6})])
    assert heuristics.euclidean(roads).name == "euclidean"
    assert heuristics.manhattan(roads).name == "manhattan (shrunk)"


def test_a_shrunk_distance_is_one_heuristic_on_every_map():
    choices = ["zero", "manhattan", heuristics.maximum("manhattan", "zero")]
    plain, shrunk = (
        fl.compare(fl.Grid("../..", m), [((0, 0), (1, 1))], "astar", choices, engine="interpreted")
        for m in ("tiles", "octiles")
    )
    assert shrunk.heuristic[2] == "max(manhattan (shrunk to 0.75), zero)"
    assert shrunk.heuristic_id.tolist() == plain.heuristic_id.tolist()
    assert len(fl.ratio(shrunk, "manhattan", "zero", "expanded")) == 1


def test_a_series_is_read_by_its_index():
    exact = pd.Series({3: 0, 2: 2, 0: 4, 1: 4})
    graph = nx.Graph()
    graph.add_weighted_edges_from([(0, 1, 1), (1, 3, 4), (0, 2, 2), (2, 3, 2)])
    h = heuristics.table(graph, exact, 3)
    assert [h(node, 3) for node in range(4)] == [4, 4, 2, 0]
    for values, cause in [
        (exact.iloc[:3], "lacks 1 node"),
        (pd.concat([exact, exact]), "more than once"),
        (exact.astype("Int64").where(exact > 0), "no number for node 3"),
        (exact.to_frame(), "one column"),
    ]:
        with pytest.raises((TypeError, ValueError), match=cause):
            heuristics.table(graph, values, 3)


@pytest.mark.parametrize("levels", [["x", "y"], ["y", "x"]])
def test_a_series_of_cells_is_read_by_its_index(levels):
    cells = pd.DataFrame({"x": [1, 0, 1, 0], "y": [0, 1, 1, 0], "h": [5, 7, 9, 0]})
    h = heuristics.table(fl.Grid("../.."), cells.set_index(levels).h, (0, 0))
    assert (h((1, 0), (0, 0)), h((0, 1), (0, 0))) == (5, 7)
