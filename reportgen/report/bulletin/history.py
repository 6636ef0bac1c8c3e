"""The last periods side by side, each beside what was usual for it."""

import numpy as np

from reportgen.report.bulletin.members import Bulletin, Member
from reportgen.report.bulletin.table import abridged, first_column, name_cell
from reportgen.report.document import Cell, Cluster, DataTable, Parts
from reportgen.report.look import Look
from reportgen.report.numbers import MISSING, Formatted, first_upper
from reportgen.report.wording import Wording
from reportgen.series.series import Status

MOST_PERIODS, FEWEST_PERIODS, ROWS_ON_PAPER = 6, 3, 16
ROOM = 72
"""The characters that a row's figures may take."""


def write(bulletin: Bulletin, _: Look) -> Parts:
    say, periods, last = bulletin.say, bulletin.newest.periods, bulletin.newest.number
    widest = max(len(_cell(member, last, say)) for roster in bulletin.rosters for member in roster.members)
    numbers = last + np.arange(1 - min(max(ROOM // (widest + 2), FEWEST_PERIODS), MOST_PERIODS), 1)
    header = [first_column(bulletin), *map(periods.short, periods.calendar.iso(numbers))]

    def table(caption: str, listed: list[tuple[Cell | str, Member]]) -> DataTable:
        rows = [[name, *(_cell(member, number, say) for number in numbers.tolist())] for name, member in listed]
        return abridged(
            bulletin, caption, header, [row for row in rows if set(row[1:]) != {MISSING}], ROWS_ON_PAPER
        )

    if bulletin.by:
        tables = [
            table(
                first_upper(roster.lead.units.axis),
                [(name_cell(line), one) for line in bulletin.lines if (one := line.members.get(roster.name))],
            )
            for roster in bulletin.rosters
        ]
    else:
        tables = [table("", [(first_upper(one.lead.units.axis), one.lead) for one in bulletin.rosters])]
    cells = [cell for one in tables for row in one.rows for cell in row[1:] if isinstance(cell, Formatted)]
    conditions = {
        "history.usual": any("usual" in cell.raw for cell in cells),
        "history.partial": any("partial" in cell.raw for cell in cells),
    }
    yield say.paragraph(conditions, "small")
    yield from (Cluster("together", [one]) for one in tables if one)


def _cell(member: Member, number: int, say: Wording) -> str:
    position, series = number - member.series.first, member.series
    if not 0 <= position < len(series) or np.isnan(series.value[position]):
        return MISSING
    value, usual = member.figure(position), float(member.usual_at("median", np.array([number]))[0])
    if series.status[position] == Status.PARTIAL:
        return Formatted(say("history.cell.partial", value=value), {"": value.raw, "partial": True})
    if np.isnan(usual):
        return Formatted(value, {"": value.raw})
    text = say("history.cell.usual", value=value, usual=member.units.value(usual))
    return Formatted(text, {"": value.raw, "usual": usual})
