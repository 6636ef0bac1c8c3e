"""The series split into trend, season and remainder.

STL: Cleveland, Cleveland, McRae and Terpenning (1990), J. Official Statistics 6, 3-73.
"""

from math import ceil

import numpy as np
import pandas as pd
from statsmodels.tsa.seasonal import STL

from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.findings.description import Decomposition
from reportgen.analysis.nan_statistics import rounding_error, varies
from reportgen.analysis.profiles import drift_within, on_grid
from reportgen.analysis.study import Study
from reportgen.arrays import Floats

SEASONAL_WINDOW = 11


def decompose(study: Study) -> Decomposition | Skipped:
    """By the first evident cycle that has three turns, as with fewer STL takes much of the noise for a season."""
    series, at = study.series, study.at
    cycle = next((cycle for cycle in study.evident if len(series) >= 3 * cycle.slots), series.cycle)
    if cycle is None or cycle.slots < 2:
        return Skipped("no_cycle")
    values, (turns, slots) = study.on_scale[at], series.place(cycle, at)
    if not varies(values):
        return Skipped("constant")
    # STL needs turns of one length, so week 53 and 29 February share the place of the period before.
    places = (turns - turns[0]) * cycle.slots + slots - slots[0]
    size = int(places[-1]) + 1
    if size < 2 * cycle.slots:
        return Skipped("too_short", 2 * cycle.slots, len(at))
    sampled_slots = np.count_nonzero(np.bincount(slots))
    if len(at) < max(0.4 * size / cycle.slots, 1.5) * sampled_slots or sampled_slots < max(2, cycle.slots / 8):
        return Skipped("too_many_gaps")
    grid = on_grid(pd.Series(values).groupby(places).mean(), size)
    trend, seasonal = (part[places] for part in _stl(_bridged(grid, cycle.slots), cycle.slots))
    remainder = values - trend - seasonal
    parts = np.full((3, len(series)), np.nan)
    parts[:, at] = trend, seasonal, remainder
    strengths = [_strength(part, remainder, rounding_error(values)) for part in (seasonal, trend)]
    return Decomposition(cycle.name, strengths[0], strengths[1], int(np.isnan(grid).sum()), *parts)


def _bridged(grid: Floats, period: int) -> Floats:
    """Fill each gap with its slot's mean, plus a line between the departures on either side."""
    every, known = np.arange(len(grid)), np.flatnonzero(~np.isnan(grid))
    if len(known) == len(grid):
        return grid
    slots = known % period
    means = pd.Series(grid[known] - drift_within(grid[known], known, slots, 1)).groupby(slots).mean()
    usual = np.interp(every % period, means.index, means, period=period)
    return usual + np.interp(every, known, (grid - usual)[known])


def _stl(values: Floats, period: int) -> tuple[Floats, Floats]:
    """The trend and the season, with the settings of R's `stl(s.window = 11)`."""
    trend, low_pass = ceil(1.5 * period / (1 - 1.5 / SEASONAL_WINDOW)) | 1, (period + 1) | 1
    fit = STL(
        values,
        period=period,
        seasonal=SEASONAL_WINDOW,
        trend=trend,
        low_pass=low_pass,
        seasonal_deg=0,
        seasonal_jump=ceil(SEASONAL_WINDOW / 10),
        trend_jump=ceil(trend / 10),
        low_pass_jump=ceil(low_pass / 10),
    ).fit(inner_iter=2, outer_iter=0)
    return fit.trend, fit.seasonal


def _strength(part: Floats, remainder: Floats, rounding: float) -> float:
    both = float(np.var(part + remainder))
    return max(0.0, 1 - float(np.var(remainder)) / both) if both > rounding**2 else 0.0
