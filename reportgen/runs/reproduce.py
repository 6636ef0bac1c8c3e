"""Rebuild a past run from what it stored, and say what differs.

The folder is data. Only the files that its manifest lists are read, none through a link, and its templates run
in the sandbox.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from reportgen.config.schema import Config
from reportgen.errors import InputError
from reportgen.report.assets import Assets
from reportgen.runs import inputs
from reportgen.runs.manifest import MANIFEST, Entry, Manifest, digest, read_manifest, versions
from reportgen.runs.overview import overview_task
from reportgen.runs.produce import Order, produce
from reportgen.runs.workers import Task, Workers


@dataclass(frozen=True)
class Comparison:
    files: int
    differing: tuple[str, ...]
    """Rebuilt files that are not as the manifest has them."""
    altered: tuple[str, ...]
    """Outputs in the folder that are missing, or were changed after the run."""
    numbers: tuple[str, ...]
    versions: tuple[str, ...]

    @property
    def identical(self) -> bool:
        return not (self.differing or self.altered)


def reproduce_run(folder: Path, jobs: int) -> Comparison:
    manifest = None if (folder / MANIFEST).is_symlink() else read_manifest(folder)
    if manifest is None or not manifest.reports:
        raise InputError(f"{folder} has no readable {MANIFEST}. Give a report's folder, or one under its runs/.")
    with Workers() as workers:
        if min(jobs, len(manifest.reports)) > 1:
            workers.start(jobs, bool)
        return _compare(folder, manifest, workers)


def _compare(folder: Path, manifest: Manifest, workers: Workers) -> Comparison:
    run = StoredRun(folder, manifest)
    rebuilt: dict[str, str] = {}
    numbers: list[str] = []
    for prefix, result in workers.map(run.tasks()):
        if isinstance(result, Exception):
            raise result
        rebuilt |= {prefix + name: digest(content) for name, content in result.items() if "/" not in name}
        if stored := run.read_if_intact(prefix + "results.json"):
            numbers += _differences(json.loads(stored), json.loads(result["results.json"]), prefix)
    return Comparison(
        files=len(rebuilt),
        differing=tuple(sorted(name for name in rebuilt if rebuilt[name] != manifest.files.get(name))),
        altered=tuple(name for name in manifest.files if run.read_if_intact(name) is None),
        numbers=tuple(sorted(numbers)),
        versions=tuple(_differences(manifest.versions, versions(), "")),
    )


@dataclass(frozen=True)
class StoredRun:
    folder: Path
    manifest: Manifest

    def read_if_intact(self, name: str) -> bytes | None:
        path = self.folder.resolve() / name
        if name not in self.manifest.files or path.resolve() != path or not path.is_file():
            return None
        content = path.read_bytes()
        return content if digest(content) == self.manifest.files[name] else None

    def read(self, name: str) -> bytes:
        content = self.read_if_intact(name)
        if content is None:
            raise InputError(
                f"{self.folder / name} is missing, is a link, or was changed after the run: it does not have "
                "the hash in the manifest. The run cannot be rebuilt from it."
            )
        return content

    def tasks(self) -> Iterator[tuple[str, Task]]:
        names = [name for name in self.manifest.files if name.startswith(inputs.ASSETS)]
        assets = {name.removeprefix(inputs.ASSETS): self.read(name) for name in names}
        entries = self.manifest.reports
        try:
            config = Config.model_validate_json(self.read(inputs.CONFIG))
            for entry in entries:
                if not entry.error:
                    yield entry.folder, self._task(entry, config, assets)
            if config.series.by:
                yield "", overview_task(entries, self.read, config, assets)
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"The inputs stored in {self.folder} are not in reportgen's format: {error}"
            ) from None

    def _task(self, entry: Entry, config: Config, assets: Assets) -> Task:
        name = entry.folder + inputs.EARLIER
        earlier = inputs.load_snapshot(self.read(name) if name in self.manifest.files else None)
        series = inputs.load_series(self.read(entry.folder + inputs.SERIES))
        return partial(
            produce, Order(series, config, assets, self.manifest.definition, (earlier,) if earlier else ())
        )


def _differences(stored: Any, rebuilt: Any, path: str) -> Iterator[str]:
    if isinstance(stored, list) and isinstance(rebuilt, list):
        stored, rebuilt = dict(enumerate(stored)), dict(enumerate(rebuilt))
    if isinstance(stored, dict) and isinstance(rebuilt, dict):
        for key in stored | rebuilt:
            yield from _differences(stored.get(key), rebuilt.get(key), f"{path}{key}.")
    elif stored != rebuilt:
        yield f"{path.rstrip('.')}: {stored!r:.60} then, {rebuilt!r:.60} now"
