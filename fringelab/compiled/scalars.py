"""Machine code for numbers and comparisons, which gives Python's result or else raises."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from llvmlite import ir
from llvmlite.ir import IRBuilder, Value
from numba.core import cgutils, types
from numba.core.base import BaseContext
from numba.core.types import Type

from fringelab.compiled.forms import call_type, emit_call
from fringelab.compiled.kinds import BOOL, FLOAT, INT, is_int, is_tuple, promoted, sure
from fringelab.compiled.nodes import STATE, NodeType

DOUBLE, INT64, WIDE = ir.DoubleType(), ir.IntType(64), ir.IntType(128)
EXACT = 2**53  # up to here, a float can hold every whole number
TOO_LONG = "a whole number here has too many digits to be mixed with floats"
OPERATORS = {"/": operator.truediv, "//": operator.floordiv, "%": operator.mod}
INSTRUCTIONS = {"+": "add", "-": "sub", "*": "mul", "&": "and_", "|": "or_", "^": "xor"}


class Operand(NamedTuple):
    kind: Type
    value: Value


@dataclass
class Emitter:
    """The place in a function at which code is being written."""

    context: BaseContext
    builder: IRBuilder

    def fail_if(self, failed: Value, message: str, error: type = ArithmeticError) -> None:
        with cgutils.if_unlikely(self.builder, failed):
            self.context.call_conv.return_user_exc(self.builder, error, (message,))

    def cast(self, operand: Operand, kind: Type) -> Value:
        return self.context.cast(self.builder, operand.value, operand.kind, kind)

    def present(self, operand: Operand) -> Operand:
        """The operand, which raises TypeError if it might be None and is."""
        return Operand(sure(operand.kind), self.cast(operand, sure(operand.kind)))

    def items(self, operand: Operand) -> list[Operand]:
        values = cgutils.unpack_tuple(self.builder, operand.value, len(operand.kind))
        return [Operand(*item) for item in zip(operand.kind, values, strict=True)]

    def call(self, function: Callable[..., object], *operands: Operand) -> Value:
        """numba's own code for a function."""
        kinds = [operand.kind for operand in operands]
        wanted = call_type(self.context.typing_context, function, kinds).args
        values = [self.cast(*pair) for pair in zip(operands, wanted, strict=False)]
        values += [self.context.get_dummy_value()] * (len(wanted) - len(values))  # its defaults
        return emit_call(self.context, self.builder, function, kinds, values)

    def call_c(self, name: str, *values: Value) -> Value:
        """The C library's function, as Python calls it, and not LLVM's shortcuts for it."""
        kind = ir.FunctionType(DOUBLE, [DOUBLE] * len(values))
        function = cgutils.get_or_insert_function(self.builder.module, kind, name)
        if not name.startswith("llvm."):
            function.attributes.add("nobuiltin")
        return self.builder.call(function, values)

    def is_below(self, value: Value, bound: float) -> Value:
        """Is the float's magnitude below the bound? NaN's is not."""
        return self.builder.fcmp_ordered("<", self.call_c("llvm.fabs.f64", value), DOUBLE(bound))

    def is_none(self, operand: Operand) -> Value:
        if isinstance(operand.kind, types.Optional):
            valid = self.context.make_helper(self.builder, operand.kind, operand.value).valid
            return self.builder.not_(cgutils.as_bool_bit(self.builder, valid))
        return cgutils.true_bit if operand.kind == types.none else cgutils.false_bit


# Conversions


def _widened(code: Emitter, x: Operand) -> Value:
    is_signed = is_int(x.kind) and x.kind.signed
    return code.builder.sext(x.value, WIDE) if is_signed else code.builder.zext(x.value, WIDE)


