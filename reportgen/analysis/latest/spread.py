"""How far a new season may be expected to lie from the past ones.

Arrays run by season judged, slot, past season and neighbour.
"""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.nan_statistics import mean, median, quantiles, ratio
from reportgen.arrays import Bools, Floats

OUTLYING = 3.0
"""Standard deviations at which a past departure is cut off, so that one epidemic does not hide the next."""

FEW_SEASONS = 10


def pooled(values: Floats) -> Floats:
    return values.reshape(*values.shape[:-2], -1)


def spread_of(roots: Floats, middle: Floats, rooted: Bools) -> tuple[Floats, Floats]:
    """The variance of a new season's departure at each slot, and its degrees of freedom."""
    seasons = roots.shape[2]
    usual = median(pooled(roots))
    if seasons > FEW_SEASONS:
        # Among many, one value hardly moves the median.
        known = (~np.isnan(roots)).sum(axis=(2, 3))[..., None]
        departures = (roots[..., 0] - usual[..., None]) * np.sqrt(1 + 2 / np.maximum(known - 1, 1))
    else:
        others = np.array([np.delete(np.arange(seasons), season) for season in range(seasons)])
        departures = roots[..., roots.shape[-1] // 2] - median(pooled(roots[:, :, others]))
    level = np.where(np.isnan(departures), np.nan, np.where(rooted, usual**2, usual)[..., None])
    level, squares = pooled(level), pooled(departures) ** 2
    # In normal data, three quarters of the squares lie below 1.32 variances. Ties would drag that to zero.
    line = _Line.through(level, squares, np.ones(level.shape))
    shape = line.at(level)
    start = quantiles(ratio(np.where(squares > 0, squares, np.nan), shape, np.nan), 0.75)[0][:, None] / 1.32
    variance = shape * np.where(start > 0, start, 1)
    for _ in range(4):
        precision = ratio(np.ones(1), variance + 1e-200)
        line = _Line.through(level, np.minimum(squares, OUTLYING**2 * variance), precision)
        variance = line.at(level)
    scaled = np.clip(ratio(departures, np.sqrt(variance).reshape(departures.shape), np.nan), -OUTLYING, OUTLYING)
    return np.nan_to_num(line.at(np.where(rooted, middle**2, middle))), _freedom(scaled)


@dataclass(frozen=True)
class _Line:
    """Variance as a straight line in the level, which it is for the root of a negative binomial count."""

    level: Floats
    variance: Floats
    slope: Floats
    floor: Floats

    @classmethod
    def through(cls, level: Floats, squares: Floats, precision: Floats) -> "_Line":
        weights = np.where(np.isnan(level), 0, ratio(precision, precision.max(axis=1, keepdims=True)) ** 2)

        def average(values: Floats) -> Floats:
            return ratio(np.nansum(weights * values, axis=1), weights.sum(axis=1))[:, None]

        centre, variance = average(level), average(squares)
        scatter = average((level - centre) ** 2)
        slope = ratio(average((level - centre) * squares), scatter * (scatter > 1e-18 * centre**2))
        # With few values the slope is mostly noise.
        count = (~np.isnan(level)).sum(axis=1, keepdims=True)
        return cls(centre, variance, slope * count / (count + 10), variance / 3)

    def at(self, level: Floats) -> Floats:
        return np.maximum(self.variance + self.slope * (level - self.level), self.floor)


def _freedom(departures: Floats) -> Floats:
    """Satterthwaite's degrees of freedom: few where whole seasons are good or bad together."""
    count = (~np.isnan(departures)).sum(axis=(1, 2))
    levels = mean(departures, axis=1)
    seasons = (~np.isnan(levels)).sum(axis=1)
    shared = np.clip(ratio(mean(levels**2), mean(departures**2, axis=(1, 2))), 0, 1)
    within = np.maximum((count - seasons) / 2, 1)
    return 1 / (shared**2 / np.maximum(seasons - 1, 2) + (1 - shared) ** 2 / within)
