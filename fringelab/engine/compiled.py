"""Run a loop compiled, for a batch of pairs."""

import math
import sys
from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np

from fringelab import jit, progress
from fringelab.engine import events
from fringelab.engine.children import are_ours
from fringelab.engine.kernel import Batch, Settings, compile_kernel
from fringelab.engine.outcomes import Outcomes
from fringelab.engine.pairs import Pairs
from fringelab.engine.plan import MEMORIES, TIES, Plan
from fringelab.engine.records import (
    WHOLE_INFINITY,
    CostsTooLargeError,
    LimitReached,
    OutOfRoomError,
)
from fringelab.engine.rounding import SAFE_INTEGER, loosened
from fringelab.engine.tally import LIMIT, tally_dtype
from fringelab.engine.workspace import UNBOUNDED, Layout, Workspace
from fringelab.jit import pipeline, user_code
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


_kernels: dict[Hashable, Kernel] = {}


def kernel_for(plan: Plan, pairs: Pairs, trace: bool) -> Kernel | None:
    """The kernel for these searches, unless they are of a kind that is always interpreted."""
    space, h, option_types = plan.space, plan.heuristic, _compiled_type(plan.options)
    if not jit.ENABLED or pairs.numbers is None or option_types is None:
        return None
    if not (isinstance(space, Encoded) and h.compiles):
        return None
    layout, form = _layout(plan), h.form(space, pairs.numbers.item(0, 1))
    rules = type(space.rules)
    types = rules, layout, h.kind, type(form), option_types, plan.own_counters
    methods = () if are_ours(rules) else tuple(getattr(rules, name) for name in RULES)
    key = user_code.snapshot(plan.loop), user_code.snapshot(methods), plan.memory, trace, types
    if key not in _kernels:
        function = compile_kernel(plan.loop, MEMORIES[plan.memory], trace, layout.hashed)
        ours = user_code.is_ours(plan.loop.__code__) and h.is_built_in
        ours = ours and are_ours(rules)
        _kernels[key] = Kernel(function, is_users=not ours)
    return _kernels[key]


def _compiled_type(option: object) -> Hashable | None:
    """What decides an option's compiled type, or None if it has none."""
    if type(option) is tuple:
        types = tuple(map(_compiled_type, option))
        return None if None in types else types
    if isinstance(option, np.ndarray):
        return pipeline.type_of(option) if option.dtype.kind in "biuf" else None
    known = option is None or isinstance(option, int | float | str | np.number | np.bool_)
    return type(option) if known else None


def _layout(plan: Plan) -> Layout:
    space, h = plan.space, plan.heuristic
    assert isinstance(space, Encoded)
    return Layout(
        g=np.int64 if space.integer else np.float64,
        h=np.int64 if space.integer and h.whole else np.float64,
        state=space.number_type,
        hashed=space.size is None or plan.memory == "tree",
    )


class Run:
    """A batch of compiled searches. A heuristic for each target needs them to share one."""

    def __init__(self, kernel: Kernel, plan: Plan, pairs: Pairs, trace: bool = False) -> None:
        assert isinstance(plan.space, Encoded) and pairs.numbers is not None
        self.kernel, self.plan, self.space, self.trace = kernel, plan, plan.space, trace
        self.layout = _layout(plan)
        self.batch = Batch(
            pairs=pairs.numbers,
            tallies=np.zeros(len(pairs), tally_dtype(plan.own_counters, self.layout.g)),
            events=np.empty(FIRST_EVENTS if trace else 0, events.event_dtype(self.layout.state)),
            paused=progress.this_thread.paused,
        )
        if self.space.size is None:
            unsolvable = [not self.space.may_reach(*pair) for pair in pairs.ends]
            self.batch.tallies["_unsolvable"] = unsolvable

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
        plan, h = self.plan, self.plan.heuristic
        targets = self.batch.pairs[:, 1]
        assert not h.per_target or (targets == targets[0]).all()
        form = h.form(self.space, targets.item(0))
        fixed = self.space.rules, form, plan.options, self._settings()
        while True:
            buffers = workspace.buffers(self.layout)
            try:
                self.kernel.function(*fixed, self.batch, buffers)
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
        trace = self.batch.events[: last["_events"]]
        return Outcomes(
            engine="compiled",
            tallies=tallies,
            own_counters=self.plan.own_counters,
            path=space.unfold(space.labels(buffers.path[: last["_states"]])),
            solutions=buffers.solutions[: last["_solutions"]].tolist(),
            events=events.columns(trace, space.labels) if self.trace else None,
        )
