"""A user's own algorithm: it runs as a built-in one does, and its mistakes are reported."""

import importlib
import inspect
import os
import signal
import subprocess
import sys
import textwrap
from functools import partial

import networkx as nx
import pytest
from helpers import graph

import fringelab as fl
from fringelab import jit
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
    read,
    remove,
    take_from_bucket,
    visit,
)
from fringelab.search import ALGORITHMS

GRID = fl.generate.obstacles(20, 15, 0.25, moves="octiles")
PAIRS = fl.sample_pairs(GRID, 10)
engines = pytest.mark.parametrize("engine", [None, "interpreted"])


def cell(source):
    names = {"__name__": "__main__"}
    exec("from fringelab.kit import *\n" + textwrap.dedent(source), names)
    return names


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
    compiling, names["g"] = jit.this_thread.compiling, GRID
    assert expanded(names["mine"]) == counts[0] and jit.this_thread.compiling == compiling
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
    check = fl.check_algorithm(mine)
    assert not check.ok and "its path costs" in check.reason and len(check.failure.graph) <= 5
    assert mine(*check.failure.arguments).cost > fl.astar(*check.failure.arguments).cost
    assert 0 < fl.check_algorithm(mine, 150, optimal=False).worst_excess <= 2


def test_the_check_sees_the_engines_disagree():
    key = "child.f if s.infinity > 2**62 else -child.f"  # compiled, a whole infinity is 2**61
    source = WEIGHTED.replace("key(child)", key)
    assert "interpreted, but" in fl.check_algorithm(cell(source)["mine"], optimal=False).reason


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
    assert fl.check_algorithm(pathmax, 150).ok


def empty_heap(s):
    pop(s)


def empty_buckets(s):
    take_from_bucket(s)


def made_up_node(s):
    push(s, 10**6, 0)


def head_as_a_node(s):
    push(s, s.head, 0)


def not_in_the_list(s):
    after(s, s.start)


def after_a_node_in_no_list(s):
    put_after(s, s.start, s.start)


def never_written(s):
    read(s, 0, 3)


def key_of_nan(s):
    push(s, s.start, s.start.f * float("nan"))


@engines
@pytest.mark.parametrize(
    ("loop", "cause"),
    [
        (empty_heap, "the heap is empty"),
        (empty_buckets, "the buckets are empty"),
        (made_up_node, "was given 1000000"),
        (head_as_a_node, "is no node"),
        (not_in_the_list, "not in the list"),
        (after_a_node_in_no_list, "not in the list"),
        (never_written, "nothing was written"),
        (key_of_nan, "NaN"),
    ],
)
def test_a_misused_step_names_the_users_line(loop, cause, engine):
    with pytest.raises(fl.AlgorithmError, match=cause) as caught:
        algorithm(loop)(GRID, *PAIRS[0], engine=engine)
    lines, first = inspect.getsourcelines(loop)
    assert str(caught.value).splitlines()[1:] == [f"  line {first + 1}: {lines[1].strip()}"]


def forgets_to_return(s):
    is_goal(s, s.start)


def returns_the_start(s):
    return s.start


def invents_an_edge(s):
    for child in expand(s, s.start):
        for goal in expand(s, child):
            goal.parent = s.start
            return goal
    return None


@engines
@pytest.mark.parametrize(
    ("loop", "target", "cause"),
    [
        (forgets_to_return, (0, 0), "write `return node`"),
        (returns_the_start, (2, 0), "not the goal"),
        (invents_an_edge, (2, 0), "no edge"),
    ],
)
def test_a_wrong_answer_is_refused(loop, target, cause, engine):
    with pytest.raises(ValueError, match=cause):
        algorithm(loop)(fl.Grid("...", "octiles"), (0, 0), target, engine=engine)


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


def test_a_variable_that_may_have_no_value_is_refused():
    source = (
        inspect.getsource(climb).replace("best = None", "pass").replace("best is None", "False")
    )
    with pytest.raises(fl.AlgorithmError, match="`best` may be used before it has a value"):
        algorithm(cell(source.replace("best.h", "node.h"))["climb"])(
            fl.Grid("..", "tiles"), (0, 0), (1, 0)
        )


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
    assert counts() == ("compiled", 0, False, 7)


def test_giving_up_does_not_count_as_unreachable():
    quitter = algorithm(lambda s: hold(s, s.start))
    assert quitter(GRID.to_networkx(), *PAIRS[0]).status == "gave_up"


def uses_networkx(s):
    nx.Graph()


def rounds_h(s):
    s.start.h = s.start.h / 3


def calls_itself(s, depth=3):
    return calls_itself(s, depth - 1) if depth else None


@pytest.mark.parametrize("loop", [uses_networkx, rounds_h, calls_itself])
def test_what_cannot_be_compiled_gets_a_short_error_and_still_runs_interpreted(loop):
    with pytest.raises(fl.AlgorithmError, match="cannot be compiled") as caught:
        algorithm(loop)(GRID, *PAIRS[0])
    assert inspect.getsourcelines(loop)[0][1].strip() in str(caught.value)
    assert len(str(caught.value)) < 400
    assert algorithm(loop)(GRID, *PAIRS[0], engine="interpreted").status == "limit"


def test_print_works_when_interpreted(capsys):
    algorithm(lambda s: print(s.start))(
        fl.Grid("..", "tiles"), (0, 0), (1, 0), engine="interpreted"
    )
    assert capsys.readouterr().out == "<Node (0, 0): g=0, h=100>\n"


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


@pytest.mark.skipif(os.name == "nt", reason="sends SIGINT")
def test_ctrl_c_stops_a_loop_that_calls_no_step():
    program = """
        import fringelab as fl
        def busy(x):
            for _ in range(200_000):
                x = x * x % 1009
            return x
        @fl.algorithm
        def spin(s, endless=False):
            x = 3
            while endless and x:
                x = busy(x)
        spin(fl.Grid(".."), (0, 0), (1, 0))
        try:
            print("ready", flush=True)
            spin(fl.Grid(".."), (0, 0), (1, 0), endless=True)
        except KeyboardInterrupt:
            print("stopped")
    """
    command = [sys.executable, "-c", textwrap.dedent(program)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "ready\n"
            with pytest.raises(subprocess.TimeoutExpired):
                child.wait(0.5)
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=30)[0] == "stopped\n"
        finally:
            child.kill()
