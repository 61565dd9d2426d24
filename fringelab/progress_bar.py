"""Drawing the progress bar, in a terminal or a notebook. progress.py decides when."""

import io
import sys
import time
from collections.abc import Callable

from tqdm import tqdm

from fringelab.progress import FIRST_DRAWING, Task, clock

WITH_TOTAL = "{desc}: {percentage:3.0f}%|{bar}| [{elapsed}<{remaining}{postfix}]"
WITHOUT_TOTAL = "{desc}: [{elapsed}{postfix}]"
IN_NOTEBOOK = "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


class Bar(tqdm):
    """The bar of an outermost task. Its `n` is the share of the work that is done."""

    n: float
    rate = 0.0  # the share that is done in a second, once that is known
    first_progress: tuple[float, float] | None = None  # a share, and the clock at that time

    def __init__(self, task: Task) -> None:
        self.task = task
        in_notebook = {"file": io.StringIO(), "ascii": False} if IN_NOTEBOOK else {}
        super().__init__(desc=task.name, total=1, leave=False, **in_notebook)

    def draw(self, inner: list[Task]) -> None:
        now, tasks = time.perf_counter(), [self.task, *inner]
        for task in tasks:
            if task.refresh:
                task.refresh(task)
        self.n = max(self.n, _share_done(tasks))  # work that is done again starts again from 0

        # `clock` leaves out this thread's compiling, and a worker's precedes the first progress.
        is_compiling = tasks[-1].name == "compiling"
        if self.n and not is_compiling:
            share, then = self.first_progress = self.first_progress or (self.n, clock())
            self.rate = (self.n - share) / (clock() - then) if self.n > share else 0

        lasting = [task for task in inner if now - task.started > FIRST_DRAWING]
        named = inner[-1:] if is_compiling else lasting
        texts = [_text(self.task), *(f"{task.name} {_text(task)}".strip() for task in named)]
        self.set_postfix_str("; ".join(filter(None, texts)))

    @property
    def format_dict(self) -> dict[str, object]:
        return super().format_dict | {
            "bar_format": WITH_TOTAL if self.task.total else WITHOUT_TOTAL,
            "elapsed": time.perf_counter() - self.task.started,
            "rate": self.rate,
        }

    def status_printer(self, file: io.TextIOBase) -> Callable[[str], None]:
        """In a notebook the bar is a line of text in an output of its own, which `close` empties.
        A widget would be saved as an error, and to clear the cell would lose its other output."""
        if not IN_NOTEBOOK:
            return tqdm.status_printer(file)
        from IPython.display import display

        output = display({"text/plain": ""}, raw=True, display_id=True)
        return lambda text: output.update({"text/plain": text}, raw=True)


def _text(task: Task) -> str:
    count = f"{task.done:,}/{task.total:,}" if task.total else f"{task.done:,}"
    return ", ".join(filter(None, [task.unit and f"{count} {task.unit}", task.note]))


def _share_done(tasks: list[Task]) -> float:
    share = 0.0
    for task in reversed(tasks):
        share = min(1, (task.done + task.step * share) / task.total) if task.total else 0
    return share
