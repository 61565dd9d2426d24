"""`@algorithm`: from a search loop to the function that users call."""

from __future__ import annotations

import functools
import inspect
import re
from collections.abc import Callable
from inspect import Parameter
from numbers import Integral, Real
from types import FunctionType
from typing import Any

import numpy as np

from fringelab.engine.plan import Plan
from fringelab.engine.records import PATH, TABLE, TREE
from fringelab.engine.result import Result
from fringelab.engine.solve import solve
from fringelab.heuristics.choice import choose
from fringelab.jit import user_code
from fringelab.spaces import Node, Space, Weight, state_space
from fringelab.spaces.base import LARGEST_INTEGER

FRONTIERS = ("open/closed", "now/later", "path")
MEMORIES = {"table": TABLE, "tree": TREE, "path": PATH}
TIES = {"high_g": (-1, 1), "low_g": (1, 1), "fifo": (0, 1), "lifo": (0, -1)}
CHOICES: dict[str, Any] = {"ties": "high_g", "reopen": True}  # an algorithm may offer these
USUAL: dict[str, Any] = dict.fromkeys(("space", "source", "target"), Parameter.empty)
USUAL |= {"heuristic": None, "weight": "weight"}
SHARED = {"cutoff": None, "max_expansions": None, "trace": False, "engine": None}


