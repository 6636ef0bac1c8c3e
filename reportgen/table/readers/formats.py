"""Tell a file's format from its bytes, since endings are often wrong, and pick the one table that it holds."""

import re
import zipfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from statistics import mode

import numpy as np

from reportgen.errors import InputError, suggest
from reportgen.questions import Answer, Question
from reportgen.sources import limits
from reportgen.sources.fetched import LocalFile
from reportgen.table.cells import fold, is_figure
from reportgen.table.columns import Column
from reportgen.table.guess.date_headers import date_headers
from reportgen.table.guess.date_parts import UNNAMED, YEAR, as_dates, holds_years, sample
from reportgen.table.readers.base import Table, first_columns
from reportgen.table.readers.content import Content
from reportgen.table.readers.eurostat import unpacked
from reportgen.table.readers.named_year import with_named_year
from reportgen.table.readers.records import is_json, json_tables
from reportgen.table.readers.sheet_column import NamedSheet
from reportgen.table.readers.stacked import stacked_texts, titled_texts, with_counted_days
from reportgen.table.readers.text import Text, stacked_tables, text_table
from reportgen.table.readers.typed import ParquetFile
from reportgen.table.readers.workbook import StrayCell, sheets

Tables = dict[str, Callable[[], Table]]
"""Each is opened only if it is needed. A file that can hold just one table names it with the empty text."""
ALL_SHEETS = "*"
_BESIDE_DATA = re.compile(
    r"(?i)(^|/)(\.|__macosx|~\$)|meta.?dat|read.?me|licen[sc]e|code.?book|dictionary|datapackage"
    r"|\.(md|html?|pdf|docx?|xml|png|jpe?g|zip)$|/$"
)


def open_tables(file: LocalFile, sheet: str | None, delimiter: str | None, encoding: str | None) -> list[Table]:
    """The file's one table, or the like sheets over which it is spread."""
    named = None if sheet == ALL_SHEETS else sheet
    tables = _tables(Content(file), named, delimiter, encoding)
    if named is None or "" in tables:
        return _chosen(_dated_tables(tables, file.name), file.name, stacked=sheet == ALL_SHEETS)
    for name, table in tables.items():
        if fold(name) == fold(named):
            return [with_named_year(unpacked(table()), name)]
    near = suggest(named, list(tables))
    raise InputError(f"{file.name} has no sheet or table {sheet!r}.{near} It has: {', '.join(tables)}.")


def _tables(content: Content, sheet: str | None, delimiter: str | None, encoding: str | None) -> Tables:
    start = content.start(4)
    if start[:2] == b"\x1f\x8b" and not content.gzipped:
        return _tables(replace(content, gzipped=True), sheet, delimiter, encoding)
    if start == b"PAR1":
        return {"": partial(ParquetFile, content)}
    if start == b"PK\x03\x04" and content == Content(content.file) and (members := _members(content)):
        inner = {name: _tables(Content(content.file, name), sheet, delimiter, encoding) for name in members}
        return {
            f"{member}/{name}" if len(tables) > 1 else member: partial(_unpinned, table)
            for member, tables in inner.items()
            for name, table in tables.items()
        }
    if start in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        return sheets(content, hidden_too=sheet is not None)
    if is_json(content):
        return json_tables(Text(content, encoding))
    if content.member:  # An archive's other files need not be text, so none is decoded before it is wanted.
        return {"": lambda: text_table(Text(content, encoding), delimiter)}
    return _text_tables(Text(content, encoding), sheet, delimiter)


def _text_tables(text: Text, sheet: str | None, delimiter: str | None) -> Tables:
    """Tables with titles are like sheets. Of those parted by comments, the first with dates is the default."""
    if not (tables := stacked_tables(text, delimiter, stacked_texts)):
        titled = stacked_tables(text, delimiter, titled_texts)
        return titled or {"": lambda: with_counted_days(text_table(text, delimiter))}
    if sheet:
        return tables
    if first := next((opener for opener in tables.values() if _merit(opener()) == 2), None):
        return {"": first}
    raise InputError(
        f"{text.name} holds {len(tables)} tables below one another, and none has a column of dates. "
        "Export one table with its dates."
    )


def _members(content: Content) -> list[str]:
    """An archive's files, but for those that describe the data. A workbook, which is an archive too, has none."""
    with content.open() as stream, zipfile.ZipFile(stream) as archive:
        names = archive.namelist()
    if {"[Content_Types].xml", "mimetype"} & set(names):
        return []
    data = [name for name in names if not _BESIDE_DATA.search(name)] or [name for name in names if name[-1] != "/"]
    if len(data) > limits.MAX_MEMBERS:
        raise InputError(
            f"{content.file.name} holds more than {limits.MAX_MEMBERS} files, the limit. "
            "Unpack it, and name them with a pattern such as traps-*.csv."
        )
    return data


def _unpinned(opener: Callable[[], Table]) -> Table:
    """Names inside an archive change with each release, so none is written into a config."""
    table = opener()
    table.settings = {key: value for key, value in table.settings.items() if key != "sheet"}
    return table


