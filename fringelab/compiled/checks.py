"""The one check of a function against the list of what compiles."""

from collections import defaultdict
from itertools import product
from typing import NamedTuple

from numba.core import ir, types
from numba.core.types import Type

from fringelab.compiled import kinds, operations
from fringelab.compiled.kinds import BOOL, FLOAT, INT, describe, is_int, sure
from fringelab.compiled.operations import ARITHMETIC, EXTREME, ROWS, UNARY, Computed, Operation
from fringelab.compiled.rewriting import (
    ListedType,
    assigned,
    assignments,
    method_of,
    op_of,
    refusal,
    unlisted,
)

SEARCH_ATTRIBUTES = "start", "head", "count", "infinity"
PROTOCOL_METHODS: set[str] = set()  # those that `compiled_methods` has given to named tuples

# numba's names for the syntax that has a row, and for what only joins the rest together
BUILDERS = {"build_tuple": "(a, b)", "build_list": "[a, b]", "build_map": "{a: b}"}
READERS = {"getiter": "for", "exhaust_iter": "a, b = x"}
EXPRESSIONS = {*BUILDERS, *READERS, "call", "getattr", "getitem", "static_getitem"}
EXPRESSIONS |= {"iternext", "pair_first", "pair_second", "cast", "phi", "undef"}
STORES = ir.SetItem, ir.StaticSetItem, ir.SetAttr
STATEMENTS = (ir.Assign, *STORES, ir.DelItem, ir.Jump, ir.Branch, ir.Return, ir.StaticRaise)
SYNTAX = {"build_set": "a set", "make_function": "a function as a value", "Print": "`print`"}


class Use(NamedTuple):
    """An operation in a statement."""

    name: str
    operands: list[ir.Var]


class Conversion(NamedTuple):
    variable: ir.Var
    kind: Type  # that its value is held as
    is_stored: bool = False  # does it go somewhere that `possible_types` does not follow?


def check_syntax(function: ir.FunctionIR) -> None:
    """The part of the check that needs no types."""
    for statement in _statements(function):
        value = assigned(statement)
        op = op_of(value)
        if not isinstance(statement, STATEMENTS) or isinstance(value, ir.Yield):
            raise unlisted(SYNTAX.get(type(statement).__name__, "this statement"), statement)
        if op and op not in EXPRESSIONS:
            raise unlisted(SYNTAX.get(op, "this expression"), statement)
        if op == "call" and (method := method_of(function, value)):
            if f".{method.attr}" not in ROWS and method.attr not in PROTOCOL_METHODS:
                raise unlisted(f"`.{method.attr}()`", statement)
        if op == "phi" and any(each is ir.UNDEFINED for each in value.incoming_values):
            if (name := statement.target.unversioned_name).isidentifier():
                raise refusal(f"`{name}` may be used before it has a value", statement)


def _statements(function: ir.FunctionIR) -> list[ir.Stmt]:
    found = [statement for block in function.blocks.values() for statement in block.body]
    return sorted(found, key=lambda statement: statement.loc.line)


