"""Species by place, in the latest period."""

from collections import Counter

import numpy as np

from reportgen.report.bulletin.members import Bulletin, Member, Roster
from reportgen.report.bulletin.table import abridged, first_column, name_cell
from reportgen.report.document import Parts
from reportgen.report.look import Look
from reportgen.report.numbers import MISSING, first_upper

MOST_SPECIES, SIDE_BY_SIDE, ROWS_ON_PAPER = 6, 8, 20


def write(bulletin: Bulletin, _: Look) -> Parts:
    """One table, while the measures' species fit side by side."""
    found = {roster: {one: _values(roster, one) for one in roster.members} for roster in bulletin.rosters}
    main = {roster: _main(roster, values) for roster, values in found.items()}
    main = {roster: names for roster, names in main.items() if len(names) > 1}
    together = sum(map(len, main.values())) <= SIDE_BY_SIDE and len(main) > 1
    say, hidden = bulletin.say, any(len(names) > MOST_SPECIES for names in main.values())
    yield say.paragraph({"species.some": hidden and MOST_SPECIES}, "small")
    for rosters in [list(main)] if together else [[roster] for roster in main]:
        columns = [(roster, name) for roster in rosters for name in main[roster][:MOST_SPECIES]]
        rows = [
            [name_cell(line) if bulletin.by else say("all"), *cells]
            for line in bulletin.lines
            if set(cells := [_cell(line.members.get(one.name), found[one], name) for one, name in columns])
            != {MISSING}
        ]
        header = [one.say("species.column", name=name) if together else name for one, name in columns]
        caption = (
            say("species.all")
            if together
            else rosters[0].say("species.alone", axis=first_upper(rosters[0].lead.units.axis))
        )
        yield abridged(
            bulletin, caption, [first_column(bulletin) if bulletin.by else "", *header], rows, ROWS_ON_PAPER
        )


def _values(roster: Roster, member: Member) -> dict[str, float] | None:
    """None where the group has no value for the period. A species that it lacks had none, or was not tested."""
    parts = next((one for one in member.series.breakdowns if one.kind == "species"), None)
    if not (parts and member.card.latest and roster.is_current(member)):
        return None
    now = parts.period == member.card.latest.position
    values = parts.total[now] if parts.effort is None else parts.total[now] / parts.effort[now]
    named = {parts.names[part]: value for part, value in zip(parts.part[now], values.tolist(), strict=True)}
    return named | {"": 0.0 if parts.absent_is_zero else np.nan}


def _main(roster: Roster, found: dict[Member, dict[str, float] | None]) -> list[str]:
    """The largest first, and in the order of their names where all fit."""
    sizes = Counter[str]()
    for member in roster.groups:
        sizes.update({name: np.nan_to_num(value) for name, value in (found[member] or {}).items() if name})
    names = [name for name, _ in sizes.most_common()]
    return sorted(names) if len(names) <= MOST_SPECIES else names


def _cell(member: Member | None, found: dict[Member, dict[str, float] | None], name: str) -> str:
    values = found[member] if member else None
    if not (member and values) or np.isnan(value := values.get(name, values[""])):
        return MISSING
    return member.units.value(value)
