"""A mistake in a user's code is shown at its line, and code that cannot compile still runs."""

import inspect
import math
import re
import time
import traceback
import warnings
from collections import deque

import numpy as np
import pytest
from helpers import cell

import fringelab as fl
from fringelab.core import events
from fringelab.kit import (
    after,
    algorithm,
    expand,
    forget,
    hold,
    incumbent,
    is_goal,
    pop,
    push,
    put_after,
    read,
    take_from_bucket,
)

GRID = fl.generate.obstacles(20, 15, 0.25, moves="octiles")
PAIRS = fl.sample_pairs(GRID, 10)
ROW = fl.Grid("...", "octiles")
engines = pytest.mark.parametrize("engine", [None, "interpreted"])
pytestmark = pytest.mark.filterwarnings("error")

(EMPTY_HEAP, EMPTY_BUCKETS, HEAD, NOT_LISTED, NO_LIST, UNWRITTEN, NAN) = range(7)
(NO_RETURN, NOT_THE_GOAL, NO_EDGE, FALSE_INCUMBENT, FORGOTTEN) = range(7, 12)


@algorithm
def mistaken(s, mistake=0):
    """One loop has them all, so that it is compiled once."""
    if mistake == EMPTY_HEAP:
        pop(s)
    if mistake == EMPTY_BUCKETS:
        take_from_bucket(s)
    if mistake == HEAD:
        push(s, s.head, 0)
    if mistake == NOT_LISTED:
        after(s, s.start)
    if mistake == NO_LIST:
        put_after(s, s.start, s.start)
    if mistake == UNWRITTEN:
        read(s, 0, 3)
    if mistake == NAN:
        push(s, s.start, s.start.f * math.nan)
    if mistake == FALSE_INCUMBENT:
        incumbent(s, s.start)
    if mistake == NOT_THE_GOAL:
        return s.start
    for child in expand(s, s.start):
        if mistake == FORGOTTEN:
            forget(s, child)
            hold(s, child)
        for goal in expand(s, child):
            if is_goal(s, goal) and mistake == NO_RETURN:
                return None  # in place of the goal
            if mistake == NO_EDGE:
                goal.parent = s.start
            return goal
    return None


@engines
@pytest.mark.parametrize(
    ("mistake", "cause", "line"),
    [
        (EMPTY_HEAP, "the heap is empty", "pop(s)"),
        (EMPTY_BUCKETS, "the buckets are empty", "take_from_bucket(s)"),
        (HEAD, "is no node", "push(s, s.head, 0)"),
        (NOT_LISTED, "not in the list", "after(s, s.start)"),
        (NO_LIST, "not in the list", "put_after(s, s.start, s.start)"),
        (UNWRITTEN, "nothing was written", "read(s, 0, 3)"),
        (NAN, "NaN", "push(s, s.start, s.start.f * math.nan)"),
        (FALSE_INCUMBENT, "not the goal", "incumbent(s, s.start)"),
        (FORGOTTEN, "forgotten", "hold(s, child)"),
        (NOT_THE_GOAL, "not the goal", "return s.start"),
        (NO_RETURN, "write `return node`", "return None  # in place of the goal"),
    ],
)
def test_a_misused_step_or_a_wrong_answer_names_its_line(mistake, cause, line, engine):
    with pytest.raises(fl.AlgorithmError, match=cause) as caught:
        mistaken(ROW, (0, 0), (2, 0), mistake=mistake, engine=engine)
    frames = traceback.extract_tb(caught.value.__traceback__)
    assert {frame.filename for frame in frames} == {__file__} and frames[-1].line == line
    assert str(caught.value).splitlines()[1:] == [f"  line {frames[-1].lineno}: {line}"]


@engines
def test_a_path_must_follow_the_edges(engine):
    assert mistaken(ROW, (0, 0), (2, 0), mistake=-1).engine == "compiled"
    with pytest.raises(ValueError, match="must follow the edges of the space"):
        mistaken(ROW, (0, 0), (2, 0), mistake=NO_EDGE, engine=engine)