class Algorithm(user_code.Wrapper):
    """A search that can be called, compared and drawn. `algorithm` makes one.

    Attributes
    ----------
    name : str
    loop : function
        The loop itself, which another loop can call.
    options : dict
        Its own keywords, with their defaults.
    optimal, frontier, takes_heuristic
        As they were declared to `algorithm`.

    Examples
    --------
    >>> from fringelab import astar
    >>> astar.optimal, astar.options
    (True, {'ties': 'high_g', 'reopen': True})
    """

    def __init__(self, loop: Callable[..., Any], declared: dict[str, Any]) -> None:
        super().__init__(loop, declared)
        self.loop, self.declared, self.name = loop, declared, loop.__name__
        self.optimal, self.frontier = declared["optimal"], declared["frontier"]
        self.takes_heuristic = declared["takes_heuristic"]
        parameters = [*inspect.signature(loop).parameters.values()]
        self._own = {parameter.name: parameter.default for parameter in parameters[1:]}
        plain = {parameter.kind for parameter in parameters} == {Parameter.POSITIONAL_OR_KEYWORD}
        if not plain or len(loop.__defaults__ or ()) < len(self._own):
            raise TypeError(f"write it as {self.name}(s), or {self.name}(s, option=default, ...)")
        if taken := self._own.keys() & {*USUAL, *SHARED, *CHOICES, *declared}:
            raise TypeError(f"the name {min(taken)!r} is taken, so it cannot be an option")
        self.options = self._own | {name: declared[name] for name in CHOICES if name in declared}

        usual = {n: d for n, d in USUAL.items() if self.takes_heuristic or n != "heuristic"}
        shown = [Parameter(n, Parameter.POSITIONAL_OR_KEYWORD, default=d) for n, d in usual.items()]
        for name, default in (self.options | SHARED).items():
            shown.append(Parameter(name, Parameter.KEYWORD_ONLY, default=default))
        self.__signature__ = inspect.Signature(shown)
        self.__doc__ = _docstring(inspect.getdoc(loop) or self.name, self.__signature__)

    def __repr__(self) -> str:
        return f"<algorithm {self.name}>"

    def __reduce__(self) -> Any:
        return self.name if user_code.is_ours(self.loop.__code__) else super().__reduce__()

    def __call__(self, *arguments: Any, **keywords: Any) -> Result:
        if self.takes_heuristic:
            return self._search(*arguments, **keywords)
        named = self.__signature__.bind(*arguments, **keywords).arguments
        return self._search(heuristic="zero", **named)

    def _search(
        self,
        space: Space,
        source: Node,
        target: Node,
        heuristic: Any = None,
        weight: Weight = "weight",
        *,
        trace: bool = False,
        engine: str | None = None,
        **settings: Any,
    ) -> Result:
        """The help that all algorithms share. Each takes from it the parameters that it has.

        Parameters
        ----------
        space : networkx graph, Grid, FrozenGraph, JumpPoints, SlidingTiles or Implicit
            Searches of a networkx graph or an Implicit space are interpreted. The rest are
            compiled, unless the heuristic is a plain Python function.
        source, target : node
        heuristic : function or str, optional
            ``h(node, target)``, as in networkx, or one from `fringelab.heuristics`, or its name.
            The default is the obstacle-free distance on a grid, Manhattan on sliding tiles, and
            else zero.
        weight : str, function or None
            The edge costs of a networkx graph: an attribute (1 where it is missing), or
            ``weight(u, v, data)``. A cost of None or infinity hides an edge. None counts hops.
        ties : "high_g", "low_g", "fifo" or "lifo"
            Which of two nodes with equal keys leaves the heap first: the one with the higher g or
            the lower g (and then the older), or the older, or the newer.
        reopen : bool
            Whether a closed node is opened again when it is reached more cheaply. If not, an
            inconsistent heuristic can lead to a more expensive path.
        cutoff : number, optional
            Prune nodes with g + h above this.
        max_expansions : int, optional
            Stop with the status "limit" after this many.
        trace : bool
            Record every event, for `draw`, `replay` and `Result.steps`.
        engine : "interpreted", optional
            Run as plain Python, where `print` and the debugger work.
        """
        states, h = state_space(space, weight), choose(heuristic, space, weight)
        found = solve(self.plan(states, h, **settings), source, target, trace, engine)
        found |= {"frontier": self.frontier, "ties": settings.get("ties", self.options.get("ties"))}
        return Result(self.name, space=space, heuristic=h, weight=weight, **found)

    def plan(
        self, space: Any, h: Any, cutoff: Any = None, max_expansions: Any = None, **options: Any
    ) -> Plan:
        """Check the settings, and decide those that depend on each other or on the space."""
        loop = self.current()
        if unknown := options.keys() - self.options.keys():
            known = ", ".join([*self.options, *SHARED])
            raise TypeError(f"{self.name} has no option {min(unknown)!r}; it has {known}")
        options = self.options | options
        chosen = CHOICES | self.declared | options
        if chosen["prepare"]:
            chosen |= chosen["prepare"](space, h, **options)
        ties, reopen = chosen["ties"], bool(chosen["reopen"])
        if ties not in TIES:
            raise ValueError(f"ties is one of {list(TIES)}, not {ties!r}")
        if cutoff is not None:
            if not isinstance(cutoff, Real) or cutoff != cutoff:
                raise ValueError(f"cutoff must be a number or None, not {cutoff!r}")
            cutoff = int(cutoff) if isinstance(cutoff, Integral) else max(float(cutoff), -1e308)
        if max_expansions is None:
            max_expansions = space.max_expansions or chosen["max_expansions"] or LARGEST_INTEGER
        elif not isinstance(max_expansions, Real) or max_expansions % 1 or max_expansions < 0:
            raise ValueError(f"max_expansions must be a whole number, not {max_expansions!r}")
        return Plan(
            loop, tuple(_read_only(chosen[name]) for name in self._own), space, h, cutoff,
            min(int(max_expansions), LARGEST_INTEGER), reopen, TIES[ties],
            MEMORIES[chosen["memory"]], chosen["optimal"] and reopen,
        )  # fmt: skip


