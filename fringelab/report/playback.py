"""From a trace to the state of each node, and the counters, at each step. A step is one visit."""

from typing import Any

import numpy as np
import pandas as pd

from fringelab.engine.result import Result
from fringelab.spaces import Node

UNSEEN, NOW, LATER, DONE = range(4)
COLOURS = {NOW: "#E69F00", LATER: "#0072B2", DONE: "#CFE3DC"}
SWEEPING, DEEPENING = ("fringe", "array_fringe"), ("ida_star", "me_ida_star")


def trace_of(result: Result) -> pd.DataFrame:
    if result.trace is None:
        raise ValueError("this result has no trace; search again with trace=True")
    return result.trace


class Playback:
    """`changes` has a row (step, node's index in `nodes`, new state) for each change of state.

    `steps` has a row of counters for each step, from 0, before the first visit.
    """

    def __init__(self, result: Result) -> None:
        trace = trace_of(result)
        event = trace["event"]
        # An iteration begins with the visit that follows it.
        step = ((event == "visit").cumsum() + (event == "iteration")).to_numpy()
        step = step.clip(max=result.counters.visited)
        self.names = {NOW: "open", DONE: "closed"}
        if result.algorithm in SWEEPING:
            self.names = {NOW: "now", LATER: "later", DONE: "expanded"}
        elif result.algorithm in DEEPENING:
            self.names = {NOW: "current path", LATER: "over the limit", DONE: "expanded"}
        numbers = {result.source: 0}
        nodes = [numbers.setdefault(node, len(numbers)) for node in trace["node"].tolist()]
        self.nodes: list[Node] = list(numbers)
        rows = zip(step.tolist(), event.tolist(), nodes, trace["f"].tolist(), strict=True)
        self.changes = np.array(_changes(result, rows), np.int64).reshape(-1, 3)

        visits = (event == "visit").to_numpy()
        iteration = trace["iteration"].to_numpy()[visits]
        limits = trace["f"][event == "iteration"].to_numpy()
        expansions = np.bincount(step[event == "expand"], minlength=visits.sum() + 1)
        self.steps = pd.DataFrame(
            {
                "node": np.append(0, np.array(nodes, int)[visits]),
                "iteration": np.append(0, iteration),
                "limit": np.append(limits[0] if len(limits) else 0, limits[iteration - 1]),
                "expanded": expansions.cumsum(),
                "generated": np.append(trace["generated"][visits], result.counters.generated),
            }
        )
        self.steps.loc[0, "generated"] = 0
        # The last step of each iteration.
        self.ends = np.flatnonzero(np.diff(self.steps["iteration"], append=-1))

    def states(self, step: int) -> np.ndarray:
        """The state of each of `nodes` after this step."""
        _, nodes, states = self.changes[: self.changes[:, 0].searchsorted(step, "right")].T
        latest = np.full(len(self.nodes), -1)
        np.maximum.at(latest, nodes, np.arange(len(nodes)))
        return np.append(states, UNSEEN)[latest]


def _changes(result: Result, events: Any) -> list[tuple[int, int, int]]:
    sweeping, deepening = result.algorithm in SWEEPING, result.algorithm in DEEPENING
    changes: list[tuple[int, int, int]] = []
    due: dict[int, None] = {}  # the nodes whose state the next iteration changes
    listed: dict[int, float] = {}  # with their f, by which a stale item in an array is known
    for step, event, node, f in events:
        if event == "iteration":
            changes += [(step, other, NOW if sweeping else UNSEEN) for other in due]
            due.clear()
        elif event == "add":
            changes.append((step, node, NOW))
            listed[node] = f
            due.pop(node, None)
        elif event == "visit":
            if deepening or (sweeping and listed.get(node) == f):
                changes.append((step, node, LATER))
                due[node] = None
        elif deepening:
            changes.append((step, node, NOW if event == "expand" else DONE))
        else:
            changes.append((step, node, DONE))
            listed.pop(node, None)
            due.pop(node, None)
    if result.path and changes[-1][2] == LATER:  # the goal's last visit did not put it off
        changes[-1] = (*changes[-1][:2], NOW)
    return changes
