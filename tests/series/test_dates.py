import pandas as pd
import pytest

from tests.series.helpers import days, notices, offered, refusal, statuses, table, values


def dated(*dates, name="date"):
    return table(f"{name},cases", [f'"{date}"' for date in dates], range(1, len(dates) + 1))


@pytest.mark.parametrize(
    ("dates", "every", "first"),
    [
        ("03/06/2024|10/06/2024|17/06/2024|24/06/2024", "week", "2024-06-03"),
        ("6/3/24|6/10/24|6/17/24", "week", "2024-06-03"),
        ("30.12.65|31.12.65|01.01.66", "day", "1965-12-30"),
        ("2020-01-02|2020-02-02|2020-03-02", "month", "2020-01-01"),
        ("2020/1/2|2020/1/3|2020/1/4", "day", "2020-01-02"),
        ("[2020-01-02]|[2020-01-03]|2020-01-04", "day", "2020-01-02"),
        ("2020-01-12|13/01/2020|2020-01-14", "day", "2020-01-12"),
        ("2020|2021|2022", "year", "2020-01-01"),
        ("2020.0|2021.0|2022.0", "year", "2020-01-01"),
        ("2009/10|2010/11|2011/12", "year", "2009-01-01"),
        ("202003|202004|202005", "month", "2020-03-01"),
        ("20200102|20200103|20200104", "day", "2020-01-02"),
        ("2020-03|2020-04|2020-05", "month", "2020-03-01"),
        ("2020M03|2020M04|2020M05", "month", "2020-03-01"),
        ("03/2020|04/2020|05/2020", "month", "2020-03-01"),
        ("Mar 2020|April 2020|MAY 2020", "month", "2020-03-01"),
        ("Aug-20|Sept-20|Oct-20", "month", "2020-08-01"),
        ("1959|1959.083|1959.167", "month", "1959-01-01"),
        ("Monday, June 3rd, 2024|Tuesday, June 4th, 2024", "day", "2024-06-03"),
        ("3-Jun-24|4-Jun-24|5-Jun-24", "day", "2024-06-03"),
        ("03JUN2024|04JUN2024|05JUN2024", "day", "2024-06-03"),
        ("2020 Q1|2020-Q2|2020Q3", "quarter", "2020-01-01"),
        ("Q4 2020|Q1 2021|Q2 2021", "quarter", "2020-10-01"),
        ("2020-W05|2020-W06|2020W07", "week", "2020-01-27"),
        ("202051|202052|202053", "week", "2020-12-14"),
        ("43831|43832|43833", "day", "2020-01-01"),
        ("1577836800|1577840400|1577844000", "hour", "2020-01-01T00:00"),
        ("1/13/2020 11:55 PM|1/14/2020 12:00 AM|1/14/2020 12:05 AM", "5min", "2020-01-13T23:55"),
        ("2020-01-01T00:00+01:00|2020-01-02T00:00+01:00|2020-01-03T23:30-05:00", "day", "2020-01-01"),
        ("2020-01-01T00:00:00.000Z|2020-01-02T00:00:00.000Z", "day", "2020-01-01"),
    ],
)
def test_dates_mean_what_a_person_means(built, dates, every, first):
    text = dated(*dates.split("|"))
    guessed = built(text)
    for one in (guessed, built(text, **guessed.settings.model_dump())):
        series = one.groups[0]
        assert (series.calendar.every, series.date(0)) == (every, first)
        assert values(series) == list(range(1, dates.count("|") + 2))


def test_two_regular_readings_stop_the_run_and_show_both(series):
    text = dated("01/02/2024", "01/03/2024", "01/04/2024")
    said = refusal(series, text)
    assert "1 February 2024, 1 March 2024" in said
    assert "2 January 2024, 3 January 2024" in said
    assert [series(text, **keys).date(0) for keys in offered(said)] == ["2024-02-01", "2024-01-02"]


def test_the_only_regular_reading_is_taken_and_named(series):
    monthly = series(dated(*days("2023-01-01", 24, "MS", "%d/%m/%Y")))
    assert (monthly.calendar.every, len(monthly)) == ("month", 24)
    assert ("series.date_format", "%d/%m/%Y") in [(choice.key, choice.value) for choice in monthly.about.choices]


def test_iso_dates_are_never_swapped(series):
    assert series(dated("2020-01-02", "2020-01-03"), date_format="%d/%m/%Y").date(0) == "2020-01-02"


def test_any_strptime_format_can_be_given(series):
    assert (
        series(dated("day 032 of 2020", "day 033 of 2020"), date="date", date_format="day %j of %Y").date(0)
        == "2020-02-01"
    )
    assert "cannot be followed" in refusal(series, dated("1/2/2020"), date="date", date_format="dd/mm/yyyy")


@pytest.mark.parametrize("slip", ["2024-02-30", "today", "31/13/2024", "2024", "20244-01-05", "2024-01-05 25:00"])
def test_a_cell_that_is_no_date_is_named(series, slip):
    assert f"row 6: '{slip}'" in refusal(series, dated(*days("2024-01-01", 4), slip))


