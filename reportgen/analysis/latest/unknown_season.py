"""Alarms while the season is not yet known: a wave that has passed must not hide the next, nor summer be one."""

from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.analysis.latest.alert import Limits
from reportgen.analysis.latest.baseline import FEWEST_FOR_A_RANGE, WAVE, Baseline
from reportgen.analysis.latest.spread import pooled
from reportgen.analysis.nan_statistics import quantiles, ratio
from reportgen.analysis.thresholds import FEWEST_BASELINE_SEASONS, HANDFUL
from reportgen.arrays import Floats, Ints, take

RISING = {1: 35, 7: 8}
"""By the days in a period: for so many periods a rising wave is kept out of the baseline."""
BETTER_YEAR = 0.5
"""What the season added last time may be larger by this share."""
LEVEL_PERIODS = 5
"""The level at a period is the median of so many, or of a week of days, which a lone spike does not move."""


def without_waves(baseline: Baseline, values: Floats, periods: Ints, unit: Floats) -> Floats:
    """The values of each period's baseline, as far as it keeps enough without those from a wave that has passed.

    A wave that is still rising would raise its own limit, so it is also measured from the level some weeks ago.
    """
    series, positions = baseline.series, baseline.past(periods)
    days = series.calendar.every == "day"
    width, fewest = 7 if days else LEVEL_PERIODS, FEWEST_BASELINE_SEASONS if baseline.cycle else FEWEST_FOR_A_RANGE
    level = np.asarray(pd.Series(values).dropna().rolling(width, 1).median().reindex(range(len(values))).ffill())
    before, past = periods[..., None, None] - 1, take(values, positions)
    then = np.where(np.isnan(past), np.inf, take(level, np.minimum(positions + width // 2, before)))
    # A catch is known to rise so each summer, and in months any season does.
    rising = 0 if series.measure.from_fieldwork else RISING.get(round(series.calendar.days), 0)
    calm = np.fmin(take(level, before), take(level, np.maximum(before - rising, np.isnan(level).sum())))
    # Beside a sudden fall, the ordinary level is no wave.
    calm = np.fmax(calm, take(np.asarray(pd.Series(level).expanding().quantile(0.25)), before))
    lowest = np.sort(then, axis=-2)[..., :fewest, :][..., -1:, :]
    limit = WAVE * (calm + (1 if days else HANDFUL) * unit[..., None, None])
    return np.where(then > np.fmax(limit, lowest), np.nan, past)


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
    highest = quantiles(pooled(same_time), 1)[0]
    room = width if unit is None else np.fmax(width, BETTER_YEAR * (highest - limits.high))
    return replace(
        limits,
        far_low=np.fmin(limits.far_low, np.where(limits.far_low < 0, lowered, np.maximum(lowered, 0))),
        alert=np.fmax(limits.alert, highest + room),
    )
