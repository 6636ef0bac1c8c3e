"""What a quantity is called where its column says little. All tables are simulated."""

import json

import pandas as pd
import pytest

from tests.series.helpers import counts, days, only, table, values

DAYS = days("2022-01-01", 59)


def test_captions_give_the_quantity_its_unit_and_its_station(series):
    captions = "# Title: STATION FILE\n# Station: Millford\n# Content: Mean daily discharge\n# Unit: m³/s\n"
    text = captions + table("date;Value", DAYS, counts(59), separator=";")
    monthly = series(text, every="month")
    assert (monthly.about.title, monthly.measure.unit) == ("Mean daily discharge: Millford", "m³/s")
    assert values(monthly)[0] == round(counts(59)[:31].mean(), 9)


def test_a_metric_value_is_named_by_its_metric():
    frame = pd.DataFrame({"date": DAYS, "metric": "Hospital admissions", "metric_value": counts(59)})
    monthly = only(frame, every="month")
    assert (monthly.about.label, values(monthly)[0]) == ("Hospital admissions", counts(59)[:31].sum())


def test_a_header_in_two_languages_takes_its_name_from_the_title(series):
    monthly = series("Daily rainfall at the pier\n" + table("date,數值/Value", DAYS, counts(59)), every="month")
    assert (monthly.about.label, values(monthly)[0]) == ("Daily rainfall at the pier", counts(59)[:31].sum())


def test_a_title_loses_the_numbers_of_its_footnotes(series):
    assert series("Price index 1 2 3\n" + table("date,value", DAYS, counts(59))).about.label == "Price index"


def test_json_rows_take_the_names_beside_them_under_any_key(series):
    rows = list(zip(DAYS, counts(59).tolist(), strict=True))
    read = series(json.dumps({"HEAD": ["day", "fish-past-the-weir"], "BODY": rows}))
    assert (read.about.label, values(read)) == ("Fish past the weir", counts(59).tolist())


def test_a_series_code_goes_into_the_title_and_begins_no_sentence(series):
    title = "Tipo de cambio de las principales monedas, como promedio del período en soles"
    about = series(f',PN01234PM\n,"{title}"' + table("", DAYS, counts(59) / 10)).about
    assert (about.label, about.title) == ("Value", f"{title}: PN01234PM")


def test_a_flag_s_description_names_no_quantity():
    frame = pd.DataFrame({"date": DAYS, "Element": "Yield", "Flag Description": "Official figure"})
    assert only(frame.assign(Value=counts(59))).about.label == "Yield"


def test_an_address_names_no_quantity():
    frame = pd.DataFrame({"date": DAYS, "measure": "http://example.org/id/flow-86400", "value": counts(59)})
    assert "http" not in only(frame).about.title


@pytest.mark.parametrize(
    ("column", "scale", "unit"),
    [("UNIT_MULT", 6, "million EUR"), ("UNIT_MULT", 0, "EUR"), ("SCALAR_FACTOR", "thousands", "thousand EUR")],
)
def test_a_column_may_give_the_power_of_ten_of_the_unit(column, scale, unit):
    frame = pd.DataFrame({"date": DAYS, "UNIT_MEASURE": "EUR", column: scale, "OBS_VALUE": counts(59)})
    assert only(frame).measure.unit == unit


def test_json_rows_take_the_list_called_columns_before_another_of_its_length(series):
    rows = list(zip(DAYS, counts(59).tolist(), strict=True))
    read = series(json.dumps({"types": ["date", "integer"], "columns": ["day", "salmon"], "data": rows}))
    assert (read.about.label, values(read)) == ("Salmon", counts(59).tolist())
