"""The sampling as a whole, and each site's catch."""

import numpy as np

from reportgen.analysis.findings.fieldwork import Sampling, Site
from reportgen.series.globe import strays
from reportgen.series.grid import gather
from reportgen.series.series import Breakdown, Series
from reportgen.series.site_mix import multiplied_levels

FEWEST_COLLECTIONS = 5
"""A site is ranked if it has so many, or as many as the third most visited."""
VAGUE = 30
"""An upper limit so many times the mean says nothing."""


def describe_sampling(series: Series) -> Sampling | None:
    if not (work := series.fieldwork):
        return None
    kinds = {name: tuple(counts) for name, counts in work.sexes_and_stages.items()}
    return Sampling(work.collections, work.effort, work.first, work.last, work.site_count, work.methods, kinds)


def describe_sites(series: Series) -> tuple[Site, ...]:
    """The highest mean first, and the thinly sampled last."""
    if not (work := series.fieldwork) or not (sites := work.sites):
        return ()
    cells, count = sites.cells, len(sites.cells.names)
    assert cells.effort is not None
    total, exposure = (gather(cells.part, values, count, "sum") for values in (cells.total, cells.effort))
    thin = sites.collections < min(FEWEST_COLLECTIONS, np.sort(sites.collections)[-3:][0])
    high = np.where((total > 0) & (sites.high > VAGUE * total / exposure), np.nan, sites.high)
    places = [sites.latitude, sites.longitude, sites.swapped, strays(sites.latitude, sites.longitude)]
    columns = [sites.collections, exposure * work.measure.times, total, total / exposure]
    columns += [sites.se, sites.low, high, _relative(cells), thin, *places]
    rows = zip(cells.names, *([None if x != x else x for x in column.tolist()] for column in columns), strict=True)
    return tuple(sorted((Site(*row) for row in rows), key=lambda site: (site.thin, -site.mean, site.name)))


def _relative(cells: Breakdown) -> np.ndarray:
    """A level for each site beside one for each period, so that a site is not flattered by its dates.

    NaN for a site that no chain of shared periods links with most of the others.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    assert cells.effort is not None
    count, busy = len(cells.names), np.bincount(cells.period, cells.total)[cells.period] > 0
    size = count + int(cells.period.max()) + 1
    links = coo_array((np.ones(busy.sum()), (cells.part[busy], count + cells.period[busy])), (size, size))
    component = connected_components(links, directed=False)[1][:count]
    linked = component == np.bincount(component).argmax()
    if linked.sum() < 2:
        return np.full(count, np.nan)
    levels = multiplied_levels(cells.period, cells.part, cells.total, cells.effort)
    levels = np.where(np.bincount(cells.part, cells.total) > 0, levels, 0)
    return np.where(linked, levels / levels[linked].mean(), np.nan)
