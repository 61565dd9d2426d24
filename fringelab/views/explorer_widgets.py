"""The explorer's widget, and the state of its controls. This module needs the "lab" extra."""

import anywidget
import ipywidgets as widgets
import traitlets

from fringelab.style import TEMPLATES, title_of
from fringelab.views.edited_map import PROBLEMS

SIDES = "", " 2"  # what follows the name of a control on the left, and on the right


class ExplorerWidget(anywidget.AnyWidget):
    """The controls and the pictures. They are one widget so that they share one ordered channel:
    while the kernel is busy, each widget holds back its changes, and others' overtake them."""

    _esm = TEMPLATES.get_template("explorer.js").render()
    _css = TEMPLATES.get_template("explorer.css").render()

    # From the browser: all that the user did since the last answer, each with its number. A
    # control's action has its "name" and "value"; the mouse's has a "tool", "nodes" and a "map".
    actions = traitlets.List[dict]().tag(sync=True)

    # From the kernel.
    answered = traitlets.Int().tag(sync=True)  # the number of the last action that these reflect
    controls = traitlets.Dict().tag(sync=True)
    map_layout = traitlets.Dict().tag(sync=True)
    searches = traitlets.List[dict]().tag(sync=True)
    legend = traitlets.Unicode().tag(sync=True)
    failure = traitlets.Unicode().tag(sync=True)  # why the searches are out of date

    def answer(self, last_action: int, controls: dict[str, widgets.Widget]) -> None:
        shown = "value", "options", "disabled", "min", "max", "step"
        self.answered = last_action
        self.controls = {
            name: {trait: getattr(each, trait) for trait in shown if each.has_trait(trait)}
            for name, each in controls.items()
        }


def make_controls(maps: list[str], algorithms: list[str]) -> dict[str, widgets.Widget]:
    """They hold and check the settings. `ExplorerWidget` draws them."""
    controls = {
        "map": widgets.Dropdown(options=[(name, name) for name in maps]),
        "problem": widgets.IntSlider(min=1, max=PROBLEMS),
        "show": widgets.Dropdown(options=[(name, name) for name in ("order", "visits")]),
        "tool": widgets.ToggleButtons(),
        "reset": widgets.Button(),
    }
    menu = [(title_of(name), name) for name in algorithms]
    for index, side in enumerate(SIDES):
        controls["algorithm" + side] = widgets.Dropdown(options=menu, index=index)
        controls["heuristic" + side] = widgets.Dropdown()
        controls["weight" + side] = widgets.FloatSlider(value=1, max=3, step=0.05)
    return controls
