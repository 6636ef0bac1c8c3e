"""How much of each period's value is due to which sites were sampled.

A level for each site and one for each period, as in TRIM (Pannekoek and van Strien, 2005). They multiply, and are
fitted as a Poisson model by alternate scaling; for values that can be negative they add, by least squares.
"""

import numpy as np
import pandas as pd

from reportgen.arrays import Floats, Ints, numbered, places_among
from reportgen.series.amounts import Amounts
from reportgen.series.grid import gather
from reportgen.series.measure import Measure
from reportgen.series.series import SiteMix
from reportgen.table.columns import Column

PRIOR_VISITS = 0.1
"""Each site is credited with this much of an average visit, so that one that never caught anything has a level."""
MOST_ROUNDS, SETTLED = 1000, 1e-6
MOST_RENEWALS = 5
OCCASIONAL = 0.15
"""Places that have a row in under this share of a total's periods are where things happened, not a sample."""
LAPSES, STRAY_ZEROS = 0.25, 0.05
"""Places that report regularly miss no more periods than this share of those that they have."""
NEGLIGIBLE = 0.02
"""Sites that never move a value by this share (or, where levels add, by this many SDs) are alike."""


def find_site_mix(
    sites: Column, totals: Amounts, efforts: Amounts | None, measure: Measure, periods: int, visited: bool
) -> SiteMix | None:
    """None where the same sites are always sampled, or where it makes no difference.

    `visited` says that the rows are visits, so that a site without one was not sampled.
    """
    averaged, width = measure.aggregate == "mean", len(sites.texts)
    # By name, so that the order of the rows changes no digit.
    sampled, rank = efforts or totals, np.argsort(np.argsort(sites.texts))
    cells, within = numbered(sampled.period * width + rank[sites.codes[sampled.rows]])
    period, site = cells // width, numbered(cells % width)[1]
    possible = np.count_nonzero(np.bincount(period)) * (site.max(initial=0) + 1)
    if len(cells) == possible or (len(cells) < OCCASIONAL * possible and not (efforts or averaged)):
        return None
    weight = (
        gather(within, sampled.amount, len(cells), "sum" if efforts else "count")
        if efforts or averaged
        else cells * 0 + 1
    )
    cell = places_among(cells, totals.period * width + rank[sites.codes[totals.rows]])
    amounts = np.where(np.isfinite(totals.amount), totals.amount, 0)
    total = np.nan_to_num(gather(cell, amounts, len(cells) + 1, "sum"))[:-1]
    adds = bool((total < 0).any()) or not measure.has_true_zero
    if not total.any() or not weight.any() or (adds and not (efforts or averaged)):
        return None
    if not (efforts or averaged or visited) and _appear_with_news(period, site, total):
        return None
    levels = (_added_levels if adds else multiplied_levels)(period, site, total, weight)
    weights = np.bincount(period, weight, periods)
    effect = _divided(
        np.bincount(period, weight * levels[site], periods),
        weights if efforts or averaged else 1.0 * (weights > 0),
        np.nan,
    )
    size = np.std(total[weight > 0] / weight[weight > 0]) if adds else np.nanmean(effect)
    renewed = _renewals(period, site)
    matters = renewed or np.nanmax(effect) - np.nanmin(effect) > NEGLIGIBLE * size
    return SiteMix(effect, adds, renewed) if matters else None


def _appear_with_news(period: Ints, site: Ints, total: Floats) -> bool:
    """Whether places come and go, and never come back with a zero. Then they are absent when they have none."""
    pauses = pd.Series(numbered(period)[1]).groupby(site).diff().to_numpy() - 1
    return bool(np.nansum(pauses) > LAPSES * len(period) and np.mean(total[pauses > 0] == 0) < STRAY_ZEROS)


def _renewals(period: Ints, site: Ints) -> tuple[int, ...]:
    """`period` is in order. Sites that are renewed all the time are a sample of places, not a set that moved."""
    last = np.zeros(site.max() + 1, np.int64)
    np.maximum.at(last, site, period)
    found = period[1:][np.maximum.accumulate(last[site])[:-1] < period[1:]]
    return tuple(found.tolist()) if len(found) <= MOST_RENEWALS else ()


def multiplied_levels(period: Ints, site: Ints, total: np.ndarray, weight: np.ndarray) -> Floats:
    prior = PRIOR_VISITS * total.mean()
    by_site, by_period = np.bincount(site, total) + prior, np.bincount(period, total)
    levels = np.ones(len(by_site))
    for _ in range(MOST_ROUNDS):
        rates = _divided(by_period, np.bincount(period, weight * levels[site]), 0)
        before, levels = levels, by_site / (np.bincount(site, weight * rates[period]) + prior)
        levels /= levels.mean()
        if np.abs(levels / before - 1).max() < SETTLED:
            break
    return levels


def _added_levels(period: Ints, site: Ints, total: np.ndarray, weight: np.ndarray) -> Floats:
    by_site, by_period = np.bincount(site, weight) + PRIOR_VISITS * weight.mean(), np.bincount(period, weight)
    levels = np.zeros(len(by_site))
    for _ in range(MOST_ROUNDS):
        means = _divided(np.bincount(period, total - weight * levels[site]), by_period, 0)
        before, levels = levels, np.bincount(site, total - weight * means[period]) / by_site
        levels -= levels.mean()
        if np.abs(levels - before).max() <= SETTLED * np.ptp(levels):
            break
    return levels


def _divided(top: np.ndarray, bottom: np.ndarray, otherwise: float) -> Floats:
    return np.divide(top, bottom, out=np.full(len(top), float(otherwise)), where=bottom > 0)
