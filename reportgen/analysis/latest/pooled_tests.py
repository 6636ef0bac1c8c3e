"""An infection rate or a vector index is judged only as far as its pools allow."""

from dataclasses import replace

import numpy as np

from reportgen.analysis.findings.latest import LatestStatus, Usual
from reportgen.analysis.nan_statistics import median
from reportgen.analysis.thresholds import HANDFUL
from reportgen.arrays import Floats, Ints, take
from reportgen.series.intervals import Z
from reportgen.series.series import Series


def unit_of_pools(series: Series, periods: Ints) -> Floats:
    """What one positive pool adds. Few insects count as an ordinary number, or the range would balloon."""
    units = _one_pool(series)
    ordinary = float(np.nan_to_num(median(units)))
    return np.fmin(take(units, periods), ordinary)


def allowing_for_sample(usual: Usual, series: Series, latest: int) -> Usual:
    """An alarm needs more than a handful of positive pools, and an interval that is clear of the usual level."""
    if not series.pools or series.low is None or series.high is None:
        return usual
    value, low, high = (float(some[latest]) for some in (series.value, series.low, series.high))
    handful = HANDFUL * _one_pool(series)[latest] if value else 0
    clear = usual.median * value / low if low > 0 else 0
    alert = float(min(max(usual.alert, handful, clear), series.measure.bounds[1]))
    return replace(usual, alert=alert, far_low=min(usual.far_low, value) if high >= usual.low else usual.far_low)


def unless_too_uncertain(status: LatestStatus, usual: Usual, series: Series, latest: int) -> LatestStatus:
    """No status is given that the interval, or a value that is only a lower bound, cannot bear out."""
    if not series.pools or series.low is None or series.high is None:
        return status
    holds_all = series.low[latest] <= usual.low and usual.high <= series.high[latest]
    bound = series.pools.all_positive[latest] and "above" not in status
    mere_chance = series.imprecise[latest] and series.low[latest] <= usual.high
    return "cannot tell" if bound or mere_chance or (holds_all and status != "usual") else status


def _one_pool(series: Series) -> Floats:
    """With no positive pool, the upper limit is that of Z squared of them."""
    assert series.pools and series.high is not None
    positive = series.pools.positive
    return np.where(series.value > 0, series.value / np.maximum(positive, 1), series.high / Z**2)
