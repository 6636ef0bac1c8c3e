"""When each season began, peaked and ended."""

from typing import Any

import numpy as np

from reportgen.analysis.findings.description import Point
from reportgen.analysis.findings.latest import SeasonTiming, Untimed, UntimedReason
from reportgen.analysis.nan_statistics import mean, quantiles, ratio
from reportgen.analysis.study import counted, observed
from reportgen.analysis.thresholds import TINY_BASE
from reportgen.arrays import Floats, Ints, take
from reportgen.series.series import Series

ONSET, END = 0.1, 0.9
FEWEST_SLOTS = 12
QUIET = 1 / 3
"""A season has a beginning only if the quiet time of year is below this share of the busy time."""

LEAST_COVER = 0.8
"""The share of the usual season's sum that must fall in the periods that a season sampled."""
FEWEST_PERIODS = 5
LONGEST_GAP = 35
"""In days, between onset and end. A peak could hide in a longer one."""
LEAST_EFFORT = 0.25
"""Of the median season's."""


def time_seasons(series: Series) -> tuple[SeasonTiming | Untimed, ...]:
    """An entry for each season that was sampled; none at all where the year has no quiet time."""
    values = observed(series)
    year = next((cycle for cycle in series.calendar.cycles if cycle.name == "year"), None)
    if not year or year.slots < FEWEST_SLOTS or not series.measure.has_true_zero:
        return ()
    if (values < 0).any() or not (values > 0).any():
        return ()
    season, slot = series.place(year)
    table = np.full((season[-1] - season[0] + 1, year.slots), np.nan)
    table[season - season[0], slot] = _bridged(values, year.slots // 52)
    profile, sampled = np.nan_to_num(mean(table, axis=0)), ~np.isnan(table)
    quiet, busy = quantiles(profile, 0.1, 0.9)
    if quiet > QUIET * busy:
        return ()
    # Where traps stop for the winter, a season is over once the time at which they usually stop has passed.
    reached = np.bincount(slot, minlength=year.slots)
    usually = np.flatnonzero(2 * sampled.sum(axis=0) >= np.maximum(reached, 1))
    known = np.flatnonzero(~np.isnan(values))
    years, row = np.unique(season[known], return_inverse=True)
    effort = np.ones(len(years)) if series.effort is None else np.bincount(row, series.effort[known])
    late = len(usually) and slot[known[0]] > usually[0] + year.slots // 26
    faults: dict[UntimedReason, Any] = {
        "unfinished": (years == years[-1]) & bool(len(usually) and slot[known[-1]] < usually[-1]),
        "begun": (years == years[0]) & bool(late),
        "few_periods": np.bincount(row) < FEWEST_PERIODS,
        "gaps": ratio(sampled @ profile, profile.sum())[years - season[0]] < LEAST_COVER,
        "little_effort": effort < LEAST_EFFORT * np.median(effort),
    }
    reasons = [next((name for name, found in faults.items() if found[at]), None) for at in range(len(years))]
    return tuple(
        Untimed(number, reason) if reason else _time(series, values, number, known[season[known] == number])
        for number, reason in zip(years.tolist(), reasons, strict=True)
    )


def _bridged(values: Floats, longest: int) -> Floats:
    """Fills gaps of up to a week, such as the days between a trap's visits."""
    known = np.flatnonzero(~np.isnan(values))
    index = np.arange(len(values))
    gap = np.diff(known, prepend=-len(values), append=2 * len(values))[np.searchsorted(known, index)] - 1
    return np.where(gap <= longest, np.interp(index, known, values[known]), values)


def _time(series: Series, values: Floats, year: int, known: Ints) -> SeasonTiming | Untimed:
    """Gaps inside the season are bridged by straight lines. A handful of counted things has no timing."""
    totals = (values if series.total is None else series.total)[known]
    if not values[known].any() or (counted(series, known) and totals.sum() < TINY_BASE):
        return Untimed(year, "few_counted")
    periods = np.arange(known[0], known[-1] + 1)
    running = np.cumsum(np.interp(periods, known, values[known]))
    onset, end = periods[np.searchsorted(running / running[-1] + 1e-12, [ONSET, END])].tolist()
    skipped = (np.diff(known) - 1)[(known[1:] > onset) & (known[:-1] < end)]
    if skipped.max(initial=0) * series.calendar.days > LONGEST_GAP:
        return Untimed(year, "gaps")
    # If the first or last sample holds a tenth of the sum, it is the sampling that began or ended then.
    beyond = take(values, np.array([onset - 1, end + 1]))
    if (np.isnan(beyond) & (known[[0, -1]] == [onset, end])).any():
        return Untimed(year, "cut_short")
    peak = int(known[values[known].argmax()])
    highest = Point(series.date(peak), float(values[peak]))
    return SeasonTiming(year, series.date(onset), highest, series.date(end), end - onset + 1)
