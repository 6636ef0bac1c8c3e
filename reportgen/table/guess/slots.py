"""Times of day that are written as the number of a slot, as power markets count 48 half-hours from midnight."""

import numpy as np

from reportgen.arrays import Bools, Ints, Times
from reportgen.calendars import DAY
from reportgen.table.columns import Column, Rows, combine
from reportgen.table.dates import glance
from reportgen.table.guess.vocabulary import DATE, is_quantity, mentions
from reportgen.table.spacing import SUNDAY, day_numbers, weekday

SLOTS = (24, 48, 96, 144, 288)
ABOUT_TIME = DATE | {"interval", "slot"}
CHANGE_AT = 2 * 3600
"""When the clocks are taken to change. Another hour of the night would give the same instants."""
CHANGE_MONTHS = (3, 4, 9, 10, 11)


def may_number_slots(column: Column) -> bool:
    if not SLOTS[0] <= len(column.texts) <= 1.1 * SLOTS[-1] or is_quantity(column.name):
        return False
    return sum(map(str.isdecimal, column.texts)) >= max(SLOTS[0], 0.9 * len(column.texts))


def slot_column(rows: Rows, day: Column) -> str | None:
    found = [one.name for one in rows.columns.values() if may_number_slots(one) and slots_a_day(day, one)]
    return found[0] if len(found) == 1 else None


def slots_a_day(day: Column, slot: Column) -> int | None:
    """Sites may be numbered to 48 too, so it takes a name about time or a day that is an hour longer.

    Hours without such a day are plain hours of the clock.
    """
    lengths = _lengths(day, _numbers(slot))
    usual = int(np.bincount(lengths[lengths > 0], minlength=1).argmax())
    if usual not in SLOTS or lengths.max() not in (usual, usual + usual // 24):
        return None
    if (lengths == usual).sum() < 2 or (seen := glance(day.texts)).fineness < 3:
        return None
    longer = (lengths > usual) & _may_change_clocks(seen.times)
    return usual if longer.any() or (usual > 24 and mentions(slot.name, ABOUT_TIME)) else None


def with_times(name: str, day: Column, slot: Column, slots: int) -> Column:
    """Each slot's start on the clock. Offsets keep apart the two hours that share a time in autumn."""
    numbers, times = _numbers(slot), glance(day.texts).times
    gained = _hours_gained(times, _lengths(day, numbers), slots)
    codes, examples = combine([day.codes, slot.codes], len(numbers))
    days, elapsed = day.codes[examples], (numbers[examples] - 1) * (DAY // slots)
    change = gained[days] * (elapsed >= CHANGE_AT)
    minutes, ahead = elapsed // 60 + 60 * change, _ahead_at_midnight(times, gained)[days] + change
    texts = [
        f"{day.texts[at]} {minute // 60}:{minute % 60:02}{f'+{hours:02}' * bool(gained.any())}"
        if minute >= 0
        else day.texts[at] * (not day.texts[at][:1].isdigit())
        for at, minute, hours in zip(days.tolist(), minutes.tolist(), ahead.tolist(), strict=True)
    ]
    return Column.of(name, codes, texts)


def _numbers(slot: Column) -> Ints:
    """Counted from 1, and 0 where a row has none."""
    numbers = np.array([int(text) if text.isdecimal() and len(text) < 4 else -1 for text in slot.texts])
    return np.maximum(numbers + (0 in numbers), 0)[slot.codes]


def _lengths(day: Column, numbers: Ints) -> Ints:
    lengths = np.zeros(len(day.texts), np.int64)
    np.maximum.at(lengths, day.codes, numbers)
    return lengths


def _may_change_clocks(times: Times) -> Bools:
    months = times.astype("datetime64[M]").view(np.int64) % 12 + 1
    return np.isin(months, CHANGE_MONTHS) & (weekday(day_numbers(times)) == SUNDAY) & ~np.isnat(times)


def _hours_gained(times: Times, lengths: Ints, slots: int) -> Ints:
    """For each day: 1 if the clocks went forward on it, and -1 if they went back."""
    short = (lengths == slots - slots // 24) & _may_change_clocks(times)
    return short.astype(np.int64) - (lengths > slots)


def _ahead_at_midnight(times: Times, gained: Ints) -> Ints:
    """For each day: 1 if it began in summer time."""
    changes = np.flatnonzero(gained)
    changes = changes[np.argsort(times[changes])]
    summer = np.r_[gained[changes[:1]].sum() < 0, gained[changes] > 0].astype(np.int64)
    return np.where(gained != 0, gained < 0, summer[np.searchsorted(times[changes], times)])
