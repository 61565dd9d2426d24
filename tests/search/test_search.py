"""Counts worked out step by step, and the searches' interface."""

import math
import os
import signal
import subprocess
import sys
import textwrap

import networkx as nx
import numpy as np
import pytest
from helpers import EVERY, graph, tabulated

import fringelab as fl

#     s          All edges cost 1, and h = 0, so the limits are 0, 1 and 2.
#    a b
#  c d  t
TREE = graph("sa 1, sb 1, ac 1, ad 1, bt 1", nx.DiGraph)


@pytest.mark.parametrize(
    ("name", "expansions", "counters"),
    [
        # Visits: s a b | a c d b t | c d t.
        ("fringe", "sabcd", (11, 5, 5, 0, 3, 3, 2, 3, 6)),
        # Visits: s a b | s a c d b t | s a c d b t.
        ("ida_star", "ssabsacdb", (15, 9, 12, None, 3, 6, 5, 3, 3)),
        ("me_ida_star", "ssabsacdb", (15, 9, 12, 4, 3, 6, 5, 3, 6)),
        ("astar", "sabcd", (6, 5, 5, 0, 3, 3, 2, 3, 6)),
        # Newest first: b before a, and then d and c before t.
        ("bucket_astar", "sbadc", (6, 5, 5, 0, 3, 3, 2, 3, 6)),
        ("banded_fringe", "sabcd", (6, 5, 5, 0, 3, 3, 2, 3, 6)),
    ],
)
def test_counts_on_a_tree(name, expansions, counters):
    result = EVERY[name](TREE, "s", "t", trace=True)
    assert ("".join(result.expansions), result.counters) == (expansions, counters)


def test_the_table_cuts_a_state_reached_twice():
    diamond = graph("sa 1, sb 1, ac 1, bc 1, ct 1")
    plain, table = (f(diamond, "s", "t", trace=True) for f in (fl.ida_star, fl.me_ida_star))
    assert "".join(plain.expansions) == "s" + "sab" + "sacbc" + "sac"
    assert "".join(table.expansions) == "s" + "sab" + "sacb" + "sac"


def test_astar_reopens_but_greedy_does_not():
    frozen = fl.freeze(graph("sa 1, ab 1, sb 4, bc 1, ct 9"))
    h = tabulated(frozen, {"a": 3.5, "c": 4})
    astar, greedy = (f(frozen, "s", "t", h, trace=True) for f in (fl.astar, fl.greedy))
    assert ("".join(astar.expansions), astar.cost, astar.counters.reexpanded) == ("sbabc", 12, 1)
    assert ("".join(greedy.expansions), greedy.cost) == ("sbac", 14)


def test_eager_greedy_takes_the_first_better_child_and_comes_back():
    G, h = graph("sa 1, sb 1, bt 1"), {"s": 3, "a": 2, "b": 1, "t": 0}
    plain, eager = (fl.greedy(G, "s", "t", lambda n, _: h[n], eager=e, trace=True) for e in (0, 1))
    assert ("".join(plain.expansions), "".join(eager.expansions)) == ("sb", "sasb")


def test_without_a_closed_list_greedy_goes_round_in_circles():
    G, h = graph("sa 1, sb 1, bt 1", nx.Graph), {"s": 2, "a": 1, "b": 3, "t": 0}
    options = {"heuristic": lambda n, _: h[n], "evaluate": (0, 1), "trace": True}
    assert fl.best_first(G, "s", "t", **options).path == ["s", "b", "t"]
    lost = fl.best_first(G, "s", "t", closed=False, max_expansions=6, **options)
    assert (lost.status, "".join(lost.expansions)) == ("limit", "sasasa")


def test_an_evaluation_function_sees_labels_and_matches_the_coefficients():
    grid = fl.generate.caves(30, 30)
    source, target = fl.sample_pairs(grid, 1)[0]
    seen = set()
    own = fl.best_first(grid, source, target, evaluate=lambda n, g, h: seen.add(n) or g + 2 * h)
    built_in = fl.best_first(grid, source, target, evaluate=(1, 2))
    assert (own.engine, built_in.engine) == ("interpreted", "compiled")
    assert own.counters == built_in.counters and seen >= set(own.path)


