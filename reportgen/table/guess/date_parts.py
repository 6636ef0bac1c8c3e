"""Tell which part of a date a column holds."""

import re

import numpy as np

from reportgen.arrays import Floats
from reportgen.table.cells import MONTHS, WEEK_WORD, bare, is_missing, is_words
from reportgen.table.columns import Column
from reportgen.table.dates import Glance, glance, without_affixes
from reportgen.table.guess.vocabulary import DATE, DATE_PARTS, date_part, is_place, is_quantity, mentions, words
from reportgen.table.month_names import date_part_names, in_english
from reportgen.table.numbers import split_number, to_float

TEMPLATES = {
    ("year", "month", "day", "hour", "minute"): "{year} {month} {day} {hour}:{minute:0>2}",
    ("year", "month", "day", "hour"): "{year} {month} {day} {hour}:00",
    ("year", "month", "day", "clock"): "{year} {month} {day} {clock}",
    ("year", "month", "day"): "{year} {month} {day}",
    ("year", "doy", "hour"): "{year} {doy} {hour}:00",
    ("year", "doy"): "{year} {doy}",
    ("year", "week"): "{year} W{week}",
    ("year", "month"): "{year} {month}",
    ("year", "quarter"): "{year} Q{quarter}",
    ("date", "hour", "minute"): "{date} {hour}:{minute:0>2}",
    ("date", "clock"): "{date} {clock}",
    ("date", "hour"): "{date} {hour}:00",
}
"""The parts that make a date, finest first."""
SHIFTED_YEARS = frozenset({"fiscal", "financial", "academic", "school", "water", "season"})
CLOCK = re.compile(r"\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?", re.IGNORECASE)
_DAY_OF_MONTH = re.compile(r"(\d\d?\.?[ -])?([^\W\d]{3,})\.?(?(1)|[ -]\d\d?)")
_DOTTED_CLOCK = re.compile(r"\d\d?\.[0-5][05]\.00")
YEAR = re.compile(r"(1[5-9]|2[01])\d\d")
_NUMBER = re.compile(r"-?\d*[.,]?\d*")
_HOURS = [{str(hour + first) for hour in range(24)} for first in (0, 1)]
UNNAMED = re.compile(r"column \d+|index")
_WEEK_STEMS = tuple(word for word in DATE_PARTS["week"] if len(word) > 3)


