"""Parquet, JSON, archives and workbooks, and the limits on what is read. All data is simulated."""

import gzip
import io
import json
import zipfile
from datetime import date

import openpyxl
import pandas as pd
import pytest
from openpyxl.styles import Font
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from reportgen.questions import Question
from reportgen.sources import limits
from tests.readers.reading import lines, monthly, opened, readings, saved
from tests.series.helpers import build_file, days, refusal, values

EXPECTED = monthly("2000-11", [1.5, 2, 3, 4])
FRAME = pd.DataFrame(EXPECTED, columns=["date", "n"])
TYPED = FRAME.assign(date=pd.to_datetime(FRAME.date))
RECORDS = FRAME.to_dict("records")
CSV = FRAME.to_csv(index=False)


def zipped(**members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def workbook(change=lambda book: None, **sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(stream)
    return stream.getvalue()


SHEET = [("date", "n"), *EXPECTED]
CONTENTS = [
    ("Sheet", "Series", "Latest"),
    ("Data", 1, "8/13/2018"),
    ("Released", "8/15/2018"),
    ("Next", "8/22/2018"),
]
SAVED = {
    "parquet": FRAME.to_parquet(),
    "parquet with types": TYPED.assign(tags=[[1], [], None, [2]], id=pd.array([1, None, 3, 4])).to_parquet(),
    "parquet of days": TYPED.assign(date=TYPED.date.dt.date, n=TYPED.n.astype("float32"))[::-1].to_parquet(),
    "parquet with an index": TYPED.set_index("date").tz_localize("Asia/Tokyo").rename_axis(None).to_parquet(),
    "records": json.dumps(RECORDS, indent=1),
    "records in utf-16": json.dumps(RECORDS).encode("utf-16"),
    "records with milliseconds": json.dumps(
        [{"date": row.date.value // 10**6, "n": row.n} for row in TYPED.itertuples()]
    ),
    "wrapped records": json.dumps({"count": 4, "links": [{"to": "a"}, {"to": "b"}], "result": {"data": RECORDS}}),
    "records after a page": json.dumps([{"page": 1}, [row | {"country": {"id": "NL"}} for row in RECORDS]]),
    "json lines": FRAME.to_json(orient="records", lines=True),
    "gzipped json lines": gzip.compress(FRAME.to_json(orient="records", lines=True).encode()),
    "json columns": json.dumps({"lat": 1, "daily": FRAME.to_dict("list")}),
    "json rows": json.dumps(SHEET),
    "json rows and names": FRAME.to_json(orient="split"),
    "json by date": json.dumps({"data": {day: {"n": number} for day, number in EXPECTED}}),
    "json from pandas": FRAME.to_json(),
    "zip": zipped(**{"data/table.csv": CSV, "data/": "", "__MACOSX/._table.csv": b"\0\5"}),
    "zip with metadata": zipped(
        **{"README.txt": "Read me", "t_MetaData.csv": CSV, "t.csv": CSV, "codes.csv": "a,b\nx,1"}
    ),
    "zip of a workbook": zipped(**{"book.xlsx": workbook(Notes=[["Read me"]], Data=SHEET)}),
    "zip of parquet": zipped(**{"table.parquet": FRAME.to_parquet()}),
    "workbook with contents": workbook(
        Contents=CONTENTS, Data=SHEET, Codes=[("a", 1), ("b", 2), ("c", 3), ("d", 4)]
    ),
    "workbook formatted far out": workbook(
        lambda book: setattr(book["A"]["Z1048576"], "font", Font(b=True)), A=SHEET
    ),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_format_gives_the_same_readings(tmp_path, way):
    path = saved(tmp_path, SAVED[way])
    for source in (opened(path), opened(path, opened(path).guesses)):
        assert readings(source, "n") == EXPECTED


@pytest.mark.parametrize(
    "content",
    [
        zipped(**{"a.csv": CSV, "b.csv": CSV.replace("1.5", "9")}),
        zipped(**{"book.xlsx": workbook(A=SHEET, B=[SHEET[0], (EXPECTED[0][0], 9), *SHEET[2:]])}),
        json.dumps({"a": RECORDS, "b": [RECORDS[0] | {"n": 9}, *RECORDS[1:]]}),
    ],
    ids=["zip", "workbook in a zip", "json"],
)
def test_several_tables_are_a_question_whose_answers_lead_to_each(tmp_path, content):
    path = saved(tmp_path, content)
    with pytest.raises(Question) as asked:
        opened(path)
    sources = (opened(path, {"sheet": answer.settings["source.sheet"]}) for answer in asked.value.answers)
    assert [readings(source, "n")[0][1] for source in sources] == [1.5, 9, 1.5]


def test_a_faulty_table_in_an_archive_is_not_passed_over_for_another(tmp_path):
    content = zipped(**{"new.csv": CSV.replace("1.5", "1,5"), "old.csv": CSV})
    assert "more cells" in refusal(build_file, saved(tmp_path, content))


def test_bare_serials_follow_their_workbooks_date_system(tmp_path):
    def serials(epoch, first):
        return [("date", "n"), *(((date(2024, 1, day) - epoch).days, day) for day in range(first, first + 3))]

    old = workbook(lambda book: setattr(book, "epoch", CALENDAR_MAC_1904), A=serials(date(1904, 1, 1), 1))
    saved(tmp_path, old, "a.xlsx")
    saved(tmp_path, workbook(A=serials(date(1899, 12, 30), 4)), "b.xlsx")
    assert readings(opened(tmp_path / "*.xlsx"), "n") == list(zip(days("2024", 6), range(1, 7), strict=True))


def test_a_stray_cell_is_named_before_its_sheet_is_loaded(tmp_path):
    path = saved(tmp_path, workbook(lambda book: book["A"].cell(1048576, 26, "x"), A=SHEET, B=SHEET))
    assert "sheet 'A' reaches to Z1048576" in refusal(opened, path)
    assert readings(opened(path, {"sheet": "B"}), "n") == EXPECTED


@pytest.mark.parametrize("row", [0, 2])
@pytest.mark.parametrize("size", [140_000, 2_500_000])
def test_a_very_long_cell_is_read(tmp_path, size, row):
    notes = ['"' + "so, " * (size // 4) + '"' if at == row else "" for at in range(4)]
    path = saved(
        tmp_path, lines("date,note,n", *((day, note, n) for (day, n), note in zip(EXPECTED, notes, strict=True)))
    )
    assert values(build_file(path, value="n", aggregate="sum").groups[0]) == [1.5, 2, 3, 4]


@pytest.mark.parametrize(
    ("limit", "size", "content", "said"),
    [
        ("MAX_ROW_BYTES", 2**20, CSV + '2001-03-01,"' + "x" * 2**22 + '"\n', "1 MB in one row"),
        ("MAX_HELD_BYTES", 50, SAVED["records"], "the limit"),
        ("MAX_BYTES", 1000, zipped(a=CSV * 100), "unpacked, holds more"),
        ("MAX_MEMBERS", 1, zipped(a=CSV, b=CSV), "more than 1 files"),
        ("MAX_ROWS", 3, SAVED["parquet"], "more than 3"),
    ],
    ids=["row", "json", "zip", "members", "parquet"],
)
def test_input_past_a_limit_is_refused_by_it(tmp_path, monkeypatch, limit, size, content, said):
    monkeypatch.setattr(limits, limit, size)
    assert said in refusal(build_file, saved(tmp_path, content))


@pytest.mark.parametrize("way", ["parquet", "records", "zip", "zip of a workbook", "workbook with contents"])
def test_a_cut_file_is_refused_in_words(tmp_path, way):
    assert "again" in refusal(build_file, saved(tmp_path, SAVED[way][:-30]))


def test_a_stray_cell_in_one_sheet_leaves_the_others_to_choose_from(tmp_path):
    path = saved(tmp_path, workbook(lambda book: book["A"].cell(1048576, 26, "x"), A=SHEET, B=SHEET))
    assert refusal(opened, path).endswith("--set source.sheet=B")


def test_a_sheet_of_one_row_describes_the_other(tmp_path):
    path = saved(tmp_path, workbook(Data=SHEET, About=[["name", "base"], ["prices", 2018]]))
    assert readings(opened(path), "n") == EXPECTED


def test_an_open_document_sheet_is_read(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    rows = (f"<table:table-row>{cell(day)}{cell(n)}</table:table-row>" for day, n in [("date", "n"), *EXPECTED])
    with zipfile.ZipFile(path := tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<a><table:table table:name="A">{"".join(rows)}</table:table></a>')
    assert readings(opened(path), "n") == EXPECTED
