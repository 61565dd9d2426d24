"""Stand-ins for `networkx.astar_path` and `networkx.astar_path_length`."""

from __future__ import annotations

import networkx as nx

from fringelab.core.heuristic import Choice
from fringelab.core.hints import NoWeightError
from fringelab.core.result import Result
from fringelab.core.space import Cost, Label, Space, Weight
from fringelab.search.fringe import fringe


def fringe_path(
    G: Space,
    source: Label,
    target: Label,
    heuristic: Choice = None,
    weight: Weight = "weight",
    cutoff: Cost | None = None,
) -> list[Label]:
    """`networkx.astar_path`, by Fringe Search. It raises `NodeNotFound` and `NetworkXNoPath`.

    Parameters
    ----------
    G : networkx graph, or any other space
    source, target : node
    heuristic : function, optional
        ``h(node, target)``.
    weight : str or function
        As in networkx: an edge without the attribute costs 1, even if none has it.
    cutoff : number, optional
        Prune nodes with g + h above this. Unlike in networkx, 0 is a real cutoff.

    Returns
    -------
    list of nodes

    Examples
    --------
    >>> fringe_path(nx.cycle_graph(5), 0, 3)
    [0, 4, 3]
    """
    return _found(G, source, target, heuristic, weight=weight, cutoff=cutoff).path or []


def fringe_path_length(
    G: Space,
    source: Label,
    target: Label,
    heuristic: Choice = None,
    weight: Weight = "weight",
    cutoff: Cost | None = None,
) -> Cost:
    """`networkx.astar_path_length`, by Fringe Search: the cost of `fringe_path`.

    Parameters
    ----------
    G : networkx graph, or any other space
    source, target : node
    heuristic : function, optional
        ``h(node, target)``.
    weight : str or function
        As in networkx: an edge without the attribute costs 1, even if none has it.
    cutoff : number, optional
        Prune nodes with g + h above this. Unlike in networkx, 0 is a real cutoff.

    Returns
    -------
    number

    Examples
    --------
    >>> fringe_path_length(nx.cycle_graph(5), 0, 3)
    2
    """
    return _found(G, source, target, heuristic, weight=weight, cutoff=cutoff).cost


def _found(
    G: Space, source: Label, target: Label, heuristic: Choice, weight: Weight, cutoff: Cost | None
) -> Result:
    try:
        result = fringe(G, source, target, heuristic, weight, cutoff=cutoff)
    except NoWeightError:  # networkx counts hops then
        result = fringe(G, source, target, heuristic, None, cutoff=cutoff)
    if result.status != "found":
        raise nx.NetworkXNoPath(f"Node {target} not reachable from {source}")
    return result
