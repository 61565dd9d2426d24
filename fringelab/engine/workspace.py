"""The memory of a compiled search. The kernel allocates nothing: it asks for more, and reruns."""

from typing import Any

import numpy as np

from fringelab.engine import heap
from fringelab.engine.arrays import item_dtype
from fringelab.engine.buckets import RING, WORD
from fringelab.engine.records import node_dtype
from fringelab.engine.table import FIRST_SLOTS

HEADS = 1 + RING  # rows that head the list and the buckets
MAX_BYTES = 2**32  # for any buffer that grows


class Workspace:
    """For one search at a time, on a space with `size` node numbers, or None if it has too many."""

    def __init__(self, size: int | None) -> None:
        room = 2**14 if size is None else min(4 * size + 16, 2**14 + size // 64)
        # Where the nodes are many, memory matters more than the time that is lost in reruns.
        self.growth = 4 if size else 1.5
        self.sizes = {"heap": room, "arrays": 2 * room, "path": room, "rows": HEADS + room}
        self.sizes["table"] = (size or 0) + HEADS
        self.state = np.zeros(1 + RING // WORD, np.int64)  # the last stamp, then the bitmap
        self.buffers: dict[str, np.ndarray] = {}
        self.views: dict[Any, tuple[np.ndarray, ...]] = {}

    def arrays(self, g: type, h: type, state: type, hashed: bool) -> tuple[np.ndarray, ...]:
        """The nodes, slots, heap, arrays and path, for a search with these types."""
        if (key := (g, h, hashed)) not in self.views:
            # The hash table is at most two thirds full.
            slots = max(FIRST_SLOTS, 1 << (3 * self.sizes["rows"] // 2 + 1).bit_length())
            self.views[key] = (
                self._view("rows" if hashed else "table", node_dtype(g, h, hashed and state)),
                self._view("slots", np.uint32, slots) if hashed else np.empty(0, np.uint32),
                self._view("heap", heap.ENTRY),
                self._view("arrays", item_dtype(h)),
                self._view("path", state),
            )
        return self.views[key]

    def make_room(self, name: str) -> None:
        if name == "stamps":  # nothing is cleared between searches, until these run out
            self.state[0], spent = 0, {"table", "arrays"}
        elif self.buffers[name].nbytes * self.growth > MAX_BYTES:
            raise MemoryError(f"the search's {name} would pass {MAX_BYTES >> 30} GiB")
        else:
            self.sizes[name], spent = int(self.sizes[name] * self.growth), {name, "slots"}
        self.views, self.buffers = {}, {n: b for n, b in self.buffers.items() if n not in spent}

    def _view(self, name: str, dtype: Any, size: int = 0) -> np.ndarray:
        if name not in self.buffers:  # written now, so that no timed search pays for page faults
            words = ((size or self.sizes[name]) * np.dtype(dtype).itemsize + 7) // 8
            self.buffers[name] = np.full(words, 0, np.int64)
        return self.buffers[name].view(dtype)