def algorithm(
    loop: Callable[..., Any] | None = None,
    *,
    optimal: bool = False,
    frontier: str = "open/closed",
    memory: str = "table",
    takes_heuristic: bool = True,
    max_expansions: int | None = None,
    prepare: Callable[..., dict[str, Any]] | None = None,
    **choices: Any,
) -> Any:
    """Make a search algorithm from a loop that is written in the steps of `fringelab.kit`.

    The result is called as `fringelab.fringe` is. It runs compiled and interpreted, and works in
    `compare`, `sweep`, `draw`, `replay` and the explorer. `check_algorithm` tests it.

    Parameters
    ----------
    loop : function
        ``loop(s, option=default, ...)``, which returns the goal's node, or None if it finds no
        path. Its options become keywords of the algorithm.
    optimal : bool
        Does it find a least-cost path with any admissible heuristic? `check_algorithm` tests this.
    frontier : "open/closed", "now/later" or "path"
        How pictures should read its trace: as A*'s, as Fringe's or as IDA*'s.
    memory : "table", "tree" or "path"
        It keeps a node for each state; or one for each path, so that it sees no duplicates; or,
        in a depth-first search, only those on the current path.
    takes_heuristic : bool
        If False, it has no such parameter, and h is zero.
    max_expansions : int, optional
        The default limit.
    prepare : function, optional
        ``prepare(space, heuristic, **options)`` runs as plain Python before the clock starts. It
        returns a dict of new values for any of the options, or of these declarations.
    **choices : ties="high_g", reopen=True
        Give the algorithm either of these standard options, with this default. `push` obeys
        `ties`, and `expand` obeys `reopen`.

    Returns
    -------
    Algorithm

    Examples
    --------
    >>> import networkx as nx
    >>> from fringelab.kit import *
    >>> @algorithm
    ... def depth_first(s):
    ...     put_after(s, s.head, s.start)
    ...     while s.count.frontier:
    ...         node = after(s, s.head)
    ...         visit(s, node)
    ...         if is_goal(s, node):
    ...             return node
    ...         for child in expand(s, node):
    ...             put_after(s, node, child)
    ...         remove(s, node)
    >>> depth_first(nx.cycle_graph(5), 0, 2).path
    [0, 4, 3, 2]
    """
    if frontier not in FRONTIERS or memory not in MEMORIES:
        raise ValueError(f"frontier is one of {FRONTIERS}, and memory one of {tuple(MEMORIES)}")
    if unknown := choices.keys() - CHOICES.keys():
        raise TypeError(f"algorithm has no parameter {min(unknown)!r}")
    declared: dict[str, Any] = choices | {
        "optimal": optimal,
        "frontier": frontier,
        "memory": memory,
    }
    declared |= {"takes_heuristic": takes_heuristic, "max_expansions": max_expansions}
    if loop is None:
        return functools.partial(algorithm, prepare=prepare, **declared)
    if not isinstance(loop, FunctionType):
        raise TypeError(f"algorithm takes a plain function, not {loop!r}")
    return Algorithm(loop, declared | {"prepare": prepare})


def _read_only(option: Any) -> Any:
    """A search may be run again, to time it or to give it more memory, so it must leave no mark."""
    if isinstance(option, np.ndarray):
        return np.broadcast_to(option, option.shape)
    return tuple(map(_read_only, option)) if type(option) is tuple else option


def _docstring(own: str, signature: inspect.Signature) -> str:
    """The loop's docstring, with the parameters that every algorithm has round its own."""
    summary, *sections = re.split(r"\n\n(?=\w+\n-+\n)", own)
    heading = "Parameters\n----------\n"
    texts = [inspect.getdoc(Algorithm._search) or "", *(s for s in sections if heading in s)]
    entries = {m[1]: m[0] for text in texts for m in re.finditer(r"(?m)^(\w+).*(\n +.*)*", text)}
    parameters = "\n".join(entries[name] for name in signature.parameters if name in entries)
    returns = "Returns\n-------\nResult\n    With the status, path, cost, counters and seconds."
    rest = [section for section in sections if not section.startswith(heading)]
    return "\n\n".join([summary, heading + parameters, returns, *rest])
