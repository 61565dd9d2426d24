"""The colour, marker and dashes of each algorithm, and of the marks that a legend explains."""

import copy
import zlib
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple, TypeAlias

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.typing import ColorType

from fringelab.style import title_of

Palette: TypeAlias = Mapping[Any, ColorType]
Dashes: TypeAlias = str | tuple[int, tuple[int, ...]]

GREY = "0.3"
NO_LINE = "none"


class Look(NamedTuple):
    color: ColorType
    marker: str
    dashes: Dashes = NO_LINE
    hollow: bool = False
    size: float = 1  # of the marker, relative to the usual


# Okabe and Ito's colours, and Paul Tol's. Markers and dashes tell them apart in grey.
LOOKS = {
    "fringe": Look("#D55E00", "o", "-"),
    "astar": Look("#0072B2", "s", "--"),
    "me_ida_star": Look("#009E73", "^", "-."),
    "ida_star": Look("#000000", "v", ":"),
    "bucket_astar": Look("#56B4E9", "D", (0, (1, 1))),
    "array_fringe": Look("#E69F00", "P", (0, (5, 1, 1, 1, 1, 1))),
    "banded_fringe": Look("#CC79A7", "X", (0, (7, 2))),
    "dijkstra": Look("#777777", "p", (0, (2, 2))),
    "greedy": Look("#999933", "<", (0, (3, 1))),
    "best_first": Look("#332288", ">", (0, (4, 3))),
}
# For other names. The three lengths have no common factor, so their combinations do not repeat.
_COLORS = "#882255 #44AA99 #DDAA33 #AA4499 #117733 #6699CC #EE6677 #444444 #994F00".split()  # noqa: SIM905
MARKERS = "^DvP*X<>os"
_DASHES: list[Dashes] = ["--", "-.", ":", (0, (7, 2)), (0, (3, 1)), (0, (4, 3)), (0, (5, 1, 1, 1))]


def own_look(name: str, given: dict[str, int]) -> Look:
    """A built-in algorithm's look. Another name gets one by its hash, or the next that is free."""
    if name in LOOKS:
        return LOOKS[name]
    first = zlib.crc32(name.encode())
    indices = [(first + step) % len(_COLORS) for step in range(len(_COLORS))]
    free = [index for index in indices if index not in given.values()]
    index = given.setdefault(name, free[0] if free else len(given))
    color, marker = _COLORS[index % len(_COLORS)], MARKERS[index % len(MARKERS)]
    return Look(color, marker, _DASHES[index % len(_DASHES)])


def palette_key(name: object) -> Hashable:
    """An algorithm has one key, whether it is given by name, by title or as itself."""
    name = getattr(name, "__name__", name)
    return title_of(name) if isinstance(name, str) else name


def users_next_color(ax: Axes) -> ColorType | None:
    """The next colour of the axes' cycle, unless that is matplotlib's default."""
    cycle = ax._get_lines  # type: ignore[attr-defined]  # there is no public way to read it
    default = mpl.rcParamsDefault["axes.prop_cycle"].by_key()["color"]
    trial = copy.deepcopy(cycle)
    colors = {to_hex(trial.get_next_color()) for _ in default}
    return None if colors == set(map(to_hex, default)) else cycle.get_next_color()
