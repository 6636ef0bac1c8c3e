"""Simulated twins of programmes' and agencies' tables, each with one thing that could mislead."""

import numpy as np
import pandas as pd
import pytest

from tests.series.helpers import (
    WEEKS,
    answers,
    build_file,
    build_frame,
    counts,
    crossed,
    days,
    only,
    refusal,
    statuses,
    values,
)


def test_notes_below_a_short_table_do_not_hide_its_separator(tmp_path):
    rows = [f'"{year}";{year % 7};{year % 5};{year % 7 + year % 5}' for year in range(2010, 2018)]
    notes = [
        f"    Choose a year in row {row}, then  a place, and the periods up to this one" for row in "ABCDEFGHIJKL"
    ]
    (path := tmp_path / "cases.csv").write_text("\n".join(['"Year";"North";"South";"Total"', *rows, *notes]))
    assert values(build_file(path).groups[0]) == [year % 7 + year % 5 for year in range(2010, 2018)]


def test_weeks_that_may_count_from_the_start_of_a_season_are_a_question():
    frame = crossed(year=range(2015, 2020), week=range(1, 12)).assign(cases=counts(55))
    by_year, by_week = (only(frame, **keys) for keys in answers(build_frame, frame))
    assert values(by_year) == frame.groupby("year").cases.sum().tolist()
    assert values(by_week)[:11] == frame.cases[:11].tolist()
    assert values(only(frame.assign(week=frame.week + 22)))[:11] == frame.cases[:11].tolist()


def test_week_53_beside_the_next_year_is_that_of_the_year_before():
    frame = crossed(year=range(2014, 2019), week=range(1, 54)).assign(cases=counts(265))
    frame.loc[(frame.week == 53) & ~frame.year.isin([2015, 2016]), "cases"] = 0
    series = only(frame)
    week = series.dates(series.positions).index("2015-12-28")
    assert (series.value[week], series.value.sum()) == (frame.cases[frame.week == 53].sum(), frame.cases.sum())


def test_a_wide_table_with_rows_of_one_name_asks_which_is_meant():
    frame = pd.DataFrame({"name": ["Gull", "Cod", "Cod", "Cod", "Seal", "Seal"]})
    frame = frame.assign(**{str(year): counts(6, seed=year) + 0.5 for year in range(2000, 2012)})
    assert {"where.name": "Gull"} in answers(build_frame, frame)


def test_a_label_that_divides_one_unit_for_long_is_no_repeat():
    frame = crossed(date=WEEKS, store=range(50)).assign(brand=lambda rows: "B" + (rows.store % 3).astype(str))
    frame = pd.concat([frame, frame[frame.store == 0][:7].assign(brand="B1")]).rename(columns={"brand": "hall"})
    frame["sales"] = counts(len(frame))
    assert values(only(frame, kind="amount")) == frame.groupby("date").sales.sum().tolist()


def test_a_place_that_goes_on_under_another_label_is_not_missing():
    frame = crossed(date=WEEKS, store=["North", "South", "East"]).assign(sales=counts(90))
    moved = (frame.store == "East") & (frame.date >= WEEKS[-2])
    assert len(set(statuses(only(frame.assign(store=frame.store.mask(moved, "Harbour")))))) == 1
    assert statuses(only(frame[~moved]))[-3:] == ["observed", "partial", "partial"]


def test_the_last_digits_of_a_position_make_no_second_trap():
    frame = crossed(date=WEEKS, trap=["T1", "T2", "T3"], species=["pipiens"] * 2).assign(count=counts(180))
    frame["lon"] = -87.59018 - frame.trap.str[1].astype(int) / 10 + frame.index % 2 * 3e-7
    assert values(only(frame)) == pytest.approx((frame.groupby("date")["count"].sum() / 3).tolist())


def test_the_first_answers_give_the_catch_by_its_effort():
    visits = crossed(date=WEEKS, county=list("ABCD")).sample(frac=0.8, random_state=0).sort_index()
    visits = visits.assign(num_events=counts(96, 5) + 1, trap_nights=counts(96, 9, 1) + 1)
    frame = visits.merge(pd.Series(["pipiens", "tarsalis"], name="species"), how="cross")
    frame["num_females"] = counts(192)
    keys = answers(build_frame, frame, **answers(build_frame, frame)[0])[0]
    wanted = frame.groupby("date").num_females.sum() / visits.groupby("date").trap_nights.sum()
    assert values(only(frame, **keys)) == pytest.approx(wanted.tolist())


def test_a_number_that_each_site_keeps_is_not_taken_for_the_value():
    frame = crossed(date=WEEKS, site=list("ABCD")).assign(served=[5100, 820, 23000, 9400] * 30)
    frame["result"] = np.where(counts(120, 1) > 1, "Detect", "Non-detect")
    series = only(frame, **answers(build_frame, frame)[0])
    assert values(series) == frame.result.eq("Detect").groupby(frame.date).sum().tolist()


def test_the_codes_of_places_in_a_list_of_cases_are_no_values():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"date": random.choice(WEEKS, 400), "ubigeo": random.integers(160101, 160114, 400)})
    assert values(only(frame.assign(diresa=16))) == frame.groupby("date").size().tolist()
    prices = frame.rename(columns={"ubigeo": "precio"}).assign(precio=random.integers(11, 19, 400) * 10_000)
    assert "precio" in refusal(build_frame, prices)


