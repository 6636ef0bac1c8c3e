"""Page one, which stands alone."""

from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.findings.description import Summary
from reportgen.analysis.findings.latest import Latest
from reportgen.analysis.findings.stale import Stale
from reportgen.report.document import Badge, Cluster, Paragraph, Parts, Tile
from reportgen.report.numbers import first_upper
from reportgen.report.sections import main_chart, outlook, quality, trend
from reportgen.report.subject import Subject
from reportgen.report.wording import Wording, joined


def write(subject: Subject, say: Wording) -> Parts:
    latest, description, stale = subject.findings.latest, subject.findings.description, subject.stale
    warning = say(f"stale.{'ordinary' if stale.ordinary else 'group' if stale.others else 'all'}") if stale else ""
    if latest and description:
        say = say.about(standing=say(f"standing.{latest.status}") if subject.usual else "")
        reached = latest.threshold and latest.threshold.reached and not stale
        alarms = [Badge(say("badge.threshold"), "far above usual")] if reached else []
        yield Cluster("badges", [status_badge(latest.status, stale, say), *alarms])
        yield Paragraph(joined(warning, _headline(subject, latest, say)), "headline")
        yield Cluster("tiles", list(_tiles(subject, latest, description.summary, say)))
        yield main_chart.describe(subject, latest, say.about("main_chart"))
        yield Paragraph(_threshold(subject, latest, say), "finding", say("lead.threshold"))
    else:
        yield Paragraph(joined(warning, say("nothing")), "headline")
    if latest and not subject.flat:
        yield Paragraph(trend.brief(subject), "finding", say("lead.trend"))
        yield Paragraph(outlook.brief(subject, latest), "finding", say("lead.outlook"))
    yield Paragraph(quality.brief(subject), "finding", say("lead.data"))
    yield Paragraph(quality.since_last(subject), "finding", say("lead.changes"))


def dateline(subject: Subject) -> str:
    say, latest, periods = subject.say.about("summary"), subject.findings.latest, subject.periods
    if latest is None:
        return say("dateline.nothing")
    say = say.about(last_day=periods.last_day(latest.date), system=periods.week_system)
    parts = [say("dateline.days") if periods.weeks else first_upper(periods.name(latest.date))]
    if periods.week_system:
        parts.append(say("dateline.week", week=periods.week_number(latest.date)))
    patchy = latest.recent_effort or subject.extent.closing_gap
    return " · ".join([*parts, say(f"last.{'stale' if subject.stale else 'patchy' if patchy else 'complete'}")])


def status_badge(status: str, stale: Stale | None, say: Wording) -> Badge:
    """An old alarm is no alarm now."""
    if not stale:
        return Badge(say(f"status.{status}"), status)
    return Badge(say("badge.paused")) if stale.ordinary else Badge(say("badge.stale"), "stale")


def _headline(subject: Subject, latest: Latest, say: Wording) -> str:
    if subject.flat:
        return say("flat" if latest.value else "all_zero")
    units, before, move, then = subject.units, latest.previous, "first", ""
    if before:
        then = say("just_before") if latest.adjacent else subject.periods.during(before.date)
        move = "up" if latest.value > before.value else "down"
        if units.value(before.value) == units.value(latest.value):
            move = "same" if before.value == latest.value else "near"
    name = f"{'amount' if units.measure.additive else 'level'}.{'judged' if subject.usual else 'plain'}.{move}"
    opening = say(name, now=units.amount(latest.value), when=subject.periods.during(latest.date), then=then)
    return joined(opening, _usual(subject, latest, say), _driver(latest, say) or _to_date(subject, latest, say))


def _usual(subject: Subject, latest: Latest, say: Wording) -> str:
    usual, periods = latest.usual, subject.periods
    if isinstance(usual, Skipped):
        by_years = usual.skipped == "too_short" and usual.needed and 1 < periods.calendar.per_year < 365
        turns = say("earlier", count=usual.needed, turn="year")
        return say("unjudged_until" if by_years else "unjudged", turns=turns)
    turn = "season" if usual.cycle == "year" and periods.season_start != 1 else usual.cycle
    basis = "recent" if not turn else "weekday" if (turn, periods.every) == ("week", "day") else "cycle"
    turns = say("earlier", count=len(usual.seasons) if turn else usual.values, turn=turn or periods.noun)
    span, time = subject.units.between(usual.low, usual.high), usual.cycle and say(f"same_time.{usual.cycle}")
    name = f"usual.{'value' if span == subject.units.value(usual.low) else 'range'}.{basis}"
    growing = usual.expected is not None and usual.expected > usual.high
    return say.those({name: True, "growth": growing}, span=span, time=time, turns=turns)


def _driver(latest: Latest, say: Wording) -> str:
    part, drivers = next((item for item in latest.drivers.items() if item[1]), ("", ()))
    if not drivers or latest.value <= 0:
        return ""
    say = say.about(part=part, top=(top := drivers[0]))
    if top.usual is not None and top.value > top.usual and "above" in latest.status:
        return say("excess")
    return say.those({"all" if top.share == 1 else "most": top.share >= 0.5 and len(drivers) > 3})


def _about_season(subject: Subject, latest: Latest, say: Wording) -> Wording:
    cycle, seasonal = latest.to_date and latest.to_date.cycle, subject.series.season_start != 1
    turn = "season" if cycle == "year" and (seasonal or subject.series.measure.trapped) else cycle
    return say.about(so_far=latest.to_date, turn=turn)


def _to_date(subject: Subject, latest: Latest, say: Wording) -> str:
    so_far = latest.to_date
    if not so_far or so_far.usual is None or so_far.periods < 2 or (subject.stale and not so_far.ended):
        return ""
    kind = "part" if so_far.kind == "total" and so_far.missing else so_far.kind
    return _about_season(subject, latest, say)(f"to_date.{'ended' if so_far.ended else 'running'}.{kind}")


def _threshold(subject: Subject, latest: Latest, say: Wording) -> str:
    if not (limit := latest.threshold):
        return ""
    name = f"threshold.{'old_' if subject.stale else ''}{'reached' if limit.reached else 'missed'}"
    return say(name, count=max(limit.streak, 1))


def _tiles(subject: Subject, latest: Latest, summary: Summary, say: Wording) -> Parts:
    def tile(name: str, value: float, note: str) -> Tile:
        return Tile(say(f"tile.{name}"), subject.units.value(value), subject.units.words, note)

    say, short, extent = _about_season(subject, latest, say), subject.periods.short, subject.extent
    yield tile("latest", latest.value, short(latest.date))
    if latest.previous:
        yield tile("previous", latest.previous.value, short(latest.previous.date))
    if usual := subject.usual:
        yield tile("usual", usual.median, say("tile.range", span=subject.units.between(usual.low, usual.high)))
    elif extent.observed > 2:
        yield tile("median", summary.median, say("tile.of", count=extent.observed + extent.filled))
    if so_far := latest.to_date:
        note = say(f"tile.{so_far.kind}.{'alone' if so_far.usual is None else 'compared'}")
        yield tile("ended" if so_far.ended else "running", so_far.value, note)
    elif summary.sd and extent.observed > 2:
        yield tile("highest", summary.highest.value, short(summary.highest.date))
