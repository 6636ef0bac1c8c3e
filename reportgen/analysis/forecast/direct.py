"""A regression for each step ahead (Marcellino, Stock and Watson, 2006), whose errors are those of that very step.

The change to come is regressed on the latest changes, on the change at this time in earlier turns of each cycle,
and on the distance from those turns' level. Every term looks back only, so one pass serves all origins.
"""

import numpy as np
from scipy.special import stdtrit

from reportgen.analysis.forecast.histories import LEVELS, half_life
from reportgen.analysis.nan_statistics import mean, ratio
from reportgen.analysis.study import Study
from reportgen.arrays import Floats, Ints, take

TURNS = 5
MOMENTUM, SEASONAL = (0.2, 0.1), 0.5
"""The coefficients that a short record is drawn towards: of the latest changes, and of earlier turns' change."""
TRUST = 30
"""Those count as this many periods."""
SAME_TIME = 1.5
"""The log of the extra weight of errors that were made at the same time in the shortest cycle."""
FEWEST_ERRORS = 24
"""At the first step. The later ones need only a third of that, so that it does not drop out midway."""
FREEDOM = 6
"""Of the errors' t distribution."""


def direct(study: Study, values: Floats, origins: Ints, horizon: int) -> Floats:
    """Quantiles by level, origin and step; NaN where too few such steps have been seen."""
    time, steps = np.arange(len(values)), np.arange(1, horizon + 1)
    change = take(values, time[:, None] + steps) - values[:, None]
    terms, prior = _terms(study, values, change)
    known = ~np.isnan(change)
    left = np.nan_to_num(change) - terms @ prior
    age, cycles = origins[:, None] - time, study.series.calendar.cycles
    relevance = _relevance(np.maximum(age, 0), cycles[0].length)
    ready = ((age > 0) & known[:, 0]).sum(axis=1) >= FEWEST_ERRORS
    centre, sd = np.full((2, len(origins), horizon), np.nan)
    for step in range(horizon):
        # By origin and period: whether the outcome of a forecast from that period was known at the origin.
        seen, own = ((age > step) & known[:, step]).astype(float), terms[:, step]
        slopes = _ridge(own, left[:, step], seen)
        weights = seen * relevance
        variance = ratio((weights * (left[:, step] - slopes @ own.T) ** 2).sum(axis=1), weights.sum(axis=1))
        count = np.where(ready & (seen.sum(axis=1) >= FEWEST_ERRORS / 3), seen.sum(axis=1), np.nan)
        centre[:, step] = values[origins] + (own[origins] * (prior + slopes)).sum(axis=1)
        sd[:, step] = np.sqrt(variance * (1 + 2 * len(prior) / count))
    return centre + stdtrit(FREEDOM, LEVELS)[:, None, None] * sd


def _terms(study: Study, values: Floats, change: Floats) -> tuple[Floats, Floats]:
    """By period, step and term, with 0 for what is not known; and each term's prior coefficient."""
    time, steps = np.arange(len(values))[:, None], np.arange(1, change.shape[1] + 1)
    now, before = values[:, None], take(values, time - 1)
    terms, prior = [now - before, before - take(values, time - 3)], [*MOMENTUM]
    for index, cycle in enumerate(study.series.calendar.cycles):
        near = (-1, 0, 1) if cycle.name == "year" else (0,)
        lags = [round(turn * cycle.length) + shift for turn in range(1, TURNS + 1) for shift in near]
        total, count = np.zeros((2, *change.shape))
        for lag in lags:
            usable = ~np.isnan(earlier := change[:-lag]) & (steps <= lag)
            total[lag:] += np.where(usable, earlier, 0)
            count[lag:] += usable
        terms += [ratio(total, count), now - mean(take(values, time - lags))[:, None]]
        prior += [0 if index or study.rules_out(cycle) else SEASONAL, 0]
    return np.nan_to_num(np.stack(np.broadcast_arrays(change, *terms)[1:], axis=-1)), np.array(prior)


def _ridge(terms: Floats, outcomes: Floats, seen: Floats) -> Floats:
    """Each origin's coefficients, from the periods that it has seen."""
    count = terms.shape[1]
    gram = (seen @ (terms[:, :, None] * terms[:, None]).reshape(len(terms), -1)).reshape(-1, count, count)
    penalty = TRUST * gram * np.eye(count) / np.maximum(seen.sum(axis=1), 1)[:, None, None] + 1e-24 * np.eye(count)
    return np.linalg.solve(gram + penalty, (seen @ (terms * outcomes[:, None]))[..., None])[..., 0].astype(float)


def _relevance(age: Ints, length: float) -> Floats:
    fading = age * np.log(2) / half_life(length)
    return np.exp(SAME_TIME * np.cos(2 * np.pi * age / length) - fading)
