"""Ordinary least squares for one term beside others, by partialling out (Frisch and Waugh, 1933)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from reportgen.analysis.regression import whiten_ar1
from reportgen.arrays import Bools, Floats, Ints

ROUNDING = 1e-12
"""In values scaled to at most 1, anything smaller is the arithmetic's own error."""


@dataclass(frozen=True)
class Estimate:
    """A coefficient whose error follows Student's t."""

    value: float
    se: float
    df: int

    @property
    def p_value(self) -> float:
        return float(2 * stdtr(self.df, -abs(self.value) / self.se)) if self.se else float(self.value == 0)

    def margin(self, alpha: float) -> float:
        return float(-stdtrit(self.df, alpha / 2) * self.se)


def normalised(values: Floats) -> tuple[Floats, float]:
    """The values scaled to at most 1, so that their squares neither overflow nor vanish, and the divisor."""
    size = float(np.abs(values).max()) or 1.0
    return values / size, size


def rms(values: Floats) -> float:
    return float(np.sqrt(values @ values / len(values)))


def basis(*columns: Floats) -> Floats:
    """Orthonormal columns that span a constant and these columns of order 1, without any that are redundant."""
    design = np.column_stack([np.ones(len(columns[0])), *columns])
    sizes, directions = np.linalg.eigh(design.T @ design)
    kept = sizes > 1e-10 * sizes[-1]
    return design @ (directions[:, kept] / np.sqrt(sizes[kept]))


def without(values: Floats, others: Floats) -> Floats:
    """The residuals from a `basis`. The second pass removes what rounding left of the first."""
    once = values - others @ (others.T @ values)
    return once - others @ (others.T @ once)


def ols(values: Floats, term: Floats, others: Floats) -> tuple[Estimate, Floats]:
    """The coefficient of `term` beside the `basis` of the others, and the residuals."""
    response, own = without(values, others), without(term, others)
    weight, df = max(float(own @ own), ROUNDING**2), len(values) - others.shape[1] - 1
    slope = own @ response / weight
    left = response - slope * own
    return Estimate(float(slope), float(np.sqrt(left @ left / df / weight)), df), left


def nudged_cholesky(products: Floats) -> Floats:
    """The factors of stacked cross-products, which exist even where a column is redundant or fitted exactly."""
    identity = np.eye(products.shape[1])
    return np.asarray(np.linalg.cholesky(products * (1 + 1e-11 * identity) + 1e-20 * identity), float)


def neighbours(positions: Ints) -> Bools:
    """For each observation but the last, whether the next is no further off than is usual."""
    gaps = np.diff(positions)
    return gaps <= np.median(gaps)


def lag1(residuals: Floats, positions: Ints) -> float:
    """The correlation between `neighbours`."""
    near = neighbours(positions)
    earlier, later = residuals[:-1][near], residuals[1:][near]
    spread = rms(earlier) * rms(later)
    return float(np.clip(earlier @ later / len(later) / spread, -1, 1)) if spread else 0.0


def whitened(columns: Floats, positions: Ints, memory: float) -> Floats:
    """What is new in each row, where errors are AR(1) with the `lag1` of `memory` (Prais and Winsten, 1954)."""
    steps, phi = positions / np.median(np.diff(positions)), float(np.clip(memory, 0, 0.999))
    white = whiten_ar1(columns.reshape(len(positions), -1), steps, phi)[0]
    return white.reshape(columns.shape) / np.sqrt(1 - phi**2)
