"""Fringe Search and its relatives, on networkx graphs and grids, with counters."""

import lazy_loader

__version__ = "0.1.1"

# The public names are listed in __init__.pyi. Each is imported on first use, so that a search
# does not wait for pandas and matplotlib.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
