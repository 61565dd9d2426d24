"""Hashes of a value with the user's code in it, and all that this code reads.

They are the same in any process, so they tell things apart in tables and in saved work.
"""

import functools
import hashlib
import marshal
import pickle
import random
import sys
import types
from collections.abc import Iterator, Mapping, Sized
from contextlib import suppress
from dataclasses import is_dataclass
from typing import NamedTuple

import networkx as nx
import numpy as np

from fringelab.errors import is_users
from fringelab.jit.user_code import Wrapper, variables_of
from fringelab.jit.writes import ANY_ITEM, CONTAINERS, Accesses, Place, place_of

FEW_ITEMS = 32


class Variable(NamedTuple):
    """The hash of a variable's value, and whether the code that reads it also writes to it."""

    digest: str
    written: bool


def identity(thing: object, data: bool = True) -> str:
    """Sixteen hex digits for a thing's code and settings, but not for its memos and counters.

    Without `data`, the arrays, lists, dicts, sets, graphs and spaces that it reads do not count.

    >>> settings = {"weight": 2, "calls": 0}
    >>> def h(node, target):
    ...     settings["calls"] += 1
    ...     return settings["weight"] * abs(target - node)
    >>> before = identity(h)
    >>> h(0, 3), identity(h) == before
    (6, True)
    >>> settings["weight"] = 3
    >>> identity(h) == before
    False
    """
    return _Walk(data=data).digest(thing)


def code_and_variables(thing: object) -> tuple[str, dict[str, Variable]]:
    """A hash of all but the variables that a thing's code reads, and each of those by its path."""
    variables: dict[str, Variable] = {}
    return _Walk(variables=variables).digest(thing), variables


def has_user_code(thing: object) -> bool:
    """Does it hold or name any function of the user's?"""
    walk = _Walk()
    walk.digest(thing)
    return walk.met_user_code


class _Contents(NamedTuple):
    """The parts that make a value what it is, and the variables that it holds or reads."""

    fixed: list[object]
    variables: Mapping[str, tuple[object, Place]] = {}


class _Walk:
    def __init__(self, data: bool = True, variables: dict[str, Variable] | None = None) -> None:
        self.data, self.variables = data, variables
        self.accesses, self.met_user_code = Accesses(), False
        self.within: list[object] = []  # the values that hold the present one

    def digest(self, value: object, path: str = "", is_read: bool = False) -> str:
        """With `is_read`, the value is no part of the thing itself, but its code reads it."""
        if value is None or isinstance(value, int | float | str | bytes):
            return _hash(repr(value))
        for depth, outer in enumerate(reversed(self.within)):
            if outer is value:  # as in a function that calls itself
                return f"up {depth}"
        if callable(value) and not is_read:
            self.accesses.call(value, (), {})
        if isinstance(value, types.CodeType) and is_users(value.co_filename):
            self.met_user_code = True
        self.within.append(value)
        contents = self._contents(value, is_read)
        parts = [type(value).__name__]
        for index, item in enumerate(contents.fixed):
            parts.append(self.digest(item, f"{path}{index}/", is_read))
        for name, (item, place) in contents.variables.items():
            parts += self._variable(name, item, place, path)
        self.within.pop()
        return _hash(" ".join(parts))

    def _variable(self, name: str, value: object, place: Place, path: str) -> list[str]:
        """What a variable adds to the hash of its owner."""
        written = place in self.accesses.written
        if self.variables is None:
            return [] if written else [name, self.digest(value, is_read=True)]
        variables = self.variables
        if isinstance(value, _Whole):
            self.variables = None  # or each object in a long list would add its attributes
        variables[path + name] = Variable(self.digest(value, f"{path}{name}/", True), written)
        self.variables = variables
        return []

    def _contents(self, value: object, is_read: bool) -> _Contents:
        if is_read and isinstance(value, CONTAINERS):
            return self._items(value)
        if not self.data and _is_data(value):
            return _Contents([])
        if self.variables is None and isinstance(value, random.Random | np.random.RandomState):
            return _Contents([_first_state(value)])
        return _contents(value)

    def _items(self, container: object) -> _Contents:
        """Each item that the code names is a variable, as a dict may hold settings and a counter.
        The rest are one variable."""
        keys = set(self.accesses.named_keys.get(id(container), ()))
        named: dict[object, object] = {}
        rest = container
        if isinstance(container, dict):
            if self.variables is not None and len(container) <= FEW_ITEMS:
                keys |= {key for key in list(container) if type(key) is str}
            named = {key: container[key] for key in sorted(keys, key=repr) if key in container}
            rest = {key: item for key, item in list(container.items()) if key not in named}
        elif isinstance(container, list) and keys:
            named = {index: item for index, item in enumerate(container) if index in keys}
            rest = [item for index, item in enumerate(container) if index not in keys]
        variables = {f"[{key!r}]": (item, (id(container), key)) for key, item in named.items()}
        if self.data:
            variables["[...]"] = _Whole(rest), (id(container), ANY_ITEM)
        return _Contents([], variables)


class _Whole(NamedTuple):
    """A container that is hashed in one piece."""

    container: object


