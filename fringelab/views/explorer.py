"""Two searches side by side, on a map that can be edited with the mouse."""

from __future__ import annotations

import html
import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from fringelab.datasets import generate
from fringelab.engine.result import Result
from fringelab.experiments.contestants import name_of, named
from fringelab.experiments.pairs import sample_pairs
from fringelab.heuristics import landmarks, noisy, weighted
from fringelab.heuristics.choice import DISTANCES, NAMES, Choice, choose
from fringelab.search import ALGORITHMS, find
from fringelab.spaces import Grid, Node, Space, prepare
from fringelab.spaces.grid import BLOCKED, GROUND, WATER
from fringelab.style import TEMPLATES, data_uri, picture, title_of
from fringelab.views.draw import FRONTIER, SHADES, SHOWN, draw_many, scale_of, shading
from fringelab.views.in_time import Run, in_time
from fringelab.views.scene import Scene, grid_of, is_guided, outcome_text
from fringelab.views.stage import stage_data

PROBLEMS = 10
TOOLS = {"Set source": "source", "Set target": "target", "Draw walls": "wall", "Erase": "erase"}
PALETTE = (255 * np.array([[0, 0, 0], FRONTIER, *np.array(SHADES.colors)[:, :3]])).astype(int)


@dataclass
class Map:
    """A space as it has been edited, and what has been worked out for it since."""

    original: Any
    space: Any
    problems: list[tuple[Node, Node]]
    ends: tuple[Node, Node]
    heuristics: dict[str, Any] = field(default_factory=dict)


