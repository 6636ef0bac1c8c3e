"""Simulated twins of publishers' files: what is taken on evidence, and what is asked for want of it."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.questions import Question
from tests.series.helpers import (
    WEEKS,
    answers,
    build_file,
    build_frame,
    counts,
    crossed,
    days,
    only,
    table,
    values,
)

WAVE = 200 + 150 * np.sin(np.arange(30) / 4)
NAMES = ["Alder", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch", "Maple", "Oak"]


def panel(column, labels, value="cases", mean=30):
    frame = crossed(date=WEEKS, **{column: labels})
    return frame.assign(**{value: counts(len(frame), mean)})


@pytest.mark.parametrize("keys", [{}, {"per": "trap_night"}])
def test_a_trap_table_is_first_offered_its_own_column_of_effort(keys):
    frame = crossed(date=WEEKS, trap=["A", "B"], species=["pipiens", "tarsalis"])
    frame = frame.assign(Females=counts(len(frame)), Trap_Nights=np.tile([1, 1, 3, 3], 30))
    nightly, collected = (only(frame, **one) for one in answers(build_frame, frame, value="Females", **keys)[:2])
    catch = frame.groupby("date").Females.sum()
    assert (values(nightly), values(collected)) == ((catch / 4).tolist(), (catch / 2).tolist())
    assert nightly.measure.per_words == "per trap night"


@pytest.mark.parametrize(
    "frame",
    [
        panel("host", ["humans", "horses"]),
        panel("scenario", ["Budget", "Actual"], "sales"),
        panel("disease", NAMES, mean=WAVE.repeat(9)),
        panel("loc", NAMES),
        panel("station", ["Hill", "Vale"], "rain"),
        panel("Id", range(1001, 1010), "steps").iloc[np.r_[:200, 201:270:2]],
        panel("Measure Names", ["Total", "Dengue", "Deaths"], "value", np.tile([900, 880, 3], 30)),
    ],
    ids=["hosts", "scenarios", "diseases", "unrelated", "rain", "people who leave", "measures"],
)
def test_labels_that_may_not_be_parts_are_a_question(frame):
    label, value = frame.columns[1:]
    chosen = answers(build_frame, frame)[0]
    own = frame[frame[label].astype(str) == chosen[f"where.{label}"]]
    assert [one for one in values(only(frame, **chosen)) if one is not None] == own[value].tolist()


@pytest.mark.parametrize(
    "frame",
    [
        panel("loc", NAMES, mean=WAVE.repeat(9)),
        panel("till", ["Till 1", "Till 2"], "sales"),
        panel("entity", ["Peru", "Chile"]),
        panel("hospital", ["North", "South"], "Admission count"),
    ],
    ids=["together", "numbered", "countries", "named"],
)
def test_parts_of_one_amount_are_added_unasked(frame):
    assert values(only(frame)) == frame.groupby("date")[frame.columns[2]].sum().tolist()


def test_a_coarser_column_is_offered_too():
    frame = panel("tariff", NAMES).assign(energy=lambda rows: np.where(rows.tariff < "E", "gas", "power"))
    assert {"where.energy": "gas"} in answers(build_frame, frame)


def test_what_only_another_column_raises_is_listed_with_that_column():
    frame = panel("region", ["North", "South"]).assign(beds=counts(60, 9, 1))
    with pytest.raises(Question) as caught:
        reportgen.analyze(frame)
    (further,) = caught.value.further
    assert further.answers[0].settings == {"series.value": "beds", "series.where.region": "North"}
    assert f"giving {frame.beds[58]} for the week" in str(caught.value)


@pytest.mark.parametrize(("name", "size"), [("visits", 40), ("tests", 4000)])
def test_a_percentage_is_weighted_by_its_whole(name, size):
    frame = panel("region", ["North", "South"], name, np.tile([size, 5 * size], 30))
    positive = np.random.default_rng(1).binomial(frame[name], np.tile([0.6, 0.1], 30))
    frame = frame.assign(percent=(100 * positive / frame[name]).round(1), staff=counts(60, 50, 2))
    sums = frame.assign(positive=positive).groupby("date").sum()
    built = build_frame(frame, value="percent")
    (series,) = built.groups
    assert series.value == pytest.approx(100 * sums.positive / sums[name], abs=0.05)
    assert (series.measure.kind, series.measure.whole) == ("share", 100)
    assert values(only(frame, **built.settings.model_dump(exclude_defaults=True))) == values(series)


def test_readings_that_ignore_the_pause_before_them_are_a_level():
    dates = pd.to_datetime([f"{month}-{day}" for month in days("2001-01", 40, "MS", "%Y-%m") for day in (14, 28)])
    frame = pd.DataFrame({"date": dates, "B58": 27 + np.sin(np.arange(80) / 4).round(2)})
    assert only(frame).value == pytest.approx(frame.B58.to_numpy().reshape(40, 2).mean(1))
    used = frame.assign(B58=frame.B58 * frame.date.diff().dt.days.fillna(17).clip(upper=16))
    assert {"kind": "amount"} in answers(build_frame, used)


@pytest.mark.parametrize(("code", "asked"), [(-200, True), (-9, True), (-1, False)])
def test_a_recurring_number_far_below_the_rest_may_be_a_code(code, asked):
    frame = pd.DataFrame({"date": WEEKS, "x": np.where(np.arange(30) % 7 == 3, code, np.arange(30) % 9)})
    series = only(frame, **(answers(build_frame, frame)[0] if asked else {}))
    assert values(series)[3] == (None if asked else code)


def test_a_census_has_no_gaps_between_its_years():
    frame = pd.DataFrame({"year": range(1952, 2012, 5), "people": 800 + 90 * np.arange(12) + counts(12)})
    series = only(frame)
    assert (series.calendar.every, values(series), series.date(11)) == ("5year", [*frame.people], "2007-01-01")
    assert len(only(frame, every="year")) == 56
    assert "2012" in str(reportgen.analyze(frame).forecast.iloc[0])
    with pytest.raises(reportgen.InputError, match="every=year"):
        only(frame.assign(year=range(2000, 2012)), every="5year")


def iso_weeks(start, count):
    dates = pd.date_range(start, periods=count, freq="7D")
    return pd.DataFrame({"year": dates.year, "uke": dates.isocalendar().week.to_numpy(), "cases": counts(count)})


def test_weeks_are_known_by_their_counting_even_beside_the_calendar_year():
    frame = iso_weeks("2020-05-01", 120)
    assert [2021, 53] in frame[["year", "uke"]].to_numpy().tolist()
    assert (values(only(frame)), only(frame).date(0)) == (frame.cases.tolist(), "2020-04-27")


def test_fifty_two_provinces_are_no_weeks():
    frame = crossed(year=range(2015, 2021), provincia=range(1, 53)).assign(cases=counts(312))
    assert only(frame, value="cases").calendar.every == "year"


def test_a_week_53_in_every_year_is_padding_or_ends_the_52nd():
    frame = crossed(year=[2017, 2018, 2019], week=range(1, 54)).assign(cases=counts(159))
    padded = frame.assign(cases=frame.cases * (frame.week < 53))
    assert values(only(padded)) == frame.cases[frame.week < 53].tolist()
    folded = frame.groupby(["year", frame.week.clip(upper=52)]).cases.sum()
    assert values(only(frame)) == folded.tolist()


def test_a_mistyped_date_can_be_left_out():
    frame = pd.DataFrame({"date": [*days("2020-01-01", 99, spelling="%m/%d/%Y"), "2/37/2020"], "x": counts(100)})
    assert values(only(frame, **answers(build_frame, frame)[0])) == frame.x[:99].tolist()


def test_two_digit_years_may_run_from_the_twenties():
    frame = pd.DataFrame({"date": days("1924-01-15", 380, "91D", "%m/%d/%y"), "flow": counts(380)})
    assert only(frame, every="year", kind="level").date(0) == "1924-01-01"


def test_empty_rows_and_a_stray_date_in_the_remarks_change_nothing(series):
    dates, hours = (days("2024-03-13", 72, "h", spelling) for spelling in ("%d/%m/%Y", "%H.00.00"))
    text = table("Date;Time;CO;Remark", dates, hours, counts(72), ["14/03/2024"] + [""] * 71, separator=";")
    assert values(series(text + ";;;-\n" * 5)) == counts(72).tolist()


def test_a_short_table_above_the_long_one_is_no_header(series):
    above = "Well,Code,X,Y,Set up,Closed\nB31,a,135040,453620,1978-01-01,1996-01-01\n,,,,,\n"
    found = series(above + table("Well,Date,Head,,,", ["B31"] * 30, WEEKS, counts(30), *[[""] * 30] * 3))
    assert (found.about.label, values(found)) == ("Head", counts(30).tolist())


def test_coded_columns_are_offered_and_titled_by_their_descriptions(series):
    heading = (
        ",Cattle sold ; Victoria ;,Cattle sold ; Victoria ;,Sheep sold ; Victoria ;\nType,Trend,Original,Trend\n"
    )
    text = heading + table("Series ID,A1T,A2X,A3L", WEEKS, *(counts(30, seed=seed) for seed in range(3)))
    with pytest.raises(Question, match=r"Cattle sold, Victoria, Original: --set series\.value=A2X"):
        series(text)
    assert series(text, value="A3L").about.title == "Sheep sold, Victoria, Trend"


def test_a_copy_and_a_rates_population_are_no_rivals():
    rate = counts(30, 900)
    frame = pd.DataFrame({"date": WEEKS, "pop": counts(30, 9000), "copies_per_person": rate, "as_text": rate})
    assert values(only(frame)) == rate.tolist()


def test_an_epithet_splits_the_catch_of_its_genus():
    frame = crossed(date=WEEKS, trap=["T1", "T2"], epithet=["vexans", "dorsalis", "tarsalis", "pipiens"])
    frame = frame.assign(genus=np.tile(["Aedes", "Aedes", "Culex", "Culex"], 60), count=counts(240))
    assert values(only(frame)) == (frame.groupby("date")["count"].sum() / 2).tolist()


def test_a_figure_that_each_row_of_a_date_repeats_counts_once():
    frame = panel("region", ["North", "South"]).assign(national_cases=counts(30, 900).repeat(2))
    assert values(only(frame, value="national_cases")) == counts(30, 900).tolist()
    assert values(only(frame, value="cases")) == frame.groupby("date").cases.sum().tolist()


def test_the_day_of_the_year_is_no_rival():
    frame = pd.DataFrame({"date": WEEKS, "dn": pd.to_datetime(WEEKS).day_of_year, "Q": counts(30)})
    assert (values(only(frame)), only(frame).about.title) == (frame.Q.tolist(), "Q")


def test_rows_that_r_has_named_keep_their_columns(series):
    text = table('"date","cases"', [f'"{row}"' for row in range(1, 31)], WEEKS, counts(30))
    assert values(series(text)) == counts(30).tolist()


def workbook(tmp_path, sheets):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False)
    return path


def test_a_sheet_for_each_year_is_one_table(tmp_path):
    months = days("2020-01", 12, "MS", "%b")
    sheets = {str(2020 + at): pd.DataFrame({"month": months, "cases": counts(12, seed=at)}) for at in range(3)}
    (series,) = build_file(workbook(tmp_path, sheets)).groups
    assert (series.date(0), values(series)) == ("2020-01-01", pd.concat(sheets).cases.tolist())


def test_like_sheets_can_be_stacked_and_are_then_told_apart(tmp_path):
    sheets = {
        name: pd.DataFrame({"date": WEEKS, "temp": counts(30, seed=at)}) for at, name in enumerate(NAMES[:2])
    }
    with pytest.raises(Question, match="all of them"):
        build_file(path := workbook(tmp_path, sheets))
    chosen = answers(build_file, path, {"sheet": "*"})[1]
    assert values(build_file(path, {"sheet": "*"}, **chosen).groups[0]) == sheets["Birch"].temp.tolist()


@pytest.mark.parametrize("names", [("jaar", "maand", "dag"), ("rok", "miesiąc", "dzień")])
def test_the_parts_of_a_date_may_be_named_in_other_languages(names):
    dates = pd.date_range("2021-01-01", "2022-12-31")
    frame = pd.DataFrame(dict(zip(names, (dates.year, dates.month, dates.day), strict=True))).assign(x=counts(730))
    assert (values(only(frame)), only(frame).date(729)) == (frame.x.tolist(), "2022-12-31")


def test_the_day_of_each_years_flood_is_a_detail():
    years = np.arange(1990, 2020)
    dates = pd.to_datetime(years.astype(str)) + pd.to_timedelta(counts(30, 900) * 7 % 180 - 90, "D")
    series = only(pd.DataFrame({"water year": years, "date": dates, "peak": counts(30, 900)}))
    assert (series.date(0), values(series)) == ("1990-01-01", counts(30, 900).tolist())


def test_dates_a_century_from_their_year_are_a_question():
    years = np.arange(1910, 1960).repeat(2)
    dates = [f"{year + 100 * (year < 1920)}-0{at % 2 + 5}-11" for at, year in enumerate(years)]
    frame = pd.DataFrame({"year": years, "date": dates, "cases": counts(100)})
    assert values(only(frame, **answers(build_frame, frame)[0])) == frame.groupby("year").cases.sum().tolist()


def test_a_position_goes_by_its_name():
    frame = panel("regione", ["Lazio", "Molise"]).assign(lat=np.tile([41.9, 41.5], 30))
    (sites,) = only(frame).breakdowns
    assert sorted(sites.names) == ["Lazio", "Molise"]


def test_decimals_under_the_name_of_a_label_are_offered():
    frame = pd.DataFrame({"date": WEEKS, "storage": counts(30), "elevation": 300 + counts(30, seed=1) / 7})
    assert {"value": "elevation"} in answers(build_frame, frame)


def test_scattered_small_counts_are_events():
    frame = crossed(date=days("2020-01-01", 60), county=range(50)).sample(400, random_state=1)
    frame["value"] = np.random.default_rng(1).geometric(0.35, 400)
    assert np.nansum(only(frame).value) == frame.value.sum()


def test_a_yes_or_no_has_true_zeros():
    frame = pd.DataFrame({"date": WEEKS, "occupancy": np.arange(30) % 2})
    assert values(only(frame)) == frame.occupancy.tolist()


@pytest.mark.parametrize(("whole", "revision"), [("Britain", 0.02), ("UK", 0.2)])
def test_a_revised_whole_is_not_added_to_its_few_parts(whole, revision):
    parts = panel("country", ["England", "Scotland", "Wales"], mean=10 * WAVE.repeat(3))
    total = parts.groupby("date").cases.sum() * (1 + revision * np.sin(np.arange(30)))
    frame = pd.concat([parts, total.round().reset_index().assign(country=whole)])
    assert answers(build_frame, frame)[0] == {"where.country": whole}


def test_the_total_price_of_orders_adds_up():
    frame = pd.DataFrame({"order_date": np.repeat(WEEKS, 3), "total_price": counts(90, 500)})
    assert values(only(frame)) == frame.groupby("order_date").total_price.sum().tolist()


def test_spaces_and_tabs_may_both_part_cells_and_millimetres_are_no_months(series):
    snow = [f"{depth / 4:.2f}" for depth in counts(730, 20)]
    rows = table("Year Mnth Day swe(mm)", days("1980-01-01", 730, spelling="%Y %m %d"), snow, separator="\t")
    assert values(series(rows)) == list(map(float, snow))


def test_statistics_below_the_last_date_are_left_out(series):
    assert values(series(table("date,flow", [*WEEKS, "Max.", "St. Dev."], counts(32)))) == counts(32)[:30].tolist()


def test_one_early_date_in_a_record_without_gaps_is_a_question():
    frame = pd.DataFrame({"date": ["2000-01-01", *days("2003-02", 200, "MS")], "x": counts(201)})
    assert values(only(frame, **answers(build_frame, frame)[0])) == frame.x[1:].tolist()


def test_twelfths_that_would_run_from_february_are_a_question():
    frame = pd.DataFrame({"time": (2005 + np.arange(1, 37) / 12).round(4), "cases": counts(36)})
    firsts = [only(frame, **chosen).date(0) for chosen in answers(build_frame, frame)]
    assert firsts == ["2005-01-01", "2005-02-01"]


def test_the_sum_that_its_parts_are_named_after_is_the_value():
    frame = pd.DataFrame({"date": WEEKS, "dep_delays": counts(30), "arr_delays": counts(30, seed=1)})
    frame["delays"] = frame.dep_delays + frame.arr_delays
    assert values(only(frame)) == frame.delays.tolist()


def test_a_week_under_two_dates_is_a_question_unless_they_are_its_halves():
    frame = pd.DataFrame({"date": [*days("2020-01-06", 80, "7D"), "2020-06-02"], "sales": counts(81, 900)})
    assert values(only(frame, **answers(build_frame, frame)[0])) == frame.sales[:80].tolist()
    frame.loc[[21, 80], "sales"] = 450
    assert values(only(frame))[21] == 900
