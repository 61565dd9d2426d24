"""Heuristics that measure how far apart two positions are."""

from __future__ import annotations

import functools
import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from fringelab.heuristics import forms
from fringelab.heuristics.forms import Program
from fringelab.heuristics.heuristic import NO_TABLE, Heuristic, Term
from fringelab.jit import entry_point
from fringelab.spaces import Cost, FrozenGraph, Grid, Space, Weight, prepare
from fringelab.spaces.base import Encoded
from fringelab.spaces.prepared import Prepared
from fringelab.spaces.sliding_tiles import SlidingTiles


def zero(space: Space, weight: Weight = "weight") -> Heuristic:
    """h = 0, which makes every search blind.

    Parameters
    ----------
    space : networkx graph, Grid, FrozenGraph or SlidingTiles
    weight : str, function or None
        The edge costs of a networkx graph, as for a search.

    Returns
    -------
    Heuristic

    Examples
    --------
    >>> from fringelab import Grid
    >>> zero(Grid("..."))((0, 0), (2, 0))
    0.0
    """
    return Heuristic(space if isinstance(space, Encoded) else prepare(space, weight), "zero", ())


def default(space: Space, weight: Weight = "weight") -> Heuristic:
    """What a search uses when it is given no heuristic.

    That is zero on a graph, the obstacle-free distance over the cheapest terrain on a grid, and the
    Manhattan distance on sliding tiles.

    Parameters
    ----------
    space : networkx graph, Grid, FrozenGraph or SlidingTiles
    weight : str, function or None
        The edge costs of a networkx graph, as for a search.

    Returns
    -------
    Heuristic

    Examples
    --------
    >>> from fringelab import Grid
    >>> default(Grid(".../...", "octiles"))((0, 0), (2, 1))
    250
    """
    if isinstance(space, SlidingTiles):
        return Heuristic(space, "manhattan", (Term(forms.PART, form=space.manhattan),))
    if not isinstance(space, Grid):
        return zero(space, weight)
    cheapest, moves = space.cheapest_terrain, space.moves
    term = _eight_moves(moves.straight, moves.diagonal or math.inf)
    term = term._replace(a=term.a * cheapest, b=term.b * cheapest)
    return Heuristic(space, "octile" if space.moves.diagonal else "manhattan", (term,))


def manhattan(space: Space, weight: Weight = "weight", *, scale: float | None = None) -> Heuristic:
    """The Manhattan distance, |dx| + |dy|; on sliding tiles, its sum over the tiles.

    A graph's positions come from the node attribute `pos`, or `x` and `y`, or from labels that are
    tuples of numbers.

    Parameters
    ----------
    space : networkx graph, Grid or FrozenGraph
    weight : str, function or None
        The edge costs of a networkx graph, as for a search.
    scale : number, optional
        The factor on the distance. By default it is the least cost for a unit of distance on any
        edge, the greatest that is sure to keep h consistent, whatever the weights measure.

    Returns
    -------
    Heuristic

    Examples
    --------
    >>> from fringelab import Grid
    >>> manhattan(Grid(".../...", "tiles"))((0, 0), (2, 1))
    300
    """
    if isinstance(space, SlidingTiles) and scale is None:
        return default(space)
    return _distance("manhattan", prepare(space, weight), Term(forms.NORM, a=1, b=1), scale)


def chebyshev(space: Space, weight: Weight = "weight", *, scale: float | None = None) -> Heuristic:
    """The Chebyshev distance, max(|dx|, |dy|).

    A graph's positions come from the node attribute `pos`, or `x` and `y`, or from labels that are
    tuples of numbers.

    Parameters
    ----------
    space : networkx graph, Grid or FrozenGraph
    weight : str, function or None
        The edge costs of a networkx graph, as for a search.
    scale : number, optional
        The factor on the distance. By default it is the least cost for a unit of distance on any
        edge, the greatest that is sure to keep h consistent, whatever the weights measure.

    Returns
    -------
    Heuristic

    Examples
    --------
    >>> from fringelab import Grid
    >>> chebyshev(Grid(".../...", "octiles"))((0, 0), (2, 1))
    200
    """
    return _distance("chebyshev", prepare(space, weight), Term(forms.NORM, a=1, b=0), scale)


def octile(space: Space, weight: Weight = "weight", *, scale: float | None = None) -> Heuristic:
    """The distance by eight moves.

    A diagonal counts as it does on the grid, or on a graph that is laid out as one, and otherwise
    as sqrt(2).

    A graph's positions come from the node attribute `pos`, or `x` and `y`, or from labels that are
    tuples of numbers.

    Parameters
    ----------
    space : networkx graph, Grid or FrozenGraph
    weight : str, function or None
        The edge costs of a networkx graph, as for a search.
    scale : number, optional
        The factor on the distance. By default it is the least cost for a unit of distance on any
        edge, the greatest that is sure to keep h consistent, whatever the weights measure.

    Returns
    -------
    Heuristic

    Examples
    --------
    >>> from fringelab import Grid
    >>> graph = Grid(".../...", "octiles").to_networkx()
    >>> octile(graph)((0, 0), (2, 1))
    250.0
    """
    prepared, term = prepare(space, weight), Term(forms.NORM, a=1, b=math.sqrt(2) - 1)
    if isinstance(prepared, Grid) and prepared.moves.diagonal and scale is None:
        return default(prepared)
    straight, diagonal = _cheapest_moves(prepared)
    if 0 < min(straight, diagonal) <= max(straight, diagonal) < math.inf:
        term = _eight_moves(straight, diagonal)
        if scale is None:
            return Heuristic(prepared, "octile", (term._replace(table=_positions(prepared)),))
        term = term._replace(a=1, b=term.b / term.a)
    return _distance("octile", prepared, term, scale)


