"""The one way to run searches: compiled where that is known to be right, and else interpreted."""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar

from fringelab import jit
from fringelab.engine import interpreted
from fringelab.engine.compiled import Kernel, Run, kernel_for
from fringelab.engine.cross_check import cross_check
from fringelab.engine.events import TraceTooLongError
from fringelab.engine.outcomes import Outcomes
from fringelab.engine.pairs import Pairs
from fringelab.engine.plan import Plan
from fringelab.engine.records import CostsTooLargeError
from fringelab.engine.work import current_work
from fringelab.jit import user_code

_interpreting = ContextVar("interpreting", default=False)


def solve(plan: Plan, pairs: Pairs, trace: bool = False, engine: str | None = None) -> Outcomes:
    """Search between each of one or more pairs. One engine does them all."""
    if work := current_work():
        plan = work.limited(plan)
    user_code.check_names(plan.loop)
    kernel = None if wants_python(engine) else kernel_for(plan, pairs, trace)
    if kernel is None:
        outcomes = interpreted.run(plan, pairs, trace)
    else:
        outcomes = _by_kernel(kernel, plan, pairs, trace)
    if work:
        work.compiled = work.compiled or outcomes.engine == "compiled"
        for row in range(len(pairs)):
            work.add(outcomes.tally(row), plan.own_counters)
    return outcomes


def is_compiled(plan: Plan, pairs: Pairs) -> bool:
    """Would `solve` try to run these compiled?"""
    kernel = None if wants_python(None) else kernel_for(plan, pairs, trace=False)
    return kernel is not None and kernel.refusal is None


def wants_python(engine: str | None) -> bool:
    if engine not in (None, "interpreted"):
        raise ValueError(f"engine is None (compiled where possible) or 'interpreted': {engine!r}")
    return engine is not None or _interpreting.get()


@contextmanager
def using(engine: str | None) -> Iterator[None]:
    """Apply `engine` to every search in here, even one that a user's own function starts."""
    token = _interpreting.set(wants_python(engine))
    try:
        yield
    finally:
        _interpreting.reset(token)


def _by_kernel(kernel: Kernel, plan: Plan, pairs: Pairs, trace: bool) -> Outcomes:
    """Compiled if it can be. Wherever that fails, Python decides what should happen."""
    cross_check(kernel, plan, pairs, trace)
    failure: Exception | None = kernel.refusal
    if not failure:
        run = Run(kernel, plan, pairs, trace)
        try:
            with plan.task(len(pairs)) as task:
                task.refresh = run.show_progress
                return run.outcomes()
        except CostsTooLargeError:
            return interpreted.run(plan, pairs, trace)
        except (CancelledError, MemoryError, TraceTooLongError, jit.NotCompilable):
            raise
        except Exception as error:
            failure = error
        if run.row > 0:  # compiled code has no traceback, but a real mistake shows again at once
            interpreted.run(plan, pairs[run.row : run.row + 1])
    try:
        outcomes = interpreted.run(plan, pairs, trace)
    except KeyboardInterrupt:
        jit.warn_interpreted(failure)
        raise
    jit.warn_interpreted(failure)  # only now, since a mistake in the code gets its error alone
    return outcomes
