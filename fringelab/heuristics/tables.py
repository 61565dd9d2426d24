"""Heuristics that look up true distances: landmarks, and the perfect heuristic."""

import math
import time
from typing import Any

import numpy as np

from fringelab.heuristics import forms
from fringelab.heuristics.distances import default
from fringelab.heuristics.heuristic import Heuristic, Term
from fringelab.spaces import Space, Weight, prepare

MAX_LANDMARKS = 256


def perfect(space: Space, weight: Weight = "weight") -> Heuristic:
    """The true distance, in a snapshot of the space. Each new target costs one full Dijkstra."""
    return Heuristic(prepare(space, weight), "perfect", (Term(forms.EXACT),))


def landmarks(
    space: Space, count: int = 8, weight: Weight = "weight", *, seed: int = 0
) -> Heuristic:
    """A differential heuristic: the best bound that the triangle inequality gives at a landmark.

    Each connected part of the space gets `count` landmarks, each as far as can be from those
    before it. The table is a snapshot, of 8 bytes for each node and landmark, and twice that
    where costs depend on direction. On a grid, the default distance is a floor.

    Examples
    --------
    >>> import networkx as nx
    >>> landmarks(nx.path_graph(9), count=1)(2, 7)
    5.0
    """
    from scipy.sparse.csgraph import dijkstra

    if not isinstance(count, int | np.integer) or not 1 <= count <= MAX_LANDMARKS:
        raise ValueError(f"count must be a whole number from 1 to {MAX_LANDMARKS}, not {count!r}")
    prepared = prepare(space, weight)
    started = time.perf_counter()
    matrix, directed = prepared.matrix(), not prepared.symmetric
    part, useful = _parts(matrix, directed)

    def farthest(distance: np.ndarray) -> np.ndarray:
        """One node in each part. Parts never meet, so they can share a column of the table."""
        order = np.lexsort((distance, useful, part))
        return order[np.diff(part[order], append=-1) != 0]

    anywhere = farthest(np.random.default_rng(seed).random(prepared.size))
    nearest = dijkstra(matrix, directed=not directed, indices=anywhere, min_only=True)
    _make_sums_exact(matrix, nearest)
    reverse = matrix.T.tocsr() if directed else None
    table = np.empty((prepared.size, count * (1 + directed)))
    for column in range(count):
        chosen = farthest(nearest)
        table[:, column] = away = dijkstra(matrix, indices=chosen, min_only=True)
        if directed:
            # d(n, t) >= d(n, L) - d(t, L). Negated, that reads like d(L, t) - d(L, n).
            table[:, count + column] = -dijkstra(reverse, indices=chosen, min_only=True)
            away = dijkstra(matrix, directed=False, indices=chosen, min_only=True)
        nearest = np.minimum(nearest, away) if column else away
    terms = (Term(forms.ONE_WAY if directed else forms.BOTH_WAYS, table), *default(prepared).terms)
    return Heuristic(prepared, f"landmarks({count})", terms, True, time.perf_counter() - started)


def _parts(matrix: Any, directed: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each node's connected part, and whether it lies on a large enough cycle to be a landmark."""
    from scipy.sparse.csgraph import connected_components

    _, part = connected_components(matrix, connection="weak")
    if not directed:
        return part, np.ones(len(part), bool)
    _, strong = connected_components(matrix, connection="strong")
    return part, np.bincount(strong)[strong] * 4 >= np.bincount(part)[part]


def _make_sums_exact(matrix: Any, distances: np.ndarray) -> None:
    """Round costs down to where their sums are exact, if some are tiny beside the distances.

    Otherwise the rounding in two long distances could exceed the short one between them.
    """
    costs = matrix.data
    longest = max(distances.max(initial=0), costs.max(initial=0))
    if longest > 1e6 * costs[costs > 0].min(initial=math.inf):
        costs -= costs % math.ulp(min(64 * longest, 2 * costs.sum()))
