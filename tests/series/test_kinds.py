"""Amounts, levels, running totals and shares. All tables are simulated."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from tests.series.helpers import (
    WEEKS,
    answers,
    build_frame,
    counts,
    crossed,
    days,
    latest,
    notices,
    only,
    refusal,
    statuses,
    steps,
    table,
    values,
)

DAYS, MONTHS = days("2021-01-04", 140), days("2015-01-01", 60, "MS")


def running(name="cases"):
    frame = crossed(date=DAYS, state="AB").assign(new=counts(280, 20))
    return frame.assign(**{name: frame.groupby("state").new.cumsum()}).drop(columns="new"), frame


def weekly(new):
    return new.new.to_numpy().reshape(20, -1).sum(1).tolist()


@pytest.mark.parametrize("name", ["cases", "xq", "total"])
def test_running_totals_are_differenced_within_each_place(name):
    frame, new = running(name)
    series = only(frame.sample(frac=1, random_state=0), every="week")
    assert (values(series), series.measure.kind, series.measure.additive) == (weekly(new), "running_total", True)


def test_a_correction_is_kept_and_reported():
    frame, new = running()
    frame.loc[(frame.state == "A") & (frame.date >= DAYS[100]), "cases"] -= 90
    series = only(frame)
    assert series.value[100] == new.new[200:202].sum() - 90 < 0
    assert (notices(series)["corrections"].names, series.about.label) == ((DAYS[100],), "New cases")


def test_a_running_total_that_opens_with_a_past_has_no_first_amount():
    frame, new = running()
    late = only(frame[frame.date >= DAYS[70]], kind="running_total", every="week")
    assert (statuses(late)[0], values(late)[1:], steps(late)) == ("partial", weekly(new)[11:], {"opening": 2})
    assert values(only(frame, start=DAYS[70], kind="running_total", every="week")) == weekly(new)[10:]


def test_the_step_after_a_gap_is_not_one_days_amount():
    frame, _ = running()
    assert statuses(only(frame[~frame.date.isin(DAYS[50:53])]))[49:55] == [
        "observed",
        *["not sampled"] * 3,
        "partial",
        "observed",
    ]


def test_a_year_to_date_figure_starts_again_in_january():
    new = counts(60)
    frame = pd.DataFrame({"date": MONTHS, "cases_ytd": new.reshape(5, 12).cumsum(1).ravel()})
    assert values(only(frame)) == new.tolist()


@pytest.mark.parametrize("start", [0, 50_000])
def test_one_monthly_running_total_is_differenced_or_asked_about(start):
    frame = pd.DataFrame({"date": MONTHS, "cumulative_cases": start + counts(60).cumsum()})
    total = frame.rename(columns={"cumulative_cases": "total_cases"})
    for series in (only(frame), only(total, **answers(build_frame, total)[0])):
        assert values(series)[1:] == counts(60)[1:].tolist()
    assert values(only(frame, aggregate="max")) == frame.cumulative_cases.tolist()
    assert answers(build_frame, total, aggregate="sum")


@pytest.mark.parametrize("name", ["sales", "population", "xq"])
@pytest.mark.parametrize(
    "grown",
    [
        100 + 5 * np.arange(60),
        (1000 * 1.05 ** np.arange(60)).round(),
        500 + 20 * np.arange(60) + counts(60, 16),
        200 + counts(60, 5).cumsum(),
        200 + counts(60, 0.7).cumsum(),
    ],
)
def test_steady_growth_is_no_running_total(name, grown):
    assert values(only(pd.DataFrame({"date": MONTHS, name: grown}))) == grown.tolist()


def test_a_column_that_often_falls_is_no_running_total_whatever_the_config_says():
    assert "falls in" in refusal(
        build_frame, pd.DataFrame({"date": MONTHS, "n": counts(60)}), kind="running_total"
    )


def test_running_positives_and_running_tests_give_each_weeks_share():
    tested = counts(30, 500)
    positive = np.random.default_rng(1).binomial(tested, 0.2)
    frame = pd.DataFrame({"date": WEEKS, "cum_positive": positive.cumsum(), "tested": tested.cumsum()})
    np.testing.assert_allclose(
        only(frame, value="cum_positive", per={"column": "tested"}).value, positive / tested
    )


@pytest.mark.parametrize(("name", "day"), [("Consumption (kWh)", 12), ("Demand (MW)", 0.25), ("rain_mm", 12)])
def test_the_unit_says_whether_readings_add(name, day):
    frame = pd.DataFrame({"Start": days("2024-01-01", 480, "30min", "%F %T"), name: 0.25})
    assert set(values(only(frame, every="day"))) == {day}


@pytest.mark.parametrize("name", ["widgets", "value", "total_employed", "flow"])
@pytest.mark.parametrize("numbers", [counts(90, 900), counts(90, 900) / 7])
def test_without_evidence_rows_are_gathered_only_after_a_question(name, numbers):
    frame = pd.DataFrame({"date": days("2022-01-01", 90), name: numbers})
    assert values(only(frame)) == numbers.round(9).tolist()
    found = {keys["kind"]: only(frame, **keys).value[0] for keys in answers(build_frame, frame, every="month")}
    assert found == pytest.approx({"amount": numbers[:31].sum(), "level": numbers[:31].mean()})


def test_a_comment_that_explains_a_coded_column_is_evidence_and_a_title(series):
    rows = "".join(f"{day}\t{flow}\n" for day, flow in zip(days("2022-01-01", 59), counts(59), strict=True))
    found = series("# 7 00060 Discharge, cubic feet per second\ndatetime\t7_00060\n" + rows, every="month")
    assert found.value[0] == pytest.approx(counts(59)[:31].mean())
    assert found.about.title == "Discharge, cubic feet per second"


def test_sessions_add_over_channels():
    frame = crossed(hour=days("2024-04-01", 48, "h", "%F %R"), channel=["Direct", "Mail"]).assign(
        Sessions=counts(96)
    )
    assert values(only(frame)) == frame.groupby("hour").Sessions.sum().tolist()


def test_a_share_stays_within_its_bounds_and_is_worded_as_one():
    tested = counts(60, 200)
    positive = np.random.default_rng(1).binomial(tested, np.linspace(0.4, 0.995, 60))
    frame = pd.DataFrame({"date": MONTHS, "positive": positive, "tested": tested})
    found = reportgen.analyze(frame, value="positive", per={"column": "tested"})
    assert found.results["series"]["kind"] == "share"
    assert 0.9 < found.forecast.forecast.iloc[-1] <= found.forecast.hi95.max() <= 1
    assert "share" in repr(found)
    assert "per tested" not in repr(found)
    assert "row 1" in refusal(build_frame, frame, value="tested", per={"column": "positive"}, kind="share")


def test_a_rate_for_every_100000():
    frame = crossed(date=WEEKS, region="NS").assign(cases=counts(60), population=[150_000, 50_000] * 30)
    series = only(frame, value="cases", per={"column": "population", "times": 100_000})
    assert latest(series) == (WEEKS[-1], counts(60)[-2:].sum() / 2)
    assert (series.about.label, series.measure.kind) == ("Cases per 100,000 population", "amount")


def test_zeros_where_nothing_was_measured_are_asked_about():
    frame = pd.DataFrame({"date": WEEKS, "% ILI": counts(30) / 7, "reporters": counts(30, 90, 1)})
    frame.loc[10:15, ["% ILI", "reporters"]] = 0
    unsampled, zeros = answers(build_frame, frame, value="% ILI")
    assert [values(only(frame, **keys))[12] for keys in (unsampled, zeros)] == [None, 0]


def test_a_status_that_only_marks_zeros_is_asked_about():
    frame = pd.DataFrame(
        {"date": WEEKS, "cases": counts(30), "status": ["valid"] * 24 + ["checked", "invalid"] * 3}
    )
    frame.loc[frame.status == "invalid", "cases"] = 0
    unsampled, zeros = answers(build_frame, frame)
    assert [values(only(frame, **keys))[25] for keys in (unsampled, zeros)] == [None, 0]


def test_a_shop_that_is_shut_on_sundays_has_true_zeros():
    dates = pd.date_range("2022-01-03", periods=70)
    frame = pd.DataFrame(
        {"date": dates, "name of day": dates.day_name(), "sales": counts(70, 900) * (dates.day_of_week < 6)}
    )
    assert values(only(frame)) == frame.sales.tolist()


@pytest.mark.parametrize(("text", "number"), [("<1", 0.5), ("Low", 41), (">400", 400)])
def test_the_first_answer_keeps_readings_beyond_a_limit(text, number):
    frame = pd.DataFrame({"date": WEEKS[:5], "glucose": ["55", "41", text, "90", "120"]})
    assert values(only(frame, **answers(build_frame, frame)[0]))[2] == number


def test_a_moving_average_a_running_total_and_a_steady_code_are_not_the_value():
    new = pd.Series(counts(140))
    frame = pd.DataFrame({"date": DAYS, "a1": new.rolling(7).mean().round(1), "b1": new, "c1": new.cumsum()})
    assert values(only(frame.assign(days_covered=[1] * 139 + [2]))) == new.tolist()


@pytest.mark.parametrize(("heading", "at"), [("# Missing values are -99.9\n", 3), ("", 29)])
def test_a_code_for_missing_is_taken_where_the_table_shows_it(series, heading, at):
    cells = [-99.9 if row == at else 5.5 + row % 4 for row in range(30)]
    assert values(series(heading + table("date,temp", WEEKS, cells)))[at] is None


def test_a_rate_is_truly_zero_where_something_was_measured():
    frame = pd.DataFrame({"date": WEEKS, "clicks": counts(30, 1), "shown": counts(30, 20, 1)})
    assert 0 in values(
        only(frame.assign(ctr=(100 * frame.clicks / frame.shown).round(2).astype(str) + "%"), value="ctr")
    )


def test_a_running_total_with_many_corrections_is_never_just_summed():
    steps_ = counts(140, 20) - 40 * (np.arange(140) % 12 == 11)
    frame = pd.DataFrame({"date": DAYS, "cases": steps_.cumsum()})
    assert (
        values(only(frame, **answers(build_frame, frame, every="week")[0]))
        == steps_.reshape(20, 7).sum(1).tolist()
    )


def test_a_meters_register_is_asked_about():
    frame = pd.DataFrame({"date": DAYS, "R4a": 7000 + counts(140, 3).cumsum()})
    assert values(only(frame, **answers(build_frame, frame)[0]))[1:] == counts(140, 3)[1:].tolist()


def test_cumulative_rates_are_not_added_over_places():
    frame, new = running("cumulative rate")
    offered = answers(build_frame, frame)
    assert [next(iter(keys)) for keys in offered] == ["where.state", "where.state", "by"]
    assert values(only(frame, where={"state": "A"})) == new.new[::2].tolist()


def test_a_skipped_bulletin_loses_no_month():
    frame = pd.DataFrame({"date": days("2021-01-03", 27, "7D"), "cumulative": 70 * np.arange(1, 28)}).drop(8)
    series = only(frame, every="month")
    assert (values(series)[1:6], set(statuses(series)[1:6])) == ([280, 310, 300, 310, 300], {"observed"})


def test_a_week_without_an_order_sold_nothing():
    frame = pd.DataFrame({"order_date": [*WEEKS[:9], *WEEKS[10:]] * 2, "quantity": counts(58) + 1})
    assert (values(only(frame))[9], set(statuses(only(frame)))) == (0, {"observed"})


def test_the_title_names_the_kinds_that_were_added():
    frame = crossed(date=WEEKS, host=["humans", "horses"]).assign(cases=counts(60))
    assert only(frame, kind="amount").about.title == "Cases: horses and humans together"


def test_daily_cases_that_open_high_and_never_fall_are_not_summed():
    frame = pd.DataFrame({"date": DAYS, "cases": 50_000 + counts(140, 200).cumsum()})
    assert answers(build_frame, frame, every="week")[0]["kind"] == "running_total"
