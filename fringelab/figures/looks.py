"""The colour, marker and dashes of each algorithm, and of the marks that a legend explains."""

import itertools
import zlib
from collections.abc import Collection, Hashable, Mapping
from typing import Any, NamedTuple, TypeAlias

from matplotlib.typing import ColorType

Palette: TypeAlias = Mapping[Hashable, ColorType]
Dashes: TypeAlias = str | tuple[int, tuple[int, ...]]

GREY = "0.3"
NO_LINE = "none"


class Look(NamedTuple):
    color: str
    marker: str
    dashes: Dashes = NO_LINE
    hollow: bool = False
    size: float = 3.5

    def style(self) -> dict[str, Any]:
        """The keywords that give a `Line2D` this look."""
        return {
            "color": self.color,
            "marker": self.marker,
            "markersize": self.size,
            "markerfacecolor": "white" if self.hollow else self.color,
            "markeredgewidth": 0.8,
            "linestyle": self.dashes,
            "linewidth": 1.1,
        }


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
_MARKERS = "*hd<>oXsP^"
_DASHES: list[Dashes] = ["-", "--", "-.", ":", (0, (7, 2)), (0, (3, 1)), (0, (5, 1, 1, 1, 1, 1))]


def new_look(name: str, taken: Collection[Look]) -> Look:
    """A built-in algorithm's look. Another name gets one by its hash, or the next that is free."""
    if name in LOOKS:
        return LOOKS[name]
    first = zlib.crc32(name.encode()) % len(_COLORS)
    indices = [(first + step) % len(_COLORS) for step in range(len(_COLORS))]
    indices += range(len(_COLORS), len(_COLORS) + len(taken))
    spares = [_spare(index) for index in indices]
    return next((look for look in spares if look not in taken), spares[0])


def variant(look: Look, taken: Collection[Look]) -> Look:
    """The look, with another marker or other dashes if it is taken."""
    choices = itertools.product([look.dashes, *_DASHES], [look.marker, *"ov^sDP*"])
    variants = (look._replace(marker=marker, dashes=dashes) for dashes, marker in choices)
    return next((each for each in variants if each not in taken), look)


def _spare(index: int) -> Look:
    return Look(
        _COLORS[index % len(_COLORS)],
        _MARKERS[index % len(_MARKERS)],
        _DASHES[index % len(_DASHES)],
    )
