"""Which variables a user's code writes to as it runs: its memos and counters.

This follows the bytecode with the real objects on the stack, and runs nothing. A write that it
cannot follow is missed, so that the variable counts as a setting.
"""

import dis
import functools
import inspect
from collections import defaultdict, deque
from collections.abc import Hashable, MutableMapping, MutableSequence, MutableSet
from types import CodeType, FunctionType, MethodType
from typing import NamedTuple, TypeAlias

import numpy as np

from fringelab.compiled.user_code import unwrapped, variables_of
from fringelab.errors import runs_users_code

# The id of an object, and a key or an attribute's name. A function's globals and cells are objects.
Place: TypeAlias = tuple[int, Hashable]
ANY_ITEM = object()
UNKNOWN = object()

CONTAINERS = MutableMapping, MutableSequence, MutableSet, deque, np.ndarray
CHANGING_METHODS = {"add", "append", "appendleft", "extend", "insert", "setdefault", "update"}
CHANGING_METHODS |= {"clear", "discard", "fill", "move_to_end", "pop", "popitem", "popleft"}
CHANGING_METHODS |= {"remove", "subtract"}
# Instructions that take values off the stack, or leave it alone, and put nothing on it.
_NO_RESULT = ("POP_", "STORE_", "DELETE_", "JUMP", "NOP", "NOT_TAKEN", "EXTENDED_ARG", "KW_NAMES")


class Inside(NamedTuple):
    """An item of this container, at any depth, under a key that is not known."""

    container: object


class Getter(NamedTuple):
    """A method that returns one of this container's items."""

    container: object


def place_of(function: FunctionType, name: str) -> Place:
    """Where one of the variables that a function reads is kept."""
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    return id(cells.get(name, function.__globals__)), name


