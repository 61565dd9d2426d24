"""Heuristics that measure how far apart two positions are."""

import functools
import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from fringelab.heuristics import forms
from fringelab.heuristics.forms import Program, estimate
from fringelab.heuristics.heuristic import NO_TABLE, Heuristic, Term
from fringelab.jit import entry_point
from fringelab.spaces import FrozenGraph, Grid, Space, Weight, prepare
from fringelab.spaces.prepared import Prepared


def zero(space: Space, weight: Weight = "weight") -> Heuristic:
    """h = 0, which makes every search blind."""
    return Heuristic(prepare(space, weight), "zero", ())


def default(space: Space, weight: Weight = "weight") -> Heuristic:
    """Zero on a graph. On a grid, the obstacle-free distance over its cheapest terrain."""
    if not isinstance(space, Grid):
        return zero(space, weight)
    straight, diagonal = space.moves.straight, space.moves.diagonal
    diagonal = min(diagonal or math.inf, 2 * straight)  # or else two straight moves would do
    long = min(straight, diagonal)  # cheaper diagonals can zigzag along a straight line
    cheapest = space.cheapest_terrain
    term = Term(forms.NORM, NO_TABLE, long * cheapest, (diagonal - long) * cheapest)
    return Heuristic(space, "octile" if space.moves.diagonal else "manhattan", (term,))


def manhattan(space: Space, weight: Weight = "weight", *, scale: float | None = None) -> Heuristic:
    """|dx| + |dy|. See `euclidean` for positions and `scale`."""
    return _distance("manhattan", prepare(space, weight), Term(forms.NORM, a=1, b=1), scale)


def chebyshev(space: Space, weight: Weight = "weight", *, scale: float | None = None) -> Heuristic:
    """max(|dx|, |dy|). See `euclidean` for positions and `scale`."""
    return _distance("chebyshev", prepare(space, weight), Term(forms.NORM, a=1, b=0), scale)


def octile(space: Space, weight: Weight = "weight", *, scale: float | None = None) -> Heuristic:
    """The distance by eight moves. A diagonal counts as on the grid, or else as sqrt(2)."""
    diagonal = math.sqrt(2)
    if isinstance(space, Grid) and space.moves.diagonal:
        if scale is None:
            return default(space)
        diagonal = min(max(space.moves.diagonal / space.moves.straight, 1), 2)
    return _distance("octile", prepare(space, weight), Term(forms.NORM, a=1, b=diagonal - 1), scale)


def euclidean(space: Space, weight: Weight = "weight", *, scale: float | None = None) -> Heuristic:
    """The straight-line distance.

    A graph's positions come from the node attribute `pos`, or `x` and `y`, or from labels
    that are tuples of numbers. The distance is multiplied by `scale`. By default that is the
    least cost for a unit of distance on any edge, the greatest factor that is sure to keep h
    consistent, whether the weights are metres, minutes or anything else.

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
    """Metres on the Earth between positions (longitude, latitude), in degrees, times `scale`."""
    prepared = prepare(space, weight)
    places = _positions(prepared)
    if places.shape[1] != 2 or (np.abs(places) > (360, 90)).any():
        raise ValueError(
            "great_circle needs a graph whose positions are (longitude, latitude) in degrees; "
            "use euclidean for projected ones"
        )
    return _distance("great_circle", prepared, Term(forms.SPHERE), scale)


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
    raw = Heuristic(space, name, (term._replace(changes=((forms.SCALE, 1, 0),)),)).form(0)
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
            length = estimate(distance, tails[edge], heads[edge])
            if length > 0:
                rate = min(rate, costs[edge] / length)
        return rate

    return entry_point(cheapest_rate, "cheapest_rate")
