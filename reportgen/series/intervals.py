"""The 95% sampling interval of a catch per effort, which allows for the spread between collections.

A bin's catch is taken as negative binomial. Given its total, its collections then share it out as a
Dirichlet-multinomial, whose correlation Pearson's statistic estimates without bias.
"""

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.series.grid import gather

TAIL = 0.025
Z = 1.959963984540054
"""The normal quantile that leaves `TAIL` above it."""
MOST_ESTIMATED = 0.2
BORROWED = 20
"""The degrees of freedom for which the whole record's spread counts beside a bin's own."""
LEAST_CLUMPING, MOST_CLUMPING = 1e-6, 10.0
"""The variance of a collection's expected catch, over its square."""


def are_counts(catch: Floats) -> bool:
    """A few large catches may have been estimated from a part, and so have a fraction."""
    return bool(len(catch) and catch.min() >= 0 and np.mean(catch % 1 > 0) <= MOST_ESTIMATED)


def catch_interval(bins: Ints, catch: Floats, effort: Floats, size: int) -> tuple[Floats, Floats]:
    """The limits of each bin's catch per effort, from an entry for each collection.

    NaN for a bin of fewer than two collections, and for all if no bin shows how a catch is spread.
    """
    from scipy.special import betaincinv, ndtr, stdtrit

    count = np.bincount(bins, minlength=size)
    total, exposure = (np.nan_to_num(gather(bins, some, size, "sum")) for some in (catch, effort))
    low, high = np.full((2, size), np.nan)
    several, telling = count > 1, (count > 1) & (total >= 2)
    if not telling.any():
        return low, high
    expected = total[bins] * effort / exposure[bins]
    pearson = gather(bins, (catch - expected) ** 2 / np.where(expected > 0, expected, 1), size, "sum")
    squares = gather(bins, effort**2, size, "sum")
    count, total, exposure = count[several], total[several], exposure[several]
    correlation, freedom = _correlation(count, total, pearson[several])
    # Collections of unequal effort are worth fewer of equal effort.
    tail, shape = ndtr(stdtrit(freedom, TAIL)), (1 / correlation - 1) * exposure**2 / (count * squares[several])
    # Half a count on each side makes the limits right on average, where whole ones would be too wide.
    shares = betaincinv(total + 0.5, shape, tail) * (total > 0), betaincinv(shape, total + 0.5, tail)
    low[several] = np.minimum(shape * shares[0] / (1 - shares[0]), total) / exposure
    high[several] = shape * (1 - shares[1]) / shares[1] / exposure
    return low, high


def _correlation(count: Ints, total: Floats, pearson: Floats) -> tuple[Floats, Floats]:
    """Each bin's own estimate drawn towards the record's, and the degrees of freedom of the two together."""
    weight = (count - 1) * np.maximum(total - 1, 0) / (total + count)
    own = (pearson / (count - 1) - 1) / np.where(total > 1, total - 1, np.inf)
    clumping = 1.0
    for _ in range(20):
        fitted = np.sum(weight * clumping / (count + clumping))
        clumping = float(np.clip(clumping * np.sum(weight * own) / fitted, LEAST_CLUMPING, MOST_CLUMPING))
    others = np.maximum(weight.sum() - weight, 0)
    borrowed = BORROWED * others / (BORROWED + others)
    blend = (weight * own + borrowed * clumping / (count + clumping)) / (weight + borrowed)
    ends = (end / (count + end) for end in (LEAST_CLUMPING, MOST_CLUMPING))
    return np.clip(blend, *ends), np.maximum(weight + borrowed, 2)
