"""Terms tested beside others: statsmodels fits them once the others are partialled out (Frisch and Waugh, 1933).

Its own fit of all the columns takes ten times as long on a long record, and warns of the redundant ones that an
off-season leaves. So a fit from which no estimate is reported is solved here, from the cross-products.
"""

from typing import Any

import numpy as np
from scipy.linalg import pinvh, qr
from statsmodels.regression.linear_model import OLS

from reportgen.analysis.nan_statistics import ratio
from reportgen.arrays import Floats, Ints

COLLINEAR = 1e-10
"""An eigenvalue of X′X this far below the largest counts as zero, so columns must be of like size."""


def side_by_side(*parts: Floats) -> Floats:
    """Columns and blocks of columns as one matrix, stored by column, which is the faster for tall ones."""
    return np.vstack([part.T for part in parts]).T


def partial_out(values: Floats, others: Floats) -> tuple[Floats, int]:
    """What the other columns leave of one or several, and the others' rank."""
    inverse, rank = pinvh(others.T @ others, rtol=COLLINEAR, return_rank=True, check_finite=False)
    for _ in range(2):  # The second pass removes what rounding left of the first.
        values = values - others @ (inverse @ (others.T @ values))
    return values, rank


def regress(response: Floats, terms: Floats, others: Floats) -> Any:
    """statsmodels' results for those of the terms that add something to the others, or None if none does."""
    left, rank = partial_out(side_by_side(response, terms), others)
    _, triangle, order = qr(left[:, 1:], mode="raw", pivoting=True, check_finite=False)
    kept = np.sort(order[np.diagonal(triangle) ** 2 > COLLINEAR * np.sum(terms**2)])
    if not len(kept):
        return None
    model = OLS(left[:, 0], left[:, 1 + kept], hasconst=False)
    model.df_resid = len(response) - rank - len(kept)
    return model.fit()


def unexplained(products: Floats, columns: list[int]) -> tuple[Floats, Ints]:
    """For a search over many fits: each residual sum of squares and rank, from stacked cross-products.

    The response comes first in them, and has a mean square near 1.
    """
    sizes, directions = np.linalg.eigh(products[..., columns, :][..., columns])
    kept = sizes > COLLINEAR * sizes[..., -1:]
    explained = ratio((products[..., :1, columns] @ directions)[..., 0, :] ** 2, sizes * kept).sum(axis=-1)
    return np.maximum(products[..., 0, 0] - explained, COLLINEAR * sizes[..., -1]), kept.sum(axis=-1)


def whiten_ar1(columns: Floats, positions: Ints | Floats, phi: float) -> tuple[Floats, Floats]:
    """Make AR(1) errors independent, across gaps, which `GLSAR` would close (Prais and Winsten, 1954).

    Also gives each row's variance, in innovation variances.
    """
    carried = np.concatenate([[0.0], phi ** np.diff(positions)])
    variances = (1 - carried**2) / (1 - phi**2)
    innovations = columns - carried[:, None] * np.roll(columns, 1, axis=0)
    return innovations / np.sqrt(variances)[:, None], variances
