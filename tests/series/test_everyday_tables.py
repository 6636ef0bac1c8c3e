"""Tables in which a plain sum, or the rows that are left, would give a wrong number. All are simulated."""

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
    notices,
    offered,
    only,
    refusal,
    statuses,
    steps,
    values,
)


def test_a_filtered_line_list_keeps_its_zero_weeks_at_both_ends():
    frame = crossed(onset=WEEKS, case_id="ab").assign(disease="flu")
    frame.loc[20, "disease"] = "measles"
    assert values(only(frame, where={"disease": "measles"}, every="week")) == [0] * 10 + [1] + [0] * 19


@pytest.mark.parametrize("species", ["Species", "scientific_name", "Species Name", "spp"])
@pytest.mark.parametrize("site", ["TrapID", "TrapSite"])
def test_a_collections_effort_counts_once_and_before_the_species_filter(species, site):
    frame = crossed(date=WEEKS, **{site: ["T1", "T2", "T3"], species: ["pipiens", "aegypti"]}).assign(
        n=6, nights=2
    )
    frame = frame[(frame[species] == "pipiens") | (frame[site] == "T1")]
    assert set(values(only(frame, value="n", per={"column": "nights"}))) == {24 / 6}
    assert set(values(only(frame, value="n", per={"column": "nights"}, where={species: "aegypti"}))) == {6 / 6}
    assert set(values(only(frame, value="n", per="collection", where={species: "aegypti"}))) == {6 / 3}


def test_traps_that_cannot_be_told_apart_are_asked_for():
    frame = crossed(date=WEEKS, Address=["x", "y", "z"]).assign(n=6)
    choice, _ = offered(refusal(build_frame, frame, value="n", per="collection"))
    assert set(values(only(frame, value="n", per="collection", **choice))) == {6}


def test_diseases_share_their_regions_population_but_sexes_do_not():
    frame = crossed(date=WEEKS, region="NS", sex="FM", disease=["flu", "rsv"]).assign(cases=5, population=1000)
    assert set(values(only(frame, value="cases", per={"column": "population"}))) == {40 / 4000}


def test_in_a_line_list_a_county_without_a_case_keeps_its_population():
    onsets = ["2022-01-05", "2022-01-09", "2022-02-07", "2022-04-03"]
    frame = pd.DataFrame({"onset": onsets, "county": list("ABAA"), "population": [1000, 3000, 1000, 1000]})
    series = only(frame, aggregate="count", per={"column": "population"}, every="month")
    assert values(series) == [2 / 4000, 1 / 4000, 0, 1 / 4000]


def test_a_revised_export_is_not_added_to_the_first(tmp_path):
    frame = pd.DataFrame({"date": WEEKS, "cases": counts(30)})
    frame[:25].to_csv(tmp_path / "a.csv", index=False)
    frame.loc[20, "cases"] += 3
    frame[5:].to_csv(tmp_path / "b.csv", index=False)
    latest, _ = offered(refusal(build_file, tmp_path / "*.csv"))
    (series,) = build_file(tmp_path / "*.csv", **latest).groups
    assert (values(series), steps(series)) == (frame.cases.tolist(), {"superseded": 20})


@pytest.mark.parametrize(("parts", "whole"), [("FM", "Both"), ("FM", ""), ("ABC", "Ruritania")])
def test_a_total_is_found_by_adding_up(parts, whole):
    frame = crossed(date=WEEKS, region=parts).assign(cases=counts(30 * len(parts)))
    totals = frame.groupby("date", as_index=False).cases.sum().assign(region=whole)
    assert values(only(pd.concat([frame, totals]))) == totals.cases.tolist()


def test_a_region_that_equals_two_others_by_chance_is_kept():
    frame = crossed(date=WEEKS, region="ABC").assign(cases=np.outer(counts(30), [1, 2, 3]).ravel())
    assert values(only(frame)) == (6 * counts(30)).tolist()


def test_sales_on_most_days_make_whole_months():
    chosen = np.random.default_rng(1).choice(days("2022-01-01", 730), 900)
    frame = pd.DataFrame({"date": chosen, "sales": counts(900)})
    assert set(statuses(only(frame, every="month"))[1:-1]) == {"observed"}


def test_a_store_that_closes_does_not_freeze_the_headline_and_is_reported():
    frame = crossed(date=WEEKS, store="NSE").assign(sales=counts(90))
    series = only(frame[(frame.store != "E") | (frame.date < WEEKS[-5])])
    assert set(statuses(series)) == {"observed"}
    assert (notices(series)["rows_changed"].count, notices(series)["rows_changed"].counts) == (2, (3,))
    assert statuses(only(frame[:-1]))[-1] == "partial"


def test_a_region_that_is_always_blank_makes_no_week_partial():
    frame = crossed(date=WEEKS, region="ABC").assign(cases=counts(90))
    assert set(statuses(only(frame.assign(cases=frame.cases.where(frame.region != "A"))))) == {"observed"}


def test_a_month_with_two_of_its_usual_sixteen_visits_is_partial():
    dates = pd.date_range("2022-01-01", "2022-12-31")
    dates = dates[(dates.day_of_week < 4) & ((dates.month != 6) | (dates.day < 3))]
    series = only(pd.DataFrame({"date": dates, "catch": counts(len(dates))}), every="month")
    assert [month for month, status in enumerate(statuses(series), 1) if status == "partial"] == [6]


