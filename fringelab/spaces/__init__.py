"""What is searched: a live networkx graph, a `Grid` or a `FrozenGraph`."""

from typing import TypeAlias

import networkx as nx

from fringelab.spaces.frozen import FrozenGraph, freeze
from fringelab.spaces.grid import Grid, Moves
from fringelab.spaces.prepared import Prepared
from fringelab.spaces.weights import Cost, Node, Weight

Space: TypeAlias = nx.Graph | Prepared

__all__ = ["Cost", "FrozenGraph", "Grid", "Moves", "Node", "Space", "Weight", "freeze", "prepare"]


def check_space(space: Space, weight: Weight) -> None:
    """Refuse what is not a space, and a weight that a prepared space would ignore."""
    if isinstance(space, Prepared):
        if weight != "weight" and weight != space.weight:
            raise ValueError(
                f"weight={weight!r} has no effect on a {type(space).__name__}, whose costs were "
                "fixed when it was made"
            )
    elif not isinstance(space, nx.Graph):
        raise TypeError(
            f"a space is a networkx graph, a Grid or a FrozenGraph, not {type(space).__name__}"
        )


def prepare(space: Space, weight: Weight = "weight") -> Prepared:
    """The space itself if it is held in arrays already, or else a fresh snapshot of it."""
    check_space(space, weight)
    return space if isinstance(space, Prepared) else freeze(space, weight)
