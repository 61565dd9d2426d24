"""Ways to combine heuristics, and to make them worse on purpose."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral

import numpy as np

from fringelab.compiled import entry_point
from fringelab.core.heuristic import Choice, Estimator, Heuristic, checked_estimate, needs_a_target
from fringelab.heuristics import forms
from fringelab.heuristics.choice import as_heuristic
from fringelab.heuristics.forms import Change, ProgramWriter
from fringelab.heuristics.numbered import Numbered
from fringelab.heuristics.tables import perfect
from fringelab.spaces import Cost, Goal, Label, Space, StateSpace, Target, Weight
from fringelab.spaces.base import Encoded


@dataclass(eq=False, repr=False, kw_only=True)
class Combined(Numbered):
    """A heuristic whose value follows from those of its parts."""

    combine: Callable[..., Heuristic]  # makes the same combination of other parts

    def for_space(self, space: StateSpace) -> Heuristic:
        if self.is_built_in:  # then its parts are for one space, and one check will do
            return super().for_space(space)
        return self.combine(*(part.for_space(space) for part in self.parts))

    def for_problem(self, source: Label | None, target: Target) -> Heuristic:
        if isinstance(target, Goal) and target.nodes is not None:
            return super().for_problem(source, target)  # the least over the targets is taken last
        return self._with_parts_for(source, target)

    def _with_parts_for(self, source: Label | None, target: Target) -> Heuristic:
        parts = tuple(part.for_problem(source, target) for part in self.parts)
        return self if parts == self.parts else replace(self, parts=parts)


class Maximum(Combined):
    def function(self) -> Estimator:
        functions = [part.function() for part in self.parts]

        def greatest(node: Label, target: Label | Goal) -> Cost:
            return max([checked_estimate(h(node, target), node, target) for h in functions])

        return greatest

    def write_steps(self, writer: ProgramWriter, changes: tuple[Change, ...]) -> None:
        self.write_parts(writer, changes)


@dataclass(eq=False, repr=False, kw_only=True)
class Weighted(Combined):
    factor: float

    def for_problem(self, source: Label | None, target: Target) -> Heuristic:
        return self._with_parts_for(source, target)  # a multiple of the least is the least multiple

    def function(self) -> Estimator:
        h, factor = self.parts[0].function(), self.factor

        def multiple(node: Label, target: Label | Goal) -> Cost:
            value = checked_estimate(h(node, target), node, target)
            return factor * value if factor else factor  # 0 * inf is NaN

        return multiple

    def write_steps(self, writer: ProgramWriter, changes: tuple[Change, ...]) -> None:
        self.write_parts(writer, (Change(forms.SCALE, self.factor), *changes))


@dataclass(eq=False, repr=False, kw_only=True)
class Noisy(Combined):
    amount: float
    bits: int  # drawn from the seed

    def for_problem(self, source: Label | None, target: Target) -> Heuristic:
        if isinstance(target, Goal) and target.nodes is None:
            raise needs_a_target(self)
        return super().for_problem(source, target)

    def function(self) -> Estimator:
        if self.space is None:
            raise ValueError(
                "noise is drawn for a node's number, so it needs a built-in heuristic, or a search "
                "of a Grid, FrozenGraph or SlidingTiles"
            )
        h, number, bits = self.parts[0].function(), self.space.number, np.uint64(self.bits)
        _uniform(bits, bits, bits)  # so that no search is timed while it compiles

        def with_noise(node: Label, target: Label) -> Cost:
            share = _uniform(bits, np.uint64(number(node)), np.uint64(number(target)))
            return checked_estimate(h(node, target), node, target) * (1.0 - self.amount * share)

        return with_noise

    def write_steps(self, writer: ProgramWriter, changes: tuple[Change, ...]) -> None:
        self.write_parts(writer, (Change(forms.NOISE, self.amount, self.bits), *changes))


def maximum(first: Choice, *others: Choice) -> Heuristic:
    """The greatest of several heuristics. It is compiled unless one is a plain Python function.

    Parameters
    ----------
    first, *others : function or str
        Each is anything that a search takes for a heuristic.

    Returns
    -------
    Heuristic

    Examples
    --------
    >>> from fringelab import Grid, heuristics
    >>> maximum(heuristics.octile(Grid("...")), lambda node, target: 3)((0, 0), (2, 0))
    3
    """
    parts = tuple(map(as_heuristic, (first, *others)))
    space = _space_of(*parts)
    for part in parts:
        if space is not None and part.is_built_in:
            part.for_space(space)  # which refuses one that was made for another space
    times = [part.seconds for part in parts if part.seconds is not None]
    return Maximum(
        name=f"max({', '.join(part.name for part in parts)})",
        space=space,
        parts=parts,
        admissible=all(part.admissible for part in parts),
        seconds=sum(times) if len(times) == len(parts) else None,
        combine=maximum,
    )


def weighted(heuristic: Choice, factor: float) -> Heuristic:
    """factor * h. Above 1 it is no longer admissible: a path may cost `factor` times the least.

    Parameters
    ----------
    heuristic : function or str
        Anything that a search takes. The result runs compiled if this does.
    factor : number
        0 or more.

    Returns
    -------
    Heuristic

    Examples
    --------
    >>> from fringelab import Grid, heuristics
    >>> weighted(heuristics.octile(Grid("...")), 1.5)((0, 0), (2, 0))
    3.0
    """
    if not 0 <= factor < math.inf:
        raise ValueError(f"the factor must be a finite number, 0 or more, not {factor!r}")
    part = as_heuristic(heuristic)
    factor = int(factor) if isinstance(factor, Integral) else float(factor)
    return Weighted(
        name=f"{factor:g}*{part.name}",
        space=_space_of(part),
        parts=(part,),
        admissible=part.admissible and factor <= 1,
        seconds=part.seconds,
        details=(float(factor),),
        combine=partial(weighted, factor=factor),
        factor=factor,
    )


def blend(space: Space, accuracy: float, weight: Weight = "weight") -> Heuristic:
    """accuracy * the true distance: zero at 0, perfect at 1, and consistent all the way.

    Parameters
    ----------
    space : networkx graph, Grid or FrozenGraph
    accuracy : number
        From 0 to 1.
    weight : str, function or False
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
    return replace(weighted(perfect(space, weight), accuracy), name=f"blend({accuracy:g})")


