"""How often the 95% sampling intervals hold the true value, in simulated districts.

python benchmarks/interval_coverage.py
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from reportgen.arrays import Floats
from reportgen.config.series import SeriesConfig
from reportgen.series.build import build_series
from reportgen.series.intervals import catch_interval
from reportgen.series.pools.vector_index import vector_index
from reportgen.series.series import Series
from reportgen.table.source import frame_source

RECORDS, WEEKS = 40, 50
SPECIES = {"Culex one": (1.0, 1.0), "Culex two": (0.4, 2.0)}
"""Each one's catch and share infected, as multiples of the district's."""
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


def district(traps: int, mean: float, share: float, weeks: int = 1000) -> tuple[Series, Series]:
    """Catches and infection. A trap's luck is shared by its species, and each catch is tested in pools of 50."""
    rng = np.random.default_rng(0)
    dates = pd.date_range("2000-01-04", periods=weeks, freq="7D").strftime("%Y-%m-%d")
    rows = pd.MultiIndex.from_product([dates, [f"T{n}" for n in range(traps)], list(SPECIES)])
    catches = rows.to_frame(index=False, name=["date", "trap", "species"])
    luck = SPREADS["lognormal, SD 1"](rng, (weeks, traps)).ravel().repeat(len(SPECIES))
    caught, infected = np.array([SPECIES[name] for name in catches["species"]]).T
    catches["count"] = rng.poisson(mean * caught * luck)
    pools = catches.loc[catches.index.repeat(-(-catches["count"] // 50))]
    pools = pools.assign(count=np.minimum(pools["count"] - 50 * pools.groupby(level=0).cumcount(), 50))
    pools["result"] = (rng.binomial(pools["count"], share * infected[pools.index]) > 0).astype(int)
    abundance = _series(catches, per="collection")
    return abundance, _series(pools, pools={"size": "count", "positive": {"result": 1}})


def _series(frame: pd.DataFrame, **keys: object) -> Series:
    settings = SeriesConfig.model_validate({"every": "epiweek", "sampled": {}} | keys)
    return build_series(frame_source(frame, settings), settings).groups[0]


def pool_coverage(traps: int, mean: float, share: float, weeks: int = 1000) -> tuple[float, float]:
    """Of the infection rate, and of the vector index."""

    def held(series: Series, truth: float) -> float:
        assert series.low is not None and series.high is not None
        return float(np.mean(((series.low <= truth) & (truth <= series.high))[~np.isnan(series.high)]))

    abundance, infection = district(traps, mean, share, weeks)
    caught, infected = np.array(list(SPECIES.values())).T
    index = mean * share * caught @ infected
    return held(infection, 1000 * index / (mean * caught.sum())), held(vector_index(abundance, infection), index)


def main() -> None:
    print("Catch per effort, with 2, 3, 6, 10 and 40 traps")
    for name, spread in SPREADS.items():
        print(f"  {name:20}", *(f"{catch_coverage(spread, traps):.0%}" for traps in (2, 3, 6, 10, 40)))
    print("Infection rate and vector index, at 1, 5 and 20 per 1,000")
    for traps, mean in ((3, 10), (10, 20), (40, 50)):
        found = (pool_coverage(traps, mean, share) for share in (0.001, 0.005, 0.02))
        print(f"  {traps} traps that catch {mean}:", *(f"{rate:.0%}/{index:.0%}" for rate, index in found))


if __name__ == "__main__":
    main()
