"""Find a table's header among the titles, comments, export details and rows of units that stand around it."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from statistics import mode

import numpy as np

from reportgen.errors import InputError
from reportgen.sources import limits
from reportgen.table.cells import is_figure, is_missing, is_words
from reportgen.table.guess.date_parts import YEAR
from reportgen.table.guess.vocabulary import DATE, mentions, words
from reportgen.table.numbers import split_number
from reportgen.table.readers.base import Heading
from reportgen.table.readers.names import (
    descriptions_in,
    distinct_names,
    is_unit_row,
    joined_names,
    tiers_in,
    units_in,
)

HEAD_ROWS = 200
"""The header is looked for among this many rows, besides comments."""
COMMENT = re.compile(r"#+(?![\d,;\t]|N/A)|%+(?= |$)|//")
NAME_WORDS, MANY_FACTS, PARAGRAPH = 3, 5, 3
_HEAD_CELLS = 20_000
_ABOUT_TIME = re.compile(r"date|time|year|month|week|day|period|quarter", re.IGNORECASE)
_DATED = re.compile(
    r"(?i)(?<![\d.,])(1[5-9]|2[01])\d\d(?![\d,])|\d[/.-]\d\d?[/.-]\d|[a-z]|^\d\d?:\d\d|^(19|20)\d{4}(\d\d)?$"
)
_FORMAT = re.compile(r"\d*[sdn]")
"""The row of widths and types in the US Geological Survey's files."""


@dataclass(frozen=True)
class Layout:
    skip: int
    """Rows above the first row of data."""
    names: tuple[str, ...]
    heading: Heading


def find_layout(rows: list[list[str]], file: str, wrapped: bool = False) -> Layout:
    """Read the first rows, whose cells are tidy. A `wrapped` name may run on over several rows."""
    if not any(map(any, rows)):
        raise InputError(f"{file} is empty. Export it again.")
    limits.check_columns(file, max(map(len, rows)))
    head = _Head(rows)
    header = head.header_row()
    if header is None:
        skip = head.first_row()
        names = distinct_names([""] * max(map(len, rows[skip:])))
        return Layout(skip, names, Heading(head.captions(range(skip)), has_header=False))
    skip = head.end_of_header(header)
    below = [at for at in range(header + 1, skip) if not _is_formats(rows[at])]
    unit_rows = [
        at for at in range(skip) if at != header and is_unit_row(head.rows[at], at in below, head.numeric)
    ]
    block = head.block(header, [at for at in below if at not in unit_rows], unit_rows)
    names, joined = joined_names([head.rows[at] for at in block], block.index(header), head.numeric, wrapped)
    used = {header, *(block if joined else ()), *(at for at in unit_rows if not head.is_labelled(at))}
    captions = head.captions([at for at in (*range(header), *below) if at not in used])
    units = units_in(head.rows[unit_rows[0]], names) if unit_rows else {}
    others = [head.rows[at] for at in range(skip) if at not in used and at not in unit_rows]
    descriptions = descriptions_in(others, names, head.numeric)
    written = [at for at in range(header, skip) if at not in unit_rows and (at == header or all(rows[at]))]
    aliases = {
        cell: name for at in written[::-1] for cell, name in zip(distinct_names(rows[at]), names, strict=False)
    }
    tiers = tiers_in([head.rows[at] for at in block], names)
    return Layout(skip, names, Heading(captions, units, aliases, descriptions=descriptions, tiers=tiers))


def _is_datum(cell: str) -> bool:
    """A figure, but not an index's base such as `2015=100`."""
    return is_figure(cell) and "=" not in cell[1:]


def _is_formats(row: list[str]) -> bool:
    return len(row) > 2 and all(map(_FORMAT.fullmatch, row))


def _begins_prose(cell: str) -> bool:
    """Whether a comment's first cell is no name or key, but a sentence that its commas have cut."""
    return len(words(cell)) > NAME_WORDS or ":" in cell[:-1]


