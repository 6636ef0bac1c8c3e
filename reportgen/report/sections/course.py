"""What the level did, in words and as a line: from what, to what, and when it turned."""

from dataclasses import replace
from datetime import datetime, timedelta
from math import floor, log10

import numpy as np

from reportgen.analysis.findings.trend import Path, Step
from reportgen.arrays import Bools
from reportgen.report.charts import CONTRAST, GREY, Mark
from reportgen.report.periods import MONTHS, day
from reportgen.report.sections.shared import is_ignored
from reportgen.report.subject import Subject
from reportgen.report.wording import Wording, joined

YEARS_FROM, MONTHS_FROM, DAYS_FROM = 6 * 365, 150, 5
"""In a record of so many days, a date of the smooth is given as its year, its month or its day."""
SEASONAL_YEARS_FROM = 2.5 * 365
"""A level without its season is of no one month."""
UNLIKE = 0.2
"""The share of a value, or of the smooth's range, by which a level is plainly not that value."""
LONG_GAP = 6
"""In usual spacings."""


def describe(subject: Subject, beside_latest: bool = False) -> str:
    trend, say = subject.findings.trend, subject.say.about("course")
    if not (path := trend.path) or (trend.evidence == "exact" and trend.course == "no clear change"):
        return ""
    if trend.verdict == "too short" and trend.course == "no clear change":
        return _plainly(subject)
    kind = "straight" if path.straight else "whole"
    told = _step(subject, path, trend.step) if trend.step else _path(subject, path, kind)
    within_day = subject.series.calendar.subdaily and subject.series.measure.additive
    notes = {"whole_year": beside_latest and _far_from_its_season(subject), "each_period": within_day}
    return joined(told, say.those(notes | {"like_with_like": trend.like_with_like}))


def _far_from_its_season(subject: Subject) -> bool:
    """Whether the reader needs telling why the level is so unlike the latest value."""
    trend, latest = subject.findings.trend, subject.findings.latest
    if "year" not in trend.cycles or not trend.path or not latest:
        return False
    return bool(abs((trend.step or trend.path).line[latest.position] - latest.value) > UNLIKE * abs(latest.value))


def title(subject: Subject) -> str:
    trend, say = subject.findings.trend, subject.say.about("course")
    if trend.step and "," not in trend.course:
        return say(f"title.step.{trend.course}")
    return say("title.moved" if trend.course != "no clear change" else "title.unchanged")


def marks(subject: Subject) -> list[Mark]:
    """The line that `describe` puts into words."""
    trend, say = subject.findings.trend, subject.say.about("course")
    if not trend.path or (trend.verdict == "too short" and trend.course == "no clear change"):
        return []
    name = "step" if trend.step else "line" if trend.path.straight else "smooth"
    positions = subject.series.positions
    line = np.where(
        is_ignored(subject, positions) | _in_long_gap(subject), np.nan, (trend.step or trend.path).line
    )
    colour = GREY if trend.course == "no clear change" and not trend.like_with_like else CONTRAST
    label = say("key.like_with_like" if trend.like_with_like else f"key.{name}")
    return [Mark("dashed", positions, line, colour, 1.8, label)]


def _in_long_gap(subject: Subject) -> Bools:
    """Nothing is known of the level there. A series that is sampled every ten years has no such gap."""
    series = subject.series
    gaps = np.diff(at := series.sampled)
    long = np.r_[gaps > LONG_GAP * np.median(gaps), True] if len(gaps) else np.ones(1, bool)
    return long[np.searchsorted(at, series.positions, "right") - 1] & np.isnan(series.value)


def _path(subject: Subject, path: Path, kind: str) -> str:
    points = {
        name: point for name in ("start", "turn", "rebound", "swing", "end") if (point := getattr(path, name))
    }
    if "levelled" in path.course:
        del points["end"]
    say = subject.say.about("course", **{f"at_{name}": _when(subject, one.date) for name, one in points.items()})
    levels = {name: point.value for name, point in points.items()}
    if path.course == "no clear change":
        return _wandering(subject, path, say)
    say = say.about(**_rounded(subject, levels))
    kind = "from_extreme" if path.turn and path.course in ("rose", "fell") else kind
    if not path.rebound:
        return joined(say(f"{kind}.{path.course}"), _setback(subject, path, say))
    leg = say(f"{kind}.{path.course}", end=say.values["rebound"], at_end=say.values["at_rebound"])
    name = "swing" if path.swing else "rebound_before_step" if subject.findings.trend.step else "rebound"
    back = say(f"{name}.{'down' if path.course.endswith('rose') else 'up'}")
    return joined(leg, back)


def _setback(subject: Subject, path: Path, say: Wording) -> str:
    if not path.setback:
        return ""
    begun, ended = path.setback
    say = say.about(at_start=_when(subject, begun.date), at_end=_when(subject, ended.date))
    levels = _rounded(subject, {"start": begun.value, "end": ended.value})
    brief = "_within" if say.values["at_start"] == say.values["at_end"] else ""
    return say(f"setback.{'fell' if ended.value < begun.value else 'rose'}{brief}", **levels)


