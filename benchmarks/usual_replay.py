"""What past reports would have said of real series: how often "usual", and which outbreaks raised an alarm.

    python benchmarks/usual_replay.py FOLDER [REPORTS_A_SERIES]

The folder has `series.csv` (series, date, value), and may have `outbreaks.csv` (series, date, value, outbreak).
Each report sees only the rows up to its date.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from alert_calibration import ONLY_THE_LATEST

import reportgen

FIRST_ROWS = 12
LABELLED_WEEKS = 209
QUIET_STEP = 3
"""Every third week outside an outbreak is tried."""


def status(rows, kind):
    found = reportgen.analyze(rows[["date", "value"]], kind=kind, **ONLY_THE_LATEST)
    return found.findings.latest.status if found.findings.latest else "cannot tell"


def replay(rows, count):
    """The statuses at random dates of the last two thirds of the record."""
    ends = np.random.default_rng(len(rows)).permutation(np.arange(max(len(rows) // 3, FIRST_ROWS), len(rows)))
    kind = "level" if (rows["value"].dropna() % 1).any() else "amount"
    statuses = pd.Series([status(rows[: end + 1], kind) for end in ends[:count]], dtype=str)
    judged = statuses[statuses != "cannot tell"]
    shares = {name: (judged == f"{name} usual".strip()).mean() for name in ("", "far above", "far below")}
    return {"judged": len(judged), "usual": shares.pop(""), "above": judged.str.contains("above").mean(), **shares}


def usual_ranges(folder, count):
    series = pd.read_csv(folder / "series.csv").groupby("series", sort=False)
    table = pd.DataFrame({name: replay(rows, count) for name, rows in series}).T
    table = table[table["judged"] >= count / 2]
    print(table.round(2).to_string(), end="\n\n")
    print(*(f"{name}: {share:.1%}" for name, share in table.drop(columns="judged").mean().items()), sep=", ")
    print(f"Usual in 70 to 90% for {table['usual'].between(0.7, 0.9).sum()} of {len(table)} series")
    print(f"Above in at most {table['above'].max():.0%} of any series' reports")


def alarm(rows, week):
    return status(rows[: week + 1], "amount") == "far above usual"


def outbreaks(folder):
    found, false_alarms = {}, []
    for name, rows in pd.read_csv(folder / "outbreaks.csv").groupby("series"):
        if len(rows) == LABELLED_WEEKS:
            labelled = rows["outbreak"].to_numpy() > 0
            weeks = np.arange(3, len(rows))
            found[name] = any(alarm(rows, week) for week in weeks[labelled[weeks]])
            false_alarms += [alarm(rows, week) for week in weeks[~labelled[weeks]][::QUIET_STEP]]
    print(f"Outbreaks found: {sum(found.values())} of {len(found)}. Missed:", *(x for x in found if not found[x]))
    print(f"False alarms: {np.mean(false_alarms):.1%} of {len(false_alarms)} weeks")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    if Path(sys.argv[1], "outbreaks.csv").exists():
        outbreaks(Path(sys.argv[1]))
    usual_ranges(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 30)
