"""Compiling a function's code without its data.

numba freezes every variable that a function reads from outside, so a formula over another table
would be another compilation. Here those variables become one more argument, a tuple. It travels
with the first: the compiled function is called as ``f((first, data), second, ...)``.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from types import CodeType, FunctionType
from typing import Any

import numpy as np
from numba.core import cgutils, ir, ir_utils, types
from numba.extending import intrinsic

from fringelab.errors import is_users
from fringelab.jit import user_code
from fringelab.jit.pipeline import compile_safely


class Separated:
    """A function, with its data taken out.

    Its data are the numbers and arrays in its defaults and in the functions round it, its global
    arrays, and the data of the helpers that it calls. A global number stays in the code, where
    the compiler can make `// WIDTH` a shift.

    Attributes
    ----------
    data : tuple
    code : hashable
        All that compiling it freezes. Functions that share this can share their machine code.
    """

    def __init__(self, function: FunctionType, callers: tuple[FunctionType, ...] = ()) -> None:
        self.function = function
        self.helpers: dict[str, Separated] = {}
        data: dict[str, object] = {}
        code = function.__code__
        for name, value in user_code.variables_of(function).items():
            value = user_code.unwrapped(value)
            is_global = name not in (*code.co_freevars, *code.co_varnames, *code.co_cellvars)
            if is_global and _inner_function_names(code, name):
                continue  # numba may compile that function apart, out of our reach
            if _is_data(value) and (_has_array(value) or not is_global):
                data[name] = _read_only(value)
            elif _is_helper(value) and value not in (*callers, function):
                helper = Separated(value, (*callers, function))
                if helper.data and value.__code__.co_argcount:
                    self.helpers[name], data[name] = helper, helper.data
        self.names, self.data = tuple(data), tuple(data.values())
        helpers = tuple((name, helper.code) for name, helper in self.helpers.items())
        self.code: Hashable = user_code.compile_key(function, self.names), self.names, helpers

    def compile(self) -> Callable[..., Any]:
        """What compiled code calls, with ``(first, data)`` for its first argument."""
        return compile_safely(self.function, self._rewrite)

    def _rewrite(self, state: Any) -> None:
        """In numba's intermediate form, read each of the variables from the first argument."""
        blocks = state.func_ir.blocks
        entry = blocks[min(blocks)]
        packed, data = (entry.scope.make_temp(entry.loc) for _ in range(2))
        compiled = {name: helper.compile() for name, helper in self.helpers.items()}

        def variable(source: Any) -> str | None:
            if isinstance(source, ir.Global | ir.FreeVar):
                return source.name
            if isinstance(source, ir.Arg) and isinstance(state.args[source.index], types.Omitted):
                return source.name
            return None

        def item(owner: Any, index: int, loc: Any) -> Any:
            return ir.Expr.static_getitem(owner, index, None, loc)

        helper_calls = {}  # found first, while each variable still has its definition
        for block in blocks.values():
            for call in block.find_exprs("call"):
                name = variable(ir_utils.guard(ir_utils.get_definition, state.func_ir, call.func))
                if name in compiled and call.args:
                    helper_calls[id(call)] = self.names.index(name)

        for block in blocks.values():
            body = []
            for statement in block.body:
                source, loc = getattr(statement, "value", None), statement.loc
                if not isinstance(statement, ir.Assign):
                    pass
                elif isinstance(source, ir.Arg) and source.index == 0:
                    body.append(ir.Assign(source, packed, loc))
                    body.append(ir.Assign(item(packed, 1, loc), data, loc))
                    statement.value = item(packed, 0, loc)
                elif (name := variable(source)) in compiled:
                    statement.value = ir.Global(name, compiled[name], loc)
                elif name in self.names:
                    statement.value = item(data, self.names.index(name), loc)
                elif id(source) in helper_calls:
                    its_data, first = (block.scope.make_temp(loc) for _ in range(2))
                    pair = ir.Expr.build_tuple([source.args[0], its_data], loc)
                    body.append(ir.Assign(item(data, helper_calls[id(source)], loc), its_data, loc))
                    body.append(ir.Assign(pair, first, loc))
                    source.args = [first, *source.args[1:]]
                body.append(statement)
            block.body = body


def _is_helper(value: object) -> bool:
    return isinstance(value, FunctionType) and is_users(value.__code__.co_filename)


def _inner_function_names(code: CodeType, name: str, is_inner: bool = False) -> bool:
    """Does a function inside this code, other than a list comprehension, name the global?"""
    inside = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return (is_inner and name in code.co_names) or any(
        _inner_function_names(each, name, is_inner or each.co_name != "<listcomp>")
        for each in inside
    )


def _is_data(value: object) -> bool:
    if type(value) is tuple:
        return len(value) > 0 and all(map(_is_data, value))
    if type(value) is np.ndarray or isinstance(value, np.generic):
        return value.dtype.isnative and value.dtype.char in "?bBhHiIlLqQfd"
    return type(value) in (bool, float) or (type(value) is int and abs(value) < 2**63)


def _has_array(value: object) -> bool:
    return any(map(_has_array, value)) if type(value) is tuple else type(value) is np.ndarray


def _read_only(value: object) -> object:
    """Views, which show later changes to the arrays, and which compiled code cannot write to."""
    if type(value) is tuple:
        return tuple(map(_read_only, value))
    if type(value) is np.ndarray:
        value = value.view()
        value.flags.writeable = False
    return value


@intrinsic
def uncounted(typing_context: Any, data: Any) -> Any:
    """The same data, whose arrays count no references. Python keeps them alive, and each count
    would cost an atomic operation."""

    def strip(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        if isinstance(kind, types.Array):
            array = context.make_array(kind)(context, builder, value)
            array.meminfo = cgutils.get_null_value(array.meminfo.type)
            return array._getvalue()
        for index, item in enumerate(kind if isinstance(kind, types.BaseTuple) else ()):
            stripped = strip(context, builder, item, builder.extract_value(value, index))
            value = builder.insert_value(value, stripped, index)
        return value

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return strip(context, builder, data, arguments[0])

    return data(data), generate
