"""The groups of one run side by side, those that need action first."""

from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.report.cards import SPARKLINE_PERIODS, Card, Overview
from reportgen.report.charts import Axis, Chart, Mark, Panel
from reportgen.report.document import Badge, Bullets, Cell, DataTable, Paragraph, Part, Report, kept
from reportgen.report.numbers import MISSING, column_words, first_upper, listing
from reportgen.report.periods import Periods
from reportgen.report.sections.methods import source
from reportgen.report.sections.shared import stale_badge
from reportgen.report.wording import Wording, joined
from reportgen.version import VERSION


def compose(overview: Overview, title: str | None) -> Report:
    first, cards = overview.cards[0], overview.cards
    periods, newest = Periods(first.calendar), max(card.standing.date or "" for card in cards)
    values = {"when": newest and periods.during(newest), "version": VERSION}
    say = Wording(first.units.formats | periods.formats, periods.nouns | values, "overview")
    size = say("groups", count=len(cards) + len(overview.failed))
    return Report(
        title or say("title", columns=[column_words(column) for column in first.group]),
        f"{first_upper(periods.name(newest))} · {size}" if newest else size,
        kept(_blocks(overview, say)),
    )


def _blocks(overview: Overview, say: Wording) -> Iterator[Part]:
    cards, failed, first = overview.cards, overview.failed, overview.cards[0]
    # Groups that stopped before the others are named below. If the newest are stale too, all are.
    stale = next((card.stale for card in cards if card.current), None)
    say = say.about(stale=stale, newest=say("newest.stale" if stale else "newest.current"))
    yield Paragraph(joined(say.those({"stale": stale}), _thresholds(cards, say), _unusual(cards, say)), "headline")
    yield Paragraph(_trends(cards, say), "finding", say("lead.trend"))
    behind = [card for card in cards if not card.current]
    stopped = [card for card in behind if card.stale and not card.stale.ordinary]
    notes = [
        say.those({"behind" if say.values["when"] else "empty": len(behind)}),
        _naming("stopped", stopped, say),
        say.those({"failed": failed}, names=listing([_name(one["group"], say) for one in failed], most=4)),
    ]
    yield Paragraph(joined(*notes), "finding", say("lead.data"))
    caption = say("caption.threshold" if any(card.needs_action for card in cards) else "caption.unusual")
    yield DataTable(
        joined(caption, first.units.words and f"({first.units.words})"),
        say.row("columns"),
        [_row(card, say) for card in cards],
    )
    yield Paragraph(say.those({"failures": failed}), "heading")
    yield Bullets([f"{_name(one['group'], say)}: {one['error']}" for one in failed])
    small_print = say("small_print", shown=SPARKLINE_PERIODS, rate=100 * overview.alpha)
    yield Paragraph(joined(source(first.origin, say.about("methods")), small_print), "small")


def _name(group: dict[str, str], say: Wording) -> str:
    return ", ".join(group.values()) or say("unnamed")


def _naming(name: str, cards: Sequence[Card], say: Wording, most: int = 4) -> str:
    return say.those({name: len(cards)}, names=listing([_name(card.group, say) for card in cards], most=most))


def _thresholds(cards: Sequence[Card], say: Wording) -> str:
    limit = next((card.threshold for card in cards if card.threshold), None)
    reached = [card for card in cards if card.needs_action]
    now, late = [card for card in reached if card.current], [card for card in reached if not card.current]
    say = say.about(limit=limit)
    opening = _naming("threshold.reached", now, say, most=12) or say.those({"threshold.none": limit})
    return joined(opening, _naming("threshold.late", late, say, most=12))


def _unusual(cards: Sequence[Card], say: Wording) -> str:
    judged = [card for card in cards if card.current and card.standing.status != "cannot tell"]
    if not judged:
        return say("unjudged")
    far = [card for card in judged if card.standing.status == "far above usual"]
    say, name = say.about(judged=len(judged)), "lone" if len(judged) == 1 else "many"
    above = sum(card.standing.status == "above usual" for card in judged)
    return joined(_naming(f"{name}.far", far, say) or say(f"{name}.calm"), say.those({"above": above}))


def _trends(cards: Sequence[Card], say: Wording) -> str:
    if not (tested := sum(card.verdict != "too short" for card in cards)):
        return say("too_short")
    rising, falling = ([card for card in cards if card.verdict == way] for way in ("rising", "falling"))
    dropped = [card for card in cards if card.verdict != card.trend.verdict]
    opening = say("tested" if rising or falling else "no_trend", count=tested)
    named = {"rising": rising, "falling": falling, "dropped": dropped}
    return joined(opening, *(_naming(name, some, say) for name, some in named.items()))


def _row(card: Card, say: Wording) -> list[Cell | str]:
    name, units, trend, standing = _name(card.group, say), card.units, card.trend, card.standing
    nothing, reached = 0 < card.observed == card.zeros, bool(card.threshold and card.threshold.reached)
    status: Badge | str = (
        say("cell.zeros") if nothing else Badge(say(f"status.{standing.status}"), standing.status)
    )
    if card.stale and not nothing:
        status = stale_badge(card.stale, say)
    notes = {
        "was": card.stale and card.usual is not None and not nothing,
        "reached": reached,
        "as_of": standing.date and (card.stale or not card.current),
    }
    facts = {
        "": standing.status,
        "period": standing.date,
        "threshold reached": reached,
        "out of date": bool(card.stale),
    }
    rate = []
    if card.verdict in ("rising", "falling") and trend.change:
        rate = [
            say(
                "cell.rate",
                size=units.change(abs(trend.change.estimate), trend.percent, bare=True),
                each=say(f"per.{trend.per}"),
            )
        ]
    x, last = np.linspace(0, 1, len(card.recent)), np.flatnonzero(np.isfinite(card.recent))[-1:]
    marks = [Mark("line", x, card.recent, size=1), Mark("dots", x[last], card.recent[last], size=4.5)]
    return [
        Cell(name, name, folder=card.folder),
        Cell(status, facts, [say(f"note.{note}", standing=standing) for note, met in notes.items() if met]),
        units.value(card.value),
        units.value(card.usual),
        Cell(Chart(name, say("cell.spark", name=name), Axis(0, 1), [Panel("", marks, 36)], size="spark"), {}),
        Cell(MISSING if nothing else card.verdict, {"": card.verdict, "adjusted p": card.adjusted_p_value}, rate),
    ]
