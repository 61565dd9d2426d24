"""Compiling a search loop, a formula or a space's rules, which may be anyone's.

The result does what Python would do, or raises. Code that is not on the list of `operations` is
refused with a `NotCompilable`.
"""

import functools
import inspect
from collections.abc import Callable
from types import FunctionType, NoneType
from typing import NamedTuple, TypeVar

import numba
import numpy as np
from numba.core import compiler, compiler_machinery, errors, ir, ir_utils, types
from numba.core import typed_passes as typed
from numba.core import untyped_passes as untyped
from numba.core.compiler import StateDict
from numba.core.registry import CPUDispatcher
from numba.core.types import Type
from numba.core.typing import Context
from numba.extending import _Intrinsic, overload, overload_method

from fringelab.compiled import checks, plain, rewriting
from fringelab.compiled.failures import NotCompilable, not_compilable
from fringelab.compiled.forms import INLINED, SkipMachineCode
from fringelab.compiled.kernels import compiling
from fringelab.compiled.lowering import CheckedLower
from fringelab.compiled.translation import translate
from fringelab.errors import OURS, runs_users_code

Class = TypeVar("Class", bound=type)

type_of = numba.typeof
_under_way: list[
    Callable[..., object]
] = []  # the functions that are being compiled, outermost first


class _Settings(NamedTuple):
    rewrite: Callable[[StateDict], None] | None = None
    is_method: bool = False  # the engine calls it from loops of its own, which do not poll


def _options(settings: _Settings) -> dict[str, object]:
    pipeline = type("Pipeline", (_Pipeline,), {"settings": settings})
    return INLINED | {
        "pipeline_class": pipeline,
        "_nrt": True,
        "boundscheck": True,
        "error_model": "python",
    }


def compile_safely(
    function: Callable[..., object], rewrite: Callable[[StateDict], None] | None = None
) -> CPUDispatcher:
    """`function` for compiled code to call, with the plain functions that it calls in turn.

    `rewrite(state)` may change its code once local functions are pasted in, before the check.
    """
    return numba.njit(**_options(_Settings(rewrite)))(function)


_compile_once = functools.cache(compile_safely)


def number_returned(compiled: CPUDispatcher, *examples: object) -> Type:
    """Compile what `compile_safely` gave, for arguments like these, and give its result's type."""
    code = compiled.py_func.__code__
    try:
        signature = tuple(map(numba.typeof, examples))
        compiling(compiled.get_call_template, signature, {})
    except Exception as error:
        raise not_compilable(error, code) from error
    kind = compiled.nopython_signatures[0].return_type
    if not isinstance(kind, types.Integer | types.Float | types.Boolean):
        raise NotCompilable("it may not return a number", code.co_filename, code.co_firstlineno)
    return kind


def compiled_methods(protocol: Class) -> Class:
    """Let compiled code call a protocol's methods on any named tuple that has them.

    A method from outside the package is checked as any user's code is.
    """
    for name in (name for name in vars(protocol) if not name.startswith("_")):
        checks.PROTOCOL_METHODS.add(name)
        ours, others = _chooser(protocol, name, True), _chooser(protocol, name, False)
        overload_method(types.BaseNamedTuple, name, jit_options=INLINED, strict=False)(ours)
        overload(ours, jit_options=_options(_Settings(is_method=True)), strict=False)(others)
    return protocol


def _chooser(protocol: type, name: str, ours: bool) -> Callable[..., object]:
    def choose(self: Type, *arguments: Type) -> Callable[..., object] | None:
        method = getattr(self.instance_class, name, None)
        is_ours = isinstance(method, FunctionType) and method.__code__.co_filename.startswith(OURS)
        return method if is_ours == ours else None

    choose.__signature__ = inspect.signature(getattr(protocol, name))  # type: ignore[attr-defined]
    return choose


