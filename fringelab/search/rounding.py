"""Comparisons that are exact for integers, and forgive rounding in sums of reals.

1 + sqrt(2) + sqrt(2) need not equal sqrt(2) + sqrt(2) + 1. Taken at face value, such
differences split ties, and each split costs an iteration or a re-expansion.
"""

import math
from typing import Any

import numpy as np
from numba.core import types

from fringelab.jit import compiled_form
from fringelab.spaces import Cost

TOLERANCE = 1e-12
SAFE_INTEGER = 2**38  # below this, the tolerance is well under 1
DROPPED_BITS = 13  # of a float's 53: what is left resolves about the tolerance
SPLITTER = 2.0**DROPPED_BITS + 1


def loosened(value: Cost) -> Cost:
    """The greatest value that counts as equal to `value`."""
    if type(value) is int and (value > SAFE_INTEGER or not value):
        return value
    # On a live graph a small int can meet a float that was meant to equal it.
    return value + abs(value) * TOLERANCE


@compiled_form(loosened)
def _loosened(value: Any) -> Any:
    if isinstance(value, types.Integer):
        return lambda value: value
    return lambda value: value + value * TOLERANCE


def is_rounding(lower: Cost, higher: Cost) -> bool:
    """Is a fall in g from `higher` to `lower` nothing but rounding?"""
    return (type(lower) is float or type(higher) is float) and lower + lower * TOLERANCE >= higher


@compiled_form(is_rounding)
def _is_rounding(lower: Any, higher: Any) -> Any:
    if isinstance(lower, types.Integer):
        return lambda lower, higher: False
    return lambda lower, higher: lower + lower * TOLERANCE >= higher


def sort_key(value: Cost) -> Cost:
    """`value` less its last few bits, so that a heap sees near ties as ties."""
    if type(value) is not float:
        return value
    if 1e-300 < value < 1e300:  # Veltkamp's splitting: the same as below, and quicker
        scaled = value * SPLITTER
        return scaled - (scaled - value)
    if math.isinf(value):
        return value
    return value - math.remainder(value, math.ulp(value) * 2**DROPPED_BITS)


@compiled_form(sort_key)
def _sort_key(value: Any) -> Any:
    def of_real(value: Any) -> Any:
        # A positive float's bits sort as it does. Round half to even, as math.remainder does.
        bits = np.float64(value).view(np.int64)
        return (bits + 2 ** (DROPPED_BITS - 1) - 1 + (bits >> DROPPED_BITS & 1)) >> DROPPED_BITS

    return (lambda value: value) if isinstance(value, types.Integer) else of_real


def never(like: Cost) -> Cost:
    """A cost above all others, of the same type as `like`."""
    return math.inf


@compiled_form(never)
def _never(like: Any) -> Any:
    value = 2**63 - 1 if isinstance(like, types.Integer) else math.inf
    return lambda like: value
