"""Page one, which stands alone."""

from reportgen.analysis.findings.description import Summary
from reportgen.analysis.findings.latest import Latest, Usual
from reportgen.analysis.findings.stale import Stale
from reportgen.calendars import Calendar
from reportgen.report.document import Badge, Cluster, Paragraph, Parts, Tile
from reportgen.report.numbers import first_upper
from reportgen.report.periods import Periods
from reportgen.report.sections import events, main_chart, outlook, quality, trend, uncertainty, usual
from reportgen.report.subject import Subject
from reportgen.report.wording import Wording, joined

DAYS = Periods(Calendar("day"))


def write(subject: Subject, say: Wording) -> Parts:
    latest, description, stale = subject.findings.latest, subject.findings.description, subject.stale
    warning = say(f"stale.{'ordinary' if stale.ordinary else 'group' if stale.others else 'all'}") if stale else ""
    if latest and description:
        say = say.about(standing=_against_range(subject, latest, say))
        yield Cluster("badges", badges(subject))
        yield Paragraph(joined(warning, _headline(subject, latest, say)), "headline")
        yield Cluster("tiles", list(_tiles(subject, latest, description.summary, say)))
        yield main_chart.describe(subject, latest, say.about("main_chart"))
        yield Paragraph(_threshold(subject, latest, say), "finding", say("lead.threshold"))
    else:
        yield Paragraph(joined(warning, say("nothing")), "headline")
    if latest and not subject.flat:
        yield Paragraph(trend.brief(subject), "finding", say("lead.trend"))
        yield Paragraph(events.brief(subject), "finding", say("lead.events"))
        yield Paragraph(outlook.brief(subject, latest), "finding", say("lead.outlook"))
    yield Paragraph(quality.brief(subject), "finding", say("lead.data"))
    yield Paragraph(quality.since_last(subject), "finding", say("lead.changes"))


def dateline(subject: Subject) -> str:
    say, latest, periods = subject.say.about("summary"), subject.findings.latest, subject.periods
    if latest is None:
        return say("dateline.nothing")
    if latest.day:
        return say("dateline.readings", day=first_upper(DAYS.name(latest.day.date)))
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


def _leading(latest: Latest) -> Latest:
    """Of readings, the last whole day, once there are enough days to judge it."""
    return latest.day if latest.day and isinstance(latest.day.usual, Usual) else latest


def badges(subject: Subject) -> list[Badge]:
    """Beside the status of the last whole day, the latest reading has a badge only for an alarm."""
    say, latest = subject.say.about("summary"), subject.findings.latest
    if not latest:
        return [status_badge("cannot tell", subject.stale, say)]
    badges = [status_badge(_leading(latest).status, subject.stale, say)]
    if not subject.stale and subject.usual and latest.status == "cannot tell":
        badges = [Badge(say("badge.uncertain"), latest.status)]
    if not subject.stale and _leading(latest) is not latest and latest.status.startswith("far"):
        badges.append(Badge(say("badge.reading"), latest.status))
    if not subject.stale and latest.threshold and latest.threshold.reached:
        badges.append(Badge(say("badge.threshold"), "far above usual"))
    return badges


def _headline(subject: Subject, latest: Latest, say: Wording) -> str:
    if subject.flat:
        return joined(
            say("flat" if latest.value else "all_negative" if subject.series.pools else "all_zero"),
            uncertainty.pools(subject, latest.position),
        )
    additive = subject.units.measure.additive
    if not latest.day:
        driver = "" if subject.series.imprecise[latest.position] else _driver(latest, say)
        about = driver or _to_date(subject, latest, say)
        return joined(_standing(subject, latest, subject.periods, _kind_of_figure(subject, latest), say), about)
    day = _standing(subject, latest.day, DAYS, "amount" if additive else "mean", say)
    span = subject.usual and subject.units.between(subject.usual.low, subject.usual.high)
    return joined(day, say(f"reading.{'judged' if span else 'plain'}", span=span), _driver(latest, say))


def _kind_of_figure(subject: Subject, latest: Latest) -> str:
    """A mean may be a value at which nothing ever stood, and whole numbers of unknown kind may be no stock."""
    series, measure = subject.series, subject.units.measure
    if measure.additive or (measure.assumed and not (series.value % 1 > 0).any()):
        return "amount"
    held = any(notice.code == "held" for notice in series.about.notices)
    averaged = measure.aggregate == "mean" and not measure.per and (held or series.rows[latest.position] > 1)
    return "mean" if averaged else "level"


