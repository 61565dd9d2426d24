"""Everything that compiles: the compiler in these files, the kit's `steps`, and the `engine`.

Every use of numba's internals is in this folder.
"""

from numba.core.types import Type

from fringelab.compiled.failures import NotCompilable, warn_interpreted
from fringelab.compiled.forms import by_type, compiled_form, inlined, is_integer
from fringelab.compiled.intrinsics import lowest_bit, nanoseconds, precedes, tick, with_item
from fringelab.compiled.kernels import ENABLED, SOURCE_DIGEST, entry_point, untimed
from fringelab.compiled.nodes import node_at
from fringelab.compiled.pipeline import compiled_methods
from fringelab.compiled.records import borrowed, compiled_iterator
