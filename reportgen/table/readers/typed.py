"""Tables whose cells have types: workbooks, Parquet files and DataFrames. Their cells become exact text."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.errors import InputError
from reportgen.sources import limits
from reportgen.sources.fetched import LocalFile
from reportgen.table.cells import UNTIDY, tidy
from reportgen.table.columns import Column
from reportgen.table.readers.base import PREVIEW_ROWS, Cells, Heading
from reportgen.table.readers.content import Content
from reportgen.table.readers.header import HEAD_ROWS, find_layout
from reportgen.table.readers.names import distinct_names

TEXT = pa.dictionary(pa.int32(), pa.string())


def as_text(cell: Any) -> str:
    if isinstance(cell, float | np.floating):
        return str(cell).removesuffix(".0")
    if isinstance(cell, datetime):
        return cell.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    return str(cell)


def from_pandas(cells: Any) -> Column:
    try:
        codes, distinct = pd.factorize(cells)
    except TypeError:  # cells that hold lists
        codes, distinct = pd.factorize(cells.map(str, na_action="ignore"))
    if isinstance(distinct, pd.PeriodIndex):
        distinct = (
            distinct.start_time if distinct.freqstr[0] != "W" else distinct.start_time + pd.Timedelta(days=3)
        )
    if isinstance(distinct, pd.DatetimeIndex) and distinct.tz is None:
        daily = distinct.is_normalized
        texts = np.datetime_as_string(distinct.to_numpy(), unit="D" if daily else "s").tolist()
    elif distinct.dtype.kind in "iu" or distinct.dtype == np.float64:
        texts = [text.removesuffix(".0") for text in map(repr, distinct.tolist())]
    else:
        narrow = distinct.dtype == np.float32
        texts = [as_text(cell) for cell in (np.asarray(distinct) if narrow else distinct.tolist())]
    # A missing cell has the code -1, which picks the last text.
    texts += [""] * bool((codes < 0).any())
    if distinct.dtype.kind in "fiu":
        return Column("", (codes % max(len(texts), 1)).astype(np.int32), texts)
    return Column.of("", codes, texts)


def from_arrow(chunks: Any) -> Column:
    """A dictionary-encoded Arrow column, in which null becomes an empty text."""
    chunks = chunks.unify_dictionaries()
    if chunks.num_chunks > 1 and len(only := chunks.chunk(0).dictionary) == 1 and not chunks.null_count:
        return Column("", np.zeros(len(chunks), np.int32), [tidy(only[0].as_py())])
    array = chunks.combine_chunks()
    texts = array.dictionary.to_pylist()
    codes = array.indices.fill_null(len(texts)) if array.null_count else array.indices
    untidy = array.null_count or pc.any(pc.match_substring_regex(array.dictionary, UNTIDY)).as_py()
    return (Column.of if untidy else Column)("", codes.to_numpy(), texts + [""] * bool(array.null_count))


class Frame:
    """A DataFrame, with its index as further columns unless that only counts the rows."""

    def __init__(self, frame: pd.DataFrame | pd.Series, file: LocalFile | None = None) -> None:
        self.file, self.heading = file or LocalFile(Path(), "the table", ""), Heading()
        self.settings: dict[str, str] = {}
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
        indexes = [spare if level.name is None else tidy(str(level.name)) for level in self._levels]
        self.names = distinct_names([*indexes, *_names(frame.columns)])

    def read(self, positions: Sequence[int], preview: bool) -> Cells:
        rows, levels = len(self._frame), len(self._levels)
        limits.check_rows(self.file.name, rows)
        last = min(rows, PREVIEW_ROWS) if preview else rows
        cells = [
            self._levels[at][:last] if at < levels else self._frame.iloc[:last, at - levels] for at in positions
        ]
        return list(map(from_pandas, cells)), np.arange(1, last + 1, dtype=np.int32), last == rows


def _names(columns: pd.Index) -> list[str]:
    """Dates among them are spelt as they are in cells. Several levels are joined."""
    levels = (from_pandas(columns.get_level_values(at)) for at in range(columns.nlevels))
    texts = ([level.texts[code] for code in level.codes] for level in levels)
    return [" ".join(filter(None, cells)) for cells in zip(*texts, strict=True)]


class ParquetFile:
    def __init__(self, content: Content) -> None:
        self.file, self.heading, self._content = content.file, Heading(), content
        self.settings: dict[str, str] = {}
        with self._stored() as stored:
            schema, self._rows = stored.schema_arrow, stored.metadata.num_rows
        limits.check_rows(self.file.name, self._rows)
        limits.check_columns(self.file.name, len(schema))
        # pandas stores an index without a name as such a column. One of whole numbers only counts the rows.
        spare = {
            one.name: pa.types.is_integer(one.type) for one in schema if one.name.startswith("__index_level_")
        }
        self._fields = [name for name in schema.names if not spare.get(name)]
        self._texts = [one.name for one in schema if one.type in (pa.string(), pa.large_string())]
        self.names = distinct_names(["index" if name in spare else tidy(name) for name in self._fields])

    @contextmanager
    def _stored(self, as_codes: Sequence[str] = ()) -> Iterator[Any]:
        import pyarrow.parquet

        packed = self._content != Content(self.file)
        try:
            with (
                nullcontext(io.BytesIO(self._content.whole(limits.MAX_HELD_BYTES)))
                if packed
                else self.file.open() as stream
            ):
                yield pyarrow.parquet.ParquetFile(stream, read_dictionary=as_codes)
        except (pa.ArrowException, OSError):
            raise InputError(f"{self.file.name} is a damaged or cut Parquet file. Export it again.") from None

    def read(self, positions: Sequence[int], preview: bool) -> Cells:
        fields = [self._fields[at] for at in positions]
        with self._stored(self._texts) as stored:
            if preview and self._rows > PREVIEW_ROWS and self.file.dataset is None:
                table = pa.Table.from_batches(
                    [next(stored.iter_batches(PREVIEW_ROWS, columns=fields, use_threads=False))]
                )
            else:
                table = stored.read(fields, use_threads=False)
        rows = len(table) if fields else self._rows
        columns = [
            from_arrow(table[name].cast(TEXT)) if name in self._texts else _from_typed(table[name])
            for name in fields
        ]
        return columns, np.arange(1, rows + 1, dtype=np.int32), rows == self._rows


def _from_typed(cells: Any) -> Column:
    if pa.types.is_integer(cells.type):  # through pandas, a null would turn long ids into floats
        return from_arrow(cells.cast(pa.string()).dictionary_encode())
    return from_pandas(cells.to_pandas())


class HeldRows:
    """Rows of cells in memory, with a header somewhere among the first."""

    def __init__(self, file: LocalFile, rows: list[list[Any]]) -> None:
        limits.check_rows(file.name, len(rows))
        layout = find_layout([[tidy(as_text(cell)) for cell in row] for row in rows[:HEAD_ROWS]], file.name)
        self.file, self.names, self.heading = file, layout.names, layout.heading
        self.settings: dict[str, str] = {}
        self._skip, self._rows = layout.skip, rows[layout.skip :]

    def read(self, positions: Sequence[int], preview: bool) -> Cells:
        rows = self._rows[:PREVIEW_ROWS] if preview else self._rows
        cells = (np.array([row[at] if at < len(row) else "" for row in rows], object) for at in positions)
        numbers = np.arange(1, len(rows) + 1, dtype=np.int32) + self._skip
        return list(map(from_pandas, cells)), numbers, len(rows) == len(self._rows)
