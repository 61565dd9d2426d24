"""Python's built-ins and `heapq`, written out in simpler operations of the list.

Each public function here is pasted in where a user's code calls the real one, so that a lambda
that is passed to it can read the user's variables. The private ones are compiled as helpers.
"""

import math
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from llvmlite.ir import IRBuilder, Value
from numba.core import types
from numba.core.base import BaseContext
from numba.core.types import Type
from numba.core.typing import Context, Signature
from numba.extending import intrinsic
from numpy.typing import DTypeLike

from fringelab.compiled.forms import Intrinsic, by_type
from fringelab.compiled.kinds import FLOAT, sure

Item = TypeVar("Item")
Key = Callable[[Any], Any]

SUM_CORRECTS_ROUNDING = sys.version_info >= (3, 12)


@intrinsic
def _present(typing_context: Context, value: Type) -> Intrinsic:
    """The value, under a type that says that it is not None."""

    def generate(
        context: BaseContext, builder: IRBuilder, signature: Signature, arguments: Sequence[Value]
    ) -> Value:
        context.nrt.incref(builder, signature.return_type, arguments[0])
        return arguments[0]

    return None if value == types.none else (sure(value)(sure(value)), generate)


def itself(item: Item) -> Item:
    return item


# Any iterable


def list_of(items: list[Item]) -> list[Item]:
    made = []
    for item in items:
        made.append(item)
    return made


def total(items: list[float], start: float = 0) -> float:
    result, lost = start, 0.0
    for item in items:
        if SUM_CORRECTS_ROUNDING:
            lost += _rounding_error(result, item)
        result = result + item
    # It does so for Python's floats but not for NumPy's, and compiled code cannot tell them apart.
    if SUM_CORRECTS_ROUNDING and abs(lost) > 0 and float(result) + lost != float(result):
        raise ArithmeticError("sum() may round these floats in two ways; add them up with +=")
    return result


def _rounding_error(a: float, b: float) -> float:
    """What a + b loses, by Knuth's method."""
    a, b = float(a), float(b)
    share = (a + b) - a
    return (a - ((a + b) - share)) + (b - share)


by_type(_rounding_error)(lambda a, b: _rounding_error if FLOAT in (a, b) else lambda a, b: 0.0)


def least(items: list[Item], *, key: Key = itself) -> Item:
    best = lowest = None
    for item in items:
        value = key(item)
        if lowest is None or value < lowest:
            best, lowest = item, _present(value)
    return _present(best)


def greatest(items: list[Item], *, key: Key = itself) -> Item:
    best = highest = None
    for item in items:
        value = key(item)
        if highest is None or value > highest:
            best, highest = item, _present(value)
    return _present(best)


def any_of(items: list[Item]) -> bool:
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


def all_of(items: list[Item]) -> bool:
    for item in items:  # noqa: SIM110
        if not item:
            return False
    return True


def in_order(items: list[Item], *, key: Key = itself, reverse: bool = False) -> list[Item]:
    unsorted, keys = list(items), []
    for item in unsorted:
        keys.append(key(item))
    return [unsorted[index] for index in _sorted_indices(keys, bool(reverse))]


def _sorted_indices(keys: list[Any], reverse: bool) -> list[int]:
    """A merge sort, which is stable."""
    count, width = len(keys), 1
    order, merged = list(range(count)), [0] * count
    while width < count:
        for low in range(0, count, 2 * width):
            middle, high = min(low + width, count), min(low + 2 * width, count)
            left, right = low, middle
            for place in range(low, high):
                takes_right = left == middle
                if left < middle and right < high:
                    # As tuples, they raise for NaN, whose place depends on the method of sorting.
                    first, second = (keys[order[left]],), (keys[order[right]],)
                    takes_right = first < second if reverse else second < first
                if takes_right:
                    merged[place] = order[right]
                    right += 1
                else:
                    merged[place] = order[left]
                    left += 1
        order, merged, width = merged, order, 2 * width
    return order


# Lists, tuples and dicts


def sort(items: list[Item], *, key: Key = itself, reverse: bool = False) -> None:
    for index, item in enumerate(sorted(items, key=key, reverse=reverse)):
        items[index] = item


def extend(items: list[Item], more: Iterable[Item]) -> None:
    for item in list(more):  # a copy, since it may be the same list
        items.append(item)


def count(items: list[Item], wanted: Item) -> int:
    found = 0
    for item in items:
        found += wanted in (item,)
    return found


def remove(items: list[Item], unwanted: Item) -> None:
    items.pop(items.index(unwanted))


def get(table: dict[Item, object], key: Item, default: object = None, /) -> object:
    return table[key] if key in table else default  # noqa: SIM401


