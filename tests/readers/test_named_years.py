"""Years that only a sheet's or a file's name gives, and sheets that say the same. All tables are simulated."""

import pytest
from openpyxl import Workbook

from reportgen.errors import InputError
from reportgen.questions import Question
from tests.readers.reading import MONTHS, lines, monthly, opened, readings, saved


def by_month(months=MONTHS, first=20):
    return [("month", "cases"), *((month, first + at) for at, month in enumerate(months))]


def workbook(folder, sheets):
    book = Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(folder / "book.xlsx")
    return folder / "book.xlsx"


def test_months_weeks_and_days_take_the_year_of_the_name(tmp_path):
    expected = monthly("2021-01-01", range(20, 32))
    assert readings(opened(saved(tmp_path, lines(*by_month()), "cases_2021.csv")), "cases") == expected
    assert readings(opened(workbook(tmp_path, {"Cases 2021": by_month()})), "cases") == expected
    wide = lines(["state", *(f"WEEK{week}" for week in range(1, 13))], ["Edo", *range(20, 32)])
    assert readings(opened(saved(tmp_path, wide, "fever 2024.csv")), "value")[1] == ("2024-01-11", 21)
    daily = lines("day,use", *((f"July {day}", 3 * day) for day in range(1, 16)))
    assert readings(opened(saved(tmp_path, daily, "Jul 2020.csv")), "use")[-1] == ("2020-07-15", 45)


@pytest.mark.parametrize(
    ("name", "months"),
    [("cases 2021.csv", MONTHS[6:] + MONTHS[:6]), ("FY2021.csv", MONTHS), ("export 2021-03-04.csv", MONTHS)],
)
def test_a_year_that_may_not_be_that_of_every_row_is_not_taken(tmp_path, name, months):
    with pytest.raises(InputError, match="looks like dates"):
        readings(opened(saved(tmp_path, lines(*by_month(months)), name)), "cases")


def test_the_rows_own_year_comes_before_the_name(tmp_path):
    rows = lines(*by_month([f"{month}-19" for month in MONTHS]))
    assert readings(opened(saved(tmp_path, rows, "report 2021.csv")), "cases")[0] == ("2019-01-01", 20)


def test_only_sheets_that_differ_are_asked_about(tmp_path):
    months = [f"2021-{month:02}" for month in range(1, 13)]
    copies = workbook(tmp_path, {"A": by_month(months), "B": by_month(months)})
    assert readings(opened(copies), "cases") == monthly("2021-01-01", range(20, 32))
    with pytest.raises(Question):
        opened(workbook(tmp_path, {"A": by_month(months), "B": by_month(months, 21)}))


def test_yearly_sheets_stack_despite_a_lost_letter_and_a_footnote(tmp_path):
    def wide(first):
        return [
            [f"{2020 + first // 32} claims by area"],
            ["area", *MONTHS[:11], "Dec" + "*" * (first > 20)],
            ["North", *range(first, first + 12)],
        ]

    path = workbook(tmp_path, {"Initial claims 2020": wide(20), "Intial claims 2021": wide(32)})
    assert readings(opened(path), "value") == monthly("2020-01-01", range(20, 44))
    assert opened(path).captions == ("claims by area",)
    with pytest.raises(Question):
        opened(workbook(tmp_path, {"Zone I 2020": wide(20), "Zone II 2021": wide(32)}))
