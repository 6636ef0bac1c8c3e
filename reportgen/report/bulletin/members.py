"""All that a bulletin's sections know: its series, by measure and by row."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, get_args

import numpy as np

from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.findings.groups import Rank, Standing
from reportgen.analysis.findings.ratios import Ratio, Ratios
from reportgen.analysis.findings.stale import Stale
from reportgen.arrays import Floats, Ints, take
from reportgen.report.bulletin.turnover import joined_or_left
from reportgen.report.cards import Card, Rung
from reportgen.report.numbers import Formatted, Quantity, first_upper
from reportgen.report.periods import Periods
from reportgen.report.wording import Wording, wording_for
from reportgen.series.series import Series

FEW_GROUPS = 15
"""Up to so many stand in the order of their names, after those that need action. More stand by size."""


@dataclass(frozen=True, eq=False)
class Member:
    series: Series
    card: Card
    rank: Rank
    ratio: Ratio | Skipped | None = None
    """To its roster's reference."""

    @property
    def name(self) -> str:
        return self.series.about.name

    @cached_property
    def units(self) -> Quantity:
        values = self.series.usable[~np.isnan(self.series.usable)]
        spread = float(values.std(ddof=1)) if len(values) > 1 else None
        return Quantity(self.series.about.label, self.series.measure, spread, not (values % 1).any())

    @property
    def recent(self) -> bool:
        """A group that is only late still speaks of the present. One that stopped long ago does not."""
        return self.rank.current or not self.card.stale

    @property
    def needs_action(self) -> bool:
        return self.card.reached and self.recent

    @property
    def alarming(self) -> bool:
        return self.rank.alarm and self.recent

    @property
    def doubtful(self) -> bool:
        """Far from usual by itself, but no alarm."""
        return self.card.status.startswith("far") and not self.rank.alarm

    @property
    def only_zeros(self) -> bool:
        return bool(self.card.latest) and not np.nan_to_num(self.series.usable).any()

    def at(self, values: np.ndarray, numbers: Ints) -> Floats:
        """One of the series' arrays, at these periods of the calendar."""
        return take(values, numbers - self.series.first)

    def usual_at(self, end: str, numbers: Ints) -> Floats:
        """The `low`, `median` or `high` of what is usual for the season."""
        band = self.card.latest.band if self.card.latest and self.card.usual and self.card.usual.cycle else None
        if band is None or not len(band.positions):
            return np.full(len(numbers), np.nan)
        return take(getattr(band, end), numbers - self.series.first - band.positions[0])

    def figure(self, position: int) -> Formatted:
        """Where every pool was positive, there is only a lower bound."""
        value, pools = self.units.value(float(self.series.value[position])), self.series.pools
        return Formatted(f"≥\xa0{value}", value.raw) if pools and pools.all_positive[position] else value

    @property
    def latest_figure(self) -> Formatted:
        return self.figure(self.card.latest.position) if self.card.latest else self.units.value(None)


@dataclass(frozen=True, eq=False)
class Roster:
    """The series of one measure."""

    name: str
    members: Sequence[Member]
    reference: str | None = None
    """The group that the others are compared with."""

    @cached_property
    def groups(self) -> list[Member]:
        """Those that reached the threshold first, and then the most unusual."""
        found = [member for member in self.members if member.card.seat.rung == "group"]
        return sorted(found, key=lambda member: (not member.needs_action, member.rank.place))

    @property
    def subtotals(self) -> list[Member]:
        return [member for member in self.members if member.card.seat.rung == "subtotal"]

    @cached_property
    def total(self) -> Member | None:
        return next((member for member in self.members if member.card.seat.rung == "total"), None)

    def turnover(self, since: int = 0) -> list[str]:
        return joined_or_left(self.total.series, [one.series for one in self.groups], since) if self.total else []

    @cached_property
    def recent_turnover(self) -> list[str]:
        """The large groups that joined or left the total since the periods that it is compared with."""
        usual = self.total and self.total.card.usual
        return self.turnover(int(min(usual.positions, default=0)) if usual else 0)

    @property
    def whole(self) -> bool:
        """Whether `lead` covers all the rows."""
        return bool(self.total) or len(self.groups) == 1

    @property
    def may_add_up(self) -> bool:
        return self.lead.series.measure.combines or self.lead.series.measure.assumed

    @cached_property
    def lead(self) -> Member:
        """The series whose name and units stand for all."""
        return self.total or self.groups[0]

    @cached_property
    def label(self) -> str:
        labels = {member.units.label for member in self.members}
        return first_upper(self.lead.units.label if self.total or len(labels) == 1 else self.name or min(labels))

    @property
    def key(self) -> str:
        """Its name in the data files."""
        return self.name or self.label

    @cached_property
    def newest(self) -> str:
        """The latest period in which any group has a complete value, or nothing."""
        return max(member.card.standing.date or "" for member in self.groups)

    @cached_property
    def number(self) -> int:
        """That period's, on the calendar."""
        return max(one.series.first + (one.card.latest.position if one.card.latest else 0) for one in self.groups)

    @property
    def stale(self) -> Stale | None:
        """If the newest groups are stale, all are."""
        return next((member.card.stale for member in self.groups if member.rank.current), None)

    @cached_property
    def judged(self) -> bool:
        return any(member.card.usual for member in self.members)

    @cached_property
    def threshold(self) -> float | None:
        limits = (member.card.latest.threshold for member in self.groups if member.card.latest)
        return next((limit.value for limit in limits if limit), None)

    @cached_property
    def periods(self) -> Periods:
        return Periods(self.lead.series.calendar, self.lead.series.season_start)

    @cached_property
    def say(self) -> Wording:
        say = wording_for(self.lead.units, self.periods, self.stale)
        when = self.newest and self.periods.during(self.newest)
        return say.about("bulletin", when=when, limit=self.threshold, label=self.label, measure=self.label)

    def is_current(self, member: Member) -> bool:
        return bool(self.newest) and member.card.standing.date == self.newest


