"""Code that is not on the list is refused at its line, and then runs as plain Python."""

import collections
import math
import re
import traceback
import warnings

import networkx as nx
import numba
import numpy as np
import pytest
from helpers import ROOT
from test_kit import GRID, PAIRS

import fringelab as fl
from fringelab import compiled as jit
from fringelab import errors, tracebacks
from fringelab.compiled.operations import ROWS
from fringelab.compiled.pipeline import compile_safely, number_returned
from fringelab.kit import algorithm, expand, hold, is_goal, push, remove

NAMES = {"collections": collections, "math": math, "np": np, "nx": nx, "MOVES": [1, 2]}
NAMES |= {"BYTES": np.ones(3, np.uint8), "SINGLES": np.ones(3, np.float32), "REALS": np.ones(3)}
NAMES |= {"MASKED": np.ma.ones(3), "jitted": numba.njit(lambda x: x), "given": lambda f: f is None}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("print(n)", "`print` is not on the list"),
        ("n = len({n, 1})", "a set is not"),
        ("n = len(set([n]))", "`set` is not"),
        ("collections.deque([n])", "`deque` is not"),
        ("nx.path_graph(n)", "`path_graph` is not"),
        ("np.random.seed(n)", "`seed` is not"),
        ("n = np.sqrt(n)", "`sqrt` is not.*; write `math.sqrt`"),
        ("n = np.hypot(n, 1)", "write `math.hypot`"),
        ("n = np.arcsin(n)", "write `math.asin`"),
        ("n = np.linalg.norm(REALS)", "write `math.dist"),
        ("n = math.dist((n, 0.5), (1, 2))", "`math.dist` with tuple of int and float"),
        ("n = REALS.flat[n]", "`x.flat` with array of float is not"),
        ("n = REALS.argmax()", r"`\.argmax\(\)` is not"),
        ("n = mine(n - 1)", "a recursive call of `mine` is not"),
        ("n = jitted(n)", "`jitted` is not"),
        ("n = getattr(math, 'pi')", "`getattr` is not"),
        ("n = MOVES[n]", "the list `MOVES` is not"),
        ("n = MASKED[n]", "the MaskedArray `MASKED` is not"),
        ("n = misspelt", "`misspelt` is not defined"),
        ("n = given(lambda: 1)", "a function as a value is not"),
        ("n = len([m for m in (k for k in (n, 1))])", "a generator in this place is not"),
        ("n = max((n, 1), default=0)", "`max` with these arguments is not"),
        ("n = (n > 0) + (n > 1)", r"`\+` with bool and bool is not"),
        ("n = SINGLES[n] * 0.1", r"`\*` with float32 and float is not"),
        ("n = (BYTES + BYTES)[0]", r"`\+` with array of uint8 and array of uint8 is not"),
        ("n = len({0.5: n})", "`{a: b}` with dict from float to int is not"),
        ("n = len(sorted([[n], [1]]))", "`<` with tuple of list of int"),
        ("a = [n]; a[0] = 0.5", "float is put where int is kept"),
        ("a = {n: 1}; n = a[0.5]", r"`x\[i\]` with dict from int to int and float is not"),
        ("n = [n, BYTES[0]][1] * 100", "put int"),
        ("n = [max(n, BYTES[0])][0] * 100", "put int"),
        ("n = [2, n > 0][n]", "bool is put where int is kept"),
        ("a = REALS[1:]; a -= a", "`-=` with array"),
    ],
)
def test_what_is_not_on_the_list_is_refused_at_its_line(line, cause):
    names = dict(NAMES)
    exec(compile(f"def mine(n):\n    n += 1\n    {line}\n    return n", "cell", "exec"), names)
    with pytest.raises(jit.NotCompilable, match=cause) as caught:
        number_returned(compile_safely(names["mine"]), 1)
    assert (caught.value.file, caught.value.line) == ("cell", 3)


