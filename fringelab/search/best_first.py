"""Best-first search: A*, Dijkstra, greedy and weighted A* differ only in their evaluation."""

from collections.abc import Callable
from numbers import Real
from typing import Any

from fringelab.core.heuristic import Heuristic
from fringelab.core.space import Label, StateSpace
from fringelab.kit import *

TREE_SEARCH_LIMIT = 100_000

Evaluation = Callable[[Label, float, float], float]  # f(node, g, h)
Order = tuple[float, float, Evaluation | None]  # the factors on g and h, or else a function


@algorithm(optimal=True, ties="high_g", reopen=True)
def astar(s: Search) -> Node | None:
    """A* on a binary heap: always expand the open node with the least f = g + h.

    Examples
    --------
    >>> from fringelab import Grid
    >>> astar(Grid(".@./...", "tiles"), (0, 0), (2, 0), ties="lifo").cost
    400
    """
    push(s, s.start, s.start.f)
    highest = iteration(s, s.start.f)
    while s.count.frontier:
        node = pop(s)
        f = node.g + node.h
        if f > highest:  # A* needs no limit; this counts its values of f
            highest = iteration(s, f)
        visit(s, node)
        if is_goal(s, node):
            return node
        for child in expand(s, node):
            push(s, child, child.g + child.h)
    return None


@algorithm(optimal=True, takes_heuristic=False, ties="high_g")
def dijkstra(s: Search) -> Node | None:
    """Dijkstra's algorithm: the loop of `astar`, with h = 0.

    Examples
    --------
    >>> import networkx as nx
    >>> dijkstra(nx.cycle_graph(5), 0, 3).path
    [0, 4, 3]
    """
    return astar.loop(s)


@algorithm(ties="high_g", reopen=False)
def greedy(s: Search, eager: bool = False) -> Node | None:
    """Greedy search: best-first on h. Its path need not be the cheapest.

    Parameters
    ----------
    eager : bool
        Descend into the first child whose h is below its parent's, and come back for the other
        children later.

    Examples
    --------
    >>> from fringelab import Grid
    >>> greedy(Grid(".@./...", "tiles"), (0, 0), (2, 0), eager=True).status
    'found'
    """
    return _lowest_first(s, (0, 1, None), eager)


def _prepare(
    space: StateSpace, h: Heuristic, evaluate: object, closed: bool, reopen: bool | None, ties: str
) -> dict[str, object]:
    a, b, function = order = _order(evaluate)
    chosen: dict[str, object] = {
        "evaluate": order,
        "optimal": function is None and a >= b and a > 0,
        "reopen": a > 0 if reopen is None else reopen,
    }
    if not closed:
        chosen["memory"] = "tree"
        chosen["max_expansions"] = TREE_SEARCH_LIMIT
    return chosen


def _order(evaluate: object) -> Order:
    if callable(evaluate):
        return 1, 1, _checked(evaluate)
    if (
        isinstance(evaluate, tuple | list)
        and len(evaluate) == 2
        and all(isinstance(factor, Real) and 0 <= float(factor) <= 1e6 for factor in evaluate)
    ):
        kind = int if set(evaluate) <= {0, 1} else float  # so that integers cannot overflow
        return kind(evaluate[0]), kind(evaluate[1]), None
    raise ValueError(
        "evaluate is a function f(node, g, h), or the factors on g and h, such as (1, 1.5), "
        f"from 0 to a million; not {evaluate!r}"
    )


@algorithm(prepare=_prepare, ties="high_g", reopen=None)
def best_first(s: Search, evaluate: Any = (1, 1), closed: bool = True) -> Node | None:
    """Best-first search, in an order of your choice.

    Parameters
    ----------
    evaluate : function or pair of numbers
        ``evaluate(node, g, h)``, lowest first; or the factors on g and h, which run compiled.
        ``(1, 1)`` is A*, and ``(1, w)`` is weighted A*.
    closed : bool
        Without a closed list the search can go round a cycle for ever, so `max_expansions` is
        then 100,000 unless you set it.
    reopen : bool, optional
        Whether a closed node is opened again when it is reached more cheaply. By default it is,
        unless the factor on g is 0. The textbook form of weighted A* has ``reopen=False``.

    Examples
    --------
    >>> from fringelab import Grid
    >>> best_first(Grid(".@./...", "tiles"), (0, 0), (2, 0), evaluate=(1, 2), reopen=False).cost
    400
    """
    return _lowest_first(s, evaluate, False)


def _lowest_first(s: Search, order: Order, eager: bool) -> Node | None:
    push(s, s.start, _value(s.start, *order))
    highest = iteration(s, _value(s.start, *order))
    while s.count.frontier:
        node = pop(s)
        value = _value(node, *order)
        if value > highest:
            highest = iteration(s, value)
        visit(s, node)
        if is_goal(s, node):
            return node
        for child in expand(s, node):
            push(s, child, _value(child, *order))
            if eager and child.h < node.h:  # descend now; the parent waits just behind
                push(s, node, value)
                break
    return None


def _value(node: Node, a: float, b: float, function: Evaluation | None) -> float:
    return a * node.g + b * node.h if function is None else function(node.state, node.g, node.h)


def _checked(evaluate: Evaluation) -> Evaluation:
    def checked(node: Label, g: float, h: float) -> float:
        value = evaluate(node, g, h)
        if not isinstance(value, Real) or value != value:
            raise ValueError(f"evaluate returned {value!r} for node {node!r}")
        return value if isinstance(value, int) else float(value)

    return checked
