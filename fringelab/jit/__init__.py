"""What lets one plain Python function run both interpreted and compiled.

Every use of numba's internals is in this folder.
"""

from fringelab.jit.forms import (
    ENABLED,
    both_speeds,
    compiled_form,
    compiled_methods,
    is_integer,
)
from fringelab.jit.intrinsics import lowest_bit, nanoseconds, poll, this_thread, tick
from fringelab.jit.kernels import SOURCE_DIGEST, entry_point, seconds_compiling

__all__ = [
    "ENABLED",
    "SOURCE_DIGEST",
    "both_speeds",
    "compiled_form",
    "compiled_methods",
    "entry_point",
    "is_integer",
    "lowest_bit",
    "nanoseconds",
    "poll",
    "seconds_compiling",
    "this_thread",
    "tick",
]
