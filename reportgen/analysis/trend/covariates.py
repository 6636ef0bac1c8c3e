"""What moves with the series, once the season, the trend and the autocorrelation are allowed for?

The p-values of all covariates and lags are adjusted together (Holm, 1979). The band around the correlations is
Bartlett's (1935), for two independent AR(1) series.
"""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from reportgen.analysis import thresholds
from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.findings.trend import CovariateLink, Effect
from reportgen.analysis.scale import Scale
from reportgen.analysis.terms import lagged
from reportgen.analysis.trend.regression import (
    ROUNDING,
    Estimate,
    basis,
    lag1,
    normalised,
    ols,
    rms,
    whitened,
    without,
)
from reportgen.analysis.trend.sample import MOST_POINTS, take_sample
from reportgen.analysis.trend.season import Season, ample_season, line_through
from reportgen.analysis.trend.units import units_of
from reportgen.arrays import Floats, Ints
from reportgen.config.analysis import AnalysisConfig
from reportgen.series.series import Series

LAGS_SHOWN = 12
BATCHES = 12


def link_covariates(series: Series, settings: AnalysisConfig, scale: Scale) -> dict[str, CovariateLink | Skipped]:
    links = {
        name: _link(series, covariate, _lags(name, settings), scale, settings.alpha)
        for name, covariate in series.covariates.items()
    }
    tested = {name: link for name, link in links.items() if isinstance(link, CovariateLink)}
    p_values = sorted(effect.p_value for link in tested.values() for effect in link.effects)
    return links | {
        name: replace(link, effects=tuple(_judge(effect, p_values, settings.alpha) for effect in link.effects))
        for name, link in tested.items()
    }


def _lags(name: str, settings: AnalysisConfig) -> list[int]:
    in_models = [lag for model in settings.models.values() for lag in model.covariates.get(name, ())]
    return sorted(set(settings.covariate_lags.get(name) or in_models or [0]))


def _judge(effect: Effect, p_values: list[float], alpha: float) -> Effect:
    """Give the verdict by Holm's rule, from the sorted p-values of every test."""
    adjusted = min(1.0, max((len(p_values) - rank) * p for rank, p in enumerate(p_values) if p <= effect.p_value))
    if adjusted < alpha:
        effect = replace(effect, verdict="higher" if effect.change.estimate > 0 else "lower")
    return replace(effect, adjusted_p_value=adjusted)


