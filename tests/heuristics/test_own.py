"""A user's own heuristics, and what ties any heuristic to its space."""

import math
import pickle

import networkx as nx
import numpy as np
import pytest

import fringelab as fl
from fringelab import heuristics as hs

GRID = fl.generate.obstacles(20, 15, 0.25, moves="octiles")
PAIRS = fl.sample_pairs(GRID, 10)
SCALE = np.array([100])


@hs.compiled
def octile(node, target):
    dx, dy = abs(node[0] - target[0]), abs(node[1] - target[1])
    return SCALE[0] * max(dx, dy) + SCALE[0] // 2 * min(dx, dy)


def work(space, h, engine=None, pairs=PAIRS, expected=None):
    results = [fl.astar(space, *pair, h, engine=engine) for pair in pairs]
    assert {result.engine for result in results} == {expected or engine or "compiled"}
    return [(result.path, result.counters) for result in results]


def test_a_formula_does_what_the_built_in_does_on_each_form_of_the_map():
    G, expected = GRID.to_networkx(), work(GRID, None)
    for h in (octile, pickle.loads(pickle.dumps(octile)), "octile", hs.octile(GRID)):
        assert work(GRID, h) == work(GRID, h, "interpreted") == expected
        assert work(fl.freeze(G), h) == work(G, h, "interpreted") == expected


def test_a_changed_global_is_seen():
    both, before = hs.maximum(octile, hs.zero(GRID)), work(GRID, octile)
    SCALE[0] = 0
    try:
        assert work(GRID, octile) == work(GRID, both) == work(GRID, "zero") != before
    finally:
        SCALE[0] = 100


def test_a_large_array_is_never_read_where_an_equal_one_used_to_lie():
    names = {"H": np.zeros((400, 400))}
    h, grid = hs.compiled(eval("lambda n, t: H[n[1], n[0]]", names)), fl.Grid(".../...", "octiles")
    assert fl.astar(grid, (0, 0), (2, 0), h).cost == 200
    old, names["H"] = names["H"], names["H"].copy()
    old[0, 1] = 9999
    assert fl.astar(grid, (0, 0), (2, 0), h).cost == 200
    names["H"][0, 1] = 9999
    assert fl.astar(grid, (0, 0), (2, 0), h).cost == 300


def test_formulas_combine_with_the_rest():
    marks, own = hs.landmarks(GRID, 2), hs.compiled(lambda node, target: octile(node, target) / 2)
    ours = hs.maximum(hs.weighted(own, 3), hs.noisy(hs.weighted(octile, 2)), marks)
    built_in = hs.octile(GRID)
    theirs = hs.maximum(hs.weighted(built_in, 1.5), hs.noisy(hs.weighted(built_in, 2)), marks)
    assert work(GRID, ours) == work(GRID, ours, "interpreted") == work(GRID, theirs)


def test_a_formula_on_a_graph_reads_positions_or_an_array():
    G = fl.generate.graph("geometric", 200, weights="real")
    places, pairs = np.array([G.nodes[node]["pos"] for node in G]), fl.sample_pairs(G, 10)
    by_array = hs.compiled(lambda n, t: 50 * np.abs(places[n] - places[t]).max())
    by_position = hs.compiled(lambda a, b: 50 * max(abs(a[0] - b[0]), abs(a[1] - b[1])), "position")
    frozen = fl.freeze(G)
    expected = work(frozen, hs.chebyshev(frozen, scale=50), pairs=pairs)
    for h in (by_array, by_position):
        assert work(frozen, h, pairs=pairs) == work(frozen, h, "interpreted", pairs) == expected


def test_mistakes_in_a_formula_are_errors():
    short = np.zeros(2)
    for formula, error, message in [
        (lambda node, target: short[node[0] + 2], IndexError, "out of bounds"),
        (lambda node, target: math.nan, ValueError, "returned nan"),
    ]:
        with pytest.raises(error, match=message):
            fl.astar(GRID, *PAIRS[0], hs.compiled(formula))


def test_a_table_holds_values_for_one_target():
    (source, target), built_in = PAIRS[0], hs.octile(GRID)
    by_node, array = {node: built_in(node, target) for node in GRID}, np.full((15, 20), math.nan)
    for (x, y), value in by_node.items():
        array[y, x] = value
    for values in (by_node, array):
        h = hs.table(GRID, values, target)
        assert work(GRID, h, pairs=PAIRS[:1]) == work(GRID, None, pairs=PAIRS[:1])
        for engine in (None, "interpreted"):
            with pytest.raises(ValueError, match="estimates towards"):
                fl.compare(GRID, PAIRS[:2], "astar", hs.weighted(h, 1), engine=engine)
        for call in (fl.astar, lambda grid, *rest: fl.compare(grid, PAIRS, "astar", rest[2])):
            with pytest.raises(TypeError, match=r"heuristics\.table"):
                call(GRID, source, target, values)
    assert hs.table(nx.path_graph([2, 0, 1]), [5, 0, 9], 1)(2, 1) == 9
    for values, message in [(array.T, "shape"), ({}, "lacks"), (array * math.nan, "no number")]:
        with pytest.raises(ValueError, match=message):
            hs.table(GRID, values, target)


def test_landmarks_at_chosen_nodes():
    G = fl.generate.graph("small_world", 60, 4, "integer")
    h, away = hs.landmarks(G, nodes=[3, 40]), dict(nx.all_pairs_dijkstra_path_length(G))
    assert all(h(n, 7) == max(abs(away[L][n] - away[L][7]) for L in (3, 40)) for n in G)


@pytest.mark.parametrize("make", [hs.landmarks, hs.perfect, hs.euclidean])
@pytest.mark.parametrize(
    "wrap", [lambda h: h, lambda h: hs.weighted(hs.maximum(h, lambda *_: 0), 1)]
)
def test_an_edit_to_a_live_graph_is_noticed(make, wrap):
    G = nx.grid_2d_graph(4, 4)
    nx.set_edge_attributes(G, 10, "weight")
    h, ends = wrap(make(G)), ((0, 0), (3, 3))
    for edit in (
        lambda G: G.add_edge(*ends, weight=10),
        lambda G: G.edges[(0, 1), (0, 2)].update(weight=9),
        lambda G: G.add_node("new"),
    ):
        edit(edited := G.copy())
        for call in (lambda G: fl.astar(G, *ends, h), lambda G: fl.compare(G, [ends], "astar", h)):
            assert np.all(call(G).cost == 60)
            with pytest.raises(ValueError, match="edited since"):
                call(edited)


@pytest.mark.parametrize("make", [hs.landmarks, hs.perfect, lambda g: hs.noisy(hs.euclidean(g))])
def test_a_heuristic_serves_any_space_with_its_content(make):
    h, frozen = make(GRID), fl.freeze(GRID.to_networkx())
    assert work(frozen, h) == work(GRID, h) == work(GRID.to_networkx(), h, "interpreted")
