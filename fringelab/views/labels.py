"""Where the text of a small graph goes, so that it covers as little as it can.

Points here are as on the page: a unit of x is as long as a unit of y.
"""

from typing import NamedTuple

import numpy as np

from fringelab.spaces import Cost
from fringelab.views.text import number_text

MAX_COSTS = 80


class NodeLabel(NamedTuple):
    """Text beside a node, in the direction (dx, dy) from it, with y upwards."""

    name: str
    note: str
    dx: float
    dy: float


class CostLabel(NamedTuple):
    """An edge's cost, at a share of the way from its tail to its head."""

    tail: int
    head: int
    share: float
    text: str

    def point(self, points: np.ndarray) -> np.ndarray:
        return points[self.tail] * (1 - self.share) + points[self.head] * self.share


def cost_labels(points: np.ndarray, costs: dict[tuple[int, int], Cost]) -> list[CostLabel]:
    """A label for each edge, unless they are too many or all cost 1."""
    shown = [(u, v) for (u, v), cost in costs.items() if u < v or costs.get((v, u)) != cost]
    if len(shown) > MAX_COSTS or set(costs.values()) <= {1}:
        return []
    labels = []
    taken = points
    enough_room = 0.1 * np.ptp(points, axis=0).max()
    for tail, head in shown:
        cost = costs[tail, head]
        if costs.get((head, tail), cost) == cost:
            shares = [0.5, 0.4, 0.6, 0.3, 0.7]
        else:  # each direction's cost goes nearer its own arrowhead
            shares = [0.68, 0.6, 0.76]
        choices = [CostLabel(tail, head, share, number_text(cost, 4)) for share in shares]
        spots = np.array([choice.point(points) for choice in choices])
        room = np.linalg.norm(spots[:, None] - taken, axis=2).min(axis=1)
        best = np.minimum(room, enough_room).argmax()
        labels.append(choices[best])
        taken = np.vstack([taken, spots[best]])
    return labels


def node_labels(
    points: np.ndarray, edges: np.ndarray, costs: list[CostLabel], texts: list[tuple[str, str]]
) -> list[NodeLabel]:
    """Put each name and note on the best of 16 sides of its node. Lengths are printer's points."""
    # An obstacle is a box: its centre, half its width and height, and the harm of covering it.
    along_edges = np.linspace(points[edges[:, 0]], points[edges[:, 1]], 40).reshape(-1, 2)
    obstacles = np.array(
        [(x, y, 0, 0, 0.1) for x, y in along_edges]
        + [(x, y, 5, 5, 2) for x, y in points]
        + [(*cost.point(points), 2 * len(cost.text), 3, 2) for cost in costs]
    )
    angles = np.pi / 2 - np.arange(16) * np.pi / 8
    sides = np.column_stack([np.cos(angles), np.sin(angles)])
    labels = []
    for point, (name, note) in zip(points, texts, strict=True):
        half_width = 2 * max(len(name), len(note))
        half_height = 8 if note else 4
        centres = point + sides * (8, 7 + half_height) + (sides * 1.3).round() * (half_width, 0)
        apart = np.abs(centres[:, None] - obstacles[:, :2])
        gaps = (apart - (half_width, half_height) - obstacles[:, 2:4]).max(axis=2)
        harm = np.exp(-gaps.clip(0) / 2) @ obstacles[:, 4]
        best = harm.argmin()
        obstacles = np.vstack([obstacles, (*centres[best], half_width, half_height, 3)])
        labels.append(NodeLabel(name, note, *sides[best].tolist()))
    return labels
