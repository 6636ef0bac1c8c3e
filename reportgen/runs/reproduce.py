"""Rebuild a past run from what it stored, and say what differs.

The folder is data. Only the files that its manifest lists are read, none through a link, and its templates run
in the sandbox.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from reportgen.config.schema import Config
from reportgen.errors import InputError
from reportgen.report.assets import Assets
from reportgen.runs import inputs
from reportgen.runs.crew import Crew
from reportgen.runs.manifest import MANIFEST, Manifest, digest, read_manifest, versions
from reportgen.runs.outcome import Files, Options
from reportgen.runs.overview import overview_task
from reportgen.runs.produce import Order
from reportgen.runs.workers import Task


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
    run = StoredRun(folder, manifest)
    with Crew(Options(folder, jobs, own_process=True), 1) as crew:
        crew.hire(run.config)
        return _compare(run, chain(crew.make(run.orders()), crew.map(run.overview())))


def _compare(run: "StoredRun", results: Iterable[tuple[str, Files | Exception]]) -> Comparison:
    manifest = run.manifest
    rebuilt: dict[str, str] = {}
    numbers: list[str] = []
    for prefix, result in results:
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

    @cached_property
    def config(self) -> Config:
        with self._format_errors():
            return Config.model_validate_json(self.read(inputs.CONFIG))

    @cached_property
    def assets(self) -> Assets:
        names = [name for name in self.manifest.files if name.startswith(inputs.ASSETS)]
        return {name.removeprefix(inputs.ASSETS): self.read(name) for name in names}

    def orders(self) -> Iterator[tuple[str, Order]]:
        """A failed group has only the report that it kept from an earlier run, and is not rebuilt."""
        for folder in (entry.folder for entry in self.manifest.reports if not entry.error):
            with self._format_errors():
                series, name = inputs.load_series(self.read(folder + inputs.SERIES)), folder + inputs.EARLIER
                earlier = inputs.load_snapshot(self.read(name) if name in self.manifest.files else None)
            candidates = (earlier,) if earlier else ()
            yield folder, Order(series, self.config, self.assets, self.manifest.definition, candidates)

    def overview(self) -> Iterator[tuple[str, Task]]:
        if self.config.series.by:
            yield "", overview_task(self.manifest.reports, self.read, self.config, self.assets)

    @contextmanager
    def _format_errors(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"The inputs stored in {self.folder} are not in reportgen's format: {error}"
            ) from None


def _differences(stored: Any, rebuilt: Any, path: str) -> Iterator[str]:
    if isinstance(stored, list) and isinstance(rebuilt, list):
        stored, rebuilt = dict(enumerate(stored)), dict(enumerate(rebuilt))
    if isinstance(stored, dict) and isinstance(rebuilt, dict):
        for key in stored | rebuilt:
            yield from _differences(stored.get(key), rebuilt.get(key), f"{path}{key}.")
    elif stored != rebuilt:
        yield f"{path.rstrip('.')}: {stored!r:.60} then, {rebuilt!r:.60} now"
