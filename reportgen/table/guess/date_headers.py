"""Find the dates, or the parts of dates, that a wide table has for the names of its columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.table.cells import MONTH_NAME, MONTHS, bare, is_words
from reportgen.table.dates import glance
from reportgen.table.month_names import in_english
from reportgen.table.spellings import SERIALS

_DATE_IN_NAME = re.compile(
    rf"(?i)(?P<before>.*?)(?P<date>(?<!\d)\d\d?[./_-]\d\d?[./_-](?:\d\d){{1,2}}"
    rf"|(?:(?:{MONTH_NAME}|Q[1-4])[ _-]?)?(?<!\d)(?:19|20)\d\d"
    rf"(?:[ _-]?(?:{MONTH_NAME}|[MQW]\d\d?)(?![a-z])|(?:[./_-]?\d\d){{1,2}})?)(?!\d)(?P<after>.*)"
)
_PARTS = {
    "month": (re.compile(rf"(?P<n>{'|'.join(MONTHS)})|m (?P<n2>0[1-9]|1[0-2])"), 3),
    "quarter": (re.compile(r"(?:q|qtr|quarter) (?P<n>[1-4])|(?P<n2>[1-4]) (?:q|qtr|quarter)"), 4),
    "week": (re.compile(r"(?:w|wk|week|kw) (?P<n>\d\d?)"), 4),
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


def date_headers(names: Sequence[str], has_header: bool) -> DateHeaders | None:
    if not has_header:
        # Climate indices come as a year and twelve values, sometimes with the year's mean after them.
        return DateHeaders("month", {"": dict(enumerate(MONTHS, 1))}) if len(names) in (13, 14) else None
    return _whole_dates(names) or _parts(names) or _dates_among_words(names)


def _whole_dates(names: Sequence[str]) -> DateHeaders | None:
    figured = {
        at: name for at, name in enumerate(names) if re.search(r"\d\d", name) and not name.startswith("column ")
    }
    if len(figured) < 2:
        return None
    seen = glance(list(figured.values()))
    dates = {at: name for (at, name), time in zip(figured.items(), seen.times, strict=True) if not np.isnat(time)}
    if len(dates) < max(2, 0.7 * len(figured)) or seen.format in (*SERIALS, "decimal-year"):
        return None
    if seen.fineness:
        # Such a code as 2020W99 is no date, but its values must be accounted for.
        shapes = {re.sub(r"\d", "0", name) for name in dates.values()}
        dates = {at: name for at, name in figured.items() if re.sub(r"\d", "0", name) in shapes}
    return DateHeaders("date" if seen.fineness else "year", {"": dates})


def _parts(names: Sequence[str]) -> DateHeaders | None:
    if len(clocks := {at: name for at, name in enumerate(names) if re.fullmatch(r"\d\d?:\d\d(:00)?", name)}) >= 8:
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
        if len(set(found.values())) == len(found) >= fewest:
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
