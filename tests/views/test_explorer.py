"""The explorer, driven from Python. test_browser.py uses the mouse."""

from functools import partial

import networkx as nx
import numpy as np
import pytest

import fringelab as fl
from fringelab import kit
from fringelab.views import quick_search

pytestmark = pytest.mark.usefixtures("interpreted")

GRID = fl.generate.obstacles(25, 20, 0.3, moves="octiles")


def notes(explorer):
    return " ".join(search["caption"] for search in explorer.widget.searches)


def test_it_follows_its_controls():
    explorer = fl.explore(seconds=100)
    right, controls = explorer.results[1], explorer.controls
    controls["algorithm"].value, controls["weight"].value = "astar", 2
    h = fl.heuristics.weighted(fl.heuristics.default(explorer.space), 2)
    expected = fl.astar(explorer.space, explorer.source, explorer.target, h)
    assert explorer.result.counters == expected.counters != right.counters
    assert explorer.results[1] is right
    controls["problem"].value = 7
    assert explorer.results[1].cost < right.cost
    controls["map"].value, controls["algorithm"].value = "geometric graph", "bucket_astar"
    assert explorer.result is None and "whole-number" in notes(explorer)
    assert explorer.results[1].status == "found"


def test_only_what_applies_is_offered():
    explorer = fl.explore({"grid": GRID, "graph": nx.path_graph(5)})
    controls = explorer.controls
    assert not controls["heuristic"].disabled and not controls["weight"].disabled
    controls["algorithm"].value, controls["heuristic 2"].value = "dijkstra", "euclidean"
    assert controls["heuristic"].disabled and controls["weight"].disabled
    controls["tool"].value, controls["map"].value = "wall", "graph"
    assert controls["tool"].value == "source" and len(controls["tool"].options) == 2
    assert controls["weight 2"].disabled  # h is zero
    for name in ("graph", "grid"):
        controls["map"].value = name
        for _, heuristic in controls["heuristic 2"].options:
            controls["heuristic 2"].value = heuristic
            assert explorer.results[1].cost == explorer.result.cost


@pytest.mark.parametrize(
    ("spaces", "count"),
    [(GRID, 1), ([GRID, GRID], 2), (nx.path_graph(3), 1), (fl.Grid("."), 1), (fl.Grid(".@."), 1)],
)
def test_one_space_or_several(spaces, count):
    explorer = fl.explore(spaces)
    assert len(explorer.controls["map"].options) == count and all(explorer.results)


def test_bad_arguments():
    with pytest.raises(TypeError, match="space"):
        fl.explore("keep.map")
    with pytest.raises(ValueError, match="needs a space"):
        fl.explore([])
    with pytest.raises(ValueError, match="unknown algorithm 'frnge'"):
        fl.explore(GRID, algorithms="frnge")


def test_edits_keep_terrain_and_water_and_leave_the_original():
    grid = fl.Grid("..S@/WW../....", "tiles", {"S": 3})
    explorer = fl.explore(grid)
    explorer.edit("source", [(0, 0)])
    explorer.edit("target", [(3, 0)])  # on the wall
    explorer.edit("wall", [(0, 0), (2, 0), (0, 1), (3, 2)])
    explorer.edit("erase", [(2, 0), (0, 1)])
    expected = fl.Grid("..S./WW../...@", "tiles", {"S": 3})
    assert nx.utils.graphs_equal(
        *(nx.DiGraph(g.to_networkx().adj) for g in (explorer.space, expected))
    )
    assert np.array_equal(explorer.space.costs, expected.costs)
    assert explorer.result.cost == 500 and (3, 0) not in grid
    explorer.controls["reset"].click()
    assert explorer.space is grid


def test_a_users_heuristics_and_options():
    def broken(node, target):
        raise KeyError("<b>")

    def half(node, target):
        return 50 * abs(node[0] - target[0])

    eager = partial(fl.greedy, eager=True)
    explorer = fl.explore(GRID, algorithms=[eager, fl.astar], heuristics=[half, broken])
    assert explorer.result.counters == eager(GRID, explorer.source, explorer.target, half).counters
    explorer.controls["heuristic"].value = "broken"
    assert explorer.result is None and "&lt;b&gt;" in notes(explorer)