def _contents(value: object) -> _Contents:
    match value:
        case _Whole():
            return _contents(value.container)
        case np.ndarray() if not value.dtype.hasobject:
            return _Contents([str(value.dtype), value.shape, _hash(value.tobytes())])
        case tuple() | list() | set() | frozenset() | Mapping():
            return _Contents(_members(value))
        case nx.Graph():
            plain = [value.graph, list(value.nodes(data=True)), list(value.adjacency())]
            return _Contents([_hash_of_plain(plain) or identity(plain)])
        case functools.partial():
            return _Contents([value.func, value.args], _attributes(value.keywords, value))
        case types.MethodType():
            return _Contents([value.__func__, value.__self__])
        case types.BuiltinMethodType():
            return _Contents([value.__name__, value.__self__])
        case Wrapper():
            return _Contents([value.current(), value.settings])
        case property():
            return _Contents([value.fget])
        case functools.cached_property():
            return _Contents([value.func])
        case types.CodeType():
            return _Contents([value.co_code, value.co_names, *value.co_consts])
        case types.FunctionType():
            return _function_contents(value)
        case types.ModuleType() if _is_library(value.__name__):
            return _Contents([value.__name__])
        case type() if _is_library(value.__module__) and "<locals>" not in value.__qualname__:
            return _Contents([value.__module__, value.__qualname__])
        case types.ModuleType() | type():
            members = {name: item for name, item in vars(value).items() if _matters(name, item)}
            return _Contents([getattr(value, "__bases__", None)], _attributes(members, value))
        case np.random.Generator():
            seed = value.bit_generator.seed_seq
            return _Contents([getattr(seed, "entropy", None), getattr(seed, "spawn_key", None)])
    return _object_contents(value)


def _members(container: Sized) -> list[object]:
    if len(container) > FEW_ITEMS and (digest := _hash_of_plain(container)):
        return [digest]
    if isinstance(container, set | frozenset):
        return [*sorted(map(identity, container))]
    return list(container.items() if isinstance(container, Mapping) else container)  # type: ignore[call-overload]


def _function_contents(function: types.FunctionType) -> _Contents:
    home = function.__globals__.get("__name__")  # a decorator can give it another `__module__`
    installed = _is_library(home) and vars(sys.modules[str(home)]) is function.__globals__
    if installed and _is_library(function.__module__) and "<locals>" not in function.__qualname__:
        return _Contents([function.__module__, function.__qualname__])
    read = {n: (item, place_of(function, n)) for n, item in variables_of(function).items()}
    own = {f".{name}": (item, (id(function), name)) for name, item in vars(function).items()}
    return _Contents([function.__code__], read | own)


def _object_contents(value: object) -> _Contents:
    kind = type(value)
    if kind.__module__.split(".")[0] == "fringelab" and hasattr(value, "__dict__"):
        return _Contents([kind, *_settings_of(value).items()])
    if not _is_library(kind.__module__) or is_dataclass(value):
        state: object = object.__getstate__(value)  # a pair if the class has slots
        attributes: dict[str, object] = {}
        for part in state if isinstance(state, tuple) else [state]:
            attributes.update(part if isinstance(part, dict) else {})
        return _Contents([kind], _attributes(attributes, value))
    if hasattr(value, "__wrapped__"):  # as by functools.cache
        return _Contents([value.__wrapped__])
    if not isinstance(value, Iterator):  # which is used up as it is read, like a counter
        with suppress(pickle.PicklingError, TypeError, AttributeError):  # a lock or a file
            return _Contents([_hash(pickle.dumps(value, 5))])
    return _Contents([kind])


def _attributes(items: Mapping[str, object], owner: object) -> dict[str, tuple[object, Place]]:
    return {name: (items[name], (id(owner), name)) for name in sorted(items)}


def _settings_of(own: object) -> dict[str, object]:
    """The attributes of one of fringelab's objects, without its caches and its timings."""
    state = own.__getstate__()
    settings = {}
    for name, value in sorted((state if isinstance(state, dict) else vars(own)).items()):
        is_cache = isinstance(getattr(type(own), name, None), functools.cached_property)
        is_private = name.startswith("_") and not isinstance(value, types.FunctionType)
        if name == "_labels" or not (is_cache or is_private or name.endswith("seconds")):
            settings[name] = value
    return settings


def _is_data(value: object) -> bool:
    is_space = type(value).__module__.startswith("fringelab.spaces")
    return is_space or (isinstance(value, Sized) and not isinstance(value, tuple))


def _matters(name: str, member: object) -> bool:
    return isinstance(member, types.FunctionType) or not name.startswith(("__", "_abc_"))


@functools.lru_cache(maxsize=256)
def _first_state(generator: object) -> str:
    """These random generators forget their seed, so the state in which we first met one stands."""
    return _hash(pickle.dumps(generator, 5))


def _hash_of_plain(value: object) -> str | None:
    """A quick hash of built-in containers of numbers and text. None if it holds anything else."""
    try:
        return _hash(marshal.dumps(value, 2))  # type: ignore[arg-type]
    except ValueError:
        return None


def _hash(content: str | bytes) -> str:
    if isinstance(content, str):
        content = content.encode(errors="backslashreplace")
    return hashlib.sha256(content).hexdigest()[:16]


def _is_library(module: str | None) -> bool:
    """Is it installed code, which a name identifies, as against the user's own?"""
    if module is None or module == "__main__" or module not in sys.modules:
        return False
    file = getattr(sys.modules[module], "__file__", None)
    return not file or not is_users(file)
