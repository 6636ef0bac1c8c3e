"""One forecast from several: the median of the models at each quantile (Petropoulos and Svetunkov, 2020)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from reportgen.analysis.forecast.airline import airline
from reportgen.analysis.forecast.harmonic import harmonic
from reportgen.analysis.forecast.histories import Histories, look_back
from reportgen.analysis.forecast.patterns import find_patterns, longest_hole
from reportgen.analysis.forecast.smoothing import smooth
from reportgen.analysis.nan_statistics import mean, median, ratio
from reportgen.analysis.study import Study
from reportgen.arrays import Bools, Floats, Ints
from reportgen.calendars import Cycle

LEVELS = np.array([0.025, 0.1, 0.5, 0.9, 0.975])
HALF_LIFE, SHORTEST_HALF_LIFE = 2, 24
"""Of a change's weight in the recent spread: in turns of the shortest cycle, and at least in periods."""
TRUST = 5
"""The whole history's spread counts as this many recent changes."""
MONTHLY_LOG_WIDTH = 0.85
"""For seasonal months on the log scale, whose 80% intervals otherwise held 90% in the series kept for tuning."""


@dataclass(frozen=True)
class Combined:
    quantiles: Floats
    """By level, origin and step, in the data's units; NaN at a time that had never been sampled."""
    members: dict[str, Bools]
    """The origins at which each model took part."""


def combine(study: Study, values: Floats, origins: Ints, horizon: int) -> Combined:
    """Forecasts from each origin, which use no value after it but through the study's scale and season."""
    histories = look_back(study, values, origins, horizon)
    patterns = find_patterns(histories)
    members = smooth(histories, patterns) | harmonic(histories, patterns) | airline(histories)
    freedom = np.maximum(histories.known.sum(axis=1) - 3, 1)
    widths = stdtrit(freedom[:, None], LEVELS[:, None, None]) * _recent_spread(histories)[:, None]
    votes = list(members.values())
    if any(map(study.rules_out, study.series.calendar.cycles[:1])):
        votes.append(members["smoothing"])  # Which is what the airline model is without its season.
    elif study.evident and study.series.calendar.per_year == 12 and study.scale.name == "log":
        widths *= MONTHLY_LOG_WIDTH
    each = np.stack([vote.mean + widths * vote.sd for vote in votes], axis=-1)
    quantiles = study.restore(median(each) * histories.size)
    if study.series.measure.has_true_zero and not (values < 0).any():
        quantiles = np.maximum(quantiles, 0)
    for cycle in study.series.calendar.cycles:
        quantiles[:, _never_sampled(histories, cycle)] = np.nan
    took_part = {name: ~np.isnan(member.mean[:, 0]) for name, member in members.items()}
    return Combined(quantiles, took_part)


def _recent_spread(histories: Histories) -> Floats:
    """How much larger or smaller the changes have been of late than in the whole history, less a cycle before."""
    cycles, changes = histories.series.calendar.cycles, np.diff(histories.values, axis=1)
    if lag := round(cycles[0].length) if cycles else 0:
        changes = changes[:, lag:] - changes[:, :-lag]
    squares = (changes - mean(changes)[:, None]) ** 2
    age = np.arange(changes.shape[1])[::-1] / max(HALF_LIFE * lag, SHORTEST_HALF_LIFE)
    weights, relative = (
        ~np.isnan(changes) * 0.5**age,
        ratio(np.nan_to_num(squares), mean(squares)[:, None] - 1e-20, 1),
    )
    return np.sqrt(((weights * relative).sum(axis=1) + TRUST) / (weights.sum(axis=1) + TRUST))


def _never_sampled(histories: Histories, cycle: Cycle) -> Bools:
    """The steps that fall at a time of the year, week or day which the record passed through without a value.

    A record of less than one turn says nothing of the rest. Only traps are taken to have stopped for the season.
    """
    slots, rows = histories.slots(cycle), np.arange(len(histories.values))[:, None]
    seen = np.zeros((len(rows), cycle.slots), bool)
    seen[np.nonzero(histories.known)[0], slots[:, : histories.width][histories.known]] = True
    thrice, index = np.tile(seen, 3), np.arange(3 * cycle.slots)
    before = np.maximum.accumulate(np.where(thrice, index, 0), axis=1)
    after = np.minimum.accumulate(np.where(thrice, index, index[-1])[:, ::-1], axis=1)[:, ::-1]
    hole = (after - before - 1)[rows, cycle.slots + slots[:, histories.width :]]
    trapped = cycle.name == "year" and histories.series.measure.trapped
    return (hole > longest_hole(cycle.slots)) & ((histories.span >= cycle.slots) | trapped)[:, None]
