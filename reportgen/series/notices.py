"""What a reader should know about a group's rows, and the name of its quantity."""

from collections.abc import Iterator

import numpy as np

from reportgen.arrays import Ints
from reportgen.calendars import DAY
from reportgen.series.plan import Plan
from reportgen.series.record import Notice, NoticeCode
from reportgen.series.traps.visits import Visits
from reportgen.table import filters
from reportgen.table.cells import is_missing
from reportgen.table.columns import count_distinct
from reportgen.table.duplicates import repeats_within
from reportgen.table.guess.vocabulary import SEX_OR_STAGE, mentions
from reportgen.table.readings import Readings
from reportgen.table.spacing import SUNDAY, day_numbers, distinct, own_calendar, weekday

MOST_NAMES = 100


def row_notices(readings: Readings, plan: Plan, rows: Ints, kept: Ints, visits: Visits | None) -> Iterator[Notice]:
    """`rows` are all of a group's rows, and `kept` those that count."""
    roles, replaced = readings.roles, readings.numbers.replaced
    if visits:
        yield from _counted("implied_zeros", len(visits.empty))
        yield from _counted("not_recorded", visits.not_recorded)
    yield from mixes(readings, plan, kept)
    if roles.value and plan.measure.aggregate != "count":
        yield from _counted("repeats", _repeats(readings, kept))
    if roles.value and replaced is not None and replaced[rows].any():
        texts = readings.rows[roles.value].counts(rows[replaced[rows]])
        yield Notice("replaced", sum(texts.values()), roles.value, tuple(texts), tuple(texts.values()))
    for name, values in roles.where.items():
        if absent := filters.unmatched(readings.rows[name], values):
            yield Notice("unmatched", len(absent), name, absent)
    if plan.measure.additive and roles.value and plan.calendar.per_year < 300 and not readings.spans:
        yield from _uneven_days(plan, kept)
    if plan.measure.kind == "running_total" and len(fell := kept[readings.values[kept] < 0]):
        dates = plan.calendar.iso(np.unique(plan.calendar.number(plan.times[fell]))[:5])
        yield Notice("corrections", len(fell), names=tuple(dates))
    if plan.calendar.subdaily:
        yield from _clock_changes(readings, plan, kept)


def _repeats(readings: Readings, kept: Ints) -> int:
    """Where date and labels do not tell the rows apart, any other column may, so all must be seen to agree."""
    rows, names = readings.rows, readings.source.names
    if readings.trap or readings.keys.shape.keyed:
        return repeats_within(readings.keys, readings.values, kept, readings.trap)
    if not rows.columns.keys() >= set(names):
        return 0
    return len(kept) - count_distinct([rows.file[kept], *(rows[name].codes[kept] for name in names)], len(kept))


def _uneven_days(plan: Plan, kept: Ints) -> Iterator[Notice]:
    """A total of irregular visits rises and falls with the number of visits."""
    days = distinct(plan.times[kept].astype("datetime64[D]"))
    if len(days) and own_calendar(days) is None:
        visits = np.unique(plan.calendar.number(days), return_counts=True)[1]
        if visits.max() >= 1.5 * visits.min():
            yield Notice("uneven_days", len(days), counts=(int(visits.min()), int(visits.max())))


def _counted(code: NoticeCode, count: int) -> Iterator[Notice]:
    if count:
        yield Notice(code, count)


def mixes(readings: Readings, plan: Plan, kept: Ints) -> Iterator[Notice]:
    """Name what is pooled. A list of events names nothing, since a label there may be one person's."""
    roles = readings.roles
    stages = [name for name in roles.catch if readings.trap and mentions(name, SEX_OR_STAGE)]
    names = [*roles.species[:1], *roles.method, *stages]
    if roles.value and not readings.trap and readings.keys.shape.keyed and plan.measure.aggregate != "count":
        names += [
            name for name in plan.crowding.pooled if name not in roles.site and _splits_rows(readings, name, kept)
        ]
    for name in dict.fromkeys(names):
        counts = readings.rows[name].folded.counts(kept)
        counts = {text: count for text, count in counts.items() if not is_missing(text)}
        if len(counts) > 1:
            shown = dict(list(counts.items())[:MOST_NAMES])
            yield Notice("mixed", len(counts), name, tuple(shown), tuple(shown.values()))


def _splits_rows(readings: Readings, name: str, kept: Ints) -> bool:
    """Whether most dates have a row for each of a few labels, as `sex` or `measure` has in a long table."""
    column, moment = readings.rows[name].folded, readings.keys.moment[kept]
    kinds, moments = len(column.counts(kept)), count_distinct([moment], len(kept))
    if kinds > 20 or moments < 3 or any("@" in text for text in column.texts):
        return False
    return count_distinct([moment, column.codes[kept]], len(kept)) >= 0.9 * kinds * moments


def _clock_changes(readings: Readings, plan: Plan, kept: Ints) -> Iterator[Notice]:
    if plan.offset is not None:
        hours, minutes = divmod(abs(plan.offset) // 60, 60)
        offset = f"{'-' if plan.offset < 0 else '+'}{hours:02}:{minutes:02}"
        yield Notice(
            "fixed_offset",
            int((abs(plan.times[kept] - readings.times[kept]) >= np.timedelta64(15, "m")).sum()),
            names=(offset,),
        )
        return
    # Without offsets, a repeated hour shows only as stamps that come twice, early on a Sunday.
    times, counts = np.unique(readings.times[kept], return_counts=True)
    again = times[counts > 1]
    early_sunday = (weekday(day_numbers(again)) == SUNDAY) & (again.view(np.int64) % DAY < 4 * 3600)
    if len(again) and early_sunday.all():
        yield Notice("clock_change", int(counts[counts > 1].sum()))
