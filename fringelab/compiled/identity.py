"""A hash of a value with the user's code in it, and all that this code reads.

It is the same in any process, so it tells things apart in tables and in saved work.
"""

import functools
import pickle
import random
from collections import deque
from collections.abc import Sized
from types import CodeType, ModuleType

import numpy as np

from fringelab.compiled.contents import Contents, Variables, contents_of, digest
from fringelab.compiled.user_code import words_of
from fringelab.compiled.writes import ANY_ITEM, CONTAINERS, Accesses
from fringelab.errors import is_users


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
    return digest("\0".join(_Walk(thing, data).text))


def has_user_code(thing: object) -> bool:
    """Does it hold or name any function of the user's?"""
    return _Walk(thing, data=True).met_user_code


class _Walk:
    """Goes breadth first through all that a thing holds or reads, and describes each value once.

    It leaves out the variables that the code writes to, and a module's members that it never names.
    """

    def __init__(self, thing: object, data: bool) -> None:
        self.data, self.accesses, self.met_user_code = data, Accesses(), False
        self.text: list[str] = []
        self.seen: dict[int, tuple[str, object]] = {}  # where it was described, and the value
        self.words: set[str] = set()
        self.members: list[Variables] = []  # of modules, that no code has yet named
        # Each value, and whether it is no part of the thing itself, but read by its code.
        self.waiting = deque([(thing, False)])
        while self.waiting or self._add_named_members():
            self._describe(*self.waiting.popleft())

    def _describe(self, value: object, is_read: bool) -> None:
        if value is None or isinstance(value, int | float | str | bytes):
            self.text.append(hex(value) if type(value) is int else repr(value))
            return
        if id(value) in self.seen:
            self.text.append(self.seen[id(value)][0])
            return
        # Whether two equal constants are one object is up to the interpreter.
        if not isinstance(value, tuple | frozenset | CodeType | np.generic):
            self.seen[id(value)] = f"as at {len(self.text)}", value
        if isinstance(value, CodeType) and is_users(value.co_filename):
            self.met_user_code = True
            self.words.update(words_of(value))
        if callable(value) and not is_read:
            self.accesses.call(value, (), {})
        fixed, variables = self._contents(value)
        self.text.append(f"{type(value).__name__} {len(fixed)}")
        self.waiting.extend((item, is_read) for item in fixed)
        if isinstance(value, ModuleType):
            self.members.append(variables)
        else:
            self._add_variables(variables)

    def _add_variables(self, variables: Variables) -> None:
        for name, (value, place) in variables.items():
            if place not in self.accesses.written:
                self.text.append(name)
                self.waiting.append((value, True))

    def _add_named_members(self) -> bool:
        for index, members in enumerate(self.members):
            self._add_variables({n: each for n, each in members.items() if n in self.words})
            self.members[index] = {n: each for n, each in members.items() if n not in self.words}
        return bool(self.waiting)

    def _contents(self, value: object) -> Contents:
        keys = self.accesses.named_keys.get(id(value), set())
        if self._is_filled(value) or (keys and isinstance(value, dict | list)):
            return self._items(value, keys)
        if not self.data and _is_data(value):
            return Contents([])
        if isinstance(value, random.Random | np.random.RandomState):
            return Contents([_first_state(value)])
        return contents_of(value)

    def _is_filled(self, container: object) -> bool:
        written = (id(container), ANY_ITEM) in self.accesses.written
        return written and isinstance(container, CONTAINERS)

    def _items(self, container: object, keys: set[str | int]) -> Contents:
        """Each item that the code names is a variable: a dict may hold a setting and a counter."""
        items: dict[object, object] = {}
        if isinstance(container, dict | list):
            items = dict(container if isinstance(container, dict) else enumerate(container))
        named = {key: items.pop(key) for key in sorted(keys, key=repr) if key in items}
        variables = {repr(key): (item, (id(container), key)) for key, item in named.items()}
        return Contents([] if self._is_filled(container) else [items], variables)


def _is_data(value: object) -> bool:
    is_space = type(value).__module__.startswith("fringelab.spaces")
    return is_space or (isinstance(value, Sized) and not isinstance(value, tuple))


@functools.lru_cache(maxsize=256)
def _first_state(generator: object) -> str:
    """These random generators forget their seed, so the state in which we first met one stands."""
    return digest(pickle.dumps(generator, 5))
