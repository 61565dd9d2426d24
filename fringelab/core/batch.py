"""Run a loop compiled, for a batch of pairs."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

import numpy as np

from fringelab import compiled as jit
from fringelab import progress
from fringelab.compiled import pipeline, user_code
from fringelab.core import events
from fringelab.core.children import are_ours
from fringelab.core.kernel import Batch, Settings, compile_kernel
from fringelab.core.outcomes import Outcomes
from fringelab.core.pairs import Pairs
from fringelab.core.plan import MEMORIES, TIES, Plan
from fringelab.core.records import (
    WHOLE_INFINITY,
    CostsTooLargeError,
    LimitReached,
    OutOfRoomError,
)
from fringelab.core.rounding import SAFE_INTEGER, loosened
from fringelab.core.tally import LIMIT, tally_dtype
from fringelab.core.workspace import UNBOUNDED, Layout, Workspace
from fringelab.spaces.base import Encoded

RULES = "first_edge", "next_edge", "moves_between"
FIRST_EVENTS = 4096
# A search that fills a buffer begins again. Under a time limit it may lose only this much so.
MOST_LOST_SECONDS = 0.003


@dataclass
class Kernel:
    """One loop, compiled for one kind of space, heuristic and options."""

    function: Callable[..., None]
    is_users: bool  # is any of the code in it a user's?
    checked: int = 0  # the expansions in which it has been seen to agree with Python
    refusal: Exception | None = None  # why it must not be used


_kernels: dict[object, Kernel] = {}


def can_compile(plan: Plan, pairs: Pairs) -> bool:
    """False for the kinds of search that are always interpreted."""
    if not jit.ENABLED or pairs.numbers is None or _compiled_type(plan.options) is None:
        return False
    return plan.heuristic.compiles


def _compiled_type(option: object) -> object:
    """What decides an option's compiled type, or None if it has none."""
    if type(option) is tuple:
        types = tuple(map(_compiled_type, option))
        return None if None in types else types
    if isinstance(option, np.ndarray):
        return pipeline.type_of(option) if option.dtype.kind in "biuf" else None
    if isinstance(option, int) and not -(2**63) <= option < 2**63:
        return None
    known = option is None or isinstance(option, int | float | str | np.number | np.bool_)
    return type(option) if known else None


def _kernel(plan: Plan, rules: type, types: object, trace: bool, hashed: bool) -> Kernel:
    """Any edit to the user's code, or to what it reads, makes it another kernel."""
    code: tuple[object, ...] = (plan.loop,)
    if not are_ours(rules):
        code += tuple(getattr(rules, name) for name in RULES)
    key = *map(user_code.compile_key, code), rules, types, plan.memory, plan.own_counters, trace
    kernel = _kernels.get(key)
    if kernel is None:
        function = compile_kernel(plan.loop, MEMORIES[plan.memory], trace, hashed)
        our_loop = user_code.is_ours(plan.loop.__code__)
        all_ours = our_loop and are_ours(rules) and plan.heuristic.is_built_in
        kernel = _kernels[key] = Kernel(function, is_users=not all_ours)
    return kernel


