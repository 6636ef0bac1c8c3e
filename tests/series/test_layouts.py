"""Sections, lists of changes and crossed codes, each beside its nearest innocent neighbour. All simulated."""

import numpy as np
import pandas as pd
import pytest

from reportgen.series.off_season import off_season
from reportgen.series.series import Status
from tests.series.helpers import (
    answers,
    build_file,
    build_frame,
    counts,
    crossed,
    days,
    notices,
    only,
    refusal,
    table,
    values,
)

DAYS, WEEKS = days("2020-01-01", 120), days("2020-01-06", 30, "7D")


def sheet(year, headings, months=12):
    rows = [["Kind", *days(f"{year}-01-01", months, "MS", "%b %Y")]]
    for at, heading in enumerate(headings):
        rows += [[heading, *[""] * months]] * bool(heading)
        rows += [[kind, *counts(months, 500, year + 9 * at + len(kind))] for kind in ("Food", "Fuels", "Clothes")]
    return rows


def as_text(rows):
    return "Monthly sales\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize("headings", [("Not adjusted", "Adjusted"), ("Tabelle 1", "Tabelle 2")])
def test_heading_rows_tell_repeated_labels_apart(built, series, headings):
    rows = sheet(2020, headings)
    offered = [one.get("where.section") for one in answers(built, as_text(rows), where={"Kind": "Food"})]
    assert set(headings) <= set(offered)
    assert values(series(as_text(rows), where={"Kind": "Food", "section": headings[1]})) == rows[6][1:]


def test_repeated_rows_of_a_wide_table_without_headings_are_a_question(built):
    assert answers(built, as_text(sheet(2020, ["", ""])), where={"Kind": "Food"})[0]["duplicates"] == "keep"


def test_year_sheets_with_their_own_dates_are_stacked(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "sales.xlsx", engine="openpyxl") as book:
        for year, months in ((2021, 9), (2020, 12)):
            rows = pd.DataFrame(sheet(year, ["Raw", "Adjusted(2)"], months))
            rows.to_excel(book, sheet_name=str(year), header=False, index=False)
    assert len(build_file(path, where={"Kind": "Food", "section": "Adjusted"}).groups[0]) == 21


def test_a_second_run_through_the_dates_is_a_question_but_two_sales_a_day_are_not():
    twice = pd.DataFrame({"date": DAYS * 2, "sales": counts(240)})
    assert answers(build_frame, twice) == [{"duplicates": "keep"}]
    assert sum(values(only(twice.sort_values("date")))) == twice["sales"].sum()


def irregular(steps, name="date"):
    dates = pd.Timestamp("2001-01-01") + pd.to_timedelta(
        np.random.default_rng(1).geometric(0.02, 80).cumsum(), "D"
    )
    return pd.DataFrame({name: dates, "level": (20 + steps.cumsum()).round(2)})


@pytest.mark.parametrize(
    "frame",
    [
        irregular(np.random.default_rng(0).choice([-0.5, -0.25, 0.25, 0.5], 80), "Datum"),
        irregular(np.random.default_rng(0).normal(0, 1, 80), "effective date"),
    ],
)
def test_a_level_holds_from_one_change_to_the_next(frame):
    assert answers(build_frame, frame[::-1])[0] == {"gaps": "hold"}
    held = only(frame[::-1], gaps="hold", every="month")
    assert "held" in [notice.code for notice in held.about.notices]
    daily = frame.set_index(frame.columns[0])["level"]
    daily = daily.reindex(pd.date_range(daily.index[0], daily.index[-1] + pd.offsets.MonthEnd(0))).ffill()
    np.testing.assert_allclose(held.value, daily.resample("MS").mean())
    assert (held.status[1:] == Status.OBSERVED).all()


def test_even_steps_under_a_date_of_change_hold_unasked():
    frame = irregular(np.random.default_rng(0).choice([-0.5, -0.25, 0.25, 0.5], 80), "Date Changed")
    assert values(only(frame)) == values(only(frame, gaps="hold")) != values(only(frame, gaps="keep"))


def test_a_code_is_no_denominator():
    dust = np.random.default_rng(0).uniform(2, 12, 120).round(1)
    frame = pd.DataFrame({"date": DAYS, "dust": dust, "air index": (dust / 0.24).round(2), "state_code": 24})
    assert only(frame, value="air index", every="month").measure.per == ""


def test_a_legend_spells_out_a_code_that_begins_like_a_mean(series):
    legend = "id,label,description\nAVG.RP,Repo rate (%),Repo rate (%)\nVOL.RP,Repo volume,Repo volume\n\n"
    text = legend + table("date,AVG.RP,VOL.RP", DAYS, counts(120) / 8, counts(120, 900))
    assert series(text, value="AVG.RP").about.title.startswith("Repo rate")


@pytest.mark.parametrize(("second_year", "paused"), [(52, True), (65, False)])
def test_a_gap_at_a_time_that_the_next_year_sampled_is_a_lapse(second_year, paused):
    weeks = pd.Series(days("2014-03-24", second_year + 2, "7D")).drop(range(2, 28))
    frame = pd.DataFrame({"date": weeks, "level": counts(len(weeks)) / 8})
    assert off_season(only(frame)).any() == paused


