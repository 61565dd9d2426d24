"""Writing a checked function as machine code, with polls and one way out for errors."""

import math

from llvmlite import binding
from llvmlite import ir as llvm
from llvmlite.ir import Module, Value
from numba.core import analysis, callconv, cgutils, ir, ir_utils, lowering, types
from numba.core.codegen import CodeLibrary
from numba.core.types import Type

from fringelab.compiled import containers, intrinsics, scalars
from fringelab.compiled.checks import TypedFunction
from fringelab.compiled.kinds import FLOAT, INT, is_int, is_number, sure
from fringelab.compiled.operations import ARITHMETIC, COMPARE, UNARY, Computed, Native, Pasted
from fringelab.compiled.records import EdgesType
from fringelab.compiled.rewriting import ListedType, assigned, op_of
from fringelab.compiled.scalars import INT64, Emitter, Operand
from fringelab.errors import OURS

SHORT_LOOP = 64  # an innermost loop of this many steps does not poll, so that it can be unrolled
UNROLLED_LOOP = 16  # one of this many always is, and reads a puzzle's tiles from registers
BULK_TICKS = 256
SUCCESSES = callconv.RETCODE_OK, callconv.RETCODE_NONE


class CheckedLower(lowering.Lower):
    def pre_lower(self) -> None:
        super().pre_lower()
        self.code = Emitter(self.context, self.builder)
        self.typed = TypedFunction(self.func_ir, self.fndesc.typemap)
        self.possible = self.metadata["possible types"]
        self.lines: dict[llvm.Block, int] = {}  # for each block of machine code, its line of Python
        self.loops: dict[int, bool] = {}  # by the id of its first block: is it an innermost loop?
        self.unrolled: dict[int, Value] = {}  # by the id of a jump back: the request to LLVM
        loops = analysis.compute_cfg_from_blocks(self.blocks).loops()
        for header, loop in loops.items():
            is_innermost = self.loops[id(self.blocks[header])] = len(loop.body & loops.keys()) == 1
            if is_innermost and self._most_steps(self.blocks[header]) <= UNROLLED_LOOP:
                request = _request_to_unroll(self.module, f"{self.fndesc.unique_name} {header}")
                for jump in (self.blocks[label].terminator for label in loop.body):
                    if header in jump.get_targets():
                        self.unrolled[id(jump)] = request

    def _most_steps(self, header: ir.Block) -> float:
        """Of a loop over a tuple, `range(constant)` or `range(len(tuple))`. Else infinity."""
        step = next(header.find_exprs("iternext"), None)
        if step is None:
            return math.inf
        start = self._source(step.value)
        limit = self._argument_of("range", start.value) if op_of(start) == "getiter" else None
        if limit is None:
            return _tuple_length(self.typeof(step.value.name))
        if measured := self._argument_of("len", limit):
            return _tuple_length(self.typeof(measured.name))
        return getattr(self.typeof(limit.name), "literal_value", math.inf)

    def _source(self, variable: ir.Var) -> ir.Expr:
        return ir_utils.guard(ir_utils.get_definition, self.func_ir, variable)

    def _argument_of(self, name: str, variable: ir.Var) -> ir.Var | None:
        """If the variable is `name(x)`, then x."""
        call = self._source(variable)
        is_one = op_of(call) == "call" and self.typeof(call.func.name) == ListedType(name)
        return call.args[0] if is_one and len(call.args) == 1 else None

    def _find_singly_assigned_variable(self) -> None:
        """numba keeps these in registers, where `post_lower` could not find them."""
        super()._find_singly_assigned_variable()
        self._singly_assigned_vars -= set(filter(self._owns_memory, self._singly_assigned_vars))

    def _owns_memory(self, name: str) -> bool:
        return self.context.data_model_manager[self.typeof(name)].contains_nrt_meminfo()

    def _operand(self, variable: ir.Var) -> Operand:
        return Operand(self.typed.kind(variable), self.loadvar(variable.name))

    # Statements

    def pre_block(self, block: ir.Block) -> None:
        super().pre_block(block)
        if self.metadata["polls on entry"] and block is self.blocks[self.firstblk]:
            intrinsics.emit_tick(self.context, self.builder, across_calls=True)
        if id(block) in self.loops:
            self._tick(block)
        self._note_line(block.body[0].loc.line if id(block) in self.loops else block.loc.line)

    def _tick(self, header: ir.Block) -> None:
        step = next(header.find_exprs("iternext"), None)
        kind = step and self.typeof(step.value.name)
        if isinstance(kind, EdgesType):  # these always run out
            return
        is_long = cgutils.true_bit
        if step and self.loops[id(header)] and step.value.name in self.varmap:
            is_long = self._may_be_long(Operand(kind, self.loadvar(step.value.name)))
        with self.builder.if_then(is_long):
            intrinsics.emit_tick(self.context, self.builder)

    def _may_be_long(self, iterator: Operand) -> Value:
        if isinstance(iterator.kind, types.RangeIteratorType):
            left = self.builder.load(self.context.make_helper(self.builder, *iterator).count)
            return self.builder.icmp_signed(">", left, left.type(SHORT_LOOP))
        return cgutils.true_bit if _tuple_length(iterator.kind) > SHORT_LOOP else cgutils.false_bit

    def lower_inst(self, statement: ir.Stmt) -> None:
        for variable, kind, _ in self.typed.conversions(statement):
            if sure(self.typed.kind(variable)) != sure(kind):
                scalars.check_conversion(self.code, self._operand(variable), kind)
        use = self.typed.use(statement)
        name, row = (use and self.typed.row(use)) or ("", None)
        how = row.how if row else None
        if use and isinstance(how, Computed):
            self._compute(statement, name, how, use.operands)
        elif isinstance(how, Pasted):  # it was here only to be checked
            self.storevar(self.context.get_dummy_value(), statement.target.name)
        else:
            if use and isinstance(how, Native) and how.guard:
                how.guard(self.code, *(self.code.present(self._operand(x)) for x in use.operands))
            self._lower_with_numba(statement)
        if id(statement) in self.unrolled:
            self.builder.block.terminator.set_metadata("llvm.loop", self.unrolled[id(statement)])
        if row and row.is_bulk:
            intrinsics.emit_tick(self.context, self.builder, ticks=BULK_TICKS)
        if not isinstance(statement, ir.Del):
            self._note_line(statement.loc.line)

    def _lower_with_numba(self, statement: ir.Stmt) -> None:
        value = assigned(statement)
        if op_of(value) == "exhaust_iter":
            items = self.code.present(self._operand(value.value))
            if not isinstance(items.kind, types.BaseTuple):
                containers.require_length(self.code, items, INT64(value.count))
        super().lower_inst(statement)
        if op_of(value) == "iternext":
            iterator = self._operand(value.value)
            if isinstance(iterator.kind, types.DictIteratorType):
                pair = self._operand(statement.target)
                goes_on = self.context.pair_second(self.builder, pair.value, pair.kind)
                with self.builder.if_then(self.builder.not_(goes_on)):
                    containers.require_unchanged(self.code, iterator)

    def _compute(
        self, assignment: ir.Assign, name: str, how: Computed, variables: list[ir.Var]
    ) -> None:
        operands = [self._operand(variable) for variable in variables]
        kind = how.result(name, *(sure(operand.kind) for operand in operands))
        for place, operand in enumerate(operands):
            may_be_none = how is COMPARE or name in ("bool", "not") or (name, place) == ("in", 1)
            if not may_be_none:
                operands[place] = self.code.present(operand)
        result = Operand(kind, how.emit(self.code, name, kind, *operands))
        if how in (ARITHMETIC, UNARY) and is_number(kind):
            self._keep_within_limits(assignment.target, name, variables, [*operands, result])
        target = assignment.target.name
        self.storevar(scalars.exactly(self.code, result, self.typeof(target)), target)

    def _keep_within_limits(
        self, target: ir.Var, name: str, variables: list[ir.Var], values: list[Operand]
    ) -> None:
        """Raise where Python's arithmetic may be in another type, and differ for that."""
        kind = values[-1].kind
        limits = [other for other in self.possible[target.name] if is_int(other) and other != kind]
        # NumPy takes floats for a uint64 and an int64, which cannot be told from an int.
        has_int64 = INT in [self.typed.kind(variable) for variable in variables]
        if kind == types.uint64 and has_int64 and name in ("+", "-", "*", "//", "%", "**"):
            limits.append(INT)
        for limit in sorted(limits, key=str):
            for value in values:
                if limit == INT:  # the question is then whether floats would be exact
                    value = Operand(FLOAT, self.code.cast(value, FLOAT))
                scalars.check_fits(self.code, value, limit)

    # Errors

    def _note_line(self, line: int) -> None:
        for block in reversed(self.function.blocks):
            if block in self.lines:
                break
            self.lines[block] = line
        self.lines[self.builder.block] = line

    def post_lower(self) -> None:
        """Send every error through one block, which frees the variables and notes the line."""
        super().post_lower()
        builder, code = self.builder, self.func_ir.func_id.code
        owners = list(filter(self._owns_memory, self.varmap))
        is_users = not code.co_filename.startswith(OURS)
        failures = [
            block
            for block in self.function.blocks
            if isinstance(block.terminator, llvm.Ret)
            and not any(block.terminator.return_value is status for status in SUCCESSES)
        ]
        if not failures or not (owners or is_users):
            return
        way_out = builder.append_basic_block("failed")
        builder.position_at_end(way_out)
        status, line = builder.phi(callconv.errcode_t), builder.phi(INT64)
        for block in failures:
            status.add_incoming(block.instructions.pop().return_value, block)
            line.add_incoming(INT64(self.lines.get(block, code.co_firstlineno)), block)
            block.terminator = None
            llvm.IRBuilder(block).branch(way_out)
        for name in owners:  # a variable that is not in use holds a null pointer
            self.decref(self.typeof(name), builder.load(self.varmap[name]))
        if is_users:
            intrinsics.emit_line_of_error(self.context, builder, code, line)
        builder.ret(status)
        if owners:
            _keep_counts_on_errors(self.function, self.library)


