"""The usual range, and the levels beyond which a value is far above or far below usual, from one model.

The rule is this project's own, and is calibrated by simulation against the improved Farrington method (Noufaily
and others, 2013). It asks how far each past season lay from the other past seasons. The usual range allows the
present one about as much as 80% of such departures, and an alarm needs more than 99.3% of them.
Arrays run by season judged, slot, past season and neighbour.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit

from reportgen.analysis.latest.baseline import FASTEST_A_YEAR, WAVE
from reportgen.analysis.latest.growth import bring_up_to_date
from reportgen.analysis.latest.spread import pooled, spread_of
from reportgen.analysis.latest.upheavals import COLLAPSE, find_upheavals, without_pandemics
from reportgen.analysis.nan_statistics import mean, median, quantiles, ratio
from reportgen.analysis.thresholds import HANDFUL
from reportgen.arrays import Bools, Floats

TAIL = 0.08
"""The share of the model on each side of the usual range. Real series then have about 10% there."""

LEVEL = 0.993
EXTRA_FREEDOM = 5
"""The t quantile and the degrees of freedom added to it. Without these, five years that differ by chance would
put the alert out of reach."""

SMOOTH_SLOTS = 12
"""The fewest slots at which one says something of the next."""

PULL = 2.0
"""Standard deviations from the median within which a past value may pull the centre."""

SMALL_COUNT = 10
"""Up to this count, chance alone is taken to give at least the Poisson spread."""

UNSEEN = 3
"""A baseline in which nothing was counted might well have had so many."""

DRY_LEVEL = 0.98
"""Where zero is usual, the alert is at least this quantile of the past at such times."""

LEAST_SPREAD = 0.02
"""Of the level, where the past never varied."""


RECORD_SEASONS, RECORD_PERIODS = 12, 60
"""The track record covers at least so many seasons, and so many periods."""

STRETCH = 0.8, 3.0
"""The least and the most by which the track record multiplies each side of the range."""

TRUST = 0.25
"""The share of the record's seasons at which it counts as much as the model."""

BEYOND = 1.15, 1.8
"""How many times as far out as the range's end an alarm lies at least, by a short track record and a long one."""

OVER_SECOND = {5: WAVE, 10: 1.5}
"""By the number of past values: the factor on the second highest at which the range ends, whatever the highest."""

ENOUGH_SEEN = 10
"""A range lies little beyond the ends of more than so many past values."""


@dataclass(frozen=True)
class Past:
    values: Floats
    settled: Bools
    """The values from before the season judged, which alone set its spread."""
    after_zero: Bools
    skipped: int
    """Seasons between the last of them and the one judged."""
    fastest: float
    by_years: bool
    windowed: bool
    """Whether the baseline is the periods just before, and not past years' seasons."""
    current: Bools
    """The periods that make the track record. None do for a baseline from an earlier year, or beside a wave."""
    whole: bool
    """Whether the values as reported are whole numbers."""


@dataclass(frozen=True)
class Limits:
    """By season and slot, and in rising order."""

    far_low: Floats
    low: Floats
    median: Floats
    high: Floats
    alert: Floats
    growth: Floats
    """The part of `median` that allows for steady growth or decline."""
    score: Floats


