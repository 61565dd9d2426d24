"""Compiling a search loop or a formula, which may be anyone's and may have mistakes in it."""

import dis
import functools
import hashlib
import linecache
import os
import re
import site
import sysconfig
from collections.abc import Callable, Hashable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import compiler, compiler_machinery, errors, ir, ir_utils, types
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.typed_passes import NopythonTypeInference
from numba.core.untyped_passes import IRProcessing

from fringelab.jit.intrinsics import tick
from fringelab.jit.kernels import PACKAGE, compiling
from fringelab.jit.records import EdgesType, NodeType

_BYTECODE_ERROR = getattr(errors, "UnsupportedBytecodeError", errors.NumbaError)
COMPILER_ERRORS = errors.NumbaError, _BYTECODE_ERROR, NotImplementedError
_OUR_FOLDER = f"{PACKAGE}{os.sep}"
_LIBRARIES = (sysconfig.get_path("stdlib"), *site.getsitepackages())
_under_way: list[Any] = []  # the functions that are being compiled, outermost first


class Wrapper:
    """Holds a user's function, and stands for it wherever compiled code names it."""

    __wrapped__: Any

    def __init__(self, function: Any) -> None:
        functools.update_wrapper(self, function, updated=())  # type: ignore[arg-type]
        self._import = function.__globals__.get("__spec__")

    def follow_reload(self) -> None:
        """IPython's autoreload updates a function that was imported by name, but no wrapper."""
        module = self.__wrapped__.__globals__
        if module.get("__spec__") is not self._import:
            newer = module.get(self.__wrapped__.__qualname__)
            if type(newer) is type(self):
                vars(self).update(vars(newer))


def compile_safely(function: Callable[..., Any]) -> Any:
    """`function` for compiled code to call, with the plain functions that it calls in turn.

    Indices and divisors are checked, and every loop can be stopped with Ctrl-C.
    """
    return numba.njit(
        pipeline_class=_Pipeline, _nrt=True, boundscheck=True, error_model="python",
        forceinline=True, no_cfunc_wrapper=True, no_cpython_wrapper=True,
    )(function)  # fmt: skip


def type_of(value: Any) -> Any:
    return numba.typeof(value)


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


def _statements(state: Any, kind: type) -> Iterator[Any]:
    for block in state.func_ir.blocks.values():
        yield from block.find_insts(kind)


@_pass
def _CompileHelpers(state: Any) -> None:
    helpers: dict[Any, Any] = {}
    for assignment in _statements(state, ir.Assign):
        value = _unwrapped(ir_utils.guard(_named_value, state, assignment.value))
        if isinstance(value, FunctionType):
            try:
                state.typingctx.resolve_value_type(value)
            except ValueError:  # numba does not know it
                helper = helpers.setdefault(value, compile_safely(value))
                assignment.value = ir.Global(value.__name__, helper, assignment.loc)


def _named_value(state: Any, expression: Any) -> Any:
    """What a global stands for, or an attribute of a module."""
    if getattr(expression, "op", None) == "getattr":
        owner = _named_value(state, ir_utils.get_definition(state.func_ir, expression.value))
        return getattr(owner, expression.attr, None) if isinstance(owner, ModuleType) else None
    return expression.value if isinstance(expression, ir.Global | ir.FreeVar) else None


def _unwrapped(value: Any) -> Any:
    if not isinstance(value, Wrapper):
        return value
    value.follow_reload()
    return value.__wrapped__


@_pass
def _TickInLoops(state: Any) -> None:
    blocks = state.func_ir.blocks
    for block in (blocks[header] for header in compute_cfg_from_blocks(blocks).loops()):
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


def is_ours(code: CodeType) -> bool:
    """Is it the package's own code, which cannot change without a change in `SOURCE_DIGEST`?"""
    return code.co_filename.startswith(_OUR_FOLDER)


class _Unprinted(int):
    """An address, which stays out of a snapshot's text since it differs between processes."""

    def __repr__(self) -> str:
        return ""


def snapshot(value: Any, names: tuple[str, ...] = (), within: tuple[Any, ...] = ()) -> Any:
    """All that compiling a function freezes: its code, and the values that it names, as of now."""
    value = _unwrapped(value)
    if isinstance(value, FunctionType):
        if (
            value.__code__.co_filename.startswith((_OUR_FOLDER, *_LIBRARIES))
            and not value.__closure__
        ):
            return value.__module__, value.__qualname__, _Unprinted(id(value))
    if any(value is outer for outer in within):
        return None
    within = (*within, value)
    if isinstance(value, FunctionType):
        names, own = _names(value.__code__)
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        named = (*map(value.__globals__.get, own), *cells, value.__defaults__)
        return snapshot((value.__code__, named), names, within)
    if isinstance(value, CodeType):
        return snapshot((value.co_code, value.co_consts, value.co_names))
    if isinstance(value, ModuleType):
        return value.__name__, snapshot(tuple(map(vars(value).get, names)), names, within)
    if isinstance(value, tuple):
        return type(value), *(snapshot(item, names, within) for item in value)
    if isinstance(value, np.ndarray):
        # numba copies a small, dense array into the code, but reads any other where it lies.
        copied = value.nbytes <= 10**6 and value.flags.forc
        place = _Unprinted(0 if copied else hash((value.ctypes.data, value.strides)))
        return value.shape, value.dtype, hashlib.sha256(value.tobytes()).digest(), place
    return type(value), value if isinstance(value, Hashable) else repr(value)


@functools.cache
def _names(code: CodeType) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """All the names in the code, those of attributes too; and the globals among them."""
    own = tuple(step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    inner = [_names(each) for each in code.co_consts if isinstance(each, CodeType)]
    return sum((each[0] for each in inner), code.co_names), sum((each[1] for each in inner), own)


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


def source_line(file: str, number: int) -> str:
    return f"  line {number}: {linecache.getline(file, number).strip()}"
