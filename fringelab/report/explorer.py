"""Widgets to choose a map, algorithm, heuristic and weight, and see the search change."""

import html
from collections.abc import Mapping
from typing import Any

from fringelab import heuristics
from fringelab.datasets import generate
from fringelab.engine.result import Result
from fringelab.experiments.pairs import sample_pairs
from fringelab.heuristics.choice import BY_NAME
from fringelab.report.draw import draw_many
from fringelab.report.style import panels, png, title_of
from fringelab.report.tables import cell_text
from fringelab.search import ALGORITHMS
from fringelab.spaces import Space, prepare

PROBLEMS = 10


class Explorer:
    """`controls` holds the widgets by name, and `result` is the search that they last asked for."""

    def __init__(self, spaces: Mapping[str, Space], max_expansions: int) -> None:
        try:
            import ipywidgets as widgets
        except ImportError:
            raise ImportError('the explorer needs the "lab" extra: pip install ".[lab]"') from None
        self.spaces = {str(name): prepare(space) for name, space in spaces.items()}
        self.max_expansions = max_expansions
        self.result: Result | None = None
        self._made: dict[tuple[str, str], Any] = {}
        slider = {"continuous_update": False}
        self.controls = {
            "map": widgets.Dropdown(options=list(self.spaces)),
            "algorithm": widgets.Dropdown(options=[(title_of(name), name) for name in ALGORITHMS]),
            "heuristic": widgets.Dropdown(options=[*BY_NAME, "noisy landmarks"]),
            "weight": widgets.FloatSlider(1, min=0, max=3, step=0.05, **slider),
            "problem": widgets.IntSlider(1, min=1, max=PROBLEMS, **slider),
            "show": widgets.Dropdown(options=["order", "visits"]),
        }
        for name, control in self.controls.items():
            control.description = name
            control.observe(self._update, "value")
        self.picture = widgets.Image(
            format="png", layout={"max_width": "600px", "object_fit": "contain"}
        )
        self.counters = widgets.HTML()
        side = widgets.VBox([*self.controls.values(), self.counters], layout={"flex": "none"})
        self.widget = widgets.HBox(
            [side, self.picture], layout={"flex_flow": "row wrap", "align_items": "flex-start"}
        )
        self._update()

    def _update(self, change: Any = None) -> None:
        try:
            self.result, least = self._search()
        except ValueError as error:  # such as buckets on real costs
            self.result, self.picture.layout.visibility = None, "hidden"
            self.counters.value = f'<p style="max-width: 300px">{html.escape(str(error))}</p>'
            return
        result = self.result
        ax = panels(height=2.7)
        draw_many([result], self.controls["show"].value, axes=[ax])
        self.picture.value, self.picture.layout.visibility = png(ax, 170), "visible"
        rows: dict[str, Any] = {"status": result.status}
        if result.path:
            rows |= {"cost": result.cost, "least cost": least}
        else:
            rows["max_expansions"] = self.max_expansions
        cells = (
            f'<tr><td>{name}</td><td align="right">{cell_text(value, 5)}</td></tr>'
            for name, value in (rows | result.counters._asdict()).items()
        )
        self.counters.value = (
            f'<table style="margin-left: 90px; line-height: 1.5">{"".join(cells)}</table>'
        )

    def _search(self) -> tuple[Result, float]:
        chosen = {name: control.value for name, control in self.controls.items()}
        space, name = self.spaces[chosen["map"]], chosen["heuristic"]
        if (chosen["map"], name) not in self._made:
            made = BY_NAME[name.removeprefix("noisy ")](space)
            self._made[chosen["map"], name] = made if name in BY_NAME else heuristics.noisy(made)
        h = self._made[chosen["map"], name]
        options = {
            "heuristic": h if chosen["weight"] == 1 else heuristics.weighted(h, chosen["weight"])
        }
        source, target, least = self._problems(chosen["map"])[chosen["problem"] - 1]
        result = ALGORITHMS[chosen["algorithm"]](
            space, source, target, max_expansions=self.max_expansions, trace=True,
            **({} if chosen["algorithm"] == "dijkstra" else options),
        )  # fmt: skip
        return result, least

    def _problems(self, name: str) -> list[tuple[Any, Any, float]]:
        """Some random pairs with their least costs, the farthest apart first."""
        if (name, "") not in self._made:
            space, pairs = self.spaces[name], []
            for seed in range(PROBLEMS):
                pairs += sample_pairs(space, 1, seed)
            problems = [(*pair, ALGORITHMS["astar"](space, *pair).cost) for pair in pairs]
            self._made[name, ""] = sorted(problems, key=lambda problem: -problem[2])
        return self._made[name, ""]

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        # The picture is for readers who have no kernel.
        bundle = self.widget._repr_mimebundle_(**options)
        return bundle | {"text/plain": "Explorer", "image/png": bytes(self.picture.value)}


def explore(spaces: Mapping[str, Space] | None = None, max_expansions: int = 20_000) -> Explorer:
    """An explorer for JupyterLab, over these spaces by name, or else some generated ones."""
    if spaces is None:
        spaces = {
            "caves": generate.caves(80, 60, seed=3, moves="octiles"),
            "rooms": generate.rooms(80, 60, moves="octiles"),
            "maze": generate.maze(62, 47, 2, moves="tiles"),
            "obstacles, sqrt(2) diagonals": generate.obstacles(60, 45),
            "terrain": generate.terrain(60, 45, moves="octiles"),
            "geometric graph": generate.graph("geometric", 800, weights="real"),
        }
    return Explorer(spaces, max_expansions)
