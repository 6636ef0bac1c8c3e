"""Find the calendar of the periods, and the days that a weekly table's rows stand for."""

import numpy as np

from reportgen.arrays import Ints, Times, true_runs
from reportgen.calendars import DAY, FIRST_MONDAY, FIRST_SUNDAY, Calendar
from reportgen.errors import InputError
from reportgen.questions import setting
from reportgen.table import spacing
from reportgen.table.guess.vocabulary import STARTING, mentions
from reportgen.table.readings import Readings
from reportgen.table.spans import GRAINS, ONE_DAY, Spans

ENDING = frozenset({"end", "ending", "ended"})
TUESDAY, WEDNESDAY = 1, 2
SETTLED = 6
"""After this many periods on another weekday, a table has changed its weeks."""


def find_calendar(readings: Readings, moments: Times, line_list: bool, given: bool) -> Calendar:
    """`given` says whether the config names the period."""
    own = rows_calendar(readings, moments)
    if several := _several_years(readings, moments, own):
        return several
    every = readings.every or _guess_every(readings, moments, own, line_list)
    # `every: week` is the ISO week for a table that is dated by Sundays, and a table's own week otherwise.
    if own and (own.every == every or (every == "week" and own.every == "epiweek" and not given)):
        calendar = own
    elif every in ("fortnight", "4week"):
        calendar = spacing.whole_weeks_calendar(every, spacing.day_numbers(moments))
    else:
        calendar = Calendar(every)
    _refuse_finer_than_rows(readings, calendar, moments, own)
    return calendar


def _several_years(readings: Readings, moments: Times, own: Calendar | None) -> Calendar | None:
    """A census has no gaps between its years. Each row stays a year's, so no other table can take such steps."""
    years = np.unique(moments.astype("datetime64[Y]").view(np.int64))
    step = int(np.gcd.reduce(np.diff(years))) if own and own.every == "year" and readings.roles.value else 0
    asked = Calendar(readings.every or "year").years
    if asked and (own is None or own.every != "year" or step % asked):
        raise InputError(
            f"series.every is {readings.every}, but the table has no row for just every {asked} years. "
            f"Use {setting('series.every', 'year')}"
        )
    step = asked if readings.every else step * (len(years) >= 4 and step <= 10)
    return Calendar(f"{step}year", int(years[0]) % step) if step > 1 else None


def rows_calendar(readings: Readings, moments: Times) -> Calendar | None:
    """The periods that the rows themselves stand for, if they are regular."""
    own, grain = spacing.own_calendar(moments), readings.dates.grain
    if grain:
        return own if own and grain == "month" and own.per_year < 12 else Calendar(grain)
    if own is None or own.every not in ("week", "epiweek", "4week") or readings.trap:
        return own
    length, name = round(own.days), readings.date.name
    stamp = _latest_place(moments, length)
    if readings.spans:
        first = _latest_place(spacing.distinct(readings.spans.start[readings.ledger.kept]), length)
    elif mentions(name, ENDING):
        first = (stamp + 1) % length
    elif length > 7 or mentions(name, STARTING) or (stamp - FIRST_MONDAY) % 7 in (TUESDAY, WEDNESDAY):
        first = stamp
    else:
        return Calendar("epiweek") if mentions(name, frozenset({"mmwr", "epiweek"})) else own
    if length == 7 and first == FIRST_SUNDAY:
        return Calendar("epiweek")
    anchored = Calendar("week" if length == 7 else "4week", first)
    # Visits that slip by a day either way would fall on both sides of such a period's edge.
    return anchored if np.diff(anchored.number(moments)).min(initial=1) > 0 else own


def _latest_place(moments: Times, length: int) -> int:
    """The usual day within a period, unless the last periods have all kept to another."""
    places = spacing.day_numbers(moments) % length
    settled = len(places) > SETTLED and len(set(places[-SETTLED:])) == 1
    return int(places[-1] if settled else np.bincount(places, minlength=1).argmax())


