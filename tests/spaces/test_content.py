import os
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest

import fringelab as fl
from fringelab.spaces import content
from fringelab.spaces.content import content_id


@pytest.mark.parametrize("moves", ["tiles", "octiles", "movingai"])
@pytest.mark.parametrize("terrain", [None, 1, 0.37, 2**48 + 1])
def test_a_grid_and_its_graphs_agree(moves, terrain, monkeypatch):
    monkeypatch.setattr(content, "CELLS_AT_ONCE", 5)
    rng = np.random.default_rng(0)
    for shape in [(1, 1), (1, 7), (7, 1), (3, 4)]:
        costs = terrain and rng.integers(1, 4, shape) * terrain
        grid = fl.Grid(rng.random(shape) < 0.8, moves, costs)
        graph = grid.to_networkx()
        assert content_id(grid) == content_id(graph) == content_id(fl.freeze(graph))


def test_ids_are_equal_just_when_nodes_and_costs_are():
    rng = np.random.default_rng(1)
    labels = [0, "0", (0, 1), (1, 0), frozenset("ab")]
    costs = [0, -0.0, 1, 1.0, np.float32(1), 2**70, 2**70 + 1, float(2**70), None, np.inf]
    seen = {}
    for _ in range(3000):
        graph = [nx.Graph, nx.DiGraph, nx.MultiDiGraph][rng.integers(3)]()
        nodes = [labels[n] for n in rng.permutation(5)[: rng.integers(1, 4)]]
        graph.add_nodes_from(nodes)
        for u, v in rng.integers(len(nodes), size=(rng.integers(3), 2)):
            graph.add_edge(nodes[u], nodes[v], weight=costs[rng.integers(len(costs))])
        arcs = {}
        for u, v, cost in graph.to_directed().edges(data="weight"):
            if cost not in (None, np.inf):
                cost = int(cost)
                arcs[u, v] = min(cost, arcs.get((u, v), cost))
        found = content_id(graph)
        assert seen.setdefault((frozenset(nodes), frozenset(arcs.items())), found) == found
    assert len(set(seen.values())) == len(seen) > 500


def test_the_weight_counts_and_so_does_an_edit():
    graph = nx.path_graph(4)
    nx.set_edge_attributes(graph, 2, "length")
    nx.set_edge_attributes(graph, 1, "weight")
    before = content_id(graph)
    assert before == content_id(graph, None) != content_id(graph, "length")
    assert content_id(graph, lambda u, v, data: 2.0) == content_id(fl.freeze(graph, "length"))
    graph[0][1]["weight"] = 3
    assert content_id(graph) != before
    assert content_id(nx.Graph()) == content_id(fl.freeze(nx.Graph()))


def test_objects_that_print_alike_are_told_apart():
    nodes = [object() for _ in range(4)]
    one, other = nx.empty_graph(nodes), nx.empty_graph(nodes)
    one.add_edge(*nodes[:2])
    other.add_edge(*nodes[2:])
    assert content_id(fl.freeze(one)) == content_id(one) != content_id(other)


def test_another_process_agrees():
    graph = "nx.path_graph(['a', frozenset('abcdef'), object(), (1.5, 'b'), np.int64(3)])"
    code = (
        "import networkx as nx, numpy as np; from fringelab.spaces.content import content_id; "
        f"print(content_id({graph}))"
    )
    env = os.environ | {"PYTHONHASHSEED": "7"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=env, text=True)
    assert printed.strip() == content_id(eval(graph))
