"""Reading a user's function: what it names, whether it has changed, and how to send it away."""

import dis
import functools
import importlib
import io
import linecache
import os
import site
import sysconfig
from collections.abc import Hashable
from numbers import Number
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from fringelab.jit.kernels import PACKAGE

OURS = f"{PACKAGE}{os.sep}"
INSTALLED = OURS, sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages()


class Wrapper:
    """Holds a user's function, and stands for it wherever compiled code names it."""

    __wrapped__: Any

    def __init__(self, function: Any, *settings: Any) -> None:
        functools.update_wrapper(self, function, updated=())  # type: ignore[arg-type]
        self._settings, self._import = settings, function.__globals__.get("__spec__")

    def __reduce__(self) -> Any:
        """By value, since a worker lacks what a cell defines, or has older code of that name."""
        return _load, (dumps((type(self), self.current(), *self._settings)),)

    def current(self) -> Any:
        """The function. IPython's autoreload updates one imported by name, but no wrapper."""
        module = self.__wrapped__.__globals__
        if module.get("__spec__") is not self._import:
            newer = module.get(self.__wrapped__.__qualname__)
            if type(newer) is type(self):
                vars(self).update(vars(newer))
        return self.__wrapped__


def _load(pickled: bytes) -> Wrapper:
    kind, *arguments = cloudpickle.loads(pickled)
    return kind(*arguments)


def dumps(value: Any) -> bytes:
    """Pickle it with the user's functions and modules as they are here and now. A worker that
    imported them would have its own variables, and perhaps older code."""
    _ByValue(file := io.BytesIO()).dump(value)
    return file.getvalue()


class _ByValue(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, FunctionType) and not value.__code__.co_filename.startswith(INSTALLED):
            return self._dynamic_function_reduce(value)
        if isinstance(value, ModuleType) and _is_users(value):
            return _copy_of_module, (value.__name__,), _constants(value)
        return super().reducer_override(value)


def _copy_of_module(name: str) -> ModuleType:
    vars(copy := ModuleType(name)).update(vars(importlib.import_module(name)))
    return copy


def _is_users(module: ModuleType) -> bool:
    return not (vars(module).get("__file__") or OURS).startswith(INSTALLED)


def _constants(module: ModuleType) -> dict[str, Any]:
    """Those of its variables that compiled code can read."""
    kinds = Number | str | tuple | np.ndarray | np.generic | FunctionType | ModuleType | Wrapper
    return {name: item for name, item in vars(module).items() if isinstance(item, kinds)}


def unwrapped(value: Any) -> Any:
    return value.current() if isinstance(value, Wrapper) else value


def is_ours(code: CodeType) -> bool:
    """Is it the package's own code, which cannot change without a change in `SOURCE_DIGEST`?"""
    return code.co_filename.startswith(OURS)


def source_line(file: str, number: int) -> str:
    return f"  line {number}: {linecache.getline(file, number).strip()}"


def variables_of(function: FunctionType) -> dict[str, Any]:
    """The globals that it names, those of the functions round it, and its defaults."""
    code, defaults = function.__code__, function.__defaults__ or ()
    named = {n: function.__globals__.get(n) for n in _names(code, "LOAD_GLOBAL", "LOAD_NAME")}
    cells = (cell.cell_contents for cell in function.__closure__ or ())
    named |= zip(code.co_freevars, cells, strict=True)
    named |= zip(code.co_varnames[: code.co_argcount][::-1], defaults[::-1], strict=False)
    return named | (function.__kwdefaults__ or {})


@functools.cache
def _names(code: CodeType, *operations: str) -> tuple[str, ...]:
    own = tuple(step.argval for step in dis.get_instructions(code) if step.opname in operations)
    return sum((_names(c, *operations) for c in code.co_consts if isinstance(c, CodeType)), own)


def snapshot(value: Any, names: tuple[str, ...] = (), within: tuple[Any, ...] = ()) -> Any:
    """All that compiling a function freezes: its code, and the values that it names, as of now.

    Of a library, only the attributes in `names` count. This runs before every search.
    """
    value = unwrapped(value)
    if isinstance(value, FunctionType):
        code = value.__code__
        if value in within or (code.co_filename.startswith(INSTALLED) and not value.__closure__):
            return value
        names, inner = _names(code, "LOAD_ATTR", "LOAD_METHOD"), (*within, value)
        return code, *(snapshot(each, names, inner) for each in variables_of(value).values())
    if isinstance(value, ModuleType) and value not in within:
        read = _constants(value).values() if _is_users(value) else map(vars(value).get, names)
        return value, snapshot(tuple(read), names, (*within, value))
    if isinstance(value, tuple):
        return type(value), *(snapshot(item, names, within) for item in value)
    if isinstance(value, np.ndarray):
        # numba copies a small, dense array into the code, but reads any other where it lies.
        copied = value.nbytes <= 10**6 and value.flags.forc
        held = value.tobytes() if copied else value.ctypes.data
        return value.shape, value.dtype, value.strides, held
    return type(value), value if isinstance(value, Hashable) else None  # no list or dict compiles
