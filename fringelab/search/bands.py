"""Searches that keep the frontier in buckets of f: A* with buckets, and banded Fringe.

The prior work is Dial's buckets (1969), Meyer and Sanders's delta-stepping (2003), and the student
project Halmela/fringe-vs-astar, which quotes the CIG 2005 paper as suggesting buckets that partly
sort the fringe, and builds them.
"""

import math
from typing import Any

from fringelab.core.heuristic import Heuristic
from fringelab.core.space import StateSpace
from fringelab.kit import *


def _choose_unit(space: StateSpace, h: Heuristic, unit: int | None, reopen: bool) -> dict[str, int]:
    if space.unit is None:
        raise ValueError("bucket_astar needs whole-number costs; banded_fringe takes any")
    if unit is not None and (not isinstance(unit, int) or not 0 < unit < 2**62):
        raise ValueError(f"unit must be a positive whole number, not {unit!r}")
    return {"unit": unit or math.gcd(space.unit, h.unit)}


@algorithm(optimal=True, prepare=_choose_unit, reopen=True)
def bucket_astar(s: Search, unit: Any = None) -> Node | None:
    """A* on a bucket queue, for whole-number costs. Of equal f, it takes the newest node first.

    Parameters
    ----------
    unit : int, optional
        The step in f from one bucket to the next, which affects only the time. By default it is
        the greatest that is sure to divide every f.

    Examples
    --------
    >>> from fringelab import Grid
    >>> bucket_astar(Grid(".@./...", "tiles"), (0, 0), (2, 0)).cost
    400
    """
    put_in_bucket(s, s.start, s.start.f, True, unit)
    highest = iteration(s, s.start.f)
    while s.count.frontier:
        node = take_from_bucket(s)
        if node.f > highest:
            highest = iteration(s, node.f)
        visit(s, node)
        if is_goal(s, node):
            return node
        for child in expand(s, node):
            put_in_bucket(s, child, child.f, True, unit)
    return None


def _choose_width(space: StateSpace, h: Heuristic, width: float | None) -> dict[str, float]:
    """Wider bands expand too much where the frontier grows fast, or h is good, and narrower ones
    gain little."""
    if width is not None and not 1e-300 <= width < math.inf:
        raise ValueError(f"width must be a positive number, not {width!r}")
    return {"width": float(width or max(space.median_cost() / 8, 1e-300))}


@algorithm(optimal=True, prepare=_choose_width)
def banded_fringe(s: Search, width: Any = None) -> Node | None:
    """Fringe Search with its frontier in bands of f: exact, and quick with real costs.

    It empties the lowest band, in no order of f, and stops at the end of the goal's band.

    Parameters
    ----------
    width : number, optional
        The width of a band, which affects only the work. The default is an eighth of the median
        positive cost, on the edges of up to 256 evenly spaced nodes.

    Examples
    --------
    >>> from fringelab import Grid
    >>> banded_fringe(Grid(".@./..."), (0, 0), (2, 0)).cost
    4.0
    """
    origin, current, goal, best = s.start.f, -1, s.head, s.infinity
    put_in_bucket(s, s.start, 0)
    while s.count.frontier:
        node = take_from_bucket(s)
        f = node.g + node.h
        band = _band(max(f - origin, 0), width)
        if band > current:
            if goal != s.head:
                break
            current = band
            iteration(s, origin + (band + 1) * width)
        visit(s, node)
        if is_goal(s, node):
            goal, best = node, f
        if loosened(f) >= best:  # it leads to nothing better
            remove(s, node)
            continue
        for child in expand(s, node):
            # As in Fringe, a child that is no worse than its parent is the next to be visited.
            band = max(current, _band(child.f - origin, width))
            put_in_bucket(s, child, band, child.f <= loosened(f))
    return None if goal == s.head else goal


def _band(rise: float, width: float) -> int:
    # The nudge keeps an f that lies on a boundary from being rounded into the band below.
    band = rise * (1 / width) + 1e-6
    return int(band) if band < 2**62 else 2**62
