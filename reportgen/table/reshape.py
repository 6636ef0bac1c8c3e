"""Read a wide table, whose columns are dates, as rows of its labels, a `date` and a `value`."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from reportgen.arrays import Bools
from reportgen.errors import InputError
from reportgen.sources import limits
from reportgen.table import spellings
from reportgen.table.cells import MONTHS, is_figure, is_missing, is_words, name_key
from reportgen.table.columns import Codes, Column, count_distinct, stack
from reportgen.table.dates import glance
from reportgen.table.guess.date_headers import DateHeaders, combination, date_headers
from reportgen.table.guess.date_parts import (
    SHIFTED_YEARS,
    holds_years,
    is_unnamed,
)
from reportgen.table.guess.joined_dates import join_parts
from reportgen.table.guess.season_years import SEASON, after_new_year, calendar_years
from reportgen.table.guess.vocabulary import mentions, says
from reportgen.table.readers.base import Cells, Table
from reportgen.table.readers.names import distinct_names
from reportgen.table.sections import SECTION, find_sections

MOST_LEADING = 3
"""Columns of labels before the years."""


def in_long_form(table: Table, wanted: Collection[str]) -> Table:
    """The table itself if it is long already, or if `wanted` names a column that reshaping would remove."""
    headers = date_headers(table.names) if table.heading.has_header else _twelve_months(table)
    if headers is None:
        return table
    dated = set(headers.positions)
    others = [at for at in range(len(table.names)) if at not in dated]
    columns = dict(zip(others, _named(table, others, preview=True), strict=True))
    parts = combination(headers, columns)
    if parts is None or not (headers := _with_figures(table, headers)).measures:
        return table
    long = LongTable(table, headers, *parts, columns)
    own, issued = (set(map(name_key, names)) for names in (long.names, (*table.names, *table.heading.aliases)))
    keys = set(map(name_key, wanted))
    return table if keys & (issued - own) and not keys & (own - issued) else long


def _twelve_months(table: Table) -> DateHeaders | None:
    """Without a header: a row for each year and twelve values after it, sometimes with the year's mean last."""
    places = [at for at in (len(table.names) - 14, len(table.names) - 13) if 0 <= at <= MOST_LEADING]
    for at, years in zip(places, _named(table, places, preview=True) if places else (), strict=True):
        if holds_years(years) and len(years.texts) >= 0.9 * len(years.codes):
            return DateHeaders("month", {"": dict(enumerate(MONTHS, at + 1))})
    return None


def _named(table: Table, positions: Sequence[int], preview: bool) -> list[Column]:
    columns = table.read(positions, preview)[0]
    return [replace(column, name=table.names[at]) for at, column in zip(positions, columns, strict=True)]


def _with_figures(table: Table, headers: DateHeaders) -> DateHeaders:
    """Leave out a set of columns that holds flags or notes for each date."""
    if len(headers.measures) == 1:
        return headers
    numeric = {
        words: dates
        for words, dates in headers.measures.items()
        if any(any(map(is_figure, column.texts)) for column in table.read(list(dates)[-8:], preview=True)[0])
    }
    return replace(headers, measures=numeric)


