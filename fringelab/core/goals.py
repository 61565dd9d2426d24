"""What a search looks for when that is not one node: a set of targets, or a goal test."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Hashable, Iterable

SHOWN_TARGETS = 6


class Goal:
    """A set of targets, or a test that a node passes. ``node in goal`` asks either.

    `StateSpace.checked_target` makes one from what a user gives a search.

    Attributes
    ----------
    nodes : tuple or None
        The targets, in the order of their text. None for a test.
    test : function or None

    Examples
    --------
    >>> Goal({9, 4})
    {4, 9}
    >>> 4 in Goal(lambda n: n % 2 == 0)
    True
    """

    def __init__(self, targets: Iterable[Hashable] | Callable[..., object]) -> None:
        self.test: Callable[..., object] | None = None
        self.nodes: tuple[Hashable, ...] | None = None
        self._members: frozenset[Hashable] = frozenset()
        if callable(targets):
            _check_parameters(targets)
            self.test = targets
        else:
            self._members = frozenset(targets)
            self.nodes = tuple(sorted(self._members, key=repr))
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
        if self.nodes is None:
            return f"<goal test {function_name(self.test)}>"
        if len(self.nodes) > SHOWN_TARGETS:
            return f"<{len(self.nodes)} targets>"
        return "{" + ", ".join(map(repr, self.nodes)) + "}"


def _check_parameters(test: Callable[..., object]) -> None:
    try:
        inspect.signature(test).bind("a node")
    except ValueError:  # some built-in functions have no signature
        pass
    except TypeError:
        raise TypeError(
            f"the target is the function {function_name(test)}, but a goal test takes one "
            "argument, the node. A heuristic goes after the target"
        ) from None


def function_name(function: object) -> str:
    function = getattr(function, "func", function)  # of a partial
    return getattr(function, "__name__", type(function).__name__).strip("<>")
