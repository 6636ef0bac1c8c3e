"""A table in the page: the widths of its columns, and its download."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from markupsafe import Markup

from reportgen.report.assets import data_url
from reportgen.report.document import Badge, Cell, DataTable, Report
from reportgen.report.numbers import MISSING, Formatted
from reportgen.report.tables import as_spreadsheet_text, dump_rows

LINE = 104
"""Characters of a table's type across the page."""
PADDING, LONGEST_WORD, LONGEST_CELL = 3, 30, 64
FIGURE = re.compile(r"([<>] )?[−+-]?\u2060?[A-Z]{0,2}[$£€¥₹]?[\d,.]+(e.\d+)?(%|\xa0°\w)?")
WRITTEN_NUMBER = re.compile(r"[−+-]?(0|[1-9]\d{0,2}(,\d{3})+|[1-9]\d*)(\.\d+)?", re.ASCII)


@dataclass(frozen=True)
class TableColumn:
    index: int
    percent: float
    numeric: bool


def split_columns(table: DataTable, paged: bool) -> list[list[TableColumn]]:
    """On paper, columns that do not fit go into a further part of the table, which repeats the first column."""
    columns = [
        [_text(line) for cell in column for line in _lines(cell)]
        for column in zip(table.header, *table.rows, strict=True)
    ]
    least = [min(max(map(len, " ".join(cells).split(" "))), LONGEST_WORD) * 1.1 + PADDING for cells in columns]
    parts = [[0]]
    for index in range(1, len(columns)):
        if paged and len(parts[-1]) > 1 and sum(least[other] for other in parts[-1]) + least[index] > LINE:
            parts.append([0])
        parts[-1].append(index)
    return [_widths(part, columns, least) for part in parts]


def styles(table: DataTable, columns: list[TableColumn], screen: bool) -> list[str]:
    """On a screen, a brief text stays on its line. A long one asks for room, which makes a phone show cards."""
    return [
        "n" if column.numeric else _room([row[column.index] for row in table.rows]) if screen else ""
        for column in columns
    ]


def _room(cells: list[Any]) -> str:
    longest = max(sum(len(_text(line)) for line in _lines(cell)) for cell in cells)
    return "prose" if longest > 32 else "brief" if longest < 20 else ""


def download(table: DataTable, report: Report) -> dict[str, str]:
    """The attributes of a link to the table's file. Those of different reports can share a folder."""
    name = "_".join(
        filter(None, [file_stem(report.title), file_stem(report.date), file_stem(table.caption) or "table"])
    )
    return {"download": f"{name}.csv", "href": data_url("table.csv", table_csv(table))}


def table_csv(table: DataTable) -> bytes:
    """With plain numbers, and the mark by which Excel knows UTF-8."""
    columns = []
    for name, *cells in zip(map(_text, table.header), *table.rows, strict=True):
        values = [_values(cell) for cell in cells]
        for part in dict.fromkeys(part for value in values for part in value) or [""]:
            columns.append([f"{name}: {part}" if part else name, *(value.get(part) for value in values)])
    return "\ufeff".encode() + dump_rows([[*map(as_spreadsheet_text, row)] for row in zip(*columns, strict=True)])


def file_stem(text: str) -> str:
    """Of a long text, both ends are kept, since a title ends with its group."""
    stem = "-".join(re.findall(r"[^\W_]+", str(text).lower()))
    return stem if len(stem) <= 60 else f"{stem[:25]}-{stem[-35:]}"


def _widths(part: list[int], columns: list[list[str]], least: list[float]) -> list[TableColumn]:
    """Each column gets room for its longest word; the rest goes to those whose cells would wrap."""
    longest = {at: min(max(len(columns[at][0]) * 0.8, *map(len, columns[at][1:]), 0), LONGEST_CELL) for at in part}
    wanted = {at: max(longest[at] + PADDING - least[at], 0) for at in part}
    granted = min(max(LINE - sum(least[at] for at in part), 0) / (sum(wanted.values()) or 1), 1)
    widths = {at: least[at] + granted * wanted[at] for at in part}
    percents = {at: round(100 * width / sum(widths.values()), 1) for at, width in widths.items()}
    return [TableColumn(at, percents[at], at > 0 and _numeric(columns[at][1:])) for at in part]


def _numeric(cells: list[str]) -> bool:
    """By the text, since the user's own tables have nothing else."""
    figures = [FIGURE.fullmatch(part) for cell in cells if cell not in ("", "–") for part in cell.split(" to ")]
    return all(figures)


def _values(cell: Any) -> dict[str, Any]:
    if cell == MISSING:
        return {}
    if not isinstance(cell, Formatted | Cell):
        return {"": cell if isinstance(cell, int | float) else _plain(_text(cell))}
    return cell.raw if isinstance(cell.raw, dict) else {"": cell.raw}


def _plain(text: str) -> str | Decimal:
    """The numbers of a table in the user's Markdown arrive as text."""
    return Decimal(text.replace(",", "").replace("−", "-")) if WRITTEN_NUMBER.fullmatch(text) else text


def _lines(cell: Any) -> Sequence[Any]:
    return cell.lines if isinstance(cell, Cell) else [cell]


def _text(cell: Any) -> str:
    content = cell.lines[0] if isinstance(cell, Cell) else cell
    if isinstance(content, Badge):  # It may not wrap.
        return "_" * len(content.text)
    return content.striptags() if isinstance(content, Markup) else str(content)
