"""The state of each node, and the counters, at any step of a search."""

import math

import numpy as np
import pandas as pd

from fringelab.core.result import Result
from fringelab.spaces import Label
from fringelab.views.history import History, Step
from fringelab.views.lists import Action, State

COLOURS = {
    State.NOW: "#E69F00",
    State.LATER: "#0072B2",
    State.GOAL: "#009E73",
    State.CLOSED: "#CFE3DC",
    State.FORGOTTEN: "#E8CFE0",
}
NAMES = {
    "open/closed": {State.NOW: "open", State.CLOSED: "closed"},
    "now/later": {State.NOW: "now", State.LATER: "later", State.CLOSED: "closed"},
    "path": {
        State.NOW: "current path",
        State.LATER: "over the limit",
        State.CLOSED: "reached earlier",
    },
}
RARER_NAMES = {State.FORGOTTEN: "forgotten", State.GOAL: "goal"}


class Timeline:
    """A whole `History` in arrays, in which a node is its position in `nodes`.

    Attributes
    ----------
    nodes : list
    steps : DataFrame
        A row for each `Step`, and a row 0 for the time before the first visit.
    changes : array
        A row (step, node, new state) for each change of state.
    iteration_ends : array
        Step 0, and the last step of each iteration.
    names : dict
        What a legend calls each state.
    """

    def __init__(self, result: Result) -> None:
        history = History(result)
        steps = list(history)
        limit = steps[0].limit if steps else math.inf
        steps.insert(0, Step(result.source, limit))

        positions: dict[Label, int] = {}

        def position(node: Label) -> int:
            return positions.setdefault(node, len(positions))

        self.steps = pd.DataFrame(steps)
        self.steps["node"] = [position(step.node) for step in steps]
        self.steps["action"] = self.steps["action"].map(list(Action).index)
        changes = [(step, position(node), state) for step, node, state in history.changes.rows]
        self.changes = np.array(changes, np.int64).reshape(-1, 3)
        self.nodes = list(positions)
        self.iteration_ends = np.flatnonzero(np.diff(self.steps["iteration"], append=-1))
        used = {state: name for state, name in RARER_NAMES.items() if state in self.changes[:, 2]}
        self.names = NAMES[result.frontier] | used

    def states(self, step: int) -> np.ndarray:
        """The state of each of `nodes` after this step."""
        so_far = self.changes[: self.changes[:, 0].searchsorted(step, "right")]
        latest = np.full(len(self.nodes), -1)
        np.maximum.at(latest, so_far[:, 1], np.arange(len(so_far)))
        return np.append(so_far[:, 2], State.UNREACHED)[latest]
