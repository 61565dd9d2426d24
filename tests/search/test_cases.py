"""Small inputs that search libraries get wrong, for every algorithm and at both speeds."""

import math
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from helpers import EVERY, GENERAL, OPTIMAL, graph, tabulated

import fringelab as fl

optimal = pytest.mark.parametrize("name", OPTIMAL)
every = pytest.mark.parametrize("name", EVERY)


@pytest.fixture(params=["interpreted", "compiled"])
def run(request):
    def run(name, space, source="s", target="t", h=None, weight="weight", **options):
        heuristic = None
        if request.param == "compiled":
            if isinstance(space, nx.Graph):
                space = fl.freeze(space, weight)
                heuristic = h and tabulated(space, h)
        elif h:
            heuristic = lambda node, target: h.get(node, 0)  # noqa: E731
        engine = None if request.param == "compiled" else "interpreted"
        result = EVERY[name](space, source, target, heuristic, weight, engine=engine, **options)
        assert result.engine == request.param
        return result

    return run


@optimal
@pytest.mark.parametrize(
    ("edges", "h", "cost"),
    [
        pytest.param("sa 1, ab 1, sb 4, bt 5, st 8", {"a": 6}, 7, id="inconsistent h"),
        pytest.param("st 9, sa 2, at 3", None, 5, id="goal tested before the limit"),
        pytest.param("st 9, st 4, sa 3, at 3", None, 4, id="parallel edges"),
        pytest.param("st None, sa 2, at 3", None, 5, id="hidden edge"),
        pytest.param("st None, st 4, sa 2, at 3", None, 4, id="hidden parallel edge"),
        pytest.param("st inf, sa 2, at 3", None, 5, id="infinite edge"),
        pytest.param("sa 0, ab 0, bs 0, bt 1", None, 1, id="zero-cost cycle"),
        pytest.param("ss 0, ss 1, st 1", None, 1, id="loops"),
        pytest.param(f"st {2**60 + 2}, sa {2**60}, at 1", None, 2**60 + 1, id="64-bit costs"),
    ],
)
def test_least_cost(run, name, edges, h, cost):
    assert run(name, graph(edges), h=h).cost == cost


@optimal
def test_64_bit_costs_stay_exact_under_a_real_heuristic(name):
    G = graph(f"st {2**60 + 2}, sa {2**60}, at 1")
    frozen = fl.freeze(G)
    assert OPTIMAL[name](G, "s", "t", lambda *_: 0.0).cost == 2**60 + 1
    for h in (fl.heuristics.perfect(frozen), fl.heuristics.landmarks(frozen)):
        assert OPTIMAL[name](frozen, "s", "t", h).cost == 2**60 + 1
        assert fl.compare(frozen, [("s", "t")], name, h).cost[0] == 2**60 + 1


def test_costs_at_the_edge_of_64_bits_are_left_to_pythons_own_integers():
    result = fl.astar(fl.freeze(graph(f"st {2**62 + 2}, sa {2**61}, at {2**61 + 1}")), "s", "t")
    assert (result.cost, result.engine) == (2**62 + 1, "interpreted")


def test_overflow_is_refused():
    for edges in (f"sa {2**62}, at {2**62}", f"st {2**64}"):
        with pytest.raises(OverflowError, match="64 bits"):
            fl.freeze(graph(edges))
    with pytest.raises(OverflowError):
        fl.Grid("....", fl.Moves(2**62))
    with pytest.raises(ValueError, match="1e\\+308"):
        fl.fringe(graph("sa 1e308, at 1e308"), "s", "t")
    circling = fl.freeze(graph(f"sa {2**60}, as {2**60}, ts 1"))
    assert fl.best_first(circling, "s", "t", closed=False, max_expansions=99).status == "limit"


@every
def test_misspelt_weight(run, name):
    with pytest.raises(ValueError, match=r"wieght.*'weight'"):
        run(name, graph("st 2", nx.DiGraph), weight="wieght")


