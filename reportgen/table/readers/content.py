"""A file's bytes, unpacked as they are read."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from reportgen.errors import InputError
from reportgen.sources import limits
from reportgen.sources.fetched import LocalFile


class _Gunzipped(gzip.GzipFile):
    def __init__(self, stream: Any, name: str) -> None:
        super().__init__(fileobj=stream, mode="rb")
        self._label = f"{name}, unpacked,"

    def read(self, size: int | None = -1) -> bytes:
        limits.check_size(self._label, self.tell(), limits.MAX_BYTES)
        return super().read(-1 if size is None else size)


@dataclass(frozen=True)
class Content:
    file: LocalFile
    member: str | None = None
    """Of a zip archive."""
    gzipped: bool = False

    @contextmanager
    def open(self) -> Iterator[Any]:
        name = self.file.name
        try:
            with ExitStack() as stack:
                stream: Any = stack.enter_context(self.file.open())
                if self.member is not None:
                    archive = stack.enter_context(zipfile.ZipFile(stream))
                    entry = archive.getinfo(self.member)
                    if entry.flag_bits & 1:
                        raise InputError(f"{name} is protected by a password. Unpack it first.")
                    limits.check_size(f"{name}, unpacked,", entry.file_size, limits.MAX_BYTES)
                    stream = stack.enter_context(archive.open(entry))
                yield _Gunzipped(stream, name) if self.gzipped else stream
        except (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error):
            kind = "gzip file" if self.gzipped else "zip archive or workbook"
            raise InputError(f"{name} is a damaged or cut {kind}. Export it again.") from None
        except NotImplementedError:
            raise InputError(f"{name} is compressed in a way that cannot be read. Unpack it first.") from None

    def start(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def whole(self, limit: int) -> bytes:
        """For the formats that cannot be streamed."""
        data = self.start(limit + 1)
        limits.check_size(self.file.name, len(data), limit)
        return data
