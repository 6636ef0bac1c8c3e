"""Page one's chart: this season over the band of past ones or, without seasons, the whole story."""

import numpy as np

from reportgen.analysis.findings.latest import Band, Latest, Usual
from reportgen.arrays import Ints, take
from reportgen.report.charts import ACROSS, BAND, CONTRAST, GREY, INK, Chart, Mark, Panel
from reportgen.report.sections import course, events, uncertainty
from reportgen.report.sections.shared import fan, observed
from reportgen.report.subject import Subject
from reportgen.report.wording import Wording

TURNS_SHOWN = {"year": 1, "week": 6, "day": 2}


def usual_band(subject: Subject) -> Band | None:
    """The band to draw, if the chart is of the season."""
    latest, usual = subject.findings.latest, subject.usual
    return latest.band if latest and usual and usual.cycle in subject.evident_cycles else None


def describe(subject: Subject, latest: Latest, say: Wording) -> Chart:
    series, band = subject.series, usual_band(subject)
    title, positions, marks = _season(subject, latest, band, say) if band else _whole_story(subject, say)
    behind = len(marks)
    marks += observed(subject, positions, width=2 if len(positions) <= 150 else 1.1)
    if not series.imprecise[latest.position]:
        marks.append(Mark("dots", latest.position, latest.value, size=9))
    if latest.threshold:
        marks.append(Mark("dotted", ACROSS, latest.threshold.value, CONTRAST, 1, say("key.threshold")))
    marks[behind:behind] = uncertainty.marks(subject, positions, latest.position, marks)
    panels = [Panel(subject.units.axis, marks, 260, units=subject.units)]
    if series.effort is not None:
        effort = take(np.where(series.effort > 0, series.effort, np.nan), positions)
        name = say("effort.traps" if series.measure.trapped else "effort.column")
        panels.append(Panel(name, [Mark("bars", positions, effort, GREY, 0.8, base=0)], 46))
    alt = say("alt.season" if band else "alt.record", title=title)
    return Chart(title, alt, subject.time_axis(*positions[[0, -1]]), panels)


def _season(subject: Subject, latest: Latest, band: Band, say: Wording) -> tuple[str, Ints, list[Mark]]:
    series = subject.series
    cycle = next(cycle for cycle in series.calendar.cycles if subject.usual and cycle.name == subject.usual.cycle)
    turns_shown = 1 if series.calendar.subdaily and cycle.name == "week" else TURNS_SHOWN[cycle.name]
    near = latest.position + np.arange(-turns_shown * cycle.slots - 1, cycle.slots + 2)
    turns = series.place(cycle, near)[0]
    turn = turns[near == latest.position][0]
    # A season that has only just begun is shown with the end of the last.
    lead_in = (near <= latest.position) & (near >= latest.position - cycle.slots // 4)
    provisional = (near > latest.position) & (near <= series.sampled[-1])
    shown = ((turns > turn - turns_shown) & (turns <= turn)) | lead_in | provisional
    if "week" in subject.evident_cycles and cycle.name == "year":  # A whole year would be a comb.
        shown &= (near > latest.position - 91) & (near <= latest.position + 14)
    # The months in which nobody ever samples would be blank.
    low, middle, high = (take(end, near - band.positions[0]) for end in (band.low, band.median, band.high))
    filled = near[shown & (np.isfinite(middle) | np.isfinite(take(series.value, near)))]
    shown &= (near >= filled[0]) & (near <= filled[-1])
    positions = near[shown]
    marks = [
        Mark("band", positions, high[shown], BAND, label=say("key.range"), base=low[shown]),
        Mark("dashed", positions, middle[shown], INK, 1, say("key.usual")),
    ]
    period = subject.periods.name(latest.date)
    if latest.day and isinstance(latest.day.usual, Usual):
        say = say.about(standing=say.about("summary")(f"standing.{latest.day.status}"))
        period = say("whole_day", date=latest.day.date)
    return say("title.season", period=period), positions, marks


def _whole_story(subject: Subject, say: Wording) -> tuple[str, Ints, list[Mark]]:
    forecast = subject.forecast
    marks = [*(fan(subject, forecast, say) if forecast else []), *course.marks(subject), *events.marks(subject)]
    last = max(len(subject.series) - 1, forecast.periods[-1].position if forecast else 0)
    title = say("title.spread" if subject.varied else "title.flat", count=subject.extent.observed)
    return (
        title if subject.findings.trend.course == "no clear change" else course.title(subject),
        np.arange(last + 1),
        marks,
    )
