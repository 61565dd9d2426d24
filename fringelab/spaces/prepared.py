"""What `Grid` and `FrozenGraph` share: nodes numbered from 0, and edges held in arrays."""

from __future__ import annotations

import copy
import hashlib
import weakref
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np

from fringelab.spaces.weights import Cost, Node, Weight

if TYPE_CHECKING:
    from scipy.sparse import csr_array

LARGEST_INTEGER = 2**63 - 1


class Prepared(ABC):
    """A space that cannot change, and that compiled searches can read."""

    def __init__(self, arrays: Any, size: int, integer: bool, symmetric: bool, name: str) -> None:
        self.name = name
        self.weight: Weight = "weight"
        self.arrays = arrays  # what the compiled loops see
        self.size = size  # node numbers run from 0 to size - 1
        self.integer = integer  # are the costs ints?
        self.symmetric = symmetric  # does each edge cost the same in both directions?
        self._start_afresh()

    def _start_afresh(self) -> None:
        # The live graphs that this space came from or gave, each with the weight that matches.
        self.twins: weakref.WeakKeyDictionary[nx.Graph, Weight] = weakref.WeakKeyDictionary()
        self.workspaces: list[Any] = []  # idle search memory; each running search takes one
        self.kept: dict[str, Any] = {}  # what searches worked out once, such as the default h

    def alias(self) -> Prepared:
        """Another handle on the same arrays, which holds no search memory."""
        alias = copy.copy(self)
        alias.twins = self.twins
        return alias

    def __getstate__(self) -> dict[str, Any]:
        local = ("twins", "workspaces", "kept")
        state = {key: value for key, value in vars(self).items() if key not in local}
        return state | {"weight": "weight" if callable(self.weight) else self.weight}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._start_afresh()

    @abstractmethod
    def number(self, node: Any) -> int:
        """The number of a node. Raises `NodeError` for one that is not in the space."""

    def numbers(self, nodes: Sequence[Any]) -> np.ndarray:
        return np.array([self.number(node) for node in nodes], dtype=np.uint32)

    @abstractmethod
    def labels(self, numbers: np.ndarray) -> list[Node]:
        """The nodes with these numbers."""

    @abstractmethod
    def members(self) -> np.ndarray:
        """The numbers that stand for nodes, in the nodes' own order."""

    @abstractmethod
    def successors(self, node: Any) -> Iterator[tuple[Node, Cost]]:
        """Each child of `node` with the cost of the edge, in the order that searches use."""

    @abstractmethod
    def edge_list(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Tail number, head number and cost of every directed edge, in order of tail."""

    @property
    @abstractmethod
    def unit(self) -> int | None:
        """A whole number that divides every cost, or None if some cost is not whole."""

    def __iter__(self) -> Iterator[Node]:
        return iter(self.labels(self.members()))

    def __len__(self) -> int:
        return len(self.members())

    def __contains__(self, node: object) -> bool:
        try:
            self.number(node)
        except nx.NodeNotFound:
            return False
        return True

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
        """The same nodes and costs (as `weight`), with successors in the same order."""
        graph = nx.Graph(name=self.name) if self.symmetric else nx.DiGraph(name=self.name)
        nodes = dict(zip(self.members().tolist(), self, strict=True))
        graph.add_nodes_from(nodes.values())
        rows = zip(*(column.tolist() for column in self.edge_list()), strict=True)
        edges = [(nodes[tail], nodes[head], cost) for tail, head, cost in rows]
        graph.add_weighted_edges_from(edges)
        if self.symmetric:  # adding (u, v) also added (v, u), ahead of its turn
            for tail, head, _ in edges:
                graph._adj[tail][head] = graph._adj[tail].pop(head)
        self.twins[graph] = "weight"
        return graph

    @cached_property
    def digest(self) -> str:
        """A hash of the edges and costs."""
        digest = hashlib.sha256()
        for part in self.arrays:
            digest.update(f"{np.shape(part)}{np.asarray(part).dtype}".encode())
            digest.update(np.ascontiguousarray(part).data)
        return digest.hexdigest()


def common_divisor(costs: np.ndarray) -> int | None:
    if costs.dtype.kind == "f" and ((costs % 1).any() or costs.max(initial=0) >= 2**63):
        return None
    return int(np.gcd.reduce(costs.astype(np.int64), axis=None)) or 1
