"""Which charts a report has. The templates place them by these names, and give them their words."""

import numpy as np

from reportgen.analysis.findings.description import Decomposition, Description, Memory, MovingAverage
from reportgen.analysis.findings.forecast import Forecast
from reportgen.analysis.findings.latest import Usual
from reportgen.analysis.findings.models import Checks, Fit
from reportgen.analysis.findings.trend import CovariateLink
from reportgen.arrays import Floats
from reportgen.report.figures import patterns, timelines
from reportgen.report.figures.axes import Axis
from reportgen.report.figures.canvas import Canvas, Panel
from reportgen.report.figures.subject import Subject

Charts = dict[str, list[Panel]]


def draw_charts(subject: Subject) -> Charts:
    findings = subject.findings
    if findings.description is None:
        return {}
    charts = (
        _headline(subject, findings.description) | _description(subject, findings.description) | _models(subject)
    )
    if findings.trend.line is not None:
        charts["trend"] = timelines.draw_trend(subject)
    if findings.trend.settling and len(findings.trend.settling.positions) > 2:
        charts["settling"] = timelines.draw_settling(subject, findings.trend.settling)
    if isinstance(findings.forecast, Forecast):
        charts["outlook"] = timelines.draw_outlook(subject, findings.forecast)
    for name, link in findings.covariates.items():
        if isinstance(link, CovariateLink) and link.correlation_by_lag:
            charts[f"covariate {name}"] = patterns.draw_correlations(
                subject, link.correlation_by_lag, link.band, 0
            )
    return charts


def draw_sparkline(y: Floats, accent: str) -> Panel:
    x, known = np.linspace(0, 1, len(y)), np.flatnonzero(np.isfinite(y))[-1:]
    canvas = Canvas(Axis(0, 1, ()), 36, 112)
    canvas.line(x, y, accent, 1)
    canvas.dots(x[known], y[known], accent, 4.5)
    return canvas.panel()


def _headline(subject: Subject, description: Description) -> Charts:
    latest = subject.findings.latest
    evident = {profile.cycle for profile in description.profiles if profile.evident}
    if latest and latest.band and isinstance(latest.usual, Usual) and latest.usual.cycle in evident:
        return {
            "season so far": timelines.draw_season_so_far(
                subject, latest, latest.usual, latest.band, "week" in evident
            )
        }
    return {"whole story": timelines.draw_whole_story(subject)}


def _description(subject: Subject, description: Description) -> Charts:
    charts = {
        f"profile {profile.cycle}": patterns.draw_profile(subject, profile) for profile in description.profiles
    }
    if isinstance(description.moving_average, MovingAverage):
        charts["history"] = timelines.draw_history(subject, description.moving_average)
    if len(description.years) > 2:
        charts["years"] = patterns.draw_years(subject, description.years)
    if isinstance(description.decomposition, Decomposition):
        charts["decomposition"] = timelines.draw_decomposition(subject, description.decomposition)
    if isinstance(memory := description.memory, Memory):
        charts["lag"] = patterns.draw_lag_plot(subject)
        charts["acf"] = patterns.draw_correlations(subject, memory.acf, memory.band)
        if any(value is not None for value in memory.pacf):
            charts["pacf"] = patterns.draw_correlations(subject, memory.pacf, memory.band)
    return charts


def _models(subject: Subject) -> Charts:
    models = subject.findings.models
    charts = {
        f"levels {name} {factor}": patterns.draw_levels(subject, factor, levels)
        for name, fit in models.models.items()
        if isinstance(fit, Fit) and (models.comparison.named or name == models.selected)
        for factor, levels in fit.levels.items()
        if levels
    }
    fit = models.models.get(models.selected or "")
    if not isinstance(fit, Fit):
        return charts
    charts["fitted"] = timelines.draw_fitted(subject, fit)
    if isinstance(fit.checks, Checks):
        charts["residuals in time"] = patterns.draw_residuals_in_time(subject, fit)
        charts["residuals by fit"] = patterns.draw_residuals_by_fit(subject, fit)
        charts["histogram"] = patterns.draw_histogram(subject, fit)
        charts["quantiles"] = patterns.draw_quantiles(subject, fit.checks)
        if fit.checks.acf:
            charts["residual acf"] = patterns.draw_correlations(subject, fit.checks.acf, fit.checks.band)
    return charts
