"""Searches and formulas as people write them: they compile, and do what Python does."""

import heapq
import importlib
import math
import multiprocessing
import sys
import textwrap
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import networkx as nx
import numpy as np
import pytest
from test_kit import GRID, PAIRS, WEIGHTED, cell, engines, same_search

import fringelab as fl
from fringelab import compiled as jit
from fringelab.kit import algorithm, expand, hold, is_goal, neighbours, pop, push, remove, visit

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
HARD = max(PAIRS, key=lambda pair: fl.astar(GRID, *pair, engine="interpreted").counters.expanded)
PUZZLE = fl.SlidingTiles(3, 3)
BY_LABEL = np.zeros(400)


@algorithm
def textbook(s):
    """heapq, dicts by node and by state, None, and a walk up the parents."""
    queue, depth, closed = [], {s.start: 0}, {}
    heapq.heappush(queue, (s.start.f, 0, s.start))
    previous, count = None, 0
    hold(s, s.start)
    while queue:
        _, _, node = heapq.heappop(queue)
        if node.state in closed:
            continue
        closed[node.state] = count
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
            return node if steps == depth[node] else None
        for child in expand(s, node):
            count += 1
            depth[child] = depth[node] + 1
            hold(s, child)
            heapq.heappush(queue, (child.f, count, child))
        previous = node
    return None


@algorithm
def beam(s, width=20):
    level = [s.start]
    hold(s, s.start)
    while level:
        below = []
        for node in level:
            visit(s, node)
            if is_goal(s, node):
                return node
            remove(s, node)
            for child in expand(s, node):
                hold(s, child)
                below.append(child)
        level = sorted(below, key=lambda node: node.h)[:width]
    return None


@algorithm
def focal(s, slack=1.5):
    """Its lambda reads a variable that changes, and its generators stand for lists."""
    waiting = [s.start]
    hold(s, s.start)
    while waiting:
        bound = slack * min(node.f for node in waiting)
        node = min((each for each in waiting if each.f <= bound), key=lambda n: (n.h, bound - n.g))
        waiting.remove(node)
        remove(s, node)
        if is_goal(s, node):
            return node
        if node.g < 0:
            raise ValueError(f"{node} has a negative cost")
        for child in list(expand(s, node))[::-1]:
            if child not in waiting:
                hold(s, child)
                waiting.append(child)
    return None


@pytest.mark.parametrize(
    ("search", "space", "pairs"),
    [(textbook, GRID, PAIRS), (focal, GRID, PAIRS), (beam, PUZZLE, PUZZLE.instances(20))],
)
def test_a_search_runs_alike_in_both_engines(search, space, pairs):
    for pair in pairs:
        fast, slow = (search(space, *pair, engine=engine) for engine in (None, "interpreted"))
        assert fast.engine == "compiled" and fast.path and same_search(fast, slow)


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


RANDOM = np.random.default_rng(0)
DISTANCES = RANDOM.integers(0, 2**16, (15, 20), np.uint16)
AXES = RANDOM.random((15, 20, 10))
PATTERNS = (1, 2, 3, 4), (5, 6, 7, 8)
DATABASES = RANDOM.integers(0, 20, (2, 1 << 16), np.uint8)


def differential(node, target):
    return abs(int(DISTANCES[node[1], node[0]]) - int(DISTANCES[target[1], target[0]]))


def fastmap(node, target):
    (x, y), (goal_x, goal_y) = node, target
    by_loop = 0
    for axis in range(AXES.shape[2]):
        by_loop += abs(AXES[y, x, axis] - AXES[goal_y, goal_x, axis])
    return max(by_loop, np.abs(AXES[y, x] - AXES[goal_y, goal_x]).sum())


def additive(board, goal):
    where, total = [0] * 9, 0
    for square, tile in enumerate(board):
        where[tile] = square
    for number, pattern in enumerate(PATTERNS):
        index = 0
        for tile in pattern:
            index = index << 4 | where[tile]
        total += DATABASES[number][index]
    return total


def linear_conflict(board, goal):
    total = 0
    for square, tile in enumerate(board):
        if tile:
            (row, column), (home_row, home_column) = divmod(square, 3), divmod(goal.index(tile), 3)
            total += abs(row - home_row) + abs(column - home_column)
    for row in range(3):
        homes = [goal.index(t) for t in board[0:9] if t and board.index(t) // 3 == row]
        homes = [home for home in homes if home // 3 == row]
        total += 2 * any(a > b for a, b in zip(homes, homes[1:]))  # noqa: B905, RUF007
    return total


def compiled_function(function):
    safe = jit.pipeline.compile_safely(function)
    return jit.entry_point(lambda a, b: safe(a, b), None, _nrt=True)


@pytest.mark.parametrize("formula", [differential, fastmap, additive, linear_conflict])
def test_a_heuristic_from_the_literature_gives_pythons_values(formula):
    pairs = PAIRS if formula in (differential, fastmap) else PUZZLE.instances(30)
    compiled = compiled_function(formula)
    assert [compiled(*pair) for pair in pairs] == [formula(*pair) for pair in pairs]


def test_an_unsigned_table_gives_the_least_cost():
    table, G = np.zeros((15, 20), np.uint16), GRID.to_networkx()
    for (x, y), cost in nx.single_source_dijkstra_path_length(G, HARD[0]).items():
        table[y, x] = cost
    h = fl.heuristics.compiled(lambda n, t: abs(int(table[n[1], n[0]]) - int(table[t[1], t[0]])))
    for pair in PAIRS:
        result = fl.astar(GRID, *pair, h)
        assert (result.engine, result.cost) == ("compiled", nx.dijkstra_path_length(G, *pair))


def test_a_users_rules_are_checked_and_never_stale():
    def rules(step):
        class Steps(NamedTuple):
            costs: np.ndarray

            def next_edge(self, state, edges, goal):
                return True, state + step, self.costs[state], np.uint32(edges - 1)

        return Steps(np.ones(4, int))

    def following(steps, state):
        call = jit.entry_point(lambda steps, state: steps.next_edge(state, 1, state), None)
        return call(steps, np.uint32(state))

    assert following(rules(1), 2) == (True, 3, 1, 0)
    assert following(rules(2), 2) == (True, 4, 1, 0)
    with pytest.raises(IndexError) as caught:
        following(rules(1), 4)
    assert "self.costs[state]" in str(caught.traceback[-1].statement)
    with pytest.raises(jit.NotCompilable, match="the list `step`"):
        following(rules([1]), 2)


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


def test_a_worker_sees_a_module_as_it_is_now(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    file = tmp_path / "my_settings.py"
    file.write_text("FACTOR = 1\ndef key(node, factor): return node.g + factor * node.h")
    names = cell(textwrap.dedent(WEIGHTED).replace("key(child)", "key(child, settings.FACTOR)"))
    settings = names["settings"] = importlib.import_module("my_settings")

    def expanded(executor):
        names["key"] = settings.key
        case, options = fl.Case(GRID, [HARD]), {"engine": "interpreted"}
        runs = fl.sweep([case], names["mine"], executor=executor, progress=False, **options)
        return runs.expanded[0]

    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as processes:
        first = expanded(None)
        assert expanded(processes) == first
        settings.FACTOR = 0
        assert expanded(processes) == expanded(None) > first
        file.write_text("FACTOR = 0\ndef key(node, factor): return node.f")
        importlib.reload(settings)
        assert expanded(processes) == first
