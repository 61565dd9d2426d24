"""The files that hold runs."""

import errno
import gzip
from functools import partial
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
from helpers import DATA, graph
from hypothesis import given, settings
from hypothesis import strategies as st

import fringelab as fl

SAVED = Path(__file__).with_name("saved")
sweep = partial(fl.sweep, [nx.path_graph(20)], pairs=3, repeats=1)


@pytest.mark.parametrize("name", ["r.csv", "r.csv.gz", "r.csv.bz2", "r.csv.xz"])
def test_home_and_compression(tmp_path, monkeypatch, name):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    assert sweep(out=f"~/a/{name}") == sweep(out=f"~/a/{name}") == tmp_path / "a" / name
    assert fl.save_runs(sweep(), f"~/{name}") == tmp_path / name
    assert fl.load_runs(f"~/{name}").cost.equals(fl.load_runs(f"~/a/{name}").cost)
    assert len(pd.read_csv(tmp_path / name)) == 6


def test_names_that_mislead(tmp_path):
    text = (SAVED / "v0.1.csv").read_bytes()
    path = tmp_path / "r.csv.gz"
    path.write_bytes(text)  # as version 0.1 wrote it
    runs = fl.load_runs(path)
    assert len(runs) == 1080
    with pytest.raises(ValueError, match=r"\.gz"):
        fl.save_runs(runs, tmp_path / "r.zip")
    path.write_bytes(gzip.compress(text)[:999])
    with pytest.raises(fl.FileFormatError):
        fl.load_runs(path)
    pd.read_csv(SAVED / "v0.1.csv").to_csv(tmp_path / "r.csv", sep=";", decimal=",")
    with pytest.raises(fl.FileFormatError, match="semicolons"):
        fl.load_runs(tmp_path / "r.csv")


def test_a_spreadsheets_empty_last_rows_are_passed_over(tmp_path):
    runs = fl.load_runs(SAVED / "v0.2.csv")
    text = (SAVED / "v0.2.csv").read_text()
    empty = "," * text.partition("\n")[0].count(",") + "\n"
    (tmp_path / "r.csv").write_text(text + 2 * empty)
    pd.testing.assert_frame_equal(fl.load_runs(tmp_path / "r.csv"), runs)


def test_a_table_that_pandas_wrote_is_sent_to_save_runs(tmp_path):
    runs = fl.load_runs(SAVED / "v0.2.csv")
    for table in runs, runs.groupby("algorithm")[["expanded"]].mean() + 0.25:
        table.to_csv(tmp_path / "r.csv")
        with pytest.raises(fl.FileFormatError, match="save_runs"):
            fl.load_runs(tmp_path / "r.csv")


def test_a_counter_is_a_plain_integer_unless_some_are_missing(tmp_path):
    runs = fl.load_runs(SAVED / "v0.2.csv")[:2]
    runs = runs.assign(visited=[1, None], turns=[3, 4], share=[0.5, 1], own_counters="turns share")
    loaded = fl.load_runs(fl.save_runs(runs, tmp_path / "r.csv"))
    types = loaded.dtypes[["expanded", "visited", "turns", "share"]]
    assert [*map(str, types)] == ["int64", "Int64", "int64", "float64"]


def test_a_failed_replace_leaves_both_files(tmp_path, monkeypatch):
    run = partial(sweep, out=tmp_path / "r.csv", overwrite=True)
    runs, replace = fl.load_runs(run(pairs=4)), Path.replace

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


awkward = ["=1+1", "+x", "-x", "@x", " =x", "'", "007", "NA", "nan", "True", "(1, 2)", "", "a\r\nb"]
texts = st.sampled_from(awkward) | st.text(st.characters(codec="utf-8"), max_size=5)
labels = st.recursive(
    texts | st.integers() | st.floats(allow_nan=False) | st.booleans() | st.binary(max_size=2),
    lambda inner: st.lists(inner, max_size=3).map(tuple) | st.frozensets(inner, max_size=2),
    max_leaves=4,
)


@settings(max_examples=settings().max_examples // 2)
@given(nodes=st.lists(labels, min_size=2, max_size=4, unique=True), name=texts)
def test_saved_runs_load_back_whole(tmp_path, nodes, name):
    G = nx.DiGraph(name=name)
    G.add_edges_from(((node, nodes[0]) for node in nodes[1:]), weight=0.1)
    pairs = [(nodes[0], nodes[1]), *((node, nodes[0]) for node in nodes)]
    runs = fl.compare(G, pairs, {name or "x": "fringe", "plain ida": "ida_star"}, repeats=1)
    loaded = fl.load_runs(fl.save_runs(runs, tmp_path / "runs.csv", overwrite=True))
    pd.testing.assert_frame_equal(runs, loaded, check_exact=True)
    assert [*map(type, loaded.source)] == [*map(type, runs.source)]
    cells = pd.read_csv(tmp_path / "runs.csv", dtype=str, keep_default_na=False)
    assert not cells[["space", "algorithm"]].stack().str.match(r"\s*[=+@-]").any()


def test_large_costs_and_bad_files(tmp_path):
    path = tmp_path / "runs.csv"
    runs = fl.compare(graph(f"st {2**60 + 1}"), ["st", "ts"])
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


@pytest.mark.parametrize(
    "file", [*sorted(SAVED.glob("*.csv")), DATA / "sample_runs.csv"], ids=lambda file: file.stem
)
def test_the_files_of_every_version_open_whole(file):
    runs, plain = fl.load_runs(file), pd.read_csv(file)
    assert runs.attrs["provenance"]["format"] == 1 and type(runs.source[0]) is tuple
    for name in plain.columns.drop(["source", "target", "format"]):
        assert runs[name].dropna().tolist() == pytest.approx(plain[name].dropna().tolist())


def test_old_runs_are_paired_only_on_the_same_space(tmp_path):
    runs = fl.load_runs(SAVED / "v0.1.csv")
    assert runs.space_id.nunique() == len(runs.groupby(["space", "moves"])) == 24

    def saved_by_0_1(some):
        return fl.load_runs(
            fl.save_runs(some.drop(columns="space_id"), tmp_path / "r", overwrite=True)
        )

    one = runs[(runs.space == "rooms-000") & (runs.moves == "tiles")]
    fringe, astar = (one[one.algorithm == name] for name in ("fringe", "astar"))
    other_map = astar.assign(optimal_cost=astar.optimal_cost + 100)
    assert set(saved_by_0_1(fringe).space_id) == set(saved_by_0_1(astar).space_id)
    assert set(saved_by_0_1(fringe).space_id) != set(saved_by_0_1(other_map).space_id)
    joined = saved_by_0_1(pd.concat([fringe, other_map]))
    assert not joined.duplicated(["space_id", "source", "target"]).any()


def test_old_runs_on_jump_points_are_kept_apart():
    runs = fl.load_runs(SAVED / "v0.2.csv")
    assert ((runs.space_kind == "jump points") == (runs.form == "jumps")).all()
    assert fl.summarize(runs, measures=["expanded"]).runs.tolist() == [3] * 6


def test_a_file_system_without_locks_is_named_and_used(tmp_path, monkeypatch):
    def refuse(*arguments):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)
    with pytest.warns(UserWarning, match="has no locks"):
        assert len(fl.load_runs(sweep(out=tmp_path / "runs.csv"))) == 6
