"""The values that were really seen, and statistics of arrays that have gaps."""

import numpy as np

from reportgen.arrays import Floats
from reportgen.series.series import Series, Status


def observed(series: Series) -> Floats:
    """The usable values without the interpolated ones, which were never seen and depend on later periods.

    A period that was filled with zero stays: there, no row means that nothing happened.
    """
    filled = series.status == Status.FILLED
    interpolated = any(notice.code == "interpolated" for notice in series.about.notices)
    return np.where(filled & (interpolated | (series.value != 0)), np.nan, series.usable)


def quantiles(values: Floats, *levels: float) -> list[Floats]:
    """`np.nanquantile` along the last axis, without its loop over rows or its warning on empty ones."""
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
    """`np.nanmean` without its warning on empty rows."""
    known = ~np.isnan(values)
    return ratio(np.where(known, values, 0).sum(axis), known.sum(axis), np.nan)


def finite(values: Floats | float) -> Floats:
    """Hold to the largest number that can be written."""
    return np.clip(values, -np.finfo(float).max, np.finfo(float).max)
