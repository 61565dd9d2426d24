"""Watch a search: in a notebook, as a page of its own, or as a GIF."""

import html
import io
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from PIL import Image

from fringelab.datasets.files import PathLike
from fringelab.engine.result import Result
from fringelab.report.draw import draw_step
from fringelab.report.playback import COLOURS, Playback
from fringelab.report.scene import Scene
from fringelab.report.style import TEMPLATES, data_uri, figure_of, legend, panels, png, title_of

MAX_STEPS = 1_000_000


class Replay:
    """A traced search that can be stepped through. It plays in the browser, with no kernel."""

    def __init__(self, result: Result, by: str = "step") -> None:
        if by not in ("step", "iteration"):
            raise ValueError(f"by is 'step' or 'iteration', not {by!r}")
        if result.counters.visited > MAX_STEPS:
            raise ValueError(f"a replay holds up to {MAX_STEPS:,} visits; set max_expansions")
        self.result, self.by = result, by
        self.playback, self.scene = Playback(result), Scene(result.space, result.source)

    def draw(self, step: int | None = None, *, ax: Axes | None = None) -> Axes:
        """The state after a step, by default the last."""
        last = self.result.counters.visited
        if not 0 <= (step := last if step is None else step) <= last:
            raise ValueError(f"the steps run from 0 to {last}, not {step}")
        ax = ax or panels(height=min(3.4 * self.scene.aspect, 4) + 0.75)
        entries = draw_step(ax, self.scene, self.playback, self.result, step)
        states = entries[: len(self.playback.names)]
        legend(ax, states, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3, handlelength=1)
        return ax

    def html(self) -> str:
        """A page that needs no other file."""
        result, playback, scene = self.result, self.playback, self.scene
        data: dict[str, Any] = {
            "by": self.by,
            "nodes": scene.xy(playback.nodes).tolist(),
            "changes": playback.changes.T.tolist(),
            "steps": playback.steps.to_dict("list"),
            "ends": playback.ends.tolist(),
            "path": scene.xy(result.path or []).tolist(),
            "terminals": scene.xy([result.source, result.target]).tolist(),
            "colours": COLOURS,
        }
        if scene.grid is not None:
            buffer = io.BytesIO()
            Image.fromarray((scene.ground() * 255).astype(np.uint8)).save(buffer, "png")
            data["ground"] = data_uri(buffer.getvalue())
        else:
            data["edges"] = scene.edges.tolist()
            data["places"] = list(scene.places.values())
            data["labels"] = [str(node) for node in scene.places] if scene.labelled else []
        outcome = f"cost {result.cost:,.6g}" if result.path else result.status
        title = f"{title_of(result.algorithm)} from {result.source} to {result.target}: {outcome}"
        page = TEMPLATES.get_template("replay.html")
        return page.render(title=title, data=data, names=playback.names, colours=COLOURS)

    def save(self, path: PathLike, frames: int = 60) -> Path:
        """Write a .html page, or a .gif of at most `frames` evenly spaced steps or iterations."""
        path = Path(path)
        if path.suffix.lower() not in (".html", ".gif") or frames < 2:
            raise ValueError("a replay is saved as .html, or as .gif with 2 frames or more")
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix.lower() == ".html":
            path.write_text(self.html(), encoding="utf-8")
            return path
        steps = self.playback.ends if self.by == "iteration" else self.playback.steps.index
        chosen = np.unique(np.linspace(0, len(steps) - 1, frames).round().astype(int))
        ax, pictures = self.draw(), []
        for index in chosen:
            ax.clear()
            figure = figure_of(self.draw(int(steps[index]), ax=ax))
            pictures.append(Image.open(io.BytesIO(png(figure, 130))))
            figure.set_layout_engine("none")  # or the map would shift from frame to frame
        plt.close(figure_of(ax))
        pauses = [400 if self.by == "iteration" else 120] * (len(pictures) - 1) + [2000]
        pictures[0].save(path, save_all=True, append_images=pictures[1:], duration=pauses, loop=0)
        return path

    def __repr__(self) -> str:
        return f"<Replay of {self.result.counters.visited:,} steps>"

    def _repr_html_(self) -> str:
        # A viewer that strips the frame, as for an untrusted notebook, shows the picture instead.
        picture = data_uri(png(self.draw(self.result.counters.visited * 2 // 3), 130))
        return (
            "<div><style>iframe.fringelab + img { display: none }</style>"
            f'<iframe class="fringelab" title="Replay" sandbox="allow-scripts" '
            f'style="width: 100%; height: 600px; border: 0" srcdoc="{html.escape(self.html())}">'
            f'</iframe><img src="{picture}" alt="The search, two thirds of the way through"></div>'
        )


def replay(result: Result, by: str = "step") -> Replay:
    """A player for a search made with `trace=True`, by "step" (one visit) or by "iteration"."""
    return Replay(result, by)
