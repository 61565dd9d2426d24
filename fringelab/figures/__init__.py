"""A table of runs, for a paper: plots, tables and the report."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, ["plot"])
