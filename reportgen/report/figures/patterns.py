"""Charts of seasons, years, correlations and residuals."""

from collections.abc import Sequence

import numpy as np

from reportgen.analysis.findings.common import Interval
from reportgen.analysis.findings.description import Profile, Year
from reportgen.analysis.findings.models import Checks, Fit
from reportgen.arrays import Floats
from reportgen.report.figures.axes import cycle_axis, lag_axis, named_axis, time_axis, value_axis
from reportgen.report.figures.canvas import DASHED, GREY, INK, THIRD, WIDE_BAND, Canvas, Panel
from reportgen.report.figures.subject import Subject

SMALL = 104


def draw_years(subject: Subject, years: Sequence[Year]) -> list[Panel]:
    span = range(years[0].year, years[-1].year + 1)
    canvas = Canvas(named_axis([subject.periods.season(year) for year in span]), 90)
    x, means = np.array([year.year - span[0] for year in years]), np.array([year.mean for year in years])
    complete = np.array([year.complete for year in years])
    joined = np.full(len(span), np.nan)
    joined[x[complete]] = means[complete]
    canvas.line(np.arange(len(span)), joined, subject.accent, 1.2)
    canvas.dots(x[complete], means[complete], subject.accent, 6.5)
    canvas.dots(x[~complete], means[~complete], subject.accent, 7.5, hollow=True)
    return [canvas.panel(zero=bool(means.max() > 1.5 * means.min() > 0))]


def draw_profile(subject: Subject, profile: Profile) -> list[Panel]:
    cycle = next(cycle for cycle in subject.series.calendar.cycles if cycle.name == profile.cycle)
    canvas, slots = Canvas(cycle_axis(cycle, subject.periods), 120), np.arange(len(profile.median))
    # A week of readings has more slots than the chart has pixels.
    shown = slots[:: -(-len(slots) // 400)]
    canvas.band(shown, profile.low[shown], profile.high[shown])
    canvas.line(slots, profile.median, subject.accent, 2 if len(slots) < 100 else 1.2)
    return [canvas.panel()]


def draw_levels(subject: Subject, factor: str, levels: dict[str, Interval]) -> list[Panel]:
    names = [
        subject.periods.level(factor, level)[: 3 if factor in ("month", "weekday") else None] for level in levels
    ]
    canvas, x = Canvas(named_axis(names, 12 if factor == "month" else 8), 110), np.arange(len(levels))
    intervals = levels.values()
    canvas.sticks(x, [level.low for level in intervals], [level.high for level in intervals], GREY, 2)
    canvas.dots(x, [level.estimate for level in intervals], subject.accent, 6)
    return [canvas.panel()]


def draw_lag_plot(subject: Subject) -> list[Panel]:
    values = subject.series.usable
    return [_scatter(subject, values[:-1], values[1:]).panel()]


def draw_correlations(
    subject: Subject, values: Sequence[float | None], band: float, first_lag: int = 1
) -> list[Panel]:
    lags = first_lag + np.arange(len(values))
    axis = lag_axis(first_lag, lags[-1])
    canvas = Canvas(axis, SMALL, THIRD)
    canvas.band([axis.low, axis.high], -band, band, WIDE_BAND)
    canvas.rule(0)
    canvas.sticks(lags, 0, np.array(values, dtype=float), subject.accent, min(max(130 / len(lags), 1), 5))
    return [canvas.panel()]


def draw_residuals_in_time(subject: Subject, fit: Fit) -> list[Panel]:
    series = subject.series
    canvas = Canvas(time_axis(series, 0, len(series) - 1, most=4), SMALL, THIRD)
    canvas.rule(0)
    canvas.line(series.positions, fit.residuals, subject.accent, 1)
    return [canvas.panel()]


def draw_residuals_by_fit(subject: Subject, fit: Fit) -> list[Panel]:
    canvas = _scatter(subject, fit.fitted_on_scale, fit.residuals)
    canvas.rule(0, INK, DASHED)
    return [canvas.panel()]


def draw_histogram(subject: Subject, fit: Fit) -> list[Panel]:
    residuals = fit.residuals[np.isfinite(fit.residuals)]
    counts, edges = np.histogram(residuals, int(np.clip(np.sqrt(len(residuals)) * 1.5, 4, 30)))
    canvas, gap = Canvas(value_axis(edges, 3), SMALL, THIRD), (edges[1] - edges[0]) / 20
    canvas.bars(edges[:-1] + gap, edges[1:] - gap, counts, subject.accent)
    return [canvas.panel(zero=True)]


def draw_quantiles(subject: Subject, checks: Checks) -> list[Panel]:
    canvas = _scatter(subject, checks.normal_quantiles, checks.sorted_residuals)
    canvas.line(checks.normal_quantiles[[0, -1]], checks.normal_quantiles[[0, -1]], INK, 1, DASHED)
    return [canvas.panel()]


def _scatter(subject: Subject, x: Floats, y: Floats) -> Canvas:
    canvas = Canvas(value_axis(x, 3), SMALL, THIRD)
    canvas.dots(x, y, subject.accent, 3.5 if len(x) < 300 else 2.6)
    return canvas
