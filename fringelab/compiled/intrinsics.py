"""The few operations that compiled code needs and numba lacks."""

import ctypes
import sys
import time
from collections.abc import Sequence
from types import CodeType
from typing import Any

from llvmlite import binding, ir
from llvmlite.ir import IRBuilder, Module, Value
from numba.core import cgutils, types
from numba.core.base import BaseContext
from numba.core.types import Type
from numba.core.typing import Context, Signature
from numba.cpython.unsafe.tuple import tuple_setitem
from numba.extending import intrinsic, lower_builtin, type_callable

from fringelab.compiled.failures import lines_of_error
from fringelab.compiled.forms import Intrinsic, compiled_form
from fringelab.core.buckets import lowest_bit
from fringelab.progress import poll

TICKS = 2048  # between looks at the clock
POLL_NANOSECONDS = 20_000_000  # between two polls
BIT, INT64 = ir.IntType(1), ir.IntType(64)

# The C function behind time.perf_counter_ns: it is on every platform, and needs no GIL.
_FILLS_POINTER = sys.version_info >= (3, 13)
_clock = ctypes.pythonapi["PyTime_PerfCounterRaw" if _FILLS_POINTER else "_PyTime_GetPerfCounter"]
binding.add_symbol("fringelab_clock", ctypes.cast(_clock, ctypes.c_void_p).value)


def nanoseconds() -> int:
    return time.perf_counter_ns()


def _emit_clock(builder: IRBuilder) -> Value:
    slots = [cgutils.alloca_once(builder, INT64)] if _FILLS_POINTER else []
    kind = ir.FunctionType(ir.IntType(32) if slots else INT64, [slot.type for slot in slots])
    clock = cgutils.get_or_insert_function(builder.module, kind, "fringelab_clock")
    returned = builder.call(clock, slots)
    return builder.load(slots[0]) if slots else returned


type_callable(nanoseconds)(lambda context: lambda: types.int64)
lower_builtin(nanoseconds)(lambda context, builder, signature, arguments: _emit_clock(builder))


def _poller(context: BaseContext, module: Module) -> Value:
    """A function that polls if it is time to, and says whether Python raised an exception."""
    function = cgutils.get_or_insert_function(module, ir.FunctionType(BIT, []), "fringelab_poll")
    if not function.is_declaration:
        return function
    function.linkage = "internal"
    function.attributes.add("noinline")
    function.attributes.add("cold")
    builder = ir.IRBuilder(function.append_basic_block())
    polled, now = _global(module, "polled", 0), _emit_clock(builder)
    waited = builder.sub(now, builder.load(polled))
    with builder.if_then(builder.icmp_unsigned("<", waited, INT64(POLL_NANOSECONDS))):
        builder.ret(cgutils.false_bit)
    builder.store(now, polled)
    python = context.get_python_api(builder)
    gil = python.gil_ensure()
    polling = python.import_module(context.insert_const_string(module, poll.__module__))
    result = cgutils.alloca_once_value(builder, python.get_null_object())
    with builder.if_then(cgutils.is_not_null(builder, polling)):
        builder.store(python.call_method(polling, "poll"), result)
    python.decref(polling)
    python.decref(builder.load(result))
    python.gil_release(gil)
    builder.ret(cgutils.is_null(builder, builder.load(result)))
    return function


def _global(module: Module, name: str, value: int) -> Value:
    variable = cgutils.add_global_variable(module, INT64, name)
    variable.linkage, variable.initializer = "internal", INT64(value)
    return variable


def tick() -> None:
    """Compiled code hears no signals, so a loop counts its steps, and polls now and then."""


type_callable(tick)(lambda context: lambda: types.none)
lower_builtin(tick)(lambda context, builder, signature, arguments: emit_tick(context, builder))


def emit_tick(
    context: BaseContext, builder: IRBuilder, ticks: int = 1, across_calls: bool = False
) -> Value:
    """A function has one countdown for all its loops, which starts afresh at each call."""
    function = builder.function
    if across_calls:
        function.countdown = _global(builder.module, "countdown", TICKS)
    elif not hasattr(function, "countdown"):
        function.countdown = cgutils.alloca_once(builder, INT64)
        with builder.goto_entry_block():
            builder.store(INT64(TICKS), function.countdown)
    left = builder.sub(builder.load(function.countdown), INT64(ticks))
    builder.store(left, function.countdown)
    with cgutils.if_unlikely(builder, builder.icmp_signed("<=", left, INT64(0))):
        builder.store(INT64(TICKS), function.countdown)
        with cgutils.if_unlikely(builder, builder.call(_poller(context, builder.module), [])):
            context.call_conv.return_exc(builder)  # pass on what Python raised
    return context.get_dummy_value()


def emit_line_of_error(
    context: BaseContext, builder: IRBuilder, code: CodeType, line: Value
) -> None:
    """Note in `lines_of_error` the line at which an error leaves a function."""
    python = context.get_python_api(builder)
    gil = python.gil_ensure()
    with python.err_push():
        lines = INT64(id(lines_of_error)).inttoptr(python.pyobj)  # a user's code is never cached
        number = python.long_from_longlong(line)
        python.object_setattr_string(lines, f"{code.co_name} {code.co_filename}", number)
        python.decref(number)
    python.gil_release(gil)


type_callable(lowest_bit)(lambda context: lambda bits: types.uint32)


@lower_builtin(lowest_bit, types.Integer)
def _count_trailing_zeros(
    context: BaseContext, builder: IRBuilder, signature: Signature, arguments: Sequence[Value]
) -> Value:
    zeros = builder.cttz(arguments[0], cgutils.true_bit)
    return context.cast(builder, zeros, signature.args[0], types.uint32)


@intrinsic
def precedes(typing_context: Context, a: Type, b: Type) -> Intrinsic:
    """a < b for tuples of unsigned words: one chain of subtractions, with no branch to miss."""

    def generate(
        context: BaseContext, builder: IRBuilder, signature: Signature, arguments: Sequence[Value]
    ) -> Value:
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
