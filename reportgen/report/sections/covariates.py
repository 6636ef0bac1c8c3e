"""What moves with the series."""

import numpy as np

from reportgen.analysis.findings.covariates import CovariateLink, Effect
from reportgen.arrays import take
from reportgen.report.charts import INK, Chart, Mark, Panel
from reportgen.report.document import Cluster, Paragraph, Parts
from reportgen.report.numbers import MISSING, Formatted, number, p_value
from reportgen.report.sections.shared import correlogram, observed, scatter, small_chart
from reportgen.report.subject import Subject
from reportgen.report.wording import Wording, joined

MOST_PANELS = 4
VAGUE_PERCENT = 900
"""A limit of ten times as much, for a rise of about one standard deviation, says nothing."""


def write(subject: Subject, say: Wording) -> Parts:
    found = subject.findings.covariates
    links = {name: link for name, link in found.items() if isinstance(link, CovariateLink)}
    says = {name: say.about(name=name, link=link) for name, link in found.items()}
    for index, (name, own) in enumerate(says.items()):
        text = _words(subject, links[name], own) if name in links else own("untested")
        yield Paragraph(text, "plain" if index else "answer")
    if not links:
        return
    yield say.paragraph({"no_cause": any(map(_clear, links.values()))})
    yield from _beside_the_series(subject, list(links), say)
    yield say.table("table", [row for name, link in links.items() for row in _rows(subject, link, says[name])])
    yield Cluster("thirds", [one for name, link in links.items() for one in _charts(subject, link, says[name])])


def _clear(link: CovariateLink) -> list[Effect]:
    """The lags with a link; or, where none can claim it alone, their mean."""
    single = [effect for effect in link.effects if effect.verdict != "no clear link"]
    return single or [effect for effect in [link.sustained] if effect and effect.verdict != "no clear link"]


def _words(subject: Subject, link: CovariateLink, say: Wording) -> str:
    def size(effect: Effect) -> str:
        return subject.units.change(abs(effect.change.estimate), effect.percent)

    clear, last = _clear(link), link.effects[-1].last_lag
    lead = min(clear, key=lambda effect: effect.p_value) if clear and not link.arms else link.effects[0]
    say = say.about(effect=lead, allowed=say("allowed.season" if link.after_season else "allowed.trend"))
    lag = ("window" if lead.lag else "through") if lead.last_lag > lead.lag else "earlier" if lead.lag else "same"
    say = say.about(lag=say(f"lag.{lag}"), size=size(lead), span=(span := _span(subject, lead)), last=last)
    if link.arms:
        said = joined(say(lead.verdict), say("arms", below=size(link.arms.below), above=size(link.arms.above)))
    elif clear:
        said = say.those({"link": True, "range" if span else "vague": True})
    else:
        opening = "no_link_in_span" if link.sustained else "no_link_at_lags" if last else "no_link"
        seemed = lead.naive_p_value < subject.findings.alpha <= lead.p_value
        outnumbered = span and lead.p_value < subject.findings.alpha
        conditions = {opening: len(link.effects), "naive": seemed, "possible" if span else "vague": True}
        said = say.those(conditions | {"many_tests": outnumbered}, lags=list(map(_lags, link.effects)))
    for direction in ("higher", "lower"):
        lags = [_lags(effect) for effect in clear if effect is not lead and effect.verdict == direction]
        said = joined(said, say.those({"also": len(lags)}, direction=direction, lags=lags))
    return joined(said, say.those({"untested_lags": len(link.untested_lags)}))


def _lags(effect: Effect) -> Formatted:
    ends = {"first": effect.lag, "last": effect.last_lag}
    return Formatted(" to ".join(map(str, dict.fromkeys(ends.values()))), ends)


def _signed(subject: Subject, effect: Effect, size: float) -> str:
    return ("+" if size > 0 else "") + subject.units.change(size, effect.percent, bare=True)


def _span(subject: Subject, effect: Effect) -> str:
    """The interval, unless it says nothing: wider than the values' whole range, or a tenfold rise."""
    change, values = effect.change, subject.series.usable
    widest = VAGUE_PERCENT if effect.percent else np.nanmax(values) - np.nanmin(values)
    if change.high - change.low > widest:
        return ""
    return f"{_signed(subject, effect, change.low)} to {_signed(subject, effect, change.high)}"


def _rows(subject: Subject, link: CovariateLink, say: Wording) -> list[list[str]]:
    named = [(say.values["name"], effect) for effect in link.effects]
    if link.arms:
        named[:1] = [(say("row.below"), link.arms.below), (say("row.above"), link.arms.above)]
    # It weighs all lags alike, so beside lags that are clear it would not match their sum.
    if link.sustained and _clear(link) in ([], [link.sustained]):
        named.append((say("row.sustained"), link.sustained))
    return [[name, *_cells(subject, effect, say)] for name, effect in named]


def _cells(subject: Subject, effect: Effect, say: Wording) -> list[Formatted]:
    change, unit, span = effect.change, "%" if effect.percent else subject.units.unit, _span(subject, effect)
    size = Formatted(
        _signed(subject, effect, change.estimate) if span else MISSING, {"": change.estimate, "unit": unit}
    )
    limits = Formatted(span or say("too_wide"), {"low": change.low, "high": change.high})
    p_values = map(p_value, (effect.adjusted_p_value, effect.naive_p_value))
    return [_lags(effect), number(effect.per), size, limits, *p_values]


def _beside_the_series(subject: Subject, names: list[str], say: Wording) -> Parts:
    series = subject.series
    top = Panel(subject.units.axis, observed(subject, series.positions, width=1.2), 90, units=subject.units)
    for first in range(0, len(names), MOST_PANELS):
        some = names[first : first + MOST_PANELS]
        panels = [
            Panel(name, [Mark("line", series.positions, series.covariates[name], INK, 1)], 70) for name in some
        ]
        yield Chart(
            say("beside.title", names=some), say("beside.alt", names=some), subject.time_axis(), [top, *panels]
        )


def _charts(subject: Subject, link: CovariateLink, say: Wording) -> Parts:
    series, first = subject.series, link.effects[0]
    if link.arms:
        driver = take(series.covariates[say.values["name"]], series.positions - first.lag)
        yield small_chart(say, "bend", say("bend.title", effect=first), scatter(driver, series.usable))
    elif any(link.correlation_by_lag):
        title = "strongest" if _clear(link) else "unclear"
        yield correlogram(say, "chart", title, link.correlation_by_lag, link.band, first=0)
