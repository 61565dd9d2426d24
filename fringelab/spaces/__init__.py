"""What is searched: a live networkx graph, or one of the kinds of `StateSpace`."""

from typing import TypeAlias

import networkx as nx

from fringelab.spaces.base import Cost, Label, StateSpace, Target, Weight
from fringelab.spaces.frozen import FrozenGraph, freeze
from fringelab.spaces.goals import Goal
from fringelab.spaces.grid import Grid
from fringelab.spaces.moves import Moves
from fringelab.spaces.positions import is_geographic
from fringelab.spaces.prepared import Prepared
from fringelab.spaces.weights import Weights, checked_weight

Space: TypeAlias = nx.Graph | StateSpace

__all__ = [
    "Cost",
    "FrozenGraph",
    "Goal",
    "Grid",
    "Label",
    "Moves",
    "Space",
    "Weight",
    "freeze",
    "prepare",
]


def check_space(space: Space, weight: Weight) -> None:
    """Refuse what is not a space, and a weight that the space would ignore."""
    if isinstance(space, nx.Graph):
        return
    if not isinstance(space, StateSpace):
        raise TypeError(
            "a space is a networkx graph, a Grid, a FrozenGraph, JumpPoints, SlidingTiles or "
            f"Implicit, not {type(space).__name__}"
        )
    if weight != "weight" and checked_weight(weight) != space.weight:
        raise ValueError(
            f"weight={weight!r} has no effect on a {type(space).__name__}, whose costs were "
            "fixed when it was made"
        )


def state_space(space: Space, weight: Weight = "weight") -> StateSpace:
    """The space as a search reads it."""
    check_space(space, weight)
    return Weights(space, weight) if isinstance(space, nx.Graph) else space


def prepare(space: Space, weight: Weight = "weight") -> Prepared:
    """The space itself if it is held in arrays already, or else a fresh snapshot of it."""
    check_space(space, weight)
    return space if isinstance(space, Prepared) else freeze(space, weight)
