"""From what a user passes as `heuristic` to something that a search can call."""

import inspect
import math
from collections.abc import Callable, Mapping
from decimal import Decimal
from numbers import Integral, Real
from types import FunctionType
from typing import Any, TypeAlias

import numpy as np

from fringelab import heuristics
from fringelab.heuristics.combine import Combination
from fringelab.heuristics.formula import Formula
from fringelab.heuristics.heuristic import Estimator, Heuristic
from fringelab.spaces import Cost, Node, Space, Weight
from fringelab.spaces.base import Encoded

# None for the default, a name, h(node, target), or a function that makes one from a space.
Choice: TypeAlias = str | Callable[..., Any] | None

DISTANCES = "manhattan", "octile", "chebyshev", "euclidean", "great_circle"
NAMES = "default", "zero", *DISTANCES, "landmarks", "perfect"


def choose(choice: Any, space: Space, weight: Weight) -> Estimator | None:
    """The heuristic for this space. None stands for zero where searches are only interpreted."""
    if not (choice is None or isinstance(choice, str) or callable(choice)):
        kind = type(choice).__name__
        is_data = isinstance(choice, Mapping | np.ndarray | list | Real)
        hint = "; for values of h, use heuristics.table(space, values, target)" * is_data
        raise TypeError(f"a heuristic is a function h(node, target), not {kind}{hint}")
    if choice is None or (isinstance(choice, str) and choice in ("default", "zero")):
        if not isinstance(space, Encoded):
            return None
        name = choice or "default"
        if name not in space.kept:
            # A copy of the space, so that the space does not refer to itself and linger.
            space.kept[name] = getattr(heuristics, name)(space.alias())
        return space.kept[name]
    if isinstance(choice, str):
        if choice not in NAMES:
            raise ValueError(f"unknown heuristic {choice!r}; choose from {', '.join(NAMES)}")
        choice = getattr(heuristics, choice)
    choice = getattr(choice, "stands_for", choice)
    if isinstance(choice, Heuristic):
        choice.check_space(space, weight)
    elif isinstance(choice, Formula):
        return choice.on(space) if isinstance(space, Encoded) else choice
    elif isinstance(choice, Combination):
        return choice.combine(*(choose(part, space, weight) for part in choice.parts))
    elif parameters := _maker_parameters(choice):
        passes_weight = "weight" in parameters and weight != "weight"
        made = choice(space, weight=weight) if passes_weight else choice(space)
        if not callable(made):
            raise TypeError("a heuristic takes two arguments, (node, target)")
        return choose(made, space, weight)
    return choice


def in_python(heuristic: Any, target: Node) -> Estimator | None:
    """What an interpreted search calls: a plain function, with its preparation done."""
    if isinstance(heuristic, Heuristic):
        heuristic.function(target, target)
    elif isinstance(heuristic, Combination):
        for part in heuristic.parts:
            in_python(part, target)
    elif not isinstance(heuristic, Formula):
        return heuristic
    return heuristic.function


def _maker_parameters(function: Callable[..., Any]) -> list[str]:
    """The parameters of a function that makes a heuristic, or none if it is a heuristic itself.

    A maker has one parameter, or calls its first one `space`.
    """
    code = function.__code__ if type(function) is FunctionType else None
    if code and code.co_argcount > 1 and code.co_varnames[0] != "space":
        return []  # the usual case, without the time that `inspect` takes
    try:
        parameters = inspect.signature(function).parameters
    except ValueError:  # some built-in functions have no signature
        return []
    kinds = [parameter.kind for parameter in parameters.values()]
    is_maker = kinds == [inspect.Parameter.POSITIONAL_OR_KEYWORD] or [*parameters][:1] == ["space"]
    return list(parameters) if is_maker else []


def checked_estimate(value: Any, node: Node, target: Node) -> Cost:
    """What a Python heuristic returned, as an int or a float."""
    if isinstance(value, Real | Decimal):
        number = int(value) if isinstance(value, Integral) else float(value)
        if number > -math.inf:
            # Below zero at the goal, h would let a search stop before it has the best path.
            return max(number, 0) if node == target else number
    raise ValueError(f"the heuristic returned {value!r} for node {node!r} and target {target!r}")