def _comment_marks(rows: list[list[str]]) -> dict[int, re.Match[str]]:
    """A lone `#` may name a column of counts, and rows that all begin with it are data."""
    marks = {at: mark for at, row in enumerate(rows) if row and (mark := COMMENT.match(row[0]))}
    counting = all(re.fullmatch("#( of .*)?", rows[at][0]) and any(rows[at][1:]) for at in marks)
    unmarked = (cell for at, row in enumerate(rows) if at not in marks for cell in row)
    return marks if not counting and any(map(is_figure, unmarked)) else {}


class _Head:
    """The first rows, with the cells that hold figures told from those that name columns."""

    def __init__(self, rows: list[list[str]]) -> None:
        marks = _comment_marks(rows)
        self.comments = set(marks)
        rows = rows[: len(marks) + max(40, _HEAD_CELLS // max(map(len, rows)))]
        self.rows = [
            [row[0][marks[at].end() :].strip(), *row[1:]] if at in marks else row for at, row in enumerate(rows)
        ]
        self.figures = [
            set() if at in marks else {column for column, cell in enumerate(row) if _is_datum(cell)}
            for at, row in enumerate(rows)
        ]
        self.dated: set[int] = set()
        """Rows whose figures are the dates of the columns below them."""
        for at in [at for at, found in enumerate(self.figures[:-1]) if len(found) > 1][:12]:
            if self._heads_dates(at):
                self.dated.add(at)
                self.figures[at] = set()
        self.body = [at for at, found in enumerate(self.figures) if found]
        counts = Counter(column for found in self.figures for column in found)
        most = max(counts.values(), default=0)
        self.numeric = sorted(column for column, count in counts.items() if 2 * count >= most)

    def cell(self, row: int, column: int) -> str:
        return self.rows[row][column] if column < len(self.rows[row]) else ""

    def _heads_dates(self, at: int) -> bool:
        row, columns = self.rows[at], sorted(self.figures[at])
        counted = [row[column] for column in columns] == [str(number + 1) for number in range(len(columns))]
        columns = columns if counted else [column for column in columns if _DATED.search(row[column])]
        if len(columns) < max(4 if counted else 2, 0.7 * len(self.figures[at])) or self._begun(at, set(columns)):
            return False
        if counted:
            return any(map(is_words, row))
        if all(YEAR.fullmatch(row[column]) for column in columns):
            steps = np.diff([int(row[column]) for column in columns])
            unordered = min(np.mean(steps < 0), np.mean(steps > 0)) > 0.3
            if unordered or any(YEAR.search(cell) for up in self.dated for cell in self.rows[up]):
                return False
            if len(steps) > 2 and np.mean(abs(steps) <= 1) > 0.7 and steps.any():
                return True
        filled = [column for column in columns if any(column in found for found in self.figures[at + 1 :])]
        return bool(filled) and not any(self._holds_dates(at, column) for column in filled[:3])

    def _begun(self, at: int, columns: set[int]) -> bool:
        """Whether these columns already have names, or figures, above this row."""
        above = [up for up in range(at) if any(self.rows[up]) and up not in self.comments]
        names = {self.cell(up, column) for up in above[-1:] for column in columns}
        counts = [sum(map(is_words, names)), *(len(self.figures[up] & columns) for up in above)]
        return 2 * max(counts) > len(columns)

    def _holds_dates(self, header: int, column: int) -> bool:
        cells = [self.rows[at][column] for at in range(header + 2, len(self.rows)) if column in self.figures[at]]
        plain = bool(split_number(self.rows[header][column]))
        alike = (_DATED.search(cell) and (plain or not split_number(cell)) for cell in cells)
        return 2 * sum(map(bool, alike)) > len(cells) or (not cells and column not in self.figures[header + 1])

    def header_row(self) -> int | None:
        """The row that best names the columns which hold figures; None if the table starts without one."""
        if not self.body:
            return max(range(len(self.rows)), key=lambda at: sum(map(bool, self.rows[at])))
        width = mode(len(self.rows[at]) for at in self.body)

        def named(at: int) -> int:
            return sum(is_words(self.cell(at, column)) for column in self.numeric) + (at in self.dated)

        headers = [at for at in range(self.body[-1]) if named(at) > len(self.figures[at] & set(self.numeric))]
        # A header may itself hold figures, such as the numbers of traps.
        headers += [at for at in self.body[:1] if at < self.body[-1] and named(at)]
        headers = [at for at in headers if self._spans_columns(at, width)]
        rows_above = sum(self.figures[at] >= set(self.numeric) for at in range(min(headers, default=0)))
        # Words below many rows of data are a note, and the table has no header.
        if rows_above >= 10 and self.numeric[0] == 0:
            return None
        headers = [at for at in headers if at not in self.facts]
        headers = [at for at in headers if not self._heads_a_preamble(at, headers)]
        headers = [at for at in headers if not self._is_cut_title(at, headers)]
        headers = [at for at in headers if not self._lies_in_prose(at, headers)]
        return max(headers, key=lambda at: self._merit(at, width), default=None)

    @cached_property
    def facts(self) -> list[int]:
        """Above a lone column of values, a list of keys and what they say, such as `Station:` or `data,first`."""
        if len(self.numeric) != 2:
            return []
        width = mode(len(self.rows[at]) for at in self.body)
        keyed = [at for at in range(self.body[len(self.body) // 2]) if self.is_labelled(at)]
        found = [at for at in keyed if self.rows[at][0].endswith(":") or any(self.rows[at][width:])]
        # Names that touch the data are a header, also where most rows lack their last cells.
        named = keyed[-1:] == found[-1:] != [] and _ABOUT_TIME.search(self.rows[keyed[-1]][0])
        return found[: -1 if named else None] if len(found) >= MANY_FACTS else []

    def _lies_in_prose(self, at: int, headers: list[int]) -> bool:
        """Whether a paragraph goes on below this row, and ends above names for all of the columns."""
        first = next(row for row in self.body if row > at)
        prose = [row for row in range(at + 1, first) if len(self.rows[row]) == 1 and self.rows[row][0]]
        return len(prose) >= PARAGRAPH and any(
            prose[-1] < other < first
            and all(self.cell(other, column) for column in self.numeric)
            and not is_unit_row(self.rows[other], True, self.numeric)
            for other in headers
        )

    def _heads_a_preamble(self, at: int, headers: list[int]) -> bool:
        """Whether a few rows, such as a station's position, are followed by a longer table with its own header."""
        gap = next((row for row in range(at, len(self.rows)) if not any(self.rows[row])), len(self.rows))
        own = sum(at < row < gap for row in self.body)
        after = next((row for row in self.body if row > gap), gap)
        names = {*self.rows[at], ""}
        return 0 < 4 * own < sum(row > gap for row in self.body) and any(
            gap < other < after
            and not names.issuperset(self.rows[other])
            and all(self.cell(other, column) for column in self.figures[after])
            for other in headers
        )

    def _is_cut_title(self, at: int, headers: list[int]) -> bool:
        """Whether separators have cut a title into cells: more lines of title follow, and then the real names."""
        first = next(row for row in self.body if row > at)
        last = max(row for row in headers if row < first)
        columns = [column for column in self.numeric if column]
        names = {self.cell(last, column) for column in columns}
        if "" in names or len(names) < len(columns) or is_unit_row(self.rows[last], True, self.numeric):
            return False
        titled = any(any(row[:1]) and not any(row[1:]) for row in self.rows[at + 1 : last])
        return titled and (_begins_prose(self.cell(at, 0)) or not all(self.cell(at, one) for one in columns))

    def _merit(self, at: int, width: int) -> tuple[int, ...]:
        """Most of all, a header has a word of its own for each column. The rest settles ties."""
        row, dated = self.rows[at], at in self.dated
        names = {cell for cell in row if (is_words(cell) and cell[0] not in "([#") or (cell and dated)}
        following = range(at + 1, min(at + 4, len(self.rows)))
        blank_corner = not row[0] and len(names) == width - 1 and any(map(self.is_labelled, following))
        touches_body = all(map(any, self.rows[at : next(row for row in self.body if row > at)]))
        repeats = self.is_labelled(at) and len(set(row[1:])) < len(row[1:])
        about_time = dated or (any(map(_ABOUT_TIME.search, names)) and not repeats)
        named = min(len(names) + blank_corner, width)
        return named, at not in self.comments, touches_body, about_time, -at

    def _spans_columns(self, at: int, width: int) -> bool:
        row = self.rows[at]
        if _is_formats(row) or (self.is_labelled(at) and is_unit_row(row, False, self.numeric) and at):
            return False
        # A line of a preamble may have commas in it.
        if len(row) != width and [len(below) for below in self.rows[at + 1 : at + 4]] == [1] * 3 and width > 1:
            return False
        if at in self.comments:
            return len(row) == width and any(row[1:]) and max(map(len, row)) <= 50 and not self._is_prose(at)
        return width == 1 or any(row[1:]) or (len(row) == width and bool(_ABOUT_TIME.fullmatch(row[0])))

    def _is_prose(self, at: int) -> bool:
        """Commas may cut a sentence into as many cells as the table has. A header among comments names a date,
        or else begins with a name and has no more prose between it and the data."""
        row = self.rows[at]
        if any(len(words(cell)) <= NAME_WORDS and mentions(cell, DATE) for cell in row):
            return False
        following = takewhile(lambda below: not self.figures[below], range(at + 1, len(self.rows)))
        later = (self.rows[below] for below in following if len(self.rows[below]) != len(row))
        return _begins_prose(row[0]) or any(len(words(" ".join(line))) >= NAME_WORDS for line in later)

    def first_row(self) -> int:
        """Of a table without a header."""
        below = [at for at in self.body if at > max(self.facts, default=-1)]
        return next((at for at in below if any(self.rows[at][1:])), below[0])

    def end_of_header(self, header: int) -> int:
        """Pass the rows of units, formats and details between the names and the data."""
        end = header + 1
        for at in range(header + 1, self.body[-1] if self.body else 0):
            cells = [cell for column in self.numeric if not is_missing(cell := self.cell(at, column))]
            numbers = at not in self.dated and any(map(split_number, cells))
            if self.numeric[0] in self.figures[at] or (numbers and not self.is_labelled(at)):
                break
            telling = len(self.numeric) > 1 or is_unit_row(self.rows[at], True, self.numeric)
            if not numbers and ((cells and telling) or at in self.comments | self.dated):
                end = at + 1
        return end

    def is_labelled(self, at: int) -> bool:
        """Whether a row has a key, such as `Unit`, where the rows of data have their date."""
        key = self.cell(at, 0)
        return self.numeric[:1] == [0] and is_words(key) and not any(map(str.isdigit, key))

    def block(self, header: int, below: list[int], unit_rows: list[int]) -> list[int]:
        """The header, and the rows that touch it and may hold further parts of its names."""
        rows = [header]
        for at in range(header - 1, max(header - 3, -1), -1):
            prose = at in self.comments and not self._spans_columns(at, len(self.rows[header]))
            if prose or not any(self.rows[at][1:]):
                break
            rows.insert(0, at)
        below = [] if sum(map(self.is_labelled, below)) > 1 else below
        return [at for at in rows if at not in unit_rows] + [at for at in below[:2] if any(self.rows[at])]

    def captions(self, rows: Iterable[int]) -> tuple[str, ...]:
        def line(at: int) -> str:
            mark = ", " if at in self.comments and _begins_prose(self.rows[at][0]) else ": "
            return mark.join(" ".join(cell.split()).rstrip(":") for cell in dict.fromkeys(self.rows[at]) if cell)

        return tuple(
            text for text in map(line, rows) if re.search(r"[^\W_]", text) and not text.startswith("sep=")
        )
