"""Moving AI scenarios: problems on maps, with their published optimal lengths."""

import functools
import math
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from fringelab.datasets.files import FileFormatError, PathLike, numbered_lines, shown
from fringelab.datasets.maps import IMAGE_SUFFIXES, map_size

_WHOLE_FIELDS = ("bucket", "width", "height", "start x", "start y", "goal x", "goal y")
_WHOLE = re.compile("[0-9]{1,10}")
_LENGTH = re.compile(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")


class Problem(NamedTuple):
    scenario: str
    line: int
    bucket: int
    map: str  # as the row names it
    map_path: str | None  # where it was found
    width: int
    height: int
    source: tuple[int, int]
    target: tuple[int, int]
    published: float


def read_scenario(path: PathLike, maps: PathLike | None = None) -> pd.DataFrame:
    """Read a `.scen` file, or all of them under a folder: a row for each problem.

    The columns are scenario, line, bucket, map, map_path, width, height, source, target and
    published (the optimal length). A map is looked for under `maps`, beside the scenario, and
    by its own path from the folders above. `map_path` is missing where none was found.
    """
    return pd.DataFrame([row for file in scenario_files(path) for row in problems(file, maps)])


def scenario_files(path: PathLike) -> list[Path]:
    if not Path(path).is_dir():
        return [Path(path)]
    files = sorted(file for file in Path(path).rglob("*") if file.suffix.lower() == ".scen")
    if not files:
        raise FileFormatError(path, None, "there are no .scen files in this folder")
    return files


def problems(path: Path, maps: PathLike | None = None) -> Iterator[Problem]:
    """The rows of one file, one at a time."""
    if maps is not None and not Path(maps).is_dir():
        raise FileFormatError(maps, None, "there is no such folder of maps")
    find = functools.cache(functools.partial(_find_map, path, maps))
    rows = 0
    for number, line in numbered_lines(path):
        fields = line.split()
        if fields[0].lower() == "version":
            if fields[1:] not in (["1"], ["1.0"]):
                raise FileFormatError(path, number, f"expected 'version 1', not {shown(line)}")
            continue
        try:
            bucket, name, width, height, *ends, published = _parse(fields)
            source, target = (ends[0], ends[1]), (ends[2], ends[3])
            found = find(name, width, height)
        except FileFormatError:
            raise  # the map's fault, and it says so
        except ValueError as error:
            raise FileFormatError(path, number, str(error)) from None
        rows += 1
        yield Problem(
            str(path), number, bucket, name, found, width, height, source, target, published
        )
    if not rows:
        raise FileFormatError(path, None, "the scenario has no problems in it")


def _parse(fields: list[str]) -> list[Any]:
    name = " ".join(fields[1:-7])  # it may have spaces in it
    if len(fields) < 9 or (
        len(fields) > 9 and not name.lower().endswith((".map", *IMAGE_SUFFIXES))
    ):
        raise ValueError(
            f"a row has 9 fields separated by tabs or spaces (bucket, map, width, height, start x, "
            f"start y, goal x, goal y, length), not {len(fields)}"
        )
    *whole, length = fields[0], *fields[-7:]
    for field, value in zip(_WHOLE_FIELDS, whole, strict=True):
        if not _WHOLE.fullmatch(value):
            raise ValueError(f"the {field} must be a whole number, 0 or more, not {shown(value)}")
    if "," in length:
        raise ValueError(f"the length {shown(length)} has a comma; use a decimal point")
    if not _LENGTH.fullmatch(length) or float(length) == math.inf:
        raise ValueError(f"the length must be a number, 0 or more, not {shown(length)}")
    bucket, width, height, *ends = map(int, whole)
    for x, y in (ends[:2], ends[2:]):
        if x >= width or y >= height:
            raise ValueError(f"cell {(x, y)} is off the row's {width}x{height} map")
    return [bucket, name, width, height, *ends, float(length)]


def _find_map(
    scenario: Path, maps: PathLike | None, name: str, width: int, height: int
) -> str | None:
    """The nearest file of this name and size. Collections reuse names for scaled maps."""
    named = Path(name.replace("\\", "/"))

    def candidates() -> Iterator[Path]:
        if maps is not None:
            yield from (Path(maps, named), Path(maps, named.name))
            yield from sorted(file for file in Path(maps).rglob("*") if file.name == named.name)
        yield scenario.parent / named.name
        yield from (folder / named for folder in scenario.absolute().parents[:3])

    misfit = None
    for candidate in filter(os.path.isfile, candidates()):
        if (size := map_size(candidate)) == (width, height):
            return str(candidate)
        misfit = misfit or f"{candidate} is {size[0]}x{size[1]}"
    if misfit:
        raise ValueError(f"the row is for a {width}x{height} map, but {misfit}")
    return None
