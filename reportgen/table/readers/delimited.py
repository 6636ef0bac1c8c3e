"""Text with a separator between its cells. Only the columns in use are kept as the file streams past."""

import csv
import io
import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from reportgen.errors import InputError
from reportgen.sources import limits
from reportgen.sources.fetched import LocalFile
from reportgen.table.cells import is_figure, is_words, tidy
from reportgen.table.columns import Codes, Column, stack
from reportgen.table.readers.base import Cells, Heading
from reportgen.table.readers.header import COMMENT, HEAD_ROWS, find_layout
from reportgen.table.readers.names import distinct_names
from reportgen.table.readers.typed import TEXT, from_arrow

BLOCK = 2**20
_NOTE = re.compile(r"[*#†]|(sources?|notes?)\b ?:", re.IGNORECASE)


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    encoding: str
    wrapped: bool = False
    """Whether a column's name may run on over several lines."""


def unreadable(name: str) -> InputError:
    return InputError(
        f"{name} is not text in the encoding that was tried. Save it as CSV UTF-8, "
        "or name its encoding, such as --set source.encoding=cp1252"
    )


class DelimitedFile:
    def __init__(
        self,
        file: LocalFile,
        opener: Callable[[], AbstractContextManager[Any]],
        lines: list[str],
        dialect: Dialect,
        settings: dict[str, str],
    ) -> None:
        self.file, self.settings, self._open = file, settings, opener
        self.delimiter, self.encoding, self._block = dialect.delimiter, dialect.encoding, BLOCK
        head = self._head(lines)
        layout = find_layout([row for row, _ in head], file.name, dialect.wrapped)
        self.names, self._skip, self.heading = layout.names, layout.skip, layout.heading
        self._skip_lines = head[layout.skip - 1][1] if layout.skip else 0
        self._no_body = self._skip_lines == len(lines)
        widths = Counter(len(row) for row, _ in head[layout.skip :] if any(map(is_figure, row)))
        if self._has_row_names(lines, widths):
            self.names, self.heading = distinct_names(["", *self.names]), Heading(self.heading.captions)
        self._width = max(len(self.names), widths.most_common(1)[0][0] if widths else 0)

    def _has_row_names(self, lines: list[str], widths: Counter[int]) -> bool:
        """R's `write.table` begins each row with its name, in quotes, and gives that column no header."""
        first = lines[max(self._skip_lines - 1, 0) :][:3]
        named = set(widths) == {len(self.names) + 1} and all(line.startswith('"') for line in first)
        return named and not all(line.rstrip('"\r\n ').endswith(self.delimiter) for line in first[1:])

    def _head(self, lines: list[str]) -> list[tuple[list[str], int]]:
        """The first rows, each with the line on which it ends. A comment's stray quotation mark ends with it."""
        comments = len(list(takewhile(lambda line: COMMENT.match(line) or not line.strip(), lines[:-1])))
        head, reader = [], self._split(lines[comments:])
        with suppress(csv.Error):  # A cell too long for the csv module ends the search, and is left to pyarrow.
            for at, line in enumerate(lines[:comments], 1):
                head.append((next(self._split([line])), at))
            for row in islice(reader, HEAD_ROWS):
                head.append((row, comments + reader.line_num))
        return [(list(map(tidy, row)), line) for row, line in head]

    def _split(self, lines: Sequence[str]) -> Any:
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=self.delimiter != " ")

    def read(self, positions: Sequence[int], preview: bool) -> Cells:
        if self._no_body:
            return [Column.empty("", 0) for _ in positions], np.zeros(0, np.int32), True
        # An unclosed quotation mark in the last column swallows rows without changing the count of cells.
        wanted = sorted({*positions, *range(len(self.names) - 1, self._width)})
        table, ragged, whole = self._parse_or_explain(wanted, preview)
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

    def _parse_or_explain(self, wanted: list[int], preview: bool) -> tuple[Any, dict[int, str], bool]:
        try:
            return self._parse(wanted, preview)
        except (UnicodeError, pa.ArrowInvalid) as error:
            if isinstance(error, UnicodeError) or "UTF8" in str(error):
                raise unreadable(self.file.name) from None
            # A row must fit in a block, and small blocks keep the memory low.
            if self._block < limits.MAX_ROW_BYTES and "straddl" in str(error):
                self._block = limits.MAX_ROW_BYTES
                return self._parse_or_explain(wanted, preview)
            raise InputError(
                f"{self.file.name} cannot be split into rows. Either a quotation mark is never closed, or it is "
                f"past a limit: {limits.MAX_ROW_BYTES / 10**6:.0f} MB in one row, or "
                f"{limits.MAX_UNEVEN_ROWS:,} rows with another number of cells than the header."
            ) from None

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
                # A plain file is read faster without Python between.
                pa.OSFile(os.fsencode(stream.name)) if isinstance(stream, io.BufferedReader) else stream,
                pyarrow.csv.ReadOptions(
                    column_names=names,
                    skip_rows=self._skip_lines,
                    encoding=self.encoding,
                    use_threads=False,
                    block_size=max(self._block, BLOCK if preview else 2 * BLOCK),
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
        try:
            cells: list[str] = next(self._split([text]), [])
        except csv.Error:
            self._check(0, Column("", np.zeros(1, np.int32), [text]), np.array([number], np.int32))
            raise limits.PastLimit(
                f"{self.file.name}, row {number}: a row with another number of cells than the header has a cell "
                f"of over {csv.field_size_limit():,} characters, the limit. Save the file again as CSV."
            ) from None
        own, further = (list(map(tidy, some)) for some in (cells[: len(self.names)], cells[len(self.names) :]))
        # Only words can be cut in two, so a flag after figures has shifted nothing.
        if any(map(is_figure, own)) and not any(map(is_words, own)) and not re.search(r"\d", "".join(further)):
            cells = cells[: len(self.names)]
        elif any(further):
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
