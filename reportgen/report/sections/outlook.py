"""What comes next, and how well the method has done on this record."""

from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.findings.forecast import Ahead, Backtest, Forecast
from reportgen.analysis.findings.latest import Latest
from reportgen.report.charts import Chart, Panel
from reportgen.report.document import Paragraph, Parts
from reportgen.report.sections.shared import fan, observed
from reportgen.report.subject import Subject
from reportgen.report.wording import Wording, joined

TOWERING = 5
"""Times the highest limit."""
REFUTED = 0.5
"""Page one does not give 80% limits that held less than this share of the record's own outcomes."""


def write(subject: Subject, say: Wording) -> Parts:
    if not subject.varied or not (forecast := subject.forecast):
        return
    series, units, ahead = subject.series, subject.units, _as_printed(forecast)
    shown = (peaks := _peak(subject, ahead)) or ahead[-1]
    say = say.about(next=ahead[0], shown=shown, span=units.between(shown.lo95, shown.hi95))
    conditions = {
        "next_season": forecast.next_season,
        "highest" if peaks else "furthest": len(ahead),
        "too_vague_beyond": forecast.too_vague_beyond,
        "unsampled": forecast.never_sampled,
        "model": forecast.model,
        "cut_short": forecast.cut_short,
        "after_ignored": forecast.after_ignored,
    }
    yield say.paragraph(conditions, "answer", cycles=[cycle.name for cycle in series.calendar.cycles] or ["year"])
    yield _chart(subject, forecast, say, bool(peaks))
    means = forecast.model in subject.fits and subject.fits[forecast.model].spec.family != "gaussian"
    centre = say.those({"means": means, "medians": series.measure.additive and not means})
    yield Paragraph(joined(_track_record(subject, forecast), centre))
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
    say, first = _about_backtest(subject, forecast), (ahead := _as_printed(forecast))[0]
    when = "later" if first.position > latest.position + 1 else "next"
    test, fit = forecast.backtest, subject.fits.get(forecast.model or "")
    refuted = isinstance(test, Backtest) and test.coverage80 < REFUTED
    conditions = {
        f"brief.{when}.{'sure' if refuted or value(first.lo80) == value(first.hi80) else 'range'}": True,
        "brief.model": forecast.model,
        "brief.explosive": fit and fit.dynamics == "explosive",
        "brief.refuted": refuted,
        "brief.upset": "far" in latest.status and not (refuted or forecast.after_ignored),
        "brief.after_ignored": forecast.after_ignored,
        "brief.next_season": (top := _peak(subject, ahead)) and forecast.next_season and not refuted,
        "brief.unbeaten": say.values.get("rival"),
        "brief.untried": isinstance(forecast.backtest, Skipped),
    }
    return say.those(conditions, next=first, top=top)


def _chart(subject: Subject, forecast: Forecast, say: Wording, peaks: bool) -> Chart:
    units, first, shown = subject.units, say.values["next"], say.values["shown"]
    level = units.value(first.forecast) == units.value(shown.forecast)
    level |= abs(shown.forecast - first.forecast) < (shown.hi80 - shown.lo80) / 50
    title = say("title.peak" if peaks else "title.level" if level else "title.moving")
    positions = np.arange(_first_shown(subject, forecast), len(subject.series))
    axis = subject.time_axis(positions[0], max(forecast.periods[-1].position, positions[-1]))
    panel = Panel(units.axis, fan(subject, forecast, say) + observed(subject, positions), 150, units=units)
    return Chart(title, say("alt", title=title), axis, [panel])


def _first_shown(subject: Subject, forecast: Forecast) -> int:
    """Three horizons back, but not to before a collapse, whose values would flatten the forecast."""
    recent = subject.series.sampled[-max(3 * forecast.horizon, 30) :]
    towering = subject.series.value[recent] > TOWERING * max(abs(one.hi95) for one in forecast.periods)
    later = recent[np.flatnonzero(towering).max(initial=-1) + 1 :]
    return int(recent[0] if subject.evident_cycles or len(later) < forecast.horizon else later[0])


def _as_printed(forecast: Forecast) -> list[Ahead]:
    """A named model's numbers are kept exact, but no reader is told of 0.93 mosquitoes, or 0.0002 ± 1."""
    names = ("forecast", "lo80", "hi80", "lo95", "hi95") if forecast.counts else ()
    ahead = [replace(one, **{name: round(getattr(one, name)) for name in names}) for one in forecast.periods]
    return [replace(one, **_next_to_nothing(one)) for one in ahead]


def _next_to_nothing(one: Ahead) -> dict[str, Any]:
    names = ("forecast", "lo80", "lo95")
    return {name: 0 for name in names if 0 <= one.lo95 <= getattr(one, name) < one.hi80 / 100}


def _peak(subject: Subject, ahead: list[Ahead]) -> Ahead | None:
    """The highest forecast, if a season lifts it clearly above both ends."""
    top, ends = max(ahead, key=lambda one: one.forecast), max(ahead[0].forecast, ahead[-1].forecast)
    seasonal = subject.evident_cycles or (subject.forecast and subject.forecast.next_season)
    return top if top.forecast - ends > (top.hi80 - top.lo80) / 10 and seasonal else None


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
