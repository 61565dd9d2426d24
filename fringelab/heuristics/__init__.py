"""Heuristics. Each is made for one space, is called as `h(node, target)`, and runs compiled."""

from fringelab.core.heuristic import Heuristic
from fringelab.heuristics.combine import blend, maximum, noisy, weighted
from fringelab.heuristics.distances import (
    chebyshev,
    default,
    euclidean,
    great_circle,
    manhattan,
    octile,
    zero,
)
from fringelab.heuristics.formula import compiled
from fringelab.heuristics.tables import landmarks, perfect, table

__all__ = [
    "Heuristic",
    "blend",
    "chebyshev",
    "compiled",
    "default",
    "euclidean",
    "great_circle",
    "landmarks",
    "manhattan",
    "maximum",
    "noisy",
    "octile",
    "perfect",
    "table",
    "weighted",
    "zero",
]


def __dir__() -> list[str]:
    return __all__