class Run:
    """A batch of compiled searches. A heuristic for each target needs them to share one."""

    def __init__(self, plan: Plan, pairs: Pairs, trace: bool) -> None:
        space, h, numbers = cast(Encoded, plan.space), plan.heuristic, pairs.numbers
        assert numbers is not None
        assert len(numbers) == 1 or not h.per_target or (numbers[:, 1] == numbers[0, 1]).all()
        self.plan, self.space, self.trace = plan, space, trace
        self.form = h.form(space, numbers.item(0, 1))
        self.layout = layout = Layout(
            g=np.int64 if space.integer else np.float64,
            h=np.int64 if space.integer and h.whole else np.float64,
            state=space.number_type,
            hashed=space.size is None or plan.memory == "tree",
        )
        types = layout, h.kind, type(self.form), _compiled_type(plan.options)
        self.kernel = _kernel(plan, type(space.rules), types, trace, layout.hashed)
        self.batch = Batch(
            pairs=numbers,
            tallies=np.zeros(len(numbers), tally_dtype(plan.own_counters, layout.g)),
            events=np.empty(FIRST_EVENTS if trace else 0, events.event_dtype(layout.state)),
            paused=progress.this_thread.paused,
        )
        if space.size is None:
            self.batch.tallies["_unsolvable"] = [not space.may_reach(*pair) for pair in pairs.ends]

    @property
    def row(self) -> int:
        """The first search that has not ended."""
        return int(self.batch.tallies["_status"].argmin())

    def show_progress(self, task: progress.Task) -> None:
        task.done = self.row
        task.note = f"{self.batch.tallies['expanded'][task.done]:,} expansions"

    def compile(self) -> None:
        """Compile the kernel, if that is still to do, and search nothing."""
        self.batch.tallies["_status"] = LIMIT  # it passes over a search that has ended
        self.outcomes()

    def outcomes(self) -> Outcomes:
        """Search. Whatever the compiled code raises passes through."""
        try:
            workspace = self.space.workspaces.pop()
        except IndexError:
            workspace = Workspace(self.space.size)
        try:
            self._search(workspace)
            return self._read(workspace)
        finally:
            self.space.workspaces.append(workspace)

    def _search(self, workspace: Workspace) -> None:
        fixed = self.space.rules, self.form, self.plan.options, self._settings()
        while True:
            try:  # no variable holds the buffers, so that old ones go before larger ones come
                self.kernel.function(*fixed, self.batch, workspace.buffers(self.layout))
                return
            except LimitReached:
                pass  # the kernel goes on with the next pair
            except OutOfRoomError as full:
                self._make_room(workspace, full.args[0])

    def _settings(self) -> Settings:
        plan, whole = self.plan, self.layout.h is np.int64
        cutoff = WHOLE_INFINITY - 1 if whole else sys.float_info.max  # an infinite f is pruned
        if plan.cutoff is not None:
            cutoff = max(-1, min(cutoff, loosened(plan.cutoff)))
        by_g, by_age = TIES[plan.ties]
        return Settings(
            infinity=WHOLE_INFINITY if whole else math.inf,
            last_state=np.uint64((self.space.size or 2**64) - 1),
            cutoff=math.floor(cutoff) if whole else float(cutoff),
            max_stored=self.space.max_stored,
            max_expansions=plan.max_expansions,
            max_nanoseconds=plan.max_nanoseconds,
            reopen=plan.reopen,
            by_g=by_g,
            by_age=by_age,
        )

    def _make_room(self, workspace: Workspace, name: str) -> None:
        """Enlarge a buffer, and get the search that filled it ready to begin again."""
        tallies, row, limit = self.batch.tallies, self.row, self.plan.max_seconds
        lost = (tallies["_nanoseconds"].item(row) + progress.nanoseconds()) / 1e9
        unsolvable = tallies["_unsolvable"][row]
        tallies[row] = 0
        tallies["_unsolvable"][row] = unsolvable
        if name == "events":
            if len(self.batch.events) >= events.MAX_EVENTS:
                raise events.TraceTooLongError from None
            longer = np.empty(8 * len(self.batch.events), self.batch.events.dtype)
            self.batch = self.batch._replace(events=longer)
        elif name in UNBOUNDED and limit is not None and lost > MOST_LOST_SECONDS:
            workspace.reserve(name, 4 * limit / lost)
        else:
            workspace.make_room(name)

    def _read(self, workspace: Workspace) -> Outcomes:
        tallies, buffers, space = self.batch.tallies, workspace.buffers(self.layout), self.space
        if self.layout.g is not self.layout.h and tallies["_cost"].max() > SAFE_INTEGER:
            raise CostsTooLargeError
        last = tallies[-1]
        trace = None
        if self.trace:
            trace = events.columns(self.batch.events[: last["_events"]], space.labels)
        return Outcomes(
            engine="compiled",
            tallies=tallies,
            own_counters=self.plan.own_counters,
            path=space.unfold(space.labels(buffers.path[: last["_states"]])),
            solutions=buffers.solutions[: last["_solutions"]].tolist(),
            events=trace,
        )
