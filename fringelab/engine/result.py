"""What a search returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from fringelab.engine.trace import EVENT_NAMES
from fringelab.spaces import Cost, Node, Space, Weight

if TYPE_CHECKING:
    import pandas as pd


class Counters(NamedTuple):
    """The work that a search did.

    Attributes
    ----------
    visited : int
        Times that a node was examined: each item that Fringe sweeps past, each node that A* takes
        from its heap, and each node that IDA* steps on to.
    expanded : int
        Times that a node's successors were generated. The goal is visited, but not expanded.
    generated : int
        Successors that were looked at. The start is not one.
    reexpanded : int or None
        Expansions of a node that had been expanded before. Plain IDA* cannot know.
    iterations : int
        Limits on f, or bands, that were used. For best-first searches, the times that the value
        taken from the heap reached a new high.
    visited_last, expanded_last : int
        The same as `visited` and `expanded`, within the last iteration.
    peak_frontier : int
        The most nodes that were open at once; for IDA* and ME-IDA*, the longest path.
    stored : int
        The most nodes that were held at once, in the table and the frontier together.

    Examples
    --------
    >>> from fringelab import Grid, astar
    >>> counters = astar(Grid("....", "tiles"), (0, 0), (3, 0)).counters
    >>> counters.visited, counters.expanded, counters.stored
    (4, 3, 4)
    """

    visited: int
    expanded: int
    generated: int
    reexpanded: int | None
    iterations: int
    visited_last: int
    expanded_last: int
    peak_frontier: int
    stored: int


@dataclass
class Result:
    """The outcome of one search.

    Attributes
    ----------
    algorithm : str
    status : "found", "unreachable" or "limit"
        "limit" means that `cutoff` pruned something, or that `max_expansions` ran out.
    path, cost, length
        The nodes from source to target, their cost and their number; None, inf and 0 if no path
        was found.
    counters : Counters
    seconds : float
        The search alone, without compilation or set-up.
    engine : "compiled" or "interpreted"
    trace, expansions
        With ``trace=True``: a table of events, and the nodes in the order of their expansion.
    space, source, target, heuristic, weight
        What was searched.
    frontier : "open/closed", "now/later" or "path"
        The algorithm's kind of frontier.
    ties : str or None
        How its heap broke ties, if it has that option.

    Examples
    --------
    >>> from fringelab import Grid, fringe
    >>> result = fringe(Grid("...", "tiles"), (0, 0), (2, 0), trace=True)
    >>> result.status, result.cost, result.expansions
    ('found', 200, [(0, 0), (1, 0)])
    """

    algorithm: str
    status: str
    cost: Cost
    path: list[Node] | None = field(repr=False)
    counters: Counters
    seconds: float
    engine: str
    space: Space = field(repr=False)
    source: Node = field(repr=False)
    target: Node = field(repr=False)
    events: dict[str, Any] | None = field(default=None, repr=False, compare=False)
    frontier: str = field(default="open/closed", repr=False)
    heuristic: Any = field(default=None, repr=False, compare=False)
    weight: Weight = field(default="weight", repr=False)
    ties: str | None = field(default=None, repr=False)

    @property
    def length(self) -> int:
        """The number of nodes in the path."""
        return len(self.path or ())

    @cached_property
    def trace(self) -> pd.DataFrame | None:
        """With `trace=True`, a row for each event: iteration, add, visit, expand or leave.

        An iteration's `f` is its limit. An added node has its `key` in the heap or the buckets, or
        else the node that it was put `after` in the list, which is itself if there is none.
        """
        import pandas as pd

        if self.events is None:
            return None
        columns = dict(self.events)
        kind = columns.pop("kind")
        for name in ("node", "parent", "after"):
            columns[name] = pd.Series(columns[name], dtype=object)
        event = pd.Categorical.from_codes(kind, EVENT_NAMES)
        return pd.DataFrame(
            {"event": event, **columns, "iteration": (event == "iteration").cumsum()}
        )

    def steps(self, nodes: int | None = 20) -> pd.DataFrame:
        """With `trace=True`, the search as a textbook would list it: a row for each visit.

        Parameters
        ----------
        nodes : int or None
            The most nodes to spell out in each list. None spells out all of them.

        Returns
        -------
        DataFrame
            The `node` with its `g`, `h` and `f`, the `action` taken on it, and the lists
            afterwards: `open` and `closed`, or `now` and `later`, or the `path`. A listed node has
            its f, or its key in a heap. A search with a limit on f has `iteration` and `limit` too.

        Examples
        --------
        >>> import networkx as nx
        >>> from fringelab import astar
        >>> result = astar(nx.Graph(["SA", "SB", "BG"]), "S", "G", trace=True)
        >>> result.steps()  # doctest: +NORMALIZE_WHITESPACE
             node  g  h  f    action        open   closed
        step
        1       S  0  0  0  expanded  A: 1, B: 1        S
        2       A  1  0  1  expanded        B: 1     S, A
        3       B  1  0  1  expanded        G: 2  S, A, B
        4       G  2  0  2      goal              S, A, B
        """
        from fringelab.views.steps import steps

        return steps(self, nodes)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        from fringelab.views.thumbnail import thumbnail

        return thumbnail(self)

    @property
    def expansions(self) -> list[Node]:
        """With `trace=True`, the nodes in the order of their expansion."""
        if self.trace is None:
            raise ValueError("this result has no trace; search again with trace=True")
        return self.trace.node[self.trace.event == "expand"].tolist()
