"""One forecast from several: the median of the models at each quantile (Petropoulos and Svetunkov, 2020)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from reportgen.analysis.forecast.airline import airline
from reportgen.analysis.forecast.histories import Histories, look_back
from reportgen.analysis.forecast.regression import regress
from reportgen.analysis.forecast.scales import recent_spread
from reportgen.analysis.forecast.seasons import find_patterns, longest_hole
from reportgen.analysis.forecast.smoothing import smooth
from reportgen.analysis.observed import finite, median
from reportgen.arrays import Bools, Floats, Ints
from reportgen.calendars import Cycle
from reportgen.series.series import Series

LEVELS = np.array([0.025, 0.1, 0.5, 0.9, 0.975])


@dataclass(frozen=True)
class Combined:
    quantiles: Floats
    """By level, origin and step, in the data's units; NaN at a time that had never been sampled."""
    members: dict[str, Bools]
    """The origins at which each model took part."""
    scales: Ints
    """By origin: positions in `SCALES`."""


def combine(series: Series, values: Floats, origins: Ints, horizon: int) -> Combined:
    """Forecasts from each origin, which use no value after it."""
    histories = look_back(series, values, origins, horizon)
    patterns = find_patterns(histories)
    members = smooth(histories, patterns) | regress(histories, patterns) | airline(histories)
    freedom = np.maximum(histories.known.sum(axis=1) - 3, 1)
    widths = (
        stdtrit(freedom[:, None], LEVELS[:, None, None])
        * recent_spread(histories.values, series.calendar)[:, None]
    )
    each = np.stack([member.mean + widths * member.sd for member in members.values()], axis=-1)
    quantiles = finite(histories.restore(median(each)))
    for cycle in series.calendar.cycles:
        quantiles[:, _never_sampled(histories, cycle)] = np.nan
    took_part = {name: ~np.isnan(member.mean[:, 0]) for name, member in members.items()}
    return Combined(quantiles, took_part, histories.scales)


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