def check_fits(code: Emitter, x: Operand, kind: Type) -> None:
    """Raise unless a number is in the range of an integer type. A float may also be infinite."""
    builder = code.builder
    if x.kind == FLOAT:
        low = builder.fcmp_ordered("<", x.value, DOUBLE(max(kind.minval, 1 - EXACT)))
        high = builder.fcmp_ordered(">", x.value, DOUBLE(min(kind.maxval, EXACT - 1)))
        outside = builder.and_(builder.or_(low, high), code.is_below(x.value, math.inf))
    else:
        low = builder.icmp_signed("<", _widened(code, x), WIDE(kind.minval))
        outside = builder.or_(low, builder.icmp_signed(">", _widened(code, x), WIDE(kind.maxval)))
    code.fail_if(outside, TOO_LONG if x.kind == FLOAT and kind == INT else _too_large(kind))


def _too_large(kind: Type) -> str:
    if kind == INT:
        return "a whole number here needs more than 64 bits"
    return f"a number here does not fit NumPy's {kind}; put int() round each value from the table"


def _is_rounded(code: Emitter, x: Operand) -> Value:
    """Does a whole number change on becoming a float?"""
    if x.kind == BOOL or x.kind.bitwidth < 64:
        return cgutils.false_bit
    highest = DOUBLE(math.nextafter(x.kind.maxval, 0))
    real = code.call_c("llvm.minnum.f64", code.cast(x, FLOAT), highest)
    return code.builder.icmp_unsigned("!=", code.cast(Operand(FLOAT, real), x.kind), x.value)


def check_conversion(code: Emitter, x: Operand, kind: Type) -> None:
    """Raise unless the value stays the same when it is held as `kind`."""
    source, target = sure(x.kind), sure(kind)
    if source in (target, types.none):
        return
    if isinstance(x.kind, types.Optional):
        with code.builder.if_then(code.builder.not_(code.is_none(x))):
            check_conversion(code, code.present(x), target)
    elif is_tuple(source):
        for item, wanted in zip(code.items(x), target, strict=True):
            check_conversion(code, item, wanted)
    elif is_int(source) and target == FLOAT:
        code.fail_if(_is_rounded(code, code.present(x)), TOO_LONG)
    elif is_int(source):
        check_fits(code, code.present(x), target)


def exactly(code: Emitter, x: Operand, kind: Type) -> Value:
    check_conversion(code, x, kind)
    return code.cast(x, kind)


def convert(code: Emitter, name: str, kind: Type, x: Operand) -> Value:
    """int(x), float(x), round(x), math.floor(x), np.uint8(x) and their like."""
    if kind == FLOAT:
        return code.cast(x, FLOAT)
    if isinstance(x.kind, types.Float) or name.startswith("math."):
        whole = exactly(code, x, FLOAT)  # `fptosi` itself rounds towards zero
        if rounding := {"round": "rint", "math.floor": "floor", "math.ceil": "ceil"}.get(name):
            whole = code.call_c(f"llvm.{rounding}.f64", whole)
        code.fail_if(code.builder.not_(code.is_below(whole, 2.0**63)), _too_large(INT))
        x = Operand(INT, code.builder.fptosi(whole, INT64))
    return exactly(code, x, kind)


# Arithmetic


def arithmetic_type(name: str, *kinds: Type) -> Type:
    kind = promoted(*kinds)
    if kind == FLOAT and FLOAT not in kinds:  # uint64 with a signed type
        return None
    return FLOAT if name == "/" else kind


def arithmetic(code: Emitter, name: str, kind: Type, a: Operand, b: Operand) -> Value:
    if kind == BOOL:
        return getattr(code.builder, INSTRUCTIONS[name])(a.value, b.value)
    if kind == FLOAT:
        return _real_arithmetic(code, name, a, b)
    word = INT if kind.signed else types.uint64
    x, y = (code.cast(Operand(kind, exactly(code, each, kind)), word) for each in (a, b))
    result, overflowed = _whole_arithmetic(code, name, Operand(word, x), Operand(word, y))
    code.fail_if(overflowed, _too_large(kind))
    return exactly(code, Operand(word, result), kind)


