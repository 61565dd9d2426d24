"""Compiling a search loop or a formula, which may be anyone's and may have mistakes in it."""

import operator
import os
import re
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

import numba
from numba.core import analysis, compiler, compiler_machinery, errors, ir, ir_utils, types
from numba.core.typed_passes import NopythonTypeInference
from numba.core.untyped_passes import InlineClosureLikes

from fringelab.jit import integers
from fringelab.jit.failures import NotCompilable, not_compilable
from fringelab.jit.intrinsics import tick
from fringelab.jit.kernels import compiling
from fringelab.jit.nodes import NodeType, is_handle
from fringelab.jit.records import EdgesType
from fringelab.jit.user_code import INSTALLED, Wrapper, source_line, unwrapped

_BYTECODE_ERROR = getattr(errors, "UnsupportedBytecodeError", errors.NumbaError)
COMPILER_ERRORS = errors.NumbaError, _BYTECODE_ERROR
ROUNDS = "this would round a real number to a whole one; use floats from the start, or s.infinity"
WRAPS = "compiled, this needs over 64 bits or has a negative power; use floats, as in 2.0 ** n"
HINTS = {  # by a pattern in numba's own message
    "unknown location": "numba cannot type one of its expressions; it often stumbles on `:=`",
    "yield in a closure": "numba has no generator expressions; put this one in square brackets",
    r"^(?!.*(Dict|set\()).*\bState\b": "compiled, node.state is only a key, and no label or index",
}
type_of = numba.typeof
_under_way: list[Any] = []  # the functions that are being compiled, outermost first


def compile_safely(function: Callable[..., Any], rewrite: Any = None) -> Any:
    """`function` for compiled code to call, with the plain functions that it calls in turn.

    Indices, divisors and overflow are checked, and every loop can be stopped with Ctrl-C.
    """
    return numba.njit(
        pipeline_class=type("Pipeline", (_Pipeline,), {"rewrite": staticmethod(rewrite)}),
        _nrt=True, boundscheck=True, error_model="python",
        forceinline=True, no_cfunc_wrapper=True, no_cpython_wrapper=True,
    )(function)  # fmt: skip


def number_returned(compiled: Any, *examples: Any) -> Any:
    """Compile what `compile_safely` gave, for arguments like these, and give its result's type."""
    signature = tuple(map(numba.typeof, examples))
    try:
        compiling(compiled.get_call_template, signature, {})
    except Exception as error:
        raise not_compilable(error, compiled.py_func.__code__) from error
    kind = compiled.nopython_signatures[0].return_type
    if not isinstance(kind, types.Integer | types.Float | types.Boolean):
        code = compiled.py_func.__code__
        raise NotCompilable("it may not return a number", code.co_filename, code.co_firstlineno)
    return kind


class _Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        self.state.rewrite = self.rewrite
        passes.add_pass_after(_CompileHelpers, InlineClosureLikes)
        passes.add_pass_after(_TickInLoops, NopythonTypeInference)
        passes.add_pass_after(_RefuseSilentFaults, NopythonTypeInference)
        passes.add_pass_after(_CompareByIdentity, NopythonTypeInference)
        passes.add_pass_after(_CheckIntegers, NopythonTypeInference)
        passes.finalize()
        return [passes]

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        if function in _under_way:  # too deep a call would end the process
            raise errors.TypingError(f"{function.__name__} calls itself; write it as a loop")
        _under_way.append(function)
        try:
            return super().compile_extra(function)
        except Exception as error:
            raise not_compilable(error, function.__code__) from error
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


def _statements(state: Any, kind: Any) -> list[Any]:
    return [each for block in state.func_ir.blocks.values() for each in block.find_insts(kind)]


@_pass
def _CompileHelpers(state: Any) -> None:
    helpers: dict[Any, Any] = {}
    if state.rewrite:
        state.rewrite(state)
        state.func_ir._definitions = ir_utils.build_definitions(state.func_ir.blocks)
    for assignment in _statements(state, ir.Assign):
        value = unwrapped(ir_utils.guard(_named_value, state, assignment.value))
        value = integers.SPELT_OUT.get(id(value), value)
        if value is getattr:  # numba would remember the first value for ever
            raise errors.TypingError("write `a.b` in place of getattr", assignment.loc)
        if _is_compiled_by_user(value):  # unchecked, and with its globals as they once were
            cause = f"take numba's decorator off {value.__name__}; helpers are compiled for you"
            raise errors.TypingError(cause, assignment.loc)
        if isinstance(value, FunctionType):
            try:
                state.typingctx.resolve_value_type(value)
            except ValueError:  # numba does not know it
                helper = helpers.setdefault(value, compile_safely(value))
                assignment.value = ir.Global(value.__name__, helper, assignment.loc)


