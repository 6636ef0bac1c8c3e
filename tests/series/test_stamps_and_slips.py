"""Dates that slip, stamps that close a period, and what a file says beside its table."""

import json

import numpy as np
import pandas as pd
import pytest

from reportgen.config.schema import Config
from reportgen.questions import Question
from reportgen.series.interview import build_or_ask
from reportgen.table.source import frame_source
from tests.series.helpers import (
    answers,
    build_file,
    build_frame,
    counts,
    crossed,
    days,
    latest,
    only,
    refusal,
    statuses,
    table,
    values,
)


def saved(tmp_path, text, name="data.csv"):
    (path := tmp_path / name).write_text(text, encoding="utf-8")
    return path


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("years", [(2018, 2019, 2020), (2018,), (2011,)])
def test_mistyped_years_that_break_the_order_are_a_question(order, years):
    dates = days("2012-01-01", 2170)
    at = 100 if years[0] < 2012 else 1960
    for step, year in enumerate(years):
        dates[at + step] = f"{year}{dates[at + step][4:]}"
    frame = pd.DataFrame({"date": dates, "stored": counts(2170) + 0.5}).drop(range(700, 705))[::order]
    series = only(frame, **answers(only, frame)[0])
    assert (series.date(0), latest(series)[0]) == ("2012-01-01", dates[-1])


def test_a_place_that_reports_again_after_a_year_is_no_slip():
    dates = [*days("2012-01-01", 1000), *days("2014-11-01", 1000)]
    frame = pd.DataFrame({"date": [*dates, "2018-08-01", *dates], "region": ["A"] * 2001 + ["B"] * 2000})
    assert only(frame.assign(cases=counts(4001))).date(0) == "2012-01-01"


def test_a_repeated_day_is_a_question_despite_a_long_pause():
    dates = [*days("2015-01-01", 200), *days("2016-01-01", 200)]
    dates[50] = dates[300]
    assert "repeat the date" in refusal(only, pd.DataFrame({"date": dates, "stored": counts(400) + 0.5}))


def register(tmp_path, name, stamps, first=5000, **keys):
    totals = first + np.arange(len(stamps)).cumsum()
    path = saved(tmp_path, table(f"time,{name}", stamps, totals))
    return build_file(path, kind="running_total", **keys).groups[0]


MIDNIGHTS = days("2024-03-01", 20, spelling="%Y-%m-%d %H:%M:%S")


@pytest.mark.parametrize("first", [0, 5000])
def test_a_meters_rise_belongs_to_the_day_before_midnight(tmp_path, first):
    series = register(tmp_path, "Zählerstand kWh", MIDNIGHTS, first)
    assert latest(series) == ("2024-03-19", 19)
    assert [one for one in values(series) if one is not None] == list(range(1, 20))
    cut = register(tmp_path, "kWh", MIDNIGHTS, first, start="2024-03-05", end="2024-03-07")
    assert values(cut) == [5, 6, 7]


def test_a_last_reading_later_in_the_day_shows_a_register(tmp_path):
    series = register(tmp_path, "counter", [*MIDNIGHTS, "2024-03-20 14:36:00"])
    assert (latest(series), statuses(series)[-1]) == (("2024-03-19", 19), "partial")


def test_monthly_and_hourly_registers_close_their_periods(tmp_path):
    months = days("2020-01-01", 20, "MS", "%Y-%m-%d %H:%M")
    assert latest(register(tmp_path, "gas m3", months)) == ("2021-07-01", 19)
    hours = days("2024-03-01", 73, "h", "%Y-%m-%d %H:%M")
    assert latest(register(tmp_path, "kWh", hours, every="day")) == ("2024-03-03", sum(range(49, 73)))


def test_other_running_totals_keep_their_dates(tmp_path):
    assert latest(register(tmp_path, "cases", MIDNIGHTS)) == ("2024-03-20", 19)
    assert latest(register(tmp_path, "kWh", days("2024-03-01", 20))) == ("2024-03-20", 19)
    assert latest(register(tmp_path, "kWh", MIDNIGHTS, first=3)) == ("2024-03-20", 19)


def test_fractions_called_a_count_are_not_added_unasked():
    frame = crossed(date=days("2020-01-06", 30, "7D"), location="ABC")
    assert only(frame.assign(count=counts(90))).measure.kind == "amount"
    assert {"aggregate": "mean"} in answers(only, frame.assign(count=counts(90) / 4))


def test_json_gives_the_unit_and_the_name_beside_its_records(tmp_path):
    records = [{"date": day, "value": 10 + at % 7} for at, day in enumerate(days("2024-01-01", 28))]
    text = json.dumps({"production": {"key": "a secret", "unit": "kWh", "values": records}})
    (series,) = build_file(saved(tmp_path, text, "data.json"), every="week").groups
    assert (series.about.title, series.measure.unit, values(series)[0]) == ("Production", "kWh", 91)


def test_week_codes_stand_in_for_a_misdated_week():
    dates = pd.date_range("2014-01-05", periods=120, freq="7D")
    codes = [
        f"{2014 + (at >= 52) + (at >= 104)}{(at + 1 if at < 52 else (at - 52) % 52) + 1:02}" for at in range(120)
    ]
    frame = pd.DataFrame({"inicio": dates.strftime("%Y-%m-%d"), "SE": codes, "cases": counts(120, 300)})
    assert build_frame(frame, value="cases").settings.date == ("inicio",)
    frame.loc[60, "inicio"] = f"{dates[60] - pd.Timedelta(days=4):%Y-%m-%d}"
    assert values(only(frame, value="cases")) == list(frame["cases"])
    assert answers(only, frame, value="cases", date="inicio")[0]["date"] == "SE"


