"""The sites and species that the latest value comes from."""

import numpy as np

from reportgen.analysis.findings.latest import Driver
from reportgen.analysis.nan_statistics import median, ratio
from reportgen.arrays import Ints
from reportgen.series.series import Breakdown

MOST_DRIVERS = 5


def find_drivers(breakdown: Breakdown, latest: int, baseline: Ints) -> tuple[Driver, ...]:
    """Reads only the latest period and the sorted periods of its baseline: a run's folder keeps no others."""
    now = np.flatnonzero((breakdown.period == latest) & ~np.isnan(breakdown.total))
    parts, totals = breakdown.part[now], breakdown.total[now]
    if not totals.any() or (totals < 0).any():
        return ()
    effort = np.ones(len(breakdown.total)) if breakdown.effort is None else breakdown.effort
    values = ratio(breakdown.total, effort, np.nan)
    before = np.isin(breakdown.period, baseline)
    past = np.full((len(breakdown.names), len(baseline) + 1), np.nan)
    past[:, :-1] = 0 if breakdown.absent_is_zero else np.nan
    past[breakdown.part[before], np.searchsorted(baseline, breakdown.period[before])] = values[before]
    usual = median(past[parts])
    excess = totals - np.nan_to_num(usual * effort[now])
    shares = totals / totals.sum()
    present = np.flatnonzero((totals > 0) & ~np.isnan(values[now]))
    order = sorted(present, key=lambda i: (-excess[i], -totals[i], parts[i]))
    return tuple(
        Driver(
            name=breakdown.names[parts[i]],
            value=float(values[now[i]]),
            usual=None if np.isnan(usual[i]) else float(usual[i]),
            share=float(shares[i]),
        )
        for i in order[:MOST_DRIVERS]
    )