def sample(column: Column, most: int = 60) -> list[str]:
    """Distinct texts with a digit, spread over the column."""
    texts = column.texts[:: max(1, len(column.texts) // most)]
    return [text for text in texts if len(text) < 100 and any(map(str.isdigit, text))]


def is_unnamed(column: Column) -> bool:
    return bool(UNNAMED.fullmatch(column.name))


def _mostly(pattern: re.Pattern[str] | str, texts: list[str], share: float = 0.5) -> bool:
    return sum(bool(re.fullmatch(pattern, text)) for text in texts) > share * len(texts)


def as_dates(column: Column) -> Glance | None:
    """Some of a column's times, if it is a column of dates. Bare numbers need a name or a form that says so."""
    texts = sample(column)
    if not texts or 2 * len(texts) < len(column.texts[:: max(1, len(column.texts) // 60)]) - 4:
        return None
    named = mentions(column.name, DATE) or bool(re.search(r"(?i)yyyy|datum|^[a-z]+(date|time)$", column.name))
    numeric = 2 * sum(bool(_NUMBER.fullmatch(text)) for text in texts) > len(texts)
    if numeric and (is_quantity(column.name) or not named):
        return None
    seen = glance(without_affixes(texts) if named else texts, column.name)
    return seen if 2 * seen.found >= len(texts) else None


def holds_years(column: Column) -> bool:
    """Whether a column's numbers, leaving notes aside, look like years, and its name does not deny it."""
    figures = [bare(text) for text in sample(column) if not is_words(text)]
    return _mostly(YEAR, figures, 0.8) and not is_quantity(column.name)


def part_of(column: Column) -> str | None:
    """By the column's name if its cells agree, or by cells that can mean nothing else."""
    texts = sample(column)
    # Among the names of months, the only figures are those of a note.
    if texts and _are_month_names(column):
        return "month"
    if _mostly(CLOCK, texts) or _mostly(_DOTTED_CLOCK, texts, 0.9):
        return "clock"
    part = date_part(column.name)
    digits = [sum(map(str.isdigit, bare_part(part, text))) for text in texts] or [0]
    fits = float(np.median(digits)) <= {"year": 4, "doy": 3}.get(part or "", 2)
    # `Snow (mm)` is no month.
    fits = fits and not (part == "month" and _mostly(r"-?\d*[.,]\d*[1-9]\d*|1[4-9]|[2-9]\d|0[.,]0+", texts, 0.2))
    if part and fits and (texts or part == "month"):
        return part
    if part == "hour" and _mostly(r"([01]?\d|2[0-4])[0-5][05]", texts):
        return "clock"
    about_time = is_unnamed(column) or (mentions(column.name, DATE) and not is_quantity(column.name))
    if about_time and holds_years(column):
        return "year"
    if about_time and not is_unnamed(column) and set(column.texts) - {""} in _HOURS:
        return "hour"
    return _coded_part([text for text in column.texts[:80] if not is_missing(text)], about_time)


def _are_month_names(column: Column) -> bool:
    names = [text for text in column.texts[:31] if text and not any(map(str.isdigit, text))]
    worded = len(column.texts) <= 30 and len(names) >= max(3, 0.6 * len(column.texts))
    return worded and names_months(names, is_unnamed(column) or mentions(column.name, DATE))


def part_in_any_language(column: Column) -> str | None:
    """Other languages take a moment to load, so this is for tables that have no plainer date."""
    if (part := part_of(column)) or len(words(column.name)) > 2 or is_quantity(column.name):
        return part
    texts = sample(column)
    years, small = _mostly(YEAR, texts, 0.9), _mostly(r"[0-4]?\d|5[0-3]", texts, 0.9)
    found = {date_part_names().get(word) for word in words(column.name) if years or small} - {None}
    return found.pop() if len(found) == 1 and ("year" in found) == years else None


def _coded_part(texts: list[str], about_time: bool) -> str | None:
    """`Q1` may be a quintile and `S1` a site, unless the column is about time. `M01` to `M12` are months."""
    if _mostly(r"M(0[1-9]|1[0-3])", texts) and len(texts) >= 12:
        return "month"
    if about_time and _mostly(rf"(?i)({WEEK_WORD}) ?\d\d?", texts):
        return "week"
    if about_time and _mostly(r"(?i)(mm?|[qsha]) ?\d\d?|[1-4]\W* (quart|kwart|trim)\w*", texts):
        return "month"
    return "month" if 3 <= len(texts) <= 30 and names_months(texts, about_time) else None


def names_months(texts: list[str], any_language: bool) -> bool:
    short = [text for text in texts if len(text) < 20]
    return sum(bare(text) in MONTHS for text in (in_english(short) if any_language else short)) > len(texts) / 2


def lacks_its_year(column: Column, years: Column) -> bool:
    """`June 22` beside 2018 is a day. Beside 2022 it may be a month, as is `06 June` in a list of twelve."""
    found = [_DAY_OF_MONTH.fullmatch(text) for text in sample(column)]
    if len(column.texts) <= 13 or not all(found) or not names_months([one[2] for one in found if one], False):
        return False
    rows = range(0, len(column.codes), max(1, len(column.codes) // 60))
    return bool(np.mean([years.at(row)[-2:] in column.at(row) for row in rows]) < 0.5)


def whole_numbers(column: Column) -> Floats:
    """For each row; NaN where the cell is anything else."""
    return np.array([float(text) if text.isdecimal() else np.nan for text in column.texts])[column.codes]


def part_after_year(years: Column, column: Column) -> str:
    """What the numbers beside a year count, by how far they go."""
    highest = np.nanmax(np.r_[whole_numbers(column), 0])
    if highest == 4 and len(sample(years)) > 1:
        return "quarter"
    return "month" if highest <= 13 else "week" if highest <= 53 else "doy"


def bare_part(part: str | None, text: str) -> str:
    if part in ("week", "quarter"):
        text = re.sub(r"^[A-Za-z ]+(?=\d)|(?<=^\d)\W* [A-Za-z]+$", "", text)
    if part == "date":
        text = re.sub(r"[T ]00:00(:00(\.0+)?)?$", "", text)
    if part == "year":
        text = re.sub(r"^([12])[.,](\d{3})$", r"\1\2", text)
    if part == "clock" and _DOTTED_CLOCK.fullmatch(text):
        return text.replace(".", ":")
    if part == "clock" and text.isdecimal():
        return f"{int(text) // 100}:{int(text) % 100:02}"
    number = None if part in ("date", "clock") else split_number(text)
    value = to_float(*number[:2], ".") if number else np.nan
    return str(int(value)) if abs(value) < 1e9 and value.is_integer() else text


def part_by_counting(years: Column, column: Column, beside_days: bool = False) -> str | None:
    """Whatever their name, numbers that run to 12 or 52 in each year date it if the record begins or ends midway.

    Provinces may be numbered so too, but then each year has them all.
    """
    if not 12 <= len(column.texts) <= 54 or is_quantity(column.name) or is_place(column.name):
        return None
    year, number = whole_numbers(years), whole_numbers(column)
    dated = ~np.isnan(year + number)
    highest = number[dated].max(initial=0)
    if highest < 12 or number[dated].min() != 1:
        return None
    # One year has no turn to show a calendar, so the name must begin as a week's does.
    if len(np.unique(year[dated])) == 1 and "".join(words(column.name)[:1]).startswith(_WEEK_STEMS):
        return "week" if 0.9 * highest <= len(np.unique(number[dated])) and highest <= 53 else None
    if highest not in (12, 52, 53):
        return None
    part, length = ("month", 12) if highest == 12 else ("week", 52)
    places = np.unique(year[dated] * length + np.minimum(number[dated], length) - 1)
    ragged = places[0] % length > 0 or places[-1] % length < length - 1
    unbroken = len(np.unique(year[dated])) > 1 and len(places) >= 0.97 * (np.ptp(places) + 1)
    return part if unbroken and (ragged or beside_days or highest == 53 or part in column.name.lower()) else None
