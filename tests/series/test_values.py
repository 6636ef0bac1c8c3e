import pytest

from tests.series.helpers import days, notices, offered, refusal, steps, table, values

MONTHS = days("2024-01-01", 4, "MS")


def cells(*texts, separator=",", name="sales"):
    quoted = [f'"{text}"' for text in texts]
    return table(f"date{separator}{name}", days("2024-01-01", len(texts), "MS"), quoted, separator=separator)


@pytest.mark.parametrize(
    ("texts", "separator", "expected", "unit"),
    [
        (["1.200,5", "3"], ";", [1200.5, 3], ""),
        (["1.200", "3,25"], ";", [1200, 3.25], ""),
        (["1.200.000", "3.000"], ";", [1_200_000, 3000], ""),
        (["1\xa0200,5", "0,125"], ";", [1200.5, 0.125], ""),
        (["1'200.50", "2"], ";", [1200.5, 2], ""),
        (["1,200", "950"], ",", [1200, 950], ""),
        (["1,5", "2,250"], ",", [1.5, 2.25], ""),
        (["12,34,567", "1"], ",", [1_234_567, 1], ""),
        (["1.200", "3.125"], ",", [1.2, 3.125], ""),
        (["$1,200", "($300)", "-$2", "$-1"], ",", [1200, -300, -2, -1], "$"),
        (["1.200,50 €", "7 €"], ";", [1200.5, 7], "€"),
        (["(300)", "−2", "5-", "+4"], ",", [-300, -2, -5, 4], ""),
        (["12%", "0.5 %"], ",", [12, 0.5], "%"),
        (["1.2E+03", ".5", "１２"], ",", [1200, 0.5, 12], ""),
    ],
)
def test_numbers_are_read_as_people_write_them(series, texts, separator, expected, unit):
    found = series(cells(*texts, separator=separator))
    assert (values(found), found.measure.unit) == (expected, unit)


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        (cells("1,200", "950", separator=";"), [1.2, 1200]),
        (cells("1.200", "2.500", separator=";"), [1200, 1.2]),
        (cells("1.200", "950"), [1.2, 1200]),
    ],
)
def test_a_column_that_reads_two_ways_stops_the_run(series, text, readings):
    assert [values(series(text, **keys))[0] for keys in offered(refusal(series, text))] == readings


def test_the_given_mark_settles_only_what_the_cells_leave_open(series):
    assert values(series(cells("1,200", "950"), decimal=",")) == [1.2, 950]
    assert values(series(cells("1.200", "9.5"), decimal=",")) == [1.2, 9.5]


def test_marks_for_missing_are_counted(series):
    found = series(cells("1", "n/a", "-", "", "NA", "#N/A", "0"))
    assert (values(found), steps(found)) == ([1, None, None, None, None, None, 0], {"no_value": 5})


@pytest.mark.parametrize("text", ["<5", "12 traps", "inf", "1e999", "1_000", "1,5", "5-10", "it's"])
def test_other_text_is_named_with_the_key_that_settles_it(series, text):
    content = cells("1.5", "2.5", text, "4.5")
    said = refusal(series, content)
    assert f"row 4: {text!r}" in said
    assert values(series(content, **offered(said)[-1])) == [1.5, 2.5, None, 4.5]
    replaced = series(content, replace={text: 2})
    assert (values(replaced)[2], notices(replaced)["replaced"].names) == (2, (text,))


def test_a_code_for_missing_is_not_taken_for_a_reading(series):
    text = cells("12.5", "-999.0", "-3", name="temp")
    assert [values(series(text, **keys))[1] for keys in offered(refusal(series, text))] == [None, -999]
    assert values(series(cells("-700", "-999", "400", name="profit")))[1] == -999


def test_mixed_units_are_never_added(series):
    assert "mixes units" in refusal(series, cells("$1", "€2"))
    text = table("date,weight,unit", MONTHS, [1, 2, 3, 4], ["kg", "KG", "lb", "kg"])
    chosen = series(text, **offered(refusal(series, text))[0])
    assert (values(chosen), chosen.measure.unit.lower()) == ([1, 2, None, 4], "kg")


def test_text_in_unused_rows_and_columns_does_not_matter(series):
    text = table("date,site,cases,note", MONTHS, "aaba", [1, 2, "<5", 3], ["1", "x", "", "<"])
    assert values(series(text, value="cases", where={"site": "a"})) == [1, 2, None, 3]


@pytest.mark.parametrize(
    "name", ["", "id", "obsNum", "Site ID", "trap_no", "week", "year", "zip", "latitude", "n"]
)
def test_an_id_or_calendar_column_is_never_the_value(series, name):
    assert values(series(table(f"{name},date,flow", [1, 2, 3, 4], MONTHS, [5, 9, 6, 7]))) == [5, 9, 6, 7]


def test_several_quantities_need_a_choice(series):
    text = table("date,cases,death count", MONTHS, [5, 9, 6, 7], [1, 0, 0, 2])
    assert offered(refusal(series, text)) == [{"value": "cases"}, {"value": "death count"}]
    assert "Did you mean 'cases'?" in refusal(series, text, value="casse")


def test_a_total_of_the_other_columns_is_recognised(series):
    found = series(table("date,males,females,total", MONTHS, [1, 2, 3, 4], [2, 2, 0, 1], [3, 4, 3, 5]))
    assert (values(found), found.covariates) == ([3, 4, 3, 5], {})


def test_a_table_that_lost_its_values_is_no_line_list(series):
    assert "No column of numbers" in refusal(series, table("date,site", days("2024-01-01", 8, "MS"), "a" * 8))
    assert "'cases' holds nothing" in refusal(series, cells("", "", name="cases"))


@pytest.mark.parametrize(
    ("name", "aggregate", "label"),
    [
        ("total_cases", "sum", "Total cases"),
        ("rainfall", "sum", "Rainfall"),
        ("maxTemp", "mean", "Max temp"),
        ("cases per 100k", "mean", "Cases per 100k"),
        ("cumulative_cases", "mean", "Cumulative cases"),
        ("co2", "mean", "CO2"),
    ],
)
def test_only_amounts_are_additive(series, name, aggregate, label):
    found = series(cells(3, 5, 4, name=name))
    assert (found.measure.aggregate, found.measure.additive, found.about.label, found.measure.unit) == (
        aggregate,
        aggregate == "sum",
        label,
        "",
    )


def test_zeros_that_follow_a_no_stop_the_run(series):
    text = table("date,catch,ok", days("2024-01-01", 7, "7D"), [4, 0, 0, 0, 0, 2, 3], "YNNNYYY")
    unsampled, true_zeros = offered(refusal(series, text))
    assert values(series(text, **unsampled)) == [4, None, None, None, 0, 2, 3]
    assert values(series(text, **true_zeros)) == [4, 0, 0, 0, 0, 2, 3]


@pytest.mark.parametrize("label", ["Total", "All regions"])
def test_dated_totals_are_not_counted_twice(series, label):
    text = table("date,region,cases", sorted(MONTHS[:2] * 3), ["N", "S", label] * 2, [1, 2, 3, 4, 5, 9])
    assert (values(series(text)), steps(series(text))) == ([3, 9], {"total": 2})
    assert values(series(text, where={"region": label})) == [3, 9]


def test_a_name_that_merely_contains_total_is_kept(series):
    text = table("date,brand,sales", sorted(MONTHS * 3), ["A", "B", "Total Care"] * 4, [1, 2, 7, 4, 5, 1] * 2)
    assert values(series(text)) == [10] * 4
    assert notices(series(text))["mixed"].column == "brand"
