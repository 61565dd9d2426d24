"""`Heuristic`, which every heuristic is or becomes: built in, combined or the user's own.

Each kind says how it runs in both engines. `function` is the plain Python that an interpreted
search calls, and `form` is what a compiled one evaluates.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Set
from dataclasses import dataclass, fields
from typing import TypeAlias

import numpy as np

from fringelab.heuristics import forms
from fringelab.heuristics.forms import Change, Form, ProgramWriter, Renumbered
from fringelab.heuristics.values import checked_estimate
from fringelab.spaces import Cost, Goal, Grid, Label, Space, Weight
from fringelab.spaces.base import Encoded, Target
from fringelab.spaces.content import content_id
from fringelab.spaces.prepared import Prepared

Estimator: TypeAlias = Callable[..., Cost]  # h(node, target)


@dataclass(eq=False, repr=False, kw_only=True)
class Heuristic:
    """A function `h(node, target)` that knows its name and its price, and may run compiled.

    `fringelab.heuristics` makes them, and a search makes one of any function that it is given.
    A built-in one serves any space with the nodes, edges and costs that it was made for, and
    refuses others.

    Attributes
    ----------
    name : str
    admissible : bool
        True if it is admissible by construction. If False, `compare` checks the costs.
    seconds, bytes
        The time that it took to prepare, and the memory that its tables hold. None if unknown.

    Examples
    --------
    >>> from fringelab import Grid, heuristics
    >>> h = heuristics.octile(Grid("..."))
    >>> h.name, h.admissible, h((0, 0), (2, 0))
    ('octile', True, 2.0)
    """

    name: str
    space: Encoded | None = None  # whose node numbers it uses, if it has any
    parts: tuple[Heuristic, ...] = ()  # the heuristics that it is made of
    admissible: bool = True
    seconds: float | None = 0.0
    details: tuple[object, ...] = ()  # what tells it from another of its name, such as a seed
    factory: Callable[..., object] | None = None  # the user's function that made it
    is_default: bool = False
    target: Target | None = None  # that it is ready for, if that takes preparation

    is_zero = False
    # What was last worked out: a target with the heuristic for it, and rules with `_numbering`.
    _last_ready = None  # type: tuple[Target, Heuristic] | None
    _last_numbering = None, None  # type: tuple[object, np.ndarray | None]

    def __repr__(self) -> str:
        return f"<Heuristic {self.name}>"

    def __getstate__(self) -> dict[str, object]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __call__(self, node: Label, target: Target) -> Cost:
        if self.space is None:
            return self.towards(target).function()(node, target)
        if isinstance(target, Set | Goal) or callable(target):
            node, target = self.space.checked_pair(node, target)
            return self.towards(target).function()(node, target)
        ends = np.array([self.space.number(node), self.space.number(target)], np.uint64)
        return self.function()(*self.space.labels(ends))

    # What is known of it. Unless a subclass says otherwise, that follows from its parts.

    @property
    def recipe(self) -> tuple[object, ...]:
        """What it was made from, apart from the space. Equal recipes make the same heuristic."""
        if self.factory is not None:
            return (self.factory,)
        # How far a distance is shrunk follows from the space.
        name = re.sub(r" \(shrunk.*?\)", "", self.name)
        return name, *self.details, *(part.recipe for part in self.parts)

    @property
    def bytes(self) -> int | None:
        sizes = [part.bytes for part in self.parts if part.bytes is not None]
        return sum(sizes) if len(sizes) == len(self.parts) else None

    @property
    def is_built_in(self) -> bool:
        """Is it free of the user's code?"""
        return all(part.is_built_in for part in self.parts)

    @property
    def per_target(self) -> bool:
        """Does it read a table that holds for one target only?"""
        return any(part.per_target for part in self.parts)

    @property
    def target_seconds(self) -> float:
        """The time that `towards` took to make this one ready for its target."""
        return sum(part.target_seconds for part in self.parts)

    @property
    def unit(self) -> int:
        """A whole number that divides every value, if the values are whole."""
        return 1

    # Getting ready for a search.

    def on(self, space: Space, weight: Weight) -> Heuristic:
        """The heuristic for searches of `space`, as that and the user's code are now."""
        if self.space is None or (isinstance(space, Encoded) and space.rules is self.space.rules):
            return self
        if content_id(space, weight) != content_id(self.space):
            raise ValueError(
                f"the heuristic {self.name} was made for another space or another weight, or the "
                "graph has been edited since; make it again for this one"
            )
        return self

    def towards(self, target: Target) -> Heuristic:
        """The heuristic, with whatever this node or `Goal` needs worked out. The last is kept."""
        needs_work = self.per_target or isinstance(target, Goal)
        if not needs_work or self.is_zero or target == self.target:
            return self
        last = self._last_ready
        if last is None or last[0] != target:
            last = self._last_ready = target, self._prepare(target)
        return last[1]

    def _prepare(self, target: Target) -> Heuristic:
        assert isinstance(target, Goal)
        if target.nodes is not None:
            return self._for_goal(target, self._least_over(target.nodes))
        if self.is_default:
            return Zero(name="zero", space=self.space)
        raise self._needs_a_target()

    def _for_goal(self, goal: Goal, estimate: Callable[[Label], Cost]) -> Heuristic:
        return ForGoal(name=self.name, parts=(self,), admissible=False, target=goal, at=estimate)

    def _needs_a_target(self) -> ValueError:
        return ValueError(
            f"the heuristic {self.name} needs a target to measure to, and a goal test gives it "
            "none. Give a set of targets, no heuristic, or your own h(node, test)"
        )

    def _least_over(self, targets: tuple[Label, ...]) -> Callable[[Label], Cost]:
        space = self.space
        if space is not None and self.is_built_in and not self.per_target:
            form, goals = self._form, space.numbers(targets)
            least = forms.least_estimates(self.kind, space.number_type)
            least(form, goals[:1], goals[:1])  # so that no search is timed while it compiles
            return lambda node: least(form, space.numbers([node]), goals).item()
        functions = [(self.towards(target).function(), target) for target in targets]
        return lambda node: min(checked_estimate(h(node, t), node, t) for h, t in functions)

    # In Python.

    def function(self) -> Estimator:
        """The same, as a plain function that checks nothing. A search that is given it runs this
        heuristic in its place, compiled if it can."""
        function = self._function()
        function.stands_for = self  # type: ignore[attr-defined]
        return function

    def _function(self) -> Estimator:
        """A new function. This one evaluates the compiled form, for want of a quicker way."""
        assert self.space is not None
        evaluate, number, number_type = self._evaluate, self.space.number, self.space.number_type
        return lambda node, target: evaluate(number_type(number(node)), number_type(number(target)))

    @functools.cached_property
    def _evaluate(self) -> Callable[[int, int], Cost]:
        assert self.space is not None
        number_type = self.space.number_type
        evaluate = functools.partial(forms.one_estimate(self.kind, number_type), self._form)
        evaluate(number_type(0), number_type(0))  # so that no search is timed while it compiles
        return evaluate

    # Compiled.

    @property
    def compiles(self) -> bool:
        """Has it a compiled form? For a user's formula, asking is what compiles it."""
        return self.space is not None and all(part.compiles for part in self.parts)

    def form(self, space: Encoded, goal: int) -> Form:
        """What a compiled search of `space` evaluates, towards the node with the number `goal`."""
        ready = self
        if self.per_target:
            (target,) = space.labels(np.array([goal], space.number_type))
            ready = self.towards(target)
        numbers = self._numbering(space)
        return ready._form if numbers is None else Renumbered(ready._form, numbers)

    @functools.cached_property
    def kind(self) -> tuple[object, ...]:
        """What tells one compiled form's type from another's."""
        return self.whole, forms.kind_of(self._form)

    @property
    def whole(self) -> bool:
        """Does the compiled form give ints, in a space whose costs are ints?"""
        is_program = isinstance(self._form, forms.Program)
        return self.space is not None and self.space.integer and not is_program

    @functools.cached_property
    def _form(self) -> Form:
        assert self.space is not None
        if form := self._special_form():
            return form
        writer = ProgramWriter(self.space)
        self._write_steps(writer, ())
        return writer.program()

    def _special_form(self) -> Form | None:
        """A form of its own, if it has one that is quicker than a `Program`."""
        return None

    def write(self, writer: ProgramWriter, changes: tuple[Change, ...]) -> None:
        """Add it to a larger heuristic's program, which applies `changes` to its value."""
        numbers = self._numbering(writer.space)
        if numbers is None:
            self._write_steps(writer, changes)
        else:
            writer.add_form(Renumbered(self._form, numbers), changes)

    def _write_steps(self, writer: ProgramWriter, changes: tuple[Change, ...]) -> None:
        writer.add_form(self._form, changes)

    def _numbering(self, space: Encoded) -> np.ndarray | None:
        """For each node number of an equal space, the number here; None if they are the same."""
        own = self.space
        if own is None or space.rules is own.rules or not isinstance(space, Prepared):
            return None
        if isinstance(space, Grid) and isinstance(own, Grid) and space.width == own.width:
            return None
        rules, numbers = self._last_numbering
        if rules is not space.rules:
            members = space.members()
            numbers = np.arange(space.size, dtype=np.uint32)
            numbers[members] = own.numbers(space.labels(members))
            if (numbers[members] == members).all():
                numbers = None
            self._last_numbering = space.rules, numbers
        return numbers


class Zero(Heuristic):
    is_zero = True
    unit = 0

    def _special_form(self) -> forms.Zero:
        return forms.Zero(0 if self.space is None or self.space.integer else 0.0)

    def _function(self) -> Estimator:
        value = self._special_form().value
        return lambda node, target: value

    def _write_steps(self, writer: ProgramWriter, changes: tuple[Change, ...]) -> None:
        writer.add(forms.ZERO, changes)


@dataclass(eq=False, repr=False, kw_only=True)
class ForGoal(Heuristic):
    """Its one part, made ready for a set of targets or a goal test. It is never compiled."""

    at: Callable[[Label], Cost]  # its value at a node

    def on(self, space: Space, weight: Weight) -> Heuristic:
        return self.parts[0].on(space, weight)

    def _prepare(self, target: Target) -> Heuristic:
        return self.parts[0].towards(target)

    def _function(self) -> Estimator:
        goal = self.target
        assert isinstance(goal, Goal)
        # A user's own search passes the goal on as it was given, or may ask about any other node.
        spellings = goal, goal.test if goal.nodes is None else frozenset(goal.nodes)

        def estimate(node: Label, target: Target) -> Cost:
            return self.at(node) if target in spellings else self.parts[0](node, target)

        return estimate
