"""Plots."""

import matplotlib as mpl
import pytest
from helpers import DATA
from PIL import Image

import fringelab as fl
from fringelab.style import LOOKS

NAME = r"_my $x^$ 50% <b> & co"
PLOTS = {
    "scatter": lambda runs, **ax: fl.plot.scatter(runs, NAME, **ax),
    "ratio": lambda runs, **ax: fl.plot.ratio(runs, NAME, by="size", **ax),
    "distribution": fl.plot.distribution,
    "scaling": lambda runs, **ax: fl.plot.scaling(runs, "size", **ax),
    "scaling ratio": lambda runs, **ax: fl.plot.scaling(runs, "space", baseline="astar", **ax),
    "accuracy": fl.plot.accuracy,
}


@pytest.fixture(scope="module")
def runs():
    cases = [fl.Case(fl.generate.caves(n, n, moves="tiles"), labels={"size": n}) for n in (20, 60)]
    options = {"pairs": 30, "max_expansions": 2000, "progress": False}
    runs = fl.sweep(cases, {"astar": "astar", NAME: "me_ida_star"}, [None, "zero"], **options)
    assert (runs.status == "limit").any()
    return runs


@pytest.mark.parametrize("name", PLOTS)
def test_plots_show_names_as_typed_and_own_up_to_unsolved_runs(runs, name, tmp_path):
    before = dict(mpl.rcParams)
    ax = fl.plot.panels()
    assert PLOTS[name](runs, ax=ax) is ax
    paths = fl.save_figure(PLOTS[name](runs), tmp_path / "figure")
    assert [path.suffix for path in paths] == [".pdf", ".svg", ".png"]
    assert b"/FontFile2" in paths[0].read_bytes() and Image.open(paths[2]).width == 3.5 * 300
    assert dict(mpl.rcParams) | {"backend": ""} == before | {"backend": ""}
    with mpl.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(tmp_path / "text.svg")
    text = (tmp_path / "text.svg").read_text()
    assert "_my $x^$ 50% &lt;b&gt; &amp; co" in text
    assert "hit a limit" in text


@pytest.mark.parametrize("name", PLOTS)
def test_plots_cope_when_one_side_solved_nothing(runs, name):
    runs = runs.assign(status=runs.status.where(runs.algorithm == "astar", "limit"))
    ax = PLOTS[name](runs)
    ax.figure.canvas.draw()
    texts = [text.get_text() for text in ax.figure.findobj(mpl.text.Text)]
    assert any("solved" in text or "limit" in text for text in texts)


def texts(ax):
    return " | ".join(text.get_text() for text in ax.figure.findobj(mpl.text.Text))


def test_a_curve_counts_the_work_of_stopped_runs_as_a_lower_bound(runs):
    some = runs[(runs.algorithm == NAME) & (runs.heuristic == "manhattan")]
    ax = fl.plot.scaling(some, "size")
    means = some.groupby("size").expanded.mean()
    assert list(ax.lines[0].get_ydata()) == pytest.approx(list(means))
    assert "at least this" in texts(ax) and "for these maps only" in texts(ax)
    ax = fl.plot.scaling(some, "size", "cost")  # a stopped run has no cost
    assert list(ax.lines[0].get_ydata()) == pytest.approx(list(some.groupby("size").cost.mean()))
    assert "left out" in texts(ax)
    top = fl.plot.distribution(some).lines[0].get_ydata()[-1]
    assert top == pytest.approx(100 * (some.status == "found").mean())


def test_a_ratio_curve_compares_like_heuristics(runs):
    lines = fl.plot.scaling(runs, "size", baseline="astar").lines
    drawn = [
        y for line in lines if line.get_linestyle() not in ("None", "-") for y in line.get_ydata()
    ]
    expected = fl.ratio(runs, NAME, "astar", "expanded", "size", count_unsolved=True).ratio
    assert sorted(drawn) == pytest.approx(sorted(expected))


def test_a_ratio_says_which_way_it_is_bounded(runs):
    some = runs[runs.heuristic == "manhattan"]
    assert "≥" in texts(fl.plot.ratio(some, NAME, "astar"))
    assert "≤" in texts(fl.plot.ratio(some, "astar", NAME))
    assert "at most this" in texts(fl.plot.scaling(some, "size", baseline=NAME))


def test_bins_lose_no_run():
    runs = fl.load_runs(DATA / "sample_runs.csv").query("moves == 'tiles'")
    astar, slow = (runs[runs.algorithm == name] for name in ("astar", "me_ida_star"))
    assert slow.length.isna().any()  # these take the length that the others found
    short = (astar.length <= 50).to_numpy(bool)
    ax = fl.plot.scaling(runs, "length", "visited", bins=[0, 50, 1000])
    (line,) = [line for line in ax.lines if line.get_linestyle() == "-."]
    assert list(line.get_xdata()) == pytest.approx(
        [astar.length[s].mean() for s in (short, ~short)]
    )
    assert list(line.get_ydata()) == pytest.approx(
        [slow.visited[s].mean() for s in (short, ~short)]
    )
    assert len(fl.plot.scaling(runs, "length", baseline="astar").lines[0].get_xdata()) == 8
    assert len(fl.plot.scaling(runs, "optimal_cost", bins=3).lines[0].get_xdata()) == 3
    assert "6 of 180 runs have none" in fl.plot.scaling(slow, "length").get_xlabel()
    with pytest.raises(ValueError, match="cover all"):
        fl.plot.scaling(runs, "length", bins=[0, 50])


def test_tab_offers_public_names_only():
    assert dir(fl.plot) == sorted(fl.plot.__all__)


def test_each_algorithm_has_its_own_colour_and_marker():
    assert len({look.color for look in LOOKS.values()}) == len(LOOKS)
    assert len({look.marker for look in LOOKS.values()}) == len(LOOKS)
