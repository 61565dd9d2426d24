"""What a search can see of a space: its nodes, usable edges and costs.

`content_id` is a short hash of that, and `snapshot` is a live graph in arrays. Both are worked
out again only if the graph has been edited, which is far quicker to find out.

In the hash, each edge adds a product of three odd 64-bit hashes: of its tail, head and cost. The
sum does not depend on any order, and a grid can work it out one direction at a time.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import chain
from numbers import Real
from types import FunctionType
from typing import NamedTuple
from weakref import WeakKeyDictionary

import networkx as nx
import numpy as np

from fringelab.core.graph import ABSENT, LiveGraph
from fringelab.core.space import Label, Weight
from fringelab.spaces import Space, prepare, state_space
from fringelab.spaces.edges import read_edges
from fringelab.spaces.grid import Grid
from fringelab.spaces.positions import read_positions
from fringelab.spaces.prepared import Prepared

NODE, TAIL, HEAD, COST = (np.uint64(0x9E3779B97F4A7C15 * n % 2**64) for n in (1, 2, 3, 4))
CELLS_AT_ONCE = 2**15
PRIME = 2**61 - 1


class _Listing(NamedTuple):
    """A live graph's own objects, in flat lists, which are quick to make and to compare."""

    nodes: list[Label]
    degrees: list[int]
    neighbours: list[Label]
    parallel_edges: list[int]  # to each neighbour, in a multigraph
    weights: list[object]


@dataclass
class _Known:
    """What has been worked out for a live graph with this listing."""

    listing: _Listing
    content_id: str | None = None
    snapshot: Prepared | None = None
    positions: object = None  # when the snapshot was taken


_known: WeakKeyDictionary[nx.Graph, dict[Hashable, _Known]] = WeakKeyDictionary()


def content_id(space: Space, weight: Weight = "weight") -> str:
    """Sixteen hex digits that spaces share when they have the same nodes, edges and costs.

    Names, positions, hidden edges and the order of nodes and edges do not count.

    >>> grid = Grid("..@/...")
    >>> content_id(grid) == content_id(grid.to_networkx()) != content_id(grid.with_moves("tiles"))
    True
    """
    space = state_space(space, weight)
    if isinstance(space, LiveGraph):
        known = _known_of(space.graph, space.weight)
        if known.content_id is None:
            known.content_id = f"{_live_sum(space.graph, space.weight) % 2**64:016x}"
        return known.content_id
    if not isinstance(space, Prepared):
        return f"{_key(space.description):016x}"
    if space._content_id is None:
        if isinstance(space, Grid):
            total = _grid_sum(space)
        else:
            total = _graph_sum(_label_keys(space), space.members(), *space.edge_list())
        space._content_id = f"{total % 2**64:016x}"
    return space._content_id


def snapshot(space: Space, weight: Weight = "weight") -> Prepared:
    """The space in arrays. A live graph gives the same object until it is edited.

    >>> graph = nx.path_graph(3)
    >>> snapshot(graph) is snapshot(graph)
    True
    """
    states = state_space(space, weight)
    if not isinstance(states, LiveGraph):
        return prepare(states)
    space, weight = states.graph, states.weight
    known, positions = _known_of(space, weight), _list_positions(space)
    if known.snapshot is None or known.positions != positions:
        known.snapshot, known.positions = prepare(space, weight), positions
        if callable(weight):  # it may refer to the graph, which would then never be freed
            known.snapshot.weight = "weight"
    return known.snapshot


def _known_of(graph: nx.Graph, weight: Weight) -> _Known:
    listing = _list_graph(graph, weight)
    by_weight = _known.setdefault(graph, {})
    key = FunctionType if callable(weight) else weight  # a function is known by its results
    if key not in by_weight or by_weight[key].listing != listing:
        by_weight[key] = _Known(listing)
    return by_weight[key]


def _list_graph(graph: nx.Graph, weight: Weight) -> _Listing:
    rows = [row for _, row in graph.adjacency()]
    parallel_edges = []
    weights: list[object]
    if callable(weight):
        weights = [weight(u, v, data) for u, row in graph.adjacency() for v, data in row.items()]
    elif graph.is_multigraph():
        bundles = [bundle for row in rows for bundle in row.values()]
        parallel_edges = list(map(len, bundles))
        weights = [data.get(weight, ABSENT) for bundle in bundles for data in bundle.values()]
    else:
        weights = [data.get(weight, ABSENT) for row in rows for data in row.values()]
    return _Listing(
        nodes=[node for node, _ in graph.adjacency()],
        degrees=list(map(len, rows)),
        neighbours=list(chain.from_iterable(rows)),
        parallel_edges=parallel_edges,
        weights=weights,
    )


