"""A search's lists as rows of boxes, each with a node and its f."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby, islice
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from fringelab.engine.result import Result
from fringelab.style import FONT, SMALL, WIDTHS, figure_of, panels, plain
from fringelab.views.playback import COLOURS
from fringelab.views.scene import name_text
from fringelab.views.steps import ACTIONS, DONE, LATER, NOW, Item, Walk, number_text

PITCH, GAP = 15, 8  # printer's points from one line to the next, and between two texts
LINES, MOST = 3, 100  # the most lines for one list, and more boxes than can fit in them


class Row(NamedTuple):
    caption: str
    state: int
    texts: list[str]
    size: int


def spell_lists(result: Result, count: int) -> Axes:
    walk = Walk(result)
    unit, total = "iteration", result.counters.iterations
    if not walk.has_limit:
        unit, total = "step", result.counters.visited
    groups = list(islice(_by_iteration(walk) if walk.has_limit else _by_step(walk), count))
    if not groups or total > count:
        groups.append((f"and {total - len(groups):,} more {unit}s" if total else "no visits", []))

    width = 72 * WIDTHS[2] - 2 * GAP
    captions = max(_width(heading, FONT, "bold") for heading, _ in groups) + GAP
    captions += max([_width(row.caption, FONT) for _, rows in groups for row in rows], default=0)
    ax, line = panels(columns=2), 0
    for heading, rows in groups:
        if line:
            ax.axhline(line - 0.5, color="0.8", linewidth=0.6)
        ax.text(0, line, heading, fontsize=FONT, va="center", fontweight="bold")
        for caption, state, texts, size in rows:
            ax.text(captions, line, caption, fontsize=FONT, va="center", ha="right")
            boxes = _wrap(texts, size, width - captions - GAP)
            for x, down, text in boxes:
                ax.text(
                    captions + GAP + x, line + down, plain(text), fontsize=SMALL, va="center",
                    color="white" if state == LATER else "black",
                    bbox={"boxstyle": "round,pad=0.25", "color": COLOURS[state], "linewidth": 0},
                )  # fmt: skip
            line += boxes[-1][1] + 1 if boxes else 1
        line += not rows
    # The axes fill the figure, so that x is in points.
    figure_of(ax).set(layout_engine="none", figheight=(line + 0.4) * PITCH / 72)
    ax.set(position=(0, 0, 1, 1), xlim=(-GAP, width + GAP), ylim=(line - 0.3, -0.7))
    ax.set_axis_off()
    return ax


def _by_step(walk: Walk) -> Iterator[tuple[str, list[Row]]]:
    for number, step in enumerate(walk, 1):
        visited = Row(step.action, DONE, [name_text(step.node)], 1)
        yield f"step {number}", [visited, _row("open afterwards", NOW, *walk.items(NOW, MOST))]


def _by_iteration(walk: Walk) -> Iterator[tuple[str, list[Row]]]:
    sweeps = walk.result.frontier == "now/later"
    visits = ((step, walk.items(LATER, MOST)) for step in walk)
    start = None
    for (iteration, limit), group in groupby(visits, lambda visit: visit[0][:2]):
        done: dict[str, list[Item]] = {action: [] for action in ACTIONS}
        for step, later in group:  # noqa: B007  # the last one is wanted
            done[step.action].append((step.node, step.f))
            start = start or ([(step.node, step.f)], 1)
        assert start is not None
        beyond = later if sweeps else (done["over the limit"], len(done["over the limit"]))
        rows = [
            _row("now, as it begins" if sweeps else "starts from", NOW, *start),
            _row("expands", DONE, done["expanded"], len(done["expanded"])),
            _row("later, as it ends" if sweeps else "turns back at", LATER, *beyond),
            *[_row("finds the goal", NOW, done["goal"], 1)] * len(done["goal"]),
        ]
        yield f"iteration {iteration}, limit {number_text(limit)}", [r for r in rows if r.size]
        start = later if sweeps else None


def _row(caption: str, state: int, items: list[Item], size: int) -> Row:
    texts = [f"{name_text(node)}: {number_text(value)}" for node, value in items[:MOST]]
    return Row(caption, state, texts, size)


def _wrap(texts: list[str], size: int, room: float) -> list[tuple[float, int, str]]:
    """The x, line and text of each box. If they do not all fit, the last one counts the rest."""
    boxes, x, line = list[tuple[float, int, str]](), 0.0, 0
    for index, text in enumerate(texts):
        width = _width(text, SMALL)
        if x and x + width > room and line < LINES - 1:
            x, line = 0, line + 1
        rest = f"and {size - index:,} more"
        spare = (GAP + _width(rest, SMALL)) * (index < size - 1)
        if line == LINES - 1 and x + width + spare > room:
            return [*boxes, (x, line, rest)]
        boxes.append((x, line, text))
        x += width + GAP
    return boxes


def _width(text: str, size: float, weight: str = "normal") -> float:
    """In points, with a little to spare, since small type is rounded to whole pixels."""
    font = FontProperties(size=size, weight=weight)
    return 1.04 * text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
