"""Carrying the past along with steady growth or decline, so that a record every year is not always unusual.

Arrays run by season judged, slot, past season and neighbour.
"""

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.special import stdtrit

from reportgen.analysis.nan_statistics import mean, ratio
from reportgen.analysis.thresholds import BASELINE_SEASONS
from reportgen.arrays import Bools, Floats

STEADY = 0.975
"""The one-sided confidence at which the past seasons' levels count as steadily growing or declining."""

DECLINE = 1.5
"""Falling seasons need this many times the evidence, since a fall that is only chance brings false alarms."""

LONG_AGO, LEAST_KEPT_UP, PLAIN = 10, 0.5, 1.5
"""A few years' slope must be borne out by this share of it over so many years, or have this much more evidence."""

KEPT_PACE = 0.6
"""A time of year that moved by this share of what the whole year did is carried along in full."""

LATEST_SHARE = 0.1
"""Growth is carried on from where this last share of the past seasons stood, not from their fitted line."""

INDEPENDENT_SLOTS = 12
"""However many slots a season has, its level is taken to be known no better than from so many."""


def bring_up_to_date(
    roots: Floats, settled: Bools, rooted: Bools, skipped: int, fastest: float, by_years: bool
) -> tuple[Floats, Floats, Bools]:
    """The past values as they would be now, the factor by which that widens the spread, and whether they ran away.

    Growth is by a fixed amount or by a fixed share a season, whichever fits the past seasons' levels better.
    What cannot be negative declines by a share. A change of more than the log `fastest` is not carried.
    """
    age = skipped + np.arange(roots.shape[2], 0, -1.0)[:, None]
    rooted = rooted[:, None, None, None]
    power = np.where(rooted, 2.0, 1.0)
    amounts = np.sign(roots) * np.abs(roots) ** power
    amount, amount_evidence, doubt = _growth(np.where(settled, amounts, np.nan), age[:, 0])
    share, share_evidence, _ = _growth(np.log(np.where(settled & rooted & (roots > 0), roots, np.nan)), age[:, 0])
    believable = 2 * np.abs(share) < fastest
    moved = amounts + amount * age
    added = np.sign(moved) * np.abs(moved) ** (1 / power)
    factor = np.exp(np.where(believable, share, 0) * age)
    # Growth in summer alone must not lift an empty winter.
    added = np.where(rooted, np.minimum(added, roots * factor**1.5), added)
    needed = np.where((amount < 0) & (roots.shape[1] > 1), DECLINE, 1)
    evident = np.maximum(amount_evidence, share_evidence) > needed
    steady = evident & believable
    if by_years:
        steady &= _lasting(amounts, amount) | (np.maximum(amount_evidence, share_evidence) > PLAIN)
    grown = np.where((share_evidence > amount_evidence) | (rooted & (amount < 0)), roots * factor, added)
    grown = _from_the_last(grown, settled, rooted)
    if by_years and roots.shape[1] >= INDEPENDENT_SLOTS:
        grown = roots + (grown - roots) * _shared_in(np.where(settled, amounts, np.nan), age[:, 0])
    return (
        np.where(steady, grown, roots),
        np.where(steady, doubt, 1)[:, :, 0, 0],
        (evident & ~believable)[:, :, 0, 0],
    )


def _shared_in(amounts: Floats, ages: Floats) -> Floats:
    """From 0 to 1, how far each time of year took part. Winters that grew say nothing of a summer that did not."""
    same = amounts[..., amounts.shape[-1] // 2]
    ages = np.where(np.isnan(same), np.nan, ages)
    time, slots = mean(ages)[..., None] - ages, same.shape[1]
    parts = np.nan_to_num([mean(time * same), mean(time**2), mean(np.abs(same))])
    moved, spread, size = uniform_filter1d(parts, slots // 4 | 1, mode="wrap")
    own = ratio(moved, spread, np.nan)
    whole = mean(own)[:, None]
    # It may take part by the same amount, or by the same share.
    due = np.abs(whole) * np.minimum(ratio(size, mean(size)[:, None], 1), 1)
    return np.clip(np.nan_to_num(ratio(own * np.sign(whole), KEPT_PACE * due, 1), nan=1), 0, 1)[..., None, None]


def _from_the_last(grown: Floats, settled: Bools, rooted: Bools) -> Floats:
    """Moved to the last seasons' level, so that a rise that has stalled is carried only as far as it got."""
    same = np.where(settled, grown, np.nan)[..., grown.shape[-1] // 2]
    last = mean(same[..., -max(int(LATEST_SHARE * same.shape[-1]), 1) :])
    lead = np.nan_to_num(mean(last - mean(same)))
    lead = (lead * _persistence(same[:, 0]) if same.shape[1] == 1 else lead)[:, None, None, None]
    return grown + lead * np.where(rooted, ratio(grown, mean(same, axis=(1, 2))[:, None, None, None]), 1)


def _persistence(windows: Floats) -> Floats:
    """From 0 for noise about a line to 1 for a level that wanders, going by the windows so far."""
    away = windows - mean(windows)[:, None]
    alike = np.nan_to_num(ratio(mean(away[:, 1:] * away[:, :-1]), mean(away**2)))
    # About a fitted line, noise has a correlation of -2/n, and a random walk one of about a half more.
    return np.clip(2 * (np.cumsum(alike) / np.arange(1, len(alike) + 1) + 2 / windows.shape[1]), 0, 1)


def _lasting(amounts: Floats, slope: Floats) -> Bools:
    """Five noisy years lie on a line by chance. The baseline of ten years before tells, where there is one."""
    levels = mean(amounts, axis=(2, 3))
    earlier = np.full(levels.shape, np.nan)
    earlier[LONG_AGO:] = levels[:-LONG_AGO]
    long_slope = mean(levels - earlier)[:, None, None, None] / LONG_AGO
    return ~(long_slope * slope < LEAST_KEPT_UP * slope**2)


def _growth(values: Floats, ages: Floats) -> Floats:
    """The slope of the past seasons' levels, the size of its t statistic over the critical one, and the widening.

    A window of single periods is cut into five stretches, since neighbours are alike.
    """
    same = values[..., values.shape[-1] // 2]
    departures = same - mean(same)[..., None]
    each = mean(departures, axis=1)
    noise = mean((departures - each[:, None]) ** 2, axis=(1, 2)) / min(same.shape[1], INDEPENDENT_SLOTS)
    levels, ages = (
        mean(part.reshape(len(each), BASELINE_SEASONS, -1))
        for part in (each, np.where(np.isnan(each), np.nan, ages))
    )
    count, time = (~np.isnan(levels)).sum(axis=1), mean(ages)[:, None] - ages
    slope = ratio(mean(time * levels), mean(time**2))
    scatter = mean((levels - mean(levels)[:, None] - slope[:, None] * time) ** 2)
    freedom = np.maximum(count - 2, 1)
    error = np.sqrt(ratio(scatter, freedom * mean(time**2)))
    margin = np.maximum(stdtrit(freedom, STEADY) * error, 2 * np.sqrt(ratio(noise, count * mean(time**2))))
    evidence = np.where(count > 2, ratio(np.abs(slope), margin + 1e-12 * mean(np.abs(same), axis=(1, 2))), 0)
    values_known = (~np.isnan(each)).sum(axis=1)
    doubt = np.sqrt(1 + ratio(mean(ages) ** 2, (values_known + 1) * mean(time**2)))
    return np.array([slope, evidence, doubt])[..., None, None, None]
