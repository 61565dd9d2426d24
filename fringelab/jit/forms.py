"""Ways to say what numba should compile when it meets one of our functions."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from llvmlite.ir import IRBuilder, Value
from numba.core import types
from numba.core.base import BaseContext
from numba.core.types import Type
from numba.core.typing import Context, Signature
from numba.extending import overload, register_jitable

Function = TypeVar("Function", bound=Callable[..., object])

Intrinsic = tuple[Signature, Callable[..., Value]] | None  # its types, and what writes its code

# The engine allocates nothing, so it can do without reference counts (_nrt), which would cost
# an atomic operation each time that an array is handed to a function.
OPTIONS = {"_nrt": False, "error_model": "numpy"}
INLINED = {**OPTIONS, "forceinline": True, "no_cfunc_wrapper": True}


def both_speeds(function: Function) -> Function:
    """Leave `function` as it is for Python, and let compiled code call it too."""
    register_jitable(**INLINED)(function)
    return function


def by_type(function: Callable[..., object]) -> Callable[[Function], Function]:
    """Register a chooser that, given the arguments' types, says what to compile for `function`."""
    return overload(function, jit_options=INLINED, strict=False)


def compiled_form(function: Callable[..., object]) -> Callable[[Callable[..., object]], Any]:
    """Register what to compile in place of `function`."""
    return lambda form: by_type(function)(lambda *types: form)


def call_type(
    typing_context: Context, function: Callable[..., object], kinds: Iterable[Type]
) -> Signature:
    """The signature with which compiled code calls `function` on these types."""
    kind = typing_context.resolve_value_type(function)
    return kind.get_call_type(typing_context, tuple(kinds), {})


def emit_call(
    context: BaseContext,
    builder: IRBuilder,
    function: Callable[..., object],
    kinds: Iterable[Type],
    arguments: Sequence[Value],
) -> Value:
    kind = context.typing_context.resolve_value_type(function)
    signature = call_type(context.typing_context, function, kinds)
    return context.get_function(kind, signature)(builder, arguments)


def is_integer(kind: Type) -> bool:
    """For a chooser: is this the type of a whole number?"""
    return isinstance(kind, types.Integer | types.Boolean)
