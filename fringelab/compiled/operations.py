"""The list of what compiles. docs/compiling.md shows it, and the tests hold each row to Python.

A row gives some operations, the kinds of operand that they take, and how they are compiled. The
first row that fits is used. Any other code runs as plain Python.
"""

import builtins
import heapq
import math
import operator
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from llvmlite.ir import Value
from numba.core import types
from numba.core.registry import cpu_target
from numba.core.types import Type

from fringelab.compiled import containers, kinds, plain, scalars
from fringelab.compiled.forms import call_type
from fringelab.compiled.kinds import BOOL, FLOAT, INT, KINDS, can_compare, is_int, sure
from fringelab.compiled.scalars import Emitter, Operand


class Computed(NamedTuple):
    """Compiled by code of our own."""

    result: Callable[..., Type]  # (name, *types) gives the result's type, or None to refuse them
    emit: Callable[..., Value]  # (emitter, name, result's type, *operands) gives its value


class Native(NamedTuple):
    """Syntax or a method that numba compiles."""

    guard: Callable[..., None] | None = None  # (emitter, *operands) runs first


class Pasted(NamedTuple):
    """Replaced by the body of a function from `plain`."""

    body: Callable[..., object]


class Operation(NamedTuple):
    names: str  # separated by two spaces
    operands: str  # words of `KINDS`; `a|b` is either, `a?` may be left out, `name=a` has a keyword
    how: Computed | Native | Pasted
    is_bulk: bool = False  # its time grows with its operands, though it has no loop to poll in

    def words(self) -> list[str]:
        return [word.rpartition("=")[2].rstrip("?") for word in self.operands.split(", ")]

    def takes(self, given: Sequence[Type]) -> bool:
        words = self.words()
        if not len(words) - self.operands.count("?") <= len(given) <= len(words):
            return False
        pairs = zip(words, map(sure, given), strict=False)
        return all(any(KINDS[w](kind) for w in word.split("|")) for word, kind in pairs)


def _gives(kind: Type) -> Callable[..., Type]:
    return lambda name, *given: kind


def _numbas(function: Callable[..., object]) -> Computed:
    """numba's own code for a function, given its whole numbers as ints."""

    def widened(kind: Type) -> Type:
        return INT if is_int(kind) else kind

    def result(name: str, *given: Type) -> Type:
        return call_type(cpu_target.typing_context, function, map(widened, given)).return_type

    def emit(code: Emitter, name: str, kind: Type, *operands: Operand) -> Value:
        wide = [
            Operand(widened(x.kind), scalars.exactly(code, x, widened(x.kind))) for x in operands
        ]
        return code.call(function, *wide)

    return Computed(result, emit)


def _comparison(name: str, a: Type, b: Type) -> Type:
    return BOOL if can_compare(a, b) else None


def _membership(name: str, container: Type, item: Type) -> Type:
    if isinstance(container, types.DictType):
        return BOOL
    members = container if kinds.is_tuple(container) else [container.dtype]
    return BOOL if all(can_compare(member, item) for member in members) else None


def _either(name: str, a: Type, b: Type) -> Type:
    kind = cpu_target.typing_context.unify_pairs(a, b)
    is_faithful = kind and kinds.can_convert(a, kind) and kinds.can_convert(b, kind)
    if kinds.is_tuple(kind) and (kinds.hides_small(a, kind) or kinds.hides_small(b, kind)):
        return None
    return kind if is_faithful and can_compare(a, b) else None


def _joined(name: str, a: Type, b: Type) -> Type:
    return types.List(a.dtype) if a.dtype == b.dtype else None


def _equally_long(name: str, a: Type, b: Type, strict: object) -> Type:
    return ZIP.result(name, a, b) if len(a) == len(b) else None


def _zip_tuples(
    code: Emitter, name: str, kind: Type, a: Operand, b: Operand, strict: object
) -> Value:
    return code.call(zip, a, b)


def _range(code: Emitter, name: str, kind: Type, *limits: Operand) -> Value:
    if len(limits) > 1:  # numba counts the steps in 64 bits
        scalars.arithmetic(code, "-", INT, limits[1], limits[0])
    return RANGE.emit(code, name, kind, *limits)