def _list_positions(graph: nx.Graph) -> object:
    """Something that changes if any node's position does."""
    attributes = [data for _, data in graph.nodes(data=True)]
    listed = [data.get(name, ABSENT) for name in ("pos", "x", "y") for data in attributes]
    kinds = set(map(type, listed))
    if all(issubclass(kind, tuple | Real | str) or kind is object for kind in kinds):
        return listed
    positions = read_positions(graph)  # a list or an array can change and stay the same object
    return None if positions is None else positions.tobytes()


def _live_sum(graph: nx.Graph, weight: Weight) -> int:
    counts, heads, costs = read_edges(graph, weight, {node: n for n, node in enumerate(graph)})
    members = np.arange(len(graph))
    return _graph_sum(_label_keys(graph), members, members.repeat(counts), heads, costs)


def _graph_sum(
    keys: np.ndarray, members: np.ndarray, tails: np.ndarray, heads: np.ndarray, costs: np.ndarray
) -> int:
    by_number = np.zeros(members.max(initial=0) + 1, np.uint64)
    by_number[members] = keys
    ends = _mixed(by_number, TAIL)[tails] * _mixed(by_number, HEAD)[heads]
    return int(_mixed(keys, NODE).sum()) + int(ends @ _cost_hashes(costs))


def _grid_sum(grid: Grid) -> int:
    moves, offsets, steps, terrain = grid.arrays
    free, margin, total = grid.free.ravel(), grid.width + 1, 0
    for start in range(0, grid.size, CELLS_AT_ONCE):
        stop = min(start + CELLS_AT_ONCE, grid.size)
        # No open move leads off the map, so it does not matter what stands for those cells.
        cells = np.arange(start - margin, stop + margin).clip(0, grid.size - 1)
        y = cells // grid.width
        keys = ((cells - y * grid.width) << 32 | y).view(np.uint64)
        own = keys[margin:-margin]
        total += int(_mixed(own, NODE) @ free[start:stop])
        tails, heads = _mixed(own, TAIL), _mixed(keys, HEAD)
        factors = terrain[cells] if terrain.size else np.ones(1, steps.dtype)
        entering = {step: heads * _cost_hashes(step * factors) for step in set(steps.tolist())}
        for direction, offset in enumerate(offsets.tolist()):
            leaving = tails * (moves[start:stop] >> direction & 1)
            total += int(leaving @ entering[steps.item(direction)][margin + offset :][: len(own)])
    return total


def _mixed(keys: np.ndarray, salt: np.uint64) -> np.ndarray:
    """SplitMix64's scrambler, made odd so that a product loses no bits."""
    keys = keys + salt
    keys = (keys ^ keys >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ keys >> 27) * np.uint64(0x94D049BB133111EB)
    return keys ^ keys >> 31 | 1


def _cost_hashes(costs: np.ndarray) -> np.ndarray:
    keys = (costs.astype(float) + 0.0).view(np.uint64)  # adding zero turns -0.0 into 0.0
    if costs.dtype != float and (large := costs >= 2**53).any():
        lost = [(int(cost) - int(float(cost))) % PRIME for cost in costs[large].tolist()]
        keys[large] += np.array(lost, np.uint64) * COST
    return _mixed(keys, COST)


def _label_keys(labels: Iterable[Label]) -> np.ndarray:
    keys = [_key(label) for label in labels]
    if len(set(keys)) < len(keys):  # objects that print alike can only be told by their order
        seen: Counter[int] = Counter()
        for index, key in enumerate(keys):
            keys[index] = _key(f"{key} {seen[key]}") if seen[key] else key
            seen[key] += 1
    return np.array(keys, np.uint64)


def _key(label: object, is_plain: bool = False) -> int:
    """64 bits for a label. A cell's can be worked out without making the tuple."""
    if type(label) is int and 0 <= label < 2**63:
        return 2**63 | label
    if type(label) is tuple and len(label) == 2:
        x, y = label
        if type(x) is type(y) is int and 0 <= x < 2**31 and 0 <= y < 2**31:
            return x << 32 | y
    if not is_plain:
        return _key(_plain(label), is_plain=True)
    return int.from_bytes(hashlib.blake2b(ascii(label).encode(), digest_size=8).digest())


def _plain(label: object) -> object:
    """The label in a form that prints alike for equal labels, in any process."""
    if type(label) in (int, str):
        return label
    if isinstance(label, tuple):
        return tuple(map(_plain, label))
    if isinstance(label, str):
        return str.__str__(label)
    if isinstance(label, Real):
        return int(label) if label % 1 == 0 else float(label)  # type: ignore[call-overload]
    if isinstance(label, frozenset):
        return sorted(ascii(_plain(member)) for member in label)
    return [re.sub(r" at 0x[0-9a-fA-F]+", "", repr(label))]
