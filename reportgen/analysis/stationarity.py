"""Does the series return to a level, or to a line, or does it wander?

Said and Dickey (1984), Biometrika 71, 599-607; Kwiatkowski, Phillips, Schmidt and Shin (1992), J. Econometrics 54,
159-178. The lags are those of R's `tseries`. statsmodels' `adfuller` and `kpss` cannot step over gaps, and
`kpss` warns of most series, which only a filter for the whole process could silence. So both are put together
here from its regression, its long-run variance and its table.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy.special import ndtri
from statsmodels.stats.sandwich_covariance import S_hac_simple
from statsmodels.tsa.adfvalues import mackinnonp

from reportgen.analysis.findings.common import Skipped, Test
from reportgen.analysis.findings.description import Stationarity
from reportgen.analysis.nan_statistics import rounding_error, standardised, varies
from reportgen.analysis.regression import partial_out, regress, side_by_side
from reportgen.analysis.terms import harmonics, lagged
from reportgen.analysis.thresholds import CLEAR_EVIDENCE, FEWEST_FOR_TREND
from reportgen.arrays import Bools, Floats
from reportgen.calendars import Cycle

MOST_ADF_LAGS = 24
LONGEST_SPANNED = 12
"""A longer cycle looks like wandering to both tests, so it is taken out first. So is any cycle in a record with
gaps, which shorten the tests' lags."""
KPSS_LEVELS = (0.1, 0.05, 0.025, 0.01)
KPSS_ABOUT_LEVEL = (0.347, 0.463, 0.574, 0.739)
KPSS_ABOUT_LINE = (0.119, 0.146, 0.176, 0.216)


def assess_stationarity(values: Floats, alpha: float, evident: Sequence[Cycle] = ()) -> Stationarity | Skipped:
    known = ~np.isnan(values)
    n = int(known.sum())
    if n < FEWEST_FOR_TREND:
        return Skipped("too_short", FEWEST_FOR_TREND, n)
    if not varies(values):
        return Skipped("constant")
    level, rounding = standardised(values), rounding_error(values) / np.nanstd(values)
    time = standardised(np.where(known, np.arange(len(values)), np.nan))
    long = [cycle for cycle in evident if cycle.slots > LONGEST_SPANNED or not known.all()]
    for cycle in long:
        level = _without_cycle(level, time, cycle)
    slope = float(time[known] @ level[known]) / n
    about_line = level - slope * time
    if np.abs(about_line[known]).max() <= rounding:
        return Skipped("exact_fit")
    # The regression holds a line, so taking one out first changes nothing but the rounding.
    found = _adf(standardised(about_line), time, n)
    if isinstance(found, Skipped):
        return found
    adf, long_run = found
    sloping = bool(abs(slope) * n**0.5 > ndtri(1 - CLEAR_EVIDENCE / 2) * long_run * about_line[known].std())
    kpss, kpss_trend = _kpss(level, KPSS_ABOUT_LEVEL), _kpss(about_line, KPSS_ABOUT_LINE)
    return Stationarity(adf, kpss, _read_together(adf, kpss, kpss_trend, sloping, alpha), kpss_trend, bool(long))


def _without_cycle(values: Floats, time: Floats, cycle: Cycle) -> Floats:
    """Fixed waves leave both tests' distributions as they are."""
    at = np.flatnonzero(~np.isnan(values))
    waves = side_by_side(*harmonics(at, cycle.length, 3).values())
    others = side_by_side(np.ones(len(at)), waves)
    fit, adjusted = regress(values[at], time[at], others), np.full(len(values), np.nan)
    adjusted[at] = partial_out(values[at], others)[0] if fit is None else fit.resid + fit.params[0] * time[at]
    return adjusted


def _adf_rows(change: Floats, n: int) -> tuple[int, Bools]:
    """The usual number of lags, or as many as leave half of the values with an unbroken past."""
    rows, lags = ~np.isnan(change), 0
    while lags < min(int(np.cbrt(n - 1) + 1e-9), MOST_ADF_LAGS):
        fewer = rows & np.concatenate([[False], rows[:-1]])
        if fewer.sum() < n / 2:
            break
        rows, lags = fewer, lags + 1
    return lags, rows


def _adf(values: Floats, time: Floats, n: int) -> tuple[Test, float] | Skipped:
    """The test, and the values' long-run standard deviation if they are stationary."""
    before = lagged(values, 1)
    change = values - before
    lags, rows = _adf_rows(change, n)
    at = np.flatnonzero(rows)
    if len(at) < max(n / 3, lags + 10):
        return Skipped("too_many_gaps")
    earlier = [change[at - lag] for lag in range(1, lags + 1)]
    fit = regress(change[at], before[at], side_by_side(np.ones(len(at)), time[at], *earlier))
    if fit is not None and fit.ssr <= 1e-16 * len(at):
        return Skipped("exact_fit")
    if fit is None or fit.df_resid > len(at) - lags - 3:
        return Skipped("collinear")
    pull, sigma = float(fit.params[0]), float(fit.scale) ** 0.5
    statistic = pull / float(fit.bse[0])
    return Test(statistic, float(mackinnonp(statistic, "ct")), lags), sigma / max(abs(pull), 1e-12)


def _kpss(residuals: Floats, critical: tuple[float, ...]) -> Test:
    known = ~np.isnan(residuals)
    n, filled = int(known.sum()), np.where(known, residuals, 0)
    lags = int(4 * (n / 100) ** 0.25)
    statistic = float(np.sum(np.cumsum(residuals[known]) ** 2) / (n * S_hac_simple(filled, lags).item()))
    return Test(statistic, float(np.interp(statistic, critical, KPSS_LEVELS)), lags)


def _read_together(
    adf: Test, kpss: Test, kpss_trend: Test, sloping: bool, alpha: float
) -> Literal["stationary", "trend stationary", "wandering", "conflicting", "undecided"]:
    """ADF looks for a pull back to a line, KPSS for a drift away from one. Neither's silence proves anything."""
    limit = min(max(alpha, KPSS_LEVELS[-1]), KPSS_LEVELS[0])
    leaves_level = kpss.statistic > np.interp(limit, KPSS_LEVELS[::-1], KPSS_ABOUT_LEVEL[::-1])
    leaves_line = kpss_trend.statistic > np.interp(limit, KPSS_LEVELS[::-1], KPSS_ABOUT_LINE[::-1])
    if adf.p_value is not None and adf.p_value < alpha:
        if not (leaves_level or leaves_line):
            return "stationary"
        # KPSS also rejects a level under strong memory, so a line is named only where its slope is clear.
        return "trend stationary" if sloping and not leaves_line else "conflicting"
    return "wandering" if leaves_level and leaves_line else "undecided"
