"""The limits and tick labels of an axis."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache
from math import floor, log10

import numpy as np
from matplotlib import dates
from matplotlib.ticker import MaxNLocator

from reportgen.arrays import Floats
from reportgen.report.charts import Axis, Chart, Labels, Panel, TimeAxis
from reportgen.report.numbers import fixed
from reportgen.report.periods import MONTHS, Periods

SUFFIXES = {1e12: "T", 1e9: "B", 1e6: "M"}


def x_axis(chart: Chart) -> Axis:
    if isinstance(chart.x, TimeAxis):
        return _time_axis(chart.x, _most_ticks(chart))
    if isinstance(chart.x, Axis):
        return chart.x
    x = np.concatenate([np.concatenate(mark.edges) for panel in chart.panels for mark in panel.marks])
    x = x[np.isfinite(x)]
    return value_axis(x, 3) if chart.x == "values" else _lag_axis(x.min(), x.max())


def thinned_ticks(chart: Chart) -> Iterator[Labels]:
    """All the ticks, then every second, and so on. Dates are named anew, so that none loses its year."""
    ticks = x_axis(chart).ticks
    times = _round_ticks(chart.x, _most_ticks(chart))[1] if isinstance(chart.x, TimeAxis) else []
    zero = next((index for index, (_, label) in enumerate(ticks) if label == "0"), None)
    for stride in range(1, len(ticks) + 1):
        for start in range(stride) if zero is None else [zero % stride]:
            some, labels = ticks[start::stride], _time_labels(times[start::stride])
            yield [(place, labels[at] if labels else label) for at, (place, label) in enumerate(some)]


def y_axis(panel: Panel) -> Axis:
    if panel.y:
        return panel.y
    values = np.concatenate([panel.reach, *(mark.points[1:].ravel() for mark in panel.marks)])
    return value_axis(values, min(max(panel.height // 30, 1), 6), zero=panel.zero)


def value_axis(values: Floats, intervals: int, *, zero: bool = False) -> Axis:
    """It starts and ends at a tick. It starts at zero if asked to, or if the values come near it."""
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    if zero or 0 <= low < high / 4:
        low = min(low, 0)
    if high - low <= 1e-9 * abs(high):
        low, high = (low - abs(low) / 2, high + abs(high) / 2) if high else (0, 1)
    whole = bool((values == values.round()).all())
    ticks = np.asarray(MaxNLocator(intervals + 1, steps=[1, 2, 2.5, 5, 10], integer=whole).tick_values(low, high))
    slack = 1e-6 * (ticks[1] - ticks[0])
    ticks = ticks[np.flatnonzero(ticks <= low + slack)[-1] : np.flatnonzero(ticks >= high - slack)[0] + 1]
    return Axis(ticks[0], ticks[-1], tuple(zip(ticks.tolist(), _labels(ticks), strict=True)))


def _labels(ticks: Floats) -> list[str]:
    largest, step = np.abs(ticks).max(), ticks[1] - ticks[0]
    if largest >= 1e15 or largest < 1e-5:
        return [f"{tick:z.4g}".replace("-", "−") for tick in ticks]
    size = next((size for size in SUFFIXES if largest >= size and step >= size / 100), 1)
    places = -floor(log10(step / size) + 1e-9)
    places += abs(round(step / size, places) - step / size) > 1e-3 * step / size
    return [fixed(tick / size, max(places, 0)) + SUFFIXES.get(size, "") if tick else "0" for tick in ticks]


def _lag_axis(first: float, last: float) -> Axis:
    ticks = MaxNLocator(6, steps=[1, 2, 3, 6, 10], integer=True).tick_values(first, max(last, first + 1))
    return Axis(first - 0.7, last + 0.7, tuple((tick, f"{tick:z.0f}") for tick in ticks if first <= tick <= last))


def _most_ticks(chart: Chart) -> int:
    return 8 if chart.size == "wide" else 4


def _time_axis(axis: TimeAxis, most: int) -> Axis:
    pad, (places, times) = max((axis.last - axis.first) / 100, 0.4), _round_ticks(axis, most)
    labels = _time_labels(times)
    if not times:
        places = list(range(axis.first, axis.last + 1, -(-(axis.last + 1 - axis.first) // most)))
        labels = [*map(Periods(axis.calendar).short, axis.calendar.iso(axis.origin + np.array(places, int)))]
    return Axis(axis.first - pad, axis.last + pad, list(zip(places, labels, strict=True)))


@lru_cache(16)
def _round_ticks(axis: TimeAxis, most: int) -> tuple[list[float], list[datetime]]:
    """Their places and their times. A few periods have none, as each goes by its own name."""
    calendar, positions = axis.calendar, np.arange(axis.first, axis.last + 2)
    if len(positions) <= 9 and not calendar.subdaily:
        return [], []
    starts = calendar.start(axis.origin + positions)
    start, last, stop = (time.replace(tzinfo=UTC) for time in starts[[0, -2, -1]].tolist())
    times = [time for time in _round_times(start, stop, most) if start <= time <= last + 0.4 * (stop - last)]
    times = times[:: -(-len(times) // most) or 1]
    return np.interp([time.timestamp() for time in times], starts.astype(np.int64), positions).tolist(), times


def _round_times(start: datetime, stop: datetime, most: int) -> list[datetime]:
    if stop.year - start.year > 2 * most:
        years = MaxNLocator(most, steps=[1, 2, 5, 10], integer=True).tick_values(start.year, stop.year)
        return [datetime(int(year), 1, 1, tzinfo=UTC) for year in years if start.year <= year <= stop.year]
    locator = dates.AutoDateLocator(UTC, minticks=3, maxticks=most + 4)
    return list(dates.num2date(locator.tick_values(start, stop), UTC))


def _time_labels(times: list[datetime]) -> list[str]:
    """As coarse as the ticks allow, with the year or the day only where it changes."""
    labels = []
    for before, time in zip([None, *times], times, strict=False):
        month = MONTHS[time.month - 1][:3]
        day, year = f"{time.day} {month}", "" if before and before.year == time.year else f" {time.year}"
        if any(other.hour or other.minute for other in times):
            clock = f"{time:%H:%M}" if time.hour or time.minute else ""
            labels.append(clock if before and before.date() == time.date() else f"{day} {clock}".strip())
        elif any(other.day > 1 for other in times):
            labels.append(day + year)
        elif any(other.month > 1 for other in times):
            labels.append(month + year)
        else:
            labels.append(str(time.year))
    return labels
