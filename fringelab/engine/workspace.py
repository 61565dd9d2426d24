"""The memory of a compiled search. The kernel allocates nothing: it asks for more, and reruns."""

from typing import Any, NamedTuple

import numpy as np

from fringelab.engine import heap
from fringelab.engine.arrays import item_dtype
from fringelab.engine.buckets import RING, WORD
from fringelab.engine.records import node_dtype
from fringelab.engine.table import FIRST_SLOTS

HEADS = 1 + RING  # rows that head the list and the buckets
MAX_BYTES = 2**32  # for any one buffer but a grid's or graph's own table
WORDS = {"heap": 3, "arrays": 2, "rows": 5, "path": 1}  # in each item of a buffer


class Memory(NamedTuple):
    nodes: np.ndarray
    slots: np.ndarray
    heap: np.ndarray
    arrays: np.ndarray
    path: np.ndarray
    state: np.ndarray


class Workspace:
    """For one search at a time. It is written to at once, so that the first search to be timed
    does not pay for the page faults."""

    def __init__(self, size: int | None) -> None:
        self.size = size
        room = 2**14 if size is None else min(4 * size + 16, 2**14 + size // 64)
        self.sizes = {"heap": room, "arrays": 2 * room, "path": room, "rows": HEADS + room}
        self.state = np.zeros(1 + RING // WORD, np.int64)  # the last stamp, then the bitmap
        self.buffers: dict[str, np.ndarray] = {}
        self.views: dict[Any, Memory] = {}

    def enlarge(self, name: str) -> None:
        # Where the nodes are many, memory matters more than the time that is lost in reruns.
        size = self.sizes[name] * (4 if self.size else 3) // (1 if self.size else 2)
        if 8 * WORDS[name] * size > MAX_BYTES:
            raise MemoryError(f"the search's {name} would pass {MAX_BYTES >> 30} GiB")
        self.sizes[name] = size
        self.views.clear()
        del self.buffers[name]
        if name == "rows":
            del self.buffers["slots"]

    def arrays(self, g: type, h: type, state: type, hashed: bool) -> Any:
        """The `Memory` for a search with these types."""
        if (key := (g, h, hashed)) not in self.views:
            own = {
                name: self._buffer(name, WORDS[name] * self.sizes[name])
                for name in WORDS
                if hashed or name != "rows"
            }
            nodes = own["rows"] if hashed else self._buffer("table", 4 * ((self.size or 0) + HEADS))
            # The hash table is at most two thirds full, and two slots make a word.
            slots = max(FIRST_SLOTS, 1 << (3 * self.sizes["rows"] // 2 + 1).bit_length()) // 2
            self.views[key] = Memory(
                nodes.view(node_dtype(g, h, state if hashed else None)),
                (self._buffer("slots", slots) if hashed else self.state[:0]).view(np.uint32),
                own["heap"].view(heap.ENTRY),
                own["arrays"].view(item_dtype(h)),
                own["path"].view(state),
                self.state,
            )
        return self.views[key]

    def new_stamps(self) -> None:
        """Nothing is cleared between searches, until the stamps that tell them apart run out."""
        for name in self.buffers.keys() & {"table", "arrays"}:
            self.buffers[name][:] = 0
        self.state[0] = 0

    def _buffer(self, name: str, words: int) -> Any:
        if name not in self.buffers:
            self.buffers[name] = np.full(words, 0, np.int64)
        return self.buffers[name]
