"""Statistics of arrays in which NaN is a gap.

NumPy's own warn of an empty row, and its quantiles loop over the rows, of which an alert or a backtest has
thousands.
"""

import numpy as np

from reportgen.arrays import Floats


def quantiles(values: Floats, *levels: float) -> list[Floats]:
    """`np.nanquantile` along the last axis."""
    ordered = np.sort(values, axis=-1)
    last = np.maximum((~np.isnan(ordered)).sum(axis=-1, keepdims=True) - 1, 0)
    found = []
    for level in levels:
        at = last * level
        below, above = (np.take_along_axis(ordered, side(at).astype(int), -1) for side in (np.floor, np.ceil))
        found.append(np.where(below == above, below, below * (1 - at % 1) + above * (at % 1))[..., 0])
    return found


def median(values: Floats) -> Floats:
    return quantiles(values, 0.5)[0]


def ratio(top: np.ndarray, bottom: np.ndarray, otherwise: float = 0.0) -> Floats:
    """`top / bottom` where the bottom is positive."""
    return np.where(bottom > 0, top / np.where(bottom > 0, bottom, 1), otherwise)


def mean(values: Floats, axis: int | tuple[int, ...] = -1) -> Floats:
    known = ~np.isnan(values)
    return ratio(np.where(known, values, 0).sum(axis), known.sum(axis), np.nan)


def rms(values: Floats) -> float:
    return float(np.sqrt(mean(values**2)))


def varies(values: Floats) -> bool:
    """Whether the values differ by more than rounding."""
    high, low = np.fmax.reduce(values, initial=-np.inf), np.fmin.reduce(values, initial=np.inf)
    return bool(high > low and high - low > 1e-13 * max(abs(high), abs(low)))


def standardised(values: Floats) -> Floats:
    """Mean 0 and variance 1, for values that vary."""
    known = values[~np.isnan(values)]
    return (values - known.mean()) / known.std()


def rounding_error(values: Floats) -> float:
    """The size below which what a fit leaves of these values is only rounding."""
    known = values[~np.isnan(values)]
    return float(1e-10 * known.std() + 1e-14 * np.abs(known).max())
