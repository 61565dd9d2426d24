"""Progress bars: when they show, and that they take nothing from a search's time."""

import time

import pytest

from fringelab import progress
from fringelab.progress import Task


@pytest.fixture(autouse=True)
def at_once(monkeypatch):
    monkeypatch.delenv("FRINGELAB_PROGRESS", raising=False)
    monkeypatch.setattr(progress, "FIRST_DRAWING", 0)
    monkeypatch.setattr(progress, "BETWEEN_DRAWINGS", 0)


def test_nested_tasks_share_one_bar(capsys):
    with Task("Outer", 4, "maps") as outer:
        outer.done, outer.step = 1, 2
        with Task("Inner", 10, "pairs") as inner:
            inner.advance(5)
    shown = capsys.readouterr().err
    assert "Outer:  50%" in shown and "1/4 maps; Inner 5/10 pairs" in shown
    assert "Inner:" not in shown and not progress.this_thread.tasks


def test_bars_stay_away(capsys, monkeypatch):
    def work(show=True):
        with Task("Outer", show=show), Task("Inner", 3) as inner:
            inner.advance()
        return capsys.readouterr().err

    assert work() and not work(show=False)
    monkeypatch.setenv("FRINGELAB_PROGRESS", "0")
    assert not work()
    monkeypatch.delenv("FRINGELAB_PROGRESS")
    monkeypatch.setattr(progress, "FIRST_DRAWING", 1000)
    assert not work()


def test_the_clock_stands_still_while_a_bar_is_drawn():
    with Task("Slow to draw") as task:
        task.refresh = lambda task: time.sleep(0.05)
        started, ours = time.perf_counter_ns(), progress.nanoseconds()
        progress.poll()
        counted = progress.nanoseconds() - ours
        assert time.perf_counter_ns() - started - counted >= 50_000_000