def _tuple_length(kind: Type) -> float:
    """Of a tuple, or of the shortest that an iterator goes through. Else infinity."""
    if isinstance(kind, types.EnumerateType):
        return _tuple_length(kind.source_type)
    if isinstance(kind, types.ZipType):
        return min(map(_tuple_length, kind.source_types))
    if isinstance(kind, types.UniTupleIter):
        return len(kind.container)
    return len(kind) if isinstance(kind, types.BaseTuple) else math.inf


def _request_to_unroll(module: Module, name: str) -> Value:
    request = module.add_metadata([name, module.add_metadata(["llvm.loop.unroll.full"])])
    request.operands = request, request.operands[1]  # LLVM wants it to refer to itself
    return request


def _keep_counts_on_errors(function: llvm.Function, library: CodeLibrary) -> None:
    """numba's optimiser drops reference counts on the way to a `raise`, trusting that nothing is
    freed after one. Here that would free a list twice, so hide the sign that it goes by, in
    the function and in those that are linked to it."""
    for block in function.blocks:
        for instruction in block.instructions:
            instruction.metadata.pop("numba_exception_output", None)

    def hide_and_optimize() -> None:
        module = library._final_module
        text = str(module).replace("!numba_exception_output", "!fringelab_exception_output")
        library._final_module = binding.parse_assembly(text)
        library._final_module.name = module.name
        type(library)._optimize_final_module(library)  # now, while no step bears the sign

    library._optimize_final_module = hide_and_optimize
