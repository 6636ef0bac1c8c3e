"""Poisson and negative binomial regression, with the logarithm of the exposure as the offset.

The negative binomial's dispersion and coefficients are estimated in turn, as by `glm.nb` (Venables and Ripley,
Modern Applied Statistics with S, section 7.4), so the standard errors are those of a GLM at that dispersion.
"""

from typing import Any

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import digamma
from statsmodels.genmod.families import NegativeBinomial, Poisson
from statsmodels.genmod.generalized_linear_model import GLM

from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.models.design import Design
from reportgen.analysis.models.estimate import Estimate
from reportgen.arrays import Floats

MOST_ROUNDS = 30
LARGEST_COUNT = 10**12
LOG_SIZES = (-12.0, 14.0)
"""The range searched for ln(1/alpha). Above it, the fit is Poisson's."""


def fit_counts(design: Design) -> Estimate | Skipped:
    counts = np.round(design.response)
    if counts.min() < 0 or np.abs(counts - design.response).max() > 1e-6:
        return Skipped("not_counts")
    if counts.max() > LARGEST_COUNT:
        return Skipped("too_large", LARGEST_COUNT, int(counts.max()))
    if not counts.any():
        return Skipped("constant")
    found = _maximise(design, counts)
    if found is None:
        return Skipped("not_converged")
    fit, alpha = found
    mean, inflation = fit.mu, 1 + alpha * fit.mu
    roots = np.sqrt(mean / inflation)[:, None]
    return Estimate(
        design=design,
        coefficients=fit.params,
        unscaled=fit.normalized_cov_params,
        variance=1.0,
        residuals=(counts - mean) / np.sqrt(mean * inflation),
        whiten=lambda columns: columns * roots,
        row_variances=mean * inflation,
        loglik=float(fit.llf),
        parameters=len(fit.params) + (design.spec.family == "negbin"),
        overdispersion=alpha,
        deviance_residuals=fit.resid_deviance,
    )


def _maximise(design: Design, counts: Floats) -> tuple[Any, float] | None:
    alpha, start = 0.0, np.eye(len(design.names))[0] * np.log(counts.sum() / design.exposure.sum())
    for _ in range(MOST_ROUNDS):
        fit = _glm(design, counts, alpha, start)
        if fit is None:
            return None
        better = _likeliest_alpha(counts, fit.mu) if design.spec.family == "negbin" else 0.0
        if abs(better - alpha) <= 1e-7 * alpha + 1e-10:
            return fit, alpha
        alpha, start = better, fit.params
    return None


def _glm(design: Design, counts: Floats, alpha: float, start: Floats) -> Any:
    """statsmodels' fit, or None if it did not converge.

    Its default, IRLS, often circles the maximum where counts are very dispersed, and warns of a perfect fit. So
    a trust region comes near, and Newton's steps give the last digits.
    """
    family = NegativeBinomial(alpha=alpha) if alpha else Poisson()
    model = GLM(counts, design.columns, family, offset=np.log(design.exposure))
    with np.errstate(all="ignore"):
        try:
            slopes = {"jac": lambda x: -model.score(x), "hess": lambda x: -model.hessian(x)}
            near = minimize(lambda x: -model.loglike(x), start, method="trust-exact", tol=1e-8, **slopes)
            if not np.abs(np.linalg.solve(near.hess, near.jac)).max() < 0.01:
                return None  # A coefficient is on its way to infinity.
            fit = model.fit(near.x, maxiter=8, method="newton", cov_type="eim", warn_convergence=False)
        except (ValueError, np.linalg.LinAlgError):
            return None
        return fit if fit.mle_retvals["converged"] and np.isfinite(fit.llf) and fit.mu.min() > 0 else None


def _likeliest_alpha(counts: Floats, mean: Floats) -> float:
    def score(log_size: float) -> float:
        size = np.exp(log_size)
        gain = digamma(counts + size) - digamma(size)
        return float(np.sum(gain - np.log1p(mean / size) + (mean - counts) / (mean + size)))

    if np.sum((counts - mean) ** 2 - counts) <= 0 or score(LOG_SIZES[1]) >= 0:
        return 0.0
    return float(np.exp(-(LOG_SIZES[0] if score(LOG_SIZES[0]) <= 0 else brentq(score, *LOG_SIZES))))