class _Pipeline(compiler.CompilerBase):
    settings: _Settings

    def define_pipelines(self) -> list[compiler_machinery.PassManager]:
        self.state.settings = self.settings
        passes = compiler_machinery.PassManager("checked")
        for each in (
            _Translate,
            untyped.FixupArgs,
            _PasteCalls,
            untyped.GenericRewrites,
            untyped.ReconstructSSA,
            untyped.DeadBranchPrune,
            _CallListed,
            _TypeAndCheck,
            typed.PreLowerStripPhis,
            SkipMachineCode,
            typed.IRLegalization,
            typed.AnnotateTypes,
            _Lower,
            typed.NoPythonBackend,
        ):
            passes.add_pass(each)
        passes.finalize()
        return [passes]

    def compile_extra(self, function: Callable[..., object]) -> compiler.CompileResult:
        _under_way.append(function)
        try:
            return super().compile_extra(function)
        except Exception as error:
            raise self._at_own_line(not_compilable(error, function.__code__)) from error
        finally:
            _under_way.pop()

    def _at_own_line(self, error: NotCompilable) -> NotCompilable:
        """A fault that shows in a helper of ours lies where this function calls it."""
        if error.file.startswith(OURS) and self.state.func_ir:
            for assignment in rewriting.assignments(self.state.func_ir):
                helper: CPUDispatcher = rewriting.named_value(self.state.func_ir, assignment.value)
                if _is_checked(helper) and helper.py_func.__code__.co_filename == error.file:
                    return rewriting.refusal(error.cause, assignment)
        return error


def _is_checked(value: CPUDispatcher) -> bool:
    is_compiled = isinstance(value, CPUDispatcher)
    return is_compiled and issubclass(value._compiler.pipeline_class, _Pipeline)


def _pass(change: Callable[[StateDict], None]) -> type:
    class Pass(compiler_machinery.FunctionPass):
        _name = f"fringelab{change.__name__}"

        def __init__(self) -> None:
            super().__init__()

        def run_pass(self, state: StateDict) -> bool:
            change(state)
            state.func_ir._definitions = ir_utils.build_definitions(state.func_ir.blocks)
            return True

    return compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)(Pass)


@_pass
def _Translate(state: StateDict) -> None:
    state.func_ir = translate(state.func_id.func)


@_pass
def _PasteCalls(state: StateDict) -> None:
    rewriting.paste_calls(state.func_ir)
    if state.settings.rewrite:
        state.settings.rewrite(state)


@_pass
def _CallListed(state: StateDict) -> None:
    helper = functools.cache(compile_safely)

    def resolve(value: object) -> object:
        if _is_data(value) or _is_checked(value) or _is_step(value, state.typingctx):
            return value
        if not isinstance(value, FunctionType):
            return ir.UNDEFINED
        if value in _under_way:
            return rewriting.RECURSIVE
        if value.__module__ == plain.__name__:
            return _compile_once(value)
        packages = {str(f.__module__).partition(".")[0] for f in (value, state.func_id.func)}
        file = value.__code__.co_filename
        is_helper = runs_users_code(value) or file.startswith(OURS) or len(packages) == 1
        return helper(value) if is_helper else ir.UNDEFINED

    rewriting.call_listed(state.func_ir, resolve)
    checks.check_syntax(state.func_ir)


def _is_data(value: object) -> bool:
    """Is it a global that compiled code may read? Lists and dicts change too easily."""
    if isinstance(value, tuple):
        return all(map(_is_data, value))
    if isinstance(value, type):
        return issubclass(value, np.number | np.bool_)
    is_array = type(value) in (np.ndarray, np.memmap)
    return (
        is_array
        or type(value) in (int, float, bool, str, NoneType)
        or isinstance(value, np.generic)
    )


def _is_step(value: object, typing_context: Context) -> bool:
    """Is it a function of the package's that has a compiled form?"""
    function = value._defn if isinstance(value, _Intrinsic) else value
    if not isinstance(function, FunctionType) or not function.__code__.co_filename.startswith(OURS):
        return False
    try:
        typing_context.resolve_value_type(value)
    except ValueError:
        return False
    return True


@_pass
def _TypeAndCheck(state: StateDict) -> None:
    try:
        typed.NopythonTypeInference().run_pass(state)
    except errors.NumbaError:  # the types that can be found may show a plainer cause
        typed.PartialTypeInference().run_pass(state)
        checks.TypedFunction(state.func_ir, state.typemap).check_operations()
        raise
    function = checks.TypedFunction(state.func_ir, state.typemap)
    function.check_operations()
    possible = function.possible_types(is_helper=len(_under_way) > 1)
    function.check_conversions(possible)
    ends = [block.terminator for block in state.func_ir.blocks.values()]
    returned = [possible[end.value.name] for end in ends if isinstance(end, ir.Return)]
    state.metadata["returns"] = set().union(*returned)
    state.metadata["possible types"] = possible
    state.metadata["polls on entry"] = state.settings.is_method


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _Lower(typed.NativeLowering):
    _name = "fringelab_lowering"
    lowering_class = CheckedLower
