"""What is searched: a live networkx graph, or one of the kinds of `StateSpace`."""

from fringelab.core.goals import Goal
from fringelab.core.graph import checked_weight, state_space
from fringelab.core.space import Cost, Label, Space, StateSpace, Target, Weight
from fringelab.spaces.frozen import FrozenGraph, freeze
from fringelab.spaces.grid import Grid
from fringelab.spaces.moves import Moves
from fringelab.spaces.positions import is_geographic
from fringelab.spaces.prepared import Prepared


def prepare(space: Space, weight: Weight = "weight") -> Prepared:
    """The space itself if it is held in arrays already, or else a fresh snapshot of it."""
    states = state_space(space, weight)
    return states if isinstance(states, Prepared) else freeze(space, weight)
