"""A net under the compiler: a user's code begins its first searches in both engines."""

import functools

from fringelab.compiled import NotCompilable, untimed
from fringelab.compiled.engine.batch import Kernel, Run
from fringelab.compiled.engine.interpret import interpret
from fringelab.compiled.engine.outcomes import Outcomes
from fringelab.compiled.engine.pairs import Pairs
from fringelab.core.heuristic import Own
from fringelab.core.limits import NO_LIMIT
from fringelab.core.plan import Plan

MOST_EXPANSIONS, MOST_NANOSECONDS = 1000, 500_000_000  # of one search
ENOUGH_EXPANSIONS = 300  # in all, since a first search may be too short to show anything


def cross_check(kernel: Kernel, plan: Plan, pairs: Pairs, trace: bool) -> None:
    """Compile the kernel, and refuse it if that fails or if it does not do what Python does.

    None of this is timed. A mistake that Python finds in the code is raised.
    """
    if not kernel.is_users or kernel.refusal or kernel.checked >= ENOUGH_EXPANSIONS:
        return
    with untimed():
        _compare_engines(kernel, plan, pairs[:1], trace)


def _compare_engines(kernel: Kernel, plan: Plan, pair: Pairs, trace: bool) -> None:
    try:
        Run(plan, pair, trace).compile()
    except NotCompilable as error:
        kernel.refusal = NotCompilable(*error.args)  # without the frames that it passed
        return
    if not plan.heuristic.compiles:  # it may be random, and both must get the same values
        h = plan.heuristic.for_problem(*pair.ends[0])
        plan = plan._replace(heuristic=Own(name=h.name, own=functools.cache(h.function())))
    limit = min(plan.max_expansions, MOST_EXPANSIONS)
    expected = interpret(
        plan._replace(max_expansions=limit, max_nanoseconds=MOST_NANOSECONDS), pair
    )
    expanded = max(expected.last.tally.expanded, 0)  # which may be missing
    kernel.checked += expanded + 1
    try:
        as_far = plan._replace(max_expansions=expanded, max_nanoseconds=NO_LIMIT)
        found = Run(as_far, pair, trace).outcomes()
    except Exception:  # it gave no wrong answer, and the search itself will meet this again
        pass
    else:
        if _facts(found) != _facts(expected):
            cause = "compiled, the start of the search was not the same as in Python"
            kernel.refusal = RuntimeError(cause)


def _facts(outcomes: Outcomes) -> list[object]:
    columns = [outcomes.status, outcomes.cost, *outcomes.counters.values()]
    return [outcomes.path, *(column.item(0) for column in columns)]
