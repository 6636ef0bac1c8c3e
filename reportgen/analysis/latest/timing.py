"""When each season began, peaked and ended."""

import numpy as np

from reportgen.analysis.findings.description import Point
from reportgen.analysis.findings.latest import SeasonTiming
from reportgen.analysis.nan_statistics import mean, quantiles, ratio
from reportgen.analysis.study import counted, observed
from reportgen.analysis.thresholds import TINY_BASE
from reportgen.arrays import Floats, Ints
from reportgen.series.series import Series

ONSET, END = 0.1, 0.9
FEWEST_SLOTS = 12
QUIET = 1 / 3
"""A season has a beginning only if the quiet time of year is below this share of the busy time."""

LEAST_COVER = 0.8
"""The share of the usual season's sum that must fall in the periods that a season sampled."""


def time_seasons(series: Series) -> tuple[SeasonTiming, ...]:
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
    complete = ratio(sampled @ profile, profile.sum()) >= LEAST_COVER
    if len(usually):
        complete[season[known[-1]] - season[0]] &= slot[known[-1]] >= usually[-1]
        complete[season[known[0]] - season[0]] &= slot[known[0]] <= usually[0] + year.slots // 26
    seasons = (np.flatnonzero(complete) + season[0]).tolist()
    found = (_time(series, values, number, known[season[known] == number]) for number in seasons)
    return tuple(timing for timing in found if timing)


def _bridged(values: Floats, longest: int) -> Floats:
    """Fills gaps of up to a week, such as the days between a trap's visits."""
    known = np.flatnonzero(~np.isnan(values))
    index = np.arange(len(values))
    gap = np.diff(known, prepend=-len(values), append=2 * len(values))[np.searchsorted(known, index)] - 1
    return np.where(gap <= longest, np.interp(index, known, values[known]), values)


def _time(series: Series, values: Floats, year: int, known: Ints) -> SeasonTiming | None:
    """Gaps inside the season are bridged by straight lines. A handful of counted things has no timing."""
    totals = (values if series.total is None else series.total)[known]
    if not values[known].any() or (counted(series, known) and totals.sum() < TINY_BASE):
        return None
    periods = np.arange(known[0], known[-1] + 1)
    running = np.cumsum(np.interp(periods, known, values[known]))
    onset, end = periods[np.searchsorted(running / running[-1] + 1e-12, [ONSET, END])].tolist()
    peak = int(known[values[known].argmax()])
    highest = Point(series.date(peak), float(values[peak]))
    return SeasonTiming(year, series.date(onset), highest, series.date(end), end - onset + 1)
