"""One or more files as a single table, whose columns are matched by name and read only when asked for."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd

from reportgen.config.series import SeriesConfig
from reportgen.config.source import SourceConfig
from reportgen.errors import InputError, suggest
from reportgen.sources import limits
from reportgen.sources.fetched import Fetched, Origin
from reportgen.table.cells import is_missing, name_key
from reportgen.table.columns import Codes, Column, Rows, stack
from reportgen.table.guess.vocabulary import UNIT_WORDS, is_bare, mentions, words
from reportgen.table.numbers import Hand
from reportgen.table.readers.base import PREVIEW_ROWS, Table
from reportgen.table.readers.formats import open_tables
from reportgen.table.readers.typed import Frame
from reportgen.table.reshape import LongTable, in_long_form

USUAL_SETTINGS = {"delimiter": ",", "encoding": "utf-8"}
# VecDyn renamed these columns. Either name finds the column, so that old and new exports stack.
RENAMED = {"taxon": "species", "value": "sample_value", "measurement_unit": "sample_unit"}


@dataclass(frozen=True)
class Source:
    tables: tuple[Table, ...]
    origin: Origin
    given: frozenset[str] = frozenset()
    """The keys of `source` that the config sets."""
    covariate_sources: dict[str, "Source"] = field(default_factory=dict)

    @cached_property
    def _positions(self) -> list[dict[str, int]]:
        return [_positions(table) for table in self.tables]

    @cached_property
    def _spellings(self) -> dict[str, str]:
        spellings: dict[str, str] = {}
        for table, positions in zip(self.tables, self._positions, strict=True):
            fresh = {key: table.names[at] for key, at in positions.items() if key not in spellings}
            spellings |= fresh
        return spellings

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._spellings.values()))

    @property
    def title(self) -> str:
        """What messages call the source."""
        first, others = self.tables[0].file.name, len(self.tables) - 1
        return f"{first} (and {others} more)" if others else first

    @property
    def captions(self) -> tuple[str, ...]:
        """The titles, comments and export details above the first file's header, a line each."""
        return self.tables[0].heading.captions

    def stated(self, keys: frozenset[str]) -> list[str]:
        """What captions such as `Station: Rees` give under a key that has one of these words."""
        pairs = (line.rpartition(": ") for line in self.captions)
        return [
            text.strip()
            for key, _, text in pairs
            if len(words(key)) <= 3 and mentions(key, keys) and any(map(str.isalpha, text))
        ]

    @property
    def has_header(self) -> bool:
        return self.tables[0].heading.has_header

    @property
    def reshaped(self) -> bool:
        """Whether dates stood in the header, and are now the column `date` beside `value`."""
        return isinstance(self.tables[0], LongTable)

    def unit_of(self, name: str) -> str:
        """What a row of units says of a column, or a caption of one that is called just `value`."""
        stated = self.stated(UNIT_WORDS) if is_bare(name) and sum(map(is_bare, self.names[1:])) == 1 else []
        return self.tables[0].heading.units.get(self.find(name) or name, stated[0] if len(stated) == 1 else "")

    def description_of(self, name: str) -> str:
        return self.tables[0].heading.descriptions.get(name, "")

    def tiers_of(self, name: str) -> tuple[str, ...]:
        return self.tables[0].heading.tiers.get(name, ())

    @cached_property
    def hand(self) -> Hand:
        return Hand({table.settings.get("delimiter", "") for table in self.tables}, lambda: self.preview)

    @property
    def guesses(self) -> dict[str, str]:
        """The detected keys of `source` that are unusual and hold for every file."""
        return {
            key: {"\t": "tab", " ": "space"}.get(value, value)
            for key, value in self.tables[0].settings.items()
            if key not in self.given
            and value != USUAL_SETTINGS.get(key)
            and all(table.settings.get(key) == value for table in self.tables)
        }

    def find(self, name: str) -> str | None:
        """A column's name as the source spells it."""
        return self._spellings.get(name_key(name))

    def require(self, name: str, key: str) -> str:
        if found := self.find(name):
            return found
        listed = ", ".join(self.names[:60]) + ", …" * (len(self.names) > 60)
        near = suggest(name, self.names)
        raise InputError(f"{key}: {self.title} has no column {name!r}.{near} Its columns: {listed}.")

    @cached_property
    def _preview(self) -> tuple[Rows, bool]:
        return self._read(self.names, preview=True)

    @property
    def preview(self) -> Rows:
        """Every column of the first rows, to guess from. For most files that is every row."""
        return self._preview[0]

    def has_text(self, name: str) -> bool:
        """Whether any of a column's first rows is filled in."""
        rows = self.preview if "_preview" in vars(self) else self._read([name], preview=True)[0]
        return not all(map(is_missing, rows[name].texts))

    def read(self, needed: Collection[str], optional: Iterable[str] = ()) -> Rows:
        """Every row of these columns. An optional column is empty in the files that lack it."""
        self._check_present(needed)
        if "_preview" in vars(self) and self._preview[1]:
            return self.preview
        return self._read(list(dict.fromkeys([*needed, *optional])), preview=False)[0]

    def _check_present(self, needed: Collection[str]) -> None:
        for table, positions in zip(self.tables, self._positions, strict=True):
            absent = [name for name in needed if name_key(name) not in positions]
            # VecDyn leaves a dataset's empty columns out.
            if absent and table.file.dataset is None:
                raise InputError(
                    f"{table.file.name} has no column {absent[0]!r}, which the other files have."
                    f"{suggest(absent[0], table.names)} Rename its column, or narrow the pattern."
                )

    def _read(self, names: Sequence[str], preview: bool) -> tuple[Rows, bool]:
        parts: dict[str, list[Column]] = {name: [] for name in names}
        numbers: list[Codes] = []
        whole, rows = True, 0
        for table, positions in zip(self.tables, self._positions, strict=True):
            if preview and rows >= PREVIEW_ROWS:
                whole = False
                break
            present = [name for name in names if name_key(name) in positions]
            columns, number, complete = table.read([positions[name_key(name)] for name in present], preview)
            found = dict(zip(present, columns, strict=True))
            for name in names:
                parts[name].append(found.get(name) or Column.empty(name, len(number)))
            numbers.append(number)
            whole, rows = whole and complete, rows + len(number)
            limits.check_rows(table.file.name, rows)
        if not rows:
            raise InputError(f"{self.title} has no rows below its header. Export it again.")
        file = np.repeat(np.arange(len(numbers), dtype=np.int32), list(map(len, numbers)))
        stacked = {name: stack(name, parts.pop(name)) for name in names}
        from_1904 = tuple(at for at, table in enumerate(self.tables) if table.heading.from_1904)
        return Rows(
            stacked, tuple(table.file for table in self.tables), file, np.concatenate(numbers), from_1904
        ), whole


