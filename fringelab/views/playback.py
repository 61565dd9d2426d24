"""The state of each node, and the counters, at any step of a search. A step is one visit."""

import math

import numpy as np
import pandas as pd

from fringelab.engine.result import Result
from fringelab.spaces import Node
from fringelab.views.steps import ACTIONS, DONE, LATER, NOW, UNSEEN, Step, Walk

COLOURS = {NOW: "#E69F00", LATER: "#0072B2", DONE: "#CFE3DC"}
NAMES = {
    "open/closed": {NOW: "open", DONE: "closed"},
    "now/later": {NOW: "now", LATER: "later", DONE: "closed"},
    "path": {NOW: "current path", LATER: "over the limit", DONE: "left behind"},
}


class Playback:
    """`changes` has a row (step, node's index in `nodes`, new state) for each change of state.

    `steps` has a row for each `Step`, from 0, before the first visit, and `ends` has the last step
    of each iteration.
    """

    def __init__(self, result: Result) -> None:
        walk, numbers = Walk(result), {result.source: 0}
        self.names, self.has_limit = NAMES[result.frontier], walk.has_limit
        rows = list(walk)
        first = Step(0, rows[0].limit if rows else math.inf, result.source, 0, 0, ACTIONS[0], 0, 0)
        self.steps = pd.DataFrame([first, *rows])
        self.steps["node"] = [numbers.setdefault(row.node, len(numbers)) for row in [first, *rows]]
        self.steps["action"] = self.steps["action"].map(ACTIONS.index)
        changes = [(s, numbers.setdefault(n, len(numbers)), state) for s, n, state in walk.changes]
        self.changes = np.array(changes, np.int64).reshape(-1, 3)
        self.changes[:, 0] = np.maximum.accumulate(self.changes[:, 0])
        self.nodes: list[Node] = list(numbers)
        self.ends = np.flatnonzero(np.diff(self.steps["iteration"], append=-1))

    def states(self, step: int) -> np.ndarray:
        """The state of each of `nodes` after this step."""
        _, nodes, states = self.changes[: self.changes[:, 0].searchsorted(step, "right")].T
        latest = np.full(len(self.nodes), -1)
        np.maximum.at(latest, nodes, np.arange(len(nodes)))
        return np.append(states, UNSEEN)[latest]