def _standing(subject: Subject, latest: Latest, periods: Periods, kind: str, say: Wording) -> str:
    units, before, move, then = subject.units, latest.previous, "first", ""
    judged = isinstance(latest.usual, Usual)
    say = say.about(latest=latest, noun=periods.noun, standing=_against_range(subject, latest, say))
    if before and uncertainty.comparable(subject.series, before.date, latest.date):
        then = say("just_before") if latest.adjacent else periods.during(before.date)
        move = "up" if latest.value > before.value else "down"
        if units.value(before.value) == units.value(latest.value):
            move = "same" if before.value == latest.value else "near"
    now = units.amount(latest.value) if periods is DAYS else uncertainty.amount(subject, latest)
    say = say.about(now=now, when=periods.during(latest.date), then=then)
    opening = say(f"{kind}.{'judged' if judged else 'plain'}.{move}")
    # Of a day that cannot be judged yet, its last reading says more.
    basis = usual.brief(subject, latest, periods, say.about("usual")) if judged or not subject.usual else ""
    sample = "" if periods is DAYS else uncertainty.pools(subject, latest.position)
    cautions = say.those({"after_off_season": latest.after_off_season, "late": _may_be_late(subject, latest)})
    return joined(opening, _record(latest, periods, say), basis, sample, cautions)


def _against_range(subject: Subject, latest: Latest, say: Wording) -> str:
    """A value beyond the range may be printed like its end."""
    if not isinstance(norm := latest.usual, Usual):
        return ""
    end, value = {"above usual": norm.high, "below usual": norm.low}.get(latest.status), subject.units.value
    just = end is not None and value(end) == value(latest.value)
    return say(f"standing.{'just ' if just else ''}{latest.status}")


def _may_be_late(subject: Subject, latest: Latest) -> bool:
    """Totals by date of onset or of order fall away at the end, unless the fall is known to have lasted."""
    lasted = subject.findings.trend.step or (isinstance(latest.usual, Usual) and latest.usual.years_back)
    gathered = _kind_of_figure(subject, latest) == "amount" and subject.series.calendar.per_year >= 12
    dropped = usual.fell_under_alarm(latest) and latest.previous and latest.previous.value > 3 * latest.value
    return gathered and bool(dropped or (latest.status == "far below usual" and not lasted))


def _record(latest: Latest, periods: Periods, say: Wording) -> str:
    if not (record := latest.record):
        return ""
    side, since = say(f"record.{record.side}"), record.since
    if record.among == "few":
        return say(f"record.few.{record.side}", count=record.rivals, then=periods.during(since), noun=periods.noun)
    return say(f"record.{record.among}", side=side, since=periods.name(since), then=periods.during(since))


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
    turn = "season" if cycle == "year" and (seasonal or subject.series.measure.from_fieldwork) else cycle
    norm = "expected" if subject.usual and subject.usual.expected is not None else "usual"
    return say.about(so_far=latest.to_date, turn=turn, norm=say(f"norm.{norm}"), usually=say(f"usually.{norm}"))


def _to_date(subject: Subject, latest: Latest, say: Wording) -> str:
    so_far = latest.to_date
    if (
        not subject.usual
        or not so_far
        or so_far.usual is None
        or so_far.periods < 2
        or (subject.stale and not so_far.ended)
    ):
        return ""
    kind = "part" if so_far.kind == "total" and so_far.missing else so_far.kind
    return _about_season(subject, latest, say)(f"to_date.{'ended' if so_far.ended else 'running'}.{kind}")


def _threshold(subject: Subject, latest: Latest, say: Wording) -> str:
    if not (limit := latest.threshold):
        return ""
    name = f"threshold.{'old_' if subject.stale else ''}{'reached' if limit.reached else 'missed'}"
    ends = uncertainty.interval(subject.series, latest.position)
    return say.those({name: max(limit.streak, 1), "threshold.open": ends and ends[0] < limit.value <= ends[1]})


def _tiles(subject: Subject, latest: Latest, summary: Summary, say: Wording) -> Parts:
    def tile(name: str, value: float, note: str) -> Tile:
        return Tile(say(f"tile.{name}"), subject.units.value(value), subject.units.words, note)

    say, short, extent = _about_season(subject, latest, say), subject.periods.short, subject.extent
    if latest.day:
        yield tile("day", latest.day.value, DAYS.short(latest.day.date))
    if _leading(latest) is latest:
        bound = uncertainty.has_lower_bound(subject.series, latest.date)
        yield tile("bound" if bound else "latest", latest.value, short(latest.date))
    if latest.previous and not latest.day:
        yield tile("previous", latest.previous.value, short(latest.previous.date))
    if isinstance(norm := _leading(latest).usual, Usual):
        yield tile("usual", norm.median, say("tile.range", span=subject.units.between(norm.low, norm.high)))
    elif extent.observed > 2:
        yield tile("median", summary.median, say("tile.of", count=extent.observed + extent.filled))
    if _leading(latest) is not latest:
        yield tile("latest", latest.value, short(latest.date))
    elif so_far := latest.to_date:
        note = say(f"tile.{so_far.kind}.{'alone' if so_far.usual is None else 'compared'}")
        yield tile("ended" if so_far.ended else "running", so_far.value, note)
    elif summary.sd and extent.observed > 2:
        yield tile("highest", summary.highest.value, short(summary.highest.date))
