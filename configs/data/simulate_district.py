"""Write district_traps.csv and district_pools.csv: a made-up West Nile programme. No real catch is in them.

Four zones have four light traps each, emptied weekly from June to September. Each catch is tested in pools of
up to 50. The record stops in mid-season, in a year when the virus is early and strong in two zones.

    python configs/data/simulate_district.py
"""

import csv
from datetime import date, timedelta
from pathlib import Path

import numpy as np

YEARS, LAST_DAY, WEEKS, LARGEST_POOL = range(2020, 2026), date(2025, 8, 7), 15, 50
# The middle of each zone, and how rich it is.
ZONES = {
    "North": (45.06, -100.02, 1.2),
    "East": (45.01, -99.94, 0.8),
    "South": (44.96, -100.0, 1),
    "West": (45.0, -100.09, 0.6),
}
# The catch at the peak, and the share that is infected at the virus's.
SPECIES = {"tarsalis": (42, 0.005), "pipiens": (14, 0.003)}
OUTBREAK = {"North": 6, "South": 4}
random = np.random.default_rng(3)


def bell(week, peak, width):
    return np.exp(-(((week - peak) / width) ** 2) / 2)


def season(year, traps):
    """Each catch, with the chance that one of its mosquitoes is infected."""
    first = date(year, 6, 4) + timedelta(days=(3 - date(year, 6, 4).weekday()) % 7)
    mosquitoes, virus = random.lognormal(0, 0.2), random.lognormal(0, 0.3)
    for week in range(WEEKS):
        if (day := first + timedelta(weeks=week)) > LAST_DAY:
            return
        for trap, (zone, *place, richness) in traps.items():
            for species, (peak, infected) in SPECIES.items():
                mean = peak * richness * mosquitoes * (0.08 + bell(week, 7.5, 3))
                risk = (
                    infected
                    * virus
                    * bell(week, 10, 2.5)
                    * (OUTBREAK.get(zone, 1) if year == LAST_DAY.year else 1)
                )
                yield (day, zone, trap, species), place, random.negative_binomial(6, 6 / (6 + mean)), risk


def main():
    traps = {
        f"{zone[0]}{number}": (zone, *random.normal(middle, 0.016).round(3), richness * random.lognormal(0, 0.3))
        for zone, (*middle, richness) in ZONES.items()
        for number in range(1, 5)
    }
    shared = ["date", "zone", "trap", "species"]
    catches, pools = [[*shared, "lat", "lon", "females"]], [[*shared, "size", "result"]]
    for row, place, count, risk in (catch for year in YEARS for catch in season(year, traps)):
        catches.append([*row, *place, count])
        for size in (min(count - start, LARGEST_POOL) for start in range(0, count, LARGEST_POOL)):
            pools.append([*row, size, "pos" if random.binomial(size, risk) else "neg"])
    for name, rows in {"traps": catches, "pools": pools}.items():
        with Path(__file__).with_name(f"district_{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main()
