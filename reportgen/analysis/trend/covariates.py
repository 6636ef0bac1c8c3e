"""What moves with the series, once the season, the trend and the autocorrelation are allowed for?

The p-values of all covariates and lags are adjusted together (Holm, 1979). The band around the correlations is
Bartlett's (1935), for two independent AR(1) series.
"""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri
from statsmodels.stats.multitest import multipletests

from reportgen.analysis import thresholds
from reportgen.analysis.autocorrelation import lag1
from reportgen.analysis.coefficient import Coefficient
from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.findings.trend import CovariateLink, Effect
from reportgen.analysis.nan_statistics import rms, rounding_error, standardised, varies
from reportgen.analysis.regression import partial_out, regress, side_by_side, whiten_ar1
from reportgen.analysis.study import Study
from reportgen.analysis.terms import lagged, line_through
from reportgen.analysis.trend.sample import MOST_POINTS, take_sample
from reportgen.analysis.waves import Waves, ample_waves
from reportgen.arrays import Floats, Ints
from reportgen.config.analysis import AnalysisConfig
from reportgen.series.series import Series

LAGS_SHOWN = 12
BATCHES = 12


def link_covariates(study: Study) -> dict[str, CovariateLink | Skipped]:
    settings = study.settings
    links = {name: _link(study, values, _lags(name, settings)) for name, values in study.series.covariates.items()}
    tested = {name: link for name, link in links.items() if isinstance(link, CovariateLink)}
    p_values = [effect.p_value for link in tested.values() for effect in link.effects]
    adjusted = iter(multipletests(p_values, method="holm")[1].tolist() if len(p_values) > 1 else p_values)
    return links | {
        name: replace(link, effects=tuple(_judge(e, next(adjusted), settings.alpha) for e in link.effects))
        for name, link in tested.items()
    }


def _lags(name: str, settings: AnalysisConfig) -> list[int]:
    in_models = [lag for model in settings.models.values() for lag in model.covariates.get(name, ())]
    return sorted(set(settings.covariate_lags.get(name) or in_models or [0]))


def _judge(effect: Effect, adjusted: float, alpha: float) -> Effect:
    if adjusted < alpha:
        effect = replace(effect, verdict="higher" if effect.change.estimate > 0 else "lower")
    return replace(effect, adjusted_p_value=adjusted)


