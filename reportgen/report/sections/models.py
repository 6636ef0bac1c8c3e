"""The models compared, and their coefficients."""

import numpy as np

from reportgen.analysis import thresholds
from reportgen.analysis.findings.common import Interval, Skipped
from reportgen.analysis.findings.models import Fit, Term
from reportgen.report.charts import GREY, Chart, Mark, Panel, named_axis
from reportgen.report.document import Cluster, Parts, kept
from reportgen.report.numbers import MISSING, Formatted, fixed, number, p_value
from reportgen.report.sections.shared import over_record
from reportgen.report.subject import Subject
from reportgen.report.wording import Wording


def write(subject: Subject, say: Wording) -> Parts:
    models = subject.findings.models
    if not (subject.varied and subject.fits) and not models.comparison.named:
        return
    if models.selected:
        yield from _selected(subject, subject.fits[models.selected], say.about(name=models.selected))
        yield Cluster("fold", kept(_compared(subject, models.selected, say)), say("fold"))
    for name, skip in models.models.items():
        yield say.paragraph({"unfitted": isinstance(skip, Skipped)}, "small", name=name, skip=skip)


def _selected(subject: Subject, fit: Fit, say: Wording) -> Parts:
    bic = subject.findings.models.comparison.bic
    ranked, has_r2 = sorted(bic, key=bic.__getitem__), fit.r2 is not None and len(fit.terms) > 1
    say, choice = say.about(explained=max(fit.r2 or 0, 0), ranked=ranked), "only"
    if len(ranked) > 1:
        choice = "close" if bic[ranked[1]] - bic[ranked[0]] < thresholds.CLOSE_BIC else "best"
    apart = "trend_apart" if subject.forecast and subject.forecast.model else "apart"
    conditions = {choice: len(ranked) or 1, "explains": has_r2, "lag_in_r2": has_r2 and fit.spec.lags, apart: True}
    yield say.paragraph(conditions, "answer")
    width = 1.6 if len(fit.fitted) < 500 else 1
    line = Mark("line", subject.series.positions, fit.fitted, size=width, label=say("chart.key"))
    yield over_record(subject, say("title.explains" if has_r2 else "title.plain"), say("chart.alt"), [line])


def _compared(subject: Subject, selected: str, say: Wording) -> Parts:
    fits, comparison = subject.fits, subject.findings.models.comparison
    above = {name: bic - min(comparison.bic.values()) for name, bic in comparison.bic.items()}
    ranked = sorted(fits, key=lambda name: above.get(name, np.inf))
    rows = [[name, number(fits[name].n), fixed(fits[name].r2, 3), fixed(above.get(name), 1)] for name in ranked]
    if len(rows) > 1:
        yield say.about(count=comparison.rows).table("ranking", rows)
    yield say.paragraph({"left_out": comparison.left_out}, "small", names=comparison.left_out)
    for name in dict.fromkeys([selected, *(fits if comparison.named else ())]):
        yield from _coefficients(subject, fits[name], say.about(name=name, fit=fits[name]))


def _coefficients(subject: Subject, fit: Fit, say: Wording) -> Parts:
    spec, usable, dispersion = fit.spec, subject.extent.observed + subject.extent.filled, fit.dispersion
    rows = [[name, *_cells(term)] for name, term in fit.terms.items()]
    yield say.table("table", rows, say("terms.gaussian" if spec.family == "gaussian" else "terms.counts"))
    remarks = {
        "time": "time" in fit.terms,
        "time_beside_lag": "time" in fit.terms and spec.lags,
        f"dynamics.{fit.dynamics}": fit.dynamics,
        "lag_in_r2": spec.lags and fit.r2 and say.values["name"] != subject.findings.models.selected,
        "empty_levels": fit.empty_levels,
        "overdispersed": spec.family == "poisson" and (dispersion or 0) >= thresholds.OVERDISPERSED,
        "negbin": spec.family == "negbin" and dispersion is not None,
        "after_gaps": spec.lags and not spec.covariates and max(usable - fit.n - max(spec.lags), 0),
    }
    yield say.paragraph(remarks, "small", times=number(dispersion, 2))
    yield from (_levels(subject, factor, levels, say) for factor, levels in fit.levels.items() if levels)


def _cells(term: Term) -> list[Formatted]:
    span = MISSING if term.low is None else f"{number(term.low)} to {number(term.high)}"
    limits = Formatted(span, {"low": term.low, "high": term.high})
    return [number(term.estimate, 5), number(term.se, 4), limits, fixed(term.statistic), p_value(term.p_value)]


def _levels(subject: Subject, factor: str, levels: dict[str, Interval], say: Wording) -> Chart:
    names, x = [subject.periods.level(factor, level) for level in levels], np.arange(len(levels))
    estimate, low, high = np.array([(level.estimate, level.low, level.high) for level in levels.values()], float).T
    if np.nanmin(subject.series.usable) >= 0 and subject.series.measure.has_true_zero:
        estimate, low, high = np.maximum([estimate, low, high], 0)
    marks = [Mark("sticks", x, high, GREY, 2, say("key.interval"), low), Mark("dots", x, estimate, size=6)]
    say = say.about(factor=factor, top=names[np.argmax(estimate)])
    ticks = [name[:3] for name in names] if factor in ("month", "weekday") else names
    axis = named_axis(ticks, 12 if factor == "month" else 8)
    return Chart(say("levels.title"), say("levels.alt"), axis, [Panel(say("levels.y"), marks, 110)])
