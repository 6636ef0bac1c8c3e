"""Long slumps that have ended, such as a lockdown or a winter without influenza: no guide to the usual."""

import numpy as np
import pandas as pd

from reportgen.analysis.nan_statistics import median, ratio
from reportgen.analysis.thresholds import BASELINE_SEASONS, FEWEST_BASELINE_SEASONS, HANDFUL
from reportgen.arrays import Bools, Floats, take, true_runs

DEEP = 4.0
"""A slump lies so many typical changes from year to year below the earlier years."""
SHARES = 1 / 15, 0.6
"""Of those years. Below the first lies a slump however much years differ, and above the second none."""
SHORTEST = 0.25
"""In years."""


def past_slumps(values: Floats, per_year: float, unit: float) -> Bools:
    """`unit` is what one counted thing adds to a value, or zero."""
    found, width = np.zeros(len(values), bool), max(round(SHORTEST * per_year), 1)
    if len(values) <= (FEWEST_BASELINE_SEASONS + 1) * per_year or (values < 0).any() or not (values > 0).any():
        return found
    floor = max(HANDFUL * unit, float(np.nanmean(values)) / 100)
    logs = np.log(pd.Series(values).rolling(width, -(-width // 2), center=True).mean().to_numpy() + floor)
    at = np.arange(len(values))
    earlier = take(logs, at[:, None] - np.round(per_year * np.arange(1, BASELINE_SEASONS + 1)).astype(int))
    known = (~np.isnan(earlier)).sum(axis=1) >= FEWEST_BASELINE_SEASONS
    change = np.where(known, logs - median(earlier), np.nan)
    typical = 1.4826 * median(np.abs(logs - earlier[:, 0]))
    lately = take(logs, at + np.round((at[-1] - at) // per_year * per_year).astype(int))
    ended = ratio(lately - logs, -change) > 0.5
    for start, stop in true_runs((change < np.clip(-DEEP * typical, *np.log(SHARES))) & ended):
        found[start:stop] = stop - start >= width
    return found
