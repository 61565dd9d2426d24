"""What a value is made of, and what its code reads: one step of a walk through a user's code."""

import functools
import hashlib
import marshal
import pickle
import re
import sys
import types
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import is_dataclass
from typing import NamedTuple, TypeAlias

import networkx as nx
import numpy as np

from fringelab.compiled.user_code import variables_of
from fringelab.compiled.writes import Place, place_of
from fringelab.core.marks import Wrapper
from fringelab.errors import is_users

FEW_ITEMS = 32

Variables: TypeAlias = Mapping[str, tuple[object, Place]]  # by name, the value and its place


class Contents(NamedTuple):
    """The parts that make a value what it is, and the variables that it holds or reads."""

    fixed: list[object]
    variables: Variables = types.MappingProxyType({})


def contents_of(value: object) -> Contents:
    match value:
        case np.ndarray() if not value.dtype.hasobject:
            return Contents([str(value.dtype), value.shape, digest(value.tobytes())])
        case tuple() | list() | set() | frozenset() | Mapping():
            return Contents(_members(value))
        case nx.Graph():
            plain = [value.graph, list(value.nodes(data=True)), list(value.adjacency())]
            return Contents([_plain_digest(plain) or plain])
        case functools.partial():
            return Contents([value.func, value.args], attributes_of(value.keywords, value))
        case types.MethodType():
            return Contents([value.__func__, value.__self__])
        case types.BuiltinMethodType():
            return Contents([value.__name__, value.__self__])
        case Wrapper():
            return Contents([value.current(), value.settings])
        case property():
            return Contents([value.fget])
        case functools.cached_property():
            return Contents([value.func])
        case types.CodeType():
            return Contents([value.co_code, value.co_names, *value.co_consts])
        case types.FunctionType():
            return _function_contents(value)
        case types.ModuleType() if is_library(value.__name__):
            return Contents([value.__name__])
        case type() if is_library(value.__module__) and "<locals>" not in value.__qualname__:
            return Contents([value.__module__, value.__qualname__])
        case types.ModuleType() | type():
            members = {name: item for name, item in vars(value).items() if _matters(name, item)}
            return Contents([getattr(value, "__bases__", None)], attributes_of(members, value))
        case np.random.Generator():
            seed = value.bit_generator.seed_seq
            return Contents([getattr(seed, "entropy", None), getattr(seed, "spawn_key", None)])
    return _object_contents(value)


def _members(container: Collection[object]) -> list[object]:
    if len(container) > FEW_ITEMS and (plain := _plain_digest(container)):
        return [plain]
    if isinstance(container, set | frozenset):
        return sorted(container, key=_sort_key)
    return list(container.items() if isinstance(container, Mapping) else container)


def _sort_key(member: object) -> str:
    """For an order that does not depend on the process."""
    return _plain_digest(member) or re.sub(r" at 0x\w+", "", repr(member))


def _function_contents(function: types.FunctionType) -> Contents:
    home = function.__globals__.get("__name__")  # a decorator can give it another `__module__`
    installed = is_library(home) and vars(sys.modules[str(home)]) is function.__globals__
    if installed and is_library(function.__module__) and "<locals>" not in function.__qualname__:
        return Contents([function.__module__, function.__qualname__])
    read = {n: (item, place_of(function, n)) for n, item in variables_of(function).items()}
    own = {f".{name}": (item, (id(function), name)) for name, item in vars(function).items()}
    return Contents([function.__code__], read | own)


def _object_contents(value: object) -> Contents:
    kind = type(value)
    if kind.__module__.split(".")[0] == "fringelab" and hasattr(value, "__dict__"):
        return Contents([kind, *_settings_of(value).items()])
    if not is_library(kind.__module__) or is_dataclass(value):
        state: object = object.__getstate__(value)  # a pair if the class has slots
        attributes: dict[str, object] = {}
        for part in state if isinstance(state, tuple) else [state]:
            attributes.update(part if isinstance(part, dict) else {})
        return Contents([kind], attributes_of(attributes, value))
    if hasattr(value, "__wrapped__"):  # as by functools.cache
        return Contents([value.__wrapped__])
    if not isinstance(value, Iterator):  # which is used up as it is read, like a counter
        with suppress(Exception):  # a lock, say, or an open file
            return Contents([digest(pickle.dumps(value, 5))])
    return Contents([kind])


def attributes_of(items: Mapping[str, object], owner: object) -> Variables:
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


def _matters(name: str, member: object) -> bool:
    is_method = isinstance(member, types.FunctionType) and name != "__annotate_func__"
    return is_method or not name.startswith(("__", "_abc_"))


def _plain_digest(value: object) -> str | None:
    """A quick hash of built-in containers of numbers and text. None if it holds anything else."""
    try:
        return digest(marshal.dumps(value, 2))  # type: ignore[arg-type]
    except ValueError:
        return None


def digest(content: str | bytes) -> str:
    if isinstance(content, str):
        content = content.encode(errors="backslashreplace")
    return hashlib.sha256(content).hexdigest()[:16]


def is_library(module: str | None) -> bool:
    """Is it installed code, which a name identifies, as against the user's own?"""
    if module is None or module == "__main__" or module not in sys.modules:
        return False
    file = getattr(sys.modules[module], "__file__", None)
    return not file or not is_users(file)
