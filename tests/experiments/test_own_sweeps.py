"""Sweeps with a user's own algorithm, heuristic and space."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import pytest
from test_kit import WEIGHTED, cell

import fringelab as fl

sweep = partial(fl.sweep, progress=False, repeats=1)
CODE = (
    WEIGHTED
    + """
    import fringelab as fl
    STEP = 1
    numbers = fl.Implicit(lambda n: [(n + 1, STEP), (2 * n, 1)])
    @fl.heuristics.compiled
    def half(node, target):
        return 0.5 * (node != target)
"""
)


def run(names, **options):
    puzzle = fl.SlidingTiles(3, 2)
    cases = [fl.Case(names["numbers"], [(1, 13), (1, 30)]), fl.Case(puzzle)]
    return sweep(cases, [names["mine"]], names["half"], pairs=3, **options)


def test_they_are_saved_and_reused_until_one_is_edited(tmp_path):
    out = tmp_path / "runs.csv"
    saved = run(cell(CODE), out=out, engine="interpreted").read_bytes()
    assert run(cell(CODE), out=out, engine="interpreted").read_bytes() == saved
    assert fl.load_runs(out).cost[:2].tolist() == [5, 7]
    for old, new in [("STEP = 1", "STEP = 2"), ("0.5 *", "0.25 *"), ("FACTOR = 1", "FACTOR = 0")]:
        with pytest.raises(FileExistsError):
            run(cell(CODE.replace(old, new)), out=out, engine="interpreted")


def test_they_reach_other_processes_and_dask():
    from distributed import LocalCluster

    names, columns = cell(CODE), ["space_id", "cost", "expanded", "engine"]
    expected = run(names)[columns]
    assert set(expected.engine) == {"compiled", "interpreted"}
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as processes:
        assert run(names, executor=processes)[columns].equals(expected)
    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with LocalCluster(n_workers=1, **local) as cluster, cluster.get_client() as client:
        assert run(names, executor=client.get_executor(pure=False))[columns].equals(expected)


def test_a_search_between_two_calls_does_not_spoil_saved_work(tmp_path):
    grid = fl.generate.caves(20, 20, moves="octiles")
    saved = sweep([grid], pairs=3, out=tmp_path / "runs.csv").read_bytes()
    fl.banded_fringe(grid, *fl.sample_pairs(grid, 1)[0])
    assert sweep([grid], pairs=3, out=tmp_path / "runs.csv").read_bytes() == saved


def test_an_implicit_space_needs_its_pairs():
    with pytest.raises(TypeError, match=r"Case\(space, pairs\)"):
        sweep([cell(CODE)["numbers"]])
