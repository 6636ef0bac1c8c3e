"""Find or download the files that a config names, and hash them.

This runs before a run decides that nothing has changed, so it imports no heavy library.
"""

import glob
import hashlib
import re
from datetime import UTC, datetime
from pathlib import Path

from reportgen.config.schema import Config
from reportgen.config.source import SourceConfig
from reportgen.errors import InputError, RunError, suggest
from reportgen.sources import limits
from reportgen.sources.fetched import Fetched, LocalFile, Origin

Found = tuple[tuple[LocalFile, ...], Origin]


def fetch(config: Config, folder: Path, *, offline: bool = False, force: bool = False) -> Fetched:
    """Put the source and the covariates' files on this disk. Paths are relative to `folder`."""
    source = config.source
    # Before any download, so that a mistyped path costs nothing.
    others = dict.fromkeys(one.file for one in config.series.covariates.values() if one.file)
    covariate_files = {place: _files_at(place, source, folder, offline)[0] for place in others}
    if source.csv is None:
        from reportgen.sources.vecdyn.datasets import fetch_datasets

        files, origin = fetch_datasets(source, folder, offline=offline, force=force)
    else:
        files, origin = _files_at(source.csv, source, folder, offline)
    return Fetched(files, origin, covariate_files)


def _files_at(place: str, source: SourceConfig, folder: Path, offline: bool) -> Found:
    if re.match(r"https?://", place, re.IGNORECASE):
        return _download(place, folder / source.ca_bundle if source.ca_bundle else None, offline)
    paths = _matches(place, folder)
    # Folders appear in a name only where they tell two files apart.
    depth = 1
    while len({path.parts[-depth:] for path in paths}) < len(paths):
        depth += 1
    files = tuple(_hashed(path, "/".join(path.parts[-depth:])) for path in paths)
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


def _hashed(path: Path, name: str) -> LocalFile:
    # A name that is not valid UTF-8 could not be written to a report.
    name = name.encode(errors="surrogateescape").decode(errors="replace")
    try:
        limits.check_size(name, path.stat().st_size, limits.MAX_BYTES)
        with path.open("rb", buffering=0) as stream:
            return LocalFile(path, name, hashlib.file_digest(stream, "sha256").hexdigest())
    except OSError as error:
        raise RunError(f"Could not read {name}: {error.strerror}.") from None


def _download(url: str, ca_bundle: Path | None, offline: bool) -> Found:
    from reportgen.sources.http import Client, cache_folder, shown

    try:
        name = shown(url)
    except ValueError:
        raise InputError("The source's URL is malformed. Copy it again from the browser.") from None
    target = cache_folder() / "urls" / hashlib.sha256(url.encode()).hexdigest()
    if not offline:
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise RunError(f"Could not create the cache folder {target.parent}: {error.strerror}.") from None
        with Client(ca_bundle) as client:
            client.download(url, target, limits.MAX_BYTES)
    elif not target.is_file():
        raise RunError(f"{name} has not been downloaded yet. Run once without --offline.")
    retrieved = datetime.fromtimestamp(target.stat().st_mtime, UTC).date().isoformat()
    return (_hashed(target, name),), Origin("url", (name,), retrieved=retrieved)
