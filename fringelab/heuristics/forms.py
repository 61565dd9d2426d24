"""The forms in which a heuristic reaches a search loop, and how each is evaluated.

Every heuristic but the two simplest is a `Program`: a few steps in an array. So maxima,
weights and noise can be combined freely without compiling the loops again.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from fringelab.jit import both_speeds, compiled_form
from fringelab.spaces.weights import Cost

EARTH_RADIUS = 6_371_009.0  # metres, as in OSMnx

# What a step does. The first six give a value; the next two change it; the last keeps the
# greatest so far.
NORM, EUCLID, SPHERE, BOTH_WAYS, ONE_WAY, EXACT, SCALE, NOISE, KEEP = range(9)

STEP = np.dtype(
    [("code", "i8"), ("first", "u8"), ("last", "u8"), ("a", "f8"), ("b", "f8")], align=True
)


class Zero(NamedTuple):
    value: Cost  # 0 in the space's own type


class GridDistance(NamedTuple):
    width: np.uint32
    long: Cost  # for each cell along the longer side of the box between node and goal
    short: Cost  # and along its shorter side


class Program(NamedTuple):
    steps: np.ndarray
    table: np.ndarray  # a row for each node; a step reads the columns from `first` to `last`
    exact: np.ndarray  # true distances to the present goal, if a step needs them
    width: np.uint32  # of a grid, whose cells need no table of positions


def estimate(heuristic: Any, node: int, goal: int) -> Cost:
    """h(node). Interpreted, the heuristic is a function that knows its goal."""
    return heuristic(node)


@compiled_form(estimate)
def _estimate(heuristic: Any, node: Any, goal: Any) -> Any:
    return {Zero: _zero, GridDistance: _grid_distance, Program: _run}[heuristic.instance_class]


def _zero(heuristic: Any, node: Any, goal: Any) -> Any:
    return heuristic.value


def _grid_distance(heuristic: Any, node: Any, goal: Any) -> Any:
    dx, dy = _sides(heuristic.width, node, goal)
    return heuristic.long * max(dx, dy) + heuristic.short * min(dx, dy)


@both_speeds
def _sides(width: Any, node: Any, goal: Any) -> tuple[Any, Any]:
    y, goal_y = np.int64(node // width), np.int64(goal // width)
    return abs(node - y * width - (goal - goal_y * width)), abs(y - goal_y)


def _run(heuristic: Any, node: Any, goal: Any) -> Any:
    table = heuristic.table
    best = value = 0.0
    for index in range(len(heuristic.steps)):
        step = heuristic.steps[index]
        if step.code == KEEP:
            if value > best:  # false for NaN, so that 0 * inf counts as 0
                best = value
        elif step.code == SCALE:
            value *= step.a
        elif step.code == NOISE:
            value *= 1.0 - step.a * _uniform(step.first, node, goal)
        elif step.code == EXACT:
            value = heuristic.exact[node]
        elif step.code == SPHERE:
            value = _great_circle(table, step.first, node, goal)
        elif step.code == BOTH_WAYS or step.code == ONE_WAY:
            value = 0.0
            for column in range(step.first, step.last):
                bound = table[goal, column] - table[node, column]
                if step.code == BOTH_WAYS:
                    bound = abs(bound)
                if bound > value:  # false for inf - inf, which says nothing
                    value = bound
        else:
            value = _norm(heuristic, step, node, goal)
    return best


@both_speeds
def _norm(heuristic: Any, step: Any, node: Any, goal: Any) -> float:
    longest = total = squares = 0.0
    if step.first == step.last:
        dx, dy = _sides(heuristic.width, node, goal)
        longest, total, squares = max(dx, dy), dx + dy, dx * dx + dy * dy
    for column in range(step.first, step.last):
        side = abs(heuristic.table[node, column] - heuristic.table[goal, column])
        longest, total, squares = max(longest, side), total + side, squares + side * side
    if step.code == EUCLID:
        return math.sqrt(squares)
    return step.a * longest + step.b * (total - longest)


@both_speeds
def _great_circle(table: Any, column: Any, node: Any, goal: Any) -> float:
    latitude, goal_latitude = table[node, np.int64(column) + 1], table[goal, np.int64(column) + 1]
    east = math.sin(math.radians(table[node, column] - table[goal, column]) / 2)
    north = math.sin(math.radians(latitude - goal_latitude) / 2)
    squeeze = math.cos(math.radians(latitude)) * math.cos(math.radians(goal_latitude))
    return 2 * EARTH_RADIUS * math.asin(min(1.0, math.sqrt(north**2 + squeeze * east**2)))


@both_speeds
def _uniform(seed: Any, node: Any, goal: Any) -> float:
    """A number in [0, 1) that depends on the arguments alone (the SplitMix64 mixer)."""
    bits = seed + (np.uint64(node) << np.uint64(32) | np.uint64(goal))
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return ((bits ^ bits >> np.uint64(31)) >> np.uint64(11)) / 2.0**53
