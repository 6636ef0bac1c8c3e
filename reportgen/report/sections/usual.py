"""How the latest period was judged. It closes the section on the season or, without one, that on the trend."""

from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.findings.latest import Latest
from reportgen.report.document import Paragraph, Parts
from reportgen.report.numbers import fixed, share
from reportgen.report.periods import Periods
from reportgen.report.subject import Subject
from reportgen.report.wording import Wording, joined

OUT_OF_REACH = 3
"""Times the highest value so far."""


def brief(subject: Subject, latest: Latest, periods: Periods, say: Wording) -> str:
    """For page one. `latest` may be the last whole day, and `periods` then names days."""
    usual, year_ago = latest.usual, say.those({"brief.year_ago": latest.year_ago})
    if isinstance(usual, Skipped):
        by_years = usual.needed and usual.needed <= 3 and 1 < periods.calendar.per_year < 365
        name, reached = "brief.unjudged_until" if by_years else "brief.unjudged", _within_reach(subject, latest)
        said = {name: True, f"brief.{'early_passed' if fell_under_alarm(latest) else 'early'}": reached}
        return joined(say.those(said, turns=say("earlier", count=usual.needed, turn="year")), year_ago)
    turn = "season" if usual.cycle == "year" and periods.season_start != 1 else usual.cycle
    basis = "recent" if not turn else "cycle" if usual.cycle in subject.evident_cycles else "same"
    basis = "weekday" if (turn, periods.every) == ("week", "day") else basis
    turns = say("earlier", count=len(usual.seasons), turn=turn or periods.noun)
    span, time = (
        subject.units.between(usual.low, usual.high),
        usual.cycle and say(f"brief.same_time.{usual.cycle}"),
    )
    measure, percent, past = subject.units.measure, _percent(latest), latest.past_mean
    # A mean that growth or a lockdown has left outside the range would seem to contradict the status.
    telling = past and usual.low <= past.mean <= usual.high and (measure.trapped or measure.additive)
    conditions = {
        f"brief.{'value' if span == subject.units.value(usual.low) else 'range'}.{basis}": True,
        "brief.growth" if usual.growth > 0 else "brief.decline": abs(usual.growth) > (usual.high - usual.low) / 10,
        "brief.holiday": usual.holiday,
        "brief.other_sites": usual.other_sites,
        "brief.without_wave": usual.without_wave,
        "brief.without_slump": usual.without_slump,
        "brief.ignores": usual.ignores,
        "brief.ignored" if subject.findings.ignored else "brief.slump": usual.years_back,
        "brief.past_mean": percent and basis == "cycle" and telling,
    }
    say = say.about(nouns=f"{periods.noun}s")
    return joined(say.those(conditions, span=span, time=time, turns=turns, percent=percent), year_ago)


def fell_under_alarm(latest: Latest) -> bool:
    return bool(latest.early_alert is not None and latest.previous and latest.previous.value > latest.early_alert)


def _within_reach(subject: Subject, latest: Latest) -> bool:
    """From a few unlike values comes an alert level so high that to stay below it says nothing."""
    if latest.early_alert is None or not subject.varied:
        return False
    highest = max(subject.varied.summary.highest.value, latest.value)
    return latest.early_alert <= highest + OUT_OF_REACH * max(abs(highest), subject.varied.summary.sd or 0)


def _percent(latest: Latest) -> str:
    percent = latest.past_mean.percent if latest.past_mean else None
    return "" if percent is None or 0 < percent < 1 else fixed(percent, 0)


def write(subject: Subject, say: Wording) -> Parts:
    latest, usual, periods, value = subject.findings.latest, subject.usual, subject.periods, subject.units.value
    if not latest or not usual:
        return
    unit = "weekday" if periods.every == "day" else "time" if periods.calendar.subdaily else "period"
    same = "weekdays" if (unit, usual.cycle) == ("weekday", "year") else "near" if usual.neighbours else "alone"
    basis = "recent" if not usual.cycle else "in_years" if usual.cycle == "year" else "in_turns"
    text = say.those(
        dict.fromkeys([basis, "no_alarm", "alert"], True)
        | {
            "far_low": usual.far_low != 0,
            "record": usual.checked > 1 and not usual.years_back,
            "past_mean": _percent(latest),
        },
        percent=_percent(latest),
        same=say(f"same.{same}", unit=say(f"unit.{unit}"), count=2 * usual.neighbours + 1),
        years=[periods.season(year) for year in usual.seasons],
        turns=say("earlier", count=len(usual.seasons), turn=usual.cycle),
    )
    yield from (Paragraph(say("heading"), "heading"), Paragraph(text))
    for part, drivers in latest.drivers.items() if latest.value > 0 else ():
        rows = [[one.name, value(one.value), value(one.usual), share(one.share)] for one in drivers]
        yield say.about(part=part).table("table", rows, say(f"drivers.{part}"))