def test_a_users_algorithm_on_edited_jump_points():
    @fl.algorithm(takes_heuristic=False)
    def cheapest_first(s):
        kit.push(s, s.start, 0)
        while s.count.frontier:
            node = kit.pop(s)
            kit.visit(s, node)
            if kit.is_goal(s, node):
                return node
            for child in kit.expand(s, node):
                kit.push(s, child, child.g)
        return None

    explorer = fl.explore(fl.JumpPoints(GRID), algorithms=cheapest_first)
    explorer.edit("erase", [(x, 10) for x in range(25)])
    assert isinstance(explorer.space, fl.JumpPoints) and len(explorer.space) > len(GRID)
    assert explorer.result, notes(explorer)
    assert explorer.result.algorithm == "cheapest_first" and explorer.controls["heuristic"].disabled
    assert (
        explorer.result.cost == fl.astar(explorer.space.grid, explorer.source, explorer.target).cost
    )
    for show in (fl.draw, fl.draw_lists, fl.replay):  # it never begins an iteration
        show(explorer.result)


def test_a_wall_closes_again_behind_the_source_and_the_target():
    explorer = fl.explore(GRID)
    explorer.edit("wall", list(GRID))
    for problem in (2, 3, 1):
        explorer.controls["problem"].value = problem
        assert set(explorer.space) == {explorer.source, explorer.target}


def test_the_excess_cost_is_a_plain_number():
    G = nx.Graph([("s", "t", {"weight": 27}), ("s", "a", {"weight": 5}), ("a", "t", {"weight": 5})])
    explorer = fl.explore(G, algorithms="greedy", heuristics=lambda node, target: node != target)
    explorer.edit("source", ["s"])
    explorer.edit("target", ["t"])
    assert "170% above the least" in notes(explorer)


def act(explorer, *actions):
    """As the browser does."""
    numbered = enumerate(actions, explorer.widget.answered + 1)
    explorer.widget.actions = [action | {"number": number} for number, action in numbered]


def test_actions_that_arrive_together_are_applied_in_order_and_searched_once():
    made = []
    maps = {"grid": GRID, "graph": nx.path_graph(5)}
    explorer = fl.explore(maps, heuristics=lambda space: made.append(space) or (lambda n, t: 0))
    cells = [cell for cell in GRID if cell not in (explorer.source, explorer.target)][:3]
    walls = [{"tool": "wall", "nodes": [GRID.number(cell)], "map": "grid"} for cell in cells]
    act(
        explorer,
        walls[0],
        {"name": "reset"},
        walls[1],
        {"name": "map", "value": "graph"},
        walls[2],  # on the picture that was still shown
        {"name": "heuristic", "value": "euclidean"},  # which this graph does not offer
        {"name": "map", "value": "grid"},
    )
    assert set(GRID) - set(explorer.space) == set(cells[1:]) and len(made) == 2
    assert explorer.widget.answered == 7


def test_each_map_keeps_its_problem_and_the_slider_follows():
    explorer = fl.explore({"a": GRID, "b": GRID})
    first, source = (explorer.source, explorer.target), next(iter(GRID))
    explorer.controls["map"].value, explorer.controls["problem"].value = "b", 5
    explorer.edit("source", [source])
    fifth = source, explorer.target
    for name, number, ends in (("a", 1, first), ("b", 5, fifth)):
        explorer.controls["map"].value = name
        assert explorer.widget.controls["problem"]["value"] == number
        assert (explorer.result.source, explorer.result.target) == ends


def test_an_interrupted_search_is_answered_and_can_be_run_again():
    def h(node, target):
        if interrupts:
            raise interrupts.pop()
        return 0

    interrupts = []
    explorer = fl.explore(GRID, heuristics=h)
    interrupts.append(KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        explorer.controls["problem"].value = 2
    assert explorer.results == [None, None] and "Interrupted" in explorer.widget.failure
    explorer.controls["show"].value = "visits"
    assert all(explorer.results) and not explorer.widget.failure


def test_a_long_search_is_counted_whole_and_drawn_in_part(monkeypatch):
    monkeypatch.setattr(quick_search, "MAX_EVENTS", 500)
    explorer = fl.explore(fl.generate.obstacles(40, 40), heuristics="euclidean", seconds=100)
    whole = fl.fringe(explorer.space, explorer.source, explorer.target, "euclidean")
    assert explorer.result.counters == whole.counters and whole.counters.visited > 5000
    assert 0 < explorer._outcomes[0].traced.counters.visited < 1000
    assert "colours show the first" in notes(explorer)
    assert fl.explore(explorer.space, 30).result.counters.expanded == 30
    assert "raise" in notes(fl.explore(explorer.space, algorithms="ida_star", seconds=0.01))
