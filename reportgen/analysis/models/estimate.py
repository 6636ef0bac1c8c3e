"""What every estimator gives, in the scaled units of its `Design`, and the estimator of Gaussian regressions."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from statsmodels.regression.linear_model import OLS

from reportgen.analysis.models.design import Design
from reportgen.arrays import Floats


@dataclass(frozen=True)
class Estimate:
    design: Design
    coefficients: Floats
    unscaled: Floats
    """The coefficients' covariance, over `variance`."""
    variance: float
    residuals: Floats
    """Independent and of one variance, if the model is right."""
    whiten: Callable[[Floats], Floats]
    """Does to columns what was done to the errors to give `residuals`."""
    row_variances: Floats
    """Of each row's error given the rows before, over `variance`."""
    loglik: float | None
    """In the data's own units. None for an exact fit."""
    parameters: int
    """All that were estimated, with sigma or the dispersion, as R counts them."""
    arma: dict[str, float] = field(default_factory=dict)
    arma_covariance: Floats | None = None
    overdispersion: float = 0.0
    """The negative binomial's alpha."""
    deviance_residuals: Floats | None = None
    """For the count families."""
    explained: tuple[float | None, ...] = (None,) * 4
    """R², adjusted R², F and its p-value, which only ordinary least squares has."""

    @property
    def free(self) -> int:
        """The residual degrees of freedom."""
        return len(self.residuals) - len(self.coefficients)


def gaussian_loglik(rss: float, row_variances: Floats, unit: float) -> float:
    """Of whitened errors, at their likeliest variance. It is `OLS.loglike` where all rows are alike."""
    n = len(row_variances)
    return float(-n / 2 * (np.log(2 * np.pi * rss / n) + 1) - np.log(row_variances).sum() / 2 - n * np.log(unit))


def least_squares(
    design: Design, whiten: Callable[[Floats], Floats] = np.asarray, row_variances: Floats | None = None
) -> Estimate:
    """Ordinary least squares, or generalised least squares with a `whiten`."""
    columns, response = whiten(design.columns), whiten(design.response[:, None])[:, 0]
    n, k = columns.shape
    # statsmodels takes no model without columns, as a differenced one may be.
    fit = OLS(response, columns, hasconst=design.spec.ordinary).fit() if k else None
    coefficients, unscaled = (fit.params, fit.normalized_cov_params) if fit else (np.zeros(0), np.zeros((0, 0)))
    residuals = response - columns @ coefficients
    rss = float(residuals @ residuals)
    exact = rss <= n * design.rounding**2
    row_variances = np.ones(n) if row_variances is None else row_variances
    return Estimate(
        design=design,
        coefficients=coefficients,
        unscaled=unscaled,
        variance=0.0 if exact else rss / (n - k),
        residuals=np.zeros(n) if exact else residuals,
        whiten=whiten,
        row_variances=row_variances,
        loglik=None if exact else gaussian_loglik(rss, row_variances, design.unit),
        parameters=k + design.spec.arma_terms + 1,
        explained=_explained(fit, exact) if design.spec.ordinary else (None,) * 4,
    )


def _explained(fit: Any, exact: bool) -> tuple[float | None, ...]:
    if exact or not fit.df_model:
        return (float(fit.df_model > 0),) * 2 + (None, None)
    return max(float(fit.rsquared), 0), float(fit.rsquared_adj), max(float(fit.fvalue), 0), float(fit.f_pvalue)
