"""However compiled code ends, it can be stopped, it shows the user's line, and it frees memory."""

import heapq
import traceback
from typing import NamedTuple

import numpy as np
import pytest
from numba.core.runtime import _nrt_python, rtsys
from test_kit import GRID, PAIRS

import fringelab as fl
from fringelab import compiled as jit
from fringelab import progress, ram
from fringelab.compiled.pipeline import compile_safely
from fringelab.kit import algorithm, expand, hold, is_goal, remove


def compiled(function):
    safe = compile_safely(function)
    return jit.entry_point(lambda how: safe(how), None, _nrt=True)


@pytest.fixture
def unfreed():
    """unfreed() counts the blocks that compiled code has made and not freed since the start."""
    _nrt_python.memsys_enable_stats()
    yield lambda: (stats := rtsys.get_allocation_stats()).mi_alloc - stats.mi_free
    _nrt_python.memsys_disable_stats()


@pytest.fixture
def ctrl_c():
    """What the signal's handler does, at the first poll."""

    def interrupt():
        raise KeyboardInterrupt

    progress.this_thread.on_poll = interrupt
    yield
    progress.this_thread.on_poll = None


def fails_inside(how, items, table):
    copy = items[:]
    if how == 1:
        return table[len(copy)]
    while how == 2:
        copy[0] = 1 - copy[0]
    return copy[9 if how == 3 else 0]


def fails(how):
    items, table, array, nested = [1, 2], {1: 2}, np.zeros(3), [[1], [2]]
    same = items
    for item in items:
        for key in table:
            array[0] = fails_inside(how, same, table) + item + nested[key][0]
            if how == 4:
                table[5] = 1
    if how == 5:
        first, second, third = items
        return first + second + third
    if how == 6:
        return table.pop(7)
    if how == 7:
        return sorted([(1, np.nan), (1, 0.5)], reverse=True)[0][0]
    if how == 8:
        heap = [(1, np.nan)]
        heapq.heappush(heap, (1, 0.5))
    while how == 9:
        items.append(len(items))
    if how == 10:
        return len(np.zeros(10**6 * 10**6))
    return len([0] * 10**12) if how == 11 else len(array) + len(same)


@pytest.fixture(scope="module")
def failing():
    function = compiled(fails)
    assert function(0) == 5
    return function


ERRORS = {1: KeyError, 3: IndexError, 4: RuntimeError, 5: ValueError, 6: KeyError}
ERRORS |= {7: ArithmeticError, 8: ArithmeticError, 9: MemoryError, 10: MemoryError, 11: MemoryError}


@pytest.mark.parametrize("how", ERRORS)
def test_an_error_frees_every_list_dict_and_array(how, failing, unfreed, monkeypatch):
    monkeypatch.setattr(ram, "DEFAULT_BUDGET", 50 * 2**20)
    before = unfreed()
    with pytest.raises(ERRORS[how]):
        failing(how)
    assert unfreed() == before


def test_ctrl_c_shows_the_loop_and_its_caller(failing, unfreed, ctrl_c):
    before = unfreed()
    with pytest.raises(KeyboardInterrupt) as caught:
        failing(2)
    caller, loop, poll, _handler = traceback.extract_tb(caught.tb)[-4:]
    assert (caller.name, loop.name, poll.name) == ("fails", "fails_inside", "poll")
    assert "fails_inside(how" in caller.line
    assert loop.line in ("while how == 2:", "copy[0] = 1 - copy[0]")
    assert unfreed() == before


def test_rules_that_never_run_out_of_edges_hear_ctrl_c(ctrl_c):
    class Endless(NamedTuple):
        edges: int

        def next_edge(self, state, edges, goal):
            return self.edges

    def exhaust(rules):
        while rules.next_edge(0, 0, 0):
            pass

    with pytest.raises(KeyboardInterrupt):
        jit.entry_point(exhaust, None)(Endless(1))


def test_a_limit_frees_the_loops_memory(unfreed):
    @algorithm
    def breadth_first(s):
        queue, depths = [s.start], np.zeros(9)
        hold(s, s.start)
        for node in queue:
            same = queue
            if is_goal(s, node):
                return node
            remove(s, node)
            for child in expand(s, node):
                hold(s, child)
                same.append(child)
                depths[0] += 1

    assert breadth_first(GRID, *PAIRS[0]).engine == "compiled"
    before = unfreed()
    results = [breadth_first(GRID, *pair, max_expansions=3) for pair in PAIRS]
    assert {(r.engine, r.status) for r in results} >= {("compiled", "limit")}
    assert unfreed() == before


def test_an_interpreted_loop_that_grows_without_end_is_stopped(monkeypatch):
    def hoards(s):
        kept = []
        while len(kept) < 10**5:  # a gigabyte, should the guard fail
            kept.append(b"x" * (10**4 + len(kept) % 2) + bytes(sum(range(500)) % 2))

    monkeypatch.setattr(ram, "DEFAULT_BUDGET", 20 * 2**20)
    with pytest.raises(MemoryError, match="outgrown its memory"):
        fl.algorithm(hoards)(GRID, *PAIRS[0], engine="interpreted")
