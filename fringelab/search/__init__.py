"""The algorithms, one file for each family. They are written in the steps of `fringelab.kit`."""

from fringelab.engine.algorithm import Algorithm
from fringelab.search import bands, best_first, fringe, ida

ALGORITHMS: dict[str, Algorithm] = {
    each.name: each
    for each in (
        fringe.fringe,
        fringe.array_fringe,
        bands.banded_fringe,
        best_first.astar,
        bands.bucket_astar,
        best_first.dijkstra,
        best_first.greedy,
        best_first.best_first,
        ida.ida_star,
        ida.me_ida_star,
    )
}