class Explorer:
    """What `explore` returns. Its attributes follow what is done with the mouse.

    Attributes
    ----------
    space : Grid or FrozenGraph
        The chosen map, with the walls that were drawn and erased.
    source, target : node
    results : list of Result
        The searches on the left and on the right, with None for one that failed.
    result : Result
        The one on the left.
    controls : dict
        The ipywidgets controls: "map", "problem", "show", "tool", "reset", "algorithm",
        "heuristic" and "weight", and for the right side "algorithm 2" and so on.

    Examples
    --------
    >>> explorer = explore(Grid(".../...", moves="tiles"))
    >>> explorer.controls["algorithm"].value = "dijkstra"
    >>> explorer.result.algorithm
    'dijkstra'
    """

    def __init__(
        self,
        spaces: dict[str, Space],
        algorithms: dict[str, Callable[..., Result]],
        heuristics: dict[str, Choice],
        max_expansions: int | None,
        seconds: float,
    ) -> None:
        self._spaces, self._algorithms, self._heuristics = spaces, algorithms, heuristics
        self._limits = math.inf if max_expansions is None else max_expansions, seconds
        self._maps: dict[str, Map] = {}
        self._runs: dict[tuple[Any, ...], Run] = {}
        self._drawn: Any = None  # the space that the boards have
        self._updating = False
        self._lay_out()
        self._update()

    @property
    def space(self) -> Any:
        return self._map.space

    @property
    def source(self) -> Node:
        return self._map.ends[0]

    @property
    def target(self) -> Node:
        return self._map.ends[1]

    @property
    def results(self) -> list[Result | None]:
        return [run.result for run in self._sides]

    @property
    def result(self) -> Result | None:
        return self.results[0]

    def edit(self, tool: str, nodes: Iterable[Node]) -> None:
        """Do what the mouse does.

        Parameters
        ----------
        tool : "source", "target", "wall" or "erase"
        nodes : list of nodes
            The new source or target, or the cells to block or to free. The source and the
            target are never blocked, and a wall gives way to either.

        Examples
        --------
        >>> explorer = explore(Grid(".../...", moves="tiles"))
        >>> explorer.edit("source", [(0, 0)])
        >>> explorer.edit("target", [(2, 0)])
        >>> explorer.edit("wall", [(1, 0)])
        >>> explorer.result.cost, (1, 0) in explorer.space
        (400, False)
        """
        nodes, chosen, grid = list(nodes), self._map, grid_of(self.space)
        if tool not in TOOLS.values():
            raise ValueError(f"tool is one of {list(TOOLS.values())}, not {tool!r}")
        if grid is None and tool in ("wall", "erase"):
            raise ValueError("only a grid has walls")
        if grid is not None:
            free = grid.free.copy()
            free.flat[Grid(np.ones_like(free)).numbers(nodes)] = tool != "wall"
            free.flat[grid.numbers(chosen.ends)] = True
            if (free != grid.free).any():
                chosen.space, chosen.heuristics = _with_free(chosen.original, free), {}
        if tool in ("source", "target"):
            (node,) = chosen.space.labels(chosen.space.numbers(nodes))
            chosen.ends = (node, self.target) if tool == "source" else (self.source, node)
        self._update()

    def _lay_out(self) -> None:
        try:
            import ipywidgets as w

            from fringelab.views.board import Board
        except ImportError:
            raise ImportError('the explorer needs the "lab" extra: pip install ".[lab]"') from None

        def control(kind: Any, name: str, width: str, **options: Any) -> Any:
            style = {"description_width": "initial"}
            label = name.removesuffix(" 2")
            self.controls[name] = made = kind(
                description=label, style=style, layout={"width": width}, **options
            )
            made.observe(self._choose_problem if name == "problem" else self._update, "value")
            return made

        self.controls: dict[str, Any] = {}
        slider = {"continuous_update": False}
        top = [
            control(w.Dropdown, "map", "40%", options=list(self._spaces)),
            control(w.IntSlider, "problem", "35%", min=1, max=PROBLEMS, **slider),
            control(w.Dropdown, "show", "20%", options=["order", "visits"]),
        ]
        self.controls["tool"] = tool = w.ToggleButtons(style={"button_width": "100px"})
        self.controls["reset"] = reset = w.Button(description="Undo all edits")
        reset.on_click(self._reset)
        self._boards, self._notes, self._key = [Board(), Board()], [w.HTML(), w.HTML()], w.HTML()
        menu, sides = [(title_of(name), name) for name in self._algorithms], []
        for side, (suffix, board) in enumerate(zip(("", " 2"), self._boards, strict=True)):
            board.on_msg(self._use_tool)
            w.jsdlink((tool, "index"), (board, "tool"))  # in the browser: the kernel may be busy
            choices = [
                control(w.Dropdown, "algorithm" + suffix, "50%", options=menu, index=side),
                control(w.Dropdown, "heuristic" + suffix, "50%"),
            ]
            weight = control(
                w.FloatSlider, "weight" + suffix, "95%", value=1, max=3, step=0.05, **slider
            )
            parts = [w.HBox(choices), weight, board, self._notes[side]]
            sides.append(w.VBox(parts, layout={"width": "49%", "overflow": "hidden"}))
        spread = {"justify_content": "space-between"}
        rows = [w.HBox(row, layout=spread) for row in (top, [tool, reset], sides)]
        self.widget = w.VBox([*rows, self._key], layout={"max_width": "880px"})
        self.widget.add_class("fringelab-explorer")

    @property
    def _map(self) -> Map:
        name = self.controls["map"].value
        if name not in self._maps:
            problems = _problems(space := self._spaces[name])
            self._maps[name] = Map(
                space, space, problems, problems[self.controls["problem"].value - 1]
            )
        return self._maps[name]

    def _use_tool(self, board: Any, message: dict[str, Any], buffers: Any) -> None:
        self.edit([*TOOLS.values()][message["tool"]], self._scene.nodes(message["places"]))

    def _choose_problem(self, change: Any) -> None:
        source, target = self._map.problems[change.new - 1]
        self._updating = True  # search once, not twice
        self.edit("source", [source])
        self._updating = False
        self.edit("target", [target])

    def _reset(self, button: Any) -> None:
        del self._maps[self.controls["map"].value]
        self._update()

    def _update(self, change: Any = None) -> None:
        if self._updating:  # a change of menus comes back here
            return
        self._updating = True
        try:
            for board, note in zip(self._boards, self._notes, strict=True):
                board.busy = True
                note.value = "<b>Searching…</b><br>An algorithm is compiled on first use.<br>&nbsp;"
            self._show_space()
            runs = [self._run(suffix) for suffix in ("", " 2")]
            self._runs, self._sides = dict(runs), [run for _, run in runs]
            self._show_runs()
        finally:
            self._updating = False
            for board in self._boards:
                board.busy = False

    def _show_space(self) -> None:
        """If the space has changed, lay it out, and offer only what applies to it."""
        if self._drawn is self.space:
            return
        self._drawn, self._scene = self.space, Scene(self.space)
        self._stage, self._marks = stage_data(self._scene)
        grid = self._scene.grid is not None
        _offer(self.controls["tool"], [*TOOLS.items()][: 4 if grid else 2])
        unfit = [] if not grid and self._scene.geographic else ["great_circle"]
        if not grid and self.space.positions is None:
            unfit += DISTANCES
        fit = [
            (n, n) for n, h in self._heuristics.items() if not (isinstance(h, str) and h in unfit)
        ]
        for suffix in ("", " 2"):
            _offer(self.controls["heuristic" + suffix], fit)

    def _run(self, suffix: str) -> tuple[tuple[Any, ...], Run]:
        """One side's search, with all that it depends on. It is run again only if that changed."""
        algorithm, heuristic, weight = (
            self.controls[name + suffix] for name in ("algorithm", "heuristic", "weight")
        )
        chosen, search = self._map, self._algorithms[algorithm.value]
        guided = getattr(getattr(search, "func", search), "takes_heuristic", True)
        key = chosen.space, chosen.ends, algorithm.value, heuristic.value, weight.value
        run = self._runs.get(key)
        try:
            if run is None and guided:
                h: Any = self._heuristics[heuristic.value]
                if heuristic.value not in chosen.heuristics:
                    chosen.heuristics[heuristic.value] = choose(h, chosen.space, "weight")
                h = chosen.heuristics[heuristic.value]
                search = partial(
                    search, heuristic=h if weight.value == 1 else weighted(h, weight.value)
                )
            run = run or in_time(partial(search, chosen.space, *chosen.ends), *self._limits)
        except Exception as error:  # a widget's callback has nowhere to raise it
            run = Run(None, error=f"{type(error).__name__}: {error}")
        heuristic.disabled = not guided
        weight.disabled = not guided or bool(run.result and not is_guided(run.result))
        return key, run

    def _show_runs(self) -> None:
        show, scene = self.controls["show"].value, self._scene
        shadings = [shading(run.traced, scene, show) if run.traced else None for run in self._sides]
        norm = scale_of([each for each in shadings if each], show)
        least = ALGORITHMS["astar"](self.space, self.source, self.target).cost
        for side, (run, each) in enumerate(zip(self._sides, shadings, strict=True)):
            board, note = self._boards[side], self._notes[side]
            view = {"ends": scene.places(self._map.ends).tolist(), "places": b"", "codes": b""}
            if run.result and run.traced and each:
                shades = 2 + np.asarray(norm(each.values)) * (SHADES.N - 1)
                codes = np.append(shades, np.ones_like(each.frontier)).astype(np.uint8)
                view |= {
                    "places": np.append(each.places, each.frontier).astype(np.uint32).tobytes(),
                    "codes": codes.tobytes(),
                    "palette": PALETTE.tolist(),
                    "path": scene.places(run.result.path or []).tolist(),
                    "jumps": scene.jumps(run.traced).tolist(),
                }
            with board.hold_sync():
                board.scene, board.view = self._stage, view
            note.value = _note(run, least)
        colours = ", ".join(f"rgb{tuple(colour)}" for colour in PALETTE[2::33].tolist())
        scale = f"linear-gradient(to right, {colours})", f"{SHOWN[show]}, 1 to {norm.vmax:,.0f}"
        marks = [("scale", *scale), ("patch", f"rgb{tuple(PALETTE[1].tolist())}", "frontier")]
        self._key.value = TEMPLATES.get_template("marks.html").render(marks=marks + self._marks)

    def __repr__(self) -> str:
        return f"<Explorer of {self.space!r}>"

    def _ipython_display_(self) -> None:
        """A still picture, then the widget. The picture's style shows whichever can be used: a
        widget dies with its kernel, and JupyterLab would print an error in its place."""
        from IPython.display import HTML, display

        traced = [run.traced for run in self._sides if run.traced]
        still = traced and data_uri(picture(draw_many(traced, self.controls["show"].value)))
        display(HTML(TEMPLATES.get_template("still.html").render(still=still)), self.widget)


