"""Find or download the files that a config names, and hash them.

This runs before a run decides that nothing has changed, so it imports no heavy library.
"""

import glob
import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, date, datetime
from functools import partial
from pathlib import Path

from reportgen.config.schema import Config
from reportgen.config.source import SourceConfig
from reportgen.config.urls import expanded, is_url, shown
from reportgen.errors import InputError, RunError, suggest
from reportgen.sources import limits
from reportgen.sources.fetched import Fetched, LocalFile, Origin, Stamp

Found = tuple[tuple[LocalFile, ...], Origin]
HELD_BYTES = 32_000_000
"""Files are held in memory up to this size, which those of one pattern share."""


def fetch(
    config: Config, folder: Path, *, offline: bool = False, force: bool = False, trial: ExitStack | None = None
) -> Fetched:
    """Put the source and the covariates' files on this disk. Paths are relative to `folder`."""
    source = config.source

    def files_at(place: str) -> Found:
        return _download(place, source, folder, offline, trial) if is_url(place) else _local(place, folder)

    # Before the source's download, so that a mistyped path costs nothing.
    others = dict.fromkeys(one.file for one in config.series.covariates.values() if one.file)
    covariate_files = {place: files_at(place)[0] for place in others}
    if source.csv is None:
        from reportgen.sources.vecdyn.datasets import fetch_datasets

        files, origin = fetch_datasets(source, folder, offline=offline, force=force)
    else:
        files, origin = files_at(source.csv)
    return Fetched(files, origin, covariate_files)


def _local(place: str, folder: Path) -> Found:
    paths = _matches(place, folder)
    # Folders appear in a name only where they tell two files apart.
    depth = 1
    while len({path.parts[-depth:] for path in paths}) < len(paths):
        depth += 1
    files = tuple(_hashed(path, "/".join(path.parts[-depth:]), HELD_BYTES // len(paths)) for path in paths)
    return files, Origin("file", tuple(file.name for file in files))


def _matches(place: str, folder: Path) -> list[Path]:
    wanted = Path(place).expanduser()
    path = folder / wanted
    if path.is_file():
        return [path]
    if path.is_dir():
        raise InputError(f"{place} is a folder. Name a file, or a pattern such as '{wanted / '*.csv'}'.")
    found = (folder / match for match in glob.iglob(str(wanted), root_dir=folder, recursive=True))  # noqa: PTH207
    # Excel keeps a `~$` lock file beside each open workbook.
    paths = sorted({match for match in found if match.is_file() and not match.name.startswith("~$")})
    if not paths:
        near = suggest(path.name, sorted(other.name for other in path.parent.glob("*")))
        raise InputError(f"No file matches {place} (looked in {path.parent}).{near}")
    if len(paths) > limits.MAX_FILES:
        raise InputError(f"{place} matches more than {limits.MAX_FILES:,} files, the limit. Narrow the pattern.")
    return paths


def _hashed(path: Path, name: str, held: int) -> LocalFile:
    # A name that is not valid UTF-8 could not be written to a report.
    name = name.encode(errors="surrogateescape").decode(errors="replace")
    with _reading(name):
        stamp = Stamp.of(path)
        limits.check_size(name, stamp.size, limits.MAX_BYTES)
        saved = date.fromtimestamp(max(path.stat().st_mtime, 86_400))
        if stamp.size <= held:
            content = path.read_bytes()
            return LocalFile(path, name, hashlib.sha256(content).hexdigest(), content=content, saved=saved)
        path.open("rb").close()  # A file that cannot be opened is reported here, by its name.
    return LocalFile(path, name, partial(_digest, path, name), stamp=stamp, saved=saved)


def _digest(path: Path, name: str) -> str:
    with _reading(name), path.open("rb", buffering=0) as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunError(f"Could not read {name}: {error.strerror}.") from None


def _download(place: str, source: SourceConfig, folder: Path, offline: bool, trial: ExitStack | None) -> Found:
    from reportgen.sources.cache import cache_folder
    from reportgen.sources.http import Client, replacing

    url, name = expanded(place), shown(place)
    target = cache_folder() / "urls" / hashlib.sha256(url.encode(errors="replace")).hexdigest()
    if not offline:
        # The first copy is kept in any case, so that a question about it can be answered offline.
        if trial and target.is_file():
            target = trial.enter_context(replacing(target))
        ca_bundle = folder / Path(source.ca_bundle).expanduser() if source.ca_bundle else None
        Client(ca_bundle, name=name).download(url, target, limits.MAX_BYTES)
    elif not target.is_file():
        raise RunError(f"{name} has not been downloaded yet. Run once without --offline.")
    retrieved = datetime.fromtimestamp(target.stat().st_mtime, UTC).date().isoformat()
    return (_hashed(target, name, HELD_BYTES),), Origin("url", (name,), retrieved=retrieved)