def _positions(table: Table) -> dict[str, int]:
    positions = {name_key(name): at for at, name in enumerate(table.names)}
    for alias, name in table.heading.aliases.items():
        if name_key(name) in positions:
            positions.setdefault(name_key(alias), positions[name_key(name)])
    if "sample_end_date" in positions or "sample_start_date" in positions:
        for pair in RENAMED.items():
            for name, other in (pair, pair[::-1]):
                if name in positions:
                    positions.setdefault(other, positions[name])
    return positions


def open_source(fetched: Fetched, source: SourceConfig, series: SeriesConfig) -> Source:
    """Read each file's header. A covariate's file shares only the source's encoding."""
    others = {}
    for place, files in fetched.covariate_files.items():
        own = [
            (one.column or name, *(one.date or ())) for name, one in series.covariates.items() if one.file == place
        ]
        tables = (table for file in files for table in open_tables(file, None, None, source.encoding))
        others[place] = Source(tuple(in_long_form(table, [*chain(*own)]) for table in tables), Origin("file"))
    tables = (
        table
        for file in fetched.files
        for table in open_tables(file, source.sheet, source.delimiter, source.encoding)
    )
    long = tuple(in_long_form(table, _named(series)) for table in tables)
    return Source(long, fetched.origin, frozenset(source.model_dump(exclude_none=True)), others)


def frame_source(frame: pd.DataFrame, series: SeriesConfig) -> Source:
    return Source((in_long_form(Frame(frame), _named(series)),), Origin("frame"))


def _named(series: SeriesConfig) -> list[str]:
    return [name for name in (*(series.date or ()), series.value) if name]
