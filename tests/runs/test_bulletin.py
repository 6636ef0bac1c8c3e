"""Bulletins from files to folders, on simulated data. The expected numbers are made with pandas."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.config.load import load_job
from reportgen.questions import Answer, Question
from reportgen.series.measures import build_measures
from tests.support import ROOT, SHARED, monthly_frame, page_text, write_project

ALONE = {"group_reports": False}


def zones(names="abc", months=14, **columns):
    frames = [monthly_frame(months, seed).assign(zone=name) for seed, name in enumerate(names)]
    return pd.concat(frames, ignore_index=True).assign(**columns)


def all_series(outcome):
    return pd.read_csv(outcome.paths["all_series.csv"]).fillna({"zone": ""})


def values(outcome, zone="", measure=None):
    table = all_series(outcome)
    return table[(table.zone == zone) & (table.measure == (measure or table.measure))].value.to_numpy()


def summary(outcome):
    return outcome.paths["summary.txt"].read_text("utf-8")


def test_the_total_of_a_rate_comes_from_the_rows(run):
    frame = zones(people=lambda rows: rows.zone.map({"a": 1000, "b": 50_000, "c": 9000}))
    per = {"column": "people", "times": 1000}
    outcome = run(frame, series={"by": "zone", "per": per, "subtotals": {"Town": ["A", "b"]}}, report=ALONE)
    for zone, rows in {"": frame, "Town": frame[frame.zone != "c"], "c": frame[frame.zone == "c"]}.items():
        sums = rows.groupby("date")[["cases", "people"]].sum()
        assert values(outcome, zone) == pytest.approx(1000 * sums.cases / sums.people)
    assert list(all_series(outcome)) == ["measure", "zone", "date", "value", "low", "high", "status"]
    assert not (outcome.folder / "groups").exists()


def test_a_row_that_is_the_total_is_not_counted_twice(run):
    parts = zones()
    whole = parts.groupby("date", as_index=False).cases.sum()
    outcome = run(pd.concat([parts, whole.assign(zone="Region")]), series={"by": "zone"}, report=ALONE)
    assert values(outcome).tolist() == whole.cases.tolist()


def test_a_total_that_lacks_a_group_is_partial_and_has_no_threshold(run):
    outcome = run(zones().iloc[:-1], series={"by": "zone"}, analysis={"threshold": 150}, report=ALONE)
    assert all_series(outcome).query("zone == ''").status.tolist()[-2:] == ["observed", "partial"]
    assert outcome.results["totals"][0]["threshold"] is None
    assert "no complete value in February 2016 for c" in summary(outcome)


@pytest.mark.parametrize(
    ("frame", "series"),
    [
        (zones(), {"by": "zone", "kind": "level"}),
        (zones(), {"by": "zone", "kind": "level", "aggregate": "mean"}),
        (zones(["cases", "deaths"]).rename(columns={"zone": "what"}), {"by": "what", "aggregate": "sum"}),
        (
            zones(["cases", "deaths"]).rename(columns={"zone": "what"}),
            {"by": "what", "kind": "amount", "where": {"what": ["cases", "deaths"]}},
        ),
    ],
    ids=["levels", "means", "different things", "chosen things"],
)
def test_what_does_not_add_has_no_total(run, frame, series):
    outcome = run(frame, series=series, report=ALONE)
    assert all_series(outcome).iloc[:, 1].astype(bool).sum() == len(all_series(outcome)) == len(frame)
    assert not outcome.results["totals"]


def test_diseases_have_a_total_only_if_the_config_says_that_they_add(run, cli, tmp_path):
    frame = zones(["measles", "mumps"]).rename(columns={"zone": "disease"})
    assert not run(frame, series={"by": "disease"}, report=ALONE).results["totals"]
    assert cli("init", "project/demo.yaml", "-o", "again.yaml").exit_code == 0
    assert not reportgen.run(tmp_path / "again.yaml", tmp_path / "again", jobs=1).results["totals"]
    (total,) = run(frame, series={"by": "disease", "kind": "amount"}, report=ALONE).results["totals"]
    assert total["latest"]["value"] == frame.groupby("date").cases.sum().iloc[-1]


def test_a_total_that_lost_a_large_group_raises_no_alarm(run):
    frame = zones("ab", 48).iloc[:-5].rename(columns={"zone": "team"})
    outcome = run(frame, series={"by": "team", "kind": "amount"}, report=ALONE)
    (latest,) = (total["latest"] for total in outcome.results["totals"])
    assert (latest["status"], latest["alarm"]) == ("far below usual", False)
    assert "b joined or left the total" in summary(outcome) and "the total fell" not in summary(outcome)


def test_a_subtotal_at_the_threshold_is_named_and_spares_a_measure_of_levels(run):
    measures = {
        "rate": {"series": {"value": "cases", "per": {"column": "people"}}, "analysis": {"threshold": 1}},
        "heat": {"series": {"value": "cases", "kind": "level"}},
    }
    series = {"by": "zone", "subtotals": {"Town": ["a", "b"]}}
    outcome = run(zones(people=10), series=series, measures=measures, report=ALONE)
    assert outcome.exit_code == 0 and "Town (" in summary(outcome).split("\n\n")[1]


def test_a_renamed_measure_hides_no_loss(run):
    run(zones(), series={"by": "zone"}, report=ALONE)
    with pytest.raises(reportgen.InputError, match="has shrunk"):
        run(zones(months=5), series={"by": "zone"}, measures={"sick": {}}, report=ALONE)


def test_a_text_that_needs_the_threshold_stays_on_the_groups_reports(run):
    report = {"formats": "html", "conclusions": "Limit {{ latest.threshold.value }}.", "notes": "For all."}
    outcome = run(zones("ab", 3), series={"by": "zone"}, analysis={"threshold": 7}, report=report)
    whole, own = ((outcome.folder / name / "report.html").read_text("utf-8") for name in ("", "groups/a"))
    assert "Limit 7" in own and "Limit" not in whole and "For all." in whole


def test_the_levels_of_several_places_become_a_bulletin_unasked(cli, tmp_path):
    frame = zones().rename(columns={"zone": "station"}).assign(temperature=lambda rows: rows.pop("cases") / 7)
    frame.to_csv(tmp_path / "air.csv", index=False)
    outcome = reportgen.run(tmp_path / "air.csv", tmp_path / "out", overrides={"report.formats": "json"}, jobs=1)
    assert pd.read_csv(outcome.paths["all_series.csv"]).value.to_numpy() == pytest.approx(frame.temperature)
    assert not (outcome.folder / "groups").exists()
    assert cli("init", "air.csv").exit_code == 0
    assert cli("run", "air.yaml", "--format", "json", "--jobs", 1).exit_code == 0
    assert (tmp_path / "output/air/all_series.csv").read_bytes() == outcome.paths["all_series.csv"].read_bytes()
    with pytest.raises(Question, match="several 'station'"):
        reportgen.analyze(frame)


def test_several_columns_are_measures_with_keys_of_their_own(run, cli):
    frame = zones("ab", deaths=lambda rows: rows.cases // 10)
    outcome = run(
        frame,
        series={"by": "zone", "value": ["cases", "deaths"]},
        measures={"deaths": {"analysis": {"threshold": 1}}},
    )
    for name in ("cases", "deaths"):
        assert values(outcome, "", name).tolist() == frame.groupby("date")[name].sum().tolist()
        own = pd.read_csv(outcome.folder / f"groups/b-{name}/series.csv")
        assert own.value.tolist() == frame[frame.zone == "b"][name].tolist()
    assert summary(outcome).split("\n\n")[1].startswith("Deaths reached the action threshold of 1 in")
    assert cli("reproduce", outcome.folder, "--jobs", 1).exit_code == 0


def test_a_measures_filter_adds_to_the_configs(run):
    frame = pd.concat([zones(age="young"), zones(age="old", cases=1)])
    measures = {"old": {"series": {"where": {"age": "old"}}}, "all": {"series": {"where": {}}}}
    outcome = run(frame, series={"by": "zone", "where": {"zone": ["a", "b"]}}, measures=measures, report=ALONE)
    assert set(values(outcome, "", "old")) == {2}
    assert values(outcome, "", "all").tolist() == frame.groupby("date").cases.sum().tolist()


def test_the_next_bulletin_says_what_changed_and_links_to_what_did_not(run):
    frame, settings = zones(), {"series": {"by": "zone"}, "analysis": {"threshold": 500}}
    run(frame, **settings)
    frame.loc[len(frame) - 1, "cases"] = 600
    outcome = run(frame, **settings)
    assert "Newly at the threshold: c." in summary(outcome) and "One earlier value was revised" in summary(outcome)
    first, second = sorted((outcome.folder / "runs").iterdir())
    shared = {zone: (first / (name := f"groups/{zone}/series.csv")).samefile(second / name) for zone in "ac"}
    assert shared == {"a": True, "c": False}
    assert not (outcome.folder / "groups/a/series.csv").samefile(second / "groups/a/series.csv")


def test_an_unchanged_group_does_not_repeat_last_weeks_news(run, cli):
    frame, settings = zones("ab"), {"series": {"by": "zone"}, "analysis": {"threshold": 500}, "report": ALONE}
    frame.loc[len(frame) - 1, "cases"] = 600
    run(frame.query("date < date.max()"), **settings)
    assert "1 month was added. Newly at the threshold: b." in summary(run(frame, **settings))
    frame.loc[0, "cases"] += 1
    for title in (None, "Retitled"):
        outcome = run(frame, title=title, **settings)
        assert "no month was added. One earlier value was revised." in summary(outcome)
        assert cli("reproduce", outcome.folder, "--jobs", 1).exit_code == 0


def test_names_stay_text_in_the_table_of_all_series(run):
    outcome = run(zones(["=1+1", "<b>"], 3), series={"by": "zone"}, report=ALONE | {"formats": "html"})
    assert set(all_series(outcome).zone) == {"", "'=1+1", "<b>"}
    assert "<b>" in page_text(outcome.paths["report.html"].read_text("utf-8"))


@pytest.mark.parametrize(
    ("blocks", "message"),
    [
        ({"measures": {"x": {"series": {"by": "zone"}}, "y": {}}}, "all measures share the groups"),
        ({"measures": {"x": {"series": {"evry": "day"}}}}, "`measures.x.series.evry` is not a key.*'every'"),
        ({"measures": {"x": {"vector_index": {"abundance": "x", "infection": "y"}}}}, "no measure of that name"),
        ({"measures": {"x": {}, "y": {"series": {"every": "year"}}}}, "share one calendar.*\n.*series.every=year"),
        ({"series": {"by": "zone", "subtotals": {"T": ["a", "z"]}}}, "no group is called 'z'"),
        ({"series": {"by": "zone", "kind": "level", "subtotals": {"T": "a"}}}, "Levels cannot"),
    ],
)
def test_measures_that_do_not_fit_together_are_refused(run, blocks, message):
    with pytest.raises(reportgen.InputError, match=message):
        run(zones(), **blocks)


def test_a_measure_lists_the_questions_that_only_some_answers_raise():
    def ask(*_):
        later = Question("Which kind?", [Answer("amounts", {"series.kind": "amount"})])
        raise Question("Which column?", [Answer("n", {"series.value": "n"})], further=[later])

    with pytest.raises(Question, match=r"(?s)x: Which kind.*--set measures\.x\.series\.kind=amount"):
        build_measures(load_job("any.csv", {"measures.x": {}}).config, ask)


def test_many_quiet_groups_raise_fewer_alarms_than_they_would_alone(tmp_path):
    frames = [monthly_frame(48, seed).assign(zone=f"z{seed}") for seed in range(24)]
    frames[0].loc[47, "cases"] = 400
    alone = reportgen.analyze(frames[1][["date", "cases"]], horizon=0, models={"mean": {}})
    frames[1].loc[47, "cases"] = alone.findings.latest.usual.alert + 1
    config = write_project(tmp_path, pd.concat(frames), series={"by": "zone", "season_start": 1}, report=ALONE)
    outcome = reportgen.run(config, tmp_path / "out", jobs=1)
    far = {
        one["group"]["zone"]: one["latest"]
        for one in outcome.results["groups"]
        if "far" in one["latest"]["status"]
    }
    assert (far["z0"]["alarm"], far["z1"]["alarm"]) == (True, False)
    assert "z1" not in summary(outcome).split("\n\n")[1] and "could be chance" in summary(outcome)


class District:
    """The shipped example, cut to its last season."""

    def __init__(self, folder):
        self.folder = shutil.copytree(ROOT / "configs", folder / "configs")
        self.traps, self.pools = (
            pd.read_csv(self.folder / f"data/district_{name}.csv").query("date > '2025'")
            for name in ("traps", "pools")
        )

    def save(self):
        for name in ("traps", "pools"):
            getattr(self, name).to_csv(self.folder / f"data/district_{name}.csv", index=False)
        return self.folder / "simulated-district.yaml"

    def run(self, config=None, formats="json", **overrides):
        overrides |= {"report.formats": formats}
        return reportgen.run(config or self.save(), self.folder / "out", overrides=overrides, jobs=1)


@pytest.fixture
def district(tmp_path):
    return District(tmp_path)


def test_one_zone_that_reports_early_is_not_the_total(district):
    district.pools = district.pools.query("date < date.max() or zone == 'West'")
    last = all_series(district.run()).query("zone == ''").groupby("measure").status.last()
    assert last.to_dict() == {"abundance": "observed", "infection": "partial", "index": "partial"}


def test_a_zone_in_only_one_file_keeps_what_it_has(district, cli):
    district.pools = district.pools[district.pools.zone != "West"].assign(zone=lambda rows: rows.zone.str.upper())
    outcome = district.run(formats="html", **{"series.subtotals": {"Town": ["North", "West"]}})
    caught = district.traps[district.traps.zone == "West"].groupby("date").females.sum() / 4
    assert values(outcome, "West", "abundance") == pytest.approx(caught)
    assert set(all_series(outcome).query("measure == 'index'").zone) == {"", "Town", "East", "North", "South"}
    assert "Infection rate: there are no figures at all for West." in summary(outcome) and "4 groups" in page_text(
        outcome.paths["report.html"].read_text("utf-8")
    )
    assert cli("reproduce", outcome.folder, "--jobs", 1).exit_code == 0


@pytest.mark.parametrize("fault", ["no file", "no column"])
def test_a_measure_that_fails_loses_nothing_else_and_is_compared_when_it_is_back(district, cli, fault):
    before, whole = all_series(district.run()), district.pools
    district.pools = whole.drop(columns="size")
    config = district.save()
    if fault == "no file":
        (district.folder / "data/district_pools.csv").unlink()
    outcome = district.run(config)
    assert outcome.exit_code == 3 and "infection" in outcome.attention[0]
    assert "No new figures could be made for infection and index." in summary(outcome)
    pd.testing.assert_frame_equal(all_series(outcome), before[before.measure == "abundance"])
    assert str(district.folder) not in json.dumps(outcome.results) + outcome.paths["manifest.json"].read_text(
        "utf-8"
    )
    assert cli("reproduce", outcome.folder, "--jobs", 1).exit_code == 0
    assert cli("check", config).exit_code == 2
    district.pools = whole[whole.date < "2025-07"]
    with pytest.raises(reportgen.InputError, match="has shrunk"):
        district.run()
    district.pools = whole
    assert "no value has changed" in summary(district.run())


def test_a_pool_without_a_size_or_a_result_is_left_out_and_said(district):
    last = district.pools.index[-2:]
    expected = district.pools.drop(last).query("date == date.max()")
    district.pools = district.pools.astype({"size": float})
    district.pools.loc[last[0], "size"], district.pools.loc[last[1], "result"] = np.nan, "pending"
    outcome = district.run(formats="html")
    text = page_text(outcome.paths["report.html"].read_text("utf-8"))
    assert outcome.exit_code == 0 and f"{(expected.result == 'pos').sum()} of {len(expected)} pools" in text
    assert "Infection rate: 2 recent pools have no size or no result" in summary(outcome)


def test_a_sparse_infection_rate_is_judged_by_its_season():
    pools = pd.read_csv(ROOT / "configs/data/district_pools.csv").query("zone == 'North'")
    tests = {"size": "size", "positive": {"result": "pos"}}
    found = reportgen.analyze(pools, pools=tests, every="epiweek", horizon=0, models={"mean": {}})
    assert found.results["latest"]["usual"]["cycle"] == "year"


@pytest.mark.realdata
def test_a_real_programmes_bulletin(tmp_path):
    pools = SHARED / "pools"
    config = {
        "source": {"csv": str(pools / "traps.csv")},
        "series": {"date": "trap_date", "every": "epiweek", "by": ["zone"], "site": "trap_id", "species": "spp"},
        "measures": {
            "abundance": {
                "series": {"value": "total", "per": "collection", "where": {"method": "L"}}
                | {"exclude": {"trap_status": ["malfunction", "missing"]}}
            },
            "infection": {
                "source": {"csv": str(pools / "pools.csv")},
                "series": {"pools": {"size": "total", "positive": {"test_code": 1}}},
            },
            "index": {"vector_index": {"abundance": "abundance", "infection": "infection"}}
            | {"analysis": {"threshold": 0.75}},
        },
        "report": ALONE | {"formats": "json"},
    }
    (tmp_path / "wnv.yaml").write_text(json.dumps(config), "utf-8")
    outcome = reportgen.run(tmp_path / "wnv.yaml", tmp_path, overrides={"series.end": "2025-07-19"}, jobs=1)
    index = {"NW": 0.6321, "NE": 0.7244, "SE": 0.9407, "SW": 0.3247, "LV": 1.0325, "BE": 0.9875}
    assert {zone: values(outcome, zone, "index")[-1] for zone in index} == pytest.approx(index, abs=5e-5)
    first = summary(outcome).split("\n\n")[1].split(". ")[0]
    assert "0.75" in first and [zone for zone in index if zone in first] == ["SE", "LV", "BE"]
