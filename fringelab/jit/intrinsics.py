"""The few operations that compiled code needs and numba lacks."""

import ctypes
import sys
import time
from typing import Any

from llvmlite import binding, ir
from numba.core import cgutils, types
from numba.cpython.unsafe.tuple import tuple_setitem
from numba.extending import intrinsic, lower_builtin, type_callable

from fringelab.jit.forms import compiled_form
from fringelab.jit.polling import POLL_NANOSECONDS, poll

TICKS = 2048  # between looks at the clock
INT64 = ir.IntType(64)

# The C function behind time.perf_counter_ns: it is on every platform, and needs no GIL.
_FILLS_POINTER = sys.version_info >= (3, 13)
_clock = ctypes.pythonapi["PyTime_PerfCounterRaw" if _FILLS_POINTER else "_PyTime_GetPerfCounter"]
binding.add_symbol("fringelab_clock", ctypes.cast(_clock, ctypes.c_void_p).value)


def nanoseconds() -> int:
    return time.perf_counter_ns()


def _emit_clock(builder: Any) -> Any:
    slots = [cgutils.alloca_once(builder, INT64)] if _FILLS_POINTER else []
    kind = ir.FunctionType(ir.IntType(32) if slots else INT64, [slot.type for slot in slots])
    clock = cgutils.get_or_insert_function(builder.module, kind, "fringelab_clock")
    returned = builder.call(clock, slots)
    return builder.load(slots[0]) if slots else returned


type_callable(nanoseconds)(lambda context: lambda: types.int64)
lower_builtin(nanoseconds)(lambda context, builder, signature, arguments: _emit_clock(builder))


def _emit_poll(context: Any, builder: Any) -> None:
    python = context.get_python_api(builder)
    gil = python.gil_ensure()
    module = python.import_module(context.insert_const_string(builder.module, poll.__module__))
    result = cgutils.alloca_once_value(builder, python.get_null_object())
    with builder.if_then(cgutils.is_not_null(builder, module)):
        builder.store(python.call_method(module, "poll"), result)
    python.decref(module)
    python.decref(builder.load(result))
    python.gil_release(gil)
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, builder.load(result))):
        context.call_conv.return_exc(builder)  # pass on what Python raised


def tick() -> None:
    """Compiled code hears no signals, so a loop counts its turns, and polls now and then."""


type_callable(tick)(lambda context: lambda: types.none)


@lower_builtin(tick)
def _tick(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    if not hasattr(builder.function, "ticks"):  # one countdown for all its loops
        builder.function.ticks = cgutils.alloca_once(builder, INT64)
        with builder.goto_entry_block():
            builder.store(INT64(TICKS), builder.function.ticks)
    left = builder.sub(builder.load(builder.function.ticks), INT64(1))
    builder.store(left, builder.function.ticks)
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, left)):
        builder.store(INT64(TICKS), builder.function.ticks)
        # The time of the last poll outlives the call, or a helper's short loops would never poll.
        polled = cgutils.add_global_variable(builder.module, INT64, "polled")
        polled.linkage, polled.initializer, now = "internal", INT64(0), _emit_clock(builder)
        waited = builder.sub(now, builder.load(polled))
        with builder.if_then(builder.icmp_unsigned(">", waited, INT64(POLL_NANOSECONDS))):
            builder.store(now, polled)
            _emit_poll(context, builder)
    return context.get_dummy_value()


def lowest_bit(bits: int) -> int:
    """The position of the lowest bit that is set."""
    return (int(bits) & -int(bits)).bit_length() - 1


type_callable(lowest_bit)(lambda context: lambda bits: types.uint32)


@lower_builtin(lowest_bit, types.Integer)
def _count_trailing_zeros(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    zeros = builder.cttz(arguments[0], cgutils.true_bit)
    return context.cast(builder, zeros, signature.args[0], types.uint32)


@intrinsic
def precedes(typing_context: Any, a: Any, b: Any) -> Any:
    """a < b for tuples of unsigned words: one chain of subtractions, with no branch to miss."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide, numbers = ir.IntType(64 * len(a)), []
        for words in arguments:
            number = wide(0)
            for word in cgutils.unpack_tuple(builder, words):
                number = builder.or_(builder.shl(number, wide(64)), builder.zext(word, wide))
            numbers.append(number)
        return builder.icmp_unsigned("<", *numbers)

    return types.boolean(a, b), generate


def with_item(items: tuple[Any, ...], index: int, item: Any) -> tuple[Any, ...]:
    """The tuple with one item replaced. Compiled code has no other way to fill one in a loop."""
    return (*items[:index], item, *items[index + 1 :])


compiled_form(with_item)(lambda items, index, item: tuple_setitem(items, index, item))