def explore(
    spaces: Space | Iterable[Space] | Mapping[str, Space] | None = None,
    max_expansions: int | None = None,
    *,
    algorithms: Any = (),
    heuristics: Any = (),
    seconds: float = 0.3,
) -> Explorer:
    """Compare two searches in JupyterLab, on a map that you edit with the mouse.

    Click to set the source and the target, and drag to draw and erase walls. It needs the "lab"
    extra.

    Parameters
    ----------
    spaces : grid or graph, or a list of them, or a dict of them by name, optional
        The maps in the menu. The default is some generated ones. Yours are never changed.
    max_expansions : int, optional
        Stop each search after this many expansions.
    algorithms : algorithm, or a list, or a dict by name, optional
        These come before the built-in ones in the menus, and the first two are shown at first.
        Each is a built-in name, an `@algorithm`, or ``functools.partial(algorithm, **options)``.
    heuristics : heuristic, or a list, or a dict by name, optional
        Likewise. Each is a built-in name, a function ``h(node, target)``, or a function that
        makes a heuristic from a space, which is called again after each edit.
    seconds : float
        Stop a search that takes about this long, so that the explorer answers quickly.

    Returns
    -------
    Explorer
        Show it as a cell's value. Its `space`, `source`, `target` and `results` give back what
        is on the screen.

    Examples
    --------
    >>> import fringelab as fl
    >>> def flat(node, target):
    ...     return 100 * abs(node[0] - target[0])
    >>> grid = fl.generate.rooms(40, 30, moves="tiles")
    >>> explorer = fl.explore(grid, algorithms=["astar", "greedy"], heuristics=flat)
    >>> [result.algorithm for result in explorer.results]
    ['astar', 'greedy']
    """
    if not isinstance(seconds, Real) or not seconds > 0:
        raise ValueError(f"seconds must be a positive number, not {seconds!r}")
    if spaces is None:
        spaces = {
            "caves": generate.caves(80, 60, seed=3, moves="octiles"),
            "rooms": generate.rooms(80, 60, moves="octiles"),
            "maze": generate.maze(62, 47, 2, moves="tiles"),
            "obstacles, sqrt(2) diagonals": generate.obstacles(60, 45),
            "terrain": generate.terrain(60, 45, moves="octiles"),
            "empty": Grid(np.ones((24, 32), bool), "octiles"),
            "geometric graph": generate.graph("geometric", 800, weights="real"),
        }
    prepared = {name: prepare(space) for name, space in _menu(spaces).items()}
    if not prepared or not all(map(len, prepared.values())):
        raise ValueError("the explorer needs a space, and each space needs a node")
    searches = {name: find(search) for name, search in _menu(algorithms).items()}
    for name in ("fringe", "astar", *ALGORITHMS):
        searches.setdefault(name, ALGORITHMS[name])
    estimates = _menu(heuristics)
    for name in NAMES:
        estimates.setdefault(name, name)
    estimates.setdefault("noisy landmarks", lambda space: noisy(landmarks(space)))
    return Explorer(prepared, searches, estimates, max_expansions, seconds)


