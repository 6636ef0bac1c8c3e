"""Tables whose cells have types: workbooks, Parquet files and DataFrames. Their cells become exact text."""

import zipfile
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError, suggest
from reportgen.questions import setting
from reportgen.sources import limits
from reportgen.sources.fetched import LocalFile
from reportgen.table.cells import fold, is_figure, tidy
from reportgen.table.columns import Codes, Column
from reportgen.table.readers.header import HEAD_ROWS, Heading, distinct_names, find_layout

PREVIEW_ROWS = 20_000
"""Guesses rest on about this many rows."""


def as_text(cell: Any) -> str:
    if isinstance(cell, float | np.floating):
        return str(cell).removesuffix(".0")
    if isinstance(cell, datetime):
        return cell.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    return str(cell)


def from_pandas(cells: Any) -> Column:
    codes, distinct = pd.factorize(cells)
    if isinstance(distinct, pd.PeriodIndex):
        distinct = (
            distinct.start_time if distinct.freqstr[0] != "W" else distinct.start_time + pd.Timedelta(days=3)
        )
    if isinstance(distinct, pd.DatetimeIndex) and distinct.tz is None:
        daily = distinct.is_normalized
        texts = np.datetime_as_string(distinct.to_numpy(), unit="D" if daily else "s").tolist()
    else:
        narrow = distinct.dtype == np.float32
        texts = [as_text(cell) for cell in (np.asarray(distinct) if narrow else distinct.tolist())]
    # A missing cell has the code -1, which picks the last text.
    texts += [""] * bool((codes < 0).any())
    if distinct.dtype.kind in "fiu":
        return Column("", (codes % max(len(texts), 1)).astype(np.int32), texts)
    return Column.of("", codes, texts)


class Frame:
    """A DataFrame, with its index as further columns unless that only counts the rows."""

    file = LocalFile(Path(), "the table", "")
    settings: dict[str, str] = {}
    heading = Heading()

    def __init__(self, frame: pd.DataFrame | pd.Series) -> None:
        if isinstance(frame, pd.Series):
            frame = frame.to_frame("value" if frame.name is None else frame.name)
        levels = [frame.index.get_level_values(at) for at in range(frame.index.nlevels)]
        self._frame = frame
        self._levels = [
            level
            for level in levels
            if level.name not in frame.columns and (level.name is not None or level.dtype.kind not in "iu")
        ]
        spare = "index" if "date" in frame.columns else "date"
        labels = [*frame.columns, *(spare if level.name is None else level.name for level in self._levels)]
        self.names = distinct_names([tidy(str(label)) for label in labels])

    def read(self, positions: Sequence[int], preview: bool) -> tuple[list[Column], Codes, bool]:
        rows, width = self._frame.shape
        limits.check_rows(self.file.name, rows)
        last = min(rows, PREVIEW_ROWS) if preview else rows
        cells = [
            self._frame.iloc[:last, at] if at < width else self._levels[at - width][:last] for at in positions
        ]
        try:
            return list(map(from_pandas, cells)), np.arange(1, last + 1, dtype=np.int32), last == rows
        except TypeError:  # cells that hold lists
            return Frame(self._frame.astype(str)).read(positions, preview)


class ParquetFile:
    """A cached VecDyn dataset."""

    settings: dict[str, str] = {}
    heading = Heading()

    def __init__(self, file: LocalFile) -> None:
        import pyarrow.parquet

        self.file = file
        with file.open() as stream:
            self.names = tuple(pyarrow.parquet.read_schema(stream).names)

    def read(self, positions: Sequence[int], preview: bool) -> tuple[list[Column], Codes, bool]:
        import pyarrow.parquet

        from reportgen.table.readers.delimited import TEXT, from_arrow

        names = [self.names[at] for at in positions]
        with self.file.open() as stream, pyarrow.parquet.ParquetFile(stream, read_dictionary=names) as stored:
            table, rows = stored.read(names, use_threads=False), stored.metadata.num_rows
        columns = [from_arrow(table[name].cast(TEXT)) for name in names]
        return columns, np.arange(1, rows + 1, dtype=np.int32), True


class Workbook:
    """One sheet of an Excel or OpenDocument workbook."""

    def __init__(self, file: LocalFile, sheet: str | None) -> None:
        self.file = file
        sheets, several = _sheets(file, sheet)
        name = _only_table(sheets, file.name)
        self.settings = {"sheet": name} if several else {}
        layout = find_layout(_head(sheets[name]), file.name)
        self.heading = layout.heading
        self.names, self._skip, self._rows = layout.names, layout.skip, sheets[name][layout.skip :]

    def read(self, positions: Sequence[int], preview: bool) -> tuple[list[Column], Codes, bool]:
        rows = self._rows[:PREVIEW_ROWS] if preview else self._rows
        columns = [from_pandas(np.array([row[at] for row in rows], object)) for at in positions]
        return columns, np.arange(1, len(rows) + 1, dtype=np.int32) + self._skip, len(rows) == len(self._rows)


def _head(rows: list[list[Any]]) -> list[list[str]]:
    return [[tidy(as_text(cell)) for cell in row] for row in rows[:HEAD_ROWS]]


def _sheets(file: LocalFile, wanted: str | None) -> tuple[dict[str, list[list[Any]]], bool]:
    """The named sheet or else the visible ones, and whether the workbook has several."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    with file.open() as stream:
        size = stream.seek(0, 2)
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(stream) as archive:
            size = sum(member.file_size for member in archive.infolist())
    limits.check_size(f"{file.name}, unpacked,", size, limits.MAX_WORKBOOK_BYTES)
    try:
        with file.open() as stream, CalamineWorkbook.from_filelike(stream) as book:
            known = book.sheet_names
            names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
            if wanted is not None and not (names := [name for name in known if fold(name) == fold(wanted)]):
                near = suggest(wanted, known)
                raise InputError(f"{file.name} has no sheet {wanted!r}.{near} Its sheets: {', '.join(known)}.")
            sheets = {
                name: _cells(book.get_sheet_by_name(name, load_merged_cells=True)) for name in names or known
            }
    except CalamineError:
        raise InputError(
            f"{file.name} is not a workbook that can be opened: it may be damaged, protected by a password, "
            "or a zip archive. Unpack it, or save it again as .xlsx or CSV."
        ) from None
    return sheets, len(known) > 1


def _cells(sheet: Any) -> list[list[Any]]:
    """A date or label merged down over several rows holds for each. A merged number still counts once."""
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        cell = rows[top][left] if top < len(rows) and left < len(rows[top]) else ""
        is_year = isinstance(cell, int | float) and any("year" in str(row[left]).lower() for row in rows[:10])
        if is_year or not isinstance(cell, int | float):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = cell
    return rows


def _only_table(sheets: dict[str, list[list[Any]]], file: str) -> str:
    figures = {name: sum(any(map(is_figure, row)) for row in _head(rows)) for name, rows in sheets.items()}
    tables = [name for name, count in figures.items() if count > 2]
    if len(tables) > 1:
        options = "\n".join(f"  {setting('source.sheet', name)}" for name in tables)
        raise InputError(f"{file} has data in {len(tables)} sheets. Choose one:\n{options}")
    return max(figures, key=lambda name: figures[name])
