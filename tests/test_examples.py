"""The shipped configs, the commands in the README and the tutorial, and an installed copy."""

import json
import os
import re
import shlex
import shutil
import site
import subprocess
import sys

import pytest

import reportgen
from tests.support import ROOT, command, monthly_frame, page_text, pdf_pages, write_project
from tests.vecdyn.standin import StandIn, trap_rows

MADE_ELSEWHERE = ("simulated-traps", "storms")
"""Their PDFs are made by the tests of repeatable bytes and of the wheel."""
OFFLINE_CONFIGS = [
    path
    for path in sorted((ROOT / "configs").glob("*.yaml"))
    if "vecdyn:" not in path.read_text("utf-8") and path.stem not in MADE_ELSEWHERE
]


@pytest.mark.parametrize("config", OFFLINE_CONFIGS, ids=lambda path: path.stem)
def test_a_shipped_config_gives_a_pdf(config, tmp_path):
    """The VecDyn configs run against the stand-in, in `tests/vecdyn`."""
    outcome = reportgen.run(config, tmp_path, overrides={"report.group_reports": False}, jobs=1)
    assert outcome.exit_code == 0
    assert len(pdf_pages(outcome.paths["report.pdf"])[0]) > 400


def test_the_lung_deaths_example_gives_the_published_coefficients(tmp_path):
    outcome = reportgen.run(ROOT / "configs/ldeaths.yaml", tmp_path, overrides={"report.formats": "json"}, jobs=1)
    fit = outcome.results["models"]["trend + season + lag"]
    estimates = [fit["terms"][term]["estimate"] for term in ("intercept", "time", "lag1", "sin1", "cos1")]
    assert [*estimates, fit["r2"]] == pytest.approx(
        [1791.8501, -4.2156, 0.2018, 460.1190, 419.7233, 0.8383], abs=5e-5
    )


@pytest.fixture
def suffolk_service(monkeypatch):
    seasons = {635: 2008, 667: 2009}
    with StandIn(
        {number: trap_rows(year, place="Suffolk Virginia") for number, year in seasons.items()}
    ) as server:
        monkeypatch.setenv("REPORTGEN_VECDYN_URL", server.url)
        yield


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"))


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_the_documented_commands_work(page, cli, tmp_path, suffolk_service):
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    script = "".join(blocks(page, "sh")).replace("\\\n", "")
    lines = [shlex.split(line, comments=True) for line in script.splitlines()]
    commands = [words[1:] for words in lines if words and words[0].endswith("reportgen")]
    assert len(commands) > 3
    for words in commands:
        # The PDFs of the same data are made above and in `tests/vecdyn`.
        result = cli(*words, *(["--format", "html"] if words[0] == "run" and "--format" not in words else []))
        assert result.exit_code == 0, (words, result.output)


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_the_readmes_python_works(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "configs", tmp_path / "configs").parent)
    names = {}
    exec(blocks("README.md", "python")[0], names)
    assert len(names["analysis"].forecast) == 12
    assert json.loads(names["outcome"].paths["results.json"].read_bytes())["trend"]["verdict"] == "falling"


def test_a_section_is_added_by_the_one_file_and_the_one_line_of_the_docs(tmp_path):
    package = shutil.copytree(ROOT / "reportgen", tmp_path / "reportgen")
    (package / "report/sections/peaks.py").write_text(blocks("docs/architecture.md", "python")[-1], "utf-8")
    (line,) = blocks("docs/architecture.md", "toml")[-1].splitlines()
    with (shutil.copytree(ROOT / "templates", tmp_path / "templates") / "sections.toml").open(
        "a", encoding="utf-8"
    ) as index:
        print(line, file=index)
    (tmp_path / "own.html").write_text(
        '{% extends "report.html" %}{% block peaks %}Ours: {{ super() }}{% endblock %}'
    )
    report = {"formats": "html", "sections": ["peaks", "data"], "template": "own.html"}
    config = write_project(tmp_path, frame := monthly_frame(), report=report)
    subprocess.run(command("run", config, "--jobs", 1), cwd=tmp_path, check=True)
    html = (tmp_path / "output/demo/report.html").read_text("utf-8")
    assert re.findall(r'<section id="(\w+)"', html) == ["peaks", "data"]
    assert "Peaks Ours: The record was set in" in page_text(html) and "The peak of each year" in html
    assert f"The record stands at {frame.cases.max()}" in html


def test_the_docs_links_lead_somewhere():
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").glob("*.md")]:
        for link, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
            target = page.parent / link if link else page
            assert target.exists(), f"{page.name} links to {link}"
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
                anchors = [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]
                assert anchor in anchors, f"{page.name} links to {link}#{anchor}"


def test_a_wheel_built_from_the_sdist_writes_a_pdf_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "-o", tmp_path, ROOT], check=True, capture_output=True
    )
    (wheel,) = tmp_path.glob("*.whl")
    shutil.unpack_archive(wheel, tmp_path / "site", "zip")
    # -S leaves out the link to the checkout; the dependencies come from this environment.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path / "site"), *site.getsitepackages()])}
    run = [sys.executable, "-S", "-m", "reportgen", "run", ROOT / "configs/storms.yaml"]
    subprocess.run(run, cwd=tmp_path, env=environment, check=True)
    assert "Storms" in pdf_pages(tmp_path / "output/storms/report.pdf")[0]
