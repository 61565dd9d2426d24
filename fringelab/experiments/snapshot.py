"""Copies of live graphs, for work that must not change with later edits or with the process."""

import copy
from collections.abc import Mapping
from typing import Any

import networkx as nx
from networkx.classes.coreviews import FilterMultiInner, UnionAtlas

from fringelab.spaces.weights import steady_nodes

_OF_A_VIEW = ("_graph", "_NODE_OK", "_EDGE_OK")


def steady(space: Any) -> Any:
    """The space, or a copy if it is a view, whose order can change with Python's hash seed."""
    return snapshot(space) if isinstance(space, nx.Graph) and hasattr(space, "_graph") else space


def snapshot(graph: nx.Graph) -> nx.Graph:
    """A copy to read from. Unlike `Graph.copy`, it keeps each node's neighbours in their order,
    which decides ties. A view's nodes take the order of the graph behind it."""
    rank = {node: place for place, node in enumerate(steady_nodes(graph))}
    nodes = {id(node): node for node in rank}  # told to deepcopy as already copied

    def data(attributes: Mapping[Any, Any]) -> dict[Any, Any]:
        return {
            key: value if type(value) in (int, float, str) else copy.deepcopy(value, nodes)
            for key, value in attributes.items()
        }

    def row(edges: Any) -> dict[Any, Any]:
        unordered = isinstance(edges, UnionAtlas | FilterMultiInner)  # these iterate over sets
        children = sorted(edges, key=rank.__getitem__) if unordered else edges
        if graph.is_multigraph():
            return {n: {key: data(each) for key, each in edges[n].items()} for n in children}
        return {n: data(edges[n]) for n in children}

    twin: Any = object.__new__(type(graph))
    for name, value in vars(graph).items():  # what a subclass or the user has added
        if not hasattr(type(graph), name) and name not in _OF_A_VIEW:
            setattr(twin, name, value)
    twin.graph, twin.__networkx_cache__ = data(graph.graph), {}
    twin._node = {node: data(graph._node[node]) for node in rank}
    twin._adj = {node: row(graph._adj[node]) for node in rank}
    if graph.is_directed():
        twin._pred = {node: row(graph._pred[node]) for node in rank}
    return twin
