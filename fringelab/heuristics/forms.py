"""The forms in which a heuristic reaches a search loop, and how each is evaluated.

A form is a named tuple with the method `estimate(node, goal)`, on node numbers. Every heuristic
but the simplest is a `Program`: a few steps in an array. So maxima, weights and noise can be
combined freely without compiling the loops again.
"""

import math
from typing import Any, NamedTuple, Protocol

import numpy as np

from fringelab.jit import both_speeds, by_type, compiled_methods
from fringelab.spaces import Cost

EARTH_RADIUS = 6_371_009.0  # metres, as in OSMnx

# What a step does. The first eight give a value; the next two change it; the last keeps the
# greatest so far.
NORM, EUCLID, SPHERE, BOTH_WAYS, ONE_WAY, EXACT, LOOKUP, PART, SCALE, NOISE, KEEP = range(11)

STEP = np.dtype(
    [("code", "i8"), ("first", "u8"), ("last", "u8"), ("a", "f8"), ("b", "f8")], align=True
)


@compiled_methods
class Form(Protocol):
    def estimate(self, node: Any, goal: Any) -> Cost:
        """h, for the numbers of two nodes."""


class Zero(NamedTuple):
    value: Cost  # 0 in the space's own type

    def estimate(self, node: Any, goal: Any) -> Cost:
        return self.value


class GridDistance(NamedTuple):
    width: np.uint32
    long: Cost  # for each cell along the longer side of the box between node and goal
    short: Cost  # and along its shorter side

    def estimate(self, node: Any, goal: Any) -> Cost:
        dx, dy = _sides(self.width, node, goal)
        return self.long * max(dx, dy) + self.short * min(dx, dy)


class Renumbered(NamedTuple):
    """A form, on a space that has the same nodes as its own under other numbers."""

    form: Any
    numbers: np.ndarray

    def estimate(self, node: Any, goal: Any) -> Cost:
        return self.form.estimate(self.numbers[node], self.numbers[goal])


class Program(NamedTuple):
    steps: np.ndarray
    table: np.ndarray  # a row for each node; a step reads the columns from `first` to `last`
    exact: np.ndarray  # true distances to the present goal, if a step needs them
    width: np.uint32  # of a grid, whose cells need no table of positions
    parts: tuple[Any, ...]  # other forms, such as a user's formula

    @property
    def whole(self) -> bool:
        return False

    def estimate(self, node: Any, goal: Any) -> Cost:
        table = self.table
        best = value = 0.0
        for index in range(len(self.steps)):
            step = self.steps[index]
            code = step["code"]
            if code == KEEP:
                if value > best:  # false for NaN, so that 0 * inf counts as 0
                    best = value
            elif code == SCALE:
                value *= step["a"]
            elif code == NOISE:
                value *= 1.0 - step["a"] * _uniform(step["first"], node, goal)
            elif code == EXACT:
                value = self.exact[node]
            elif code == BOTH_WAYS or code == ONE_WAY:
                value = 0.0
                for column in range(step["first"], step["last"]):
                    bound = table[goal, column] - table[node, column]
                    if code == BOTH_WAYS:
                        bound = abs(bound)
                    if bound > value:  # false for inf - inf, which says nothing
                        value = bound
            elif code == SPHERE:
                value = _great_circle(table, step["first"], node, goal)
            elif code == LOOKUP:
                value = table[node, step["first"]]
            elif code == PART:
                value = _part(self.parts, int(step["a"]), node, goal)
            else:
                value = _norm(self, step, node, goal)
        return best


def _part(parts: Any, index: int, node: Any, goal: Any) -> float:
    return float(parts[index].estimate(node, goal))


@by_type(_part)
def _compiled_part(parts: Any, index: Any, node: Any, goal: Any) -> Any:
    def first_or_rest(parts: Any, index: Any, node: Any, goal: Any) -> float:
        if index:  # the parts differ in type, so compiled code cannot index them
            return _part(parts[1:], index - 1, node, goal)
        return float(parts[0].estimate(node, goal))

    return first_or_rest if len(parts) else lambda parts, index, node, goal: 0.0


@both_speeds
def _sides(width: Any, node: Any, goal: Any) -> tuple[Any, Any]:
    y, goal_y = np.int64(node // width), np.int64(goal // width)
    return abs(np.int64(node) - y * width - (np.int64(goal) - goal_y * width)), abs(y - goal_y)


@both_speeds
def _norm(heuristic: Any, step: Any, node: Any, goal: Any) -> float:
    longest = others = squares = 0.0
    if step["first"] == step["last"]:
        dx, dy = _sides(heuristic.width, node, goal)
        longest, others, squares = max(dx, dy), min(dx, dy), dx * dx + dy * dy
    for column in range(step["first"], step["last"]):
        side = abs(heuristic.table[node, column] - heuristic.table[goal, column])
        longest, others = max(longest, side), others + min(longest, side)
        squares += side * side
    if step["code"] == EUCLID:
        return math.sqrt(squares)
    return step["a"] * longest + step["b"] * others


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
    node, half = np.uint64(node), np.uint64(32)
    bits = seed + ((node << half | node >> half) ^ np.uint64(goal))
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return ((bits ^ bits >> np.uint64(31)) >> np.uint64(11)) / 2.0**53
