"""Boards of the sliding-tile puzzle: a solution in matplotlib, or a few boards as a small image."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from PIL import Image, ImageDraw

from fringelab.spaces.sliding_tiles import SlidingTiles
from fringelab.style import SMALL, WIDTHS, panels

Board: TypeAlias = tuple[int, ...]

TILE_COLOUR, MOVED_COLOUR = "#CFE3DC", "#E69F00"
SQUARES_ACROSS_PAGE = 46  # gaps included
MAX_BOARDS = 100  # a longer path loses its middle
TILE_PIXELS = 52


def solution_panels(solutions: Sequence[tuple[SlidingTiles, list[Board]]]) -> np.ndarray:
    """Axes for each puzzle and its path, one above the other."""
    squares_down = max(
        math.ceil(min(len(path), MAX_BOARDS) / _boards_across(puzzle)) * (puzzle.height + 1.5)
        for puzzle, path in solutions
    )
    height = squares_down * WIDTHS[2] / SQUARES_ACROSS_PAGE + 0.5
    return np.ravel(panels(1, len(solutions), columns=2, height=height))


def draw_boards(ax: Axes, puzzle: SlidingTiles, path: list[Board]) -> None:
    """Each board under its number, with the tile that has just moved in colour."""
    moves = list(range(len(path)))
    if len(path) > MAX_BOARDS:
        moves = moves[: MAX_BOARDS // 2] + moves[-MAX_BOARDS // 2 :]
    across = min(_boards_across(puzzle), len(moves))
    moved = [None, *moved_tiles(path)]
    squares, colours = [], []

    def write(x: float, y: float, text: str) -> None:
        ax.text(x, y, text, size=SMALL - 1, ha="center", va="center_baseline")

    for index, move in enumerate(moves):
        left = index % across * (puzzle.width + 1)
        top = index // across * (puzzle.height + 1.5)
        if move:
            write(left + puzzle.width / 2, top - 0.5, f"move {move}")
        for column, row, tile in _tiles(puzzle, path[move]):
            x, y = left + column, top + row
            squares.append([(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)])
            colours.append(MOVED_COLOUR if tile == moved[move] else TILE_COLOUR)
            write(x + 0.5, y + 0.5, str(tile))
    ax.add_collection(PolyCollection(squares, facecolors=colours, edgecolors="white", lw=0.8))
    ax.set(xlim=(0, across * (puzzle.width + 1) - 1), ylim=(top + puzzle.height, -1), aspect=1)
    ax.set_axis_off()


def boards_image(puzzle: SlidingTiles, boards: dict[str, Board]) -> Image.Image:
    """Boards side by side, each under its caption."""
    side = TILE_PIXELS
    pitch = (puzzle.width + 1) * side
    image = Image.new("RGB", (len(boards) * pitch - side, (puzzle.height + 1) * side), "white")
    pen = ImageDraw.Draw(image)
    for index, (caption, board) in enumerate(boards.items()):
        middle = index * pitch + puzzle.width * side / 2
        pen.text((middle, side / 2), caption, "black", anchor="mm", font_size=26)
        for column, row, tile in _tiles(puzzle, board):
            x, y = index * pitch + column * side, (row + 1) * side
            pen.rectangle((x + 2, y + 2, x + side - 2, y + side - 2), TILE_COLOUR)
            pen.text((x + side / 2, y + side / 2), str(tile), "black", anchor="mm", font_size=26)
    return image


def moved_tiles(path: list[Board]) -> list[int]:
    return [after[before.index(0)] for before, after in pairwise(path)]


def _tiles(puzzle: SlidingTiles, board: Board) -> Iterator[tuple[int, int, int]]:
    """The column, row and number of each tile."""
    for square, tile in enumerate(board):
        if tile:
            yield square % puzzle.width, square // puzzle.width, tile


def _boards_across(puzzle: SlidingTiles) -> int:
    return SQUARES_ACROSS_PAGE // (puzzle.width + 1)
