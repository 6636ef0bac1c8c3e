"""Regression with ARMA errors by exact maximum likelihood, gaps included.

Generalised least squares and a search over the ARMA coefficients take turns (Brockwell and Davis, Introduction to
Time Series and Forecasting, section 6.6). The likelihood is that of statsmodels' Kalman filter, but its
`SARIMAX.fit`, which searches over everything at once, stops well short of the maximum.
"""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from statsmodels.regression.linear_model import OLS
from statsmodels.tools.numdiff import approx_hess3
from statsmodels.tsa.statespace import kalman_filter
from statsmodels.tsa.statespace.sarimax import SARIMAX
from statsmodels.tsa.statespace.tools import constrain_stationary_univariate

from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.models.design import Design
from reportgen.analysis.models.estimate import Estimate, gaussian_loglik, least_squares
from reportgen.analysis.regression import side_by_side, whiten_ar1
from reportgen.arrays import Floats

MOST_STATES = 60
"""The longest lag, about: the filter's cost grows with its square."""
MOST_WORK = 20_000_000
"""In periods filtered for the smallest model. It limits a fit to seconds without reading a clock."""
SETUP_WORK = 3000
MOST_ROUNDS = 40
BOUND = 70
"""On the search's scale. It keeps a partial autocorrelation within 0.9999."""
FORECASTS_ONLY = kalman_filter.MEMORY_CONSERVE & ~kalman_filter.MEMORY_NO_FORECAST


class ArmaErrors:
    """The ARMA process of a design's errors. Its coefficients come in the order ar, ma, sar, sma."""

    def __init__(self, design: Design) -> None:
        (p, _, q), (seasonal_p, _, seasonal_q) = design.spec.orders, design.spec.seasonal_orders
        self.design, self.orders = design, {"ar": p, "ma": q, "sar": seasonal_p, "sma": seasonal_q}
        self.names = [f"{kind}{lag}" for kind, order in self.orders.items() for lag in range(1, order + 1)]
        self.states = max(p + seasonal_p * design.period, q + seasonal_q * design.period + 1)
        self.span = int(design.at[-1] - design.at[0]) + 1
        self.step_work = 0.1 if self.names == ["ar1"] else 1 + self.states**2 / 60
        """The cost of filtering one period, relative to the smallest model's."""

    def refusal(self) -> Skipped | None:
        """Why the Kalman filter cannot run, or would take more than seconds."""
        (p, q, seasonal_p, seasonal_q), design = self.orders.values(), self.design
        if self.states > MOST_STATES:
            return Skipped("too_large", MOST_STATES, self.states)
        if (seasonal_p and p >= design.period) or (seasonal_q and q >= design.period):
            return Skipped("collinear")
        if len(design.at) <= self.states:
            return Skipped("too_short", self.states + 1, len(design.at))
        usual_passes = 12 * (len(self.names) + 1) ** 2 + 5 * len(design.names)
        longest = int(MOST_WORK / usual_passes / self.step_work)
        return Skipped("too_large", longest, self.span) if self.span > longest else None

    def constrained(self, free: Floats) -> Floats:
        """Coefficients that are stationary and invertible, from any numbers."""
        blocks = zip(self.orders, np.split(free, np.cumsum(list(self.orders.values()))[:-1]), strict=True)
        return np.concatenate(
            [constrain_stationary_univariate(x) * (-1 if "ma" in kind else 1) for kind, x in blocks if len(x)]
        )

    def whiten(self, columns: Floats, coefficients: Floats) -> tuple[Floats, Floats]:
        if self.names == ["ar1"]:
            return whiten_ar1(columns, self.design.at, coefficients[0])
        filtered = [self._filter(column, coefficients) for column in columns.T]
        return side_by_side(*[white for white, _ in filtered]), filtered[0][1]

    def _filter(self, column: Floats, coefficients: Floats) -> tuple[Floats, Floats]:
        (p, q, seasonal_p, seasonal_q), at = self.orders.values(), self.design.at - self.design.at[0]
        grid = np.full(at[-1] + 1, np.nan)
        grid[at] = column
        period = self.design.period if seasonal_p or seasonal_q else 0
        model = SARIMAX(grid, order=(p, 0, q), seasonal_order=(seasonal_p, 0, seasonal_q, period))
        model.update(np.append(coefficients, 1.0))
        run = model.ssm.filter(conserve_memory=FORECASTS_ONLY)
        variances = run.forecasts_error_cov[0, 0, at]
        return run.forecasts_error[0, at] / np.sqrt(variances), variances

    def misfit(self, coefficients: Floats, errors: Floats) -> float:
        """The negative log-likelihood for each row."""
        white, variances = self.whiten(errors[:, None], coefficients)
        value = -gaussian_loglik(float(np.sum(white**2)), variances, 1) / len(errors)
        return value if np.isfinite(value) else 1e3


