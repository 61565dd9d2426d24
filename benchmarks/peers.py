"""Other libraries, each set up as its documentation advises.

A peer takes a `Course`, does its set-up, and returns the call that is timed and a function that
turns the call's answer into a list of nodes.
"""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import networkx as nx
import numpy as np

import fringelab as fl

Peer = tuple[Callable[[Any, Any], Any], Callable[[Any], list[Any]]]


class CannotExpressError(Exception):
    pass


class Course:
    """One space in the forms that the peers need."""

    def __init__(self, space: Any) -> None:
        self.space = space
        self.grid = space if isinstance(space, fl.Grid) else None

    @cached_property
    def graph(self) -> nx.Graph:
        return self.space.to_networkx()

    @cached_property
    def places(self) -> list[list[float]]:
        """A graph's positions, in the units of its costs."""
        u, v, cost = next(iter(self.graph.edges(data="weight")))
        positions = self.space.positions[self.space.members()]
        return (positions * cost / math.dist(positions[u], positions[v])).tolist()

    @cached_property
    def heuristic(self) -> Callable[[Any, Any], float]:
        """The same estimate as the compiled searches use, in plain Python."""
        if self.grid is None:
            places = self.places
            return lambda node, target: math.dist(places[node], places[target])
        long = self.grid.moves.straight
        short = (self.grid.moves.diagonal or 2 * long) - long

        def octile(node: Any, target: Any) -> float:
            dx, dy = abs(node[0] - target[0]), abs(node[1] - target[1])
            return long * dx + short * dy if dx > dy else long * dy + short * dx

        return octile


def networkx(course: Course) -> Peer:
    graph, h = course.graph, course.heuristic
    return lambda source, target: nx.astar_path(graph, source, target, h), list


def live_fringe(course: Course) -> Peer:
    graph, h = course.graph, course.heuristic
    return lambda source, target: fl.fringe_path(graph, source, target, h), list


def live_astar(course: Course) -> Peer:
    graph, h = course.graph, course.heuristic
    return lambda source, target: fl.astar(graph, source, target, h).path, list


def rustworkx(course: Course) -> Peer:
    import rustworkx as rx

    graph, nodes, h = rx.PyGraph(), list(course.graph), course.heuristic
    index = dict(zip(nodes, graph.add_nodes_from(nodes), strict=True))
    edges = course.graph.edges(data="weight")
    graph.add_edges_from([(index[u], index[v], float(cost)) for u, v, cost in edges])

    def search(source: Any, target: Any) -> Any:
        return rx.graph_astar_shortest_path(
            graph, index[source], target.__eq__, float, lambda node: h(node, target)
        )

    return search, lambda path: [nodes[number] for number in path]


def scipy(course: Course) -> Peer:
    from scipy.sparse.csgraph import dijkstra

    nodes = list(course.graph)
    index = {node: number for number, node in enumerate(nodes)}
    matrix = nx.to_scipy_sparse_array(course.graph, dtype=float)
    matrix.indices, matrix.indptr = matrix.indices.astype("i4"), matrix.indptr.astype("i4")

    def search(source: Any, target: Any) -> Any:
        _, parents = dijkstra(matrix, indices=index[source], return_predecessors=True)
        path = [index[target]]
        while parents[path[-1]] >= 0:
            path.append(parents[path[-1]])
        return path

    return search, lambda path: [nodes[number] for number in reversed(path)]


def tcod(course: Course) -> Peer:
    from tcod.path import AStar, CustomGraph, Pathfinder

    if course.grid is None:
        raise CannotExpressError("it searches grids only")
    cost = np.ascontiguousarray(course.grid.free.T, np.int8)
    if course.grid.moves.corners == "cut":  # AStar is the quickest of its three interfaces
        astar = AStar(cost, diagonal=(course.grid.moves.diagonal or 0) / course.grid.moves.straight)
        return lambda source, target: [source, *astar.get_path(*source, *target)], list

    # Only a CustomGraph can forbid corners. Its costs are integers: 19601 / 13860 is sqrt(2) to
    # nine digits.
    graph, padded = CustomGraph(cost.shape), np.pad(cost, 1)
    graph.add_edges(edge_map=[[0, 13860, 0], [13860, 0, 13860], [0, 13860, 0]], cost=cost)
    for dx, dy in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
        sides = np.roll(padded, -dx, 0) & np.roll(padded, -dy, 1)
        graph.add_edge((dx, dy), 19601, cost=cost, condition=sides[1:-1, 1:-1].copy())
    graph.set_heuristic(cardinal=13860, diagonal=19601)
    finder = Pathfinder(graph)

    def search(source: Any, target: Any) -> Any:
        finder.clear()
        finder.add_root(source)
        return finder.path_to(target)

    return search, lambda path: [*map(tuple, path.tolist())]


def w9_pathfinding(course: Course) -> Peer:
    from w9_pathfinding.envs import DiagonalMovement, Graph, Grid
    from w9_pathfinding.pf import AStar

    if course.grid is None:
        edges = list(course.graph.edges(data="weight"))
        env = Graph(len(course.graph), directed=False, edges=edges, coordinates=course.places)
    else:
        moves = course.grid.moves
        rules = {"cut": "always", "both_free": "only_when_no_obstacle"}
        env = Grid(
            np.where(course.grid.free, 1, -1).tolist(),
            diagonal_movement=getattr(DiagonalMovement, rules[moves.corners]),
            diagonal_movement_cost_multiplier=(moves.diagonal or 0) / moves.straight,
        )
    return AStar(env).find_path, list


def python_pathfinding(course: Course) -> Peer:
    from pathfinding.core.diagonal_movement import DiagonalMovement
    from pathfinding.core.grid import Grid
    from pathfinding.finder.a_star import AStarFinder

    if course.grid is None:
        raise CannotExpressError("on a graph it scans the list of edges at each step")
    if course.grid.moves.diagonal != math.sqrt(2):
        raise CannotExpressError("its diagonal always costs sqrt(2)")
    grid = Grid(matrix=course.grid.free.astype(int).tolist())
    finder = AStarFinder(diagonal_movement=DiagonalMovement.only_when_no_obstacle)

    def on_grid(source: Any, target: Any) -> Any:
        return finder.find_path(grid.node(*source), grid.node(*target), grid)[0]

    return on_grid, lambda path: [(node.x, node.y) for node in path]


# Each with the share of the pairs that it runs: the slow ones would take an hour on them all.
PEERS: dict[str, tuple[Callable[[Course], Peer], float]] = {
    "w9-pathfinding": (w9_pathfinding, 1),
    "tcod": (tcod, 1),
    "scipy Dijkstra": (scipy, 0.02),
    "rustworkx": (rustworkx, 0.02),
    "networkx": (networkx, 0.02),
    "fringe_path, live graph": (live_fringe, 0.02),
    "astar, live graph": (live_astar, 0.02),
    "python-pathfinding": (python_pathfinding, 0.01),
}
