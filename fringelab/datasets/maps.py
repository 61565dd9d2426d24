"""Grids from Moving AI `.map` files and from images."""

import re
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from fringelab.datasets.files import FileFormatError, PathLike, numbered_lines, shown
from fringelab.spaces import Cost, Grid, Moves
from fringelab.spaces.grid import check_size, terrain_letters

IMAGE_SUFFIXES = (".png", ".bmp")


def read_map(
    path: PathLike, moves: str | Moves = "movingai", costs: Mapping[str, Cost] | None = None
) -> Grid:
    """Read a Moving AI `.map` file, or a PNG or BMP image in which black is blocked.

    `moves` and `costs` are as for `Grid`.
    """
    name = Path(path).stem
    if Path(path).suffix.lower() in IMAGE_SUFFIXES:
        return Grid(_read_image(path), moves, costs, name)
    lines = numbered_lines(path)
    number, width, height = _read_header(path, lines)
    known = terrain_letters(costs)
    strange_letter = re.compile(f"[^{re.escape(''.join(known))}]")
    rows: list[str] = []
    for number, row in lines:
        if len(rows) == height:
            raise FileFormatError(path, number, f"too many rows: the header says {height}")
        if strange := strange_letter.search(row):
            cause = f"unknown terrain letter {strange[0]!r} in column {strange.start() + 1}"
            cause += f"; the letters are {' '.join(known)}, and any other that `costs` gives a cost"
            raise FileFormatError(path, number, cause)
        if len(row) != width:
            cause = f"the row has {len(row)} cells, but the header says width {width}"
            raise FileFormatError(path, number, cause)
        rows.append(row)
    if len(rows) < height:
        cause = f"too few rows: the file ends after {len(rows)}, but the header says {height}"
        raise FileFormatError(path, number, cause)
    return Grid("\n".join(rows), moves, costs, name)


def map_size(path: PathLike) -> tuple[int, int]:
    """The width and height, from the header alone where there is one."""
    if Path(path).suffix.lower() in IMAGE_SUFFIXES:
        height, width = _read_image(path).shape
        return width, height
    return _read_header(path, numbered_lines(path))[1:]


def _read_header(path: PathLike, lines: Iterator[tuple[int, str]]) -> tuple[int, int, int]:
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
                expected = "'type octile', 'height H', 'width W' or 'map'"
                raise FileFormatError(path, number, f"expected {expected}, not {shown(line)}")
    raise FileFormatError(path, number, "the file ends before the line 'map'")


def _read_image(path: PathLike) -> np.ndarray:
    from PIL import Image

    with open(path, "rb") as file, warnings.catch_warnings():
        warnings.simplefilter("error", Image.DecompressionBombWarning)
        try:
            image = Image.open(file, formats=("PNG", "BMP"))
            if image.mode.startswith("I"):  # 16-bit grey, which Pillow would clip
                grey = np.asarray(image) >> 8
            else:
                paper = Image.new("RGBA", image.size, "white")
                grey = np.asarray(Image.alpha_composite(paper, image.convert("RGBA")).convert("L"))
        except (Image.DecompressionBombWarning, Image.DecompressionBombError):
            cause = f"the image is over the limit of {Image.MAX_IMAGE_PIXELS:,} pixels"
            raise FileFormatError(path, None, cause) from None
        except (OSError, SyntaxError, ValueError):
            raise FileFormatError(path, None, "this is not a whole PNG or BMP image") from None
    # A pen's soft edge is grey only where it meets black or white. A grey area is ambiguous.
    middle = (grey >= 48) & (grey < 208)
    area = middle[1:-1, 1:-1] & middle[:-2, 1:-1] & middle[2:, 1:-1]
    area &= middle[1:-1, :-2] & middle[1:-1, 2:]
    if area.any() or middle.mean() > 0.2:
        y, x = (np.argwhere(area)[0] + 1 if area.any() else np.argwhere(middle)[0]).tolist()
        cause = f"the area at {(x, y)} is grey or coloured; make it black (blocked) or white (free)"
        raise FileFormatError(path, None, cause)
    if grey.max() < 128:
        raise FileFormatError(path, None, "the image is all dark; free cells must be white")
    return grey >= 128
