"""What was known at each origin, one row an origin.

Every model works on all rows at once and on each row alone, so the backtest costs little and cannot look ahead.
That, and the gaps, is why the models are not statsmodels', which would take a search for each model and origin.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.analysis.nan_statistics import mean, ratio
from reportgen.analysis.study import Study
from reportgen.arrays import Bools, Floats, Ints, take
from reportgen.calendars import Cycle
from reportgen.series.series import Series

LEVELS = np.array([0.025, 0.1, 0.5, 0.9, 0.975])

LONGEST_HISTORY = 4400
"""Periods: twelve years of days, or fifteen days of five-minute readings."""

MOST_TURNS = 30
"""Of the calendar's longest cycle."""

FEWEST_TURNS = 1.4
"""Two summers of trapping span a year and a half."""


@dataclass(frozen=True)
class Prediction:
    """One model's normal forecasts by origin and step; NaN in the rows that it cannot fit."""

    mean: Floats
    sd: Floats


@dataclass(frozen=True)
class Histories:
    study: Study
    origins: Ints
    horizon: int
    values: Floats
    """On one scale, in units of `size`. Each row ends at its origin; NaN in gaps and before the record."""
    size: float
    """So that the models' tolerances hold in any unit."""

    @property
    def series(self) -> Series:
        return self.study.series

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

    def shows(self, cycle: Cycle) -> Bools:
        """The rows in which a pattern of this cycle is followed."""
        possible = cycle.slots > 1 and not self.study.rules_out(cycle)
        return (self.span >= FEWEST_TURNS * cycle.length) & possible

    def slots(self, cycle: Cycle) -> Ints:
        """The slot of each period of the history and of the horizon."""
        first = self.origins.min() - self.width + 1
        _, slot = self.series.place(cycle, np.arange(first, self.origins.max() + self.horizon + 1))
        return slot[(self.origins - self.origins.min())[:, None] + np.arange(self.width + self.horizon)]


def longest_history(series: Series) -> int:
    cycles = series.calendar.cycles
    if not cycles:
        return LONGEST_HISTORY
    return int(min(MOST_TURNS * cycles[-1].length, max(LONGEST_HISTORY, 4 * cycles[0].length)))


def half_life(turn: float) -> float:
    """Of an error's weight in the spread: two turns of the shortest cycle, and at least 24 periods."""
    return max(2 * turn, 24)


def look_back(study: Study, on_scale: Floats, origins: Ints, horizon: int) -> Histories:
    width = min(longest_history(study.series), int(origins.max()) + 1)
    rows = take(on_scale, origins[:, None] + np.arange(1 - width, 1))
    size = float(np.nanmax(np.abs(rows))) or 1.0
    return Histories(study, origins, horizon, rows / size, size)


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
