"""Tell a partial period from a whole one, by comparing its readings with those that the record usually has."""

import numpy as np

from reportgen.arrays import Bools, Floats, Ints, Times
from reportgen.calendars import DAY, Calendar
from reportgen.series.grid import Grid
from reportgen.table.spacing import OFF_SEASON, day_numbers, distinct, own_calendar, weekday

WHOLE_TOTAL = 0.9
"""A total needs this share of its usual readings, which lets a month have its public holidays."""
WHOLE_AVERAGE = 0.7
"""So does an average, except over a quarter or a year, in which the missing part could be a season."""
WHOLE_RATE = 0.5
"""A catch per effort needs this share of its period to lie within the record."""
RARE = 0.25
"""A weekday, an hour or a month with readings less often than this is one in which none are due."""
LASTING = 3
"""After this many periods with the same lower number of rows, that number is the usual one."""
ALIKE = 0.02
"""Numbers of rows that differ by no more than this share are those of one panel."""
RECENT = 16
MOST_SLOTS = 5_000_000
SECOND = np.timedelta64(1, "s")


def find_partial(
    grid: Grid, times: Times, span: Times, stated: tuple[bool, bool], kind: str, absent_is_zero: bool
) -> Bools:
    """The periods that are only partly covered.

    `span` is the first and last moment that the data covers, and `stated` whether the config gave each.
    `kind` is `total`, `average` or `rate`.
    """
    moments = distinct(times)
    if not len(moments):
        return np.zeros(grid.size, bool)
    own = own_calendar(moments)
    if own and own.per_year < 1.5 * grid.calendar.per_year:
        complete = np.ones(grid.size) if absent_is_zero or kind != "total" else _panel_share(grid, times)
        return complete < WHOLE_TOTAL
    if own and kind != "rate" and own.per_year / grid.calendar.per_year * grid.size < MOST_SLOTS:
        partial = _regular(grid, own, times, span, kind, absent_is_zero)
        # If most periods lack some, as when sales come on most days but not all, then there is no schedule.
        inner = partial[np.unique(grid.position(moments))[1:-1]]
        if len(inner) < 4 or inner.mean() <= 0.5:
            return partial
    partial = _irregular(grid, moments, span, stated, kind)
    if kind == "total" and not absent_is_zero and grid.calendar.per_year < 300:
        partial |= _barely_sampled(grid, moments)
    return partial


def _barely_sampled(grid: Grid, moments: Times) -> Bools:
    """A total of two days' visits is no month's total, where a month usually has sixteen."""
    days = np.bincount(
        grid.position(distinct(moments.astype("datetime64[D]")).astype(moments.dtype)), None, grid.size
    )
    return (days > 0) & (days < RARE * np.median(days[days > 0]))


def scheduled(grid: Grid, times: Times) -> bool:
    """Whether each period is due several readings, at regular times."""
    own = own_calendar(distinct(times))
    return bool(own and own.per_year >= 1.5 * grid.calendar.per_year)


def usual_rows(counts: Ints) -> int | None:
    """The number of rows that nearly every slot has, as in a panel of regions; None if there is none above 1."""
    how_often = np.bincount(counts[counts > 0], minlength=1)
    usual = int(how_often.argmax())
    return usual if usual > 1 and how_often[usual] >= max(0.8 * how_often.sum(), 4) else None


def _about_usual(counts: Ints) -> int | None:
    """A large panel gains or loses a place now and then, and is the same panel."""
    filled = counts[counts > 0]
    usual = int(np.median(filled)) if len(filled) > 4 else 0
    return usual if usual > 1 and np.mean(abs(filled - usual) <= max(ALIKE * usual, usual >= 20)) >= 0.8 else None


def slot_shares(slots: Ints, size: int, in_a_period: float = 1) -> Floats:
    """Each slot's rows as a share of the usual number. A shop that has closed for good is no longer due."""
    counts = np.bincount(slots, minlength=size)
    if not (usual := usual_rows(counts) or _about_usual(counts)):
        return np.minimum(counts, 1.0)
    shares, filled = np.minimum(counts / usual, 1), np.flatnonzero(counts)
    other = abs(counts[filled] - counts[filled[-1]]) > ALIKE * usual
    since = filled[np.flatnonzero(other).max(initial=-1) + 1 :]
    if len(since) >= LASTING * in_a_period:
        shares[since] = 1
    return shares


def lacking_units(period: Ints, unit: Ints, amount: Floats, size: int, least: float) -> Bools:
    """The last periods of a total, where places that always report have not done so yet.

    They are weighed by their amounts, since one city may outweigh twenty villages. One that lately had less than
    `least` may have had nothing to report.
    """
    partial = np.zeros(size, bool)
    dates = np.flatnonzero(np.bincount(period))[-RECENT:]
    if len(dates) <= LASTING:
        return partial
    recent = period >= dates[0]
    units = np.unique(unit[recent], return_inverse=True)[1]
    sizes = np.full((len(dates), units.max() + 1), np.nan)
    place = np.searchsorted(dates, period[recent]), units
    sizes[place] = 0
    np.add.at(sizes, place, abs(amount[recent]))
    present = ~np.isnan(sizes)
    seen, first, last = present.sum(0), present.argmax(0), len(dates) - 1 - present[::-1].argmax(0)
    due = (seen == last - first + 1) & (seen > LASTING) & (last >= len(dates) - LASTING)
    due &= np.nanmin(sizes, 0) >= least
    usual = np.nanmean(sizes, 0)
    # A unit that begins just as another stops may be that one under a new label.
    lost, gained = np.bincount(last + 1, due * usual, len(dates) + 1)[:-1], np.bincount(first, usual, len(dates))
    missed = np.maximum(lost - gained, 0).cumsum()
    partial[dates] = missed > (1 - WHOLE_TOTAL) * (missed + np.nansum(sizes, 1))
    return partial


