"""How a trace is stored. It is loaded only for a search that is traced."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, TypedDict

import numpy as np

from fringelab.core.space import Label
from fringelab.core.trace import EVENT_NAMES, PLACE_NAMES

if TYPE_CHECKING:
    import pandas as pd

MAX_EVENTS = 2**24  # which take about 1 GB
CHUNK = 2**16


class TraceTooLongError(ValueError):
    def __str__(self) -> str:
        return f"the trace would pass {MAX_EVENTS:,} events; set a lower max_expansions"


class Events(TypedDict):
    """A trace as a result keeps it: a column for each field."""

    kind: np.ndarray
    place: np.ndarray
    node: list[Label]
    parent: list[Label]
    g: np.ndarray
    f: np.ndarray
    generated: np.ndarray  # so far
    key: np.ndarray  # in the heap or the buckets
    after: list[Label]  # in the list: the node before it, or itself if there is none


@functools.cache
def event_dtype(state: type) -> np.dtype:
    formats = "u1", "i1", state, state, "f8", "f8", "i8", "f8", state
    return np.dtype(list(zip(Events.__annotations__, formats, strict=True)), align=True)


def columns(events: np.ndarray, labels: Callable[[np.ndarray], list[Label]]) -> Events:
    """`labels` gives the nodes as the user knows them."""
    return Events(
        kind=events["kind"].copy(),
        place=events["place"].copy(),
        node=labels(events["node"]),
        parent=labels(events["parent"]),
        g=events["g"].copy(),
        f=events["f"].copy(),
        generated=events["generated"].copy(),
        key=events["key"].copy(),
        after=labels(events["after"]),
    )


def as_table(events: Events) -> pd.DataFrame:
    import pandas as pd

    event = pd.Categorical.from_codes(events["kind"], EVENT_NAMES)
    return pd.DataFrame(
        {
            "event": event,
            "node": pd.Series(events["node"], dtype=object),
            "parent": pd.Series(events["parent"], dtype=object),
            "g": events["g"],
            "f": events["f"],
            "generated": events["generated"],
            "key": events["key"],
            "after": pd.Series(events["after"], dtype=object),
            "iteration": (event == "iteration").cumsum(),
            "place": pd.Categorical.from_codes(events["place"], PLACE_NAMES),
        }
    )


class Recorder:
    """An interpreted search's events. They are packed as they come, since tuples are large."""

    def __init__(self) -> None:
        self.chunks: list[np.ndarray] = []
        self.latest: list[tuple[object, ...]] = []

    def append(self, event: tuple[object, ...]) -> None:
        if len(self.latest) == CHUNK:
            self._pack()
            if len(self.chunks) * CHUNK >= MAX_EVENTS:
                self.chunks.clear()  # the traceback keeps this object alive
                raise TraceTooLongError
        self.latest.append(event)

    def columns(self) -> Events:
        self._pack()
        return columns(np.concatenate(self.chunks), np.ndarray.tolist)

    def _pack(self) -> None:
        self.chunks.append(np.array(self.latest, event_dtype(object)))
        self.latest.clear()
