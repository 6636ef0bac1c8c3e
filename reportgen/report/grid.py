"""Tables in the page: column widths that fit the paper, and the same table as a download."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import unescape
from typing import Any

from markupsafe import Markup

from reportgen.report.assets import data_url
from reportgen.report.numbers import Formatted
from reportgen.report.tables import as_spreadsheet_text, dump_rows

LINE = 104
"""Characters of a table's type across the page."""
PADDING, LONGEST_WORD, LONGEST_CELL = 3, 30, 64
Rows = Sequence[Sequence[Any]]


@dataclass(frozen=True)
class Column:
    index: int
    percent: float
    numeric: bool


def split_columns(rows: Rows, paged: bool) -> list[list[Column]]:
    """The columns of each part of a table, header row first. On paper, columns that do not fit go into a further
    part, which repeats the first column.
    """
    columns = [[_text(cell) for cell in column] for column in zip(*rows, strict=True)]
    least = [min(max(map(len, " ".join(cells).split(" "))), LONGEST_WORD) * 1.1 + PADDING for cells in columns]
    parts = [[0]]
    for index in range(1, len(columns)):
        if paged and len(parts[-1]) > 1 and sum(least[other] for other in parts[-1]) + least[index] > LINE:
            parts.append([0])
        parts[-1].append(index)
    return [_widths(part, columns, least) for part in parts]


def _widths(part: list[int], columns: list[list[str]], least: list[float]) -> list[Column]:
    """Each column gets room for its longest word; the rest goes to those whose cells would wrap."""
    longest = {
        index: min(max(len(columns[index][0]) * 0.8, *map(len, columns[index][1:]), 0), LONGEST_CELL)
        for index in part
    }
    wanted = {index: max(longest[index] + PADDING - least[index], 0) for index in part}
    granted = min(max(LINE - sum(least[index] for index in part), 0) / (sum(wanted.values()) or 1), 1)
    widths = {index: least[index] + granted * wanted[index] for index in part}
    return [
        Column(index, round(100 * width / sum(widths.values()), 1), index > 0 and _numeric(columns[index][1:]))
        for index, width in widths.items()
    ]


def _numeric(cells: list[str]) -> bool:
    figure = re.compile(r"([<>] )?[−-]?\u2060?[A-Z]{0,2}[$£€¥₹]?[\d,.]+(e.\d+)?(%|\xa0°\w)?")
    figures = [figure.fullmatch(part) for cell in cells if cell not in ("", "–") for part in cell.split(" to ")]
    return bool(figures) and all(figures)


def download(rows: Rows) -> str:
    """A CSV file as a data URL, with the mark by which Excel knows UTF-8."""
    cells = [
        [cell.raw if isinstance(cell, Formatted) else as_spreadsheet_text(_text(cell)) for cell in row]
        for row in rows
    ]
    return data_url("table.csv", "\ufeff".encode() + dump_rows(cells))


def _text(cell: Any) -> str:
    return (
        " ".join(unescape(re.sub("<[^>]*>", "", cell)).split(" ")).strip()
        if isinstance(cell, Markup)
        else str(cell)
    )
