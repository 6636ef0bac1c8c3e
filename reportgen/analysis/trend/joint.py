"""Terms tested beside one another, the season and a line, allowing for the errors' memory."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.analysis.autocorrelation import lag1
from reportgen.analysis.coefficient import Coefficient
from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.nan_statistics import rms, rounding_error
from reportgen.analysis.regression import regress, side_by_side, whiten_ar1
from reportgen.analysis.terms import line_through
from reportgen.analysis.trend.pooled import Among, pooled_among
from reportgen.analysis.trend.sample import MOST_POINTS, take_sample
from reportgen.analysis.waves import Waves
from reportgen.arrays import Floats, Ints
from reportgen.series.series import Series

BATCHES = 12
FEWEST_SPARE = 5
"""Residual degrees of freedom."""


@dataclass(frozen=True)
class Joint:
    series: Series
    positions: Ints
    values: Floats
    terms: Floats
    """A column for each that any test may use, all of like size."""
    season: Waves

    def refusal(self, count: int) -> Skipped | None:
        """Why the first `count` terms cannot be tested together."""
        ols = regress(self.values, self.terms[:, :count], self._fixed)
        if ols is None or len(ols.params) < count:
            return Skipped("collinear")
        if ols.df_resid < FEWEST_SPARE:
            return Skipped("too_short", len(self.values) + FEWEST_SPARE - int(ols.df_resid), len(self.values))
        return Skipped("exact_fit") if rms(ols.resid) <= rounding_error(self.values) else None

    def test(self, term: int, beside: list[int]) -> Coefficient | None:
        """None where the other terms leave nothing of this one, or all of them nothing of the values."""
        values, own, others = self.values, self.terms[:, term], side_by_side(self._fixed, self.terms[:, beside])
        if (ols := regress(values, own, others)) is None or rms(ols.resid) <= rounding_error(values):
            return None
        steps = self.positions / np.median(np.diff(self.positions))
        phi = float(np.clip(lag1(ols.resid, self.positions), 0, 0.999))
        if len(values) > MOST_POINTS:
            return _batched(whiten_ar1(side_by_side(values, own, others), steps, phi)[0])
        # GLS takes the errors' size to be unrelated to the covariate's, but rain and mosquitoes both vary the most
        # in summer. The ratio of the HC3 standard error (MacKinnon and White, 1985) to the plain one covers that.
        own, residuals = whiten_ar1(side_by_side(ols.model.exog, ols.resid), steps, phi)[0].T
        leverage, fit = np.minimum(own**2 / (own @ own), 0.9), self._pooled(term, beside)
        return replace(
            fit, se=fit.se * max(1.0, rms(own * residuals / (1 - leverage)) / rms(own) / rms(residuals))
        )

    @cached_property
    def _fixed(self) -> Floats:
        return side_by_side(self.season.columns(self.positions), line_through(self.positions))

    @cached_property
    def _pooled(self) -> Among:
        sample = take_sample(self.series, self.positions, self.values, self.season)
        others = side_by_side(sample.point_terms, sample.line)
        return pooled_among(self.values, self.terms, others, self.positions, sample.years)


def _batched(table: Floats) -> Coefficient | None:
    """Least squares on a long whitened record, with the error from the scatter among its consecutive parts.

    The table holds the values, the term and the others. Averaging into blocks, as for the trend, would blur the
    lags. See Bester, Conley and Hansen (2011).
    """
    if (ols := regress(table[:, 0], table[:, 1], table[:, 2:])) is None:
        return None
    fit, residuals, own = Coefficient.first_of(ols), ols.resid, ols.model.exog[:, 0]
    starts = np.arange(BATCHES) * len(table) // BATCHES
    scores, weights = np.add.reduceat(own * residuals, starts), np.add.reduceat(own * own, starts)
    # Each score over the weight of the other parts is how far the estimate moves without that part.
    shifts = scores / np.maximum(weights.sum() - weights, 1e-12 * weights.sum())
    return Coefficient(fit.value, max(fit.se, float(np.sqrt((BATCHES - 1) * shifts.var()))), BATCHES - 1)
