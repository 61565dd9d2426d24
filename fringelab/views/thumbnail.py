"""The small picture that a notebook shows for a bare grid or result."""

from __future__ import annotations

import html
from collections import deque
from itertools import islice
from typing import Any

import networkx as nx
import numpy as np
from PIL import Image, ImageDraw

from fringelab.engine.result import Result
from fringelab.spaces import FrozenGraph, Node, Space
from fringelab.spaces.frozen import read_positions
from fringelab.style import data_uri
from fringelab.views.scene import Scene, grid_of, ground

SIDE = 240  # pixels on the page; the picture has twice as many
PLACED, UNPLACED = 2000, 60  # the most nodes to draw round a path, with positions and without
EDGES = 20  # the most to draw from one node
PATH = "#D55E00"


def thumbnail(thing: Result | Space) -> dict[str, Any]:
    """A MIME bundle with a picture over the object's own text. Its work does not grow with the
    space. It is empty, which leaves the text alone, if there is nothing to draw."""
    result = thing if isinstance(thing, Result) else None
    space = thing.space if isinstance(thing, Result) else thing
    nodes = (result.path or [result.source, result.target]) if result else []
    if (grid := grid_of(space)) is not None:
        scale = 2 * SIDE / max(grid.width, grid.height, 12)
        size = [max(1, round(scale * cells)) for cells in (grid.width, grid.height)]
        image = Image.fromarray(ground(grid, 4 * SIDE)[0])
        image = image.resize(size, Image.Resampling.NEAREST if scale > 2 else Image.Resampling.BOX)
        points = (np.reshape(_thinned(nodes), (-1, 2)) + 0.5) * scale
    elif isinstance(space, nx.Graph | FrozenGraph) and 0 < len(nodes) <= PLACED:
        if not all(node in space for node in nodes):  # a live graph has been edited since
            return {}
        image, points = _graph_picture(Scene(_surroundings(space, nodes)), nodes)
    else:
        return {}
    pen = ImageDraw.Draw(image)
    if result and result.path:
        pen.line(points.ravel().tolist(), PATH, 4, "curve")
    ends = [*points[:1], *points[-1:]]
    for (x, y), shape in zip(ends, (pen.ellipse, pen.rectangle), strict=False):
        shape((x - 7, y - 7, x + 7, y + 7), "white", "black", 3)
    uri = data_uri(image)
    page = f'<img src="{uri}" width="{max(1, image.width // 2)}" alt="A small picture">'
    page += f'<pre style="white-space: pre-wrap">{html.escape(repr(thing))}</pre>'
    return {"image/png": uri.partition(",")[2], "text/html": page}


def _thinned(path: list[Any]) -> list[Any]:
    return path[: -1 : len(path) // 5000 + 1] + path[-1:]


def _surroundings(space: nx.Graph | FrozenGraph, nodes: list[Node]) -> nx.Graph:
    """These nodes and the nearest others, with the edges among them."""
    part = nx.Graph()

    def add(node: Node) -> None:
        if isinstance(space, nx.Graph):
            part.add_nodes_from([(node, space.nodes[node])])
        else:
            position = None if space.positions is None else space.positions[space.number(node)]
            part.add_node(node, pos=position)
        waiting.append(node)

    waiting: deque[Node] = deque()
    for node in nodes:
        add(node)
    crs = space.graph.get("crs") if isinstance(space, nx.Graph) else space.crs
    if crs is not None:
        part.graph["crs"] = crs
    room = UNPLACED if read_positions(part) is None else PLACED
    while waiting:
        node = waiting.popleft()
        children = space[node] if isinstance(space, nx.Graph) else dict(space.successors(node))
        for child in islice(children, EDGES):
            if child not in part and len(part) < room:
                add(child)
            if child in part:
                part.add_edge(node, child)
    return part


def _graph_picture(scene: Scene, nodes: list[Node]) -> tuple[Image.Image, np.ndarray]:
    points = scene.points * (1, -scene.stretch)
    points -= points.min(axis=0)
    points = 10 + points * (2 * SIDE - 20) / (points.max() or 1)
    image = Image.new("RGB", (points.max(axis=0) + 10).astype(int).tolist(), "white")
    pen = ImageDraw.Draw(image)
    for segment in points[scene.edges].reshape(-1, 4).tolist():
        pen.line(segment, "#bbbbbb", 2 if scene.labels else 1)
    for x, y in points.tolist() if scene.labels else ():
        pen.ellipse((x - 5, y - 5, x + 5, y + 5), "#999999")
    return image, points[scene.places(nodes)]
