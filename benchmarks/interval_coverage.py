"""How often the 95% sampling intervals hold the true value, in simulated districts.

python benchmarks/interval_coverage.py
"""

from collections.abc import Callable

import numpy as np

from reportgen.arrays import Floats
from reportgen.series.intervals import catch_interval

RECORDS, WEEKS = 40, 50
Spread = Callable[[np.random.Generator, tuple[int, int]], Floats]
SPREADS: dict[str, Spread] = {
    "Poisson": lambda rng, shape: np.ones(shape),
    "gamma, shape 2": lambda rng, shape: rng.gamma(2, 1 / 2, shape),
    "gamma, shape 0.5": lambda rng, shape: rng.gamma(0.5, 2, shape),
    "lognormal, SD 1": lambda rng, shape: rng.lognormal(-0.5, 1, shape),
    "lognormal, SD 1.5": lambda rng, shape: rng.lognormal(-1.125, 1.5, shape),
}
"""Each gives a collection's expected catch, as a multiple of the week's mean."""


def catch_coverage(spread: Spread, traps: int, weeks: int = WEEKS, records: int = RECORDS) -> float:
    """Weekly means run from 0.3 to 100 a trap-night, and traps stand for one to three nights."""
    rng, held = np.random.default_rng(0), []
    for _ in range(records):
        mean, nights = np.exp(rng.uniform(np.log(0.3), np.log(100), weeks)), rng.integers(1, 4, (weeks, traps))
        catch = rng.poisson(mean[:, None] * nights * spread(rng, (weeks, traps))).astype(float)
        low, high = catch_interval(np.arange(weeks).repeat(traps), catch.ravel(), nights.ravel() * 1.0, weeks)
        held += ((low <= mean) & (mean <= high))[~np.isnan(low)].tolist()
    return float(np.mean(held))