class LongTable:
    """A cell without a value makes no row, as it would not have been one in a long table."""

    def __init__(
        self, table: Table, headers: DateHeaders, part: str, parts: dict[str, int], others: dict[int, Column]
    ) -> None:
        self._table, self._measures, self._part, self._parts = table, list(headers.measures.values()), part, parts
        self._dates = list(dict.fromkeys(text for dates in self._measures for text in dates.values()))
        first = headers.positions[0]
        self._labels = [
            at for at, one in others.items() if at not in parts.values() and _is_label(one, at > first)
        ]
        values = list(headers.measures) if len(headers.measures) > 1 else ["value"]
        self._sections = self._find_sections(others)
        sections = [SECTION] * bool(self._sections)
        names = distinct_names(["date", *values, *(table.names[at] for at in self._labels), *sections])
        self.names = (*names[1 + len(values) :], *names[: 1 + len(values)])
        self.file, self.settings = table.file, table.settings
        units = {table.heading.units.get(table.names[at], "") for at in headers.positions}
        words = [words for words in headers.measures if len(words) > 2 and values == ["value"]]
        self.heading = replace(
            table.heading,
            captions=(*table.heading.captions, *words),
            units={"value": units.pop()} if len(units) == 1 and all(units) else {},
            aliases={},
            descriptions={"value": words[0]} if words and says(words[0]) else {},
        )

    def _find_sections(self, others: dict[int, Column]) -> Column | None:
        """Every row is read only where the first ones repeat their labels."""
        named = [*self._labels, *self._parts.values()]
        rows = len(others[named[0]].codes) if named else 0
        if count_distinct((others[at].codes for at in named), rows) == rows:
            return None
        columns, numbers, _ = self._table.read([*named, *self._measures[0]], preview=False)
        filled = np.any([column.test(bool) for column in columns[len(named) :]], axis=0)
        return find_sections(columns[: len(named)], filled, numbers)

    def read(self, positions: Sequence[int], preview: bool) -> Cells:
        columns, numbers, _ = self._melted
        return [columns[at] for at in positions], numbers, True

    @cached_property
    def _melted(self) -> Cells:
        others = [*self._labels, *self._parts.values()]
        columns, numbers, _ = self._table.read(others, preview=False)
        rows, width = len(numbers), len(self._dates)
        limits.check_rows(f"{self.file.name}, with a row for each date,", rows * width)
        parts = dict(zip(self._parts, columns[len(self._labels) :], strict=True))
        values = [self._values(dates, rows) for dates in self._measures]
        held = np.max([_holding(column) for column in values], axis=0).reshape(rows, width)
        labels = _groups_filled_down(columns[: len(self._labels)], numbers)
        data = _rows_of_data(held, parts.get("year"), numbers) & ~self._repeated_headers(
            labels, values[0], numbers
        )
        row, header = np.nonzero((held > 0) & data[:, None])
        values = [column.take(row * width + header) for column in values]
        spread = {part: column.take(row) for part, column in parts.items()}
        date = self._date(spread, Column("", header.astype(np.int32), self._dates))
        kept = np.flatnonzero(~_are_padding(date, values[0], [self._part, *parts]))
        labels = [column.take(row[kept]) for column in (*labels, *filter(None, [self._sections]))]
        return [*labels, *(column.take(kept) for column in (date, *values))], numbers[row[kept]], True

    def _repeated_headers(self, labels: list[Column], values: Column, numbers: Codes) -> Bools:
        """The header may come again, but a second table with other dates would be read under the first one's."""
        if not labels:
            return np.zeros(len(numbers), bool)
        again = labels[0].test(self._table.names[self._labels[0]].__eq__)
        for row in np.flatnonzero(again):
            first = values.at(row * len(self._dates))
            again[row] = first == self._table.names[next(iter(self._measures[0]))]
            if not again[row] and glance([first, values.at((row + 1) * len(self._dates) - 1)]).found == 2:
                raise InputError(
                    f"{self.file.name}, row {numbers[row]}: a second table begins, with other dates. "
                    "Save each table as a file of its own, and name them with a pattern such as part-*.csv."
                )
        return again

    def _values(self, dates: dict[int, str], rows: int) -> Column:
        """One measure's cells, row by row."""
        read = dict(zip(dates.values(), self._table.read(list(dates), preview=False)[0], strict=True))
        if len(read) < len(dates):
            raise InputError(f"{self.file.name} has two columns for one date. Remove one of them.")
        stacked = stack("", [read.get(date) or Column.empty("", rows) for date in self._dates])
        return replace(stacked, codes=stacked.codes.reshape(len(self._dates), rows).T.ravel())

    def _date(self, spread: dict[str, Column], header: Column) -> Column:
        if not spread:
            return header
        parts = spread | {self._part: header}
        within = next((part for part in ("month", "week", "quarter") if part in parts), None)
        if within and "year" in parts and len(header.codes):
            name = self._table.names[self._parts["year"]] if "year" in self._parts else ""
            shifted = mentions(name, SHIFTED_YEARS) or any(map(SEASON.fullmatch, parts["year"].texts))
            if shifted or after_new_year(parts["year"], parts[within]) is not None:
                parts["year"] = calendar_years(parts["year"], parts[within], self.file.name)
        date = join_parts("", parts)
        if "doy" not in parts:
            return date
        days = np.datetime_as_string(spellings.read_days(date.texts, "%Y %j"), unit="D")
        return Column.of(
            "", date.codes, [text if day == "NaT" else day for day, text in zip(days, date.texts, strict=True)]
        )


def _is_label(column: Column, after_dates: bool) -> bool:
    """Numbers that follow the dates sum them up: a total, an annual mean, a change."""
    if after_dates:
        filled = [text for text in column.texts if not is_missing(text)]
        return not is_unnamed(column) and 2 * sum(map(is_words, filled)) > len(filled)
    return any(column.texts)


def _groups_filled_down(labels: list[Column], numbers: Codes) -> list[Column]:
    """A group's label that is written once holds for the rows below, if the same members follow each group."""
    labels, order = list(labels), np.argsort(numbers)
    order = order[labels[-1].test(bool)[order]] if labels else order
    for at in reversed(range(len(labels) - 1)):
        written = labels[at].test(bool)[order]
        groups = written.sum()
        members = count_distinct((inner.codes[order] for inner in labels[at + 1 :]), len(order))
        if written[:1].any() and 1 < groups <= len(order) / 2 and members * groups <= 1.25 * len(order):
            codes = labels[at].codes.copy()
            codes[order] = codes[order][np.flatnonzero(written)[np.cumsum(written) - 1]]
            labels[at] = replace(labels[at], codes=codes)
    return labels


def _holding(column: Column) -> NDArray[np.int8]:
    """For each row: 2 for a figure, 1 for other text, and 0 for nothing."""
    kinds = [2 if text[:1].isdigit() or is_figure(text) else not is_missing(text) for text in column.texts]
    return np.array(kinds, np.int8)[column.codes]


def _rows_of_data(held: NDArray[np.int8], years: Column | None, numbers: Codes) -> Bools:
    """Not the notes, nor the means and extremes that stand below the last year."""
    figured = (held == 2).any(1)
    data = (
        figured | ((held > 0).mean(1) > 0.5)
        if years is None
        else figured & years.test(lambda text: not is_words(text) and text)
    )
    if not data.any():
        return data
    inside = (numbers >= numbers[data].min()) & (numbers <= numbers[data].max())
    return inside if years is None else inside & (figured | years.test(is_figure))


def _are_padding(date: Column, values: Column, parts: list[str]) -> Bools:
    """A table of 31 days for every month fills the 30th of February with some code."""
    if not {"day", "doy"} & set(parts):
        return np.zeros(len(date.codes), bool)
    impossible = np.isnat(glance(date.texts).times)[date.codes]
    return impossible & (len(np.unique(values.codes[impossible])) == 1)