def _real_arithmetic(code: Emitter, name: str, a: Operand, b: Operand) -> Value:
    if name == "**":
        return real_function(code, "pow", FLOAT, a, b)
    if FLOAT in (a.kind, b.kind):
        x, y = code.cast(a, FLOAT), code.cast(b, FLOAT)
    else:  # Python divides two ints without rounding them first
        x, y = exactly(code, a, FLOAT), exactly(code, b, FLOAT)
    if name in OPERATORS:
        return code.call(OPERATORS[name], Operand(FLOAT, x), Operand(FLOAT, y))
    return getattr(code.builder, f"f{INSTRUCTIONS[name]}")(x, y)


def _whole_arithmetic(code: Emitter, name: str, a: Operand, b: Operand) -> tuple[Value, Value]:
    """The result in 64 bits, and whether it overflowed."""
    builder, signed, x, y = code.builder, a.kind.signed, a.value, b.value
    if name in ("+", "-", "*"):
        instruction = getattr(
            builder, f"{'s' if signed else 'u'}{INSTRUCTIONS[name]}_with_overflow"
        )
        result, overflowed = cgutils.unpack_tuple(builder, instruction(x, y))
        return result, overflowed
    if name in ("//", "%"):
        is_least = builder.icmp_signed("==", _widened(code, a), WIDE(INT.minval))
        overflowed = builder.and_(is_least, builder.icmp_signed("==", y, INT64(-1)))
        return code.call(OPERATORS[name], a, b), overflowed
    if name in INSTRUCTIONS:
        return getattr(builder, INSTRUCTIONS[name])(x, y), cgutils.false_bit
    is_unusual = builder.icmp_unsigned(">", y, INT64(63))
    code.fail_if(is_unusual, f"a whole number on the right of {name} must be from 0 to 63")
    if name == "**":
        return _power(code, a, y), cgutils.false_bit
    shift_right = builder.ashr if signed else builder.lshr
    if name == ">>":
        return shift_right(x, y), cgutils.false_bit
    result = builder.shl(x, y)
    return result, builder.icmp_unsigned("!=", shift_right(result, y), x)


def _power(code: Emitter, base: Operand, exponent: Value) -> Value:
    product = cgutils.alloca_once_value(code.builder, INT64(1))
    with cgutils.for_range(code.builder, exponent):
        so_far = Operand(base.kind, code.builder.load(product))
        code.builder.store(arithmetic(code, "*", base.kind, so_far, base), product)
    return code.builder.load(product)


def unary(code: Emitter, name: str, kind: Type, x: Operand) -> Value:
    """-x, +x, ~x and abs(x)."""
    builder = code.builder
    if name == "+x":
        return x.value
    if name == "~x":
        return builder.not_(x.value)
    if kind == FLOAT:
        return builder.fneg(x.value) if name == "-x" else code.call_c("llvm.fabs.f64", x.value)
    if name == "-x":
        return arithmetic(code, "-", kind, Operand(kind, x.value.type(0)), x)
    if not kind.signed:
        return x.value
    code.fail_if(builder.icmp_signed("==", x.value, x.value.type(kind.minval)), _too_large(kind))
    is_negative = builder.icmp_signed("<", x.value, x.value.type(0))
    return builder.select(is_negative, builder.neg(x.value), x.value)


def real_function(code: Emitter, name: str, kind: Type, *operands: Operand) -> Value:
    """A function of `math`. Python raises where C gives NaN, or infinity for finite operands."""
    builder, name = code.builder, name.removeprefix("math.")
    values = [code.cast(operand, FLOAT) for operand in operands]
    result = code.call_c(f"llvm.{name}.f64" if name in ("sqrt", "fabs") else name, *values)
    with cgutils.if_unlikely(builder, builder.not_(code.is_below(result, math.inf))):
        is_finite = code.is_below(values[0], math.inf)
        failed = builder.or_(is_finite, builder.fcmp_unordered("uno", result, result))
        code.fail_if(failed, f"{name} has no finite value here")
    return result


# Comparisons


