"""What is missing from the bulletin, and one note on the quality of its data."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.report.bulletin.members import Bulletin, Line, Roster
from reportgen.report.bulletin.naming import naming
from reportgen.report.document import Bullets, Parts
from reportgen.report.look import Look
from reportgen.report.sections.quality import cautions
from reportgen.report.wording import joined
from reportgen.series.record import About, Notice
from reportgen.series.series import Status

MOST_ERRORS = 20


def write(bulletin: Bulletin, _: Look) -> Parts:
    yield Bullets([_note(bulletin, roster) for roster in bulletin.rosters])
    errors = dict.fromkeys(_error(bulletin, failure) for failure in bulletin.failed)
    yield bulletin.say.paragraph({"data.errors": errors}, "heading")
    yield Bullets(list(errors)[:MOST_ERRORS], small=True)
    choices = dict.fromkeys(
        choice for roster in bulletin.rosters for choice in roster.groups[0].series.about.choices
    )
    listed = "; ".join(f"{choice.key}: {choice.value}" for choice in choices)
    yield bulletin.say.about("data").paragraph({"choices": choices}, "small", choices=listed)


def failures(bulletin: Bulletin) -> str:
    return naming("failed", [_failed_name(bulletin, failure) for failure in bulletin.failed], bulletin.say)


def brief(bulletin: Bulletin) -> str:
    """Page one's: the groups of which it can say nothing, and a total that rests on little."""
    say, lines = bulletin.say, [line for line in bulletin.lines if line.rung == "group" and bulletin.by]
    stopped = [
        line
        for line in lines
        if all(
            one.card.stale and not (one.rank.current or one.card.stale.ordinary) for one in line.members.values()
        )
    ]
    going = [line for line in lines if line not in stopped]
    notes = [naming("data.stopped", [line.name for line in stopped], say)]
    behind = {roster: _behind(roster, going) for roster in bulletin.rosters}
    alike = len({(roster.newest, *names) for roster, names in behind.items()}) == 1
    for roster, names in behind.items():
        say = roster.say
        sentence = "data.behind.alone" if alike else "data.behind.several"
        notes.append(naming(sentence, names, say) if roster.newest else say("data.empty"))
        notes.append(naming("data.turnover", roster.recent_turnover, say))
        notes.append(naming("data.absent", [line.name for line in going if roster.name not in line.members], say))
        notes.append(say.those({"data.unused": _unused_pools(roster)}))
        if roster.total and (latest := roster.total.card.latest) and latest.recent_effort:
            effort = roster.total.series.effort
            notes.append(
                say("data.thin", latest=latest, effort=None if effort is None else effort[latest.position])
            )
    return joined(*dict.fromkeys(notes))


def _behind(roster: Roster, lines: list[Line]) -> list[str]:
    return [line.name for line in lines if (one := line.members.get(roster.name)) and not one.rank.current]


def _unused_pools(roster: Roster) -> int:
    """From the latest period on, since a group whose results are all awaited has no value for it."""
    tested = [one.series for one in roster.groups if one.series.measure.is_infection_rate]
    return sum(int(one.pools.unused[max(roster.number - one.first, 0) :].sum()) for one in tested if one.pools)


def _failed_name(bulletin: Bulletin, failure: dict[str, Any]) -> str:
    return ", ".join(filter(None, [*failure["group"].values(), failure["measure"]])) or bulletin.say("unnamed")


def _error(bulletin: Bulletin, failure: dict[str, Any]) -> str:
    """A measure's error names it already. Its further lines are for whoever mends the config."""
    cause = failure["error"].partition("\n")[0].removesuffix("Choose one:").strip()
    return f"{_failed_name(bulletin, failure)}: {cause}" if failure["group"] else cause


def _note(bulletin: Bulletin, roster: Roster) -> str:
    about, groups = roster.total.series.about if roster.total else _merged(roster), roster.groups
    derived = roster.lead.series.measure.is_vector_index
    calendar, first = roster.periods.calendar, min(one.series.first for one in groups)
    say = roster.say.about(
        first=calendar.iso(np.array([first]))[0], rows=sum(int(one.series.rows.sum()) for one in groups)
    )
    partial = [
        one
        for one in groups
        if (one.series.status[max(roster.number - one.series.first + 1, 0) :] == Status.PARTIAL).any()
    ]
    by = dict(groups[0].series.about.group)
    notices = tuple(note for note in about.notices if not (note.code == "mixed" and note.column in by))
    return joined(
        say("data.derived" if derived else "data.rows"),
        cautions(replace(about, ledger=() if derived else about.ledger, notices=notices), say.about("quality")),
        say.those(
            {"data.provisional": partial, "data.no_total": roster.may_add_up and not (roster.whole or derived)}
        ),
    )


def _merged(roster: Roster) -> About:
    """The groups' ledgers and notices as one, for a measure without a total."""
    abouts = [member.series.about for member in roster.groups]
    lost = Counter[str]()
    notices: dict[tuple[str, str], Notice] = {}
    for about in abouts:
        lost.update({step.code: step.rows_in - step.rows_out for step in about.ledger})
        for note in about.notices:
            known = notices.get((note.code, note.column))
            notices[note.code, note.column] = replace(known, count=known.count + note.count) if known else note
    used = sum(about.ledger[-1].rows_out for about in abouts if about.ledger)
    steps = {step.code: step for about in abouts for step in about.ledger}
    ledger = tuple(replace(step, rows_in=used + lost[code], rows_out=used) for code, step in steps.items())
    return replace(abouts[0], ledger=ledger, notices=tuple(notices.values()))
