"""Sweeps, and the files that hold their results."""

import gzip
import multiprocessing
import os
import subprocess
import sys
import time
import types
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
from helpers import DATA, graph
from hypothesis import given
from hypothesis import strategies as st

import fringelab as fl
from fringelab.cli import main
from fringelab.experiments.journal import Journal

SPACES = {
    "caves": fl.generate.caves(30, 30, moves="octiles"),
    "graph": fl.freeze(fl.generate.graph("scale_free", 100, weights="real")),
    "live": nx.path_graph(20),
}
sweep = partial(fl.sweep, pairs=260, progress=False)


def untimed(runs):
    return runs.drop(columns=["seconds", "prepare_seconds"])


def same(a, b):
    pd.testing.assert_frame_equal(untimed(a), untimed(b), check_exact=True)


def test_results_do_not_depend_on_the_executor_or_the_file(tmp_path):
    options = {"heuristics": [None, partial(fl.heuristics.landmarks, count=2)]}
    alone = sweep(SPACES, **options)
    assert len(alone) == 3 * 260 * 4 and alone.problem.max() == 259
    processes = ProcessPoolExecutor(2, multiprocessing.get_context("spawn"))
    for index, executor in enumerate([ThreadPoolExecutor(3), processes]):
        with executor:
            same(alone, sweep(SPACES, executor=executor, **options))
            path = sweep(SPACES, executor=executor, out=tmp_path / f"{index}.csv", **options)
        same(alone, fl.load_runs(path))
    provenance = fl.load_runs(path).attrs["provenance"]
    assert provenance["seed"] == 0 and provenance["machines"][0]["cpu"]
    assert sorted(p.name for p in tmp_path.iterdir())[:2] == ["0.csv", "0.csv.json"]


def test_dask_workers_need_no_files(tmp_path):
    from distributed import LocalCluster

    expected = fl.sweep(fl.Scenarios(DATA), progress=False)
    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        with cluster.get_client() as client:
            same(sweep(SPACES), sweep(SPACES, executor=client.get_executor(pure=False)))
        out = tmp_path / "runs.csv"
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(DATA)  # a relative name means nothing to the workers
            arguments = ["keep.map.scen", "--scheduler", cluster.scheduler_address]
            assert main(["run", *arguments, "--out", str(out)]) == 0
    same(expected, fl.load_runs(out))


def test_a_stopped_sweep_carries_on_and_keeps_out_other_work(tmp_path, monkeypatch):
    out, added, add = tmp_path / "runs.csv", [], Journal.add

    def add_until_stopped(journal, index, runs):
        add(journal, index, runs)
        added.append(index)
        if added == [0, 1]:
            raise KeyboardInterrupt

    monkeypatch.setattr(Journal, "add", add_until_stopped)
    with pytest.raises(KeyboardInterrupt):
        sweep(SPACES, out=out)
    assert not out.exists()
    with pytest.raises(FileExistsError, match="other settings"):
        sweep(SPACES, out=out, seed=1)
    same(sweep(SPACES), fl.load_runs(sweep(SPACES, out=out)))
    saved = out.read_bytes()
    assert sweep(SPACES, out=out).read_bytes() == saved and added == list(range(6))

    edited = nx.path_graph(20)
    edited[3][4]["weight"] = 2
    for spaces, options in [
        (SPACES | {"live": edited}, {}),
        (SPACES | {"caves": SPACES["caves"].with_moves("tiles")}, {}),
        (SPACES, {"algorithms": ["fringe"]}),
        (SPACES, {"repeats": 2}),
    ]:
        with pytest.raises(FileExistsError):
            sweep(spaces, out=out, **options)
    assert out.read_bytes() == saved
    assert len(fl.load_runs(sweep(SPACES, "fringe", out=out, overwrite=True))) == 780


OWN_CODE = """
K = 1
def far(a, b): return abs(a - b)
def h(a, b): return K * far(a, b) / 2
class Guess:
    @staticmethod
    def inner(a, b): return h(a, b)
    def __call__(self, a, b): return self.inner(a, b)
"""


@pytest.mark.parametrize(
    "use", ["own.h", "lambda a, b: own.h(a, b)", "own.Guess()", "weighted(own.h, 1)"]
)
def test_edited_code_counts_as_another_setting(tmp_path, use):
    def run(text):
        own = types.ModuleType("own")
        exec(text, vars(own))
        h = eval(use, {"own": own, "weighted": fl.heuristics.weighted})
        return sweep([SPACES["live"]], "astar", h, pairs=3, out=tmp_path / "runs.csv").read_bytes()

    assert run(OWN_CODE) == run(OWN_CODE)
    for old, new in [("K = 1", "K = 2"), ("a - b", "a + b"), ("/ 2", "/ 3")]:
        with pytest.raises(FileExistsError):
            run(OWN_CODE.replace(old, new))


