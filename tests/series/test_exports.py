"""Quirks of exports from dashboards, devices and data portals. All tables are simulated."""

import numpy as np
import pandas as pd
import pytest

from tests.series.helpers import WEEKS, build_file, counts, crossed, days, only, table, values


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
