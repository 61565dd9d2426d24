"""Compiling a search loop or a formula, which may be anyone's and may have mistakes in it."""

import re
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

import numba
from numba.core import analysis, compiler, compiler_machinery, errors, ir, ir_utils, types
from numba.core.typed_passes import NopythonTypeInference
from numba.core.untyped_passes import IRProcessing

from fringelab.jit.intrinsics import tick
from fringelab.jit.kernels import compiling
from fringelab.jit.records import EdgesType, NodeType
from fringelab.jit.user_code import Wrapper, source_line, unwrapped

_BYTECODE_ERROR = getattr(errors, "UnsupportedBytecodeError", errors.NumbaError)
COMPILER_ERRORS = errors.NumbaError, _BYTECODE_ERROR, NotImplementedError
type_of = numba.typeof
_under_way: list[Any] = []  # the functions that are being compiled, outermost first


def compile_safely(function: Callable[..., Any]) -> Any:
    """`function` for compiled code to call, with the plain functions that it calls in turn.

    Indices and divisors are checked, and every loop can be stopped with Ctrl-C.
    """
    return numba.njit(
        pipeline_class=_Pipeline, _nrt=True, boundscheck=True, error_model="python",
        forceinline=True, no_cfunc_wrapper=True, no_cpython_wrapper=True,
    )(function)  # fmt: skip


def number_returned(compiled: Any, *examples: Any) -> Any:
    """Compile what `compile_safely` gave, for arguments like these, and give its result's type."""
    signature = tuple(map(numba.typeof, examples))
    try:
        compiling(compiled.compile, signature)
    except COMPILER_ERRORS as error:
        raise TypeError(explain(error, compiled.py_func)) from None
    kind = compiled.overloads[signature].signature.return_type
    if not isinstance(kind, types.Integer | types.Float | types.Boolean):
        raise TypeError(f"{compiled.__name__} must always return a number, not {kind}")
    return kind


class _Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_CompileHelpers, IRProcessing)
        passes.add_pass_after(_TickInLoops, NopythonTypeInference)
        passes.add_pass_after(_RefuseSilentFaults, NopythonTypeInference)
        passes.finalize()
        return [passes]

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        if function in _under_way:  # too deep a call would end the process
            raise errors.TypingError(f"{function.__name__} calls itself; write it as a loop")
        _under_way.append(function)
        try:
            return super().compile_extra(function)
        finally:
            _under_way.pop()


def _pass(change: Callable[[Any], None]) -> Any:
    class Pass(compiler_machinery.FunctionPass):
        _name = f"fringelab{change.__name__}"

        def __init__(self) -> None:
            super().__init__()

        def run_pass(self, state: Any) -> bool:
            change(state)
            state.func_ir._definitions = ir_utils.build_definitions(state.func_ir.blocks)
            return True

    return compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)(Pass)


def _statements(state: Any, kind: type) -> list[Any]:
    return [each for block in state.func_ir.blocks.values() for each in block.find_insts(kind)]


@_pass
def _CompileHelpers(state: Any) -> None:
    helpers: dict[Any, Any] = {}
    for assignment in _statements(state, ir.Assign):
        value = unwrapped(ir_utils.guard(_named_value, state, assignment.value))
        if isinstance(value, FunctionType):
            try:
                state.typingctx.resolve_value_type(value)
            except ValueError:  # numba does not know it
                helper = helpers.setdefault(value, compile_safely(value))
                assignment.value = ir.Global(value.__name__, helper, assignment.loc)


def _named_value(state: Any, expression: Any) -> Any:
    """What a global stands for, or an attribute of a module or an algorithm."""
    if getattr(expression, "op", None) == "getattr":
        owner = _named_value(state, ir_utils.get_definition(state.func_ir, expression.value))
        is_known = isinstance(owner, ModuleType | Wrapper)
        return getattr(owner, expression.attr, None) if is_known else None
    return expression.value if isinstance(expression, ir.Global | ir.FreeVar) else None


@_pass
def _TickInLoops(state: Any) -> None:
    blocks = state.func_ir.blocks
    for block in (blocks[header] for header in analysis.compute_cfg_from_blocks(blocks).loops()):
        over = [state.typemap[step.value.name] for step in block.find_exprs("iternext")]
        if any(isinstance(kind, EdgesType) for kind in over):  # these always run out
            continue
        function, result = (block.scope.make_temp(block.loc) for _ in range(2))
        call = ir.Expr.call(function, (), (), block.loc)
        state.typemap[function.name] = kind = state.typingctx.resolve_value_type(tick)
        state.typemap[result.name] = types.none
        state.calltypes[call] = kind.get_call_type(state.typingctx, (), {})
        for value, target in (ir.Global("tick", tick, block.loc), function), (call, result):
            block.insert_before_terminator(ir.Assign(value, target, block.loc))


@_pass
def _RefuseSilentFaults(state: Any) -> None:
    for assignment in _statements(state, ir.Assign):
        name, value = assignment.target.unversioned_name, assignment.value
        joins = name.isidentifier() and getattr(value, "op", None) == "phi"
        if joins and ir.UNDEFINED in value.incoming_values:
            cause = f"`{name}` may be used before it has a value; give it one first, such as None"
            raise errors.TypingError(cause, assignment.loc)
    for store in _statements(state, ir.SetAttr):
        node, value = state.typemap[store.target.name], state.typemap[store.value.name]
        if isinstance(node, NodeType) and isinstance(value, types.Float):
            if isinstance(node.record.typeof(store.attr), types.Integer):
                cause = f"{store.attr} is a whole number in this search, and this would round it"
                raise errors.TypingError(cause, store.loc)


def explain(error: Exception, function: Callable[..., Any]) -> str:
    """Of the pages that numba writes, the user's line and the cause."""
    text = re.sub(r"\x1b\[\d+m", "", str(error))
    places = re.findall(r'(?:File "|Raised from )(.+?)(?:", line | \()(\d+)', text)
    own = function.__code__.co_filename
    numbers = [int(line) for file, line in places if file.endswith(own.rpartition("/")[2])]
    lines = [line.strip() for line in text.splitlines()]
    skipped = ("Failed in nopython", "Internal error", "During:")
    cause = next((line for line in lines if line and not line.startswith(skipped)), "")
    cause = re.sub(r"Function\(<(?:built-in )?(?:function|class) '?([\w.]+).*?>\)", r"\1", cause)
    cause = re.sub(r"Node\[.*?\]", "Node", cause).removesuffix(" found for signature:")
    cause = re.sub(r" Raised from .*| from '.*'(?=>)", "", cause)
    if "unknown location" in cause:
        cause = "numba cannot type one of its expressions; it often stumbles on `:=`"
    where = source_line(own, numbers[0] if numbers else function.__code__.co_firstlineno)
    return f"{function.__name__} cannot be compiled: {cause[:200]}\n{where}"
