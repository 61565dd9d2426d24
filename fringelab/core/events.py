"""The kinds of event in a trace, and how a trace is stored."""

import functools
from collections.abc import Callable
from typing import TypedDict

import numpy as np

from fringelab.spaces import Label

EVENT_NAMES = ["iteration", "add", "visit", "expand", "leave", "take", "forget", "incumbent"]
ITERATION, ADD, VISIT, EXPAND, LEAVE, TAKE, FORGET, INCUMBENT = range(8)

# Where a node was put: by an "add", or by the "expand" of a depth-first search.
PLACE_NAMES = ["list", "heap", "bucket front", "bucket back", "held", "path"]
LIST, HEAP, BUCKET_FRONT, BUCKET_BACK, HELD, PATH = range(6)
NO_PLACE = -1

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
