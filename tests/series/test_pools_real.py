"""Fort Collins' traps and pools, against CDC's PooledInfRate and the programme's own table."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from reportgen.series.pools.vector_index import vector_index
from tests.series.helpers import build_file
from tests.support import SHARED

pytestmark = pytest.mark.realdata
FOLDER = SHARED / "pools"
COMMON = {"date": "trap_date", "every": "epiweek", "by": ["zone"], "site": "trap_id", "species": "spp"}
POOLS = {"size": "total", "positive": {"test_code": 1}}
TRAPS = {"value": "total", "per": "collection", "where": {"method": "L"}}
WEEK_33, WEEK_29 = "2025-08-10", "2025-07-13"


def by_zone(name, **keys):
    return {series.about.group[0][1]: series for series in build_file(FOLDER / name, **COMMON | keys).groups}


@cache
def infection(estimator):
    keys = {"pools": POOLS | {"estimator": estimator}}
    city = keys | {"by": [], "where": {"zone": ["NW", "NE", "SE", "SW"]}}
    return by_zone("pools.csv", **keys) | {"FC": build_file(FOLDER / "pools.csv", **COMMON | city).groups[0]}


def position(series, date):
    return series.dates(series.positions).index(date)


@pytest.mark.parametrize("estimator", ["firth", "mle", "mir"])
def test_every_rate_and_limit_of_2025_is_cdcs(estimator):
    expected = pd.read_csv(FOLDER / "rates_2025.csv")
    assert len(expected) > 200
    for row in expected.itertuples():
        series = infection(estimator)[row.zone]
        at = position(series, WEEK_29) + row.week - 29
        if row.spp == "All":
            found = series.value[at], series.low[at], series.high[at]
            counts = series.pools.tested[at], series.pools.positive[at], series.pools.insects[at]
            assert counts == (row.pools, row.positive, row.tested)
        else:
            (parts,) = series.breakdowns
            (entry,) = np.flatnonzero((parts.period == at) & (parts.part == parts.names.index(row.spp)))
            found = parts.total[entry] / parts.effort[entry], parts.low[entry], parts.high[entry]
        assert found == pytest.approx((getattr(row, estimator), row.lower, row.upper), abs=1e-6), row


def test_the_programmes_table_of_traps_abundance_and_vector_index():
    catches = by_zone("traps.csv", **TRAPS, exclude={"trap_status": ["malfunction", "missing"]})
    for zone, expected in {
        "NW": (9, 21.44, 0.4218, 0.6321),
        "NE": (10, 15.30, 0, 0.7244),
        "SE": (15, 26.60, 0.4454, 0.9407),
        "SW": (9, 29.78, 0.6146, 0.3247),
        "LV": (6, 42.50, 0, 1.0325),
        "BE": (10, 65.20, 0.6098, 0.9875),
    }.items():
        abundance, index = catches[zone], vector_index(catches[zone], infection("firth")[zone])
        at, weeks = position(abundance, WEEK_33), [position(index, week) for week in (WEEK_33, WEEK_29)]
        assert (abundance.effort[at], abundance.value[at].round(2), *index.value[weeks].round(4)) == expected
        assert (index.low[weeks] <= index.value[weeks]).all() and (index.value[weeks] < index.high[weeks]).all()


def test_the_contractors_weekly_files_give_the_same_abundance():
    chosen = {"mosquito_species": ["Culex pipiens", "Culex tarsalis"], "trap_type": "CDC Light Trap"}
    failed = {"mosquito_species": ["Trap Malfunction", "Trap Stolen", "Trap Vandalized"]}
    built = build_file(FOLDER / "weekly_exports/*.csv", by="zone", where=chosen, exclude=failed)
    zones = {series.about.group[0][1]: series for series in built.groups}
    found = {zone: zones[zone].value[position(zones[zone], WEEK_33)].round(2) for zone in ("NW", "NE", "SE", "SW")}
    # In SW one trap has 5 here, and 21 in traps.csv.
    assert found == {"NW": 21.44, "NE": 15.3, "SE": 26.6, "SW": 28}
