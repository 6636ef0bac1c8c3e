"""What needs action, then the total and what is new, then the table."""

from collections.abc import Iterable, Iterator, Sequence

from reportgen.analysis.findings.latest import Latest
from reportgen.report.bulletin import data, table, trend
from reportgen.report.bulletin.members import Bulletin, Member, Roster
from reportgen.report.bulletin.naming import MOST_URGENT, naming, series_names
from reportgen.report.document import Badge, Cluster, Paragraph, Parts
from reportgen.report.numbers import listing
from reportgen.report.sections.summary import status_badge
from reportgen.report.wording import Wording, joined

MOST_DESCRIBED = 4


def write(bulletin: Bulletin) -> Parts:
    say, rosters = bulletin.say, bulletin.rosters
    yield Cluster("badges", list(badges(bulletin)))
    yield Paragraph(joined(_stale(bulletin), *_action(bulletin)), "headline")
    yield Paragraph(joined(*_totals(bulletin)), "finding", say("lead.total" if bulletin.by else "lead.latest"))
    yield Paragraph(_lesser(bulletin), "finding", say("lead.also"))
    yield Paragraph(_changes(bulletin), "finding", say("lead.changes"))
    if not bulletin.several:
        yield Paragraph(trend.sentences(rosters[0]), "finding", say("lead.trend"))
    yield Paragraph(data.brief(bulletin), "finding", say("lead.data"))
    yield table.describe(bulletin)
    series = [roster.lead.series for roster in rosters]
    key = {
        "table.key.interval": bulletin.several and bulletin.by and any(one.low is not None for one in series),
        "table.key.pools": any(one.pools for one in series),
    }
    yield say.paragraph(key, "small")


def badges(bulletin: Bulletin) -> Iterator[Badge]:
    """The gravest first. Stale data raises no alarm."""
    say, live = bulletin.say, [roster for roster in bulletin.rosters if not roster.stale]
    members = [member for roster in live for member in roster.members]
    statuses = sorted({member.card.status for member in members if member.alarming})
    reached = any(member.needs_action for member in members)
    if reached:
        yield Badge(say("badge.threshold"), "far above usual")
    yield from (status_badge(status, None, say) for status in statuses)
    if len(live) < len(bulletin.rosters):
        yield Badge(say("badge.stale"), "stale")
    if bulletin.failed:
        yield Badge(say("badge.incomplete"), "stale")
    elif len(live) == len(bulletin.rosters) and not (reached or statuses):
        judged = any(member.card.usual for member in members)
        yield Badge(say("badge.calm"), "usual") if judged else status_badge("cannot tell", None, say)


def _stale(bulletin: Bulletin) -> str:
    old = [roster for roster in bulletin.rosters if roster.stale]
    if len(old) == len(bulletin.rosters):
        return bulletin.say("stale.all")
    return joined(*(roster.say("stale.measure") for roster in old))


def _action(bulletin: Bulletin) -> Iterator[str]:
    """Thresholds reached, then alarms, then what failed, and only then the calm. A period is named once."""
    rosters, said, say = bulletin.rosters, "", bulletin.say
    reached = [(roster, "reached", _reached(roster)) for roster in rosters]
    alarms = [(roster, side, _far(roster, side)) for side in ("above", "below") for roster in rosters]
    missed = [(roster, "missed", _missed(roster)) for roster, _, found in reached if not found]
    for news, after in (([*reached, *alarms], data.failures(bulletin)), (missed, "")):
        for roster, name, found in (one for one in news if one[2]):
            own = roster.say.about(when=roster.say("same_period")) if roster.newest == said else roster.say
            # Beside several measures, the table has the figures of an alarm.
            figure = "plain" if name in ("reached", "missed") else "name" if bulletin.several else "usual"
            yield _named(name, found, figure, own) if bulletin.by else _alone(name, found[0], own)
            said = roster.newest
        yield after
    if not any(found for *_, found in alarms):
        yield _calm(bulletin, say.about(when=say("same_period")) if said == bulletin.newest.newest else say)


def _reached(roster: Roster) -> list[Member]:
    """The total has its own paragraph, and is named here only if no part of it is."""
    parts = _by_value(one for one in (*roster.groups, *roster.subtotals) if one.needs_action)
    return parts or [one for one in roster.members if one.needs_action]


def _missed(roster: Roster) -> list[Member]:
    current = (one for one in roster.groups if one.rank.current and one.card.latest)
    return _by_value(current) if roster.threshold is not None else []


def _by_value(members: Iterable[Member]) -> list[Member]:
    return sorted(members, key=lambda member: (not member.rank.current, -member.card.standing.value))


def _far(roster: Roster, side: str) -> list[Member]:
    members = [*roster.groups, *roster.subtotals, *filter(None, [roster.total])]
    return [one for one in members if one.alarming and one.card.status == f"far {side} usual"]


