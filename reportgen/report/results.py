"""Findings as the plain data of `results.json`, which are also the variables of the user's templates."""

import json
from dataclasses import fields, is_dataclass
from math import isfinite
from typing import Any

import numpy as np
from pydantic import BaseModel

from reportgen.analysis.findings.whole import Findings
from reportgen.report.subject import Subject

FORMAT = 1
Results = dict[str, Any]
RESULT_NAMES = {field.name for field in fields(Findings)} | {
    *("series", "group", "selected", "comparison", "models_skipped", "changes", "stale", "data")
}
"""The keys of one series' results."""


def build_results(subject: Subject) -> Results:
    series, found = subject.series, plain(subject.findings)
    fits = found["models"].pop("models")
    about = plain(series.about)
    return {
        "format": FORMAT,
        "series": plain(vars(subject.extent))
        | {"label": about.pop("label"), **plain(series.measure), "additive": series.measure.additive},
        "group": dict(about.pop("group")),
        **found,
        **found["models"],
        "models": {name: fit for name, fit in fits.items() if "skipped" not in fit},
        "models_skipped": {name: fit for name, fit in fits.items() if "skipped" in fit},
        "latest": _latest(subject),
        "changes": plain(subject.changes),
        "stale": plain(subject.stale),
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


def _latest(subject: Subject) -> Results:
    series, latest = subject.series, subject.findings.latest
    if latest is None:
        return {"date": None, "value": None, "status": "cannot tell"}
    return plain(latest) | {
        "last_day": subject.periods.last_day(latest.date),
        "effort": None if series.effort is None else plain(series.effort[latest.position]),
        "total": None if series.total is None else plain(series.total[latest.position]),
        "low": None if series.low is None else plain(series.low[latest.position]),
        "high": None if series.high is None else plain(series.high[latest.position]),
        "pools": series.pools
        and {name: plain(some[latest.position]) for name, some in vars(series.pools).items()},
    }
