"""Ways to combine heuristics, and to make them worse on purpose."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from fringelab.heuristics import forms
from fringelab.heuristics.heuristic import Heuristic
from fringelab.heuristics.tables import perfect
from fringelab.spaces import Cost, Space, Weight

Estimator = Callable[[Any, Any], Cost]


def maximum(first: Estimator, *others: Estimator) -> Estimator:
    """The greatest of several heuristics. It runs compiled if they are all built in."""
    parts = (first, *others)
    built_in = [part for part in parts if isinstance(part, Heuristic)]
    if len(built_in) < len(parts):

        def maximum(node: Any, target: Any) -> Cost:
            return np.max([part(node, target) for part in parts]).item()  # keeps a NaN

        return maximum
    space = built_in[0].space
    for part in built_in:
        part.check_space(space, "weight")
    return Heuristic(
        space,
        f"max({', '.join(part.name for part in built_in)})",
        tuple(term for part in built_in for term in part.terms),
        all(part.admissible for part in built_in),
        sum(part.seconds for part in built_in),
    )


def weighted(heuristic: Estimator, factor: float) -> Estimator:
    """factor * h. Above 1 it is no longer admissible: a path may cost `factor` times the least."""
    if not 0 <= factor < math.inf:
        raise ValueError(f"the factor must be a finite number, 0 or more, not {factor!r}")
    if isinstance(heuristic, Heuristic):
        name = f"{factor:g}*{heuristic.name}"
        return _changed(heuristic, name, (forms.SCALE, factor, 0), admissible=factor <= 1)

    def weighted(node: Any, target: Any) -> Cost:
        return factor * heuristic(node, target) if factor else 0

    return weighted


def blend(space: Space, accuracy: float, weight: Weight = "weight") -> Heuristic:
    """accuracy * the true distance: zero at 0, perfect at 1, and consistent all the way."""
    if not 0 <= accuracy <= 1:
        raise ValueError(f"accuracy runs from 0 to 1, not {accuracy!r}")
    return _changed(perfect(space, weight), f"blend({accuracy:g})", (forms.SCALE, accuracy, 0))


def noisy(heuristic: Heuristic, amount: float = 0.5, seed: int = 0) -> Heuristic:
    """h less a random share of up to `amount`: as admissible as h, but inconsistent.

    The share is fixed by the node, the target and the seed.
    """
    if not isinstance(heuristic, Heuristic):
        raise TypeError("noisy takes a heuristic made by fringelab.heuristics")
    if not 0 <= amount <= 1:
        raise ValueError(f"amount runs from 0 to 1, not {amount!r}")
    bits = int(np.random.default_rng(seed).integers(2**63))
    name = f"noisy({heuristic.name}, {amount:g}{f', seed={seed}' if seed else ''})"
    return _changed(heuristic, name, (forms.NOISE, amount, bits))


def _changed(
    base: Heuristic, name: str, change: tuple[int, float, int], admissible: bool = True
) -> Heuristic:
    terms = tuple(term._replace(changes=(*term.changes, change)) for term in base.terms)
    return Heuristic(base.space, name, terms, bool(base.admissible and admissible), base.seconds)
