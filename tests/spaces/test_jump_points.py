import itertools
import math
import os
import pickle
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from helpers import OPTIMAL, ROOT, ROUGH

import fringelab as fl

RULES = [
    "movingai",
    "octiles",
    fl.Moves(5, 7, "one_free"),
    fl.Moves(10, 19),
    fl.Moves(1, 1.1, "cut"),
]


def problems(count, rules=RULES, side=14):
    """Jump points on a random map, some with water, with its graph and a few pairs."""
    rng = np.random.default_rng(11)
    for moves in itertools.islice(itertools.cycle(rules), count):
        shares = rng.dirichlet([6, 1, 0.3])
        letters = rng.choice([*".@W"], rng.integers(1, side, 2), p=shares)
        letters[0, 0] = "."
        grid = fl.Grid("/".join(map("".join, letters)), moves)
        cells = list(grid)
        pairs = [(cells[a], cells[b]) for a, b in rng.integers(len(cells), size=(6, 2))]
        yield fl.JumpPoints(grid), grid.to_networkx(), pairs


def least_cost(G, source, target):
    return nx.single_source_dijkstra_path_length(G, source).get(target, math.inf)


def check_path(result, G):
    if result.status != "unreachable":
        assert (result.path[0], result.path[-1]) == (result.source, result.target)
        assert nx.path_weight(G, result.path, "weight") == pytest.approx(result.cost)


def inconsistent(space):
    return fl.heuristics.noisy(fl.heuristics.perfect(space), 1)


@pytest.mark.parametrize("name", OPTIMAL)
def test_optimal_searches_find_the_least_cost_in_both_engines(name):
    # The rules are the same for any loop, so two loops are enough to try their compiled form.
    engine = None if name in ("fringe", "ida_star") else "interpreted"
    rules = [moves for moves in RULES if fl.Grid(".", moves).integer]  # which compile alike
    for jumps, G, pairs in problems(30, rules, side=9 if name == "ida_star" else 14):
        weak = fl.heuristics.noisy(fl.heuristics.default(jumps.grid), 0.2)
        for (source, target), h in zip(pairs, itertools.cycle([weak, inconsistent(jumps)])):
            best = least_cost(G, source, target)
            if name == "ida_star" and best == math.inf:
                continue  # it would try every path
            result = OPTIMAL[name](jumps, source, target, h, engine=engine)
            assert (result.engine, result.cost) == (engine or "compiled", best)
            if result.engine == "compiled":
                slow = OPTIMAL[name](jumps, source, target, h, engine="interpreted")
                assert (slow.path, slow.counters) == (result.path, result.counters)
            check_path(result, G)


@pytest.mark.parametrize("name", [name for name in OPTIMAL if name != "bucket_astar"])
def test_real_costs_with_an_inconsistent_heuristic(name):
    for jumps, G, pairs in problems(20, ["movingai", RULES[-1]], side=9):
        h = inconsistent(jumps)
        for pair in pairs:
            result = OPTIMAL[name](jumps, *pair, h, engine="interpreted")
            assert result.cost == pytest.approx(least_cost(G, *pair))
            check_path(result, G)


@pytest.mark.parametrize("name", ["greedy", "eager", "weighted"])
def test_rough_searches_miss_no_path(name):
    for jumps, G, pairs in problems(60):
        for pair in pairs:
            result = ROUGH[name](jumps, *pair, lambda n, t: hash((n, t)) % 1000 * (n != t))
            assert (result.status == "found") == nx.has_path(G, *pair)
            check_path(result, G)


def test_every_target_of_larger_maps():
    for jumps, G, pairs in problems(15, side=40):
        source = pairs[0][0]
        best = nx.single_source_dijkstra_path_length(G, source)
        runs = fl.compare(jumps, [(source, cell) for cell in G], ["astar"], repeats=1)
        expected = [best.get(cell, math.nan) for cell in G]
        assert runs.cost.tolist() == pytest.approx(expected, nan_ok=True)
        for run in runs[runs.status == "found"].tail(10).itertuples():
            result = fl.astar(jumps, source, run.target)
            assert result.length == run.length
            check_path(result, G)


