"""The commands, and the reproduction behind one of them."""

import shutil

import pandas as pd
import pytest
from helpers import DATA

import fringelab as fl
from fringelab.cli import main
from fringelab.experiments import cig05, claims

# Means for each search on the paper's maps, from a separate implementation in C++:
# iterations, visited, expanded and cost.
INDEPENDENT = {
    ("octiles", "astar"): (25.55, 578.5, 577.5, 5600),
    ("octiles", "fringe"): (25.55, 2435, 582, 5600),
    ("tiles", "astar"): (9.1, 602, 601, 6710),
    ("tiles", "fringe"): (9.1, 1142, 607, 6710),
}


def command(*arguments):
    return main([str(argument) for argument in arguments])


@pytest.fixture
def small_large_maps(monkeypatch):
    monkeypatch.setattr(cig05, "LARGE_SIDE", 100)


@pytest.mark.parametrize(("maps", "tolerance"), [("generated", 0.3), ("paper", 0.04)])
def test_the_work_on_each_set_of_maps(request, maps, tolerance):
    if maps == "paper":
        request.getfixturevalue("public_data")
    grids = fl.map_set(maps).grids
    cases = [fl.Case(g.with_moves(m), labels={"moves": m}) for g in grids for m in cig05.MOVES]
    means = fl.summarize(fl.sweep(cases, seed=cig05.SEED, progress=False), "moves")
    for row in means.itertuples():
        expected = pytest.approx(INDEPENDENT[row.moves, row.algorithm], rel=tolerance)
        assert (row.iterations, row.visited, row.expanded, row.cost) == expected
    sizes = pd.DataFrame([(grid.width, grid.height, len(grid)) for grid in grids])
    assert len(grids) == 120
    assert sizes.mean().tolist() == pytest.approx([107, 109, 4507], rel=tolerance)


@pytest.mark.parametrize("maps", ["generated", "paper"])
def test_reproduce(request, tmp_path, capsys, small_large_maps, maps):
    if maps == "paper":
        request.getfixturevalue("public_data")
    assert command("reproduce", "--maps", maps, "--pairs", 2, "--out", tmp_path) == 0
    name = fl.map_set(maps).name
    assert name in capsys.readouterr().out
    runs, summary = (pd.read_csv(tmp_path / f"{file}.csv") for file in ("runs", "summary"))
    means = runs.groupby(["moves", "algorithm"]).expanded.mean()
    assert summary.set_index(["moves", "algorithm"]).expanded.to_dict() == pytest.approx(
        dict(means)
    )
    assert len(runs) == 120 * 2 * 2 * 5 and set(summary.maps) == {name}
    report = (tmp_path / "report.html").read_text()
    assert all(f"C{number}." in report for number in range(1, 7)) and 'src="http' not in report
    assert ("2490.7" in report) == (maps == "paper")
    assert len(list(tmp_path.glob("figures/*"))) == 15
    assert command("reproduce", "--maps", maps, "--pairs", 3, "--out", tmp_path) == 2
    assert "--overwrite" in capsys.readouterr().err


def test_verdicts_follow_the_runs(small_large_maps):
    maps = fl.map_set("generated")
    study = fl.reproduce(maps._replace(grids=maps.grids[:20]), 5, progress=False)
    runs, is_fringe = study.runs, study.runs.algorithm == "fringe"
    for seconds, verdict in [
        (0.3, "faster, by more than claimed"),
        (0.75, "faster, as claimed"),
        (0.95, "faster, by less than claimed"),
        (1.0, "no clear difference"),
        (1.2, "slower"),
    ]:
        timed = runs.assign(seconds=is_fringe.map({True: seconds, False: 1.0}))
        assert {finding[1] for finding in claims.speed(timed)} == {verdict}
    steady = runs.assign(seconds=runs.visited * 1e-8)
    growing = steady.assign(seconds=steady.seconds * runs.peak_frontier)
    dear = runs.assign(cost=runs.cost + (runs.index == 1))
    assert [claims.visits(some)[0][1] for some in (steady, growing)] == [
        "supported",
        "not supported",
    ]
    assert [claims.optimality(some)[0][1] for some in (runs, dear)] == [
        "supported",
        "not supported",
    ]
    assert study.verdicts().query("id in ('C4', 'C5')").verdict.tolist() == [
        "supported", "supported", "supported", "untested",
    ]  # fmt: skip
    assert study.reference() is None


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
