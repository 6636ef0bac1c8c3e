"""Publishers' own files."""

import pandas as pd
import pytest

from tests.readers.reading import dates_of, opened
from tests.series.helpers import build_file, values
from tests.support import SHARED

pytestmark = pytest.mark.realdata
FILES = SHARED / "files"


@pytest.mark.parametrize(
    ("name", "keys", "every", "count", "first", "last"),
    [
        ("worldbank_gdp.csv", {"where": {"Country Name": "World"}}, "year", 64, "1960-01-01", 1.05435e14),
        ("eurostat_weekly_deaths.tsv", {"where": {"sex": "T", "geo": "NL"}}, "week", 1091, "2000-01-03", 3373),
        ("gistemp.csv", {}, "month", 1705, "1880-01-01", 0.93),
        ("gistemp.csv", {"date": "Year", "value": "J-D"}, "year", 142, "1880-01-01", 0.85),
        ("noaa_co2_mm_mlo.txt", {"value": "monthly average"}, "month", 763, "1958-03-01", 413.30),
        ("small/rdb.txt", {"value": "51588_00060_00003"}, "day", 400, "2022-01-01", 503),
        ("destatis_cpi.csv", {"value": "Consumer price index"}, "month", 366, "1991-01-01", 109.1),
        ("usgs.parquet", {"value": "USGS:01589330:00060:00003"}, "day", 31, "2018-06-01", 1.55),
        ("ga4_hourly.csv", {"value": "Sessions", "aggregate": "sum"}, "hour", 672, "2024-04-06T00:00", 256),
        (
            "small/hour24.csv",
            {"value": "rain_mm", "aggregate": "sum", "every": "day"},
            "day",
            40,
            "2024-03-01",
            24,
        ),
        ("small/yyyymmddhh.csv", {"value": "Sessions"}, "hour", 504, "2024-04-01T00:00", 32),
        ("silso_sunspots.csv", {"value": "column 4"}, "month", 3242, "1749-01-01", 0.8),
        ("small/headerless.csv", {"value": "column 3"}, "month", 290, "2000-01-01", 67),
        ("small/german_months.csv", {"value": "Index"}, "month", 48, "2020-01-01", 114.1),
    ],
)
def test_a_file_as_issued_gives_its_series(name, keys, every, count, first, last):
    series = build_file(FILES / name, **{"value": "value", "aggregate": "mean"} | keys).groups[0]
    numbers = [number for number in values(series) if number is not None]
    assert (series.calendar.every, len(numbers), series.date(0)) == (every, count, first)
    assert numbers[-1] == pytest.approx(last, rel=1e-5)


@pytest.mark.parametrize(
    ("name", "options"),
    [("usgs_rdb.txt", {"sep": "\t", "comment": "#"}), ("opendengue_searo.zip", {})],
)
def test_names_and_cells_are_those_that_pandas_reads(name, options):
    expected = pd.read_csv(FILES / name, dtype=str, keep_default_na=False, **options)[int(bool(options)) :]
    rows = opened(FILES / name).read(list(expected))
    assert {name: [rows[name].at(row) for row in range(len(rows))] for name in expected} == expected.to_dict(
        "list"
    )


def test_ons_years_quarters_and_months_are_told_apart():
    dates = dates_of(opened(FILES / "ons_cpih.csv"))
    months = (dates.ends.astype("datetime64[M]") - dates.times.astype("datetime64[M]")).astype(int).tolist()
    assert (months, dates.grain) == ([12] * 34 + [3] * 136 + [1] * 409, "month")


def test_ilinet_has_mmwr_weeks():
    assert dates_of(opened(FILES / "ilinet_national.csv")).format == "mmwr-week"


def test_weekly_exports_differ_in_the_length_of_their_years():
    files = sorted((SHARED / "pools/weekly_exports").glob("*.csv"))
    written = pd.concat(pd.read_csv(path).date_trap_set for path in files)
    times = dates_of(opened(files[0].with_name("*.csv"))).times
    assert sorted(times.tolist()) == sorted(pd.to_datetime(written, format="mixed"))
