"""The built-in heuristic: made for one space, and callable from Python and from compiled code."""

from __future__ import annotations

import functools
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from fringelab.heuristics import forms
from fringelab.heuristics.forms import GridDistance, Program, Renumbered, Zero
from fringelab.jit import entry_point
from fringelab.spaces import Cost, Grid, Node, Space, Weight
from fringelab.spaces.content import content_id

Estimator = Callable[[Any, Any], Cost]

NO_TABLE = np.empty((0, 0))


class Term(NamedTuple):
    """One estimate and what is then done to it. A heuristic is the greatest of its terms."""

    code: int
    table: np.ndarray = NO_TABLE
    a: float = 0
    b: float = 0
    changes: tuple[tuple[int, float, int], ...] = ()  # SCALE or NOISE, the amount, a seed
    target: int | None = None  # of a LOOKUP
    form: Any = None  # of a PART


@dataclass(eq=False, repr=False)
class Heuristic:
    """A heuristic `h(node, target)` that also runs compiled. `fringelab.heuristics` makes them.

    It serves any space with the nodes, edges and costs that it was made for, and refuses others.

    Attributes
    ----------
    name : str
    admissible : bool
        True if it is admissible by construction. If False, `compare` checks the costs.
    seconds, bytes
        The time that it took to prepare, and the memory that its tables hold.

    Examples
    --------
    >>> from fringelab import Grid, heuristics
    >>> h = heuristics.octile(Grid("..."))
    >>> h.name, h.admissible, h((0, 0), (2, 0))
    ('octile', True, 2.0)
    """

    space: Any
    name: str
    terms: tuple[Term, ...]
    admissible: bool = True
    seconds: float = 0.0
    _exact: tuple[int, np.ndarray] = field(init=False, default=(-1, np.empty(0)))
    _twin: tuple[Any, Any] = field(init=False, default=(None, None))

    def __post_init__(self) -> None:
        self.per_target = any(term.code == forms.EXACT for term in self.terms)
        self.targets = {term.target for term in self.terms} - {None}
        self._form = _lower(self.space, self.terms)
        # Is h an int? And what tells one compiled form from another.
        self.whole = self.space.integer and getattr(self._form, "whole", True)
        self.kind = (self.whole, *map(type, (self._form, *getattr(self._form, "parts", ()))))
        self.kind += tuple(getattr(term.form, "kind", None) for term in self.terms if term.form)
        # A whole number that divides every value.
        on_grid = self.whole and type(self._form) is GridDistance
        self.unit = math.gcd(*self._form[1:]) if on_grid else int(bool(self.terms))
        self.bytes = sum(term.table.nbytes for term in self.terms)
        self.bytes += 8 * self.space.size if self.per_target else 0

    def __repr__(self) -> str:
        return f"<Heuristic {self.name}>"

    def __getstate__(self) -> dict[str, Any]:
        return {name: v for name, v in vars(self).items() if name not in ("function", "_twin")}

    def __call__(self, node: Node, target: Node) -> Cost:
        kind, number = self.space.number_type, self.space.number
        form = self.form(self.space, goal := number(target))
        return _evaluator(self.kind, kind)(form, kind(number(node)), kind(goal))

    @functools.cached_property
    def function(self) -> Estimator:
        """The same, without checks: as quick in Python as the formula that a user would write."""
        function = _formula(self) or functools.partial(self)
        function.stands_for = self  # type: ignore[attr-defined]
        return function

    def form(self, space: Any, goal: int) -> Any:
        """What a compiled search of `space` towards `goal` evaluates."""
        if (numbers := self.numbering(space)) is not None:
            return Renumbered(self.form(self.space, numbers.item(goal)), numbers)
        if self.targets - {goal}:
            own, other = self.space.labels(np.array([min(self.targets - {goal}), goal]))  # type: ignore[type-var]
            raise ValueError(f"the table holds estimates towards {own!r}, not {other!r}")
        if not self.per_target:
            return self._form
        known, exact = self._exact
        if known != goal:
            exact = distances_to(self._reversed, goal)
            self._exact = goal, exact
        return self._form._replace(exact=exact)

    def preparation(self, goal: int) -> float:
        """Get ready for `goal`, and return the seconds that this target alone needed."""
        matrix, started = self._reversed, time.perf_counter()
        self._exact = goal, distances_to(matrix, goal)
        return time.perf_counter() - started

    @functools.cached_property
    def _reversed(self) -> Any:
        return self.space.matrix().T.tocsr()

    def check_space(self, space: Space, weight: Weight) -> None:
        """Refuse a space with other nodes, edges or costs. This reads the whole of a live graph."""
        if any(hasattr(t.form, "is_current") and not t.form.is_current() for t in self.terms):
            raise ValueError(
                f"{self.name} has changed since it was compiled; pass the formula itself"
            )
        if getattr(space, "rules", None) is self.space.rules:
            return
        if content_id(space, weight) != content_id(self.space):
            raise ValueError(
                f"the heuristic {self.name} was made for another space or another weight, or the "
                "graph has been edited since; make it again for this one"
            )

    def numbering(self, space: Any) -> np.ndarray | None:
        """For each node number of an equal space, the number here; None if they are the same."""
        own, (rules, numbers) = self.space, self._twin
        if space.size is None or space.arrays is own.arrays:
            return None
        if rules is not space.rules:
            members, numbers = space.members(), np.arange(space.size, dtype=np.uint32)
            if not (isinstance(own, Grid) and getattr(space, "width", None) == own.width):
                numbers[members] = own.numbers(space.labels(members))
            numbers = None if (numbers[members] == members).all() else numbers
            self._twin = space.rules, numbers
        return numbers


