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
from reportgen.config.schema import Config
from reportgen.report.cards import Card, Seat, make_card
from reportgen.report.look import Look
from reportgen.report.subject import Subject
from reportgen.series.series import Series
from reportgen.store.manifest import Entry
from reportgen.store.outcome import Files

Stored = TypeVar("Stored")
SERIES, EARLIER, CARD = "inputs/series.json", "inputs/earlier.json", "inputs/card.json"
CONFIG, ASSETS = "inputs/config.json", "inputs/files/"
OF_A_SERIES, PACK = (SERIES, EARLIER, CARD), "inputs/packed.txt"
BRIEF_SHARE = 0.04
"""The work of a series without a report of its own, beside that of one with."""
_adapter = cache(TypeAdapter)


@dataclass(frozen=True)
class Recipe:
    series: Series
    analysis: AnalysisConfig
    look: Look | None = None
    """None for the findings alone."""
    seat: Seat | None = None
    """Its place in a bulletin."""
    stale: Stale | None = None
    earlier: Snapshot | None = None
    """The report to compare with."""

    @classmethod
    def of(
        cls, entry: Entry, series: Series, analysis: AnalysisConfig, look: Look, earlier: Snapshot | None
    ) -> "Recipe":
        seat = Seat(entry.measure, entry.rung, "" if entry.packed else entry.folder) if entry.folder else None
        if entry.rung != "group" and series.measure.additive:  # A limit for one place is none for their sum.
            analysis = analysis.model_copy(update={"threshold": None})
        if entry.rung != "group":  # The models may name covariates, which only the groups have.
            analysis = analysis.model_copy(update={"covariate_lags": {}, "models": {}, "forecast_model": None})
        if entry.measure and look.title:
            look = replace(look, title=f"{look.title}: {series.about.label}")
        return cls(series, analysis, None if entry.packed else look, seat, entry.stale, earlier)

    @property
    def brief(self) -> bool:
        """Whether a bulletin's line is all that is wanted of it."""
        return bool(self.seat and not (self.look or self.seat.leads))

    def subject(self, findings: Findings) -> Subject:
        """The findings with what only a run knows: whether the data has stopped, and what is new."""
        if self.stale:
            findings = replace(findings, forecast=Skipped("stale"))
        changes = find_changes(self.earlier, self.series) if self.earlier else None
        return Subject(self.series, findings, changes, self.stale, self.seat.folder if self.seat else "")

    def product(self, subject: Subject, files: Files) -> "Product":
        """A report's files, if it has any, with the inputs to keep beside them."""
        card = make_card(self.seat, subject, self.earlier) if self.seat else None
        kept = {SERIES: _keep_used(self.series, subject.findings, bool(card)), EARLIER: self.earlier, CARD: card}
        stored = {name: dump(value) for name, value in kept.items() if (files or card) and value is not None}
        return Product(subject.findings, files | stored, card)


@dataclass(frozen=True)
class Product:
    findings: Findings
    files: Files
    card: Card | None
    """What the bulletin shows of it."""


@dataclass(frozen=True)
class Edition:
    """What a bulletin is made from."""

    members: list[tuple[Series, Card]]
    failed: list[dict[str, Any]]
    config: Config
    look: Look


def packed(files: Files) -> Files:
    """Many small inputs as one file, with a line for each: its name, a tab, and its JSON."""
    lines = [name.encode() + b"\t" + content for name, content in sorted(files.items())]
    return {PACK: b"".join(lines)} if lines else {}


def unpacked(content: bytes) -> Files:
    lines = (line.partition(b"\t") for line in content.split(b"\n") if line)
    return {name.decode(errors="replace"): value + b"\n" for name, _, value in lines}


def dump(value: Any) -> bytes:
    return to_json(value, inf_nan_mode="null", fallback=lambda array: array.tolist()) + b"\n"


def load(kind: type[Stored], data: Any) -> Stored:
    return _adapter(kind).validate_python(data)  # type: ignore[arg-type]


def _keep_used(series: Series, findings: Findings, in_bulletin: bool) -> Series:
    """Without the sites' and species' values that the report did not use, since output folders get shared.

    Those of trap data are all used, and stay in its `fieldwork`.
    """
    latest = findings.latest
    if latest is None:
        return replace(series, breakdowns=())
    used = [latest.position, *(latest.usual.positions if isinstance(latest.usual, Usual) else ())]
    kept = []
    for parts in series.breakdowns:
        shown = {driver.name for driver in latest.drivers.get(parts.kind, ())}
        if in_bulletin and parts.kind == "species":
            shown |= {parts.names[part] for part in parts.part[parts.period == latest.position]}
        elif not shown:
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
