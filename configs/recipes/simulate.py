"""Write the made-up files of docs/recipes.md. No real case, reading or patient is in them.

python configs/recipes/simulate.py
"""

from pathlib import Path

import numpy as np
import pandas as pd

random = np.random.default_rng(1)
MONTHS = pd.date_range("2021-01", "2024-12", freq="MS")
SEASON = 1 + 0.3 * np.cos(2 * np.pi * np.arange(len(MONTHS)) / 12)


def wide():
    rows = {region: random.poisson(mean * SEASON) for region, mean in {"North": 90, "South": 40}.items()}
    return pd.DataFrame(rows, MONTHS.strftime("%Y-%m")).T.reset_index(names="region")


def totals():
    rows = pd.MultiIndex.from_product([pd.date_range("2024-01-01", periods=30, freq="7D"), ["East", "West"]])
    new = pd.Series(random.poisson(25, len(rows)), rows.set_names(["date", "county"]))
    return new.groupby("county").cumsum().reset_index(name="confirmed")


def cases():
    days = np.sort(random.integers(0, 182, 120))
    return pd.DataFrame(
        {
            "case_id": [f"C{number:03}" for number in range(1, len(days) + 1)],
            "onset": pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D"),
            "age": random.integers(1, 90, len(days)),
            "status": random.choice(["confirmed", "discarded"], len(days), p=[0.85, 0.15]),
        }
    )


def meter():
    days = pd.date_range("2024-03-01", "2024-05-31")
    used = random.gamma(20, np.where(days.day_of_week < 5, 0.45, 0.7))
    return pd.DataFrame({"date": days, "reading": (48200 + used.cumsum()).round(1)})


def infections():
    """A third fewer from March 2023."""
    mean = 60 * SEASON * np.where(MONTHS >= "2023-03", 2 / 3, 1)
    return pd.DataFrame({"month": MONTHS.strftime("%Y-%m"), "infections": random.poisson(mean)})


if __name__ == "__main__":
    for table in (wide, totals, cases, meter, infections):
        table().to_csv(
            Path(__file__).with_name(f"simulated_{table.__name__}.csv"), index=False, lineterminator="\n"
        )
