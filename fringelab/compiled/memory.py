"""Stopping a search that grows without end, before the machine runs out of memory."""

import ctypes
import threading
import time

import psutil

MAX_GROWTH = min(4 * 2**30, psutil.virtual_memory().total // 3)  # bytes
SECONDS_BETWEEN_LOOKS = 0.05


class GrowthError(MemoryError):
    def __str__(self) -> str:
        return f"the search needs more than {MAX_GROWTH / 2**30:.2g} GiB of memory"


class MemoryGuard:
    """The code in ``with MemoryGuard():`` gets a MemoryError once the process has grown by
    `MAX_GROWTH`. A thread looks for that, since a loop need not call anything of ours."""

    def __enter__(self) -> None:
        global _watcher
        self.thread = threading.get_ident()
        self.first_size = 0  # at the first look, so that a short search pays for none
        _guards.add(self)
        if _watcher is None or not _watcher.is_alive():  # a fork leaves it dead
            _watcher = threading.Thread(target=_watch, name="fringelab memory", daemon=True)
            _watcher.start()

    def __exit__(self, *error: object) -> None:
        _guards.discard(self)


_guards: set[MemoryGuard] = set()
_watcher: threading.Thread | None = None


def _watch() -> None:
    global _watcher
    process = psutil.Process()
    while True:
        time.sleep(SECONDS_BETWEEN_LOOKS)
        if not _guards:
            _watcher = None
            if not _guards:  # or one began just now, and counts on this thread
                return
        size = process.memory_info().rss
        for guard in _guards.copy():
            guard.first_size = guard.first_size or size
            if size - guard.first_size > MAX_GROWTH and guard in _guards:
                # Python raises it at its next instruction, and compiled code at its next poll.
                thread, error = ctypes.c_ulong(guard.thread), ctypes.py_object(GrowthError)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, error)
