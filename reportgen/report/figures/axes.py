"""The limits and tick labels of an axis."""

from dataclasses import dataclass
from datetime import UTC, datetime
from math import floor, log10

import numpy as np
from matplotlib import dates
from matplotlib.ticker import MaxNLocator

from reportgen.arrays import Floats, Ints
from reportgen.calendars import Cycle
from reportgen.report.numbers import fixed
from reportgen.report.periods import MONTHS, Periods
from reportgen.series.series import Series

SUFFIXES = {1e12: "T", 1e9: "B", 1e6: "M"}


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: tuple[tuple[float, str], ...]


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


def lag_axis(first: int, last: int) -> Axis:
    ticks = MaxNLocator(6, steps=[1, 2, 3, 6, 10], integer=True).tick_values(first, max(last, first + 1))
    return Axis(first - 0.7, last + 0.7, tuple((tick, f"{tick:z.0f}") for tick in ticks if first <= tick <= last))


def named_axis(names: list[str], most: int = 8) -> Axis:
    """Places 0, 1, 2 and so on."""
    return Axis(-0.5, len(names) - 0.5, tuple(enumerate(names))[:: -(-len(names) // most)])


def cycle_axis(cycle: Cycle, periods: Periods) -> Axis:
    parts = min(cycle.slots, {"year": 12, "week": 7, "day": 8}[cycle.name])
    width = cycle.slots / parts
    # As on a timeline, a label stands where its month or day begins.
    named = [round(width * part + (0 if cycle.name == "day" else (width - 1) / 2)) for part in range(parts)]
    ticks = ((width * part, periods.slot(slot, cycle.name, short=True)) for part, slot in enumerate(named))
    return Axis(-0.5, cycle.slots - 0.5, tuple(ticks))


def time_axis(series: Series, first: int, last: int, most: int = 8) -> Axis:
    """Its places are positions in the series, which may lie beyond either end."""
    periods, pad = Periods(series.calendar.every), max((last - first) / 100, 0.4)
    positions: Ints = np.arange(first, last + 1)
    if len(positions) <= 8 and not series.calendar.subdaily:
        names = [periods.short(date) for date in series.dates(positions)]
        return Axis(
            first - pad,
            last + pad,
            tuple(zip(positions.tolist(), names, strict=True))[:: 1 + (last - first >= most)],
        )
    seconds = series.calendar.start(series.first + np.arange(first, last + 2)).astype(np.int64)
    start, stop = (
        datetime(1970, 1, 1, tzinfo=UTC) + np.timedelta64(second, "s").item() for second in seconds[[0, -1]]
    )
    times = [time for time in _round_times(start, stop, most) if start <= time < stop]
    times = times[:: -(-len(times) // most) or 1]
    places = np.interp([time.timestamp() for time in times], seconds, np.arange(first, last + 2)).tolist()
    ticks = zip(places, _time_labels(times), strict=True)
    return Axis(first - pad, last + pad, tuple((place, label) for place, label in ticks if place <= last + pad))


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
        if any(other.hour or other.minute for other in times):
            labels.append(f"{time:%H:%M}" if time.hour or time.minute else f"{time.day} {month}")
        elif any(other.day > 1 for other in times):
            labels.append(f"{time.day} {month}")
        elif any(other.month > 1 for other in times):
            labels.append(month if before and before.year == time.year else f"{month} {time.year}")
        else:
            labels.append(str(time.year))
    return labels
