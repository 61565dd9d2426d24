"""`compare` freezes a networkx graph, which changes nothing but the time."""

import math
from collections import deque
from functools import partial

import networkx as nx
import pandas as pd
import pytest

import fringelab as fl
from fringelab.kit import algorithm

pytestmark = pytest.mark.filterwarnings("error")

ROADS = nx.relabel_nodes(nx.random_geometric_graph(150, 0.15, seed=1), lambda n: f"town {n}")
PLACES = nx.get_node_attributes(ROADS, "pos")
for u, v, data in ROADS.edges(data=True):
    data["km"] = math.dist(PLACES[u], PLACES[v])
PAIRS = fl.sample_pairs(ROADS, 60, weight="km")
compare = partial(fl.compare, ROADS, PAIRS, weight="km", repeats=1)


def crow_flies(node, target):
    return math.dist(PLACES[node], PLACES[target])


@pytest.mark.parametrize(
    ("h", "engine"), [(crow_flies, "compiled, Python heuristic"), ("euclidean", "compiled")]
)
def test_the_table_is_the_live_graphs(h, engine):
    quick, live = (compare(["fringe", "astar"], h, engine=e) for e in (None, "interpreted"))
    assert (set(quick.engine), set(live.engine)) == ({engine}, {"interpreted"})
    timed = ["seconds", "engine", "prepare_seconds"]
    pd.testing.assert_frame_equal(quick.drop(columns=timed), live.drop(columns=timed))
    least = [nx.dijkstra_path_length(ROADS, *pair, "km") for pair in PAIRS]
    assert quick.optimal_cost[::2].tolist() == pytest.approx(least, rel=1e-12)


def test_buckets_take_real_costs_as_they_do_on_the_graph_itself():
    quick, live = (compare("bucket_astar", engine=e) for e in (None, "interpreted"))
    assert set(quick.engine) == {"compiled"}
    pd.testing.assert_frame_equal(quick[["cost", "expanded"]], live[["cost", "expanded"]])


def test_a_sweep_freezes_too():
    runs = fl.sweep([ROADS], "astar", crow_flies, pairs=5, weight="km", repeats=1)
    assert set(runs.engine) == {"compiled, Python heuristic"}


def test_a_factory_is_given_the_graph_itself():
    def make(space, weight="weight"):
        assert space is ROADS and weight == "km"
        return crow_flies

    assert set(compare("astar", make).engine) == {"compiled, Python heuristic"}


def test_a_formula_is_compiled():
    runs = compare("astar", fl.heuristics.compiled(math.dist, by="position"))
    assert set(runs.engine) == {"compiled"}
    assert runs.expanded.equals(compare("astar", crow_flies).expanded)


@algorithm
def with_a_deque(s):
    deque([s.start])
    return fl.astar.loop(s)


@pytest.mark.parametrize(
    "rival", [nx.astar_path, with_a_deque, partial(fl.best_first, evaluate=lambda n, g, h: g + h)]
)
def test_if_one_cannot_be_compiled_none_is_and_nothing_warns(rival):
    runs = compare({"A*": "astar", "rival": rival}, crow_flies)
    assert set(runs.engine) == {"interpreted"} and runs.suboptimality.max() == 0


def around_astar(space, source, target, heuristic):
    return fl.astar(space, source, target, heuristic)


@pytest.mark.parametrize("rival", [with_a_deque, around_astar])
def test_so_it_is_with_a_plain_function_on_a_frozen_graph(rival):
    runs = fl.compare(fl.freeze(ROADS, "km"), PAIRS[:5], ["astar", rival], crow_flies, repeats=1)
    assert set(runs.engine) == {"interpreted"}


def test_what_cannot_be_frozen_or_has_several_targets_runs_on_the_graph():
    huge = nx.Graph([(0, 1, {"weight": 2**70}), (1, 2, {"weight": 1})])
    runs = fl.compare(huge, [(0, 2)], repeats=1)
    assert (set(runs.engine), set(runs.cost)) == ({"interpreted"}, {2**70 + 1})
    runs = fl.compare(nx.path_graph(5), [(0, 1), (2, {0, 3})], repeats=1)
    assert (set(runs.engine), set(runs.cost)) == ({"interpreted"}, {1})


def test_the_time_of_a_function_can_be_set_against_a_built_in_and_says_so():
    runs = compare("astar", {"mine": crow_flies, "theirs": "euclidean"})
    assert fl.ratio(runs, "mine", "theirs").engine.item() == (
        "compiled, Python heuristic against compiled"
    )