def test_fringe_path_stands_in_for_astar_path():
    G = graph("st 9, sa 2, at 3, xs 1")
    assert fl.fringe_path(G, "s", "t") == nx.astar_path(G, "s", "t")
    assert fl.fringe_path_length(G=G, source="s", target="t", heuristic=None, cutoff=5) == 5
    for function in (fl.fringe_path, fl.fringe_path_length):
        with pytest.raises(nx.NetworkXNoPath):
            function(G, "s", "x")
        with pytest.raises(nx.NetworkXNoPath):
            function(G, "s", "t", cutoff=4)
        with pytest.raises(nx.NodeNotFound, match="'z'"):
            function(G, "s", "z")


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ((1, 0), r"\(1, 0\) is blocked"),
        ((3, 0), r"\(3, 0\) is off the 3x1 map"),
        ((-1, 0), r"\(-1, 0\) is off"),
        ((2**70, 0), "is off"),
        ((0.0, 0), "not a cell"),
        ((0, 0, 0), "not a cell"),
        ("ab", "not a cell"),
        (None, "not a cell"),
    ],
)
def test_bad_cells_are_named(cell, message):
    grid = fl.Grid(".@.")
    for call in (
        lambda: fl.fringe(grid, cell, (0, 0)),
        lambda: fl.fringe(grid, (0, 0), cell, lambda *_: 0),
        lambda: fl.compare(grid, [((0, 0), (2, 0)), ((0, 0), cell)]),
        lambda: fl.heuristics.octile(grid)(cell, (0, 0)),
    ):
        with pytest.raises(nx.NodeNotFound, match=message):
            call()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"heuristic": lambda *_: math.nan}, "returned nan for node 's'"),
        ({"heuristic": lambda *_: None}, "returned None"),
        ({"heuristic": lambda node: 0}, "two arguments"),
        ({"heuristic": "manhatan"}, "unknown heuristic 'manhatan'"),
        ({"heuristic": 3}, "is a function"),
        ({"cutoff": math.nan}, "cutoff"),
        ({"max_expansions": -1}, "max_expansions"),
        ({"max_expansions": 1.5}, "max_expansions"),
        ({"weight": "time"}, "no effect on a FrozenGraph"),
        ({"evaluate": (1, -1)}, "evaluate"),
        ({"evaluate": lambda *_: math.nan}, "evaluate returned nan"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        fl.best_first(fl.freeze(TREE), "s", "t", **options)


def test_buckets_refuse_a_space_that_is_known_to_have_real_costs():
    assert fl.bucket_astar(fl.freeze(graph("st 2.0")), "s", "t").cost == 2
    with pytest.raises(ValueError, match="whole-number"):
        fl.bucket_astar(fl.freeze(graph("st 2.5")), "s", "t")
    assert fl.bucket_astar(graph("st 2.5, sa 1.25, at 1"), "s", "t").cost == 2.25


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["../."], "row 1 has 1 cells"),
        ([".x"], r"\(1, 0\).*'x'"),
        ([". .\n. ."], "letter ' '"),
        ([""], "from 1 to"),
        ([[[0, 1]]], "Boolean array"),
        ([[[1, -2]]], r"\(1, 0\) has entry cost -2"),
        ([[[1, math.nan]]], "entry cost nan"),
        ([[1, 1]], "2-D"),
        (["..", "hexes"], "hexes"),
        (["..", "tiles", [[1]]], "shape"),
        (["..", "tiles", {"tree": 2}], "'tree'"),
        ([np.broadcast_to(True, (20_000, 20_000))], "268,435,456"),
    ],
)
def test_bad_grids_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        fl.Grid(*arguments)


def test_a_grid_is_the_graph_that_networkx_would_build():
    free = np.random.default_rng(0).random((7, 9)) > 0.3
    expected = nx.grid_2d_graph(9, 7).subgraph((x, y) for y, x in np.argwhere(free))
    for cells in (free, np.asfortranarray(free), np.where(free, 1, np.inf)):
        G = fl.Grid(cells, "tiles").to_networkx()
        assert G.nodes == expected.nodes and nx.utils.edges_equal(G.edges, expected.edges)
    assert fl.fringe(fl.Grid(".S.", "tiles", {"S": 3}), (0, 0), (2, 0)).cost == 400


@pytest.mark.skipif(os.name == "nt", reason="sends SIGINT")
def test_ctrl_c_stops_each_kind_of_work_and_the_next_search_works():
    program = """
        from concurrent.futures import ThreadPoolExecutor
        import signal
        import fringelab as fl
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
        room = fl.Grid("/".join(["." * 30 + "@."] * 30), "octiles")
        ends, endless = ((0, 0), (31, 0)), {"max_expansions": 10**15}
        def threads():
            with ThreadPoolExecutor(2) as pool:
                cases = [fl.Case(room, [ends])] * 5
                fl.sweep(cases, "ida_star", executor=pool, progress=False, **endless)
        fl.sweep([fl.Case(room, [ends])], ["ida_star", "fringe"], max_expansions=9, progress=False)
        for work in (
            lambda: fl.ida_star(room, *ends, **endless),
            lambda: fl.ida_star(room, *ends, lambda *_: 0, **endless),
            lambda: fl.compare(room, [ends] * 1000, "fringe", repeats=10**9),
            threads,
        ):
            try:
                print("ready", flush=True)
                work()
            except KeyboardInterrupt:
                print(fl.ida_star(room, (0, 0), (3, 0)).cost, flush=True)
    """
    command = [sys.executable, "-c", textwrap.dedent(program)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        signal.signal(signal.SIGALRM, lambda *_: child.kill())
        signal.alarm(120)  # a search that is deaf would never end
        try:
            for _ in range(4):
                assert child.stdout.readline() == "ready\n"
                with pytest.raises(subprocess.TimeoutExpired):
                    child.wait(0.4)
                child.send_signal(signal.SIGINT)
                assert child.stdout.readline() == "300\n"
        finally:
            signal.alarm(0)
            child.kill()
