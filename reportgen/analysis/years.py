"""The year to which each period belongs, and which years can be compared."""

import numpy as np

from reportgen.arrays import Bools, Ints
from reportgen.calendars import Cycle
from reportgen.series.series import Series

MOST_MISSED = 0.15
"""The share of the usual season that a complete year may lack."""
MOST_CUT_OFF = 0.03
"""The share that may lie beyond the record's ends: a year that is still running is not complete."""


def season_years(series: Series) -> Ints:
    """The year in which each period's season begins."""
    if series.calendar.subdaily:
        return (series.starts.astype("datetime64[M]").astype(np.int64) - series.season_start + 1) // 12 + 1970
    return series.place(Cycle("year", series.calendar.per_year))[0]


def comparable_years(series: Series, at: Ints) -> Bools:
    """For each year with a period in `at`, whether it covers the part of the year that is usually sampled."""
    cycle = Cycle("year", series.calendar.per_year)
    parts = min(cycle.slots, 52)
    years = season_years(series)[at]
    turns, slots = series.place(cycle, at)
    part = np.clip(((turns - years) * cycle.slots + slots) * parts // cycle.slots, 0, parts - 1)
    _, row, periods = np.unique(years, return_inverse=True, return_counts=True)
    sampled = np.zeros((len(periods), parts), bool)
    sampled[row, part] = True
    usual = sampled.mean(axis=0) >= 0.5
    complete = (usual & ~sampled).sum(axis=1) <= MOST_MISSED * usual.sum()
    complete[0] &= usual[: part[0]].sum() <= MOST_CUT_OFF * usual.sum()
    complete[-1] &= usual[part[-1] + 1 :].sum() <= MOST_CUT_OFF * usual.sum()
    return complete & (periods >= 0.6 * np.median(periods)) & usual.any()