def noisy(heuristic: Choice, amount: float = 0.5, seed: int = 0) -> Heuristic:
    """h less a random share of itself: as admissible as h, but inconsistent.

    Parameters
    ----------
    heuristic : function or str
        Anything that a search takes. On a networkx graph, it must be built in, or a `table`.
    amount : number
        The greatest share, from 0 to 1.
    seed : int
        The share is fixed by the node, the target and the seed.

    Returns
    -------
    Heuristic

    Examples
    --------
    >>> from fringelab import Grid, heuristics
    >>> 1 <= noisy(heuristics.octile(Grid("...")), 0.5)((0, 0), (2, 0)) < 2
    True
    """
    if not 0 <= amount <= 1:
        raise ValueError(f"amount runs from 0 to 1, not {amount!r}")
    part = as_heuristic(heuristic)
    settings = f"{amount:g}, seed={seed}" if seed else f"{amount:g}"
    return Noisy(
        name=f"noisy({part.name}, {settings})",
        space=_space_of(part),
        parts=(part,),
        admissible=part.admissible,
        seconds=part.seconds,
        details=(float(amount),),
        amount=float(amount),
        combine=partial(noisy, amount=amount, seed=seed),
        bits=int(np.random.default_rng(seed).integers(2**63)),
    )


def _space_of(*parts: Heuristic) -> Encoded | None:
    return next((part.space for part in parts if isinstance(part.space, Encoded)), None)


_uniform = entry_point(lambda bits, node, goal: forms.uniform(bits, node, goal), "uniform")
