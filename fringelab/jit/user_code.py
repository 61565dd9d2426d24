"""Reading a user's function: what it names, whether it has changed, and how to send it away."""

import dis
import functools
import importlib
import io
import linecache
from collections.abc import Collection, Hashable, Iterator
from contextlib import suppress
from numbers import Number
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from fringelab.errors import INSTALLED, OURS, traceback_at


class Wrapper:
    """Holds a user's function, and stands for it wherever compiled code names it."""

    __wrapped__: Any

    def __init__(self, function: Any, *settings: Any) -> None:
        functools.update_wrapper(self, function, updated=())  # type: ignore[arg-type]
        self.settings, self._import = settings, function.__globals__.get("__spec__")

    def __reduce__(self) -> Any:
        """By value, since a worker lacks what a cell defines, or has older code of that name."""
        return _load, (dumps((type(self), self.current(), *self.settings)),)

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
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # the function round it has yet to assign this one
            named[name] = cell.cell_contents
    named |= zip(code.co_varnames[: code.co_argcount][::-1], defaults[::-1], strict=False)
    return named | (function.__kwdefaults__ or {})


def check_names(function: Any) -> None:
    """Raise Python's NameError now for a global that the user's function, or a helper, lacks."""
    functions = [unwrapped(function)]
    for each in functions:  # it grows as helpers are found
        if not isinstance(each, FunctionType) or each.__code__.co_filename.startswith(INSTALLED):
            continue
        for name in _names(each.__code__, "LOAD_GLOBAL"):
            if name not in each.__globals__ and name not in each.__builtins__:
                _refuse_name(name, each)
        for value in variables_of(each).values():
            if isinstance(value, (FunctionType, Wrapper)) and unwrapped(value) not in functions:
                functions.append(unwrapped(value))


def _refuse_name(name: str, function: FunctionType) -> None:
    """Unless the code expects it to be missing, or has a `global` statement that will define it."""
    if "NameError" in _names(function.__code__, "LOAD_GLOBAL"):
        return
    for neighbour in (function, *map(unwrapped, function.__globals__.values())):
        if isinstance(neighbour, FunctionType):
            if name in _names(neighbour.__code__, "STORE_GLOBAL"):
                return
    for code, step in _instructions(function.__code__):
        if step.opname == "LOAD_GLOBAL" and step.argval == name and step.positions:
            line = step.positions.lineno or code.co_firstlineno
            error = NameError(f"name {name!r} is not defined", name=name)
            raise error.with_traceback(traceback_at(code.co_filename, line, code.co_name))


def _instructions(code: CodeType) -> Iterator[tuple[CodeType, dis.Instruction]]:
    """Its own, and those of the functions and comprehensions inside it."""
    for step in dis.get_instructions(code):
        yield code, step
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


@functools.lru_cache(maxsize=4096)
def _names(code: CodeType, *operations: str) -> tuple[str, ...]:
    steps = (step for _, step in _instructions(code) if step.opname in operations)
    return tuple(dict.fromkeys(step.argval for step in steps))


def snapshot(value: Any, without: Collection[str] = ()) -> Hashable:
    """All that compiling a function freezes: its code, and the values that it names, as of now.

    It leaves out the function's own variables in `without`. This runs before every search.
    """
    return _frozen(value, (), (), without)


def _frozen(
    value: Any, attributes: tuple[str, ...], within: tuple[Any, ...], without: Collection[str] = ()
) -> Hashable:
    """Of a library, only the `attributes` that the code names count."""
    value = unwrapped(value)
    if isinstance(value, FunctionType):
        code = value.__code__
        if value in within:
            return within.index(value)
        if code.co_filename.startswith(INSTALLED) and not value.__closure__:
            return value
        attributes, within = _names(code, "LOAD_ATTR", "LOAD_METHOD"), (*within, value)
        read = [each for name, each in variables_of(value).items() if name not in without]
        return code, *(_frozen(each, attributes, within) for each in read)
    if isinstance(value, ModuleType) and value not in within:
        own = _constants(value).values() if _is_users(value) else map(vars(value).get, attributes)
        return value, _frozen(tuple(own), attributes, (*within, value))
    if isinstance(value, tuple):
        return type(value), *(_frozen(item, attributes, within) for item in value)
    if isinstance(value, np.ndarray):
        # numba copies a small, dense array into the code, but reads any other where it lies.
        copied = value.nbytes <= 10**6 and value.flags.forc
        held = value.tobytes() if copied else value.ctypes.data
        return value.shape, value.dtype, value.strides, held
    return type(value), value if isinstance(value, Hashable) else None  # no list or dict compiles
