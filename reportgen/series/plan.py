"""Settle the period, the aggregation and the meaning of a gap, once for all groups."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.arrays import Times
from reportgen.calendars import DAY, Calendar
from reportgen.config.series import Aggregate, SeriesConfig
from reportgen.errors import InputError
from reportgen.questions import setting
from reportgen.table import spacing
from reportgen.table.columns import count_distinct
from reportgen.table.guess.value_column import guess_aggregate
from reportgen.table.guess.vocabulary import lists_people, mentions
from reportgen.table.readings import Readings


@dataclass(frozen=True)
class Plan:
    calendar: Calendar
    aggregate: Aggregate
    per: str
    gaps: Literal["keep", "zero", "interpolate"]
    line_list: bool
    times: Times
    """Each row's time on the calendar's clock."""
    moments: Times
    """The distinct times of the whole source."""
    offset: int | None = None
    """Seconds ahead of UTC, where times were moved onto one clock."""


def make_plan(readings: Readings, settings: SeriesConfig, per: str) -> Plan:
    roles, times = readings.roles, readings.times
    line_list = not roles.value
    moments = spacing.distinct(times[readings.covered])
    every = settings.every or _guess_every(readings, moments, line_list)
    calendar = _calendar(every, moments)
    _refuse_finer_than_dates(readings, calendar, moments)
    offset = None
    if calendar.subdaily and (offsets := readings.dates.offsets) is not None:
        # On the wall clock, one hour a year would be empty and another doubled.
        offset = int(offsets[readings.visited & (times == moments[-1])].min())
        times = times + (offset - offsets).astype("timedelta64[s]")
        moments = spacing.distinct(times[readings.covered])
    if calendar.subdaily:
        times = spacing.without_jitter(times, moments, calendar)
        moments = spacing.distinct(times[readings.covered])
    aggregate = settings.aggregate or _guess_aggregate(readings, calendar, per)
    if line_list and (aggregate != "count" or (not settings.aggregate and _one_row_a_period(readings, moments))):
        raise InputError(
            f"No column of numbers was found among {', '.join(readings.names[:60])}. Name one with "
            f"--set series.value=COLUMN, or count the rows with {setting('series.aggregate', 'count')}"
        )
    if per and aggregate not in ("sum", "count"):
        raise InputError(
            f"A rate is a total divided by its effort, so series.per cannot go with aggregate: {aggregate}. "
            f"Use {setting('series.aggregate', 'sum')} or {setting('series.per', 'none')}"
        )
    gaps = settings.gaps or ("zero" if line_list and not (per and readings.trap) else "keep")
    return Plan(calendar, aggregate, per, gaps, line_list, times, moments, offset)


def _one_row_a_period(readings: Readings, moments: Times) -> bool:
    """Cases do not come one a period, so such a table has lost its column of values."""
    alone = 4 < len(moments) == readings.covered.sum()
    return alone and spacing.evenness(moments) > 0.95 and not lists_people(readings.names)


def _guess_every(readings: Readings, moments: Times, line_list: bool) -> str:
    own, grain, name = spacing.own_calendar(moments), readings.dates.grain, readings.date.name
    if grain:
        return own.every if own and grain == "month" and own.per_year < 12 else grain
    days = np.unique(spacing.day_numbers(moments))
    dense = own is None or own.per_year > 300
    if readings.trap and (dense or (own and own.every == "week")):
        return spacing.gathering_period(moments, "epiweek")
    if own is None or (line_list and dense):
        return "day" if days[-1] - days[0] < 14 else spacing.gathering_period(moments, "week")
    ending = mentions(name, frozenset({"end", "ending", "ended"}))
    if own.every == "epiweek" and ending and np.bincount(spacing.weekday(days)).argmax() == spacing.SUNDAY:
        return "week"
    return "epiweek" if own.every == "week" and mentions(name, frozenset({"mmwr", "epiweek"})) else own.every


def _calendar(every: str, moments: Times) -> Calendar:
    if every != "fortnight":
        return Calendar(every)
    return spacing.fortnight_calendar(spacing.day_numbers(moments))


def _refuse_finer_than_dates(readings: Readings, calendar: Calendar, moments: Times) -> None:
    grain = readings.dates.grain or (None if (moments.view(np.int64) % DAY).any() else "day")
    if grain and calendar.per_year > 1.5 * Calendar(grain).per_year:
        raise InputError(
            f"series.every is {calendar.every}, but {readings.date.name!r} only gives the {grain}. "
            f"Use {setting('series.every', grain)} or a longer period."
        )


def _guess_aggregate(readings: Readings, calendar: Calendar, per: str) -> Aggregate:
    roles, kept = readings.roles, readings.ledger.kept
    if not roles.value:
        return "count"
    if per or readings.trap:
        return "sum"
    period = calendar.number(readings.times[kept])
    keys = [period - period.min(initial=2**62), *(readings.rows[name].codes[kept] for name in roles.by)]
    # A logger's readings are levels, and a stray repeat does not make a table of totals.
    gathered = count_distinct(keys, len(period)) < 0.9 * len(period)
    own = spacing.own_calendar(spacing.distinct(readings.times[kept])) if gathered else None
    in_order = (
        readings.values[kept][np.argsort(readings.times[kept], kind="stable")]
        if gathered
        else readings.values[kept]
    )
    return guess_aggregate(roles.value, readings.numbers.unit, in_order, gathered and not (own and own.subdaily))
