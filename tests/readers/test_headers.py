"""What stands around a header, and text aligned by spaces, in publishers' layouts with simulated numbers."""

import pytest

from tests.readers.reading import MONTHS, lines, monthly, opened, readings, saved
from tests.series.helpers import build_file, days, refusal, values

DAYS = days("2022-01-01", 20)
DAILY = list(zip(DAYS, range(20), strict=True))
YEARS_AND_MONTHS = [(2019 + at // 12, at % 12 + 1) for at in range(26)]


def test_the_header_is_the_row_above_the_formats(tmp_path):
    rows = [("USGS", "0100", day, flow, "A") for day, flow in DAILY]
    top = ['# a 6" gauge, at the weir'] * 300 + [("agency", "site", "datetime", "flow", "flow_cd")]
    path = saved(tmp_path, lines(*top, ("5s", "15s", "20d", "14n", "10s"), *rows, separator="\t"))
    source = opened(path)
    assert (source.names, readings(source, "flow")) == (top[-1], DAILY)
    assert (source.captions[-1], source.find("14n")) == ('a 6" gauge, at the weir', "flow")


def test_titles_units_and_a_footer_around_unnamed_years_and_months(tmp_path):
    rows = [(year, MONTHS[month - 1], 100 + at, "+0.5") for at, (year, month) in enumerate(YEARS_AND_MONTHS)]
    top = ["Table: 61111-0002", "Prices:;;;", ";;Index;Change on last month", ";;2015=100;in (%)"]
    footer = ["2021;Mar;...;...", "__________", "© The office, Town 2021", "created: 2021-07-21 / 20:00:51"]
    path = saved(tmp_path, lines(*top, *rows, *footer, separator=";"))
    source = opened(path)
    assert source.captions == ("Table: 61111-0002", "Prices")
    assert (source.unit_of("index"), source.unit_of("Change on last month")) == ("2015=100", "%")
    assert values(build_file(path, value="Index", aggregate="mean").groups[0])[:26] == list(range(100, 126))


@pytest.mark.parametrize(
    ("top", "names", "unit"),
    [
        (["# Source: a station, with notes", "# STN,DATE,   TG", ""], ("STN", "DATE", "TG"), ""),
        (["#STN,DATE,TG", "#id,UTC,degC"], ("STN", "DATE", "TG"), "degC"),
        (["% made, by, hand", "STN,DATE,TG"], ("STN", "DATE", "TG"), ""),
        (["STN,DATE,TG", "#loc,#date,#indicator"], ("STN", "DATE", "TG"), ""),
        (["#,DATE,TG"], ("#", "DATE", "TG"), ""),
        (["TOA5,Hut,CR1000", "STN,DATE,TG", ",TS,Deg C", ",,Avg"], ("STN", "DATE", "TG"), "Deg C"),
        (["lat,lon,height,timezone", "52.5,13.4,38,GMT", "", "STN,DATE,TG"], ("STN", "DATE", "TG"), ""),
        (["STN,DATE,TG", ",,[°C]"], ("STN", "DATE", "TG"), "°C"),
    ],
)
def test_comments_and_units_are_no_names(tmp_path, top, names, unit):
    source = opened(saved(tmp_path, lines(*top, *((260, *row) for row in DAILY))))
    assert (source.names, source.unit_of("TG"), readings(source, "TG")) == (names, unit, DAILY)


def test_details_below_the_names_are_captions(tmp_path):
    top = [",Employed,Jobless", "Unit,000s,Percent", "Collection Month,1,1", "Frequency,Month,Month"]
    source = opened(saved(tmp_path, lines(*top, *((*row, 5) for row in monthly("2020-01", range(9))))))
    assert (source.names[1:], source.unit_of("Jobless")) == (("Employed", "Jobless"), "Percent")
    assert (len(source.preview), source.captions[-1]) == (9, "Frequency: Month")


def test_two_rows_name_the_columns_that_one_does_not_tell_apart(tmp_path):
    rows = [(day, at, 1, 100 + at, 2) for day, at in DAILY]
    source = opened(saved(tmp_path, lines(",North,,South,", "date,Cases,Deaths,Cases,Deaths", *rows)))
    assert source.names == ("date", "North Cases", "North Deaths", "South Cases", "South Deaths")
    assert readings(source, "South Cases")[-1] == (DAYS[-1], 119)
    assert [source.find(name) for name in ("Cases", "Cases (column 4)")] == ["North Cases", "South Cases"]


def test_a_first_row_of_words_is_not_passed_over(tmp_path):
    source = opened(saved(tmp_path, lines("date,a,b", "2021-12-31,lots,few", *((*row, 1) for row in DAILY))))
    assert source.preview["a"].at(0) == "lots"


def test_names_wrapped_in_a_comment_stand_over_their_columns(tmp_path):
    top = [
        "# A gas, in ppm, since 2019",
        "#",
        "#            decimal    monthly    #days",
        "#              date     average",
    ]
    rows = [
        f" {year}   {month:2}   {year + month / 12 - 0.04:.4f}     {400 + at:.2f}     -1"
        for at, (year, month) in enumerate(YEARS_AND_MONTHS)
    ]
    path = saved(tmp_path, lines(*top, *rows))
    for source in (opened(path), opened(path, opened(path).guesses)):
        assert source.names[2:] == ("decimal date", "monthly average", "#days")
        assert readings(source, "monthly average") == monthly("2019-01", range(400, 426))
        assert source.captions == ("A gas, in ppm, since 2019",)


def test_marks_gaps_and_remarks_shift_nothing(tmp_path):
    rows = [
        f"   {year}  {month:2}   {at:4.1f}     ---    50.0" for at, (year, month) in enumerate(YEARS_AND_MONTHS)
    ]
    rows[3] = "   2019   4    3.0*     12*   50.0#"
    rows[4] = "   2019   5             13    50.0  Provisional"
    rows[5] = "   2019   6    5.0      14          Provisional"
    rows[-1] += "#  Provisional"
    top = ["Town", "Location 507800E 176700N, Lat 51.479 Lon -0.449, 25m amsl", "Over 2 days missing is  ---."]
    names = ["   yyyy  mm   tmax      af     sun", "              degC    days   hours"]
    source = opened(saved(tmp_path, lines(*top, *names, *rows, "Site closed")))
    assert (source.names, source.unit_of("sun")) == (("yyyy", "mm", "tmax", "af", "sun"), "hours")
    assert readings(source, "af") == monthly("2019-04", [12, 13, 14])
    assert [number for _, number in readings(source, "tmax")] == [at for at in range(26) if at != 4]
    assert [number for _, number in readings(source, "sun")] == [50] * 25


def test_a_short_last_year_leaves_its_seasons_in_their_columns(tmp_path):
    header = "year" + "".join(f"{name.lower():>7}" for name in (*MONTHS, "win", "ann"))
    rows = [
        f"{year}" + "".join(f"{12 * (year - 2017) + at:7.1f}" for at in range(14)) for year in (2017, 2018, 2019)
    ]
    last = "2020   36.0   37.0" + " " * 70 + "   99.9"
    source = opened(saved(tmp_path, lines("Areal values from a 1km grid", header, *rows, last)))
    assert readings(source, "value") == monthly("2017-01", range(38))


@pytest.mark.parametrize("top", [[" 2015  2019"], ["     " + "".join(f"{name:>6}" for name in MONTHS)]])
def test_an_index_of_a_year_and_twelve_values(tmp_path, top):
    rows = [
        f" {year}" + "".join(f"{12 * (year - 2015) + at:6.1f}" for at in range(12)) for year in range(2015, 2020)
    ]
    source = opened(saved(tmp_path, lines(*top, *rows, "  -99.9", "  Index from the lab")))
    assert readings(source, "value") == monthly("2015-01", range(60))


def test_terse_names_in_a_comment_count_down_to_the_hour(tmp_path):
    rows = [f"2020 01 {1 + at // 24:02} {at % 24:02} 00 {at:4.1f}" for at in range(60)]
    source = opened(saved(tmp_path, lines("#YY  MM DD hh mm WSPD", "#yr  mo dy hr mn m/s", *rows[::-1])))
    assert (readings(source, "WSPD")[-1], source.unit_of("WSPD")) == (("2020-01-03 11:00:00", 59), "m/s")


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("date site n", "{} Leeds {}"),
        ('"date" "site" "n"', '"7" "{}" "New York" {}'),
        ("date        site        n", "{}  New York  {:3}"),
        ("date        site        n\n----------  --------  ---", "{}  New York  {:3}"),
        ("date site note n", "{} Leeds  {}"),
    ],
)
def test_spaces_may_be_single_and_labels_may_hold_them(tmp_path, header, row):
    assert readings(opened(saved(tmp_path, lines(header, *(row.format(*one) for one in DAILY)))), "n") == DAILY