def test_only_jump_points_are_stored():
    grid = fl.Grid("........./....@..../....@..../....@..../.........")
    result = fl.astar(fl.JumpPoints(grid), (0, 2), (8, 2), trace=True)
    assert set(result.trace.node) <= {(0, 2), (5, 0), (5, 4), (8, 2)}
    assert result.length == 9


@pytest.mark.parametrize("shape", [(2, 70_000), (70_000, 2)])
def test_jumps_that_are_too_long_for_the_table(shape):
    jumps, end = (
        fl.JumpPoints(fl.Grid(np.ones(shape, bool), "octiles")),
        np.subtract(shape, 1)[::-1],
    )
    for pair in [((0, 0), end), (end, (0, 0))]:
        result = fl.astar(jumps, *pair)
        assert (result.cost, result.length) == (150 + 100 * 69_998, 70_000)


@pytest.mark.parametrize(
    ("grid", "reason"),
    [
        (fl.Grid(".S", costs={"S": 3}), "no entry costs"),
        (fl.Grid("..", "tiles"), "need diagonal moves"),
        (fl.Grid("..", fl.Moves(1, 1)), "straight moves, not 1$"),
        (fl.Grid("..", fl.Moves(2, 4)), "straight moves, not 2$"),
        (fl.Grid("..", fl.Moves(2, 3, order=fl.Moves(2, 3).directions[::-1])), "usual order"),
        (nx.path_graph(2), "takes a Grid, not Graph"),
    ],
)
def test_a_grid_that_does_not_suit_is_refused(grid, reason):
    with pytest.raises((ValueError, TypeError), match=reason):
        fl.JumpPoints(grid)


def test_it_is_the_same_map():
    grid = fl.generate.caves(30, 20)
    jumps = fl.JumpPoints(grid)
    assert (jumps.grid, jumps.name, jumps.bytes) == (grid, grid.name, 16 * 30 * 20)
    assert fl.JumpPoints(jumps).grid is grid
    pairs = fl.sample_pairs(jumps, 5)
    assert pairs == fl.sample_pairs(grid, 5)
    assert (fl.compare(jumps, pairs, ["astar"]).prepare_seconds >= jumps.seconds).all()
    assert jumps.seconds > 0
    counters = fl.astar(jumps, *pairs[0]).counters
    assert counters.expanded < fl.astar(grid, *pairs[0]).counters.expanded
    for twin in (pickle.loads(pickle.dumps(jumps)), jumps.with_moves("movingai")):
        assert fl.astar(twin, *pairs[0]).counters == counters


def test_the_rules_run_as_plain_python():
    program = """
import fringelab as fl
for moves in ("movingai", "octiles"):
    grid = fl.generate.caves(24, 24, moves=moves)
    jumps = fl.JumpPoints(grid)
    for pair in fl.sample_pairs(grid, 20):
        result = fl.astar(jumps, *pair)
        assert result.engine == "interpreted"
        assert abs(result.cost - fl.astar(grid, *pair).cost) < 1e-9
"""
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    subprocess.run([sys.executable, "-c", program], env=environment, cwd=ROOT, check=True)


def test_the_public_scenarios_have_their_published_lengths(public_data):
    files = sorted((public_data / "movingai").glob("*.scen"))
    files.remove(public_data / "movingai" / "battleground.map.scen")  # it disagrees with its map
    runs = fl.sweep(fl.Scenarios(files, jump_points=True), "astar", repeats=1, progress=False)
    assert runs.scenario.nunique() == len(files) > 0
    assert runs.agrees.all()


def test_a_run_on_jump_points_is_not_paired_with_one_on_cells():
    grid = fl.generate.caves(40, 40, seed=1)
    pairs = fl.sample_pairs(grid, 10)
    cells = fl.compare(grid, pairs, "astar")
    jumps = fl.compare(fl.JumpPoints(grid), pairs, ["astar", "fringe"])
    joined = fl.ratio(pd.concat([cells, jumps]), "fringe", "astar", "expanded")
    totals = jumps.groupby("algorithm").expanded.sum()
    assert joined.ratio.item() == pytest.approx(totals["fringe"] / totals["astar"])
