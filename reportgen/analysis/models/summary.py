"""From an estimate to the one result type, in the data's own units.

Each term and level is a combination of the coefficients of standardised columns, whichever estimator gave them.
"""

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtri
from statsmodels.tsa.adfvalues import mackinnonp

from reportgen.analysis.coefficient import Coefficient
from reportgen.analysis.findings.common import Interval, Skipped
from reportgen.analysis.findings.models import Dynamics, Fit, Term
from reportgen.analysis.models.estimate import Estimate
from reportgen.analysis.scale import Scale
from reportgen.analysis.study import Study
from reportgen.analysis.thresholds import CLEAR_EVIDENCE
from reportgen.arrays import Floats

NEAR_WALK = 0.9
"""AR coefficients that add up to less are not called a random walk, however short the record."""


def summarise(estimate: Estimate, study: Study) -> Fit:
    """The fit without its checks."""
    design, loglik, alpha = estimate.design, estimate.loglik, study.settings.alpha
    n, gaussian = len(design.at), design.spec.family == "gaussian"
    r2, adj_r2, f, f_p_value = estimate.explained
    dynamics, largest_root = _dynamics(estimate, alpha)
    scale = study.scale if gaussian else Scale("log")
    on_scale, residuals = _fitted_and_residuals(estimate, study)
    # Beside a lag or a difference, a dummy is a step from the period before and no level.
    has_levels = not (design.spec.lags or design.spec.differenced)
    return Fit(
        spec=design.spec,
        n=n,
        r2=r2,
        adj_r2=adj_r2,
        sigma=estimate.variance**0.5 * design.unit if gaussian else None,
        f=f,
        f_p_value=f_p_value,
        loglik=loglik,
        aic=None if loglik is None else 2 * estimate.parameters - 2 * loglik,
        bic=None if loglik is None else float(np.log(n)) * estimate.parameters - 2 * loglik,
        durbin_watson=_durbin_watson(estimate),
        terms={name: _term(found, alpha) for name, found in _coefficients(estimate).items()},
        dynamics=dynamics,
        dispersion=_dispersion(estimate),
        levels={factor: _levels(estimate, factor, scale, study) for factor in design.factors if has_levels},
        checks=Skipped("not_requested"),
        fitted=study.bounded(scale.invert(on_scale)),
        fitted_on_scale=on_scale,
        residuals=residuals,
        largest_root=largest_root,
        empty_levels=tuple(f"{name}{level}" for name, levels in design.empty.items() for level in levels),
    )


def _fitted_and_residuals(estimate: Estimate, study: Study) -> tuple[Floats, Floats]:
    design = estimate.design
    fitted, residuals = np.full((2, len(study.series)), np.nan)
    if design.spec.family == "gaussian":
        residuals[design.at] = estimate.residuals * np.sqrt(estimate.row_variances) * design.unit
        return study.on_scale - residuals, residuals
    fitted[design.at], residuals[design.at] = design.columns @ estimate.coefficients, estimate.residuals
    return fitted, residuals


def _durbin_watson(estimate: Estimate) -> float | None:
    """Over true neighbours, scaled up for the pairs that gaps remove. statsmodels' own closes the gaps."""
    residuals = estimate.residuals
    steps, total = np.diff(residuals)[np.diff(estimate.design.at) == 1], float(residuals @ residuals)
    if not len(steps) or not total:
        return None
    return min(float(steps @ steps) * (len(residuals) - 1) / len(steps) / total, 4.0)


def _dispersion(estimate: Estimate) -> float | None:
    if estimate.design.spec.family == "poisson":
        return float(estimate.residuals @ estimate.residuals) / estimate.free
    return estimate.overdispersion if estimate.design.spec.family == "negbin" else None


def _term(found: Coefficient, alpha: float) -> Term:
    if not found.se:
        return Term(found.value, None, None, None, None, None)
    _, low, high = found.interval(alpha).tolist()
    return Term(found.value, found.se, found.value / found.se, found.p_value, low, high)


def _combined(estimate: Estimate, contrasts: Floats, shifts: Floats | float = 0.0) -> list[Coefficient]:
    """The combination of the coefficients in each row."""
    values = contrasts @ estimate.coefficients + shifts
    errors = np.sqrt(np.maximum(np.sum(contrasts @ estimate.unscaled * contrasts, axis=1), 0) * estimate.variance)
    free = estimate.free if estimate.design.spec.family == "gaussian" else np.inf
    return [Coefficient(value, se, free) for value, se in zip(values.tolist(), errors.tolist(), strict=True)]