ARITHMETIC = Computed(scalars.arithmetic_type, scalars.arithmetic)
UNARY = Computed(lambda name, kind: kind, scalars.unary)
EXTREME = Computed(_either, scalars.extreme)
COMPARE = Computed(_comparison, scalars.compare)
CONTAINS = Computed(_membership, containers.contains)
INDEX = Computed(lambda *use: _membership(*use) and INT, containers.index)
TO_INT = Computed(_gives(INT), scalars.convert)
TO_SMALL = Computed(lambda name, kind: getattr(types, name.removeprefix("np.")), scalars.convert)
REAL = Computed(_gives(FLOAT), scalars.real_function)
JOIN = Computed(_joined, containers.join_lists)
REPEAT = Computed(lambda name, items, times: types.List(items.dtype), containers.repeat_list)
LOOK_UP = Computed(lambda name, table, key: table.value_type, containers.look_up)
ZEROS = Computed(containers.array_type, containers.zeros)
DIFFERENCE = Computed(_gives(types.float64[::1]), containers.subtract_vectors)
ARRAY = Computed(_numbas(np.array).result, containers.array_of)
RANGE, ZIP = _numbas(range), _numbas(zip)
NUMBAS, WITH_KEY = Native(), Native(containers.require_key)

INTEGER_TYPES = "np.int8  np.int16  np.int32  np.int64  np.uint8  np.uint16  np.uint32  np.uint64"
FUNCTIONS = "math.sqrt  math.exp  math.log  math.log2  math.log10  math.fabs"
ANGLES = "math.sin  math.cos  math.tan  math.asin  math.acos  math.atan"

OPERATIONS = (
    # Numbers
    Operation("+  -  *  /  //  %  **", "number, number", ARITHMETIC),
    Operation("+  -  *", "number, bool", ARITHMETIC),
    Operation("+  -  *", "bool, number", ARITHMETIC),
    Operation("&  |  ^", "int|bool, int|bool", ARITHMETIC),
    Operation("<<  >>", "int, int", ARITHMETIC),
    Operation("-x  +x  abs  np.abs", "number", UNARY),
    Operation("~x", "int", UNARY),
    Operation("divmod", "number, number", Pasted(plain.quotient_and_remainder)),
    Operation("int", "number|bool|float32", TO_INT),
    Operation("float  np.float64", "number|bool|float32", Computed(_gives(FLOAT), scalars.convert)),
    Operation(INTEGER_TYPES, "number|bool", TO_SMALL),
    Operation("round  math.floor  math.ceil", "number", TO_INT),
    Operation(f"{FUNCTIONS}  {ANGLES}", "number", REAL),
    Operation("math.pow  math.atan2", "number, number", REAL),
    Operation("math.hypot", "number, number", Pasted(plain.hypot)),
    Operation("math.dist", "sequence, sequence", Pasted(plain.dist)),
    Operation("math.radians", "number", Pasted(plain.radians)),
    Operation("math.isnan", "number", Pasted(plain.isnan)),
    Operation("math.isinf", "number", Pasted(plain.isinf)),
    # Comparisons
    Operation("==  !=  <  <=  >  >=", "plain, plain", COMPARE),
    Operation("==", "str, str", _numbas(operator.eq)),
    Operation("!=", "str, str", _numbas(operator.ne)),
    Operation("is  is not", "any, None", COMPARE),
    Operation("is  is not", "node|None, node", COMPARE),
    Operation("min  max", "plain, plain", EXTREME),
    Operation(
        "bool  not",
        "number|bool|None|node|tuple|nested|dict",
        Computed(_gives(BOOL), scalars.truth),
    ),
    # Attributes
    Operation("x.name", "node|search|counters|tuple", NUMBAS),
    Operation("x.name = y", "node|counters, item", NUMBAS),
    Operation("x.shape  x.size  x.ndim", "array", NUMBAS),
    # Loops
    Operation("for", "iterable", NUMBAS),
    Operation("range", "int, int?, int?", Computed(RANGE.result, _range)),
    Operation("enumerate", "sequence, start=int?", _numbas(enumerate)),
    Operation("zip", "sequence, sequence, sequence?", ZIP),
    Operation("zip", "tuple, tuple, strict=bool", Computed(_equally_long, _zip_tuples)),
    Operation("list", "iterable", Pasted(plain.list_of)),
    Operation("sum", "iterable, start=number?", Pasted(plain.total)),
    Operation("min", "iterable", Pasted(plain.least)),
    Operation("max", "iterable", Pasted(plain.greatest)),
    Operation("any", "iterable", Pasted(plain.any_of)),
    Operation("all", "iterable", Pasted(plain.all_of)),
    Operation("sorted", "iterable", Pasted(plain.in_order)),
    # Tuples and lists
    Operation("(a, b)", "any", NUMBAS),
    Operation("[a, b]", "nested", NUMBAS),
    Operation("a, b = x", "tuple|list|array", NUMBAS),
    Operation("len", "tuple|nested|dict|array", _numbas(len)),
    Operation("x[i]", "tuple|nested, int", NUMBAS),
    Operation("x[i]", "tuple|list, slice", NUMBAS, is_bulk=True),
    Operation("i:j:k", "int|None, int|None, int|None?", _numbas(slice)),
    Operation("x[i] = y", "nested, int, item", NUMBAS),
    Operation("del x[i]", "list, int|slice", NUMBAS, is_bulk=True),
    Operation("in", "tuple, plain", CONTAINS),
    Operation("in", "list, plain", CONTAINS, is_bulk=True),
    Operation("tuple", "tuple", _numbas(tuple)),
    Operation("+", "tuple, tuple", _numbas(operator.add)),
    Operation("+  +=", "list, list", JOIN, is_bulk=True),
    Operation("*", "list, int", REPEAT, is_bulk=True),
    Operation(".append", "nested, item", NUMBAS),
    Operation(".pop", "nested", NUMBAS),
    Operation(".pop", "list, int", NUMBAS, is_bulk=True),
    Operation(".insert", "list, int, item", NUMBAS, is_bulk=True),
    Operation(".copy  .clear  .reverse", "list", NUMBAS, is_bulk=True),
    Operation(".extend", "nested, iterable", Pasted(plain.extend)),
    Operation(".index", "tuple, plain", INDEX),
    Operation(".index", "list, plain", INDEX, is_bulk=True),
    Operation(".count", "tuple|list, plain", Pasted(plain.count)),
    Operation(".remove", "list, plain", Pasted(plain.remove)),
    Operation(".sort", "list", Pasted(plain.sort)),
    Operation("heapq.heappush", "list, plain", Pasted(plain.heappush)),
    Operation("heapq.heappop", "list", Pasted(plain.heappop)),
    Operation("heapq.heapify", "list", Pasted(plain.heapify)),
    # Dicts
    Operation("{a: b}", "dict", NUMBAS),
    Operation("x[i]", "dict, key", LOOK_UP),
    Operation("x[i] = y", "dict, key, item", NUMBAS),
    Operation("del x[i]  .pop", "dict, key", WITH_KEY),
    Operation("in", "dict, key", CONTAINS),
    Operation(".get", "dict, key, plain?", Pasted(plain.get)),
    Operation(".keys  .values  .items  .clear", "dict", NUMBAS),
    # Arrays
    Operation("x[i]", "array, index", NUMBAS),
    Operation("x[i] = y", "array, index, item", NUMBAS),
    Operation("np.zeros  np.empty", "shape, dtype=dtype?", ZEROS, is_bulk=True),
    Operation("np.ones", "shape, dtype=dtype?", Pasted(plain.ones)),
    Operation("np.full", "shape, number|bool, dtype=dtype?", Pasted(plain.full)),
    Operation("np.array", "list|tuple", ARRAY, is_bulk=True),
    Operation(".copy", "array", NUMBAS, is_bulk=True),
    Operation("-", "vector, vector", DIFFERENCE, is_bulk=True),
    Operation("abs  np.abs", "vector", _numbas(np.abs), is_bulk=True),
    Operation(".sum  np.sum", "vector", Pasted(plain.vector_sum)),
    Operation(".max  np.max", "vector", Pasted(plain.vector_max)),
)

