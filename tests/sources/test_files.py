import gzip
from datetime import date, datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest

from reportgen.sources import limits
from reportgen.table.readers import text as text_files
from tests.series.helpers import build_file, build_frame, days, refusal, steps, table, values

ROWS = ["2024-01-01,Muñoz,1200.5", "2024-02-01,Muñoz,7", "2024-03-01,Muñoz,-3", "2024-04-01,Muñoz,0"]
HEADER = "date,site,sales"
CLEAN = "\n".join([HEADER, *ROWS]) + "\n"
EXPECTED = [1200.5, 7, -3, 0]
SAVED = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "cp1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "separate accents": CLEAN.replace("ñ", "n\u0303", 2),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "semicolons and all commas": CLEAN.replace(",", ";").replace(".", ",").replace(";7", ";7,0"),
    "padded with nul": CLEAN.replace("Muñoz,7", "Muñoz\0,7"),
    "marks": CLEAN.replace(",7", ",7*").replace(",-3", ",-3 p").replace(",0", ",0 (e)"),
    "pipes": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " , "),
    "capitals": CLEAN.replace(HEADER, "DATE, Site ,SALES"),
    "title": "Sales, by month\n\n" + CLEAN,
    "padded title": "Sales,,\n,,\n" + CLEAN,
    "title over two lines": '"Sales\nby month",,\n' + CLEAN,
    "export details": "Exported,2024-05-06\nRows,4\n\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "group names": ",Shop,\n" + CLEAN,
    "units": CLEAN.replace(HEADER, HEADER + "\n,,(dollars)"),
    "blank rows": CLEAN.replace("\n2024-03", "\n\n   \n,,\n2024-03") + "\n\n",
    "total": CLEAN + "Total,,1204.5\n",
    "total in another column": CLEAN + ",Total,1204.5\n",
    "footnotes": CLEAN + "\nSource: the till, 2024, and others, and more\n* provisional\n",
    "repeated header": CLEAN.replace("2024-03", HEADER + "\n2024-03"),
    "trailing separators": CLEAN.replace("\n", ",\n").replace("sales,", "sales"),
    "short rows": CLEAN.replace(HEADER, HEADER + ",note").replace(",7", ",7,late"),
    "note over two lines": CLEAN.replace("\n", ",\n").replace("sales,", "sales,note").replace(",7,", ',7,"a\nb"'),
}


def saved(folder, content, name="data.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("way", SAVED)
def test_a_file_saved_another_way_gives_the_same_series(tmp_path, way):
    built = build_file(saved(tmp_path, SAVED[way]), where={"site": "muñoz"})
    assert values(built.groups[0]) == EXPECTED
    assert built.groups[0].date(0) == "2024-01-01"


def test_a_file_without_a_header_keeps_its_first_row(tmp_path):
    assert values(build_file(saved(tmp_path, "\n".join(ROWS))).groups[0]) == EXPECTED


def test_the_ledger_counts_blank_and_total_rows(tmp_path):
    series = build_file(saved(tmp_path, CLEAN + ",,\nTotal,,1204.5\n,Muñoz,9\n")).groups[0]
    assert steps(series) == {"blank": 1, "total": 1, "no_date": 1}


def test_unusual_settings_are_reported_until_they_are_pinned(tmp_path):
    path = saved(tmp_path, CLEAN.replace(",", "\t").encode("cp1252"))
    built = build_file(path)
    assert built.source == {"delimiter": "tab", "encoding": "cp1252"}
    assert build_file(path, built.source).source == {}


def test_a_named_encoding_is_followed(tmp_path):
    path = saved(tmp_path, CLEAN.replace("Muñoz", "Łódź").encode("cp1250"))
    assert build_file(path, {"encoding": "cp1250"}, by="site").groups[0].about.group == (("site", "Łódź"),)


def test_an_accent_far_down_a_file_decides_its_encoding(tmp_path, monkeypatch):
    monkeypatch.setattr(text_files, "BLOCK", 1024)
    text = table(HEADER, days("2020-01-01", 200), ["Munoz"] * 199 + ["Muñoz"], range(200))
    assert values(build_file(saved(tmp_path, text.encode("cp1252")), where={"site": "Muñoz"}).groups[0]) == [199]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("", "data.csv is empty"),
        (HEADER, "no rows below its header"),
        ("<!DOCTYPE html><p>Sign in", "is a web page"),
        ('{"error": "Sign in"}', "holds no table"),
        ('[{"date": "2024-01-01"},\n{"da', "line 2: this is not valid JSON"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "damaged or cut gzip"),
        (b"PK\x03\x04 not a workbook", "damaged or cut zip archive or workbook"),
        (CLEAN.replace("1200.5", "1,200.5"), "data.csv, row 2: there are more cells"),
        ("Title\n\n" + CLEAN.replace(",-3", ",<5"), "data.csv, row 6: '<5'"),
        (
            CLEAN.replace("\n", ",\n").replace("sales,", "sales,note").replace(",7,", ',7,"late'),
            "row 3: a quotation",
        ),
        (CLEAN.replace(",Muñoz,7", ',"Muñoz,7'), "row 3: a quotation"),
    ],
)
def test_a_broken_file_is_named_with_its_fault(tmp_path, content, said):
    assert said in refusal(build_file, saved(tmp_path, content))


