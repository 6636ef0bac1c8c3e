"""The scale of each forecast: the square root, unless the history clearly asks for the log or for none."""

import numpy as np

from reportgen.analysis.observed import mean, ratio
from reportgen.analysis.scale import Scale
from reportgen.arrays import Floats, Ints
from reportgen.calendars import Calendar

SCALES = (Scale("none"), Scale("sqrt"), Scale("log"))
POWERS = (1, 0.5, 0)
ROOT = 1

CLEARLY = 5.0
"""The gain in log-likelihood at which another scale replaces the root."""

HALF_LIFE, SHORTEST_HALF_LIFE = 2, 24
"""Of a change's weight in the recent spread: in turns of the shortest cycle, and at least in periods."""

TRUST = 5
"""The whole history's spread counts as this many recent changes."""

WILD = 0.25
"""Where the log changes by more than this in a typical period, upper limits on the log scale would be absurd."""

MOST_ZEROS = 0.05
"""Zeros have no likelihood on the root scale, so with a greater share of them the scales are not compared."""


def choose_scales(rows: Floats, calendar: Calendar) -> Ints:
    """For rows without negative values, by the normal likelihood of their changes, with the Jacobian."""
    lag = _lag(calendar)
    positive = np.where(rows > 0, rows, np.nan)
    logs = np.log(positive)
    likelihoods = []
    for scale, power in zip(SCALES, POWERS, strict=True):
        changes = _changes(scale.apply(positive), lag)
        count = (~np.isnan(changes)).sum(axis=1)
        variance = mean((changes - mean(changes)[:, None]) ** 2)
        jacobian = np.log(power or 1) + (power - 1) * mean(_levels(logs, lag))
        likelihoods.append(np.nan_to_num(count * (jacobian - np.log(variance + 1e-24) / 2)))
    gains = np.array(likelihoods) - likelihoods[ROOT] - CLEARLY
    zeros = (rows == 0).sum(axis=1) / (~np.isnan(rows)).sum(axis=1)
    gains[ROOT], gains[-1, (zeros > 0) | (mean(_changes(logs, lag) ** 2) > WILD**2)] = 0, -1
    return np.where(zeros > MOST_ZEROS, ROOT, gains.argmax(axis=0))


def recent_spread(rows: Floats, calendar: Calendar) -> Floats:
    """How much larger or smaller the changes have been of late than in the whole history."""
    lag = _lag(calendar)
    changes = _changes(rows, lag)
    known = ~np.isnan(changes)
    squares = np.nan_to_num((changes - mean(changes)[:, None]) ** 2)
    weights = known * 0.5 ** (np.arange(changes.shape[1])[::-1] / max(HALF_LIFE * lag, SHORTEST_HALF_LIFE))
    relative = ratio(squares, np.nan_to_num(mean(np.where(known, squares, np.nan)))[:, None] - 1e-20, 1)
    return np.sqrt(((weights * relative).sum(axis=1) + TRUST) / (weights.sum(axis=1) + TRUST))


def _lag(calendar: Calendar) -> int:
    return round(calendar.cycles[0].length) if calendar.cycles else 0


def _changes(values: Floats, lag: int) -> Floats:
    """From one period to the next, less the same change a cycle before."""
    changes = np.diff(values, axis=1)
    return changes[:, lag:] - changes[:, :-lag] if lag else changes


def _levels(values: Floats, lag: int) -> Floats:
    """The mean of the values that enter each change."""
    levels = (values[:, 1:] + values[:, :-1]) / 2
    return (levels[:, lag:] + levels[:, :-lag]) / 2 if lag else levels
