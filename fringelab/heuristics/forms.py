"""The forms in which a heuristic reaches a compiled search, and how each is evaluated.

Every heuristic but the simplest is a `Program`: a few steps in an array. So maxima, weights and
noise can be combined freely without compiling the loops again.
"""

import functools
import math
from collections.abc import Callable, Hashable, Sized
from typing import Any, NamedTuple

import numpy as np

from fringelab.compiled import by_type, entry_point, inlined
from fringelab.compiled.engine.form import Form
from fringelab.spaces import Cost, Grid
from fringelab.spaces.base import Encoded

EARTH_RADIUS = 6_371_009.0  # metres, as in OSMnx
NO_TABLE = np.empty((0, 0))

# A step of a program gives a value, changes it, or keeps it if it is the greatest so far.
ZERO, NORM, EUCLID, SPHERE, BOTH_WAYS, ONE_WAY, LOOKUP, PART = range(8)
SCALE, NOISE = 8, 9
KEEP = 10

STEP = np.dtype(
    [
        ("code", "i8"),
        ("first", "u8"),  # column of the table; or which lookup or part; or the seed of the noise
        ("last", "u8"),  # the column after its last
        ("factor", "f8"),  # on a distance or its longest side, or on the value; or the most noise
        ("short", "f8"),  # the factor on a norm's other sides
    ],
    align=True,
)


class Zero(NamedTuple):
    value: Cost  # 0 in the space's own type

    def estimate(self, node: int, goal: int) -> Cost:
        return self.value


class GridDistance(NamedTuple):
    width: np.uint32
    long: Cost  # for each cell along the longer side of the box between node and goal
    short: Cost  # and along its shorter side

    def estimate(self, node: int, goal: int) -> Cost:
        dx, dy = _sides(self.width, node, goal)
        return self.long * max(dx, dy) + self.short * min(dx, dy)


class Renumbered(NamedTuple):
    """A form, on a space that has the same nodes as its own under other numbers."""

    form: Form
    numbers: np.ndarray

    def estimate(self, node: int, goal: int) -> Cost:
        return self.form.estimate(self.numbers[node], self.numbers[goal])


class Program(NamedTuple):
    steps: np.ndarray
    table: np.ndarray  # a row for each node, of positions or of distances from landmarks
    rows: np.ndarray  # on a grid, each cell's row, since a blocked cell has none; or else empty
    lookups: np.ndarray  # a row for each LOOKUP, with a value for each node number
    width: np.uint32  # of a grid, whose cells need no table of positions
    parts: tuple[Form, ...]  # other forms, such as a user's formula

    def estimate(self, node: int, goal: int) -> Cost:
        best, value = -math.inf, 0.0
        for index in range(len(self.steps)):
            step = self.steps[index]
            code = step["code"]
            if code == KEEP:
                if value > best:
                    best = value
            elif code == SCALE:
                value = value * step["factor"] if step["factor"] else 0.0  # 0 * inf is NaN
            elif code == NOISE:
                value *= 1.0 - step["factor"] * uniform(step["first"], node, goal)
            elif code == LOOKUP:
                value = self.lookups[step["first"], node]
            elif code == BOTH_WAYS or code == ONE_WAY:
                value = _landmark_bound(self, step, node, goal)
            elif code == SPHERE:
                value = step["factor"] * _great_circle(self.table, step["first"], node, goal)
            elif code == PART:
                value = _part(self.parts, np.int64(step["first"]), node, goal)
            elif code == ZERO:
                value = 0.0
            else:
                value = _norm(self, step, node, goal)
        return best


class Change(NamedTuple):
    code: int  # SCALE or NOISE
    amount: float
    seed: int = 0


class ProgramWriter:
    """Collects estimates, and makes the `Program` that gives the greatest of them."""

    def __init__(self, space: Encoded) -> None:
        self.space = space
        self.rows = np.empty(0, np.uint32)
        self._steps: list[tuple[int, int, int, float, float]] = []
        self._tables: list[np.ndarray] = []
        self._lookups: list[np.ndarray] = []
        self._parts: list[Form] = []

    def add(
        self,
        code: int,
        changes: tuple[Change, ...],
        table: np.ndarray = NO_TABLE,
        factor: float = 0,
        short: float = 0,
    ) -> None:
        first = sum(earlier.shape[1] for earlier in self._tables)
        if table.size:
            self._tables.append(table)
        self._add_steps((code, first, first + table.shape[1], factor, short), changes)

    def add_lookup(self, values: np.ndarray, changes: tuple[Change, ...]) -> None:
        self._add_steps((LOOKUP, len(self._lookups), 0, 0, 0), changes)
        self._lookups.append(values[None, :])

    def add_form(self, form: Form, changes: tuple[Change, ...]) -> None:
        self._add_steps((PART, len(self._parts), 0, 0, 0), changes)
        self._parts.append(form)

    def _add_steps(
        self, step: tuple[int, int, int, float, float], changes: tuple[Change, ...]
    ) -> None:
        self._steps.append(step)
        self._steps += [(change.code, change.seed, 0, change.amount, 0) for change in changes]
        self._steps.append((KEEP, 0, 0, 0, 0))

    def program(self) -> Program:
        return Program(
            steps=np.array(self._steps, STEP),
            table=_joined(self._tables, axis=1),
            rows=self.rows,
            lookups=_joined(self._lookups, axis=0),
            width=np.uint32(self.space.width if isinstance(self.space, Grid) else 1),
            parts=tuple(self._parts),
        )


