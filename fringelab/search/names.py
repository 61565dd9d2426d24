"""The built-in algorithms, by name."""

from collections.abc import Callable

from fringelab.core.algorithm import Algorithm
from fringelab.search import bands, best_first, fringe, ida

_DEFINED = [each for family in (fringe, best_first, bands, ida) for each in vars(family).values()]
ALGORITHMS = {each.name: each for each in _DEFINED if isinstance(each, Algorithm)}


def find(algorithm: str | Callable[..., object]) -> Callable[..., object]:
    """The built-in algorithm of this name. A function stands for itself."""
    if callable(algorithm):
        return algorithm
    if str(algorithm) not in ALGORITHMS:
        raise ValueError(f"unknown algorithm {algorithm!r}; choose from {', '.join(ALGORITHMS)}")
    return ALGORITHMS[algorithm]
