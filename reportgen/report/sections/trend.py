"""Is it really going up?"""

from functools import partial

import numpy as np

from reportgen.analysis import thresholds
from reportgen.analysis.findings.common import Interval
from reportgen.analysis.findings.trend import Settling, Trend
from reportgen.report.charts import ACROSS, BAND, INK, Chart, Mark, Panel
from reportgen.report.document import Paragraph, Parts
from reportgen.report.sections import course, events, usual
from reportgen.report.sections.main_chart import usual_band
from reportgen.report.sections.shared import over_record
from reportgen.report.subject import Subject
from reportgen.report.wording import Wording, joined

LONG_YEARS = 20
"""So long a record is not called short, however few its values."""
UNLIKE = 0.2
SEASON_DAYS = 31
"""Within so few days, the time of year explains little."""


def write(subject: Subject, say: Wording) -> Parts:
    trend = subject.findings.trend
    if not subject.varied or trend.verdict == "too short":
        return
    tested = trend.p_value is not None
    yield Paragraph(joined(course.describe(subject), _lately(subject)), "answer")
    # Page one's chart may show the same.
    if usual_band(subject) and (marks := course.marks(subject)):
        yield over_record(subject, course.title(subject), say("alt"), marks)
    yield say.paragraph({"recent_step" if trend.step and trend.step.recent else "step": trend.step})
    yield from events.write(subject)
    yield Paragraph(_answer(subject) if tested else _verdict(subject))
    if tested and trend.ols_p_value is not None:
        yield Paragraph(_beside_ols(subject, claimed=trend.ols_p_value < subject.findings.alpha))
        if trend.change and not trend.vague and trend.settling and len(trend.settling.positions) > 2:
            yield _settling(subject, trend.settling, trend.change)
    if not subject.varied.profiles:
        yield from usual.write(subject, say.about("usual"))


def brief(subject: Subject) -> str:
    """For page one."""
    trend, say = subject.findings.trend, subject.say.about("trend")
    told = course.describe(subject, beside_latest=True)
    if not trend.beyond_its_rate:
        return joined(told, _verdict(subject), _lately(subject))
    short = trend.verdict == "too short"
    cautions = {
        "verdict.too_short_to_last" if short else "verdict.unsteady": short or trend.has_one_rate,
        "verdict.season_unknown": _may_be_the_season(subject),
    }
    return joined(told, course.steepest(subject), say.those(cautions), _lately(subject))


def _may_be_the_season(subject: Subject) -> bool:
    series = subject.series
    return subject.findings.trend.may_be_seasonal and len(series) * series.calendar.days > SEASON_DAYS


def _lately(subject: Subject) -> str:
    recent = subject.findings.trend.recent
    path = subject.findings.trend.path
    # A pace since long before would contradict a late move back.
    if not recent or not recent.differs or (path and path.rebound and recent.differs != "direction"):
        return ""
    return _about_change(subject, recent.change)(
        f"lately.{recent.differs}", since=course.month_or_year(subject, recent.since)
    )


def _about_change(subject: Subject, change: Interval | None) -> Wording:
    """With the direction, size and interval of a change, in words that make its sign plain."""
    say, trend = subject.say.about("trend"), subject.findings.trend
    if change is None:
        return say
    size, each = partial(subject.units.change, in_percent=trend.percent), say(f"per.{trend.per}")
    across = change.low < 0 < change.high
    low, high = (-change.low, change.high) if across else sorted((abs(change.low), abs(change.high)))
    of_totals = subject.series.measure.additive and not trend.percent and subject.periods.noun != trend.per
    way, least = say("way.rise" if change.estimate >= 0 else "way.fall"), size(low, bare=True)
    say = say.about(way=way, size=size(abs(change.estimate)), each=each, least=least, most=size(high, bare=True))
    span = say("span.across" if across else "span.along", high=size(high))
    return say.about(span=span, rate=say("rate_of_totals") if of_totals else each)


