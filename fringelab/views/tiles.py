"""A solution of the sliding-tile puzzle, as rows of boards."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from fringelab.spaces.sliding_tiles import SlidingTiles
from fringelab.style import FONT, SMALL, WIDTHS, panels, plain

TILE, MOVED = "#CFE3DC", "#E69F00"
SQUARES = 46  # across the page, gaps included
MOST = 100  # boards; a longer path loses its middle


def draw_solutions(solutions: list[tuple[Any, str, list[Any]]], axes: Any) -> np.ndarray:
    """Draw each puzzle, title and path on its axes, which by default lie one above the other."""
    if axes is None:
        tallest = max(
            math.ceil(min(len(path), MOST) / _across(puzzle)) * (puzzle.height + 1.5)
            for puzzle, _, path in solutions
        )
        axes = panels(1, len(solutions), columns=2, height=tallest * WIDTHS[2] / SQUARES + 0.5)
    for ax, (puzzle, title, path) in zip(np.ravel(axes), solutions, strict=True):
        _draw_boards(ax, puzzle, path)
        ax.set_title(plain(title), fontsize=FONT)
    return np.ravel(axes)


def _draw_boards(ax: Axes, puzzle: SlidingTiles, path: list[Any]) -> None:
    """Each board under its number, with the tile that has just moved in colour."""
    moves = list(range(len(path)))
    moves[MOST // 2 : max(MOST // 2, len(path) - MOST // 2)] = []
    across, squares, colours = min(_across(puzzle), len(moves)), [], []
    centred: dict[str, Any] = {"fontsize": SMALL - 1, "ha": "center", "va": "center_baseline"}
    for index, move in enumerate(moves):
        left, top = index % across * (puzzle.width + 1), index // across * (puzzle.height + 1.5)
        ax.text(left + puzzle.width / 2, top - 0.5, f"move {move}" if move else "", **centred)
        for square, tile in enumerate(path[move]):
            if tile:
                x, y = left + square % puzzle.width, top + square // puzzle.width
                squares.append([(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)])
                colours.append(MOVED if move and not path[move - 1][square] else TILE)
                ax.text(x + 0.5, y + 0.5, str(tile), **centred)
    ax.add_collection(PolyCollection(squares, facecolors=colours, edgecolors="white", lw=0.8))
    ax.set(xlim=(0, across * (puzzle.width + 1) - 1), ylim=(top + puzzle.height, -1), aspect=1)
    ax.set_axis_off()


def _across(puzzle: SlidingTiles) -> int:
    return SQUARES // (puzzle.width + 1)
