"""Lists of groups and series in a sentence, short however many there are."""

from collections.abc import Iterable, Sequence

from reportgen.report.bulletin.members import Bulletin, Member, Roster
from reportgen.report.numbers import listing
from reportgen.report.wording import Wording

MOST_NAMED, MOST_URGENT = 6, 12


def naming(sentence: str, names: Sequence[str], say: Wording, most: int = MOST_NAMED) -> str:
    """The sentence about these, if there are any."""
    return say.those({sentence: len(names)}, names=listing(names, most=most))


def group_names(roster: Roster, members: Iterable[Member]) -> list[str]:
    return [(one.name or roster.say("unnamed")) if one.series.about.group else roster.label for one in members]


def series_names(bulletin: Bulletin, pairs: Iterable[tuple[Roster, Member]]) -> list[str]:
    """With the measure, where there are several."""
    return [
        roster.say("series", name=name) if bulletin.several and bulletin.by else name
        for roster, member in pairs
        for name in group_names(roster, [member])
    ]