def set_limits(past: Past, values: Floats, unit: Floats) -> Limits:
    """`values` are those judged, NaN where they cannot be. Each season's limits rest only on earlier ones.

    `unit` is what one counted thing adds to each value, and zero for a measurement.
    """
    past = replace(past, values=without_pandemics(past.values, unit)) if past.by_years else past
    rooted = (past.settled & (past.values < 0)).sum(axis=(1, 2, 3))[:, None] == 0
    usual_unit = median(unit)[:, None]
    scale = _Scale(rooted, 3 / 8 * usual_unit)
    sunk, surged = find_upheavals(scale.apply(past.values), past.settled, rooted, past.windowed)
    past = replace(past, values=np.where(surged, np.nan, past.values))
    roots = np.where(sunk, np.nan, scale.apply(past.values))
    plain, last = median(pooled(roots)), median(roots[:, :, -1])
    roots, rise, runaway = bring_up_to_date(
        roots, past.settled, rooted[:, 0], past.skipped, past.fastest, past.by_years
    )
    middle = median(pooled(roots))
    sd, freedom = _sd(roots, past, middle, unit, rooted)
    centre, judged = _centre(roots, middle, sd), scale.apply(values)
    near, far = (stdtrit(freedom, level)[:, None] * sd * rise for level in (1 - TAIL, LEVEL))
    misses = ratio(judged - centre, near, np.nan)
    collapsed = rooted & (misses < -COLLAPSE[0]) & (judged < np.sqrt(COLLAPSE[1]) * middle)
    surging = surged.any(axis=(2, 3)) & (misses > COLLAPSE[0])
    telling = past.current & ~collapsed & ~surging & ~runaway & (scale.invert(middle) > 1e-9 * unit)
    carried = np.sign(np.nan_to_num(mean(middle - plain)))
    sides = _sides(near, far, np.where(telling, misses, np.nan), carried)
    # Growth or decline that merely stops is no alarm. Nor, of whole years, is one that bends away from its line.
    went_on = np.where((middle != plain) & past.by_years & (roots.shape[1] == 1), roots[:, :, -1, 0], centre)
    lower, upper = (np.where(moved, last, went_on) for moved in (middle > plain, middle < plain))
    centres = np.fmin(centre, lower), centre, centre, np.fmax(centre, upper)
    far_low, low, high, alert = (scale.invert(one + side) for one, side in zip(centres, sides, strict=True))
    growth, score = scale.invert(middle) - scale.invert(plain), ratio(judged - middle, sd + 1e-200)
    limits = Limits(far_low, low, scale.invert(middle), high, alert, growth, score)
    limits = _as_seen(limits, past, unit)
    return _in_whole_numbers(limits) if past.whole else limits


def _sd(roots: Floats, past: Past, middle: Floats, unit: Floats, rooted: Bools) -> tuple[Floats, Floats]:
    """With its degrees of freedom. Small counts vary at least as Poisson's do, whose root varies by up to 1/4."""
    variance, freedom = spread_of(np.where(past.settled, roots, np.nan), middle, rooted)
    rate = mean(pooled(past.values)) + ratio(UNSEEN * unit, (~np.isnan(roots)).sum(axis=(2, 3)))
    chance = np.minimum(unit / 4, np.abs(rate) / 3) * np.minimum(1, ratio(SMALL_COUNT * unit, middle**2, 1))
    sd = np.sqrt(np.fmax(variance + np.maximum(unit - median(unit)[:, None], 0) / 4, chance))
    sd = np.where(sd > 1e-9 * np.abs(middle), sd, LEAST_SPREAD * np.abs(middle))
    if roots.shape[1] == 1:
        return sd, np.maximum((~np.isnan(roots)).sum(axis=(1, 2, 3)) - 1.0, 2)
    return sd, freedom + EXTRA_FREEDOM


def _centre(roots: Floats, middle: Floats, sd: Floats) -> Floats:
    pull = PULL * sd[..., None]
    centre = middle + mean(np.clip(pooled(roots) - middle[..., None], -pull, pull))
    if roots.shape[-1] == 1 and roots.shape[1] >= SMOOTH_SLOTS:
        return _borrow(centre, ratio(sd**2, (~np.isnan(roots)).sum(axis=(2, 3))))
    return centre


