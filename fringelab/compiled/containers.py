"""What compiled code adds to numba's tuples, lists, dicts and arrays.

A function of numba's that raises keeps hold of its arguments for ever. So each such error is
foreseen here, and raised in the user's own function, which frees what it holds.
"""

import operator
from collections.abc import Hashable

import numpy as np
from llvmlite import ir
from llvmlite.ir import Value
from numba.core import cgutils, types
from numba.core.types import Type
from numba.cpython.listobj import ListInstance
from numba.extending import register_jitable
from numba.typed.dictobject import Status

from fringelab import ram
from fringelab.compiled.kinds import FLOAT, INT, is_tuple
from fringelab.compiled.scalars import DOUBLE, INT64, Emitter, Operand, exactly, is_same_item
from fringelab.core.memory import GrowthError


def _key(code: Emitter, table: Operand, key: Operand) -> Operand:
    return Operand(table.kind.key_type, exactly(code, key, table.kind.key_type))


@register_jitable
def _get(table: dict[Hashable, object], key: Hashable) -> object:
    return table.get(key)


def look_up(code: Emitter, name: str, kind: Type, table: Operand, key: Operand) -> Value:
    found = code.call(_get, table, _key(code, table, key))
    value = Operand(types.Optional(table.kind.value_type), found)
    code.fail_if(code.is_none(value), "the dict has no such key", KeyError)
    return code.cast(value, kind)


def require_key(code: Emitter, table: Operand, key: Operand) -> None:
    look_up(code, "", table.kind.value_type, table, key)


def contains(code: Emitter, name: str, kind: Type, container: Operand, item: Operand) -> Value:
    builder = code.builder
    if isinstance(container.kind, types.DictType):
        found = code.call(_get, container, _key(code, container, item))
        return builder.not_(code.is_none(Operand(types.Optional(container.kind.value_type), found)))
    return builder.icmp_signed(">=", _first_place(code, container, item), INT64(0))


def index(code: Emitter, name: str, kind: Type, container: Operand, item: Operand) -> Value:
    place = _first_place(code, container, item)
    is_missing = code.builder.icmp_signed("<", place, INT64(0))
    code.fail_if(is_missing, "the value is not there", ValueError)
    return place


def _first_place(code: Emitter, container: Operand, item: Operand) -> Value:
    """Of the item in a tuple or a list, or -1. In a tuple, it takes no branch to find."""
    builder, place = code.builder, INT64(-1)
    if is_tuple(container.kind):
        for number, each in reversed(list(enumerate(code.items(container)))):
            place = builder.select(is_same_item(code, each, item), INT64(number), place)
        return place
    result = cgutils.alloca_once_value(builder, place)
    items = ListInstance(code.context, builder, *container)
    with cgutils.for_range(builder, items.size) as loop:
        each = Operand(container.kind.dtype, items.getitem(loop.index))
        with builder.if_then(is_same_item(code, each, item)):
            builder.store(loop.index, result)
            loop.do_break()
    return builder.load(result)


def require_length(code: Emitter, items: Operand, length: Value) -> None:
    is_wrong = code.builder.icmp_signed("!=", code.call(len, items), length)
    code.fail_if(is_wrong, "the number of values is wrong", ValueError)


def require_unchanged(code: Emitter, iterator: Operand) -> None:
    """For an iterator over a dict that has stopped. numba stops in silence if the dict changed."""
    builder, pointer = code.builder, cgutils.voidptr_t
    kind = ir.FunctionType(cgutils.int32_t, [pointer, pointer.as_pointer(), pointer.as_pointer()])
    step = cgutils.get_or_insert_function(builder.module, kind, "numba_dict_iter_next")
    state = code.context.make_helper(builder, *iterator).state
    unused = cgutils.alloca_once(builder, pointer)
    status = builder.call(step, [state, unused, unused])
    changed = builder.icmp_signed("==", status, status.type(int(Status.ERR_DICT_MUTATED)))
    code.fail_if(changed, "the dict changed size during the loop", RuntimeError)


def _require_room(code: Emitter, item: Type, *factors: Value) -> None:
    """The guard on memory cannot act in the middle of one operation."""
    size = DOUBLE(code.context.get_abi_sizeof(code.context.get_data_type(item)))
    for factor in factors:
        size = code.builder.fmul(size, code.cast(Operand(INT, factor), FLOAT))
    is_too_large = code.builder.fcmp_ordered(">", size, DOUBLE(ram.DEFAULT_BUDGET))
    code.fail_if(is_too_large, str(GrowthError()), MemoryError)


def join_lists(code: Emitter, name: str, kind: Type, a: Operand, b: Operand) -> Value:
    _require_room(code, kind.dtype, code.builder.add(code.call(len, a), code.call(len, b)))
    return code.call(operator.iadd if name == "+=" else operator.add, a, b)


def repeat_list(code: Emitter, name: str, kind: Type, items: Operand, times: Operand) -> Value:
    count = exactly(code, times, INT)
    _require_room(code, kind.dtype, code.call(len, items), count)
    return code.call(operator.mul, items, Operand(INT, count))


def array_type(name: str, shape: Type, dtype: Type = None) -> Type:
    dimensions = len(shape) if is_tuple(shape) else 1
    return types.Array(dtype.instance_type if dtype else FLOAT, dimensions, "C")


def zeros(code: Emitter, name: str, kind: Type, shape: Operand, *dtype: Operand) -> Value:
    sides = code.items(shape) if is_tuple(shape.kind) else [shape]
    lengths = [exactly(code, side, INT) for side in sides]
    _require_room(code, kind.dtype, *lengths)
    whole = Operand(
        types.UniTuple(INT, kind.ndim), cgutils.pack_array(code.builder, lengths, INT64)
    )
    return code.call(np.zeros, whole, *dtype)


def array_of(code: Emitter, name: str, kind: Type, items: Operand) -> Value:
    is_empty = cgutils.is_null(code.builder, code.call(len, items))
    code.fail_if(is_empty, "an array of no items has floats, whatever was meant")
    return code.call(np.array, items)


def subtract_vectors(code: Emitter, name: str, kind: Type, a: Operand, b: Operand) -> Value:
    require_length(code, a, code.call(len, b))
    return code.call(operator.sub, a, b)
