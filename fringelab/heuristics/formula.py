"""A user's own formula, compiled into the search."""

from __future__ import annotations

import functools
import itertools
import math
from collections import namedtuple
from types import FunctionType
from typing import Any

import numpy as np

from fringelab import jit
from fringelab.heuristics import forms
from fringelab.heuristics.heuristic import Estimator, Heuristic, Term
from fringelab.jit import pipeline, user_code
from fringelab.spaces import Cost, Node
from fringelab.spaces.base import Encoded

_serial_numbers = itertools.count()
_forms: dict[Any, Any] = {}


class Formula(user_code.Wrapper):
    """What `compiled` returns. It becomes a `Heuristic` when a search gives it a space."""

    def __init__(self, formula: Estimator, by: str) -> None:
        super().__init__(formula, by)
        self.name, self.by = formula.__name__, by
        self._last: tuple[Any, Any, Any] = None, None, None

    def __repr__(self) -> str:
        return f"<compiled heuristic {self.name}>"

    def __call__(self, node: Node, target: Node) -> Cost:
        return self.current()(node, target)

    @property
    def function(self) -> Estimator:
        if self.by == "position":
            raise ValueError(f"{self.name} takes positions, so search fringelab.freeze(graph)")
        return self.current()

    def on(self, space: Encoded) -> Heuristic:
        """Compiled again whenever the code, or anything that it names, has changed."""
        formula, (rules, seen, last) = self.current(), self._last
        if (frozen := user_code.snapshot(formula)) == seen and rules is space.rules:
            return last
        if self.by not in space.kept:
            space.kept[self.by] = space.naming(self.by)
        space, naming = space.alias(), space.kept[self.by]
        example = naming.label(space.number_type(0))
        if (key := (frozen, pipeline.type_of(example))) not in _forms:
            _forms[key] = _form_class(formula, example)
        form = _forms[key](naming)
        form.kind, form.function = pipeline.type_of(naming), formula
        form.is_current = lambda: user_code.snapshot(self) == frozen
        if self.by == "position" and hasattr(space, "positions"):
            form.function = lambda *ends: formula(*(naming.label(space.number(n)) for n in ends))
        made = Heuristic(space, self.name, (Term(forms.PART, form=form),), admissible=False)
        self._last = space.rules, frozen, made
        return made


def compiled(function: Estimator | None = None, by: str = "label") -> Any:
    """Your own formula for h, which runs as fast as a built-in one. It can be a decorator.

    It serves any Grid, FrozenGraph or SlidingTiles, and is plain Python on other spaces. It may
    use numbers, tuples, NumPy arrays, `math`, and your own plain functions of those. If a global
    that it names has changed, it is compiled again before the next search.

    Parameters
    ----------
    function : function
        ``h(node, target)``, which returns a number. Any further parameters need defaults.
    by : "label" or "position"
        What it is given for each node. A label is (x, y) on a grid, a board on sliding tiles, and
        on a frozen graph the node itself, which must be a number or a tuple of numbers. A position
        is from the node attribute `pos`, or `x` and `y`.

    Returns
    -------
    function
        For any search, and for `maximum`, `weighted` and `noisy`.

    Examples
    --------
    >>> from fringelab import Grid, astar
    >>> @compiled
    ... def columns_apart(node, target):
    ...     return 100 * abs(node[0] - target[0])
    >>> result = astar(Grid(".@./...", "tiles"), (0, 0), (2, 0), columns_apart)
    >>> result.cost, result.engine
    (400, 'compiled')
    """
    if function is None:
        return functools.partial(compiled, by=by)
    if not isinstance(function, FunctionType) or function.__code__.co_argcount < 2:
        raise TypeError(f"compiled takes a plain function h(node, target), not {function!r}")
    if by not in ("label", "position"):
        raise ValueError(f"by is 'label' or 'position', not {by!r}")
    return Formula(function, by)


def _form_class(formula: Estimator, example: Any) -> Any:
    call, whole = formula, False
    if jit.ENABLED:
        call = pipeline.compile_safely(formula)
        whole = jit.is_integer(pipeline.number_returned(call, example, example))
    kind, most = (np.int64, 2**61) if whole else (np.float64, math.inf)

    def estimate(self: Any, node: Any, goal: Any) -> Any:
        value = kind(call(self.naming.label(node), self.naming.label(goal)))
        if value >= 0:
            return min(value, most)  # so that g + h cannot wrap
        if not value > -math.inf:
            raise ValueError("the heuristic returned NaN or minus infinity")
        return kind(0) if node == goal else value

    # numba tells named tuples apart by name alone.
    members = {"estimate": estimate, "whole": whole, "__module__": "__main__"}
    return type(f"Formula{next(_serial_numbers)}", (namedtuple("fields", ["naming"]),), members)
