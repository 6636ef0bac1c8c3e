"""Publishers' own files, and small simulated ones beside them, against figures worked out by other means."""

import json

import numpy as np
import pandas as pd
import pytest

from tests.series.helpers import answers, build_file, latest, notices, only, statuses, values
from tests.support import SHARED

pytestmark = pytest.mark.realdata
EXPORTS = SHARED / "pools/weekly_exports/*.csv"


def real(name, **keys):
    (series,) = build_file(SHARED / name, **keys).groups
    return series


@pytest.mark.parametrize(
    ("name", "keys", "date", "value"),
    [
        ("owid_co2.csv", {}, "2021-01-01", 37_123_850_000),
        ("small/nested_totals.csv", {}, "2024-01-01", 994.6),
        ("small/country_total_row.csv", {}, "2023-02-20", 83),
        ("nyt_us-states.csv", {"value": "cases", "every": "week"}, "2020-05-11", 156_872),
        ("nyt_us-states.csv", {"value": "cases"}, "2020-05-21", 25_823),
        ("small/cumulative_two_sites.csv", {"every": "week"}, "2021-05-17", 271),
        ("small/kwh.csv", {"every": "day"}, "2024-02-29", 12),
        ("usgs_rdb.txt", {"every": "month"}, "2020-02-01", 1250),
        ("ga4_hourly.csv", {"value": "Sessions"}, "2024-05-03T23:00", 256),
        ("opendengue_four_countries.csv", {"where": {"adm_0_name": "Brazil"}}, "2022-12-25", 2926),
        ("ons_cpih.csv", {}, "2022-01-01", 114.6),
        ("small/four_weekly.csv", {}, "2023-12-03", 1020),
        ("small/wednesday_weeks.csv", {}, "2024-04-17", 29),
        ("small/hour24.csv", {"every": "day"}, "2024-04-09", 24),
        ("worldbank_gdp.csv", {}, "2023-01-01", 1.05435e14),
    ],
)
def test_the_latest_period_is_right_at_once(name, keys, date, value):
    assert latest(real(f"files/{name}", **keys)) == (date, pytest.approx(value))


def test_rows_keep_their_own_spans():
    brazil = real("files/opendengue_four_countries.csv", where={"adm_0_name": "Brazil"})
    assert statuses(brazil).count("observed") == 466
    np.testing.assert_allclose(real("files/small/mixed_resolution.csv").usable, 1200, rtol=0.06)
    months = real("files/small/weeks_to_months.csv", every="month")
    each_week = 7 * months.usable / pd.DatetimeIndex(months.starts).days_in_month
    np.testing.assert_allclose(each_week.dropna(), 1000, rtol=0.03)
    assert len(real("files/destatis_cpi.csv", value="Consumer price index")) == 366


def test_the_corrections_of_running_totals_are_kept():
    frame = pd.read_csv(SHARED / "files/nyt_us-states.csv")
    series = real("files/nyt_us-states.csv", value="cases")
    assert notices(series)["corrections"].count == (frame.groupby("state").cases.diff() < 0).sum()
    assert series.value.sum() == frame.groupby("state").cases.last().sum()


def first_answer(name, **keys):
    return real(name, **answers(build_file, SHARED / name, **keys)[0])


def test_placeholders_are_asked_about():
    flu = first_answer("files/ilinet_national.csv", value="% WEIGHTED ILI")
    assert (flu.calendar.every, statuses(flu).count("not sampled"), np.nanmin(flu.value) > 0) == (
        "epiweek",
        95,
        True,
    )
    assert values(first_answer("files/gtrends_lt1.csv")).count(0.5) == 40
    assert first_answer("files/dexcom_clarity.csv", value="Glucose Value (mg/dL)").rows.sum() == 3922


def test_pools_have_their_own_sizes():
    keys = {"value": "test_code", "per": {"column": "total"}, "where": {"zone": ["NW", "NE", "SE", "SW"]}}
    assert latest(real("pools/pools.csv", **keys, every="epiweek")) == ("2025-08-10", pytest.approx(20 / 1479))


def test_vectorsurv_counts_every_co2_trap():
    where = {"species_display_name": "Cx tarsalis", "sex_type": "female", "trap_acronym": "CO2"}
    series = real(
        "pools/vectorsurv_collections.csv",
        value="num_count",
        per={"column": "trap_nights"},
        where=where,
        every="month",
    )
    by_month = dict(zip(series.dates(series.positions), series.value, strict=True))
    assert [by_month["2021-06-01"], by_month["2021-09-01"]] == pytest.approx([3915 / 22, 2.9])


def test_weekly_exports_are_one_survey():
    keys = {"by": "mosquito_species", "where": {"contract": "Fort Collins", "trap_type": "CDC Light Trap"}}
    groups = {
        series.about.group[0][1]: series
        for series in build_file(EXPORTS, **answers(build_file, EXPORTS, **keys)[0]).groups
    }
    assert not [name for name in groups if name.startswith(("Trap", "No "))]
    rare, pipiens = groups["Coquillettidia perturbans"], groups["Culex pipiens"]
    assert (len(rare), values(rare)[-1], None in values(rare)) == (15, 0, False)
    week = pipiens.dates(pipiens.positions).index("2025-07-20")
    assert (pipiens.total[week], pipiens.effort[week]) == (331, 41)


def test_a_programmes_traps_give_the_catch_per_collection():
    week = pd.read_csv(SHARED / "pools/traps.csv").query("trap_date >= '2025-08-10' and total >= 0")
    series = first_answer("pools/traps.csv")
    assert latest(series)[1] == pytest.approx(
        week.total.sum() / week.groupby(["trap_date", "trap_id", "method"]).ngroups
    )


def test_aphids_per_shoot_are_not_divided_again():
    page = json.loads((SHARED / "vecdyn/recorded/rows-364-page1-2026-01.json").read_text())
    series = only(pd.DataFrame(page["results"]).assign(**page["consistent_data"]))
    assert (latest(series)[1], series.measure.per, series.measure.kind) == (240.7725262, "", "level")
