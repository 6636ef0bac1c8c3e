"""Tests of a model's assumptions, each ending in a verdict. Lags follow the calendar across gaps.

statsmodels' `linear_reset` and `acorr_breusch_godfrey` take only ordinary least squares, and the second closes
gaps, so their auxiliary regressions are set up here. Its studentized residuals cost a fit for each row.

RESET: Ramsey (1969), JRSS B 31, 350-371. Breusch-Pagan, studentised: Koenker (1981), J. Econometrics 17, 107-112.
Breusch-Godfrey: Godfrey (1978), Econometrica 46, 1293-1301. Shapiro and Wilk (1965), Biometrika 52, 591-611.
Durbin and Watson (1950), Biometrika 37, 409-428.
"""

from typing import Any

import numpy as np
from scipy.special import chdtrc, ndtri, stdtrit
from scipy.stats import shapiro
from statsmodels.stats.diagnostic import het_breuschpagan

from reportgen.analysis.autocorrelation import FEWEST_PAIRS, correlogram
from reportgen.analysis.findings.common import Skipped, Test
from reportgen.analysis.findings.models import TESTS, Checks, Fit, Outlier, Verdict
from reportgen.analysis.models.estimate import Estimate
from reportgen.analysis.nan_statistics import standardised, varies
from reportgen.analysis.regression import regress, side_by_side
from reportgen.analysis.terms import lagged
from reportgen.analysis.thresholds import CLEAR_EVIDENCE, FEWEST_TO_MODEL
from reportgen.arrays import Floats
from reportgen.series.series import Series

MOST_FOR_SHAPIRO = 5000
MOST_OUTLIERS = 10
ROWS_FOR_PLAIN_TEST = 500
"""With this many rows for each term, the portmanteau test has become Ljung-Box, which is then used for it."""
LARGEST_STATISTIC = 1e6
"""Stands for infinity, where one more term, or one value fewer, would make the fit exact."""


def check(estimate: Estimate, fit: Fit, series: Series, alpha: float) -> Checks | Skipped:
    design, residuals, n = estimate.design, estimate.residuals, fit.n
    if np.ptp(residuals) <= 1e-6 * estimate.variance**0.5:
        return Skipped("exact_fit")
    if estimate.free < FEWEST_TO_MODEL:
        return Skipped("too_short", FEWEST_TO_MODEL + len(design.names), n)
    on_calendar = np.full(len(series), np.nan)
    on_calendar[design.at] = residuals
    memory, columns = correlogram(on_calendar, series.calendar), estimate.whiten(design.columns)
    found: dict[str, Any] = {
        "shapiro_wilk": _shapiro_wilk(estimate),
        "breusch_pagan": _breusch_pagan(estimate, fit),
        "overdispersion": _overdispersion(estimate),
        "ljung_box": (ljung_box := memory.ljung_box(len(estimate.arma))),
        "portmanteau": _portmanteau(estimate, columns, ljung_box),
        "breusch_godfrey": _breusch_godfrey(estimate, columns, on_calendar),
    }
    found["reset"], found["curve_in_time"] = _curvature(estimate, columns)
    found |= {assumption: _verdict(alpha, *(found[test] for test in own)) for assumption, own in TESTS.items()}
    studentized = _studentized(estimate, columns)
    outlier_count, outliers = _outliers(estimate, fit, series, studentized, alpha)
    return Checks(
        **found,
        max_studentized=float(np.abs(studentized).max()),
        outlier_count=outlier_count,
        outliers=outliers,
        acf=memory.acf,
        band=memory.band(alpha),
        normal_quantiles=ndtri((np.arange(n) + 0.5) / n),
        sorted_residuals=np.sort(residuals) / np.sqrt(estimate.variance),
    )


def _verdict(alpha: float, *tests: Test | Skipped) -> Verdict:
    p_values = [test.p_value for test in tests if isinstance(test, Test) and test.p_value is not None]
    if not p_values:
        return "not tested"
    return "holds" if min(p_values) >= alpha else "fails" if min(p_values) < CLEAR_EVIDENCE else "doubtful"


def _curvature(estimate: Estimate, columns: Floats) -> tuple[Test | Skipped, Test | Skipped]:
    """Do the square and the cube of the fit add anything? For a flat fit: do time and its square?"""
    design = estimate.design
    fitted = design.columns @ estimate.coefficients
    if len(fitted) and np.ptp(fitted) > 1e-9:
        base = standardised(fitted)
        return _added(estimate, columns, side_by_side(base * base, base * base * base)), Skipped("not_applicable")
    base = standardised(design.at.astype(float))
    return Skipped("not_applicable"), _added(estimate, columns, side_by_side(base, base * base))


def _added(estimate: Estimate, columns: Floats, extra: Floats) -> Test | Skipped:
    """The F test of extra columns."""
    fit = regress(estimate.residuals, estimate.whiten(extra), columns)
    if fit is None:
        return Skipped("not_applicable")
    return Test(float(fit.fvalue), float(fit.f_pvalue)) if fit.ssr else Test(LARGEST_STATISTIC, 0.0)


def _shapiro_wilk(estimate: Estimate) -> Test | Skipped:
    """On at most 5,000 residuals, the most for which its p-value is known. The draw has a fixed seed."""
    residuals = estimate.residuals
    if len(residuals) > MOST_FOR_SHAPIRO:
        residuals = np.random.default_rng(0).choice(residuals, MOST_FOR_SHAPIRO, replace=False)
    if estimate.design.spec.family != "gaussian" or not varies(residuals):
        return Skipped("not_applicable")
    result = shapiro(standardised(residuals))
    return Test(float(result.statistic), float(result.pvalue))