def _coefficients(estimate: Estimate) -> dict[str, Coefficient]:
    design, covariance = estimate.design, estimate.arma_covariance
    intercept = np.array([name == "intercept" for name in design.names])
    contrasts = (np.eye(len(intercept)) - np.outer(intercept, design.centres)) * design.unit / design.spreads
    found = dict(zip(design.names, _combined(estimate, contrasts, intercept * design.centre), strict=True))
    for i, (name, value) in enumerate(estimate.arma.items()):
        found[name] = Coefficient(value, 0 if covariance is None else float(covariance[i, i]) ** 0.5, np.inf)
    return found


def _levels(estimate: Estimate, factor: str, scale: Scale, study: Study) -> dict[str, Interval]:
    """Each level's mean with the other terms at their averages, which are zero, as the columns are centred."""
    design, alpha = estimate.design, study.settings.alpha
    levels, first_rows = np.unique(design.factors[factor][design.at], return_index=True)
    own = np.isin(design.names, ["intercept", *(f"{factor}{level}" for level in levels[1:])])
    means = _combined(estimate, design.columns[first_rows] * own * design.unit, design.centre)
    found = {level: scale.invert(mean.interval(alpha)) for level, mean in zip(levels.tolist(), means, strict=True)}
    for level, exposure in design.empty.get(factor, {}).items():
        found[level] = np.array([0, 0, _most_behind_zeros(exposure, estimate.overdispersion, alpha / 2)])
    return {str(level): Interval(*study.bounded(found[level]).tolist()) for level in sorted(found)}


def _most_behind_zeros(exposure: Floats, overdispersion: float, tail: float) -> float:
    """The rate at which counts with these exposures would all be zero with probability `tail`."""
    poisson = float(-np.log(tail) / exposure.sum())
    if not overdispersion:
        return poisson

    def excess(log_rate: float) -> float:
        surprise = np.logaddexp(0, log_rate + np.log(overdispersion * exposure)).sum() / overdispersion
        return float(surprise + np.log(tail))

    highest = np.log(poisson) + 200
    return float(np.exp(highest if excess(highest) < 0 else brentq(excess, np.log(poisson) - 1, highest)))


def _autoregression(estimate: Estimate) -> tuple[dict[int, float], float]:
    """The coefficient at each lag, of the response or else of the errors, and the standard error of their sum."""
    design = estimate.design
    if design.spec.lags:
        weights = np.isin(design.names, [f"lag{lag}" for lag in design.spec.lags]) * design.unit / design.spreads
        values = (weights * estimate.coefficients)[weights > 0].tolist()
        return dict(zip(design.spec.lags, values, strict=True)), _combined(estimate, weights[None])[0].se
    kind = "ar" if design.spec.orders[0] else "sar"
    chosen = np.array([name.startswith(kind) for name in estimate.arma], bool)
    values, covariance = np.array(list(estimate.arma.values()))[chosen].tolist(), estimate.arma_covariance
    return dict(enumerate(values, 1)), np.inf if covariance is None else float(chosen @ covariance @ chosen) ** 0.5


def _dynamics(estimate: Estimate, alpha: float) -> tuple[Dynamics | None, float | None]:
    """Name the fit by its largest root. One that a Dickey-Fuller test cannot tell from 1 is a random walk."""
    spec = estimate.design.spec
    if spec.differenced:
        return "random walk", 1.0
    by_lag, se = _autoregression(estimate)
    if not by_lag:
        return None, None
    root = float(np.abs(np.roots([1, *(-by_lag.get(lag, 0) for lag in range(1, max(by_lag) + 1))])).max())
    total = sum(by_lag.values())
    distance = (total - 1) / max(se, 1e-9)
    if root >= 1 - 1e-9:
        explosive = total < NEAR_WALK or distance > ndtri(1 - CLEAR_EVIDENCE) or (total < 1 and root > 1.05)
        return "explosive" if explosive else "random walk", root
    terms = {"none": "c", "linear": "ct", "quadratic": "ctt"}[spec.trend]
    return "random walk" if total >= NEAR_WALK and mackinnonp(distance, terms) >= alpha else "stationary", root
