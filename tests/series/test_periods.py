import numpy as np
import pandas as pd
import pytest

from tests.series.helpers import build_file, days, notices, offered, refusal, statuses, steps, table, values
from tests.support import classic_path


def daily(dates, name="sales", value=100):
    return table(f"date,{name}", dates, [value] * len(dates))


def partial(series):
    return [series.date(at) for at, status in enumerate(statuses(series)) if status == "partial"]


WEEKS = "date,count\n2024-06-03,8\n2024-06-10,0\n2024-06-24,6\n"


def test_a_zero_and_a_gap_are_different_things(series):
    assert values(series(WEEKS)) == [8, 0, None, 6]
    assert statuses(series(WEEKS)) == ["observed", "observed", "not sampled", "observed"]


@pytest.mark.parametrize(
    ("gaps", "filled", "code"), [("zero", 0, "filled_zero"), ("interpolate", 3, "interpolated")]
)
def test_gaps_are_filled_only_on_request(series, gaps, filled, code):
    found = series(WEEKS, gaps=gaps)
    assert (values(found), statuses(found)[2], notices(found)[code].count) == ([8, 0, filled, 6], "filled", 1)


def test_a_second_row_for_one_period_is_asked_about_or_reported(series):
    text = daily([*days("2024-01-01", 20), "2024-01-05"])
    assert [values(series(text, **keys))[4] for keys in offered(refusal(series, text))] == [100, 200]
    found = series(text, aggregate="sum")
    assert notices(found)["extra_rows"].names == ("2024-01-05",)


def test_the_span_pads_and_cuts(series):
    found = series(WEEKS, start="2024-06-10", end="2024-07-07", gaps="interpolate")
    assert (values(found), steps(found)) == ([0, 3, 6, None], {"span": 1})
    assert "2024-06-03 to 2024-06-24" in refusal(series, WEEKS, start="2025")


@pytest.mark.parametrize("gaps", ["keep", "zero"])
def test_an_unfinished_month_is_partial(series, gaps):
    found = series(daily(days("2025-01-01", 69)), every="month", gaps=gaps)
    assert (values(found), partial(found)) == ([3100, 2800, 1000], ["2025-03-01"])


def test_a_total_lacking_its_first_or_last_day_is_partial(series):
    assert partial(series(daily(days("2025-01-02", 88)), every="month")) == ["2025-01-01", "2025-03-01"]


def test_a_month_with_twenty_days_missing_is_partial_unless_they_are_zeros(series):
    dates = days("2025-01-01", 120)
    text = daily(dates[:35] + dates[55:])
    assert partial(series(text, every="month")) == ["2025-02-01"]
    assert partial(series(text, every="month", aggregate="mean")) == ["2025-02-01"]
    assert partial(series(text, every="month", gaps="zero")) == []
    assert partial(series(daily(dates[:5] + dates[25:31]), every="month")) == ["2025-01-01"]
    blanks = table("date,sales", dates, [100] * 35 + [""] * 20 + [100] * 65)
    assert partial(series(blanks, every="month")) == ["2025-02-01"]


@pytest.mark.parametrize("closed", [[6], [5, 6]])
@pytest.mark.parametrize("every", ["week", "month"])
def test_a_shop_that_is_shut_on_sundays_has_no_partial_periods(series, closed, every):
    dates = pd.date_range("2024-01-01", "2024-06-30")
    open_days = ~dates.day_of_week.isin(closed)
    assert partial(series(daily(dates[open_days].strftime("%F")), every=every)) == []
    blank = table("date,sales", dates.strftime("%F"), np.where(open_days, "100", ""))
    assert partial(series(blank, every=every)) == []


def test_a_mean_of_part_of_a_year_is_partial(series):
    assert partial(series(daily(days("2018-01-01", 302), "temp"), every="year")) == ["2018-01-01"]
    assert partial(series(daily(days("2017-01-01", 21, "MS"), "temp"), every="year")) == ["2018-01-01"]


def test_years_of_a_summer_programme_are_whole(series):
    summers = [day for year in range(2018, 2022) for day in days(f"{year}-06-01", 92)]
    assert partial(series(daily(summers[:-40]), every="year")) == ["2021-01-01"]


def test_weeks_gathered_into_months_need_all_their_weeks(series):
    fridays = days("2024-01-05", 25, "7D")
    assert partial(series(daily(fridays[:6] + fridays[7:]), every="month")) == ["2024-02-01", "2024-06-01"]


def test_a_total_that_lacks_a_region_is_partial(series):
    text = table("date,region,cases", sorted(days("2024-01-01", 8, "MS") * 3)[:-1], ("NSW" * 8)[:-1], [5] * 23)
    assert partial(series(text)) == ["2024-08-01"]


def test_irregular_field_days_make_whole_periods(series):
    random = np.random.default_rng(0)
    dates = pd.date_range("2020-01-01", "2022-12-31")
    dates = dates[(dates.month > 3) & (dates.month < 11) & (random.random(len(dates)) < 0.45)]
    found = series(daily(dates.strftime("%F"), "total"), every="month", start="2020", end="2022")
    assert [statuses(found).count(status) for status in ("observed", "not sampled")] == [21, 15]
    assert notices(found)["uneven_days"].count == len(dates)
    assert series(daily(dates.strftime("%F"), "total")).calendar.every == "week"


