"""What moves with the series."""

from reportgen.analysis.findings.trend import CovariateLink, Effect
from reportgen.report.document import Cluster, Paragraph, Parts
from reportgen.report.numbers import Formatted, number, p_value
from reportgen.report.sections.shared import correlogram
from reportgen.report.subject import Subject
from reportgen.report.wording import Wording, joined


def write(subject: Subject, say: Wording) -> Parts:
    rows, charts, linked = [], [], False
    for index, (name, link) in enumerate(subject.findings.covariates.items()):
        say = say.about(name=name, link=link)
        text = _links(subject, link, say) if isinstance(link, CovariateLink) else say("untested")
        yield Paragraph(text, "plain" if index else "answer")
        if isinstance(link, CovariateLink):
            linked |= any(effect.verdict != "no clear link" for effect in link.effects)
            rows += [[name, *_cells(subject, effect)] for effect in link.effects]
            if link.correlation_by_lag:
                charts.append(correlogram(say, "chart", "beyond", link.correlation_by_lag, link.band, first=0))
    if rows:
        yield from (say.paragraph({"no_cause": linked}), say.table("table", rows), Cluster("thirds", charts))


def _links(subject: Subject, link: CovariateLink, say: Wording) -> str:
    allowed, found = "season" if link.after_season else "trend", []
    for effect in link.effects:
        if effect.verdict != "no clear link":
            say = say.about(effect=effect, size=subject.units.change(abs(effect.change.estimate), effect.percent))
            found.append(say(f"link.{allowed}", lag=say("lag.earlier" if effect.lag else "lag.same")))
    seemed = not found and any(effect.naive_p_value < subject.findings.alpha for effect in link.effects)
    conditions = {f"no_link.{allowed}": not found, "naive": seemed, "untested_lags": len(link.untested_lags)}
    return joined(*found, say.those(conditions))


def _cells(subject: Subject, effect: Effect) -> list[Formatted]:
    def signed(size: float) -> str:
        return ("+" if size > 0 else "") + subject.units.change(size, effect.percent, bare=True)

    change, unit = effect.change, "%" if effect.percent else subject.units.unit
    size = Formatted(signed(change.estimate), {"": change.estimate, "unit": unit})
    span = Formatted(f"{signed(change.low)} to {signed(change.high)}", {"low": change.low, "high": change.high})
    p_values = map(p_value, (effect.adjusted_p_value, effect.naive_p_value))
    return [number(effect.lag), number(effect.per), size, span, *p_values]
