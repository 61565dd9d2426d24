"""Arithmetic that raises where 64 bits would give another result than Python's ints do."""

import operator
from typing import Any

from numba.core import cgutils, types
from numba.extending import intrinsic

WHOLE = types.int64(types.int64, types.int64)
# For each operator, LLVM's instruction with an overflow flag, or else a test of its operands.
FAULTS: dict[Any, Any] = {
    operator.add: "sadd_with_overflow",
    operator.sub: "ssub_with_overflow",
    operator.mul: "smul_with_overflow",
    operator.pow: lambda a, b: b < 0 or abs(float(a) ** b) >= 2.0**63,
    operator.lshift: lambda a, b: not 0 <= b < 64 or (a << b) >> b != a,
    operator.rshift: lambda a, b: not 0 <= b < 64,
}


def _sum(items: Any, start: Any = 0) -> Any:
    for item in items:
        start += item
    return start


# Built-in functions, written with those operators so that they are checked too.
SPELT_OUT = {id(sum): _sum, id(pow): lambda base, exponent: base**exponent}


def checked(operation: Any, message: str) -> Any:
    """What compiled code should call in place of one of those operators."""

    def generate(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
        if isinstance(fault := FAULTS[operation], str):
            failed = builder.extract_value(getattr(builder, fault)(*operands), 1)
        else:
            failed = context.compile_internal(builder, fault, types.boolean(*WHOLE.args), operands)
        with cgutils.if_unlikely(builder, failed):
            context.call_conv.return_user_exc(builder, ValueError, (message,))
        return context.get_function(operation, WHOLE)(builder, operands)

    return intrinsic(lambda typing_context, a, b: (WHOLE, generate))
