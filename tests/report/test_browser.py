"""The pages in Chromium, as readers use them: by pointer, finger and keys, on a phone, and printed."""

import io
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright
from pypdf import PdfReader

import reportgen
from tests.support import write_project

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed, so the browser tests cannot run")

OPEN_FOLDS = """async () => {
  document.querySelectorAll("details").forEach((fold) => (fold.open = true));
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
}"""
FAULTS = """() => {
  const all = (query, root = document) => [...root.querySelectorAll(query)].filter((one) => one.offsetParent);
  const words = (node) => { const range = new Range(); range.selectNodeContents(node); return range; };
  const labels = all("figure").flatMap((figure) => {
    const frame = figure.getBoundingClientRect(), box = (label) => words(label).getBoundingClientRect();
    const isCut = (label) => box(label).left < frame.left - 1 || box(label).right > frame.right + 1;
    const collides = (label) => label.matches(".x + .x") && box(label.previousSibling).right + 2 > box(label).left;
    return all(".x, .y", figure).filter((label) => isCut(label) || collides(label));
  });
  const broken = all(".status").filter((badge) => badge.getClientRects().length > 1);
  const wrapped = all(".number").filter((number) => words(number).getClientRects().length > 1);
  const wide = all("body, .scroller, .number, .cards td").filter((one) => one.scrollWidth > one.clientWidth + 1);
  const page = document.documentElement.scrollWidth > innerWidth ? [document.body] : [];
  return [...labels, ...broken, ...wrapped, ...wide, ...page].map((one) => one.textContent.slice(0, 60));
}"""
PEAK = "2021-07-05"


