"""The generators, and the pairs that are drawn from a space."""

import networkx as nx
import numpy as np
import pytest

import fringelab as fl
from fringelab import generate
from fringelab.spaces.content import content_id


@pytest.mark.parametrize("name", ["obstacles", "maze", "rooms", "caves", "terrain"])
@pytest.mark.parametrize("size", [(41, 23), (8, 60), (5, 5)])
def test_map_generators(name, size):
    first, again, other = (getattr(generate, name)(*size, seed=s, moves="tiles") for s in (1, 1, 2))
    assert (first.width, first.height) == size and content_id(first) == content_id(again)
    assert content_id(first) != content_id(other) or size == (5, 5)
    G = first.to_networkx().to_undirected()
    assert name == "obstacles" or nx.is_connected(G)
    assert name != "maze" or nx.is_tree(G)


def test_crossable_obstacles_cost_three_times_as_much():
    assert fl.fringe(generate.crossable(fl.Grid(".@.", "tiles")), (0, 0), (2, 0)).cost == 400


@pytest.mark.parametrize("family", generate.FAMILIES)
@pytest.mark.parametrize("weights", generate.WEIGHTS)
def test_graph_generators(family, weights):
    G, again = (generate.graph(family, 1000, 6, weights, seed=1) for _ in range(2))
    assert nx.utils.graphs_equal(G, again)
    assert 2 * len(G.edges) / len(G) == pytest.approx(6, rel=0.1)
    costs = np.array([cost for *_, cost in G.edges(data="weight")])
    assert (costs.dtype.kind == "f") == (weights == "real")
    assert costs.max() == pytest.approx(1 if weights == "unit" else 10, rel=0.01)


def test_sampled_pairs_are_distinct_and_reachable():
    directed = generate.graph("erdos_renyi", 200, 1.5, directed=True)
    grids = [generate.obstacles(15, 15, 0.5, moves=m) for m in ("tiles", "octiles", "movingai")]
    for space in (directed, directed.to_undirected(), fl.Grid("..WWW..../@@@@@@@@."), *grids):
        G = space.to_networkx() if isinstance(space, fl.Grid) else space
        everything = {(u, v) for u in G for v in nx.descendants(G, u)}
        pairs = fl.sample_pairs(space, 25, seed=3)
        assert len(set(pairs)) == 25 and set(pairs) <= everything
        assert pairs == fl.sample_pairs(space, 25, seed=3)
        if len(everything) < 3000:
            with pytest.raises(ValueError, match=f"only {len(everything)} "):
                fl.sample_pairs(space, len(everything) + 1)


def test_pairs_are_uniform_across_parts():
    grid = fl.Grid("..@...")  # 2 pairs on the left, and 6 on the right
    left = [fl.sample_pairs(grid, 1, seed)[0][0][0] < 2 for seed in range(2000)]
    assert np.mean(left) == pytest.approx(0.25, abs=0.03)


def test_tab_offers_the_generators_and_nothing_else():
    own = {
        name
        for name, value in vars(generate).items()
        if getattr(value, "__module__", "") == generate.__name__ and not name.startswith("_")
    }
    assert set(dir(generate)) == own
