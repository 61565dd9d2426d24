"""Arithmetic that raises where 64 bits would give another result than Python's ints do."""

import operator
from typing import Any

from numba.core import cgutils, types
from numba.extending import intrinsic

WHOLE = types.int64(types.int64, types.int64)
# For each operator, LLVM's instruction with an overflow flag, or else a test of its operands.
# Sums are left out: only huge terms overflow, and a check slows array_fringe by 10 to 20%.
FAULTS: dict[Any, Any] = {
    operator.mul: "smul_with_overflow",
    operator.pow: lambda a, b: b < 0 or abs(float(a) ** b) >= 2.0**63,
    operator.lshift: lambda a, b: not 0 <= b < 64 or (a << b) >> b != a,
    operator.rshift: lambda a, b: not 0 <= b < 64,
}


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
