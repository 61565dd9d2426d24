"""Plots and tables."""

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import fringelab as fl
from fringelab.report.style import LOOKS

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
    assert "hit a limit" in text or "solved, left out" in text or " unsolved)" in text


@pytest.mark.parametrize("name", PLOTS)
def test_plots_cope_when_one_side_solved_nothing(runs, name):
    runs = runs.assign(status=runs.status.where(runs.algorithm == "astar", "limit"))
    ax = PLOTS[name](runs)
    ax.figure.canvas.draw()
    texts = [text.get_text() for text in ax.figure.findobj(mpl.text.Text)]
    assert any("solved" in text or "limit" in text for text in texts)


def test_a_curve_is_the_mean_of_the_solved_runs(runs):
    some = runs[(runs.algorithm == NAME) & (runs.heuristic == "manhattan")]
    means = some[some.status == "found"].groupby("size").expanded.mean()
    assert list(fl.plot.scaling(some, "size").lines[0].get_ydata()) == pytest.approx(list(means))
    top = fl.plot.distribution(some).lines[0].get_ydata()[-1]
    assert top == pytest.approx(100 * (some.status == "found").mean())


def test_a_ratio_curve_compares_like_heuristics(runs):
    lines = fl.plot.scaling(runs, "size", baseline="astar").lines
    drawn = [
        y for line in lines if line.get_linestyle() not in ("None", "-") for y in line.get_ydata()
    ]
    expected = fl.ratio(runs, NAME, "astar", "expanded", "size").ratio
    assert sorted(drawn) == pytest.approx(sorted(expected))


def test_a_table_does_not_replace_saved_runs(runs, tmp_path):
    path = fl.save_runs(runs, tmp_path / "runs.csv")
    with pytest.raises(FileExistsError):
        fl.save_table(fl.summarize(runs), path)


def test_each_algorithm_has_its_own_colour_and_marker():
    assert len({look.color for look in LOOKS.values()}) == len(LOOKS)
    assert len({look.marker for look in LOOKS.values()}) == len(LOOKS)


def test_tables():
    table = pd.DataFrame({"a_b": ["5% $x <y|z", "=1+1", "[A*]"], "n": [1234.56, 0.012345, np.nan]})
    assert fl.format_table(table, "latex").splitlines() == [
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"a\_b & n \\",
        r"\midrule",
        r"5\% \$x \textless{}y\textbar{}z & 1,235 \\",
        r"=1+1 & 0.0123 \\",
        r"{[}A{*}{]} &  \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]
    assert fl.format_table(table).splitlines()[2] == r"| 5% \$x \<y\|z | 1,235 |"
    assert fl.format_table(table, "csv").splitlines()[2] == "'=1+1,0.012345"
    assert fl.format_table(table.set_index("a_b")) == fl.format_table(table)
