"""Numeric axes: their scale, their range, and ticks that do not run into each other."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal, TypeAlias

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.scale import SymmetricalLogTransform
from numpy.typing import ArrayLike

from fringelab.figures.quantities import BYTES, PERCENT, SECONDS
from fringelab.style import text_width

Direction: TypeAlias = Literal["x", "y"]

# Values that differ by this factor get a logarithmic axis, on which a zero is awkward.
WIDE_RANGE, WIDE_RANGE_WITH_ZERO = 5, 30
INTERVAL_REACH = 2  # an interval stretches an axis by at most this factor beyond the estimates
MOST_TICKS = 7


def scale_measure(ax: Axes, direction: Direction, values: ArrayLike, unit: str = "") -> None:
    """An axis for measured values: logarithmic if they have a wide range."""
    finite = _finite(values)
    _set_scale(ax, direction, finite, unit, log=_is_wide(finite))


def scale_setting(ax: Axes, values: ArrayLike, unit: str = "") -> None:
    """An x axis for the values of a setting, on the scale that spaces them more evenly.

    So sizes that double get a logarithmic axis, and numbers that count up get a linear one.
    """
    distinct = np.unique(_finite(values))
    logarithmic = False
    if _is_wide(distinct):
        logs = np.log(distinct[distinct > 0])
        logarithmic = _unevenness(logs) < _unevenness(distinct[distinct > 0])
    _set_scale(ax, "x", distinct, unit, log=logarithmic)


def include_intervals(
    ax: Axes, direction: Direction, estimates: ArrayLike, ends: ArrayLike
) -> None:
    """Widen the axis for the ends of intervals, but never so far as to squeeze the estimates.

    A longer interval runs off the edge.
    """
    estimates, ends = _finite(estimates), _finite(ends)
    if len(estimates) and estimates.min() >= 0:
        ends = ends.clip(estimates.min() / INTERVAL_REACH, estimates.max() * INTERVAL_REACH)
    points = np.column_stack([ends, ends])
    ax.update_datalim(points, updatex=direction == "x", updatey=direction == "y")
    ax.autoscale_view()


def _set_scale(ax: Axes, direction: Direction, values: np.ndarray, unit: str, *, log: bool) -> None:
    axis = ax.xaxis if direction == "x" else ax.yaxis
    set_scale = ax.set_xscale if direction == "x" else ax.set_yscale
    positive = values[values > 0]
    # Panels may share this axis, and then it must go on showing what the others drew.
    if log or axis.get_scale() != "linear":
        shared = ax.get_shared_x_axes() if direction == "x" else ax.get_shared_y_axes()
        drawn = [
            other.dataLim.intervalx if direction == "x" else other.dataLim.intervaly
            for other in shared.get_siblings(ax)
        ]
        if (_finite([*values, *np.ravel(drawn)]) > 0).all():
            set_scale("log")
        else:  # a linear stretch at the bottom shows the zeros
            smallest = min([*positive, axis.get_minpos()])
            set_scale("symlog", linthresh=smallest, linscale=0.4)
            axis.set_minor_locator(ticker.NullLocator())
    axis.set_major_formatter(lambda value, _: _tick_label(value, unit))
    axis.set_minor_formatter(ticker.NullFormatter())
    axis.set_major_locator(_Ticks(whole=not unit and bool((values % 1 == 0).all())))


def _tick_label(value: float, unit: str) -> str:
    """A plain decimal. A time, a size or a share has its unit at each tick."""
    if value and (unit == BYTES or (unit == SECONDS and value < 1)):
        return ticker.EngFormatter(unit)(value)
    if unit == PERCENT:
        return f"{100 * value:,.6g}%"
    if abs(value) >= 1e6:
        text = ticker.EngFormatter(sep="")(value) if value % 1000 == 0 else f"{value:,.10g}"
    else:
        text = f"{value:,.9f}".rstrip("0").rstrip(".")
    return f"{text} s" if value and unit == SECONDS else text


class _Ticks(ticker.Locator):
    """The closest round ticks whose labels have room, on the axis as it is finally laid out."""

    axis: Axis

    def __init__(self, whole: bool) -> None:
        self.whole = whole

    def __call__(self) -> Sequence[float]:
        low, high = sorted(self.axis.get_view_interval())
        ticks: list[float] = []
        for choice in self._choices(low, high):
            inside = [tick for tick in choice if low <= tick <= high]
            if 2 <= len(inside) <= MOST_TICKS and self._have_room(inside):
                return inside
            ticks = inside[:1] or ticks
        return ticks

    def _choices(self, low: float, high: float) -> Iterator[Sequence[float]]:
        scale = self.axis.get_scale()
        if scale in ("log", "symlog") and high > 0:
            zero = [0.0] if scale == "symlog" else []
            transform = self.axis.get_transform()
            start = transform.linthresh if isinstance(transform, SymmetricalLogTransform) else low
            powers = range(math.floor(math.log10(start)), math.ceil(math.log10(high)) + 1)
            spacings = [(1, leading) for leading in ([1, 2, 3, 5], [1, 2, 5], [1, 3])]
            spacings += [(stride, [1]) for stride in range(1, len(powers))]
            for stride, leading in spacings:
                decades = [10.0**power for power in powers if power % stride == 0]
                ticks = [digit * decade for decade in decades for digit in leading]
                yield zero + [tick for tick in ticks if tick > 0.999 * start]
        for count in range(MOST_TICKS, 0, -1):
            locator = ticker.MaxNLocator(count, steps=[1, 2, 5, 10], integer=self.whole)
            yield locator.tick_values(low, high)

    def _have_room(self, ticks: list[float]) -> bool:
        ax = self.axis.axes
        is_x = self.axis is ax.xaxis
        pixels = ax.transData.transform(np.column_stack([ticks, ticks]))[:, 0 if is_x else 1]
        gaps = np.abs(np.diff(pixels)) / ax.figure.dpi
        if not is_x:
            return bool(gaps.min() >= 0.18)
        labels = self.axis.get_major_formatter().format_ticks(ticks)
        widths = np.array([text_width(label) for label in labels])
        return bool((gaps >= (widths[:-1] + widths[1:]) / 2 + 0.07).all())


def _finite(values: ArrayLike) -> np.ndarray:
    numbers = np.asarray(values, float).ravel()
    return numbers[np.isfinite(numbers)]


def _is_wide(values: np.ndarray) -> bool:
    positive = values[values > 0]
    if not len(positive) or values.min() < 0:
        return False
    factor = WIDE_RANGE if values.min() > 0 else WIDE_RANGE_WITH_ZERO
    return bool(positive.max() >= factor * positive.min())


def _unevenness(ordered: np.ndarray) -> float:
    """It is least when all the gaps are equal."""
    gaps = np.diff(ordered)
    return float(np.square(gaps / gaps.sum()).sum())