def in_nearest_weeks(readings: Readings, times: Times, moments: Times, calendar: Calendar) -> Times:
    """A week that began on another weekday than the latest do goes into the one that has most of its days."""
    spans, kept = readings.spans, readings.ledger.kept
    starts = (spans.start == times)[kept].all() if spans else mentions(readings.date.name, STARTING)
    if calendar.seconds != 7 * DAY or not starts or calendar != rows_calendar(readings, moments):
        return times

    def moved(some: Times) -> Times:
        return np.where(calendar.number(some + 3 * ONE_DAY) > calendar.number(some), some + 3 * ONE_DAY, some)

    apart = np.diff(calendar.number(moved(moments))).all()
    return moved(times) if apart and moved(moments)[-1] == moments[-1] else times


def steady_spans(readings: Readings, moments: Times, calendar: Calendar) -> Spans | None:
    """The days of amounts that come every few days. Left whole, some weeks would get two and some three."""
    step = spacing.steady_step(moments)
    if not step or step > calendar.days or calendar.years or not readings.keys.shape.keyed:
        return None
    if readings.spans:
        return readings.spans
    days = readings.times.astype("datetime64[D]").astype(readings.times.dtype)
    dates, at = spacing.day_numbers(moments), np.searchsorted(moments[:-1], readings.times)
    # A month's last five days may be three or six. A longer pause is a missing row.
    lengths = np.r_[step, np.where(np.diff(dates) <= 1.5 * step, np.diff(dates), step), step].clip(1) * ONE_DAY
    if readings.since is not None or mentions(readings.date.name, ENDING):
        return Spans(days + ONE_DAY - lengths[at], days + ONE_DAY)
    return Spans(days, days + lengths[at + 1])


def _guess_every(readings: Readings, moments: Times, own: Calendar | None, line_list: bool) -> str:
    if own and readings.dates.grain:
        return own.every
    days = np.unique(spacing.day_numbers(moments))
    dense = own is None or own.per_year > 300
    if readings.trap and (dense or (own and own.every == "week")):
        return spacing.gathering_period(moments, "epiweek")
    if readings.spans and readings.ledger.kept.any():
        grain = GRAINS[int(np.median(readings.spans.grain[readings.ledger.kept]))]
        if own is None or own.days < 0.8 * grain.days:
            return grain.every
    adds = readings.nature.kind in ("amount", "running_total") and not (line_list or readings.trap)
    # Amounts for every eight or ten days are no week's.
    if adds and len(days) > 4 and 7 < np.quantile(np.diff(days), 0.1) <= np.median(np.diff(days)) < 13:
        return "month"
    if own is None and readings.keys.shape.keyed and not (line_list or readings.trap) and _is_a_diary(days):
        return "day"
    if own is None or (line_list and dense):
        return "day" if days[-1] - days[0] < 14 else spacing.gathering_period(moments, "week")
    return own.every


def _is_a_diary(days: Ints) -> bool:
    """Kept daily for weeks on end, and then not at all. Longer totals would show only how often it was kept."""
    next_day = np.diff(days) == 1
    return bool(np.diff(true_runs(next_day)).max(initial=0) >= 28 and next_day.mean() > 0.6)


def _refuse_finer_than_rows(readings: Readings, calendar: Calendar, moments: Times, own: Calendar | None) -> None:
    grain = readings.dates.grain or (None if (moments.view(np.int64) % DAY).any() else "day")
    if own and own.per_year <= 12 and len(moments) >= 6 and not readings.trap and _on_edges(moments):
        grain = own.every
    if grain and calendar.per_year > 1.5 * Calendar(grain).per_year:
        raise InputError(
            f"series.every is {calendar.every}, but {readings.date.name!r} only gives the {grain}. "
            f"Use {setting('series.every', grain)} or a longer period."
        )


def _on_edges(moments: Times) -> bool:
    """Whether each is the first day of a month, or each the last: the stamp of a period, and no day's reading."""
    days = moments.astype("datetime64[D]")
    return any((some == some.astype("datetime64[M]")).all() for some in (days, days + np.timedelta64(1, "D")))