HIDDEN = """
import pathlib, threading
TABLE, LOCK, MEMO, calls, SLOWLY = dict.fromkeys(range(20), 0), threading.Lock(), {}, 0, False
def by_attribute(a, b): return by_attribute.share * abs(a - b)
by_attribute.share = 1
def by_file(a, b): return float(pathlib.Path("share").read_text()) * abs(a - b)
def by_import(a, b):
    import shares
    return shares.SHARE * abs(a - b)
def by_graph(space): return lambda a, b: space.graph["share"] * abs(a - b)
def by_table(a, b): return TABLE[a] * SLOWLY
def memo(a, b, own={}):
    global calls
    with LOCK: calls += 1
    return own.setdefault(a, 0) + MEMO.setdefault((a, b), abs(a - b))
"""


@pytest.fixture
def own(tmp_path, monkeypatch):
    """A user's module, with a sweep that uses one of its heuristics."""
    monkeypatch.chdir(tmp_path)
    own = types.ModuleType("shares")
    own.__file__ = str(tmp_path / "shares.py")
    monkeypatch.setitem(sys.modules, "shares", own)
    exec(HIDDEN, vars(own))
    own.SHARE, own.G = 1, nx.path_graph(20)
    own.G.graph["share"] = 1
    Path("share").write_text("1")
    own.run = lambda name, out="runs.csv", pairs=100, **options: sweep(
        [own.G], "astar", getattr(own, name), pairs=pairs, out=out, repeats=1, **options
    ).read_bytes()
    return own


@pytest.mark.parametrize(
    ("name", "edit"),
    [
        ("by_attribute", "by_attribute.share = 0.5"),
        ("by_file", "pathlib.Path('share').write_text('0.5')"),
        ("by_import", "SHARE = 0.5"),
        ("by_graph", "G.graph['share'] = 0.5"),
        ("by_table", "TABLE[7] = 1"),  # these two change no counter
        ("by_table", "SLOWLY = True"),
    ],
)
def test_whatever_the_heuristic_reads_counts(own, name, edit):
    saved = own.run(name)
    assert own.run(name) == saved
    exec(edit, vars(own))
    with pytest.raises(FileExistsError):
        own.run(name)
    assert Path("runs.csv").read_bytes() == saved != own.run(name, overwrite=True)


def test_a_memo_or_a_counter_is_no_change(own):
    saved, first = own.run("memo"), own.calls
    assert own.run("memo") == own.run("memo") == saved and own.calls < 1.3 * first
    warm = own.run("memo", "warm.csv")
    exec(HIDDEN, vars(own))  # as after a restart
    assert own.run("memo", "warm.csv") == warm and own.run("memo") == saved


def test_a_randomised_search_can_be_resumed(tmp_path):
    def noise(a, b):
        return os.urandom(1)[0] / 256

    run = partial(sweep, [SPACES["live"]], "astar", noise, pairs=9, out=tmp_path / "runs.csv")
    assert run().read_bytes() == run().read_bytes()