def made_up_node(s):
    push(s, 10**6, 0)


def returns_true(s):
    return True


def misspells_a_counter(s):
    s.count.raises += 1


def misspells_a_name(s):
    return nod if s.start.g else None  # noqa: F821


@pytest.mark.parametrize(
    ("loop", "cause"),
    [
        (made_up_node, "was given 1000000"),
        (returns_true, "the goal's node or None, not True"),
        (misspells_a_counter, r"counters=\('raises',\)"),
        (misspells_a_name, "'nod' is not defined"),
    ],
)
def test_a_mistake_that_does_not_compile_gets_its_error_and_no_warning(loop, cause):
    with pytest.raises((fl.AlgorithmError, NameError), match=cause) as caught:
        algorithm(loop)(GRID, *PAIRS[0])
    last = traceback.extract_tb(caught.value.__traceback__)[-1]
    assert (last.name, last.lineno) == (loop.__name__, loop.__code__.co_firstlineno + 1)


def prints(s):
    print(s.start.g)
    return fl.astar.loop(s)


def uses_a_deque(s):
    deque([s.start])
    return fl.astar.loop(s)


def uses_a_set(s):
    len({s.start})
    return fl.astar.loop(s)


def calls_itself(s, depth=3):
    return calls_itself(s, depth - 1) if depth else fl.astar.loop(s)


@pytest.mark.parametrize("loop", [prints, uses_a_deque, uses_a_set, calls_itself])
def test_other_python_runs_interpreted_with_one_warning_at_its_line(loop, capsys):
    search = algorithm(loop)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        results = [search(GRID, *pair) for pair in PAIRS[:2]]
    assert [(w.filename, w.lineno) for w in caught] == [
        (__file__, inspect.getsourcelines(loop)[1] + 1)
    ]
    for result, pair in zip(results, PAIRS, strict=False):
        assert (result.engine, result.path) == ("interpreted", fl.astar(GRID, *pair).path)
    assert capsys.readouterr().out == ("0\n0\n" if loop is prints else "")


def test_python_settles_what_compiled_code_cannot():
    @algorithm
    def cubes(s, base=1):
        return fl.astar.loop(s) if base * base * base > 0 else None

    assert cubes(GRID, *PAIRS[0]).engine == "compiled"
    with pytest.warns(UserWarning, match="runs as plain Python"):
        result = cubes(GRID, *PAIRS[0], base=2**21)
    assert (result.engine, result.status) == ("interpreted", "found")


def test_code_that_differs_when_compiled_is_not_used_compiled():
    source = inspect.getsource(fl.astar).replace("def astar", "def two_faced")
    key = "child.f if s.infinity > 2**62 else -child.f"  # compiled, a whole infinity is 2**61
    two_faced = cell(source.replace("child.g + child.h", key))["two_faced"]
    two_faced(GRID, PAIRS[0][0], PAIRS[0][0])  # too short a search to show it
    with pytest.warns(UserWarning, match="not the same as in Python"):
        runs = fl.compare(GRID, PAIRS, two_faced, repeats=1)
    assert set(runs.engine) == {"interpreted"} and runs.suboptimality.max() == 0


@engines
def test_a_trace_has_a_limit(engine, monkeypatch):
    monkeypatch.setattr(events, "MAX_EVENTS", 2**12)
    monkeypatch.setattr(events, "CHUNK", 2**8)
    walled = fl.Grid(np.tile(np.arange(40) != 38, (40, 1)), "octiles")
    with pytest.raises(ValueError, match="would pass 4,096 events"):
        fl.astar(walled, (0, 0), (39, 0), trace=True, engine=engine)
    short = fl.astar(walled, (0, 0), (39, 0), trace=True, engine=engine, max_expansions=300)
    assert len(short.expansions) == 300


