"""The table of groups by measures, for the latest period."""

from typing import Any

from reportgen.report.bulletin.members import Bulletin, Line, Member, Roster
from reportgen.report.document import Badge, Cell, DataTable
from reportgen.report.numbers import MISSING, Formatted, column_words, first_upper, listing
from reportgen.report.sections.summary import status_badge
from reportgen.report.sections.uncertainty import interval
from reportgen.report.wording import joined

ROWS_ON_PAPER = 40


def describe(bulletin: Bulletin) -> DataTable:
    say, rosters = bulletin.say, bulletin.rosters
    if bulletin.several and bulletin.by:
        header = [_heading(bulletin, roster) for roster in rosters]
        rows = [[name_cell(line), *(_whole(one, line) for one in rosters)] for line in bulletin.lines]
        return abridged(bulletin, say("table.measures"), [first_column(bulletin), *header], rows)
    if bulletin.by:
        listed = [
            (name_cell(line, link=True), rosters[0], line.members[rosters[0].name]) for line in bulletin.lines
        ]
    else:
        listed = [(_linked(_heading(bulletin, one), one.lead), one, one.lead) for one in rosters]
    columns = {"value": _value, "interval": _interval, "usual": _usual, "status": _status, "sample": _sample}
    found = {key: [fill(*row[1:]) for row in listed] for key, fill in (columns | {"trend": _trend}).items()}
    filled = {key: [cell or MISSING for cell in cells] for key, cells in found.items() if any(cells)}
    header = [first_column(bulletin), *(say(f"table.column.{key}") for key in filled)]
    caption = say("table.groups", axis=rosters[0].lead.units.axis) if bulletin.by else say("table.alone")
    return abridged(bulletin, caption, header, [*zip([row[0] for row in listed], *filled.values(), strict=True)])


def abridged(
    bulletin: Bulletin, caption: str, header: list[str], rows: list[Any], most: int = ROWS_ON_PAPER
) -> DataTable:
    shorter = bulletin.say.those(
        {"table.abridged": len(rows) > most}, caption=caption, shown=most, count=len(rows)
    )
    return DataTable(caption, header, rows, (shorter, slice(most)) if shorter else None)


def first_column(bulletin: Bulletin) -> str:
    return first_upper(listing(map(column_words, bulletin.by))) or bulletin.say("table.column.measure")


def name_cell(line: Line, *, link: bool = False) -> Cell:
    folder = next(iter(line.members.values())).card.seat.folder if link else ""
    return Cell([line.name], line.name, folder=folder, strong=line.rung != "group")


def _linked(name: str, member: Member) -> Cell:
    return Cell([name], name, folder=member.card.seat.folder)


def _heading(bulletin: Bulletin, roster: Roster) -> str:
    """A laboratory's results may be a week behind the traps'."""
    behind = roster.newest and roster.newest != bulletin.newest.newest
    return joined(
        first_upper(roster.lead.units.axis), roster.say.those({"table.behind": behind}, date=roster.newest)
    )


def _whole(roster: Roster, line: Line) -> Cell:
    """All that the columns of one measure would say."""
    say, member = roster.say, line.members.get(roster.name)
    if member is None:
        return Cell([say("cell.absent" if line.rung == "group" else "cell.no_total")], {})
    value, span, usual, sample = (fill(roster, member) for fill in (_value, _interval, _usual, _sample))
    status = _status(roster, member)
    first = say("cell.interval", value=value, interval=span) if span else value or MISSING
    shown, norm = status.lines, usual and say("cell.usual", usual=usual)
    if usual and member.needs_action and not member.card.stale:  # One badge is enough.
        word = say("cell.unsure", status=member.card.status) if member.doubtful else member.card.status
        shown, norm = shown[:1], say("cell.against", status=word, usual=usual)
    details = " · ".join(filter(None, [norm, None if member.series.measure.is_vector_index else sample]))
    raw = {"": value.raw if value else None, **(span.raw if span else {})}
    raw |= {"usual": usual.raw[""] if usual else None} | {key or "status": one for key, one in status.raw.items()}
    lines: list[str | Badge] = [first, *shown, *filter(None, [details])]
    return Cell(lines, raw | (sample.raw if sample else {}), member.card.seat.folder)


def _status(roster: Roster, member: Member) -> Cell:
    card, say, date = member.card, roster.say, member.card.standing.date
    lines: list[str | Badge] = (
        [Badge(say("cell.reached"), "far above usual")] if member.needs_action and not card.stale else []
    )
    if member.only_zeros:
        lines.append(say("cell.zeros"))
    elif member.doubtful and not card.stale:
        lines.append(Badge(say("cell.doubtful", status=card.status), card.status.removeprefix("far ")))
    elif card.usual and card.status == "cannot tell" and not card.stale:
        lines.append(Badge(say.about("summary")("badge.uncertain")))
    elif date and (roster.judged or card.stale):
        lines.append(status_badge(card.status, card.stale, say))
    if card.stale and card.usual and roster.is_current(member):
        lines.append(say("cell.was", status=card.status))
    if not roster.is_current(member):
        lines.append(say("cell.last" if date else "cell.none", value=member.latest_figure, date=date))
    raw = {"": card.status, "period": date, "threshold reached": card.reached, "out of date": bool(card.stale)}
    return Cell(lines, raw)


def _now(roster: Roster, member: Member) -> int | None:
    """The latest period's position. An older value must not pass for the present one."""
    return member.card.latest.position if member.card.latest and roster.is_current(member) else None


def _value(roster: Roster, member: Member) -> Formatted | None:
    return None if _now(roster, member) is None else member.latest_figure


def _interval(roster: Roster, member: Member) -> Formatted | None:
    ends = None if (at := _now(roster, member)) is None else interval(member.series, at)
    return member.units.between(*ends) if ends else None


def _usual(roster: Roster, member: Member) -> Formatted | None:
    if _now(roster, member) is None or not (usual := member.card.usual):
        return None
    return Formatted(member.units.value(usual.median), {"": usual.median, "low": usual.low, "high": usual.high})


def _sample(roster: Roster, member: Member) -> Formatted | None:
    at, series = _now(roster, member), member.series
    if at is not None and (pools := series.pools):
        counts = {name: int(getattr(pools, name)[at]) for name in ("positive", "tested", "insects")}
        return Formatted(roster.say("cell.pools", **counts, count=counts["tested"]), counts)
    if at is None or series.effort is None or not series.measure.trapped:
        return None
    effort = float(series.effort[at])
    return Formatted(
        roster.say("cell.effort", count=effort, efforts=member.units.efforts(effort)), {"effort": effort}
    )


def _trend(roster: Roster, member: Member) -> Formatted | None:
    say, trend, verdict = roster.say, member.card.trend, member.card.shape or member.rank.verdict
    if member.only_zeros or (member is roster.total and roster.turnover()):
        return None
    raw = {"": verdict, "adjusted p": member.rank.adjusted_p_value}
    if verdict in ("rising", "falling") and trend.change and not trend.vague:
        size = member.units.change(abs(trend.change.estimate), trend.percent, bare=True)
        return Formatted(say("cell.rate", verdict=verdict, size=size, each=say(f"per.{trend.per}")), raw)
    return Formatted(verdict, raw)
