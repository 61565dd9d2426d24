"""How a trace is stored. It is loaded only for a search that is traced."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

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


# A trace as a result keeps it: a column for each field of `event_dtype`.
Events: TypeAlias = dict[str, np.ndarray | list[Label]]
NODE_FIELDS = "node", "parent", "after"


@functools.cache
def event_dtype(state: type) -> np.dtype:
    fields: dict[str, type] = {
        "event": np.uint8,
        "place": np.int8,
        "node": state,
        "parent": state,
        "g": float,
        "f": float,
        "generated": np.int64,  # so far
        "key": float,  # in the heap or the buckets
        "after": state,  # in the list: the node before it, or itself if there is none
    }
    return np.dtype(list(fields.items()), align=True)


def columns(events: np.ndarray, labels: Callable[[np.ndarray], list[Label]]) -> Events:
    """`labels` gives the nodes as the user knows them."""
    names = events.dtype.names or ()
    return {n: labels(events[n]) if n in NODE_FIELDS else events[n].copy() for n in names}


def as_table(events: Events) -> pd.DataFrame:
    import pandas as pd

    table = pd.DataFrame(events | {n: pd.Series(events[n], dtype=object) for n in NODE_FIELDS})
    table["event"] = pd.Categorical.from_codes(table["event"], EVENT_NAMES)
    table["iteration"] = (table["event"] == "iteration").cumsum()
    table["place"] = pd.Categorical.from_codes(table.pop("place"), PLACE_NAMES)
    return table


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
