"""Slots of a day, centuries, and rows whose date cell holds something else. All tables are simulated."""

import numpy as np
import pandas as pd
import pytest

from reportgen.questions import Question
from tests.series.helpers import answers, build_frame, counts, crossed, days, only, refusal, steps, table, values


def market(step, zone, start="2021-03-20", end="2021-11-05", first=1):
    times = pd.date_range(start, end, freq=step, tz=zone, inclusive="left")
    frame = pd.DataFrame({"date": times.strftime("%Y-%m-%d"), "kWh": counts(len(times))})
    return frame.assign(period=frame.groupby("date").cumcount() + first), times


@pytest.mark.parametrize(
    ("step", "zone", "first", "start"),
    [
        ("30min", "Europe/London", 1, "2021-03-20"),
        ("30min", "Europe/London", 1, "2021-08-01"),
        ("60min", "Europe/Madrid", 1, "2021-03-20"),
        ("15min", "Australia/Sydney", 0, "2021-03-20"),
        ("5min", "UTC", 1, "2021-10-20"),
    ],
)
def test_numbered_slots_are_times_of_day_across_changes_of_the_clocks(step, zone, first, start):
    frame, times = market(step, zone, start, first=first)
    series = only(frame)
    assert values(series) == frame.kWh.tolist()
    assert pd.Timestamp(series.date(len(frame) - 1)) == times[-1].tz_localize(None)
    assert values(only(frame, every="day")) == frame.groupby("date").kWh.sum().tolist()
    assert values(only(frame.sample(frac=1, random_state=0), date=["date", "period"])) == frame.kWh.tolist()


def test_slots_may_follow_a_date_in_parts():
    frame, times = market("30min", "Europe/London", "2021-10-01")
    parts = frame.drop(columns="date").assign(year=times.year, month=times.month, day=times.day)
    assert values(only(parts)) == frame.kWh.tolist()


def test_48_numbered_shops_are_no_half_hours():
    frame = crossed(date=days("2021-03-01", 40), shop=range(1, 49)).assign(sales=counts(1920))
    assert values(only(frame)) == frame.groupby("date").sales.sum().tolist()


def as_a_spreadsheet_saves(years):
    return [f"{year}-12-20" if year < 1900 else f"12/20/{year % 100:02}" for year in years]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("years", [range(1860, 2020), [*range(1870, 1895), *range(1915, 2020)], range(1880, 1940)])
def test_short_years_follow_the_full_ones_before_them(order, years):
    frame = pd.DataFrame({"frozen": as_a_spreadsheet_saves(years), "depth": counts(len(years)) + 0.5})[::order]
    series = only(frame, every="year")
    found = {int(series.date(at)[:4]): one for at, one in enumerate(values(series)) if one is not None}
    assert found == dict(zip(years, frame.depth[::order], strict=True))


def test_a_later_place_starts_its_own_run_of_years():
    years = [*range(1860, 2020), *range(1960, 2020)]
    frame = pd.DataFrame({"frozen": as_a_spreadsheet_saves(years), "lake": ["Old"] * 160 + ["New"] * 60})
    series = only(frame.assign(depth=counts(220) + 0.5), every="year", where={"lake": "New"})
    assert (series.date(0), len(series.value)) == ("1960-01-01", 60)


def test_years_may_have_three_digits():
    frame = pd.DataFrame({"year": range(900, 1300), "height": counts(400) + 0.5})
    series = only(frame)
    assert (series.date(0), values(series)) == ("0900-01-01", frame.height.tolist())


def test_a_yearly_event_with_two_dates_may_go_by_its_year():
    years = np.arange(1960, 2020)
    frame = pd.DataFrame({"year": years, "length": counts(60)})
    frame["frozen"] = pd.to_datetime(years.astype(str)) + pd.to_timedelta(330 + counts(60, 30, 1), "D")
    frame["thawed"] = frame.frozen + pd.to_timedelta(frame.length + 60, "D")
    frame["code"] = frame.frozen.dt.strftime("%Y%j")
    assert values(only(frame, **answers(only, frame)[-1])) == frame.length.tolist()


def test_a_week_code_is_no_value():
    weeks = pd.date_range("2024-01-08", periods=40, freq="7D")
    frame = pd.DataFrame({"date": weeks, "tyd": weeks.strftime("%G%V"), "tapaukset": counts(40)})
    assert values(only(frame)) == frame.tapaukset.tolist()
    with pytest.raises(Question):
        build_frame(frame.assign(tyd=202_000 + counts(40, 900)))


