"""A level that holds from each row until the next, averaged over the time of each period."""

import numpy as np

from reportgen.arrays import Bools, Floats, Ints, Times
from reportgen.series.coverage import WHOLE_TOTAL
from reportgen.series.grid import Grid


def held_means(grid: Grid, times: Times, values: Floats, unit: Ints, end: np.datetime64) -> tuple[Floats, Bools]:
    """Each period's mean over time and units, and whether it is partial. A NaN holds too, as time not known."""
    edges = grid.edges
    sums, known = np.zeros(grid.size), np.zeros(grid.size)
    order = np.lexsort((values, times, unit))
    units = np.split(order, np.flatnonzero(np.diff(unit[order])) + 1)
    for rows in units:
        cuts = np.unique(np.r_[times[rows], edges, end])
        cuts = cuts[(cuts >= max(times[rows[0]], edges[0])) & (cuts <= min(end, edges[-1]))]
        level = values[rows][np.searchsorted(times[rows], cuts[:-1], "right") - 1]
        period = grid.position(cuts[:-1])
        share = np.diff(cuts) / np.diff(edges)[period] * ~np.isnan(level)
        sums += np.bincount(period, share * np.nan_to_num(level), grid.size)
        known += np.bincount(period, share, grid.size)
    return sums / np.where(known > 0, known, np.nan), known < WHOLE_TOTAL * len(units)
