"""What fetching gives: files on this disk, and where they came from. Imports no heavy library."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple

from reportgen.errors import RunError


class Stamp(NamedTuple):
    """Changes with any write to a file, also one that puts its old size and time back."""

    size: int
    marks: tuple[int, ...]

    @classmethod
    def of(cls, path: Path) -> "Stamp":
        status = path.stat()
        return cls(status.st_size, (status.st_ino, status.st_mtime_ns, status.st_ctime_ns))


@dataclass(frozen=True)
class LocalFile:
    path: Path
    name: str
    """As messages and reports show it: never an absolute path, a password or a URL's query."""
    digest: str | Callable[[], str]
    """A large file is hashed when that is first needed, which a first run can leave until a core is free."""
    dataset: int | None = None
    """The VecDyn id. Such a file is Parquet, with lower-case column names and only text in its columns."""
    content: bytes | None = field(default=None, repr=False)
    """Of a small file: the very bytes that were hashed."""
    stamp: Stamp | None = None
    """Of a large one: its stamp from before it was read. VecDyn's files never change, and need neither."""
    saved: date | None = None
    """The day on which it was last written."""

    @cached_property
    def sha256(self) -> str:
        if isinstance(self.digest, str):
            return self.digest
        digest = self.digest()
        self.check_unchanged()
        return digest

    def open(self) -> BinaryIO:
        """A stream that can seek. Readers use this and never the path; see `Fetched.reading`."""
        return self.path.open("rb") if self.content is None else io.BytesIO(self.content)

    def check_unchanged(self) -> None:
        with suppress(OSError):
            if self.stamp is None or self.stamp == Stamp.of(self.path):
                return
        raise RunError(f"{self.name} changed while it was being read. Run again once it has been written.")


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

    @property
    def size(self) -> int:
        """Of the source's files, but for VecDyn's, which are quick to read."""
        return sum(file.stamp.size if file.stamp else len(file.content or b"") for file in self.files)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Raise if what the block read may not be what is hashed. That explains any error of its own, too."""
        try:
            yield
        finally:
            for files in (self.files, *self.covariate_files.values()):
                for file in files:
                    file.check_unchanged()
