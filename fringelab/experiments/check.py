"""Test an algorithm: one engine against the other, and its costs against Dijkstra's."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np

from fringelab import heuristics
from fringelab.engine.algorithm import Algorithm
from fringelab.engine.pairs import Pairs
from fringelab.engine.solve import is_compiled
from fringelab.experiments.contestants import name_of
from fringelab.heuristics.choice import choose
from fringelab.spaces import Grid, Node, freeze

MAX_EXPANSIONS = 5000  # far more than any of these problems needs


@dataclass(repr=False)
class Problem:
    """A problem of `check_algorithm`'s. Run it with ``algorithm(*problem.arguments)``."""

    graph: Any  # a Grid, with its default heuristic, or a graph whose nodes have an attribute "h"
    source: Node
    target: Node

    @property
    def arguments(self) -> tuple[Any, ...]:
        if isinstance(self.graph, Grid):
            return self.graph, self.source, self.target, None
        space, values = freeze(self.graph), dict(self.graph.nodes(data="h"))
        return space, self.source, self.target, heuristics.table(space, values, self.target)

    def __repr__(self) -> str:
        graph, ends = self.graph, f"from {self.source} to {self.target}"
        if isinstance(graph, Grid):
            rows = "/".join("".join(row) for row in np.where(graph.free, ".", "@"))
            return f"{ends} on Grid({rows!r}, {graph.name!r})"
        kind, h = "directed" if graph.is_directed() else "undirected", dict(graph.nodes(data="h"))
        return f"{ends} on the {kind} edges {graph.edges(data='weight')}, with h = {h}"


@dataclass(frozen=True)
class AlgorithmCheck:
    """What `check_algorithm` found.

    Attributes
    ----------
    ok : bool
    problems : int
        How many were tried. Those that the algorithm refuses, such as real costs, do not count.
    compiled : bool
        False if an option, such as a list, kept it interpreted, so that no engines were compared.
    worst_excess : float
        The greatest cost / least cost - 1 among them.
    failure : Problem or None
        The smallest problem that failed. ``algorithm(*failure.arguments, trace=True)`` runs it.
    reason : str
    """

    name: str
    problems: int
    compiled: bool
    worst_excess: float
    failure: Problem | None = None
    reason: str = ""

    @property
    def ok(self) -> bool:
        return self.failure is None

    def __repr__(self) -> str:
        if self.failure:
            return f"{self.name} fails {self.failure}:\n{self.reason}"
        costs = "every cost is the least"
        if self.worst_excess:
            costs = f"its paths cost up to {self.worst_excess:.1%} more than the least"
        engines = "both engines agree" if self.compiled else "it ran only interpreted"
        return f"{self.name} passes on {self.problems} problems: {engines}, and {costs}"


