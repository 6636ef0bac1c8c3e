"""Rows that are entered one by one, and the titles and notes around them. All simulated."""

import numpy as np
import pandas as pd
import pytest

from reportgen.questions import Question
from tests.series.helpers import answers, build_frame, counts, crossed, days, only, statuses, table, values

WEEKS = days("2020-01-06", 12, "7D")
MONTHS = {
    "de": "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
    "fr": "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "en": "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec",
}


def stamped(*clocks, dates=WEEKS):
    frame = crossed(date=dates, trap=["A", "B"], clock=clocks)
    return frame.assign(date=frame.date + " " + frame.pop("clock"), mosquitoes=5)


@pytest.mark.parametrize("later", ["08:00:21", "08:07:00", "16:00:00"])
def test_a_traps_rows_of_one_day_are_one_collection(later):
    frame = stamped("08:00:00", later)
    assert set(values(only(frame))) == {10}
    assert set(values(only(frame.assign(species=["pipiens", "vexans"] * 24)))) == {10}


def entered(seed, column):
    """Each trap's two species, typed in a minute or two apart."""
    frame = crossed(date=WEEKS, trap=["A", "B", "C"], **{column: ["pipiens", "vexans"]})
    pauses = pd.Series(np.random.default_rng(seed).integers(5, 200, len(frame))).groupby(frame.date).cumsum()
    stamps = pd.to_datetime(frame.date) + pd.to_timedelta(8 * 3600 + pauses, "s")
    return frame.assign(date=stamps.astype(str), mosquitoes=5, trap_nights=2)


@pytest.mark.parametrize("seed", range(3))
def test_rows_stamped_as_they_were_entered_share_their_effort(seed):
    assert values(only(entered(seed, "species"), per={"column": "trap_nights"})) == [5] * 12
    with pytest.raises(Question, match="differ in 'zork'"):
        only(entered(seed, "zork"), per={"column": "trap_nights"})


def test_sweeps_minutes_apart_each_have_their_effort():
    frame = entered(0, "species").assign(species="pipiens").rename(columns={"trap_nights": "sweeps"})
    assert values(only(frame, per={"column": "sweeps"})) == [2.5] * 12


def test_a_rotators_hours_stay_apart():
    frame = stamped(*(f"{hour:02}:00" for hour in range(24)), dates=days("2020-06-01", 3))
    assert values(only(frame, every="hour")) == [5] * 72
    assert values(only(frame.assign(hours=1), every="day", per={"column": "hours"})) == [5] * 3


def test_densities_of_one_day_are_not_added():
    assert set(values(only(stamped("08:00", "16:00"), per="collection", kind="level"))) == {5}


def ticks():
    dates = days("2020-01-06", 140)
    listed = [dates[at] for at in range(140) if at // 7 not in (4, 9) for _ in range(at * at % 5 % 3)]
    return pd.DataFrame({"date": listed, "count": 1})


@pytest.mark.parametrize("copies", [1, 2])
def test_a_list_of_ones_has_zeros_between_its_rows(copies):
    series = only(pd.concat([ticks()] * copies), every="week")
    assert (values(series)[4], statuses(series)[4]) == (0, "observed")
    assert values(only(ticks(), every="week", gaps="keep"))[4] is None


def test_a_week_that_was_not_sampled_is_no_zero():
    frame = pd.concat(
        [ticks().assign(desk="open"), pd.DataFrame([["2020-02-04", 1, "shut"]], columns=["date", "count", "desk"])]
    )
    found = values(only(frame, every="week", sampled={"desk": "open"}))
    assert (found[4], found[9]) == (None, 0)


def test_larger_counts_keep_their_gaps():
    frame = ticks()
    assert values(only(frame.assign(count=frame.index % 7 + 20), every="week"))[4] is None


@pytest.mark.parametrize("language", MONTHS)
@pytest.mark.parametrize(
    "title", ["Births: Land, months;;;", "Births; months; sex;", "Births: Land; by; age; sex"]
)
@pytest.mark.parametrize("note", ["© Office;2022;;", "Issued;21:32;;"])
def test_years_and_months_without_names_between_titles_and_notes(series, language, title, note):
    frame = crossed(year=range(2015, 2019), month=MONTHS[language].split())
    rows = table(";;boys;girls", frame.year, frame.month, range(300, 348), range(500, 548), separator=";")
    found = series(f"Table 7;;;\n{title}\nLand;;;\n{rows}_____;;;\n{note}\n", value="girls")
    assert (found.date(0), values(found)) == ("2015-01-01", list(range(500, 548)))


def test_a_header_above_a_heading_and_units_is_no_title(series):
    text = table("Start of the week,rain,flow\nNorth,,\n,mm,m3/s", WEEKS, range(12), range(20, 32))
    assert values(series(text, value="flow")) == list(range(20, 32))


@pytest.mark.parametrize("seed", range(6))
def test_one_song_called_total_stands_for_no_other_row(seed):
    rng = np.random.default_rng(seed)
    minutes = np.sort(rng.integers(0, 60 * 1440, 900))
    minutes[400] = minutes[401] if seed % 2 else minutes[400]
    plays = pd.DataFrame({"end": pd.Timestamp("2020-01-06") + pd.to_timedelta(minutes, "min")})
    plays = plays.assign(track=[f"Song {at}" for at in rng.integers(0, 40, 900)], played=rng.integers(5, 400, 900))
    plays.loc[400, ["track", "played"]], plays.loc[401, "played"] = ("Total", 200), 9
    found = only(plays, kind="amount", every="day")
    assert values(found) == plays.resample("D", on="end").played.sum().tolist()


def test_a_total_of_few_dates_that_is_no_sum_is_a_question():
    parts = crossed(date=days("2020-01-06", 30, "7D"), region=["North", "South", "East"]).assign(cases=counts(90))
    sums = parts.groupby("date").cases.sum()
    frame = pd.concat([parts, (sums[:5] + 25).reset_index().assign(region="Total")])
    first = answers(build_frame, frame)[0]
    assert values(only(frame, **first)) == sums.tolist()


def test_early_totals_and_later_parts_make_one_record():
    parts = crossed(date=days("2020-01-06", 30, "7D"), region=["North", "South", "East"]).assign(cases=counts(90))
    sums = parts.groupby("date").cases.sum().sort_index()
    frame = pd.concat([(sums[:5] - 20).reset_index().assign(region="Total"), parts[15:]])
    assert values(only(frame)) == [*(sums[:5] - 20), *sums[5:]]


def test_the_day_of_an_import_is_not_taken_for_the_date():
    seen = days("2018-01-01", 300, "3D")
    frame = pd.DataFrame({"Date": [max(day, "2019-09-01") for day in seen], "Seen on": seen})
    frame["Year"] = np.random.default_rng(0).integers(1915, 2018, 300)
    assert {"date": "Seen on"}.items() <= answers(build_frame, frame, aggregate="count")[1].items()


@pytest.mark.parametrize("spelling", ["%B %d", "%d %b"])
def test_a_day_takes_the_year_beside_it(spelling):
    dates = pd.date_range("2018-11-20", periods=70)
    frame = pd.DataFrame({"year": dates.year, "date": dates.strftime(spelling), "steps": counts(70)})
    found = only(frame)
    assert (found.date(0), values(found)) == ("2018-11-20", frame.steps.tolist())
