"""Alarms while the season is not yet known: a wave that has passed must not hide the next, nor summer be one."""

from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.analysis.latest.alert import HANDFUL, Limits
from reportgen.analysis.latest.baseline import FEWEST_FOR_A_RANGE, WAVE, Baseline
from reportgen.analysis.latest.spread import pooled
from reportgen.analysis.nan_statistics import quantiles, ratio
from reportgen.arrays import Floats, Ints, take

LEVEL_PERIODS = 5
"""The level at a period is the median of so many, which a lone spike does not move."""


def without_past_waves(values: Floats, periods: Ints, positions: Ints, unit: Floats) -> Floats:
    """The values of each period's window, as far as it keeps enough without them."""
    level = np.asarray(
        pd.Series(values).dropna().rolling(LEVEL_PERIODS, 1).median().reindex(range(len(values))).ffill()
    )
    before, past = periods[..., None, None] - 1, take(values, positions)
    then = np.where(np.isnan(past), np.inf, take(level, np.minimum(positions + LEVEL_PERIODS // 2, before)))
    lowest = np.sort(then, axis=-2)[..., :FEWEST_FOR_A_RANGE, :][..., -1:, :]
    limit = np.fmax(WAVE * (take(level, before) + HANDFUL * unit[..., None, None]), lowest)
    return np.where(then > limit, np.nan, past)


def allow_for_season(
    limits: Limits, turns: Baseline, values: Floats, periods: Ints, unit: Floats | None
) -> Limits:
    """What the same time of the last turns brought may be the season, and so is no alarm.

    Of amounts, which have a `unit`, it counts for less where the quarter turn before it dwarfed the latest one.
    """
    positions, width = turns.past(periods), limits.high - limits.low
    same_time = take(values, positions)
    lowered = quantiles(pooled(same_time), 0)[0] - width
    if unit is not None:
        lead_up = np.asarray(pd.Series(values).rolling(max(turns.slots // 4, 3), 1).mean().shift(1))
        now, then = (take(lead_up, at) + unit[..., None, None] for at in (periods[..., None, None], positions))
        same_time = same_time * np.fmin(WAVE * ratio(now, then, 1), 1) ** 2
    return replace(
        limits,
        far_low=np.fmin(limits.far_low, np.where(limits.far_low < 0, lowered, np.maximum(lowered, 0))),
        alert=np.fmax(limits.alert, quantiles(pooled(same_time), 1)[0] + width),
    )
