"""The reproduction of the paper."""

import pandas as pd
import pytest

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
    means = fl.summarize(fl.sweep(cases, seed=cig05.SEED, repeats=1, progress=False), "moves")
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
        "supported", "supported", "supported", "supported",
    ]  # fmt: skip
    assert study.reference() is None


@pytest.mark.parametrize(
    ("verdicts", "answer"),
    [
        (["supported", "faster, as claimed"], "Supported"),
        (["faster, by more than claimed", "no clear difference"], "Supported in 1 of 2 cases"),
        (["supported", "untested"], "Supported in 1 of 2 cases; 1 untested"),
        (["supported", "not supported: slower", "slower"], "Not supported in 2 of 3 cases"),
        (["not supported", "no clear difference"], "Not supported"),
        (["too few problems"], "Undecided"),
    ],
)
def test_one_answer_for_each_claim(verdicts, answer):
    table = pd.DataFrame({"id": "C1", "claim": "It is so", "verdict": verdicts})
    assert claims.answers(table).answer.tolist() == [answer]
