"""The time that each row covers, where the table says so. No row goes into a period shorter than its own."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from reportgen.arrays import Bools, Floats, Ints, Times, true_runs
from reportgen.calendars import DAY, Calendar
from reportgen.errors import InputError
from reportgen.questions import setting
from reportgen.table.columns import Rows
from reportgen.table.dates import Dates, read_dates
from reportgen.table.ledger import Ledger
from reportgen.table.spacing import distinct

GRAINS = tuple(map(Calendar, ("day", "week", "fortnight", "month", "quarter", "year")))
SLACK = 1.3
"""A row may be this much longer than a period, as a bill for 35 days is a month's."""
ENOUGH_PERIODS, FEWEST_LONG = 100, 8
ONE_DAY = np.timedelta64(DAY, "s")


@dataclass(frozen=True)
class Spans:
    start: Times
    end: Times
    """The first second after the row's time."""

    @cached_property
    def days(self) -> Floats:
        return (self.end - self.start) / ONE_DAY

    @cached_property
    def grain(self) -> Ints:
        """The position in `GRAINS` of the shortest period that holds each row."""
        lengths = SLACK * np.array([calendar.days for calendar in GRAINS])
        return np.minimum(np.searchsorted(lengths, np.nan_to_num(self.days)), len(GRAINS) - 1)

    def are_mixed(self, rows: Bools) -> bool:
        """A week cut short at New Year is still a week."""
        return bool(rows.any()) and self.days[rows].max() > 2.5 * np.quantile(self.days[rows], 0.1)


def find_spans(rows: Rows, dates: Dates, others: tuple[str, ...], dated: Bools) -> tuple[Spans | None, str | None]:
    """The rows' spans, and the column that gave their other end. Spans follow on from one another."""
    if dates.ends is not None:
        return Spans(dates.times, dates.ends), None
    for name in others if dated.any() and not dates.grain else ():
        try:
            other = read_dates(rows[name], dates.format, None).times
        except InputError:
            continue
        start, end = (dates.times, other) if (other >= dates.times)[dated].all() else (other, dates.times)
        if not (end >= start)[dated].all() or (end == start)[dated].all():
            continue
        starts = distinct(start[dated])
        tiled = [np.isin(distinct(end[dated]) + extra, starts).mean() for extra in (ONE_DAY, 0 * ONE_DAY)]
        spans = Spans(start, end + ONE_DAY * (tiled[0] >= tiled[1]))
        # Rolling windows overlap, and the stays of patients merely happen to end as others begin.
        lengths = spans.days[dated]
        steps = np.diff(starts) / ONE_DAY
        if max(tiled) >= 0.5 and lengths.min() >= 1 and np.median(steps) >= 0.8 * np.quantile(lengths, 0.1):
            return spans, name
    return None, None


def spans_by_spacing(times: Times, values: Floats, used: Bools) -> Spans | None:
    """Years and then months under one column of dates: the steps shorten, and the amounts shrink with them."""
    starts = distinct(times[used])
    steps = np.diff(starts) / ONE_DAY
    if len(steps) < 6 or steps.min() < 1:
        return None
    steps = np.r_[steps, steps[-1]]
    short = np.quantile(steps, 0.1)
    runs = true_runs(steps > 2.5 * short)
    runs = runs[runs[:, 1] - runs[:, 0] >= 3]
    if len(runs) != 1:
        return None
    moment = np.searchsorted(starts, times[used])
    longer, sizes = np.zeros(len(steps), bool), np.bincount(moment, values[used])
    longer[slice(*runs[0])] = True
    ratio = np.median(steps[longer]) / short
    even = steps[longer].max() < 1.1 * steps[longer].min()
    if not (even and ratio / 2 < sizes[longer].mean() / max(sizes[~longer].mean(), 1e-9) < 2 * ratio):
        return None
    lengths, end = np.where(longer | (steps < SLACK * short), steps, short), times.copy()
    end[used] += (lengths[moment] * DAY).astype("timedelta64[s]")
    return Spans(times, end)


def hold_a_level(spans: Spans, values: Floats, unit: Ints, used: Bools) -> bool:
    """Rows that follow on without a break, of which a long one is much the same as the short one before it.

    A rate that is set on Friday holds until Monday. An amount for those days would be larger.
    """
    rows = np.flatnonzero(used)
    rows = rows[np.lexsort((spans.start[rows], unit[rows]))]
    same = unit[rows[1:]] == unit[rows[:-1]]
    before, after = rows[:-1][same], rows[1:][same]
    longer = spans.days[after] >= 2 * spans.days[before]
    if (
        longer.sum() < FEWEST_LONG
        or (spans.end[before] != spans.start[after]).any()
        or not (values[rows] % 1).any()
    ):
        return False
    return bool(np.mean(np.isclose(values[after], values[before], rtol=0.05)[longer]) > 0.9)


def choose_grain(spans: Spans, unit: Ints, used: Bools) -> str:
    """The finest period that every unit has, unless that leaves few periods and most of the record unused."""
    grains = pd.Series(spans.grain[used])
    finest, coarsest = (
        int(grains.groupby(unit[used]).quantile(0.1, interpolation="lower").max()),
        int(grains.max()),
    )
    fine = used & (spans.grain <= finest)
    periods = len(distinct(spans.start[fine]))
    whole = (spans.end[used].max() - spans.start[used].min()) / ONE_DAY
    short = periods < ENOUGH_PERIODS and 2 * periods * GRAINS[finest].days < whole
    return GRAINS[coarsest if short else finest].every


def keep_fitting(spans: Spans, calendar: Calendar, unit: Ints, ledger: Ledger, valued: Bools) -> None:
    """Leave out the rows that are too long for a period, and those whose time a longer row covers too."""
    used = ledger.kept & valued
    too_long = spans.days > SLACK * calendar.days
    if used.any() and too_long[used].all():
        grain = GRAINS[spans.grain[used].min()].every
        raise InputError(
            f"series.every is {calendar.every}, but each row covers a {grain} or more. "
            f"Use {setting('series.every', grain)} or a longer period."
        )
    ledger.drop("coarse", too_long)
    if not spans.are_mixed(used := used & ~too_long):
        return
    start, end = (
        times.view(np.int64) - spans.start[used].min().view(np.int64) for times in (spans.start, spans.end)
    )
    offset, covered = unit * (end[used].max() + 1), np.zeros(len(used), bool)
    for grain in np.unique(spans.grain[used])[1:]:
        longer, shorter = (
            np.flatnonzero(used & (spans.grain == grain)),
            np.flatnonzero(used & (spans.grain < grain)),
        )
        longer = longer[np.argsort((offset + start)[longer])]
        middle = (offset + (start + end) // 2)[shorter]
        before = np.searchsorted((offset + start)[longer], middle, "right") - 1
        covered[shorter] |= (before >= 0) & (middle < (offset + end)[longer[before]])
    ledger.drop("finer", covered)
