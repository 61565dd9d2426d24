"""A search with all its settings decided, as either engine takes it."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from fringelab.core.limits import NO_LIMIT
from fringelab.core.records import PATH, TABLE, TREE, Node
from fringelab.heuristics.heuristic import Heuristic
from fringelab.progress import Task
from fringelab.spaces import Cost, StateSpace

Loop: TypeAlias = Callable[..., Node | None]

MEMORIES = {"table": TABLE, "tree": TREE, "path": PATH}
# The heap orders equal keys by g and then by age, with these factors on them.
TIES = {"high_g": (-1, 1), "low_g": (1, 1), "fifo": (0, 1), "lifo": (0, -1)}


class Plan(NamedTuple):
    loop: Loop
    options: tuple[object, ...]  # the loop's own arguments
    own_counters: tuple[str, ...]
    space: StateSpace
    heuristic: Heuristic
    cutoff: Cost | None
    max_expansions: int
    max_seconds: float | None
    reopen: bool
    ties: str
    memory: str
    optimal: bool  # given an admissible heuristic

    def task(self, searches: int) -> Task:
        """For the progress bar."""
        return Task(self.loop.__name__, searches if searches > 1 else None)

    @property
    def max_nanoseconds(self) -> int:
        if self.max_seconds is None or self.max_seconds * 1e9 >= NO_LIMIT:
            return NO_LIMIT
        return int(self.max_seconds * 1e9)
