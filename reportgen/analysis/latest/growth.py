"""Allowing for steady growth, so that a series which sets a record every year is not always far above usual.

Arrays run by season judged, slot, past season and neighbour.
"""

import numpy as np
from scipy.special import stdtrit

from reportgen.analysis.nan_statistics import mean, ratio
from reportgen.arrays import Bools, Floats

STEADY = 0.975
"""The one-sided confidence at which the past seasons' levels count as steadily growing."""

LONGEST_LEAP = 10.0
"""The most that compound growth may add to the log of a root."""


def bring_up_to_date(roots: Floats, settled: Bools, rooted: Bools) -> tuple[Floats, Floats]:
    """The past values as growth would have them now, and the factor by which that widens the spread.

    Growth is by a fixed amount or by a fixed share a season, whichever fits the past seasons' levels better.
    """
    age = np.arange(roots.shape[2], 0, -1.0)[:, None]
    power = np.where(rooted, 2.0, 1.0)[:, None, None, None]
    amounts = np.sign(roots) * np.abs(roots) ** power
    amount, amount_evidence, doubt = _growth(np.where(settled, amounts, np.nan))
    rooted = rooted[:, None, None, None]
    logs = np.log(np.where(settled & rooted & (roots > 0), roots, np.nan))
    share, share_evidence, _ = _growth(logs)
    amounts = amounts + amount * age
    added = np.sign(amounts) * np.abs(amounts) ** (1 / power)
    factor = np.exp(np.clip(share * age, 0, LONGEST_LEAP))
    # Growth in summer alone must not lift an empty winter.
    added = np.where(rooted, np.minimum(added, roots * factor**1.5), added)
    steady = np.maximum(amount_evidence, share_evidence) > 1
    grown = np.where(share_evidence > amount_evidence, roots * factor, added)
    return np.where(steady, grown, roots), np.where(steady, doubt, 1)[:, :, 0, 0]


def _growth(values: Floats) -> Floats:
    """The slope of the past seasons' levels, its t statistic over the critical one, and the widening."""
    same = values[..., values.shape[-1] // 2]
    levels = mean(same - mean(same)[..., None], axis=1)
    ages = np.where(np.isnan(levels), np.nan, np.arange(levels.shape[1], 0, -1.0))
    count, time = (~np.isnan(levels)).sum(axis=1), mean(ages)[:, None] - ages
    slope = ratio(mean(time * levels), mean(time**2))
    scatter = mean((levels - mean(levels)[:, None] - slope[:, None] * time) ** 2)
    freedom = np.maximum(count - 2, 1)
    error = np.sqrt(ratio(scatter, freedom * mean(time**2)))
    rounding = 1e-12 * mean(np.abs(same), axis=(1, 2))
    evidence = np.where(count > 2, ratio(slope, stdtrit(freedom, STEADY) * error + rounding), 0)
    doubt = np.sqrt(1 + ratio(mean(ages) ** 2, (count + 1) * mean(time**2)))
    return np.array([slope, evidence, doubt])[..., None, None, None]
