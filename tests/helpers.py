import math
import textwrap
from functools import partial
from itertools import pairwise
from pathlib import Path

import networkx as nx

import fringelab as fl

ROOT = Path(__file__).parents[1]
DATA = ROOT / "data"


def dijkstra(space, source, target, heuristic=None, weight="weight", **options):
    return fl.dijkstra(space, source, target, weight, **options)


# Optimal, with any costs, and quick enough for any of the tests' spaces.
GENERAL = {
    "fringe": fl.fringe,
    "array_fringe": fl.array_fringe,
    "banded_fringe": fl.banded_fringe,
    "astar": fl.astar,
    "dijkstra": dijkstra,
    "me_ida_star": fl.me_ida_star,
}
OPTIMAL = GENERAL | {"bucket_astar": fl.bucket_astar, "ida_star": fl.ida_star}
ROUGH = {
    "greedy": fl.greedy,
    "eager": partial(fl.greedy, eager=True),
    "weighted": partial(fl.best_first, evaluate=(1, 2.5)),
    "no_closed_list": partial(fl.best_first, closed=False, max_expansions=2000),
}
EVERY = OPTIMAL | ROUGH


def cell(source):
    """Run code as a notebook's cell, and give the names that it defines."""
    names = {"__name__": "__main__"}
    exec("from fringelab.kit import *\n" + textwrap.dedent(source), names)
    return names


def graph(text, kind=nx.MultiDiGraph):
    """'sa 1, at 2' is s to a at cost 1, and a to t at cost 2."""
    result = kind()
    for edge in text.split(","):
        (u, v), cost = edge.split()
        cost = None if cost == "None" else int(cost) if cost.lstrip("-").isdigit() else float(cost)
        result.add_edge(u, v, weight=cost)
    return result


def tabulated(frozen, values, target="t"):
    """A compiled heuristic with these values, and 0 elsewhere."""
    return fl.heuristics.table(frozen, dict.fromkeys(frozen, 0) | values, target)


def visible(G):
    """Without its hidden edges, which networkx cannot take in a multigraph."""
    result = G.__class__()
    result.add_nodes_from(G)
    result.add_edges_from(e for e in G.edges(data=True) if e[2].get("weight", 1) is not None)
    return result


def true_cost(G, source, target):
    try:
        return nx.dijkstra_path_length(visible(G), source, target)
    except nx.NetworkXNoPath:
        return math.inf


def walked_cost(G, path):
    G = visible(G)
    edges = (G[u][v].values() if G.is_multigraph() else [G[u][v]] for u, v in pairwise(path))
    return sum(min(data.get("weight", 1) for data in parallel) for parallel in edges)
