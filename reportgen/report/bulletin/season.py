"""Small charts of groups by measures: this season over the usual band, on shared scales."""

from itertools import chain

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.report.bulletin.members import Bulletin, Line, Member, Roster
from reportgen.report.cards import NEAR
from reportgen.report.charts import ACROSS, BAND, CONTRAST, GREY, INK, Chart, Mark, Panel, TimeAxis
from reportgen.report.document import Cluster, Parts
from reportgen.report.look import Look
from reportgen.report.wording import Wording
from reportgen.series.series import Status

MOST_CHARTS, ACROSS_PAGE = 27, 3
HEIGHT = 70
SHARED_WITHIN = 12
"""A series whose range is this many times under that of all would be a flat line on a shared scale."""
WHOLE_RECORD = 160


def write(bulletin: Bulletin, _: Look) -> Parts:
    rosters, numbers = bulletin.rosters, _window(bulletin)
    lines = [line for line in bulletin.lines if any(_has_values(one, numbers) for one in line.members.values())]
    shown = lines[: max(MOST_CHARTS // len(rosters) // ACROSS_PAGE, 1) * ACROSS_PAGE]
    if not shown:
        return
    tops = {roster.name: _shared_range(roster, shown, numbers) for roster in rosters}
    banded = any(
        np.isfinite(one.usual_at("low", numbers)).any() for line in shown for one in line.members.values()
    )
    conditions = {
        "season.band" if banded else "season.plain": True,
        "season.threshold": any(roster.threshold is not None for roster in rosters),
        "season.shared"
        if all(tops.values())
        else "season.some_shared"
        if any(tops.values())
        else "season.own": bulletin.by,
        "season.own_total": any(
            one.total and one.lead.series.measure.additive and tops[one.name] for one in rosters
        ),
        "season.some": len(shown) < len(lines) and len(lines),
    }
    grid = [[_chart(bulletin, one, line, numbers, tops[one.name]) for line in shown] for one in rosters]
    # Three measures stand side by side. Any other number of them follow one another.
    runs = grid if bulletin.by and len(rosters) != ACROSS_PAGE else [[*chain(*zip(*grid, strict=True))]]
    first, *rest = (
        Cluster("thirds", run[at : at + ACROSS_PAGE]) for run in runs for at in range(0, len(run), ACROSS_PAGE)
    )
    yield Cluster("together", [bulletin.say.paragraph(conditions, "small", shown=len(shown)), first])
    yield from rest


def _has_values(member: Member, numbers: Ints) -> bool:
    return bool(np.isfinite(member.at(member.series.value, numbers)).any())


def _window(bulletin: Bulletin) -> Ints:
    """The calendar's periods that every chart shows."""
    series, last = bulletin.newest.lead.series, bulletin.newest.number
    members = [member for _, member in bulletin.each()][: 4 * MOST_CHARTS]
    yearly = sum(bool(one.card.usual and one.card.usual.cycle == "year") for one in members) > len(members) / 3
    numbers = last + np.arange(1 - (WHOLE_RECORD if series.calendar.per_year <= 53 else NEAR), 2)
    if yearly and series.calendar.per_year <= 53:
        year = series.calendar.cycles[-1]
        near = last + np.arange(-year.slots, year.slots + 1)
        seasons = series.calendar.place(near, year, series.season_start)[0]
        # A season that has only just begun is shown with the end of the last.
        numbers = near[(seasons == seasons[year.slots]) | ((near <= last) & (near >= last - year.slots // 4))]
    drawn = [
        some for one in members for some in (one.at(one.series.value, numbers), one.usual_at("median", numbers))
    ]
    filled = numbers[np.isfinite(drawn).any(axis=0)]
    return np.arange(filled[0], filled[-1] + 1) if len(filled) else numbers


def _drawn(member: Member, numbers: Ints) -> Floats:
    values = np.r_[
        member.at(member.series.usable, numbers), *(member.usual_at(end, numbers) for end in ("low", "high"))
    ]
    return values[np.isfinite(values)]


def _on_own_scale(member: Member) -> bool:
    return member.card.seat.rung != "group" and member.series.measure.additive


def _shared_range(roster: Roster, lines: list[Line], numbers: Ints) -> tuple[float, float] | None:
    members = [one for line in lines if (one := line.members.get(roster.name)) and not _on_own_scale(one)]
    ends = np.array([(some.min(), some.max()) for one in members if len(some := _drawn(one, numbers))])
    if not len(ends):
        return None
    spans = np.ptp(ends if roster.threshold is None else np.c_[ends, [roster.threshold] * len(ends)], axis=1)
    if np.ptp(ends) > SHARED_WITHIN * spans[spans > 0].min(initial=np.inf):
        return None
    return float(ends.min()), float(ends.max())


def _chart(
    bulletin: Bulletin, roster: Roster, line: Line, numbers: Ints, reach: tuple[float, float] | None
) -> Chart:
    say, member, x = roster.say, line.members.get(roster.name), np.arange(len(numbers))
    title = roster.label if not bulletin.by else say("series", name=line.name) if bulletin.several else line.name
    marks = _marks(member, numbers, say.about("main_chart")) if member else []
    shares = not (member and _on_own_scale(member))
    if roster.threshold is not None and shares:
        marks.append(
            Mark("dotted", ACROSS, roster.threshold, CONTRAST, 1, say.about("main_chart")("key.threshold"))
        )
    axis = TimeAxis(roster.lead.series.calendar, int(numbers[0]), 0, int(x[-1]))
    panel = Panel(
        "" if bulletin.by else roster.lead.units.words,
        marks,
        HEIGHT,
        reach=reach if reach and shares else (),
        units=(member or roster.lead).units,
    )
    title = title if member else say("season.absent" if line.rung == "group" else "season.no_total", title=title)
    return Chart(title, say("season.alt", title=title), axis, [panel], size="third", explained=True, name=title)


def _marks(member: Member, numbers: Ints, say: Wording) -> list[Mark]:
    series, x = member.series, np.arange(len(numbers))
    values, partial = member.at(series.value, numbers), member.at(series.status, numbers) == Status.PARTIAL
    latest = numbers - series.first == (member.card.latest.position if member.card.latest else None)
    latest &= member.at(series.imprecise, numbers) == 0
    return [
        Mark(
            "band",
            x,
            member.usual_at("high", numbers),
            BAND,
            label=say("key.range"),
            base=member.usual_at("low", numbers),
        ),
        Mark("dashed", x, member.usual_at("median", numbers), INK, 0.8, say("key.usual")),
        Mark("line", x, member.at(series.usable, numbers), label=say("key.observed")),
        Mark("rings", x[partial], values[partial], GREY, 5.5, say("key.partial")),
        Mark("dots", x[latest], values[latest], size=5.5),
    ]
