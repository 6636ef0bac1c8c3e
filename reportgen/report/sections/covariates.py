"""What moves with the series."""

from collections.abc import Iterator

from reportgen.analysis.findings.trend import CovariateLink, Effect
from reportgen.report.document import Cluster, DataTable, Paragraph, Part
from reportgen.report.numbers import Formatted, number, p_value
from reportgen.report.sections.shared import beyond, correlogram
from reportgen.report.subject import Subject
from reportgen.report.wording import Wording, joined


def write(subject: Subject, say: Wording) -> Iterator[Part]:
    rows, charts, linked = [], [], False
    for index, (name, link) in enumerate(subject.findings.covariates.items()):
        say = say.about(name=name, link=link)
        text = _links(subject, link, say) if isinstance(link, CovariateLink) else say("untested")
        yield Paragraph(text, "plain" if index else "answer")
        if isinstance(link, CovariateLink):
            linked |= any(effect.verdict != "no clear link" for effect in link.effects)
            rows += [[name, *_cells(subject, effect)] for effect in link.effects]
            if lags := link.correlation_by_lag:
                charts.append(
                    correlogram(say, "chart", say("beyond", count=beyond(lags, link.band)), lags, link.band, 0)
                )
    if rows:
        yield Paragraph(say.those({"no_cause": linked}))
        yield from (DataTable(say("caption"), say.row("columns"), rows), Cluster("thirds", charts))


def _links(subject: Subject, link: CovariateLink, say: Wording) -> str:
    allowed = "season" if link.after_season else "trend"
    found = [
        say(
            f"link.{allowed}",
            effect=effect,
            lag=say("lag.earlier" if effect.lag else "lag.same", effect=effect),
            size=subject.units.change(abs(effect.change.estimate), effect.percent),
        )
        for effect in link.effects
        if effect.verdict != "no clear link"
    ]
    seemed = not found and any(effect.naive_p_value < subject.findings.alpha for effect in link.effects)
    conditions = {f"no_link.{allowed}": not found, "naive": seemed, "untested_lags": len(link.untested_lags)}
    return joined(*found, say.those(conditions))


def _cells(subject: Subject, effect: Effect) -> list[Formatted]:
    change, unit = effect.change, "%" if effect.percent else subject.units.unit
    estimate, low, high = (
        ("+" if size > 0 else "") + subject.units.change(size, effect.percent, bare=True)
        for size in (change.estimate, change.low, change.high)
    )
    sizes = [
        Formatted(estimate, {"": change.estimate, "unit": unit}),
        Formatted(f"{low} to {high}", {"low": change.low, "high": change.high}),
    ]
    return [
        number(effect.lag),
        number(effect.per),
        *sizes,
        p_value(effect.adjusted_p_value),
        p_value(effect.naive_p_value),
    ]
