"""The commands."""

import shutil

import pytest
from helpers import DATA

import fringelab as fl
from fringelab.cli import main


def command(*arguments):
    return main([str(argument) for argument in arguments])


def test_run_reports_each_row_that_disagrees(tmp_path, capsys):
    shutil.copy(DATA / "keep.map", tmp_path)
    rows = ["1 1 2 2 1.41", "1 1 2 2 1.42", "0 0 1 1 1", "1 1 3 16 0", "1 1 3 16 9", "1 1 2 1 0"]
    text = "version 1\n" + "".join(f"0 keep.map 32 20 {row}\n" for row in rows)
    (tmp_path / "a.scen").write_text(text)
    (tmp_path / "b.scen").write_text("version 1\n0 keep.map 32 20 0 0 1 1 1\n")
    assert command("run", tmp_path, "--algorithms", "astar", "--out", tmp_path / "out.csv") == 1
    runs = fl.load_runs(tmp_path / "out.csv")
    assert runs.agrees.tolist() == [True, False, False, True, False, False, False]
    assert runs.status[2] == runs.status[6] == "blocked" and runs.problem.tolist() == [*range(7)]
    errors = capsys.readouterr().err
    assert [n for n in range(2, 8) if f"a.scen, line {n}:" in errors] == [3, 4, 6, 7]
    assert fl.summarize(runs)[["runs", "found", "blocked"]].values.tolist() == [[7, 3, 2]]


def test_the_public_scenarios(public_data, tmp_path):
    out = tmp_path / "runs.csv"
    options = ["--algorithms", "banded_fringe", "--jobs", 2, "--out", out]
    assert command("run", public_data / "movingai", *options) == 1
    runs = fl.load_runs(out)
    assert len(runs) == len(fl.read_scenario(public_data / "movingai"))
    assert set(runs.space[~runs.agrees]) == {"battleground"}
    assert (runs.status == "blocked").sum() == 7
    assert ((runs.space == "lak203d") & (runs.status == "unreachable")).sum() == 10


@pytest.mark.parametrize(
    ("arguments", "status", "text"),
    [
        ("keep.map 1,1 2,2", 0, "cost: 1.41421356237\n"),
        ("keep.map 1,1 2,2 --moves tiles --algorithm dijkstra", 0, "cost: 200\n"),
        ("keep.map 1,1 3,16", 1, "status: unreachable"),
        ("keep.map 0,0 2,2", 2, "cell (0, 0) is blocked"),
        ("keep.map 1 2", 2, "X,Y"),
        ("keep.map 1,1 2,2 --algorithm best", 2, "unknown algorithm"),
        ("sketch.png 0,0 3,0", 0, "cost: 3\n"),
        ("missing.map 0,0 3,0", 2, "missing.map: No such file"),
        ("streets.graphml 1012 1075", 2, "--weight"),
        ("streets.graphml 1012 1075 --weight travel_time", 0, "weight: travel_time"),
        ("streets.graphml 1000 1001 --unweighted", 0, "cost: 1\n"),
        ("streets.graphml 1012 home --weight length", 2, "'home'"),
    ],
)
def test_path(tmp_path, capsys, arguments, status, text):
    file, *rest = arguments.split()
    assert command("path", DATA / file, *rest, "--picture", tmp_path / "a.png") == status
    printed = capsys.readouterr()
    assert text in (printed.err if status == 2 else printed.out)
    assert printed.err.count("\n") == (status == 2) != (tmp_path / "a.png").exists()
