"""Each algorithm as a loop and its settings."""

import itertools
import math
import statistics
from collections.abc import Callable
from contextlib import suppress
from numbers import Real
from typing import Any, NamedTuple

from fringelab.heuristics.heuristic import Heuristic
from fringelab.search.bands import Bands, bands_loop
from fringelab.search.best_first import Evaluation, best_first_loop, tree_search_loop
from fringelab.search.fringe import array_fringe_loop, fringe_loop
from fringelab.search.ida import Memory, ida_loop
from fringelab.spaces import Cost, Space, Weight
from fringelab.spaces.prepared import Prepared
from fringelab.spaces.weights import Weights

IDA_LIMIT = 1_000_000
TREE_SEARCH_LIMIT = 100_000
SAMPLED_NODES = 256


class Method(NamedTuple):
    name: str
    loop: Callable[..., int]
    options: Any = None
    optimal: bool = True  # given an admissible heuristic
    max_expansions: int | None = None  # unless the user sets another

    @property
    def reopens(self) -> bool:
        """A cheaper way to a closed node is of use unless the search takes no account of g."""
        return type(self.options) is not Evaluation or self.options.g_weight > 0

    @property
    def keeps_g_current(self) -> bool:
        """Is the goal's g always the cost of its path? Elsewhere, under an inadmissible h, a node
        on the path may have got cheaper without passing that on."""
        return self.loop in (fringe_loop, array_fringe_loop, ida_loop)

    def options_for(self, space: Space, weight: Weight, heuristic: Any) -> Any:
        """The loop's options, with a width for its bands if the space is to decide that."""
        if self.loop is not bands_loop or self.options.per_cost:
            return self.options
        if self.options.buckets:
            return Bands(1 / _bucket_width(space, heuristic), True)
        return Bands(1 / band_width(space, weight), False)


def best_first(evaluate: Any = (1, 1), closed: bool = True) -> Method:
    if callable(evaluate):
        order = Evaluation(1, 1, function=_checked(evaluate))
    elif (
        isinstance(evaluate, tuple | list)
        and len(evaluate) == 2
        and all(isinstance(factor, Real) and 0 <= float(factor) <= 1e6 for factor in evaluate)
    ):
        kind = int if set(evaluate) <= {0, 1} else float  # so that integers cannot overflow
        order = Evaluation(kind(evaluate[0]), kind(evaluate[1]))
    else:
        raise ValueError(
            "evaluate is a function f(node, g, h), or the factors on g and h, such as (1, 1.5), "
            f"from 0 to a million; not {evaluate!r}"
        )
    optimal = not order.function and order.g_weight >= order.h_weight and order.g_weight > 0
    if closed:
        return Method("best_first", best_first_loop, order, optimal)
    return Method("best_first", tree_search_loop, order, optimal, TREE_SEARCH_LIMIT)


def greedy(eager: bool = False) -> Method:
    return Method("greedy", best_first_loop, Evaluation(0, 1, bool(eager)), optimal=False)


def banded_fringe(width: Cost | None = None) -> Method:
    if width is not None and not 1e-300 <= width < math.inf:
        raise ValueError(f"width must be a positive number, not {width!r}")
    return Method("banded_fringe", bands_loop, Bands(1 / float(width) if width else 0.0, False))


FRINGE = Method("fringe", fringe_loop)
ARRAY_FRINGE = Method("array_fringe", array_fringe_loop)
ASTAR = Method("astar", best_first_loop, Evaluation(1, 1))
BUCKET_ASTAR = Method("bucket_astar", bands_loop, Bands(0.0, True))
DIJKSTRA = Method("dijkstra", best_first_loop, Evaluation(1, 0))
IDA_STAR = Method("ida_star", ida_loop, Memory(False), max_expansions=IDA_LIMIT)
ME_IDA_STAR = Method("me_ida_star", ida_loop, Memory(True))

# For each public function, what makes its Method from the keywords that are its own.
METHODS: dict[str, Callable[..., Method]] = {
    "fringe": lambda: FRINGE,
    "array_fringe": lambda: ARRAY_FRINGE,
    "banded_fringe": banded_fringe,
    "astar": lambda: ASTAR,
    "bucket_astar": lambda: BUCKET_ASTAR,
    "dijkstra": lambda: DIJKSTRA,
    "greedy": greedy,
    "best_first": best_first,
    "ida_star": lambda: IDA_STAR,
    "me_ida_star": lambda: ME_IDA_STAR,
}


def band_width(space: Space, weight: Weight = "weight") -> float:
    """An eighth of the median positive cost, on the edges of nodes spread through the space.

    Wider bands expand too much where the frontier grows fast, or h is good, and narrower ones
    gain little. A sample keeps a search on a live graph from reading all of it.
    """
    if not isinstance(space, Prepared):
        nodes = itertools.islice(space, 0, None, len(space) // SAMPLED_NODES + 1)
        return _width(Weights(space, weight), nodes)
    if "band_width" not in space.kept:
        members = space.members()
        sample = space.labels(members[:: len(members) // SAMPLED_NODES + 1])
        space.kept["band_width"] = _width(space, sample)
    return space.kept["band_width"]


def _width(source: Any, nodes: Any) -> float:
    costs: list[Cost] = []
    for node in nodes:
        with suppress(ValueError):  # a bad weight is refused if the search meets it
            costs += [cost for _, cost in source.successors(node) if cost > 0]
    return max(statistics.median_low(costs or [1]) / 8, 1e-300)


def _bucket_width(space: Space, heuristic: Any) -> int:
    """The most that is sure to divide every f. A live graph's costs are checked as they come."""
    if not isinstance(space, Prepared):
        return 1
    if space.unit is None:
        raise ValueError("bucket_astar needs whole-number costs; banded_fringe takes any")
    if isinstance(heuristic, Heuristic) and heuristic.whole:
        return math.gcd(space.unit, *(int(x) for term in heuristic.terms for x in (term.a, term.b)))
    return 1


def _checked(evaluate: Callable[..., Any]) -> Callable[[Any, Cost, Cost], Cost]:
    def checked(node: Any, g: Cost, h: Cost) -> Cost:
        value = evaluate(node, g, h)
        if not isinstance(value, Real) or value != value:
            raise ValueError(f"evaluate returned {value!r} for node {node!r}")
        return value if isinstance(value, int) else float(value)

    return checked
