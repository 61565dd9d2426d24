"""The rules for moving on a grid."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real

from fringelab.core.space import LARGEST_COST, Cost

# As (dx, dy), with y growing downwards.
DIAGONAL = ((-1, -1), (-1, 1), (1, -1), (1, 1))
STRAIGHT = ((-1, 0), (1, 0), (0, -1), (0, 1))
FREE_SIDES_NEEDED = {"cut": 0, "one_free": 1, "both_free": 2}


@dataclass(frozen=True)
class Moves:
    """The moves on a grid: their costs, when a diagonal may pass a corner, and their order.

    Parameters
    ----------
    straight, diagonal : number
        The cost of each kind of move. ``diagonal=None`` leaves four moves.
    corners : "cut", "one_free" or "both_free"
        How many of the two cells beside a diagonal must be free: none, one or both.
    order : list of (dx, dy), optional
        Every move, in the order in which searches try them; y grows downwards. By default the
        diagonals come first, and then left, right, up and down.

    Examples
    --------
    >>> from fringelab import Grid
    >>> down_first = Moves(1, order=[(0, 1), (1, 0), (0, -1), (-1, 0)])
    >>> list(Grid("../..", down_first).successors((0, 0)))
    [((0, 1), 1), ((1, 0), 1)]
    """

    straight: Cost = 1
    diagonal: Cost | None = None
    corners: str = "both_free"
    order: Sequence[tuple[int, int]] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        for name in ("straight",) if self.diagonal is None else ("straight", "diagonal"):
            cost = getattr(self, name)
            if not isinstance(cost, Real) or not 0 < float(cost) <= LARGEST_COST:
                raise ValueError(f"a {name} move must cost a positive number, not {cost!r}")
            object.__setattr__(self, name, int(cost) if isinstance(cost, Integral) else float(cost))
        if self.corners not in FREE_SIDES_NEEDED:
            raise ValueError(f"corners is one of {list(FREE_SIDES_NEEDED)}, not {self.corners!r}")
        if self.order is not None:
            usual, order = Moves(1, self.diagonal).directions, [*map(tuple, self.order)]
            if sorted(order) != sorted(usual):
                raise ValueError(f"order must list each of these moves once: {list(usual)}")
            object.__setattr__(self, "order", tuple((int(dx), int(dy)) for dx, dy in order))

    @property
    def directions(self) -> Sequence[tuple[int, int]]:
        """Each move as (dx, dy), in the order in which searches try them."""
        return self.order or (STRAIGHT if self.diagonal is None else DIAGONAL + STRAIGHT)

    def cost(self, dx: int, dy: int) -> Cost:
        """The cost of one move, before any entry cost.

        Parameters
        ----------
        dx, dy : -1, 0 or 1

        Returns
        -------
        number

        Examples
        --------
        >>> Moves(100, 150).cost(1, -1)
        150
        """
        return self.diagonal if dx and dy and self.diagonal else self.straight


PRESETS = {
    "tiles": Moves(100),
    "octiles": Moves(100, 150, "cut"),
    "movingai": Moves(1, math.sqrt(2), "both_free"),
}
