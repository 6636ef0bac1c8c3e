"""The season so far, against the same periods of past seasons."""

from typing import Literal

import numpy as np

from reportgen.analysis.findings.latest import ToDate
from reportgen.analysis.latest.baseline import Baseline
from reportgen.analysis.nan_statistics import median, ratio
from reportgen.analysis.thresholds import FEWEST_BASELINE_SEASONS
from reportgen.arrays import Floats, Ints, take

LEAST_OVERLAP = 0.5
"""A past season counts if it has this share of the periods that this season has."""


def season_to_date(baseline: Baseline, values: Floats, comparable: Floats, carried: Floats, latest: int) -> ToDate:
    """This season is as reported. Its usual is from the `comparable` values, or from any `carried` with growth."""
    series, cycle = baseline.series, baseline.cycle
    assert cycle
    recent = np.arange(latest - cycle.slots - 1, latest + 1)
    season = baseline.keys(recent) // cycle.slots
    so_far = recent[season == season[-1]]
    counted = so_far[~np.isnan(take(values, so_far))]
    now = np.column_stack([values, series.value, carried])[counted]
    value, alike, expected = _add_up(baseline, now, counted[:, None], counted)
    usual = _usual(baseline, comparable, counted) if np.isnan(expected) else float(expected)
    if usual is not None and series.site_mix:
        # The past is for the latest period's sites, and this season had others too.
        usual = float(usual + value - alike if series.site_mix.adds else usual * ratio(value, alike, 1))
    kind: Literal["total", "mean"] = "total" if series.measure.additive and series.effort is None else "mean"
    ended = bool(baseline.keys(np.array([latest + 1]))[0] // cycle.slots != season[-1])
    return ToDate(kind, len(counted), float(value), usual, cycle.name, len(so_far) - len(counted), ended)


def _usual(baseline: Baseline, values: Floats, counted: Ints) -> float | None:
    """The median past season. A period that one of them lacks takes the usual value for that period."""
    positions = baseline.past(counted)
    past, same = take(values, positions), positions[..., baseline.neighbours]
    own = past[..., baseline.neighbours]
    kept = (~np.isnan(own)).mean(axis=0) >= LEAST_OVERLAP
    stand_in = median(own)
    stand_in = np.where(np.isnan(stand_in), median(past.reshape(len(counted), -1)), stand_in)
    if kept.sum() < FEWEST_BASELINE_SEASONS or np.isnan(stand_in).any():
        return None
    whole = np.where(np.isnan(own), stand_in[:, None], own)
    return float(median(_add_up(baseline, whole, np.where(np.isnan(own), -1, same), counted)[kept]))


def _add_up(baseline: Baseline, values: Floats, positions: Ints, counted: Ints) -> Floats:
    """Each column's total or mean. Rates are pooled by effort, for which a stand-in takes this season's."""
    series = baseline.series
    if (exposure := series.exposure) is not None:
        effort = take(exposure, positions)
        effort = np.where(np.isnan(effort), exposure[counted, None], effort)
        values = values * ratio(effort, effort.sum(axis=0))
    elif not series.measure.additive:
        values = values / len(values)
    return values.sum(axis=0)
