"""The time of year in which nobody samples. It is no missing data, and nothing is compared across it."""

import numpy as np

from reportgen.arrays import Bools, Ints, true_runs
from reportgen.series.series import Series, Status

SHORTEST, SHORTEST_ALONE = 1 / 7, 1 / 3
"""In years. Where no other year or trap shows what a gap is, it must be the longer."""


def seasonal_gaps(due: Ints, present: Bools, per_year: float) -> Ints:
    """Where in `due` each gap of under a year starts and stops, if other years are mostly empty then too."""
    slot, gaps, watched = (due % per_year).astype(int), true_runs(~present), np.ones(len(due))
    short = due[gaps[:, 1] - 1] + 1 - due[gaps[:, 0]] < per_year
    for start, stop in gaps[~short]:  # A whole year without data says nothing of any time of year.
        watched[start:stop] = 0
    in_other_years = np.bincount(slot, present) / np.maximum(np.bincount(slot, watched) - 1, 1)
    running, (start, stop) = np.r_[0, np.cumsum(in_other_years[slot])], gaps.T
    return gaps[short & (running[stop] - running[start] < (stop - start) / 2)]


def off_season(series: Series) -> Bools:
    per_year, trapped = series.calendar.per_year, series.measure.from_fieldwork
    found = np.zeros(len(series), bool)
    if per_year > 1 and (trapped or len(series) > per_year):
        alone = not trapped and len(series) <= 2 * per_year
        shortest, present = per_year * (SHORTEST_ALONE if alone else SHORTEST), series.status != Status.NOT_SAMPLED
        slot = (series.positions % per_year).astype(int)
        # A time of year that the only other year did sample makes the gap a lapse.
        telling = (np.bincount(slot, present)[slot] == 0) | (not alone)
        for start, stop in seasonal_gaps(series.positions, present, per_year):
            found[start:stop] = telling[start:stop].sum() >= shortest
        found |= _around_skipped_years(series, shortest)
    return found


def _around_skipped_years(series: Series, shortest: float) -> Bools:
    """Of a gap of over a year between like seasons, the times of year that are never sampled."""
    per_year, missing = series.calendar.per_year, series.status == Status.NOT_SAMPLED
    slot, found = (series.positions % per_year).astype(int), np.zeros(len(series), bool)
    years = np.bincount(slot, ~missing)
    never = np.diff(true_runs(np.tile(years == 0, 2))).max(initial=0)
    if never >= shortest and 2 * (years > 1).sum() > (years > 0).sum():
        for start, stop in true_runs(missing):
            found[start:stop] = stop - start >= per_year
    return found & (years[slot] == 0)
