"""What `Grid` and `FrozenGraph` share: nodes numbered from 0, and edges held in arrays."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np

from fringelab.core.space import Cost, Label
from fringelab.spaces.base import Encoded

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Prepared(Encoded):
    """A space that can be listed."""

    size: int
    _content_id: str | None = None  # once it has been worked out

    def __init__(
        self, arrays: Any, *, size: int, integer: bool, symmetric: bool, name: str
    ) -> None:
        super().__init__(name)
        self.arrays = self.rules = arrays
        self.size, self.integer = size, integer
        self.symmetric = symmetric  # does each edge cost the same in both directions?

    @abstractmethod
    def members(self) -> np.ndarray:
        """The numbers that stand for nodes, in the nodes' own order."""

    @abstractmethod
    def edge_list(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Tail number, head number and cost of every directed edge, in order of tail."""

    def __iter__(self) -> Iterator[Label]:
        return iter(self.labels(self.members()))

    def __len__(self) -> int:
        return len(self.members())

    def sample(self) -> list[Label]:
        members = self.members()
        return self.labels(members[:: len(members) // self.sampled + 1])

    def median_cost(self) -> Cost:
        if "median_cost" not in self.kept:
            self.kept["median_cost"] = super().median_cost()
        return self.kept["median_cost"]

    def matrix(self) -> csr_array:
        """The costs as a SciPy matrix of floats. None is rounded up, so distances stay bounds."""
        from scipy.sparse import csr_array

        tails, heads, costs = self.edge_list()
        if self.integer:
            longest = min(costs.sum(dtype=float), float(costs.max(initial=0)) * self.size)
            inexact_bits = max(0, int(longest).bit_length() - 52)
            costs = costs >> inexact_bits << inexact_bits
        offsets = np.searchsorted(tails, np.arange(self.size + 1)).astype(np.int32)
        return csr_array((costs.astype(float), heads.astype(np.int32), offsets), (self.size,) * 2)

    def to_networkx(self) -> nx.Graph:
        """The same nodes and costs (as `weight`), with successors in the same order.

        Returns
        -------
        networkx Graph, or DiGraph where costs may depend on direction

        Examples
        --------
        >>> from fringelab import Grid
        >>> list(Grid("..", "tiles").to_networkx().edges(data="weight"))
        [((0, 0), (1, 0), 100)]
        """
        graph = nx.Graph(name=self.name) if self.symmetric else nx.DiGraph(name=self.name)
        nodes = dict(zip(self.members().tolist(), self, strict=True))
        graph.add_nodes_from(nodes.values())
        rows = zip(*(column.tolist() for column in self.edge_list()), strict=True)
        edges = [(nodes[tail], nodes[head], cost) for tail, head, cost in rows]
        graph.add_weighted_edges_from(edges)
        if self.symmetric:  # adding (u, v) also added (v, u), too early
            neighbours = dict(graph.adjacency())
            for tail, head, _ in edges:
                neighbours[tail][head] = neighbours[tail].pop(head)
        return graph


def common_divisor(costs: np.ndarray) -> int | None:
    if costs.dtype.kind == "f" and ((costs % 1).any() or costs.max(initial=0) >= 2**63):
        return None
    return int(np.gcd.reduce(costs.astype(np.int64), axis=None)) or 1