def _menu(things: Any) -> dict[str, Any]:
    """One thing, or several, as a dict in which each has a name of its own."""
    menu: dict[str, Any] = {}
    for place, (given, thing) in enumerate(named(things), 1):
        own = thing if isinstance(thing, str) else getattr(thing, "name", "")
        name = given or str(own or name_of(thing))
        menu[f"{name} ({place})" if name in menu else name] = thing
    return menu


def _offer(control: Any, options: list[tuple[str, str]]) -> None:
    """Change a menu, and keep its choice if that is still on it."""
    if tuple(options) != control.options:
        values, chosen = [value for _, value in options], control.value
        control.options = options
        control.value = chosen if chosen in values else values[0]


def _problems(space: Any) -> list[tuple[Node, Node]]:
    """Some random pairs, the most expensive first."""
    for count in (PROBLEMS, 1):
        with suppress(ValueError):  # a tiny space has too few
            pairs = sample_pairs(space, count)
            pairs.sort(key=lambda pair: -ALGORITHMS["astar"](space, *pair).cost)
            return pairs * (PROBLEMS // count)
    return [tuple(space.labels(space.members()[[0, -1]]))] * PROBLEMS


def _with_free(original: Any, free: np.ndarray) -> Grid:
    """The grid with just these cells free. Where it had a wall, the cheapest ground appears."""
    kinds = np.where(original.free, original._kinds, GROUND) * free
    letters = np.empty(3, "S1")
    letters[[BLOCKED, GROUND, WATER]] = "@", ".", "W"
    text = b"/".join(row.tobytes() for row in letters[kinds]).decode()
    costs = np.where(original.free, original.costs, original.cheapest_terrain)
    edited = Grid(text, original.moves, costs, f"{original.name}, edited".removeprefix(", "))
    return edited if grid_of(original) is original else type(original)(edited)  # such as JumpPoints


def _note(run: Run, least: float) -> str:
    """The outcome and the counters, under a board."""
    result = run.result
    if result is None:
        return f'<span style="color: var(--jp-error-color1)">{html.escape(run.error)}</span>'
    count, remark = result.counters, ""
    if result.path:
        excess = result.cost / least - 1 if least else math.inf if result.cost else 0
        remark = f", {100 * excess:.2g}% above the least" if excess > 1e-9 else ", the least"
    elif result.status == "limit":
        remark = ". To go on, raise <code>seconds</code> or <code>max_expansions</code>."
    lines = [
        f"<b>{outcome_text(result).capitalize()}</b>{remark}",
        f"expanded {count.expanded:,}; visited {count.visited:,}; generated {count.generated:,}",
        f"iterations {count.iterations:,}; nodes stored {count.stored:,}",
    ]
    if run.traced and run.traced is not result:
        lines.append(
            f"<i>The colours show the first {run.traced.counters.expanded:,} expansions.</i>"
        )
    return "<br>".join(lines)
