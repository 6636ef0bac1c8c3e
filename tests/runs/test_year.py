"""A simulated year of unattended weekly runs. Each page one that goes out is checked against pandas."""

import re

import numpy as np
import pandas as pd

import reportgen
from tests.support import latest_files, results_of, write_project

WEEKS, HISTORY = 52, 8
LATE = range(20, 26)
CUT, MISTYPED, SLIPPED, SILENT = 12, 33, 38, range(44, 48)
"""The weeks in which the file is cut, a date lies in the future or in the past, and no export comes."""
SETTINGS = {
    "source": {"stale_after": "20 days"},
    "series": {"by": "zone", "every": "week", "aggregate": "sum"},
    "analysis": {"threshold": 60, "horizon": 1, "models": {"mean": {}}},
}


def exports():
    """The time of each run, and the file as it stands then: the weekly counts of two zones' two clinics."""
    chance = np.random.default_rng(11)
    mondays = pd.date_range("2023-01-02", periods=HISTORY + WEEKS, freq="7D")
    cells = [mondays, ["east", "west"], ["A", "B"]]
    rows = pd.MultiIndex.from_product(cells, names=["date", "zone", "clinic"]).to_frame(index=False)
    rows["cases"] = chance.poisson(27, len(rows))
    for week in range(WEEKS):
        now = mondays[HISTORY + week] + pd.Timedelta(days=7, hours=7)
        if week not in SILENT:
            if week % 3 == 0:
                recent = rows.index[rows.date.between(now - pd.Timedelta(days=30), now - pd.Timedelta(days=8))]
                rows.loc[chance.choice(recent), "cases"] += 5
            export = rows[rows.date < now.normalize()].copy()
        if week in LATE:
            export = export[(export.zone == "east") | (export.date < mondays[HISTORY + LATE.start])]
        if week == MISTYPED:
            export.loc[export.index[-1], "date"] += pd.DateOffset(years=50)
        if week == SLIPPED:
            export.loc[export.index[-1], "date"] -= pd.Timedelta(weeks=20)
        yield week, now, export[: len(export) * 6 // 10] if week == CUT else export


def weekly_totals(export, zone):
    """Of the weeks for which both clinics have reported."""
    weeks = export[export.zone == zone].groupby("date").cases
    return weeks.sum()[weeks.size() >= 2]


def check_group(outcome, zone, totals, before, *, overdue, behind):
    results, folder = results_of(outcome, zone), outcome.folder / "groups" / zone
    summary, last = (folder / "summary.txt").read_text("utf-8"), totals.index[-1]
    assert pd.read_csv(folder / "series.csv").query("status == 'observed'").value.tolist() == totals.tolist()
    latest = results["latest"]
    assert (latest["date"], latest["value"]) == (f"{last:%Y-%m-%d}", totals[last])
    assert latest["threshold"]["reached"] == (totals[last] >= 60)
    assert re.search(rf"\b{totals[last]}\b", summary) and f"{last.day} {last:%B}" in summary
    stale = overdue or behind
    assert (bool(results["stale"]), "out of date" in summary) == (stale, stale)
    if stale:
        assert "latest" not in summary and pd.read_csv(folder / "forecast.csv").empty
    if before is not None and not before.equals(totals):
        changes = results["changes"]
        assert (changes["added"], changes["revised"]) == (
            len(totals) - len(before),
            (totals - before).abs().gt(0).sum(),
        )
    elif stale:
        assert (results["changes"]["added"], results["changes"]["revised"]) == (0, 0)


def test_a_year_of_weekly_runs_publishes_no_wrong_page_one(tmp_path, set_clock):
    codes, published, folder = {}, {}, tmp_path / "out/demo"
    for week, now, export in exports():
        set_clock(now)
        config = write_project(tmp_path, export, **SETTINGS, report={"keep_runs": 1})
        standing = latest_files(folder) if week else {}
        try:
            outcome = reportgen.run(config, tmp_path / "out", jobs=1)
        except reportgen.InputError:
            codes[week] = 2
            assert latest_files(folder) == standing
            continue
        codes[week] = outcome.exit_code
        totals = {zone: weekly_totals(export, zone) for zone in ("east", "west")}
        newest = max(values.index[-1] for values in totals.values())
        listed = {row["group"]["zone"]: row for row in outcome.results["groups"]}
        for zone, values in totals.items():
            last = values.index[-1]
            overdue, behind = now - last > pd.Timedelta(days=7 + 20), newest - last > pd.Timedelta(weeks=2)
            check_group(outcome, zone, values, published.get(zone), overdue=overdue, behind=behind)
            assert (listed[zone]["latest"]["value"], listed[zone]["current"]) == (values[last], last == newest)
        published = totals
    expected = {CUT: 2, MISTYPED: 2} | dict.fromkeys([*LATE[2:], *SILENT[2:]], 3)
    assert {week: code for week, code in codes.items() if code} == expected
