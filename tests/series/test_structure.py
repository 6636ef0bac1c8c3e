"""What a table's own structure says of its columns, each beside its nearest innocent neighbour. All simulated."""

import numpy as np
import pandas as pd
import pytest

from reportgen.errors import InputError
from reportgen.questions import Question
from tests.series.helpers import answers, build_file, build_frame, counts, crossed, days, only, table, values

DAYS, WEEKS = days("2020-01-01", 300), days("2018-01-01", 100, "7D")


def smooth(size, level, seed=0):
    return (level + np.random.default_rng(seed).normal(0, 0.1, size).cumsum()).round(2)


def two_quantities(repeated, name="param", codes=(1, 2)):
    first = pd.DataFrame({"date": DAYS, name: codes[0], "temp": smooth(300, 20)})
    second = pd.DataFrame({"date": DAYS[-repeated:], name: codes[1], "temp": smooth(repeated, 8, 1)})
    return pd.concat([first, second]).sample(frac=1, random_state=0)


@pytest.mark.parametrize(("name", "codes"), [("param", (1, 2)), ("depth", (0.5, 2.5)), ("Tiefe", (0.5, 10))])
@pytest.mark.parametrize("repeated", [20, 100])
def test_a_few_numbers_that_tell_repeated_dates_apart_are_labels(name, codes, repeated):
    first, *_ = answers(build_frame, two_quantities(repeated, name, codes))
    assert list(first) == [f"where.{name}"]


def test_a_few_numbers_that_repeat_by_chance_are_no_labels():
    frame = pd.DataFrame({"date": DAYS * 2, "wind": counts(600, 3), "temp": np.tile(smooth(300, 20), 2)})
    assert values(only(frame, value="temp")) == list(smooth(300, 20))


@pytest.mark.parametrize("repeated", [1, 20, 300])
def test_unlike_levels_of_one_date_are_not_averaged_unasked(repeated):
    frame = two_quantities(repeated).drop(columns="param")
    assert answers(build_frame, frame)[-1] == {"aggregate": "mean"}


@pytest.mark.parametrize("repeated", [1, 20, 300, 3000])
@pytest.mark.parametrize("seed", range(3))
def test_replicates_are_averaged(repeated, seed):
    dates = np.resize(DAYS, 300 + repeated)
    frame = pd.DataFrame({"date": dates, "temp": np.random.default_rng(seed).normal(20, 1, len(dates)).round(2)})
    assert len(only(frame)) == 300


def sparse_counts(name, steady):
    frame = crossed(date=WEEKS, county=[f"County {at}" for at in range(20)], host=["people", "horses", "crows"])
    week, start = np.arange(len(frame)) // 60, np.tile(np.random.default_rng(0).integers(0, 90, 60), 100)
    frame = frame[(start <= week) & (week < start + 15)] if steady else frame.sample(frac=0.1, random_state=0)
    frame = frame.assign(**{name: counts(len(frame), 4)})
    return pd.concat([frame, frame.iloc[::7]])


@pytest.mark.parametrize(("name", "steady"), [("new_cases", False), ("admissions", True)])
def test_a_sparse_table_of_counts_with_repeats_is_no_list_of_sales(name, steady):
    assert "where.host" in {key for one in answers(build_frame, sparse_counts(name, steady)) for key in one}


def sales(**more):
    rng = np.random.default_rng(0)
    columns = {name: rng.choice(labels, 900) for name, labels in {"date": DAYS, **more}.items()}
    return pd.DataFrame(columns | {"sales": rng.integers(5, 90, 900)})


@pytest.mark.parametrize(
    "frame",
    [
        sales(paid=["cash", "card", "cheque"], clerk=["Ann", "Bo", "Cy", "Di", "Ed"]),
        sales(coupon=["10% off", "20% off", *[""] * 10]),
        sales(coupon=["10% off", "20% off"]).assign(order_id=range(900)),
    ],
)
def test_a_list_of_sales_is_added_over_its_details(frame):
    assert np.nansum(only(frame).value) == frame["sales"].sum()


def side_by_side(header, gap=True):
    months = days("2015-01-01", 40, "MS")
    right = [[*column, *[""] * 260] for column in (months, range(1000, 1040))]
    return table(header, DAYS, counts(300), *[[""] * 300] * gap, *right)