def summers():
    """Simulated weekly catches from April to October, with one record week and an alarm at the end."""
    dates = pd.date_range("2018-04-02", "2025-08-25", freq="7D")
    dates = dates[(dates.month >= 4) & (dates.month <= 10)]
    mean = 20_000 + 90_000 * np.exp(-(((dates.day_of_year - 200) / 45) ** 2))
    cases = (mean * np.random.default_rng(1).lognormal(0, 0.15, len(dates))).astype(int)
    frame = pd.DataFrame({"date": dates.strftime("%Y-%m-%d"), "zone": "North", "cases": cases})
    frame.loc[frame.date == PEAK, "cases"], frame.loc[len(frame) - 1, "cases"] = 370_365, 214_458
    return frame


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A bulletin, with a group of many seasons and one of three weeks."""
    out, frame = tmp_path_factory.mktemp("reports"), summers()
    settings = {"series": {"by": "zone", "aggregate": "sum"}, "analysis": {"threshold": 200_000}}
    frame = pd.concat([frame, frame.tail(3).assign(zone="South")])
    config = write_project(out, frame, title="Catch", report={"formats": "html"}, **settings)
    return reportgen.run(config, out / "out", jobs=1).paths["report.html"].parent


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(scope="module")
def tab(browser):
    """Nothing in any test may log an error, or ask for more than a file."""
    tab, problems = browser.new_page(has_touch=True), []
    tab.set_default_timeout(20_000)
    tab.on("console", lambda message: problems.append(message.text))
    tab.on("pageerror", lambda error: problems.append(error))
    tab.on("request", lambda request: request.url.startswith("file:") or problems.append(request.url))
    yield tab
    assert problems == []


@pytest.fixture
def page(tab, folder):
    tab.set_viewport_size({"width": 1280, "height": 900})
    if tab.url != (url := (folder / "groups/north/report.html").as_uri()):
        tab.goto(url)
    return tab


def plot(page, title):
    return page.locator("figure", has_text=title).locator(".plot").first


def tip(page):
    return page.locator(".tip").inner_text().split("\n")


def test_the_record_week_is_read_by_pointer_by_finger_and_by_keys(page):
    record, expected = plot(page, "The record peaked"), ["5 Jul 2021", "observed: 370,365"]
    along = (pd.Timestamp(PEAK) - pd.Timestamp("2018-04-02")) / (
        pd.Timestamp("2025-08-25") - pd.Timestamp("2018-04-02")
    )
    record.hover(position={"x": along * record.bounding_box()["width"] + 1, "y": 12})
    assert tip(page)[:2] == expected
    page.mouse.move(0, 0)
    assert tip(page) == [""]
    page.set_viewport_size({"width": 320, "height": 700})
    record.tap(position={"x": along * record.bounding_box()["width"] + 4, "y": 12})
    box = page.locator(".tip").bounding_box()
    assert tip(page)[:2] == expected and 0 <= box["x"] < box["x"] + box["width"] <= 320 and box["y"] >= 0
    weeks = summers().set_index("date").cases
    for key, date in {
        "Home": "2018-04-02",
        "ArrowUp": PEAK,
        "ArrowLeft": "2021-06-28",
        "End": "2025-08-25",
    }.items():
        record.press(key)
        assert pd.Timestamp(tip(page)[0]) == pd.Timestamp(date) and tip(page)[1] == f"observed: {weeks[date]:,}"


def test_the_forecast_and_the_heat_map_are_read_too(page, folder):
    last = pd.read_csv(folder / "groups/north/forecast.csv").iloc[-1]
    page.locator("#outlook .plot").press("End")
    assert pd.Timestamp(tip(page)[0]) == pd.Timestamp(last.date) and tip(page)[1:] == [
        f"forecast: {last.forecast:,.0f}",
        f"80% interval: {last.lo80:,.0f} to {last.hi80:,.0f}",
        f"95% interval: {last.lo95:,.0f} to {last.hi95:,.0f}",
    ]
    seasons = plot(page, "side by side")
    seasons.hover(position={"x": seasons.bounding_box()["width"] * 13.5 / 31, "y": 5 + 3.5 * 18})
    assert tip(page)[0] == "5 Jul 2021" and tip(page)[1].endswith(": 370,365")
    seasons.press("ArrowDown")
    assert tip(page)[0] == "4 Jul 2022"


def test_a_bulletins_small_chart_opens_at_its_latest_value(tab, folder):
    tab.goto((folder / "report.html").as_uri())
    plot(tab, "North").focus()
    assert tip(tab)[:2] == ["25 Aug 2025", "observed: 214,458"] and tip(tab)[3].startswith("usual range: ")
    assert tab.locator("tr.total > td").first.inner_text() == "All"


def test_only_charts_whose_x_is_a_value_do_not_answer(page):
    page.evaluate(OPEN_FOLDS)
    answers = page.evaluate("""() => [...document.querySelectorAll("figure")].map((figure) => {
      figure.querySelector(".plot").focus();
      const answered = figure.matches(".pointed") && document.querySelector(".tip").childElementCount > 1;
      return [figure.querySelector(".across")?.textContent ?? "", answered];
    })""")
    silent = [x_title for x_title, answered in answers if not answered]
    assert len(answers) > 16 and silent == ["Value the week before", "Fitted value", "Residual", "Normal quantile"]


def test_links_lead_to_the_contents_and_between_a_group_and_its_bulletin(page, folder):
    assert page.locator("section:not(:has(a[href='#contents']))").count() == 0
    page.locator("#data").get_by_text("Back to the contents").click()
    assert 0 <= page.locator("#contents").bounding_box()["y"] + 1 < 50
    targets = page.eval_on_selector_all("#contents a", "(links) => links.map((link) => link.hash.slice(1))")
    assert targets == page.eval_on_selector_all("section, #appendix", "(all) => all.map((one) => one.id)")
    assert targets[-7:] == ["outlook", "appendix", "memory", "models", "checks", "data", "methods"]
    assert page.get_by_role("link", name="PDF").count() == 0
    with page.expect_download() as download:
        page.locator("#history .download a").click()
    assert download.value.suggested_filename == "catch-north_2025-08-25_year-by-year.csv"
    page.get_by_text("Back to the bulletin").click()
    page.wait_for_url((folder / "report.html").as_uri())
    page.get_by_role("link", name="South").first.click()
    page.wait_for_url((folder / "groups/south/report.html").as_uri())


@pytest.mark.parametrize("name", ["report.html", "groups/north/report.html"])
def test_nothing_is_cut_broken_or_scrolled_sideways_at_any_width(tab, folder, name):
    tab.goto((folder / name).as_uri())
    for width in (320, 375, 500, 700, 1280):
        tab.set_viewport_size({"width": width, "height": 800})
        tab.evaluate(OPEN_FOLDS)
        assert tab.evaluate(FAULTS) == [], width
    assert tab.locator(".cards").count() == 0


@pytest.mark.parametrize("width", [320, 375])
def test_on_a_phone_each_date_on_an_axis_reads_as_the_date_that_stands_there(page, width):
    page.set_viewport_size({"width": width, "height": 700})
    axis, year = page.locator("#outlook .plot"), None
    axis.scroll_into_view_if_needed()
    labels = axis.locator(".x:visible").all()
    assert len(labels) > 1
    for label in labels:
        year = (re.findall(r"\d{4}", text := label.inner_text()) or [year])[0]
        box, read = label.bounding_box(), pd.Timestamp(f"1 {text[:3] if text[0].isalpha() else 'Jan'} {year}")
        if 4 < read.month < 11:
            page.mouse.move(box["x"] + box["width"] / 2, box["y"] - 20)
            assert abs(pd.Timestamp(tip(page)[0]) - read) < pd.Timedelta(days=15)


def test_printing_keeps_the_folded_charts_each_with_its_title_and_the_colour_of_the_alarm(page):
    page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = false))")
    figures = page.eval_on_selector_all(
        "figure",
        """(all) => all.map((figure) => ["figcaption", ".y"].map((part) =>
          [...figure.querySelectorAll(part)].at(-1).textContent))""",
    )
    sheets = PdfReader(io.BytesIO(page.pdf(format="A4", margin=dict.fromkeys(("top", "bottom"), "1cm")))).pages
    texts = ["".join(sheet.extract_text().replace("ﬁ", "fi").replace("ﬀ", "ff").split()) for sheet in sheets]
    for parts in figures:
        assert any(all("".join(part.split()) in text for part in parts) for text in texts), parts
    fills = re.findall(rb"([\d.]+) ([\d.]+) ([\d.]+) rg", sheets[0].get_contents().get_data())
    assert (0xA8, 0x2D, 0x17) in {tuple(round(255 * float(part)) for part in fill) for fill in fills}
    assert not re.search("Download|Backto", "".join(texts))


def test_in_a_notebook_a_link_to_a_section_stays_in_the_report(tab, tmp_path):
    (tmp_path / "notebook.html").write_text(
        reportgen.analyze(summers().tail(3), value="cases")._repr_html_(), "utf-8"
    )
    tab.goto((tmp_path / "notebook.html").as_uri())
    tab.frame_locator("iframe").get_by_role("link", name="Methods and sources").click()
    tab.frames[1].wait_for_url("about:srcdoc#methods")


def test_a_page_is_accessible_and_needs_no_script(browser, page, folder):
    page.goto(url := (folder / "groups/south/report.html").as_uri())
    violations = Axe().run(page).response["violations"]
    assert [found["id"] for found in violations if found["impact"] in ("serious", "critical")] == []
    still = browser.new_page(java_script_enabled=False)
    still.goto(url)
    assert still.locator(".front path").count() >= 3 and still.locator(".front .x:visible").count() == 3