def test_a_code_for_sex_is_no_value():
    frame = pd.DataFrame({"date": WEEKS * 2, "sex": [1] * 30 + [2] * 30})
    assert set(values(only(frame))) == {2}


def test_clock_jitter_makes_no_gap():
    jitter = pd.to_timedelta(np.random.default_rng(2).integers(-2, 3, 600), "s")
    frame = pd.DataFrame(
        {"time": pd.date_range("2024-01-01", periods=600, freq="5min") + jitter, "temp": counts(600)}
    )
    assert values(only(frame)) == counts(600).tolist()


def test_dates_that_could_be_misread():
    year_first = pd.DataFrame({"date": days("2023-01-01", 300, spelling="%y-%m-%d"), "cases": counts(300)})
    assert {"date_format": "%y-%m-%d"} in offered(refusal(build_frame, year_first))
    old = only(pd.DataFrame({"date": days("1940-01-01", 300, "MS", "%b-%y"), "cases": counts(300)}))
    assert (old.date(0), len(old)) == ("1940-01-01", 300)
    swapped = pd.DataFrame({"date": days("2024-03-01", 10, spelling="%Y-%d-%m"), "cases": counts(10)})
    assert only(swapped, date_format="%Y-%d-%m").date(1) == "2024-03-02"


@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        (crossed(fiscal_year=[2020, 2021], month=range(1, 13)), "do not begin in January"),
        (crossed(season=["2016-17", "2017-18"], week=range(1, 13)), "do not begin in January"),
    ],
)
def test_a_split_date_that_cannot_be_placed_is_refused(frame, expected):
    assert expected in refusal(build_frame, frame.assign(cases=counts(24)))


@pytest.mark.parametrize(
    ("column", "cell", "expected"),
    [("sample_value", -1, "negative"), ("sample_start_date", "2020-12-01", "after they were emptied")],
)
def test_an_impossible_trap_row_is_named(column, cell, expected):
    frame = pd.DataFrame(
        {"sample_start_date": days("2020-01-05", 30, "7D"), "sample_end_date": WEEKS, "sample_value": 6}
    )
    frame.loc[3, column] = cell
    assert expected in refusal(build_frame, frame)


def test_a_sites_usual_counts_its_weeks_without_a_case():
    weeks = days("2016-01-04", 240, "7D")
    frame = pd.DataFrame({"onset": weeks + weeks[27::52] + weeks[-1:] * 2, "county": ["Polk"] * 240 + ["Lee"] * 7})
    drivers = reportgen.analyze(frame.assign(case_id=range(247)), every="week", site="county").results["latest"][
        "drivers"
    ]["site"]
    assert {driver["name"]: driver["usual"] for driver in drivers} == {"Lee": 0, "Polk": 1}


def test_zeros_for_the_months_to_come_are_not_the_latest_values():
    months = days(pd.Timestamp.now() - pd.DateOffset(months=24), 30, "MS")
    frame = pd.DataFrame({"date": months, "sales": [*counts(23), *[0] * 7]})
    unmeasured, real = answers(build_frame, frame)
    assert len(only(frame, **unmeasured)) == 23
    assert "future" in refusal(build_frame, frame, **real)
    assert len(only(frame, end=months[22][:7])) == 23


def test_a_column_beside_its_copy_with_gaps_is_no_choice():
    frame = pd.DataFrame({"date": WEEKS, "raw": np.where(np.arange(30) % 9, counts(30), np.nan)})
    assert values(only(frame.assign(filled=counts(30)))) == list(counts(30))


@pytest.mark.parametrize("order", [1, -1])
def test_the_order_of_a_seasons_weeks_says_in_which_year_each_lies(order):
    weeks = pd.date_range("2016-11-07", periods=130, freq="7D").isocalendar()
    start = weeks.year - (weeks.week < 40)
    frame = pd.DataFrame({"season": [f"{year}-{year - 1999}" for year in start], "week": list(weeks.week)})
    series = only(frame.assign(cases=counts(130))[::order], date_format="iso-week")
    assert (series.date(0), values(series)) == ("2016-11-07", list(counts(130)))
    assert "do not begin in January" in refusal(only, frame.assign(cases=1).sort_values("week"))


def test_years_by_months_need_no_header_after_a_label(tmp_path):
    rows = (f"Total,{2015 + at},{','.join(map(str, row))}\n" for at, row in enumerate(counts((4, 12))))
    (path := tmp_path / "XO23.csv").write_text("".join(rows))
    (series,) = build_file(path).groups
    assert (values(series), series.about.title) == (list(counts(48)), "XO23")


def test_a_name_says_that_a_temperature_has_no_true_zero_and_that_an_average_needs_a_title(tmp_path):
    assert not only(pd.DataFrame({"date": WEEKS, "TMAX": counts(30)})).measure.has_true_zero
    pd.DataFrame({"date": WEEKS, "average": counts(30)}).to_csv(path := tmp_path / "ozone.csv", index=False)
    (series,) = build_file(path).groups
    assert (series.about.title, series.measure.has_true_zero) == ("Ozone: Average", True)


def test_a_column_of_counts_is_no_species_whatever_its_name():
    frame = pd.DataFrame({"date": WEEKS, "SP": counts(30), "cases": counts(30, 90)})
    assert only(frame, value="cases").breakdowns == ()
