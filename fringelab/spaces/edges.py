"""How a search reaches edges, at either speed: it gets a node's `all_edges`, and calls
`take_edge` until they are false. A depth-first search can put them aside half used."""

from typing import Any

import numpy as np

from fringelab.jit import compiled_form, lowest_bit
from fringelab.spaces.grid import GridArrays
from fringelab.spaces.weights import Cost


def all_edges(space: Any, node: int) -> Any:
    return space.successors(node)[::-1]


def take_edge(space: Any, node: int, edges: Any) -> tuple[int, Cost, Any]:
    """The next child, its cost, and the edges that are left."""
    child, cost = edges.pop()
    return child, cost, edges


# Compiled, the edges that are left are one number: on a grid a bit for each direction, and on
# a graph a count.


@compiled_form(all_edges)
def _all_edges(space: Any, node: Any) -> Any:
    if space.instance_class is GridArrays:
        return lambda space, node: np.uint32(space.moves[node])
    return lambda space, node: np.uint32(space.offsets[node + 1] - space.offsets[node])


@compiled_form(take_edge)
def _take_edge(space: Any, node: Any, edges: Any) -> Any:
    def on_grid(space: Any, node: Any, edges: Any) -> Any:
        direction = lowest_bit(edges)
        child = np.uint32(node + space.offsets[direction])
        cost = space.steps[direction]
        if len(space.terrain):
            cost *= space.terrain[child]
        return child, cost, np.uint32(edges & (edges - 1))

    def on_graph(space: Any, node: Any, edges: Any) -> Any:
        edge = np.uint64(space.offsets[node + 1] - edges)
        return space.heads[edge], space.costs[edge], np.uint32(edges - 1)

    return on_grid if space.instance_class is GridArrays else on_graph