def _verdict(subject: Subject) -> str:
    trend = subject.findings.trend
    say, unclear = _about_change(subject, trend.change), trend.verdict == "no clear trend"
    if trend.verdict == "too short":
        lacking = trend.too_short and trend.n < (trend.too_short.needed or 0)
        return say("verdict.too_short_by" if lacking else "verdict.too_short")
    if not trend.change or trend.evidence == "exact":
        return say("verdict.exact" if trend.change and not unclear else "verdict.unchanged")
    if unclear:
        shape = "drifted" if trend.path and trend.path.ends_apart else "level"
        name = f"{shape}.{'wide' if trend.vague else 'limits'}"
        name = trend.evidence if trend.evidence in ("conflict", "uneven", "unsettled") else name
        return say.those({f"verdict.{name}": True, "verdict.could_miss": trend.short_record and not trend.vague})
    name = "moving" if trend.vague or say.values["least"] == say.values["most"] else "moving_between"
    name = "moving_within" if name == "moving_between" and _unlike_the_line(trend, trend.change) else name
    caution = "verdict.seasonal" if _may_be_the_season(subject) else "verdict.may_pass"
    brief = trend.short_record and len(subject.series) < LONG_YEARS * subject.series.calendar.per_year
    return say.those({f"verdict.{name}": True, caution: trend.may_be_seasonal or brief})


def _unlike_the_line(trend: Trend, change: Interval) -> bool:
    """A reader may work out a yearly rate from the line's two ends, which the test weighs otherwise."""
    if not (path := trend.path) or not path.straight or trend.percent or trend.per != "year":
        return False
    years = (np.datetime64(path.end.date) - np.datetime64(path.start.date)) / np.timedelta64(365, "D")
    return bool(
        abs(path.end.value - path.start.value - change.estimate * years) > UNLIKE * abs(change.estimate * years)
    )


def _answer(subject: Subject) -> str:
    trend = subject.findings.trend
    claim = "proven_briefly" if trend.may_be_seasonal else "proven"
    claim = "unproven" if trend.verdict == "no clear trend" else claim
    claim = f"verdict.{trend.evidence}" if trend.evidence in ("uneven", "unsettled") else claim
    disputed = len({change.estimate > 0 for change in (trend.change, trend.ols_change) if change}) > 1
    estimate = "vague" if trend.vague else "disputed" if disputed else "estimate"
    conditions = {claim: True, estimate: True, "uneven": not trend.has_one_rate, "not_yearly": trend.per != "year"}
    return _about_change(subject, trend.change).those(conditions)


def _beside_ols(subject: Subject, claimed: bool) -> str:
    trend = subject.findings.trend
    say = _about_change(subject, trend.ols_change)
    unclear = trend.verdict == "no clear trend" and trend.evidence != "uneven"
    name = ("overclaims" if unclear else "agrees") if claimed else "neither" if unclear else "misses"
    worth = trend.effective_n and max(round(trend.effective_n), 1)
    alike = (trend.residual_lag1 or 0) >= thresholds.ALIKE
    return say.those({f"ols.{name}": True, "alike": alike and worth, "worth" if alike else "independent": worth})


def _settling(subject: Subject, settling: Settling, change: Interval) -> Chart:
    say, widths = _about_change(subject, change), settling.high - settling.low
    # The first intervals can be so wide that they would flatten the rest.
    shown = slice(min(int(np.argmax(widths <= 8 * widths[-1])), len(widths) - 3), None)
    positions = settling.positions[shown]
    marks = [
        Mark("band", positions, settling.high[shown], BAND, label=say("key.interval"), base=settling.low[shown]),
        Mark("line", ACROSS, 0, INK, 1),
        Mark("line", positions, settling.estimate[shown], size=2, label=say("key.estimate")),
    ]
    panel = Panel(say("settling.y.percent" if subject.findings.trend.percent else "settling.y.units"), marks, 100)
    title = say("settling.title.across" if change.low < 0 < change.high else "settling.title.along")
    return Chart(title, say("settling.alt"), subject.time_axis(*positions[[0, -1]]), [panel])