def test_code_that_a_library_generates_is_not_the_users():
    nx.path_graph(2)  # its first call swaps in code with a made-up file name
    assert not errors.runs_users_code(nx.path_graph)
    assert errors.runs_users_code(catches)


def test_a_line_that_python_is_not_running_is_shown_with_nothing_underlined():
    entry = tracebacks.traceback_at(__file__, catches.__code__.co_firstlineno + 2, "catches")
    (shown,) = traceback.format_tb(entry)
    assert [line.strip() for line in shown.splitlines()[1:]] == ["return 1 // n"]


def catches(n):
    try:
        return 1 // n
    except ZeroDivisionError:
        return 0


def may_be_unset(n):
    if n:
        m = 1
    return m


def counts_outside(n):
    def bump():
        nonlocal n
        n += 1

    bump()
    return n


def calls_itself_inside(n):
    down = None

    def down(m):  # noqa: F811
        return down(m - 1) if m else 0

    return down(n)


@pytest.mark.parametrize("function", [catches, may_be_unset, counts_outside, calls_itself_inside])
def test_statements_that_are_not_on_the_list_are_refused(function):
    with pytest.raises(jit.NotCompilable) as caught:
        number_returned(compile_safely(function), 1)
    assert caught.value.file == __file__


def by_label(node):
    return NAMES and node.state


def reads_the_engine(s):
    return s.start if s.goal == 0 else None


def rounds_h(s):
    s.start.h = s.start.h / 3


def takes_a_state_for_a_label(s):
    return s.start if s.start.state == (0, 0) else None


def has_a_fault_in_a_helper(s):
    push(s, s.start, len(by_label(s.start)))


@pytest.mark.parametrize(
    ("loop", "culprit", "cause"),
    [
        (reads_the_engine, reads_the_engine, "`x.goal` with search"),
        (rounds_h, rounds_h, "float is put where int is kept"),
        (takes_a_state_for_a_label, takes_a_state_for_a_label, "a node's state and tuple"),
        (has_a_fault_in_a_helper, by_label, "the dict `NAMES`"),
    ],
)
def test_a_refused_loop_warns_once_at_the_users_line(loop, culprit, cause):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        engines = [algorithm(loop)(GRID, *pair).engine for pair in PAIRS[:2]]
    (warning,) = caught
    assert engines == ["interpreted"] * 2 and cause in str(warning.message)
    assert (warning.filename, warning.lineno) == (__file__, culprit.__code__.co_firstlineno + 1)


def test_a_search_with_a_set_for_its_open_list_is_right():
    @algorithm
    def mine(s):
        waiting = {s.start}
        while waiting:
            node = min(waiting, key=lambda node: node.f)
            waiting.remove(node)
            remove(s, node)
            if is_goal(s, node):
                return node
            for child in expand(s, node):
                hold(s, child)
                waiting.add(child)

    with pytest.warns(UserWarning, match="a set"):
        costs = [mine(GRID, *pair).cost for pair in PAIRS]
    assert costs == [fl.astar(GRID, *pair, engine="interpreted").cost for pair in PAIRS]


def test_a_number_that_outgrows_64_bits_is_settled_in_python():
    def hashed(s):
        s.start.h = (s.start.h + 2) * 6364136223846793005 % 100

    with pytest.warns(UserWarning, match="more than 64 bits") as caught:
        assert algorithm(hashed)(GRID, *PAIRS[0]).engine == "interpreted"
    assert (caught[0].filename, caught[0].lineno) == (__file__, hashed.__code__.co_firstlineno + 1)


def test_the_docs_give_the_list():
    page = (ROOT / "docs" / "compiling.md").read_text().replace("\\|", "|")
    table = page.partition("## Operations")[2].partition("\n## ")[0]
    rows = re.findall(r"(?m)^\| [^`|]+ \| `(.*?)` \|", table)
    assert {name for row in rows for name in row.split("` `")} == set(ROWS)
