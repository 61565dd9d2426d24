"""Run a loop as plain Python, on any space and with any heuristic."""

import math
import sys
from collections import defaultdict
from typing import Any

import numpy as np

from fringelab.engine import finish
from fringelab.engine.buckets import RING, WORD
from fringelab.engine.children import improve
from fringelab.engine.frontier import make_head
from fringelab.engine.plan import Plan
from fringelab.engine.records import AlgorithmError, LimitReached, Node, Search, Tally
from fringelab.engine.rounding import SAFE_INTEGER, loosened
from fringelab.engine.table import node_for
from fringelab.engine.trace import event_dtype
from fringelab.heuristics.choice import checked_estimate, in_python
from fringelab.jit import nanoseconds, user_code
from fringelab.spaces import Cost

EVENT = event_dtype(object)


def run(plan: Plan, source: Any, target: Any, trace: bool, h: Any = None) -> tuple[Any, ...]:
    """The tally, the cost, the path and the events."""
    s = new_search(plan, source, target, trace, h or in_python(plan.heuristic, target))
    count, path, possible = s.count, list[Any](), plan.space.may_reach(source, target)
    count.nanoseconds = -nanoseconds()
    try:
        if not (possible and improve(s, s.start, s.start, 0)):
            count.outcome = finish.STOPPED if count.pruned else finish.EXHAUSTED
        elif (goal := plan.loop(s, *plan.options)) is None:
            count.outcome = finish.without_a_path(s)
        elif isinstance(goal, Node):
            path = [None] * finish.longest_path(s)
            path = path[finish.retrace(s, goal, path) - 1 :: -1]
        else:
            raise AlgorithmError(f"the loop must return the goal's node or None, not {goal!r}")
        count.nanoseconds += nanoseconds()
    except LimitReached:
        count.outcome = finish.STOPPED
    except (AlgorithmError, AttributeError) as error:
        raise _with_the_line(error, plan.loop) from None

    path = plan.space.unfold(path)
    cost = plan.space.path_cost(path) if path else math.inf
    if s.heuristic is not None and h is None and type(cost) is int and cost > SAFE_INTEGER:
        return run(plan, source, target, trace, _rounded_down(s.heuristic))
    return count, cost, path, np.array(s.events, EVENT)


def new_search(plan: Plan, source: Any, target: Any, trace: bool, h: Any) -> Search:
    make_head(head := Node())
    head._state = None
    cutoff = min(sys.float_info.max, math.inf if plan.cutoff is None else loosened(plan.cutoff))
    s = Search(
        start=head, head=head, count=Tally(), infinity=math.inf, space=plan.space, heuristic=h,
        goal=target, memory=plan.memory, nodes={}, stamp=1, slots={}, heap=[],
        buckets=defaultdict(Node), occupied=[0] * (RING // WORD), arrays=({}, {}), tracing=trace,
        events=[], cutoff=cutoff, max_stored=plan.space.max_stored, reopen=plan.reopen,
        max_expansions=plan.max_expansions, by_g=plan.ties[0], by_age=plan.ties[1],
    )  # fmt: skip
    s.start = node_for(s, source)
    return s


def _rounded_down(h: Any) -> Any:
    """With a real h, f is a float, which is too coarse to tell very large integers apart."""

    def whole_h(node: Any, target: Any) -> Cost:
        value = checked_estimate(h(node, target), node, target)
        return value if type(value) is int or value == math.inf else math.floor(value * (1 - 1e-12))

    return whole_h


def _with_the_line(error: Exception, loop: Any) -> Exception:
    """A step's complaint, as an error of the user's last line. Other errors stay as they are."""
    users = deepest = None
    traceback = error.__traceback__
    while traceback:
        deepest = traceback
        if not user_code.is_ours(traceback.tb_frame.f_code):
            users = traceback
        traceback = traceback.tb_next
    cause = str(error)
    if isinstance(error, AttributeError):
        if users is deepest or isinstance(error.obj, Node):
            return error
        cause = f"a step needs `s` and then a node, but was given {error.obj!r}"
    code, line = (users.tb_frame.f_code, users.tb_lineno) if users else (loop.__code__, None)
    where = user_code.source_line(code.co_filename, line or code.co_firstlineno)
    if users:
        users.tb_next = None  # so that the debugger opens there
    return AlgorithmError(f"in {code.co_name}, {cause}\n{where}").with_traceback(users)
