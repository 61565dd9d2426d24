"""Grids from Moving AI `.map` files and from pictures."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path

from fringelab.datasets import pictures
from fringelab.datasets.files import (
    PLAIN_SUFFIXES,
    FileFormatError,
    PathLike,
    as_path,
    numbered_lines,
    shown,
    suffix,
    unzipped,
    wrong_format,
)
from fringelab.datasets.lookalikes import refuse_maze
from fringelab.errors import short_traceback
from fringelab.spaces import Cost, Grid, Moves
from fringelab.spaces.grid import check_size, terrain_letters


@short_traceback
def read_map(
    path: PathLike,
    moves: str | Moves = "movingai",
    costs: Mapping[str, Cost] | None = None,
    *,
    threshold: float | None = None,
) -> Grid:
    """Read a Moving AI `.map` file, or a picture in which black is blocked, as a grid.

    Parameters
    ----------
    path : str or Path
        A `.map` or `.map.gz` file, or any picture that Pillow opens, such as a PNG, a JPEG or
        the PGM that ROS saves. Each pixel is a cell, and transparent pixels count as white,
        unless they are grey, as ROS's unknown cells are.
    moves : "movingai", "tiles", "octiles" or Moves
        The moves and their costs, as for `Grid`. The default has diagonals that cost √2 and
        do not cut corners.
    costs : dict, optional
        The cost of entering a cell, by its letter in a `.map` file, such as ``{"S": 3}``. Any
        letter that has a cost is passable, even a tree (T) or a letter of your own.
    threshold : number from 1 to 255, optional
        In a picture, a pixel darker than this is blocked. Black is 0, white is 255, and every
        pure colour is 127. You need it only if the picture has grey areas or colours. For
        example, 250 blocks the grey that ROS uses for unknown space, and 50 leaves coloured
        marks free.

    Returns
    -------
    Grid
        It is named after the file. Its cells are (x, y), from (0, 0) at the upper left.

    Raises
    ------
    FileFormatError
        If the file is broken, or is a picture that needs a threshold.

    Examples
    --------
    >>> import fringelab as fl
    >>> grid = fl.read_map("data/keep.map", moves="tiles")
    >>> fl.fringe(grid, (1, 1), (2, 2)).cost
    200
    """
    path = as_path(path)
    name = unzipped(path).stem
    if _is_picture(path):
        if isinstance(costs, Mapping):
            raise FileFormatError(path, None, "a picture has no letters for `costs` to name")
        return Grid(pictures.free_cells(path, threshold), moves, costs, name)
    if threshold is not None:
        raise FileFormatError(path, None, "a threshold is for pictures, not for .map files")
    known = terrain_letters(costs)
    lines = numbered_lines(path, "\n" if " " in known else None)
    number, width, height = _read_header(path, lines)
    strange_letter = re.compile(f"[^{re.escape(''.join(known))}]")
    rows: list[str] = []
    for number, row in lines:
        if len(rows) == height:
            raise FileFormatError(path, number, f"too many rows: the header says {height}")
        if strange := strange_letter.search(row):
            letter = strange[0]
            cause = (
                f"unknown terrain letter {letter!r} in column {strange.start() + 1}; the letters "
                f"are {' '.join(known)}, and others need a cost, or inf for a wall: "
                f"--costs {shlex.quote(letter + '=2')} (in Python, costs={{{letter!r}: 2}})"
            )
            raise FileFormatError(path, number, cause)
        if len(row) != width:
            cause = f"the row has {len(row)} cells, but the header says width {width}"
            raise FileFormatError(path, number, cause)
        rows.append(row)
    if len(rows) < height:
        cause = f"too few rows: the file ends after {len(rows)}, but the header says {height}"
        raise FileFormatError(path, number, cause)
    return Grid("\n".join(rows), moves, costs, name)


def map_size(path: Path) -> tuple[int, int]:
    """The width and height, from the header alone where there is one."""
    if _is_picture(path):
        height, width = pictures.channel_range(path)[0].shape
        return width, height
    return _read_header(path, numbered_lines(path))[1:]


def _read_header(path: Path, lines: Iterator[tuple[int, str]]) -> tuple[int, int, int]:
    """The number of the `map` line, the width and the height."""
    size: dict[str, int] = {}
    number = 1
    for number, line in lines:
        match line.lower().split():
            case ["type", "octile"]:
                pass
            case [("width" | "height") as key, value]:
                if not re.fullmatch("[0-9]{1,30}", value):
                    cause = f"the {key} must be a whole number, not {shown(value)}"
                    raise FileFormatError(path, number, cause)
                if size.setdefault(key, int(value)) != int(value):
                    raise FileFormatError(path, number, f"a second, different {key}")
                try:
                    check_size(size.get("width", 1), size.get("height", 1))
                except ValueError as error:
                    raise FileFormatError(path, number, f"{key} {value}: {error}") from None
            case ["map"]:
                if missing := {"width", "height"} - size.keys():
                    raise FileFormatError(path, number, f"the header has no {min(missing)}")
                return number, size["width"], size["height"]
            case _:
                refuse_maze(path)
                expected = "'type octile', 'height H', 'width W' or 'map'"
                raise FileFormatError(path, number, f"expected {expected}, not {shown(line)}")
    raise FileFormatError(path, number, "the file ends before the line 'map'")


def is_map(path: Path) -> bool:
    return suffix(path) == ".map" or pictures.is_picture(path)


def _is_picture(path: Path) -> bool:
    if not is_map(path):
        if suffix(path) in PLAIN_SUFFIXES:
            refuse_maze(path)
        raise wrong_format(path, "map")
    return suffix(path) != ".map"