@pytest.mark.parametrize("digits", [0, 1, 2])
@pytest.mark.parametrize("seed", range(5))
def test_spot_readings_are_asked_nothing(digits, seed):
    frame = irregular(np.random.default_rng(seed).normal(0, 0.5, 80))
    assert only(frame.assign(level=frame["level"].round(digits))).measure.kind == "level"


def test_an_amount_cannot_hold():
    assert "only a level" in refusal(build_frame, pd.DataFrame({"date": DAYS, "sales": counts(120)}), gaps="hold")


@pytest.mark.parametrize(("hour", "date"), [(24, "end time"), (21, "start time")])
def test_nights_are_dated_by_the_end_that_gives_one_a_day(hour, date):
    start = pd.to_datetime(DAYS) + pd.to_timedelta(60 * hour + counts(120, 900) - 900, "min")
    frame = pd.DataFrame({"start time": start, "end time": start + pd.Timedelta(hours=8), "score": counts(120)})
    assert build_frame(frame).settings.date == (date,)


def test_codes_that_tell_rows_apart_together_are_no_values():
    frame = crossed(date=WEEKS, TRT=range(1, 5), BLK=range(1, 4), POS=range(1, 4))
    frame = frame.assign(AB=counts(len(frame), 2), CD=counts(len(frame), 3, 1)).sample(frac=0.9, random_state=0)
    assert {one["value"] for one in answers(build_frame, frame)} == {"AB", "CD"}
    assert "repeats" not in notices(only(frame, value="AB", aggregate="mean"))


def test_rows_that_differ_in_any_column_are_no_repeats():
    frame = pd.DataFrame({"date": WEEKS * 9, "size": counts(270, 2), "weight": np.arange(270) / 7})
    assert "repeats" not in notices(only(frame, value="size", aggregate="mean"))
    assert notices(only(pd.concat([frame, frame[:5]]), value="size", aggregate="mean"))["repeats"].count == 5


def test_uneven_visits_count_sites_and_not_their_rows():
    frame = crossed(date=WEEKS, site=["Fen", "Hill", "Moor"], net=["fine", "coarse"])[2:]
    assert "from 2 to 3 sites" in refusal(build_frame, frame.assign(catch=counts(len(frame))))


def test_a_title_names_the_kinds_in_a_publishers_total():
    wide = pd.DataFrame({name: counts(30, 90, len(name)) for name in ("Flu", "Covid", "Measles")}, WEEKS)
    frame = wide.assign(Combined=wide.sum(axis=1)).rename_axis("date").reset_index()
    title = only(frame.melt("date", var_name="illness", value_name="visits")).about.title
    assert "Covid, Flu and Measles together" in title


def test_titled_tables_are_like_sheets(built, series):
    body, walks = (
        table("Date,Weight", DAYS, counts(120)),
        table("Date,Floors,Steps", DAYS, counts(120), range(120)),
    )
    text = f'Body\n{body}\nWalks,,\n{walks}\nLog 20200101\nTotals\n"","Fat","0"\n'
    assert "source.sheet=Walks" in refusal(built, text)
    assert values(series(text, {"sheet": "Walks"}, value="Steps", kind="amount")) == list(range(120))


def test_a_blank_label_is_offered_and_a_row_id_is_not():
    frame = crossed(date=WEEKS, purpose=["", *(f"{letter}goods" for letter in "abcdefgh")])
    frame = frame.assign(idhod=781212271 + 2 * np.arange(270), hodnota=counts(270, 1000) / 10)
    assert {"where.purpose": ""} in answers(build_frame, frame)


def test_the_whole_of_one_measure_leaves_the_other_measures():
    split = crossed(date=WEEKS, measure=["By origin"], origin=["Both", "Legal", "Illegal"])
    frame = pd.concat([split, crossed(date=WEEKS, measure=["Overall", "By age"], origin=[""])])
    frame = frame.assign(value=counts(len(frame), 300) / 10)
    assert "Overall" in [one.get("where.measure") for one in answers(build_frame, frame)]


@pytest.mark.parametrize("names", [("totale", "uomini", "donne"), ("dosen", "m", "w")])
def test_the_sum_of_two_counts_is_the_value_and_adds_over_places(names):
    frame = crossed(date=DAYS, region=["Nord", "Sud", "Est"])
    men, women = counts(360, 4), counts(360, 5, 1)
    frame = frame.assign(**dict(zip(names, (men + women, men, women), strict=True)))
    assert sum(values(only(frame))) == (men + women).sum()


def test_nameless_flags_are_no_values(series):
    flags = np.where(np.arange(120) % 17, 0, np.arange(120) % 5)
    text = table("", DAYS, counts(120, 7000), flags, (flags > 2) * 1, separator=";").lstrip()
    assert values(series(text)) == list(counts(120, 7000))


def test_small_counts_from_many_places_are_not_one_figure_repeated():
    frame = crossed(date=WEEKS, site=[f"Site {at}" for at in range(400)])
    cases = np.r_[counts(11_600, 0.2), counts(400, 5)]
    assert sum(values(only(frame.assign(cases=cases, crew="A"), value="cases"))) == cases.sum()
