"""Comparisons that are exact for integers, and forgive rounding in sums of reals.

1 + sqrt(2) + sqrt(2) need not equal sqrt(2) + sqrt(2) + 1. Taken at face value, such
differences split ties, and each split costs an iteration or a re-expansion.
"""

import math
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np

from fringelab.compiled import Type, both_speeds, by_type, is_integer
from fringelab.core.records import AlgorithmError
from fringelab.spaces import Cost

TOLERANCE = 1e-12
SAME_COST = 1e-9  # two paths whose costs differ by less than this share are equally good
SAFE_INTEGER = 2**38  # below this, the tolerance is well under 1
DROPPED_BITS = 13  # of a float's 53: what is left resolves about the tolerance
SPLITTER = 2.0**DROPPED_BITS + 1


def loosened(value: Cost) -> Cost:
    """The greatest value that counts as equal to a cost.

    Sums of reals depend on their order, so test ``a <= loosened(b)`` in place of ``a <= b``.

    Parameters
    ----------
    value : number

    Returns
    -------
    number
        More than `value` by one part in 1e12, which is never as much as the next whole number.

    Examples
    --------
    >>> 0.1 + 0.2 <= 0.3, 0.1 + 0.2 <= loosened(0.3)
    (False, True)
    """
    if type(value) is int and (value > SAFE_INTEGER or not value):
        return value
    # On a live graph a small int can meet a float that was meant to equal it.
    return value + abs(value) * TOLERANCE


@by_type(loosened)
def _loosened(value: Type) -> Callable[..., object]:
    return (lambda x: x) if is_integer(value) else lambda x: x + abs(x) * TOLERANCE


def is_rounding(lower: Cost, higher: Cost) -> bool:
    """Is a fall in g from `higher` to `lower` nothing but rounding?"""
    return (type(lower) is float or type(higher) is float) and lower + lower * TOLERANCE >= higher


@by_type(is_rounding)
def _is_rounding(lower: Type, higher: Type) -> Callable[..., object]:
    if is_integer(lower):
        return lambda lower, higher: False
    return lambda lower, higher: lower + lower * TOLERANCE >= higher


def sort_key(value: Cost) -> Cost:
    """`value` less its last few bits, so that a heap sees near ties as ties."""
    if not isinstance(value, float):
        if type(value) is not int and not isinstance(value, Real | np.bool_):
            raise AlgorithmError(f"a key is one number, not {value!r}; `ties` orders equal keys")
        return value
    if 1e-300 < value < 1e300:  # Veltkamp's splitting: the same as below, and quicker
        scaled = value * SPLITTER
        return scaled - (scaled - value)
    if value != value:
        raise AlgorithmError("the key is NaN")
    if math.isinf(value):
        return value
    return value - math.remainder(value, math.ulp(value) * 2**DROPPED_BITS)


@by_type(sort_key)
def _sort_key(value: Type) -> Callable[..., object]:
    """Compiled, it is a whole number in the same order, for a value that is not below zero."""

    def of_real(value: float) -> np.int64:
        # A positive float's bits sort as it does. Round half to even, as math.remainder does.
        bits = np.float64(value).view(np.int64)
        return (bits + 2 ** (DROPPED_BITS - 1) - 1 + (bits >> DROPPED_BITS & 1)) >> DROPPED_BITS

    return (lambda value: np.int64(value)) if is_integer(value) else of_real


def sort_word(key: Cost) -> Cost:
    """`sort_key`, for the keys that a loop chooses, which may be of any sign and type."""
    return sort_key(key)


@by_type(sort_word)
def _sort_word(key: Type) -> Callable[..., object]:
    """Compiled, it is an unsigned word in the order of the keys, which may mix ints and reals.

    A real's 51 bits serve up to 2^39. From there to 2^63, the word is the whole number itself.
    """

    def of_integer(key: int) -> np.uint64:
        if np.uint64(key) < np.uint64(2**39):  # it has no bits to round
            return np.uint64(2**52 + (np.float64(key).view(np.int64) >> DROPPED_BITS))
        return np.uint64(2**53) + np.uint64(key) if key > 0 else _unusual_word(float(key))

    def of_real(key: float) -> np.uint64:
        return np.uint64(2**52 + sort_key(key)) if 0 < key < 2.0**39 else _unusual_word(key)

    return of_integer if is_integer(key) else of_real


@both_speeds
def _unusual_word(key: float) -> np.uint64:
    bits: Any = sort_key(abs(key))
    if key <= 0:
        return np.uint64(2**52 - bits)
    if key != key:
        raise AlgorithmError("the key is NaN")
    rounded = np.int64(bits << DROPPED_BITS).view(np.float64)
    if rounded < 2.0**63:
        return np.uint64(2**53) + np.uint64(rounded)
    return np.uint64(2**63 + 2**53) + np.uint64(bits)