def check_algorithm(
    algorithm: Callable[..., Any],
    problems: int = 600,
    seed: int = 0,
    optimal: bool | None = None,
    directed: bool = True,
) -> AlgorithmCheck:
    """Test an `@algorithm` on small random problems, and give the smallest that fails.

    The problems are grids, and directed graphs with whole and real costs, under admissible
    heuristics that need not be consistent. Both engines must give the same path and counters, and
    must find a path whenever networkx's Dijkstra does.

    Parameters
    ----------
    algorithm : Algorithm
        It may be in a `functools.partial`, with its options.
    problems : int
    seed : int
    optimal : bool, optional
        Whether a cost above Dijkstra's is a failure. By default, as the algorithm declares.
    directed : bool
        False keeps to undirected graphs, for an algorithm that needs them.

    Returns
    -------
    AlgorithmCheck
        It prints as a verdict, and has `ok`, `worst_excess` and `failure`.

    Examples
    --------
    >>> from fringelab import astar
    >>> check_algorithm(astar, problems=30)
    astar passes on 30 problems: both engines agree, and every cost is the least
    """
    inner, options = getattr(algorithm, "func", algorithm), getattr(algorithm, "keywords", {})
    if not isinstance(inner, Algorithm):
        raise TypeError(f"check_algorithm takes a search made with @algorithm, not {algorithm!r}")
    grid = Grid(".", "tiles")
    plan = inner.plan(grid, choose(None, grid, "weight"), **options)
    optimal = plan.optimal if optimal is None else optimal
    name, excesses, count = name_of(algorithm), [0.0], 0

    def accepts(space: Any, source: Node, target: Node, h: Any) -> bool:
        try:
            return bool(inner.plan(space, choose(h, space, "weight"), **options))
        except ValueError:  # it may take whole costs only
            return False

    def fault(problem: Problem) -> str | None:
        space, source, target, h = problem.arguments
        given = {"heuristic": h} if inner.takes_heuristic else {}
        try:
            slow, fast = (
                algorithm(space, source, target, **given, max_expansions=MAX_EXPANSIONS, engine=e)
                for e in ("interpreted", None)
            )
        except Exception as error:
            return f"{type(error).__name__}: {error}"
        for part in ("status", "path", "counters"):
            if (one := getattr(slow, part)) != (other := getattr(fast, part)):
                return f"its {part} is {one} interpreted, but {other} compiled"
        least = nx.single_source_dijkstra_path_length(space.to_networkx(), source).get(target)
        if least is None:
            return None
        if not fast.path:
            ran_out = fast.counters.expanded == MAX_EXPANSIONS and not optimal
            return None if ran_out else f"it ends with {fast.status!r}, but a path costs {least:g}"
        excess = fast.cost / least - 1 if least else math.inf if fast.cost else 0
        excesses.append(excess if excess > 1e-9 else 0.0)
        return f"its path costs {fast.cost:g}, not {least:g}" if optimal and excesses[-1] else None

    for problem in _problems(problems, np.random.default_rng(seed), directed):
        if accepts(*problem.arguments):
            count += 1
            if fault(problem):
                problem = _shrunk(problem, fault)
                reason = fault(problem) or ""
                return AlgorithmCheck(
                    name,
                    count,
                    is_compiled(plan, Pairs.of(grid, [((0, 0), (0, 0))])),
                    max(excesses),
                    problem,
                    reason,
                )
    return AlgorithmCheck(
        name, count, is_compiled(plan, Pairs.of(grid, [((0, 0), (0, 0))])), max(excesses)
    )


def _problems(count: int, rng: np.random.Generator, directed: bool) -> Iterator[Problem]:
    """From two nodes up to about thirty."""
    for index in range(count):
        size = 2 + int(2 * index / count + 27 * (index / count) ** 3 + (index > 8))
        if index % 3 == 2:
            free = rng.random((math.isqrt(size), size // math.isqrt(size))) > 0.25
            free[0, 0] = free[-1, -1] = True
            moves = ("tiles", "octiles")[index % 2]
            grid = Grid(free, moves, name=moves)
            yield Problem(grid, (0, 0), (grid.width - 1, grid.height - 1))
            continue
        graph = nx.empty_graph(size, nx.DiGraph if directed else nx.Graph)
        step = (1, 0.1)[index % 3]
        for tail, head, steps in rng.integers([size, size, 20], size=(3 * size, 3)).tolist():
            graph.add_edge(tail, head, weight=round(step * steps, 1))
        true = nx.single_source_dijkstra_path_length(graph.to_directed().reverse(), size - 1)
        # From a blind search to a perfect one, and mostly inconsistent between.
        shares = rng.choice([0, 0.5, 1], size if index % 2 else 1) * np.ones(size)
        for node, data in graph.nodes(data=True):
            data["h"] = round(math.floor(shares[node] * true.get(node, 5) / step) * step, 1)
        yield Problem(graph, 0, size - 1)


def _shrunk(problem: Problem, fault: Callable[[Problem], str | None]) -> Problem:
    """Without the edges and nodes that the failure does not need. h stays admissible."""
    for edge in list(getattr(problem.graph, "edges", ())):
        smaller = problem.graph.copy()
        smaller.remove_edge(*edge)
        smaller.remove_nodes_from(set(nx.isolates(smaller)) - {problem.source, problem.target})
        if fault(trial := Problem(smaller, problem.source, problem.target)):
            problem = trial
    return problem
