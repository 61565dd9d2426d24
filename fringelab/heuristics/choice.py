"""From what a user passes as `heuristic` to the `Heuristic` that a search runs."""

from __future__ import annotations

import functools
import importlib
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from types import FunctionType
from typing import TypeAlias

import networkx as nx
import numpy as np

from fringelab.compiled import clock
from fringelab.errors import OURS
from fringelab.heuristics import distances, tables
from fringelab.heuristics.heuristic import Estimator, Heuristic, Zero
from fringelab.heuristics.own import Own, name_of
from fringelab.heuristics.values import FACTORY_RULE
from fringelab.spaces import Goal, Label, Space, Weight
from fringelab.spaces.base import Encoded
from fringelab.spaces.content import snapshot

# None for the default, a name, h(node, target), or a factory: a function that makes h for a space.
Choice: TypeAlias = str | Callable[..., object] | None

DISTANCES = "manhattan", "octile", "chebyshev", "euclidean", "great_circle"
NAMES: dict[str, Callable[[Space], Heuristic]] = {
    "default": distances.default,
    "zero": distances.zero,
    **{name: getattr(distances, name) for name in DISTANCES},
    "landmarks": tables.landmarks,
    "perfect": tables.perfect,
}


def choose(choice: Choice, space: Space, weight: Weight) -> Heuristic:
    """The heuristic for searches of this space. Choosing the result again notices any edits."""
    return as_heuristic(choice).on(space, weight)


def in_python(heuristic: Heuristic, target: Label | Goal) -> Estimator:
    """What an interpreted search calls: a plain function, with its preparation done."""
    return heuristic.towards(target).function()


@dataclass(eq=False, repr=False, kw_only=True)
class Factory(Heuristic):
    """A heuristic that is yet to be made, once a search gives it a space."""

    factory: Callable[..., object] = field()
    admissible: bool = False
    seconds: float | None = None
    is_built_in = False
    bytes = None

    def on(self, space: Space, weight: Weight) -> Heuristic:
        if _is_ours(self.factory):
            return choose(self._call(space, weight), space, weight)
        # The first import takes longer than many a table, and is no part of any one's price.
        importlib.import_module("scipy.sparse.csgraph")
        started = clock()
        made = self._call(space, weight)
        seconds = clock() - started
        h = choose(made, space, weight)
        return replace(
            h,
            name=self.name if type(h) is Own and not hasattr(made, "name") else h.name,
            seconds=max(seconds, h.seconds or 0.0),  # it may have handed over one made earlier
            factory=self.factory,
        )

    def _call(self, space: Space, weight: Weight) -> Callable[..., object]:
        if weight != "weight" and "weight" in inspect.signature(self.factory).parameters:
            made = self.factory(space, weight=weight)
        else:
            made = self.factory(space)
        if not callable(made):
            raise TypeError(
                f"a heuristic takes two arguments, (node, target). {self.name} was taken for a "
                f"function that makes one from a space, but it returned {type(made).__name__}"
            )
        return made

    def _function(self) -> Estimator:
        raise ValueError(f"{self.name} has no values until a search gives it a space")


class Named(Factory):
    """A built-in heuristic with its usual settings, which need not be made for each search."""

    def on(self, space: Space, weight: Weight) -> Heuristic:
        if self.name in ("default", "zero"):
            if not isinstance(space, Encoded):
                return Zero(name="zero")
        elif isinstance(space, nx.Graph):
            space = snapshot(space, weight)
        else:  # its tables would live as long as the space does, and a sweep holds many spaces
            return NAMES[self.name](space)
        if self.name not in space.kept:
            # An alias, so that the space does not refer to itself and linger.
            space.kept[self.name] = NAMES[self.name](space.alias())
        return space.kept[self.name]


_BY_NAME = {name: Named(name=name, factory=make) for name, make in NAMES.items()}


def as_heuristic(choice: Choice) -> Heuristic:
    """Whatever a user may give for a heuristic, as a `Heuristic` that `on` can make ready."""
    choice = getattr(choice, "stands_for", choice)
    if isinstance(choice, Heuristic):
        return choice
    if choice is None:
        return _BY_NAME["default"]
    if isinstance(choice, str):
        if choice not in NAMES:
            raise ValueError(f"unknown heuristic {choice!r}; choose from {', '.join(NAMES)}")
        return _BY_NAME[choice]
    if not callable(choice):
        cause = f"a heuristic is a function h(node, target), not {type(choice).__name__}"
        if isinstance(choice, Mapping | np.ndarray | list | Real):
            cause += "; for values of h, use heuristics.table(space, values, target)"
        raise TypeError(cause)
    return _from_function(choice)


def _from_function(function: Callable) -> Heuristic:
    """A factory has one parameter, or calls its first one `space`. Any other is h itself."""
    name = getattr(function, "name", None) or name_of(function)
    if NAMES.get(name) is function:
        return _BY_NAME[name]
    if _is_plainly_a_heuristic(function):
        return Own(name=name, own=function)
    try:
        signature = inspect.signature(function)
    except ValueError:  # some built-in functions have none
        return Own(name=name, own=function)
    kinds = [parameter.kind for parameter in signature.parameters.values()]
    first = next(iter(signature.parameters), None)
    if first == "space" or kinds == [inspect.Parameter.POSITIONAL_OR_KEYWORD]:
        return Factory(name=name, factory=function)
    if not _takes(signature, 2):
        raise TypeError(f"{name} cannot be called with two arguments. {FACTORY_RULE}")
    may_be_factory = _takes(signature, 1) and inspect.Parameter.VAR_POSITIONAL not in kinds
    return Own(name=name, own=function, may_be_factory=may_be_factory)


def _is_plainly_a_heuristic(function: object) -> bool:
    """The usual case, without the time that `inspect` takes."""
    if type(function) is not FunctionType:
        return False
    code = function.__code__
    required = code.co_argcount - len(function.__defaults__ or ())
    return required == 2 and code.co_varnames[0] != "space"


def _takes(signature: inspect.Signature, count: int) -> bool:
    try:
        signature.bind(*range(count))
    except TypeError:
        return False
    return True


def _is_ours(factory: object) -> bool:
    """A built-in factory times itself, and its result says what it was made from."""
    if isinstance(factory, functools.partial):
        factory = factory.func
    return isinstance(factory, FunctionType) and factory.__code__.co_filename.startswith(OURS)