def _chosen(tables: dict[str, Table], file: str, stacked: bool) -> list[Table]:
    first, *others = tables.values()
    # Sheets for two years may hold the same figures, and still be two years'.
    undated = not any(map(YEAR.search, tables))
    if not others or (undated and not stacked and all(_is_copy(other, first) for other in others)):
        return [with_named_year(unpacked(first), next(iter(tables)))]
    alike = len({_header(table, name) for name, table in tables.items()}) == 1
    years = {name: year[0] for name in tables if (year := YEAR.search(name))}
    rests = [YEAR.sub("", name) for name in tables]
    yearly = len(set(years.values())) == len(tables) and all(
        _same_but_for_a_slip(rest, mode(rests)) for rest in rests
    )
    if yearly and (alike or stacked):
        return [NamedSheet(unpacked(table), years[name], "year", name) for name, table in tables.items()]
    if stacked:
        return [NamedSheet(unpacked(table), name, "sheet", name) for name, table in tables.items()]
    # A list of contents has dates too, but few different ones.
    dates = {name: _most_dates(table) for name, table in tables.items()}
    likeliest = sorted(tables, key=lambda name: 10 * dates[name] < max(dates.values()))
    answers = [Answer(_columns_of(tables[name]), {"source.sheet": name}) for name in likeliest]
    answers += [Answer("all of them, told apart by the column 'sheet'", {"source.sheet": ALL_SHEETS})] * alike
    raise Question(f"{file} holds {len(tables)} tables.", answers)


def _header(table: Table, sheet: str) -> tuple[str, ...]:
    """A month's column is the same with a footnote's mark as without."""
    wide = date_headers(table.names)
    plain = wide.measures.get("", {}) if wide else {}
    if wide and plain and (year := YEAR.search(sheet)) and all(year[0] in text for text in plain.values()):
        # Each year's sheet has dates of its own, and sums after them that depend on how far the year has come.
        return (*map(fold, table.names[: wide.positions[0]]), "")
    return tuple(fold(plain.get(at, name)) for at, name in enumerate(table.names) if not UNNAMED.fullmatch(name))


def _same_but_for_a_slip(name: str, usual: str) -> bool:
    """A long name that was typed for each year may have lost a letter. Another letter may mean another thing."""
    shorter, longer = sorted((fold(name), fold(usual)), key=len)
    lost = (
        longer[:at] + longer[at + 1 :] for at in range(1, len(longer) - 1) if longer[at - 1 : at + 2].isalpha()
    )
    return shorter == longer or shorter in lost


def _is_copy(table: Table, other: Table) -> bool:
    if (table.names, table.heading) != (other.names, other.heading):
        return False
    own, theirs = (one.read(range(len(one.names)), False)[0] for one in (table, other))
    return all(a.texts == b.texts and np.array_equal(a.codes, b.codes) for a, b in zip(own, theirs, strict=True))


def _dated_tables(openers: Tables, file: str) -> dict[str, Table]:
    """Those with dates, which sets aside contents, notes and look-up tables."""
    tables, merits, failures, unread = {}, {}, [], []
    for name, opener in openers.items():
        try:
            tables[name] = opener()
            merits[name] = _merit(tables[name]) if len(openers) > 1 else 0
        except InputError as failure:
            # An empty sheet or a page of prose is passed over, but never what may be the data.
            if isinstance(failure, StrayCell) and len(openers) > 1:
                unread.append(failure)
            elif isinstance(failure, limits.PastLimit) or name.lower().endswith((".csv", ".tsv", ".parquet")):
                raise
            failures.append(failure)
    if unread:
        others = [
            Answer(_columns_of(tables[name]), {"source.sheet": name}) for name in merits if merits[name] == 2
        ]
        raise Question(f"{unread[0]} The other sheets can be read.", others) if others else unread[0]
    if not merits:
        raise failures[0] if failures else InputError(f"{file} holds no table. Give a list of records, or CSV.")
    best = [name for name, merit in merits.items() if merit == max(merits.values())]
    return {name: tables[name] for name in (best if merits[best[0]] else best[:1])}


def _columns_of(table: Table) -> str:
    return ", ".join(name[:30] for name in table.names[:3]) + ", …" * (len(table.names) > 3)


def _most_dates(table: Table) -> int:
    wide = date_headers(table.names)
    counts = [len(column.texts) for column in first_columns(table) if _dates_rows(column)]
    return max(counts, default=1) * (len(wide.positions) if wide else 1)


def _merit(table: Table) -> int:
    """2 with dates, 1 with other figures, else 0."""
    if date_headers(table.names):
        return 2
    columns = first_columns(table)
    return 2 if any(map(_dates_rows, columns)) else int(any(one.test(is_figure).sum() > 2 for one in columns))


def _dates_rows(column: Column) -> bool:
    seen = as_dates(column)
    # A page of notes may have one cell that is a year.
    years = holds_years(column) and column.test(is_figure).sum() >= 2
    return years or bool(seen and seen.found >= min(3, len(column.codes)) <= len(sample(column)))
