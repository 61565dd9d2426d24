"""Pictures of searches, replays and the explorer."""

import networkx as nx
import numpy as np
import pytest
from helpers import EVERY
from PIL import Image

import fringelab as fl
from fringelab.report.playback import DONE, LATER, NOW, Playback

GRID = fl.generate.obstacles(25, 20, 0.3, moves="octiles")
PAIR = max(fl.sample_pairs(GRID), key=lambda pair: fl.astar(GRID, *pair).counters.expanded)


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
