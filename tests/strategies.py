"""Random problems, for the property tests."""

import math

import networkx as nx
import numpy as np
from hypothesis import strategies as st

import fringelab as fl
from fringelab import heuristics

COSTS = {
    "small": lambda rng: int(rng.integers(0, 4)),
    "spread": lambda rng: int(10 ** rng.uniform(0, 7)),
    "tenths": lambda rng: int(rng.integers(0, 9)) / 10,
    "real": lambda rng: rng.uniform(1, 10),
    "wide": lambda rng: 10 ** rng.uniform(-9, 12),
    "tiny": lambda rng: rng.random() * 1e-200,
    "huge": lambda rng: rng.random() * 1e200,
}
HEURISTICS = {
    "default": heuristics.default,
    "landmarks": lambda space: heuristics.landmarks(space, 2),
    "inconsistent": lambda space: heuristics.noisy(heuristics.perfect(space), 1),
    "euclidean": heuristics.euclidean,
}
KINDS = [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]


@st.composite
def problems(draw, largest):
    """A prepared space, the same as a networkx graph, two nodes and an admissible heuristic."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    size = int(rng.integers(2, largest))
    if draw(st.booleans()):
        cost = COSTS[draw(st.sampled_from(sorted(COSTS)))]
        G = draw(st.sampled_from(KINDS))()
        G.add_nodes_from((node, {"pos": rng.random(2)}) for node in range(size))
        for u, v in rng.integers(size, size=(int(size * rng.uniform(1, 3)), 2)).tolist():
            G.add_edge(u, v, weight=cost(rng))
        hide = draw(st.booleans())
        hidden = [edge for edge in G.edges(data=True) if hide and rng.random() < 0.2]
        for *_, data in hidden:
            data["weight"] = None
        space = fl.freeze(G)
    else:
        shape = 1 + rng.integers(1, math.isqrt(largest) + 1, 2)
        free = rng.random(shape) > 0.25
        free[0, 0] = True
        costs = [None, rng.integers(1, 5, shape), rng.uniform(0.1, 3, shape)][rng.integers(3)]
        moves = ["tiles", "octiles", "movingai", fl.Moves(7, 5, "one_free"), fl.Moves(2, 9, "cut")]
        space = fl.Grid(free, draw(st.sampled_from(moves)), costs)
        G = space.to_networkx()
    nodes = list(G)
    source, target = (nodes[index] for index in rng.integers(len(nodes), size=2))
    return space, G, source, target, HEURISTICS[draw(st.sampled_from(sorted(HEURISTICS)))](space)
