"""What fetching gives: files on this disk, and where they came from. Imports no heavy library."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, Literal


@dataclass(frozen=True)
class LocalFile:
    path: Path
    name: str
    """As messages and reports show it: never an absolute path, a password or a URL's query."""
    sha256: str
    dataset: int | None = None
    """The VecDyn id. Such a file is Parquet, with lower-case column names and only text in its columns."""

    def open(self) -> BinaryIO:
        """The bytes that were hashed, in a stream that can seek. Readers use this and never the path."""
        return self.path.open("rb")


@dataclass(frozen=True)
class Credit:
    """One dataset's credit. It holds no contact name and no e-mail address."""

    title: str
    id: int | None = None
    rows: int | None = None
    citation: str | None = None
    doi: str | None = None
    licence: str | None = None
    provider: str | None = None
    """The collecting body."""
    curator: str | None = None
    retrieved: str | None = None
    """The ISO day, in UTC, on which the rows were downloaded."""


@dataclass(frozen=True)
class Origin:
    kind: Literal["file", "url", "vecdyn", "frame"]
    names: tuple[str, ...] = ()
    search: str | None = None
    retrieved: str | None = None
    """The ISO day, in UTC, of the oldest download in use; None for local files."""
    credits: tuple[Credit, ...] = ()


@dataclass(frozen=True)
class Fetched:
    files: tuple[LocalFile, ...]
    origin: Origin
    covariate_files: dict[str, tuple[LocalFile, ...]] = field(default_factory=dict)
    """By the `file` that the config gives."""
