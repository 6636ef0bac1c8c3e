"""The groups of one run side by side, those that need action first."""

from collections.abc import Iterable

import numpy as np

from reportgen.report.cards import SPARKLINE_PERIODS, Card, Overview
from reportgen.report.charts import Axis, Chart, Mark, Panel
from reportgen.report.document import Badge, Bullets, Cell, Paragraph, Parts, Report, kept
from reportgen.report.numbers import MISSING, column_words, first_upper, listing
from reportgen.report.periods import Periods
from reportgen.report.sections.methods import source
from reportgen.report.sections.summary import status_badge
from reportgen.report.wording import Wording, joined, wording_for


def compose(overview: Overview, title: str | None) -> Report:
    first, cards = overview.cards[0], overview.cards
    periods, newest = Periods(first.calendar), max(card.standing.date or "" for card in cards)
    # If the newest groups are stale, all are. Those that stopped before the others are named apart.
    stale = next((card.stale for card in cards if card.rank.current), None)
    say = wording_for(first.units, periods, stale).about("overview", when=newest and periods.during(newest))
    title = title or say("title", columns=[column_words(column) for column, _ in first.about.group])
    size = say("groups", count=len(cards) + len(overview.failed))
    dateline = f"{first_upper(periods.name(newest))} · {size}" if newest else size
    fresh = [card for card in cards if not card.stale]
    alarms = [say("badge.threshold")] * any(card.reached for card in fresh)
    alarms += sorted({say(f"status.{one}") for card in fresh if (one := card.standing.status).startswith("far")})
    status = ", ".join(alarms) or (status_badge("", stale, say).text if stale else say("calm"))
    return Report(title, dateline, kept(_blocks(overview, say)), status=status, alert=bool(alarms))


def _blocks(overview: Overview, say: Wording) -> Parts:
    cards, first = overview.cards, overview.cards[0]
    warning = say.those({"stale": say.values["stale"]})
    yield Paragraph(joined(warning, _thresholds(cards, say), _unusual(cards, say)), "headline")
    yield Paragraph(_trends(cards, say), "finding", say("lead.trend"))
    behind = [card for card in cards if not card.rank.current]
    stopped = _naming("stopped", (card for card in behind if card.stale and not card.stale.ordinary), say)
    failed = {", ".join(one["group"].values()) or say("unnamed"): one["error"] for one in overview.failed}
    conditions = {"failed": failed, "behind" if say.values["when"] else "empty": len(behind)}
    notes = joined(say.those(conditions, names=listing(failed, most=4)), stopped)
    yield Paragraph(notes, "finding", say("lead.data"))
    caption = say("table.threshold" if first.needs_action else "table.caption")
    caption = joined(caption, first.units.words and f"({first.units.words})")
    yield say.table("table", [_row(card, say) for card in cards], caption)
    yield say.paragraph({"failures": failed}, "heading")
    yield Bullets([f"{name}: {error}" for name, error in failed.items()])
    small_print = say("small_print", shown=SPARKLINE_PERIODS, rate=100 * overview.alpha)
    yield Paragraph(joined(source(first.about.origin, say.about("methods")), small_print), "small")


def _name(card: Card, say: Wording) -> str:
    return ", ".join(name for _, name in card.about.group) or say("unnamed")


def _naming(name: str, cards: Iterable[Card], say: Wording, most: int = 4) -> str:
    """The sentence about these groups, if there are any."""
    names = [_name(card, say) for card in cards]
    return say.those({name: len(names)}, names=listing(names, most=most))


def _thresholds(cards: list[Card], say: Wording) -> str:
    limit = next((card.latest.threshold for card in cards if card.latest), None)
    say, reached = say.about(limit=limit), [card for card in cards if card.needs_action]
    now = _naming("threshold.reached", (card for card in reached if card.rank.current), say, most=12)
    late = _naming("threshold.late", (card for card in reached if not card.rank.current), say, most=12)
    return joined(now or say.those({"threshold.none": limit}), late)


def _unusual(cards: list[Card], say: Wording) -> str:
    if not (judged := [card for card in cards if card.rank.current and card.usual]):
        return say("unjudged")
    say, name = say.about(judged=len(judged)), "lone" if len(judged) == 1 else "many"
    far = _naming(f"{name}.far", (card for card in judged if card.standing.status == "far above usual"), say)
    above = sum(card.standing.status == "above usual" for card in judged)
    low = _naming("far_below", (card for card in judged if card.standing.status == "far below usual"), say)
    return joined(far or say(f"{name}.calm"), low, say.those({"above": above}))


def _trends(cards: list[Card], say: Wording) -> str:
    shapes = dict.fromkeys(card.shape for card in cards if card.shape)
    courses = [
        _naming("course", (card for card in cards if card.shape == one), say.about(course=one)) for one in shapes
    ]
    if not (tested := sum(card.rank.verdict != "too short" for card in cards)):
        return joined(*courses, say("too_short"))
    plain = [card for card in cards if not card.shape]
    ways = [
        _naming(way, (card for card in plain if card.rank.verdict == way), say) for way in ("rising", "falling")
    ]
    dropped = _naming("dropped", (card for card in plain if card.rank.verdict != card.trend.verdict), say)
    return joined(say("tested" if any(ways) or courses else "no_trend", count=tested), *ways, *courses, dropped)


def _row(card: Card, say: Wording) -> list[Cell | str]:
    name, units, trend, verdict = _name(card, say), card.units, card.trend, card.shape or card.rank.verdict
    only_zeros, rate = 0 < card.observed == card.zeros, []
    if verdict in ("rising", "falling") and trend.change:
        size = units.change(abs(trend.change.estimate), trend.percent, bare=True)
        rate = [say("cell.rate", size=size, each=say(f"per.{trend.per}"))]
    x, last = np.linspace(0, 1, len(card.recent)), np.flatnonzero(np.isfinite(card.recent))[-1:]
    marks = [Mark("line", x, card.recent, size=1), Mark("dots", x[last], card.recent[last], size=4.5)]
    return [
        Cell([name], name, folder=card.folder),
        _status(card, only_zeros, say),
        units.value(card.latest.value if card.latest else None),
        units.value(card.usual.median if card.usual else None),
        Cell([Chart(name, say("spark", name=name), Axis(0, 1), [Panel("", marks, 36)], size="spark")], {}),
        Cell([MISSING if only_zeros else verdict, *rate], {"": verdict, "adjusted p": card.rank.adjusted_p_value}),
    ]


def _status(card: Card, only_zeros: bool, say: Wording) -> Cell:
    date, status, old = card.standing.date, card.standing.status, bool(card.stale)
    lines: list[str | Badge] = [say("cell.zeros") if only_zeros else status_badge(status, card.stale, say)]
    if old and card.usual and not only_zeros:
        lines.append(say("cell.was", status=status))
    if card.reached:
        lines.append(say("cell.reached") if old else Badge(say("cell.reached"), "far above usual"))
    if date and (old or not card.rank.current):
        lines.append(say("cell.as_of", date=date))
    return Cell(lines, {"": status, "period": date, "threshold reached": card.reached, "out of date": old})
