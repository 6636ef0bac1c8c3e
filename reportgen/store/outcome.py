"""What came of a run."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

NEEDS_ATTENTION = 3
Files = dict[str, bytes]
"""Content by path, relative to a report's folder and with forward slashes."""


@dataclass(frozen=True)
class Outcome:
    """A published report."""

    folder: Path
    paths: dict[str, Path]
    """The files at the top of `folder`, by name: `report.html`, `report.pdf`, `results.json` and so on."""
    changed: bool
    """False if the folder showed this very report before."""
    attention: tuple[str, ...]
    """Why the command line would exit with 3: stale data, groups that failed, or a failed delivery."""
    restored: tuple[str, ...] = ()
    """Files that were missing or edited, and have been put back."""
    sent: tuple[str, ...] = ()
    """The recipients that this run sent a message to."""

    @property
    def results(self) -> dict[str, Any]:
        return json.loads(self.paths["results.json"].read_bytes())

    @property
    def exit_code(self) -> int:
        return NEEDS_ATTENTION if self.attention else 0
