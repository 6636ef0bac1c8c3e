"""Decode a text file, and find how its columns are separated."""

import codecs
import csv
import io
import re
from collections.abc import Callable
from functools import partial
from itertools import accumulate, dropwhile, islice, takewhile

import chardet

from reportgen.errors import InputError
from reportgen.questions import Answer, Question
from reportgen.sources import limits
from reportgen.table.cells import is_figure
from reportgen.table.readers import aligned
from reportgen.table.readers.base import Table
from reportgen.table.readers.content import Content
from reportgen.table.readers.delimited import BLOCK, DelimitedFile, Dialect, unreadable
from reportgen.table.readers.header import COMMENT, HEAD_ROWS
from reportgen.table.readers.stacked import with_counted_days

ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")
"""Among all that exist, a table of figures gives too little to go on: `Muñoz` would become `Muńoz`."""
ENCODING_SAMPLE = 8 * 2**20
DELIMITERS = {",": "commas", "|": "bars", ";": "semicolons", "\t": "tabs"}
_PRINTABLE = b"\t\r\n" + bytes(range(32, 127))
_SAMPLE = 20_000
"""Characters from which the separator is found."""
_QUOTED = re.compile(r'(?<![^,;\t|\n])"(?:[^"]++|"")*+"(?![^,;\t|\r\n])')


class Text:
    def __init__(self, content: Content, encoding: str | None) -> None:
        self.content, self.name = content, content.file.name
        if not encoding:
            encoding = _detect_encoding(content.start(ENCODING_SAMPLE))
        if not encoding:
            raise unreadable(self.name)
        self.encoding = _known_encoding(encoding)

    def start(self) -> str:
        return self._decode(self.content.start(BLOCK), final=False)

    def whole(self) -> str:
        return self._decode(self.content.whole(limits.MAX_HELD_BYTES), final=True)

    def _decode(self, data: bytes, final: bool) -> str:
        try:
            return codecs.getincrementaldecoder(self.encoding)().decode(data, final).removeprefix("\ufeff")
        except UnicodeError:
            raise unreadable(self.name) from None


def _detect_encoding(sample: bytes) -> str | None:
    if sample and not sample.translate(None, _PRINTABLE):
        return "ascii"
    return chardet.detect(sample, include_encodings=ENCODINGS, max_bytes=ENCODING_SAMPLE)["encoding"]


def text_table(text: Text, delimiter: str | None) -> DelimitedFile:
    start = text.start()
    _refuse_other_formats(text.name, start)
    lines = _lines(start)
    sample = _sample(lines)
    separator = _known_delimiter(delimiter) if delimiter else _detect_delimiter(sample, text.name)
    if not delimiter and aligned.is_aligned(sample, separator):
        separator = " "
    settings = {"delimiter": separator, "encoding": text.encoding}
    if separator != " " or aligned.has_single_spaces(sample):
        return DelimitedFile(
            text.content.file, text.content.open, lines, Dialect(separator, text.encoding), settings
        )
    tabbed = aligned.with_tabs(re.split(r"\r\n?|\n", text.whole().rstrip()))
    opener, dialect = partial(io.BytesIO, tabbed.encode()), Dialect("\t", "utf-8", wrapped=True)
    return DelimitedFile(text.content.file, opener, _lines(tabbed[:BLOCK]), dialect, settings)


def stacked_tables(
    text: Text, delimiter: str | None, split: Callable[[str], dict[str, str]]
) -> dict[str, Callable[[], Table]]:
    """Empty for a file of one table."""
    parts = split(text.start()) and split(text.whole())
    return {name: partial(_part_table, text, part, delimiter) for name, part in parts.items()}


def _part_table(text: Text, part: str, delimiter: str | None) -> Table:
    lines = _lines(part[:BLOCK])
    separator = _known_delimiter(delimiter) if delimiter else _detect_delimiter(_sample(lines), text.name)
    opener, settings = partial(io.BytesIO, part.encode()), {"delimiter": separator, "encoding": text.encoding}
    return with_counted_days(
        DelimitedFile(text.content.file, opener, lines, Dialect(separator, "utf-8"), settings)
    )


def _lines(start: str) -> list[str]:
    return list(islice(io.StringIO(start, newline=""), 25 * HEAD_ROWS))


def _sample(lines: list[str]) -> list[str]:
    """The first whole lines of the table. Comments, notes and quoted sentences are prose, and separate nothing."""
    lines = list(dropwhile(lambda line: COMMENT.match(line) or not line.strip(), lines)) or lines
    lines = _lines(_QUOTED.sub(_without_prose, "".join(lines[: 5 * HEAD_ROWS])))
    rows = [line for line in lines if not COMMENT.match(line)] or lines
    rows = [line.replace("\0", "") for line in rows[:HEAD_ROWS] if len(line) < 5 * _SAMPLE]
    end = len(rows) - len(list(takewhile(_is_prose, reversed(rows))))
    rows = rows[:end] if end > 2 else rows
    return rows[: max(5, sum(length < _SAMPLE for length in accumulate(map(len, rows))))]


def _without_prose(cell: re.Match[str]) -> str:
    return '"…"' if re.search('["\n]|, ', cell[0][1:-1]) else cell[0]


def _detect_delimiter(sample: list[str], name: str) -> str:
    """From rows below any title. Where two marks are in every row, the comma is a decimal one."""
    # On 163 public and simulated files this always agreed with clevercsv, whose import alone takes 0.15 s.
    rows, sniffer = "".join(sample[len(sample) // 3 :][:40]), csv.Sniffer()
    sniffer.preferred = list(DELIMITERS)[::-1]
    try:
        return sniffer.sniff(rows, "".join(DELIMITERS)).delimiter
    except csv.Error:
        marks = [mark for mark in DELIMITERS if mark in rows]
    if len(marks) > 1:
        answers = [Answer(DELIMITERS[mark], {"source.delimiter": mark.replace("\t", "tab")}) for mark in marks]
        raise Question(f"More than one character could separate the columns of {name}.", answers)
    return marks[0] if marks else ","


def _is_prose(line: str) -> bool:
    return not any(is_figure(cell.strip('" \r\n')) for cell in re.split(f"[{''.join(DELIMITERS)}]|  ", line))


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
    kinds = {r"<(!doctype|html|\?xml|head|table)": "a web page or XML", "%PDF": "a PDF"}
    for pattern, kind in kinds.items():
        if re.match(rf"\ufeff?\s*{pattern}", start, re.IGNORECASE):
            raise InputError(
                f"{name} is {kind}, not a table. Give a CSV, Excel, Parquet or JSON file, or a direct link to one."
            )
