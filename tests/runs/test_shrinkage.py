"""Data that has lost rows is not published, and data that only moved on is."""

import shutil

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen import InputError
from tests.support import ROOT, latest_files, weekly_frame, write_project

WHOLE = weekly_frame(15, "abcde")
SUM = {"aggregate": "sum", "every": "week"}
BY = SUM | {"by": "site"}


def line_list(cases=300, days=100):
    chance = np.random.default_rng(3)
    dates = pd.Timestamp("2021-01-04") + pd.to_timedelta(np.sort(chance.integers(0, days, cases)), "D")
    return pd.DataFrame({"date": dates.strftime("%Y-%m-%d"), "site": chance.choice(list("ab"), cases)})


@pytest.mark.parametrize(
    ("cut", "words"),
    [
        (WHOLE[:45], "ends with the period of 2021-03-01, where it reached that of 2021-04-12"),
        (WHOLE[:70], "ends with the period of 2021-04-05"),
        (WHOLE[:72], "only 2 of the 5 rows"),
        (WHOLE[WHOLE.site < "d"], "45 rows in the span that both cover, where it had 75"),
        (WHOLE.drop(range(20, 30)), "65 rows"),
        (WHOLE[30:], "begins on 2021-02-15, where it began on 2021-01-04"),
        (weekly_frame(17, "abcde")[50:], "begins on"),
        (WHOLE.assign(cases=WHOLE.cases.mask(WHOLE.index.isin(range(20, 40)))), "55 rows"),
    ],
)
def test_a_loss_is_refused_and_the_last_report_stays(run, cut, words):
    folder = run(WHOLE, series=SUM, report={"keep_runs": 1}).folder
    before = latest_files(folder)
    with pytest.raises(InputError, match=f"has shrunk.*{words}.*--force"):
        run(cut, series=SUM, report={"keep_runs": 1})
    assert latest_files(folder) == before == latest_files(*(folder / "runs").iterdir())


def test_only_force_clears_a_loss(cli, tmp_path):
    assert cli("run", write_project(tmp_path, WHOLE, series=SUM)).exit_code == 0
    config = write_project(tmp_path, WHOLE[:45], series=SUM)
    edits = [
        "title=New",
        "series.unit=cases",
        "series.every=month",
        "series.where.site=a",
        "series.decimal=,",
        "series.replace={x: 1}",
        "series.start=2021-01-11",
        "series.end=2021-04-11",
        "series.by=site",
    ]
    assert {edit: cli("run", config, "--set", edit).exit_code for edit in edits} == dict.fromkeys(edits, 2)
    assert [cli("run", config, *more).exit_code for more in ([], ["--force"], [])] == [2, 0, 0]


@pytest.mark.parametrize(
    "edit",
    [{"where": {"site": "a"}}, {"start": "2021-03-15"}, {"end": "2021-02-17"}, {"every": "month"}, {"by": "site"}],
)
@pytest.mark.parametrize("now", [WHOLE, weekly_frame(16, "abcde")], ids=["same data", "new data"])
def test_an_edit_that_narrows_the_rows_is_no_loss(run, edit, now):
    run(WHOLE, series=SUM)
    assert run(now, series=SUM | edit).changed


@pytest.mark.parametrize("every", ["week", "month"])
def test_a_rolling_window_is_no_loss_wherever_it_cuts_a_period(run, every):
    days = pd.DataFrame({"date": pd.date_range("2021-01-01", periods=400).strftime("%Y-%m-%d"), "cases": 3})
    days["cases"] += np.arange(400) % 4
    for first in np.cumsum(np.random.default_rng(1).integers(1, 25, 12)):
        assert run(days[first : first + 80], series={"every": every, "aggregate": "sum"}).exit_code == 0


def test_a_few_corrections_are_no_loss(run):
    run(WHOLE, series=BY)
    assert run(WHOLE.drop([10, 15, 21]), series=BY).changed


@pytest.mark.parametrize(
    ("weeks", "words"), [(range(6), "has no rows now"), ([5], "ends with the period"), (range(1, 5), "has 2 rows")]
)
def test_one_group_of_many_can_shrink(run, weeks, words):
    frame = weekly_frame(6, "abcdefghijkl")
    folder = run(frame, series=BY).folder
    with pytest.raises(InputError, match=f"the group 'b' {words}"):
        run(frame.drop([12 * week + 1 for week in weeks]), series=BY)
    assert (folder / "groups/b/results.json").exists()


def test_a_window_may_roll_past_a_group(run):
    frame = weekly_frame(16, "ab").query("site == 'a' or date < '2021-02-01'")
    run(frame[frame.date < "2021-03-29"], series=BY)
    assert not (run(frame[frame.date >= "2021-02-01"], series=BY).folder / "groups/b").exists()


def test_a_line_list_may_move_or_drop_a_case_but_not_lose_a_fifth(run):
    cases, series = line_list(), {"value": None, "every": "week", "by": "site"}
    run(cases.assign(site=cases.site.mask(cases.index == 299, "c")), series=series)
    assert run(cases.drop([5, 200]), series=series).changed
    with pytest.raises(InputError, match="in the span that both cover"):
        run(cases[cases.index % 5 > 0], series=series)


def test_a_folder_of_format_1_is_guarded(tmp_path):
    folder = shutil.copytree(ROOT / "tests/data/format-1", tmp_path / "old")
    before = latest_files(folder)
    pd.read_csv(folder / "old.csv")[:8].to_csv(folder / "old.csv", index=False)
    with pytest.raises(InputError, match="has shrunk"):
        reportgen.run(folder / "old.yaml", tmp_path)
    assert latest_files(folder) == before
