"""Settle the periods, the measure and the meaning of a gap, once for all groups."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.arrays import Times
from reportgen.calendars import Calendar
from reportgen.config.series import Aggregate, PerColumn, SeriesConfig
from reportgen.errors import InputError
from reportgen.questions import setting
from reportgen.series.measure import Measure
from reportgen.table import spacing, timeline
from reportgen.table.choosing import retrieval_day
from reportgen.table.crowding import Crowding
from reportgen.table.guess.changes import lists_changes
from reportgen.table.guess.combining import denominator_kind, refuse_without_evidence
from reportgen.table.guess.events import lists_ones, lists_payments
from reportgen.table.guess.kind import is_share
from reportgen.table.guess.parts import is_panel
from reportgen.table.guess.period import find_calendar, in_nearest_weeks, rows_calendar, steady_spans
from reportgen.table.guess.ratios import whole_of
from reportgen.table.guess.value_column import lists_individuals
from reportgen.table.guess.vocabulary import TEMPERATURE, lists_sales, mentions
from reportgen.table.guess.zeros import ask_about_absent_periods
from reportgen.table.readings import Readings
from reportgen.table.spans import ONE_DAY, Spans


@dataclass(frozen=True)
class Clock:
    """The rows laid on a calendar."""

    calendar: Calendar
    times: Times
    """Each row's time on the calendar's clock."""
    moments: Times
    """The distinct times of the whole source."""
    offset: int | None
    """Seconds ahead of UTC, where times were moved onto one clock."""
    today: np.datetime64
    """The day on which the data was retrieved."""
    crowding: Crowding


@dataclass(frozen=True)
class Plan(Clock):
    measure: Measure
    gaps: Literal["keep", "zero", "interpolate", "hold"]
    line_list: bool
    events: bool
    """Whether each row is something that happened, so that a period without one is an observed zero."""
    tally: bool
    """Whether the rows are counts without their zeros. A date that the table has for any place, it has for all."""
    sparse: bool
    """Whether only what happened has a row, so that a place without one had nothing, and was not left out."""
    denominator: str | None
    """Whether a `per` column is an `amount` or a `level`, where that matters."""
    spans: Spans | None
    """Set where rows are not simply put into the period that holds their date."""

    @property
    def per_head(self) -> bool:
        """A population is a level. Unlike effort, it does not add up over the dates of a period."""
        return self.denominator == "level"


def set_clock(readings: Readings, settings: SeriesConfig) -> Clock:
    times, covered = readings.times, readings.covered & ~readings.ledger.left_at("coarse", "finer")
    moments = spacing.distinct(times[covered])
    calendar = find_calendar(readings, moments, not readings.roles.value, given=bool(settings.every))
    offset = None
    if calendar.subdaily and (offsets := readings.dates.offsets) is not None:
        # On the wall clock, one hour a year would be empty and another doubled.
        offset = int(offsets[readings.visited & (times == moments[-1])].min())
        times = times + (offset - offsets).astype("timedelta64[s]")
        moments = spacing.distinct(times[covered])
    if calendar.subdaily:
        times = spacing.without_jitter(times, moments, calendar)
        moments = spacing.distinct(times[covered])
    elif readings.roles.value and readings.keys.shape.keyed and not readings.trap:
        times = times if readings.spans else spacing.without_slips(times, moments, calendar)
        times = in_nearest_weeks(readings, times, moments, calendar) if times is readings.times else times
        moments = spacing.distinct(times[covered])
    today = retrieval_day(readings.source)
    if not settings.end:
        _refuse_future(readings, moments, today)
    return Clock(calendar, times, moments, offset, today, Crowding(readings, calendar, times))


def _refuse_future(readings: Readings, moments: Times, today: np.datetime64) -> None:
    # Somewhere it is tomorrow already.
    later = today + 2 * ONE_DAY
    if not len(moments) or moments[-1] < later:
        return
    starts, used = readings.times, readings.covered
    if readings.roles.value:
        used = used & (readings.ledger.kept | readings.trap)
        # A month may be dated by its last day before it is over.
        if not readings.trap and (own := rows_calendar(readings, moments)):
            starts = np.where(used, own.start(own.number(np.where(used, starts, moments[0]))), starts)
    timeline.refuse_future(readings.rows, readings.date, readings.times, used & (starts >= later), used, today)


def make_plan(readings: Readings, settings: SeriesConfig, clock: Clock, per: str) -> Plan:
    line_list = not readings.roles.value
    refuse_without_evidence(clock.crowding, settings)
    denominator = denominator_kind(clock.crowding, settings.per) if isinstance(settings.per, PerColumn) else None
    measure = _measure(readings, settings, per, denominator)
    if line_list and (
        measure.aggregate != "count" or (not settings.aggregate and _one_row_a_period(readings, clock))
    ):
        raise InputError(
            f"No column of numbers was found among {', '.join(readings.source.names[:60])}. Name one with "
            f"--set series.value=COLUMN, or count the rows with {setting('series.aggregate', 'count')}"
        )
    if per and measure.aggregate not in ("sum", "count"):
        raise InputError(
            f"A rate is a total divided by its effort, so series.per cannot go with "
            f"aggregate: {measure.aggregate}. "
            f"Use {setting('series.aggregate', 'sum')} or {setting('series.per', 'none')}"
        )
    if measure.additive and measure.kind == "amount" and not (settings.gaps or line_list or readings.trap):
        own = rows_calendar(readings, clock.moments) or clock.calendar
        ask_about_absent_periods(readings.keys, clock.crowding.rows, readings.values, own, clock.moments)
    averaged = measure.aggregate == "mean" and measure.kind in ("level", "share") and not readings.trap
    if settings.gaps == "hold" and not averaged:
        raise InputError(
            "series.gaps is hold, but only a level that is averaged can hold until the next row. "
            f"Use {setting('series.kind', 'level')} {setting('series.aggregate', 'mean')}, or remove series.gaps."
        )
    held = averaged and not settings.gaps and (readings.held or lists_changes(readings, clock.crowding.rows))
    orders = measure.additive and lists_sales(readings.source.names)
    payments = measure.additive and lists_payments(readings, clock.crowding.rows, clock.moments)
    sales = payments or (orders and not readings.keys.shape.keyed)
    tally = measure.additive and readings.omits_zeros
    sparse = tally or (orders and not is_panel(readings, clock.crowding.rows))
    listed = sales or (measure.additive and lists_ones(clock.crowding))
    zeros = listed or (line_list and not (per and readings.trap))
    gaps = settings.gaps or ("hold" if held else "zero" if zeros else "keep")
    totalled = measure.additive or (measure.kind == "amount" and denominator == "level")
    spans = _spans(readings, clock, totalled and not line_list and not readings.trap)
    return Plan(
        **vars(clock),
        measure=measure,
        gaps=gaps,
        line_list=line_list,
        events=line_list or listed,
        tally=tally,
        sparse=not readings.trap and (sparse or gaps == "zero"),
        denominator=denominator,
        spans=spans,
    )


def _measure(readings: Readings, settings: SeriesConfig, per: str, denominator: str | None) -> Measure:
    kind, kept = readings.nature.kind or "level", readings.ledger.kept
    adds = bool(per) or kind in ("amount", "running_total")
    aggregate: Aggregate = settings.aggregate or (
        "count" if not readings.roles.value else "sum" if adds else "mean"
    )
    times = settings.per.times if isinstance(settings.per, PerColumn) else 1.0
    unit = readings.numbers.unit if settings.unit is None else settings.unit
    if (
        readings.effort is not None
        and kind == "amount"
        and not (settings.kind or readings.trap or denominator == "level")
    ):
        parts = readings.values[kept], readings.effort[kept]
        kind = "share" if readings.roles.value and is_share(readings.roles.value, per, *parts) else kind
    if kind != "share":
        assumed = kind == "level" and not settings.kind and readings.naming.says not in ("level", "share")
        warmth = kind == "level" and mentions(readings.naming.text, TEMPERATURE)
        measure = Measure(kind, unit, aggregate, per, times, assumed=assumed and not readings.trap)
        return replace(measure, temperature=warmth, logarithm=readings.naming.logarithm)
    whole = _whole(readings, unit, times if per else None)
    return Measure(kind, unit or "%" * bool(per and times == 100), aggregate, per, times, whole)


def _whole(readings: Readings, unit: str, times: float | None) -> float:
    kept, values = readings.ledger.kept, readings.values
    if times and readings.effort is not None:
        whole, outside = times, kept & ((values < 0) | (values > readings.effort))
    else:
        whole = 100.0 if "%" in unit else float(whole_of(readings))
        outside = kept & ((values < 0) | (values > whole))
    if outside.any():
        examples = readings.rows.examples(readings.rows[str(readings.roles.value)], outside)
        raise InputError(f"These are no shares of a whole:\n{examples}\nCorrect them, or change series.kind.")
    return whole


def _one_row_a_period(readings: Readings, clock: Clock) -> bool:
    """Cases do not come one a period, so such a table has lost its column of values."""
    alone = 4 < len(clock.moments) == readings.covered.sum()
    return (
        alone
        and spacing.evenness(clock.moments) > 0.95
        and not lists_individuals(readings.source, readings.roles.date)
    )


def _spans(readings: Readings, clock: Clock, totalled: bool) -> Spans | None:
    """Rows of mixed lengths need theirs to show what is covered. A week's total is divided between two months,
    or else a month of five weeks would stand out."""
    calendar, kept, spans = clock.calendar, readings.ledger.kept, readings.spans
    if spans and spans.are_mixed(kept):
        return spans
    if totalled and kept.any() and (steady := steady_spans(readings, clock.moments, calendar)):
        return steady
    if not (totalled and kept.any() and calendar.every in ("month", "quarter")):
        return None
    own = rows_calendar(readings, clock.moments)
    if not spans and own and 13 <= own.per_year < 60 and readings.keys.shape.keyed:
        last = first = own.number(np.where(kept, clock.times, clock.moments[0]))
        if readings.since is not None:
            # A running total's step also covers the reports that were skipped before it.
            skipped = last - own.number(np.where(kept, readings.since, clock.moments[0])) - 1
            first = last - np.clip(skipped, 0, int(1.8 * own.per_year / calendar.per_year) - 1)
        spans = Spans(own.start(first), own.start(last + 1))
    across = spans and (calendar.number(spans.start[kept]) != calendar.number(spans.end[kept] - ONE_DAY)).any()
    return spans if across else None
