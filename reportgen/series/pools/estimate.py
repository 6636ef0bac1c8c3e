"""The share of insects that are infected, from pools of unequal size, for many sets of pools at once.

The estimates and limits are those of CDC's PooledInfRate. They are solved for the hazard h = -log(1 - p), in which
a pool of m insects is negative with the chance exp(-m h).
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Bools, Floats, Ints, take
from reportgen.series.intervals import TAIL, Z

FEW = 0.1
"""As a share of the number tested in the period of a typical insect."""
JUST_AFTER = 2
SURE = 30.0
"""The value of m h at which a pool is all but sure to be positive."""


@dataclass(frozen=True)
class Prevalence:
    """From 0 to 1 for each set of pools, and NaN for an empty one."""

    value: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class _Sizes:
    """An entry for each size of pool in each set."""

    cell: Ints
    size: Floats
    pools: Floats
    positive: Floats
    cells: int

    def sum(self, terms: Floats) -> Floats:
        return np.bincount(self.cell, terms, self.cells).astype(float)

    @property
    def smallest(self) -> Floats:
        sizes = np.full(self.cells, np.inf)
        np.minimum.at(sizes, self.cell, self.size)
        return sizes

    def of(self, cells: Bools) -> "_Sizes":
        own = cells[self.cell]
        cell = (np.cumsum(cells) - 1)[self.cell[own]]
        return _Sizes(cell, self.size[own], self.pools[own], self.positive[own], int(cells.sum()))


def prevalence(cell: Ints, size: Floats, positive: Bools, cells: int, estimator: str) -> Prevalence:
    """Each pool has its set, its size and its result.

    Where every pool is positive there is no estimate. The value is then a lower bound: the estimate had the
    smallest pool been negative, so that a worse week never looks better, and at least one insect a pool.
    """
    tally = _tally(cell, size, positive, cells)
    pools, found, insects = map(tally.sum, (tally.pools, tally.positive, tally.pools * tally.size))
    value = found / np.where(pools > 0, insects, np.nan)
    low, high = value * 0, Z**2 / (insects + Z**2) + value * 0
    full = (found == pools) & (pools > 0)
    spared = full[tally.cell] & (tally.size == tally.smallest[tally.cell])
    mixed = (found > 0) & (pools > 1)
    softened = _Sizes(tally.cell, tally.size, tally.pools, tally.positive - spared, cells)
    estimate, low[mixed], high[mixed] = _roots(softened.of(mixed), firth=estimator == "firth")
    low[full], high[full] = _least_if_all_positive(tally.of(full)), 1
    if estimator != "mir":
        least = np.maximum(value, low)[full]
        value[mixed] = estimate
        value[full] = np.maximum(value[full], least)
    # A minimum rate can lie below the limits, and so can an estimate from a few pools of very unequal size.
    return Prevalence(value, np.minimum(low, value), np.maximum(high, value))


def imprecise(value: Floats, high: Floats, insects: Ints) -> Bools:
    """The periods in which few insects give a value beyond any that many gave, or a 0 just after many gave more.

    One positive pool of three insects is 333 per 1,000, which would outweigh whole seasons in any fit.
    """
    known = np.where(np.isnan(value), 0, insects)
    if not known.any():
        return known > 0
    few = known < FEW * np.quantile(known, 0.5, weights=known, method="inverted_cdf")
    ceiling, positions = value[~few].max(), np.arange(len(value))
    last_good = np.maximum.accumulate(np.where(few, -1, positions))
    circulating = (take(value, last_good) > 0) & (positions - last_good <= JUST_AFTER)
    return few & ((value > ceiling) | ((value == 0) & (high > ceiling) & circulating))


def _tally(cell: Ints, size: Floats, positive: Bools, cells: int) -> _Sizes:
    """In order of set and size, so that the order of the rows changes no digit."""
    order = np.lexsort((size, cell))
    cell, size = cell[order], size[order]
    new = (np.diff(cell, prepend=-1) != 0) | (np.diff(size, prepend=0) != 0)
    entry = np.cumsum(new) - 1
    pools, found = (np.bincount(entry, some).astype(float) for some in (None, positive[order]))
    return _Sizes(cell[new], size[new], pools, found, cells)


def _roots(tally: _Sizes, firth: bool) -> Floats:
    """The estimate and the skew-corrected score limits, for sets with both positive and negative pools."""
    size, pools = tally.size, tally.pools

    def equations(hazard: Floats) -> Floats:
        some = -np.expm1(-size * hazard[:, tally.cell])
        none = np.exp(-size * hazard[:, tally.cell])
        score = np.array([tally.sum(size * (tally.positive / one - pools)) for one in some])
        terms = pools * size**2 * none / some
        information = np.array([tally.sum(one) for one in terms])
        third = np.array([tally.sum(one) for one in (terms * size * (none - some) / some)[1:]])
        limits = (score[1:] - third / information[1:] * (Z**2 - 1) / 6) / np.sqrt(information[1:])
        bias = tally.sum(terms[0] * (size - 1)) / information[0] / 2 if firth else 0
        return np.vstack([score[0] - bias, limits - [[Z], [-Z]]])

    return _solve(equations, tally, 3)


def _least_if_all_positive(tally: _Sizes) -> Floats:
    """The exact lower limit: the share at which all these pools would be positive one time in forty."""

    def equation(hazard: Floats) -> Floats:
        chances = np.log(-np.expm1(-tally.size * hazard[0, tally.cell]))
        return tally.sum(tally.pools * chances)[None] - np.log(TAIL)

    return _solve(equation, tally, 1)[0]


def _solve(equations: Callable[[Floats], Floats], tally: _Sizes, count: int) -> Floats:
    """The shares at which `count` equations in the hazard are zero, with a column for each set."""
    if not tally.cells:
        return np.zeros((count, 0))
    from scipy.optimize.elementwise import find_root

    least, most = 1e-3 / tally.sum(tally.pools * tally.size), SURE / tally.smallest
    bracket = [np.tile(np.log(end), count) for end in (least, most)]
    logs = bracket[0].copy()

    # SciPy passes only the roots that are still open.
    def at(guess: Floats, which: Ints) -> Floats:
        logs[which] = guess
        return np.arcsinh(equations(np.exp(logs).reshape(count, -1)).ravel()[which])

    found = find_root(at, bracket, args=(np.arange(len(logs)),), tolerances={"xatol": 1e-13})
    return -np.expm1(-np.exp(found.x)).reshape(count, -1)