def test_a_subgraph_view_is_the_same_in_every_process(tmp_path):
    code = """
import networkx as nx, fringelab as fl
G = nx.relabel_nodes(nx.grid_2d_graph(9, 9), str)
view = G.subgraph(list(G)[:27])
print(fl.sample_pairs(view, 9))
print(fl.sweep([view], "astar", pairs=9, out="runs.csv", progress=False).read_text())
"""
    environment = os.environ | {"PYTHONPATH": str(Path(fl.__file__).parents[1])}
    one, other = (
        subprocess.check_output(
            [sys.executable, "-c", code], cwd=tmp_path, env=environment | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert one == other


def editing(G, costs=(11, 19, 27, 33)):
    pairs, labels = [(0, 1)], {}
    for cost in costs:
        G[0][1]["weight"] = labels["expected"] = cost
        yield fl.Case(G, pairs, labels)


@pytest.mark.parametrize("threads", [False, True])
@pytest.mark.parametrize("saved", [False, True])
def test_a_generator_may_edit_one_graph(tmp_path, threads, saved):
    with ThreadPoolExecutor(1) as executor:
        executor.submit(time.sleep, 0.2)  # so that the generator runs ahead
        options = {"executor": executor if threads else None}
        options["out"] = tmp_path / "runs.csv" if saved else None
        runs = sweep(editing(nx.path_graph(2)), "astar", **options)
    runs = fl.load_runs(runs) if saved else runs
    assert runs.cost.tolist() == runs.expected.tolist() == [11, 19, 27, 33]


def test_a_heuristic_may_read_the_graph_that_a_generator_edits():
    G = nx.path_graph(2)
    with ThreadPoolExecutor(1) as threads:
        threads.submit(time.sleep, 0.2)
        runs = sweep(
            editing(G), "astar", lambda a, b: G[0][1]["weight"] * (b - a), executor=threads
        )
    assert runs.estimate.tolist() == [11, 19, 27, 33]


EDITED = nx.path_graph(2)


def estimate_from_edited(node, target):
    return EDITED[0][1].get("weight", 0) * (target - node)


def test_a_process_does_not_read_its_own_copy_of_an_edited_graph():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as processes:
        runs = sweep(editing(EDITED), "astar", estimate_from_edited, executor=processes)
    assert runs.estimate.tolist() == [11, 19, 27, 33]


def test_a_generators_saved_work_is_checked_too(tmp_path):
    G = nx.path_graph(2)

    def run(costs, **options):
        exact = lambda a, b: G[0][1]["weight"] * (a != b)  # noqa: E731
        return sweep(editing(G, costs), "astar", exact, out=tmp_path / "runs.csv", **options)

    with pytest.raises(ValueError, match="weight -1"):
        run([5, 6, -1])
    with pytest.raises(FileExistsError):
        run([5, 7, 8])
    kept = fl.load_runs(min(tmp_path.glob("*.parts/part-*")))
    runs = fl.load_runs(run([5, 7, 8], overwrite=True))
    assert runs.estimate.tolist() == [5, 7, 8] and runs.seconds[0] == kept.seconds[0]
    assert fl.load_runs(run([5, 7, 8])).seconds.equals(runs.seconds)
    for costs in ([5, 7], [5, 7, 9], [5, 7, 8, 9]):
        with pytest.raises(FileExistsError):
            run(costs)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_a_snapshot_breaks_ties_as_its_graph_does(kind):
    G = kind(sorted(nx.gnm_random_graph(30, 90, seed=1).edges, key=lambda edge: hash(edge) % 97))
    with ThreadPoolExecutor(1) as executor:
        same(sweep([G], pairs=30), sweep(iter([G]), pairs=30, executor=executor))


def test_only_one_writer_at_a_time(tmp_path):
    out = tmp_path / "runs.csv"

    def cases():
        for write in (partial(sweep, [SPACES["live"]], seed=1, out=out), partial(save, path=out)):
            with pytest.raises(FileExistsError, match="another sweep"):
                write(overwrite=True)
            yield SPACES["live"]

    save = partial(fl.save_runs, fl.compare(SPACES["live"], [(0, 1)]))
    assert len(fl.load_runs(sweep(cases(), "astar", pairs=3, out=out))) == 6


@pytest.mark.parametrize("name", ["r.csv", "r.csv.gz", "r.csv.bz2", "r.csv.xz"])
def test_home_and_compression(tmp_path, monkeypatch, name):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    run = partial(sweep, [SPACES["live"]], pairs=3)
    assert run(out=f"~/a/{name}") == run(out=f"~/a/{name}") == tmp_path / "a" / name
    assert fl.save_runs(run(), f"~/{name}") == tmp_path / name
    same(fl.load_runs(f"~/{name}"), fl.load_runs(f"~/a/{name}"))
    assert len(pd.read_csv(tmp_path / name)) == 6


def test_names_that_mislead(tmp_path):
    text = (DATA / "sample_runs.csv").read_bytes()
    path = tmp_path / "r.csv.gz"
    path.write_bytes(text)  # as version 0.1 wrote it
    runs = fl.load_runs(path)
    assert len(runs) == 1080
    with pytest.raises(ValueError, match=r"\.gz"):
        fl.save_runs(runs, tmp_path / "r.zip")
    path.write_bytes(gzip.compress(text)[:999])
    with pytest.raises(fl.FileFormatError):
        fl.load_runs(path)
    pd.read_csv(DATA / "sample_runs.csv").to_csv(tmp_path / "r.csv", sep=";", decimal=",")
    with pytest.raises(fl.FileFormatError, match="semicolons"):
        fl.load_runs(tmp_path / "r.csv")


def test_a_failed_replace_leaves_both_files(tmp_path, monkeypatch):
    run = partial(sweep, [SPACES["live"]], out=tmp_path / "r.csv", overwrite=True)
    runs, replace = fl.load_runs(run(pairs=3)), Path.replace

    def files():
        return {path.name: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()}

    def held_open(draft, path):
        if path.name == "r.csv":
            raise PermissionError
        return replace(draft, path)

    before = files()
    monkeypatch.setattr(Path, "replace", held_open)
    save = partial(fl.save_runs, path=tmp_path / "r.csv", overwrite=True)
    for write in (partial(save, runs[:1]), partial(save, runs), run):
        with pytest.raises(PermissionError):
            write()
        assert files() == before


def test_an_edited_file_does_not_pass_for_the_sweep(tmp_path):
    run = partial(sweep, [SPACES["live"]], pairs=5, out=tmp_path / "runs.csv")
    path = run()
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:4]))
    with pytest.warns(UserWarning, match="edited or cut"):
        part = fl.load_runs(path)
    with pytest.raises(FileExistsError):
        run()
    fl.save_runs(part, path, overwrite=True)
    with pytest.raises(FileExistsError):
        run()


