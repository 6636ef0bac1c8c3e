"""One report's output folder: its runs, and the copy of the latest at its top.

A run is built in a scratch folder and appears under `runs/` in one rename. The latest files are then replaced
one by one, the manifest last, so an interrupted update can be seen and finished. One that fails is undone.
"""

import logging
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path

from reportgen.config.load import Job
from reportgen.errors import InputError, RunError
from reportgen.locks import locked
from reportgen.store.attention import find_attention, passed_limit
from reportgen.store.manifest import MANIFEST, Manifest, digest, read_manifest
from reportgen.store.outcome import Outcome
from reportgen.store.ownership import check_owner, record_owner

log = logging.getLogger("reportgen")
RUN_NAME = re.compile(r"(\d{4,})-\d{8}T\d{6}Z")


@contextmanager
def disk_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        problem = error.strerror or error
        raise RunError(f"Cannot write to {folder}: {problem}. The last good report is untouched.") from None


class OutputFolder:
    def __init__(self, path: Path, job: Job) -> None:
        check_owner(job, path)
        self.path, self.job = path, job
        self.latest: Manifest | None = None
        """Set while the folder is open."""
        self.whole = False
        """Whether each file of `latest` is there and as it was written."""
        self._runs = path / "runs"
        self._scratch = path / ".reportgen-scratch"
        self._staged: dict[str, str] = {}
        self._changed = False
        self._restored: tuple[str, ...] = ()

    @contextmanager
    def open(self) -> Iterator[None]:
        """Hold the folder's lock, and first finish what a crash left undone."""
        with ExitStack() as held:
            with disk_errors(self.path):
                held.enter_context(locked(self.path / ".lock", f"writing to {self.path}"))
            held.callback(shutil.rmtree, self._scratch, ignore_errors=True)
            check_owner(self.job, self.path)
            self._recover()
            yield

    def holds(self, fingerprint: str) -> bool:
        """Whether the latest run was made from just this, is whole, and has not turned stale since."""
        if not (self.latest and self.whole and self.latest.fingerprint == fingerprint) or self.latest.failed:
            return False
        limits = {name: own.source.stale_after for name, own in self.job.config.each_measure().items()}
        return all(one.overdue == passed_limit(one.ends, limits.get(one.measure)) for one in self.latest.reports)

    def outcome(self) -> Outcome:
        assert self.latest
        paths = {name: self.path / name for name in (*self.latest.files, MANIFEST) if "/" not in name}
        return Outcome(self.path, paths, self._changed, find_attention(self.latest), self._restored)

    def stage(self, name: str, content: bytes) -> None:
        self._staged[name] = digest(content)
        with disk_errors(self.path):
            if not self._link_to_last(name):
                write_durably(self._scratch / "run" / name, content)

    def _link_to_last(self, name: str) -> bool:
        """A group's file that is as in the last run takes no more room, where the disk has hard links."""
        if not (self.latest and name.startswith("groups/") and self.latest.files.get(name) == self._staged[name]):
            return False
        old, new = self._runs / self.latest.run / name, self._scratch / "run" / name
        with suppress(OSError):
            if old.resolve() == self.path.resolve() / old.relative_to(self.path) and read_checked(
                old, self._staged[name]
            ):
                new.parent.mkdir(parents=True, exist_ok=True)
                new.hardlink_to(old)
                return True
        return False

    @property
    def staged(self) -> dict[str, str]:
        return dict(sorted(self._staged.items()))

    def next_run(self, now: datetime) -> str:
        names = [*(run.name for run in run_folders(self.path)), self.latest.run if self.latest else ""]
        return f"{max(map(_number, names)) + 1:04}-{now:%Y%m%dT%H%M%SZ}"

    def publish(self, manifest: Manifest) -> None:
        ours = {*self.latest.files, MANIFEST} if self.latest else set()
        for name in [*manifest.files, MANIFEST]:
            if name not in ours and (self.path / name).exists():
                raise InputError(
                    f"{self.path / name} exists, and reportgen did not write it. "
                    "Move it, or choose another `name` or --out."
                )
        with disk_errors(self.path):
            write_durably(self._scratch / "run" / MANIFEST, manifest.dump())
            self._runs.mkdir(exist_ok=True)
            (self._scratch / "run").rename(self._runs / manifest.run)
        try:
            self._show(manifest)
        except OSError as error:
            raise self._cannot_show(error, None if self._withdraw(manifest) else manifest) from None
        self._changed = True
        try:
            record_owner(self.job, self.path)
            if keep := self.job.config.report.keep_runs:
                self._prune(keep)
        except OSError as error:
            log.warning("The report is published, but %s could not be tidied: %s.", self.path, error.strerror)

    def _withdraw(self, manifest: Manifest) -> bool:
        """Undo a run that could be shown only in part, and say whether that worked."""
        old = self.latest.files if self.latest else {}
        differing = [name for name in old.keys() & manifest.files.keys() if old[name] != manifest.files[name]]
        with suppress(OSError):
            shutil.rmtree(self._scratch)
            self._scratch.mkdir()
            if self.latest:
                self._show(self.latest)
            if all(read_checked(self.path / name, manifest.files[name]) is None for name in differing):
                _remove(self.path, manifest.files.keys() - old.keys(), manifest.files)
                (self._runs / manifest.run).rename(self._scratch / "withdrawn")
                return True
        return False

    def _cannot_show(self, error: OSError, unfinished: Manifest | None) -> RunError:
        place = error.filename2 or error.filename or self.path
        state = "The last good report is untouched."
        if unfinished:
            whole = self._runs / unfinished.run
            state = f"Until a run succeeds, {self.path} may mix two reports; the newest is whole in {whole}."
        return RunError(f"Cannot write {place}: {error.strerror}. If a program has it open, close it. {state}")

    def _prune(self, keep: int) -> None:
        for run in run_folders(self.path)[:-keep]:
            if manifest := read_manifest(run):
                _remove(run, manifest.files, manifest.files)
                (run / MANIFEST).unlink()
            with suppress(OSError):
                run.rmdir()

    def _recover(self) -> None:
        shutil.rmtree(self._scratch, ignore_errors=True)
        self.latest = read_manifest(self.path)
        manifests = ((run.name, read_manifest(run)) for run in reversed(run_folders(self.path)))
        newest = next((manifest for name, manifest in manifests if manifest and manifest.run == name), self.latest)
        if newest is None:
            return
        if self.latest and _number(self.latest.run) >= _number(newest.run):
            newest = self.latest
        unfinished = newest != self.latest
        try:
            copies = self._show(newest)
        except OSError as error:
            raise self._cannot_show(error, newest) from None
        self._changed |= unfinished
        self._restored += () if unfinished else tuple(copies)

    def _show(self, manifest: Manifest) -> list[str]:
        """Make the top of the folder a copy of this run, and give the names of the files that this replaced.

        Copies come first, so a full disk changes nothing.
        """
        self.whole, copies = True, []
        for name, expected in manifest.files.items():
            if read_checked(self.path / name, expected) is None:
                content = read_checked(self._runs / manifest.run / name, expected)
                self.whole &= content is not None
                if content is not None:
                    copies.append(name)
                    write_durably(self._scratch / "latest" / name, content)
        if manifest != self.latest:
            write_durably(self._scratch / "latest" / MANIFEST, (self._runs / manifest.run / MANIFEST).read_bytes())
        for name in copies:
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self._scratch / "latest" / name).replace(self.path / name)
        if manifest != self.latest:
            if self.latest:
                _remove(self.path, self.latest.files.keys() - manifest.files.keys(), self.latest.files)
            (self._scratch / "latest" / MANIFEST).replace(self.path / MANIFEST)
        self.latest = manifest
        return copies


def run_folders(folder: Path) -> list[Path]:
    runs = [run for run in (folder / "runs").glob("*") if RUN_NAME.fullmatch(run.name)]
    return sorted(runs, key=lambda run: _number(run.name))


def _number(run: str) -> int:
    match = RUN_NAME.fullmatch(run)
    return int(match[1]) if match else 0


def read_checked(path: Path, expected: str | None) -> bytes | None:
    with suppress(FileNotFoundError):
        content = path.read_bytes()
        return content if digest(content) == expected else None
    return None


def write_durably(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        # Without this, a power cut after the rename can leave an empty file under the final name.
        os.fsync(file.fileno())


def _remove(folder: Path, names: Iterable[str], written: dict[str, str]) -> None:
    """Delete the files that are still as reportgen wrote them, and the folders that this empties."""
    for name in names:
        if read_checked(folder / name, written[name]) is not None:
            (folder / name).unlink()
        for parent in Path(name).parents[:-1]:
            with suppress(OSError):
                (folder / parent).rmdir()
