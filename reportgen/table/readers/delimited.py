"""CSV and TSV files, plain or gzipped. Only the columns in use are kept as the file streams past."""

import codecs
import csv
import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from reportgen.errors import InputError
from reportgen.sources import limits
from reportgen.sources.fetched import LocalFile
from reportgen.table.cells import UNTIDY, is_figure, is_words, tidy
from reportgen.table.columns import Codes, Column, stack
from reportgen.table.readers.header import HEAD_ROWS, find_layout

BLOCK = 2**20
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")
"""Among all that exist, a table of figures gives too little to go on: `Muñoz` would become `Muńoz`."""
ENCODING_SAMPLE = 8 * BLOCK
_NOTE = re.compile(r"[*#†]|(sources?|notes?)\b ?:", re.IGNORECASE)
DELIMITERS = ",;\t|"
TEXT = pa.dictionary(pa.int32(), pa.string())


class _Gunzipped(gzip.GzipFile):
    def __init__(self, stream: Any, name: str) -> None:
        super().__init__(fileobj=stream, mode="rb")
        self._label = f"{name}, unpacked,"

    def read(self, size: int | None = -1) -> bytes:
        limits.check_size(self._label, self.tell(), limits.MAX_BYTES)
        return super().read(-1 if size is None else size)


class DelimitedFile:
    def __init__(self, file: LocalFile, gzipped: bool, delimiter: str | None, encoding: str | None) -> None:
        self.file, self._gzipped = file, gzipped
        self.encoding = _known_encoding(encoding) if encoding else self._detect_encoding()
        with self._open() as stream:
            start = codecs.getincrementaldecoder(self.encoding)().decode(stream.read(BLOCK))
            lines = list(islice(io.StringIO(start.removeprefix("\ufeff"), newline=""), 5 * HEAD_ROWS))
            _refuse_other_formats(file.name, start)
            self.delimiter = _known_delimiter(delimiter) if delimiter else _detect_delimiter(lines, file.name)
            reader = self._split(lines)
            head = [([tidy(cell) for cell in row], reader.line_num) for row in islice(reader, HEAD_ROWS)]
        layout = find_layout([row for row, _ in head], file.name)
        self.names, self._skip, self.heading = layout.names, layout.skip, layout.heading
        self._skip_lines = head[layout.skip - 1][1] if layout.skip else 0
        self._no_body = self._skip_lines == len(lines)
        widths = Counter(len(row) for row, _ in head[layout.skip :] if any(map(is_figure, row)))
        self._width = max(len(self.names), widths.most_common(1)[0][0] if widths else 0)
        self.settings = {"delimiter": self.delimiter, "encoding": self.encoding}

    @contextmanager
    def _open(self) -> Iterator[Any]:
        try:
            with self.file.open() as stream:
                yield _Gunzipped(stream, self.file.name) if self._gzipped else stream
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise InputError(f"{self.file.name} is a damaged or cut gzip file. Export it again.") from None
        except (UnicodeError, pa.ArrowInvalid, csv.Error) as error:
            if isinstance(error, UnicodeError) or "UTF8" in str(error):
                raise self._unreadable() from None
            raise InputError(
                f"{self.file.name} cannot be split into rows. Look for a quotation mark that is never closed, "
                "or save the file again as CSV, with as many cells in each row as in the header."
            ) from None

    def _unreadable(self) -> InputError:
        return InputError(
            f"{self.file.name} is not text in the encoding that was tried. Save it as CSV UTF-8, "
            "or name its encoding, such as --set source.encoding=cp1252"
        )

    def _detect_encoding(self) -> str:
        with self._open() as stream:
            sample = stream.read(ENCODING_SAMPLE)
        found = chardet.detect(sample, include_encodings=ENCODINGS, max_bytes=ENCODING_SAMPLE)["encoding"]
        if found is None:
            raise self._unreadable()
        return _known_encoding(found)

    def _split(self, lines: Sequence[str]) -> Any:
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True)

    def read(self, positions: Sequence[int], preview: bool) -> tuple[list[Column], Codes, bool]:
        """The columns, each row's number, and whether those are all the rows."""
        if self._no_body:
            return [Column.empty("", 0) for _ in positions], np.zeros(0, np.int32), True
        # An unclosed quotation mark in the last column swallows rows without changing the count of cells.
        wanted = sorted({*positions, *range(len(self.names) - 1, self._width)})
        table, ragged, whole = self._parse(wanted, preview)
        numbers = np.arange(1, len(table) + len(ragged) + 1, dtype=np.int32)
        numbers = np.r_[np.delete(numbers, [at - 1 for at in ragged]), np.array(list(ragged), np.int32)]
        numbers += self._skip
        mended = [self._mend(text, at + self._skip) for at, text in ragged.items()]
        columns = {}
        for at in wanted:
            loose = Column.of("", np.arange(len(mended)), [row[at] for row in mended])
            columns[at] = stack(
                "", [from_arrow(table[str(at)]), loose] if mended else [from_arrow(table[str(at)])]
            )
            self._check(at, columns[at], numbers)
        return [columns[at] for at in positions], numbers, whole

    def _parse(self, wanted: list[int], preview: bool) -> tuple[Any, dict[int, str], bool]:
        ragged: dict[int, str] = {}

        def set_aside(row: Any) -> str:
            ragged[row.number - self._skip_lines] = row.text
            return "skip" if len(ragged) <= limits.MAX_UNEVEN_ROWS else "error"

        names, kept = [str(at) for at in range(self._width)], [str(at) for at in wanted]
        batches: list[Any] = []
        rows, whole = 0, True
        with self._open() as stream:
            reader = pyarrow.csv.open_csv(
                stream,
                pyarrow.csv.ReadOptions(
                    column_names=names, skip_rows=self._skip_lines, encoding=self.encoding, use_threads=False
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.delimiter,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=set_aside,
                ),
                pyarrow.csv.ConvertOptions(include_columns=kept, column_types=dict.fromkeys(kept, TEXT)),
            )
            for batch in reader:
                if preview and batches:
                    whole = False
                    break
                batches.append(batch)
                rows += len(batch)
                limits.check_rows(self.file.name, rows + len(ragged))
        # The reader runs ahead of a preview, and may have met uneven rows beyond it.
        ragged = {at: ragged[at] for count, at in enumerate(sorted(ragged), 1) if at <= rows + count}
        return pa.Table.from_batches(batches, reader.schema), ragged, whole

    def _mend(self, text: str, number: int) -> list[str]:
        """Pad a short row. A long row is a footnote with separators in it, or has shifted columns."""
        cells = next(self._split([text]), []) if len(text) < csv.field_size_limit() else [text]
        if any(map(tidy, cells[len(self.names) :])):
            worded = is_words(cells[0]) and not any(map(is_figure, cells[1 : len(self.names)]))
            if not worded and not _NOTE.match(text):
                raise self._too_wide(number)
            cells = [text]
        return cells + [""] * (self._width - len(cells))

    def _check(self, position: int, column: Column, numbers: Codes) -> None:
        if position >= len(self.names) and any(column.texts):
            raise self._too_wide(numbers[column.test(bool)].min())
        joined = "".join(column.texts)
        if "\n" in joined or "\r" in joined:
            swallowed = column.test(self._holds_rows)
            if swallowed.any():
                raise InputError(
                    f"{self.file.name}, row {numbers[swallowed].min()}: a quotation mark is never closed, "
                    "so the rows below it would be lost. Remove it or close it."
                )

    def _holds_rows(self, text: str) -> bool:
        lines = (line.split(self.delimiter) for line in text.splitlines()[1:])
        return any(len(cells) == self._width and any(map(is_figure, cells)) for cells in lines)

    def _too_wide(self, number: int) -> InputError:
        return InputError(
            f"{self.file.name}, row {number}: there are more cells than the {len(self.names)} that the header "
            f"names. Put quotation marks around a cell that holds {self.delimiter!r}, or name every column."
        )


