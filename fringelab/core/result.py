"""What a search returns."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING

from fringelab.core.counters import Counters
from fringelab.core.goals import Goal
from fringelab.core.heuristic import Heuristic
from fringelab.core.records import Solution
from fringelab.core.space import Cost, Label, Space, Weight

if TYPE_CHECKING:
    import pandas as pd

    from fringelab.core.events import Events


@dataclass(kw_only=True)
class Result:
    """The outcome of one search.

    Attributes
    ----------
    algorithm : str
    status : "found", "unreachable", "limit" or "gave_up"
        "limit" means that `cutoff` pruned something, or that `max_expansions` or `max_seconds` ran
        out. "gave_up" means that the loop ended with no path, and no proof that there is none.
    path, cost, length
        The nodes from source to target, their cost and their number; None, inf and 0 if no path
        was found. An anytime search that reached a limit has its best path so far.
    solutions : DataFrame
        Each path that was the best so far.
    reason : str or None
        Why there is no path, where the space knows that without a search.
    counters : Counters
    seconds : float
        The search alone, without compilation or set-up.
    engine : "compiled", "compiled, Python heuristic" or "interpreted"
        How it ran. The path and the counters do not depend on that, but the time does.
    trace, expansions
        With ``trace=True``: a table of events, and the nodes in the order of their expansion.
    space, source, target, heuristic, weight
        What was searched.
    frontier, memory, ties : str
        As the algorithm declared them, or as its options chose them: its kind of frontier, what it
        remembers, and how its heap breaks ties.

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
    path: list[Label] | None = field(repr=False)
    counters: Counters
    seconds: float
    engine: str
    reason: str | None = field(repr=False)
    space: Space = field(repr=False)
    source: Label = field(repr=False)
    target: Label | Goal = field(repr=False)
    heuristic: Heuristic = field(repr=False, compare=False)
    weight: Weight = field(repr=False)
    frontier: str = field(repr=False)
    memory: str = field(repr=False)
    ties: str = field(repr=False)
    events: Events | None = field(repr=False, compare=False)
    _solutions: list[Solution] = field(repr=False, compare=False)

    def __repr__(self) -> str:
        shown = [f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr]
        if self.reason:
            shown.append(f"reason={self.reason!r}")
        return f"Result({', '.join(shown)})"

    @property
    def length(self) -> int:
        """The number of nodes in the path."""
        return len(self.path or ())

    @property
    def solutions(self) -> pd.DataFrame:
        """A row for each path that was the best so far: `expanded`, `seconds` and `cost`.

        An anytime search has one for each `incumbent` that was better than the last.
        """
        import pandas as pd

        rows = [(expanded, time / 1e9, cost) for expanded, time, cost in self._solutions]
        return pd.DataFrame(rows, columns=["expanded", "seconds", "cost"])

    @cached_property
    def trace(self) -> pd.DataFrame | None:
        """With `trace=True`, a row for each event.

        An "iteration" has its limit as `f`. An "add" has the `place` where the node was put, with
        its `key` in the heap or the buckets, or else the node that it was put `after` in the list,
        which is itself if there is none. A node comes off the frontier by "take", from the heap or
        the buckets, or by "leave". The others are "visit", "expand", "forget" and "incumbent".
        """
        from fringelab.core.events import as_table

        return None if self.events is None else as_table(self.events)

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
        from fringelab.views.display import step_table

        return step_table(self, nodes)

    def _repr_mimebundle_(self, **options: object) -> dict[str, str]:
        from fringelab.views.display import mime_bundle

        return mime_bundle(self)

    @property
    def expansions(self) -> list[Label]:
        """With `trace=True`, the nodes in the order of their expansion."""
        if self.trace is None:
            raise ValueError("this result has no trace; search again with trace=True")
        return self.trace.node[self.trace.event == "expand"].tolist()
