"""The user's text, templates, logo and sections."""

import base64
import csv
import io
import json
import re

import pandas as pd
import pytest
from PIL import Image
from pypdf import PdfReader

import reportgen
from reportgen import InputError
from reportgen.report.tables import dump_rows
from reportgen.version import VERSION
from tests.support import ROOT, monthly_frame, page_text, pdf_pages, write_project

EXTENDS = '{% extends "report.html" %}\n'


@pytest.fixture
def make(tmp_path):
    def make(frame=None, series=None, template=None, title="Demo", **report):
        if template:
            (tmp_path / "report.html").write_text(template, "utf-8")
            report["template"] = "report.html"
        frame = monthly_frame(14) if frame is None else frame
        config = write_project(
            tmp_path, frame, title=title, series=series or {}, report={"formats": "html", **report}
        )
        return reportgen.run(config, tmp_path / "out", jobs=1).paths

    return make


def downloads(html):
    tables = re.findall(r'href="data:text/csv;base64,([^"]*)"', html)
    return [list(csv.reader(io.StringIO(base64.b64decode(table).decode("utf-8-sig")))) for table in tables]


def test_a_label_stays_text_in_the_page_the_figures_the_pdf_and_the_tables(make):
    label = "=1+1 <script>alert(1)</script> {{ 7*7 }} Cost $5 to $10"
    frame = monthly_frame(40).assign(**{label: monthly_frame(40, seed=9).cases})
    paths = make(
        frame,
        {"label": label, "covariates": {label: "mean"}},
        title=label,
        author=label,
        formats="html,pdf",
        notes="{{ series.label }}",
    )
    html = paths["report.html"].read_text("utf-8")
    assert "<script>alert" not in html and page_text(html).count(label) > 8
    assert label in paths["summary.txt"].read_text("utf-8")
    assert label in pdf_pages(paths["report.pdf"])[0]
    cells = [cell for table in downloads(html) for row in table for cell in row]
    assert f"'{label}" in cells and not any(cell.startswith("=") for cell in cells)


def test_each_table_has_a_download_that_holds_unrounded_numbers(make):
    frame = monthly_frame(40).assign(rain=monthly_frame(40, seed=9).cases)
    paths = make(frame, {"covariates": {"rain": "mean"}, "unit": "$"})
    html, results = paths["report.html"].read_text("utf-8"), json.loads(paths["results.json"].read_bytes())
    tables = {table[0][0]: pd.read_csv(io.StringIO(dump_rows(table).decode())) for table in downloads(html)}
    assert len(downloads(html)) == html.count("<table") > 5
    expected = pd.read_csv(paths["forecast.csv"])
    pd.testing.assert_frame_equal(tables["Month"].set_axis(expected.columns, axis=1), expected)
    effect = results["covariates"]["rain"]["effects"][0]
    link = tables["Covariate"][["Change", "95% interval: low", "95% interval: high"]]
    assert link.iloc[0].tolist() == pytest.approx([*effect["change"].values()])
    checks = results["models"][results["selected"]]["checks"]
    assert tables["Assumption"]["Test: Shapiro-Wilk p"][1] == pytest.approx(checks["shapiro_wilk"]["p_value"])
    cells = [cell for table in downloads(html) for row in table[1:] for cell in row]
    assert not [cell for cell in cells if re.search(r"^'|\d to |[−$<]|\d,\d|\d%|p.=", cell) and cell != "$"]


BLOCKS = ["title", "style", "header", "summary", "extra", "footer"]
RELEASED_SECTIONS = (
    "background history season trend covariates outlook conclusions notes memory models checks data methods"
)


def test_each_documented_block_can_be_extended_with_super(make):
    frame, names = monthly_frame(40).assign(rain=monthly_frame(40, seed=9).cases), RELEASED_SECTIONS.split()
    settings = {"series": {"covariates": {"rain": "mean"}}, "background": "B", "conclusions": "C", "notes": "N"}
    plain = make(frame, **settings)["report.html"].read_text("utf-8")
    blocks = "".join(f"{{% block {name} %}}«{name}{{{{ super() }}}}»{{% endblock %}}" for name in BLOCKS + names)
    blocks += "{% set document, say, formats, tables, ink, screen = range(6) %}"
    own = make(frame, template=EXTENDS + blocks, **settings)["report.html"].read_text("utf-8")
    assert re.sub(rf"«({'|'.join(BLOCKS + names)})|»", "", own) == plain
    assert re.findall(r'<section id="(\w+)"><h2>[^<]*</h2>«\1', own) == names
    assert own.count("«") == len(BLOCKS + names)


