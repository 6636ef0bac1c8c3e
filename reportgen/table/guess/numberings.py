"""Columns of numbers that measure nothing: they name rows or places, or restate the date."""

import re
from collections.abc import Iterable

import numpy as np

from reportgen.arrays import Times
from reportgen.calendars import DAY
from reportgen.table.columns import Column, count_distinct
from reportgen.table.dates import glance
from reportgen.table.guess.shape import (
    is_numeric,
    is_whole,
    rough_numbers,
    spread_rows,
    spread_texts,
)
from reportgen.table.guess.vocabulary import (
    is_numbering,
    is_quantity,
    words,
)


def is_date(column: Column, date: Column) -> bool:
    """Whether a column restates the date, or holds years: it is called so, or agrees with the date."""
    texts = spread_texts(column)
    if _numbers_the_days(column, date) or _begins_with_the_year(column, date):
        return True
    if not (texts and all(re.fullmatch(r"[12]\d{3}(\.\d+)?", text) for text in texts)):
        return False
    rows = range(len(date.codes))[:50]
    years = np.datetime_as_string(_times_at(date, rows), "Y")
    agrees = all(column.at(row)[:4] in f"{date.at(row)} {years[row]}" for row in rows)
    return agrees or ("year" in words(column.name) and not is_quantity(column.name))


def _times_at(date: Column, rows: Iterable[int]) -> Times:
    return glance([date.at(row) for row in rows]).times


def _begins_with_the_year(column: Column, date: Column) -> bool:
    """Codes such as `202415` or `1855352` are a year and a week or a day. No count keeps pace with the years."""
    texts = spread_texts(column)
    if len(texts) < 8 or is_quantity(column.name) or not all(re.fullmatch(r"[12]\d{4,7}", one) for one in texts):
        return False
    rows = [row for row in spread_rows(np.arange(len(date.codes)), 40) if column.at(row).isdecimal()]
    years = _times_at(date, rows).astype("datetime64[Y]").view(np.int64) + 1970
    own = np.array([int(column.at(row)[:4]) for row in rows])
    # Two-digit years may be a century out, and a winter's dates lie in two years.
    agrees = np.mean((own - years + 1) % 100 <= 2) >= 0.9
    spelt = all(re.fullmatch(r"\d{4}([0-4]\d|5[0-3]|[01]\d[0-3]\d)", one) for one in texts)
    return bool(agrees and (spelt or len(set(own)) > 3))


def _numbers_the_days(column: Column, date: Column) -> bool:
    """Whether a column gives each date's day, week or month of the year."""
    if not (8 < len(column.texts) <= 367 and is_numeric(column) and is_whole(column)) or is_quantity(column.name):
        return False
    rows = spread_rows(np.arange(len(date.codes)), 40)
    numbers = rough_numbers(column, rows)
    times = _times_at(date, rows)
    days = (times - times.astype("datetime64[Y]")) / np.timedelta64(1, "D") + 1
    months = times.astype("datetime64[M]").view(np.int64) % 12 + 1
    near = any(np.mean(abs(numbers - own) <= 1.5) >= 0.95 for own in (days, days / 7))
    return bool((near and len(np.unique(numbers)) > 8) or np.mean(numbers == months) >= 0.95)


def is_serial(column: Column, people: bool, repeats: bool) -> bool:
    """Whether whole numbers name their rows. Measurements differ in length, or repeat now and then."""
    texts = [text.replace(" ", "") for text in spread_texts(column)]
    if is_quantity(column.name) or not is_numeric(column) or not all(map(str.isdigit, texts)):
        return False
    lengths, numbered = set(map(len, texts)), is_numbering(column.name)
    if len(lengths) == 1 and min(lengths) >= 6:
        padded = any(text[:1] == "0" and len(text) in lengths for text in column.texts)
        return (
            padded
            or (repeats and _is_dealt_out(column))
            or (2 * len(column.texts) >= len(column.codes) and (people or numbered))
        )
    return len(column.texts) == len(column.codes) and (numbered or (repeats and _counts_up(column)))


def _is_dealt_out(column: Column) -> bool:
    """Measurements that lay so close together would often be equal."""
    if not 30 <= len(column.texts) == len(column.codes):
        return False
    return bool(np.mean(np.diff(np.sort(rough_numbers(column))) <= 2) > 0.5)


def numbers_records(column: Column, date: Column) -> bool:
    """A record of several rows has one date, and the next record has the next number."""
    if is_quantity(column.name) or len(column.texts) < 20 or not is_whole(column):
        return False
    steps = np.diff(rough_numbers(column))
    dated = count_distinct([column.codes, date.codes], len(date.codes)) <= 1.05 * len(column.texts)
    return bool(dated and len(column.texts) > len(date.texts) and np.mean(abs(steps[steps != 0]) == 1) > 0.6)


def is_code(column: Column) -> bool:
    """Long numbers of one length that recur in a list name places or kinds. Prices that recur are round."""
    texts = spread_texts(column)
    alike = all(map(str.isdigit, texts)) and len(set(map(len, texts))) == 1 and len(texts[0]) >= 6
    recur = 4 * len(column.texts) < len(column.codes)
    return (
        alike and recur and not is_quantity(column.name) and 2 * sum(t.endswith("0") for t in texts) < len(texts)
    )


def positions(columns: list[Column]) -> list[Column]:
    """An `X` and a `Y` that each lie close about a figure far from zero are a place on a map."""
    axes = [one for one in columns if re.search(r"(?i)(?<![a-z])[xy]$", one.name) and len(one.texts) > 20]
    numbers = [rough_numbers(one, spread_rows(np.arange(len(one.codes)), 200)) for one in axes]
    close = (np.nanquantile(abs(some), [0.1, 0.9]) for some in numbers if np.isfinite(some).any())
    paired = {one.name[-1].lower() for one in axes} == {"x", "y"} and len(axes) == 2
    return axes if paired and all(high < 1.05 * low for low, high in close) else []


def _counts_up(column: Column) -> bool:
    values = np.sort(rough_numbers(column))
    return len(values) > 3 and bool((np.diff(values) == 1).all())


def keeps_time(column: Column, date: Column) -> bool:
    """Whether a column counts the seconds or the days since some start."""
    if is_quantity(column.name) or len(column.texts) < 8 or not is_whole(column):
        return False
    rows = spread_rows(np.arange(len(date.codes)), 40)
    seconds = np.diff(_times_at(date, rows)) / np.timedelta64(1, "s")
    steps = np.diff(rough_numbers(column, rows))
    return any(np.mean(abs(steps * length - seconds) < 0.01 * abs(seconds)) > 0.8 for length in (1, DAY))


def counts_rows(column: Column) -> bool:
    """Whether a column merely numbers the rows, as `n`, `t` or a nameless one often does."""
    nameless = len(column.name) == 1 or words(column.name)[:1] in (("column",), ("index",))
    distinct = len(column.texts) == len(column.codes)
    return nameless and distinct and not {"0", "1"}.isdisjoint(column.texts) and _counts_up(column)
