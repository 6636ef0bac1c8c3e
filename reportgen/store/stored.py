"""Read a run that was stored earlier, in any format so far.

The folder is data. Only the files that its manifest lists are read, and none through a link.
"""

import json
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import takewhile
from pathlib import Path
from typing import Any

from reportgen.analysis.changes import complete_values
from reportgen.analysis.findings.changes import OTHER_MEANING, Snapshot
from reportgen.config.schema import Config
from reportgen.errors import InputError
from reportgen.report.cards import Card
from reportgen.report.look import Look
from reportgen.series.series import Series
from reportgen.store import inputs
from reportgen.store.inputs import Stored
from reportgen.store.manifest import MANIFEST, Manifest, digest
from reportgen.store.outcome import Files


@dataclass(frozen=True)
class StoredRun:
    path: Path
    manifest: Manifest

    def read_if_intact(self, name: str) -> bytes | None:
        if name not in self.manifest.files and name != inputs.PACK:
            return self._pack.get(name)
        path = self.path.resolve() / name
        if name not in self.manifest.files or path.resolve() != path or not path.is_file():
            return None
        content = path.read_bytes()
        return content if digest(content) == self.manifest.files[name] else None

    def read(self, name: str) -> bytes:
        content = self.read_if_intact(name)
        if content is None:
            raise InputError(
                f"{self.path / name} is missing, is a link, or was changed after the run: it does not have "
                "the hash in the manifest. The run cannot be rebuilt from it."
            )
        return content

    def files_in(self, folder: str) -> Files:
        """Those that are intact."""
        found = {name.removeprefix(folder): self.read_if_intact(name) for name in self._names_in(folder)}
        return {name: content for name, content in found.items() if content is not None}

    @cached_property
    def config(self) -> Config:
        return self._load(inputs.CONFIG, Config.model_validate)

    @cached_property
    def look(self) -> Look:
        assets = {name.removeprefix(inputs.ASSETS): self.read(name) for name in self._names_in(inputs.ASSETS)}
        return Look(self.config.title, self.config.report, assets)

    def series(self, folder: str) -> Series:
        return self._load(folder + inputs.SERIES, lambda data: inputs.load(Series, _with_measure(data)))

    def card(self, folder: str) -> Card:
        return self._load(folder + inputs.CARD, partial(inputs.load, Card))

    def said(self, folder: str) -> Snapshot:
        def verdicts(results: Any) -> tuple[str, str, str | None]:
            status = results["latest"]["status"] if results["latest"] else "cannot tell"
            return status, results["trend"]["verdict"], results["trend"].get("course")

        name = folder + (inputs.CARD if folder + inputs.CARD in self._pack else "results.json")
        said, values = self._load(name, verdicts), complete_values(self.series(folder))
        return Snapshot(values, next(reversed(values), None), *said)

    def earlier(self, folder: str) -> Snapshot | None:
        """The report that this one was compared with, if any."""
        name = folder + inputs.EARLIER
        return self._load(name, self._snapshot) if name in self.manifest.files or name in self._pack else None

    def _snapshot(self, data: dict[str, Any]) -> Snapshot:
        """Format 1 kept even values of another meaning, which it told apart by a digest."""
        if "definition" in data and data["definition"] != self._format_1_definition:
            return OTHER_MEANING
        return inputs.load(Snapshot, data)

    @cached_property
    def _format_1_definition(self) -> str | None:
        return json.loads((self.path / MANIFEST).read_bytes()).get("definition")

    def _load(self, name: str, convert: Callable[[Any], Stored]) -> Stored:
        try:
            return convert(json.loads(self.read(name)))
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{self.path / name} is not in reportgen's format: {error}") from None

    def _names_in(self, folder: str) -> list[str]:
        onwards = self._names[bisect_left(self._names, folder) :]
        return list(takewhile(lambda name: name.startswith(folder), onwards))

    @cached_property
    def _names(self) -> list[str]:
        """Sorted, so that the files of a folder stand together."""
        return sorted([*self.manifest.files, *self._pack])

    @cached_property
    def _pack(self) -> Files:
        return inputs.unpacked(self.read_if_intact(inputs.PACK) or b"")


def _with_measure(series: dict[str, Any]) -> dict[str, Any]:
    """Format 1 kept what a value is in `about`."""
    if "measure" in series:
        return series
    about = series["about"]
    kind = "amount" if about["additive"] or about["per"] else "level"
    return series | {"measure": {"kind": kind, **{key: about[key] for key in ("unit", "aggregate", "per")}}}
