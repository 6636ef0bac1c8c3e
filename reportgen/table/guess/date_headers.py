"""Find the dates, or the parts of dates, that a wide table has for the names of its columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.table.cells import MONTH_NAME, MONTHS, bare, is_words
from reportgen.table.columns import Column
from reportgen.table.dates import EVEN, Glance, glance
from reportgen.table.guess.date_parts import (
    TEMPLATES,
    as_dates,
    holds_years,
    is_unnamed,
    names_months,
    part_of,
    sample,
)
from reportgen.table.guess.season_years import SEASON
from reportgen.table.guess.vocabulary import date_part
from reportgen.table.month_names import in_english
from reportgen.table.spacing import distinct, evenness
from reportgen.table.spellings import ISO, SERIALS

_DATE_IN_NAME = re.compile(
    rf"(?i)(?P<before>.*?)(?P<date>(?<!\d)\d\d?[./_-]\d\d?[./_-](?:\d\d){{1,2}}"
    rf"|(?:(?:{MONTH_NAME}|Q[1-4])[ _-]?)?(?<!\d)(?:19|20)\d\d"
    rf"(?:[ _-]?(?:{MONTH_NAME}|[MQW]\d\d?)(?![a-z])|(?:[./_-]?\d\d){{1,2}})?)(?!\d)(?P<after>.*)"
)
_CLOCK = re.compile(r"(\d\d?:\d\d(?::00)?)(?: ?[-–] ?\d\d?:\d\d(?::00)?)?")
"""A time, or a range that is dated by its start."""
_PARTS = {
    "month": (re.compile(rf"(?P<n>{'|'.join(MONTHS)})|m (?P<n2>0[1-9]|1[0-2])"), 3),
    "quarter": (re.compile(r"(?:q|qtr|quarter) (?P<n>\d+)|(?P<n2>\d+) (?:q|qtr|quarter)"), 4),
    "week": (re.compile(r"(?:w|wk|week|kw) (?P<n>\d\d?)"), 10),
    "day": (re.compile(r"(?:d|day) (?P<n>\d\d?)"), 28),
    "hour": (re.compile(r"(?:h|hr|he|hour) (?P<n>\d\d?)"), 24),
    "number": (re.compile(r"(?P<n>\d\d?)"), 12),
}
"""Each part's spelling, and the fewest columns that show it."""


@dataclass(frozen=True)
class DateHeaders:
    part: str
    """`date`, or a part that other columns must complete. Those decide what a bare `number` counts."""
    measures: dict[str, dict[int, str]]
    """Each column's date, by position, under the words that its name has besides the date."""

    @property
    def positions(self) -> list[int]:
        return sorted(at for dates in self.measures.values() for at in dates)


def date_headers(names: Sequence[str]) -> DateHeaders | None:
    return _whole_dates(names) or _parts(names) or _dates_among_words(names)


def _whole_dates(names: Sequence[str]) -> DateHeaders | None:
    figured = {
        at: name for at, name in enumerate(names) if re.search(r"\d\d", name) and not name.startswith("column ")
    }
    if len(figured) < 2:
        return None
    seen = glance(list(figured.values()))
    dates = {at: name for (at, name), time in zip(figured.items(), seen.times, strict=True) if not np.isnat(time)}
    # A column such as `% change 2017/18` beside the dates speaks against none of them.
    rivals = [name for at, name in figured.items() if at in dates or not is_words(name)]
    if len(dates) < max(2, 0.7 * len(rivals), 0.5 * len(figured)) or seen.format in (*SERIALS, "decimal-year"):
        return None
    if seen.fineness:
        # Such a code as 2020W99 is no date, but its values must be accounted for.
        shapes = {re.sub(r"\d", "0", name) for name in dates.values()}
        dates = {at: name for at, name in figured.items() if re.sub(r"\d", "0", name) in shapes}
        dates |= _later_dates({at: name for at, name in figured.items() if at not in dates}, seen)
    return DateHeaders("date" if seen.fineness else "year", {"": dict(sorted(dates.items()))})


def _later_dates(others: dict[int, str], seen: Glance) -> dict[int, str]:
    """The newest columns may have been typed in another spelling. Totals of past periods lie within the record."""
    more, last = glance(list(others.values())), distinct(seen.times)[-1]
    return {
        at: str(time.astype("datetime64[D]")) if seen.format == ISO else name
        for (at, name), time in zip(others.items(), more.times, strict=True)
        if more.fineness and time > last
    }


