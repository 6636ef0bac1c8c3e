"""What a `per` column adds up to, where a table repeats it on several rows."""

import numpy as np

from reportgen.arrays import Ints
from reportgen.series.breakdowns import Amounts
from reportgen.series.grid import Grid, gather
from reportgen.series.groups import Buckets
from reportgen.table.columns import combine
from reportgen.table.guess.vocabulary import ILLNESS, mentions
from reportgen.table.readings import Readings


def once_for_each_denominator(readings: Readings, kept: Ints) -> Ints:
    """Rows that differ only in the disease counted have one denominator between them."""
    roles, keys = readings.roles, readings.keys
    kinds = [name for name in roles.labels if mentions(name, ILLNESS) or name in roles.species]
    if not (kinds and roles.effort):
        return kept
    others = keys.of(roles.effort, *(name for name in roles.labels if name not in kinds))
    return kept[combine([codes[kept] for codes in (keys.visit, *others)], len(kept))[1]]


def population_of_sites(readings: Readings, grid: Grid, kept: Ints, period: Ints) -> Amounts:
    """In a list of cases a place's population stands only beside its cases, but it is there in every period."""
    assert readings.effort is not None
    sites, examples = combine([readings.keys.site[kept]], len(kept))
    every, cases = np.arange(grid.size), Buckets(sites, len(examples))
    amounts = [np.zeros(0)]
    for site in range(len(examples)):
        stated = gather(period[cases[site]], readings.effort[kept[cases[site]]], grid.size, "mean")
        known = np.flatnonzero(~np.isnan(stated))
        amounts.append(np.interp(every, known, stated[known]))
    return Amounts(kept[examples].repeat(grid.size), np.tile(every, len(examples)), np.concatenate(amounts))
