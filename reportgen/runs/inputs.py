"""The inputs that a run keeps so that it can be rebuilt: plain JSON, with nothing that could run as code."""

import csv
import json
from dataclasses import asdict, replace
from functools import cache
from typing import Any

import numpy as np
from pydantic import TypeAdapter
from pydantic_core import to_json

from reportgen.analysis.findings.changes import Snapshot
from reportgen.analysis.findings.latest import Usual
from reportgen.analysis.findings.whole import Findings
from reportgen.calendars import Calendar
from reportgen.runs.outcome import Files
from reportgen.series.measure import Measure
from reportgen.series.record import About
from reportgen.series.series import Breakdown, Series, Status

SERIES, EARLIER, CONFIG, ASSETS = (
    "inputs/series.json",
    "inputs/earlier.json",
    "inputs/config.json",
    "inputs/files/",
)
_adapter = cache(TypeAdapter)


def dump_series(series: Series) -> bytes:
    return _dump(asdict(series))


def load_series(content: bytes) -> Series:
    data = json.loads(content)
    return Series(
        calendar=_adapter(Calendar).validate_python(data["calendar"]),
        first=int(data["first"]),
        about=_adapter(About).validate_python(data["about"]),
        measure=_adapter(Measure).validate_python(data.get("measure") or _format_1_measure(data["about"])),
        season_start=int(data["season_start"]),
        covariates={name: np.array(values, float) for name, values in data["covariates"].items()},
        breakdowns=tuple(map(_breakdown, data["breakdowns"])),
        **_arrays(data, ("status", "rows"), ("value", "effort", "total")),
    )


def _format_1_measure(about: dict[str, Any]) -> dict[str, Any]:
    kind = "amount" if about["additive"] or about["per"] else "level"
    return {"kind": kind, **{key: about[key] for key in ("unit", "aggregate", "per")}}


def keep_used(series: Series, findings: Findings) -> Series:
    """Without the sites' and species' values that the report did not use, since output folders get shared."""
    latest = findings.latest
    if latest is None:
        return replace(series, breakdowns=())
    used = [latest.position, *(latest.usual.positions if isinstance(latest.usual, Usual) else ())]
    kept = []
    for parts in series.breakdowns:
        shown = {driver.name for driver in latest.drivers.get(parts.kind, ())}
        if not shown:
            continue
        # The other parts were ranked against those shown, so their values are needed, but not their names.
        rows = np.isin(parts.period, used)
        kept.append(
            replace(
                parts,
                names=tuple(name if name in shown else "" for name in parts.names),
                period=parts.period[rows],
                part=parts.part[rows],
                total=parts.total[rows],
                effort=None if parts.effort is None else parts.effort[rows],
            )
        )
    return replace(series, breakdowns=tuple(kept))


def take_snapshot(files: Files, definition: str) -> Snapshot:
    """What a report said, from its `series.csv` and `results.json`."""
    results = json.loads(files["results.json"])
    periods = csv.reader(files["series.csv"].decode().splitlines()[1:])
    values = {date: float(value) for date, value, status, *_ in periods if status == Status.OBSERVED.label}
    latest = results["latest"]
    return Snapshot(definition, values, latest["date"], latest["status"], results["trend"]["verdict"])


def dump_snapshot(snapshot: Snapshot) -> bytes:
    return _dump(vars(snapshot))


def load_snapshot(content: bytes | None) -> Snapshot | None:
    return _adapter(Snapshot).validate_json(content) if content else None


def _breakdown(data: dict[str, Any]) -> Breakdown:
    arrays = _arrays(data, ("period", "part"), ("total", "effort"))
    return Breakdown(data["kind"], tuple(data["names"]), absent_is_zero=data["absent_is_zero"], **arrays)


def _arrays(data: dict[str, Any], whole: tuple[str, ...], real: tuple[str, ...]) -> dict[str, Any]:
    kinds = dict.fromkeys(whole, np.int64) | dict.fromkeys(real, np.float64)
    return {key: None if data[key] is None else np.array(data[key], kind) for key, kind in kinds.items()}


def _dump(data: Any) -> bytes:
    return to_json(data, inf_nan_mode="null", fallback=lambda array: array.tolist()) + b"\n"
