"""Dates as publishers write them. All data is simulated."""

import pandas as pd
import pytest
from babel.dates import format_date

from reportgen.questions import Question
from reportgen.table.guess.date_columns import guess_date
from tests.readers.reading import MONTHS, dates_of, lines, monthly, opened, readings, saved
from tests.series.helpers import build_file, days, refusal, values


@pytest.fixture
def source(tmp_path):
    return lambda *rows, **keys: opened(saved(tmp_path, lines(*rows, separator=";")), **keys)


def numbered(texts):
    return [(text, at) for at, text in enumerate(texts)]


@pytest.mark.parametrize(
    "language", ["de", "fr", "es", "pt", "it", "nl", "pl", "ru", "tr", "sv", "fi", "cs", "el"]
)
@pytest.mark.parametrize("pattern", ["y;LLLL", "LLL y", "d MMMM y"])
def test_months_are_read_in_other_languages(source, language, pattern):
    texts = [format_date(day, pattern, language) for day in pd.date_range("2020", periods=26, freq="MS")]
    header = "a;b;n" if ";" in pattern else "a;n"
    header = header.replace("a", "Year" if ";" in pattern else "when")
    assert readings(source(header, *numbered(texts)), "n") == monthly("2020-01", range(26))


@pytest.mark.parametrize(
    ("texts", "first", "grain"),
    [
        (
            "Jan 20|Feb 20|Mrz 20|Apr 20|Mai 20|Jun 20|Jul 20|Aug 20|Sep 20|Okt 20|Nov 20|Dez 20",
            "2020-01-01",
            "month",
        ),
        ("lunes, 3 de enero de 2022|martes, 4 de enero de 2022", "2022-01-03", None),
        ("2020年11月|2020年12月|2021年1月", "2020-11-01", "month"),
        ("2020MM11|2020MM12|2021MM01", "2020-11-01", "month"),
        ("2020-M11|2020-M12|2021-M01", "2020-11-01", "month"),
        ("2020 Nov|2020 Dec (p)|2021 Jan [note 3]", "2020-11-01", "month"),
        ("2020KW03|2020KW04|2021KW01", "2020-07-01", "quarter"),
        ("2020KW03|2020KW04|2020KW05", "2020-01-16", "week"),
        ("2020K3|2020K4|2021K1", "2020-07-01", "quarter"),
        ("2020-T3|2020-T4|2021-T1", "2020-07-01", "quarter"),
        ("3Q20|4Q20|1Q21", "2020-07-01", "quarter"),
        ("3. Quartal 2020|4. Quartal 2020|1. Quartal 2021", "2020-07-01", "quarter"),
        ("2020 3e kwartaal|2020 4e kwartaal*|2021 1e kwartaal*", "2020-07-01", "quarter"),
        ("2020 III|2020 IV|2021 I", "2020-07-01", "quarter"),
        ("Jul-Sep 2020|Oct to Dec 2020|Jan-Mar 2021", "2020-07-01", "quarter"),
        ("Nov-Jan 2021|Dec-Feb 2021|Jan-Mar 2021|Feb-Apr 2021|Mar-May 2021", "2020-12-01", "month"),
        ("2020.08|2020.09|2020.1|2020.11", "2020-08-01", "month"),
        ("FY2019/20|FY2020/21|FY2021/22", "2019-01-01", "year"),
        ("13.01.2020 00:00 - 13.01.2020 01:00|13.01.2020 01:00 - 13.01.2020 02:00", "2020-01-13", None),
        ("2019JJ00|2020JJ00|2021JJ00", "2019-01-01", "year"),
        ("2019|2020*|2021**", "2019-01-01", "year"),
        ("2019-S2|2020-S1|2020-S2", "2019-07-01", "year"),
        ("2020-S09|2020-S10|2020-S11", "2020-02-27", "week"),
        ("2020U09|2020U10|2020U11", "2020-02-27", "week"),
        ("2020-01-06/2020-01-12|2020-01-13/2020-01-19", "2020-01-06", None),
        ("2024040122|2024040123|2024040200", "2024-04-01 22:00:00", None),
        ("202404012230|202404012300|202404012330", "2024-04-01 22:30:00", None),
        ("20240401T2230|20240401T2300|20240401T2330", "2024-04-01 22:30:00", None),
        ("2024040122:10|2024040122:20|2024040122:30", "2024-04-01 22:10:00", None),
    ],
)
def test_publishers_codes_are_dates(source, texts, first, grain):
    read = source("period;n", *numbered(texts.split("|")))
    found = readings(read, "n")
    assert (found[0][0], dates_of(read).grain) == (first, grain)
    assert [number for _, number in found] == list(range(texts.count("|") + 1))


@pytest.mark.parametrize(
    ("header", "year", "quarter", "month"),
    [
        ("Title", "{}", "{} Q{}", lambda year, month: f"{year} {MONTHS[month - 1].upper()}"),
        ("Perioden", "{}JJ00", "{}KW0{}", "{}MM{:02}".format),
        ("TIME_PERIOD", "{}", "{}-Q{}", "{}-{:02}".format),
        ("year;period", "{};M13", "{};Q0{}", "{};M{:02}".format),
        ("Year;Month", "{};Annual", None, "{};{}".format),
        ("YYYYMM", "{}13", None, "{}{:02}".format),
    ],
)
def test_years_quarters_and_months_in_one_column_each_have_their_span(source, header, year, quarter, month):
    spans = {year.format(one): pd.Period(str(one), "Y") for one in (2019, 2020)}
    spans |= {
        quarter.format(one.year, one.quarter): one
        for one in pd.period_range("2019", "2020-12", freq="Q")
        if quarter
    }
    spans |= {month(one.year, one.month): one for one in pd.period_range("2019", "2021-02", freq="M")}
    dates = dates_of(source(f"{header};n", *numbered(spans)))
    assert dates.times.tolist() == [one.start_time for one in spans.values()]
    assert (dates.ends.tolist(), dates.grain) == ([(one + 1).start_time for one in spans.values()], "month")


