"""What the overview keeps of each group's report, and the overview's own `results.json`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from reportgen.analysis.findings.groups import Rank, Standing
from reportgen.analysis.findings.latest import Threshold
from reportgen.analysis.findings.stale import Stale
from reportgen.analysis.findings.trend import Trend
from reportgen.arrays import Floats
from reportgen.calendars import Calendar
from reportgen.report.numbers import Quantity
from reportgen.report.results import FORMAT, Results, plain
from reportgen.report.subject import Subject
from reportgen.sources.fetched import Origin

SPARKLINE_PERIODS = 160


@dataclass(frozen=True)
class Card:
    folder: str
    group: dict[str, str]
    origin: Origin
    calendar: Calendar
    units: Quantity
    observed: int
    zeros: int
    recent: Floats
    standing: Standing
    value: float | None
    usual: float | None
    threshold: Threshold | None
    trend: Trend
    stale: Stale | None
    current: bool = True
    verdict: str = ""
    adjusted_p_value: float | None = None
    """These three come from the group's `Rank` among the others."""

    @property
    def needs_action(self) -> bool:
        """A group that stopped long before the others says nothing of the present."""
        return bool(self.threshold and self.threshold.reached and (self.current or not self.stale))


@dataclass(frozen=True)
class Overview:
    cards: Sequence[Card]
    failed: Sequence[dict[str, Any]]
    """The `group` and the `error` of each."""
    alpha: float


def make_card(folder: str, subject: Subject) -> Card:
    series, latest, usual, trend = subject.series, subject.findings.latest, subject.usual, subject.findings.trend
    date, status, value, threshold = (
        (latest.date, latest.status, latest.value, latest.threshold)
        if latest
        else (None, "cannot tell", None, None)
    )
    standing = Standing(date, status, usual.score if usual else 0.0, trend.verdict, trend.p_value)
    return Card(
        *(
            folder,
            dict(series.about.group),
            replace(series.about.origin, credits=()),
            series.calendar,
            subject.units,
        ),
        *(subject.extent.observed, subject.extent.zeros, series.usable[-SPARKLINE_PERIODS:], standing, value),
        *(
            usual.median if usual else None,
            threshold,
            replace(trend, line=None, settling=None, step=None),
            subject.stale,
        ),
    )


def ranked(cards: Sequence[Card], ranking: Sequence[Rank]) -> list[Card]:
    """Those that reached their threshold first, and otherwise in the order of the ranking."""
    placed = [
        replace(
            cards[rank.index], current=rank.current, verdict=rank.verdict, adjusted_p_value=rank.adjusted_p_value
        )
        for rank in ranking
    ]
    return sorted(placed, key=lambda card: not card.needs_action)


def overview_results(overview: Overview) -> Results:
    origin = overview.cards[0].origin
    return plain(
        {
            "format": FORMAT,
            "alpha": overview.alpha,
            "sparkline_periods": SPARKLINE_PERIODS,
            "failed": overview.failed,
        }
        | {"origin": {"kind": origin.kind, "names": origin.names}, "groups": [*map(_row, overview.cards)]}
    )


def _row(card: Card) -> Results:
    units, measure, standing = card.units, card.units.measure, card.standing
    trend = {key: getattr(card.trend, key) for key in ("p_value", "change", "per", "percent", "may_be_seasonal")}
    return {key: getattr(card, key) for key in ("group", "folder", "threshold", "current", "stale")} | {
        "series": {"every": card.calendar.every, "label": units.label, **vars(measure)}
        | {"observed": card.observed, "zeros": card.zeros, "whole_numbers": units.whole},
        "spread": units.spread,
        "latest": {"date": standing.date, "value": card.value, "status": standing.status, "usual": card.usual},
        "trend": trend
        | {"verdict": card.verdict, "verdict_alone": standing.verdict, "adjusted_p_value": card.adjusted_p_value},
    }
