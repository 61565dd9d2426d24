"""A user's own algorithm: it runs as a built-in one does, and its mistakes are reported."""

import importlib
import inspect
import sys
import textwrap
from functools import partial

import networkx as nx
import pytest
from helpers import cell, graph

import fringelab as fl
from fringelab.compiled.engine import batch
from fringelab.kit import (
    after,
    algorithm,
    expand,
    hold,
    is_goal,
    neighbours,
    pop,
    push,
    put_after,
    remove,
    visit,
)
from fringelab.search.names import ALGORITHMS

GRID = fl.generate.obstacles(20, 15, 0.25, moves="octiles")
PAIRS = fl.sample_pairs(GRID, 10)
engines = pytest.mark.parametrize("engine", [None, "interpreted"])


def same_search(one, other):
    return (one.status, one.path, one.counters) == (other.status, other.path, other.counters)


@pytest.mark.parametrize("name", ["fringe", "array_fringe", "astar", "ida_star"])
def test_the_source_of_a_built_in_works_when_pasted_and_renamed(name):
    built_in = ALGORITHMS[name]
    mine = cell(inspect.getsource(built_in).replace(f"def {name}(", "def mine("))["mine"]
    assert inspect.signature(mine) == inspect.signature(built_in)
    for pair in PAIRS:
        result = mine(GRID, *pair, max_expansions=500)
        assert (result.algorithm, result.engine) == ("mine", "compiled")
        assert same_search(result, built_in(GRID, *pair, max_expansions=500))


@pytest.mark.parametrize("name", ALGORITHMS)
def test_each_parameter_is_explained(name):
    explained = inspect.getdoc(ALGORITHMS[name]).replace("source, target :", "source :\ntarget :")
    parameters = inspect.signature(ALGORITHMS[name]).parameters
    assert [explained.count(f"\n{parameter} :") for parameter in parameters] == [1] * len(
        parameters
    )


WEIGHTED = """
    FACTOR = 1
    def key(node):
        return node.g + FACTOR * node.h
    @algorithm(optimal=True)
    def mine(s):
        push(s, s.start, 0)
        while s.count.frontier:
            node = pop(s)
            visit(s, node)
            if is_goal(s, node):
                return node
            for child in expand(s, node):
                push(s, child, key(child))
"""


def test_an_edit_is_never_lost_and_an_unrelated_global_costs_no_compilation():
    names, pair = cell(WEIGHTED), max(PAIRS, key=lambda p: fl.astar(GRID, *p).counters.expanded)

    def expanded(search, **options):
        return search(GRID, *pair, **options).counters.expanded

    counts = [expanded(fl.best_first, evaluate=(1, b)) for b in (1, 3, 0)]
    assert len(set(counts)) == 3 and expanded(names["mine"]) == counts[0]
    kernels, names["g"] = len(batch._kernels), GRID
    assert expanded(names["mine"]) == counts[0] and len(batch._kernels) == kernels
    names["FACTOR"] = 3
    assert expanded(names["mine"]) == counts[1]
    exec("def key(node): return node.g", names)
    assert expanded(names["mine"]) == counts[2]


@engines
def test_a_loop_can_call_another_algorithms_loop(engine):
    mine = algorithm(lambda s: fl.astar.loop(s))
    assert same_search(mine(GRID, *PAIRS[0], engine=engine), fl.astar(GRID, *PAIRS[0]))


def test_a_false_claim_to_be_optimal_is_found_out():
    mine = cell(WEIGHTED.replace("FACTOR = 1", "FACTOR = 3"))["mine"]
    runs, G = fl.compare(GRID, PAIRS, mine), GRID.to_networkx()
    assert runs.optimal_cost.tolist() == [nx.dijkstra_path_length(G, *pair) for pair in PAIRS]
    assert runs.suboptimality.max() > 0
    check = fl.check_algorithm(mine, engine="interpreted")
    assert not check.ok and "its path costs" in check.reason and len(check.failure.graph) <= 5
    assert mine(*check.failure.arguments).cost > fl.astar(*check.failure.arguments).cost
    assert 0 < fl.check_algorithm(mine, 150, optimal=False, engine="interpreted").worst_excess <= 2


@algorithm(frontier="now/later")
def with_everything(s, order="best first", sizes=(1, 2.5)):
    """Options, a helper, a list and a dict of its own, and the heap and the list on one node."""
    put_after(s, s.head, s.start)
    seen, taken = {s.start.state: 0}, [s.start]
    while s.count.frontier:
        node = after(s, s.head)
        visit(s, node)
        if is_goal(s, node):
            return node if node.state in seen else None
        waiting = 0
        for child in expand(s, node):
            # Whole and real keys, on both sides of zero, in one heap.
            if child.h % 100:
                push(s, child, signed(child.f - 1000, order) * sizes[0])
            else:
                push(s, child, signed(child.f - 1000, order) * sizes[1])
            seen[child.state] = waiting = waiting + 1
        left = node
        for _ in range(waiting):
            taken.append(pop(s))
            put_after(s, left, taken[-1])
            left = taken[-1]
        remove(s, node)
    return None


