"""Rows that cover a time of their own. All tables are simulated."""

import numpy as np
import pandas as pd
import pytest

from tests.series.helpers import build_frame, counts, days, latest, only, refusal, statuses, steps, values


def spanned(start, count, step, cases):
    periods = pd.period_range(start, periods=count, freq=step)
    return pd.DataFrame(
        {"start_date": periods.start_time, "end_date": periods.end_time.normalize(), "cases": cases}
    )


def test_years_and_then_months_give_years_throughout():
    frame = pd.concat([spanned("2010", 8, "Y", 1200), spanned("2018-01", 66, "M", 100)])
    series = only(frame)
    assert (values(series), statuses(series)) == ([1200] * 13 + [600], ["observed"] * 13 + ["partial"])
    monthly = only(frame, every="month")
    assert (values(monthly), steps(monthly)) == ([100] * 66, {"coarse": 8})
    assert "series.every=month" in refusal(build_frame, frame, every="week")


def test_a_year_is_never_put_into_a_week():
    frame = pd.concat([spanned("2005", 9, "Y", 90_000), spanned("2014-01-01", 150, "W-SAT", counts(150))])
    series = only(frame)
    assert (series.calendar.every, values(series)) == ("epiweek", counts(150).tolist())


def test_a_year_that_is_also_given_by_month_counts_once():
    frame = pd.concat([spanned("2010", 10, "Y", 1200), spanned("2010-01", 120, "M", 100)])
    assert (values(only(frame)), values(only(frame, every="year"))) == ([100] * 120, [1200] * 10)


def test_no_place_is_lost_because_it_reports_less_often():
    weeks, months = spanned("2015-01-05", 208, "W", 70), spanned("2015-01", 48, "M", 5)
    groups = build_frame(pd.concat([weeks.assign(country="A"), months.assign(country="B")]), by="country").groups
    assert [values(series)[1] for series in groups] == [280, 5]


def test_four_weekly_periods_are_their_own():
    series = only(pd.DataFrame({"period_end": days("2019-01-05", 66, "28D"), "sales": counts(66)}))
    assert (series.calendar.every, series.date(0), values(series)) == ("4week", "2018-12-09", counts(66).tolist())


@pytest.mark.parametrize(("name", "start"), [("week", "2019-01-07"), ("week_ending", "2019-01-13")])
def test_weeks_are_divided_between_months_by_their_days(name, start):
    series = only(pd.DataFrame({name: days(start, 104, "7D"), "sales": 700}), every="month")
    lengths = pd.period_range("2019-02", "2020-12", freq="M").days_in_month
    assert values(series) == [2500, *(100 * lengths), 300]
    assert [at for at, status in enumerate(statuses(series)) if status == "partial"] == [0, 24]


def test_bills_of_uneven_length_are_shared_out_to_months():
    edges = pd.Timestamp("2020-01-17") + pd.to_timedelta(np.r_[0, np.cumsum([29, 33, 30, 28, 32] * 5)], "D")
    frame = pd.DataFrame(
        {"from": edges[:-1], "to": edges[1:], "kWh": 10 * np.diff(edges).astype("timedelta64[D]").astype(int)}
    )
    assert values(only(frame))[1:4] == [290, 310, 300]


@pytest.mark.parametrize(
    ("name", "first", "start"),
    [
        ("week_start", "2022-01-05", "2022-01-05"),
        ("date", "2022-01-05", "2022-01-05"),
        ("week_start", "2022-01-08", "2022-01-08"),
        ("week_ending", "2022-01-07", "2022-01-01"),
        ("week_ending", "2022-01-08", "2022-01-02"),
    ],
)
def test_a_weekly_table_keeps_its_own_weeks(name, first, start):
    frame = pd.DataFrame({name: days(first, 20, "7D"), "cases": counts(20)})
    built = build_frame(frame)
    for series in (*built.groups, only(frame, **built.settings.model_dump())):
        assert (series.date(0), values(series)) == (start, counts(20).tolist())


def test_months_that_are_dated_by_their_first_day_are_not_weeks():
    frame = pd.DataFrame({"date": days("2020-01-01", 24, "MS"), "cases": counts(24)})
    assert "series.every=month" in refusal(build_frame, frame, every="week")


def test_months_that_have_no_figure_yet_are_no_gaps():
    frame = pd.DataFrame({"date": days("2020-01-01", 24, "MS"), "index": [*counts(18), *["..."] * 6]})
    series = only(frame)
    assert (len(series), latest(series)[0], steps(series)) == (18, "2021-06-01", {"to_come": 6})


def test_weeks_months_years_and_a_grand_total_in_one_table():
    weeks = spanned("2020-01-01", 120, "W-SAT", counts(120)).assign(group="By week")
    longer = [
        spanned("2020", 2, "Y", 1500).assign(group="By year"),
        spanned("2020-01", 27, "M", 130).assign(group="By month"),
    ]
    everything = spanned("2020", 1, "Y", 3600).assign(group="In all", end_date=pd.Timestamp("2022-04-16"))
    assert values(only(pd.concat([weeks, *longer, everything]), date="start_date")) == counts(120).tolist()


def test_a_change_from_years_to_months_is_seen_without_end_dates():
    frame = pd.concat([spanned("2010", 8, "Y", 1200), spanned("2018-01", 72, "M", 100)]).drop(columns="end_date")
    assert values(only(frame)) == [1200] * 14
    level = only(frame.assign(cases=100))
    assert (level.calendar.every, level.rows.sum()) == ("month", 80)
