"""What a fitted model says of later periods, as R's `predict` does for `lm`, `arima`, `glm` and `glm.nb`."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit
from scipy.stats import nbinom, poisson

from reportgen.analysis.models.design import all_columns, at_levels, count_terms
from reportgen.analysis.models.estimate import Estimate
from reportgen.analysis.study import Study
from reportgen.analysis.terms import lagged
from reportgen.arrays import Floats, take

PATHS = 4000
"""Simulated, for counts that depend on earlier counts."""
LARGEST_LOG_COUNT = 27
RECENT_EFFORTS = 12


@dataclass(frozen=True)
class _Equation:
    """In the response's own units, for every period; NaN where a term is not known."""

    columns: Floats
    """Scaled as the design's are. Those of the lags hold a lagged value of 0."""
    fixed: Floats
    """What all the terms but the lags add up to."""
    lags: dict[int, float]
    """The coefficient of each."""


def predict(estimate: Estimate, study: Study, last: int, levels: Floats) -> Floats:
    """By level and period after `last`, to the end of the study's series, which has no values there.

    For counts, the level 0.5 gives the mean. A period is NaN if it needs something that is not known.
    """
    design = estimate.design
    raw = all_columns(study.series, design)
    names = {lag: design.names.index(f"lag{lag}") for lag in design.spec.lags}
    raw[:, list(names.values())] = 0
    columns = (raw - design.centres) / design.spreads
    slopes = estimate.coefficients * design.unit
    lags = {lag: float(slopes[at] / design.spreads[at]) for lag, at in names.items()}
    equation = _Equation(columns, design.centre + columns @ slopes, lags)
    with np.errstate(all="ignore"):
        if design.spec.family == "gaussian":
            return study.restore(_gaussian(estimate, equation, study.on_scale, last, levels))
        return study.bounded(_counts(estimate, equation, study, last, levels))


def _run_on(pushes: Floats, lags: dict[int, float], before: Floats) -> Floats:
    """Each push plus what the lags carry over, along the first axis, continuing the values `before`."""
    longest = max(lags, default=0)
    path = np.concatenate([before[len(before) - longest :], pushes])
    for time in range(longest, len(path)):
        path[time] += sum(weight * path[time - lag] for lag, weight in lags.items())
    return path[longest:]


def _gaussian(estimate: Estimate, equation: _Equation, values: Floats, last: int, levels: Floats) -> Floats:
    design, lags, ahead = estimate.design, equation.lags, equation.fixed[last + 1 :]
    longest, steps = max(lags, default=0), len(ahead)
    errors = values - equation.fixed - sum(weight * lagged(values, lag) for lag, weight in lags.items())
    expected, variance, shock = np.zeros(steps), np.ones(steps), np.eye(1, steps)[0]
    if not design.spec.ordinary:
        from reportgen.analysis.models.arima import run_errors_on

        expected, variance, shock = run_errors_on(estimate, errors[: last + 1] / design.unit, steps)
    centre = _run_on(ahead + expected * design.unit, lags, values[: last + 1])
    variance = variance + np.cumsum(_run_on(shock, lags, np.zeros(longest)) ** 2 - shock**2)
    if not design.spec.ordinary:
        sigma = np.sqrt(estimate.variance * estimate.free / len(design.at)) * design.unit
        return centre + ndtri(levels)[:, None] * sigma * np.sqrt(variance)
    # The coefficients' uncertainty, by how each forecast moves with them.
    columns, path = equation.columns[last + 1 :].copy(), np.r_[values[: last + 1], centre]
    for lag in lags:
        at = design.names.index(f"lag{lag}")
        columns[:, at] += lagged(path, lag)[last + 1 :] / design.spreads[at]
    moves = _run_on(columns, lags, np.zeros((longest, len(design.names))))
    variance += np.sum(moves @ estimate.unscaled * moves, axis=1)
    return centre + stdtrit(estimate.free, levels)[:, None] * np.sqrt(estimate.variance * variance) * design.unit


def _counts(estimate: Estimate, equation: _Equation, study: Study, last: int, levels: Floats) -> Floats:
    """At the usual effort of the latest periods."""
    exposure = float(np.median(estimate.design.exposure[-RECENT_EFFORTS:]))
    longest, alpha = max(equation.lags, default=0), estimate.overdispersion
    past = list(take(count_terms(study.series), np.arange(last + 1 - longest, last + 1))[:, None])
    empty, rng = at_levels(study.series, estimate.design.factors, estimate.design.empty), np.random.default_rng(0)
    quantiles = np.full((len(levels), len(study.series) - last - 1), np.nan)
    for step, fixed in enumerate(equation.fixed[last + 1 :, None]):
        log_rate = fixed + sum(weight * past[-lag] for lag, weight in equation.lags.items())
        means = np.exp(np.minimum(log_rate + np.log(exposure), LARGEST_LOG_COUNT))
        if empty[last + 1 + step]:
            means = np.zeros(1)
        if np.isnan(means).any():
            past.append(np.full(1, np.nan))
            continue
        counts = nbinom(1 / alpha, 1 / (1 + alpha * means)) if alpha else poisson(means)
        drawn = counts.rvs(PATHS if longest else 1, random_state=rng)
        past.append(np.log((drawn + 1) / exposure))
        limits = counts.ppf(levels) if len(means) == 1 else np.quantile(drawn, levels, method="inverted_cdf")
        quantiles[:, step] = np.where(levels == 0.5, means.mean(), limits) / exposure
    return quantiles
