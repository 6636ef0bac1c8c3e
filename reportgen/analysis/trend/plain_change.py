"""Did the level change by more than persistent noise does? The rules are calibrated in docs/course.md."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from reportgen.analysis.findings.trend import Path, Trend
from reportgen.analysis.nan_statistics import rms, rounding_error
from reportgen.analysis.thresholds import ALIKE, SHORT_RECORD_POINTS
from reportgen.analysis.trend.level import FEWEST_NEIGHBOURS, Level
from reportgen.arrays import Floats

CHANCE = {5: 15.7, 8: 14.7, 14: 15.5, 18: 12.7, 24: 10.6, 35: 7.9, 50: 6.6, 70: 5.4, 100: 4.4, 200: 3.0, 300: 2.4}
"""By blocks, the wide smooth's range in residual SDs that simulated AR(1) series with φ = 0.8 seldom exceed: 4% of
them, or 2% from 18 blocks on, where a trend or a step can give a course too."""
AVERAGED = 0.85
"""A factor on that limit for means of three periods or more, which are far less persistent than the periods."""
STRAIGHT = 3.5, 45
"""The same limit for a straight line is the first plus the second over the blocks: about 3% exceed it."""
SECOND_LOOK = 1.25
"""A factor on that limit where the test for a trend has already found none."""
PLAIN_LINE = 0.001
"""A line with this p-value, about which neighbours are not alike, is a rise or a fall."""
MANIFOLD = {4: 3.0, 8: 2.0}
"""By the blocks in a quarter of the record, the factor between its first and its last that needs no test."""
WAVE, TENFOLD = 5, 10
"""The same for a quarter in between, over both; and for the smooth's ends, whose quarters may then overlap."""
TOWER = 3, 3.0
"""So many years at one end, at so many times the level of the rest, are a rise or a fall."""
ORDERLY = 10, 0.6
"""So many years, in this good an order, rose or fell."""
APART = 4, 2
"""The gap between two groups of means, in widths of the wider: for a few years of seasons, and otherwise."""


def has_shape(level: Level, wide: Floats) -> bool:
    """Whether the whole of this smooth, with any turn, stands out."""
    limit = np.interp(np.log(len(wide)), np.log(list(CHANCE)), list(CHANCE.values()))
    return _beyond_chance(level, wide, limit) or _falls_apart(level) or _has_wave(level)