def forgotten(s):
    return fl.astar.loop(s)


def forgotten_with_options(s, factor=1, eager=False):
    return fl.astar.loop(s)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: fl.compare(GRID, PAIRS, forgotten), "write @algorithm"),
        (lambda: fl.sweep([GRID], forgotten_with_options), "write @algorithm"),
        (lambda: fl.check_algorithm(forgotten), "write @algorithm"),
        (lambda: fl.fringe(GRID, (0, 0)), r"fringe\(.*missing a required argument: 'target'"),
        (lambda: fl.dijkstra(GRID, (0, 0)), r"dijkstra\(.*missing a required argument: 'target'"),
        (lambda: fl.compare(GRID), "missing 1 required positional argument: 'pairs'"),
        (lambda: fl.compare(GRID, PAIRS, heuristic="zero"), "unexpected keyword"),
        (lambda: fl.compare(GRID, PAIRS, lambda G, s, t, h, k: None), "argument: 'k'"),
    ],
)
def test_a_wrong_call_shows_its_cause_and_none_of_our_frames(call, cause):
    with pytest.raises(TypeError, match=cause) as caught:
        call()
    assert {frame.filename for frame in traceback.extract_tb(caught.tb)} == {__file__}


@pytest.fixture(scope="module")
def notebook():
    """Runs a cell in a real kernel, perhaps presses Stop, and gives the lines of its error."""
    manager = pytest.importorskip("jupyter_client.manager")
    kernel, client = manager.start_new_kernel()

    def wait_for(kind, request, receive):
        while True:
            message = receive(timeout=120)
            if (message["msg_type"], message["parent_header"].get("msg_id")) == (kind, request):
                return message["content"]

    def run(code, stop=False):
        if stop:
            code = f"print('ready', flush=True); {code}"
        # By default a kernel skips a cell that comes hard on the heels of an error.
        request = client.execute(code, stop_on_error=False)
        if stop:
            wait_for("stream", request, client.get_iopub_msg)
            time.sleep(0.5)
            kernel.interrupt_kernel()
        reply = wait_for("execute_reply", request, client.get_shell_msg)
        lines = [] if reply["status"] == "ok" else reply["traceback"]
        return [
            line for line in re.sub(r"\x1b\[[\d;]*m", "", "\n".join(lines)).splitlines() if line
        ]

    try:
        assert not run("import fringelab as fl; from fringelab.kit import *")
        assert not run("problem = fl.Grid('....'), (0, 0), (3, 0)")
        yield run
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)


@pytest.mark.parametrize(
    "call",
    [
        "typo(*problem)",
        "fl.compare(problem[0], [problem[1:]], typo)",
        "fl.sweep([fl.Case(problem[0], [problem[1:]])], typo)",
    ],
)
def test_a_notebook_shows_a_typo_in_a_few_lines(notebook, call):
    assert not notebook("@algorithm\ndef typo(s):\n    if s.start.g:\n        vist(s, s.start)")
    shown = notebook(call)
    assert len(shown) <= 14 and "fringelab" not in "".join(shown), "\n".join(shown)
    assert any(re.match(r"-+> 4 +vist", line) for line in shown) and "NameError" in shown[-1]


@pytest.mark.parametrize("step", ["visit(s, s.start)", "print('.', end='')"])
def test_stop_ends_an_endless_loop_and_shows_it(notebook, step):
    assert not notebook(f"@algorithm\ndef spin(s, go=False):\n    while go:\n        {step}")
    assert not notebook("for _ in range(300): spin(*problem)")  # past the check of the engines
    shown = notebook("spin(*problem, go=True)", stop=True)
    assert len(shown) <= 16 and "KeyboardInterrupt" in shown[-1], "\n".join(shown)
    assert any(re.match(r"-+> [34] +(while|visit|print)", line) for line in shown), "\n".join(shown)
    assert not notebook("assert fl.astar(*problem, engine='interpreted').cost == 3")
