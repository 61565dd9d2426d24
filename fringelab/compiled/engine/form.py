"""How a compiled search gets h: from a compiled form, or by calling back into Python."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

from llvmlite.ir import IRBuilder, Value
from numba.core import cgutils, types
from numba.core.base import BaseContext
from numba.core.typing import Context, Signature
from numba.extending import intrinsic

from fringelab.compiled import Type, by_type, compiled_methods
from fringelab.compiled.forms import Intrinsic
from fringelab.core.heuristic import Estimator, checked_estimate
from fringelab.core.space import Cost, Label
from fringelab.errors import entries_of


@compiled_methods
class Form(Protocol):
    """A heuristic as compiled code sees it: a named tuple with this method."""

    def estimate(self, node: Any, goal: Any) -> Cost:
        """h, for the numbers of two nodes."""


class Callback(NamedTuple):
    """The one form of all Python heuristics, so that none needs a compilation of its own."""

    functions: int  # the id of a list, which is kept alive, with a `by_number` for each pair
    pair: int = 0

    def estimate(self, node: Any, goal: Any) -> Cost:
        return _call(self.functions, self.pair, node)


def by_number(h: Estimator, label: Callable[[int], Label], target: Label) -> Callable[[int], Cost]:
    """h as a `Callback` calls it, with the checks that an interpreted search makes."""

    def call_heuristic(number: int) -> Cost:
        node = label(number)
        value = h(node, target)
        if (type(value) is float and value >= 0.0) or (type(value) is int and value >= 0):
            return value
        return checked_estimate(value, node, target)

    return call_heuristic


def came_from_callback(error: BaseException) -> bool:
    return any(entry.tb_frame.f_globals is globals() for entry in entries_of(error))


def for_pair(form: Form, pair: int) -> Form:
    """The form for one search of a batch."""
    return form


@by_type(for_pair)
def _for_pair(form: Type, pair: Type) -> Callable[..., object]:
    if form.instance_class is Callback:
        return lambda form, pair: Callback(form.functions, pair)
    return lambda form, pair: form


@intrinsic
def _call(typing_context: Context, functions: Type, pair: Type, node: Type) -> Intrinsic:
    """float(functions[pair](node)), in a kernel that holds the GIL."""

    def generate(
        context: BaseContext, builder: IRBuilder, signature: Signature, arguments: Sequence[Value]
    ) -> Value:
        python = context.get_python_api(builder)
        function = python.list_getitem(builder.inttoptr(arguments[0], python.pyobj), arguments[1])
        number = python.long_from_ulonglong(arguments[2])
        answer = python.call_function_objargs(function, [number])
        python.decref(number)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, answer)):
            context.call_conv.return_exc(builder)  # pass on what Python raised
        value = python.float_as_double(answer)
        python.decref(answer)
        with cgutils.if_unlikely(builder, python.c_api_error()):  # an int too large for a float
            context.call_conv.return_exc(builder)
        return value

    return types.float64(types.intp, types.intp, types.uint64), generate
