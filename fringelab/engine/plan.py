"""A search with all its settings decided, as either engine takes it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from fringelab.spaces import Cost


class Plan(NamedTuple):
    loop: Callable[..., Any]
    options: tuple[Any, ...]  # the loop's own arguments
    space: Any  # a StateSpace
    heuristic: Any
    cutoff: Cost | None
    max_expansions: int
    reopen: bool
    ties: tuple[int, int]
    memory: int
    optimal: bool  # given an admissible heuristic
