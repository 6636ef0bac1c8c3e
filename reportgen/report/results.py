"""Findings as the plain data of `results.json`. The prose reads only this, so the two always agree."""

import json
from dataclasses import fields, is_dataclass
from math import isfinite
from typing import Any

import numpy as np
from pydantic import BaseModel

from reportgen.analysis.findings.whole import Findings
from reportgen.arrays import true_runs
from reportgen.series.series import Series, Status

FORMAT = 1
Results = dict[str, Any]
LONGEST_GAPS = 8


def build_results(series: Series, findings: Findings) -> Results:
    found = plain(findings)
    fits = found["models"].pop("models")
    about = plain(series.about)
    return {
        "format": FORMAT,
        "series": _coverage(series)
        | {"label": about.pop("label"), **plain(series.measure), "additive": series.measure.additive},
        "group": dict(about.pop("group")),
        **found,
        **found["models"],
        "models": {name: fit for name, fit in fits.items() if "skipped" not in fit},
        "models_skipped": {name: fit for name, fit in fits.items() if "skipped" in fit},
        "latest": _latest(series, found["latest"]),
        "changes": None,  # A run fills this in when there is an earlier report.
        "data": about,
    }


def dump_json(data: Any) -> bytes:
    return (json.dumps(data, indent=1, ensure_ascii=False, allow_nan=False) + "\n").encode()


def plain(value: Any) -> Any:
    """Strict JSON's types, without the arrays."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return value if isfinite(value) else None
    if isinstance(value, tuple | list):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if is_dataclass(value):
        members = ((field.name, getattr(value, field.name)) for field in fields(value))
        return {name: plain(member) for name, member in members if not isinstance(member, np.ndarray)}
    return value


def _coverage(series: Series) -> Results:
    counts = np.bincount(series.status, minlength=len(Status)).tolist()
    sampled = series.sampled
    last = int(sampled[-1]) if len(sampled) else None
    provisional = last is not None and series.status[last] == Status.PARTIAL
    gaps = _gaps(series)
    return {
        "every": series.calendar.every,
        "periods": len(series),
        **{status.name.lower(): counts[status] for status in Status},
        "zeros": int(np.sum((series.value == 0) & (series.status == Status.OBSERVED))),
        "whole_numbers": bool(np.all(np.nan_to_num(series.value) % 1 == 0)),
        "first": series.date(0),
        "last": series.date(len(series) - 1),
        "season_start": series.season_start,
        "cycle": plain(series.cycle),
        "provisional": {"date": series.date(last or 0), "value": plain(series.value[last])}
        if provisional
        else None,
        "closed": series.dates(np.flatnonzero(series.closed[:7])),
        "closing_gap": gaps[-1][1] if gaps and sum(gaps[-1]) == len(series) else 0,
        "gap_count": len(gaps),
        "gaps": [
            {"first": series.date(start), "last": series.date(start + length - 1), "periods": length}
            for start, length in sorted(sorted(gaps, key=lambda gap: -gap[1])[:LONGEST_GAPS])
        ],
    }


def _gaps(series: Series) -> list[tuple[int, int]]:
    """The start and length of each run of periods that were not sampled, other than weekly closing days."""
    runs = true_runs(series.status == Status.NOT_SAMPLED).tolist()
    closed = series.closed
    return [(start, stop - start) for start, stop in runs if not closed[start:stop].all()]


def _latest(series: Series, latest: Results | None) -> Results:
    if latest is None:
        return {"date": None, "value": None, "status": "cannot tell"}
    position = latest["position"]
    next_start = series.calendar.start(np.array([series.first + position + 1]))[0]
    return latest | {
        "last_day": str((next_start - np.timedelta64(1, "s")).astype("datetime64[D]")),
        "effort": None if series.effort is None else plain(series.effort[position]),
        "total": None if series.total is None else plain(series.total[position]),
    }
