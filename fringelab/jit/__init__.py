"""What lets one plain Python function run both interpreted and compiled.

Every use of numba's internals is in this folder.
"""

from numba.core.types import Type

from fringelab.jit.failures import NotCompilable, warn_interpreted
from fringelab.jit.forms import both_speeds, by_type, compiled_form, is_integer
from fringelab.jit.intrinsics import (
    lowest_bit,
    nanoseconds,
    precedes,
    tick,
    with_item,
)
from fringelab.jit.kernels import ENABLED, SOURCE_DIGEST, clock, entry_point, untimed
from fringelab.jit.memory import MemoryGuard
from fringelab.jit.nodes import node_at, node_properties, opaque
from fringelab.jit.pipeline import compiled_methods
from fringelab.jit.polling import poll, this_thread
from fringelab.jit.records import borrowed, compiled_iterator
