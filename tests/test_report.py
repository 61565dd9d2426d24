"""Figures, tables, pictures of searches and replays."""

import matplotlib as mpl
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from helpers import EVERY
from PIL import Image

import fringelab as fl
from fringelab.report.playback import DONE, LATER, NOW, Playback
from fringelab.report.style import LOOKS

GRID = fl.generate.obstacles(25, 20, 0.3, moves="octiles")
PAIR = max(fl.sample_pairs(GRID), key=lambda pair: fl.astar(GRID, *pair).counters.expanded)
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


@pytest.mark.parametrize("name", EVERY)
def test_playback_ends_where_the_search_did(name):
    result = EVERY[name](GRID, *PAIR, trace=True, max_expansions=3000)
    playback, counters = Playback(result), result.counters
    last = playback.steps.iloc[-1]
    assert len(playback.steps) == counters.visited + 1
    assert len(playback.ends) == counters.iterations + 1
    assert (last.expanded, last.generated) == (counters.expanded, counters.generated)
    if name in ("fringe", "astar", "ida_star", "me_ida_star"):
        held = (NOW,) if "ida" in name else (NOW, LATER)
        sizes = [np.isin(playback.states(n), held).sum() for n in playback.steps.index]
        assert max(sizes) == counters.peak_frontier
    fl.draw(result).figure.canvas.draw()


def test_now_and_later_on_a_small_tree():
    result = fl.fringe(nx.DiGraph(["sa", "sb", "ac", "bt"]), "s", "t", trace=True)
    playback = Playback(result)
    # The visits are s a b | a c b t | c t. After the fifth, c has been put off and b is to come.
    states = dict(zip(playback.nodes, playback.states(5), strict=True))
    assert states == {"s": DONE, "a": DONE, "b": NOW, "c": LATER, "t": 0}
    boxes = [text.get_text() for text in fl.draw_lists(result).texts if ":" in text.get_text()]
    assert boxes[:4] == ["s: 0", "s: 0", "a: 1", "b: 1"]


def test_panels_share_one_scale():
    results = [search(GRID, *PAIR, trace=True) for search in (fl.greedy, fl.dijkstra)]
    first, second = (ax.images[1] for ax in fl.draw_many(results))
    assert first.norm is second.norm and first.norm.vmax == results[1].counters.expanded
    visits = fl.draw(result := fl.fringe(GRID, *PAIR, trace=True), "visits").images[1].get_array()
    assert visits.sum() == result.counters.visited
    with pytest.raises(ValueError, match="trace=True"):
        fl.draw(fl.fringe(GRID, *PAIR), "order")


@pytest.mark.parametrize("size", [1, 10, 100, 1000])
def test_any_graph_can_be_drawn(size):
    G = nx.MultiDiGraph(nx.path_graph(size))
    G.add_node("$")
    for space in (G, fl.freeze(G)):
        for target in (0, "$"):
            result = fl.fringe(space, 0, target, trace=True)
            ax = fl.draw(result)
            ax.figure.canvas.draw()
            assert ("unreachable" in ax.get_title()) == (target == "$")
            assert "<canvas" in fl.replay(result).html()


def test_replay_files(tmp_path):
    result = fl.fringe(GRID, *PAIR, trace=True)
    assert Image.open(fl.replay(result).save(tmp_path / "a.gif", frames=4)).n_frames == 4
    G = nx.Graph([("</script><b>", 1)])
    page = fl.replay(fl.astar(G, "</script><b>", 1, trace=True)).save(tmp_path / "a.html")
    assert page.read_text().count("</script>") == 1


def test_the_explorer_follows_its_controls():
    explorer = fl.explore()
    first = bytes(explorer.picture.value)
    explorer.controls["algorithm"].value = "astar"
    explorer.controls["weight"].value = 2
    assert explorer.result.algorithm == "astar" and bytes(explorer.picture.value) != first
    explorer.controls["map"].value = "geometric graph"
    explorer.controls["algorithm"].value = "bucket_astar"
    assert explorer.result is None and "whole-number" in explorer.counters.value
