"""A search function of the user's, as `compare` runs it."""

import functools
import inspect
import math
from collections.abc import Callable
from typing import Any

import networkx as nx

from fringelab import jit
from fringelab.engine.result import Counters, Result
from fringelab.heuristics.choice import in_python
from fringelab.spaces import Node, Weight, state_space

SETTINGS = ("weight", "cutoff", "max_expansions")


class OwnSearch:
    """Times the whole call, and takes nothing on trust that can be checked."""

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self.name, self.function = name, function
        self.parameters = dict(inspect.signature(function).parameters)
        # networkx's functions seem to take any keyword, but only to pass it to a backend.
        self.from_networkx = self.parameters.pop("backend_kwargs", None) is not None
        self.takes_any = any(p.kind == p.VAR_KEYWORD for p in self.parameters.values())
        self.heuristic_parameter = self._heuristic_parameter()
        self.takes_heuristic = self.heuristic_parameter is not None
        bound = getattr(function, "keywords", {})
        if self.heuristic_parameter in bound or isinstance(bound.get("weight"), str):
            raise ValueError(f"{name}: give the heuristic and weight to compare itself")

    def _heuristic_parameter(self) -> str | None:
        """`heuristic`, `h`, or a fourth parameter whose default, if it has one, is None."""
        named: list[str] = [name for name in ("heuristic", "h") if name in self.parameters]
        for fourth in [*self.parameters.values()][3:4]:
            plain = fourth.kind == fourth.POSITIONAL_OR_KEYWORD and fourth.name not in SETTINGS
            if plain and (fourth.default is fourth.empty or fourth.default is None):
                named.append(fourth.name)
        return named[0] if named else "heuristic" if self.takes_any else None

    def run(self, task: Any, heuristic: Any, source: Node, target: Node) -> dict[str, Any]:
        space, cutoff = task.space, task.cutoff
        if self.from_networkx and not isinstance(space, nx.Graph):
            raise TypeError(f"{self.name} needs a networkx graph; compare on space.to_networkx()")
        keywords = self._settings(task.weight, cutoff, task.max_expansions)
        if self.heuristic_parameter:
            # The plain function that built-in searches call. Where it stands for a heuristic that
            # was checked against a live graph, a search inside this one need not check it again.
            h: Any = in_python(heuristic, target)
            if hasattr(h, "stands_for") and isinstance(space, nx.Graph):
                h = functools.partial(h)
            keywords[self.heuristic_parameter] = h
        started = jit.clock()
        try:
            answer = self.function(space, source, target, **keywords)
        except nx.NetworkXNoPath:
            answer = None
        seconds = jit.clock() - started

        counters, engine = Counters._make([None] * len(Counters._fields)), "interpreted"
        status, cost = "unreachable" if cutoff is None else "limit", math.inf
        if isinstance(answer, Result):
            engine = "mixed" if answer.engine == "compiled" else engine
            counters, status = answer.counters, answer.status
            answer = answer.path
        if answer is not None and not isinstance(answer, list | tuple):
            raise TypeError(f"{self.name} must return a list of nodes, None or a Result")
        path = list(answer) if answer else None
        if path:
            if (path[0], path[-1]) != (source, target):
                raise ValueError(f"{self.name}'s path does not run from {source!r} to {target!r}")
            status, cost = "found", state_space(space, task.weight).path_cost(path)
        found = {"status": status, "cost": cost, "path": path, "counters": counters}
        return found | {"seconds": seconds, "engine": engine}

    def _settings(self, weight: Weight, cutoff: Any, max_expansions: Any) -> dict[str, Any]:
        limits = {"cutoff": cutoff, "max_expansions": max_expansions}
        keywords: dict[str, Any] = {k: v for k, v in limits.items() if v is not None}
        # A parameter `weight` with a number for its default is a factor, as in weighted A*.
        own = self.parameters.get("weight")
        if weight != "weight" or (own and not isinstance(own.default, int | float)):
            keywords["weight"] = weight
        for name in keywords:
            if name not in self.parameters and not self.takes_any:
                raise TypeError(f"{self.name} has no parameter {name}, so it cannot obey it")
        return keywords
