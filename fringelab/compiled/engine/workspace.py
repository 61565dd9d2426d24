"""The memory of a compiled search. The kernel allocates nothing: it asks for more, and reruns."""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from fringelab.compiled.steps import heap
from fringelab.compiled.steps.arrays import item_dtype
from fringelab.compiled.steps.table import FIRST_SLOTS
from fringelab.core.buckets import RING, WORD
from fringelab.core.memory import GrowthError

HEADS = 1 + RING  # rows that head the list and the buckets
LEAST_GROWTH = 1.125  # less would not be worth beginning a search again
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


def node_dtype(g: type, h: type, state: type | None) -> np.dtype:
    """A `Node` in 32 bytes, and 8 more where a row's number does not say its state."""
    layout: dict[str, tuple[type, int]] = {  # each field's type and offset
        "g": (g, 0),
        "h": (h, 8),
        "_next": (np.uint32, 16),
        "_ticket": (np.uint32, 16),
        "_edges": (np.uint32, 16),
        "_prev": (np.uint32, 20),
        "_iteration": (np.uint32, 20),
        "_parent": (np.uint32, 24),
        "_stamp": (np.uint16, 28),
        "_place": (np.uint8, 30),
        "expanded": (np.bool_, 31),
    }
    if state:
        layout["_state"] = state, 32
    return np.dtype(layout, align=True)  # type: ignore[call-overload]


def solution_dtype(cost: type) -> np.dtype:
    return np.dtype([("expanded", "i8"), ("nanoseconds", "i8"), ("cost", cost)], align=True)


class Workspace:
    """For one search at a time, on a space with `size` node numbers, or None if it has too many."""

    def __init__(self, size: int | None, max_bytes: int, calls_python: bool) -> None:
        self.max_bytes = max_bytes
        # To begin again is slow with a Python heuristic, which may also be counting its calls.
        room = min(2**20 if calls_python else 2**14, 16 + self.max_bytes // 256)
        if size is not None:
            room = min(4 * size + 16, room + size // 64)
        # Where the nodes are many, memory matters more than the time that is lost in reruns.
        self.growth = 4 if size or calls_python else 1.5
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
            return
        # What is only reserved takes no memory yet, and there the `MemoryGuard` keeps watch.
        others = () if self.reserving else self.memory.keys() - {name, "table"}
        spare = self.max_bytes - sum(self.memory[other].nbytes for other in others)
        factor = min(self.growth, spare / self.memory[name].nbytes)
        if factor < LEAST_GROWTH:
            raise GrowthError
        self._scale(name, factor)

    def reserve(self, full: str, factor: float) -> None:
        """Enlarge all that a search can fill, at once. The system gives memory as it is used."""
        self.reserving = True
        sizes = {name: self.memory[name].nbytes for name in self.memory.keys() & UNBOUNDED}
        self.make_room(full)
        for name, size in sizes.items():
            self._scale(name, max(1, min(factor, self.max_bytes / size / self.growth)))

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
