"""What a heuristic that is written in Python may return."""

import math
from decimal import Decimal
from numbers import Integral, Real

from fringelab.spaces import Cost, Goal, Label

FACTORY_RULE = (
    "A heuristic is a function h(node, target). A function that makes one must call its first "
    "parameter `space`, unless it has no other"
)


def checked_estimate(value: object, node: Label, target: Label | Goal) -> Cost:
    """What a Python heuristic returned, as an int or a float."""
    if (type(value) is int and value >= 0) or (type(value) is float and value >= 0.0):
        return value
    if isinstance(value, Real | Decimal):
        number = int(value) if isinstance(value, Integral) else float(value)
        if number >= 0:
            return number
        if number > -math.inf:
            # Below zero at the goal, h would let a search stop before it has the best path.
            at_goal = node in target if isinstance(target, Goal) else node == target
            return 0 if at_goal else number
    cause = f"the heuristic returned {value!r} for node {node!r} and target {target!r}"
    raise ValueError(f"{cause}. {FACTORY_RULE}" if callable(value) else cause)
