"""The explorer's controls and pictures. This module needs the "lab" extra."""

import anywidget
import ipywidgets as widgets
import traitlets

from fringelab.style import TEMPLATES, title_of
from fringelab.views.edited_map import PROBLEMS, TOOLS

SIDES = "", " 2"  # what follows the name of a control on the left, and on the right
# The controls that the pictures depend on.
SETTINGS = ["map", "problem", "show"]
SETTINGS += [name + side for side in SIDES for name in ("algorithm", "heuristic", "weight")]


class Pictures(anywidget.AnyWidget):
    """Two searches, which are dimmed until the kernel has answered the settings and the edits."""

    _esm = TEMPLATES.get_template("explorer.js").render(settings=SETTINGS, tools=[*TOOLS])
    _css = TEMPLATES.get_template("explorer.css").render()

    # From the kernel.
    map_layout = traitlets.Dict().tag(sync=True)
    searches = traitlets.List[dict]().tag(sync=True)
    legend = traitlets.Unicode().tag(sync=True)
    failure = traitlets.Unicode().tag(sync=True)  # why there is no answer
    answered = traitlets.Dict().tag(sync=True)  # each setting, and the number of the last "edit"

    # From the browser: uses of the mouse, each with its number, tool, nodes and map.
    edits = traitlets.List[dict]().tag(sync=True)

    def __init__(self, controls: dict[str, widgets.Widget]) -> None:
        super().__init__()
        self._controls = controls
        for name in (*SETTINGS, "tool"):
            # A trait follows each control. They are linked in the browser, so that it does so even
            # while the kernel is busy.
            self.add_traits(**{name: traitlets.Float(allow_none=True).tag(sync=True)})
            widgets.jsdlink((controls[name], _position_trait(controls[name])), (self, name))

    def answer(self, last_edit: int, failure: str = "") -> None:
        """Say that the present settings, and the edits up to this one, have been dealt with."""
        controls = {name: self._controls[name] for name in SETTINGS}
        positions = {name: getattr(each, _position_trait(each)) for name, each in controls.items()}
        self.failure = failure
        self.answered = positions | {"edit": last_edit}


def _position_trait(control: widgets.Widget) -> str:
    """The browser knows a slider's value, but only the index of a menu's choice."""
    return "index" if control.has_trait("index") else "value"


def make_controls(maps: list[str], algorithms: list[str]) -> dict[str, widgets.Widget]:
    def looks(description: str, width: str) -> dict[str, object]:
        style = {"description_width": "initial"}
        return {"description": description, "style": style, "layout": {"width": width}}

    controls = {
        "map": widgets.Dropdown(options=maps, **looks("map", "40%")),
        "problem": widgets.IntSlider(
            min=1, max=PROBLEMS, continuous_update=False, **looks("problem", "35%")
        ),
        "show": widgets.Dropdown(options=["order", "visits"], **looks("show", "20%")),
        "tool": widgets.ToggleButtons(style={"button_width": "100px"}),
        "reset": widgets.Button(description="Undo all edits"),
    }
    menu = [(title_of(name), name) for name in algorithms]
    for index, side in enumerate(SIDES):
        controls["algorithm" + side] = widgets.Dropdown(
            options=menu, index=index, **looks("algorithm", "48%")
        )
        controls["heuristic" + side] = widgets.Dropdown(**looks("heuristic", "48%"))
        controls["weight" + side] = widgets.FloatSlider(
            value=1, max=3, step=0.05, continuous_update=False, **looks("weight", "95%")
        )
    return controls


def arrange(controls: dict[str, widgets.Widget], pictures: Pictures) -> widgets.VBox:
    sides = []
    for side in SIDES:
        menus = widgets.HBox([controls["algorithm" + side], controls["heuristic" + side]])
        layout = {"width": "49%", "overflow": "hidden"}
        sides.append(widgets.VBox([menus, controls["weight" + side]], layout=layout))
    rows = [
        [controls["map"], controls["problem"], controls["show"]],
        [controls["tool"], controls["reset"]],
        sides,
    ]
    boxes = [widgets.HBox(row, layout={"justify_content": "space-between"}) for row in rows]
    whole = widgets.VBox([*boxes, pictures], layout={"max_width": "880px"})
    whole.add_class("fringelab-explorer")
    return whole
