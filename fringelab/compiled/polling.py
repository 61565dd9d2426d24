"""What a long search does now and then, so that it can be stopped."""

import threading
from collections.abc import Callable

from fringelab import progress

POLL_NANOSECONDS = 20_000_000  # between two polls of compiled code


class _ThreadState(threading.local):
    on_poll: Callable[[], None] | None = None
    compiling = 0.0  # the seconds spent waiting for the compiler


this_thread = _ThreadState()


def poll() -> None:
    """Give Ctrl-C its chance. Signals reach the main thread alone, so a worker sets a hook."""
    progress.poll()
    if this_thread.on_poll:
        this_thread.on_poll()
