"""From a function's bytecode to numba's intermediate form, alike on each version of Python."""

import dis
from contextlib import suppress
from types import FunctionType

from numba.core import analysis, bytecode, interpreter, ir, postproc
from numba.core.errors import ConstantInferenceError

from fringelab.compiled.failures import NotCompilable


class _Translator(interpreter.Interpreter):
    def _remove_unused_temporaries(self) -> None:
        """numba's own loses the value of `:=`."""


def translate(function: FunctionType) -> ir.FunctionIR:
    code = function.__code__
    line = code.co_firstlineno
    for step in dis.get_instructions(code):
        if step.opname == "PUSH_EXC_INFO":
            raise NotCompilable("`try` and `with` do not compile", code.co_filename, line)
        line = (step.positions and step.positions.lineno) or line
    identity = bytecode.FunctionIdentity.from_function(function)
    steps = bytecode.ByteCode(identity)
    steps.exception_entries = ()  # any that are left only tidy up after a comprehension
    translated = _Translator(identity).interpret(steps)
    postproc.PostProcessor(translated).run()
    for block in translated.blocks.values():
        if isinstance(block.terminator, ir.Raise):
            block.body = [_plain_raise(translated, block.terminator)]
        for call in block.find_exprs("call"):
            call.func = _first_holder(translated, call.func)
        _prefer_call(block)
    for label in analysis.compute_cfg_from_blocks(translated.blocks).dead_nodes():
        del translated.blocks[label]
    return translated


def _plain_raise(function: ir.FunctionIR, statement: ir.Raise) -> ir.StaticRaise:
    """The search is run again interpreted after any error, so its message need not compile."""
    with suppress(ConstantInferenceError):
        match statement.exception and function.infer_constant(statement.exception):
            case (_, [str() as message]):  # the class and its arguments
                return ir.StaticRaise(RuntimeError, (message,), statement.loc)
    return ir.StaticRaise(RuntimeError, ("it raises an error",), statement.loc)


def _first_holder(function: ir.FunctionIR, callee: ir.Var) -> ir.Var:
    """In `f(a if b else c)`, f is handed from one temporary to the next along each branch."""
    holders, waiting, seen = [], [callee], {callee.name}
    while waiting:
        sources = function._definitions[(variable := waiting.pop()).name]
        if variable.name.startswith("$phi") and all(isinstance(s, ir.Var) for s in sources):
            waiting += [source for source in sources if source.name not in seen]
            seen.update(source.name for source in sources)
        else:
            holders.append(variable)
    return holders[0] if len(holders) == 1 else callee


def _prefer_call(block: ir.Block) -> None:
    """Python 3.14 writes any(generator) twice: as a loop for the built-in, and as a call."""
    for test in list(block.find_exprs("binop")):
        if test.rhs.name.startswith("$common_constant"):
            place = [getattr(statement, "value", None) for statement in block.body].index(test)
            del block.body[place : place + 3]  # the test, and `bool` of it
            block.body[-1] = ir.Jump(block.terminator.falsebr, test.loc)
