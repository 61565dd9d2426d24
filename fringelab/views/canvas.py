"""A layout as `templates/canvas.js` draws it in a browser, for the replay and the explorer."""

from typing import NamedTuple

from matplotlib.colors import to_rgb
from matplotlib.typing import ColorType
from PIL import Image

from fringelab.spaces.jump_points import JumpPoints
from fringelab.style import data_uri
from fringelab.views.layers import JUMP_COLOUR
from fringelab.views.layout import TERRAIN, GridLayout, Layout

MAX_PIXELS = 1024  # along a side of a map


class LegendEntry(NamedTuple):
    shape: str  # a class in legend.html
    background: str  # in CSS
    name: str


class CanvasLayout(NamedTuple):
    data: dict[str, object]  # for the script
    legend: list[LegendEntry]  # of what every search on it shows


def canvas_layout(layout: Layout) -> CanvasLayout:
    legend = [
        LegendEntry("line", "black", "path"),
        LegendEntry("circle", "white", "source"),
        LegendEntry("square", "white", "target"),
    ]
    if isinstance(layout, GridLayout):
        picture, kinds = layout.terrain(MAX_PIXELS)
        legend += [LegendEntry("patch", f"rgb{TERRAIN[kind]}", kind) for kind in kinds]
        if isinstance(layout.grid, JumpPoints):
            legend.append(LegendEntry("line", JUMP_COLOUR, "jump"))
        size = layout.grid.width, layout.grid.height
        return CanvasLayout({"terrain": data_uri(Image.fromarray(picture)), "size": size}, legend)

    legend.append(LegendEntry("node", "white", "not reached"))
    data: dict[str, object] = {
        "points": layout.page_points().round(4).tolist(),
        "edges": layout.edges.tolist(),
        "directed": layout.graph.is_directed(),
        "crowded": layout.crowded,
        "labels": [label._asdict() for label in layout.labels],
        "costs": [cost._asdict() for cost in layout.costs],
    }
    return CanvasLayout(data, legend)


def rgb(colour: ColorType) -> tuple[int, ...]:
    return tuple(round(255 * part) for part in to_rgb(colour))
