"""A step too recent for the search over the whole record, such as a lockdown in its first weeks."""

import numpy as np

from reportgen.analysis.coefficient import Coefficient
from reportgen.analysis.findings.trend import Step
from reportgen.analysis.nan_statistics import rms, rounding_error
from reportgen.analysis.trend.level import Level
from reportgen.analysis.trend.step import FEWEST_ON_A_SIDE
from reportgen.arrays import Floats

RECENT_SHARE, MOST_AFTER = 1 / 8, 400
"""How far back a recent step may lie: a little beyond the reach of the search over the whole."""
BASELINE = 2
"""The periods after a step are compared with this many times as many before it."""
UNPRECEDENTED = 1.3
"""A recent step is this many times larger than any earlier move over as many periods."""
HELD = 0.8
"""The share of the periods since that must be nearer to the new level than to the old."""
CAUTION = 100
"""A factor on the p-value, for the search over dates, set by simulation."""


def find_recent_step(level: Level, alpha: float) -> Step | None:
    """A move that has held, measured against all the earlier moves over as many periods.

    The pooled GLS would look for a jump between two periods, but a lockdown takes a week to set in.
    """
    values = level.adjusted
    longest = min(int(RECENT_SHARE * len(values)), MOST_AFTER)
    if longest < FEWEST_ON_A_SIDE:
        return None
    # The search goes further back than a recent step may lie, or an older one would be dated at its edge.
    count = _best_length(values[-4 * longest :], 3 * longest // 2)
    if not FEWEST_ON_A_SIDE <= count <= longest:
        return None
    moves = _moves(values, count)
    size, earlier = float(moves[-1]), moves[: -2 * count]
    largest = max(UNPRECEDENTED * np.abs(earlier).max(), 100 * rounding_error(values))
    if abs(size) <= largest:
        return None
    before = values[-(BASELINE + 1) * count : -count].mean()
    beyond = np.sign(size) * (values[-count:] - before) > abs(size) / 2
    if beyond.mean() < HELD or not beyond[-2:].any():
        return None
    # The earlier moves overlap, so they count as one for each `count` periods.
    p_value = min(1, CAUTION * Coefficient(size, rms(earlier), len(earlier) / count).p_value)
    return _step(level, count, before, p_value) if p_value < alpha else None


def _best_length(values: Floats, longest: int) -> int:
    """The number of last values whose own mean fits best."""
    counts = np.arange(1, longest + 1)
    sums = np.cumsum((values - values.mean())[::-1])[:longest]
    return int(counts[np.argmax(sums**2 / (counts * (len(values) - counts)))])


def _moves(values: Floats, count: int) -> Floats:
    """The mean of each run of `count` values, less that of the baseline before it and less the usual growth."""
    sums, base = np.r_[0, np.cumsum(values - values.mean())], BASELINE * count
    middle = sums[base:-count]
    moves = (sums[base + count :] - middle) / count - (middle - sums[: -base - count]) / base
    return moves - np.median(moves)


def _step(level: Level, count: int, before: float, p_value: float) -> Step:
    """The level before is what it would have given at the same times of year as the periods since."""
    study, at = level.study, level.positions
    since, earlier = slice(-count, None), slice(-(BASELINE + 1) * count, -count)
    expected = study.restore(before + level.season)
    seen = study.series.usable[at]
    shortfall = seen[earlier].mean() - expected[earlier].mean()
    would, did = float(study.bounded(expected[since].mean() + shortfall)), float(seen[since].mean())
    last, first = at[-count - 1 : -count + 1].tolist()
    line = np.where(study.series.positions < first, would, did)
    return Step(study.series.date(last), study.series.date(first), would, did, p_value, line, first, recent=True)