def test_weight_rules(run):
    G = nx.Graph([("s", "a"), ("a", "t", {"time": 5, "weight": 7})])
    assert run("fringe", G, weight="time").cost == 6
    assert run("fringe", G).cost == 8
    assert run("fringe", G, weight=None).cost == 2
    assert run("fringe", G, weight=lambda u, v, data: 3 if u == "s" else 4).cost == 7
    assert run("fringe", G, weight=lambda u, v, data: None).status == "unreachable"
    keyed = run("fringe", graph("st 4, st 9"), weight=lambda u, v, edges: edges[1]["weight"])
    assert keyed.cost == 9


@pytest.mark.parametrize("cost", [np.uint8(200), np.float16(200), Fraction(400, 2)])
def test_small_number_types_do_not_wrap(run, cost):
    G = nx.DiGraph()
    nx.add_path(G, "sabt", weight=cost)
    assert run("fringe", G).cost == 600


@every
@pytest.mark.parametrize(("cutoff", "status"), [(0, "limit"), (1.5, "limit"), (2, "found")])
def test_cutoff(run, name, cutoff, status):
    assert run(name, graph("st 2"), cutoff=cutoff).status == status


@every
def test_a_cutoff_that_prunes_nothing_is_no_limit(run, name):
    assert run(name, graph("sa 1, ts 1"), cutoff=5).status == "unreachable"


@every
def test_max_expansions(run, name):
    G = graph("sa 1, at 1")
    needed = run(name, G).counters.expanded
    assert run(name, G, max_expansions=needed).status == "found"
    for limit in (0, needed - 1):
        stopped = run(name, G, max_expansions=limit)
        assert (stopped.status, stopped.path, stopped.counters.expanded) == ("limit", None, limit)


@every
def test_nodes_that_cannot_be_ordered(run, name):
    G = nx.DiGraph([(0, "x"), ("x", 9), (0, (1, 2)), ((1, 2), 9)])
    assert run(name, G, 0, 9).cost == 2


@every
@pytest.mark.parametrize("cost", [-1, math.nan, "3", -math.inf])
@pytest.mark.parametrize("kind", [nx.DiGraph, nx.MultiGraph])
def test_bad_cost_names_the_edge(run, name, cost, kind):
    with pytest.raises(ValueError, match=r"edge \('s', 'a'\)"):
        run(name, kind([("s", "a", {"weight": cost}), ("a", "t")]))


def test_freeze_checks_edges_that_a_search_never_meets():
    G = graph("st 1, xy -1")
    assert fl.fringe(G, "s", "t").cost == fl.banded_fringe(G, "s", "t").cost == 1
    with pytest.raises(ValueError, match=r"\('x', 'y'\)"):
        fl.freeze(G)


@pytest.mark.parametrize("name", ["astar", "fringe", "array_fringe", "bucket_astar"])
def test_ties_go_deep(run, name):
    grid = fl.Grid(np.ones((6, 6), bool), "tiles")
    assert run(name, grid, (0, 0), (5, 5)).counters.expanded == 10


@pytest.mark.parametrize("name", ["astar", "fringe", "me_ida_star", "ida_star"])
@pytest.mark.parametrize(("side", "goal"), [(9, (8, 8)), (300, (299, 113))])
def test_rounding_does_not_split_ties(run, name, side, goal):
    result = run(name, fl.Grid(np.ones((side, side), bool)), (0, 0), goal)
    assert result.cost == pytest.approx(goal[0] + (math.sqrt(2) - 1) * goal[1])
    assert (result.counters.iterations, result.counters.expanded) == (1, goal[0])


@optimal
@pytest.mark.parametrize("cells", [".@.", "..@."])
def test_unreachable(run, name, cells):
    result = run(name, fl.Grid(cells, "tiles"), (0, 0), (len(cells) - 1, 0))
    assert (result.status, result.path, result.cost) == ("unreachable", None, math.inf)


def test_searches_that_may_not_end_have_default_limits():
    room = fl.Grid("/".join(["......@."] * 6), "octiles")
    assert fl.ida_star(room, (0, 0), (7, 0)).counters.expanded == 1_000_000
    assert fl.best_first(room, (0, 0), (7, 0), closed=False).status == "limit"


@pytest.mark.parametrize("name", sorted(EVERY.keys() - {"dijkstra"}))
def test_infinite_h(run, name):
    G = graph("sa 1, sb 1, bt 1")
    result = run(name, G, h={"a": math.inf}, trace=True)
    assert result.cost == 2 and "a" not in result.expansions
    assert run(name, G, h={"s": math.inf}, cutoff=9).status == "unreachable"


