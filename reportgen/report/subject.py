"""All that the sections know of one series."""

from dataclasses import dataclass
from functools import cached_property

from reportgen.analysis.findings.changes import Changes
from reportgen.analysis.findings.description import Description
from reportgen.analysis.findings.forecast import Forecast
from reportgen.analysis.findings.latest import Usual
from reportgen.analysis.findings.models import Fit
from reportgen.analysis.findings.stale import Stale
from reportgen.analysis.findings.whole import Findings
from reportgen.report.charts import TimeAxis
from reportgen.report.extent import Extent
from reportgen.report.numbers import Quantity, number
from reportgen.report.periods import Periods
from reportgen.report.wording import Wording, wording_for
from reportgen.series.series import Series


@dataclass(frozen=True)
class Subject:
    series: Series
    findings: Findings
    changes: Changes | None = None
    stale: Stale | None = None
    folder: str = ""
    """For one of a bulletin's reports, `groups/SLUG/`."""
    outlines: bytes | None = None
    """The user's GeoJSON file, for a map."""

    @cached_property
    def extent(self) -> Extent:
        return Extent(self.series)

    @cached_property
    def periods(self) -> Periods:
        return Periods(self.series.calendar, self.series.season_start)

    @cached_property
    def units(self) -> Quantity:
        spread = self.findings.description.summary.sd if self.findings.description else None
        if spread and self.forecast:
            # The limits of a smooth series' forecast must not round to one number.
            spread = min(spread, max(spread / 10, *(2 * (one.hi80 - one.lo80) for one in self.forecast.periods)))
        return Quantity(self.series.about.label, self.series.measure, spread, self.extent.whole_numbers)

    @cached_property
    def catch_units(self) -> Quantity:
        """Of the sites' means, which are per collection where the series is a plain total."""
        work = self.series.fieldwork
        return Quantity(self.series.about.label, work.measure if work else self.series.measure)

    @cached_property
    def say(self) -> Wording:
        """With the values that every sentence may use."""
        findings, say = self.findings, wording_for(self.units, self.periods, self.stale)
        say = say.about(**vars(findings), series=self.series, extent=self.extent, changes=self.changes)
        say = say.about(summary=findings.description and findings.description.summary, usual=self.usual)
        level, scale = f"{number(100 - 100 * findings.alpha)}%", say(f"scale.{findings.scale.name}")
        return say.about(level=level, on_scale=scale)

    @property
    def varied(self) -> Description | None:
        """The description, unless the values never vary, which leaves most sections nothing to say."""
        description = self.findings.description
        return description if description and description.summary.sd else None

    @property
    def flat(self) -> bool:
        return not self.varied and self.extent.observed > 1

    @property
    def evident_cycles(self) -> list[str]:
        return [profile.cycle for profile in (self.varied.profiles if self.varied else ()) if profile.evident]

    @property
    def usual(self) -> Usual | None:
        latest = self.findings.latest
        return latest.usual if latest and isinstance(latest.usual, Usual) else None

    @property
    def forecast(self) -> Forecast | None:
        return self.findings.forecast if isinstance(self.findings.forecast, Forecast) else None

    @property
    def fits(self) -> dict[str, Fit]:
        return {name: fit for name, fit in self.findings.models.models.items() if isinstance(fit, Fit)}

    def time_axis(self, first: int = 0, last: int | None = None) -> TimeAxis:
        """Over these positions, or else the whole record."""
        last = len(self.series) - 1 if last is None else last
        return TimeAxis(self.series.calendar, self.series.first, int(first), int(last))
