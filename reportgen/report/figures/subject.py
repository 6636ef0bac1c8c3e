"""What every chart of one report is drawn from."""

from dataclasses import dataclass
from functools import cached_property

from reportgen.analysis.findings.whole import Findings
from reportgen.report.figures.axes import Axis, time_axis
from reportgen.report.figures.canvas import Canvas
from reportgen.report.numbers import Units
from reportgen.report.periods import Periods
from reportgen.series.series import Series


@dataclass(frozen=True)
class Subject:
    series: Series
    findings: Findings
    units: Units
    periods: Periods
    accent: str

    def timeline(self, height: int) -> Canvas:
        """A canvas that spans the whole record."""
        return Canvas(self._whole_span, height)

    @cached_property
    def _whole_span(self) -> Axis:
        return time_axis(self.series, 0, len(self.series) - 1)
