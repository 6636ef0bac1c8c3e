"""Date a table that has its months, weeks or days, but its year only in its title or its name."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from reportgen.table import spellings
from reportgen.table.cells import bare, is_missing
from reportgen.table.columns import Column
from reportgen.table.dates import turns
from reportgen.table.guess.date_headers import date_headers
from reportgen.table.guess.date_parts import as_dates, holds_years, part_of
from reportgen.table.guess.season_years import places_in_year
from reportgen.table.guess.vocabulary import ABOUT_THE_FILE, DATE, date_part, mentions
from reportgen.table.readers.base import Cells, Table, first_columns
from reportgen.table.readers.sheet_column import NamedSheet

_LONE_YEAR = re.compile(r"(?<![^\W_])(?<!\d[-_./])(?:19|20)\d\d(?![^\W_]|[-_./]\d)")
"""Not part of the day of a download, nor of a season or a fiscal year."""
_STATED_YEAR = re.compile(r"\D+(?:[:,(–-]| in| for) ?(\d{4})\)?")
_WITHIN_YEAR = ("month", "week", "quarter")


def with_named_year(table: Table, sheet: str) -> Table:
    """Only where the rows never turn back, as they would at a New Year."""
    year = _year_in(sheet) or _year_in(table.file.name) or _year_above(table.heading.captions)
    if not year or any(date_part(name) == "year" for name in table.names):
        return table
    headers = date_headers(table.names)
    if headers and headers.part not in _WITHIN_YEAR:
        return table
    if not headers and not any(mentions(name, DATE) for name in table.names):
        return table
    columns = first_columns(table)
    days = [at for at, column in enumerate(columns) if _are_days(column, year)]
    if any(holds_years(one) or as_dates(one) for at, one in enumerate(columns) if at not in days):
        return table
    if days:
        return _DaysOfYear(table, days, year)
    if headers:
        parts = [list(headers.measures[""].values())]
    else:
        parts = [_in_order(column) for column in columns if part_of(column) in _WITHIN_YEAR]
    dated = parts and not any(turns(places_in_year(texts)) for texts in parts)
    return NamedSheet(table, year, "year") if dated else table


def _year_in(name: str) -> str | None:
    years = set(_LONE_YEAR.findall(PurePosixPath(name).name))
    return years.pop() if len(years) == 1 else None


def _year_above(captions: Sequence[str]) -> str | None:
    """As in `Period: 2025` or `Cases by week, 2025`, and not the year of a release or of an index's base."""
    lines = [line for line in captions if _LONE_YEAR.search(line) and not ABOUT_THE_FILE.search(line)]
    stated = {found[1] if (found := _STATED_YEAR.fullmatch(line)) else None for line in lines}
    return stated.pop() if len(stated) == 1 else None


def _in_order(column: Column) -> list[str]:
    """The distinct texts as the rows first have them."""
    texts = (column.texts[code] for code in dict.fromkeys(column.codes.tolist()))
    return [text for text in texts if not is_missing(text)]


def _are_days(column: Column, year: str) -> bool:
    """`Jul 01` to `Jul 20` may be years, but not `Jul 1`, nor all the days of a month."""
    if not 4 <= len(column.texts) <= 370 or not mentions(column.name, DATE):
        return False
    texts = _in_order(column)
    numbers = {number for text in texts for number in re.findall(r"\d+", bare(text))}
    if len(numbers) < (4 if any(len(number) == 1 for number in numbers) else 28):
        return False
    readings = (spellings.read_days([f"{text} {year}" for text in texts], one) for one in ("%b %d %Y", "%d %b %Y"))
    return any(np.isnat(days).mean() < 0.1 and not turns(days) for days in readings)


class _DaysOfYear:
    def __init__(self, table: Table, days: list[int], year: str) -> None:
        self._table, self._days, self._year = table, days, year
        self.file, self.names = table.file, table.names
        self.settings, self.heading = table.settings, table.heading

    def read(self, positions: Sequence[int], preview: bool) -> Cells:
        columns, numbers, whole = self._table.read(positions, preview)
        dated = [self._dated(one) if at in self._days else one for at, one in zip(positions, columns, strict=True)]
        return dated, numbers, whole

    def _dated(self, column: Column) -> Column:
        texts = [f"{text} {self._year}" if any(map(str.isdigit, text)) else text for text in column.texts]
        return replace(column, texts=texts)