def test_two_orders_in_one_column_are_refused(series):
    assert "row 5: '01/16/2024'" in refusal(series, dated("13/01/2024", "14/01/2024", "15/01/2024", "01/16/2024"))
    assert "swapped" in refusal(series, dated("2024-11-01", "2024-12-01", "13/01/2024", "14/01/2024"))


@pytest.mark.parametrize("year", ["0202", "2205", "2042", "2014"])
def test_a_mistyped_year_is_named_by_its_row(series, year):
    dates = days("2024-01-01", 60)
    dates[30] = year + dates[30][4:]
    said = refusal(series, dated(*dates))
    assert f"row 32: '{year}-01-31'" in said
    assert len(series(dated(*dates), **offered(said)[0])) == 60


def test_a_date_written_once_for_several_rows_needs_a_choice(series):
    text = "date,site,count\n2024-01-01,A,5\n,B,7\n2024-02-01,A,6\n,B,8\n2024-03-01,A,1\n,B,1\n,Total,28\n"
    assert [values(series(text, **keys)) for keys in offered(refusal(series, text))] == [[12, 14, 2], [5, 6, 1]]


def test_a_long_pause_is_not_taken_for_a_slip(series):
    assert len(series(dated(*days("2010-01-01", 12, "MS"), *days("2020-01-01", 12, "MS")))) == 132


def test_too_many_periods_are_refused(series):
    text = dated(*days("2024-01-01", 9, "5min", "%F %R"))
    assert "the limit is 600,000" in refusal(series, text, start="1900")


@pytest.mark.parametrize(
    ("text", "every", "first"),
    [
        ("Year,Month,cases\n2020,Dec,1\n2021,January,2\n", "month", "2020-12-01"),
        ("month,cases,year\n12,1,2020\n1,2,2021\n", "month", "2020-12-01"),
        ("day,month,year,cases\n1,2,2020,1\n2,2,2020,2\n", "day", "2020-02-01"),
        ("year,quarter,cases\n2020,Q4,1\n2021,Q1,2\n", "quarter", "2020-10-01"),
        ("year,doy,cases\n2020,60,1\n2020,61,2\n", "day", "2020-02-29"),
        ("year,week,cases\n2020,53,1\n2021,1,2\n", "week", "2020-12-28"),
        ("year,week,cases\n2025,53,1\n2026,1,2\n", "epiweek", "2025-12-28"),
        ("year,week,cases\n2020,52,1\n2021,1,2\n", "week52", "2020-12-23"),
        ("MMWR Year,MMWR Week,cases\n2024,1,1\n2024,2,2\n", "epiweek", "2023-12-31"),
        ("date,time,cases\n2020-01-01,09:00,1\n2020-01-01,10:00,2\n", "hour", "2020-01-01T09:00"),
        ("week_start,week_end,cases\n2024-06-03,2024-06-09,1\n2024-06-10,2024-06-16,2\n", "week", "2024-06-03"),
    ],
)
def test_a_date_may_be_split_over_columns(built, text, every, first):
    guessed = built(text)
    for one in (guessed, built(text, **guessed.settings.model_dump())):
        assert (one.groups[0].calendar.every, one.groups[0].date(0), values(one.groups[0])) == (
            every,
            first,
            [1, 2],
        )


def test_a_week_that_the_calendar_lacks_is_named(series):
    assert "row 3" in refusal(series, "year,week,cases\n2025,52,1\n2025,53,2\n", every="week")


def test_two_columns_of_dates_need_a_choice(series):
    text = "onset,reported,cases\n2024-01-01,2024-01-03,1\n2024-01-02,2024-01-09,2\n"
    assert offered(refusal(series, text)) == [{"date": "onset"}, {"date": "reported"}]


def test_mmwr_and_iso_weeks_differ_at_new_year(series):
    text = "date,n\n2025-12-31,4\n2026-01-03,6\n2026-01-04,5\n"
    mmwr, iso = series(text, every="epiweek"), series(text, every="week")
    assert (mmwr.date(0), values(mmwr)) == ("2025-12-28", [10, 5])
    assert (iso.date(0), values(iso)) == ("2025-12-29", [15])


@pytest.mark.parametrize(("day", "hours"), [("2024-03-30", 23), ("2024-10-26", 25)])
def test_no_hour_is_lost_or_doubled_when_the_clocks_change(series, day, hours):
    stamps = pd.date_range(day, periods=48 + hours, freq="h", tz="Europe/Berlin")
    text = table("time,kwh", [stamp.isoformat() for stamp in stamps], [1] * len(stamps))
    hourly, daily = series(text), series(text, every="day")
    assert values(hourly) == [1] * len(stamps)
    assert notices(hourly)["fixed_offset"].names == (stamps[-1].isoformat()[-6:],)
    assert (daily.date(0), values(daily), set(statuses(daily))) == (day, [24, hours, 24], {"observed"})


def test_a_repeated_hour_without_offsets_is_reported(series):
    stamps = pd.date_range("2024-10-26", periods=60, freq="h", tz="Europe/Berlin").strftime("%F %R")
    assert notices(series(table("time,temp", stamps, range(60))))["clock_change"].count == 2
