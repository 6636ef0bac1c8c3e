"""Is it really going up? One verdict, from the pooled GLS, with what ordinary least squares would have said."""

from dataclasses import replace
from typing import Literal

import numpy as np

from reportgen.analysis import thresholds
from reportgen.analysis.findings.common import Interval, Skipped
from reportgen.analysis.findings.trend import Evidence, Per, Settling, Trend
from reportgen.analysis.scale import Scale
from reportgen.analysis.trend.regression import ROUNDING, Estimate, lag1, normalised, ols, rms
from reportgen.analysis.trend.sample import Sample, take_sample
from reportgen.analysis.trend.season import FEWEST_YEARS, choose_season, years_covered
from reportgen.analysis.trend.step import find_step
from reportgen.analysis.trend.units import LARGEST, Units, units_of
from reportgen.analysis.years import season_years
from reportgen.arrays import Floats, Ints
from reportgen.calendars import DAYS_A_YEAR, TWO_TURNS
from reportgen.config.analysis import AnalysisConfig
from reportgen.series.series import Series

SETTLING_POINTS = 10
IN_A_YEAR: dict[Per, float] = {"month": 12, "week": DAYS_A_YEAR / 7, "day": DAYS_A_YEAR, "hour": 24 * DAYS_A_YEAR}


def assess_trend(series: Series, settings: AnalysisConfig, scale: Scale) -> Trend:
    usable = series.usable
    positions = np.flatnonzero(np.isfinite(usable))
    n = len(positions)
    if n < thresholds.FEWEST_FOR_TREND:
        return Trend("too short", "none", n, True, Skipped("too_short", thresholds.FEWEST_FOR_TREND, n))
    scaled = scale.apply(usable[positions])
    values, size = normalised(scaled)
    if np.ptp(values) < ROUNDING:
        return Trend("no clear trend", "constant", n, n < thresholds.SHORT_RECORD_POINTS)
    sample = take_sample(series, positions, values, choose_season(series, positions, values))
    return _test(series, sample, scale, size, units_of(scaled, scale), settings.alpha)


def _test(series: Series, sample: Sample, scale: Scale, size: float, units: Units, alpha: float) -> Trend:
    plain, residuals = ols(sample.values, sample.line, sample.seasonal)
    exact, ends = rms(residuals) < ROUNDING, _settling_ends(sample)
    if exact:
        plain = Estimate(plain.value if abs(plain.value) > 100 * ROUNDING else 0.0, 0.0, plain.df)
    fits = [plain] if exact else sample.pooled(sample.line, ends=ends)
    fit, span = fits[-1], int(sample.positions[-1] - sample.positions[0])
    evidence: Evidence = "exact" if exact else _evidence(fit, plain, alpha)
    per, periods = _rate_unit(series, sample.positions)
    change = units.change(fit, periods / span, alpha)
    trend = replace(
        _about_record(series, sample),
        verdict=_direction(fit) if evidence in ("clear", "some", "exact") else "no clear trend",
        evidence=evidence,
        per=per,
        percent=units.percent,
        change=change,
        change_per_year=change if per == "year" else None,
        slope=fit.value / span * size,
        se=fit.se / span * size,
        line=_drawn_line(series, sample, plain.value / span, size, scale),
    )
    if exact:
        return trend
    settling = _settling(sample, ends, fits, units, periods / span, alpha)
    trend = replace(trend, p_value=fit.p_value, step=find_step(series, sample, alpha), settling=settling)
    return _beside_ols(trend, units.change(plain, periods / span, alpha), plain, lag1(residuals, sample.positions))


def _beside_ols(trend: Trend, change: Interval, plain: Estimate, memory: float) -> Trend:
    """Add what OLS claims, and the number of independent values that its residuals are worth."""
    effective = max(1.0, trend.n * (1 - max(memory, 0)) / (1 + max(memory, 0)))
    return replace(
        trend, ols_change=change, ols_p_value=plain.p_value, residual_lag1=memory, effective_n=effective
    )


def _about_record(series: Series, sample: Sample) -> Trend:
    """The fields that do not depend on the test."""
    n = len(sample.positions)
    few_seasons = len(np.unique(season_years(series)[sample.positions])) < thresholds.SHORT_RECORD_SEASONS
    may_be_seasonal = years_covered(series, sample.positions) < TWO_TURNS
    return Trend(
        "no clear trend",
        "none",
        n,
        short_record=n < thresholds.SHORT_RECORD_POINTS or few_seasons or may_be_seasonal,
        harmonics=sum(sample.season.pairs.values()),
        cycles=tuple(cycle.name for cycle, pairs in sample.season.pairs.items() if pairs),
        may_be_seasonal=may_be_seasonal,
        block=sample.blocks.periods,
    )


def _direction(fit: Estimate) -> Literal["rising", "falling", "no clear trend"]:
    return "rising" if fit.value > 0 else "falling" if fit.value < 0 else "no clear trend"


def _evidence(fit: Estimate, plain: Estimate, alpha: float) -> Evidence:
    if fit.p_value >= alpha:
        return "fluctuation" if plain.p_value < alpha else "none"
    if _direction(fit) != _direction(plain):
        return "conflict"
    return "clear" if fit.p_value < thresholds.CLEAR_EVIDENCE else "some"


def _rate_unit(series: Series, positions: Ints) -> tuple[Per, float]:
    """The time to which the change refers, and its periods. Below a year, the record holds it three times."""
    years, per_year = years_covered(series, positions), series.calendar.per_year
    if years >= FEWEST_YEARS:
        return "year", per_year
    per: Per = next((name for name, turns in IN_A_YEAR.items() if years * turns >= 3), "hour")
    return per, per_year / IN_A_YEAR[per]


def _drawn_line(series: Series, sample: Sample, slope: float, size: float, scale: Scale) -> Floats:
    """The least-squares line, which follows the points more closely than the pooled slope need do."""
    with np.errstate(over="ignore"):
        line = (sample.values.mean() + slope * (series.positions - sample.positions.mean())) * size
        return np.clip(scale.invert(line), -LARGEST, LARGEST)


def _settling_ends(sample: Sample) -> list[int]:
    """Evenly spaced counts of points, from the fewest that could be tested to all."""
    points = len(sample.points)
    first = max(thresholds.FEWEST_FOR_TREND, points // 5, 3 * sample.point_terms.shape[1])
    if year := sample.season.year:
        elapsed = sample.positions[sample.blocks.starts] - sample.positions[0]
        first = max(first, int(np.searchsorted(elapsed, 2 * year.length)))
    return np.unique(np.linspace(min(first, points), points, SETTLING_POINTS).round().astype(int)).tolist()


def _settling(
    sample: Sample, ends: list[int], fits: list[Estimate], units: Units, amount: float, alpha: float
) -> Settling | None:
    if len(ends) < 3:
        return None
    changes = [units.change(fit, amount, alpha) for fit in fits]
    estimate, low, high = np.array([(change.estimate, change.low, change.high) for change in changes]).T
    return Settling(sample.positions[sample.blocks.stops[np.array(ends) - 1] - 1], estimate, low, high)