@pytest.mark.parametrize(("header", "gap"), [("Day,Hires,,Month,Paid", True), ("Tag,Hires,Monat,Paid", False)])
def test_a_value_is_dated_by_its_own_table(series, header, gap):
    text = side_by_side(header, gap)
    assert answers(series, text) == [{"value": "Hires"}, {"value": "Paid"}]
    monthly = series(text, value="Paid")
    assert (monthly.date(0), values(monthly)) == ("2015-01-01", list(range(1000, 1040)))
    assert values(series(text, value="Hires")) == list(counts(300))
    (own,) = answers(series, text, value="Paid", date=header[:3])
    assert values(series(text, **own)) == values(monthly)


def test_tables_of_one_length_are_told_apart_by_their_repeated_names(series):
    text = table("Date,Price,Date,Price", DAYS, smooth(300, 20), days("2010-01-01", 300), smooth(300, 50))
    second = series(text, value="Price (column 4)")
    assert (second.date(0), second.about.label) == ("2010-01-01", "Price")


def test_a_second_date_of_the_same_rows_begins_no_table(series):
    shipped = [*DAYS[2:], "", ""]
    text = table("ordered,price,shipped,postage", DAYS, counts(300), shipped, [*counts(298), "", ""])
    assert series(text, date="ordered", value="postage").date(0) == DAYS[0]
    text = table("day,price,,month,postage", DAYS, counts(300), [""] * 300, [d[:7] for d in DAYS], counts(300))
    assert series(text, value="postage").calendar.every == "day"


@pytest.mark.parametrize(
    ("spelling", "step", "first"),
    [
        ("KALW-%G%V", "7D", "2018-01-01"),
        ("A10-%Y%m", "MS", "2018-01-01"),
        ("run_%Y-%m-%d_final", "D", "2018-01-01"),
        ("Stand %d.%m.%Y", "D", "2018-01-01"),
    ],
)
def test_words_that_all_dates_share_are_passed_over(built, spelling, step, first):
    text = table("C-Z-0,cases", days("2018-01-01", 70, step, spelling), counts(70))
    found = built(text)
    assert (found.groups[0].date(0), values(found.groups[0])) == (first, list(counts(70)))
    assert values(built(text, date_format=found.settings.date_format).groups[0]) == list(counts(70))


def test_a_shared_word_makes_no_date_of_a_number(series):
    assert (
        len(series(table("date,ref,cases", DAYS, days("2019-01-01", 300, "D", "INV-%Y%m%d"), counts(300)))) == 300
    )
    quarters = [f"Negyed {at % 4 + 1}/{2010 + at // 4}" for at in range(40)]
    with pytest.raises(InputError):
        series(table("period,cases", quarters, counts(40)))


@pytest.mark.parametrize("grades", [["weak", "clear", "strong"], ["weak", "clear"]])
def test_a_grade_of_the_result_divides_nothing(grades):
    frame = crossed(date=WEEKS, site=[f"Works {at}" for at in range(20)])
    frame = pd.concat([frame, frame[frame["site"] == "Works 3"].iloc[::4]])
    level = np.random.default_rng(0).uniform(0, len(grades), len(frame))
    frame = frame.assign(concentration=level.round(3), reading=np.array(grades)[level.astype(int)])
    assert len(build_frame(frame, by="site").groups) == 20


def test_of_many_labels_that_begin_together_only_the_likeliest_is_asked_about():
    old = crossed(date=WEEKS[:50], disease=["Mumps", "Hand, foot, mouth disease", "Chikungunya fever", "Grippe"])
    new = crossed(date=WEEKS[50:], disease=["Mumps", "Botulism", "Chikungunya", "Ebola", "HFMD", "Flu", "Zika"])
    frame = pd.concat([old, new]).assign(cases=counts(550))
    same, different = answers(build_frame, frame, **{"where.disease": "Hand, foot, mouth disease"})
    assert same == {"where.disease": ["Hand, foot, mouth disease", "HFMD"]}
    assert (len(only(frame, **same)), len(only(frame, **different))) == (100, 50)
    for answer in answers(build_frame, frame, **{"where.disease": "Grippe"}):
        only(frame, **answer)
    both, _ = answers(build_frame, frame, **{"where.disease": [*same["where.disease"], "Chikungunya fever"]})
    assert len(only(frame, **both)) == 100


