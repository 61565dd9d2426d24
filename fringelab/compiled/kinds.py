"""The kinds of value that compiled code may hold, and which may stand for which.

numba has one type for Python's int and NumPy's int64. Where those two would give different
results, compiled code raises. The other integer types are NumPy's alone, and are called small
here, uint64 included.
"""

from collections.abc import Callable

import numpy as np
from numba.core import types
from numba.core.types import Type
from numba.np.numpy_support import as_dtype, from_dtype

from fringelab.compiled.nodes import STATE, NodeType
from fringelab.compiled.records import Borrowed, EdgesType

INT, FLOAT, BOOL = types.int64, types.float64, types.boolean
ITERATORS = types.EnumerateType, types.ZipType, EdgesType
DICT_VIEWS = types.DictKeysIterableType, types.DictValuesIterableType, types.DictItemsIterableType
OTHER_ITERABLES = *DICT_VIEWS, types.IteratorType  # a comprehension is handed an iterator


def sure(kind: Type) -> Type:
    """The type when the value is not None, and with no regard to whether it is a constant."""
    return types.unliteral(kind.type if isinstance(kind, types.Optional) else kind)


def is_int(kind: Type) -> bool:
    return isinstance(kind, types.Integer)


def is_small(kind: Type) -> bool:
    return is_int(kind) and kind != INT


def is_number(kind: Type) -> bool:
    return is_int(kind) or kind == FLOAT


def is_tuple(kind: Type, of: Callable[[Type], bool] = lambda item: True) -> bool:
    is_one = isinstance(kind, types.BaseTuple) and not isinstance(kind, Borrowed)
    return is_one and all(of(sure(item)) for item in kind)


def is_plain(kind: Type) -> bool:
    """Is it a value that cannot change, and owns no memory?"""
    is_single = kind in (BOOL, types.float32, STATE, types.none) or isinstance(kind, NodeType)
    return is_single or is_number(kind) or is_tuple(kind, is_plain)


def is_key(kind: Type) -> bool:
    """A compiled dict compares bytes, so a float is no key, nor is a tuple that has padding."""
    if is_tuple(kind):
        return all(is_key(part) and not is_small(part) for part in map(types.unliteral, kind))
    return is_int(kind) or kind == STATE or isinstance(kind, NodeType)


def is_array(kind: Type) -> bool:
    return isinstance(kind, types.Array) and kind.ndim > 0 and is_plain(kind.dtype)


def is_list(kind: Type) -> bool:
    return isinstance(kind, types.List) and is_plain(sure(kind.dtype))


def is_dict(kind: Type) -> bool:
    return isinstance(kind, types.DictType) and is_key(kind.key_type) and is_plain(kind.value_type)


def is_value(kind: Type) -> bool:
    if isinstance(kind, types.List):
        return is_value(sure(kind.dtype))
    if isinstance(kind, Borrowed | types.Record | types.UnicodeType | types.SliceType):
        return True
    return is_plain(kind) or is_array(kind) or is_dict(kind) or is_tuple(kind, is_value)


def is_sequence(kind: Type) -> bool:
    """Can it be gone through in order, with no dict that might change meanwhile?"""
    if is_tuple(kind):
        return len({types.unliteral(item) for item in kind}) == 1
    return isinstance(kind, (types.List, types.RangeType, *ITERATORS)) or is_array(kind)


def _is_index(kind: Type) -> bool:
    return is_int(kind) or isinstance(kind, types.SliceType) or is_tuple(kind, _is_index)


# The words in which the list of operations names its operands.
KINDS: dict[str, Callable[[Type], bool]] = {
    "int": is_int,
    "float32": lambda kind: kind == types.float32,
    "number": is_number,
    "bool": lambda kind: kind == BOOL,
    "None": lambda kind: kind == types.none,
    "str": lambda kind: isinstance(kind, types.UnicodeType),
    "node": lambda kind: isinstance(kind, NodeType),
    "search": lambda kind: isinstance(kind, Borrowed),
    "counters": lambda kind: isinstance(kind, types.Record),
    "plain": is_plain,
    "tuple": is_tuple,
    "list": is_list,
    "nested": lambda kind: isinstance(kind, types.List) and is_value(kind),
    "dict": is_dict,
    "array": is_array,
    "vector": lambda kind: is_array(kind) and kind.ndim == 1 and kind.dtype == FLOAT,
    "sequence": is_sequence,
    "iterable": lambda kind: (
        is_sequence(kind) or is_dict(kind) or isinstance(kind, OTHER_ITERABLES)
    ),
    "slice": lambda kind: isinstance(kind, types.SliceType),
    "index": _is_index,
    "shape": lambda kind: is_int(kind) or is_tuple(kind, is_int),
    "dtype": lambda kind: isinstance(kind, types.NumberClass),
    "key": is_key,
    "item": is_value,
    "any": is_value,
}


def describe(kind: Type) -> str:
    """A type, as a Python programmer would name it."""
    kind = sure(kind)
    if isinstance(kind, types.List | types.Array):
        return f"{'list' if isinstance(kind, types.List) else 'array'} of {describe(kind.dtype)}"
    if isinstance(kind, types.DictType):
        return f"dict from {describe(kind.key_type)} to {describe(kind.value_type)}"
    if is_tuple(kind):
        return f"tuple of {' and '.join(dict.fromkeys(map(describe, kind))) or 'nothing'}"
    names = {INT: "int", FLOAT: "float", STATE: "a node's state"}
    words = (word for word in ("None", "str", "node", "search", "counters") if KINDS[word](kind))
    return names.get(kind) or next(words, str(kind).partition("(")[0].partition("<")[0])


def promoted(*kinds: Type) -> Type:
    """The type of arithmetic on these, by NumPy 2's rules: an int yields to a small integer."""
    if FLOAT in kinds:
        return FLOAT
    if small := [as_dtype(kind) for kind in kinds if is_small(kind)]:
        return from_dtype(np.result_type(*small))
    return INT if INT in kinds else BOOL


def can_convert(source: Type, target: Type) -> bool:
    """Can a value of one type be held as the other, if a check shows that it keeps its value?"""
    if source == types.none:
        return target == types.none or isinstance(target, types.Optional)
    source, target = sure(source), sure(target)
    if is_tuple(source) and is_tuple(target):
        return len(source) == len(target) and all(map(can_convert, source, target))
    if isinstance(source, types.List | types.Array) and type(source) is type(target):
        return bool(source.dtype == target.dtype)
    return source == target or (is_int(source) and is_number(target))


def hides_small(source: Type, target: Type) -> bool:
    """Would that conversion lose sight of a small integer, whose arithmetic wraps round early?"""
    source, target = sure(source), sure(target)
    if is_tuple(source) and is_tuple(target):
        return any(map(hides_small, source, target))
    return is_small(source) and source != target


def can_compare(a: Type, b: Type) -> bool:
    a, b = sure(a), sure(b)
    if is_tuple(a) and is_tuple(b):
        return all(map(can_compare, a, b))
    if is_number(a) or a == BOOL:
        return is_number(b) or b in (BOOL, types.none)
    return types.none in (a, b) or (a == b and a != types.float32)
