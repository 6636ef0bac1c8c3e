"""False and found covariate links on simulated series, and the links in real ones, through `reportgen.analyze`.

    python benchmarks/covariate_calibration.py [RUNS [OUTSIDE_DATA]]

A false link is any verdict but "no clear link", at any default lag or in any shape. OUTSIDE_DATA holds
`conclusions/covariates.csv` and `data/sanjuan_dengue.csv`.
"""

import sys
from functools import partial
from pathlib import Path
from zlib import crc32

import numpy as np
import pandas as pd
from trend_calibration import CELLS, START, autoregression, level

import reportgen
from reportgen.calendars import Calendar


def links(frame, value, *names):
    named = dict.fromkeys(names, "mean")
    keys = {"covariates": named, "horizon": 0, "models": {"mean": {}}}
    return reportgen.analyze(frame, date="date", value=value, **keys).findings.covariates


def clear(link):
    """Each clear effect, as its verdict, its first lag and its last."""
    effects = [*link.effects, *filter(None, [link.sustained])]
    return [(one.verdict, one.lag, one.last_lag) for one in effects if one.verdict != "no clear link"]


def driven(rng, n, shape):
    driver = autoregression(rng, n + 12, 0.5)
    return np.array([level(rng, n, 0.5) + shape(driver)[12:], driver[12:]])


def rate(name, every, draw, runs, counted=bool):
    rng, calendar, hits = np.random.default_rng(crc32(name.encode())), Calendar(every), 0
    for _ in range(runs):
        values, driver = draw(rng)
        dates = calendar.start(calendar.number(START)[0] + np.arange(len(values)))
        hits += counted(clear(links(pd.DataFrame({"date": dates, "y": values, "x": driver}), "y", "x")["x"]))
    print(f"| {name} | {100 * hits / runs:.1f} |", flush=True)


def simulated(runs):
    print("| False links (at most 8%) | % |\n|---|--:|")
    for cell in CELLS.values():
        if cell.draw(np.random.default_rng(0)).ndim == 2:
            rate(cell.name, cell.every, cell.draw, runs)
    print("\n| Links found | % |\n|---|--:|")
    for name, n, shape, counted in (
        ("0.4 at lag 0", 72, lambda x: 0.4 * x, bool),
        ("0.4 at lag 3", 150, lambda x: 0.4 * np.roll(x, 3), lambda found: ("higher", 3, 3) in found),
        (
            "The same, at a wrong lag",
            150,
            lambda x: 0.4 * np.roll(x, 3),
            lambda found: any(a == b != 3 for _, a, b in found),
        ),
        ("A U of 0.8 a side", 150, lambda x: 0.8 * np.abs(x), lambda found: ("U-shaped", 0, 0) in found),
        ("A flat arm taken for a U", 150, lambda x: np.maximum(x, 0), lambda found: ("U-shaped", 0, 0) in found),
    ):
        rate(f"{name}, n = {n}", "month", partial(driven, n=n, shape=shape), runs, counted)


def real(outside):
    print("\n| Series | Covariate | Clear links |\n|---|---|---|")
    for name, rows in pd.read_csv(outside / "conclusions/covariates.csv").groupby("series"):
        frame = rows.pivot(index="date", columns="variable", values="value").reset_index()
        for covariate, link in links(frame, "y", *frame.columns.drop(["date", "y"])).items():
            print(f"| {name} | {covariate} | {clear(link)} |")
    frame = pd.read_csv(outside / "data/sanjuan_dengue.csv")
    frame = frame.assign(date=pd.to_datetime(frame["week_start_date"], format="%m/%d/%Y"))
    link = links(frame[["date", "total_cases", "tavg"]], "total_cases", "tavg")["tavg"]
    print(f"| San Juan dengue | tavg | {clear(link)} |")


if __name__ == "__main__":
    simulated(int(sys.argv[1]) if sys.argv[1:] else 200)
    if sys.argv[2:]:
        real(Path(sys.argv[2]))
