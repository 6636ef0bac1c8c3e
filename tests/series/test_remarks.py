"""Prose in and around a table changes none of its numbers. All tables are simulated."""

import csv

import numpy as np
import pandas as pd
import pytest

from tests.series.helpers import answers, build_frame, counts, crossed, days, only, refusal, table, values

LINES = [
    *("", "", "Snow", "# Note", "Causes:", "Late trains, 12, 14", "Works; 3; 4", "Strike\t2\t5"),
    *('A "slow" line', "2021-03-01;9;9", "- 3 March, fog, 20 trains", "  indented   by   spaces  4  5"),
]


@pytest.mark.parametrize("seed", range(40))
def test_remarks_of_many_lines_lose_no_row(series, seed):
    random = np.random.default_rng(seed)
    frame = crossed(date=days("2019-01-01", 30, "MS"), region=["North", "South", "West"])
    frame["passengers"] = counts(90, 500, seed)
    frame["remark"] = ["\n".join(random.choice(LINES, random.integers(0, 7))) for _ in range(90)]
    text = frame.to_csv(index=False, sep=",;\t"[seed % 3], quoting=(csv.QUOTE_MINIMAL, csv.QUOTE_ALL)[seed % 2])
    assert values(series(text)) == frame.groupby("date").passengers.sum().tolist()


def test_remarks_do_not_make_a_table_of_places_a_list_of_people():
    frame = crossed(date=days("2019-01-01", 30, "MS"), region=["North", "South"])
    frame = frame.assign(prévus=counts(60, 900), annulés=counts(60, 9, 1))
    frame["remark"] = [f"Trains were held up on {n} days by snow and by works" for n in range(60)]
    assert answers(build_frame, frame) == [{"value": "prévus"}, {"value": "annulés"}]


DAYS, FLOWS = days("2021-01-01", 400), (counts(400) / 10).tolist()


def test_a_sentence_with_many_commas_is_no_header(series):
    prose = ['" Cite "Air, Water, Earth", editors, Lee, A., Ng, B., Press "', *['" and so it goes on "'] * 4]
    text = "\n".join([*prose, table("Date,flow,flow", DAYS, FLOWS, counts(400))])
    assert values(series(text, value="flow")) == FLOWS


@pytest.mark.parametrize(
    "facts",
    [
        "file,made,2022-03-04T12:14:01\nstation,id,39\nstation,name,Millford\ntype,id,gdf\ntype,units,m3/s\n"
        "data,first,2021-01-01\n",
        "Station:,Millford\nRiver:,Mill\nDatum:\n01.01.1952,140\nUnit:,m3/s\nExport:,01.01.2022 00:00\nValues:\n",
    ],
)
def test_a_list_of_keys_is_no_header(series, facts):
    read = series(facts + table("", DAYS, FLOWS).lstrip())
    assert (values(read), read.measure.unit, read.date(0)) == (FLOWS, "m3/s", DAYS[0])
    assert "Millford" in read.about.title


def test_a_flag_after_the_last_column_shifts_nothing(series):
    flagged = [f"{flow},E" if at % 90 == 80 else flow for at, flow in enumerate(FLOWS)]
    assert values(series(table("date,flow", DAYS, flagged))) == FLOWS
    assert "more cells" in refusal(series, table("date,flow", DAYS, [*FLOWS[:-1], "1,5"]))


def valid_from_and_to(amounts):
    starts = pd.bdate_range("2022-01-03", periods=200)
    frame = pd.DataFrame({"desde": starts, "hasta": starts + pd.to_timedelta(2 * (starts.day_of_week == 4), "D")})
    level = (400 + np.random.default_rng(0).normal(size=200).cumsum()).round(2)
    return frame.assign(valor=level * np.where(amounts & (starts.day_of_week == 4), 3, 1))


def test_a_rate_that_is_valid_over_the_weekend_holds_on_each_of_its_days():
    frame = valid_from_and_to(amounts=False)
    assert values(only(frame)) == frame.set_index("desde").valor.asfreq("D").ffill().tolist()


def test_an_amount_for_the_weekend_is_not_repeated():
    assert set(values(only(valid_from_and_to(amounts=True)))[4::7]) <= {None}


def test_a_diary_with_long_lapses_keeps_its_days():
    dates = [*days("2019-01-01", 100), *days("2020-03-01", 20), *days("2021-01-05", 12, "45D")]
    series = only(pd.DataFrame({"date": dates, "steps": counts(132, 8000)}))
    assert [one for one in values(series) if one is not None] == counts(132, 8000).tolist()


def test_irregular_heights_about_a_datum_are_levels():
    dates = pd.Timestamp("2015-01-01") + pd.to_timedelta(
        np.random.default_rng(0).integers(8, 22, 200).cumsum(), "D"
    )
    frame = pd.DataFrame({"datum": dates, "stand": (60 * np.sin(np.arange(200) / 9)).round()})
    expected = frame.groupby(frame.datum.dt.to_period("M")).stand.mean().tolist()
    assert values(only(frame, every="month")) == pytest.approx(expected)


def test_the_separator_is_found_below_a_thousand_comments(series):
    comments = "".join(f"# Gauge {at}, checked, and found sound\n" for at in range(1200))
    assert values(series(comments + table("date;flow", DAYS, FLOWS, separator=";"))) == FLOWS