def test_a_day_exported_in_the_morning_is_partial(series):
    random = np.random.default_rng(0)
    times = pd.Timestamp("2024-01-01 09:00") + pd.to_timedelta(np.repeat(range(20), 30), "D")
    times = (times + pd.to_timedelta(random.integers(0, 480, 600), "min")).sort_values()[:-22]
    assert partial(series(daily(times.strftime("%F %R"), "amount"))) == ["2024-01-20"]


LINE_LIST = "case_id,onset_date,age,sex\n" + "".join(
    f"{at},2024-06-{day:02},{20 + at},F\n" for at, day in enumerate([3, 3, 5, 9, 10, 13, 16, 24, 27, 30])
)


def test_a_week_without_a_case_is_a_true_zero(series):
    found = series(LINE_LIST)
    assert (values(found), set(statuses(found))) == ([4, 3, 0, 3], {"observed"})
    assert (found.about.label, found.measure.additive, notices(found)["line_list"].count) == ("Cases", True, 1)


@pytest.mark.parametrize(
    ("dates", "every"),
    [
        (days("2024-01-01", 200, "B"), "day"),
        (days("2024-01-06", 30, "7D"), "epiweek"),
        (days("2024-01-03", 30, "14D"), "fortnight"),
        (days("2024-01-31", 30, "ME"), "month"),
        (days("2024-01-01", 30, "BMS"), "month"),
        (days("2024-03-31", 12, "QE"), "quarter"),
        (days("2000-06-30", 12, "YE-JUN"), "year"),
        (days("2024-01-01", 100, "15min", "%F %R"), "15min"),
        (days("2024-01-01", 100, "6h", "%F %R"), "360min"),
        (days("2024-01-01 00:02", 600, "301s", "%F %T"), "5min"),
        (days("2024-01-01 08:00", 30, "D", "%F %R"), "day"),
        ([day for year in (2019, 2020, 2021) for day in days(f"{year}-01-01", 52, "7D")], "week52"),
    ],
)
def test_the_spacing_is_found_and_keeps_each_row_apart(series, dates, every):
    found = series(daily(dates, "level"))
    assert (found.calendar.every, found.rows.max(), partial(found)) == (every, 1, [])


def test_a_period_finer_than_the_dates_is_refused(series):
    assert "only gives the month" in refusal(series, "month,cases\n2024-01,1\n2024-02,2\n", every="week")


@pytest.mark.parametrize(
    ("aggregate", "expected"), [("sum", 12), ("mean", 3), ("median", 2), ("min", 1), ("max", 7), ("count", 4)]
)
def test_each_aggregation(series, aggregate, expected):
    text = table("date,x1", days("2024-01-01", 5), [7, 1, "", 1, 3])
    assert values(series(text, value="x1", every="week", aggregate=aggregate)) == [expected]


def test_effort_adds_up_but_a_population_does_not(series):
    text = table(
        "date,cases,hours,population", days("2021-02-01", 4, "7D"), [1, 2, 3, 6], [2, 4, 0, 6], [1000] * 4
    )
    hourly = series(text, value="cases", per={"column": "hours"}, every="month")
    assert (values(hourly), steps(hourly), hourly.measure.additive) == ([0.75], {"no_effort": 1}, False)
    assert values(series(text, value="cases", per={"column": "population"}, every="month")) == [0.012]


@pytest.mark.parametrize(("name", "months"), [("ldeaths", {7, 8, 9}), ("airpassengers", {1}), ("co2", {1})])
def test_a_season_starts_so_that_its_busy_time_is_whole(name, months):
    assert build_file(classic_path(name)).groups[0].season_start in months


def test_noise_and_a_christmas_peak_leave_the_start_in_january(series):
    random, months = np.random.default_rng(0), days("2018-01-01", 60, "MS")
    starts = [series(table("date,cases", months, random.poisson(5, 60))).season_start for _ in range(20)]
    assert starts.count(1) >= 19
    assert series(table("date,sales", months, ([90] + [100] * 9 + [140, 220]) * 5)).season_start == 1


def test_covariates_have_their_own_aggregation(series):
    text = table("date,cases,temp,rain", days("2024-01-01", 14), [1] * 14, range(14), [2] * 10 + [""] * 4)
    found = series(text, every="week", covariates={"temp": "max", "rain": "sum"})
    np.testing.assert_array_equal(list(found.covariates.values()), [[6, 13], [14, np.nan]])
    assert notices(found)["covariate_gaps"].column == "rain"


def test_a_second_file_is_joined_by_period_and_group(built, tmp_path):
    dates = days("2023-12-20", 80, spelling="%d.%m.%Y")
    weather = table(
        "Tag;Region;Regen", dates * 2, ["N"] * 80 + ["S"] * 80, ["0,5"] * 80 + ["2"] * 80, separator=";"
    )
    (tmp_path / "weather.csv").write_text(weather)
    text = table("date,region,cases", days("2024-01-01", 3, "MS") * 2, "NNNSSS", range(6))
    found = built(
        text, by="region", covariates={"rain": {"file": "weather.csv", "column": "regen", "aggregate": "sum"}}
    )
    rain = [group.covariates["rain"] for group in found.groups]
    np.testing.assert_array_equal(rain, [[15.5, 14.5, np.nan], [62, 58, np.nan]])
    assert found.settings.covariates["rain"].date_format == "%d.%m.%Y"
