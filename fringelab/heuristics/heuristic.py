"""The built-in heuristic: a snapshot of one space, callable from Python and from compiled code."""

from __future__ import annotations

import functools
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from fringelab.heuristics import forms
from fringelab.heuristics.forms import GridDistance, Program, Zero, estimate
from fringelab.jit import entry_point
from fringelab.spaces import Cost, Grid, Node, Space, Weight
from fringelab.spaces.prepared import Prepared

NO_TABLE = np.empty((0, 0))


class Term(NamedTuple):
    """One estimate and what is then done to it. A heuristic is the greatest of its terms."""

    code: int
    table: np.ndarray = NO_TABLE
    a: float = 0
    b: float = 0
    changes: tuple[tuple[int, float, int], ...] = ()  # SCALE or NOISE, the amount, a seed


@dataclass(eq=False, repr=False)
class Heuristic:
    """A heuristic `h(node, target)` that also runs compiled. `fringelab.heuristics` makes them.

    Attributes
    ----------
    name : str
    admissible : bool
        True if it is admissible by construction. If False, `compare` checks the costs.
    seconds, bytes
        The time that it took to prepare, and the memory that its tables hold.
    """

    space: Prepared
    name: str
    terms: tuple[Term, ...]
    admissible: bool = True
    seconds: float = 0.0
    _exact: tuple[int, np.ndarray] = field(init=False, default=(-1, np.empty(0)))

    def __post_init__(self) -> None:
        self.per_target = any(term.code == forms.EXACT for term in self.terms)
        self._form = _lower(self.space, self.terms)
        self.whole = self.space.integer and not isinstance(self._form, Program)
        self.bytes = sum(term.table.nbytes for term in self.terms)
        self.bytes += 8 * self.space.size * self.per_target

    def __repr__(self) -> str:
        return f"<Heuristic {self.name}>"

    def __call__(self, node: Node, target: Node) -> Cost:
        goal = self.space.number(target)
        form = self.form(goal)
        return _evaluator(type(form).__name__, self.whole)(form, self.space.number(node), goal)

    def form(self, goal: int) -> Any:
        """What a compiled search towards `goal` evaluates."""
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
        """Refuse any space but the one that the heuristic was made from, in one of its forms."""
        own = self.space
        if isinstance(space, Prepared):
            fits = space.arrays is own.arrays or (
                space.digest == own.digest
                and (isinstance(own, Grid) or space.labels(own.members()) == list(own))
            )
        else:
            fits = space in own.twins and weight == own.twins[space]
        if not fits:
            raise ValueError(
                f"the heuristic {self.name} was made for another space or another weight; "
                "make it again for this one"
            )


def distances_to(reversed_matrix: Any, goal: int) -> np.ndarray:
    from scipy.sparse.csgraph import dijkstra

    return dijkstra(reversed_matrix, indices=goal)


@functools.cache
def _evaluator(form: str, whole: bool) -> Callable[..., Cost]:
    def evaluate(heuristic: Any, node: int, goal: int) -> Cost:
        return estimate(heuristic, np.uint32(node), np.uint32(goal))  # type: ignore[arg-type]

    return entry_point(evaluate, f"estimate_{form}_{whole}")


def _lower(space: Prepared, terms: tuple[Term, ...]) -> Any:
    own_type = int if space.integer else float
    if not terms:
        return Zero(own_type(0))
    width = np.uint32(space.width if isinstance(space, Grid) else 1)
    if isinstance(space, Grid) and len(terms) == 1:
        code, _, a, b, changes = terms[0]
        fits = (a + b) * space.size < 2**62 and own_type(a) == a and own_type(b) == b
        if code == forms.NORM and not changes and fits:
            return GridDistance(width, own_type(a), own_type(b))
    steps: list[tuple[int, int, int, float, float]] = []
    column = 0
    for code, table, a, b, changes in terms:
        steps.append((code, column, column + table.shape[1], a, b))
        steps += [(change, seed, 0, amount, 0) for change, amount, seed in changes]
        steps.append((forms.KEEP, 0, 0, 0, 0))
        column += table.shape[1]
    tables = [term.table for term in terms if term.table.size] or [NO_TABLE]
    table = np.ascontiguousarray(tables[0] if len(tables) == 1 else np.hstack(tables))
    return Program(np.array(steps, dtype=forms.STEP), table, np.empty(0), width)
