"""One change of level: dated by least squares, and tested beside a line by the pooled GLS.

The p-value allows for the search over dates (Miller and Siegmund, 1982).
"""

import numpy as np
import pandas as pd
from scipy.linalg import pinvh
from scipy.special import ndtri

from reportgen.analysis.coefficient import Coefficient
from reportgen.analysis.findings.trend import Step
from reportgen.analysis.nan_statistics import rms, rounding_error
from reportgen.analysis.regression import COLLINEAR, partial_out, regress, side_by_side
from reportgen.analysis.trend.level import Level
from reportgen.analysis.trend.sample import Sample
from reportgen.series.series import Series

SHORTEST_SHARE = 0.1
FEWEST_ON_A_SIDE = 5
HELD = 2 / 3
"""The share of the time since a step in which a block's mean must be nearer to the new level than to the old."""
CAUTION = 3
"""A factor on the p-value, set by simulation: fitting the best step makes the errors look less persistent."""


def find_step(level: Level, sample: Sample, alpha: float) -> Step | None:
    """The step, if it fits better than a cubic curve does, holds, and is clear even beside a line."""
    series, n, line = level.study.series, len(sample.values), sample.line
    edge = max(FEWEST_ON_A_SIDE, int(SHORTEST_SHARE * n))
    split, left = _best_split(sample, edge)
    smooth = partial_out(sample.values, side_by_side(sample.seasonal, line, line**2, line**3))[0]
    if left >= smooth @ smooth or rms(smooth) <= rounding_error(sample.values) or not _holds(level, split):
        return None
    after = (np.arange(n) >= split).astype(float)
    plain = regress(sample.values, after, side_by_side(sample.seasonal, line))
    if plain is None or _after_search(Coefficient.first_of(plain).p_value, edge / n) >= alpha:
        return None
    jump = sample.pooled(after, line)[0]
    p_value = _after_search(jump.p_value, edge / n)
    before, later = _levels(series, sample, split)
    if p_value >= alpha or np.sign(jump.value) != np.sign(later - before):
        return None
    last, first = sample.positions[split - 1 : split + 1].tolist()
    levels = np.where(series.positions < first, before, later)
    return Step(series.date(last), series.date(first), before, later, p_value, levels, first)


def _holds(level: Level, split: int) -> bool:
    """Two hard winters, or a few holidays, move the mean though the level between them is as it was."""
    before, after = level.adjusted[:split].mean(), level.adjusted[split:].mean()
    since = pd.Series(level.adjusted[split:]).rolling(level.periods, 1, center=True).mean()
    return bool(np.mean(np.abs(since - after) < np.abs(since - before)) >= HELD)


def _best_split(sample: Sample, edge: int) -> tuple[int, float]:
    """The number of observations before the step that fits best beside the season, and its residual sum."""
    n, residuals = len(sample.values), partial_out(sample.values, sample.seasonal)[0]
    splits = np.arange(edge, n - edge + 1)
    # Running sums give every date's fit at once.
    sums = np.cumsum(sample.seasonal, axis=0)[splits - 1]
    unexplained = splits - (sums @ pinvh(sample.seasonal.T @ sample.seasonal, rtol=COLLINEAR) * sums).sum(axis=1)
    gains = np.cumsum(residuals)[splits - 1] ** 2 / np.maximum(unexplained, 1e-6)
    return int(splits[gains.argmax()]), float(residuals @ residuals - gains.max())


def _after_search(p_value: float, trimmed: float) -> float:
    """The chance that the best of all the dates, without a share at each end, gives so small a p-value."""
    z = -ndtri(max(p_value, 1e-300) / 2)
    if z < 1.5:
        return 1.0
    density = np.exp(-z * z / 2) / np.sqrt(2 * np.pi)
    return float(min(1, CAUTION * density * ((z - 1 / z) * 2 * np.log(1 / trimmed - 1) + 4 / z)))


def _levels(series: Series, sample: Sample, split: int) -> tuple[float, float]:
    """The means before and after, in the data's units, as if both sides had seen the same times of year."""
    values = series.usable[sample.positions]
    after = (np.arange(len(values)) >= split).astype(float)
    jump = regress(values, after, sample.seasonal).params[0]
    levels = values.mean() + jump * (np.array([0, 1]) - after.mean())
    before, later = np.clip(levels, values.min(), values.max()).tolist()
    return before, later
