"""Downloaded datasets on disk.

A dataset is a Parquet file named after its content and a small JSON entry that points to it. The file is written
first and each appears in one rename, so a killed run leaves the earlier pair, and a refresh never changes a file
under a run that is reading it.
"""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from pydantic import TypeAdapter

from reportgen.locks import locked
from reportgen.sources.fetched import Credit
from reportgen.sources.http import remove_abandoned, replacing

FORMAT = 1


@dataclass(frozen=True)
class CachedDataset:
    id: int
    sha256: str
    downloaded: float
    """Seconds since 1970."""
    listing: str
    """What the catalogue said of the dataset's size at the time."""
    credit: Credit


@dataclass(frozen=True)
class Matches:
    """The last search that was downloaded in full."""

    ids: tuple[int, ...]
    empty: tuple[Credit, ...]
    """The matches that had no rows."""


_entries, _matches = TypeAdapter(CachedDataset), TypeAdapter(Matches)


@dataclass(frozen=True)
class Cache:
    folder: Path

    def path(self, dataset: int, sha256: str) -> Path:
        return self.folder / f"{dataset}-{sha256[:16]}.parquet"

    def entry(self, dataset: int) -> CachedDataset | None:
        """None if the dataset is absent or damaged."""
        with suppress(FileNotFoundError, ValueError):
            entry = _entries.validate_json(self._json(str(dataset)).read_bytes())
            return entry if _sha256(self.path(dataset, entry.sha256)) == entry.sha256 else None
        return None

    def add_rows(self, dataset: int, write: Callable[[Path], None]) -> str:
        """Store the file that `write` makes, and return its hash. Call it only inside `downloading`."""
        draft = self.folder / "rows.part"
        try:
            write(draft)
            sha256 = _sha256(draft)
            draft.replace(self.path(dataset, sha256))
        finally:
            draft.unlink(missing_ok=True)
        return sha256

    def save(self, entry: CachedDataset) -> None:
        earlier = self.entry(entry.id)
        self._write(str(entry.id), entry)
        if earlier and earlier.sha256 != entry.sha256:
            # From here on, the file's time says when it was superseded.
            os.utime(self.path(earlier.id, earlier.sha256), (entry.downloaded, entry.downloaded))
        remove_abandoned(set(self.folder.glob(f"{entry.id}-*.parquet")) - {self.path(entry.id, entry.sha256)})

    def matches(self, words: str) -> Matches | None:
        with suppress(FileNotFoundError, ValueError):
            return _matches.validate_json(self._json(_search_name(words)).read_bytes())
        return None

    def save_matches(self, words: str, matches: Matches) -> None:
        self._write(_search_name(words), matches)

    def downloading(self) -> AbstractContextManager[None]:
        """One run downloads at a time, which spares the server and lets the next run use the result."""
        return locked(self.folder / "download.lock", "downloading from VecDyn")

    def _json(self, name: str) -> Path:
        return self.folder / f"{name}.v{FORMAT}.json"

    def _write(self, name: str, record: CachedDataset | Matches) -> None:
        with replacing(self._json(name)) as draft:
            draft.write_text(json.dumps(asdict(record), indent=1))


def _search_name(words: str) -> str:
    return "search-" + hashlib.sha256(ascii(words.casefold().split()).encode()).hexdigest()[:16]


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
