"""Pictures of checks of heuristics."""

import networkx as nx
import numpy as np
import pytest

import fringelab as fl

pytestmark = pytest.mark.usefixtures("interpreted")

GRID = fl.Grid(".@..@./.@..@./....@.", "tiles")
TARGET = 2, 0


def legend(ax):
    return {text.get_text() for text in ax.figure.legends[0].texts}


def test_the_colours_are_the_errors_on_one_scale():
    true = nx.single_source_dijkstra_path_length(GRID.to_networkx(), TARGET)
    checks = [fl.check_heuristic(GRID, name, TARGET) for name in ("manhattan", "zero")]
    axes = fl.draw_many(checks)
    manhattan, zero = (ax.images[1] for ax in axes)
    assert manhattan.norm is zero.norm and zero.norm.vmax == max(true.values())
    for (x, y), distance in true.items():
        assert zero.get_array()[y, x] == distance
        assert manhattan.get_array()[y, x] == distance - 100 * (abs(x - 2) + y)
    assert legend(axes[0]) == {"cannot reach the target", "target"}


def test_faults_are_marked_where_they_are():
    check = fl.check_heuristic(GRID, lambda cell, target: 350 * (cell == (3, 1)), TARGET)
    ax = fl.draw(check)
    overestimates = ax.images[-1]
    assert overestimates.get_array().tolist() == [[150]]
    assert list(overestimates.get_extent()) == [2.5, 3.5, 1.5, 0.5]
    assert ax.collections[0].get_offsets().tolist() == [[3, 1]]
    assert "overestimates at 1 node\ninconsistent on 3 edges" in ax.get_title()
    assert {"overestimates", "an inconsistent edge starts here"} < legend(ax)


def test_a_small_graph_shows_each_estimate_beside_the_true_distance():
    G = nx.DiGraph([("a", "b", {"km": 2}), ("b", "c", {"km": 3}), ("c", "d", {"km": 1})])
    h = {"a": np.inf, "b": 1, "c": 0, "d": np.inf}
    for space in (G, fl.freeze(G, "km")):
        ax = fl.draw(fl.check_heuristic(space, lambda node, target: h[node], "c", "km"))
        ax.figure.canvas.draw()
        (edge,) = ax.collections[-1].get_segments()
        assert (edge == ax.collections[1].get_offsets()[:2]).all()  # from a to b
        notes = {text.get_text() for text in ax.texts}
        assert {"h = inf, true 5", "h = 1, true 3", "h = inf, true inf"} < notes


def test_what_cannot_be_drawn():
    puzzle = fl.SlidingTiles(2, 2)
    with pytest.raises(ValueError, match="`estimates` against its `distances`"):
        fl.draw(fl.check_heuristic(puzzle, "default", puzzle.goal))
    with pytest.raises(TypeError, match="not a mix"):
        fl.draw_many([fl.check_heuristic(GRID, "zero", TARGET), fl.astar(GRID, TARGET, TARGET)])
