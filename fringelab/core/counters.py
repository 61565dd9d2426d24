"""The work that a search did, as its result gives it."""

from __future__ import annotations

from collections.abc import Mapping
from operator import attrgetter
from typing import NamedTuple

from fringelab.core.tally import MISSING, Tally


class _Standard(NamedTuple):
    visited: int | None
    expanded: int | None
    generated: int
    reexpanded: int | None
    iterations: int | None
    visited_last: int | None
    expanded_last: int | None
    peak_frontier: int | None
    stored: int


class Counters(_Standard):
    """The work that a search did. It is a named tuple of the nine standard counters.

    What a loop of your own never counted is None: `visited` without the step `visit`, `iterations`
    without `iteration`, `expanded` if it used only `neighbours`, and `peak_frontier` if no step
    held its frontier.

    Attributes
    ----------
    visited : int
        Times that a node was examined: each item that Fringe sweeps past, each node that A* takes
        from its heap, and each node that IDA* steps on to.
    expanded : int
        Times that a node's successors were generated. The goal is visited, but not expanded.
    generated : int
        Successors that were looked at. The start is not one.
    reexpanded : int
        Expansions of a node that had been expanded before. A search that forgets such nodes, as
        plain IDA* does, cannot know, and has None.
    iterations : int
        Limits on f, or bands, that were used. For best-first searches, the times that the value
        taken from the heap reached a new high.
    visited_last, expanded_last : int
        The same as `visited` and `expanded`, within the last iteration.
    peak_frontier : int
        The most nodes that were open at once; for IDA* and ME-IDA*, the longest path.
    stored : int
        The most nodes that were held at once, in the table and the frontier together.
    own : dict
        The counters that the algorithm declared for itself. Each is an attribute too.

    Examples
    --------
    >>> from fringelab import Grid, astar
    >>> counters = astar(Grid("....", "tiles"), (0, 0), (3, 0)).counters
    >>> counters.visited, counters.expanded, counters.stored
    (4, 3, 4)
    """

    @property
    def own(self) -> Mapping[str, float]:
        return vars(self)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Counters):
            return self._asdict() == other._asdict()
        return tuple(self) == other

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = tuple.__hash__

    def __repr__(self) -> str:
        return f"Counters({', '.join(f'{k}={v}' for k, v in self._asdict().items())})"

    def _asdict(self) -> dict[str, float | None]:  # type: ignore[misc]
        return super()._asdict() | vars(self)

    def with_own(self, own: Mapping[str, float]) -> Counters:
        vars(self).update(own)
        return self


_read_standard = attrgetter(*Counters._fields)


def counters_of(tally: Tally, own_counters: tuple[str, ...]) -> Counters:
    """Of a search that has ended."""
    counters = Counters._make([None if n == MISSING else n for n in _read_standard(tally)])
    for name in own_counters:
        setattr(counters, name, getattr(tally, name))
    return counters
