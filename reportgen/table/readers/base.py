"""What every reader gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from reportgen.sources.fetched import LocalFile
from reportgen.table.columns import Codes, Column

PREVIEW_ROWS = 20_000
"""Guesses rest on about this many rows."""
Cells = tuple[list[Column], Codes, bool]
"""Some columns, each row's number in the file, and whether those are all the rows."""


@dataclass(frozen=True)
class Heading:
    """What is known of a table besides its names and cells."""

    captions: tuple[str, ...] = ()
    units: dict[str, str] = field(default_factory=dict)
    """By the column's name."""
    aliases: dict[str, str] = field(default_factory=dict)
    """A header's other cells, such as a series' code, find their column too."""
    has_header: bool = True
    from_1904: bool = False
    descriptions: dict[str, str] = field(default_factory=dict)
    """What the heading says that a column holds, by its name."""
    tiers: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The parts of each name that was joined from several rows."""


class Table(Protocol):
    file: LocalFile
    names: tuple[str, ...]
    settings: dict[str, str]
    """The keys of `source` that would read it so again."""
    heading: Heading

    def read(self, positions: Sequence[int], preview: bool) -> Cells: ...


def first_columns(table: Table) -> list[Column]:
    names = table.names[:60]
    columns = table.read(range(len(names)), True)[0]
    return [replace(one, name=name) for name, one in zip(names, columns, strict=True)]