def _is_compiled_by_user(value: Any) -> bool:
    code = getattr(getattr(value, "__wrapped__", None), "__code__", None)
    if "pipeline_class" in vars(getattr(value, "_compiler", object)):
        if issubclass(value._compiler.pipeline_class, _Pipeline):
            return False
    is_numbas = type(value).__module__.startswith("numba.")
    return is_numbas and code is not None and not code.co_filename.startswith(INSTALLED)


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
def _CompareByIdentity(state: Any) -> None:
    """numba's `is` gives False for two nodes if either might have been None."""
    equivalent = {operator.is_: operator.eq, operator.is_not: operator.ne}
    for test in (assignment.value for assignment in _statements(state, ir.Assign)):
        if getattr(test, "op", None) == "binop" and test.fn in equivalent:
            kinds = state.calltypes[test].args
            if all(map(is_handle, kinds)):
                test.fn = equivalent[test.fn]
                del state.calltypes[test]
                state.calltypes[test] = state.typingctx.resolve_function_type(test.fn, kinds, {})


@_pass
def _CheckIntegers(state: Any) -> None:
    for step in (assignment.value for assignment in _statements(state, ir.Assign)):
        if getattr(step, "op", None) in ("binop", "inplace_binop"):
            operation = step.fn if step.op == "binop" else step.immutable_fn
            by_one = state.typemap[step.rhs.name] == types.literal(1)
            if by_one and step.fn in (operator.iadd, operator.isub):
                continue  # a counter would take centuries to overflow
            if operation in integers.FAULTS and state.calltypes[step] == integers.WHOLE:
                line = source_line(step.loc.filename, step.loc.line)
                step.fn = step.immutable_fn = integers.checked(operation, f"{WRAPS}\n{line}")
                step.static_lhs = step.static_rhs = ir.UNDEFINED
    state.typingctx.refresh()


@_pass
def _RefuseSilentFaults(state: Any) -> None:
    for assignment in _statements(state, ir.Assign):
        name, value = assignment.target.unversioned_name, assignment.value
        joins = name.isidentifier() and getattr(value, "op", None) == "phi"
        if joins and ir.UNDEFINED in value.incoming_values:
            cause = f"`{name}` may be used before it has a value; give it one first, such as None"
            raise errors.TypingError(cause, assignment.loc)
    for store in _statements(state, ir.SetAttr | ir.SetItem | ir.StaticSetItem):
        held, stored = state.typemap[store.target.name], state.typemap[store.value.name]
        if isinstance(held, NodeType | types.List) and isinstance(stored, types.Float):
            item = held.dtype if isinstance(held, types.List) else held.record.typeof(store.attr)
            if isinstance(item, types.Integer):
                raise errors.TypingError(ROUNDS, store.loc)


def explain(error: Exception, function: Callable[..., Any]) -> str:
    """Of the pages that numba writes, the cause and the user's line, which may be a helper's."""
    text, code = re.sub(r"\x1b\[\d+m", "", str(error)), function.__code__
    places = re.findall(r'(?:File "|Raised from )(.+?)(?:", line | \()(\d+)', text)
    places = [(file if file[0] == "<" else os.path.abspath(file), int(n)) for file, n in places]
    own = [place for place in places if not place[0].startswith((*INSTALLED, "<string>"))]
    file, line = own[0] if own else (code.co_filename, code.co_firstlineno)
    skipped = "Failed in nopython", "Internal error", "During:", "- Resolution failure"
    lines = [line for line in map(str.strip, text.splitlines()) if not line.startswith(skipped)]
    cause = " ".join([*filter(None, lines)][:2]).partition(' File "')[0]
    cause = re.sub(r"Function\(<(?:built-in )?(?:function|class) '?([\w.]+).*?>\)", r"\1", cause)
    cause = re.sub(r"(?<=Node)\[.*?\]| Raised from .*| from '.*'(?=>)| During:.*|>>> ", "", cause)
    cause = re.sub(r" found for signature: \w+\(CompiledSearch.*", " for these arguments", cause)
    cause = next((hint for sign, hint in HINTS.items() if re.search(sign, cause)), cause[:200])
    return f"{function.__name__} cannot be compiled: {cause}\n{source_line(file, line)}"
