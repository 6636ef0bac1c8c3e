"""Generalised least squares, pooled over a grid of error models by their restricted likelihoods.

An error is the sum of an AR(1) process (φ), observation noise (λ) and a good or bad year (κ):

    V(i, j) = φ^|t(i) − t(j)| / (1 − φ²) + λ·[i = j] + κ(1 + λ)·[i and j are in the same year]

A Kalman filter whitens the design for the whole grid at once, in linear time and through gaps (Harvey, 1989,
section 3.4); statsmodels would take a fit for each of the 420 models.
The rule that pools the fits is this project's own, calibrated by simulation: see docs/trend.md.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.linalg import orth

from reportgen.analysis.coefficient import Coefficient
from reportgen.analysis.nan_statistics import ratio, rms
from reportgen.analysis.regression import COLLINEAR, partial_out, regress
from reportgen.arrays import Floats, Ints

CHUNK = 32
"""Rows whitened between two updates of the cross-products: few enough to stay in the processor's cache."""


@dataclass(frozen=True)
class ErrorModels:
    """One entry for each error model."""

    persistence: Floats
    noise: Floats
    year_variance: Floats
    log_prior: Floats


@cache
def error_models(with_years: bool) -> ErrorModels:
    persistence = np.minimum(1 - (np.arange(20, -1, -1) / 20) ** 2, 1 - 1e-6)
    years = [0, 0.1, 0.4, 1.6] if with_years else [0.0]
    phi, noise, year = (axis.ravel() for axis in np.meshgrid(persistence, [0.0, 1, 4, 16, 64], years))
    weights = np.meshgrid([0.1, *[0.3 / 19] * 19, 0.6], [16, 4, 4, 2, 1], np.ones(len(years)))
    return ErrorModels(phi, noise, year * (1 + noise), np.log(np.prod(weights, axis=0)).ravel())


def pooled_gls(
    values: Floats, term: Floats, others: Floats, times: Ints, years: Ints | None, ends: Sequence[int] = ()
) -> list[Coefficient]:
    """The coefficient of `term` beside the others, from the rows before each of `ends`.

    `times` increase strictly, and `years` is None for errors without good and bad years. By default there is
    one estimate, from all the rows.
    """
    ends = ends or [len(values)]
    fit = regress(values, term, others)
    if fit is None or not fit.ssr:
        return [Coefficient(0.0, 0.0, 1) if fit is None else Coefficient.first_of(fit)] * len(ends)
    plain, residuals, own = Coefficient.first_of(fit), fit.resid, fit.model.exog[:, 0]
    # Fitting only the correction to OLS keeps the digits that a strong trend would cancel.
    basis = orth(others, rcond=COLLINEAR**0.5) * np.sqrt(len(values))
    rows = np.column_stack([basis, own / rms(own), residuals / rms(residuals)])
    unit, grid = rms(residuals) / rms(own), error_models(years is not None)
    sums = _cross_products(_Filter(grid, rows.shape[1]), rows, times, years, ends)
    fits = [_pool(grid, *at_end, df=end - rows.shape[1] + 1) for end, at_end in zip(ends, sums, strict=True)]
    return [Coefficient(plain.value + fit.value * unit, fit.se * unit, fit.df) for fit in fits]


Among = Callable[[int, list[int]], Coefficient]
"""From the index of a term and those of the terms beside it, to its coefficient."""


def pooled_among(values: Floats, terms: Floats, others: Floats, times: Ints, years: Ints | None) -> Among:
    """For several tests on the same rows, which then share one pass of the filter."""
    basis = orth(others, rcond=COLLINEAR**0.5) * np.sqrt(len(values))
    left = partial_out(np.column_stack([terms, values]), basis)[0]
    sizes, grid, fixed = np.sqrt((left**2).mean(axis=0)), error_models(years is not None), basis.shape[1]
    rows = np.column_stack([basis, ratio(left, sizes)])
    ((products, log_determinant),) = _cross_products(_Filter(grid, rows.shape[1]), rows, times, years, [len(rows)])

    def coefficient(term: int, beside: list[int]) -> Coefficient:
        used = [*range(fixed), *(fixed + index for index in (*beside, term)), -1]
        fit = _pool(grid, products[:, used][:, :, used], log_determinant, df=len(rows) - len(used) + 1)
        unit = float(sizes[-1] / sizes[term])
        return Coefficient(fit.value * unit, fit.se * unit, fit.df)

    return coefficient


