"""The level above which a value is far above usual.

The rule is this project's own, and is calibrated by simulation against the improved Farrington method (Noufaily
and others, 2013). It asks how far each past season lay from the other past seasons, and allows the present one
about as much as 99.3% of such departures. Arrays run by season judged, slot, past season and neighbour.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from reportgen.analysis.latest.growth import bring_up_to_date
from reportgen.analysis.nan_statistics import mean, median, quantiles, ratio
from reportgen.arrays import Bools, Floats

LEVEL = 0.993
EXTRA_FREEDOM = 5
"""The t quantile and the degrees of freedom added to it. Without these, five years that differ by chance would
put the alert out of reach."""

SMOOTH_SLOTS = 12
"""The fewest slots at which one says something of the next."""

OUTLYING = 3.0
"""Standard deviations at which a past departure is cut off, so that one epidemic does not hide the next."""

PULL = 2.0
"""Standard deviations from the median within which a past value may pull the centre."""

SMALL_COUNT = 10
"""Up to this count, chance alone is taken to give at least the Poisson spread."""

HANDFUL = 2
"""So many counted things are never an alarm."""

DRY_LEVEL = 0.97
"""Where a measurement is usually zero, the alert is at least this quantile of the past at such times."""

LEAST_SPREAD = 0.02
"""Of the level, where the past never varied."""


@dataclass(frozen=True)
class Alerts:
    """By season and slot."""

    alert: Floats
    growth: Floats
    """The part of `alert` that allows for steady growth."""
    score: Floats


def set_alerts(past: Floats, settled: Bools, values: Floats, unit: Floats) -> Alerts:
    """`settled` marks the past values from before the season judged, which alone set its spread.

    `unit` is what one counted thing adds to each value, and zero for a measurement.
    """
    rooted = (settled & (past < 0)).sum(axis=(1, 2, 3))[:, None] == 0
    usual_unit = median(unit)[:, None]
    scale = _Scale(rooted, 3 / 8 * usual_unit)
    roots = scale.apply(past)
    plain = median(_pooled(roots))
    roots, rise = bring_up_to_date(roots, settled, rooted[:, 0])
    middle = median(_pooled(roots))
    variance, freedom = _spread(np.where(settled, roots, np.nan), middle, rooted)
    chance = unit / 4 * np.minimum(1, ratio(SMALL_COUNT * unit, middle**2, 1))
    sd = np.sqrt(np.maximum(variance + np.maximum(unit - usual_unit, 0) / 4, chance))
    sd = np.where(sd > 1e-9 * np.abs(middle), sd, LEAST_SPREAD * np.abs(middle))
    pull = PULL * sd[..., None]
    centre = middle + mean(np.clip(_pooled(roots) - middle[..., None], -pull, pull))
    if past.shape[-1] == 1 and past.shape[1] >= SMOOTH_SLOTS:
        centre = _borrow(centre, ratio(sd**2, (~np.isnan(past)).sum(axis=(2, 3))))
    limit = centre + stdtrit(freedom + EXTRA_FREEDOM, LEVEL)[:, None] * sd * rise
    alert = np.maximum(
        scale.invert(limit), np.where(unit > 0, HANDFUL * unit, _least_for_measurements(past, settled))
    )
    growth = np.maximum(scale.invert(middle) - scale.invert(plain), 0)
    return Alerts(alert, growth, ratio(scale.apply(values) - middle, sd + 1e-200))


def _least_for_measurements(past: Floats, settled: Bools) -> Floats:
    """Where the spread says too little. In whole numbers, the next one up may be rounding. Among zeros, every
    shower is cut off as an outlier, and would be an alarm."""
    middle, high = quantiles(_pooled(past), 0.5, 0.75)
    at_dry_times = np.where(settled & (middle == 0)[..., None, None], past, np.nan)[..., past.shape[-1] // 2]
    wet = np.nan_to_num(quantiles(_pooled(at_dry_times), DRY_LEVEL)[0])[:, None]
    whole = np.nansum(np.where(settled, past, 0) % 1, axis=(1, 2, 3))[:, None] == 0
    return np.where(whole, high + 1, np.where(middle == 0, wet, -np.inf))


@dataclass(frozen=True)
class _Scale:
    """The square root, with Anscombe's offset for counts, unless the past has negative values."""

    rooted: Bools
    offset: Floats

    def apply(self, values: Floats) -> Floats:
        shape = (-1,) + (1,) * (values.ndim - 1)
        moved = values + self.offset.reshape(shape)
        return np.where(self.rooted.reshape(shape), np.sign(moved) * np.sqrt(np.abs(moved)), values)

    def invert(self, values: Floats) -> Floats:
        return np.where(self.rooted, values**2 - self.offset, values)


def _pooled(values: Floats) -> Floats:
    return values.reshape(*values.shape[:-2], -1)


def _borrow(centre: Floats, noise: Floats) -> Floats:
    """Five values fix a month's centre poorly. Smooth it as far as the bumps between months look like noise."""
    bump = centre - (np.roll(centre, 1, axis=1) + np.roll(centre, -1, axis=1)) / 2
    share = np.minimum(ratio(mean(np.where(np.isnan(bump), np.nan, noise)), mean(bump**2)), 2 / 3)
    return centre - share[:, None] * np.nan_to_num(bump)


def _spread(roots: Floats, middle: Floats, rooted: Bools) -> tuple[Floats, Floats]:
    """The variance of a new season's departure at each slot, and its degrees of freedom."""
    seasons = roots.shape[2]
    others = np.array([np.delete(np.arange(seasons), season) for season in range(seasons)])
    departures = roots[..., roots.shape[-1] // 2] - median(_pooled(roots[:, :, others]))
    usual = median(_pooled(roots))
    level = np.where(np.isnan(departures), np.nan, np.where(rooted, usual**2, usual)[..., None])
    level, squares = _pooled(level), _pooled(departures) ** 2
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
