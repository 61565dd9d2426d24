"""Where a graph's nodes are, and whether that is in degrees."""

import re
from collections.abc import Iterable, Mapping

import networkx as nx
import numpy as np

from fringelab.core.space import Label

DEGREES = "epsg:4326"  # the `crs` of positions that are (longitude, latitude)

# The usual systems in degrees, by EPSG code, by name, or as PROJ and WKT spell them.
_GEOGRAPHIC = re.compile(
    r"(^|epsg\W*)(4326|4269|4267|4258|4283|4490|4612|4617|4674)\b"
    r"|^wgs ?84$|crs:?84\b|proj\W+(longlat|latlong)\b|^geogcr?s\["
)


def is_geographic(crs: object) -> bool:
    """Does a graph's `crs` say that its positions are longitude and latitude?

    >>> is_geographic("EPSG:4326"), is_geographic("EPSG:32633"), is_geographic(None)
    (True, False, False)
    """
    text = str(crs).strip().lower()
    if text.startswith(("projcs[", "projcrs[")):  # it goes on to name the system that it projects
        return False
    return _GEOGRAPHIC.search(text) is not None


def read_positions(graph: nx.Graph, nodes: Iterable[Label] | None = None) -> np.ndarray | None:
    """A row for each node, from `pos`, or `x` and `y`, or a label that is a tuple of numbers."""
    attributes = dict(graph.nodes(data=True))
    rows = [_position(node, attributes[node]) for node in (graph if nodes is None else nodes)]
    try:
        positions = np.array(rows, dtype=float).reshape(len(rows), -1)
    except (TypeError, ValueError):
        return None
    return positions if positions.size and np.isfinite(positions).all() else None


def _position(node: Label, attributes: Mapping[str, object]) -> object:
    if "pos" in attributes:
        return attributes["pos"]
    if "x" in attributes and "y" in attributes:
        return attributes["x"], attributes["y"]
    return node if isinstance(node, tuple) else None
