"""The explorer's canvas. This module needs the "lab" extra."""

import anywidget
import traitlets

from fringelab.style import TEMPLATES


class Board(anywidget.AnyWidget):
    """It draws a `view` of a search on a `scene`, and sends back what the `tool` was used on."""

    _esm = TEMPLATES.get_template("board.js").render()
    _css = """
        .fringelab-board canvas { max-width: 100%; cursor: crosshair; touch-action: none }
        .fringelab-board canvas { outline: 1px solid #bbb; outline-offset: -1px }
        .fringelab-board.busy canvas { opacity: 0.35; transition: opacity 0.1s 0.2s }
        .fringelab-explorer .widget-html-content { line-height: 1.45 }
    """
    scene = traitlets.Dict().tag(sync=True)
    view = traitlets.Dict().tag(sync=True)
    tool = traitlets.Int(0, allow_none=True).tag(sync=True)  # source, target, wall or erase
    busy = traitlets.Bool().tag(sync=True)
