import functools
import math
import pickle

import networkx as nx
import numpy as np
import pytest
from helpers import OPTIMAL

import fringelab as fl
from fringelab.spaces import Goal, state_space

GRID = fl.Grid("..@/...", "octiles")
ANYTHING = fl.Implicit(lambda node: [])


def is_even(number):
    return number % 2 == 0


def test_a_set_is_a_goal_whatever_its_order_and_spelling():
    goal = GRID.checked_target({(np.int8(2), 1), (0, 0)})
    assert goal == GRID.checked_target(frozenset([(0, 0), (2, 1)])) == GRID.checked_target(goal)
    assert (goal.nodes, repr(goal)) == (((0, 0), (2, 1)), "{(0, 0), (2, 1)}")
    assert (2, 1) in goal and (1, 1) not in goal
    assert len({goal, pickle.loads(pickle.dumps(goal)), Goal({(0, 0)})}) == 2


def test_a_goal_prints_briefly():
    assert repr(Goal({"b", 9, (1, "a")})) == "{'b', (1, 'a'), 9}"
    assert (repr(Goal(range(100))), repr(Goal(is_even))) == ("<100 targets>", "<goal test is_even>")


def test_a_function_is_a_test():
    for test in (is_even, functools.partial(is_even), {4}.__contains__):
        goal = ANYTHING.checked_target(test)
        assert goal.nodes is None and 4 in goal and 3 not in goal
    assert Goal(is_even) == Goal(is_even) != Goal(lambda n: True)


def test_a_node_of_the_space_stays_a_node():
    team = frozenset({1, 2})
    graph = nx.path_graph([1, 2, 3, team, is_even])
    for space in (state_space(graph), fl.freeze(graph)):
        assert space.checked_target(team) == team and space.checked_target(is_even) is is_even
        assert space.checked_target({1, 2}).nodes == (1, 2)
        assert space.checked_target(frozenset({1, 3})).nodes == (1, 3)
    assert ANYTHING.checked_pair(frozenset(), team) == (frozenset(), team)
    with pytest.raises(TypeError, match="could be a node or a goal"):
        ANYTHING.checked_pair(0, team)


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        (set(), "set of targets is empty"),
        ({(0, 0), (2, 0)}, r"\(2, 0\) is blocked"),
        ({0, 1}, "0 is not a cell"),
        (frozenset({0, 1}), "0 is not a cell"),
        ([(0, 0), (1, 1)], "several targets as a set"),
    ],
)
def test_a_bad_set_is_refused(target, cause):
    with pytest.raises(ValueError, match=cause):
        GRID.checked_target(target)


def test_a_puzzle_may_reach_a_set_if_it_may_reach_a_member():
    puzzle = fl.SlidingTiles(2)
    swapped = (0, 2, 1, 3)
    assert not puzzle.may_reach(puzzle.goal, Goal({swapped}))
    assert puzzle.may_reach(puzzle.goal, Goal({swapped, (1, 0, 2, 3)}))
    assert puzzle.may_reach(puzzle.goal, Goal(is_even))
    assert len(puzzle.children((1, 0, 2, 3), puzzle.goal, Goal(is_even))) == 1


@pytest.mark.parametrize("corners", ["cut", "one_free", "both_free"])
def test_every_kind_of_space_finds_the_nearest_goal(corners):
    rng = np.random.default_rng(1)
    searches = [search for name, search in OPTIMAL.items() if name != "ida_star"]
    for search in searches * 3:
        letters = rng.choice([*".@W"], (11, 13), p=[0.8, 0.15, 0.05])
        grid = fl.Grid("/".join(map("".join, letters)), fl.Moves(10, 14, corners))
        graph, cells = grid.to_networkx(), list(grid)
        implicit = fl.Implicit(grid.successors)
        source, *targets = (cells[index] for index in rng.integers(len(cells), size=4))
        costs = nx.single_source_dijkstra_path_length(graph, source)
        nearest = min(costs.get(target, math.inf) for target in targets)
        for space in (grid, fl.JumpPoints(grid), graph, fl.freeze(graph), implicit):
            for goal in (set(targets), targets.__contains__):
                result = search(space, source, goal)
                assert result.cost == nearest
                if result.path:
                    assert [cell for cell in result.path if cell in targets] == result.path[-1:]


def test_no_jump_passes_over_a_goal():
    jumps = fl.JumpPoints(fl.Grid("......./....@../......."))
    assert dict(jumps.children((0, 0), (0, 0), Goal(lambda cell: False))).keys() >= {(5, 0)}
    children = dict(jumps.children((0, 0), (0, 0), Goal({(2, 0), (3, 0), (1, 1)})))
    assert children == {(2, 0): 2, (1, 1): math.sqrt(2)}


@pytest.mark.parametrize("corners", ["cut", "one_free", "both_free"])
def test_with_no_goal_on_them_walked_jumps_are_the_tables(corners):
    free = np.random.default_rng(0).random((12, 14)) > 0.2
    jumps = fl.JumpPoints(fl.Grid(free, fl.Moves(10, 14, corners)))
    nowhere = Goal(lambda cell: False)
    for cell in jumps:
        for node in [cell, *dict(jumps.children(cell, cell, cell))]:
            assert [*jumps.children(node, cell, nowhere)] == jumps.children(node, cell, node)


def test_a_heuristic_in_the_place_of_the_target_is_refused():
    with pytest.raises(TypeError, match="a goal test takes one argument"):
        fl.astar(GRID, (0, 0), lambda node, target: 0)
