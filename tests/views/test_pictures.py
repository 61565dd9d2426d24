"""Pictures of searches, and replays."""

import base64
import io
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from helpers import DATA, EVERY
from PIL import Image

import fringelab as fl
from fringelab.views.playback import Playback
from fringelab.views.scene import Scene
from fringelab.views.stage import stage_data
from fringelab.views.steps import DONE, LATER, NOW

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
    if name in ("fringe", "array_fringe", "astar", "ida_star", "me_ida_star"):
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


def roads():
    towns = {"Timisoara": (0, 0), "Arad": (0.2, 1), "Rimnicu Vilcea": (3, -1), "Sibiu": (2.8, 0.2)}
    G = nx.Graph()
    G.add_nodes_from((town, {"pos": place}) for town, place in towns.items())
    ends = combinations(towns, 2)
    G.add_weighted_edges_from(
        [(*e, km) for e, km in zip(ends, [5, 99, 31, 98, 27], strict=False)], "km"
    )
    G.add_edge("Sibiu", "Rimnicu Vilcea", km=14)
    return G


def texts(ax):
    return [text.get_text() for text in ax.texts if text.get_text()]


def assert_apart(ax):
    ax.figure.canvas.draw()
    boxes = [(t.get_bbox_patch() or t).get_window_extent() for t in ax.texts if t.get_text()]
    assert not any(a.padded(-1).overlaps(b.padded(-1)) for a, b in combinations(boxes, 2))
    assert all(box.x0 >= 0 and box.x1 <= ax.figure.bbox.x1 for box in boxes)


def test_a_small_graph_shows_its_costs_and_estimates():
    G, h = roads(), {"Timisoara": 40, "Arad": 35.5, "Sibiu": 12, "Rimnicu Vilcea": 0}
    for space in (G, fl.freeze(G, "km")):
        result = fl.astar(space, "Timisoara", "Rimnicu Vilcea", lambda n, t: h[n], "km", trace=True)
        ax = fl.draw(result)
        wanted = [*G, *(f"h = {value}" for value in h.values()), "5", "99", "31", "98", "27", "14"]
        assert sorted(texts(ax)) == sorted(wanted)
        assert_apart(ax)
    assert texts(fl.draw(fl.dijkstra(fl.freeze(G, None), "Arad", "Sibiu"))) == list(G)


@pytest.mark.parametrize("search", [fl.fringe, fl.astar, fl.ida_star])
def test_boxes_fit_their_text(search):
    streets = fl.read_graph(DATA / "streets.graphml", weight="length")
    for task in (
        (streets, min(streets), max(streets), "great_circle"),
        (roads(), "Timisoara", "Rimnicu Vilcea", None, "km"),
        (nx.relabel_nodes(nx.star_graph(200), lambda n: f"W{n}" * (n % 30 + 1)), "W0", "W1W1"),
    ):
        assert_apart(fl.draw_lists(search(*task, trace=True, max_expansions=2000), 4))


def test_boxes_show_the_open_list_in_order():
    result = fl.astar(roads(), "Timisoara", "Rimnicu Vilcea", weight="km", trace=True)
    assert texts(fl.draw_lists(result, 1)) == [
        *("step 1", "expanded", "Timisoara", "open afterwards"),
        *("Arad: 5", "Sibiu: 31", "Rimnicu Vilcea: 99", "and 3 more steps"),
    ]


@pytest.mark.parametrize(
    ("crs", "west", "cost", "ratio"),
    [
        ("EPSG:4326", 10.5, 556, 1),
        (None, 10.5, 556, 1),
        (None, 179.995, 556, 1),
        ("EPSG:32632", 10.5, 556, 2),
        (None, 10.5, None, 2),  # the costs are lengths in the plane
    ],
)
@pytest.mark.parametrize("frozen", [False, True])
def test_a_square_town_at_sixty_degrees_north(crs, west, cost, ratio, frozen):
    G = nx.Graph([(0, 1, {"weight": cost or 0.01}), (1, 2, {"weight": cost or 0.005})])
    east = (west + 180.01) % 360 - 180
    nx.set_node_attributes(G, {0: (west, 60), 1: (east, 60), 2: (east, 60.005)}, "pos")
    G.graph.update({"crs": crs} if crs else {})
    G = fl.freeze(G) if frozen else G
    ax = fl.draw(G)
    ax.figure.canvas.draw()
    drawn = ax.transData.transform(ax.collections[1].get_offsets())
    for points in (drawn, stage_data(Scene(G))[0]["points"]):
        width, height = np.ptp(points, axis=0)
        assert width / height == pytest.approx(ratio, rel=0.01)


def test_only_a_search_with_a_limit_shows_one():
    for search, has_limit in ((fl.fringe, True), (fl.ida_star, True), (fl.astar, False)):
        player = fl.replay(search(GRID, *PAIR, trace=True, max_expansions=50))
        assert (
            ("limit" in player.draw().get_title()) == ('id="limit"' in player.html()) == has_limit
        )
        assert "expanded" not in player.playback.names.values()


def test_spaces_that_cannot_be_listed():
    numbers = fl.Implicit(lambda n: [(n + 1, 1), (2 * n, 1)])
    assert sorted(texts(fl.draw(fl.astar(numbers, 1, 4, trace=True)))) == list("12346")
    assert texts(fl.draw(fl.astar(numbers, 1, 4))) == list("124")
    lost = fl.ida_star(numbers, 1, -1, trace=True, max_expansions=200)
    fl.draw(lost).figure.canvas.draw()
    assert "<canvas" in fl.replay(lost).html()
    with pytest.raises(TypeError, match="result of a search"):
        fl.draw(numbers)
    solved = fl.astar(fl.SlidingTiles(2, 2), (1, 0, 2, 3), (0, 1, 2, 3), engine="interpreted")
    assert texts(fl.draw(solved)) == [*"123", "move 1", *"123"]


@pytest.mark.parametrize("search", [fl.astar, fl.me_ida_star])
def test_jumps_are_drawn_along_free_cells(search):
    result = search(fl.JumpPoints(GRID), *PAIR, trace=True, engine="interpreted")
    cells = set()
    for start, end in fl.draw(result).collections[0].get_segments():
        along = np.linspace(start, end, int(np.abs(end - start).max()) + 1)
        cells |= set(map(tuple, along.round(6).tolist()))
    assert set(result.path) | set(result.expansions) <= cells <= set(GRID)
    assert not fl.draw(search(GRID, *PAIR, trace=True)).collections


def test_thumbnails():
    def picture(thing):
        return Image.open(io.BytesIO(base64.b64decode(thing._repr_mimebundle_()["image/png"])))

    grid = fl.Grid(np.arange(2000) < np.full((1000, 1), 1000), name="<b>")
    assert picture(grid).size == (480, 240) and "&lt;b&gt;" in grid._repr_mimebundle_()["text/html"]
    assert [picture(grid).getpixel((x, 99))[0] for x in (230, 250)] == [255, 64]
    for task in (
        (GRID, *PAIR),
        (roads(), "Arad", "Sibiu", None, "km"),
        (nx.star_graph(9999), 1, 2),
    ):
        assert (0xD5, 0x5E, 0) in {
            colour for _, colour in picture(fl.astar(*task)).getcolors(10**6)
        }
    G = nx.empty_graph(2)
    assert picture(result := fl.astar(G, 0, 1)) and picture(fl.astar(fl.freeze(G), 0, 0))
    G.clear()
    assert result._repr_mimebundle_() == {}
