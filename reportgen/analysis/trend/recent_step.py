"""A step too recent for the search over the whole record, such as a lockdown in its first weeks."""

import numpy as np

from reportgen.analysis.coefficient import Coefficient
from reportgen.analysis.findings.trend import Step
from reportgen.analysis.nan_statistics import rounding_error
from reportgen.analysis.regression import side_by_side
from reportgen.analysis.terms import line_through
from reportgen.analysis.trend.level import Level
from reportgen.analysis.trend.pooled import pooled_gls
from reportgen.analysis.trend.step import FEWEST_ON_A_SIDE, SHORTEST_SHARE
from reportgen.arrays import Floats

MOST_AFTER, MOST_BEFORE = 400, 300
BASELINE = 2
"""The periods after a step are compared with this many times as many before it."""
UNPRECEDENTED = 1.3
"""A recent step is this many times larger than any earlier move over as many periods."""
CAUTION = 10
"""A factor on the p-value, beside that for the number of dates, set by simulation."""


def find_recent_step(level: Level, alpha: float) -> Step | None:
    """A jump that has held, that the record has not shown before, and that the pooled GLS finds beside a line."""
    values = level.adjusted
    longest = min(int(SHORTEST_SHARE * len(values)), MOST_AFTER)
    if longest < FEWEST_ON_A_SIDE:
        return None
    count = _best_length(values[-(BASELINE + 1) * longest :], longest)
    moves = _moves(values, count)
    size, earlier = moves[-1], np.abs(moves[: -2 * count]).max()
    before, since = values[-(BASELINE + 1) * count : -count].mean(), values[-count:]
    holds = np.sign(size) * (since - before) > abs(size) / 2
    if count < FEWEST_ON_A_SIDE or abs(size) <= max(UNPRECEDENTED * earlier, 100 * rounding_error(values)):
        return None
    if holds.mean() < 0.8 or not holds[-2:].any():
        return None
    jump = local_jump(level.part(slice(-count - MOST_BEFORE, None)), level.positions[-count])
    p_value = min(1, CAUTION * longest * jump.p_value)
    return _step(level, count, before, p_value) if p_value < alpha and jump.value * size > 0 else None


def local_jump(level: Level, position: int, *beside: Floats) -> Coefficient:
    """The change from this period on, beside a line, from every observation."""
    at = level.positions
    others = side_by_side(np.ones(len(at)), line_through(at), *beside)
    return pooled_gls(level.adjusted, (at >= position).astype(float), others, at, None)[0]


def _best_length(values: Floats, longest: int) -> int:
    """The number of last values whose own mean fits best. If it is under five, the step is still too new."""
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
