"""Whole runs against the stand-in, and the shipped trap configs."""

import csv
import json
import runpy
from collections import Counter
from datetime import date, timedelta

import pytest
from click.testing import CliRunner
from pypdf import PdfReader

import reportgen
from reportgen.cli import commands
from reportgen.errors import InputError, RunError
from tests.support import ROOT, SHARED
from tests.vecdyn.fetching import FAULTS, cached, contents, switch_on
from tests.vecdyn.standin import PERSONAL, as_csv, trap_rows

CONFIGS = ROOT / "configs"
SUFFOLK = "a simulated Suffolk, Virginia"


@pytest.fixture
def run(tmp_path):
    def run(target, formats="json", force=False, **series):
        overrides = {"report.formats": formats} | {f"series.{key}": value for key, value in series.items()}
        return reportgen.run(target, tmp_path / "out", overrides=overrides, force=force, jobs=1)

    return run


@pytest.fixture
def search_config(tmp_path):
    path = tmp_path / "marsh.yaml"
    path.write_text(
        "source: {vecdyn: {search: simulated marsh}}\nseries: {every: month}\nanalysis: {horizon: 0}\n"
    )
    return path


def periods(report):
    with (report.folder / "series.csv").open() as file:
        return list(csv.DictReader(file))


def total(report):
    return sum(float(period["value"] or 0) for period in periods(report))


def caught(rows):
    return sum(int(row["sample_value"]) for row in rows)


def test_both_routes_give_the_series_of_the_same_rows_in_a_file(server, run, tmp_path):
    (tmp_path / "traps.csv").write_bytes(as_csv(server.datasets[3] + server.datasets[7]))
    from_file = periods(run(tmp_path / "traps.csv"))
    assert periods(run("vecdyn:3,7")) == from_file
    server.drop_csv_route()
    assert periods(run("vecdyn:3,7", force=True)) == from_file
    assert server.requests[-1].route == "json"
    assert float(from_file[0]["value"]) == caught(server.datasets[7][:4]) / 2


def test_a_column_that_one_dataset_lacks_changes_no_total(server, run):
    for row in server.datasets[3]:
        row |= {"sample_start_date": None, "sample_stage": None, "new_key": "x"}
    assert total(run("vecdyn:3,7", per="none")) == caught(server.datasets[3] + server.datasets[7])
    assert run("vecdyn:3,7").results["series"]["per"] == "collection"


def test_no_fault_touches_the_last_report_or_the_cache(server, run, search_config, monkeypatch, impatient):
    folder = run(search_config).folder
    before = contents(folder), cached()
    for name in FAULTS:
        with pytest.raises(RunError, match=switch_on(name, server, impatient)):
            run(search_config, force=True)
        assert (contents(folder), cached()) == before, name
        server.mend()
        impatient(30)
    server.datasets.clear()
    with pytest.raises(InputError, match="No VecDyn dataset matches"):
        run(search_config)
    with pytest.raises(InputError, match="has no dataset 99"):
        run("vecdyn:99")
    assert (contents(folder), cached()) == before


def test_a_search_picks_up_next_year_and_notices_a_lost_one(server, run, search_config):
    run(search_config)
    server.downloaded()
    assert not run(search_config).changed
    assert server.downloaded() == []
    server.datasets[5] = trap_rows(2023)
    report = run(search_config)
    assert server.downloaded() == [5]
    assert [credit["id"] for credit in report.results["data"]["origin"]["credits"]] == [3, 5, 7]
    assert report.results["series"]["last"] == "2023-09-01"
    del server.datasets[3]
    with pytest.raises(InputError, match="has shrunk"):
        run(search_config)


def test_a_dataset_under_two_ids_counts_once_but_its_own_repeats_are_kept(server, run):
    server.datasets[3] += server.datasets[3][40:44]
    server.datasets[4] = [row | {"title": "The same under another title"} for row in server.datasets[3]]
    report = run("vecdyn:3,4", per="none")
    assert total(report) == caught(server.datasets[3])
    (step,) = [step for step in report.results["data"]["ledger"] if step["code"] == "duplicate"]
    assert (step["rows_in"], step["rows_out"]) == (248, 124)
    assert total(run("vecdyn:3,4", per="none", duplicates="keep")) == 2 * caught(server.datasets[3])


def test_blank_is_effort_and_a_misspelt_species_gets_a_suggestion(server, run):
    rows = server.datasets[3]
    rows[0]["sample_value"], rows[2]["sample_value"] = "4", "5"
    rows.append(
        rows[0] | {"sample_location": "Site 3", "sample_lat_dd": "11", "species": "BLANK", "sample_value": "0"}
    )
    assert float(periods(run("vecdyn:3", where={"species": "Aedes albopictus"}))[0]["value"]) == (4 + 5) / 3
    with pytest.raises(InputError, match="Did you mean 'Culex pipiens'"):
        run("vecdyn:3", where={"species": "Culex pipens"})


