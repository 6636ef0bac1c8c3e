"""Exponential smoothing with a damped trend (Gardner and McKenzie, 1985) and the theta method, as smoothing with
drift (Hyndman and Billah, 2003), on seasonally adjusted values.

A gap is not filled. The state runs on through it, and the next value counts for more, as the level is less sure.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from reportgen.analysis.forecast.histories import Histories, Prediction, fit_line, since_known
from reportgen.analysis.forecast.patterns import Pattern
from reportgen.analysis.nan_statistics import mean, ratio
from reportgen.arrays import Floats

RECENT = 400
"""The periods that the recursion runs over."""

SIMPLE = [(alpha, 0.0, 0.0) for alpha in (0.02, *np.arange(1, 21) / 20)]
DAMPED = list(
    product((0.02, 0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1), (0.02, 0.05, 0.15, 0.4), (0.8, 0.9, 0.98, 1))
)
ALPHA, GAMMA, DAMPING = np.array(SIMPLE + DAMPED).T
PARAMETERS = np.where(GAMMA > 0, 4, 2)


@dataclass(frozen=True)
class _Fits:
    """By origin and by point of the grid."""

    level: Floats
    slope: Floats
    squares: Floats
    deviance: Floats


def smooth(histories: Histories, patterns: list[Pattern]) -> dict[str, Prediction]:
    width, rows = histories.width, np.arange(len(histories.values))
    season = sum((pattern.effect for pattern in patterns), np.zeros((len(rows), width + histories.horizon)))
    adjusted = (histories.values - season[:, :width])[:, -RECENT:]
    count, steps = (~np.isnan(adjusted)).sum(axis=1), np.arange(histories.horizon)
    # The pattern was fitted to the same values, which makes the errors look smaller than they will be.
    used = np.minimum(sum(pattern.parameters for pattern in patterns) / histories.known.sum(axis=1), 0.6)
    fits = _run(adjusted)

    def predict(best: np.ndarray, drift: Floats) -> Prediction:
        alpha, reach = ALPHA[best, None], np.cumsum(DAMPING[best, None] ** (steps + 1), axis=1)
        shocks = (alpha * (1 + GAMMA[best, None] * reach)) ** 2
        variance = ratio(fits.squares[rows, best], count * (1 - used) - PARAMETERS[best], np.nan)
        centre = fits.level[rows, best, None] + reach * fits.slope[rows, best, None] + drift + season[:, width:]
        sd = np.sqrt(variance[:, None] * (1 + used[:, None] + np.cumsum(shocks, axis=1) - shocks))
        return Prediction(np.where(np.isnan(sd), np.nan, centre), sd)

    simple = fits.deviance[:, : len(SIMPLE)].argmin(axis=1)
    lead = (1 - (1 - ALPHA[simple]) ** count) / ALPHA[simple]
    return {
        "theta": predict(simple, fit_line(adjusted)[0][:, None] / 2 * (steps + lead[:, None])),
        "smoothing": predict((fits.deviance + 2 * PARAMETERS).argmin(axis=1), np.zeros(1)),
    }


def _run(values: Floats) -> _Fits:
    known = ~np.isnan(values)
    seen = known.cumsum(axis=1)
    skipped = np.zeros(known.shape)
    skipped[:, 1:] = since_known(known)[:, :-1] * (known & (seen > 1))[:, 1:]
    level = np.repeat(mean(np.where(seen <= 5, values, np.nan))[:, None], len(ALPHA), axis=1)
    slope, squares, penalty = np.zeros((3, *level.shape))
    columns, push = np.nan_to_num(values).T[:, :, None], ALPHA * GAMMA
    for time, (whole, resumed) in enumerate(zip(known.min(axis=0), skipped.max(axis=0), strict=True)):
        slope *= DAMPING
        level += slope
        error = columns[time] - level
        if not whole:
            error[~known[:, time]] = 0
        if resumed:
            rows = np.flatnonzero(skipped[:, time])
            widening = 1 + skipped[rows, time, None] * ALPHA**2
            # The share of the error that arose during the gap belongs wholly to the level.
            unseen = error[rows] * (1 - 1 / widening)
            level[rows] += unseen
            squares[rows] += unseen * error[rows] / widening
            penalty[rows] += np.log(widening)
            error[rows] -= unseen
        squares += error * error
        level += ALPHA * error
        slope += push * error
    return _Fits(level, slope, squares, seen[:, -1:] * np.log(squares + 1e-24) + penalty)