def _wandering(subject: Subject, path: Path, say: Wording) -> str:
    """Without a clear course, the smooth is still described as it is drawn."""
    ends = {"start": path.start.value, "end": path.end.value}
    levels = _rounded(subject, {"lowest": path.lowest, "highest": path.highest} | ends, path.highest - path.lowest)
    low, high, start, end = map(subject.units.value, levels.values())
    if low == high:
        return say("wandered.steady", **levels)
    if path.ends_apart:
        return say("wandered.direct" if {low, high} == {start, end} else "wandered.drifted", **levels)
    if path.extremes:
        at_lowest, at_highest = (_when(subject, point.date) for point in path.extremes)
        order = "up" if path.extremes[0].date < path.extremes[1].date else "down"
        if at_lowest != at_highest:
            swung = say(f"wandered.swung.{order}", **levels, at_lowest=at_lowest, at_highest=at_highest)
            ended = say.values["at_end"] not in (at_lowest, at_highest) and _ends_as_seen(subject, path)
            return joined(swung, say.those({"wandered.now": ended}, **levels))
    return say("wandered.ranged", **levels)


def _ends_as_seen(subject: Subject, path: Path) -> bool:
    """Whether the last block's values are near the smooth, which lags behind a swing. A season needs a year."""
    series, seasonal = subject.series, "year" in subject.findings.trend.cycles
    at = np.flatnonzero(~np.isnan(series.usable))
    last = series.usable[at[at > at[-1] - max(path.block, series.calendar.per_year * seasonal)]]
    return bool(abs(last.mean() - path.end.value) <= UNLIKE * (path.highest - path.lowest))


def steepest(subject: Subject) -> str:
    path = subject.findings.trend.path
    if not path or not path.steepest or subject.findings.trend.step:
        return ""
    begun, ended = (month_or_year(subject, point.date) for point in path.steepest)
    return subject.say.about("course").those({"steepest": begun != ended}, begun=begun, ended=ended)


def _step(subject: Subject, before: Path, step: Step) -> str:
    say = subject.say.about("course", step=step, before=step.before, after=step.after)
    way, moved = "up" if step.after > step.before else "down", before.course != "no clear change"
    told = [
        _path(subject, replace(before, setback=None), "whole") if moved else "",
        say(f"{'recent' if step.recent else 'step'}.{way}"),
    ]
    if since := step.since:
        levels = {"lowest": since.lowest, "highest": since.highest, "end": since.end.value}
        levels = _rounded(subject, levels, since.highest - since.lowest)
        told.append(say("since", **levels, at_end=_when(subject, since.end.date)))
    return joined(*told)


def _plainly(subject: Subject) -> str:
    """The values themselves, where there are too few to smooth."""
    series, say = subject.series, subject.say.about("course")
    values = series.usable[at := np.flatnonzero(~np.isnan(series.usable))]
    between = values.min() < values[[0, -1]].min() or values.max() > values[[0, -1]].max()
    first, last = map(subject.periods.during, series.dates(at[[0, -1]]))
    say = say.about(start=values[0], end=values[-1], at_start=first, at_end=last)
    return say("values.ranged" if between else "values.direct", lowest=values.min(), highest=values.max())


def month_or_year(subject: Subject, date: str) -> str:
    """No more exactly than a smooth can tell."""
    calendar, when = subject.series.calendar, datetime.fromisoformat(date)
    days = len(subject.series) * calendar.days
    if days >= YEARS_FROM or ("year" in subject.findings.trend.cycles and days >= SEASONAL_YEARS_FROM):
        return str((when + timedelta(days=calendar.days // 2 if calendar.days < 29 else 0)).year)
    if days >= MONTHS_FROM and calendar.days < 29:
        return f"{MONTHS[when.month - 1]} {when.year}"
    return day(date) if calendar.subdaily and days >= DAYS_FROM else subject.periods.name(date)


def _when(subject: Subject, date: str) -> str:
    time = month_or_year(subject, date)
    if time == subject.periods.name(date):
        return subject.periods.during(date)
    return subject.say.about("course")("when.day" if time == day(date) else "when.longer", time=time)


def _rounded(subject: Subject, levels: dict[str, float], move: float | None = None) -> dict[str, float]:
    """To two digits of the least move between them, or of a level that is smaller still and has a true zero."""
    move = move or min(np.abs(np.diff(list(levels.values())))) or abs(max(levels.values()))
    positive = subject.series.measure.has_true_zero and not (subject.series.usable < 0).any()
    sizes = {name: min(level, move) if positive else move for name, level in levels.items()}
    least = np.min(subject.series.usable, where=subject.series.usable > 0, initial=np.inf)
    sizes = {name: 0 if positive and levels[name] < least / 100 else size for name, size in sizes.items()}
    if subject.units.whole and move >= 10:  # Beside such a move, a part of one case is noise.
        sizes = {name: max(size, 10) for name, size in sizes.items()}
    return {name: round(levels[name], 1 - floor(log10(size))) if size else 0.0 for name, size in sizes.items()}
