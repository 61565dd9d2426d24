"""Code as people write it: compiled, it does what Python does, or is refused with its line."""

import heapq
import importlib
import math
import multiprocessing
import sys
import textwrap
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import networkx as nx
import numba
import numpy as np
import pytest
from test_kit import GRID, PAIRS, WEIGHTED, cell, engines, same_search

import fringelab as fl
from fringelab.kit import algorithm, expand, hold, is_goal, neighbours, pop, push, remove, visit

HARD = max(PAIRS, key=lambda pair: fl.astar(GRID, *pair).counters.expanded)


@algorithm
def textbook(s):
    """heapq, a closed set, dicts by node and by state, None, and a walk up the parents."""
    queue, depth, seen = [(s.start.f, 0, s.start)], {s.start: 0}, {s.start.state}
    closed = set()
    previous, count = None, 0
    hold(s, s.start)
    while queue:
        node = heapq.heappop(queue)[2]
        if node in closed:
            continue
        closed.add(node)
        remove(s, node)
        if previous == node or not previous:
            visit(s, node)
        if node.parent != previous and previous is not node:
            visit(s, node)
        if node.parent is previous:
            visit(s, node)
        if is_goal(s, node):
            steps, above = 0, node.parent
            while above is not None:
                steps, above = steps + 1, above.parent
            return node if steps == depth[node] and node.state in seen else None
        for child in expand(s, node):
            count += 1
            depth[child] = depth[node] + 1
            seen.add(child.state)
            hold(s, child)
            heapq.heappush(queue, (child.f, count, child))
        previous = node
    return None


def test_the_textbook_form_of_a_star_runs_alike_in_both_engines():
    for pair in PAIRS:
        fast, slow = (textbook(GRID, *pair, engine=engine) for engine in (None, "interpreted"))
        assert fast.engine == "compiled" and same_search(fast, slow)
        assert fast.path == fl.astar(GRID, *pair, ties="fifo").path


@engines
def test_a_loop_may_relax_the_edges_itself(engine):
    def by_hand(s):
        s.start.parent = None
        push(s, s.start, 0)
        while s.count.frontier:
            node = pop(s)
            if is_goal(s, node):
                return node
            for child, cost in neighbours(s, node):
                if node.g + cost < child.g:
                    child.g, child.parent = node.g + cost, node
                    push(s, child, child.f)
        return None

    assert algorithm(by_hand)(GRID, *HARD, engine=engine).path == fl.astar(GRID, *HARD).path


BY_LABEL = np.zeros(400)


def rounds_into_a_list(s):
    [1, 1][0] = 0.5


def takes_a_state_for_a_name(s):
    return s.start if s.start.state == "s" else None


def takes_a_state_for_an_index(s):
    push(s, s.start, BY_LABEL[s.start.state])


def reads_by_name(s):
    push(s, s.start, getattr(math, "pi"))  # noqa: B009


def sums_a_generator(s):
    push(s, s.start, sum(x for x in (1, 2)))


@pytest.mark.parametrize(
    ("loop", "cause"),
    [
        (rounds_into_a_list, "would round"),
        (takes_a_state_for_a_name, "no label"),
        (takes_a_state_for_an_index, "no label"),
        (reads_by_name, "getattr"),
        (sums_a_generator, "square brackets"),
    ],
)
def test_what_would_differ_from_python_is_refused(loop, cause):
    with pytest.raises(fl.AlgorithmError, match=f"cannot be compiled.*{cause}") as caught:
        algorithm(loop)(fl.freeze(nx.path_graph(3)), 0, 2)
    assert f"line {loop.__code__.co_firstlineno + 1}:" in str(caught.value)


@pytest.mark.parametrize("decorator", [numba.njit, numba.vectorize])
def test_a_helper_that_would_keep_its_old_globals_is_refused(decorator):
    helper = decorator(lambda x: 2 * x)
    with pytest.raises(fl.AlgorithmError, match="take numba's decorator off"):
        algorithm(lambda s: push(s, s.start, helper(s.start.f)))(GRID, *HARD)
    with pytest.raises(TypeError, match="take numba's decorator off"):
        fl.astar(GRID, *HARD, fl.heuristics.compiled(lambda a, b: helper(a[0])))
    with pytest.raises(TypeError, match="a plain function"):
        fl.heuristics.compiled(decorator(lambda a, b: 0))