def signed(value, order):
    return value if order == "best first" else -value


@pytest.mark.parametrize("order", ["best first", "worst first"])
def test_the_engines_agree_on_a_loop_that_uses_everything(order):
    for pair in PAIRS:
        fast, slow = (
            with_everything(GRID, *pair, order=order, engine=engine, trace=True)
            for engine in (None, "interpreted")
        )
        assert fast.engine == "compiled" and same_search(fast, slow)
        assert fast.trace.equals(slow.trace)


@algorithm(optimal=True)
def pathmax(s):
    push(s, s.start, s.start.f)
    while s.count.frontier:
        node = pop(s)
        if is_goal(s, node):
            return node
        for child, cost in neighbours(s, node):
            child.h = max(child.h, node.h - cost)
        for child in expand(s, node):
            push(s, child, child.f)
    return None


def test_pathmax_keeps_f_from_falling():
    frozen = fl.freeze(graph("sa 1, ab 1, sb 4, bt 5, st 8"))
    h = fl.heuristics.table(frozen, {"s": 0, "a": 6, "b": 0, "t": 0}, "t")
    trace = pathmax(frozen, "s", "t", h, trace=True).trace
    assert trace.f[trace.event == "expand"].tolist() == [0, 4, 7, 7]
    assert fl.check_algorithm(pathmax, 150, engine="interpreted").ok


def climb(s):
    node = s.start
    while not is_goal(s, node):
        best = None
        for child in expand(s, node):
            if best is None or child.h < best.h:
                best = child
        if best is None:
            return None
        node = best
    return node


@engines
def test_a_loop_that_drops_nodes_has_not_shown_that_there_is_no_path(engine):
    trap = fl.Grid("...@./.@@@./.....", "tiles")
    assert algorithm(climb)(trap, (0, 0), (4, 0), engine=engine).status == "gave_up"
    assert algorithm(climb)(trap, (0, 2), (4, 2), engine=engine).cost == 400


@engines
def test_a_loop_can_add_to_infinity(engine):
    stepped = cell(inspect.getsource(fl.ida_star).replace("flimit = fmin", "flimit = fmin + 50"))
    result = stepped["ida_star"](fl.Grid(".@./.@.", "tiles"), (0, 0), (2, 0), engine=engine)
    assert result.status == "unreachable"


def test_a_reloaded_file_reaches_what_was_imported_from_it(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    loop = textwrap.dedent(WEIGHTED).replace("key(child)", "my_keys.key(child)")
    text = f"import fringelab as fl, my_keys\nfrom fringelab.kit import *\n{loop}"
    text += "@fl.heuristics.compiled\ndef h(node, target): return 0\n"
    (tmp_path / "my_keys.py").write_text("def key(node): return node.g")
    (tmp_path / "my_loops.py").write_text(text)
    module = importlib.import_module("my_loops")
    mine, h, grid = module.mine, module.h, fl.Grid("...../.....", "tiles")

    def counts():
        result = mine(grid, (2, 0), (4, 0))
        return result.engine, result.counters.visited, result.counters.expanded > 2, h(0, 0)

    assert counts()[2:] == (True, 0)
    (tmp_path / "my_keys.py").write_text("def key(node): return node.f")
    importlib.reload(module.my_keys)
    assert counts() == ("compiled", 3, False, 0)
    (tmp_path / "my_loops.py").write_text(text.replace("visit(s, node)", "").replace("n 0", "n 7"))
    importlib.reload(module)
    assert counts() == ("compiled", None, False, 7)


def test_giving_up_does_not_count_as_unreachable():
    quitter = algorithm(lambda s: hold(s, s.start))
    assert quitter(GRID.to_networkx(), *PAIRS[0]).status == "gave_up"


def test_interpreted_reaches_a_search_inside_a_users_function():
    def wrapper(space, source, target, heuristic):
        return fl.fringe(space, source, target, heuristic)

    runs = fl.compare(GRID, PAIRS, [wrapper, "fringe"], engine="interpreted", repeats=1)
    assert set(runs.engine) == {"interpreted"}
    assert fl.fringe(GRID, *PAIRS[0]).engine == "compiled"


def test_bad_declarations_and_options_are_named():
    for make, message in [
        (lambda: algorithm(lambda s, step: None), "option=default"),
        (lambda: algorithm(lambda s, trace=1: None), "'trace'"),
        (lambda: algorithm(frontier="sorted"), "frontier is one of"),
        (lambda: algorithm(optimum=True), "'optimum'"),
        (lambda: fl.fringe(GRID, *PAIRS[0], ties="fifo"), "no option 'ties'"),
        (lambda: fl.compare(GRID, PAIRS, partial(fl.astar, ties="newest")), "ties is one of"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            make()
