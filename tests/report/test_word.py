"""The Word file, the figure files and the tables' files."""

import csv
import io
import zipfile
from dataclasses import replace
from typing import get_args
from xml.etree import ElementTree

import docx
import matplotlib
import numpy as np
import pytest
from PIL import Image

import reportgen
from reportgen.config.report import ReportConfig
from reportgen.report import document
from reportgen.report.charts import Axis, Chart, Mark, Panel, Shape
from reportgen.report.document import Badge, Bullets, Cell, Cluster, DataTable, OwnText, Paragraph, Report, Tile
from reportgen.report.look import Look
from reportgen.report.numbers import MISSING, Formatted
from reportgen.report.render import _write
from reportgen.report.writers.figure import draw_figure
from reportgen.report.writers.lettering import FONTS
from tests.support import monthly_frame, weekly_frame, write_project

ODD = "<b>US$_a_b & $5</b> --\x07"
SAID = ODD[:-1]
COLOURS = {shape: f"#{40 + 20 * number:02x}20a0" for number, shape in enumerate(get_args(Shape))}
NOTES = """## Own
**{{ title }}** and [a *link*](https://example.org/?a=1&b=2)

3. three
   - inner

> quoted

1. one

| Site | Count |
|---|---|
| **North** | 1,200 |
"""


def chart(title, marks=(), **more):
    marks = marks or [Mark("line", [0, 1], [0, 1])]
    return Chart(title, f"About {title}", Axis(-1, 2 * len(marks)), [Panel(ODD, marks, 60)], **more)


EVERY_MARK = [
    Mark(shape, [2 * n, 2 * n + 1], [2, 3], colour, 1 if shape in ("bars", "cells") else 6, shape, base=0)
    for n, (shape, colour) in enumerate(COLOURS.items())
]
ROWS = [
    [Cell(["=North"], "=North", "groups/north/", strong=True), Formatted("1 to 2", {"low": 1.25, "high": 2})],
    ["South", Cell([Formatted("1,235", 1234.5), Badge("In a cell", "usual")], {"low": 1234.5})],
    ["Cut", MISSING],
]
BLOCKS = [
    *(Paragraph(f"A {role} {ODD}", role) for role in get_args(document.Role)),
    Bullets(["First", "Second"]),
    Cluster("badges", [Badge("Alarm", "far above usual")]),
    Cluster("tiles", [Tile("Latest", "74.1", "cases", "in May")]),
    Cluster("together", [chart(ODD, EVERY_MARK)]),
    Cluster("thirds", [chart("Small", size="third", name="North/West")]),
    Cluster("fold", [DataTable("Whole", ["Zone", "Range"], ROWS, ("Two of three", slice(2)))]),
    OwnText("report.notes", NOTES),
]


def written(blocks, assets=None, **settings):
    report = Report("*Title*", "May", [], [document.Section("own", "Section", blocks, appendix=True)])
    return _write(report, Look(None, ReportConfig(**{"formats": "docx,figures"} | settings), assets or {}), {})


@pytest.fixture(scope="module")
def files():
    Image.new("RGB", (30, 10)).save(logo := io.BytesIO(), "jpeg")
    return written(BLOCKS, {"logo/a.jpg": logo.getvalue()}, logo="a.jpg", author="The lab")


@pytest.fixture(scope="module")
def word(files):
    return docx.Document(io.BytesIO(files["report.docx"]))


def texts(element, path):
    return ["".join(found.xpath(".//*[local-name()='t']/text()")) for found in element.xpath(path)]


def test_these_tests_have_every_kind_of_block():
    """So a new block, or a new role of one, fails here until it has been written."""
    clusters = [block for block in BLOCKS if isinstance(block, Cluster)]
    kinds = {type(block) for block in [*BLOCKS, *(inner for one in clusters for inner in one.blocks)]}
    assert kinds == set(get_args(document.Part))
    assert {one.role for one in clusters} == set(get_args(Cluster.__annotations__["role"]))


def test_word_has_real_headings_lists_and_the_users_text_as_text(word):
    styles = {line.text: line.style.name for line in word.paragraphs}
    assert [text for text, style in styles.items() if style.startswith(("Title", "Heading"))] == [
        "*Title*", "Appendix", "Section", f"A heading {SAID}", "Own"
    ]  # fmt: skip
    assert {f"A {role} {SAID}" for role in get_args(document.Role)} | {"May · The lab"} <= styles.keys()
    assert [styles[text] for text in ("Second", "three", "inner", "quoted")] == [
        "List Bullet", "List Number", "List Bullet 2", "Quote"
    ]  # fmt: skip
    (own,) = (line for line in word.paragraphs if line.text == "*Title* and a link")
    assert next(run for run in own.runs if run.text).bold
    assert {link.address for link in own.hyperlinks} == {"https://example.org/?a=1&b=2"}
    assert word.part.numbering_part.element.xpath(".//w:startOverride/@w:val") == ["3", "1"]
    assert word.element.xpath("//w:r[w:t='\xa0Alarm\xa0']//w:shd/@w:fill") == ["a82d17"]


