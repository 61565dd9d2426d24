"""Keeping Python's garbage collector out of the way."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

MANY_OBJECTS = 5_000_000


@contextmanager
def collections_deferred() -> Iterator[None]:
    """A full collection walks the whole process, and takes as long as hundreds of short searches.

    It is not turned off, so that code which makes garbage without end cannot fill the memory.
    """
    usual = gc.get_threshold()
    if first := 0 < usual[0] < MANY_OBJECTS:  # or another thread has done it, and will undo it
        gc.set_threshold(MANY_OBJECTS)
    try:
        yield
    finally:
        if first:
            gc.set_threshold(*usual)