def _parts(names: Sequence[str]) -> DateHeaders | None:
    if len(clocks := {at: time[1] for at, name in enumerate(names) if (time := _CLOCK.fullmatch(name))}) >= 8:
        return DateHeaders("clock", {"": clocks})
    plain = [at for at, name in enumerate(names) if name.rstrip(".").isalpha() and len(name) < 13]
    # Only twelve short names in a row, and few besides, are worth a search through other languages.
    monthlike = len(names) <= 24 and any(
        last - first == 11 for first, last in zip(plain, plain[11:], strict=False)
    )
    monthlike &= sum(bare(name) in MONTHS for name in names) < 12
    english = dict(zip(plain, in_english([names[at] for at in plain]), strict=True)) if monthlike else {}
    words = [bare(english.get(at, name)) for at, name in enumerate(names)]
    for part, (pattern, fewest) in _PARTS.items():
        matches = {at: match for at, word in enumerate(words) if (match := pattern.fullmatch(word))}
        found = {at: next(filter(None, match.groups())) for at, match in matches.items()}
        # Quarters and bare numbers must run from 1 without a gap: Q1 to Q5 are quintiles, or questions.
        numbers = sorted(int(text) for text in found.values() if text.isdecimal())
        counted = {"quarter": [1, 2, 3, 4], "number": list(range(1, len(numbers) + 1))}.get(part, numbers)
        if len(set(found.values())) == len(found) >= fewest and numbers == counted:
            return DateHeaders(part, {"": found})
    return None


def _dates_among_words(names: Sequence[str]) -> DateHeaders | None:
    """As in `Y1961`, `X1.22.20` and `Population 2020M01`."""
    groups: dict[str, dict[int, str]] = {}
    for at, name in enumerate(names):
        if is_words(name) and (match := _DATE_IN_NAME.fullmatch(name)):
            words = " ".join(filter(None, (match["before"].strip(" _.-,:("), match["after"].strip(" _.-,:)"))))
            groups.setdefault(words, {})[at] = match["date"]
    measures = {words: dates for words, dates in groups.items() if len(set(dates.values())) == len(dates) >= 3}
    texts = [text for dates in measures.values() for text in dates.values()]
    seen = glance(texts)
    if not texts or seen.found < len(texts):
        return None
    return DateHeaders("date" if seen.fineness else "year", measures)


def combination(headers: DateHeaders, columns: dict[int, Column]) -> tuple[str, dict[str, int]] | None:
    """The part of the date that the headers give, and the columns that give the rest. None for a long table."""
    first, count, part = headers.positions[0], len(headers.positions), headers.part
    telling = {at: column for at, column in columns.items() if at < first or date_part(column.name)}
    parts = {found: at for at, column in reversed(telling.items()) if (found := _part(column))}
    if part == "number":
        days = "month" in parts and 28 <= count <= 31
        part = "day" if days else {12: "month", 52: "week", 53: "week"}.get(count, "")
    key = next((key for key in TEMPLATES if part in key and parts.keys() - {part} >= set(key) - {part}), None)
    if key and part not in parts and (part in ("hour", "clock") or "date" not in parts):
        return part, {other: parts[other] for other in key if other != part}
    if part not in ("date", "year"):
        return None
    # Rows that have dates of their own stay as they are, unless those are a detail such as a day of opening.
    own = [at for at, column in columns.items() if len(sample(column)) > 1 and as_dates(column)]
    leading = any(at == 0 or evenness(glance(columns[at].texts[:400]).times) >= EVEN for at in own if at < first)
    return None if own and (leading or count < 12 or "" not in headers.measures) else ("date", {})


def _part(column: Column) -> str | None:
    texts = sample(column)
    if holds_years(column) or (texts and all(map(SEASON.fullmatch, texts)) and glance(texts).format == "season"):
        return "year"
    if part := part_of(column):
        # Beside years, a part of the date that runs from 1 to 12 is the month, even if it is called the year.
        return "month" if part == "year" and set(column.texts) == set(map(str, range(1, 13))) else part
    if is_unnamed(column) and set(column.texts) - {""} == {str(day) for day in range(1, 32)}:
        return "day"
    if (seen := as_dates(column)) and len(texts) > 1:
        return "date" if seen.fineness == 3 else None
    return "month" if 12 <= len(column.texts) <= 20 and names_months(column.texts, any_language=True) else None
