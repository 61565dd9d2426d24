"""Spaces that could be misread in silence."""

import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from helpers import graph

import fringelab as fl


def test_an_undirected_view_may_cost_differently_each_way():
    view = graph("ab 1, ba 9, bc 1, cb 9, ac 5", nx.DiGraph).to_undirected(as_view=True)
    for ends in ("ac", "ca"):
        cost = nx.dijkstra_path_length(view, *ends)
        assert fl.astar(view, *ends, "landmarks").cost == cost
        assert nx.dijkstra_path_length(fl.freeze(view).to_networkx(), *ends) == cost
    assert fl.freeze(nx.path_graph(5).subgraph([1, 2, 3])).symmetric


@pytest.mark.parametrize("kind", [nx.Graph, nx.MultiDiGraph])
@pytest.mark.parametrize("length", [7, "7.5"])
def test_hops_are_not_counted_unasked_where_edges_have_lengths(kind, length):
    G = kind()
    nx.add_path(G, "sat", length=length, name="High Street")
    for call in (
        lambda: fl.astar(G, "s", "t"),
        lambda: fl.freeze(G),
        lambda: fl.compare(G, ["st"]),
        lambda: fl.heuristics.landmarks(G),
    ):
        with pytest.raises(ValueError, match=r"numbers under 'length'.*weight=False"):
            call()
    for hops in (False, None):
        assert fl.astar(G, "s", "t", weight=hops).cost == 2
        assert fl.astar(G, "s", "t", "landmarks", hops).cost == 2
        assert fl.astar(fl.freeze(G, False), "s", "t", weight=hops, engine="interpreted").cost == 2
    assert fl.fringe_path_length(G, "s", "t") == nx.astar_path_length(G, "s", "t") == 2
    assert fl.fringe_path(G, "s", "t", "landmarks") == ["s", "a", "t"]


def test_attributes_that_are_no_lengths_leave_the_default_alone():
    G = nx.Graph()
    nx.add_path(G, "sat", name="High Street", oneway=False, id=4)
    assert fl.astar(G, "s", "t").cost == fl.astar(fl.freeze(G), "s", "t").cost == 2


def test_a_masked_cell_is_blocked():
    mask = [[False, True, False], [False, False, False]]
    free, costs = (
        np.ma.array(np.ones((2, 3), bool), mask=mask),
        np.ma.masked_equal([[1, 0, 1], [1, 1, 1]], 0),
    )
    for grid in (
        fl.Grid(free, "tiles"),
        fl.Grid(costs, "tiles"),
        fl.Grid(".../...", "tiles", costs),
    ):
        assert fl.fringe(grid, (0, 0), (2, 0)).cost == 400


def test_an_edit_that_would_do_nothing_is_refused():
    grid = fl.Grid("...")
    for array in (grid.free, grid.costs):
        with pytest.raises(ValueError, match="read-only"):
            array[0, 1] = False


def test_the_order_of_moves_is_the_order_of_successors():
    order = [(1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0)]
    usual = fl.generate.obstacles(15, 15, moves="octiles")
    grid = usual.with_moves(fl.Moves(100, 150, "cut", order=order))
    middle = fl.Grid(".../.../...", grid.moves).successors((1, 1))
    assert [(x - 1, y - 1) for (x, y), _ in middle] == order
    differ = False
    for pair in fl.sample_pairs(grid, 20):
        ours, theirs = fl.fringe(grid, *pair), fl.fringe(usual, *pair)
        live = fl.fringe(grid.to_networkx(), *pair, "octile")
        assert (ours.cost, ours.path, ours.counters) == (theirs.cost, live.path, live.counters)
        differ |= ours.path != theirs.path
    assert differ
    with pytest.raises(ValueError, match="each of these moves once"):
        fl.Moves(1, order=order)


def test_a_missing_node_comes_with_near_matches():
    G = nx.Graph([("Timisoara", "Arad"), ("Arad", 7)])
    for space in (G, fl.freeze(G)):
        for typed, meant in (("timisoora", "'Timisoara'"), ("7", "7")):
            with pytest.raises(nx.NodeNotFound, match=f"did you mean {meant}"):
                fl.astar(space, typed, "Arad")


def test_a_frozen_view_is_the_same_in_each_process():
    program = "import networkx as nx, fringelab as fl;"
    program += "print(*fl.freeze(nx.path_graph('abcdefghijklmnop').subgraph('cdefg')))"
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.split() == list("cdefg")


def test_other_walls_leave_the_terrain_as_it_was():
    grid = fl.Grid("SW@.", "tiles", {"S": 3}).with_free([[True, True, True, False]])
    assert grid.kinds.tolist() == [[1, 2, 1, 0]]
    assert grid.costs.tolist() == [[3, 1, 1, float("inf")]]
