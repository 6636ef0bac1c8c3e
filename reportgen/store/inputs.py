"""What one report is made from and what comes of it, and the part of both that a run keeps.

That part is plain JSON, with nothing that could run as code. A new field of a stored class needs only a default.
"""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any, TypeVar

import numpy as np
from pydantic import TypeAdapter
from pydantic_core import to_json

from reportgen.analysis.changes import find_changes
from reportgen.analysis.findings.changes import Snapshot
from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.findings.latest import Usual
from reportgen.analysis.findings.stale import Stale
from reportgen.analysis.findings.whole import Findings
from reportgen.config.analysis import AnalysisConfig
from reportgen.report.cards import Card, make_card
from reportgen.report.look import Look
from reportgen.report.subject import Subject
from reportgen.series.series import Series
from reportgen.store.outcome import Files

Stored = TypeVar("Stored")
SERIES, EARLIER, CARD = "inputs/series.json", "inputs/earlier.json", "inputs/card.json"
CONFIG, ASSETS = "inputs/config.json", "inputs/files/"
_adapter = cache(TypeAdapter)


@dataclass(frozen=True)
class Recipe:
    series: Series
    analysis: AnalysisConfig
    look: Look | None = None
    """None for the findings alone."""
    folder: str = ""
    """For a group, `groups/SLUG/`."""
    stale: Stale | None = None
    earlier: Snapshot | None = None
    """The report to compare with."""

    def subject(self, findings: Findings) -> Subject:
        """The findings with what only a run knows: whether the data has stopped, and what is new."""
        if self.stale:
            findings = replace(findings, forecast=Skipped("stale"))
        changes = find_changes(self.earlier, self.series) if self.earlier else None
        return Subject(self.series, findings, changes, self.stale, self.folder)

    def product(self, subject: Subject, files: Files) -> "Product":
        """A report's files, if it has any, with the inputs to keep beside them."""
        card = make_card(self.folder, subject) if self.folder else None
        kept = {SERIES: _keep_used(self.series, subject.findings), EARLIER: self.earlier, CARD: card}
        stored = {name: dump(value) for name, value in kept.items() if files and value is not None}
        return Product(subject.findings, files | stored, card)


@dataclass(frozen=True)
class Product:
    findings: Findings
    files: Files
    card: Card | None
    """What the overview shows of a group."""


def dump(value: Any) -> bytes:
    return to_json(value, inf_nan_mode="null", fallback=lambda array: array.tolist()) + b"\n"


def load(kind: type[Stored], data: Any) -> Stored:
    return _adapter(kind).validate_python(data)  # type: ignore[arg-type]


def _keep_used(series: Series, findings: Findings) -> Series:
    """Without the sites' and species' values that the report did not use, since output folders get shared."""
    latest = findings.latest
    if latest is None:
        return replace(series, breakdowns=())
    used = [latest.position, *(latest.usual.positions if isinstance(latest.usual, Usual) else ())]
    kept = []
    for parts in series.breakdowns:
        shown = {driver.name for driver in latest.drivers.get(parts.kind, ())}
        if not shown:
            continue
        # The other parts were ranked against those shown, so their values are needed, but not their names.
        rows = np.isin(parts.period, used)
        kept.append(
            replace(
                parts,
                names=tuple(name if name in shown else "" for name in parts.names),
                period=parts.period[rows],
                part=parts.part[rows],
                total=parts.total[rows],
                effort=None if parts.effort is None else parts.effort[rows],
                low=None,
                high=None,
            )
        )
    return replace(series, breakdowns=tuple(kept))