def from_arrow(chunks: Any) -> Column:
    """A dictionary-encoded Arrow column, in which null becomes an empty text."""
    array = chunks.combine_chunks()
    texts = array.dictionary.to_pylist()
    codes = array.indices.fill_null(len(texts)) if array.null_count else array.indices
    untidy = array.null_count or pc.any(pc.match_substring_regex(array.dictionary, UNTIDY)).as_py()
    return (Column.of if untidy else Column)("", codes.to_numpy(), texts + [""] * bool(array.null_count))


def _detect_delimiter(lines: list[str], name: str) -> str:
    head = "".join(lines[:HEAD_ROWS])[:20_000]
    present = [mark for mark in DELIMITERS if 10 * head.count(mark) > max(map(head.count, DELIMITERS))]
    if len(present) < 2:
        return present[0] if present else ","
    # Imported only when there is a choice to make: it takes longer than reading most files.
    import clevercsv

    dialect = clevercsv.Detector().detect(head, delimiters=present)
    if not (dialect and dialect.delimiter):
        raise InputError(f"Which character separates the columns of {name}? Say so: --set 'source.delimiter=;'")
    return dialect.delimiter


def _known_delimiter(delimiter: str) -> str:
    delimiter = {"tab": "\t", "\\t": "\t", "space": " "}.get(delimiter.lower(), delimiter)
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
        raise InputError(f"source.delimiter is {delimiter!r}. Give one character, such as ';', or the word tab.")
    return delimiter


def _known_encoding(encoding: str) -> str:
    try:
        "".encode(encoding)
        name = codecs.lookup(encoding).name
    except (LookupError, ValueError):
        raise InputError(f"source.encoding is {encoding!r}. Use a name such as utf-8, cp1250 or gbk.") from None
    return "utf-8" if name in ("ascii", "utf-8-sig") else name


def _refuse_other_formats(name: str, start: str) -> None:
    kinds = {r"<(!doctype|html|\?xml|head|table)": "a web page or XML", r'\[?\s*\{\s*"': "JSON", "%PDF": "a PDF"}
    for pattern, kind in kinds.items():
        if re.match(rf"\ufeff?\s*{pattern}", start, re.IGNORECASE):
            raise InputError(
                f"{name} is {kind}, not a table. Give a CSV, TSV or Excel file, or a direct link to one."
            )
