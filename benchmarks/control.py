"""A control for `compare`: A* against itself should be a tie, however the race is set up."""

import pandas as pd

import fringelab as fl

HEURISTICS = [None, "landmarks", "perfect"]
LISTS = [("A*", "A* again", "Fringe"), ("Fringe", "A* again", "A*")]


def run(maps: int = 40, pairs: int = 100) -> pd.DataFrame:
    """A row for each order of listing and each heuristic, with default repeats."""
    grids = [grid.with_moves("octiles") for grid in fl.map_set().grids[:maps]]
    tables = []
    for listed in LISTS:
        algorithms = {name: "fringe" if name == "Fringe" else "astar" for name in listed}
        runs = fl.sweep(grids, algorithms, HEURISTICS, pairs=pairs, progress=False)
        control = fl.ratio(runs, "A* again", "A*")
        columns = {
            "listed as": ", ".join(listed),
            "heuristic": control["heuristic"],
            "A* again / A*": control["ratio"],
            "within 3% of 1": (control["ratio"] - 1).abs() <= 0.03,
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)