class TypedFunction:
    """A function with the types of its variables: all of them, or those that could be found."""

    def __init__(self, function: ir.FunctionIR, typemap: dict[str, Type]) -> None:
        self.function, self.typemap = function, typemap

    def kind(self, variable: ir.Var) -> Type:
        """Its type. A bound method stands for its object."""
        kind = self.typemap.get(variable.name, types.unknown)
        return kind.this if isinstance(kind, types.BoundFunction) else kind

    def _is_known(self, *variables: ir.Var) -> bool:
        found = [sure(self.kind(variable)) for variable in variables]
        return all(kind != types.unknown and kind.is_precise() for kind in found)

    def use(self, statement: ir.Stmt) -> Use | None:
        """What the statement does, unless it only moves a value or calls a step or a helper."""
        if isinstance(statement, ir.SetAttr):
            name = self._attribute(statement.target, statement.attr)
            return Use(f"{name} = y", [statement.target, statement.value])
        if isinstance(statement, STORES):
            index = statement.index if isinstance(statement, ir.SetItem) else statement.index_var
            return Use("x[i] = y", [statement.target, index, statement.value])
        if isinstance(statement, ir.DelItem):
            return Use("del x[i]", [statement.target, statement.index])
        value = assigned(statement)
        op = op_of(value)
        if op in BUILDERS:
            return Use(BUILDERS[op], [statement.target])
        if op in READERS:
            return Use(READERS[op], [value.value])
        if op == "getitem" or (op == "static_getitem" and value.index_var):
            return Use("x[i]", [value.value, value.index if op == "getitem" else value.index_var])
        if op == "getattr" and not self._is_method(statement):
            return Use(self._attribute(value.value, value.attr), [value.value])
        return self._call(value) if op == "call" else None

    def _call(self, call: ir.Expr) -> Use | None:
        callee = self.typemap.get(call.func.name, types.unknown)
        if isinstance(callee, ListedType):
            return Use(callee.name, call.args)
        if method := method_of(self.function, call):
            is_listed = method.attr not in PROTOCOL_METHODS
            return Use(f".{method.attr}", [call.func, *call.args]) if is_listed else None
        is_step_or_helper = isinstance(callee, types.Function | types.Dispatcher)
        return None if is_step_or_helper else Use("a call", [call.func])

    def _is_method(self, attribute: ir.Assign) -> bool:
        """Is it called at once? Then the call is checked."""
        is_bound = isinstance(self.typemap.get(attribute.target.name), types.BoundFunction)
        return is_bound and attribute.target.is_temp

    def _attribute(self, owner: ir.Var, name: str) -> str:
        """The list's name for it: `x.name` stands for any public field."""
        kind = sure(self.kind(owner))
        if kinds.KINDS["search"](kind):
            is_field = name in SEARCH_ATTRIBUTES
        else:
            is_field = not name.startswith("_") and not isinstance(kind, types.Array)
        return "x.name" if is_field else f"x.{name}"

    def row(self, use: Use) -> tuple[str, Operation] | None:
        return operations.find(use.name, [self.kind(each) for each in use.operands])

    def conversions(self, statement: ir.Stmt) -> list[Conversion]:
        """Each value that the statement holds under some type other than its variable's."""
        value = assigned(statement)
        op = op_of(value)
        if sources := _copied(value):
            kind = self.kind(statement.target)
            return [Conversion(source, kind, kinds.is_tuple(sure(kind))) for source in sources]
        if op in BUILDERS:
            made = self.kind(statement.target)
            if op == "build_map":
                wanted = [made.key_type, made.value_type] * len(value.items)
                items = [part for pair in value.items for part in pair]
            else:
                items = value.items
                wanted = list(made) if op == "build_tuple" else [made.dtype] * len(items)
            return [Conversion(*pair, True) for pair in zip(items, wanted, strict=True)]
        if (use := self.use(statement)) and (found := self.row(use)):
            return self._operand_conversions(statement, use, found[1])
        if op == "call":
            is_helper = isinstance(self.kind(value.func), types.Dispatcher)
            given = [*value.args, *dict(value.kws).values()]
            return [Conversion(each, self.kind(each), is_helper) for each in given]
        return []

    def _operand_conversions(
        self, statement: ir.Stmt, use: Use, row: Operation
    ) -> list[Conversion]:
        found, words = [], row.words()
        owner = sure(self.kind(use.operands[0]))
        for word, operand in zip(words, use.operands, strict=False):
            kind = sure(self.kind(operand))
            if word == "key":
                found.append(Conversion(operand, owner.key_type, "item" in words))
            elif word == "item" and isinstance(statement, ir.SetAttr):
                field = _field_type(owner, statement.attr)
                found.append(Conversion(operand, field or self.kind(operand), True))
            elif word == "item" and isinstance(owner, types.Array):
                if kind != BOOL:  # it is 0 or 1 in any array
                    found.append(Conversion(operand, owner.dtype))
            elif word == "item":
                held = owner.value_type if isinstance(owner, types.DictType) else owner.dtype
                found.append(Conversion(operand, held, True))
            elif not isinstance(row.how, Computed) and operand is not use.operands[0]:
                if is_int(kind):  # an index
                    found.append(Conversion(operand, INT))
                elif word == "index" and kinds.is_tuple(kind):
                    wide = [INT if is_int(part) else part for part in kind]
                    found.append(Conversion(operand, types.Tuple(wide)))
        return found

    def check_operations(self) -> None:
        """Refuse the first operation that is not on the list, of those whose types are known."""
        for statement in _statements(self.function):
            if (use := self.use(statement)) and self._is_known(*use.operands):
                given = [self.kind(operand) for operand in use.operands]
                if operations.result_type(use.name, given) is None:
                    names = " and ".join(map(describe, given))
                    raise unlisted(f"`{use.name}` with {names or 'nothing'}", statement)
            elif isinstance(statement, ir.Assign) and self._is_known(statement.target):
                kind = sure(self.kind(statement.target))
                crosses = isinstance(statement.value, ir.Arg) or op_of(statement.value) == "cast"
                if crosses and not kinds.is_value(kind):
                    raise unlisted(f"passing or returning {describe(kind)}", statement)

    def check_conversions(self, possible: dict[str, set[Type]]) -> None:
        for statement in _statements(self.function):
            for variable, target, is_stored in self.conversions(statement):
                source = self.kind(variable)
                if source is types.undefined or isinstance(source, types.UndefVar):
                    continue
                if not kinds.can_convert(source, target):
                    cause = f"{describe(source)} is put where {describe(target)} is kept"
                    raise refusal(cause, statement)
                actual = [source, *possible[variable.name]]
                if is_stored and any(kinds.hides_small(kind, target) for kind in actual):
                    cause = "a small NumPy integer is mixed with others; put int() round it"
                    raise refusal(cause, statement)

    def possible_types(self, is_helper: bool) -> dict[str, set[Type]]:
        """For each variable that holds a number, the types that it may have in Python.

        numba gives `total` one wide type, where Python has now an int and now a uint8 or a float.
        Arithmetic on it must stay within the limits of each.
        """
        possible: dict[str, set[Type]] = defaultdict(set)
        numbers = [
            assignment
            for assignment in assignments(self.function)
            if kinds.is_number(sure(self.kind(assignment.target)))
        ]
        grew = True
        while grew:
            grew = False
            for assignment in numbers:
                found = self._types_given(assignment, possible, is_helper)
                grew |= not found <= possible[assignment.target.name]
                possible[assignment.target.name] |= found
        return possible

    def _types_given(
        self, assignment: ir.Assign, possible: dict[str, set[Type]], is_helper: bool
    ) -> set[Type]:
        value, kind = assignment.value, sure(self.kind(assignment.target))
        if sources := _copied(value):
            return set().union(*(possible[source.name] for source in sources))
        use = self.use(assignment)
        found = use and self.row(use)
        how = found[1].how if found else None
        if use and how in (UNARY, EXTREME):
            return set().union(*(possible[operand.name] for operand in use.operands))
        if use and found and how is ARITHMETIC:
            choices = [
                possible[x.name] if sure(self.kind(x)) != BOOL else {BOOL} for x in use.operands
            ]
            return {ARITHMETIC.result(found[0], *pair) or FLOAT for pair in product(*choices)}
        if op_of(value) == "call" and isinstance(callee := self.kind(value.func), types.Dispatcher):
            compiled = callee.dispatcher.overloads.values()
            same = [each for each in compiled if sure(each.signature.return_type) == kind]
            return {kind}.union(*(each.metadata["returns"] for each in same))
        # A float that comes out of a container or a step, or into a helper, may have been an int.
        if use and use.name in ("x[i]", ".pop"):
            is_sure = isinstance(self.kind(use.operands[0]), types.Array)
        elif isinstance(value, ir.Arg):
            is_sure = not is_helper
        else:
            is_sure = use is not None or isinstance(value, ir.Const | ir.Global)
        return {kind} if is_sure or kind != FLOAT else {FLOAT, INT}


def _copied(value: ir.Expr) -> list[ir.Var]:
    """The variables whose value an assignment may copy."""
    if op_of(value) == "phi":
        return [source for source in value.incoming_values if isinstance(source, ir.Var)]
    if op_of(value) == "cast":
        return [value.value]
    return [value] if isinstance(value, ir.Var) else []


def _field_type(owner: Type, name: str) -> Type:
    record = getattr(owner, "record", owner)
    return record.typeof(name) if name in record.fields else None
