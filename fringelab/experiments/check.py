"""Test an algorithm: one engine against the other, and its costs against Dijkstra's."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import networkx as nx
import numpy as np

from fringelab import heuristics
from fringelab.engine.algorithm import Algorithm
from fringelab.engine.records import AlgorithmError
from fringelab.experiments.contestants import name_of
from fringelab.spaces import Grid, Node, freeze

MAX_EXPANSIONS = 5000  # far more than any of these problems needs


@dataclass(repr=False)
class Problem:
    """A problem of `check_algorithm`'s. Run it with ``algorithm(*problem.arguments)``."""

    graph: nx.Graph | None
    grid: Grid | None
    source: Node
    target: Node
    estimates: dict[Node, float] | None = None  # a graph's; a grid has its default

    @property
    def arguments(self) -> tuple[Any, ...]:
        if self.graph is None:
            return self.grid, self.source, self.target, None
        space = freeze(self.graph)
        return space, self.source, self.target, heuristics.table(space, self.estimates, self.target)

    def __repr__(self) -> str:
        ends = f"from {self.source} to {self.target}"
        if self.graph is None:
            assert self.grid is not None
            rows = "/".join("".join(row) for row in np.where(self.grid.free, ".", "@"))
            return f"{ends} on Grid({rows!r}, {self.grid.name!r})"
        edges = list(self.graph.edges(data="weight"))
        kind = "directed" if self.graph.is_directed() else "undirected"
        return f"{ends} on the {kind} edges {edges}, with h = {self.estimates}"


@dataclass(frozen=True)
class AlgorithmCheck:
    """What `check_algorithm` found.

    Attributes
    ----------
    ok : bool
    problems : int
        How many were tried.
    worst_excess : float
        The greatest cost / least cost - 1 among them.
    failure : Problem or None
        The smallest problem that failed. ``algorithm(*failure.arguments, trace=True)`` runs it.
    reason : str
    """

    name: str
    problems: int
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
        return f"{self.name} passes on {self.problems} problems: both engines agree, and {costs}"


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
    if optimal is None:
        optimal = inner.plan(Grid(".", "tiles"), None, **options).optimal
    excesses = []

    def fault(problem: Problem) -> str | None:
        space, source, target, h = problem.arguments
        given = {"heuristic": h} if inner.takes_heuristic else {}
        try:
            slow, fast = (
                algorithm(space, source, target, **given, max_expansions=MAX_EXPANSIONS, engine=e)
                for e in ("interpreted", None)
            )
        except (AlgorithmError, ArithmeticError, LookupError) as error:
            return f"{type(error).__name__}: {error}"
        except ValueError:
            if space.unit is None:  # it may take whole costs only
                return None
            raise
        for name in ("status", "path", "counters"):
            if (one := getattr(slow, name)) != (other := getattr(fast, name)):
                return f"its {name} is {one} interpreted, but {other} compiled"
        least = nx.single_source_dijkstra_path_length(space.to_networkx(), source).get(target)
        if least is None:
            return None
        if not fast.path:
            ran_out = fast.counters.expanded == MAX_EXPANSIONS and not optimal
            return None if ran_out else f"it ends with {fast.status!r}, but a path costs {least:g}"
        excess = fast.cost / least - 1 if least else math.inf if fast.cost else 0
        excesses.append(excess if excess > 1e-9 else 0.0)
        return f"its path costs {fast.cost:g}, not {least:g}" if optimal and excesses[-1] else None

    for count, problem in enumerate(_problems(problems, np.random.default_rng(seed), directed), 1):
        if fault(problem):
            problem = _shrunk(problem, fault)
            return AlgorithmCheck(
                name_of(algorithm), count, max(excesses, default=0), problem, fault(problem) or ""
            )
    return AlgorithmCheck(name_of(algorithm), problems, max(excesses, default=0))


def _problems(count: int, rng: np.random.Generator, directed: bool) -> Iterator[Problem]:
    """From two nodes up to about thirty."""
    for index in range(count):
        size = 2 + int(2 * index / count + 27 * (index / count) ** 3 + (index > 8))
        if index % 3 == 2:
            free = rng.random((math.isqrt(size), size // math.isqrt(size))) > 0.25
            free[0, 0] = free[-1, -1] = True
            moves = ("tiles", "octiles")[index % 2]
            grid = Grid(free, moves, name=moves)
            yield Problem(None, grid, (0, 0), (grid.width - 1, grid.height - 1))
            continue
        graph, step = (
            nx.empty_graph(size, nx.DiGraph if directed else nx.Graph),
            (1, 0.1)[index % 3],
        )
        for tail, head, steps in rng.integers([size, size, 20], size=(3 * size, 3)).tolist():
            graph.add_edge(tail, head, weight=round(step * steps, 1))
        true = nx.single_source_dijkstra_path_length(graph.to_directed().reverse(), size - 1)
        # From a blind search to a perfect one, and mostly inconsistent between.
        shares = rng.choice([0, 0.5, 1], size if index % 2 else 1) * np.ones(size)
        h = {
            node: round(math.floor(shares[node] * true.get(node, 5) / step) * step, 1)
            for node in graph
        }
        yield Problem(graph, None, 0, size - 1, h)


def _shrunk(problem: Problem, fault: Callable[[Problem], str | None]) -> Problem:
    """Without the edges and nodes that the failure does not need. h stays admissible."""
    if problem.graph is None or problem.estimates is None:
        return problem
    for edge in list(problem.graph.edges):
        assert problem.graph is not None
        smaller = problem.graph.copy()
        smaller.remove_edge(*edge)
        smaller.remove_nodes_from(set(nx.isolates(smaller)) - {problem.source, problem.target})
        estimates = {node: problem.estimates[node] for node in smaller}  # type: ignore[index]
        if fault(trial := replace(problem, graph=smaller, estimates=estimates)):
            problem = trial
    return problem