def compare(code: Emitter, name: str, kind: Type, a: Operand, b: Operand) -> Value:
    name = {"is": "==", "is not": "!="}.get(name, name)
    builder = code.builder
    if name == "!=":
        return builder.not_(compare(code, "==", kind, a, b))
    if any(isinstance(x.kind, types.Optional | types.NoneType) for x in (a, b)):
        return _compare_with_none(code, name, a, b)
    a, b = code.present(a), code.present(b)
    if is_tuple(a.kind):
        return _compare_tuples(code, name, a, b)
    if a.kind == STATE or isinstance(a.kind, NodeType):
        if name != "==":
            code.fail_if(cgutils.true_bit, "nodes and their states have no order", TypeError)
        numbers = [
            x.value if x.kind == STATE else builder.extract_value(x.value, 1) for x in (a, b)
        ]
        return builder.icmp_unsigned("==", *numbers)
    if FLOAT not in (a.kind, b.kind):
        return builder.icmp_signed(name, _widened(code, a), _widened(code, b))
    x, y = code.cast(a, FLOAT), code.cast(b, FLOAT)
    for whole in (each for each in (a, b) if each.kind != FLOAT):
        is_close = builder.and_(builder.fcmp_ordered("==", x, y), _is_rounded(code, whole))
        code.fail_if(is_close, TOO_LONG)
    return builder.fcmp_ordered(name, x, y)


def _compare_with_none(code: Emitter, name: str, a: Operand, b: Operand) -> Value:
    builder = code.builder
    either = builder.or_(code.is_none(a), code.is_none(b))
    if name != "==":
        code.fail_if(either, "None has no order", TypeError)
    result = cgutils.alloca_once_value(builder, builder.and_(code.is_none(a), code.is_none(b)))
    if types.none not in (a.kind, b.kind):
        with builder.if_then(builder.not_(either)):
            builder.store(compare(code, name, BOOL, code.present(a), code.present(b)), result)
    return builder.load(result)


def is_same_item(code: Emitter, a: Operand, b: Operand) -> Value:
    """Equality within a container. There Python finds NaN equal to itself, but to no other NaN."""
    for x in (a, b):
        if sure(x.kind) == FLOAT:
            with code.builder.if_then(code.builder.not_(code.is_none(x))):
                value = code.cast(x, FLOAT)
                is_nan = code.builder.fcmp_unordered("uno", value, value)
                code.fail_if(is_nan, "NaN is compared in a tuple, a list or a sort")
    return compare(code, "==", BOOL, a, b)


def _compare_tuples(code: Emitter, name: str, a: Operand, b: Operand) -> Value:
    """The first items that differ decide, or else the lengths."""
    builder = code.builder
    by_length = builder.icmp_signed(name, INT64(len(a.kind)), INT64(len(b.kind)))
    result = cgutils.alloca_once_value(builder, by_length)
    decided = builder.append_basic_block("decided")
    for x, y in zip(code.items(a), code.items(b), strict=False):
        with builder.if_then(builder.not_(is_same_item(code, x, y))):
            builder.store(compare(code, name, BOOL, x, y), result)
            builder.branch(decided)
    builder.branch(decided)
    builder.position_at_end(decided)
    return builder.load(result)


def extreme(code: Emitter, name: str, kind: Type, a: Operand, b: Operand) -> Value:
    """min(a, b) or max(a, b), which is `a` unless `b` beats it."""
    beats = compare(code, "<" if name == "min" else ">", BOOL, b, a)
    return code.builder.select(beats, exactly(code, b, kind), exactly(code, a, kind))


def truth(code: Emitter, name: str, kind: Type, x: Operand) -> Value:
    """bool(x), as `if` and `while` ask for it, and `not x`."""
    builder = code.builder
    result = cgutils.alloca_once_value(builder, builder.not_(code.is_none(x)))
    if x.kind != types.none and not isinstance(sure(x.kind), NodeType):
        with builder.if_then(builder.load(result)):
            x = code.present(x)
            if not isinstance(x.kind, types.Number | types.Boolean):
                x = Operand(INT, code.call(len, x))
            builder.store(compare(code, "!=", BOOL, x, Operand(x.kind, x.value.type(0))), result)
    return builder.not_(builder.load(result)) if name == "not" else builder.load(result)
