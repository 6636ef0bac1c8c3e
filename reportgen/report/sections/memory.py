"""How much each value depends on earlier ones: autocorrelation and stationarity."""

import numpy as np

from reportgen.analysis.findings.common import Test
from reportgen.analysis.findings.description import Memory, Stationarity
from reportgen.report.document import Cluster, Paragraph, Parts
from reportgen.report.numbers import MISSING, p_clause
from reportgen.report.sections.shared import correlogram, scatter, small_chart
from reportgen.report.subject import Subject
from reportgen.report.wording import Wording, joined


def write(subject: Subject, say: Wording) -> Parts:
    if not subject.varied or not isinstance(memory := subject.varied.memory, Memory):
        return
    tests, cycles, values = subject.varied.stationarity, subject.evident_cycles, subject.series.usable
    say, moving = say.about(memory=memory, tests=tests), subject.findings.trend.verdict in ("rising", "falling")
    explained = memory.verdict in ("strong", "some") and (cycles or moving)
    conditions = {f"verdict.{memory.verdict}": 1, "pairs": 1, "from_season" if cycles else "from_trend": explained}
    yield say.paragraph(conditions, "answer")
    charts = [small_chart(say, "lag", say("lag.title"), scatter(values[:-1], values[1:]))]
    title, partial = (
        "unclear" if memory.verdict in ("not detected", "cannot tell") else "strongest",
        [value for value in memory.pacf if value is not None],
    )
    for name, lags in (("acf", memory.acf), ("pacf", partial)):
        if any(value is not None for value in lags):
            charts.append(correlogram(say, name, title, lags, memory.band))
    say, box = say.about(test=say("test.gaps" if has_gaps(subject) else "test.whole")), memory.ljung_box
    joint = say("joint", count=box.lags) if isinstance(box, Test) else say("no_joint")
    stationarity = _stationarity(tests, say) if isinstance(tests, Stationarity) else say("untested")
    stops = say.those({"pacf_stops": has_gaps(subject) and len(partial) < len(memory.pacf) and len(partial)})
    yield Cluster("fold", [Cluster("thirds", charts), Paragraph(joined(joint, stops, stationarity))], say("fold"))


def has_gaps(subject: Subject) -> bool:
    return bool((np.diff(np.flatnonzero(np.isfinite(subject.series.usable))) > 1).any())


def _stationarity(tests: Stationarity, say: Wording) -> str:
    def clipped(test: Test | None) -> str:
        """The table of KPSS runs from 0.01 to 0.1."""
        p = test.p_value if test else None
        return MISSING if p is None else "p ≤ 0.01" if p <= 0.01 else "p ≥ 0.10" if p >= 0.1 else p_clause(p)

    conditions = {"after_season" if tests.after_season else "tests": True, f"stationarity.{tests.verdict}": True}
    return say.those(conditions, about_level=clipped(tests.kpss), about_line=clipped(tests.kpss_trend))