class _Filter:
    """For each column and error model, the best guess of the AR(1) part and of the year's part so far."""

    def __init__(self, grid: ErrorModels, columns: int) -> None:
        self.grid = grid
        self.stationary = 1 / (1 - grid.persistence**2)
        self.level, self.year = np.zeros((2, columns, len(grid.noise)))
        self.level_variance = self.stationary
        self.covariance = self.year_variance = np.zeros_like(grid.noise)

    def wait(self, gap: int) -> None:
        carried = self.grid.persistence if gap == 1 else self.grid.persistence**gap
        self.level *= carried
        self.level_variance = self.stationary + carried * carried * (self.level_variance - self.stationary)
        self.covariance = self.covariance * carried

    def start_year(self) -> None:
        self.year[:] = 0
        self.covariance, self.year_variance = np.zeros_like(self.covariance), self.grid.year_variance

    def observe(self, row: Floats, surprise: Floats) -> Floats:
        """Write the row's prediction errors into `surprise`, and return their variance."""
        with_level, with_year = self.level_variance + self.covariance, self.year_variance + self.covariance
        variance = with_level + with_year + self.grid.noise
        level_gain, year_gain = with_level / variance, with_year / variance
        np.subtract(row, self.level, out=surprise)
        surprise -= self.year
        self.level += level_gain * surprise
        self.year += year_gain * surprise
        self.level_variance = self.level_variance - level_gain * with_level
        self.covariance = self.covariance - level_gain * with_year
        self.year_variance = self.year_variance - year_gain * with_year
        return variance


def _cross_products(
    state: _Filter, rows: Floats, times: Ints, years: Ints | None, ends: Sequence[int]
) -> Iterator[tuple[Floats, Floats]]:
    """Z′V⁻¹Z and ln|V| for each error model, over the rows before each end."""
    columns, models = state.level.shape
    gaps = np.diff(times, prepend=times[0]).tolist()
    new_year = [False] * len(rows) if years is None else np.diff(years, prepend=years[0] - 1).tolist()
    surprises, variances = np.empty((CHUNK, columns, models)), np.empty((CHUNK, models))
    products, log_determinant = np.zeros((models, columns, columns)), np.zeros(models)
    start = 0
    for stop in sorted({*ends, *range(CHUNK, ends[-1], CHUNK)}):
        for index in range(start, stop):
            state.wait(gaps[index])
            if new_year[index]:
                state.start_year()
            variances[index - start] = state.observe(rows[index, :, None], surprises[index - start])
        count, start = stop - start, stop
        white = np.ascontiguousarray((surprises[:count] / np.sqrt(variances[:count, None])).transpose(2, 0, 1))
        products = products + white.transpose(0, 2, 1) @ white
        log_determinant = log_determinant + np.log(variances[:count]).sum(axis=0)
        if stop in ends:
            yield products, log_determinant


def _pool(grid: ErrorModels, products: Floats, log_determinant: Floats, df: int) -> Coefficient:
    """From cross-products whose last two columns are the term and the response."""
    # The nudge gives a factor even where a first part of the record leaves a column redundant.
    identity = np.eye(products.shape[1])
    factor = np.linalg.cholesky(products * (1 + 1e-11 * identity) + 1e-20 * identity)
    logs = np.log(np.diagonal(factor, axis1=1, axis2=2))
    slopes = factor[:, -1, -2] / factor[:, -2, -2]
    log_errors = logs[:, -1] - logs[:, -2] - np.log(df) / 2
    score = grid.log_prior - log_determinant / 2 - logs[:, :-1].sum(axis=1) - df * logs[:, -1]
    weights = np.exp(score - score.max())
    weights /= weights.sum()
    return Coefficient(float(weights @ slopes), float(np.exp(weights @ log_errors)), df)
