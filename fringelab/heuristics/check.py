"""Test a heuristic against true distances."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from fringelab.heuristics.choice import Choice, checked_estimate, choose, in_python
from fringelab.heuristics.heuristic import distances_to
from fringelab.spaces import Node, Space, Weight, prepare

ROUNDING = 1e-11  # an excess below this share of the estimate is put down to rounding


@dataclass(frozen=True)
class HeuristicCheck:
    """What `check_heuristic` found, for one target.

    Attributes
    ----------
    accuracy : float
        The mean of h / true distance, over the other nodes that can reach the target.
    nodes : dict
        Each node whose h exceeds its true distance, with the excess, worst first.
    edges : dict
        Each edge (u, v) where h(u) exceeds cost + h(v), with the excess, worst first.
    """

    accuracy: float
    nodes: dict[Node, float] = field(repr=False)
    edges: dict[tuple[Node, Node], float] = field(repr=False)

    @property
    def admissible(self) -> bool:
        return not self.nodes

    @property
    def consistent(self) -> bool:
        # With no edge at fault, h can overestimate only by being above zero at the target.
        return not self.edges and not self.nodes

    @property
    def worst_node(self) -> Node | None:
        return next(iter(self.nodes), None)

    @property
    def worst_edge(self) -> tuple[Node, Node] | None:
        return next(iter(self.edges), None)

    def __repr__(self) -> str:
        admissible, consistent = "admissible", "consistent" if self.consistent else "inconsistent"
        if self.nodes:
            node, excess = next(iter(self.nodes.items()))
            admissible = f"inadmissible at {len(self.nodes)} nodes (worst {node!r}, by {excess:g})"
        if self.edges:
            edge, excess = next(iter(self.edges.items()))
            consistent += f" on {len(self.edges)} edges (worst {edge!r}, by {excess:g})"
        return f"{admissible}; {consistent}; accuracy {self.accuracy:.1%}"


def check_heuristic(
    space: Space, heuristic: Choice, target: Node, weight: Weight = "weight"
) -> HeuristicCheck:
    """Say whether a heuristic is admissible and consistent towards `target`, and how accurate.

    Parameters
    ----------
    space : networkx graph, Grid or FrozenGraph
    heuristic : function or str
        Anything that a search takes.
    target : node
    weight : str, function or None
        The edge costs of a networkx graph, as for a search.

    Returns
    -------
    HeuristicCheck
        With `admissible`, `consistent` and `accuracy`, and the `nodes` and `edges` at fault.

    Examples
    --------
    >>> import networkx as nx
    >>> check_heuristic(nx.path_graph(3), lambda node, target: [3, 1, 0][node], target=2)
    inadmissible at 1 nodes (worst 0, by 1); inconsistent on 1 edges (worst (0, 1), by 1); accuracy 125.0%
    """  # noqa: E501
    prepared = prepare(space, weight)
    goal = prepared.number(target)
    (target,) = prepared.labels(np.array([goal]))
    true = distances_to(prepared.matrix().T.tocsr(), goal)
    h = np.zeros(prepared.size)
    if (function := in_python(choose(heuristic, space, weight), target)) is not None:
        h[prepared.members()] = [checked_estimate(function(n, target), n, target) for n in prepared]

    tails, heads, costs = prepared.edge_list()
    nodes, node_excess = _above(h, true)
    edges, edge_excess = _above(h[tails], costs + h[heads])
    ends = zip(prepared.labels(tails[edges]), prepared.labels(heads[edges]), strict=True)
    counted = (true > 0) & (true < np.inf)
    return HeuristicCheck(
        float(np.mean(h[counted] / true[counted])) if counted.any() else float("nan"),
        dict(zip(prepared.labels(nodes), node_excess, strict=True)),
        dict(zip(ends, edge_excess, strict=True)),
    )


def _above(values: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, list[float]]:
    """Where values exceed their bounds, worst first, and by how much."""
    (where,) = np.nonzero(values > bounds + ROUNDING * np.abs(bounds))
    excess = values[where] - bounds[where]
    order = np.argsort(-excess, kind="stable")
    return where[order], excess[order].tolist()