def distances_to(reversed_matrix: Any, goal: int) -> np.ndarray:
    from scipy.sparse.csgraph import dijkstra

    return dijkstra(reversed_matrix, indices=goal)


@functools.cache
def _evaluator(kind: Any, number_type: type) -> Callable[..., Cost]:
    def evaluate(form: Any, node: int, goal: int) -> Cost:
        return form.estimate(node, goal)

    return entry_point(evaluate, "evaluate")


def _lower(space: Any, terms: tuple[Term, ...]) -> Any:
    own_type = int if space.integer else float
    if not terms:
        return Zero(own_type(0))
    width = np.uint32(space.width if isinstance(space, Grid) else 1)
    if len(terms) == 1 and not terms[0].changes:
        code, _, a, b, *_, form = terms[0]
        if code == forms.PART:
            return form
        if code == forms.NORM and isinstance(space, Grid):
            if (a + b) * space.size < 2**62 and own_type(a) == a and own_type(b) == b:
                return GridDistance(width, own_type(a), own_type(b))
    steps: list[tuple[int, int, int, float, float]] = []
    column, parts = 0, list[Any]()
    for code, table, a, b, changes, _, form in terms:
        steps.append((code, column, column + table.shape[1], len(parts) if form else a, b))
        steps += [(change, seed, 0, amount, 0) for change, amount, seed in changes]
        steps.append((forms.KEEP, 0, 0, 0, 0))
        column += table.shape[1]
        parts += [form] if form else []
    tables = [term.table for term in terms if term.table.size] or [NO_TABLE]
    table = np.ascontiguousarray(tables[0] if len(tables) == 1 else np.hstack(tables))
    return Program(np.array(steps, dtype=forms.STEP), table, np.empty(0), width, tuple(parts))


def _formula(heuristic: Heuristic) -> Estimator | None:
    """A plain function with the very same values, for the heuristics that are one short formula."""
    form, terms, space = heuristic._form, heuristic.terms, heuristic.space
    if not terms:
        return lambda node, target: form.value
    code, table, long, short, changes, *_ = terms[0]
    if hasattr(form, "function"):
        return functools.partial(form.function)
    if len(terms) > 1 or table.shape[1] not in (0, 2) or code not in (forms.NORM, forms.EUCLID):
        return None
    if [change for change, *_ in changes] != [forms.SCALE] * (code == forms.EUCLID):
        return None
    long, short = form[1:] if isinstance(form, GridDistance) else (float(long), float(short))

    def norm(node: Any, target: Any) -> Cost:
        dx, dy = abs(node[0] - target[0]), abs(node[1] - target[1])
        return long * dx + short * dy if dx > dy else long * dy + short * dx

    def euclid(node: Any, target: Any) -> Cost:
        dx, dy = node[0] - target[0], node[1] - target[1]
        return math.sqrt(dx * dx + dy * dy) * scale

    distance, scale = (norm, 1.0) if code == forms.NORM else (euclid, changes[0][1])
    rows = table[space.members()].tolist() if table.size else []
    places = {node: tuple(row) for row, node in zip(rows, space if rows else (), strict=True)}
    if all(node == place for node, place in places.items()):
        return distance
    return lambda node, target: distance(places[node], places[target])