ROWS: dict[str, list[Operation]] = {}
for _row in OPERATIONS:
    for _name in _row.names.split("  "):
        ROWS.setdefault(_name, []).append(_row)


def _functions() -> dict[int, str]:
    modules = {"": builtins, "math": math, "heapq": heapq, "np": np}
    names = {id(slice): "i:j:k"}
    for name in ROWS:
        module, _, attribute = name.rpartition(".")
        if module in modules and name[0] != "." and hasattr(modules[module], attribute):
            names[id(getattr(modules[module], attribute))] = name
    return names


FUNCTION_NAMES = _functions()  # by the id of each listed function


def find(name: str, given: Sequence[Type]) -> tuple[str, Operation] | None:
    """The row for an operation on these types, and its name there."""
    is_in_place = name.endswith("=") and name not in ("==", "!=", "<=", ">=")
    if is_in_place and not sure(given[0]).mutable and not kinds.is_array(sure(given[0])):
        name = name.removesuffix("=")  # `a += b` means `a = a + b`
    return next(((name, row) for row in ROWS.get(name, ()) if row.takes(given)), None)


def result_type(name: str, given: Sequence[Type]) -> Type:
    """The type that a call or an operator gives, or None if it is not on the list."""
    if not (found := find(name, given)):
        return None
    name, row = found
    return row.how.result(name, *map(sure, given)) if isinstance(row.how, Computed) else types.none
