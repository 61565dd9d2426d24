"""A space that is given by a successor function."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, cast

from fringelab.jit.user_code import dumps
from fringelab.spaces.base import Cost, Node, NodeError, StateSpace
from fringelab.spaces.weights import SMALL_INTEGER, checked_cost


class Implicit(StateSpace):
    """Any state space, finite or not. Searches on it are interpreted.

    A search ends with the status "limit" after a million expansions, unless you give it another
    `max_expansions`, or when it would hold more than `max_stored` nodes.

    Parameters
    ----------
    successors : function
        ``successors(node)`` gives (child, cost) pairs. A node is any hashable value.
    name : str, optional
        For tables and figures. By default it is the function's name.
    max_stored : int
        The default takes about 700 MB, with short tuples for nodes.

    Examples
    --------
    >>> from fringelab import astar
    >>> numbers = Implicit(lambda n: [(n + 1, 1), (2 * n, 1)])
    >>> astar(numbers, 1, 13).path
    [1, 2, 3, 6, 12, 13]
    """

    description, max_expansions = "implicit", 1_000_000

    def __init__(
        self,
        successors: Callable[[Any], Iterable[tuple[Node, Cost]]],
        name: str | None = None,
        max_stored: int = 2_000_000,
    ) -> None:
        if not callable(successors):
            raise TypeError(f"Implicit takes a function, successors(node), not {successors!r}")
        self.function, self.max_stored = successors, max_stored
        self.name = getattr(successors, "__name__", "").strip("<>") if name is None else name

    def __repr__(self) -> str:
        return f"<Implicit {self.name!r}>"

    def __getstate__(self) -> bytes:  # by value, since a worker lacks what a cell defines
        return dumps(vars(self))

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(pickle.loads(state))

    def successors(self, node: Any) -> Iterator[tuple[Node, Cost]]:
        for edge in self.function(node):
            if not isinstance(edge, tuple | list) or len(edge) != 2:
                raise TypeError(f"successors({node!r}) gave {edge!r}, not a (child, cost) pair")
            child, cost = cast(Any, edge)
            plain = type(cost) is int and 0 <= cost < SMALL_INTEGER
            if plain or (cost := checked_cost(node, child, cost)) is not None:
                yield child, cost

    def checked(self, node: Any) -> Node:
        if not isinstance(node, Hashable):
            raise NodeError(f"a node must be hashable, as a tuple is, unlike {node!r}")
        return node
