"""One run lists every open question, with what each answer would give. All tables are simulated."""

import json
import os
import shlex
import subprocess

import pytest

import reportgen
from tests.series.helpers import WEEKS, counts, crossed, only
from tests.support import command


@pytest.fixture
def table(tmp_path):
    frame = crossed(date=WEEKS, logger=["Hill", "Vale"]).assign(temp=counts(60), humidity=counts(60, 9, 1))
    frame.astype(str).replace({str(frame.temp[7]): "<5"}).to_csv(tmp_path / "weather.csv", index=False)
    return frame


def test_one_run_lists_all_questions_and_one_round_of_answers_is_enough(cli, table, tmp_path):
    asked = cli("run", "weather.csv", "--format", "json")
    assert (asked.exit_code, asked.output.count("Choose one:")) == (2, 3)
    assert f"{table.humidity[58]} for the week from {WEEKS[-1]}: --set series.value=humidity" in asked.output
    assert f"only Vale, giving {table.temp[59]} for the week from {WEEKS[-1]}" in asked.output
    firsts = [block.split("\n")[1] for block in asked.output.split("Choose one:")[1:]]
    options = [word for line in firsts for word in shlex.split(line[line.index("--set") :])]
    assert cli("run", "weather.csv", "--format", "json", *options).exit_code == 0
    results = json.loads((tmp_path / "output/weather/results.json").read_text())
    assert results["latest"]["value"] == table.temp[58]


@pytest.mark.parametrize(
    "words", [("run", "weather.csv", "--format", "json", "--jobs", "1"), ("init", "weather.csv")]
)
def test_on_a_terminal_it_asks_and_goes_on(table, tmp_path, words):
    keyboard, terminal = pytest.importorskip("pty").openpty()
    os.write(keyboard, b"nonsense\n1\n2\nseries.where.logger=Vale\n")
    done = subprocess.run(
        command(*words), cwd=tmp_path, stdin=terminal, stderr=terminal, stdout=subprocess.PIPE, timeout=120
    )
    shown = os.read(keyboard, 65536).decode()
    os.close(keyboard), os.close(terminal)
    assert done.returncode == 0
    assert "--set series.where.logger=Vale" in shown
    if words[0] == "init":
        assert "logger: [Vale]" in (tmp_path / "weather.yaml").read_text()
    else:
        assert (
            json.loads((tmp_path / "output/weather/results.json").read_text())["latest"]["value"] == table.temp[59]
        )


def test_analyze_asks_too_and_takes_the_answer_as_it_is_given(table):
    with pytest.raises(reportgen.InputError, match=r"series\.where\.logger=Hill"):
        reportgen.analyze(table, value="temp")
    assert (
        reportgen.analyze(table, value="temp", **{"where.logger": "Hill"}).series.value.tolist()
        == table.temp[::2].tolist()
    )


@pytest.mark.parametrize(
    ("file", "heading", "name", "title"),
    [
        ("suffolk_daily_totals.csv", "", "totalMos", "Suffolk daily totals: Total mos"),
        ("data.csv", "Land-Ocean: Global Means\n", "J-D", "Land-Ocean: Global Means"),
        ("sunspots.csv", None, "", "Sunspots"),
        ("export (3).csv", "", "deaths", "Deaths"),
    ],
)
def test_a_title_says_what_the_report_covers(cli, tmp_path, file, heading, name, title):
    rows = "".join(f"{week},{count}\n" for week, count in zip(WEEKS, counts(30), strict=True))
    (tmp_path / file).write_text(("" if heading is None else f"{heading}date,{name}\n") + rows)
    cli("run", file, "--format", "json", "--set", "name=it")
    assert (tmp_path / "output/it/summary.txt").read_text().splitlines()[0] == title


def test_a_title_names_the_chosen_rows(table):
    assert only(table, value="humidity", where={"logger": "Hill"}).about.title == "Humidity: Hill"


def test_each_label_of_a_table_divided_in_many_ways_is_asked_about_at_once(cli, tmp_path):
    frame = crossed(date=WEEKS, alder=["ung", "eldre"], sykdom=["ARE", "ILI"], omrade=["nord", "sør"])
    frame.assign(insidens=counts(240)).to_csv(tmp_path / "flu.csv", index=False)
    asked = cli("run", "flu.csv", "--format", "json").output
    assert [f"series.where.{name}=" in asked for name in frame.columns[1:]] == [True] * 3
