"""Who is timed when, so that neither the order of a list nor a busy machine picks the winner.

The pairs are cut into turns. In each lap of a turn, every contestant searches all of the turn's
pairs, and a search's time is the least of its laps: a disturbance only ever adds time.
"""

import itertools
import math
import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from fringelab.engine.counters import Counters
from fringelab.experiments.contestants import Contestant, Task
from fringelab.jit import poll

COUNTS = ("length", *Counters._fields)
# Long turns, since short ones would let the processor learn a search by heart between laps.
TURN = 1000
TABLE_BYTES = 2**27  # for the distance tables of one turn's targets

# Without `repeats`, the number of laps depends on how long the searches take.
QUICK_TURN, QUICK_LAPS, MOST_LAPS = 0.05, 5, 7  # seconds, and laps
SLOW_TURN, SLOW_SEARCH = 0.5, 0.02  # seconds: too long to slip between two disturbances
SETTLED = 0.98  # a lap that leaves this much of the total time found little to correct

Columns = dict[str, np.ndarray]


def race(task: Task, entered: list[Contestant], repeats: list[int | None]) -> Columns:
    """Each column of results, with a row for each pair and a column for each contestant."""
    shape = len(task.ends) // 2, len(entered)
    columns: Columns = {name: np.zeros(shape, np.int64) for name in ("outcome", *COUNTS)}
    columns |= {name: np.zeros(shape) for name in ("seconds", "estimate", "prepare_seconds")}
    columns |= {"cost": np.zeros(shape), "engine": np.empty(shape, object)}
    columns["prepare_seconds"][:] = [c.prepare_seconds for c in entered]

    # Sorted by name, so that the order in which they were listed has no effect at all.
    field = sorted(range(len(entered)), key=lambda i: (entered[i].name, entered[i].heuristic))
    rng = np.random.default_rng(zlib.crc32(repr(task.ends[:2]).encode()))
    # The memory for per-target tables shortens the turns, but only of those who need them.
    for per_target in (False, True):
        group = [index for index in field if _per_target(entered[index]) == per_target]
        if not group:
            continue
        step = TURN
        if per_target:
            tables = {entered[index].h for index in group}
            step = min(step, TABLE_BYTES // sum(8 * h.space.size for h in tables))
        if len(group) > 1 and {repeats[index] for index in group} == {1}:
            step = min(step, math.ceil(shape[0] / 4))  # one lap cannot balance the order
        orders = _orders(group, rng)
        if len(entered) > 1:
            for index in group:
                entered[index].warm_up(task)
        for first in range(0, shape[0], max(step, 1)):
            rows = range(first, min(first + max(step, 1), shape[0]))
            _turn(task, _pieces(task, entered, group, rows, columns), repeats, orders, columns)
    return columns


def _per_target(contestant: Contestant) -> bool:
    return getattr(contestant.h, "per_target", False)


def _orders(group: list[int], rng: np.random.Generator) -> Iterator[list[int]]:
    """Shuffled, and then the reverse: A follows B as often as B follows A, on caches left warm."""
    while True:
        order = rng.permutation(group).tolist()
        yield order
        yield order[::-1]


def _pieces(
    task: Task, entered: list[Contestant], group: list[int], rows: range, columns: Columns
) -> dict[int, list[tuple[Contestant, slice]]]:
    """The calls that make up each contestant's lap: one, or one for each target's table."""
    if not _per_target(entered[group[0]]):
        return {index: [(entered[index], slice(rows.start, rows.stop))] for index in group}
    pieces: dict[int, list[tuple[Contestant, slice]]] = {index: [] for index in group}
    for row in rows:
        ready = {}
        for index in group:
            if (h := entered[index].h) not in ready:
                ready[h] = h.towards(task.ends[2 * row + 1])
            aimed = ready[h]
            columns["prepare_seconds"][row, index] += aimed.target_seconds
            pieces[index].append((replace(entered[index], h=aimed), slice(row, row + 1)))
    return pieces


def _turn(
    task: Task,
    pieces: dict[int, list[tuple[Contestant, slice]]],
    repeats: list[int | None],
    orders: Iterator[list[int]],
    columns: Columns,
) -> None:
    totals: dict[int, list[float]] = {index: [] for index in pieces}  # after each lap
    running = set(pieces)
    for lap in itertools.count():
        for index in filter(running.__contains__, next(orders)):
            poll()
            for contestant, rows in pieces[index]:
                _record(contestant.run(task, rows), columns, rows, index, first=not lap)
            seconds = columns["seconds"][pieces[index][0][1].start : rows.stop, index]
            totals[index].append(seconds.sum())
            wanted = repeats[index]
            if lap + 1 == wanted if wanted else enough(totals[index], len(seconds)):
                running.remove(index)
        if not running:
            return


def enough(totals: list[float], searches: int) -> bool:
    """Has a turn had enough laps? `totals` is the sum of its least times after each."""
    if totals[-1] > max(SLOW_TURN, SLOW_SEARCH * searches) or len(totals) == MOST_LAPS:
        return True
    fewest = QUICK_LAPS if totals[-1] < QUICK_TURN else 2
    return len(totals) >= fewest and totals[-1] >= SETTLED * totals[-2]


def _record(
    results: dict[str, Any], columns: Columns, rows: slice, index: int, first: bool
) -> None:
    if first:
        if _needs_all_digits(results["cost"]):
            columns["cost"] = columns["cost"].astype(object)
        for name, values in results.items():
            columns[name][rows, index] = values
        return
    # A randomised algorithm may have made another search, whose time is not this row's.
    same = columns["length"][rows, index] == results["length"]
    same &= columns["visited"][rows, index] == results["visited"]
    seconds = columns["seconds"][rows, index]
    np.minimum(seconds, results["seconds"], out=seconds, where=same)


def _needs_all_digits(costs: Any) -> bool:
    if isinstance(costs, np.ndarray):
        return costs.dtype.kind == "i" and costs.max() > 2**53
    return any(type(cost) is int and cost > 2**53 for cost in costs)
