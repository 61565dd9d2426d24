"""Hashes of a value with the user's code in it, and all that this code reads.

They are the same in any process, so they tell things apart in tables and in saved work.
"""

import functools
import pickle
import random
from collections import defaultdict, deque
from collections.abc import Sized
from types import CodeType, ModuleType
from typing import NamedTuple

import numpy as np

from fringelab.errors import is_users
from fringelab.jit.contents import FEW_ITEMS, Contents, Variables, Whole, contents_of, digest
from fringelab.jit.user_code import words_of
from fringelab.jit.writes import ANY_ITEM, CONTAINERS, Accesses

MOST_VARIABLES = 2000  # any more count as parts of their owners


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
    return _Walk(thing, data=data).digest_of("")


def code_and_variables(thing: object) -> tuple[str, dict[str, Variable]]:
    """A hash of all but the variables that a thing's code reads, and each of those by its path."""
    walk = _Walk(thing, apart=True)
    variables = {path: Variable(walk.digest_of(path), path in walk.written) for path in walk.texts}
    return variables.pop("").digest, variables


def has_user_code(thing: object) -> bool:
    """Does it hold or name any function of the user's?"""
    return _Walk(thing).met_user_code


class _Visit(NamedTuple):
    value: object
    path: str = ""  # from the thing to the value
    owner: str = ""  # the path of the variable whose hash it goes into
    is_read: bool = False  # the value is no part of the thing itself, but its code reads it
    is_whole: bool = False  # its variables are not kept apart


class _Walk:
    """Goes breadth first through all that a thing holds or reads, and describes each value once.

    With `apart`, each variable has its own description. Otherwise those that the code writes to are
    left out, as are those members of a module that the code does not name.
    """

    def __init__(self, thing: object, data: bool = True, apart: bool = False) -> None:
        self.data, self.apart = data, apart
        self.accesses = Accesses()
        self.texts: defaultdict[str, list[str]] = defaultdict(list)  # by owner
        self.written: set[str] = set()
        self.seen: dict[int, tuple[str, object]] = {}  # where it was described, and the value
        self.words: set[str] = set()
        self.met_user_code = False
        self.waiting = deque([_Visit(thing)])
        self.memos: list[_Visit] = []  # these go last, so that a setting is never filed under one
        self.members: list[tuple[_Visit, Variables]] = []  # of modules, that no code has yet named
        while self.waiting or self._add_held_back():
            self._describe(self.waiting.popleft())

    def digest_of(self, owner: str) -> str:
        return digest("\0".join(self.texts[owner]))

    def _describe(self, visit: _Visit) -> None:
        value, text = visit.value, self.texts[visit.owner]
        if value is None or isinstance(value, int | float | str | bytes):
            text.append(hex(value) if type(value) is int else repr(value))
            return
        if id(value) in self.seen:
            text.append(self.seen[id(value)][0])
            return
        # Whether two equal constants are one object is up to the interpreter.
        if not isinstance(value, tuple | frozenset | CodeType | np.generic):
            self.seen[id(value)] = f"as at {visit.owner} {len(text)}", value
        if isinstance(value, CodeType) and is_users(value.co_filename):
            self.met_user_code = True
            self.words.update(words_of(value))
        if callable(value) and not visit.is_read:
            self.accesses.call(value, (), {})
        if isinstance(value, Whole):
            visit = visit._replace(is_whole=True)
        fixed, variables = self._contents(visit)
        text.append(f"{type(value).__name__} {len(fixed)}")
        for index, item in enumerate(fixed):
            self.waiting.append(visit._replace(value=item, path=self._path(visit, str(index))))
        if isinstance(value, ModuleType) and not self.apart:
            self.members.append((visit, variables))
        else:
            self._add_variables(visit, variables)

    def _add_variables(self, visit: _Visit, variables: Variables) -> None:
        for name, (value, place) in variables.items():
            written = place in self.accesses.written
            inner = visit._replace(value=value, path=self._path(visit, name), is_read=True)
            if inner.path:
                self.texts[inner.path] = []
                if written:
                    self.written.add(inner.path)
                (self.memos if written else self.waiting).append(inner._replace(owner=inner.path))
            elif not written:
                self.texts[visit.owner].append(name)
                self.waiting.append(inner)

    def _path(self, visit: _Visit, name: str) -> str:
        """It is empty where variables are not kept apart."""
        is_apart = self.apart and not visit.is_whole and len(self.texts) < MOST_VARIABLES
        return f"{visit.path}/{name}" if is_apart else ""

    def _add_held_back(self) -> bool:
        for index, (visit, members) in enumerate(self.members):
            self._add_variables(visit, {n: each for n, each in members.items() if n in self.words})
            rest = {name: each for name, each in members.items() if name not in self.words}
            self.members[index] = visit, rest
        self.waiting.extend(self.memos)
        self.memos.clear()
        return bool(self.waiting)

    def _contents(self, visit: _Visit) -> Contents:
        value = visit.value
        if visit.is_read and isinstance(value, CONTAINERS):
            return self._items(value)
        if not self.data and _is_data(value):
            return Contents([])
        if not self.apart and isinstance(value, random.Random | np.random.RandomState):
            return Contents([_first_state(value)])
        return contents_of(value)

    def _items(self, container: object) -> Contents:
        """Each item that the code names is a variable, as a dict may hold settings and a counter.
        The rest are one variable."""
        keys = set(self.accesses.named_keys.get(id(container), ()))
        named: dict[object, object] = {}
        rest = container
        if isinstance(container, dict):
            if self.apart and len(container) <= FEW_ITEMS:
                keys |= {key for key in list(container) if type(key) is str}
            named = {key: container[key] for key in sorted(keys, key=repr) if key in container}
            rest = {key: item for key, item in list(container.items()) if key not in named}
        elif isinstance(container, list) and keys:
            named = {index: item for index, item in enumerate(container) if index in keys}
            rest = [item for index, item in enumerate(container) if index not in keys]
        variables = {f"[{key!r}]": (item, (id(container), key)) for key, item in named.items()}
        if self.data:
            variables["[...]"] = Whole(rest), (id(container), ANY_ITEM)
        return Contents([], variables)


def _is_data(value: object) -> bool:
    is_space = type(value).__module__.startswith("fringelab.spaces")
    return is_space or (isinstance(value, Sized) and not isinstance(value, tuple))


@functools.lru_cache(maxsize=256)
def _first_state(generator: object) -> str:
    """These random generators forget their seed, so the state in which we first met one stands."""
    return digest(pickle.dumps(generator, 5))