@pytest.mark.parametrize("slip", ["2020", "2020-13"])
def test_a_lone_year_in_place_of_a_month_is_a_slip(tmp_path, slip):
    texts = [slip if text == "2020-05" else text for text in days("2019", 30, "MS", "%Y-%m")]
    assert f"row 18: '{slip}'" in refusal(build_file, saved(tmp_path, lines("month,n", *numbered(texts))))


@pytest.mark.parametrize(("header", "spelling"), [("time", "{} {:02}:00"), ("date;hour", "{};{}")])
def test_hours_from_1_to_24_belong_to_their_day(tmp_path, header, spelling):
    rows = [(spelling.format(day, hour), 1) for day in days("2024-03-01", 5) for hour in range(1, 25)]
    path = saved(tmp_path, lines(f"{header};rain", *rows, separator=";"))
    series = build_file(path, value="rain", aggregate="sum", every="day").groups[0]
    assert (series.date(0), values(series)) == ("2024-03-01", [24] * 5)


@pytest.mark.parametrize(
    ("spelling", "step", "count"),
    [
        ("%Y;%m", "MS", 26),
        ("%Y;%m;%d", "D", 70),
        ("%Y;%m;%d", "7D", 70),
        ("%Y;%m;%d;%H", "h", 70),
        ("%Y;%j", "D", 400),
    ],
)
def test_without_a_header_columns_that_count_up_are_the_date(source, spelling, step, count):
    times = pd.date_range("2019", periods=count, freq=step)
    rows = [
        (time.strftime(spelling), 1 + at * 7 % 12, f"{time.year + time.day_of_year / 366:.3f}")
        for at, time in enumerate(times)
    ]
    read = source(*rows)
    assert (dates_of(read).times.tolist(), read.has_header) == (list(times), False)


def test_small_numbers_beside_each_year_are_no_months(source):
    assert guess_date(source(*((2000 + at, 1 + at % 12) for at in range(20)))) == ("column 1",)
    rows = [(2000 + at // 4, f"Q{1 + at % 4}", 1 + at % 4, at) for at in range(20)]
    assert guess_date(source("year;income;region;n", *rows)) == ("year",)


def test_a_year_written_once_holds_for_its_months(source):
    rows = [(2019 + at // 12 if at % 12 == 0 else "", MONTHS[at % 12], at) for at in range(26)]
    assert readings(source("Year;Month;n", *rows), "n") == monthly("2019-01", range(26))
    seasons = [(year, MONTHS[(at + 6) % 12], at) for year, _, at in rows]
    assert len(readings(source("Year;Month;n", *seasons), "n")) == 3


def test_a_number_is_a_serial_only_when_nothing_plainer_dates_the_rows(source):
    rows = [(2019 + at // 12, 1 + at % 12, 20_000 + 37 * at) for at in range(26)]
    assert guess_date(source("year;month;time", *rows)) == ("year", "month")
    assert guess_date(source("day;time", *((day, 40_000 + at) for day, at in numbered(days("2020", 9))))) == (
        "day",
    )
    assert guess_date(source("x;n", *numbered(range(43_831, 43_931, 7)))) == ("x",)
    with pytest.raises(Question) as asked:
        guess_date(source("x;n", *numbered(range(43_831, 43_851))))
    assert [answer.settings for answer in asked.value.answers] == [{"series.date": "x"}]


@pytest.mark.parametrize(
    "spellings",
    [("%-m/%-d/%y", "%-m/%-d/%Y", "%F"), ("%d %b %Y", "%Y%m%d", "%d.%m.%y"), ("%F", "%d/%m/%Y", "%d/%m/%Y")],
)
def test_each_file_may_spell_its_dates_its_own_way(tmp_path, spellings):
    for first, spelling in zip(("2025-06-02", "2025-06-16", "2025-06-23"), spellings, strict=True):
        saved(tmp_path, lines("date,n", *numbered(days(first, 4, spelling=spelling))), f"{first}.csv")
    found = [day for day, _ in readings(opened(tmp_path / "*.csv"), "n")]
    assert found == days("2025-06-02", 4) + days("2025-06-16", 4) + days("2025-06-23", 4)


@pytest.mark.parametrize(("long_year", "system"), [(2014, "mmwr-week"), (2015, "iso-week")])
def test_the_year_with_a_week_53_tells_the_weeks_system(source, long_year, system):
    rows = [(year, week, 1) for year in (2014, 2015, 2016) for week in range(1, 53 + (year == long_year))]
    assert dates_of(source("YEAR;WEEK;n", *rows)).format == system


def test_of_two_columns_for_one_period_the_first_day_dates_it(source):
    weeks = zip(days("2024-01-07", 6, "7D"), days("2024-01-01", 6, "7D"), strict=True)
    assert guess_date(source("bis;von", *weeks)) == ("von",)
    spans = [("2020-01-01", "2020-12-31"), ("2020-01-01", "2020-01-31"), ("2020-02-01", "2020-02-29")]
    assert guess_date(source("calendar_start_date;calendar_end_date", *spans)) == ("calendar_start_date",)


def test_each_answer_about_the_order_shows_dates_that_differ(source):
    with pytest.raises(Question) as asked:
        dates_of(source("date;n", *numbered(["01/01/2024", "01/02/2024", "01/03/2024"])))
    assert [answer.meaning[:15] for answer in asked.value.answers] == ["1 February 2024", "2 January 2024,"]
