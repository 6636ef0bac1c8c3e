"""What the overview keeps of each group's report, and the overview's own `results.json`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from reportgen.analysis.findings.groups import Rank, Standing
from reportgen.analysis.findings.latest import Latest, Usual
from reportgen.analysis.findings.stale import Stale
from reportgen.analysis.findings.trend import Trend
from reportgen.arrays import Floats
from reportgen.calendars import Calendar
from reportgen.report.numbers import Quantity
from reportgen.report.results import FORMAT, Results, plain
from reportgen.report.subject import Subject
from reportgen.series.record import About

SPARKLINE_PERIODS = 160


@dataclass(frozen=True)
class Card:
    folder: str
    about: About
    calendar: Calendar
    units: Quantity
    observed: int
    zeros: int
    recent: Floats
    latest: Latest | None
    trend: Trend
    stale: Stale | None
    rank: Rank = Rank(0, True, "", None)  # noqa: RUF009
    """Among the others, once `ranked`."""
    shape: str | None = None
    """The course, where it says more than the verdict on a steady trend. The overview then gives it instead."""

    @property
    def usual(self) -> Usual | None:
        return self.latest.usual if self.latest and isinstance(self.latest.usual, Usual) else None

    @property
    def standing(self) -> Standing:
        latest, score = self.latest, self.usual.score if self.usual else 0
        date, status = (latest.date, latest.status) if latest else (None, "cannot tell")
        return Standing(date, status, score, self.trend.verdict, self.trend.p_value)

    @property
    def reached(self) -> bool:
        return bool(self.latest and self.latest.threshold and self.latest.threshold.reached)

    @property
    def needs_action(self) -> bool:
        """A group that stopped long before the others says nothing of the present."""
        return self.reached and (self.rank.current or not self.stale)


@dataclass(frozen=True)
class Overview:
    cards: list[Card]
    failed: Sequence[dict[str, Any]]
    """The `group` and the `error` of each."""
    alpha: float


def make_card(folder: str, subject: Subject) -> Card:
    """Without the long arrays, as there may be thousands of cards."""
    series, findings, counts = subject.series, subject.findings, (subject.extent.observed, subject.extent.zeros)
    about = About(series.about.label, group=series.about.group, origin=replace(series.about.origin, credits=()))
    latest = findings.latest and replace(findings.latest, band=None, drivers={}, day=None)
    trend = replace(findings.trend, line=None, settling=None, step=None, path=None)
    shape = findings.trend.course if findings.trend.beyond_its_rate else None
    recent = series.usable[-SPARKLINE_PERIODS:]
    return Card(
        folder, about, series.calendar, subject.units, *counts, recent, latest, trend, subject.stale, shape=shape
    )


def ranked(cards: Sequence[Card], ranking: Sequence[Rank]) -> list[Card]:
    """Those that reached their threshold first, and otherwise in the order of the ranking."""
    return sorted((replace(cards[one.index], rank=one) for one in ranking), key=lambda card: not card.needs_action)


def overview_results(overview: Overview) -> Results:
    origin, rows = overview.cards[0].about.origin, [_row(card) for card in overview.cards]
    about = {"format": FORMAT, "alpha": overview.alpha, "sparkline_periods": SPARKLINE_PERIODS}
    return plain(about | {"origin": _some(origin, "kind", "names"), "groups": rows, "failed": overview.failed})


def _row(card: Card) -> Results:
    units, latest = card.units, card.latest
    series = {"every": card.calendar.every, "label": units.label, "whole_numbers": units.whole}
    values = {"value": latest and latest.value, "usual": card.usual and card.usual.median}
    trend = _some(card.trend, "course", "p_value", "change", "per", "percent", "may_be_seasonal")
    return {"group": dict(card.about.group), **_some(card, "folder", "stale"), "current": card.rank.current} | {
        "series": series | vars(units.measure) | _some(card, "observed", "zeros"),
        "spread": units.spread,
        "latest": _some(card.standing, "date", "status") | values,
        "threshold": latest and latest.threshold,
        "trend": trend | _some(card.rank, "verdict", "adjusted_p_value") | {"verdict_alone": card.trend.verdict},
    }


def _some(value: object, *names: str) -> Results:
    return {name: getattr(value, name) for name in names}