def _breusch_pagan(estimate: Estimate, fit: Fit) -> Test | Skipped:
    """Against the terms, as in R. The mean, and models with other errors, are tested against time and the fit."""
    design, squares = estimate.design, estimate.residuals**2
    if np.ptp(squares) < 1e-9 * squares.max():
        return Skipped("not_applicable")
    columns = design.columns
    if not design.spec.ordinary or len(design.names) == 1:
        columns = side_by_side(np.ones(len(squares)), standardised(design.at.astype(float)))
        fitted = fit.fitted_on_scale[design.at]
        if not design.spec.ordinary and varies(fitted) and regress(squares, standardised(fitted), columns):
            columns = side_by_side(columns, standardised(fitted))
    with np.errstate(divide="ignore"):
        statistic, p_value = het_breuschpagan(estimate.residuals / squares.mean() ** 0.5, columns)[:2]
    return Test(max(float(statistic), 0), float(p_value))


def _overdispersion(estimate: Estimate) -> Test | Skipped:
    if estimate.design.spec.family != "poisson":
        return Skipped("not_applicable")
    statistic = float(estimate.residuals @ estimate.residuals)
    return Test(statistic, float(chdtrc(estimate.free, statistic)))


def _portmanteau(estimate: Estimate, columns: Floats, plain: Test | Skipped) -> Test | Skipped:
    """Our own: each autocorrelation against its exact mean and variance under these terms.

    The moments are Durbin and Watson's. Ljung-Box faults about half of all correct month-dummy models on three
    years of data.
    """
    at, residuals, free = estimate.design.at, estimate.residuals, estimate.free
    if isinstance(plain, Skipped) or len(at) >= ROWS_FOR_PLAIN_TEST * columns.shape[1]:
        return plain
    basis, scores = np.linalg.qr(columns)[0], []
    for lag in range(1, (plain.lags or 0) + 1):
        _, later, earlier = np.intersect1d(at, at + lag, assume_unique=True, return_indices=True)
        neighbours = np.zeros_like(basis)
        neighbours[later] += basis[earlier] / 2
        neighbours[earlier] += basis[later] / 2
        inner = basis.T @ neighbours
        mean = -np.trace(inner) / free
        squares = len(later) / 2 - 2 * np.sum(neighbours**2) + np.sum(inner**2)
        variance = 2 * (squares - free * mean**2) / (free * (free + 2))
        if len(later) >= FEWEST_PAIRS and variance > 1e-12:
            correlation = residuals[later] @ residuals[earlier] / (residuals @ residuals)
            scores.append((correlation - mean) ** 2 / variance)
    if len(scores) <= len(estimate.arma):
        return Skipped("not_applicable")
    return Test(float(sum(scores)), float(chdtrc(len(scores) - len(estimate.arma), sum(scores))), plain.lags)


def _breusch_godfrey(estimate: Estimate, columns: Floats, on_calendar: Floats) -> Test | Skipped:
    """A residual that is missing, at the start or in a gap, counts as zero.

    A level for each year makes neighbours correlate negatively, which this test would take for a fault.
    """
    if estimate.arma or estimate.design.spec.year:
        return Skipped("not_applicable")
    at, residuals, order = estimate.design.at, estimate.residuals, 4 if estimate.free >= 20 else 1
    shifted = [lagged(standardised(on_calendar), lag)[at] for lag in range(1, order + 1)]
    earlier = [np.nan_to_num(column) for column in shifted if np.sum(~np.isnan(column)) >= FEWEST_PAIRS]
    if not earlier:
        return Skipped("too_many_gaps")
    if (fit := regress(residuals, side_by_side(*earlier), columns)) is None:
        return Skipped("not_applicable")
    statistic = len(at) * max(1 - fit.ssr / float(residuals @ residuals), 0)
    return Test(float(statistic), float(chdtrc(fit.df_model, statistic)), order)


def _studentized(estimate: Estimate, columns: Floats) -> Floats:
    """Each residual over its standard error as estimated without it. Zero where a term fits that row alone."""
    room = 1 - np.einsum("ij,ij->i", columns @ estimate.unscaled, columns)
    room = np.where(room > 1e-8, room, np.inf)
    if estimate.deviance_residuals is not None:
        return estimate.deviance_residuals / np.sqrt(room)
    internal = estimate.residuals / np.sqrt(room * estimate.variance)
    others = np.maximum(estimate.free - internal**2, 1e-14) / (estimate.free - 1)
    return np.clip(internal / np.sqrt(others), -LARGEST_STATISTIC, LARGEST_STATISTIC)


def _outliers(
    estimate: Estimate, fit: Fit, series: Series, studentized: Floats, alpha: float
) -> tuple[int, tuple[Outlier, ...]]:
    """Rows beyond the Bonferroni limit, which a right model passes anywhere with probability alpha."""
    sizes = np.abs(studentized)
    rows = np.flatnonzero(sizes > -stdtrit(estimate.free - 1, alpha / 2 / fit.n))
    largest = rows[np.argsort(-sizes[rows], kind="stable")[:MOST_OUTLIERS]]
    return len(rows), tuple(
        Outlier(series.date(at), float(series.value[at]), float(fit.fitted[at]), float(studentized[row]))
        for row, at in zip(largest, estimate.design.at[largest], strict=True)
    )