def test_stray_numbers_make_no_value_of_a_column_of_words():
    zone = [str(at) if at % 25 == 0 else ["Core", "Outer"][at % 2] for at in range(300)]
    assert values(only(pd.DataFrame({"date": DAYS, "ring": zone, "height": smooth(300, 9)}))) == list(
        smooth(300, 9)
    )


@pytest.mark.parametrize(
    ("labels", "share", "added"),
    [
        (["Subscribed", "Not subscribed"], 0.3, True),
        (["Mitglied", "Nicht-Mitglied"], 3, True),
        (["Audited", "Unaudited"], 1.02, False),
        (["Adjusted", "Not adjusted"], 0.5, False),
        (["Budget", "Actual"], 0.3, False),
    ],
)
def test_a_label_and_its_negation_are_parts(labels, share, added):
    frame = crossed(date=DAYS, status=labels).assign(views=counts(600, np.tile([500, 500 * share], 300)))
    if added:
        assert only(frame).value.sum() == frame["views"].sum()
    else:
        with pytest.raises(Question):
            only(frame)


def test_periods_that_tile_across_a_change_of_the_clocks_are_dated_by_their_start(built):
    starts = pd.date_range("2024-03-20", periods=500, freq="h", tz="Europe/Berlin")
    ends = starts.tz_localize(None) + pd.Timedelta(hours=1)
    ends = ends.where(ends != "2024-03-31 02:00", pd.Timestamp("2024-03-31 04:00"))
    text = table("Zeit von,Zeit bis,kWh", starts.strftime("%F %R"), ends.strftime("%F %R"), counts(500))
    assert built(text).settings.date == ("Zeit von",)


def test_codes_are_spelt_out_though_their_series_begin_late(series):
    head = "Title,Base rate,Bill rate,Bond rate,Swap rate\nSource,Bank,Bank,Market,Market\nUnits,%,%,%,%\n,,,,\n"
    late = [*[""] * 250, *smooth(50, 4)]
    text = head + table("Series ID,FBASE,FBILL,FBOND,FSWAP", DAYS, *(smooth(300, 9, at) for at in range(3)), late)
    assert series(text, value="FSWAP").about.label == "Swap rate (%)"


def test_the_title_says_what_the_cells_of_a_cross_table_count(series):
    head = "Arrivals by purpose and port,,,,\n,Business,,Total purposes,\n"
    parts = [counts(300, mean) for mean in (10, 30, 50, 200)]
    text = head + table(",Dover,Total ports,Dover,Total ports", DAYS, *parts)
    first, second, *_ = answers(series, text)
    assert series(text, **first).about.label == "Arrivals"
    assert series(text, **second).about.label.startswith("Arrivals, Business")


@pytest.mark.parametrize(
    ("file", "column", "label", "title"),
    [
        ("daily_steps", "value", "Daily steps", "Daily steps"),
        ("steps_2020_final", "value", "Value", "Steps 2020 final"),
        ("adult_moths", "Town wide average", "Town wide average", "Adult moths: Town wide average"),
    ],
)
def test_the_file_says_what_its_column_does_not(tmp_path, file, column, label, title):
    path = tmp_path / f"{file}.csv"
    path.write_text(table(f"date,{column}", DAYS, counts(300)))
    about = build_file(path).groups[0].about
    assert (about.label, about.title) == (label, title)


def test_whole_numbers_that_are_divided_in_many_ways_are_offered_added_first():
    frame = crossed(date=WEEKS, a=["A-1", "A-2"], b=["B-1", "B-2"], c=["C-1", "C-2"])
    assert answers(build_frame, frame.assign(anz=counts(800)))[0] == {"kind": "amount"}


def test_a_total_beside_a_share_is_not_offered_first():
    frame = pd.DataFrame({"date": DAYS, "% ill": smooth(300, 9), "total patients": counts(300, 900)})
    assert answers(build_frame, frame)[0] == {"value": "% ill"}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("lag", [1, 4, 12])
def test_a_columns_growth_is_no_second_quantity(lag, order):
    level, other = (pd.Series(smooth(60, 10, seed) * 10).round(1) for seed in (0, 1))
    frame = pd.DataFrame({"date": days("2015-01-01", 60, "MS"), "Stand": level})
    own, unrelated = (frame.assign(Zuwachs=(100 * one.pct_change(lag)).round(1)) for one in (level, other))
    assert values(only(own[::order])) == list(level)
    assert len(answers(build_frame, unrelated[::order])) == 2
