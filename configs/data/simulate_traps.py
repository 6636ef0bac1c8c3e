"""Write simulated_traps.csv: made-up mosquito trapping in VecDyn's columns. No real catch is in it.

Traps are emptied weekly from May to October. Some visits are missed, some sets last two nights, and two sites
join in the third season. As in many real datasets, a species that was not caught has no row, and an empty trap
has one row with the species BLANK. There is no trend. The record stops in mid-season, three weeks into an
outbreak of one species at two sites.

    python configs/data/simulate_traps.py
"""

import csv
import math
import random
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

SEED = 1
YEARS = range(2020, 2026)
LAST_DAY = date(2025, 8, 30)
STORM_WEEK = date(2022, 9, 17)
OUTBREAK_FROM, OUTBREAK_FACTOR = date(2025, 8, 10), 8
OUTBREAK = {("Culex pipiens", "Mill Pond"), ("Culex pipiens", "Old Quarry")}
# The first season, and how rich the site is.
SITES = {
    "Mill Pond": (2020, 1.3),
    "Old Quarry": (2020, 1.0),
    "North Marsh": (2020, 1.2),
    "School Lane": (2020, 0.5),
    "Boat Ramp": (2022, 1.2),
    "Orchard": (2022, 0.8),
}
# The mean nightly catch at the peak, the peak's day of the year, and its width in days.
SPECIES = {
    "Aedes albopictus": (9, 225, 35),
    "Aedes vexans": (12, 175, 28),
    "Anopheles quadrimaculatus": (3, 205, 35),
    "Culex pipiens": (20, 210, 36),
}
COLUMNS = (
    "title", "sample_start_date", "sample_end_date", "sample_location", "sampling_method", "species", "sample_sex",
    "sample_stage", "sample_value", "sample_unit",
)  # fmt: skip


def visits(draw: random.Random) -> Iterator[tuple[date, str, int]]:
    """The day on which a trap was emptied, its site, and the nights that it ran."""
    for year in YEARS:
        may = date(year, 5, 1)
        first_saturday = may + timedelta(days=(5 - may.weekday()) % 7)
        for saturday in (first_saturday + timedelta(weeks=week) for week in range(26)):
            for place, (site, (since, _)) in enumerate(SITES.items()):
                missed = draw.random() < 0.1 and saturday < OUTBREAK_FROM
                nights = 2 if draw.random() < 0.15 else 1
                if year >= since and saturday != STORM_WEEK and saturday <= LAST_DAY and not missed:
                    yield saturday - timedelta(days=3 - place // 3), site, nights


def catch(draw: random.Random, mean: float, clumping: int = 4) -> int:
    """A negative binomial count, as a sum of geometric ones: only `random()` is stable across Python versions."""
    failure = mean / (mean + clumping)
    return sum(int(math.log(1 - draw.random()) / math.log(failure)) for _ in range(clumping))


def rows() -> Iterator[tuple[object, ...]]:
    draw = random.Random(SEED)
    weather = {(year, name): 0.85 + 0.3 * draw.random() for year in YEARS for name in SPECIES}
    for day, site, nights in visits(draw):
        counts = {}
        for name, (peak, peak_day, width) in SPECIES.items():
            season = math.exp(-(((day.timetuple().tm_yday - peak_day) / width) ** 2) / 2)
            outbreak = OUTBREAK_FACTOR if day >= OUTBREAK_FROM and (name, site) in OUTBREAK else 1
            counts[name] = catch(
                draw, peak * season * weather[day.year, name] * SITES[site][1] * nights * outbreak
            )
        visit = ("Simulated data", day - timedelta(days=nights), day, site, "light trap")
        for name, count in [pair for pair in counts.items() if pair[1]] or [("BLANK", 0)]:
            yield (*visit, name, "female", "adult", count, "individuals")


def write(path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([COLUMNS, *rows()])


if __name__ == "__main__":
    write(Path(__file__).with_name("simulated_traps.csv"))