def _link(study: Study, covariate: Floats, lags: list[int]) -> CovariateLink | Skipped:
    results = {lag: _effect(study, covariate, lag) for lag in lags}
    tested = [result for result in results.values() if not isinstance(result, Skipped)]
    untested = {lag: result for lag, result in results.items() if isinstance(result, Skipped)}
    if not tested:
        return untested[lags[0]]
    effects, seasons = zip(*tested, strict=True)
    most = max(effects[-1].lag, min(LAGS_SHOWN, effects[0].n // 4))
    correlations, spread = _correlations(study.on_scale, covariate, seasons[0], most)
    return CovariateLink(
        after_season=any(any(season.pairs.values()) for season in seasons),
        effects=effects,
        correlation_by_lag=correlations,
        band=min(1.0, float(-ndtri(study.settings.alpha / 2) * spread / np.sqrt(effects[0].n))),
        untested_lags=tuple(untested),
    )


def _effect(study: Study, covariate: Floats, lag: int) -> tuple[Effect, Waves] | Skipped:
    """The effect at one lag, still without its verdict, and the season that was removed."""
    earlier = lagged(covariate, lag)
    positions = np.flatnonzero(np.isfinite(study.on_scale + earlier))
    if len(positions) < thresholds.FEWEST_FOR_TREND:
        return Skipped("too_short", thresholds.FEWEST_FOR_TREND, len(positions))
    values, driver = study.on_scale[positions], earlier[positions]
    if not (varies(values) and varies(driver)):
        return Skipped("constant")
    term = standardised(driver)
    season = ample_waves(study.series, positions, values, term)
    fit = _fit(study.series, positions, values, term, season)
    if isinstance(fit, Skipped):
        return fit
    per, percent = _round_amount(covariate), study.scale.name == "log"
    naive = Coefficient.first_of(regress(values, term, np.ones((len(term), 1)))).p_value
    change = fit.change(per / driver.std(), values, study.scale, study.settings.alpha)
    return Effect(lag, len(values), per, percent, change, fit.p_value, 1.0, naive, "no clear link"), season


def _round_amount(covariate: Floats) -> float:
    """The power of ten that is near the covariate's standard deviation: 1 for 0.4 to 4."""
    return float(f"1e{int(np.floor(np.log10(2.5 * np.nanstd(covariate))))}")


def _fit(series: Series, positions: Ints, values: Floats, term: Floats, season: Waves) -> Coefficient | Skipped:
    line = line_through(positions)
    others = side_by_side(season.columns(positions), line)
    if (ols := regress(values, term, others)) is None:
        return Skipped("collinear")
    if rms(ols.resid) <= rounding_error(values):
        return Skipped("exact_fit")
    steps, phi = positions / np.median(np.diff(positions)), float(np.clip(lag1(ols.resid, positions), 0, 0.999))
    if len(values) > MOST_POINTS:
        return _batched(whiten_ar1(side_by_side(values, term, others), steps, phi)[0])
    fit = take_sample(series, positions, values, season).pooled(term, line)[0]
    # GLS takes the errors' size to be unrelated to the covariate's, but rain and mosquitoes both vary the most
    # in summer. The ratio of the HC3 standard error (MacKinnon and White, 1985) to the plain one covers that.
    own, residuals = whiten_ar1(side_by_side(ols.model.exog, ols.resid), steps, phi)[0].T
    leverage = np.minimum(own**2 / (own @ own), 0.9)
    return replace(fit, se=fit.se * max(1.0, rms(own * residuals / (1 - leverage)) / rms(own) / rms(residuals)))


def _batched(table: Floats) -> Coefficient | Skipped:
    """Least squares on a long whitened record, with the error from the scatter among its consecutive parts.

    The table holds the values, the term and the others. Averaging into blocks, as for the trend, would blur the
    lags. See Bester, Conley and Hansen (2011).
    """
    if (ols := regress(table[:, 0], table[:, 1], table[:, 2:])) is None:
        return Skipped("collinear")
    fit, residuals, own = Coefficient.first_of(ols), ols.resid, ols.model.exog[:, 0]
    starts = np.arange(BATCHES) * len(table) // BATCHES
    scores, weights = np.add.reduceat(own * residuals, starts), np.add.reduceat(own * own, starts)
    # Each score over the weight of the other parts is how far the estimate moves without that part.
    shifts = scores / np.maximum(weights.sum() - weights, 1e-12 * weights.sum())
    return Coefficient(fit.value, max(fit.se, float(np.sqrt((BATCHES - 1) * shifts.var()))), BATCHES - 1)


def _correlations(
    scaled: Floats, covariate: Floats, season: Waves, most: int
) -> tuple[tuple[float | None, ...], float]:
    """The correlation at each lag, and the factor by which autocorrelation widens its chance scatter."""
    (response, memory), (driver, its_memory) = _anomalies(scaled, season), _anomalies(covariate, season)
    shared = float(np.clip(memory * its_memory, 0, 0.999))
    correlations = tuple(_correlation(response, lagged(driver, lag)) for lag in range(most + 1))
    return correlations, float(np.sqrt((1 + shared) / (1 - shared)))


def _anomalies(values: Floats, season: Waves) -> tuple[Floats, float]:
    """What the season and a line leave, in standard deviations, and its lag-one correlation."""
    positions, left = np.flatnonzero(np.isfinite(values)), np.full(len(values), np.nan)
    others = side_by_side(season.columns(positions), line_through(positions))
    left[positions] = partial_out(values[positions], others)[0] / values[positions].std()
    return left, lag1(left[positions], positions)


def _correlation(first: Floats, second: Floats) -> float | None:
    both = np.isfinite(first + second)
    if both.sum() < thresholds.FEWEST_TO_MODEL or min(first[both].std(), second[both].std()) < 1e-10:
        return None
    return float(np.corrcoef(first[both], second[both])[0, 1])
