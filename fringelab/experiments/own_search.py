"""A search function of the user's, as `compare` runs it."""

from __future__ import annotations

import functools
import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import networkx as nx

from fringelab import progress
from fringelab.core.heuristic import Estimator, Heuristic, Own, checked_estimate
from fringelab.core.marks import Wrapper
from fringelab.core.memory import CollectionsDeferred
from fringelab.core.result import Result
from fringelab.core.tally import FOUND, GAVE_UP, LIMIT, MISSING, STATUSES, UNREACHABLE
from fringelab.experiments.referees import Work, measured
from fringelab.spaces import Cost, Goal, Label, Prepared, Space, Target, Weight, state_space


@dataclass
class Settings:
    """What all the searches in one comparison are given."""

    KEYWORDS: ClassVar = ("weight", "cutoff", "max_expansions", "max_seconds")

    space: Space
    weight: Weight = "weight"
    cutoff: Cost | None = None
    max_expansions: int | None = None
    max_seconds: float | None = None

    def __post_init__(self) -> None:
        self.states = state_space(self.space, self.weight)

    def nodes(self) -> int:
        """How many entries a table with one for each node has."""
        return self.space.size if isinstance(self.space, Prepared) else len(self.space)  # type: ignore[arg-type]

    def limits(self) -> dict[str, float]:
        """Those that are set, as keywords for a search."""
        limits = {
            "cutoff": self.cutoff,
            "max_expansions": self.max_expansions,
            "max_seconds": self.max_seconds,
        }
        return {name: value for name, value in limits.items() if value is not None}


class OwnOutcome(NamedTuple):
    """Of one search, what `Outcomes` has a column of."""

    status: int
    cost: Cost
    length: int
    seconds: float
    estimate: Cost
    counters: Mapping[str, float]
    engine: str
    path: list[Label]


class OwnSearch:
    """Times the whole call, and takes nothing on trust that can be checked."""

    def __init__(self, name: str, function: Callable[..., object]) -> None:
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
        for name in ("heuristic", "h"):
            if name in self.parameters:
                return name
        if len(self.parameters) > 3:
            fourth = list(self.parameters.values())[3]
            plain = fourth.kind == fourth.POSITIONAL_OR_KEYWORD
            unset = fourth.default is fourth.empty or fourth.default is None
            if plain and unset and fourth.name not in Settings.KEYWORDS:
                return fourth.name
        return "heuristic" if self.takes_any else None

    def takes(self, keyword: str) -> bool:
        return keyword in self.parameters or self.takes_any

    def run(
        self, settings: Settings, heuristic: Heuristic, source: Label, target: Label | Goal
    ) -> OwnOutcome:
        if self.from_networkx and not isinstance(settings.space, nx.Graph):
            raise TypeError(f"{self.name} needs a networkx graph; compare on space.to_networkx()")
        keywords = self._keywords(settings)
        h = _as_function(heuristic, source, target)
        if self.heuristic_parameter:
            keywords[self.heuristic_parameter] = h
        as_given: Target = target
        if isinstance(target, Goal):
            as_given = target.test if target.nodes is None else set(target.nodes)
        answer: object = None
        proved_no_path = False
        with CollectionsDeferred(), measured(settings.max_seconds) as work:
            started = progress.clock()
            try:
                answer = self.function(settings.space, source, as_given, **keywords)
            except nx.NetworkXNoPath:
                proved_no_path = True
            finally:
                seconds = progress.clock() - started

        path = self._checked_path(answer, source, target)
        if settings.max_seconds is not None and seconds >= settings.max_seconds:
            status = LIMIT
            if not work.stopped:  # nothing could stop it, and its answer came too late
                path = []
        elif isinstance(answer, Result):
            status = STATUSES.index(answer.status)
        elif path:
            status = FOUND
        elif work.stopped or settings.cutoff is not None:
            status = LIMIT
        else:
            status = UNREACHABLE if proved_no_path else GAVE_UP
        return OwnOutcome(
            status=status,
            cost=settings.states.path_cost(path) if path else math.inf,
            length=len(path),
            seconds=seconds,
            estimate=checked_estimate(h(source, target), source, target),
            counters=_counters(work),
            engine="mixed" if work.compiled else "interpreted",
            path=path,
        )

    def _keywords(self, settings: Settings) -> dict[str, object]:
        keywords: dict[str, object] = dict(settings.limits())
        if "max_seconds" not in self.parameters:  # it reaches the searches inside in any case
            keywords.pop("max_seconds", None)
        # A parameter `weight` with a number for its default is a factor, as in weighted A*.
        own = self.parameters.get("weight")
        if settings.weight != "weight" or (own and not isinstance(own.default, int | float)):
            keywords["weight"] = settings.weight
        for name in keywords:
            if not self.takes(name):
                raise TypeError(f"{self.name} has no parameter {name}, so it cannot obey it")
        return keywords

    def _checked_path(self, answer: object, source: Label, target: Label | Goal) -> list[Label]:
        if isinstance(answer, Result):
            answer = answer.path
        if answer is not None and not isinstance(answer, list | tuple):
            raise TypeError(f"{self.name} must return a list of nodes, None or a Result")
        if not answer:
            return []
        arrives = answer[-1] in target if isinstance(target, Goal) else answer[-1] == target
        if answer[0] != source or not arrives:
            raise ValueError(f"{self.name}'s path does not run from {source!r} to {target!r}")
        return list(answer)


def _as_function(heuristic: Heuristic, source: Label, target: Label | Goal) -> Estimator:
    """A plain function. A search that is given it runs the heuristic itself, compiled if it can."""
    ready = heuristic.for_problem(source, target)
    function = ready.function()
    if isinstance(heuristic, Own):
        return function
    if isinstance(heuristic, Wrapper):  # the function is the user's, and must not be marked
        function = functools.partial(function)
    function.stands_for = heuristic if isinstance(ready, Own) else ready  # type: ignore[attr-defined]
    return function


def _counters(work: Work) -> dict[str, float]:
    """Of all the searches that the function started. If it started none, nothing is known."""
    counters = work.counters()
    if counters is None:
        return {}
    return {name: MISSING if count is None else count for name, count in counters._asdict().items()}
