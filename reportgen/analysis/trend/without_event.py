"""What the periods before an event led to expect of those since. Levels are on the analysis scale."""

from dataclasses import replace

import numpy as np

from reportgen.analysis.coefficient import Coefficient
from reportgen.analysis.nan_statistics import varies
from reportgen.analysis.regression import side_by_side
from reportgen.analysis.terms import line_through
from reportgen.analysis.thresholds import FEWEST_FOR_TREND
from reportgen.analysis.trend.level import Level
from reportgen.analysis.trend.pooled import pooled_gls
from reportgen.analysis.trend.sample import Sample, take_sample
from reportgen.analysis.trend.step import FEWEST_ON_A_SIDE
from reportgen.analysis.waves import Waves
from reportgen.arrays import Bools, Floats

FADED = 1 / 3
"""A change has not lasted if less than this share of it is left."""
REACH = 0.5
"""The expected path is drawn until it leaves the earlier values' range by this share of it."""


def _before(level: Level, since: Bools) -> Sample | None:
    at, values = level.positions[~since], level.adjusted[~since]
    enough = len(at) >= FEWEST_FOR_TREND and varies(values)
    return take_sample(level.study.series, at, values, Waves({})) if enough else None


def _within_reach(level: Level, since: Bools) -> Bools:
    """Of the periods since: those no further on than the earlier ones ran."""
    ahead = level.positions[since]
    return ahead - ahead[0] <= np.ptp(level.positions[~since])


def without_event(level: Level, since: Bools) -> Floats:
    """The level stays where the last third of the earlier periods stood, unless they had a steady trend."""
    at, values, slope = level.positions[~since], level.adjusted[~since], 0.0
    if before := _before(level, since):
        fit = before.pooled(before.line)[0]
        slope = fit.value / np.ptp(at) if fit.p_value < level.study.settings.alpha else 0.0
    last = slice(-max(len(at) // 3, FEWEST_ON_A_SIDE), None)
    return values[last].mean() + slope * (level.positions[since] - at[last].mean())


def drawn_path(level: Level, since: Bools, without: Floats) -> Floats:
    """For each period of the series, in the data's units and with the season."""
    study, path = level.study, np.full(len(level.study.series), np.nan)
    expected, earlier = study.restore(without + level.season[since]), study.series.usable[level.positions[~since]]
    near = np.abs(expected - np.clip(expected, earlier.min(), earlier.max())) <= REACH * np.ptp(earlier)
    path[level.positions[since]] = np.where(
        np.logical_and.accumulate(near) & _within_reach(level, since), expected, np.nan
    )
    return path


def later_level(level: Level, since: Bools) -> tuple[Coefficient, int] | None:
    """How far the later periods lie from the earlier ones' forecast, and after how many periods.

    A fall that goes on for years makes the whole record seem to wander, so here only the earlier part says what
    chance can do. The later periods' mean counts as one value, which must stand out with a trend and without.
    """
    ahead, reach = level.positions[since], _within_reach(level, since)
    later = np.flatnonzero(reach)[reach.sum() // 2 :]
    if len(later) < FEWEST_ON_A_SIDE or not (before := _before(level, since)):
        return None
    blocks, when = before.blocks, ahead[later].mean()
    times = blocks.numbers[blocks.starts]
    times = np.r_[times, times[-1] + max(round((when - before.positions[-1]) / blocks.periods), 1)]
    values, last = np.r_[before.points, level.adjusted[since][later].mean()], (times == times[-1]).astype(float)
    terms = side_by_side(np.ones(len(times)), line_through(times))
    flat, sloped = (pooled_gls(values, last, terms[:, :count], times, None)[0] for count in (1, 2))
    weaker = max(flat, sloped, key=lambda fit: fit.p_value)
    return weaker if flat.value * sloped.value > 0 else replace(weaker, value=0.0), round(when - ahead[0]) + 1


def has_faded(gaps: Floats, onset: int) -> bool:
    """Whether the gaps from the expected path, in the change's direction, have mostly closed by the end."""
    count = max(len(gaps) // 8, FEWEST_ON_A_SIDE)
    if len(gaps) < onset + 2 * count:
        return False
    return bool(gaps[-count:].mean() < FADED * gaps[onset - 1 :][:FEWEST_ON_A_SIDE].mean())
