"""What a `per` column adds up to, where a table repeats it on several rows."""

import numpy as np

from reportgen.arrays import Ints
from reportgen.series.amounts import Amounts
from reportgen.series.grid import Grid, gather
from reportgen.series.groups import Buckets
from reportgen.table.columns import combine
from reportgen.table.guess.shape import depends
from reportgen.table.guess.vocabulary import is_place
from reportgen.table.readings import Readings


def once_for_each_denominator(readings: Readings, kept: Ints) -> tuple[Ints, Ints]:
    """A row for each denominator, and those of them that stand for places where the filters left no row.

    Rows that differ only in what was counted, such as the disease, have one denominator between them. If the
    table lists no zeros, a place that has rows only for other diseases had none of this one.
    """
    keys, roles = readings.keys, readings.roles
    if not (roles.catch and roles.value and len(kept)) or readings.effort is None:
        return kept, kept[:0]
    own = kept[combine([keys.visit[kept]], len(kept))[1]]
    if readings.lists_zeros:
        return own, kept[:0]
    places = [keys.rows[name].codes for name in roles.by if name not in roles.catch]
    others = readings.visited & readings.sampled & (readings.effort > 0) & ~np.isin(keys.visit, keys.visit[own])
    others &= np.isin(keys.visit, keys.visit[readings.ledger.left_at("total", "whole", "no_value")], invert=True)
    for codes in places:
        others &= np.isin(codes, codes[kept])
    empty = np.flatnonzero(others)
    empty = empty[np.unique(keys.visit[empty], return_index=True)[1]]
    return np.r_[own, empty], empty


def _places(readings: Readings, kept: Ints) -> np.ndarray:
    """The config's sites, or else the column with the fewest labels that settles each year's population."""
    keys, roles = readings.keys, readings.roles
    year = keys.numbered(keys.times.astype("datetime64[Y]").view(np.int64) % 4096)[kept]
    people = keys.of(str(roles.effort))[0][kept]
    names = sorted(roles.labels, key=lambda name: (not is_place(name), len(keys.rows[name].texts)))
    for name in () if roles.site else names:
        codes = keys.of(name)[0][kept]
        if depends(people, [year, codes]) and (is_place(name) or not depends(people, [keys.moment[kept]])):
            return codes
    return keys.site[kept] if roles.site or depends(people, [year]) else people


def population_of_sites(readings: Readings, grid: Grid, kept: Ints, period: Ints) -> Amounts:
    """In a list of cases a place's population stands only beside its cases, but it is there in every period."""
    assert readings.effort is not None
    sites, examples = combine([_places(readings, kept)], len(kept))
    every, cases = np.arange(grid.size), Buckets(sites, len(examples))
    amounts = [np.zeros(0)]
    for site in range(len(examples)):
        stated = gather(period[cases[site]], readings.effort[kept[cases[site]]], grid.size, "mean")
        known = np.flatnonzero(~np.isnan(stated))
        amounts.append(np.interp(every, known, stated[known]))
    return Amounts(kept[examples].repeat(grid.size), np.tile(every, len(examples)), np.concatenate(amounts))
