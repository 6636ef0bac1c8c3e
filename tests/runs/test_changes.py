"""What a report says of the one before, and what it keeps of it."""

import json
import re
import shutil

import pandas as pd
import pytest

import reportgen
from reportgen.store.manifest import versions
from tests.support import ROOT, forge, latest_files, monthly_frame, results_of, weekly_frame

TEXT = monthly_frame(12).astype({"cases": str}).assign(reported=lambda rows: rows.date.shift(-1).ffill())[:11]


@pytest.mark.parametrize(
    ("frame", "before", "after"),
    [
        (TEXT.assign(cases=["<5", *TEXT.cases[1:]]), {"replace": {"<5": 2}}, {"replace": {"<5": 4}}),
        (TEXT, {}, {"date": "reported"}),
        (TEXT.assign(cases="1," + TEXT.cases.str.zfill(3)), {"decimal": "."}, {"decimal": ","}),
        (TEXT, {}, {"every": "quarter"}),
    ],
)
def test_an_edit_of_what_the_values_mean_is_not_called_a_revision(run, frame, before, after):
    run(frame, series=before)
    outcome = run(frame, series=after)
    assert (outcome.results["changes"]["comparable"], outcome.results["changes"]["revised"]) == (False, 0)
    assert "revised" not in outcome.paths["summary.txt"].read_text("utf-8")


@pytest.mark.parametrize(
    "edit", [{"label": "Flu"}, {"unit": "cases"}, {"season_start": 7}, {"end": "2016-01"}, {"every": "month"}]
)
def test_other_edits_and_a_pinned_guess_keep_the_comparison(run, edit):
    run(monthly_frame(12))
    assert run(monthly_frame(13), series=edit).results["changes"]["added"] == 1


@pytest.mark.parametrize(
    ("name", "change", "comparable"),
    [
        ("inputs/config.json", lambda config: config["series"]["per"].pop("kind"), True),
        (
            "inputs/series.json",
            lambda series: series.update(value=[2 * value for value in series["value"]]),
            False,
        ),
    ],
    ids=["it guessed less", "it read otherwise"],
)
def test_a_run_of_an_earlier_release_is_compared_with_if_it_meant_the_same(
    run, monkeypatch, name, change, comparable
):
    frame, series = monthly_frame(13).assign(population=5000), {"per": {"column": "population"}}
    folder = run(frame[:12], series=series).folder
    data = json.loads((folder / name).read_bytes())
    change(data)
    forge(folder, name, json.dumps(data))
    monkeypatch.setitem(versions(), "build", "later")
    assert run(frame, series=series).results["changes"]["comparable"] is comparable


def test_nothing_of_another_disease_stays_in_the_new_run(run):
    frame = weekly_frame(12, ["flu", "hiv"])
    frame.loc[frame.site == "hiv", "cases"] += 987_000
    for weeks in (11, 12):
        run(frame[: 2 * weeks], series={"where": {"site": "hiv"}})
    for title in ("One", "Two"):
        outcome = run(frame, title=title, series={"where": {"site": "flu"}})
        assert not re.search(rb"(?<![\d.])987,?0", b"".join(latest_files(outcome.folder).values()))
        assert not any(json.loads((outcome.folder / "inputs/earlier.json").read_bytes()).values())
        assert not any(outcome.results["changes"].values())


@pytest.mark.parametrize(("seed", "comparable"), [(1, True), (2, False)], ids=["next export", "another disease"])
def test_a_file_of_another_name_is_compared_only_if_it_continues_the_last(run, tmp_path, seed, comparable):
    run(monthly_frame(12))
    monthly_frame(13, seed).to_csv(tmp_path / "other.csv", index=False)
    outcome = run(source={"csv": "../other.csv"})
    kept = json.loads((outcome.folder / "inputs/earlier.json").read_bytes())["values"]
    assert (outcome.results["changes"]["comparable"], bool(kept)) == (comparable, comparable)


def test_a_failing_group_does_not_keep_a_report_of_another_disease(run):
    frame = pd.concat([weekly_frame(12, "ab").assign(disease=name) for name in ("hiv", "flu")], ignore_index=True)
    frame.loc[47, "cases"] = 0
    for disease in ("hiv", "flu"):
        outcome = run(frame, series={"by": "site", "where": {"disease": disease}}, analysis={"transform": "log"})
    assert (outcome.exit_code, results_of(outcome, "a")["changes"]["comparable"]) == (3, False)
    assert not (outcome.folder / "groups/b").exists()


def test_the_first_run_after_an_upgrade_drops_what_format_1_kept_of_another_meaning(tmp_path):
    folder = shutil.copytree(ROOT / "tests/data/format-1", tmp_path / "old")
    manifest = json.loads((folder / "manifest.json").read_bytes())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"definition": "after an edit"}))
    outcome = reportgen.run(folder / "old.yaml", tmp_path)
    assert not json.loads((folder / "inputs/earlier.json").read_bytes())["values"]
    assert json.loads(outcome.paths["manifest.json"].read_bytes())["format"] == 2


def test_covariate_files_of_one_name_are_both_watched(run, tmp_path):
    covariates = {name: {"file": f"../{name}/weekly.csv", "column": "cases"} for name in ("rain", "temp")}

    def changed(**seeds):
        for name, seed in seeds.items():
            (tmp_path / name).mkdir(exist_ok=True)
            weekly_frame(12, seed=seed).to_csv(tmp_path / name / "weekly.csv", index=False)
        return run(weekly_frame(12), series={"covariates": covariates}).changed

    found = [changed(rain=2, temp=3), changed(), changed(rain=4), changed(temp=5), changed(rain=5, temp=4)]
    assert found == [True, False, True, True, True]


def test_new_rows_that_complete_no_period_do_not_repeat_the_last_news(run):
    days = pd.DataFrame({"date": pd.date_range("2021-01-04", periods=60), "cases": range(60)})
    for count, added in ((49, None), (56, 1), (58, 0)):
        changes = run(days[:count], series={"every": "week", "aggregate": "sum"}).results["changes"]
        assert (changes and changes["added"]) == added


def test_a_kept_group_gives_the_bulletin_that_a_rebuild_gives(run):
    frame, blocks = weekly_frame(30, "abc"), {"series": {"by": "site"}, "report": {"formats": "html"}}
    run(frame, **blocks)
    frame.loc[88, "cases"] += 9
    kept, rebuilt = (latest_files(run(frame, force=force, **blocks).folder) for force in (False, True))
    # Only the rebuilt reports of the unchanged groups go on to say that nothing has changed.
    differing = {name[: len("groups/a")] for name in kept if kept[name] != rebuilt[name]}
    assert differing == {"groups/a", "groups/c"}
