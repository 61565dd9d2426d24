"""The one way to run searches: compiled where that is known to be right, and else interpreted."""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar

from fringelab import compiled as jit
from fringelab.compiled import user_code
from fringelab.core import interpreted
from fringelab.core.batch import Run, can_compile
from fringelab.core.cross_check import cross_check
from fringelab.core.events import TraceTooLongError
from fringelab.core.outcomes import Outcomes
from fringelab.core.pairs import Pairs
from fringelab.core.plan import Plan
from fringelab.core.records import CostsTooLargeError
from fringelab.core.work import current_work, doubt_all_work

_interpreting = ContextVar("interpreting", default=False)


def solve(plan: Plan, pairs: Pairs, trace: bool = False, engine: str | None = None) -> Outcomes:
    """Search between each of one or more pairs. One engine does them all."""
    if work := current_work():
        plan = work.limited(plan)
    user_code.check_names(plan.loop)
    if not wants_python(engine) and can_compile(plan, pairs):
        outcomes = _compiled_if_right(plan, pairs, trace)
    else:
        outcomes = interpreted.run(plan, pairs, trace)
    if work:
        work.compiled = work.compiled or outcomes.engine == "compiled"
        for row in range(len(pairs)):
            work.add(outcomes.tally(row), plan.own_counters)
    return outcomes


def note_users_search() -> None:
    """For each search that a user starts, since a thread of theirs does not inherit `measured`."""
    in_a_comparison = _interpreting.get(None) is not None
    if not in_a_comparison and current_work() is None:
        doubt_all_work()


def is_compiled(plan: Plan, pairs: Pairs) -> bool:
    """Would `solve` try to run these compiled?"""
    if wants_python(None) or not can_compile(plan, pairs):
        return False
    return Run(plan, pairs[:1], trace=False).kernel.refusal is None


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


def _compiled_if_right(plan: Plan, pairs: Pairs, trace: bool) -> Outcomes:
    """Wherever compiled code fails, Python decides what should happen."""
    run = Run(plan, pairs, trace)
    cross_check(run.kernel, plan, pairs, trace)
    failure = run.kernel.refusal
    if not failure:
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
