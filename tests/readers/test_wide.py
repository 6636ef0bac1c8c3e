"""Tables with dates for headers. The layouts are publishers'; the numbers are made up."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from reportgen import analyze
from reportgen.sources import limits
from tests.readers.reading import MONTHS, dates_of, lines, monthly, opened, readings, saved
from tests.series.helpers import build_file, build_frame, days, refusal, values

YEARS = [(year, *range(12 * (year - 2018), 12 * (year - 2017))) for year in (2018, 2019, 2020)]


def test_years_as_headers_under_export_details(tmp_path):
    top = ["Data Source,Indicators,,,,,", "", "Last Updated Date,2024-06-28,,,,,", ""]
    rows = ["Country,Code,2019,2020,2021,2022,", "Aruba,ABW,,,1,2,", '"Yemen, Rep.",YEM,5,6,7,..,']
    source = opened(saved(tmp_path, lines(*top, *rows)))
    assert (source.names, source.reshaped) == (("Country", "Code", "date", "value"), True)
    assert readings(source, "value", Code="YEM") == [("2019-01-01", 5), ("2020-01-01", 6), ("2021-01-01", 7)]
    assert source.captions == ("Data Source: Indicators", "Last Updated Date: 2024-06-28")


def test_packed_labels_flags_and_weeks_newest_first(tmp_path):
    header = ("sex,geo\\time", "2020W99 ", *(f"2020W{week:02} " for week in range(8, 0, -1)))
    rows = [("F,AD", *[": "] * 9), ("T,NL", "9 p", ": c", "7 p", "6 ep", "5 b", "4 ", "3 ", "2 ", "1 ")]
    path = saved(tmp_path, lines(header, *rows, ("T,BE", *["5 "] * 9), separator="\t"))
    series = build_file(path, value="value", aggregate="sum", where={"sex": "T", "geo": "NL"}).groups[0]
    assert (series.date(0), values(series)) == ("2019-12-30", [1, 2, 3, 4, 5, 6, 7])


def test_years_by_months_leave_out_their_summaries(tmp_path):
    rows = [(*row, 0.5, "***") for row in YEARS] + [(2021, 36, *["***"] * 13), ("Mean 2018-20", *[1] * 14)]
    path = saved(tmp_path, lines("Global Means", ("Year", *MONTHS, "J-D", "DJF"), *rows))
    assert (opened(path).names, readings(opened(path), "value")) == (
        ("date", "value"),
        monthly("2018-01", range(37)),
    )


def test_the_year_may_follow_its_months(tmp_path):
    source = opened(saved(tmp_path, lines(*(row[::-1] for row in [("Year", *MONTHS), *YEARS]))))
    assert readings(source, "value") == monthly("2018-01", range(36))


def test_a_config_that_names_a_column_as_issued_keeps_the_table_so(tmp_path):
    path = saved(tmp_path, lines(("Year", *MONTHS, "J-D"), *((*row, row[0] - 2000) for row in YEARS)))
    assert values(build_file(path, date="Year", value="J-D", aggregate="mean").groups[0]) == [18, 19, 20]
    assert values(build_file(path, value="Feb", aggregate="mean").groups[0]) == [1, 13, 25]
    assert len(build_file(path, date="date", value="value", aggregate="mean").groups[0]) == 36


@pytest.mark.parametrize(
    "headers",
    [
        "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
        "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc.",
        "DJF JFM FMA MAM AMJ MJJ JJA JAS ASO SON OND NDJ",
        " ".join(f"M{month:02}" for month in range(1, 13)),
        " ".join(map(str, range(1, 13))),
    ],
)
def test_months_may_be_spelt_in_many_ways(tmp_path, headers):
    source = opened(saved(tmp_path, lines("Updated,2024-01-05", ("Ano", *headers.split()), *YEARS)))
    assert readings(source, "value") == monthly("2018-01", range(36))


@pytest.mark.parametrize(
    ("header", "step"),
    [
        ("%-m/%-d/%y", "20D"),
        ("X%-m.%-d.%y", "20D"),
        ("%F", "D"),
        ("%Y%m%d", "D"),
        ("%b-%y", "MS"),
        ("%B %Y", "MS"),
        ("Population %YM%m", "MS"),
        ("Y%Y", "YS"),
        ("%Y [YR%Y]", "YS"),
        ("POPESTIMATE%Y", "YS"),
    ],
)
def test_dates_as_headers_may_be_spelt_in_many_ways(tmp_path, header, step):
    names = days("2019-01-01", 6, step, header)
    source = opened(
        saved(tmp_path, lines(("Place", "Lat", *names, "Total"), ("A", 1.5, *range(7)), ("B", 2, *[9] * 7)))
    )
    assert source.names == ("Place", "Lat", "date", "value")
    assert readings(source, "value", Place="A") == list(zip(days("2019-01-01", 6, step), range(6), strict=True))


def test_each_measure_keeps_its_column_and_flags_go(tmp_path):
    header = [f"{word}_{year}" for year in (2018, 2019, 2020) for word in ("cases", "deaths", "flag")]
    source = opened(saved(tmp_path, lines(("place", *header), "A,10,1,x,20,2,,30,3,p", "B,1,1,,1,1,,1,1,")))
    assert source.names == ("place", "date", "cases", "deaths")
    assert [number for _, number in readings(source, "deaths", place="A")] == [1, 2, 3]


@pytest.mark.parametrize("years", [",2019,,,,2020,", ",2019,2019,2019,2019,2020,2020"])
def test_years_over_quarters_in_two_rows(tmp_path, years):
    source = opened(
        saved(tmp_path, lines("GDP", years, "Line,Q1,Q2,Q3,Q4,Q1,Q2", "Goods,0,1,2,3,4,5", "Rent,1,1,1,1,1,1"))
    )
    assert readings(source, "value", Line="Goods") == list(zip(days("2019", 6, "QS"), range(6), strict=True))


def test_months_down_and_years_across(tmp_path):
    rows = [(name, *(row[at + 1] for row in YEARS)) for at, name in enumerate(MONTHS)]
    source = opened(saved(tmp_path, lines("Month,2018,2019,2020", *rows, "Total,66,210,354")))
    assert readings(source, "value") == monthly("2018-01", range(36))


def test_quarters_weeks_days_and_hours_as_headers(tmp_path):
    def read(*rows):
        return readings(opened(saved(tmp_path, lines(*rows))), "value")

    assert read("Year,Q1,Q2,Q3,Q4,Annual", "2019,1,2,3,4,10", "2020,5,6,,,")[-1] == ("2020-04-01", 6)
    assert read("Week,2018,2019", *((week, week, 100 + week) for week in range(1, 53)))[52] == ("2019-01-03", 101)
    months = [
        (2021, month, *(day if (month, day) < (2, 29) else -999 for day in range(1, 32))) for month in (1, 2)
    ]
    assert read(("Year", "Month", *range(1, 32)), *months)[-2:] == [("2021-02-27", 27), ("2021-02-28", 28)]
    hours = read(
        ("Date", *(f"H{hour:02}" for hour in range(1, 25))), *((day, *range(24)) for day in days("2020", 3))
    )
    assert (hours[0], hours[-1]) == (("2020-01-01", 0), ("2020-01-03 23:00:00", 23))


def test_a_year_from_july_needs_both_of_its_calendar_years(tmp_path):
    header = ("Season", *MONTHS[6:], *MONTHS[:6])
    seasons = [(f"{year}/{year - 1999}", *numbers) for year, *numbers in YEARS]
    assert readings(opened(saved(tmp_path, lines(header, *seasons))), "value") == monthly("2018-07", range(36))
    assert "do not begin in January" in refusal(build_file, saved(tmp_path, lines(header, *YEARS)))


def test_years_quarters_and_months_may_share_a_header(tmp_path):
    header = ("geo", "2019", "2020", "2020Q1", *(f"2020M{month:02}" for month in range(1, 13)))
    dates = dates_of(opened(saved(tmp_path, lines(header, ("NL", *range(15)), ("BE", *range(15))))))
    assert (dates.ends - dates.times).astype("timedelta64[D]").astype(int)[:5].tolist() == [365, 366, 91, 31, 29]


@pytest.mark.parametrize(
    "rows",
    [
        ["date,2001,2002,2003", *(f"{day},1,2,3" for day in days("2020", 9))],
        ["date,pop_2000,pop_2010,pop_2020", *(f"{day},1,2,3" for day in days("2020", 9))],
        ["date,a,b,c,d", *(f"{day},2000,2001,2002,2003" for day in days("2020", 9))],
        ["onset,admitted,left", *(f"{day},{day},{day}" for day in days("2020", 9))],
        [("date", *range(1, 13)), *((day, *range(12)) for day in days("2020", 9))],
        [(day, *range(12)) for day in days("2020", 9)],
        [
            ("date", *range(2001, 2015)),
            *((f"2020-01-{day:02}", *range(14)) for day in (1, 2, 5, 9, 10, 17, 18, 25, 30)),
        ],
        ["Year,Q1,Q2,Q3,Q4,Q5", *((year, *range(5)) for year in range(2000, 2009))],
        [(year, 1990 + year % 7) for year in range(2000, 2009)],
        [(2020, month, *range(11)) for month in range(1, 10)],
    ],
)
def test_a_table_whose_rows_have_dates_stays_as_it_is(tmp_path, rows):
    source = opened(saved(tmp_path, lines(*rows)))
    assert (source.reshaped, len(source.preview)) == (False, 9)


def test_a_groups_label_holds_for_its_members_but_a_blank_province_stays_blank(tmp_path):
    rows = ["sex,age,2018,2019,2020", "F,young,1,1,1", ",old,2,2,2", "M,young,3,3,3", ",old,4,4,4"]
    assert readings(opened(saved(tmp_path, lines(*rows))), "value", sex="M", age="old")[0] == ("2018-01-01", 4)
    rows = [
        "province,country,2018,2019,2020",
        "Hubei,China,1,1,1",
        ",Chad,2,2,2",
        "Bali,Indonesia,3,3,3",
        ",Peru,4,4,4",
    ]
    assert len(readings(opened(saved(tmp_path, lines(*rows))), "value", province="")) == 6


def test_a_header_may_come_again_but_not_with_other_dates(tmp_path):
    rows = ["place,2018,2019,2020", "A,1,2,3", "", "place,2018,2019,2020", "place,4,5,6", "Source: us"]
    assert opened(saved(tmp_path, lines(*rows))).preview["place"].texts == ["A", "place"]
    rows[3] = "place,2021,2022,2023"
    assert "row 4: a second table begins" in refusal(build_file, saved(tmp_path, lines(*rows)))


def test_a_faulty_cell_is_named_by_its_row_and_the_limit_counts_cells(tmp_path, monkeypatch):
    path = saved(tmp_path, lines("place,2018,2019,2020", "A,1,2,3", "B,4,lots,6"))
    assert "row 3: 'lots'" in refusal(build_file, path, value="value", aggregate="sum")
    monkeypatch.setattr(limits, "MAX_ROWS", 5)
    assert "with a row for each date" in refusal(build_file, path)


def test_analyze_takes_years_by_months():
    frame = pd.DataFrame(YEARS, columns=["Year", *MONTHS]).set_index("Year")
    assert analyze(frame, value="value", aggregate="mean").series.value.tolist() == list(range(36))


@pytest.mark.parametrize("seed", range(12))
def test_going_from_long_to_wide_changes_no_number(tmp_path, seed):
    random = np.random.default_rng(seed)
    step = ("D", "W-MON", "MS", "YS")[seed % 4]
    times = pd.date_range(date(1990, 1, 1), periods=random.integers(14, 30), freq=step)
    long = pd.MultiIndex.from_product([["A", "B b", "C"], times], names=["place", "date"]).to_frame(index=False)
    long["value"] = random.normal(2000, 10.0 ** random.integers(4), len(long)).round(seed % 3)
    long = long[random.random(len(long)) > 0.1]
    wide = long.pivot(index="place", columns="date", values="value").iloc[:, :: random.choice([1, -1])]
    wide.to_excel(tmp_path / "wide.xlsx")
    wide.rename(columns=lambda time: f"{time:%Y}" if step == "YS" else f"{time:%F}").to_csv(tmp_path / "wide.csv")
    keys = {"value": "value", "aggregate": "mean", "by": "place"}
    expected = [(one.date(0), values(one)) for one in build_frame(long, **keys).groups]
    files = (build_file(tmp_path / name, **keys) for name in ("wide.csv", "wide.xlsx"))
    for built in (build_frame(wide, **keys), *files):
        assert [(one.date(0), values(one)) for one in built.groups] == expected
