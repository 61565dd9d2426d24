"""Finding the user's line, for a mistake that the engine noticed somewhere else."""

import io
import linecache
import sys
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from types import CodeType, FrameType

from fringelab.core.children import improve
from fringelab.core.plan import Plan
from fringelab.core.records import AlgorithmError, Node, Search
from fringelab.core.tally import Tally
from fringelab.errors import OURS, entries_of
from fringelab.tracebacks import traceback_at


def at_users_line(error: AlgorithmError | AttributeError, plan: Plan, again: Search) -> Exception:
    """The error to show for a search that failed. `again` is the same search, not yet begun."""
    in_loop = any(entry.tb_frame.f_code is plan.loop.__code__ for entry in entries_of(error))
    if in_loop:
        return _of_a_step(error)
    return _of_the_answer(error, plan, again) if isinstance(error, AlgorithmError) else error


def _of_a_step(error: AlgorithmError | AttributeError) -> Exception:
    """A step's complaint, as an error of the line that called it. Others stay as they are."""
    entries = entries_of(error)
    outside = [e for e in entries if not e.tb_frame.f_code.co_filename.startswith(OURS)]
    if not outside:
        return error
    caller, cause = outside[-1], str(error)
    if isinstance(error, AttributeError):
        if isinstance(error.obj, Tally):
            cause = f"no such counter is declared; write @algorithm(counters=({error.name!r},))"
        elif caller is entries[-1] or isinstance(error.obj, Node):
            return error
        else:
            cause = f"a step needs `s` and then a node, but was given {error.obj!r}"
    caller.tb_next = None  # so that the debugger opens there
    return _at(caller.tb_frame.f_code, caller.tb_lineno, cause).with_traceback(outside[0])


def _of_the_answer(error: AlgorithmError, plan: Plan, s: Search) -> AlgorithmError:
    """A complaint about what a loop returned, as an error of the line at which it did.

    Its frame is gone by now, so the loop is watched as it runs the same search, `s`, again.
    """
    code = plan.loop.__code__
    line = code.co_firstlineno

    def watch(frame: FrameType, event: str, argument: object) -> Callable[..., object] | None:
        nonlocal line
        if frame.f_code is not code:
            return None
        line = frame.f_lineno
        return watch

    improve(s, s.start, s.start, 0)
    usual = sys.gettrace()
    sys.settrace(watch)  # type: ignore[arg-type]
    try:
        with redirect_stdout(io.StringIO()), suppress(Exception):
            plan.loop(s, *plan.options)
    finally:
        sys.settrace(usual)
    traceback = traceback_at(code.co_filename, line, code.co_name)
    return _at(code, line, str(error)).with_traceback(traceback)


def _at(code: CodeType, line: int, cause: str) -> AlgorithmError:
    text = linecache.getline(code.co_filename, line).strip()
    return AlgorithmError(f"in {code.co_name}, {cause}\n  line {line}: {text}")