@dataclass(frozen=True)
class Line:
    """One group's series, by measure."""

    name: str
    rung: Rung
    members: dict[str, Member] = field(default_factory=dict)

    @property
    def urgency(self) -> tuple[bool, bool, bool]:
        members = self.members.values()
        action, alarm = any(one.needs_action for one in members), any(one.alarming for one in members)
        return not action, not alarm, not any(one.recent for one in members)


@dataclass(frozen=True, eq=False)
class Bulletin:
    rosters: Sequence[Roster]
    failed: Sequence[dict[str, Any]]
    """The `measure`, the `group` and the `error` of each. A whole measure has no group."""
    alpha: float

    @cached_property
    def newest(self) -> Roster:
        return max(self.rosters, key=lambda roster: roster.newest)

    @property
    def say(self) -> Wording:
        return self.newest.say

    @cached_property
    def by(self) -> list[str]:
        return [column for column, _ in self.rosters[0].groups[0].series.about.group]

    @property
    def several(self) -> bool:
        return len(self.rosters) > 1

    def each(self) -> Iterator[tuple[Roster, Member]]:
        return ((roster, member) for roster in self.rosters for member in roster.groups)

    @cached_property
    def lines(self) -> list[Line]:
        """The total, the subtotals, and then the groups, those that need action first."""
        folds = all(
            len({one.series.about.key for one in some.groups}) == len(some.groups) for some in self.rosters
        )
        found: dict[object, Line] = {}
        for roster in self.rosters:
            for member in roster.members:
                about, rung = member.series.about, member.card.seat.rung
                line = Line(member.name or self.say("all" if rung == "total" else "unnamed"), rung)
                key = about.key if folds else member.name
                found.setdefault((rung, key), line).members[roster.name] = member
        few = sum(line.rung == "group" for line in found.values()) <= FEW_GROUPS

        def order(line: Line) -> tuple[object, ...]:
            first = next(iter(line.members.values()))
            far = any(one.rank.current and one.card.status == "far above usual" for one in line.members.values())
            apart = self.rosters[0].name not in line.members
            size = (not far, apart, not first.rank.current, -first.card.standing.value)
            rest = (*line.urgency, line.name.casefold() if few else size) if line.rung == "group" else ()
            return get_args(Rung).index(line.rung), *rest

        return sorted(found.values(), key=order)


def assemble(
    found: Sequence[tuple[Series, Card]],
    rank: Callable[[list[list[Standing]]], list[list[Rank]]],
    failed: Sequence[dict[str, Any]],
    alpha: float,
    compare: Callable[[str, list[Series]], Ratios | None] = lambda measure, groups: None,
) -> Bulletin:
    """A total is one series that was named beforehand, so it is ranked alone."""
    groups: dict[str, list[tuple[Series, Card]]] = {}
    for series, card in found:
        if card.seat.rung == "group":
            groups.setdefault(card.seat.measure, []).append((series, card))
    ranks, rosters = rank([[card.standing for _, card in some] for some in groups.values()]), []
    for (name, some), own in zip(groups.items(), ranks, strict=True):
        wholes = [
            (series, card) for series, card in found if card.seat.rung != "group" and card.seat.measure == name
        ]
        newest = max(card.standing.date or "" for _, card in some)
        members = [
            Member(series, card, replace(rank([[card.standing]])[0][0], current=card.standing.date == newest))
            for series, card in wholes
        ]
        ratios = compare(name, [series for series, _ in some])
        beside = zip(some, own, ratios.groups if ratios else [None] * len(some), strict=True)
        members += [Member(*pair, one, ratio) for pair, one, ratio in beside]
        rosters.append(_like_with_like(Roster(name, members, ratios.reference if ratios else None)))
    return Bulletin(rosters, failed, alpha)


def _like_with_like(roster: Roster) -> Roster:
    """A total that is compared with a sum of other groups raises no alarm."""
    if not ((total := roster.total) and roster.recent_turnover):
        return roster
    quiet = replace(total, rank=replace(total.rank, alarm=False))
    return replace(roster, members=[quiet if one is total else one for one in roster.members])