def test_the_report_credits_the_datasets_and_names_no_contact(server, run):
    report = run("vecdyn:3,7", formats="html,pdf")
    pdf = " ".join(" ".join(page.extract_text() for page in PdfReader(report.folder / "report.pdf").pages).split())
    for text in (pdf, (report.folder / "report.html").read_text()):
        for words in (
            "Simulated Marsh, 2021",
            "Simulated Marsh, 2022",
            "Simulated citation",
            "10.0000/simulated",
            "CC0",
        ):
            assert words in text.replace("/ ", "/")  # a line may break inside a DOI
    everything = pdf.encode() + b"".join(contents(report.folder).values())
    assert not [text for text in PERSONAL.values() if text.encode() in everything]


def test_search_init_and_run_need_no_config(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = CliRunner().invoke(commands, ["search", "marsh", "2021"])
    assert all(words in found.stdout for words in (" 7 ", "Marsh, 2021", "Culex pipiens", "120 rows", "CC0"))
    assert CliRunner().invoke(commands, ["search", "nowhere"]).exit_code == 2
    assert CliRunner().invoke(commands, ["init", "vecdyn:7", "-o", "seven.yaml"]).exit_code == 0
    assert CliRunner().invoke(commands, ["run", "seven.yaml", "--format", "json", "--offline"]).exit_code == 0
    (results,) = tmp_path.glob("output/*/results.json")
    assert json.loads(results.read_bytes())["series"]["observed"] == 30
    assert not [text for text in PERSONAL.values() if text in (tmp_path / "seven.yaml").read_text()]


def test_both_suffolk_configs_run(server, run):
    server.datasets = {year: trap_rows(year, weeks=26, place=SUFFOLK) for year in range(2008, 2024)}
    server.listed = {year: {"Tags": ["mosquito control"]} for year in server.datasets}
    workshop = run(CONFIGS / "suffolk-workshop.yaml", formats="html")
    assert [workshop.results["series"][key] for key in ("periods", "filled")] == [192, 96]
    assert total(workshop) == sum(map(caught, server.datasets.values()))
    text = " ".join((workshop.folder / "report.html").read_text().split())
    assert "from 16 datasets that hold 1,664 rows" in text
    assert "Traps were set in 96 of the 192 months" in text
    assert f"account for {workshop.results['models']['workshop']['r2']:.0%} of the variation" in text
    recommended = run(CONFIGS / "suffolk.yaml", formats="html")
    assert [recommended.results["series"][key] for key in ("per", "filled", "not_sampled")] == [
        "trap_night",
        0,
        90,
    ]


@pytest.mark.realdata
def test_the_workshops_coefficients_from_the_real_totals(server, run):
    server.datasets, template = {}, trap_rows(2008)[0]
    with (SHARED / "data/suffolk_daily_totals_2008_2023.csv").open() as file:
        for day in csv.DictReader(file):
            start = date.fromisoformat(day["sample_start_date"])
            dates = {"sample_start_date": str(start), "sample_end_date": str(start + timedelta(days=1))}
            server.datasets.setdefault(start.year, []).append(template | dates | {"sample_value": day["totalMos"]})
    server.listed = {year: {"Title": "Suffolk Virginia mosquito control"} for year in server.datasets}
    results = run(CONFIGS / "suffolk-workshop.yaml").results
    fit = results["models"]["workshop"]
    found = [*(fit["terms"][term]["estimate"] for term in ("intercept", "time", "lag1")), fit["r2"]]
    assert [f"{number:.6g}" for number in found] == ["731.569", "-7.54195", "0.598632", "0.718359"]
    assert (fit["n"] - len(fit["terms"]), results["series"]["filled"]) == (177, 77)
    assert run(CONFIGS / "suffolk.yaml").results["series"]["filled"] == 0


def test_the_simulated_file_is_what_its_generator_writes(tmp_path):
    runpy.run_path(str(CONFIGS / "data/simulate_traps.py"))["write"](tmp_path / "again.csv")
    assert (tmp_path / "again.csv").read_text() == (CONFIGS / "data/simulated_traps.csv").read_text()


def test_the_simulated_outbreak_is_found_where_it_was_put(run):
    report = run(CONFIGS / "simulated-traps.yaml")
    latest = report.results["latest"]
    assert latest["status"] == "far above usual"
    assert {driver["name"] for driver in latest["drivers"]["site"][:2]} == {"Mill Pond", "Old Quarry"}
    assert latest["drivers"]["species"][0]["name"] == "Culex pipiens"
    assert Counter(period["status"] for period in periods(report))["not sampled"] > 5 * 25


def test_only_the_outbreaks_species_is_above_usual(run):
    groups = (run(CONFIGS / "simulated-species.yaml").folder / "groups").glob("*/results.json")
    results = [json.loads(path.read_bytes()) for path in groups]
    above = {found["group"]["species"]: "above" in found["latest"]["status"] for found in results}
    assert above == {
        "Aedes albopictus": False,
        "Aedes vexans": False,
        "Anopheles quadrimaculatus": False,
        "Culex pipiens": True,
    }
