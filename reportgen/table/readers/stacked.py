"""Tables below one another in one text file, and days that are counted from a date in their comments."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile

import numpy as np

from reportgen.table import spellings
from reportgen.table.cells import is_figure, is_words
from reportgen.table.readers.base import Cells, Table
from reportgen.table.readers.header import COMMENT

_BREAK = re.compile(r"\n[ \t,;]*\r?\n(?=#)")
_TITLE = r" *+[^\s,;|][^,;\t|\r\n]*+[ \t,;]*\r?\n"
_TITLED_BREAK = re.compile(rf"\n[ \t,;]*\r?\n(?={_TITLE})")
_DAY = re.compile(r"(?<!\d)((?:19|20)\d\d)-?(\d\d)-?(\d\d)(?!\d)")
FEWEST_ROWS = 3


def stacked_texts(text: str) -> dict[str, str]:
    """Each table by its header, where a blank line and a comment part tables of different columns."""
    parts = _parted(text, _BREAK)
    headed = [(header, part) for part in parts if (header := _header(part))] if len(parts) > 1 else []
    if len({header for header, _ in headed}) < 2:
        return {}
    tables: dict[str, str] = {}
    for at, (header, part) in enumerate(headed, 1):
        tables[f"{header} ({at})" if header in tables else header] = part + "\n"
    # Rows under a title, or that go on below a remark, must not be lost.
    titled = _rows(parts[0]) and not _header(parts[0])
    return {} if titled or any(map(_goes_on, parts[1:])) else tables


def titled_texts(text: str) -> dict[str, str]:
    """Each table by its title, where a blank line and a title part tables of different columns."""
    if len(parts := _parted(text, _TITLED_BREAK)) < 2:
        return {}
    tables: dict[str, str] = {}
    headers: set[str] = set()
    short: set[str] = set()
    for at, part in enumerate(parts, 1):
        title, body = _without_titles(part)
        if header := _header(body):
            name = title or header
            tables[f"{name} ({at})" if name in tables else name] = part + "\n"
            headers.add(header)
        elif _goes_on(body):
            return {}
        else:
            short.update(", ".join(row) for row in _rows(body)[:1])
    # A few last rows under the same header go on with a table, and must not be lost.
    return tables if len(headers) > 1 and not headers & short else {}


def _parted(text: str, at: re.Pattern[str]) -> list[str]:
    """A blank line within quotation marks is part of a cell."""
    parts, start, searched, quoted = [], 0, 0, False
    for found in at.finditer(text):
        quoted ^= bool(text.count('"', searched, found.start()) % 2)
        searched = found.start()
        if not quoted:
            parts.append(text[start : found.start()])
            start = found.end()
    return [*parts, text[start:]]


def _without_titles(part: str) -> tuple[str, str]:
    """The first of the lines of one cell with which a part begins, and what follows them."""
    found = re.match(rf"\s*(?:{_TITLE}){{1,4}}", part)
    return (found[0].strip().splitlines()[0].strip('" \t,;:'), part[found.end() :]) if found else ("", part)


def _rows(part: str) -> list[list[str]]:
    lines = dropwhile(lambda line: COMMENT.match(line) or not line.strip(), part.splitlines())
    return [[cell.strip('" ') for cell in re.split("[,;\t]", line)] for line in list(lines)[: FEWEST_ROWS + 1]]


def _header(part: str) -> str:
    rows = _rows(part)
    filled = len(rows) > FEWEST_ROWS and all(any(map(is_figure, row)) for row in rows[1:])
    return ", ".join(rows[0]) if filled and len(rows[0]) > 1 and is_words(rows[0][0]) else ""


def _goes_on(part: str) -> bool:
    return any(is_figure(row[0]) for row in _rows(part)[:1])


def with_counted_days(table: Table) -> Table:
    """Only where the first column counts from 0 through just the days between the heading's two dates."""
    found = {"-".join(day) for line in table.heading.captions for day in _DAY.findall(line)}
    if len(found) != 2:
        return table
    first, last = spellings.read_iso(sorted(found)).astype("datetime64[D]")
    texts = [text for text in table.read([0], True)[0][0].texts if text]
    counts = all(map(str.isdecimal, texts)) and sorted(map(int, texts)) == list(range(len(texts)))
    return _CountedDays(table, first) if counts and last - first == np.timedelta64(len(texts) - 1, "D") else table


class _CountedDays:
    def __init__(self, table: Table, first: np.datetime64) -> None:
        self._table, self._first = table, first
        self.file, self.names = table.file, table.names
        self.settings, self.heading = table.settings, table.heading

    def read(self, positions: Sequence[int], preview: bool) -> Cells:
        columns, numbers, whole = self._table.read(positions, preview)
        dated = [
            one if at else replace(one, texts=list(map(self._day, one.texts)))
            for at, one in zip(positions, columns, strict=True)
        ]
        return dated, numbers, whole

    def _day(self, text: str) -> str:
        return str(self._first + np.timedelta64(int(text), "D")) if text.isdecimal() else text
