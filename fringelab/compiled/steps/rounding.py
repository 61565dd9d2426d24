"""core/rounding.py, compiled: the type of a number says whether it can have been rounded."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fringelab.compiled import Type, by_type, inlined, is_integer
from fringelab.core.records import AlgorithmError
from fringelab.core.rounding import DROPPED_BITS, TOLERANCE, is_rounding, loosened, sort_key
from fringelab.core.space import Cost


@by_type(loosened)
def _loosened(value: Type) -> Callable[..., object]:
    return (lambda x: x) if is_integer(value) else lambda x: x + abs(x) * TOLERANCE


@by_type(is_rounding)
def _is_rounding(lower: Type, higher: Type) -> Callable[..., object]:
    if is_integer(lower):
        return lambda lower, higher: False
    return lambda lower, higher: lower + lower * TOLERANCE >= higher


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


@inlined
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
