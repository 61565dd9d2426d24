"""What ties a heuristic to its space, and how edits to a live graph are noticed."""

import gc
import weakref

import networkx as nx
import numpy as np
import pytest

import fringelab as fl
from fringelab import heuristics as hs
from fringelab.spaces import content

ENDS = (0, 0), (3, 3)


def lattice(kind=nx.Graph):
    G = kind(nx.grid_2d_graph(4, 4))
    nx.set_edge_attributes(G, 10, "weight")
    return G


def reweigh(G):
    next(data for *_, data in G.edges((0, 1), data=True))["weight"] = 9


def rewire(G):
    """Every count and weight stays as it was."""
    G.remove_edges_from([((0, 0), (0, 1)), ((3, 3), (3, 2))])
    G.add_edges_from([((0, 0), (3, 2)), ((3, 3), (0, 1))], weight=10)


EDITS = [reweigh, rewire, lambda G: G.add_edge(*ENDS, weight=10), lambda G: G.add_node((9, 9))]


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("kind", [nx.Graph, nx.MultiDiGraph])
@pytest.mark.parametrize("weight", ["weight", "function"])
def test_an_edit_to_a_live_graph_is_noticed(edit, kind, weight):
    G = lattice(kind)
    if weight == "function":
        weight = lambda u, v, data: data.get(0, data)["weight"]  # noqa: E731
    made = [make(G, weight=weight) for make in (hs.landmarks, hs.perfect, hs.euclidean)]
    made.append(hs.weighted(hs.maximum(made[0], lambda *_: 0), 1))
    for h in (*made, "perfect"):
        assert fl.astar(G, *ENDS, h, weight).cost == 60
    edit(G)
    for h in made:
        with pytest.raises(ValueError, match="edited since"):
            fl.astar(G, *ENDS, h, weight)
    h = fl.astar(G, *ENDS, "perfect", weight).heuristic
    true = nx.shortest_path_length(G, target=ENDS[1], weight="weight")
    assert {node: h(node, ENDS[1]) for node in true} == true


@pytest.mark.parametrize("holder", [tuple, list, np.array, "x"])
def test_a_heuristic_by_name_follows_a_moved_node(holder):
    G = nx.path_graph(3)
    for node, data in G.nodes(data=True):
        data |= {"x": node, "y": 0} if holder == "x" else {"pos": holder([node, 0])}
    assert fl.astar(G, 0, 2, "euclidean").heuristic(0, 2) == 2
    if holder == "x":
        G.nodes[2]["x"] = 0
    elif holder is tuple:
        G.nodes[2]["pos"] = 0, 0
    else:
        G.nodes[2]["pos"][0] = 0
    assert fl.astar(G, 0, 2, "euclidean").heuristic(0, 2) == 0


def test_an_unedited_graph_is_neither_frozen_nor_hashed_again(monkeypatch):
    G = lattice()
    choices = [hs.landmarks(G), "landmarks", "euclidean", hs.euclidean]
    first = [fl.astar(G, *ENDS, h).heuristic for h in choices]
    monkeypatch.delattr(content, "prepare")
    monkeypatch.delattr(content, "_live_sum")
    assert [fl.astar(G, *ENDS, h).heuristic for h in choices] == first


def test_what_is_kept_does_not_keep_the_graph():
    def searched():
        G = lattice()
        fl.astar(G, *ENDS, "euclidean", lambda u, v, data: G[u][v]["weight"])
        return weakref.ref(G)

    graph = searched()
    gc.collect()
    assert graph() is None


def test_a_heuristic_refuses_a_space_other_than_its_own():
    G = nx.path_graph(4)
    nx.set_edge_attributes(G, 0.5, "time")
    nx.set_edge_attributes(G, 1, "weight")
    h = hs.landmarks(G)
    assert fl.astar(G, 0, 3, h).cost == 3
    relabelled = fl.freeze(nx.path_graph([0, 2, 3, 1]))
    for other in (nx.path_graph(5), fl.freeze(nx.cycle_graph(4)), fl.freeze(G, "time"), relabelled):
        with pytest.raises(ValueError, match="another space"):
            fl.astar(other, 0, 3, h)
        with pytest.raises(ValueError, match="another space"):
            hs.maximum(h, hs.perfect(other))
    with pytest.raises(ValueError, match="another weight"):
        fl.astar(G, 0, 3, h, "time")
    assert fl.astar(G, 0, 3, hs.landmarks, "time").cost == 1.5
    with pytest.raises(ValueError, match="position"):
        hs.euclidean(G)


def test_a_heuristic_serves_any_space_with_its_content():
    grid = fl.generate.obstacles(20, 15, 0.25, moves="octiles")
    G, (source, target) = grid.to_networkx(), fl.sample_pairs(grid, 1)[0]
    frozen = fl.freeze(G)
    mixed = hs.maximum(hs.landmarks(grid, 1), hs.noisy(hs.perfect(frozen)))
    for h in (hs.landmarks(grid), hs.perfect(grid), hs.noisy(hs.euclidean(grid)), mixed):
        for space in (grid, G) if h is mixed else (grid, frozen, G):
            check = fl.check_heuristic(space, h, target)
            assert check.estimates.tolist() == [h(node, target) for node in check.checked]
    h = hs.landmarks(grid)
    on_frozen = fl.astar(frozen, source, target, h)
    assert on_frozen.engine == "compiled"
    assert on_frozen.counters == fl.astar(G, source, target, h).counters
