import json
import os
import shutil
import subprocess

import pandas as pd
import pytest
from threadpoolctl import threadpool_limits

import reportgen
from reportgen.pipeline import reproduce
from tests.support import ROOT, command, forge, latest_files, monthly_frame, weekly_frame, write_project

LOGO = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"><rect width="40" height="20"/></svg>'


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "p").mkdir()
    (tmp_path / "p/own.html").write_text('{% extends "report.html" %}{% block footer %}Ours{% endblock %}')
    config = write_project(tmp_path / "p", monthly_frame(30), report={"formats": "html", "template": "own.html"})
    return reportgen.run(config, tmp_path / "out", jobs=1).folder


def test_the_bytes_are_the_same_in_any_folder_zone_locale_and_number_of_jobs_and_no_temporary_file_stays(tmp_path):
    (temporary := tmp_path / "tmp").mkdir()
    places = {"a": ("UTC", "C", "1"), "deeper/b": ("Asia/Tokyo", "de_DE.UTF-8", "2")}
    for place, (zone, locale, jobs) in places.items():
        shutil.copytree(ROOT / "configs", tmp_path / place)
        environment = os.environ | {"TZ": zone, "LC_ALL": locale, "LANG": locale, "PYTHONHASHSEED": jobs}
        subprocess.run(
            command("run", "simulated-traps.yaml", "--jobs", jobs),
            cwd=tmp_path / place,
            env=environment | {"TMPDIR": str(temporary)},
            check=True,
        )
        assert not list(temporary.iterdir())
    first, second = (latest_files(tmp_path / place / "output/simulated-traps") for place in places)
    assert {"report.html", "report.pdf", "results.json"} <= first.keys()
    assert first == second


def test_a_run_is_rebuilt_with_its_source_template_and_logo_deleted(cli, tmp_path):
    project = tmp_path / "p"
    project.mkdir()
    (project / "logo.svg").write_text(LOGO)
    (project / "foot.html").write_text('<img alt="" src="logo.svg">')
    (project / "own.html").write_text(
        '{% extends "report.html" %}{% block footer %}{% include "foot.html" %}{% endblock %}'
    )
    for months, formats in ((29, "json"), (30, "html,pdf")):
        report = {"formats": formats, "template": "own.html", "logo": "logo.svg"}
        cli("run", write_project(project, monthly_frame(30)[:months], report=report), "--jobs", 1)
    shutil.rmtree(project)
    assert "Since the last report" in (tmp_path / "output/demo/summary.txt").read_text("utf-8")
    for place in (tmp_path / "output/demo", min((tmp_path / "output/demo/runs").iterdir())):
        result = cli("reproduce", place)
        assert (result.exit_code, "identical" in result.output) == (0, True)


def test_cases_by_place_are_rebuilt_from_only_the_places_that_the_report_names(cli, tmp_path):
    cli("run", write_project(tmp_path, weekly_frame(40, "abcdefgh")))
    folder = tmp_path / "output/demo"
    (sites,) = [
        part
        for part in json.loads((folder / "inputs/series.json").read_bytes())["breakdowns"]
        if part["kind"] == "site"
    ]
    drivers = json.loads((folder / "results.json").read_bytes())["latest"]["drivers"]["site"]
    assert set(filter(None, sites["names"])) == {driver["name"] for driver in drivers}
    assert len(set(sites["period"])) < 30
    assert cli("reproduce", folder).exit_code == 0


def test_a_changed_stored_input_is_caught(cli, folder):
    stored = folder / "inputs/series.json"
    stored.write_text(stored.read_text().replace('"value":[', '"value":[1'))
    result = cli("reproduce", folder)
    assert result.exit_code == 2
    assert "series.json" in result.stderr and "changed after the run" in result.stderr


def test_a_changed_output_is_caught(cli, folder):
    (folder / "report.html").write_text("edited")
    result = cli("reproduce", folder)
    assert (result.exit_code, "report.html" in result.output) == (1, True)


def test_the_numbers_and_versions_that_differ_are_named(cli, folder):
    results = json.loads((folder / "results.json").read_text())
    results["trend"]["p_value"] = 0.123
    results["latest"]["value"] *= 1 + 1e-12
    results["gone"] = results.pop("alpha")
    forge(folder, "results.json", json.dumps(results))
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["versions"]["scipy"] = "0.1"
    (folder / "manifest.json").write_text(json.dumps(manifest))
    result = cli("reproduce", folder)
    assert result.exit_code == 1
    assert "trend.p_value: 0.123 then" in result.output and "scipy: '0.1' then" in result.output
    assert "ninth digit: 1." in result.output and "latest.value" not in result.output
    assert "alpha: only now\n  gone: only then" in result.output and "Another version" not in result.output


@pytest.mark.parametrize(
    "template", ["{{ title.__class__.__mro__ }}", "{{ cycler.__init__.__globals__ }}", '{% include "OUTSIDE" %}']
)
def test_a_received_template_runs_no_code_and_reads_no_file(cli, folder, tmp_path, template):
    (tmp_path / "private.txt").write_text("private words")
    forge(folder, "inputs/files/template/own.html", template.replace("OUTSIDE", str(tmp_path / "private.txt")))
    result = cli("reproduce", folder)
    assert result.exit_code == 2
    assert "own.html, line 1" in result.stderr and "private words" not in result.output


def test_a_received_folder_cannot_point_outside_itself(cli, folder, tmp_path):
    stored = folder / "inputs/series.json"
    stored.symlink_to(stored.rename(tmp_path / "outside.json"))
    assert cli("reproduce", folder).exit_code == 2
    forge(folder, "../outside.txt", "words")
    assert "outside its folder" in cli("reproduce", folder).stderr


def test_a_folder_without_a_manifest_is_named(cli, tmp_path):
    result = cli("reproduce", tmp_path)
    assert (result.exit_code, "manifest.json" in result.stderr) == (2, True)


def test_the_numbers_do_not_depend_on_the_threads_that_blas_has():
    frame = monthly_frame(3000, start="1750-01-01").assign(date=pd.date_range("2010-01-01", periods=3000))
    results = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            results.append(reportgen.analyze(frame).results)
    assert results[0] == results[1]


def test_a_stored_run_of_format_1_still_opens_and_is_compared_with(cli, tmp_path):
    folder = shutil.copytree(ROOT / "tests/data/format-1", tmp_path / "old")
    found = reproduce(folder, 1)
    assert (found.files, found.altered) == (5, ())
    assert "series.csv" not in found.differing
    assert "series.kind: only now" in found.keys and not any("series." in line for line in found.numbers)
    assert "Another version of reportgen made this run" in cli("reproduce", folder).output
    with (folder / "old.csv").open("a") as data:
        data.write("2024-08-15,North,4,1\n")
    assert reportgen.run(folder / "old.yaml", tmp_path, jobs=1).results["changes"]["added"] == 1
