"""What lets one plain Python function run both interpreted and compiled.

Every use of numba's internals is in this folder.
"""

from numba.core.types import Type

from fringelab.compiled.failures import NotCompilable, warn_interpreted
from fringelab.compiled.forms import both_speeds, by_type, compiled_form, is_integer
from fringelab.compiled.intrinsics import (
    lowest_bit,
    nanoseconds,
    precedes,
    tick,
    with_item,
)
from fringelab.compiled.kernels import ENABLED, SOURCE_DIGEST, clock, entry_point, untimed
from fringelab.compiled.memory import MemoryGuard
from fringelab.compiled.nodes import node_at, node_properties, opaque
from fringelab.compiled.pipeline import compiled_methods
from fringelab.compiled.polling import poll, this_thread
from fringelab.compiled.records import borrowed, compiled_iterator