@optimal
def test_h_below_zero_at_the_goal(name):
    result = OPTIMAL[name](graph("st 9, sa 2, at 3"), "s", "t", lambda n, t: -99 * (n == t))
    assert result.cost == 5


@optimal
def test_deep_path(run, name):
    corridor = fl.Grid("." * 1200)
    corridor = corridor.with_moves(fl.Moves(1)) if name == "bucket_astar" else corridor
    assert run(name, corridor, (0, 0), (1199, 0)).cost == 1199


@every
def test_start_is_the_goal(run, name):
    result = run(name, graph("st 1"), "s", "s", cutoff=0)
    assert (result.cost, result.path, result.counters[:2]) == (0, ["s"], (1, 0))


@pytest.mark.parametrize("name", [*GENERAL, "ida_star"])
@pytest.mark.parametrize(
    ("cells", "moves", "source", "target", "cost"),
    [
        ([[1, 1, 1, 1], [0.25] * 4], fl.Moves(1), (0, 0), (3, 0), 2),
        ([[1, 9, 1], [1, 1, 1]], fl.Moves(1), (0, 0), (2, 0), 4),
        (".@/..", "movingai", (0, 0), (1, 1), 2),
        (".@/@.", "movingai", (0, 0), (1, 1), math.inf),
        (".@/..", fl.Moves(2, 3, "one_free"), (0, 0), (1, 1), 3),
        (".@/@.", fl.Moves(2, 3, "one_free"), (0, 0), (1, 1), math.inf),
        (".@/@.", "octiles", (0, 0), (1, 1), 150),
        ("...../...../.@.../.....", "movingai", (0, 3), (4, 0), 5.82843),
        ("..../@@@./....", "movingai", (0, 0), (0, 2), 8),
        (".T./...", "movingai", (0, 0), (2, 0), 4),
        (".G./...", "movingai", (0, 0), (2, 0), 2),
        (".S./...", "movingai", (0, 0), (2, 0), 2),
        (".W./...", "movingai", (0, 0), (2, 0), 4),
        ("WW.", "movingai", (0, 0), (1, 0), 1),
        ("WW.", "movingai", (0, 0), (2, 0), math.inf),
        (".../...", fl.Moves(5, 1), (0, 0), (2, 0), 2),
    ],
)
def test_grids(run, name, cells, moves, source, target, cost):
    assert run(name, fl.Grid(cells, moves), source, target).cost == pytest.approx(cost)


@pytest.mark.parametrize("name", GENERAL)
def test_no_state_is_left_behind(name):
    grid = fl.generate.caves(40, 40, moves="octiles")
    pairs = fl.sample_pairs(grid, 30)

    def outcome(pair):
        result = GENERAL[name](grid, *pair)
        return result.path, result.counters

    first = [*map(outcome, pairs)]
    with ThreadPoolExecutor(2) as threads:
        assert [*threads.map(outcome, pairs * 5)] == first * 5


def test_search_numbers_can_run_out():
    grid = fl.Grid("...../.@@@./.....", "tiles")
    far, near = ((0, 0), (4, 2)), ((0, 0), (0, 0))
    # The second far search has the stamp that the first one left on its nodes.
    runs = fl.compare(grid, [far, *[near] * (2**16 - 2), far], "fringe")
    assert runs.cost.iloc[0] == runs.cost.iloc[-1] == 600


def test_a_live_graph_is_read_afresh_and_only_where_reached():
    G = graph("st 9, sa 2, at 3, xy 1", nx.DiGraph)
    frozen = fl.freeze(G)
    assert fl.fringe(G, "s", "t").cost == 5
    G["s"]["t"]["weight"] = 1
    assert (fl.fringe(G, "s", "t").cost, fl.fringe(frozen, "s", "t").cost) == (1, 5)
    read = set()
    fl.fringe(G, "s", "t", weight=lambda u, v, data: read.add(u) or data["weight"])
    assert read == {"s"}
    assert fl.fringe(nx.restricted_view(G, [], [("s", "t")]), "s", "t").cost == 5
