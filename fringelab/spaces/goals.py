"""What a search looks for when that is not one node: a set of targets, or a goal test."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from numbers import Real
from typing import Any

from fringelab.jit.identity import identity

SHOWN_TARGETS = 6


class Goal:
    """A set of targets, or a test that a node passes. ``node in goal`` asks either.

    `StateSpace.checked_target` makes one from what a user gives a search.

    Attributes
    ----------
    nodes : tuple or None
        The targets, in an order that is the same in every process. None for a test.
    test : function or None

    Examples
    --------
    >>> Goal({10, 9})
    {9, 10}
    >>> 4 in Goal(lambda n: n % 2 == 0)
    True
    """

    def __init__(self, targets: Iterable[Hashable] | Callable[[Any], object]) -> None:
        self.test: Callable[[Any], object] | None = None
        self.nodes: tuple[Hashable, ...] | None = None
        self._members: frozenset[Hashable] = frozenset()
        if callable(targets):
            self.test = targets
        else:
            self._members = frozenset(targets)
            self.nodes = tuple(sorted(self._members, key=_sort_key))
            if not self.nodes:
                raise ValueError("the set of targets is empty")

    def __contains__(self, node: object) -> bool:
        if self.test is None:
            return node in self._members
        return bool(self.test(node))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Goal):
            return NotImplemented
        return self._members == other._members and self.test == other.test

    def __hash__(self) -> int:
        return hash(self._members)  # a test may be an object that has no hash

    def __repr__(self) -> str:
        return self._repr

    @cached_property
    def _repr(self) -> str:
        """Saved runs hold it in place of the goal, so different goals must not print alike."""
        if self.nodes is None:
            return f"<goal test {function_name(self.test)} {identity(self.test)[:8]}>"
        texts = [_text(node) for node in self.nodes]
        if len(texts) <= SHOWN_TARGETS:
            return "{" + ", ".join(texts) + "}"
        digest = hashlib.sha256(ascii(texts).encode()).hexdigest()[:8]
        return f"<{len(texts)} targets {digest}>"


def function_name(function: object) -> str:
    function = getattr(function, "func", function)  # of a partial
    return getattr(function, "__name__", type(function).__name__).strip("<>")


def _sort_key(node: object) -> tuple[str, object]:
    """An order for nodes of any mix of types, which does not depend on their hashes."""
    if isinstance(node, Real):
        return "number", node
    if isinstance(node, tuple):
        return "tuple", [_sort_key(part) for part in node]
    return "text", _text(node)


def _text(node: object) -> str:
    """Its repr, without what changes between processes: the order of a set, and an address."""
    if isinstance(node, frozenset):
        return "frozenset({" + ", ".join(sorted(map(_text, node))) + "})"
    if isinstance(node, tuple):
        parts = ", ".join(map(_text, node))
        return f"({parts},)" if len(node) == 1 else f"({parts})"
    if isinstance(node, str):
        return repr(node)
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(node))
