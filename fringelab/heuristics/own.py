"""A user's own function as a heuristic."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Number
from types import BuiltinFunctionType, FunctionType, ModuleType

import numpy as np

from fringelab.compiled import user_code
from fringelab.errors import OURS, is_users, runs_users_code
from fringelab.heuristics.heuristic import Estimator, Heuristic
from fringelab.heuristics.values import FACTORY_RULE
from fringelab.spaces import Cost, Goal, Label, Space, Weight
from fringelab.spaces.base import Encoded, Target

LONGEST_SETTING = 64  # a longer tuple is a table, whose size we cannot tell


@dataclass(eq=False, repr=False, kw_only=True)
class Own(Heuristic):
    """Any Python function of a node and a target. Searches that use it are interpreted."""

    own: Estimator
    may_be_factory: bool = False  # could it be called with one argument, as a factory is?
    admissible: bool = False
    seconds: float | None = None  # whatever it reads was made before it was given to us
    is_built_in = False

    @property
    def compiles(self) -> bool:
        return False

    @property
    def recipe(self) -> tuple[object, ...]:
        return (self.factory or self.own,)

    @property
    def bytes(self) -> int | None:
        return bytes_read(self.own, self.space)

    def on(self, space: Space, weight: Weight) -> Heuristic:
        return replace(self, space=space if isinstance(space, Encoded) else None)

    def _prepare(self, target: Target) -> Heuristic:
        if isinstance(target, Goal) and target.test is not None:
            h, test = self.function(), target.test
            return self._for_goal(target, lambda node: h(node, test))
        return super()._prepare(target)

    def function(self) -> Estimator:
        if not self.may_be_factory:
            return self.own

        def estimate(node: Label, target: Target) -> Cost:
            try:
                return self.own(node, target)
            except Exception as error:
                cause = f"{self.name}({node!r}, {target!r}) failed with {error!r}"
                raise TypeError(f"{cause}. {FACTORY_RULE}") from error

        return estimate


def name_of(function: object) -> str:
    """For tables: a function's name, and for a `partial` its keywords too."""
    keywords = {}
    if isinstance(function, functools.partial) and not function.args:
        keywords = function.keywords
        function = function.func
    name = getattr(function, "__name__", type(function).__name__)
    settings = [f"{key}={getattr(value, '__name__', value)}" for key, value in keywords.items()]
    return f"{name}({', '.join(settings)})" if settings else name


def bytes_read(function: Callable[..., object], space: Encoded | None) -> int | None:
    """The size of the arrays that it reads, besides the space. None if it reads any other data."""
    total, seen = 0, {id(space)}
    found: list[object] = [function]
    for value in map(user_code.unwrapped, found):  # it grows as more is found
        if id(value) in seen or _holds_no_data(value):
            continue
        seen.add(id(value))
        if isinstance(value, np.ndarray) and value.dtype != object:
            total += value.nbytes
        elif isinstance(value, Heuristic) and value.bytes is not None:
            total += value.bytes
        elif isinstance(value, FunctionType) and runs_users_code(value):
            found += [*user_code.variables_of(value).values(), *vars(value).values()]
        elif isinstance(value, functools.partial):
            found += [value.func, *value.args, *value.keywords.values()]
        elif isinstance(value, tuple) and len(value) <= LONGEST_SETTING:
            found += value
        elif isinstance(value, list) and all(isinstance(item, np.ndarray) for item in value):
            found += value
        else:
            return None
    return total


def _holds_no_data(value: object) -> bool:
    if isinstance(value, ModuleType):
        return not is_users(getattr(value, "__file__", None) or OURS)
    if isinstance(value, FunctionType):
        return not runs_users_code(value) and not value.__closure__
    if isinstance(value, BuiltinFunctionType):
        return isinstance(value.__self__, ModuleType)  # and not a dict, whose method it is
    return value is None or isinstance(value, Number | str | np.generic | np.ufunc)
