"""The long run of each group, with steady trends corrected for their number."""

from functools import partial

from reportgen.report.bulletin.members import FEW_GROUPS, Bulletin, Roster
from reportgen.report.bulletin.naming import MOST_NAMED, group_names, naming
from reportgen.report.document import Bullets, Parts
from reportgen.report.look import Look
from reportgen.report.wording import joined


def write(bulletin: Bulletin, _: Look) -> Parts:
    """With one measure this stands on page one, and without groups in its table."""
    if bulletin.several and bulletin.by:
        yield Bullets([roster.say("trend.measure", sentences=sentences(roster)) for roster in bulletin.rosters])


def sentences(roster: Roster) -> str:
    """Of many groups, the largest are named."""
    name = partial(naming, most=MOST_NAMED if len(roster.groups) <= FEW_GROUPS else 3)
    say, groups = roster.say, sorted(roster.groups, key=lambda member: -abs(member.card.standing.value))
    total = roster.total and (roster.total.card.shape or roster.total.card.trend.course)
    whole = say.those(
        {"trend.total": total and total != "no clear change" and not roster.turnover()}, course=total
    )
    plain = [one for one in groups if not one.card.shape]
    courses = [
        name(
            "trend.course",
            group_names(roster, (one for one in groups if one.card.shape == shape)),
            say.about(course=shape),
        )
        for shape in dict.fromkeys(one.card.shape for one in groups if one.card.shape)
    ]
    if not (tested := sum(one.rank.verdict != "too short" for one in groups)):
        return joined(whole, *courses) or say("trend.too_short")
    ways = [
        name(f"trend.{way}", group_names(roster, (one for one in plain if one.rank.verdict == way)), say)
        for way in ("rising", "falling")
    ]
    dropped = group_names(roster, (one for one in plain if one.rank.verdict != one.card.trend.verdict))
    level = sum(one.rank.verdict == "no clear trend" for one in plain)
    rest = say.those({"trend.others": level} if any(ways) or courses else {"trend.none": tested})
    return joined(whole, *ways, *courses, rest, name("trend.dropped", dropped, say))