def _joined(tables: list[np.ndarray], axis: int) -> np.ndarray:
    if len(tables) > 1:
        return np.ascontiguousarray(np.concatenate(tables, axis))
    return np.ascontiguousarray(tables[0]) if tables else NO_TABLE


def kind_of(form: object) -> Hashable:
    """The classes of a form and of the forms in it."""
    if not isinstance(form, tuple):
        return None
    return type(form), *map(kind_of, form)


# Python calls a form through these. Each is compiled for one type, which the arguments stand for.


@functools.cache
def one_estimate(kind: Hashable, number_type: type) -> Callable[..., Cost]:
    def evaluate(form: Form, node: int, goal: int) -> Cost:
        return form.estimate(node, goal)

    return entry_point(evaluate, "one_estimate")


@functools.cache
def least_estimates(kind: Hashable, number_type: type) -> Callable[..., np.ndarray]:
    def evaluate(form: Form, nodes: np.ndarray, goals: np.ndarray) -> np.ndarray:
        """For each node, its least estimate over the goals."""
        least = np.full(len(nodes), form.estimate(nodes[0], goals[0]))
        for index in range(len(nodes)):
            least[index] = form.estimate(nodes[index], goals[0])
            for goal in goals[1:]:
                least[index] = min(least[index], form.estimate(nodes[index], goal))
        return least

    return entry_point(evaluate, "least_estimates", _nrt=True)


def _part(parts: tuple[Form, ...], index: np.int64, node: int, goal: int) -> float:
    return float(parts[index].estimate(node, goal))


@by_type(_part)
def _compiled_part(parts: Sized, index: object, node: object, goal: object) -> Callable[..., float]:
    def first_or_rest(parts: tuple[Form, ...], index: np.int64, node: int, goal: int) -> float:
        if index:  # the parts differ in type, so compiled code cannot index them
            return _part(parts[1:], index - 1, node, goal)
        return float(parts[0].estimate(node, goal))

    return first_or_rest if len(parts) else lambda parts, index, node, goal: 0.0


@inlined
def _sides(width: np.uint32, node: int, goal: int) -> tuple[Any, Any]:
    y, goal_y = np.int64(node // width), np.int64(goal // width)
    return abs(np.int64(node) - y * width - (np.int64(goal) - goal_y * width)), abs(y - goal_y)


@inlined
def _landmark_bound(program: Program, step: np.void, node: int, goal: int) -> float:
    row, goal_row = np.uint64(node), np.uint64(goal)
    if len(program.rows):
        row, goal_row = np.uint64(program.rows[node]), np.uint64(program.rows[goal])
    best = 0.0
    for column in range(step["first"], step["last"]):
        bound = program.table[goal_row, column] - program.table[row, column]
        if step["code"] == BOTH_WAYS:
            bound = abs(bound)
        if bound > best:  # false for inf - inf, which says nothing
            best = bound
    return best


@inlined
def _norm(program: Program, step: np.void, node: int, goal: int) -> float:
    longest = others = squares = 0.0
    if step["first"] == step["last"]:
        dx, dy = _sides(program.width, node, goal)
        longest, others, squares = max(dx, dy), min(dx, dy), dx * dx + dy * dy
    for column in range(step["first"], step["last"]):
        side = abs(program.table[node, column] - program.table[goal, column])
        longest, others = max(longest, side), others + min(longest, side)
        squares += side * side
    if step["code"] == EUCLID:
        return step["factor"] * math.sqrt(squares)
    return step["factor"] * longest + step["short"] * others


@inlined
def _great_circle(table: np.ndarray, column: np.uint64, node: int, goal: int) -> float:
    latitude, goal_latitude = table[node, np.int64(column) + 1], table[goal, np.int64(column) + 1]
    east = math.sin(math.radians(table[node, column] - table[goal, column]) / 2)
    north = math.sin(math.radians(latitude - goal_latitude) / 2)
    squeeze = math.cos(math.radians(latitude)) * math.cos(math.radians(goal_latitude))
    return 2 * EARTH_RADIUS * math.asin(min(1.0, math.sqrt(north**2 + squeeze * east**2)))


@inlined
def uniform(seed: np.uint64, node: int, goal: int) -> float:
    """A number in [0, 1) that depends on the arguments alone (the SplitMix64 mixer)."""
    own, half = np.uint64(node), np.uint64(32)
    bits = seed + ((own << half | own >> half) ^ np.uint64(goal))
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return ((bits ^ bits >> np.uint64(31)) >> np.uint64(11)) / 2.0**53
