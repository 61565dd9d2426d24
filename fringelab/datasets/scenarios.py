"""Moving AI scenarios: problems on maps, with their published optimal lengths."""

from __future__ import annotations

import functools
import math
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from fringelab.datasets.edge_table import NUMBER
from fringelab.datasets.files import (
    FileFormatError,
    PathLike,
    as_path,
    files_among,
    numbered_lines,
    shown,
)
from fringelab.datasets.maps import is_map, map_size
from fringelab.errors import short_traceback

_WHOLE_FIELDS = ("bucket", "width", "height", "start x", "start y", "goal x", "goal y")
_WHOLE = re.compile("[0-9]{1,10}")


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


@short_traceback
def read_scenario(path: PathLike, maps: PathLike | None = None) -> pd.DataFrame:
    """Read Moving AI scenarios: problems on maps, with their published optimal lengths.

    To run the problems and check the lengths, pass `Scenarios` to `sweep`.

    Parameters
    ----------
    path : str or Path
        A `.scen` file, or a folder, in which case every `.scen` file under it is read.
    maps : str or Path, optional
        A folder in which to look for the maps first. They are also looked for beside the
        scenario; by the row's path, such as maps/wc3maps/harrow.map, from each of the three folders
        above it; and in the sets beside that one, such as maps/wc3maps512. The first with the
        right name, format and size is taken.

    Returns
    -------
    DataFrame
        A row for each problem, with these columns:

        - scenario, line: the file and the line that it comes from.
        - bucket: its group of problems of about the same length.
        - map, width, height: the map as the row names it, and its size.
        - map_path: where that map was found. It is missing if none was.
        - source, target: the two ends, as (x, y).
        - published: the optimal length, according to the file.

    Raises
    ------
    FileFormatError
        If a row is broken, or the only maps of its name have another size or format.

    Examples
    --------
    >>> import fringelab as fl
    >>> problem = fl.read_scenario("data/keep.map.scen").iloc[-1]
    >>> result = fl.astar(fl.read_map(problem.map_path), problem.source, problem.target)
    >>> print(abs(result.cost - problem.published) < 0.005)
    True
    """
    return pd.DataFrame([row for file in scenario_files(path) for row in problems(file, maps)])


def scenario_files(path: PathLike) -> list[Path]:
    path = as_path(path)
    if not path.is_dir():
        return [path]
    files = files_among(path.rglob("*"), ".scen")
    if not files:
        raise FileFormatError(path, None, "there are no .scen files in this folder")
    return files


def problems(path: Path, maps: PathLike | None = None) -> Iterator[Problem]:
    """The rows of one file, one at a time."""
    if maps is not None and not (maps := as_path(maps)).is_dir():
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
            problem = _parse(fields, path, number)
            found = find(problem.map, problem.width, problem.height)
        except FileFormatError:
            raise  # the map's fault, and it says so
        except ValueError as error:
            raise FileFormatError(path, number, str(error)) from None
        rows += 1
        yield problem._replace(map_path=found)
    if not rows:
        raise FileFormatError(path, None, "the scenario has no problems in it")


def _parse(fields: list[str], path: Path, line: int) -> Problem:
    name = " ".join(fields[1:-7])  # it may have spaces in it
    if len(fields) < 9 or (len(fields) > 9 and not is_map(Path(name))):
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
    if not NUMBER.fullmatch(length) or length[0] in "+-" or float(length) == math.inf:
        raise ValueError(f"the length must be a number, 0 or more, not {shown(length)}")
    bucket, width, height, start_x, start_y, goal_x, goal_y = map(int, whole)
    source, target = (start_x, start_y), (goal_x, goal_y)
    for x, y in (source, target):
        if x >= width or y >= height:
            raise ValueError(f"cell {(x, y)} is off the row's {width}x{height} map")
    published = float(length)
    return Problem(str(path), line, bucket, name, None, width, height, source, target, published)


def _find_map(
    scenario: Path, maps: PathLike | None, name: str, width: int, height: int
) -> str | None:
    """The nearest file of this name and size. Collections reuse names for other versions."""
    named = Path(name.replace("\\", "/"))

    def candidates() -> Iterator[Path]:
        if maps is not None:
            yield from (Path(maps, named), Path(maps, named.name))
            yield from sorted(file for file in Path(maps).rglob("*") if file.name == named.name)
        yield scenario.parent / named.name
        above = scenario.absolute().parents[:3]
        yield from (folder / named for folder in above)
        if len(named.parts) == 3:  # HOG2's rows name maps/SET/NAME, but may mean a scaled set
            for folder in above:
                sets = sorted(folder.joinpath(named.parts[0]).glob("*"))
                yield from (each / named.name for each in sets)

    misfits: list[ValueError] = []
    for candidate in filter(os.path.isfile, candidates()):
        try:
            size = map_size(candidate)
        except FileFormatError as error:
            misfits.append(error)
            continue
        if size == (width, height):
            return str(candidate)
        cause = f"the row is for a {width}x{height} map, but {candidate} is {size[0]}x{size[1]}"
        misfits.append(ValueError(cause))
    if misfits:
        raise misfits[0]
    return None