def test_rows_keep_their_numbers_past_the_first_block(tmp_path):
    rows = [f"{day},{'x' * 600},1" for day in days("2000-01-01", 6000)]
    rows[10], rows[5900] = "", rows[5900][:-1] + "lots"
    rows[20] = rows[20][:10]
    text = "\n".join(["date,note,cases", *rows])
    for content in (text, gzip.compress(text.encode(), 1)):
        assert "row 5902: 'lots'" in refusal(build_file, saved(tmp_path, content))


def test_the_size_limit_holds_after_decompression(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 2 * 10**6)
    path = saved(tmp_path, gzip.compress((CLEAN + (ROWS[0] + "\n") * 200_000).encode(), 1))
    assert "unpacked, holds more than 2 MB" in refusal(build_file, path)


def test_files_of_a_pattern_may_order_and_spell_their_columns_differently(tmp_path):
    saved(tmp_path, "date,total_cases\n2024-01-01,1\n2024-02-01,2\n", "part-1.csv")
    saved(tmp_path, "Total Cases;extra;Date\n3;x;2024-03-01\n", "part-2.csv")
    assert values(build_file(tmp_path / "part-*.csv").groups[0]) == [1, 2, 3]
    saved(tmp_path, "date,total_kases\n2024-04-01,4\n", "part-3.csv")
    said = refusal(build_file, tmp_path / "part-*.csv", value="total_cases")
    assert "part-3.csv has no column 'total_cases'" in said


def test_overlapping_exports_count_once_but_two_shops_add_up(tmp_path):
    saved(tmp_path, table("date,sales", days("2024-01-01", 5), [1, 2, 3, 4, 5]), "a.csv")
    saved(tmp_path, table("date,sales", days("2024-01-03", 4), [3, 4, 5, 6]), "b.csv")
    series = build_file(tmp_path / "*.csv").groups[0]
    assert (values(series), steps(series)) == ([1, 2, 3, 4, 5, 6], {"duplicate": 3})
    first, second = [5, 7, 4, 9, 6, 8] * 2, [2, 9, 9, 1, 3, 4] * 2
    saved(tmp_path, table("date,sales", days("2024-01-01", 12), first), "a.csv")
    saved(tmp_path, table("date,sales", days("2024-01-01", 12), second), "b.csv")
    assert values(build_file(tmp_path / "*.csv").groups[0]) == [7, 16, 13, 10, 9, 12] * 2


def workbook(folder, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(folder / "book.xlsx")
    return folder / "book.xlsx"


SHEET = [
    ["Sales"],
    [],
    ["Date", "Sales"],
    [date(2024, 1, 1), 1.25],
    [datetime(2024, 2, 1), "2"],
    ["2024-03-01", 3],
]


def test_a_workbook_is_read_from_its_one_sheet_of_data(tmp_path):
    built = build_file(workbook(tmp_path, Notes=[["Read me"]], Data=[*SHEET, ["Total", 6.25]]))
    assert (values(built.groups[0]), built.source) == ([1.25, 2, 3], {"sheet": "Data"})


def test_two_sheets_of_data_need_a_choice(tmp_path):
    path = workbook(tmp_path, North=SHEET, South=[*SHEET, [date(2024, 4, 1), "?!"]])
    assert "--set source.sheet=South" in refusal(build_file, path)
    assert "book.xlsx, row 7" in refusal(build_file, path, {"sheet": "south"})
    assert "Did you mean 'North'?" in refusal(build_file, path, {"sheet": "Norht"})


def test_a_date_merged_over_rows_dates_each_of_them(tmp_path):
    rows = [["date", "cases"], [date(2024, 1, 1), 1], [None, 2], [date(2024, 2, 1), 4], [date(2024, 3, 1), 8]]
    book = openpyxl.load_workbook(path := workbook(tmp_path, Data=rows))
    book.active.merge_cells("A2:A3")
    book.save(path)
    assert values(build_file(path).groups[0]) == [3, 4, 8]


MONTHS = pd.date_range("2024-01-01", periods=3, freq="MS")


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"when": MONTHS, "y": [0.1, np.nan, 1.125]}),
        pd.DataFrame({"y": np.array([0.1, np.nan, 1.125], np.float32)}, MONTHS),
        pd.DataFrame({"y": pd.array([0.1, None, 1.125], "Float64")}, MONTHS.to_period("M")),
        pd.DataFrame({"y": [0.1, None, 1.125], "tags": [[1], [2], []]}, MONTHS.tz_localize("Pacific/Auckland")),
        pd.DataFrame({"date": MONTHS.date, "y": pd.Categorical(["0.1", None, "1.125"])}, [7, 3, 5]),
        pd.DataFrame({"year": 2024.0, "month": [1, 2, 3], "y": [0.1, None, 1.125]}).set_index(["year", "month"]),
        pd.Series([0.1, None, 1.125], MONTHS),
    ],
)
def test_a_frame_of_any_types_gives_its_exact_numbers(frame):
    series = build_frame(frame).groups[0]
    assert (series.date(0), values(series)) == ("2024-01-01", [0.1, None, 1.125])