def test_months_that_are_headed_year_stand_beside_the_years():
    frame = pd.DataFrame(
        {"Year": range(1, 13), **{str(year): counts(12, seed=year) for year in range(2015, 2021)}}
    )
    assert values(only(frame)) == frame.drop(columns="Year").T.to_numpy().ravel().tolist()


def test_a_label_within_a_hundredth_of_many_others_is_their_whole():
    parts = pd.DataFrame({f"Basin {at}": counts(30, 900, at) * np.arange(20, 50) for at in range(8)}, WEEKS)
    parts["Onshore"] = (parts.sum(axis=1) * np.random.default_rng(0).uniform(1.001, 1.008, 30)).round()
    frame = parts.rename_axis(index="date", columns="area").stack().rename("sales").reset_index()
    assert values(only(frame)) == parts["Onshore"].tolist()


def test_a_label_of_every_row_may_say_what_the_value_counts():
    frame = crossed(name=["cases"], region=["North", "South"], date=WEEKS).assign(value_daily=counts(60, 900))
    assert values(only(frame)) == frame.groupby("date").value_daily.sum().tolist()
    assert "'region'" in refusal(build_frame, frame.assign(name="beds"))


def test_the_running_total_of_a_rare_count_is_no_second_value():
    frame = pd.DataFrame({"date": WEEKS, "new": counts(30, 1).clip(max=2)})
    assert values(only(frame.assign(so_far=frame.new.cumsum()))) == frame.new.tolist()


def test_short_years_are_not_read_as_days_where_that_scatters_the_visits():
    dates = pd.Timestamp("2021-05-03") + pd.to_timedelta(counts(30, 4).cumsum() + np.arange(30), "D")
    series = only(pd.DataFrame({"date": dates.strftime("%d/%m/%y"), "cases": counts(30)}), every="day")
    assert series.date(len(series) - 1) == f"{dates[-1]:%Y-%m-%d}"


def test_months_in_words_among_spaces_and_tabs_and_zeros_for_those_to_come(tmp_path):
    flows = [*counts(20, 900), 0, 0, 0, 0]
    months = pd.date_range("2010", periods=24, freq="MS")
    lines = (
        f"{month:%b %Y} {flow:5}\t{2 * flow + month.month * bool(flow):6}"
        for month, flow in zip(months, flows, strict=True)
    )
    (path := tmp_path / "flows.txt").write_text("\n".join(lines))
    (series,) = build_file(path, **answers(build_file, path, value="column 3")[0]).groups
    assert values(series)[:20] == flows[:20]
    assert 0 not in values(series)


def test_a_running_total_that_goes_on_under_another_label_is_counted_once():
    frame = crossed(state=["Kerala", "Telangana"], date=WEEKS).assign(new=counts(60, 40))
    frame["so_far"] = frame.groupby("state").new.cumsum()
    frame.loc[45:52, "state"] = "Telengana"
    table = frame.drop(columns="new")
    keys = answers(build_frame, table, kind="running_total")
    assert values(only(table, **keys[0])) == frame.groupby("date").new.sum().tolist()
    assert only(table, **keys[1]).value.sum() > frame.new.sum()


def test_a_smooth_daily_rise_from_nothing_may_be_a_running_total_but_decades_of_growth_are_none():
    rising = (1e6 / (1 + np.exp(12 - np.arange(200) / 10))).round()
    assert "running total" in refusal(build_frame, pd.DataFrame({"date": days("2020", 200), "confirmed": rising}))
    gdp = (500 * np.random.default_rng(0).uniform(1.02, 1.1, 60).cumprod()).round()
    assert values(only(pd.DataFrame({"year": range(1960, 2020), "gdp": gdp}))) == gdp.tolist()


def test_the_words_beside_the_years_say_what_a_wide_table_counts():
    years = {f"Cases{year}": counts(3, seed=year) for year in range(2000, 2010)}
    frame = pd.DataFrame({"CTYNAME": ["Bibb County", "Clay County", "Dale County"], **years})
    assert values(only(frame)) == [cases.sum() for cases in years.values()]


def test_nines_that_recur_in_a_table_of_readings_are_missing():
    frame = pd.DataFrame({"date": WEEKS, "FX": counts(30) / 2})
    frame.loc[[3, 4, 9], "FX"] = -999
    assert values(only(frame)) == [None if speed < 0 else speed for speed in frame.FX]


def test_a_collections_start_and_end_give_its_nights():
    frame = pd.DataFrame({"collection_start_date": WEEKS, "trap": "T1", "count": counts(30)})
    nights = counts(30, 2).clip(1, 5)
    frame["collection_end_date"] = (pd.to_datetime(WEEKS) + pd.to_timedelta(nights, "D")).strftime("%Y-%m-%d")
    assert values(only(frame)) == pytest.approx((frame["count"] / nights).tolist())


def test_a_sheet_of_contents_is_offered_after_the_data(tmp_path):
    contents = pd.DataFrame(
        {"Item": list("ABCD"), "Start": ["1980-01-01", "1981-01-01", "1982-01-01", "1980-01-01"]}
    )
    with pd.ExcelWriter(path := tmp_path / "prices.xlsx") as book:
        contents.to_excel(book, sheet_name="Index", index=False)
        pd.DataFrame({"date": days("2020", 60), "price": counts(60)}).to_excel(
            book, sheet_name="Data", index=False
        )
    message = refusal(build_file, path)
    assert message.index("sheet=Data") < message.index("sheet=Index")
