"""Page one's notes on the data, and on what has changed in it since the last report."""

import numpy as np

from reportgen.report.numbers import column_words, listing
from reportgen.report.periods import weekday
from reportgen.report.sections.data import notice, zeroed
from reportgen.report.subject import Subject
from reportgen.report.wording import Wording, joined
from reportgen.series.off_season import off_season
from reportgen.series.record import About


def brief(subject: Subject) -> str:
    say = subject.say.about("quality")
    return joined(_coverage(subject, say), _ignored(subject, say), cautions(subject.series.about, say))


def cautions(about: About, say: Wording) -> str:
    dropped = [
        say(f"dropped.{step.code}", count=step.rows_in - step.rows_out)
        for step in about.ledger
        if say.has(f"dropped.{step.code}") and step.rows_in > step.rows_out
    ]
    used = about.ledger[-1].rows_out if about.ledger else np.inf
    # A few repeated rows are ordinary, and are left to the section on the data.
    notes = [note for note in about.notices if note.code != "repeats" or 3 * note.count >= used]
    warnings = [notice(note, say, "caution") for note in notes if say.has(f"caution.{note.code}")]
    mixed = [column_words(note.column) for note in notes if note.code == "mixed"]
    return joined(*dropped, *warnings, say.those({"mixed": mixed}, columns=mixed))


def _coverage(subject: Subject, say: Wording) -> str:
    extent, latest, efforts = subject.extent, subject.findings.latest, subject.series.effort
    effort = efforts[latest.position] if latest and efforts is not None else 0
    gaps = "gaps" if not extent.closed else "closed_and_gaps" if extent.gap_count else "closed"
    conditions = {
        "closing_gap": latest and extent.closing_gap,
        "thin_effort": latest and latest.recent_effort,
        gaps: not extent.off_season and extent.not_sampled,
        "seasons" if _still_pauses(subject) else "seasons_once": extent.off_season
        and extent.periods - extent.not_sampled,
        "gaps_in_season": extent.off_season and extent.not_sampled - extent.off_season,
        "spans" if extent.partial or extent.filled else "whole": not extent.not_sampled and extent.periods,
        "partial": extent.partial,
        "zeroed" if zeroed(subject) else "filled": extent.filled,
        "provisional": extent.provisional,
    }
    say = say.about(period=extent.provisional and subject.periods.name(extent.provisional.date), effort=effort)
    say = say.about(span=say("span.stale" if subject.stale else "span.current"))
    return say.those(conditions, efforts=subject.units.efforts(effort), days=[*map(weekday, extent.closed)])


def _still_pauses(subject: Subject) -> bool:
    return bool(off_season(subject.series)[-2 * round(subject.series.calendar.per_year) :].any())


def _ignored(subject: Subject, say: Wording) -> str:
    ignored, latest = subject.findings.ignored, subject.findings.latest
    ends = [subject.periods.last_day(span.last) if subject.periods.weeks else span.last for span in ignored]
    spans = [
        say("ignored.span", span=span, end=end, count=span.periods)
        for span, end in zip(ignored, ends, strict=True)
    ]
    covered = latest and any(0 <= latest.position - span.position < span.periods for span in ignored)
    return say.those({"ignored.spans": spans, "ignored.latest": covered}, spans=listing(spans, most=3))


def since_last(subject: Subject) -> str:
    say, changes, latest = subject.say.about("quality"), subject.changes, subject.findings.latest
    if not changes or not changes.comparable:
        return say.those({"changes.incomparable": changes})
    status = latest.status if latest else "cannot tell"
    trend = subject.findings.trend
    turned = changes.earlier_course not in (None, trend.course)
    conditions = {
        "changes.added": changes.added,
        "changes.none_added" if changes.revised or changes.removed else "changes.none": not changes.added,
        "changes.ran_to": changes.earlier_latest not in (None, latest and latest.date),
        "changes.revised": changes.revised,
        "changes.removed": changes.removed,
        "changes.status": changes.earlier_status != status,
        "changes.course": turned,
        "changes.trend": not turned and changes.earlier_trend != trend.verdict and trend.has_one_rate,
    }
    return say.those(conditions, status=status)
