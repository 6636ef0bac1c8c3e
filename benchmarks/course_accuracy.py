"""The course of labelled real series, and how often weekly runs change their minds.

    python benchmarks/course_accuracy.py FOLDER [--steadiness]

FOLDER holds `series.csv` (series, date, value) and `courses.csv` (series, course), which the project lacks.
Each series goes through `reportgen.analyze` as a level, without models or a forecast.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from trend_calibration import NO_MODELS, level, trap_counts

import reportgen

KEYS = {"date": "date", "value": "value", "kind": "level"}
WATCHED = ("verdict", "course", "percent")
WEEKS, MOST_CHANGES = 52, 2


def analyse(frame):
    return reportgen.analyze(frame, **KEYS, **NO_MODELS).findings.trend


def check_labels(frames, labels):
    """A levelling may also be read as the plain rise or fall."""
    found = {name: analyse(frames[name]).course for name in labels}
    wrong = [name for name, label in labels.items() if label not in (found[name], f"{found[name]}, then levelled")]
    print(f"{len(labels) - len(wrong)} of {len(labels)} courses agree with their labels.")
    for name in wrong:
        print(f"  {name}: {found[name]}, labelled {labels[name]}")


def weekly_or_daily(frame):
    return pd.Timedelta(hours=12) < frame.date.diff().median() <= pd.Timedelta(days=7)


def simulated(count):
    """Mostly with trends near the limit of detection, where a verdict is least steady."""
    rng = np.random.default_rng(2024)
    for index in range(count):
        draws = {
            "trendless": level(rng, 200, 0.8),
            "faint trend": level(rng, 200, 0.5, slope=0.7),
            "doubling traps": trap_counts(rng, 6, 365.25 / 7, rise=2),
        }
        for name, values in draws.items():
            dates = pd.date_range("2015-01-05", periods=len(values), freq="7D")
            yield f"{name} {index}", pd.DataFrame({"date": dates, "value": values}).dropna()


def check_steadiness(title, frames):
    """Replays the last year of weekly runs."""
    changes = {}
    for name, frame in frames.items():
        ends = frame.date.max() - pd.to_timedelta(7 * np.arange(WEEKS, -1, -1), "D")
        trends = [analyse(frame[:rows]) for rows in np.unique(frame.date.searchsorted(ends, "right"))]
        said = np.array([[getattr(trend, field) for field in WATCHED] for trend in trends])
        changes[name] = (said[1:] != said[:-1]).sum(axis=0)
    table = pd.DataFrame(changes, WATCHED).T
    print(f"Of {len(table)} {title}, those with at most {MOST_CHANGES} changes in a year:")
    print((table <= MOST_CHANGES).sum().to_string())
    print(table[(table > MOST_CHANGES).any(axis=1)].to_string())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steadiness", action="store_true", help="also replay a year of weekly runs")
    options = parser.parse_args()
    table = pd.read_csv(options.folder / "series.csv")
    table["date"] = pd.to_datetime(table.date, format="ISO8601")
    frames = {name: frame[["date", "value"]] for name, frame in table.groupby("series")}
    check_labels(frames, pd.read_csv(options.folder / "courses.csv", index_col=0).course.dropna().to_dict())
    if options.steadiness:
        real = {name: frame for name, frame in frames.items() if weekly_or_daily(frame)}
        check_steadiness("real weekly or daily series", real)
        check_steadiness("simulated weekly series", dict(simulated(10)))


if __name__ == "__main__":
    main()
