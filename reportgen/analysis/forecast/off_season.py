"""The times of the year, week or day at which nothing is sampled, and so nothing is forecast."""

import numpy as np

from reportgen.analysis.forecast.histories import Histories
from reportgen.analysis.forecast.patterns import longest_hole
from reportgen.analysis.study import observed
from reportgen.arrays import Bools, Floats, Ints, take
from reportgen.calendars import Cycle
from reportgen.series.off_season import off_season

MOSTLY = 0.75


def never_sampled(histories: Histories) -> Bools:
    """By origin and step."""
    holes = [_holes(histories, cycle) for cycle in histories.series.calendar.cycles]
    return np.any([np.zeros((len(histories.origins), histories.horizon), bool), *holes], axis=0)


def season_is_over(histories: Histories) -> bool:
    """Whether most of the horizon lies in an off-season, after enough seasons to say what the next may bring."""
    years = [cycle for cycle in histories.series.calendar.cycles if cycle.name == "year"]
    return any(histories.shows(year)[-1] and _holes(histories, year)[-1].mean() >= MOSTLY for year in years)


def in_next_season(histories: Histories) -> Bools:
    """By origin and step: from an off-season on, after enough seasons to say what the next may bring."""
    years = [cycle for cycle in histories.series.calendar.cycles if cycle.name == "year"]
    if not years or not np.isnan(observed(histories.series)).any():
        return np.zeros((len(histories.origins), histories.horizon), bool)
    return np.logical_or.accumulate(_holes(histories, years[0]), axis=1) & histories.shows(years[0])[:, None]


def _holes(histories: Histories, cycle: Cycle) -> Bools:
    """The steps that fall at a time of the year, week or day which the record passed through without a value.

    So do those in last year's off-season, unless most years sampled them.
    A record of less than one turn says nothing of the rest. Only traps are taken to have stopped for the season.
    """
    slots, rows = histories.slots(cycle), np.arange(len(histories.values))[:, None]
    times = _count(histories.known, slots, cycle)
    seen = times > 0
    if cycle.name == "year":
        positions = histories.origins[:, None] + np.arange(1 - histories.width, 1)
        resting = take(off_season(histories.series).astype(float), positions) == 1
        last_year = resting & (positions > histories.origins[:, None] - cycle.slots)
        seen &= (times > _count(resting, slots, cycle)) | (_count(last_year, slots, cycle) == 0)
    thrice, index = np.tile(seen, 3), np.arange(3 * cycle.slots)
    before = np.maximum.accumulate(np.where(thrice, index, 0), axis=1)
    after = np.minimum.accumulate(np.where(thrice, index, index[-1])[:, ::-1], axis=1)[:, ::-1]
    hole = (after - before - 1)[rows, cycle.slots + slots[:, histories.width :]]
    trapped = cycle.name == "year" and histories.series.measure.from_fieldwork
    return (hole > longest_hole(cycle.slots)) & ((histories.span >= cycle.slots) | trapped)[:, None]


def _count(chosen: Bools, slots: Ints, cycle: Cycle) -> Floats:
    """The chosen periods of the histories, by origin and slot."""
    cells = np.arange(len(chosen))[:, None] * cycle.slots + slots[:, : chosen.shape[1]]
    return np.bincount(cells[chosen], minlength=len(chosen) * cycle.slots).reshape(-1, cycle.slots).astype(float)