def _panel_share(grid: Grid, times: Times) -> Floats:
    return slot_shares(grid.position(times), grid.size)


def _regular(grid: Grid, own: Calendar, times: Times, span: Times, kind: str, absent_is_zero: bool) -> Bools:
    """Lay the readings' own calendar over the periods, and count the readings that are due but missing."""
    numbers = own.number(times)
    first, last = own.number(grid.edges[[0, -1]]) + np.array([-1, 1])
    slots = np.arange(first, last + 1)
    # A week's reading falls in the month of its stamp, so the missing weeks must be stamped alike.
    shift = np.quantile((times - own.start(numbers)).astype(np.int64), 0.5, method="lower")
    stamps = np.minimum(own.start(slots) + int(shift) * SECOND, own.start(slots + 1) - SECOND)
    stamps[numbers - first] = times
    period = grid.position(stamps)
    present = slot_shares(numbers - first, len(slots), own.per_year / grid.calendar.per_year)
    inside = (stamps >= span[0]) & (stamps <= span[1])
    due = _due(own, grid.calendar, stamps, present > 0) & (period >= 0) & (period < grid.size)
    if absent_is_zero or kind != "total":
        present = np.maximum(present > 0, inside & absent_is_zero)

    def count(weights: Floats | Bools) -> np.ndarray:
        return np.bincount(period[due], weights[due], grid.size)

    share = count(present) / np.maximum(count(due), 1) + (count(due) == 0)
    if kind == "total":
        return (share < WHOLE_TOTAL) | (count(~inside) > 0)
    return share < (WHOLE_TOTAL if grid.calendar.per_year <= 4 else WHOLE_AVERAGE)


def _due(own: Calendar, target: Calendar, stamps: Times, present: Bools) -> Bools:
    """The slots in which this record usually has a reading: not Sundays in a shop that is shut then."""
    days, seen = day_numbers(stamps), np.flatnonzero(present)
    within = np.zeros(len(stamps), bool)
    within[seen[0] : seen[-1] + 1] = True
    cycles = []
    if target.per_year <= 4 and days[seen[-1]] - days[seen[0]] > 2 * 365:
        cycles.append(stamps.astype("datetime64[M]").view(np.int64) % 12)
    if (own.seconds or 0) and own.per_year > 300:
        cycles.append(weekday(days))
    if own.subdaily:
        cycles.append(stamps.view(np.int64) % DAY // 3600)
    due = np.ones(len(stamps), bool)
    for place in cycles:
        counted = within & due
        turns, hits = np.bincount(place[counted], minlength=24), np.bincount(place[counted], present[counted], 24)
        rate = hits / np.maximum(turns, 1)
        due &= ((turns < 2) | (rate >= RARE * rate.max()))[place]
    return due | present


def _irregular(grid: Grid, moments: Times, span: Times, stated: tuple[bool, bool], kind: str) -> Bools:
    """Irregular visits leave no holes to count. Only the first and last period can be cut short."""
    partial = np.zeros(grid.size, bool)
    if grid.calendar.per_year > 300:
        partial[-1] = kind == "total" and not stated[1] and grid.calendar.every == "day" and _ends_early(moments)
        return partial
    days = np.unique(day_numbers(moments))
    steps = np.diff(days)
    steps = steps[steps <= OFF_SEASON] if (steps <= OFF_SEASON).any() else steps
    pause = int(np.median(steps)) - 1 if len(steps) else 0
    first, last = day_numbers(span) + np.where(stated, 0, [-pause, pause])
    by_weekday = np.bincount(weekday(days), minlength=7)
    worked = by_weekday >= RARE * by_weekday.max() if len(days) >= 20 else np.ones(7, bool)
    edges = day_numbers(grid.edges)
    for position in {0, grid.size - 1}:
        due = np.arange(edges[position], edges[position + 1])
        due = due[worked[weekday(due)] & _in_season(grid.calendar, due, days)]
        share = np.mean((due >= first) & (due <= last)) if len(due) else 1
        long = grid.calendar.per_year <= 4
        partial[position] = share < (1 if kind == "total" else WHOLE_TOTAL if long else WHOLE_RATE)
    return partial


def _ends_early(moments: Times) -> bool:
    """Whether the last day stops over an hour before any other did, as an export made in the morning does."""
    days = day_numbers(moments)
    closing = (moments.view(np.int64) % DAY)[np.diff(days, append=days[-1] + 1) > 0]
    return len(closing) > 7 and bool(closing[-1] < closing[:-1].min() - 3600)


def _in_season(calendar: Calendar, due: Ints, days: Ints) -> Bools:
    """For quarters and years: which days fall in months that are sampled in most years."""
    if calendar.per_year > 4 or days[-1] - days[0] < 2 * 365:
        return np.ones(len(due), bool)
    months = [some.astype("datetime64[D]").astype("datetime64[M]").view(np.int64) for some in (days, due)]
    years = np.bincount(np.unique(months[0]) % 12, minlength=12)
    return (2 * years > years.max())[months[1] % 12]
