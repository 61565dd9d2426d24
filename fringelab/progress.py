"""A progress bar for whatever takes more than a moment. FRINGELAB_PROGRESS=0 turns bars off.

Work is wrapped in a `Task`, and calls `poll` now and then. A bar is drawn by the thread that does
the work, and the time that this takes is kept out of the searches' clocks.
"""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from tqdm import tqdm

FIRST_DRAWING, BETWEEN_DRAWINGS = 2.0, 0.5  # seconds
WITH_TOTAL = "{desc}: {percentage:3.0f}%|{bar}| [{elapsed}<{remaining}{postfix}]"
WITHOUT_TOTAL = "{desc}: [{elapsed}{postfix}]"


class _ThreadState(threading.local):
    def __init__(self) -> None:
        self.tasks: list[Task] = []  # outermost first
        self.next_drawing = 0.0
        # The nanoseconds spent in drawing. It is an array so that compiled code can read it.
        self.paused = np.zeros(1, np.int64)


this_thread = _ThreadState()
if hasattr(os, "register_at_fork"):  # a forked worker must not draw its parent's bar
    os.register_at_fork(after_in_child=lambda: setattr(this_thread, "tasks", []))


def nanoseconds() -> int:
    """The time, on a clock that stands still while this thread draws a bar."""
    return time.perf_counter_ns() - this_thread.paused.item()


class Task:
    """Work that may take long, for a `with` statement. Nested tasks share the outermost's bar.

    Attributes
    ----------
    total, done : int
        The amount of work, if that is known, and how much of it is finished.
    step : int
        How much of this task a task inside it stands for. The bar moves with that one too.
    refresh : function, optional
        It is given the task before each drawing, to set `done` or `note` for compiled code.
    """

    done, step, note = 0, 0, ""
    refresh: Callable[[Task], None] | None = None
    _bar: tqdm | None = None

    def __init__(
        self, name: str, total: int | None = None, unit: str = "", show: bool = True
    ) -> None:
        self.name, self.total, self.unit, self.show = name, total, unit, show

    def __enter__(self) -> Task:
        self._started = time.perf_counter()
        self._tasks = this_thread.tasks
        self._tasks.append(self)
        return self

    def __exit__(self, *error: object) -> None:
        self._tasks.pop()
        if self._bar is not None:
            self._bar.n = self._bar.total or 0  # or a notebook would keep the bar, in red
            self._bar.close()

    def advance(self, amount: int = 1) -> None:
        self.done += amount
        poll()

    def _text(self) -> str:
        count = f"{self.done:,}/{self.total:,}" if self.total else f"{self.done:,}"
        parts = [f"{count} {self.unit}" if self.unit else "", self.note]
        return ", ".join(part for part in parts if part)

    def _draw(self, inner: list[Task]) -> None:
        for task in (self, *inner):
            if task.refresh:
                task.refresh(task)
        if self._bar is None:
            from tqdm.auto import tqdm

            layout = WITH_TOTAL if self.total else WITHOUT_TOTAL
            self._bar = tqdm(
                desc=self.name, total=self.total, bar_format=layout, leave=False, smoothing=0
            )
            if not self._bar.disable:
                self._bar.start_t -= time.perf_counter() - self._started
        self._bar.total = self.total
        self._bar.n = (self.total or 0) * _share_done([self, *inner])
        texts = [self._text()]
        for task in inner:
            if time.perf_counter() - task._started > FIRST_DRAWING:
                texts.append(f"{task.name} {task._text()}".strip())
        self._bar.set_postfix_str("; ".join(text for text in texts if text))


def _share_done(tasks: list[Task]) -> float:
    share = 0.0
    for task in reversed(tasks):
        share = min(1, (task.done + task.step * share) / task.total) if task.total else 0
    return share


def poll() -> None:
    """Draw this thread's bar, if it has one and it is time to."""
    tasks = this_thread.tasks
    if not tasks or not tasks[0].show:
        return
    now = time.perf_counter()
    if now < this_thread.next_drawing or now < tasks[0]._started + FIRST_DRAWING:
        return
    this_thread.next_drawing = now + BETWEEN_DRAWINGS
    if os.environ.get("FRINGELAB_PROGRESS") != "0":
        tasks[0]._draw(tasks[1:])
        this_thread.paused += round((time.perf_counter() - now) * 1e9)
