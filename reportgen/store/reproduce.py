"""Set a rebuild beside the run that it repeats."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import starmap
from math import isclose
from pathlib import Path
from typing import Any

from reportgen.config.document import KeyPath
from reportgen.errors import InputError
from reportgen.store.inputs import Edition, Product, Recipe
from reportgen.store.manifest import MANIFEST, digest, read_manifest, versions
from reportgen.store.outcome import Files
from reportgen.store.stored import StoredRun

ABSENT = object()


@dataclass(frozen=True)
class Reproduction:
    files: int
    differing: tuple[str, ...]
    """Rebuilt files that are not as the manifest has them."""
    altered: tuple[str, ...]
    """Outputs in the folder that are missing, or were changed after the run."""
    numbers: tuple[str, ...]
    """Values of `results.json` that differ."""
    roundings: int
    """Further numbers, which differ only beyond their ninth digit."""
    keys: tuple[str, ...]
    """Keys of `results.json` that only one of the two has."""
    versions: tuple[str, ...]
    same_program: bool
    """Whether this very build of reportgen made the run."""

    @property
    def identical(self) -> bool:
        return not (self.differing or self.altered)


class Rebuild:
    def __init__(self, path: Path) -> None:
        manifest = None if (path / MANIFEST).is_symlink() else read_manifest(path)
        if manifest is None or not manifest.reports:
            raise InputError(f"{path} has no readable {MANIFEST}. Give a report's folder, or one under its runs/.")
        self.run = StoredRun(path, manifest)
        # A failed group has only the report that it kept from an earlier run, and is not rebuilt.
        self._entries = [entry for entry in manifest.reports if not entry.error]
        self._series = [self.run.series(entry.folder) for entry in self._entries]
        self._digests: dict[str, str] = {}
        self._numbers: list[str] = []
        self._keys: set[str] = set()
        self._roundings = 0

    def recipes(self) -> Iterator[Recipe]:
        run, configs = self.run, self.run.config.each_measure()
        for entry, series in zip(self._entries, self._series, strict=True):
            if entry.measure not in configs:
                raise InputError(f"{run.path / MANIFEST} names a measure that the run's config does not have.")
            yield Recipe.of(entry, series, configs[entry.measure].analysis, run.look, run.earlier(entry.folder))

    def gather(self, products: Iterable[Product | Exception]) -> Edition:
        members = []
        for entry, series, product in zip(self._entries, self._series, products, strict=True):
            if isinstance(product, Exception):
                raise product
            if not entry.packed:
                self.add(product.files, entry.folder)
            if card := product.card:
                members.append((series, card.without_news() if entry.carried else card))
        return Edition(members, self.run.manifest.failed, self.run.config, self.run.look)

    def add(self, files: Files, folder: str = "") -> None:
        outputs = (name for name in files if not name.startswith("inputs/"))
        self._digests |= {folder + name: digest(files[name]) for name in outputs}
        if stored := self.run.read_if_intact(folder + "results.json"):
            for path, then, now in _differences(json.loads(stored), json.loads(files["results.json"])):
                if ABSENT in (then, now) and isinstance(path[-1], str):
                    key = ".".join(part for part in path if isinstance(part, str))
                    self._keys.add(f"{key}: only {'now' if then is ABSENT else 'then'}")
                elif isinstance(then, float) and isinstance(now, float) and isclose(then, now, rel_tol=1e-9):
                    self._roundings += 1
                else:
                    self._numbers.append(folder + _worded(path, then, now))

    def compare(self) -> Reproduction:
        manifest = self.run.manifest
        return Reproduction(
            files=len(self._digests),
            differing=tuple(
                sorted(name for name, now in self._digests.items() if now != manifest.files.get(name))
            ),
            altered=tuple(name for name in manifest.files if self.run.read_if_intact(name) is None),
            numbers=tuple(sorted(self._numbers)),
            roundings=self._roundings,
            keys=tuple(sorted(self._keys)),
            versions=tuple(starmap(_worded, _differences(manifest.versions, versions()))),
            same_program=manifest.versions.get("build") == versions()["build"],
        )


def _differences(stored: Any, rebuilt: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any, Any]]:
    if isinstance(stored, list) and isinstance(rebuilt, list):
        stored, rebuilt = dict(enumerate(stored)), dict(enumerate(rebuilt))
    if isinstance(stored, dict) and isinstance(rebuilt, dict):
        for key in stored | rebuilt:
            yield from _differences(stored.get(key, ABSENT), rebuilt.get(key, ABSENT), (*path, key))
    elif stored != rebuilt:
        yield path, stored, rebuilt


def _worded(path: KeyPath, *values: Any) -> str:
    then, now = ("nothing" if value is ABSENT else f"{value!r:.60}" for value in values)
    return f"{'.'.join(map(str, path))}: {then} then, {now} now"