def fit_arma_errors(design: Design) -> Estimate | Skipped:
    errors, plain = ArmaErrors(design), least_squares(design)
    if refusal := errors.refusal():
        return refusal
    if plain.loglik is None:
        return Skipped("exact_fit")
    with np.errstate(all="ignore"):
        try:
            found = _maximise(errors, plain.residuals)
        except np.linalg.LinAlgError:
            found = None
        if found is None:
            return Skipped("not_converged")
        coefficients, left = found
        covariance = _covariance(errors, coefficients, left)
    variances = errors.whiten(left[:, None], coefficients)[1]
    estimate = least_squares(design, lambda x: errors.whiten(x, coefficients)[0] if x.size else x, variances)
    arma = dict(zip(errors.names, coefficients.tolist(), strict=True))
    return replace(estimate, arma=arma, arma_covariance=covariance)


def run_errors_on(estimate: Estimate, errors: Floats, steps: int) -> tuple[Floats, Floats, Floats]:
    """The ARIMA errors' expected path, its variance for shocks of variance 1, and the response to one shock."""
    spec, first = estimate.design.spec, int(np.isfinite(errors).argmax())
    period = estimate.design.period if any(spec.seasonal_orders) else 0
    # A differenced process starts from a wide prior, which must not be narrow beside the values' level.
    level = errors[first] * spec.differenced
    model = SARIMAX(errors[first:] - level, order=spec.orders, seasonal_order=(*spec.seasonal_orders, period))
    run = model.filter(np.array([*estimate.arma.values(), 1.0]), cov_type="none")
    ahead = run.get_forecast(steps)
    return ahead.predicted_mean + level, ahead.var_pred_mean, run.impulse_responses(steps)[:steps]


def _maximise(errors: ArmaErrors, left: Floats) -> tuple[Floats, Floats] | None:
    """The ARMA coefficients and the regression's errors, or None if the search did not settle."""
    design, free, best = errors.design, np.zeros(len(errors.names)), np.inf
    passes = int(1.5 * MOST_WORK / (SETUP_WORK + errors.span * errors.step_work))
    for _ in range(MOST_ROUNDS):
        search = minimize(
            lambda x, values: errors.misfit(errors.constrained(x), values),
            free,
            args=(left,),
            method="L-BFGS-B",
            bounds=[(-BOUND, BOUND)] * len(free),
            options={"ftol": 1e-13, "gtol": 1e-7, "maxfun": passes},
        )
        free, coefficients = search.x, errors.constrained(search.x)
        passes -= search.nfev + len(design.names)
        if passes <= 0 or search.status == 1 or search.fun >= 1e3:
            return None
        if design.names:
            white = errors.whiten(side_by_side(design.response, design.columns), coefficients)[0]
            left = design.response - design.columns @ OLS(white[:, 0], white[:, 1:]).fit().params
        if not design.names or best - search.fun < 1e-10:
            return coefficients, left
        best = search.fun
    return None


def _covariance(errors: ArmaErrors, coefficients: Floats, left: Floats) -> Floats | None:
    """From the likelihood's curvature. None at the edge of stationarity, or where the likelihood is flat."""
    misfits = []

    def misfit(values: Floats) -> float:
        misfits.append(errors.misfit(values, left))
        return misfits[-1]

    try:
        curvature = approx_hess3(coefficients, misfit, epsilon=1e-4) * len(left)
    except np.linalg.LinAlgError:
        return None
    sound = max(misfits) < 1e3 and np.linalg.eigvalsh(curvature).min() > 1e-4
    return np.linalg.inv(curvature) if sound else None