FILTERED = {
    "1915 | number": "1,915",
    "0.012345 | number(5)": "0.012345",
    "2 | fixed(2)": "2.00",
    "1200 | value": "1,200",
    "112 | amount": "112 bites",
    "3.14 | percent": "3.1%",
    "0.838 | share": "84%",
    "0.042 | p": "p = 0.042",
    "0.0001 | p_value": "< 0.001",
    "'2007-09-01' | period": "September 2007",
    "'2007-09-01' | during": "in September 2007",
    "'2007-09-01' | short": "Sep 2007",
    "'2007-09-10' | day": "10 September 2007",
    "3 | periods": "3 months",
    "1 | counted('trap')": "1 trap",
    "['a', 'b', 'c'] | listing": "a, b and c",
    "[latest is found, latest.usual is found, changes is found, nothing is found]": "[True, False, False, False]",
    "[title, report.author, report.accent, report.paper, version] | join(' ')": f"Demo Us #1f5f8b A4 {VERSION}",
}


def test_the_documented_filters_and_variables_work_in_templates_and_in_markdown(make):
    variables = "series latest trend description timing covariates forecast selected models models_skipped "
    variables += "comparison scale alpha group changes data"
    text = "".join(f"{{{{ {expression} }}}};" for expression in FILTERED) + "{{ medium }};"
    text += "".join(f"{{{{ {name} is defined }}}};" for name in variables.split())
    template = EXTENDS + "{% block footer %}Block:" + text + "{% endblock %}"
    paths = make(
        series={"unit": "bites"}, template=template, notes="Notes:" + text, author="Us", formats="html,pdf"
    )
    expected = ";".join(FILTERED.values()) + ";{};" + "True;" * 16
    on_screen, on_paper = (
        page_text(paths["report.html"].read_text("utf-8")),
        " ".join(pdf_pages(paths["report.pdf"])),
    )
    for place in ("Block:", "Notes:"):
        assert place + expected.format("screen") in on_screen
        assert (place + expected.format("print")).replace(" ", "") in on_paper.replace(" ", "")


def test_parts_table_takes_text_numbers_and_filtered_numbers(make):
    rows = '[["<north>", -5, 1234.5678 | number], ["=south", 2.5, none | number]]'
    template = EXTENDS + '{% import "parts.html" as parts with context %}{% block extra %}'
    template += f'{{{{ parts.table("Our traps", ["Site", "Change", "Catch"], {rows}) }}}}'
    template += '{{ parts.table("Empty", ["Site"], []) }}{{ parts.table("", ["Site"], [["Bare"]]) }}{% endblock %}'
    html = make(monthly_frame(3), template=template)["report.html"].read_text("utf-8")
    assert "Our traps Site Change Catch <north> -5 1,235 =south 2.5 –" in page_text(html)
    assert downloads(html)[-2][1:] == [["<north>", "-5", "1234.5678"], ["'=south", "2.5", ""]]
    assert (
        'download="demo_2015-03-01_our-traps.csv"' in html and "Empty" not in html and 'aria-label="Table"' in html
    )


def test_the_numbers_of_a_table_in_markdown_are_plain_in_its_download(make):
    notes = "|Site|Change|Code|\n|-|-|-|\n|a|+27|007|\n|b|{{ -1234.5 | number(5) }}|1,5|\n|c|-x|+1+1|"
    html = make(monthly_frame(3), notes=notes, sections="notes")["report.html"].read_text("utf-8")
    assert downloads(html)[0][1:] == [["a", "27", "007"], ["b", "-1234.5", "1,5"], ["c", "'-x", "'+1+1"]]


@pytest.mark.parametrize(
    ("footer", "on_bulletin", "on_group"),
    [
        ("the unit", "the unit", "the unit"),
        ("{{ latest.value }}", "8", "4"),
        ("{{ group.zone }}", None, "a"),
        ("{{ groups | length }}", "2", None),
    ],
)
def test_a_template_goes_on_the_pages_that_have_its_variables(make, footer, on_bulletin, on_group):
    frame = pd.concat([monthly_frame(3).assign(zone=zone, cases=4) for zone in "ab"])
    page = make(frame, {"by": "zone"}, EXTENDS + f"{{% block footer %}}Ours: {footer}{{% endblock %}}")[
        "report.html"
    ]
    for path, expected in ((page, on_bulletin), (page.parent / "groups/a/report.html", on_group)):
        text = path.read_text("utf-8")
        assert f"Ours: {expected}" in text if expected else "Ours" not in text


def test_sections_are_chosen_and_ordered_and_markdown_has_live_figures(make):
    notes = "It was **{{ latest.value | number }}**.\n\n<b>raw</b> ![x](http://127.0.0.1:9/x.png)"
    html = make(sections=["notes", "data", "history"], notes=notes)["report.html"].read_text("utf-8")
    assert re.findall(r'<section id="(\w+)"', html) == ["notes", "data", "history"]
    assert 'id="appendix"' not in html  # A section for the reader follows the data.
    assert f"<strong>{monthly_frame(14).cases[13]}</strong>" in html
    assert "&lt;b&gt;raw" in html and "<img" not in html


