"""Ways to say what numba should compile when it meets one of our functions."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from llvmlite.ir import IRBuilder, Value
from numba.core import compiler, compiler_machinery, typed_passes, types
from numba.core.base import BaseContext
from numba.core.types import Type
from numba.core.typing import Context, Signature
from numba.extending import overload, register_jitable

Function = TypeVar("Function", bound=Callable[..., object])

Intrinsic = tuple[Signature, Callable[..., Value]] | None  # its types, and what writes its code


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class SkipMachineCode(compiler_machinery.FunctionPass):
    """A function that Python cannot call is only ever inlined, and is optimised there. To do that
    for it alone as well, and to make its machine code, would be wasted time."""

    _name = "fringelab_skip_machine_code"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: compiler.StateDict) -> bool:
        if state.flags.no_cpython_wrapper:
            codegen = state.targetctx.codegen()
            library = state.library = codegen.create_library(state.func_id.func_name)
            library._optimize_final_module = lambda: None
            library._finalize_final_module = lambda: setattr(library, "_finalized", True)
            state.targetctx = state.targetctx.subtarget()
            state.targetctx.get_executable = lambda *compiled: [].copy  # any built-in, as its key
        return False


class _InlinedPipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[compiler_machinery.PassManager]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(SkipMachineCode, typed_passes.PreLowerStripPhis)
        passes.finalize()
        return [passes]


# The engine allocates nothing, so it can do without reference counts (_nrt), which would cost
# an atomic operation each time that an array is handed to a function.
OPTIONS = {"_nrt": False, "error_model": "numpy"}
INLINED = {**OPTIONS, "forceinline": True, "no_cfunc_wrapper": True, "no_cpython_wrapper": True}
INLINED["pipeline_class"] = _InlinedPipeline


def inlined(function: Function) -> Function:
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
