"""Choose among columns that could each date the rows, by the table that each would give."""

import re
from dataclasses import replace

import numpy as np

from reportgen.arrays import Times
from reportgen.calendars import DAY
from reportgen.errors import InputError
from reportgen.table import spellings
from reportgen.table.cells import is_missing
from reportgen.table.columns import Column, Rows
from reportgen.table.dates import read_dates
from reportgen.table.guess.shape import find_shape, label_columns, spread_texts
from reportgen.table.spacing import distinct, evenness, own_calendar

REGULAR, FEWEST_PERIODS = 0.95, 12
_WEEK_CODE = re.compile(r"[12]\d{3}\W?W?[0-5]\d")


def _times(column: Column) -> Times:
    """For each distinct text; NaT throughout where the order of day and month is a question."""
    try:
        return read_dates(replace(column, codes=np.arange(len(column.texts), dtype=np.int32)), None, None).times
    except InputError:
        return np.full(len(column.texts), spellings.NAT)


def is_heaped(column: Column) -> bool:
    """One day with a great share of the rows is the day on which old ones were entered."""
    sizes = np.bincount(column.codes[~column.test(is_missing)])
    sizes = sizes[sizes > 0]
    return len(sizes) >= FEWEST_PERIODS and bool(sizes.max() > max(0.2 * sizes.sum(), 20 * np.median(sizes)))


def period_among_stamps(rows: Rows, names: list[str]) -> str | None:
    """The one column that is regular and has a row for each date and label. The day of an export is neither."""

    def is_regular(name: str) -> bool:
        times = distinct(_times(rows[name]))
        return (
            len(times) >= FEWEST_PERIODS and not (times.view(np.int64) % DAY).any() and evenness(times) >= REGULAR
        )

    def is_key(name: str) -> bool:
        moment = rows[name].codes.astype(np.int64)
        return find_shape(rows, label_columns(rows, moment, names), moment, np.arange(len(rows))).keyed

    regular = list(filter(is_regular, names))
    return regular[0] if len(regular) == 1 and list(filter(is_key, names)) == regular else None


def one_a_day(rows: Rows, start: str, names: list[str]) -> str:
    """Nights begin on either side of midnight, so their starts crowd some days, unlike their ends."""
    times = {name: _times(rows[name])[rows[name].codes] for name in names}

    def doubled(name: str) -> float:
        days = distinct(times[name]).astype("datetime64[D]")
        return 1 - len(np.unique(days)) / len(days) if len(days) >= FEWEST_PERIODS else 1.0

    near = [name for name in names if np.mean(abs(times[name] - times[start]) < np.timedelta64(1, "D")) > 0.8]
    best = min(near, key=doubled, default=start)
    return best if doubled(best) <= 1 - REGULAR and doubled(start) > 2 * doubled(best) + 0.02 else start


def sounder_weeks(rows: Rows, date: Column) -> str | None:
    """A column of codes such as `202415` that agrees with weekly dates, but for slips that put two in one week."""
    coded = [
        column
        for column in rows.columns.values()
        if column.name != date.name
        and len(column.texts) >= len(date.texts) >= FEWEST_PERIODS
        and all(map(_WEEK_CODE.fullmatch, spread_texts(column)))
    ]
    times = _times(date) if coded else np.array([], "datetime64[s]")
    own = own_calendar(distinct(times))
    if not own or own.seconds != 7 * DAY:
        return None
    for column in coded:
        weeks = spellings.read_days(column.texts, "iso-week")
        agrees = abs(weeks[column.codes] - times[date.codes]) < np.timedelta64(7, "D")
        if agrees.mean() >= REGULAR and len(column.texts) > len(np.unique(own.number(distinct(times)))):
            return column.name
    return None