def test_a_mistake_in_a_helper_from_another_cell_is_shown_there():
    names = cell("def mine(s): helper(s)")
    names["helper"] = takes_a_state_for_an_index
    with pytest.raises(fl.AlgorithmError, match=r"line \d+: push\(s, s.start, BY_LABEL"):
        algorithm(names["mine"])(fl.freeze(nx.path_graph(3)), 0, 2)


@engines
def test_a_search_cannot_leave_a_mark_on_an_option(engine):
    def marks(s, seen=BY_LABEL):
        seen[0] = 1

    with pytest.raises(ValueError, match="read-only"):
        algorithm(marks)(GRID, *HARD, engine=engine)
    assert BY_LABEL.flags.writeable and not BY_LABEL.any()


@engines
def test_a_key_is_one_number(engine):
    with pytest.raises(fl.AlgorithmError, match="one number"):
        algorithm(lambda s: push(s, s.start, (1, 2)))(GRID, *HARD, engine=engine)


@engines
def test_a_dead_end_among_the_neighbours_is_no_dropped_node(engine):
    def looks(s):
        list(neighbours(s, s.start))
        list(expand(s, s.start))

    frozen = fl.freeze(nx.DiGraph([(0, 1), (2, 3)]))
    h = fl.heuristics.table(frozen, [0, math.inf, 0, 0], 3)
    assert algorithm(looks)(frozen, 0, 3, h, engine=engine).status == "unreachable"


def test_a_worker_and_a_helper_see_a_module_as_it_is_now(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    file = tmp_path / "my_settings.py"
    file.write_text("FACTOR = 1\ndef key(node, module): return node.g + module.FACTOR * node.h")
    names = cell(textwrap.dedent(WEIGHTED).replace("key(child)", "key(child, settings)"))
    settings = names["settings"] = importlib.import_module("my_settings")

    def expanded(executor):
        names["key"] = settings.key
        case, options = fl.Case(GRID, [HARD]), {"engine": executor and "interpreted"}
        runs = fl.sweep([case], names["mine"], executor=executor, progress=False, **options)
        return runs.expanded[0]

    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as processes:
        first = expanded(None)
        assert expanded(processes) == first
        settings.FACTOR = 0
        assert expanded(processes) == expanded(None) > first
        file.write_text("FACTOR = 0\ndef key(node, module): return node.f")
        importlib.reload(settings)
        assert expanded(processes) == first


def test_a_formula_may_have_defaults_and_is_never_used_stale():
    names = cell("UNIT = 100\ndef h(a, b, axis=0): return UNIT * abs(a[axis] - b[axis])")
    h = fl.heuristics.compiled(by="position")(names["h"])
    result = fl.astar(GRID, *HARD, h)
    assert result.engine == "compiled" and same_search(result, fl.astar(GRID, *HARD, names["h"]))
    assert same_search(result, fl.astar(GRID, *HARD, result.heuristic))
    names["UNIT"] = 0
    again = fl.astar(GRID, *HARD, result.heuristic)
    assert same_search(again, fl.astar(GRID, *HARD, "zero"))


def test_the_check_counts_only_what_it_has_checked():
    def fragile(s, factors=[1]):  # noqa: B006  # a list keeps it interpreted
        push(s, s.start, 0)
        while s.count.frontier:
            if is_goal(s, node := pop(s)):
                return node
            for child in expand(s, node):
                push(s, child, child.f + 0 * math.sqrt(factors[0] - child.g % 1))
        return None

    assert "ran only interpreted" in repr(fl.check_algorithm(algorithm(fragile), 30))
    check = fl.check_algorithm(partial(algorithm(fragile), factors=[0]), 30)
    assert not check.ok and check.reason.startswith("ValueError")
    assert 20 <= fl.check_algorithm(fl.bucket_astar, 30).problems < 30
