"""Ways to combine heuristics, and to make them worse on purpose."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from fringelab.heuristics import forms
from fringelab.heuristics.formula import Formula
from fringelab.heuristics.heuristic import Estimator, Heuristic
from fringelab.heuristics.tables import perfect
from fringelab.spaces import Cost, Node, Space, Weight


@dataclass(eq=False, repr=False)
class Combination:
    """Heuristics that are not all built in. A search checks each part, gives it the space, and
    combines them again, by which time they may all be compiled."""

    name: str
    parts: tuple[Any, ...]
    combine: Callable[..., Estimator]
    evaluate: Callable[..., Cost]  # of the parts' plain functions, a node and a target

    def __repr__(self) -> str:
        return f"<heuristic {self.name}>"

    def __call__(self, node: Node, target: Node) -> Cost:
        return self.evaluate(self.parts, node, target)

    @property
    def function(self) -> Estimator:
        ours = Heuristic | Formula | Combination
        functions = [part.function if isinstance(part, ours) else part for part in self.parts]
        return partial(self.evaluate, functions)


def maximum(first: Estimator, *others: Estimator) -> Estimator:
    """The greatest of several heuristics. It runs compiled unless one is a plain Python function.

    Parameters
    ----------
    first, *others : function
        Each is ``h(node, target)``.

    Returns
    -------
    function

    Examples
    --------
    >>> from fringelab import Grid, heuristics
    >>> maximum(heuristics.octile(Grid("...")), lambda node, target: 3)((0, 0), (2, 0))
    3.0
    """
    parts: Any = (first, *others)
    name = f"max({', '.join(map(_name, parts))})"
    if all(isinstance(part, Heuristic) for part in parts):
        space = parts[0].space
        for part in parts:
            part.check_space(space, "weight")
        if all(part.numbering(space) is None for part in parts):
            terms = tuple(term for part in parts for term in part.terms)
            admissible = all(part.admissible for part in parts)
            return Heuristic(space, name, terms, admissible, sum(part.seconds for part in parts))
    return Combination(name, parts, maximum, _greatest)


def weighted(heuristic: Estimator, factor: float) -> Estimator:
    """factor * h. Above 1 it is no longer admissible: a path may cost `factor` times the least.

    Parameters
    ----------
    heuristic : function
        ``h(node, target)``. The result runs compiled if this does.
    factor : number
        0 or more.

    Returns
    -------
    function

    Examples
    --------
    >>> from fringelab import Grid, heuristics
    >>> weighted(heuristics.octile(Grid("...")), 1.5)((0, 0), (2, 0))
    3.0
    """
    if not 0 <= factor < math.inf:
        raise ValueError(f"the factor must be a finite number, 0 or more, not {factor!r}")
    name = f"{factor:g}*{_name(heuristic)}"
    if isinstance(heuristic, Heuristic):
        return _changed(heuristic, name, (forms.SCALE, factor, 0), admissible=factor <= 1)
    again = partial(weighted, factor=factor)
    return Combination(name, (heuristic,), again, partial(_times, factor))


def blend(space: Space, accuracy: float, weight: Weight = "weight") -> Heuristic:
    """accuracy * the true distance: zero at 0, perfect at 1, and consistent all the way.

    Parameters
    ----------
    space : networkx graph, Grid or FrozenGraph
    accuracy : number
        From 0 to 1.
    weight : str, function or None
        The edge costs of a networkx graph, as for a search.

    Returns
    -------
    Heuristic

    Examples
    --------
    >>> from fringelab import Grid
    >>> blend(Grid(".@./...", "tiles"), 0.5)((0, 0), (2, 0))
    200.0
    """
    if not 0 <= accuracy <= 1:
        raise ValueError(f"accuracy runs from 0 to 1, not {accuracy!r}")
    return _changed(perfect(space, weight), f"blend({accuracy:g})", (forms.SCALE, accuracy, 0))


def noisy(heuristic: Estimator, amount: float = 0.5, seed: int = 0) -> Estimator:
    """h less a random share of itself: as admissible as h, but inconsistent.

    Parameters
    ----------
    heuristic : function
        One from `fringelab.heuristics`, which may be your own `compiled` formula or `table`.
    amount : number
        The greatest share, from 0 to 1.
    seed : int
        The share is fixed by the node, the target and the seed.

    Returns
    -------
    function

    Examples
    --------
    >>> from fringelab import Grid, heuristics
    >>> 1 <= noisy(heuristics.octile(Grid("...")), 0.5)((0, 0), (2, 0)) < 2
    True
    """
    if not isinstance(heuristic, Heuristic | Formula | Combination):
        raise TypeError("noisy takes a heuristic made by fringelab.heuristics")
    if not 0 <= amount <= 1:
        raise ValueError(f"amount runs from 0 to 1, not {amount!r}")
    name = f"noisy({heuristic.name}, {amount:g}{f', seed={seed}' if seed else ''})"
    if not isinstance(heuristic, Heuristic):
        return Combination(name, (heuristic,), partial(noisy, amount=amount, seed=seed), _no_noise)
    bits = int(np.random.default_rng(seed).integers(2**63))
    return _changed(heuristic, name, (forms.NOISE, amount, bits))


def _changed(
    base: Heuristic, name: str, change: tuple[int, float, int], admissible: bool = True
) -> Heuristic:
    terms = tuple(term._replace(changes=(*term.changes, change)) for term in base.terms)
    return Heuristic(base.space, name, terms, bool(base.admissible and admissible), base.seconds)


def _name(heuristic: Any) -> str:
    heuristic = getattr(heuristic, "stands_for", heuristic)
    return getattr(heuristic, "name", None) or getattr(heuristic, "__name__", "h")


def _greatest(parts: Any, node: Node, target: Node) -> Cost:
    return np.max([part(node, target) for part in parts]).item()  # keeps a NaN


def _times(factor: float, parts: Any, node: Node, target: Node) -> Cost:
    return factor * parts[0](node, target) if factor else 0


def _no_noise(parts: Any, node: Node, target: Node) -> Cost:
    raise ValueError(
        "noise is drawn for a node's number, so it needs a compiled heuristic, in a search of a "
        "Grid, FrozenGraph or SlidingTiles"
    )
