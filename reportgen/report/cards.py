"""What a bulletin keeps of a series' findings. Runs store it, so that an unchanged one is not analysed again."""

from dataclasses import dataclass, fields, replace
from typing import Literal

from reportgen.analysis.findings.changes import Changes, Snapshot
from reportgen.analysis.findings.groups import Standing
from reportgen.analysis.findings.latest import Band, Latest, Usual
from reportgen.analysis.findings.stale import Stale
from reportgen.analysis.findings.trend import Trend
from reportgen.report.results import Results, build_results, plain
from reportgen.report.subject import Subject

Rung = Literal["total", "subtotal", "group"]
NEAR = 92
"""The usual band is kept for so many periods on each side of the latest."""
TURNED_BACK = {"rose": "rose, then fell back", "fell": "fell, then rose again"}


@dataclass(frozen=True)
class Seat:
    """A series' place in a bulletin."""

    measure: str = ""
    rung: Rung = "group"
    folder: str = ""
    """Of its own report, if it has one."""

    @property
    def leads(self) -> bool:
        """Whether it is the bulletin's only total, whose results are then the bulletin's too."""
        return self.rung == "total" and not self.measure


@dataclass(frozen=True)
class Card:
    seat: Seat
    latest: Latest | None
    trend: Trend
    shape: str | None = None
    """The course, where it says more than the verdict on a steady trend."""
    stale: Stale | None = None
    changes: Changes | None = None
    reached_before: bool = False
    """Whether the last bulletin's value was at the threshold."""
    results: Results | None = None

    @property
    def usual(self) -> Usual | None:
        return self.latest.usual if self.latest and isinstance(self.latest.usual, Usual) else None

    @property
    def status(self) -> str:
        return self.latest.status if self.latest else "cannot tell"

    @property
    def reached(self) -> bool:
        return bool(self.latest and self.latest.threshold and self.latest.threshold.reached)

    @property
    def standing(self) -> Standing:
        date, value = (self.latest.date, self.latest.value) if self.latest else (None, 0)
        return Standing(date, self.status, value, self.usual, self.trend.verdict, self.trend.p_value)

    def without_news(self) -> "Card":
        """As if compared with itself."""
        changes = Changes(True, self.standing.date, self.status, self.trend.verdict)
        results = self.results and self.results | plain({"changes": changes})
        return replace(self, changes=changes, reached_before=self.reached, results=results)


def make_card(seat: Seat, subject: Subject, earlier: Snapshot | None = None) -> Card:
    """Without the long arrays, as there may be thousands of cards."""
    latest, trend = subject.findings.latest, subject.findings.trend
    before = earlier.values.get(earlier.latest or "") if earlier else None
    return Card(
        seat,
        latest and replace(latest, band=latest.band and _near(latest.band, latest.position), drivers={}, day=None),
        replace(trend, line=None, settling=None, step=None, path=None),
        _shape(trend),
        subject.stale,
        subject.changes,
        bool(latest and latest.threshold and before is not None and before >= latest.threshold.value),
        build_results(subject) if seat.leads else None,
    )


def _shape(trend: Trend) -> str | None:
    """What rose over the record but has lately fallen back must not be called rising."""
    against = {"rose": "falling", "fell": "rising"}.get(trend.course)
    rebounded = trend.path and trend.path.rebound and not trend.step
    if against and (rebounded or (trend.recent and trend.recent.verdict == against)):
        return TURNED_BACK[trend.course]
    return trend.course if trend.beyond_its_rate else None


def _near(band: Band, position: int) -> Band:
    kept = abs(band.positions - position) <= NEAR
    return Band(*(getattr(band, field.name)[kept] for field in fields(band)))
