"""What a search returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from fringelab.spaces import Cost, Node, Space

if TYPE_CHECKING:
    import pandas as pd

EVENT_NAMES = ["iteration", "add", "visit", "expand", "leave"]
MAX_EVENTS = 2**24


class TraceTooLongError(ValueError):
    def __str__(self) -> str:
        return f"the trace would pass {MAX_EVENTS:,} events; set a lower max_expansions"


class Counters(NamedTuple):
    """The work that a search did. docs/algorithms.md defines each counter."""

    visited: int
    expanded: int
    generated: int
    reexpanded: int | None
    iterations: int
    visited_last: int
    expanded_last: int
    peak_frontier: int


@dataclass
class Result:
    """The outcome of one search.

    Attributes
    ----------
    status : "found", "unreachable" or "limit"
        "limit" means that `cutoff` pruned something, or that `max_expansions` ran out.
    path, cost
        The nodes from source to target, and their cost; None and inf if none was found.
    seconds : float
        The search alone, without compilation or set-up.
    engine : "compiled" or "interpreted"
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

    @property
    def length(self) -> int:
        """The number of nodes in the path."""
        return len(self.path or ())

    @cached_property
    def trace(self) -> pd.DataFrame | None:
        """With `trace=True`, a row for each event: event, node, parent, g, f, and so on."""
        import pandas as pd

        if self.events is None:
            return None
        columns = dict(self.events)
        kind = columns.pop("kind")
        for name in ("node", "parent"):
            columns[name] = pd.Series(columns[name], dtype=object)
        event = pd.Categorical.from_codes(kind, EVENT_NAMES)
        return pd.DataFrame(
            {"event": event, **columns, "iteration": (event == "iteration").cumsum()}
        )

    @property
    def expansions(self) -> list[Node]:
        """With `trace=True`, the nodes in the order of their expansion."""
        if self.trace is None:
            raise ValueError("this result has no trace; search again with trace=True")
        return self.trace.node[self.trace.event == "expand"].tolist()
