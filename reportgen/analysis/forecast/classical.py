"""The median, at each quantile, of up to five classical models on one scale (Petropoulos and Svetunkov, 2020)."""

from dataclasses import replace

import numpy as np
from scipy.special import stdtrit

from reportgen.analysis.forecast.airline import airline
from reportgen.analysis.forecast.harmonic import harmonic
from reportgen.analysis.forecast.histories import LEVELS, Histories, half_life
from reportgen.analysis.forecast.off_season import in_next_season
from reportgen.analysis.forecast.patterns import days_of_the_month, find_patterns
from reportgen.analysis.forecast.smoothing import smooth
from reportgen.analysis.nan_statistics import mean, median, ratio
from reportgen.arrays import Floats

TRUST = 5
"""The whole history's spread counts as this many recent changes."""
MONTHLY_WIDTH = 0.92
"""For seasonal months, whose 80% intervals otherwise held 85% in the series kept for tuning."""


def classical(histories: Histories) -> tuple[Floats, list[str]]:
    """The quantiles on the histories' scale, and the models that took part at the last origin."""
    study, days = histories.study, days_of_the_month(histories)
    histories = replace(histories, values=histories.values - days[:, : histories.width])
    patterns = find_patterns(histories)
    returning = harmonic(histories, patterns)
    models = smooth(histories, patterns) | returning | airline(histories)
    # Where the last season happened to end says little of the next, and the doubt would grow all winter.
    afresh = in_next_season(histories) & ~np.isnan(returning["trend_ar"].mean)
    for name in models.keys() - returning.keys():
        models[name] = replace(models[name], mean=np.where(afresh, np.nan, models[name].mean))
    freedom = np.maximum(histories.known.sum(axis=1) - 3, 1)
    widths = stdtrit(freedom[:, None], LEVELS[:, None, None]) * _recent_spread(histories)[:, None]
    votes = list(models.values())
    if any(map(study.rules_out, study.series.calendar.cycles[:1])):
        votes.append(models["smoothing"])  # Which is what the airline model is without its season.
    elif study.evident and study.series.calendar.per_year == 12:
        widths *= MONTHLY_WIDTH
    each = np.stack([vote.mean + widths * vote.sd for vote in votes], axis=-1)
    took_part = [name for name, model in models.items() if not np.isnan(model.mean[-1]).all()]
    return (median(each) + days[:, histories.width :]) * histories.size, took_part


def _recent_spread(histories: Histories) -> Floats:
    """How much larger or smaller the changes have been of late than in the whole history, less a cycle before."""
    cycles, changes = histories.series.calendar.cycles, np.diff(histories.values, axis=1)
    if lag := round(cycles[0].length) if cycles else 0:
        changes = changes[:, lag:] - changes[:, :-lag]
    squares = (changes - mean(changes)[:, None]) ** 2
    age = np.arange(changes.shape[1])[::-1] / half_life(lag)
    weights, relative = (
        ~np.isnan(changes) * 0.5**age,
        ratio(np.nan_to_num(squares), mean(squares)[:, None] - 1e-20, 1),
    )
    return np.sqrt(((weights * relative).sum(axis=1) + TRUST) / (weights.sum(axis=1) + TRUST))
