"""What a long search does now and then: hear Ctrl-C, run a hook, and watch its memory."""

import threading
import time
from collections.abc import Callable

import psutil

POLL_NANOSECONDS = 20_000_000  # between two polls of compiled code, or two looks at the memory
MAX_GROWTH = min(4 * 2**30, psutil.virtual_memory().total // 3)  # bytes


class MemoryGuard:
    """Inside ``with MemoryGuard():``, `poll` raises MemoryError once the process has grown by
    `MAX_GROWTH`. It first looks at the memory after 20 ms, so a short search pays nothing."""

    def __enter__(self) -> None:
        self.outer, this_thread.guard = this_thread.guard, self
        self.looked = time.perf_counter_ns()
        self.first_size = 0

    def __exit__(self, *error: object) -> None:
        this_thread.guard = self.outer

    def check(self) -> None:
        now = time.perf_counter_ns()
        if now - self.looked < POLL_NANOSECONDS:
            return
        self.looked = now
        size = psutil.Process().memory_info().rss
        self.first_size = self.first_size or size
        if size - self.first_size > MAX_GROWTH:
            raise MemoryError(f"the search has grown by more than {MAX_GROWTH / 2**30:.2g} GiB")


class _ThreadState(threading.local):
    on_poll: Callable[[], None] | None = None
    guard: MemoryGuard | None = None
    compiling = 0.0  # the seconds spent waiting for the compiler


this_thread = _ThreadState()


def poll() -> None:
    """Give Ctrl-C its chance. Signals reach the main thread alone, so a worker sets a hook."""
    if this_thread.on_poll:
        this_thread.on_poll()
    if this_thread.guard:
        this_thread.guard.check()