def euclidean(space: Space, weight: Weight = "weight", *, scale: float | None = None) -> Heuristic:
    """The straight-line distance.

    A graph's positions come from the node attribute `pos`, or `x` and `y`, or from labels that are
    tuples of numbers.

    Parameters
    ----------
    space : networkx graph, Grid or FrozenGraph
    weight : str, function or None
        The edge costs of a networkx graph, as for a search.
    scale : number, optional
        The factor on the distance. By default it is the least cost for a unit of distance on any
        edge, the greatest that is sure to keep h consistent, whatever the weights measure.

    Returns
    -------
    Heuristic

    Examples
    --------
    >>> import networkx as nx
    >>> road = nx.Graph([((0, 0), (30, 40), {"minutes": 5})])
    >>> euclidean(road, "minutes")((0, 0), (30, 40))
    5.0
    """
    return _distance("euclidean", prepare(space, weight), Term(forms.EUCLID), scale)


def great_circle(
    space: Space, weight: Weight = "weight", *, scale: float | None = None
) -> Heuristic:
    """Metres on the Earth between positions (longitude, latitude), in degrees, times `scale`.

    A graph's positions come from the node attribute `pos`, or `x` and `y`, or from labels that are
    tuples of numbers.

    Parameters
    ----------
    space : networkx graph, Grid or FrozenGraph
    weight : str, function or None
        The edge costs of a networkx graph, as for a search.
    scale : number, optional
        The factor on the distance. By default it is the least cost for a unit of distance on any
        edge, the greatest that is sure to keep h consistent, whatever the weights measure.

    Returns
    -------
    Heuristic

    Examples
    --------
    >>> import networkx as nx
    >>> round(great_circle(nx.Graph([((0, 0), (1, 0))]), scale=1)((0, 0), (1, 0)))
    111195
    """
    prepared = prepare(space, weight)
    places = _positions(prepared)
    if places.shape[1] != 2 or (np.abs(places) > (360, 90)).any():
        raise ValueError(
            "great_circle needs a graph whose positions are (longitude, latitude) in degrees; "
            "use euclidean for projected ones"
        )
    return _distance("great_circle", prepared, Term(forms.SPHERE), scale)


def _eight_moves(straight: Cost, diagonal: Cost) -> Term:
    diagonal = min(diagonal, 2 * straight)  # or else two straight moves would do
    long = min(straight, diagonal)  # cheaper diagonals can zigzag along a straight line
    return Term(forms.NORM, a=long, b=diagonal - long)


def _cheapest_moves(space: Prepared) -> tuple[Cost, Cost]:
    """The least cost of a straight and of a diagonal move, if there are no other kinds."""
    if isinstance(space, Grid):
        return space.moves.straight, space.moves.diagonal or math.inf
    places, (tails, heads, costs) = _positions(space), space.edge_list()
    sides = np.sort(np.abs(places[tails] - places[heads]))
    if sides.shape[1] != 2 or not ((sides[:, 0] == 0) | (sides[:, 0] == sides[:, 1])).all():
        return math.inf, math.inf
    kinds = sides[:, 0] < sides[:, 1], sides[:, 0] > 0
    straight, diagonal = ((costs[k] / sides[k, 1]).min(initial=math.inf).item() for k in kinds)
    return straight, diagonal


def _positions(space: Prepared) -> np.ndarray:
    if not isinstance(space, FrozenGraph):
        return NO_TABLE
    if space.positions is None:
        raise ValueError(
            "a distance heuristic needs a finite position for every node, in the attribute 'pos' "
            "or in 'x' and 'y'; landmarks need no positions"
        )
    return space.positions


def _distance(name: str, space: Prepared, term: Term, scale: float | None) -> Heuristic:
    term = term._replace(table=_positions(space))
    # As a change, a factor of 1 makes this a Program on a grid as well.
    raw = Heuristic(space, name, (term._replace(changes=((forms.SCALE, 1, 0),)),)).form(space, 0)
    _cheapest_rate()(raw, *(np.empty(0, kind) for kind in "IId"))  # compile before timing
    started = time.perf_counter()
    if isinstance(space, Grid):
        # The cheapest straight move and diagonal stand for them all.
        raw, moves = raw._replace(width=np.uint32(2)), space.moves
        tails, heads = np.array([0, 0]), np.array([1, 3])
        costs = np.array([moves.straight, moves.diagonal or math.inf]) * space.cheapest_terrain
    else:
        tails, heads, costs = space.edge_list()
    safe = _cheapest_rate()(raw, tails.astype("I"), heads.astype("I"), costs.astype("d"))
    if scale is None:
        scale = safe if safe < math.inf else 0.0
    elif not 0 <= scale < math.inf:
        raise ValueError(f"scale must be a finite number, 0 or more, not {scale!r}")
    else:
        name = f"{name}(scale={scale:g})"
    if term.code == forms.NORM:
        term = term._replace(a=term.a * scale, b=term.b * scale)
    else:
        term = term._replace(changes=((forms.SCALE, scale, 0),))
    return Heuristic(space, name, (term,), bool(scale <= safe), time.perf_counter() - started)


@functools.cache
def _cheapest_rate() -> Callable[..., float]:
    def cheapest_rate(distance: Program, tails: Any, heads: Any, costs: Any) -> float:
        rate = math.inf
        for edge in range(len(costs)):
            length = distance.estimate(tails[edge], heads[edge])
            if length > 0:
                rate = min(rate, costs[edge] / length)
        return rate

    return entry_point(cheapest_rate, "cheapest_rate")
