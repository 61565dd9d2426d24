"""What lets one plain Python function run both interpreted and compiled by numba."""

import ctypes
import hashlib
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import numba
from llvmlite import binding, ir
from numba.core import cgutils, types
from numba.extending import intrinsic, overload, register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# The loops allocate nothing, so they can do without reference counts (_nrt), which would
# cost an atomic operation each time that an array is handed to a helper.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_INLINED = {**_OPTIONS, "forceinline": True, "no_cfunc_wrapper": True}

this_thread = threading.local()


def seconds_compiling() -> float:
    """How long this thread has waited for the compiler so far."""
    return getattr(this_thread, "compiling", 0.0)


def both_speeds(function: Function) -> Function:
    """Leave `function` as it is for Python, and let compiled code call it too."""
    register_jitable(**_INLINED)(function)
    return function


def compiled_form(function: Callable[..., Any]) -> Callable[[Function], Function]:
    """Register a chooser that, given argument types, returns what to compile for `function`."""
    return overload(function, jit_options=_INLINED, strict=False)


def _source_digest() -> str:
    package = Path(__file__).parent
    files = [Path(__file__)]
    for folder in ("spaces", "heuristics", "engine", "search"):
        files += sorted((package / folder).glob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]


SOURCE_DIGEST = _source_digest()  # now, since the files may be edited while this code runs


def entry_point(function: Callable[..., Any], name: str) -> Callable[..., Any]:
    """Compile `function` on its first call, to run without the GIL, and cache it on disk.

    numba's cache notices edits to `function`'s own file only, so the cache entry is named
    after every file that a loop draws on. Giving each signature its own `name` also keeps
    processes that compile at the same time out of each other's cache index.
    """
    function.__qualname__ = f"{name}_{SOURCE_DIGEST}"
    unedited = _source_digest() == SOURCE_DIGEST  # or the name may not fit what was imported
    try:
        compiled = numba.njit(cache=unedited, nogil=True, **_OPTIONS)(function)
    except RuntimeError:  # neither the package's folder nor the user's cache is writable
        compiled = numba.njit(nogil=True, **_OPTIONS)(function)

    def call(*arguments: Any) -> Any:
        if not compiled.overloads:  # on another thread, since LLVM's callbacks swallow Ctrl-C
            started, signature = time.perf_counter(), tuple(map(numba.typeof, arguments))
            ThreadPoolExecutor(1).submit(compiled.compile, signature).result()
            this_thread.compiling = seconds_compiling() + time.perf_counter() - started
        return compiled(*arguments)

    return call


# The C function behind time.perf_counter_ns: it is on every platform, and needs no GIL.
_CLOCK_FILLS_POINTER = sys.version_info >= (3, 13)
_clock = ctypes.pythonapi[
    "PyTime_PerfCounterRaw" if _CLOCK_FILLS_POINTER else "_PyTime_GetPerfCounter"
]
binding.add_symbol("fringelab_clock", ctypes.cast(_clock, ctypes.c_void_p).value)


@intrinsic
def nanoseconds(typing_context: Any) -> Any:
    """`time.perf_counter_ns()` for compiled code."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        int64 = ir.IntType(64)
        if not _CLOCK_FILLS_POINTER:
            kind = ir.FunctionType(int64, [])
            clock = cgutils.get_or_insert_function(builder.module, kind, "fringelab_clock")
            return builder.call(clock, [])
        kind = ir.FunctionType(ir.IntType(32), [int64.as_pointer()])
        clock = cgutils.get_or_insert_function(builder.module, kind, "fringelab_clock")
        result = cgutils.alloca_once(builder, int64)
        builder.call(clock, [result])
        return builder.load(result)

    return types.int64(), generate


def poll() -> None:
    """Give Ctrl-C its chance. Signals reach the main thread alone, so a worker sets a hook."""
    if hook := getattr(this_thread, "on_poll", None):
        hook()


@intrinsic
def _call_poll(typing_context: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        gil = python.gil_ensure()
        module = python.import_module(context.insert_const_string(builder.module, __name__))
        result = cgutils.alloca_once_value(builder, python.get_null_object())
        with builder.if_then(cgutils.is_not_null(builder, module)):
            builder.store(python.call_method(module, "poll"), result)
        python.decref(module)
        python.decref(builder.load(result))
        python.gil_release(gil)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, builder.load(result))):
            context.call_conv.return_exc(builder)  # pass on what Python raised
        return context.get_dummy_value()

    return types.none(), generate


@compiled_form(poll)
def _poll() -> Any:
    return lambda: _call_poll()


def lowest_bit(bits: int) -> int:
    """The position of the lowest bit that is set."""
    return (bits & -bits).bit_length() - 1


@intrinsic
def _count_trailing_zeros(typing_context: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return bits(bits), generate


@compiled_form(lowest_bit)
def _lowest_bit(bits: Any) -> Any:
    return lambda bits: _count_trailing_zeros(bits)
