"""compare, and the rows that it gives."""

import math
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from helpers import graph

import fringelab as fl
from fringelab import heuristics
from fringelab.search import ALGORITHMS

GRID = fl.generate.obstacles(30, 30, 0.3, moves="octiles")
PAIRS = fl.sample_pairs(GRID, 20)


@pytest.mark.parametrize("engine", [None, "interpreted"])
def test_rows_are_those_of_single_searches(engine):
    runs = fl.compare(GRID, PAIRS, list(ALGORITHMS), max_expansions=150, engine=engine)
    assert len(runs) == len(PAIRS) * len(ALGORITHMS) and set(runs.engine) == {engine or "compiled"}
    assert set(runs.status) == {"found", "limit"}
    for run in runs.itertuples():
        result = getattr(fl, run.algorithm)(GRID, run.source, run.target, max_expansions=150)
        assert (run.source, run.target) == PAIRS[run.problem] and run.status == result.status
        for name, value in result.counters._asdict().items():
            assert pd.isna(getattr(run, name)) if value is None else getattr(run, name) == value
        if result.path:
            assert (run.cost, run.length) == (result.cost, len(result.path))
        else:
            assert pd.isna([run.cost, run.length, run.suboptimality]).all()


@pytest.mark.parametrize(
    "options",
    [
        {"algorithms": "greedy"},
        {"algorithms": partial(fl.best_first, evaluate=(1, 4))},
        {"algorithms": "astar", "heuristics": heuristics.weighted(heuristics.octile(GRID), 4)},
        {"algorithms": "fringe", "heuristics": lambda a, b: 900 * math.dist(a, b)},
    ],
)
def test_a_dear_path_cannot_pass_for_a_free_gain(options):
    runs, G = fl.compare(GRID, PAIRS, **options), GRID.to_networkx()
    true = np.array([nx.dijkstra_path_length(G, *pair) for pair in PAIRS])
    assert runs.suboptimality.tolist() == pytest.approx(runs.cost / true - 1)
    assert runs.suboptimality.max() > 0


def test_a_missed_path_is_infinitely_suboptimal():
    runs = fl.compare(graph("st 1"), ["st", "ts"], "astar", lambda *_: math.inf)
    assert set(runs.status) == {"unreachable"}
    assert runs.suboptimality[0] == math.inf and math.isnan(runs.suboptimality[1])


def test_several_heuristics_with_their_preparation_apart():
    runs = fl.compare(GRID, PAIRS, ["astar", "dijkstra"], [None, "landmarks", heuristics.perfect])
    first = runs[runs.problem == 0].set_index("heuristic")
    assert first.prepare_bytes.to_dict() == {
        "octile": 0, "zero": 0, "landmarks(8)": 64 * GRID.size, "perfect": 8 * GRID.size,
    }  # fmt: skip
    assert (first.prepare_seconds > 0).tolist() == [False, False, True, True]
    perfect = runs[runs.heuristic == "perfect"]
    assert (perfect.visited == perfect.length).all() and (perfect.estimate == perfect.cost).all()
    table = fl.ratio(runs, "astar", "dijkstra", "expanded")
    assert table.heuristic.tolist() == ["octile", "landmarks(8)", "perfect"]
    assert table.ratio.is_monotonic_decreasing and set(table.pairs) == {20}


def test_a_users_own_search():
    def wrapper(space, source, target, h):
        return fl.astar(space, source, target, h)

    G = graph("st 9, sa 2, at 3")
    own = {"networkx": nx.astar_path, "hasty": lambda space, s, t: [s, t] if s == "s" else None}
    runs = fl.compare(G, ["st", "ts"], own)
    assert runs.status.tolist() == ["found", "found", "unreachable", "unreachable"]
    assert runs.suboptimality[:2].tolist() == [0, 0.8] and runs.expanded.isna().all()
    assert fl.compare(G, ["st"], nx.dijkstra_path).cost[0] == 5
    runs = fl.compare(GRID, PAIRS, [wrapper, "astar"], "landmarks")
    assert fl.ratio(runs, "wrapper", "astar", "expanded").ratio[0] == 1
    assert runs.engine[0] == "mixed"
    with pytest.raises(ValueError, match="no edge does"):
        fl.compare(G, ["ts"], lambda space, source, target: [source, target])
    with pytest.raises(TypeError, match="cannot obey"):
        fl.compare(G, ["st"], own, max_expansions=5)


def test_a_users_own_settings_are_kept_or_refused():
    def mine(space, source, target, estimate=None, weight=3):
        return fl.best_first(space, source, target, estimate, evaluate=(1, weight))

    runs = fl.compare(GRID, PAIRS, [mine, partial(fl.best_first, evaluate=(1, 3))], "landmarks")
    assert runs.expanded[::2].tolist() == runs.expanded[1::2].tolist()
    for keywords in ({"weight": "length"}, {"heuristic": math.dist}):
        with pytest.raises(ValueError, match="to compare itself"):
            fl.compare(graph("st 1"), ["st"], partial(nx.astar_path, **keywords))
    with pytest.raises(TypeError, match="to_networkx"):
        fl.compare(GRID, PAIRS, nx.astar_path)


def test_bad_requests():
    for options, message in [
        ({"algorithms": ["fring"]}, "unknown algorithm 'fring'"),
        ({"algorithms": ["astar", fl.astar]}, "two algorithms"),
        ({"algorithms": []}, "no algorithms"),
        ({"algorithms": partial(fl.astar, cutoff=3)}, "to compare itself"),
        ({"repeats": 0}, "repeats"),
        ({"engine": "fast"}, "engine"),
    ]:
        with pytest.raises(ValueError, match=message):
            fl.compare(GRID, PAIRS, **options)
    assert list(fl.compare(GRID, [])) == list(fl.compare(GRID, PAIRS))


def test_a_cost_below_the_least_is_an_error():
    liar = heuristics.weighted(heuristics.octile(GRID), 4)
    liar.admissible = True
    for listed in ([liar, None], [None, liar]):
        with pytest.raises(ValueError, match="should be optimal but found a cost"):
            fl.compare(GRID, PAIRS, "astar", listed)

    G = nx.DiGraph(graph("st 9, sa 1, at 1"))

    def shortcut(space, source, target):
        G["s"]["t"]["weight"] = 1
        return [source, target]

    def restore(space, source, target):
        G["s"]["t"]["weight"] = 9

    with pytest.raises(ValueError, match="checks the costs should be optimal"):
        fl.compare(
            G, ["st", "sa"], lambda *a: (shortcut if a[2] == "t" else restore)(*a), repeats=1
        )
