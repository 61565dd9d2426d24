"""Run a loop as plain Python, on any space and with any heuristic."""

import math
import operator
import sys
from collections import defaultdict

import numpy as np

from fringelab.collector import collections_deferred
from fringelab.compiled import MemoryGuard
from fringelab.core import mistakes
from fringelab.core.buckets import RING, WORD
from fringelab.core.children import estimate, improve
from fringelab.core.events import Recorder
from fringelab.core.finish import finish, rule_out
from fringelab.core.frontier import make_head
from fringelab.core.limits import start_clock
from fringelab.core.outcomes import Outcomes
from fringelab.core.pairs import Pairs
from fringelab.core.plan import MEMORIES, TIES, Plan
from fringelab.core.records import AlgorithmError, LimitReached, Node, Search
from fringelab.core.rounding import SAFE_INTEGER, TOLERANCE, loosened
from fringelab.core.table import node_for
from fringelab.core.tally import LIMIT, tally_class, tally_dtype
from fringelab.heuristics.choice import in_python
from fringelab.heuristics.heuristic import Estimator
from fringelab.heuristics.values import checked_estimate
from fringelab.progress import Task
from fringelab.spaces import Cost, Goal, Label


def run(plan: Plan, pairs: Pairs, trace: bool = False) -> Outcomes:
    """Search between each pair."""
    dtype = tally_dtype(plan.own_counters, object)
    read, rows = operator.attrgetter(*dtype.names or ()), []
    with plan.task(len(pairs)) as task:
        for source, target in pairs.ends:
            s = _search(new_search(plan, source, target, trace), plan, task)
            if s.heuristic and type(s.count._cost) is int and s.count._cost > SAFE_INTEGER:
                rounded_down = _rounded_down(s.heuristic)
                s = new_search(plan, source, target, trace)
                s.heuristic = rounded_down
                _search(s, plan, task)
            rows.append(read(s.count))
            task.advance()
    return Outcomes(
        engine="interpreted",
        tallies=np.array(rows, dtype),
        own_counters=plan.own_counters,
        path=s.path,
        solutions=s.solutions,
        events=s.events.columns() if trace else None,
    )


def new_search(plan: Plan, source: Label, target: Label | Goal, trace: bool) -> Search:
    head = Node()
    head._state = None
    make_head(head)
    by_g, by_age = TIES[plan.ties]
    cutoff = math.inf if plan.cutoff is None else loosened(plan.cutoff)
    s = Search(
        start=head,
        head=head,
        count=tally_class(plan.own_counters)(),
        infinity=math.inf,
        space=plan.space,
        heuristic=None if plan.heuristic.is_zero else in_python(plan.heuristic, target),
        goal=target,
        one_target=not isinstance(target, Goal),
        memory=MEMORIES[plan.memory],
        cutoff=min(cutoff, sys.float_info.max),  # so that an infinite f is pruned
        hashed=True,
        max_stored=plan.space.max_stored,
        max_expansions=plan.max_expansions,
        max_nanoseconds=plan.max_nanoseconds,
        reopen=plan.reopen,
        by_g=by_g,
        by_age=by_age,
        nodes={},
        stamp=1,
        slots={},
        heap=[],
        buckets=defaultdict(Node),
        occupied=[0] * (RING // WORD),
        arrays=({}, {}),
        candidate=[],
        path=[],
        solutions=[],
        tracing=trace,
        events=Recorder(),
    )
    s.start = node_for(s, source)
    return s


def _search(s: Search, plan: Plan, task: Task) -> Search:
    def show_progress(task: Task) -> None:
        task.note = f"{s.count.expanded:,} expansions"

    task.refresh = show_progress
    source = s.start._state
    possible = s.space.may_reach(source, s.goal)
    # Collections wait, or one search would pay for the garbage of all.
    with collections_deferred(), MemoryGuard():
        start_clock(s)
        try:
            if possible and improve(s, s.start, s.start, 0):
                s.count._estimate = s.start.h
                _run_loop(s, plan)
            else:
                rule_out(s)
                s.count._estimate = estimate(s, source)
        except LimitReached:
            if s.count._status != LIMIT:  # it was another search's, which this loop started
                raise
        finally:
            # A traceback would keep them, and a notebook keeps its last traceback.
            s.nodes.clear()
            s.heap.clear()
    return s


def _run_loop(s: Search, plan: Plan) -> None:
    try:
        goal = plan.loop(s, *plan.options)
    except (AlgorithmError, AttributeError) as error:
        raise mistakes.of_a_step(error) from None
    try:
        if not isinstance(goal, Node | None):
            raise AlgorithmError(f"the loop must return the goal's node or None, not {goal!r}")
        finish(s, goal)
    except AlgorithmError as error:
        again = new_search(plan._replace(max_seconds=None), s.start._state, s.goal, trace=False)
        improve(again, again.start, again.start, 0)
        raise mistakes.of_the_answer(error, plan, again) from None


def _rounded_down(h: Estimator) -> Estimator:
    """With a real h, f is a float, which is too coarse to tell very large integers apart."""

    def whole_h(node: Label, target: Label | Goal) -> Cost:
        value = checked_estimate(h(node, target), node, target)
        if type(value) is int or value == math.inf:
            return value
        return math.floor(value * (1 - TOLERANCE))

    return whole_h
