"""A net under the compiler: a user's code begins its first searches in both engines."""

from fringelab import compiled as jit
from fringelab.core import interpreted
from fringelab.core.batch import Kernel, Run
from fringelab.core.outcomes import Outcomes
from fringelab.core.pairs import Pairs
from fringelab.core.plan import Plan

MOST_EXPANSIONS, MOST_SECONDS = 1000, 0.5  # of one search
ENOUGH_EXPANSIONS = 300  # in all, since a first search may be too short to show anything


def cross_check(kernel: Kernel, plan: Plan, pairs: Pairs, trace: bool) -> None:
    """Compile the kernel, and refuse it if that fails or if it does not do what Python does.

    None of this is timed. A mistake that Python finds in the code is raised.
    """
    if not kernel.is_users or kernel.refusal or kernel.checked >= ENOUGH_EXPANSIONS:
        return
    with jit.untimed():
        _compare_engines(kernel, plan, pairs[:1], trace)


def _compare_engines(kernel: Kernel, plan: Plan, pair: Pairs, trace: bool) -> None:
    try:
        Run(plan, pair, trace).compile()
    except jit.NotCompilable as error:
        kernel.refusal = jit.NotCompilable(*error.args)  # without the frames that it passed
        return
    limit = min(plan.max_expansions, MOST_EXPANSIONS)
    expected = interpreted.run(plan._replace(max_expansions=limit, max_seconds=MOST_SECONDS), pair)
    expanded = expected.tally(0).expanded
    kernel.checked += expanded + 1
    try:
        as_far = plan._replace(max_expansions=expanded, max_seconds=None)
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