# Heaps. Their items end up where `heapq` puts them, since a loop may look at any of them.


def heappush(heap: list[Item], item: Item) -> None:
    heap.append(item)
    _move_up(heap, len(heap) - 1, 0)


def heappop(heap: list[Item]) -> Item:
    first = heap[0]
    last = heap.pop()
    if heap:
        heap[0] = last
        _move_down(heap, 0)
    return first


def heapify(heap: list[Item]) -> None:
    for place in range(len(heap) // 2 - 1, -1, -1):
        _move_down(heap, place)


def _move_up(heap: list[Any], place: int, top: int) -> None:
    item = heap[place]
    while place > top and item < heap[(place - 1) >> 1]:
        heap[place] = heap[(place - 1) >> 1]
        place = (place - 1) >> 1
    heap[place] = item


def _move_down(heap: list[Any], top: int) -> None:
    """Sink the item to a leaf, along the lesser children, and let it rise from there."""
    item, place, child = heap[top], top, 2 * top + 1
    while child < len(heap):
        if child + 1 < len(heap) and not heap[child] < heap[child + 1]:
            child += 1
        heap[place] = heap[child]
        place, child = child, 2 * child + 1
    heap[place] = item
    _move_up(heap, place, top)


# Numbers


def quotient_and_remainder(a: float, b: float) -> tuple[float, float]:
    return a // b, a % b


def isnan(x: float) -> bool:
    return x != x


def isinf(x: float) -> bool:
    return abs(float(x)) == math.inf


def radians(x: float) -> float:
    return x * (math.pi / 180)


def hypot(x: float, y: float) -> float:
    return math.dist((float(x), float(y)), (0.0, 0.0))


def dist(p: Sequence[float], q: Sequence[float], /) -> float:
    """Python's is more accurate than C's: it corrects the root by what the squares lost."""
    if len(p) != len(q):
        raise ValueError("both points must have the same number of dimensions")
    squares = lost = sides = 0.0
    for a, b in zip(p, q):  # noqa: B905
        side = abs(float(a) - float(b))
        lost += _lost_in_square(side) + _rounding_error(squares, side * side)
        squares += side * side
        sides += side
    if sides == 0:
        return 0.0
    root = math.sqrt(squares)
    if not 1e-100 < root < 1e100:
        raise ArithmeticError("a distance is compiled from 1e-100 to 1e100")
    change = ((squares - root * root) + (lost - _lost_in_square(root))) / (2 * root)
    if root + change * (1 - 1e-12) != root + change * (1 + 1e-12):
        raise ArithmeticError("this distance lies half way between two floats")
    return root + change


def _lost_in_square(x: float) -> float:
    """By Dekker's method, which splits x into halves whose products are exact."""
    x = float(x)  # so that it is not checked as a number that may be an int
    scaled = x * 134217729.0
    high = scaled - (scaled - x)
    low = x - high
    return ((high * high - x * x) + 2 * high * low) + low * low


# Arrays


def ones(shape: tuple[int, ...], dtype: DTypeLike = np.float64) -> np.ndarray:
    array = np.zeros(shape, dtype)
    array[:] = True
    return array


def full(shape: tuple[int, ...], fill_value: float, dtype: DTypeLike | None = None) -> np.ndarray:
    array = np.zeros(shape, _dtype_for(fill_value, dtype))
    array[:] = fill_value
    return array


@intrinsic
def _dtype_for(typing_context: Context, value: Type, dtype: Type) -> Intrinsic:
    kind = types.NumberClass(sure(value)) if dtype == types.none else dtype
    return kind(value, dtype), lambda context, *rest: context.get_dummy_value()


def vector_sum(vector: np.ndarray) -> float:
    """In NumPy's order: eight running sums, and then the items that are left over."""
    if len(vector) > 128:
        raise ArithmeticError("the sum of an array is compiled for up to 128 items")
    whole, result = len(vector) // 8 * 8, 0.0
    if whole:
        first = _every_eighth(vector, 0, whole) + _every_eighth(vector, 2, whole)
        result += first + (_every_eighth(vector, 4, whole) + _every_eighth(vector, 6, whole))
    for place in range(whole, len(vector)):
        result += vector[place]
    return result


def _every_eighth(vector: np.ndarray, first: int, end: int) -> float:
    """Two of those sums, added together."""
    one = other = 0.0
    for place in range(first, end, 8):
        one += vector[place]
        other += vector[place + 1]
    return one + other


def vector_max(vector: np.ndarray) -> float:
    result = vector[0]
    for item in vector:
        if item > result or item != item:
            result = item
    return result
