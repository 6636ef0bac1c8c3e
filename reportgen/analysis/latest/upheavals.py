"""Past values that were no ordinary periods, and would make any value usual.

Arrays run by season judged, slot, past season and neighbour.
"""

import numpy as np

from reportgen.analysis.latest.spread import pooled
from reportgen.analysis.nan_statistics import median, quantiles, ratio
from reportgen.analysis.thresholds import HANDFUL
from reportgen.arrays import Bools, Floats

COLLAPSE = 6.0, 0.6
"""A past value is left out if it lies so many typical departures below the median, and under this share of it."""

STEADY = 0.15
"""Where roots typically depart by less than this share, a surge of that size is left out too."""

PANDEMIC = 10
"""One of three or more years is left out where it lay at so many times the highest value of the others."""


def without_pandemics(values: Floats, unit: Floats) -> Floats:
    """Weeks on end at many times what any other year brought are left out."""
    if values.shape[-1] == 1 or (values < 0).any():
        return values
    peaks = np.nan_to_num(quantiles(values, 1)[0], nan=-np.inf)
    second, third = np.moveaxis(np.sort(peaks)[..., [-2, -3]], -1, 0)
    limit = np.where(third >= 0, PANDEMIC * (second + HANDFUL * unit), np.inf)
    dwarfs = (median(values) > limit[..., None]) & (limit[..., None] > 0)
    return np.where(dwarfs[..., None], np.nan, values)


def find_upheavals(roots: Floats, settled: Bools, rooted: Bools, windowed: bool) -> tuple[Bools, Bools]:
    """The past values that collapsed, and those that surged above a window's steady level."""
    middle = median(pooled(roots))[..., None, None]
    sizes = np.abs(ratio(np.where(settled, roots, np.nan) - middle, middle, np.nan)).reshape(len(roots), -1)
    typical = median(np.where(sizes > 0, sizes, np.nan))[:, None, None, None]
    reach, rooted = COLLAPSE[0] * typical, rooted[..., None, None]
    sunk = roots < np.minimum(1 - reach, np.sqrt(COLLAPSE[1])) * middle
    surged = (roots > np.maximum(1 + reach, COLLAPSE[1] ** -0.5) * middle) & (typical < STEADY) & windowed
    # What has held for a third of the window is a new level.
    surged &= ~(surged | np.isnan(roots))[:, :, -max(roots.shape[2] // 3, 2) :].all(axis=2, keepdims=True)
    return sunk & rooted, surged & rooted