class Accesses:
    """The places that some calls write to, and the keys that they look up by name."""

    def __init__(self) -> None:
        self.written: set[Place] = set()
        self.named_keys: defaultdict[int, set[str | int]] = defaultdict(set)  # by container's id
        self.followed: dict[tuple[int, ...], object] = {}

    def call(
        self, called: object, arguments: tuple[object, ...], keywords: dict[str, object]
    ) -> None:
        """Add what this call does, in the function and in the user's code that it calls."""
        called = unwrapped(called)
        if isinstance(called, functools.partial):
            self.call(called.func, (*called.args, *arguments), called.keywords | keywords)
        elif isinstance(called, MethodType):
            self.call(called.__func__, (called.__self__, *arguments), keywords)
        elif isinstance(called, FunctionType) and runs_users_code(called):
            code = called.__code__
            given = dict(zip(code.co_varnames[: code.co_argcount], arguments, strict=False))
            given = {name: value for name, value in given.items() if value is not UNKNOWN}
            given |= keywords
            key = id(called), *map(id, given.values())
            if key not in self.followed and len(self.followed) < 1000:
                self.followed[key] = called, given  # kept alive, so that no id is used again
                self._follow(called, code, variables_of(called) | given)
        elif callable(called) and not isinstance(called, type):
            method = _attribute(called, "__call__")
            inner = method if isinstance(method, MethodType) else _attribute(called, "__wrapped__")
            self.call(inner, arguments, keywords)

    def _follow(self, function: FunctionType, code: CodeType, names: dict[str, object]) -> None:
        stack: list[object] = []
        at_jump_targets: dict[int, list[object]] = {}
        for step in dis.get_instructions(code):
            stack = at_jump_targets.get(step.offset, stack)
            stack = [UNKNOWN] * (8 - len(stack)) + stack
            if step.opcode in (*dis.hasjrel, *dis.hasjabs):
                effect = dis.stack_effect(step.opcode, step.arg, jump=True)
                at_jump_targets[step.argval] = _resized(stack, effect)
            stack = self._step(function, step, stack, names)
        for inner in code.co_consts:
            if isinstance(inner, CodeType):
                own = {*inner.co_varnames, *inner.co_cellvars}
                self._follow(function, inner, {n: v for n, v in names.items() if n not in own})

    def _step(
        self,
        function: FunctionType,
        step: dis.Instruction,
        stack: list[object],
        names: dict[str, object],
    ) -> list[object]:
        """Note what one instruction writes to, and return the stack after it."""
        name, value = step.opname, step.argval
        after = _resized(stack, dis.stack_effect(step.opcode, step.arg, jump=False))
        if name in ("LOAD_CONST", "LOAD_SMALL_INT"):
            after[-1] = value
        elif name.startswith(("LOAD_GLOBAL", "LOAD_DEREF", "LOAD_FAST")):
            for depth, each in enumerate(reversed(value if type(value) is tuple else [value]), 1):
                after[-depth] = names.get(each, UNKNOWN)
                self.call(after[-depth], (), {})  # it may be handed to `map` or `sorted`
        elif name == "STORE_FAST":
            names[value] = stack[-1]
        elif name == "STORE_FAST_STORE_FAST":
            names[value[0]], names[value[1]] = stack[-1], stack[-2]
        elif name == "STORE_FAST_LOAD_FAST":
            names[value[0]] = stack[-1]
            after[-1] = names.get(value[1], UNKNOWN)
        elif name == "STORE_DEREF" and value not in function.__code__.co_freevars:
            names[value] = stack[-1]
        elif name in ("STORE_GLOBAL", "STORE_DEREF"):
            self.written.add(place_of(function, value))
        elif name == "STORE_ATTR":
            self._write(stack[-1], value)
        elif name in ("STORE_SUBSCR", "DELETE_SUBSCR"):
            self._write(stack[-2], stack[-1])
        elif name in ("LOAD_ATTR", "LOAD_METHOD"):
            after[len(stack) - 1] = UNKNOWN  # a method takes two slots
            after[-1] = self._method_or_attribute(stack[-1], value)
        elif name == "BUILD_SLICE":
            after[-1] = slice(None)
        elif name == "BINARY_SUBSCR" or (name == "BINARY_OP" and step.argrepr == "[]"):
            after[-1] = self._item(stack[-2], stack[-1])
        elif name == "COPY":
            after[-1] = stack[-min(value, len(stack))]
        elif name == "SWAP" and value <= len(stack):
            after[-1], after[-value] = stack[-value], stack[-1]
        elif name == "PRECALL":  # Python 3.11 counts the arguments here; CALL takes them below
            return stack
        elif name in ("CALL", "CALL_KW"):
            return self._after_call(stack[:-1] if name == "CALL_KW" else stack, value)
        elif not name.startswith(_NO_RESULT) and after:
            after[-1] = UNKNOWN
        return after

    def _after_call(self, stack: list[object], count: int) -> list[object]:
        """Under the arguments lie the function and an empty slot, in either order."""
        first = max(len(stack) - count, 2)
        result, arguments = UNKNOWN, tuple(stack[first:])
        for called in stack[first - 2 : first]:
            if isinstance(called, Getter) and arguments:
                result = self._item(called.container, arguments[0])
            else:
                self.call(called, arguments, {})
        return [*stack[: first - 2], result]

    def _method_or_attribute(self, owner: object, name: str) -> object:
        if not isinstance(owner, (Inside, *CONTAINERS)):
            return _attribute(owner, name)
        if name in CHANGING_METHODS:
            self._write(owner, UNKNOWN)
        return Getter(owner) if name in ("get", "setdefault") else UNKNOWN

    def _item(self, container: object, key: object) -> object:
        if isinstance(container, dict) and type(key) is str:
            self.named_keys[id(container)].add(key)
            return dict.get(container, key, UNKNOWN)
        if isinstance(key, slice) or isinstance(container, np.ndarray):  # it may be a copy
            return UNKNOWN
        if isinstance(container, Inside):
            return container
        return Inside(container) if isinstance(container, CONTAINERS) else UNKNOWN

    def _write(self, owner: object, key: object) -> None:
        if isinstance(owner, Inside):
            self.written.add((id(owner.container), ANY_ITEM))
        elif isinstance(key, str | int) and not isinstance(owner, np.ndarray):
            self.written.add((id(owner), key))
            self.named_keys[id(owner)].add(key)
        else:
            self.written.add((id(owner), ANY_ITEM))


def _resized(stack: list[object], effect: int) -> list[object]:
    return (stack + [UNKNOWN] * effect)[: max(len(stack) + effect, 0)]


def _attribute(owner: object, name: str) -> object:
    """An attribute or a bound method, found without running any of the owner's code."""
    found = inspect.getattr_static(owner, name, UNKNOWN)
    if isinstance(found, staticmethod):
        return found.__func__
    if isinstance(found, FunctionType) and found is inspect.getattr_static(type(owner), name, None):
        return MethodType(found, owner)
    return found.__get__(owner) if inspect.ismemberdescriptor(found) else found