def test_a_figure_beside_an_answer_adds_the_other_labels():
    frame = crossed(date=days("2020-01-01", 24, "MS"), way=["In", "Out"], flight=["Home", "Abroad"])
    frame["passengers"] = counts(96, 500)
    config = Config(source={"csv": "frame"})
    with pytest.raises(Question) as caught:
        build_or_ask(config, lambda one: frame_source(frame, one.series), 1)
    answer = caught.value.answers[0]
    ((key, label),) = answer.settings.items()
    last = frame[-4:]
    assert answer.gives.startswith(f"{last[last[key.split('.')[-1]] == label]['passengers'].sum():,} ")


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%m/%d/%Y %I:%M:%S %p"])
def test_the_day_of_an_export_does_not_rival_the_period(spelling):
    frame = crossed(period=days("2018-01-01", 40, "MS", spelling), region="ABC").assign(cases=counts(120))
    late = pd.to_datetime(frame["period"], format=spelling).clip(lower=pd.Timestamp("2019-06-01")) + pd.Timedelta(
        hours=1100
    )
    assert build_frame(frame.assign(extracted=late.dt.strftime("%Y-%m-%d %H:%M"))).settings.date == ("period",)


def test_a_week_that_lacks_many_places_is_partial_in_a_panel_that_varies():
    frame = crossed(date=days("2020-01-06", 40, "7D"), district=[f"D{at}" for at in range(60)])
    week, place = np.divmod(np.arange(len(frame)), 60)
    frame = frame.assign(cases=counts(len(frame)))[~((week < 15) & (place == 0) | (week == 20) & (place < 20))]
    assert [at for at, status in enumerate(statuses(only(frame))) if status == "partial"] == [20]


def test_the_latest_weeks_give_the_weekday():
    starts = pd.to_datetime([*days("2023-01-07", 60, "7D"), *days("2024-03-04", 10, "7D")])
    frame = pd.DataFrame({"start": starts, "end": starts + pd.Timedelta(days=6), "cases": counts(70)})
    series = only(frame)
    assert (latest(series)[0], values(series)) == ("2024-05-06", list(frame["cases"]))


def test_one_year_of_weeks_under_a_longer_name():
    frame = crossed(anio=[2023], semanas_epidemiologicas=range(1, 41), region="AB").assign(cases=counts(80))
    assert only(frame).date(0) == "2023-01-01"
    assert "one row for each 'region'" in refusal(only, pd.concat([frame, frame[:1]]))


def test_whole_numbers_beside_a_species_may_be_a_catch():
    frame = crossed(date=days("2020-06-01", 12, "7D"), site="ABC", species=["pipiens", "vexans"])[2:]
    assert answers(only, frame.assign(HEMBRAS=counts(70, 2) ** 2))[0]["per"] == "collection"


def test_a_title_does_not_add_yes_to_no():
    frame = crossed(date=days("2020-06-01", 12, "7D"), insured=["Yes", "No"]).assign(cases=counts(24))
    assert only(frame, kind="amount").about.title == "Cases"


def test_tables_below_one_another(tmp_path):
    span = "# Start date: 20240301\n# End date: 20240310\n"
    parts = [
        table("Country,Users", ["DE", "FR", "US"], [1, 2, 3]),
        table("Nth day,Sessions", [f"{day:04}" for day in range(10)], range(5, 15)),
        table("Nth day,Clicks,Views", range(10), range(20, 30), range(40, 50)),
    ]
    path = saved(tmp_path, "\n".join(span + part for part in parts))
    assert latest(build_file(path).groups[0]) == ("2024-03-10", 14)
    assert latest(build_file(path, {"sheet": "Nth day, Clicks, Views"}, value="Views").groups[0])[1] == 49
    assert "below one another" in refusal(build_file, saved(tmp_path, "\n# Next\n".join(parts)))


def test_rows_below_a_remark_are_the_same_table(tmp_path):
    first, second = (table("date,cases", days(start, 5), range(5)) for start in ("2024-01-01", "2024-01-06"))
    assert len(build_file(saved(tmp_path, f"{first}\n# Later\n{second}")).groups[0]) == 10


def test_the_number_of_a_record_is_no_value():
    record = np.repeat(np.arange(120), 3)
    dates = np.array(days("2020-01-06", 30, "7D"))[record // 4]
    frame = pd.DataFrame({"Akte": 3000 + record, "date": dates, "cases": counts(360)})
    assert build_frame(frame).settings.value == "cases"


def test_a_week_without_a_payment_had_none():
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta([d for d in range(200) if d % 35 in (0, 1, 9, 17)], "D")
    notes = [f"Card payment to shop {at}" for at in range(len(dates))]
    frame = pd.DataFrame({"date": dates, "text": notes, "amount": counts(len(dates)) - 90.25})
    assert None not in values(only(frame, kind="amount", every="week"))
    assert None in values(only(frame.assign(amount=counts(len(dates))), kind="amount", every="week"))


@pytest.mark.parametrize(
    ("head", "tail", "unit"),
    [
        ("date,stored\n,(Ml)", "", "Ml"),
        ("Trade in goods\nMillions of dollars\ndate,exports", "", "millions of dollars"),
        ("Trade in goods\nMillions of dollars\ndate,percent of GDP", "", ""),
        ("date,ozone,status", ",V ugm-3", "ugm-3"),
    ],
)
def test_a_unit_that_the_file_states(tmp_path, head, tail, unit):
    text = table(head, days("2024-01-01", 20), [f"{one}.5{tail}" for one in counts(20)])
    assert build_file(saved(tmp_path, text)).groups[0].measure.unit == unit
