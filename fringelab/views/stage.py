"""A scene as `templates/stage.js` draws it in a browser, for the replay and the explorer."""

from __future__ import annotations

from typing import Any

import numpy as np
from PIL import Image

from fringelab.style import data_uri
from fringelab.views.paint import JUMP
from fringelab.views.scene import GROUNDS, Scene, ground

PIXELS = 1024  # the most along a side of a map

Mark = tuple[str, str, str]  # in a legend: the shape, its CSS background and its name


def stage_data(scene: Scene) -> tuple[dict[str, Any], list[Mark]]:
    """What the script needs, and the legend for the marks that every stage has."""
    marks = [("line", "black", "path")]
    marks += [("circle", "white", "source"), ("square", "white", "target")]
    if scene.grid is not None:
        picture, names = ground(scene.grid, PIXELS)
        marks += [("patch", f"rgb{GROUNDS[name]}", name) for name in names]
        marks += [("line", JUMP, "jump")] * (scene.grid is not scene.space)
        size = scene.grid.width, scene.grid.height
        return {"ground": data_uri(Image.fromarray(picture)), "size": size}, marks

    marks.append(("node", "white", "not reached"))
    # From 0 to 1, with y downwards.
    page = scene.points * (1, -scene.stretch)
    corner, span = page.min(axis=0), np.ptp(page, axis=0).max() or 1

    def on_page(points: Any) -> list[list[float]]:
        return ((np.multiply(points, (1, -scene.stretch)) - corner) / span).round(4).tolist()

    return {
        "points": on_page(scene.points),
        "edges": scene.edges.tolist(),
        "crowded": scene.crowded,
        "directed": scene.directed,
        "labels": [list(label) for label in scene.labels],
        "costs": [[*on_page((x, y)), text] for x, y, text in scene.costs],
    }, marks
