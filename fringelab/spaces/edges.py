"""All the edges of a networkx graph at once, in flat arrays.

It reads networkx's private `_adj`, which is far quicker than `adj`, and `_graph`, the graph behind
a view, which has no public name.
"""

import math
from itertools import chain

import networkx as nx
import numpy as np

from fringelab.core.graph import LiveGraph
from fringelab.core.hints import check_weight_name
from fringelab.core.space import LARGEST_COST, Cost, Label, Weight


def read_edges(
    graph: nx.Graph, weight: Weight, numbers: dict[Label, int]
) -> tuple[np.ndarray, np.ndarray, list[Cost]]:
    """How many usable edges leave each of the nodes, and each edge's head and cost."""
    live = LiveGraph(graph, weight)
    rows = [graph._adj[node] for node in numbers]
    costs: list[Cost] = []
    if live.plain:
        if live.weight is not None and any(rows):
            check_weight_name(graph, live.weight)
        key = live.weight
        costs = [data.get(key, 1) for row in rows for data in row.values()]
    if not (costs and _need_no_checks(costs)):
        rows = [dict(live.successors(node)) for node in numbers]
        costs = [cost for row in rows for cost in row.values()]
    heads = np.fromiter(map(numbers.__getitem__, chain.from_iterable(rows)), np.uint32, len(costs))
    return np.fromiter(map(len, rows), np.int64), heads, costs


def _need_no_checks(costs: list[Cost]) -> bool:
    plain = set(map(type, costs)) <= {int, float} and max(costs) <= LARGEST_COST
    return plain and min(costs) >= 0 and not math.isnan(sum(costs))


def steady_nodes(graph: nx.Graph) -> list[Label]:
    """A view's own order can change with Python's hash seed, so it takes its graph's."""
    behind = getattr(graph, "_graph", None)
    return list(graph) if behind is None else [n for n in steady_nodes(behind) if n in graph]
