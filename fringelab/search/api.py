"""The public search functions. All but `dijkstra` take the arguments that `fringe` documents."""

from collections.abc import Callable

import networkx as nx

from fringelab.engine.result import Result
from fringelab.heuristics.choice import Choice
from fringelab.search import methods
from fringelab.search.engine import solve
from fringelab.search.methods import Method
from fringelab.spaces import Cost, Node, Space, Weight


def _public(method: Method, doc: str) -> Callable[..., Result]:
    """The search function for a method that has no settings of its own."""

    def search(
        space: Space,
        source: Node,
        target: Node,
        heuristic: Choice = None,
        weight: Weight = "weight",
        *,
        cutoff: Cost | None = None,
        max_expansions: int | None = None,
        trace: bool = False,
    ) -> Result:
        return solve(
            method, space, source, target, heuristic, weight, cutoff, max_expansions, trace
        )

    search.__name__ = search.__qualname__ = method.name
    search.__doc__ = doc
    return search


fringe = _public(
    methods.FRINGE,
    """Find a least-cost path by Fringe Search, as in the CIG 2005 paper.

    Parameters
    ----------
    space : networkx graph, Grid or FrozenGraph
        The search is compiled on the last two, if the heuristic is a built-in one.
    source, target : node
    heuristic : function or str, optional
        ``h(node, target)``, as in networkx, or one from `fringelab.heuristics`, or its name. The
        default is zero on a graph, and the obstacle-free distance on a grid.
    weight : str or function
        As in networkx: an attribute (1 where it is missing), or ``weight(u, v, data)``. None or
        infinity hides an edge.
    cutoff : number, optional
        Prune nodes with g + h above this.
    max_expansions : int, optional
    trace : bool
        Record every event, for `draw` and `replay`.

    Returns
    -------
    Result

    Examples
    --------
    >>> from fringelab import Grid
    >>> result = fringe(Grid(".@./...", moves="tiles"), (0, 0), (2, 0))
    >>> result.cost, result.path
    (400, [(0, 0), (0, 1), (1, 1), (2, 1), (2, 0)])
    """,
)
array_fringe = _public(
    methods.ARRAY_FRINGE, "`fringe` on two arrays in place of the linked list, with its expansions."
)
astar = _public(methods.ASTAR, "A* on a binary heap, with ties to the higher g. See `fringe`.")
bucket_astar = _public(
    methods.BUCKET_ASTAR, "A* on a bucket queue, for whole-number costs. See `fringe`."
)
ida_star = _public(
    methods.IDA_STAR, "IDA*. `max_expansions` is a million unless you set it. See `fringe`."
)
me_ida_star = _public(
    methods.ME_IDA_STAR, "IDA* with a table of each state's best g. See `fringe`."
)


def banded_fringe(
    space: Space,
    source: Node,
    target: Node,
    heuristic: Choice = None,
    weight: Weight = "weight",
    *,
    width: Cost | None = None,
    cutoff: Cost | None = None,
    max_expansions: int | None = None,
    trace: bool = False,
) -> Result:
    """Fringe with its frontier in bands of f: exact, and quick with real costs. See `fringe`.

    The `width` of a band, by default an eighth of the median edge cost, affects only the work.
    """
    method = methods.banded_fringe(width)
    return solve(method, space, source, target, heuristic, weight, cutoff, max_expansions, trace)


def dijkstra(
    space: Space,
    source: Node,
    target: Node,
    weight: Weight = "weight",
    *,
    cutoff: Cost | None = None,
    max_expansions: int | None = None,
    trace: bool = False,
) -> Result:
    """Dijkstra's algorithm: best-first on g. See `fringe`."""
    method = methods.DIJKSTRA
    return solve(method, space, source, target, "zero", weight, cutoff, max_expansions, trace)


def greedy(
    space: Space,
    source: Node,
    target: Node,
    heuristic: Choice = None,
    weight: Weight = "weight",
    *,
    eager: bool = False,
    cutoff: Cost | None = None,
    max_expansions: int | None = None,
    trace: bool = False,
) -> Result:
    """Greedy search: best-first on h. Its path need not be the cheapest. See `fringe`.

    With `eager`, it descends into the first child whose h is below its parent's, and comes back
    for the other children later.
    """
    method = methods.greedy(eager)
    return solve(method, space, source, target, heuristic, weight, cutoff, max_expansions, trace)


def best_first(
    space: Space,
    source: Node,
    target: Node,
    heuristic: Choice = None,
    weight: Weight = "weight",
    *,
    evaluate: Callable[[Node, Cost, Cost], Cost] | tuple[float, float] = (1, 1),
    closed: bool = True,
    cutoff: Cost | None = None,
    max_expansions: int | None = None,
    trace: bool = False,
) -> Result:
    """Best-first search in an order of your choice. See `fringe` for the other arguments.

    Parameters
    ----------
    evaluate : function or pair of numbers
        ``evaluate(node, g, h)``, lowest first; or the factors on g and h, which run compiled.
        ``(1, 1)`` is A*, and ``(1, w)`` is weighted A*.
    closed : bool
        Without a closed list the search can go round a cycle for ever, so `max_expansions` is
        then 100,000 unless you set it.
    """
    method = methods.best_first(evaluate, closed)
    return solve(method, space, source, target, heuristic, weight, cutoff, max_expansions, trace)


def fringe_path(
    G: Space,
    source: Node,
    target: Node,
    heuristic: Choice = None,
    weight: Weight = "weight",
    cutoff: Cost | None = None,
) -> list[Node]:
    """`networkx.astar_path` by Fringe Search. Raises `NodeNotFound` and `NetworkXNoPath`.

    Examples
    --------
    >>> fringe_path(nx.cycle_graph(5), 0, 3)
    [0, 4, 3]
    """
    return _found(fringe(G, source, target, heuristic, weight, cutoff=cutoff)).path or []


def fringe_path_length(
    G: Space,
    source: Node,
    target: Node,
    heuristic: Choice = None,
    weight: Weight = "weight",
    cutoff: Cost | None = None,
) -> Cost:
    """`networkx.astar_path_length` by Fringe Search: the cost of `fringe_path`."""
    return _found(fringe(G, source, target, heuristic, weight, cutoff=cutoff)).cost


def _found(result: Result) -> Result:
    if result.status != "found":
        raise nx.NetworkXNoPath(f"Node {result.target} not reachable from {result.source}")
    return result