def way_of_ends(level: Level, wandering: Path) -> int:
    """1 if the level ends plainly higher than it began, however wild the way; -1 if lower; or else 0."""
    if (quarters := _quarters(level)) is not None:
        size, way = quarters.shape[1], 1 if quarters[-1].mean() > quarters[0].mean() else -1
        small, large = quarters[[0, -1]][::way]
        start, end = (wandering.start.value, wandering.end.value)[::way]
        factor = np.interp(size, list(MANIFOLD), list(MANIFOLD.values()))
        # Of two middle values, the one that claims less.
        if large[0] > small[-1] and large[(size - 1) // 2] > factor * small[size // 2]:
            return way
        if wandering.ends_apart and end > TENFOLD * max(start, quarters.min()):
            return way
    return way_of_doublings(level) or _end_towers(level) or _year_on_year(level)


def way_of_doublings(level: Level) -> int:
    """1 if the last two seasons each doubled the one before, to a record and tenfold in all; -1 if they halved."""
    means = _years(level)
    for way in (1, -1) if len(means) >= 3 else ():
        logs = way * np.log(means)
        if (
            logs[-1] == logs.max()
            and np.diff(logs[-3:]).min() > np.log(2)
            and logs[-1] - logs[0] > np.log(TENFOLD)
        ):
            return way
    return 0


def _end_towers(level: Level) -> int:
    """1 if the last few years all top the rest, at several times their level; -1 if the first few do."""
    means = _years(level)
    for way in (1, -1):
        for count in range(TOWER[0], len(means) // 2):
            rest, end = np.split(means[::way], [-count])
            if end.min() > rest.max() and np.median(end) > TOWER[1] * np.median(rest):
                return way
    return 0


def _years(level: Level) -> Floats:
    """The mean of each year, with a floor that keeps stray counts from being multiples of zero."""
    values = level.study.series.usable[level.positions]
    if not _can_multiply(level):
        return values[:0]
    means = level.by_whole_years(values)
    return np.maximum(means, min(2 * len(means) / len(values), 1) * values[values > 0].min())


def _can_multiply(level: Level) -> bool:
    values = level.study.series.usable[level.positions]
    return bool(level.study.series.measure.has_true_zero and values.min() >= 0 < values.max())


def _quarters(level: Level) -> Floats | None:
    """The means of each quarter of the record in rising order, where one can be a multiple of another."""
    values, means = level.study.series.usable, level.study.scale.invert(level.plain_means)
    if len(means) < FEWEST_NEIGHBOURS or not _can_multiply(level):
        return None
    return np.sort(sliding_window_view(np.maximum(means, values[values > 0].min()), max(len(means) // 4, 2)))


def _has_wave(level: Level) -> bool:
    if (quarters := _quarters(level)) is None:
        return False
    return bool(quarters[:, (quarters.shape[1] - 1) // 2].max() > WAVE * quarters[[0, -1]].mean(axis=1).max())


def _beyond_chance(level: Level, fit: Floats, limit: float) -> bool:
    limit *= AVERAGED if level.periods >= 3 else 1
    noise = max(rms(level.means - fit), 100 * rounding_error(level.adjusted + level.season))
    return len(fit) >= FEWEST_NEIGHBOURS and bool(np.ptp(fit) > limit * noise)


def steady_way(trend: Trend, level: Level) -> bool | None:
    """Whether it rose or fell along a line. A smooth of few blocks follows their noise, so a line tells more."""
    if trend.verdict in ("rising", "falling"):
        return trend.verdict == "rising"
    line = level.straight()
    if trend.n >= SHORT_RECORD_POINTS:
        # The test doubts even this, as slow wandering can hide under noise. Good and bad years do mimic it.
        plain = trend.evidence == "fluctuation" and not level.yearly and (trend.residual_lag1 or 0) < ALIKE
        return bool(line[-1] > line[0]) if plain and (trend.ols_p_value or 0) < PLAIN_LINE else None
    limit = (STRAIGHT[0] + STRAIGHT[1] / len(line)) * (1 if trend.too_short else SECOND_LOOK)
    return bool(line[-1] > line[0]) if _beyond_chance(level, line, limit) else None


def _year_on_year(level: Level) -> int:
    """Whether the means of many whole years come nearly in rising (1) or falling (-1) order, by Kendall's tau."""
    means = level.plain_means
    if not (level.yearly or (level.by_years and level.periods > 1)) or len(means) < ORDERLY[0]:
        return 0
    tau = np.sign(means - means[:, None])[np.triu_indices(len(means), 1)].mean()
    return int(np.sign(tau)) if abs(tau) >= ORDERLY[1] else 0


def _falls_apart(level: Level) -> bool:
    """Whether the earlier and the later means form two groups, far further apart than either is wide.

    That is plain to see, but too sharp for the smooth, and often too short or too seasonal for the test of a step.
    """
    means = level.plain_means
    side, apart = (2, APART[0]) if level.yearly and len(means) < 8 else (3, APART[1])
    if len(means) < 2 * side + 1:
        return False
    ends = [extreme.accumulate(means[::way])[::way] for way in (1, -1) for extreme in (np.minimum, np.maximum)]
    low, high = (one[side - 1 : -side] for one in ends[:2])
    later_low, later_high = (one[side : 1 - side] for one in ends[2:])
    gap, width = np.maximum(later_low - high, low - later_high), np.maximum(high - low, later_high - later_low)
    return bool((gap > np.maximum(apart * width, 100 * rounding_error(level.adjusted + level.season))).any())
