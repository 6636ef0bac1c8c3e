import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

import reportgen
from tests.support import ROOT

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed, so the browser tests cannot run")

OVERLAPS = """() => [...document.querySelectorAll("figure")].flatMap((figure) => {
  const frame = figure.getBoundingClientRect();
  const labels = [...figure.querySelectorAll(".x, .y")].filter((label) => label.offsetParent).map((label) => {
    const range = document.createRange();
    range.selectNodeContents(label);
    return [label, range.getBoundingClientRect()];
  });
  const isCut = ([, box]) => box.left < frame.left - 1 || box.right > frame.right + 1;
  const collides = ([label, box], index) => labels.slice(0, index).some(([other, near]) =>
    other.parentNode === label.parentNode && other.className === label.className && near.right + 2 > box.left);
  return labels.filter((each, index) => isCut(each) || collides(each, index)).map(([label]) => label.textContent);
})"""


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    out = tmp_path_factory.mktemp("reports")
    configs = [
        ROOT / f"configs/{name}.yaml"
        for name in ("simulated-traps", "simulated-species", "ldeaths", "temperatures")
    ]
    return [
        reportgen.run(config, out, overrides={"report.formats": "html"}, jobs=1).paths["report.html"]
        for config in configs
    ]


def test_reports_work_on_a_phone_and_a_desktop(pages):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        for width in (390, 1280):
            page = browser.new_page(viewport={"width": width, "height": 900})
            problems, requests = [], []
            page.on("console", lambda message, found=problems: found.append(message.text))
            page.on("pageerror", lambda error, found=problems: found.append(error))
            page.on("request", lambda request, found=requests: found.append(request.url))
            for path in pages:
                page.goto(path.as_uri())
                page.evaluate("document.querySelectorAll('details').forEach((fold) => fold.open = true)")
                assert page.evaluate("document.documentElement.scrollWidth") <= width, path
                assert page.evaluate(OVERLAPS) == [], (path, width)
                assert problems == []
                violations = Axe().run(page).response["violations"]
                assert [found["id"] for found in violations if found["impact"] in ("serious", "critical")] == [], (
                    path
                )
                problems.clear()
            assert requests == [path.as_uri() for path in pages]

        page.goto(pages[2].as_uri())
        page.locator("[data-hover]").hover(position={"x": 700, "y": 50})
        assert page.locator(".tip").inner_text() == "Dec 1979: 1,915"

        still = browser.new_context(java_script_enabled=False).new_page()
        still.goto(pages[2].as_uri())
        assert (
            still.locator("[data-hover] path").count() >= 4 and still.locator("[data-hover] .x").first.is_visible()
        )
