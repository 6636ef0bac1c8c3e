"""What comes next, and how well the method has done on this record."""

import numpy as np

from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.findings.forecast import Backtest, Forecast
from reportgen.analysis.findings.latest import Latest
from reportgen.report.charts import Chart, Panel
from reportgen.report.document import Paragraph, Parts
from reportgen.report.sections.shared import fan, observed
from reportgen.report.subject import Subject
from reportgen.report.wording import Wording, joined


def write(subject: Subject, say: Wording) -> Parts:
    if not subject.varied or not (forecast := subject.forecast):
        return
    series, units, ahead = subject.series, subject.units, forecast.periods
    top, ends = max(ahead, key=lambda one: one.forecast), max(ahead[0].forecast, ahead[-1].forecast)
    peaks = top.forecast - ends > (top.hi80 - top.lo80) / 10 and subject.evident_cycles
    shown = top if peaks else ahead[-1]
    say = say.about(next=ahead[0], shown=shown, span=units.between(shown.lo95, shown.hi95))
    conditions = {"highest" if peaks else "furthest": len(ahead), "unsampled": forecast.never_sampled}
    yield say.paragraph(conditions, "answer", cycles=[cycle.name for cycle in series.calendar.cycles] or ["year"])
    level = units.value(ahead[0].forecast) == units.value(shown.forecast)
    title = say("title.peak" if peaks else "title.level" if level else "title.moving")
    positions = np.arange(series.sampled[-max(3 * forecast.horizon, 30) :][0], len(series))
    axis = subject.time_axis(positions[0], max(ahead[-1].position, positions[-1]))
    panel = Panel(units.axis, fan(forecast, say) + observed(subject, positions), 150)
    yield Chart(title, say("alt", title=title), axis, [panel])
    yield Paragraph(joined(_track_record(subject, forecast), say.those({"medians": series.measure.additive})))
    short, between = subject.periods.short, units.between
    rows = [
        [short(one.date), units.value(one.forecast), between(one.lo80, one.hi80), between(one.lo95, one.hi95)]
        for one in ahead
    ]
    yield say.table("table", rows, on_paper=slice(12))


def brief(subject: Subject, latest: Latest) -> str:
    """For page one."""
    forecast, value = subject.findings.forecast, subject.units.value
    if isinstance(forecast, Skipped):
        return subject.say.about("outlook").those({"brief.none": forecast.skipped != "not_requested"})
    say, first = _about_backtest(subject, forecast), forecast.periods[0]
    when = "later" if first.position > latest.position + 1 else "next"
    conditions = {
        f"brief.{when}.{'sure' if value(first.lo80) == value(first.hi80) else 'range'}": True,
        "brief.unbeaten": say.values.get("rival"),
        "brief.untried": isinstance(forecast.backtest, Skipped),
    }
    return say.those(conditions, next=first)


def _about_backtest(subject: Subject, forecast: Forecast) -> Wording:
    """With the simple `rival`, if any, that the forecasts did not beat."""
    say = subject.say.about("outlook", test=(test := forecast.backtest))
    if not isinstance(test, Backtest):
        return say
    say = say.about(turn=test.cycle or "season")
    rival = "rival.season" if test.beats_naive else "rival.last"
    return say.about(rival=say.those({rival: not test.beats_naive or test.beats_seasonal_naive is False}))


def _track_record(subject: Subject, forecast: Forecast) -> str:
    say, test, size = _about_backtest(subject, forecast), forecast.backtest, subject.units.change
    if not isinstance(test, Backtest):
        return say("untried")
    errors, naive = test.overall, "naive" if test.overall.seasonal_naive is None else "both_naive"
    say = say.about(ours=size(errors.ours), naive=size(errors.naive, bare=True))
    conditions = {"tried": test.origins, naive: True, "unbeaten": say.values["rival"], "coverage": True}
    return say.those(conditions, seasonal=size(errors.seasonal_naive or 0, bare=True))
