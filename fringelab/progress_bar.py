"""Drawing the progress bar, in a terminal or a notebook. progress.py decides when."""

import io
import sys
import time
from collections.abc import Callable

from tqdm import tqdm

from fringelab import progress
from fringelab.progress import Task

WITH_TOTAL = "{desc}: {percentage:3.0f}%|{bar}| [{elapsed}<{remaining}{postfix}]"
WITHOUT_TOTAL = "{desc}: [{elapsed}{postfix}]"


class Bar(tqdm):
    """The bar of an outermost task. Its `n` is the share of the work that is done."""

    n: float

    def __init__(self, task: Task) -> None:
        self.task = task
        self.measuring_since: float | None = None
        self.measured_share = self.measured_seconds = 0.0
        in_notebook = {"file": io.StringIO(), "ascii": False} if _is_notebook() else {}
        super().__init__(desc=task.name, total=1, leave=False, **in_notebook)

    def draw(self, inner: list[Task]) -> None:
        now, tasks = time.perf_counter(), [self.task, *inner]
        for task in tasks:
            if task.refresh:
                task.refresh(task)
        share = max(self.n, _share_done(tasks))  # work that is done again starts again from 0

        # The pace is measured between drawings, from the first progress on, and not over compiling.
        is_compiling = tasks[-1].name == "compiling"
        if self.measuring_since and not is_compiling:
            self.measured_share += share - self.n
            self.measured_seconds += now - self.measuring_since
        self.measuring_since = now if share and not is_compiling else None
        self.n = share

        lasting = [task for task in inner if now - task.started > progress.FIRST_DRAWING]
        named = inner[-1:] if is_compiling else lasting
        texts = [_text(self.task), *(f"{task.name} {_text(task)}".strip() for task in named)]
        self.set_postfix_str("; ".join(filter(None, texts)))

    @property
    def format_dict(self) -> dict[str, object]:
        return super().format_dict | {
            "bar_format": WITH_TOTAL if self.task.total else WITHOUT_TOTAL,
            "elapsed": time.perf_counter() - self.task.started,
            "rate": self.measured_seconds and self.measured_share / self.measured_seconds,
        }

    def status_printer(self, file: io.TextIOBase) -> Callable[[str], None]:
        """In a notebook the bar is a line of text in an output of its own, which `close` empties.
        A widget would be saved as an error, and to clear the cell would lose its other output."""
        if not _is_notebook():
            return tqdm.status_printer(file)
        from IPython.display import display

        output = display({"text/plain": ""}, raw=True, display_id=True)
        return lambda text: output.update({"text/plain": text}, raw=True)


def _is_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def _text(task: Task) -> str:
    count = f"{task.done:,}/{task.total:,}" if task.total else f"{task.done:,}"
    return ", ".join(filter(None, [task.unit and f"{count} {task.unit}", task.note]))


def _share_done(tasks: list[Task]) -> float:
    share = 0.0
    for task in reversed(tasks):
        share = min(1, (task.done + task.step * share) / task.total) if task.total else 0
    return share