def _link(
    series: Series, covariate: Floats, lags: list[int], scale: Scale, alpha: float
) -> CovariateLink | Skipped:
    results = {lag: _effect(series, covariate, lag, scale, alpha) for lag in lags}
    tested = [result for result in results.values() if not isinstance(result, Skipped)]
    untested = {lag: result for lag, result in results.items() if isinstance(result, Skipped)}
    if not tested:
        return untested[lags[0]]
    effects, seasons = zip(*tested, strict=True)
    most = max(effects[-1].lag, min(LAGS_SHOWN, effects[0].n // 4))
    correlations, spread = _correlations(scale.apply(series.usable), covariate, seasons[0], most)
    return CovariateLink(
        after_season=any(any(season.pairs.values()) for season in seasons),
        effects=effects,
        correlation_by_lag=correlations,
        band=min(1.0, float(-ndtri(alpha / 2) * spread / np.sqrt(effects[0].n))),
        untested_lags=tuple(untested),
    )


def _effect(
    series: Series, covariate: Floats, lag: int, scale: Scale, alpha: float
) -> tuple[Effect, Season] | Skipped:
    """The effect at one lag, still without its verdict, and the season that was removed."""
    usable, earlier = series.usable, lagged(covariate, lag)
    positions = np.flatnonzero(np.isfinite(usable) & np.isfinite(earlier))
    if len(positions) < thresholds.FEWEST_FOR_TREND:
        return Skipped("too_short", thresholds.FEWEST_FOR_TREND, len(positions))
    scaled = scale.apply(usable[positions])
    values, (term, size) = normalised(scaled)[0], normalised(earlier[positions])
    if min(np.ptp(values), np.ptp(term)) < ROUNDING:
        return Skipped("constant")
    season = ample_season(series, positions, values, term)
    fit = _fit(series, positions, values, term, season)
    if isinstance(fit, Skipped):
        return fit
    units, per = units_of(scaled, scale), _round_amount(covariate)
    naive = ols(values, term, basis(np.ones_like(term)))[0].p_value
    change = units.change(fit, per / size, alpha)
    return Effect(lag, len(values), per, units.percent, change, fit.p_value, 1.0, naive, "no clear link"), season


def _round_amount(covariate: Floats) -> float:
    """The power of ten that is near the covariate's standard deviation: 1 for 0.4 to 4."""
    values, size = normalised(covariate[np.isfinite(covariate)])
    return float(f"1e{int(np.clip(np.floor(np.log10(2.5 * values.std()) + np.log10(size)), -307, 307))}")


def _fit(series: Series, positions: Ints, values: Floats, term: Floats, season: Season) -> Estimate | Skipped:
    line = line_through(positions)
    others = basis(season.columns(positions), line)
    own, residuals = without(term, others), ols(values, term, others)[1]
    if rms(own) < max(1e-6 * term.std(), ROUNDING):
        return Skipped("collinear")
    if rms(residuals) < ROUNDING:
        return Skipped("exact_fit")
    memory = lag1(residuals, positions)
    if len(values) > MOST_POINTS:
        return _batched(*(whitened(part, positions, memory) for part in (values, term, others)))
    fit = take_sample(series, positions, values, season).pooled(term, line)[0]
    # GLS takes the errors' size to be unrelated to the covariate's, but rain and mosquitoes both vary the most
    # in summer. The ratio of the HC3 standard error (MacKinnon and White, 1985) to the plain one covers that.
    own, residuals = whitened(own, positions, memory), whitened(residuals, positions, memory)
    leverage = np.minimum(own**2 / (own @ own), 0.9)
    return replace(fit, se=fit.se * max(1.0, rms(own * residuals / (1 - leverage)) / rms(own) / rms(residuals)))


def _batched(values: Floats, term: Floats, others: Floats) -> Estimate:
    """Least squares on a long whitened record, with the error from the scatter among its consecutive parts.

    Averaging into blocks, as for the trend, would blur the lags. See Bester, Conley and Hansen (2011).
    """
    others = np.linalg.qr(others)[0]
    (fit, residuals), own = ols(values, term, others), without(term, others)
    starts = np.arange(BATCHES) * len(values) // BATCHES
    scores, weights = np.add.reduceat(own * residuals, starts), np.add.reduceat(own * own, starts)
    # Each score over the weight of the other parts is how far the estimate moves without that part.
    shifts = scores / np.maximum(weights.sum() - weights, ROUNDING * weights.sum())
    return Estimate(fit.value, max(fit.se, float(np.sqrt((BATCHES - 1) * shifts.var()))), BATCHES - 1)


def _correlations(
    scaled: Floats, covariate: Floats, season: Season, most: int
) -> tuple[tuple[float | None, ...], float]:
    """The correlation at each lag, and the factor by which autocorrelation widens its chance scatter."""
    (response, memory), (driver, its_memory) = _anomalies(scaled, season), _anomalies(covariate, season)
    shared = float(np.clip(memory * its_memory, 0, 0.999))
    correlations = tuple(_correlation(response, lagged(driver, lag)) for lag in range(most + 1))
    return correlations, float(np.sqrt((1 + shared) / (1 - shared)))


def _anomalies(values: Floats, season: Season) -> tuple[Floats, float]:
    """What the season and a line leave, with the gaps kept, and its lag-one correlation."""
    positions, left = np.flatnonzero(np.isfinite(values)), np.full(len(values), np.nan)
    others = basis(season.columns(positions), line_through(positions))
    left[positions] = without(normalised(values[positions])[0], others)
    return left, lag1(left[positions], positions)


def _correlation(first: Floats, second: Floats) -> float | None:
    both = np.isfinite(first + second)
    if both.sum() < thresholds.FEWEST_TO_MODEL or min(first[both].std(), second[both].std()) < ROUNDING:
        return None
    return float(np.corrcoef(first[both], second[both])[0, 1])
