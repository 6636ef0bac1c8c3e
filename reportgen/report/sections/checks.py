"""Whether the chosen model's assumptions hold."""

from dataclasses import replace

import numpy as np

from reportgen.analysis.findings.common import Skipped, Test
from reportgen.analysis.findings.models import TESTS, Checks, Fit
from reportgen.report.charts import ACROSS, INK, Chart, Mark
from reportgen.report.document import Cluster, Paragraph, Parts
from reportgen.report.numbers import MISSING, Formatted, first_upper, p_clause
from reportgen.report.sections.shared import ZERO, correlogram, scatter, small_chart
from reportgen.report.subject import Subject
from reportgen.report.wording import Wording


def write(subject: Subject, say: Wording) -> Parts:
    if not subject.varied or not (name := subject.findings.models.selected):
        return
    fit = subject.fits[name]
    say = say.about(name=name, fit=fit, checks=(checks := fit.checks))
    if not isinstance(checks, Checks):
        yield Paragraph(say("unchecked"), "answer")
        return
    yield Paragraph(_answer(checks, say), "answer")
    yield say.table("table", [_row(checks, one, say) for one in TESTS])
    lagged = fit.spec.lags or fit.spec.arma_terms
    conditions = {
        "durbin_watson_lagged" if lagged else "durbin_watson": fit.durbin_watson is not None,
        "outliers": checks.outlier_count,
        "kept": checks.outlier_count,
        "no_outlier": not checks.outlier_count and checks.max_studentized is not None,
    }
    yield say.paragraph(conditions, worst=next(iter(checks.outliers), None))
    yield Cluster("fold", [Cluster("thirds", list(_charts(subject, fit, checks, say)))], say("fold"))


def _answer(checks: Checks, say: Wording) -> str:
    failed, doubted, held, untested = (
        [say(f"assumption.{one}") for one in TESTS if getattr(checks, one) == verdict]
        for verdict in ("fails", "doubtful", "holds", "not tested")
    )
    opening = {"fails": len(failed)} if failed else {"no_failure": True} if doubted else {"no_fault": held}
    conditions = {**opening, "doubt": doubted, "untested": len(untested)}
    return say.those(conditions, failed=failed, doubted=doubted, untested=untested)


def _row(checks: Checks, assumption: str, say: Wording) -> list[str]:
    verdict, tests = getattr(checks, assumption), {name: getattr(checks, name) for name in TESTS[assumption]}
    found = {name: test.p_value for name, test in tests.items() if isinstance(test, Test)}
    results = {say(f"test.{name}"): p for name, p in found.items() if p is not None}
    text = "; ".join(f"{name} {p_clause(p)}" for name, p in results.items()) or MISSING
    meaning = say(f"meaning.{assumption}.{'holds' if verdict == 'holds' else 'not'}")
    if verdict == "not tested":
        skip = tests[TESTS[assumption][0]]
        meaning = say.those({"table.why": isinstance(skip, Skipped)}, skip=skip)
    p_values = Formatted(text, {f"{name} p": p for name, p in results.items()})
    return [first_upper(say(f"assumption.{assumption}")), verdict, p_values, meaning]


def _charts(subject: Subject, fit: Fit, checks: Checks, say: Wording) -> Parts:
    def chart(name: str, verdict: str, *marks: Mark) -> Chart:
        return small_chart(say, name, say(f"title.{verdict}", what=say(f"{name}.what")), *marks)

    in_time = Mark("line", subject.series.positions, fit.residuals, size=1)
    level = Mark("dashed", ACROSS, 0, INK, 1)
    yield replace(chart("in_time", checks.constant_variance, ZERO, in_time), x=subject.time_axis())
    yield chart("by_fit", checks.linearity, scatter(fit.fitted_on_scale, fit.residuals), level)
    if checks.acf:
        title = f"title.{checks.independence}"
        yield correlogram(say.about(what=say("acf.what")), "acf", title, checks.acf, checks.band)
    residuals, ends = fit.residuals[np.isfinite(fit.residuals)], checks.normal_quantiles[[0, -1]]
    counts, edges = np.histogram(residuals, int(np.clip(np.sqrt(len(residuals)) * 1.5, 4, 30)))
    bars = Mark("bars", (edges[:-1] + edges[1:]) / 2, counts, size=0.9 * (edges[1] - edges[0]), base=0)
    yield chart("histogram", checks.normality, bars)
    marks = scatter(checks.normal_quantiles, checks.sorted_residuals), Mark("dashed", ends, ends, INK, 1)
    title = say("tails" if checks.outlier_count else "tails.none", count=checks.outlier_count)
    yield small_chart(say, "quantiles", title, *marks)