def _sides(near: Floats, far: Floats, misses: Floats, carried: Floats) -> tuple[Floats, ...]:
    """The four limits' distances from the centre, stretched by how the range did in the seasons before.

    A miss of 1 is a value at the range's end. The model alone is too sure of a level that wanders.
    A range that is `carried` up (1) or down (-1) goes only by others that were, or growth would count twice.
    """
    seasons, slots = misses.shape
    span = max(RECORD_SEASONS, RECORD_PERIODS // slots)
    before = np.arange(seasons)[:, None] - np.arange(1, span + 1)
    alike = (before >= 0) & ((carried[np.maximum(before, 0)] == carried[:, None]) | (carried[:, None] == 0))
    record = np.where(alike[..., None], misses[np.maximum(before, 0)], np.nan)
    low, high = quantiles(pooled(record), TAIL, 1 - TAIL)
    known = (~np.isnan(record)).any(axis=2).mean(axis=1)[:, None]
    stretch = np.clip(np.nan_to_num([-low, high], nan=1), *STRETCH)[..., None]
    ends = near * stretch ** (known / (known + TRUST * (1 - known)))
    # A few seasons say too little about the tails.
    beyond = np.maximum(BEYOND[0] * ends, BEYOND[1] * near * stretch ** np.clip(3 * known - 1, 0, 1))
    alarms = np.maximum(far, beyond)
    return -alarms[0], -ends[0], ends[1], alarms[1]


def _as_seen(limits: Limits, past: Past, unit: Floats) -> Limits:
    """Where zero is usual or the past never varied, the spread says too little, and the values themselves do.

    Among zeros, every shower is cut off as an outlier, and would be an alarm.
    """
    least, plain, upper, most = quantiles(pooled(past.values), 0, 0.5, 1 - TAIL, 1)
    dry = (plain == 0) & (least == 0)
    bare = dry | (least == most)
    growth = np.where(bare, 0, limits.growth)
    middle = np.where(growth == 0, plain, limits.median)
    seen = (~np.isnan(past.values)).sum(axis=(2, 3))
    capped = (growth == 0) & (seen > ENOUGH_SEEN)
    wet = np.where(dry, _wet(past, dry, past.whole | (unit > 0)), np.nan)
    upper = np.where(dry, np.fmin(upper, np.fmax(wet, limits.high)), upper)
    margin = (most - least) / 4
    lowest = least - np.where(least > 0, np.minimum(margin, least / 2), margin)
    low = np.where(capped, np.maximum(limits.low, lowest), limits.low)
    second = np.sort(np.nan_to_num(pooled(past.values)))[..., -2]
    beyond = np.where(growth == 0, np.interp(seen, list(OVER_SECOND), list(OVER_SECOND.values())), WAVE) * second
    unheard_of = np.where(least >= 0, np.minimum(FASTEST_A_YEAR * most, beyond) + HANDFUL * unit, np.inf)
    high = np.minimum(limits.high, np.where(capped, most + margin, unheard_of))
    low, high = (
        np.where(bare, plain, np.minimum(low, middle)),
        np.where(bare, upper, np.maximum(high, middle)),
    )
    alert = np.fmax(np.fmax(limits.alert, wet), np.where(unit > 0, np.maximum(HANDFUL * unit, high), high))
    return Limits(np.minimum(limits.far_low, low), low, middle, high, alert, growth, limits.score)


def _in_whole_numbers(limits: Limits) -> Limits:
    """The next whole number beyond the range may be rounding, and is no alarm."""
    low = np.minimum(np.ceil(limits.low - 1e-9), np.floor(limits.median)) + 0.0
    high = np.maximum(np.floor(limits.high + 1e-9), np.ceil(limits.median))
    far_low = np.minimum(np.ceil(limits.far_low - 1e-9), low - (low != 0)) + 0.0
    alert = np.maximum(np.floor(limits.alert + 1e-9), high + 1)
    return replace(limits, far_low=far_low, low=low, high=high, alert=alert)


def _wet(past: Past, dry: Bools, counts: Bools) -> Floats:
    """A high point of the past at the times when zero is usual, but never its highest value.

    Of counts, only those after a zero are taken: a long tail shows there, and an outbreak only with its onset.
    """
    kept = past.settled & dry[..., None, None] & (past.after_zero | (counts.sum(axis=1) == 0)[:, None, None, None])
    values = pooled(np.where(kept, past.values, np.nan)[..., past.values.shape[-1] // 2])
    second = np.sort(np.nan_to_num(values), axis=1)[:, -2]
    return np.minimum(quantiles(values, DRY_LEVEL)[0], second)[:, None]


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
        return np.where(self.rooted, np.maximum(np.maximum(values, 0) ** 2 - self.offset, 0), values)


def _borrow(centre: Floats, noise: Floats) -> Floats:
    """Five values fix a month's centre poorly. Smooth it as far as the bumps between months look like noise."""
    bump = centre - (np.roll(centre, 1, axis=1) + np.roll(centre, -1, axis=1)) / 2
    share = np.minimum(ratio(mean(np.where(np.isnan(bump), np.nan, noise)), mean(bump**2)), 2 / 3)
    return centre - share[:, None] * np.nan_to_num(bump)
