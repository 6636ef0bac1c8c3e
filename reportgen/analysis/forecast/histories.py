"""What was known at each origin, one row an origin.

Every model works on all rows at once and on each row alone, so the backtest costs little and cannot look ahead.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.analysis.forecast.scales import SCALES, choose_scales
from reportgen.analysis.observed import mean, ratio
from reportgen.arrays import Bools, Floats, Ints, take
from reportgen.calendars import Cycle
from reportgen.series.series import Series

LONGEST_HISTORY = 4400
"""Periods: twelve years of days, or fifteen days of five-minute readings."""

MOST_TURNS = 30
"""Of the calendar's longest cycle."""


@dataclass(frozen=True)
class Prediction:
    """One model's normal forecasts by origin and step; NaN in the rows that it cannot fit."""

    mean: Floats
    sd: Floats


@dataclass(frozen=True)
class Histories:
    series: Series
    origins: Ints
    horizon: int
    values: Floats
    """On the modelling scale. Each row ends at its origin; NaN in gaps and before the record."""
    scales: Ints
    """Each row's position in `SCALES`."""
    floored: Bools
    """The rows from before any negative value, whose forecasts stop at zero."""
    size: Floats
    """Each row was first divided by this, so that squares neither overflow nor vanish."""

    @property
    def width(self) -> int:
        return self.values.shape[1]

    @cached_property
    def known(self) -> Bools:
        return ~np.isnan(self.values)

    @cached_property
    def span(self) -> Ints:
        """Periods from each row's first value to its origin."""
        return self.width - self.known.argmax(axis=1)

    def slots(self, cycle: Cycle) -> Ints:
        """The slot of each period of the history and of the horizon."""
        first = self.origins.min() - self.width + 1
        _, slot = self.series.place(cycle, np.arange(first, self.origins.max() + self.horizon + 1))
        return slot[(self.origins - self.origins.min())[:, None] + np.arange(self.width + self.horizon)]

    def restore(self, values: Floats) -> Floats:
        """Back to the data's units, from an array by level, origin and step."""
        restored = np.empty(values.shape)
        with np.errstate(over="ignore"):
            for index, scale in enumerate(SCALES):
                restored[:, self.scales == index] = scale.invert(values[:, self.scales == index])
            return np.where(self.floored[:, None], np.maximum(restored, 0), restored) * self.size[:, None]


def longest_history(series: Series) -> int:
    cycles = series.calendar.cycles
    if not cycles:
        return LONGEST_HISTORY
    return int(min(MOST_TURNS * cycles[-1].length, max(LONGEST_HISTORY, 4 * cycles[0].length)))


def look_back(series: Series, values: Floats, origins: Ints, horizon: int) -> Histories:
    width = min(longest_history(series), int(origins.max()) + 1)
    rows = take(values, origins[:, None] + np.arange(1 - width, 1))
    size = np.nanmax(np.abs(rows), axis=1)
    size[size == 0] = 1
    negative = np.flatnonzero(values < 0)
    floored = origins < (negative[0] if len(negative) else len(values))
    rows /= size[:, None]
    scales = choose_scales(rows, series.calendar) * floored
    for index, scale in enumerate(SCALES):
        rows[scales == index] = scale.apply(rows[scales == index])
    return Histories(series, origins, horizon, rows, scales, floored, size)


def since_known(known: Bools) -> Ints:
    """Periods since the last known value: 0 at a known one, and counted from the row's start before the first."""
    index = np.arange(known.shape[1])
    return index - np.maximum.accumulate(np.where(known, index, 0), axis=1)


def fit_line(values: Floats) -> tuple[Floats, Floats]:
    """Each row's least-squares slope, and the share of its variance that the line explains."""
    time = np.where(np.isnan(values), np.nan, np.arange(values.shape[1]))
    time, values = time - mean(time)[:, None], values - mean(values)[:, None]
    covariance = mean(time * values)
    slope = ratio(covariance, mean(time**2))
    return slope, ratio(slope * covariance, mean(values**2))