@pytest.mark.parametrize("word", ["I alt", "Yhteensä", "合計"])
@pytest.mark.parametrize("place", [0, 40])
def test_a_row_that_sums_the_dated_ones_is_a_total_in_any_words(series, word, place):
    dates, cases = days("2022-01-01", 40), counts(40).tolist()
    written = [*dates[:place], word, *dates[place:]]
    read = series(table("dato,antal", written, [*cases[:place], sum(cases), *cases[place:]]))
    assert (values(read), steps(read)) == (cases, {"total": 1})
    assert word in refusal(series, table("dato,antal", written, [*cases[:place], 31, *cases[place:]]))


def test_a_row_may_give_the_mean_with_a_decimal_comma(series):
    levels = (counts(40) / 10).tolist()
    cells = [f"{one:.2f}".replace(".", ",") for one in (*levels, np.mean(levels))]
    assert (
        values(series(table("pvm;arvo", [*days("2022-01-01", 40), "Keskiarvo"], cells, separator=";"))) == levels
    )


def test_a_day_that_never_was_needs_mending_only_if_it_has_a_value(series):
    dates, rain = [*days("2021-02-01", 28), "2021-02-29", *days("2021-03-01", 20)], counts(49).tolist()
    assert "2021-02-29" in refusal(series, table("date,rain", dates, rain))
    assert values(series(table("date,rain", dates, [*rain[:28], "***", *rain[29:]]))) == rain[:28] + rain[29:]


def weekly_cases(*captions):
    weeks = [f"Semana {week:02}" for week in range(1, 53)]
    body = table("Semana epidem. inicio;Casos", weeks, counts(52), separator=";")
    return "\n".join([*captions, body, "Notas:", "Datos de 2022 revisados el 13/07/2023, semanas 52 y 53."])


@pytest.mark.parametrize("caption", ["Período:2023", "Casos por semana, 2023"])
def test_a_caption_may_give_the_year(series, caption):
    read = series(weekly_cases("Dengue", caption))
    assert (read.calendar.every, read.date(0), values(read)) == ("epiweek", "2023-01-01", counts(52).tolist())


@pytest.mark.parametrize(
    "caption", ["Published: 2024", "Released 12 March, 2024", "Base 2015=100", "© Salud, 2024"]
)
def test_the_year_of_a_release_or_a_base_dates_nothing(series, caption):
    assert "looks like dates" in refusal(series, weekly_cases("Dengue", caption))


def test_days_with_two_digit_years_are_no_weeks_of_other_centuries():
    frame = pd.DataFrame({"fecha": days("2016-04-22", 900, spelling="%y%m%d"), "rain": counts(900)})
    series = only(frame)
    assert (series.date(0), values(series)) == ("2016-04-22", counts(900).tolist())


def test_ranges_of_the_clock_may_head_the_columns():
    names = [f"{hour:02}:00-{(hour + 1) % 24:02}:00" for hour in range(24)]
    frame = pd.DataFrame(counts(240).reshape(10, 24), days("2024-09-01", 10), names).reset_index(names="day")
    assert values(only(frame)) == counts(240).tolist()


@pytest.mark.parametrize("first", ["00:00", "00:15"])
def test_whole_days_that_end_at_midnight_are_stamped_at_the_end_of_each_step(first):
    frame = pd.DataFrame({"time": pd.date_range(f"2024-09-01 {first}", periods=960, freq="15min")})
    series = only(frame.assign(kWh=counts(960)), every="day")
    assert (series.date(0), values(series)) == ("2024-09-01", counts(960).reshape(10, 96).sum(1).tolist())
    assert only(frame.rename(columns={"time": "start"}).assign(kWh=counts(960))).date(0)[-5:] == first


def test_twelve_numbered_rows_a_year_may_be_its_months():
    frame = crossed(year=range(2000, 2010), kk=range(1, 13)).assign(price=counts(120) + 0.5)
    assert values(only(frame, **answers(only, frame)[0])) == frame.price.tolist()


def test_a_date_at_midnight_takes_the_time_beside_it():
    times = pd.date_range("2023-11-24", periods=72, freq="h")
    frame = pd.DataFrame({"date": times.strftime("%Y/%m/%d 00:00:00.000000000"), "hora": times.strftime("%H:%M")})
    assert values(only(frame.assign(kWh=counts(72)))) == counts(72).tolist()


def test_a_day_s_code_and_a_trap_s_number_are_no_values():
    frame = crossed(date=pd.date_range("2021-01-01", periods=60), TRAPID=range(1, 4)).assign(adults=counts(180))
    frame["stamp"] = frame.date.dt.strftime("%Y%m%d")
    assert sum(values(only(frame, kind="amount"))) == frame.adults.sum()
