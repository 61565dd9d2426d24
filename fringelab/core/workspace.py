"""The memory of a compiled search. The kernel allocates nothing: it asks for more, and reruns."""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from fringelab.core import heap
from fringelab.core.arrays import item_dtype
from fringelab.core.buckets import RING, WORD
from fringelab.core.records import node_dtype
from fringelab.core.table import FIRST_SLOTS

HEADS = 1 + RING  # rows that head the list and the buckets
MAX_BYTES = 2**32  # for any buffer that grows
UNBOUNDED = {"rows", "heap", "arrays"}  # the buffers that fill in step with a search's time


class Layout(NamedTuple):
    """The types in which a search keeps its nodes."""

    g: type
    h: type
    state: type
    hashed: bool  # are rows handed out as it goes? If not, each state has its own


class Buffers(NamedTuple):
    last_stamp: np.ndarray  # one number
    occupied: np.ndarray
    nodes: np.ndarray
    slots: np.ndarray
    heap: np.ndarray
    arrays: np.ndarray
    candidate: np.ndarray
    path: np.ndarray
    solutions: np.ndarray


def solution_dtype(cost: type) -> np.dtype:
    return np.dtype([("expanded", "i8"), ("nanoseconds", "i8"), ("cost", cost)], align=True)


class Workspace:
    """For one search at a time, on a space with `size` node numbers, or None if it has too many."""

    def __init__(self, size: int | None) -> None:
        room = 2**14 if size is None else min(4 * size + 16, 2**14 + size // 64)
        # Where the nodes are many, memory matters more than the time that is lost in reruns.
        self.growth = 4 if size else 1.5
        self.sizes = {
            "table": HEADS + (size or 0),
            "rows": HEADS + room,
            "heap": room,
            "arrays": 2 * room,
            "paths": 2 * room,
            "solutions": 16,
        }
        self.reserving = False
        self.last_stamp = np.zeros(1, np.int64)
        self.memory: dict[str, np.ndarray] = {}
        self.views: dict[Layout, Buffers] = {}

    def buffers(self, layout: Layout) -> Buffers:
        if layout not in self.views:
            if layout.hashed:
                nodes = self._view("rows", node_dtype(layout.g, layout.h, layout.state))
                # The hash table is at most two thirds full.
                self.sizes["slots"] = max(FIRST_SLOTS, 1 << (3 * len(nodes) // 2 + 1).bit_length())
                slots = self._view("slots", np.uint32)
            else:
                nodes = self._view("table", node_dtype(layout.g, layout.h, None))
                slots = np.empty(0, np.uint32)
            candidate, path = np.split(self._view("paths", layout.state), 2)
            self.views[layout] = Buffers(
                last_stamp=self.last_stamp,
                occupied=np.zeros(RING // WORD, np.int64),
                nodes=nodes,
                slots=slots,
                heap=self._view("heap", heap.ENTRY),
                arrays=self._view("arrays", item_dtype(layout.h)),
                candidate=candidate,
                path=path,
                solutions=self._view("solutions", solution_dtype(layout.g)),
            )
        return self.views[layout]

    def make_room(self, name: str) -> None:
        if name == "stamps":  # nothing is cleared between searches, until these run out
            self.last_stamp[0] = 0
            self._drop("table", "arrays")
        elif self.memory[name].nbytes * self.growth > MAX_BYTES:
            raise MemoryError(f"the search's {name} would pass {MAX_BYTES >> 30} GiB")
        else:
            self._scale(name, self.growth)

    def reserve(self, full: str, factor: float) -> None:
        """Enlarge all that a search can fill, at once. The system gives memory as it is used."""
        self.reserving = True
        sizes = {name: self.memory[name].nbytes for name in self.memory.keys() & UNBOUNDED}
        self.make_room(full)
        for name, size in sizes.items():
            self._scale(name, max(1, min(factor, MAX_BYTES / size / self.growth)))

    def _scale(self, name: str, factor: float) -> None:
        self.sizes[name] = int(self.sizes[name] * factor / 2) * 2
        self._drop(name, "slots")

    def _drop(self, *names: str) -> None:
        self.views.clear()
        for name in names:
            self.memory.pop(name, None)

    def _view(self, name: str, dtype: DTypeLike) -> np.ndarray:
        if name not in self.memory:
            words = (self.sizes[name] * np.dtype(dtype).itemsize + 7) // 8
            self.memory[name] = np.zeros(words, np.int64)
            if not self.reserving:  # written now, so that no timed search pays for page faults
                self.memory[name].fill(0)
        return self.memory[name].view(dtype)
