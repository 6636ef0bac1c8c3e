"""Data and builders that many tests use."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from reportgen.series.calendars import Calendar
from reportgen.series.record import About
from reportgen.series.series import Series, Status

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"


@cache
def r_results():
    return json.loads((ROOT / "tests/data/r_results.json").read_text())


def classic_path(name):
    bundled = ROOT / "configs/data" / f"{name}.csv"
    return bundled if bundled.exists() else ROOT / "tests/data" / f"{name}.csv"


def classic(name):
    return pd.read_csv(classic_path(name))


def make_series(values, every="month", start="2000-01-03", about=None, **fields):
    """A series from plain numbers, in which NaN means not sampled."""
    calendar, value = Calendar(every), np.asarray(values, dtype=float)
    missing = np.isnan(value)
    fields.setdefault("status", np.where(missing, Status.NOT_SAMPLED, Status.OBSERVED))
    first = int(calendar.number(np.array([start], "datetime64[s]"))[0])
    return Series(calendar, first, value, rows=(~missing).astype(int), about=about or About("value"), **fields)
