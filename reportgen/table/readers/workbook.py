"""The sheets of an Excel or OpenDocument workbook."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any
from xml.etree import ElementTree

from reportgen.errors import InputError
from reportgen.sources import limits
from reportgen.table.guess.date_parts import YEAR
from reportgen.table.readers.base import Table
from reportgen.table.readers.content import Content
from reportgen.table.readers.typed import HeldRows, as_text

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,7})"[^>]*(?<!/)>(?!</)')
_DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')
_XLS_1904 = b"\x22\x00\x02\x00\x01\x00\x0e\x00\x02\x00"
"""In an .xls file, the record of the date system when it is 1904, and the start of the record after it."""


class StrayCell(limits.PastLimit):
    """One sheet is too large to read, which says nothing about the others."""


def sheets(content: Content, hidden_too: bool) -> dict[str, Callable[[], Table]]:
    book = _Book(content)
    return {name: partial(book.sheet, name) for name in (not hidden_too and book.visible) or book.names}


class _Book:
    def __init__(self, content: Content) -> None:
        from python_calamine import CalamineWorkbook, SheetVisibleEnum

        self._file, data = content.file, content.whole(limits.MAX_WORKBOOK_BYTES)
        self._parts: dict[str, str] = {}
        """Of an .xlsx file, where in the archive each sheet is."""
        self._from_1904 = _XLS_1904 in data[: 2**16]
        with self._opening():
            if data.startswith(b"PK"):
                self._archive = zipfile.ZipFile(io.BytesIO(data))
                self._read_index()
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        self._merges = bool(self._parts) or not data.startswith(b"PK")
        """Whether calamine can tell the merged cells, as it can in .xlsx and .xls only."""
        self.names = self._book.sheet_names
        self.visible = [one.name for one in self._book.sheets_metadata if one.visible == SheetVisibleEnum.Visible]

    @contextmanager
    def _opening(self) -> Iterator[None]:
        from zlib import error as ZlibError

        from python_calamine import CalamineError

        try:
            yield
        except (CalamineError, zipfile.BadZipFile, ZlibError, ElementTree.ParseError, KeyError):
            raise InputError(
                f"{self._file.name} is not a workbook that can be opened: it may be damaged, or protected by a "
                "password. Save it again as .xlsx or CSV."
            ) from None

    def _read_index(self) -> None:
        size = sum(member.file_size for member in self._archive.infolist())
        limits.check_size(f"{self._file.name}, unpacked,", size, limits.MAX_WORKBOOK_BYTES)
        if "xl/workbook.xml" not in self._archive.namelist():
            return
        index = ElementTree.fromstring(self._archive.read("xl/workbook.xml"))
        links = ElementTree.fromstring(self._archive.read("xl/_rels/workbook.xml.rels"))
        targets = {one.attrib["Id"]: "xl/" + re.sub("^/?xl/", "", one.attrib["Target"]) for one in links}
        self._from_1904 = any(one.get("date1904") in ("1", "true") for one in index.findall("{*}workbookPr"))
        for sheet in index.findall(".//{*}sheet"):
            link = next((value for key, value in sheet.items() if key.endswith("}id")), "")
            self._parts[sheet.attrib["name"]] = targets[link]

    def sheet(self, name: str) -> Table:
        with self._opening():
            if name in self._parts:
                self._refuse_stray_cell(name)
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=self._merges)
            table = HeldRows(self._file, _cells(sheet, sheet.merged_cell_ranges if self._merges else None))
        table.settings = {"sheet": name} if len(self.names) > 1 else {}
        table.heading = replace(table.heading, from_1904=self._from_1904)
        return table

    def _refuse_stray_cell(self, name: str) -> None:
        """calamine fills in the whole rectangle from A1 to the farthest cell, so that is measured first."""
        entry = self._archive.getinfo(self._parts[name])
        most = max(limits.MAX_SPARSE_CELLS, entry.file_size)
        with self._archive.open(entry) as stream:
            stated = _DIMENSION.search(stream.read(4096))
        # The stated extent also covers cells that are only formatted, which cost nothing.
        if stated and _area(stated[1], stated[2]) <= most:
            return
        cells = _FILLED_CELL.findall(self._archive.read(entry)) or [(b"A", b"1")]
        right, low = (
            max(cells, key=lambda cell: (len(cell[0]), cell[0])),
            max(cells, key=lambda cell: int(cell[1])),
        )
        if _area(right[0], low[1]) > most:
            far = " and ".join(dict.fromkeys(b"".join(cell).decode() for cell in (low, right) if _is_far(cell)))
            raise StrayCell(
                f"{self._file.name}: sheet {name!r} reaches to {far or b''.join(low).decode()}, and so "
                f"spans more than {most:,} cells, the limit for a sheet so empty. Delete the stray cell, or copy "
                "the table into a new workbook."
            )


def _area(letters: bytes, row: bytes) -> int:
    return int(row) * sum((letter - 64) * 26**power for power, letter in enumerate(letters[::-1]))


def _is_far(cell: tuple[bytes, bytes]) -> bool:
    return len(cell[0]) > 2 or len(cell[1]) > 5


def _cells(sheet: Any, merged: Any) -> list[list[Any]]:
    """A date, year or label merged down over several rows holds for each. Any other number still counts once."""
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in merged or ():
        if top >= len(rows) or left >= len(rows[top]):
            continue
        cell = rows[top][left]
        is_year = YEAR.fullmatch(as_text(cell)) and any("year" in str(row[left]).lower() for row in rows[:10])
        if is_year or not isinstance(cell, int | float):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = cell
    return rows
