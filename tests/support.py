"""Data and builders that many tests use."""

import json
import re
import sys
from functools import cache
from hashlib import sha256
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
from pypdf import PdfReader

from reportgen.calendars import Calendar
from reportgen.series.measure import Measure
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


def make_series(values, every="month", start="2000-01-03", about=None, measure=None, **fields):
    """A series from plain numbers, in which NaN means not sampled."""
    calendar, value = Calendar(every), np.asarray(values, dtype=float)
    missing = np.isnan(value)
    fields.setdefault("status", np.where(missing, Status.NOT_SAMPLED, Status.OBSERVED))
    first = int(calendar.number(np.array([start], "datetime64[s]"))[0])
    fields |= {"rows": (~missing).astype(int), "about": about or About("value"), "measure": measure or Measure()}
    return Series(calendar, first, value, **fields)


def monthly_frame(months=48, seed=1, slope=0.0, start="2015-01-01"):
    """Simulated seasonal counts."""
    time = np.arange(months)
    mean = np.maximum(100 + slope * time + 30 * np.sin(2 * np.pi * (time - 3) / 12), 1)
    dates = pd.date_range(start, periods=months, freq="MS").strftime("%Y-%m-%d")
    return pd.DataFrame({"date": dates, "cases": np.random.default_rng(seed).poisson(mean)})


def write_project(folder, frame, name="demo", **blocks):
    """A data file and its config, which asks for the data files alone unless `report` says otherwise."""
    folder.mkdir(parents=True, exist_ok=True)
    frame.to_csv(folder / f"{name}.csv", index=False)
    config = {
        **blocks,
        "source": {"csv": f"{name}.csv", **blocks.get("source", {})},
        "series": {"date": "date", "value": "cases", **blocks.get("series", {})},
        "report": {"formats": ["json"], **blocks.get("report", {})},
    }
    (folder / f"{name}.yaml").write_text(json.dumps(config, indent=1, ensure_ascii=False), "utf-8")
    return folder / f"{name}.yaml"


def command(*words):
    return [sys.executable, "-m", "reportgen", *map(str, words)]


def page_text(html):
    """What a reader sees of a page, on one line."""
    body = re.sub(r"(?s)<(style|script|head)\b.*?</\1>", "", html)
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", body)).split())


def pdf_pages(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def latest_files(folder):
    """The bytes of each file of the latest run, but for the manifest, which holds the time."""
    return {
        name: (folder / name).read_bytes() for name in json.loads((folder / "manifest.json").read_bytes())["files"]
    }


def weekly_frame(weeks=40, sites="a", start="2021-01-04", seed=1):
    """Simulated counts, with a row for each week and site."""
    dates = pd.date_range(start, periods=weeks, freq="7D").strftime("%Y-%m-%d")
    frame = pd.DataFrame([(date, site) for date in dates for site in sites], columns=["date", "site"])
    return frame.assign(cases=np.random.default_rng(seed).poisson(20, len(frame)))


def forge(folder, name, content):
    """Change a stored file and its hash, as the sender of a folder could."""
    (folder / name).write_text(content)
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["files"][name] = sha256(content.encode()).hexdigest()
    (folder / "manifest.json").write_text(json.dumps(manifest))


def results_of(outcome, slug):
    return json.loads((outcome.folder / "groups" / slug / "results.json").read_bytes())
