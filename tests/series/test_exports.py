"""Quirks of exports from dashboards, devices and data portals. All tables are simulated."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from tests.series.helpers import (
    WEEKS,
    answers,
    build_file,
    build_frame,
    counts,
    crossed,
    days,
    only,
    refusal,
    table,
    values,
)


@pytest.fixture
def read(tmp_path):
    def read(text, name="export.csv", **keys):
        (tmp_path / name).write_text(text)
        (series,) = build_file(tmp_path / name, **keys).groups
        return series

    return read


def test_dates_head_a_table_whose_first_columns_are_empty(read):
    dates, cells = ",".join(WEEKS), ",".join(map(str, counts(26)))
    assert values(read(f"{',Date' * 30}\nStage,{dates}\nRed,,,,,{cells}\n")) == list(counts(26))


def test_a_line_of_a_preamble_is_no_header(read):
    preamble = 'See "Effects on Plants, Animals, and Soils"\nby A. Author\nand others\nfor the method\n'
    assert read(preamble + table("", WEEKS, counts(30)).lstrip()).about.label == "Value"


def test_a_title_says_which_column_it_is_and_what_its_code_means(read):
    rates = "Interest Rate,,(Unit: %)\n" + table("Date,1Y,10Y", WEEKS, counts(30), counts(30, 50))
    assert read(rates, value="10Y").about.title == "Interest Rate, 10Y"
    coded = "Graph Observations\n\nHOUST,New housing units started\n\n" + table("date,HOUST", WEEKS, counts(30))
    assert read(coded).about.title == "New housing units started: HOUST"


def test_a_year_without_deaths_is_no_status():
    frame = crossed(date=days("2019-12-30", 30), country="ABCDEF").assign(deaths=counts(180))
    frame = frame.assign(year=frame.date.str[:4], deaths=frame.deaths * (frame.date > "2020"))
    assert values(only(frame, value="deaths"))[:2] == [0, 0]


def test_a_log_that_moves_from_city_to_city_is_one_series():
    times = pd.date_range("2020-01-01 23:00", periods=90).append(pd.DatetimeIndex(["2020-01-31 01:00"]))
    frame = pd.DataFrame({"time": times, "city": [*np.repeat(["Leeds", "York", "Hull"], 30), "Leeds"]})
    assert values(only(frame.assign(pulse=[*counts(90), counts(90)[30]]), value="pulse")) == list(counts(90))


def test_years_and_weeks_are_known_by_their_numbers_whatever_their_names():
    weeks = pd.date_range("2018-03-05", periods=70, freq="7D").isocalendar()
    frame = pd.DataFrame({"group_label": list(weeks.year), "group1_label": list(weeks.week), "cases": counts(70)})
    assert values(only(frame, date_format="iso-week")) == list(counts(70))


def test_a_time_of_0_to_23_is_the_hour():
    frame = crossed(date=days("2020-01-01", 4), time=range(24)).assign(bikes=counts(96))
    assert values(only(frame)) == list(counts(96))


def test_a_footer_may_hold_a_date(read):
    text = table("quarter,GDP", [f"{2010 + at // 4}Q{at % 4 + 1}" for at in range(20)], counts(20))
    assert values(read(text + "Last updated:\n21 June 2018 10:45am\n")) == list(counts(20))


def test_codes_and_footnotes_are_no_values():
    codes = [f"{number:07}" for number in np.tile(counts(10, 400) + 10**6 * (np.arange(10) % 3), 3)]
    frame = pd.DataFrame({"date": WEEKS, "WODC": codes, "Ozone": counts(30, 3000), "Ozone notes": [1, 2] * 15})
    assert values(only(frame)) == list(counts(30, 3000))


def test_second_estimates_for_some_months_are_not_added():
    frame = pd.DataFrame({"month": days("2010-01-01", 60, "MS"), "births": counts(60, 900)})
    frame = pd.concat([frame[-12:].assign(births=counts(12, 900, seed=1)), frame])
    assert values(only(frame, **answers(build_frame, frame)[0])) == list(counts(60, 900))


def test_divisions_with_their_own_populations_are_parts():
    frame = crossed(date=WEEKS, division=["central", "western"]).assign(cases=counts(60))
    people = np.tile([3000, 2000], 30) + np.arange(60) // 20
    assert values(only(frame.assign(pop=people))) == list(frame.groupby("date").cases.sum())
    assert answers(build_frame, frame.assign(pop=3000 + np.arange(60) // 20))


def test_a_state_beside_its_cities_is_not_added_to_them():
    frame = crossed(date=WEEKS, city=["", "Muncie", "Kokomo"]).assign(cases=counts(90, np.tile([90, 9, 5], 30)))
    assert values(only(frame, **answers(build_frame, frame)[0])) == list(frame.cases[::3])
    alone = crossed(date=WEEKS, city=[""], state=["Ohio", "Iowa", "Utah"]).assign(cases=counts(90, seed=1))
    both = pd.concat([frame.assign(state="Indiana"), alone])
    assert values(only(both)) == list(both.groupby("date").cases.sum())


def test_new_years_day_without_a_case_is_no_doubled_week():
    frame = pd.DataFrame({"date": [*days("2010-01-04", 80, "7D"), "2011-01-01"], "cases": np.arange(81) == 51})
    assert sum(values(only(frame.astype({"cases": int})))) == 1


def test_two_years_by_months_beside_their_change(read):
    months = days("2017-01-01", 12, "MS", "%B")
    text = table("Month,2017,2018*,% change 2017/18", months, counts(12), counts(12, 50), counts(12, 5))
    assert values(read(text)) == [*counts(12), *counts(12, 50)]


def test_sheets_that_differ_by_a_year_are_one_record(tmp_path):
    frame = pd.DataFrame({"date": days("2019-09-02", 30, "7D"), "claims": counts(30)})
    with pd.ExcelWriter(path := tmp_path / "claims.xlsx") as book:
        for year, rows in frame.groupby(frame.date.str[:4]):
            rows.to_excel(book, sheet_name=f"Weekly {year}", index=False)
    assert values(*build_file(path).groups) == list(counts(30))


def test_weekly_dates_that_drift_keep_a_week_each():
    slips = np.zeros(60, int)
    slips[[*range(20, 30), *range(45, 50)]] = -1
    dates = pd.Timestamp("2001-01-01") + pd.to_timedelta(7 * np.arange(60) + slips, "D")
    assert values(only(pd.DataFrame({"date": dates, "cases": counts(60)}))) == list(counts(60))


def test_the_only_negative_count_may_be_a_code():
    frame = pd.DataFrame({"date": days("2020-01-01", 200), "cases": counts(200, np.tile([0.3, 40], 100))})
    missing, _ = answers(build_frame, frame.assign(cases=frame.cases.mask(frame.index % 20 == 3, -1)))
    assert values(only(frame.assign(cases=frame.cases.mask(frame.index % 20 == 3, -1)), **missing))[3] is None
    assert values(only(frame.assign(cases=frame.cases.mask(frame.index % 70 == 3, -1))))[3] == -1


def test_a_mistyped_month_can_be_left_out():
    frame = crossed(year=[2019, 2020], month=days("2019-01-01", 12, "MS", "%B")).assign(price=counts(24))
    frame.loc[14, "month"] = "Marcrh"
    assert values(only(frame, **answers(build_frame, frame)[0]))[13:16] == [counts(24)[13], None, counts(24)[15]]


def test_a_fault_that_no_answer_gets_past_comes_before_the_question():
    frame = pd.DataFrame({"date": [*WEEKS[:20], *(f"2020-13-{day}" for day in range(10, 20))]})
    message = refusal(reportgen.analyze, frame.assign(rain=counts(30), wind=counts(30, seed=1)))
    assert message.startswith("These cells of 'date' are not dates")


def test_an_occurrence_download_is_trap_data():
    frame = crossed(eventDate=WEEKS[:10], decimalLatitude=[43.61, 43.62, 43.63], species="ABCD", sex=range(2))
    frame = frame.drop(columns="sex").assign(
        decimalLongitude=3.87, countryCode="FR", individualCount=counts(240, 1)
    )
    frame["occurrenceStatus"] = np.where(frame.individualCount > 0, "PRESENT", "ABSENT")
    frame["lastInterpreted"] = [f"2025-11-25T05:13:{second:02}" for second in counts(240, 20)]
    series = only(frame, per="collection")
    assert values(series) == list((frame.groupby("eventDate").individualCount.sum() / 3).round(9))


def test_quarters_without_a_letter():
    frame = crossed(year=range(2015, 2020), trimestre=range(1, 5)).assign(gdp=counts(20))
    coded = {name: 10**digits * frame.year + frame.trimestre for name, digits in (("date", 1), ("period", 2))}
    unsure = pd.DataFrame({"period": coded["period"], "gdp": frame.gdp})
    found = [
        only(frame),
        only(pd.DataFrame({"date": coded["date"], "gdp": frame.gdp})),
        only(unsure.rename(columns={"period": "year quarter"})),
        only(unsure, **answers(build_frame, unsure)[0]),
    ]
    assert {(one.date(19), *values(one)) for one in found} == {("2019-10-01", *counts(20))}


def test_an_n_before_fractions_is_no_count():
    frame = crossed(date=WEEKS, city="AB").assign(NVnormalized=np.random.default_rng(0).lognormal(size=60))
    assert {"by": ["city"]} in answers(build_frame, frame)


def test_the_newest_columns_may_be_spelt_otherwise(read):
    dates = [*days("2013-01-01", 10, "MS"), "Nov-13", "Dec-13", "2013 total"]
    assert values(read(f"group,{','.join(dates)}\nA,{','.join(map(str, counts(13)))}\n")) == list(counts(13)[:12])


def test_a_day_of_samples_each_month_is_monthly():
    visits = pd.date_range("2020-01-15", periods=12, freq="31D").repeat(6)
    frame = pd.DataFrame({"time": visits + pd.to_timedelta(np.tile(range(6), 12) * 135, "min"), "pH": counts(72)})
    assert values(only(frame)) == list(counts(72).reshape(12, 6).mean(1).round(9))


def test_a_devices_details_and_its_clock_are_no_data(read):
    times = days("2018-08-01 23:00", 30, "5min", "%F %T")
    rows = table(
        "Date,Timestamp,Source,Sensor,Transmitter",
        [time[:10] for time in times],
        times,
        "G" * 30,
        counts(30, 100),
        range(9000, 18000, 300),
    )
    series = read(f"Records,2051,,\nRange,{times[0]},to,{times[-1]}\n{rows}")
    assert (series.about.label, values(series)) == ("Sensor", list(counts(30, 100)))


@pytest.mark.parametrize(("close", "first"), [("6.030", 6030), ("6,030", 6.03)])
def test_decimal_commas_in_another_column_put_a_number_in_doubt(read, close, first):
    def quotes(change):
        return table("day,close,change", days("2021-03-01", 9), [f'"{close}"'] * 9, [f'"{change}%"'] * 9)

    assert "two ways" in refusal(read, quotes("0,58"), value="close")
    assert values(read(quotes("0,58"), value="close", decimal=","))[0] == first
    assert values(read(quotes("0.58"), value="close"))[0] == float(close.replace(",", ""))


def test_a_word_beside_every_months_name_is_passed_over(read):
    years, months = days("2001-01-01", 24, "MS", "%Y"), days("2001-01-01", 24, "MS", "%b Average")
    assert values(read(table("Rainfall,Year,Statistics", counts(24), years, months))) == list(counts(24))


def test_days_without_a_year_are_not_taken_for_years(read):
    text = table("day,cases", days("2021-07-01", 20, "D", "%b %d"), counts(20))
    assert "without a year" in refusal(read, text)
    assert values(read(text, date_format="%b %y")) == list(counts(20))
    assert values(read(table("month,cases", days("2001-01-01", 60, "MS", "%b %y"), counts(60)))) == list(
        counts(60)
    )


def test_a_rate_is_not_lost_in_the_rounding_of_a_total(read):
    work, idle = counts(24) * 1000 + 1_400_000, counts(24)[::-1] * 1000
    rates = (100 * idle / (work + idle)).round(1)
    text = table(
        "month,force,employed,unemployed,rate", days("2012-01-01", 24, "MS"), work + idle, work, idle, rates
    )
    assert "Which column" in refusal(read, text)


def test_a_total_that_is_always_100_is_not_the_report(read):
    food = counts(8)
    rows = {"group": range(2010, 2018), "Total": [100] * 8, "Food": food, "Rest": 100 - food}
    text = "".join(f"{label},{','.join(map(str, cells))}\n" for label, cells in rows.items())
    assert "always 100" in refusal(read, text)
    assert values(read(text, where={"group": "Food"})) == list(food)


def test_empty_merged_cells_beside_a_table_are_passed_over(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx", engine="openpyxl") as book:
        pd.DataFrame({"day": days("2021-03-01", 9), "cases": counts(9)}).to_excel(book, index=False)
        book.sheets["Sheet1"].merge_cells("F2:G5")
    assert values(build_file(tmp_path / "book.xlsx").groups[0]) == list(counts(9))
