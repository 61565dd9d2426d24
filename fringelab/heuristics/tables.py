"""Heuristics that look their values up: landmarks, the perfect one, and a user's table."""

from __future__ import annotations

import math
import time
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from fringelab.heuristics import forms
from fringelab.heuristics.distances import default
from fringelab.heuristics.heuristic import Heuristic, Term
from fringelab.spaces import Grid, Node, Space, Weight, prepare

MAX_LANDMARKS = 256


def perfect(space: Space, weight: Weight = "weight") -> Heuristic:
    """The true distance. Each new target costs one full Dijkstra search.

    Parameters
    ----------
    space : networkx graph, Grid or FrozenGraph
    weight : str, function or None
        The edge costs of a networkx graph, as for a search.

    Returns
    -------
    Heuristic

    Examples
    --------
    >>> from fringelab import Grid
    >>> perfect(Grid(".@./...", "tiles"))((0, 0), (2, 0))
    400.0
    """
    return Heuristic(prepare(space, weight), "perfect", (Term(forms.EXACT),))


def table(space: Space, values: Any, target: Node, weight: Weight = "weight") -> Heuristic:
    """Your own values of h, towards one target. It runs compiled, and refuses any other target.

    Parameters
    ----------
    space : networkx graph, Grid or FrozenGraph
    values : dict or array
        A value for every node: a dict by node; on a grid, an array indexed [y, x]; or, where the
        nodes are 0, 1, 2 and so on, an array indexed by node. They are copied. Infinity rules a
        node out, and a value below zero counts as zero.
    target : node
    weight : str, function or None
        The edge costs of a networkx graph, as for a search.

    Returns
    -------
    Heuristic

    Examples
    --------
    >>> import networkx as nx
    >>> table(nx.path_graph("abc"), {"a": 2, "b": 1, "c": 0}, "c")("a", "c")
    2.0
    """
    prepared = prepare(space, weight)
    column, members = np.zeros(prepared.size), prepared.members()
    if isinstance(values, Mapping):
        if missing := [node for node in prepared if node not in values]:
            raise ValueError(f"the table lacks {len(missing):,} nodes, such as {missing[0]!r}")
        column[members] = [values[node] for node in prepared]
    elif isinstance(prepared, Grid):
        if np.shape(values) != (shape := (prepared.height, prepared.width)):
            raise ValueError(f"the array, by [y, x], needs the shape {shape}: {np.shape(values)}")
        column[members] = np.ravel(values)[members]
    elif np.shape(values) == (prepared.size,) and set(prepared) == set(range(prepared.size)):
        column[members] = np.asarray(values)[np.array(list(prepared), int)]
    else:
        raise ValueError("an array needs a value for each node 0, 1, 2, ...; or give a dict")
    if len(unknown := np.flatnonzero(np.isnan(column))):
        raise ValueError(f"the table has no number for node {prepared.labels(unknown[:1])[0]!r}")
    term = Term(forms.LOOKUP, column[:, None], target=prepared.number(target))
    return Heuristic(prepared, "table", (term,), admissible=False)


def landmarks(
    space: Space,
    count: int = 8,
    weight: Weight = "weight",
    *,
    seed: int = 0,
    nodes: Iterable[Node] | None = None,
) -> Heuristic:
    """A differential heuristic: the best bound that the triangle inequality gives at a landmark.

    The table takes 8 bytes for each node and landmark, and twice that where costs depend on
    direction. On a grid, the result is never below the default distance.

    Parameters
    ----------
    space : networkx graph, Grid or FrozenGraph
    count : int
        Each connected part of the space gets this many landmarks, each as far as can be from
        those before it.
    weight : str, function or None
        The edge costs of a networkx graph, as for a search.
    seed : int
        Decides the node from which the first landmark is farthest.
    nodes : list of nodes, optional
        Your own landmarks, in place of `count` chosen ones.

    Returns
    -------
    Heuristic

    Examples
    --------
    >>> import networkx as nx
    >>> landmarks(nx.path_graph(9), count=1)(2, 7)
    5.0
    """
    from scipy.sparse.csgraph import dijkstra

    prepared = prepare(space, weight)
    given = None if nodes is None else prepared.numbers(list(nodes))
    count = count if given is None else len(given)
    if not isinstance(count, int | np.integer) or not 1 <= count <= MAX_LANDMARKS:
        raise ValueError(f"count must be a whole number from 1 to {MAX_LANDMARKS}, not {count!r}")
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
        chosen = farthest(nearest) if given is None else given[column : column + 1]
        table[:, column] = away = dijkstra(matrix, indices=chosen, min_only=True)
        if directed:
            # d(n, t) >= d(n, L) - d(t, L). Negated, that reads like d(L, t) - d(L, n).
            table[:, count + column] = -dijkstra(reverse, indices=chosen, min_only=True)
            away = dijkstra(matrix, directed=False, indices=chosen, min_only=True)
        nearest = np.minimum(nearest, away) if column else away
    terms = (Term(forms.ONE_WAY if directed else forms.BOTH_WAYS, table), *default(prepared).terms)
    name = f"landmarks({count}{'' if given is None else ' given'})"
    return Heuristic(prepared, name, terms, True, time.perf_counter() - started)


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