def test_word_has_tables_numbered_captions_and_alt_text(word, files):
    captions = texts(word.element, "//w:p[w:pPr/w:pStyle/@w:val='Caption']")
    assert captions == [f"Figure 1. {SAID}", "Figure 2. Small", "Table 1. Two of three"]
    assert len(word.element.xpath("//w:fldSimple[starts-with(@w:instr, 'SEQ')]")) == 3
    assert word.element.xpath("//wp:docPr/@descr") == ["Logo", f"About {SAID}", "About Small"]
    tiles, _, table, own = ([[cell.text for cell in row.cells] for row in one.rows] for one in word.tables)
    assert tiles == [["Latest\n74.1\ncases\nin May"]] and own == [["Site", "Count"], ["North", "1,200"]]
    assert [[cell.split() for cell in row] for row in table] == [
        [["Zone"], ["Range"]], [["=North"], ["1", "to", "2"]], [["South"], ["1,235", "In", "a", "cell"]]
    ]  # fmt: skip
    assert texts(word.element, "//w:tr[w:trPr/w:tblHeader]") == ["ZoneRange", "SiteCount"]
    assert word.tables[2].cell(1, 0).paragraphs[0].hyperlinks[0].address == "groups/north/report.docx"
    assert {entry.date_time[0] for entry in zipfile.ZipFile(io.BytesIO(files["report.docx"])).filelist} == {1980}


def test_each_table_is_whole_and_of_plain_numbers(files):
    def rows(name):
        return list(csv.reader(io.StringIO(files[name].decode("utf-8-sig"))))

    assert rows("tables/own-1.csv") == [
        ["Zone", "Range: low", "Range: high"], ["'=North", "1.25", "2"], ["South", "1234.5", ""], ["Cut", "", ""]
    ]  # fmt: skip
    assert rows("tables/own-2.csv") == [["Site", "Count"], ["North", "1200"]]


def test_every_mark_shows_in_the_svg_and_in_the_300_dpi_png(files):
    assert {name for name in files if name.startswith("figures/")} == {
        f"figures/own-{name}.{kind}" for name in ("1", "north-west") for kind in ("svg", "png")
    }
    image, svg = Image.open(io.BytesIO(files["figures/own-1.png"])), files["figures/own-1.svg"]
    assert image.width == 2100 and image.info["dpi"] == pytest.approx((300, 300), abs=0.01)
    plot = image.crop((0, 0, image.width, image.height * 0.55))  # Above the legend.
    seen = {f"#{bytes(colour).hex()}" for count, colour in plot.getcolors(100_000) if count > 30}
    root = ElementTree.fromstring(svg)
    axes = ElementTree.tostring(root.find(".//{*}g[@id='axes_1']"), "unicode")
    assert [shape for shape, colour in COLOURS.items() if colour not in seen or colour not in axes] == []
    assert root.find("{*}title").text == SAID and root.find(".//{*}description").text == f"About {SAID}"


def test_a_map_is_true_to_scale_and_all_its_words_are_inside_the_figure():
    marks = [Mark("dots", 5, 5, size=21, label="from 200 " * 4)]
    panel = Panel("Catch", marks, 210, y=Axis(0, 200), notes=[(30, 9, "1 km")])
    figure = draw_figure(Chart("A map " * 30, "", Axis(0, 610), [panel], "Foot " * 60, to_scale=True), "#000000")
    figure.draw_without_rendering()
    (axes,), (legend,) = figure.axes, figure.legends
    assert np.ptp(axes.transData.transform([(0, 0), (100, 100)]), axis=0).var() < 1e-9
    assert legend.get_title().get_text() == "Catch" and axes.texts[0].get_text() == "1 km"
    assert figure.bbox_inches.padded(0.01).count_contains(figure.get_tightbbox().get_points()) == 2
    assert legend.get_window_extent().y1 < axes.xaxis.label.get_window_extent().y0


def test_the_callers_matplotlib_settings_change_no_byte_and_are_kept(files):
    with matplotlib.rc_context({"font.family": "serif", "axes.facecolor": "red", "svg.fonttype": "none"}):
        again = written([chart("Small", size="third")], formats="figures")
        assert matplotlib.rcParams["axes.facecolor"] == "red"
    for kind in ("svg", "png"):
        assert again[f"figures/own-1.{kind}"] == files[f"figures/own-north-west.{kind}"]


def test_letters_that_the_font_lacks_are_said_or_set_in_the_users_font(caplog):
    blocks = [replace(chart("⌖", size="third"), x_title="⌖")]
    written(blocks, {"font/a.ttf": (FONTS / "STIXGeneral.ttf").read_bytes()}, formats="figures", font="a.ttf")
    assert not caplog.messages
    written(blocks, formats="figures")
    assert "Set `report.font`" in caplog.text
    with pytest.raises(reportgen.InputError, match=r"The font a\.ttf is damaged"):
        written(blocks, {"font/a.ttf": b"no font"}, font="a.ttf")


def test_a_run_is_reproduced_and_the_next_removes_what_it_no_longer_has(cli, tmp_path, monkeypatch):
    report = {"formats": "docx,figures", "sections": ["data"]}
    assert cli("run", write_project(tmp_path, monthly_frame(5), report=report)).exit_code == 0
    assert "identical" in cli("reproduce", "output/demo").output
    monkeypatch.setattr("reportgen.report.writers.pictures.DPI", 20)
    listed = cli("reproduce", "output/demo").output.split()
    assert {"figures/summary-1.png", "report.docx"} <= set(listed) and "figures/summary-1.svg" not in listed
    report["sections"] = []
    assert cli("run", write_project(tmp_path, monthly_frame(5), report=report)).exit_code == 0
    assert (tmp_path / "output/demo/figures").is_dir() and not (tmp_path / "output/demo/tables").exists()


def test_a_bulletin_has_them_too(tmp_path):
    report = {"formats": "docx,figures", "group_reports": False, "sections": ["season"]}
    config = write_project(tmp_path, weekly_frame(5, "ab"), series={"by": "site"}, report=report)
    folder = reportgen.run(config, tmp_path, jobs=1).folder
    assert {path.stem for path in folder.glob("figures/*.svg")} == {"season-all", "season-a", "season-b"}
    table = docx.Document(folder / "report.docx").tables[0]
    assert sorted(row.cells[0].text for row in table.rows[1:]) == ["All", "a", "b"]
