"""Least-squares arithmetic that the tests and comparisons share, safe at any magnitude."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats, Ints

COLLINEAR = 1e-12
"""An eigenvalue of X′X this far below the largest counts as zero."""


@dataclass(frozen=True)
class Solution:
    coefficients: Floats
    inverse: Floats
    """The pseudo-inverse of X′X."""
    residuals: Floats
    rank: int

    @property
    def rss(self) -> float:
        return float(self.residuals @ self.residuals)


def magnitude(values: Floats) -> float:
    """A power of two near the largest value. Dividing by it is exact, and keeps squares from overflowing."""
    largest = max(np.fmax.reduce(values, initial=0.0), -np.fmin.reduce(values, initial=0.0))
    return float(np.ldexp(1.0, np.frexp(largest)[1] - 1))


def varies(values: Floats) -> bool:
    """Whether the values differ by more than rounding. NaN is ignored."""
    high, low = np.fmax.reduce(values, initial=-np.inf), np.fmin.reduce(values, initial=np.inf)
    return bool(high > low and high / 2 - low / 2 > 1e-14 * max(abs(high), abs(low)))


def standardised(values: Floats) -> Floats:
    """Mean 0 and variance 1, for values that vary. NaN stays."""
    scaled = values / magnitude(values)
    known = scaled[~np.isnan(scaled)]
    return (scaled - known.mean()) / known.std()


def rounding_error(values: Floats) -> float:
    """The size, in standard deviations of the values, below which a residual is only rounding."""
    known = values[~np.isnan(values)]
    return float(1e-10 + 1e-14 / (known / magnitude(known)).std())


def pseudo_inverse(gram: Floats) -> tuple[Floats, int]:
    """The pseudo-inverse of X′X, and its rank."""
    eigenvalues, vectors = np.linalg.eigh(gram)
    kept = eigenvalues > COLLINEAR * eigenvalues.max(initial=0)
    return (vectors[:, kept] / eigenvalues[kept]) @ vectors[:, kept].T, int(kept.sum())


def solve(columns: Floats, response: Floats) -> Solution:
    """Regress on columns of like size, of which some may be redundant."""
    inverse, rank = pseudo_inverse(columns.T @ columns)
    coefficients = inverse @ (columns.T @ response)
    return Solution(coefficients, inverse, response - columns @ coefficients, rank)


def side_by_side(*parts: Floats) -> Floats:
    """Columns and blocks of columns as one matrix, stored by column, which is the faster for tall ones."""
    return np.vstack([part.T for part in parts]).T


def whiten_ar1(columns: Floats, positions: Ints | Floats, phi: float) -> tuple[Floats, Floats]:
    """Make AR(1) errors independent, across gaps. Also gives each row's variance, in innovation variances."""
    carried = np.concatenate([[0.0], phi ** np.diff(positions)])
    variances = (1 - carried**2) / (1 - phi**2)
    innovations = columns - carried[:, None] * np.roll(columns, 1, axis=0)
    return innovations / np.sqrt(variances)[:, None], variances
