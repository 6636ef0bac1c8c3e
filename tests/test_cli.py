import json
import os
import re
import shlex
import subprocess
import sys

import pandas as pd
import pytest

from tests.support import command, monthly_frame, page_text, write_project

HEAVY = {"numpy", "pandas", "pyarrow", "scipy", "statsmodels", "matplotlib", "weasyprint", "requests", "jinja2"}


def imported(*words, cwd):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *command(*words)[1:]], cwd=cwd, capture_output=True, text=True
    )
    return done.returncode, set(re.findall(r"\| +(\w+)$", done.stderr, re.MULTILINE))


def test_help_a_config_error_and_an_unchanged_run_import_no_heavy_library(cli, tmp_path):
    (tmp_path / "bad.yaml").write_text("source: {csv: [}")
    cli("run", write_project(tmp_path, monthly_frame()), "--jobs", 1)
    for words, code in ((["--help"], 0), (["run", "bad.yaml"], 2), (["run", "demo.yaml"], 0)):
        status, modules = imported(*words, cwd=tmp_path)
        assert (status, "click" in modules, modules & HEAVY) == (code, True, set())


def test_a_bare_file_gives_every_output_file(cli, tmp_path):
    monthly_frame().to_csv(tmp_path / "traps.csv", index=False)
    result = cli("run", "traps.csv", "--jobs", 1)
    assert result.exit_code == 0 and "\x1b" not in result.output
    assert {path.name for path in (tmp_path / "output/traps").glob("[a-z]*.*")} == {
        "report.html",
        "report.pdf",
        "summary.txt",
        "series.csv",
        "fitted.csv",
        "forecast.csv",
        "results.json",
        "manifest.json",
    }
    assert "series.every = month" in page_text((tmp_path / "output/traps/report.html").read_text("utf-8"))
    assert "nothing has changed" in cli("run", "traps.csv").output
    assert cli("run", "traps.csv", "--format", "json", "--quiet", "--jobs", 1).output == ""


@pytest.mark.parametrize(
    ("content", "named"),
    [(None, "demo.csv"), ("", "demo.csv"), ("date,cases\n", "demo.csv"), ("date,case\n2020-01-01,1\n", "'case'")],
)
def test_a_missing_or_empty_file_or_column_is_named(cli, tmp_path, content, named):
    config = write_project(tmp_path, monthly_frame())
    (tmp_path / "demo.csv").unlink() if content is None else (tmp_path / "demo.csv").write_text(content)
    for verb in ("check", "run"):
        result = cli(verb, config, *(["--jobs", 1] if verb == "run" else []))
        assert (result.exit_code, named in result.stderr) == (2, True)
    assert not (tmp_path / "output").exists()


def test_a_failing_config_stops_no_other(cli, tmp_path):
    good, twin = (write_project(tmp_path / place, monthly_frame()) for place in ("a", "b"))
    result = cli("run", "missing.yaml", good, twin, write_project(tmp_path, monthly_frame(), "other"), "--jobs", 1)
    assert result.exit_code == 2
    assert "missing.yaml" in result.stderr and "would both write" in result.stderr
    assert sorted(path.parent.name for path in tmp_path.glob("output/*/results.json")) == ["demo", "other"]


def test_stale_data_exits_with_3_and_is_printed_when_quiet(cli, tmp_path):
    result = cli(
        "run", write_project(tmp_path, monthly_frame(), source={"stale_after": "3 weeks"}), "--quiet", "--jobs", 1
    )
    assert (result.exit_code, result.stdout, "stale" in result.stderr) == (3, "", True)


def test_check_writes_nothing_and_finds_a_mistake_in_the_notes(cli, tmp_path):
    config = write_project(tmp_path, monthly_frame())
    assert "48 periods (month)" in cli("check", config).output
    result = cli("check", config, "--set", "report.notes=It was {{ latest.valu }}.")
    assert (result.exit_code, "report.notes, line 1" in result.stderr) == (2, True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["demo.csv", "demo.yaml"]


def test_init_pins_every_guess_and_takes_over_the_bare_files_folder(cli, tmp_path):
    frame = monthly_frame().assign(date=lambda rows: pd.to_datetime(rows.date).dt.strftime("%d/%m/%Y"))
    frame.to_csv(tmp_path / "traps.csv", index=False, sep=";")
    cli("run", "traps.csv", "--format", "json", "--jobs", 1)
    guessed = (tmp_path / "output/traps/series.csv").read_text()
    assert cli("init", "traps.csv", "-o", "configs/traps.yaml").exit_code == 0
    written = (tmp_path / "configs/traps.yaml").read_text("utf-8")
    assert "csv: ../traps.csv" in written and "stale_after" not in written
    assert re.search(r"every: month +# The period", written)
    assert cli("run", "configs/traps.yaml", "--format", "json", "--jobs", 1).exit_code == 0
    assert (tmp_path / "output/traps/series.csv").read_text() == guessed
    assert json.loads((tmp_path / "output/traps/results.json").read_bytes())["data"]["choices"] == []
    assert "exists already" in cli("init", "traps.csv", "-o", "configs/traps.yaml").stderr


def test_init_sets_stale_after_for_current_data(cli, tmp_path):
    weeks = pd.date_range(end=pd.Timestamp.now() - pd.Timedelta(days=7), periods=30, freq="W-MON")
    pd.DataFrame({"date": weeks.strftime("%Y-%m-%d"), "cases": [3, 1, 4] * 10}).to_csv(
        tmp_path / "now.csv", index=False
    )
    cli("init", "now.csv")
    assert "stale_after: 21 days" in (tmp_path / "now.yaml").read_text("utf-8")
    assert cli("run", "now.yaml", "--format", "json", "--jobs", 1).exit_code == 0


def test_without_pango_html_works_and_a_pdf_gives_the_install_line(tmp_path):
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken/weasyprint.py").write_text(
        "print('banner')\nraise OSError('cannot load library libpango')"
    )
    config = write_project(tmp_path, monthly_frame(10))
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "broken")}
    html, pdf = (
        subprocess.run(
            command("run", config, "--format", form, "--jobs", jobs),
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
        )
        for form, jobs in (("html", 1), ("pdf", 2))
    )
    assert (html.returncode, pdf.returncode, pdf.stdout) == (0, 1, "")
    assert "To install Pango" in pdf.stderr and "Traceback" not in pdf.stderr
    assert (tmp_path / "output/demo/report.html").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_run_whose_output_cannot_be_written_still_publishes(tmp_path):
    words = shlex.join(command("run", write_project(tmp_path, monthly_frame(3)), "--jobs", 1))
    assert subprocess.run(f"{words} >/dev/full 2>&-", shell=True, cwd=tmp_path).returncode == 0
    assert (tmp_path / "output/demo/results.json").exists()