def test_a_killed_command_ends_with_no_row_lost_or_doubled(tmp_path):
    header, *rows = (DATA / "keep.map.scen").read_text().splitlines(keepends=True)
    (tmp_path / "long.scen").write_text(header + "".join(rows) * 500)
    arguments = ["run", str(tmp_path / "long.scen"), "--maps", str(DATA), "--jobs", "2"]
    arguments += ["--out", str(tmp_path / "runs.csv")]
    with subprocess.Popen([sys.executable, "-m", "fringelab", *arguments]) as child:
        while len(list(tmp_path.glob("*.parts/part-*"))) < 3 and child.poll() is None:
            time.sleep(0.005)
        child.kill()
    kept = fl.load_runs(min(tmp_path.glob("*.parts/part-*")))
    assert main(arguments) == 0
    runs = fl.load_runs(tmp_path / "runs.csv")
    assert runs.line.tolist() == [line for line in range(2, 10_002) for _ in range(2)]
    assert runs.seconds[runs.line.isin(kept.line)].tolist() == kept.seconds.tolist()
    assert {p.name for p in tmp_path.iterdir()} == {"long.scen", "runs.csv", "runs.csv.json"}


def test_cases_with_different_labels_share_a_file(tmp_path):
    cases = [fl.Case(SPACES["live"], [(0, 1)], labels) for labels in ({"a": 1}, {"b": "x,y"})]
    runs = fl.load_runs(sweep(cases, "fringe", out=tmp_path / "runs.csv"))
    assert (runs.a[0], runs.b[1], runs.space.tolist()) == (1, "x,y", ["#0", "#1"])


awkward = ["=1+1", "+x", "-x", "@x", " =x", "'", "007", "NA", "nan", "True", "(1, 2)", "", "a\r\nb"]
texts = st.sampled_from(awkward) | st.text(st.characters(codec="utf-8"), max_size=5)
labels = st.recursive(
    texts | st.integers() | st.floats(allow_nan=False) | st.booleans() | st.binary(max_size=2),
    lambda inner: st.lists(inner, max_size=3).map(tuple) | st.frozensets(inner, max_size=2),
    max_leaves=4,
)


@given(nodes=st.lists(labels, min_size=2, max_size=4, unique=True), name=texts)
def test_saved_runs_load_back_whole(tmp_path, nodes, name):
    G = nx.DiGraph(name=name)
    G.add_edges_from(((node, nodes[0]) for node in nodes[1:]), weight=0.1)
    pairs = [(nodes[0], nodes[1]), *((node, nodes[0]) for node in nodes)]
    runs = fl.compare(G, pairs, {name or "x": "fringe", "plain ida": "ida_star"})
    loaded = fl.load_runs(fl.save_runs(runs, tmp_path / "runs.csv", overwrite=True))
    pd.testing.assert_frame_equal(runs, loaded, check_exact=True)
    assert [*map(type, loaded.source)] == [*map(type, runs.source)]
    cells = pd.read_csv(tmp_path / "runs.csv", dtype=str, keep_default_na=False)
    assert not cells[["space", "algorithm"]].stack().str.match(r"\s*[=+@-]").any()


def test_large_costs_and_bad_files(tmp_path):
    path = tmp_path / "runs.csv"
    runs = fl.compare(fl.freeze(graph(f"st {2**60 + 1}")), ["st", "ts"])
    assert fl.load_runs(fl.save_runs(runs, path)).cost[0] == 2**60 + 1
    saved = path.read_text()
    with pytest.raises(FileExistsError):
        fl.save_runs(runs, path)
    with pytest.raises(ValueError, match="cannot be saved"):
        fl.save_runs(runs.assign(source=object()), path, overwrite=True)
    assert path.read_text() == saved
    for text, message in [
        (saved.replace(",1\n", ",2\n"), "format 2"),
        (saved[:-20], "cut short"),
        ("a,b\n1,2\n", "did not save it"),
    ]:
        path.write_text(text)
        with pytest.raises(fl.FileFormatError, match=message):
            fl.load_runs(path)


def test_format_1_still_opens():
    runs = fl.load_runs(DATA / "sample_runs.csv")
    assert runs.shape == (1080, 26) and type(runs.source[0]) is tuple
    assert runs.attrs["provenance"]["format"] == 1