@pytest.mark.parametrize("spelling", ["%d %B %Y", "%F %R", '"%b %d, %Y"'])
def test_one_column_of_dates_is_not_split_at_its_spaces(tmp_path, spelling):
    source = opened(saved(tmp_path, lines("Onset date", *days("2022-01-01", 20, spelling=spelling))))
    assert (source.names, len(source.preview)) == (("Onset date",), 20)


def test_a_minus_sign_may_fill_the_space_between_two_numbers(tmp_path):
    rows = [f" {day}   20.5{at / 10 - 1:4.1f}" for day, at in DAILY]
    source = opened(saved(tmp_path, lines(" Week          SST SSTA", *rows)))
    assert readings(source, "SSTA") == [(day, round(at / 10 - 1, 1)) for day, at in DAILY]


def test_a_note_among_rows_without_a_header_is_no_header(tmp_path):
    source = opened(saved(tmp_path, lines(*DAILY[:12], "gauge,moved", *DAILY[12:])))
    assert (source.has_header, readings(source, "column 2")) == (False, DAILY)


def test_a_fault_in_aligned_text_is_named_by_its_line(tmp_path):
    rows = [f"{day}   {number if number != 7 else '<5':>3}" for day, number in DAILY]
    path = saved(tmp_path, lines("Title", "", "date           n", *rows))
    assert "row 11: '<5'" in refusal(build_file, path, value="n", aggregate="sum")