def test_one_block_is_overridden_and_its_picture_is_embedded(make, tmp_path):
    Image.new("RGB", (4, 4)).save(tmp_path / "map.png")
    template = (
        EXTENDS + '{% block history %}Ours: {{ series.periods }} <img alt="Map" src="map.png">{% endblock %}'
    )
    paths = make(template=template, logo="map.png", accent="#ffcc00", formats="html,pdf")
    html = paths["report.html"].read_text("utf-8")
    assert "Ours: 14" in html and "The highest value" not in html and "Methods and sources" in html
    assert html.count('src="data:image/png') == 2 and "#ffcc00" in html
    assert len(PdfReader(paths["report.pdf"]).pages[0].images) == 1


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        ("\n{{ latest.valeu }}", "report.html, line 3: these results have no 'valeu'"),
        ("{{ nothing | number }}", "report.html, line 2: 'nothing' is undefined"),
        ('{{ parts.table("T", ["a"], [[nothing]]) }}', "report.html, line 2: 'nothing' is undefined"),
        ('{{ parts.table("T", ["a", "b"], [[1]]) }}', "report.html, line 2"),
        ("{% if %}", "report.html, line 2"),
        ("{{ title.__class__.__mro__ }}", "unsafe"),
        ('<img src="http://127.0.0.1:9/x.png">', "reads nothing from the network"),
        ('<link rel="attachment" href="../secret.txt">', "outside the config's folder"),
        ('<img src="{{ "file://" ~ "/missing.png" }}">', "reads nothing from the network"),
    ],
)
def test_a_mistake_in_a_template_is_named(make, block, expected):
    with pytest.raises(InputError, match=re.escape(expected)):
        make(
            monthly_frame(3),
            template=EXTENDS + "{% block footer %}" + block + "{% endblock %}",
            formats="html,pdf",
        )


@pytest.mark.parametrize("formats", ["html", "pdf"])
def test_a_missing_or_corrupt_logo_fails_the_run_and_is_named(make, tmp_path, formats):
    for _ in range(2):
        with pytest.raises(InputError, match=r"logo\.png"):
            make(monthly_frame(3), logo="logo.png", formats=formats)
        (tmp_path / "logo.png").write_bytes(b"not a picture")


def test_all_twelve_wide_columns_can_be_read_in_the_pdf(make):
    header, cells = ([f"{word}_of_column_number_{n:02}" for n in range(12)] for word in ("heading", "content"))
    table = "\n".join("|" + "|".join(row) + "|" for row in (header, ["---"] * 12, cells))
    template = EXTENDS + f'{{% block extra %}}{{{{ parts.table("Wide", {header}, [{cells}]) }}}}{{% endblock %}}'
    text = " ".join(pdf_pages(make(monthly_frame(3), notes=table, template=template, formats="pdf")["report.pdf"]))
    assert all(text.count(word) >= 2 for word in header + cells) and "Wide (continued)" in text


@pytest.mark.parametrize(("paper", "width"), [("A4", 595), ("letter", 612)])
def test_the_pdf_has_heads_page_numbers_bookmarks_and_vector_figures(make, paper, width):
    paths = make(monthly_frame(96), paper=paper, formats="html,pdf")
    reader, pages = PdfReader(paths["report.pdf"]), pdf_pages(paths["report.pdf"])
    assert round(reader.pages[0].mediabox.width) == width
    assert "The data covers" in pages[0] and "The highest value" in pages[1]
    assert all("Demo" in page and f"Page {number}" in page for number, page in enumerate(pages[1:], 2))
    assert [mark.title for mark in reader.outline[1]][:3] == ["History", "Season", "Trend"]
    assert [mark.title for mark in reader.outline[1]][-6:-4] == ["Appendix", "Memory"]
    assert '<a href="report.pdf">PDF</a>' in paths["report.html"].read_text("utf-8")
    assert not any(page.images for page in reader.pages) and min(map(len, pages[:-1])) > 500
    assert max(paths[name].stat().st_size for name in ("report.html", "report.pdf")) < 1_500_000


def test_a_crowded_page_one_still_fits_its_page(tmp_path):
    settings = {
        "title": "A long title " * 9,
        "analysis.threshold": 20,
        "report.paper": "Letter",
        "report.sections": "data",
    }
    pdf = reportgen.run(ROOT / "configs/simulated-traps.yaml", tmp_path, overrides=settings, jobs=1).paths[
        "report.pdf"
    ]
    assert "pauses for the off-season" in pdf_pages(pdf)[0]
