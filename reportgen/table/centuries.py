"""The century of two-digit years that follow years written in full.

A spreadsheet cannot hold a day before 1900, so it keeps `1899-12-27` as text and saves the next as `12/25/00`.
"""

import re
from itertools import pairwise

import numpy as np
import pandas as pd

from reportgen.arrays import Bools, Ints, Times
from reportgen.table.columns import Column
from reportgen.table.spellings import LAST_SHORT_YEAR

LONGEST_PAUSE = 10
"""In years. After a longer one, a row may begin another place's record."""
_FULL_YEAR = re.compile(r"\d{3}")


def with_centuries_carried(column: Column, times: Times) -> Times:
    """In an ordered table, a short year lies near the row before it, back to a year that is written in full."""
    if not (times < np.datetime64(str(LAST_SHORT_YEAR - 99))).any():
        return times
    rows = np.flatnonzero(~np.isnat(times))
    full = column.test(_FULL_YEAR.search)
    direction = np.sign(np.diff(times[rows].view(np.int64)))
    if full[rows].all() or abs(direction.sum()) < 0.8 * np.count_nonzero(direction):
        return times
    rows = rows[:: 1 if direction.sum() > 0 else -1]
    too_late = _centuries_too_late(times[rows].astype("datetime64[Y]").view(np.int64) + 1970, full[rows])
    times = times.copy()
    for centuries in set(too_late.tolist()) - {0}:
        moved = rows[too_late == centuries]
        times[moved] = pd.DatetimeIndex(times[moved]) - pd.DateOffset(years=100 * centuries)
    return times


def _centuries_too_late(years: Ints, full: Bools) -> Ints:
    """After a pause the record goes on as soon as it can, unless it would then run into the future."""
    steps = np.diff(years, prepend=years[0])
    slips = np.round(steps / 100).astype(np.int64)
    starts = np.flatnonzero(full | (abs(steps - 100 * slips) > LONGEST_PAUSE))
    late, reached = np.cumsum(slips), LAST_SHORT_YEAR
    for start, end in pairwise(np.unique([0, *starts, len(years)])):
        late[start:end] -= late[start]
        if not full[start]:
            last = years[end - 1] - 100 * late[end - 1]
            late[start:end] += max((years[start] - reached) // 100, -((LAST_SHORT_YEAR - last) // 100))
        reached = years[end - 1] - 100 * late[end - 1]
    return late