def _alone(name: str, member: Member, say: Wording) -> str:
    return say(f"{name}.alone", value=member.latest_figure, usual=_norm(member, say))


def _norm(member: Member, say: Wording) -> str:
    """A median that was carried along with a rise or a fall may be like no past value."""
    if not (usual := member.card.usual):
        return ""
    return say("norm.usual" if usual.expected is None else "norm.expected", value=member.units.value(usual.median))


def _named(name: str, members: Sequence[Member], figure: str, say: Wording) -> str:
    def names(some: Iterable[Member], figure: str) -> str:
        words = [
            say(
                f"figure.{figure}",
                name=one.name or say("the_total" if one.card.seat.rung == "total" else "unnamed"),
                value=one.latest_figure,
                usual=_norm(one, say),
                date=one.card.standing.date,
            )
            for one in some
        ]
        return listing(words, most=MOST_URGENT)

    if name == "missed" and not any(one.card.standing.value for one in members):
        return say("missed.zero")
    members = members[:1] if name == "missed" else members
    now = names((one for one in members if one.rank.current), figure)
    late = names((one for one in members if not one.rank.current), "late")
    return joined(say.those({f"{name}.named": now}, names=now), say.those({f"{name}.late": late}, names=late))


def _calm(bulletin: Bulletin, say: Wording) -> str:
    judged = [member for _, member in bulletin.each() if member.rank.current and member.card.usual]
    doubtful = any(member.doubtful for member in judged)
    return say("unjudged" if not judged else "calm_but" if doubtful else "calm", count=len(judged))


def _lesser(bulletin: Bulletin) -> str:
    """Departures that are no alarm."""
    current = [pair for pair in bulletin.each() if pair[1].rank.current]
    say = bulletin.say.about(judged=sum(bool(member.card.usual) for _, member in current))
    sentences = {"far above usual": "doubtful.above", "far below usual": "doubtful.below", "above usual": "raised"}
    quiet = [pair for pair in current if not pair[1].rank.alarm]
    return joined(
        *(
            naming(
                sentence, series_names(bulletin, (pair for pair in quiet if pair[1].card.status == status)), say
            )
            for status, sentence in sentences.items()
        )
    )


def _totals(bulletin: Bulletin) -> Iterator[str]:
    said = ""
    for roster in bulletin.rosters[:MOST_DESCRIBED]:
        member = roster.total if bulletin.by else roster.lead
        if member and (latest := member.card.latest):
            when = roster.say("same_period") if latest.date == said else roster.periods.during(latest.date)
            yield _total(member, latest, roster.say.about(when=when))
            said = latest.date


def _total(member: Member, latest: Latest, say: Wording) -> str:
    usual, units = member.card.usual, member.units
    usual = None if latest.status == "cannot tell" else usual
    before = latest.previous if latest.adjacent else None
    move = "first" if not before else "up" if latest.value > before.value else "down"
    if before and units.value(before.value) == units.value(latest.value):
        move = "near"
    now = units.amount(latest.value).replace(units.value(latest.value), member.latest_figure, 1)
    say = say.about(
        now=now,
        before=before and member.figure(latest.position - 1),
        standing=usual and say.about("summary")(f"standing.{latest.status}"),
        span=usual and units.between(usual.low, usual.high),
    )
    reached = member.card.reached and member.card.seat.rung == "total"
    return joined(say(f"total.{'judged' if usual else 'plain'}.{move}"), say.those({"total.reached": reached}))


def _changes(bulletin: Bulletin) -> str:
    say, known = bulletin.say, [(*pair, changes) for pair in bulletin.each() if (changes := pair[1].card.changes)]
    compared = [one for one in known if one[2].comparable]
    if not compared:
        return say.those({"changes.incomparable": known})
    moves: dict[str, list[tuple[Roster, Member]]] = {key: [] for key in ("reached", "left", "far", "calmed")}
    for roster, member, changes in (one for one in compared if one[1].recent):
        was_far, card = changes.earlier_status == "far above usual", member.card
        far = card.status == "far above usual"
        happened = (
            card.reached > card.reached_before,
            card.reached < card.reached_before,
            far > was_far and member.alarming,
            far < was_far,
        )
        for key, did in zip(moves, happened, strict=True):
            moves[key] += [(roster, member)] * did
    added = max(changes.added for *_, changes in compared)
    revised, removed = (sum(getattr(changes, key) for *_, changes in compared) for key in ("revised", "removed"))
    # A group that has come or gone changes only the total.
    totals = (roster.total.card.changes for roster in bulletin.rosters if roster.total)
    revised = revised or sum(changes.revised for changes in totals if changes)
    opening = "added" if added else "none_added" if revised or removed else "none"
    return joined(
        say(f"changes.{opening}", count=added),
        *(naming(f"changes.{key}", series_names(bulletin, found), say) for key, found in moves.items()),
        say.those({"changes.revised": revised, "changes.removed": removed}),
    )
