"""The latest period against the same time in past seasons."""

import numpy as np

from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.findings.description import Point
from reportgen.analysis.findings.latest import Band, Latest, LatestStatus, Threshold, Usual
from reportgen.analysis.latest.alert import set_alerts
from reportgen.analysis.latest.baseline import Baseline, choose_baseline
from reportgen.analysis.latest.drivers import find_drivers
from reportgen.analysis.latest.to_date import season_to_date
from reportgen.analysis.nan_statistics import median, quantiles, ratio
from reportgen.analysis.study import Study, counted, observed
from reportgen.analysis.thresholds import FEWEST_BASELINE_SEASONS, THIN_EFFORT, TINY_BASE
from reportgen.arrays import Floats, Ints, take
from reportgen.series.series import Series

TIE = 1e-12
"""Values that differ by less than this share differ only by rounding."""


def judge_latest(study: Study) -> Latest | None:
    series, settings, values = study.reported, study.settings, observed(study.reported)
    known = np.flatnonzero(~np.isnan(values))
    if not len(known):
        return None
    latest, value = int(known[-1]), float(values[known[-1]])
    before = int(known[-2]) if len(known) > 1 else None
    # A correction is no part of any baseline, but it is judged like any value when it is the latest.
    comparable = np.where(series.positions == latest, value, observed(study.series))
    baseline = choose_baseline(study, comparable, latest)
    usual, band = _compare(study, baseline, comparable, latest)
    used = usual.positions if isinstance(usual, Usual) else known[:0]
    drivers = {parts.kind: find_drivers(parts, latest, used) for parts in series.breakdowns}
    return Latest(
        date=series.date(latest),
        value=value,
        status=_status(value, usual),
        position=latest,
        previous=None if before is None else Point(series.date(before), float(values[before])),
        adjacent=before == latest - 1,
        usual=usual,
        band=band,
        to_date=season_to_date(baseline, values, latest),
        drivers={kind: found for kind, found in drivers.items() if found},
        threshold=None if settings.threshold is None else _threshold(values[known], settings.threshold),
        recent_effort=_recent_effort(series, known),
    )


def _compare(study: Study, baseline: Baseline, values: Floats, latest: int) -> tuple[Usual | Skipped, Band | None]:
    """Judges every period of the last seasons as it would have been judged at the time."""
    found = baseline.seasons_found(values, latest)
    if len(found) < FEWEST_BASELINE_SEASONS:
        return Skipped("too_short", FEWEST_BASELINE_SEASONS, len(found)), None
    periods = baseline.seasons(latest)
    positions = baseline.past(periods)
    past, judged = take(values, positions), take(values, periods)
    enough = (~np.isnan(past).all(axis=-1)).sum(axis=-1) >= FEWEST_BASELINE_SEASONS
    pooled = np.where(enough[..., None], past.reshape(*periods.shape, -1), np.nan)
    low, middle, high = quantiles(pooled, 0.25, 0.5, 0.75)
    unit = _unit(baseline.series, values, periods)
    settled = positions < periods[:, :1, None, None]
    alerts = set_alerts(past, settled, judged, unit)
    alert, growth = study.bounded(np.maximum(alerts.alert, high)), alerts.growth
    at = -1, int(np.argmax(periods[-1] == latest))
    used = positions[at][~np.isnan(past[at])]
    usual = Usual(
        cycle=baseline.cycle.name if baseline.cycle else None,
        seasons=tuple(found.tolist()),
        neighbours=baseline.neighbours,
        values=len(used),
        median=float(middle[at]),
        low=float(low[at]),
        high=float(high[at]),
        alert=float(alert[at]),
        score=float(alerts.score[at]),
        percent_difference=_percent(baseline.series, float(judged[at]), float(unit[at]), pooled[at]),
        checked=int((enough & ~np.isnan(judged)).sum()),
        fired=int(_exceeds(judged, alert).sum()),
        positions=used,
        growth=float(growth[at]),
        expected=float(study.bounded(middle + growth)[at]) if growth[at] > 0 else None,
    )
    return usual, Band(middle[-1], low[-1], high[-1], alert[-1]) if baseline.cycle else None


def _unit(series: Series, values: Floats, periods: Ints) -> Floats:
    """What one counted thing adds to each period's value: 1, or 1 over the exposure; 0 for a measurement.

    The latest value has no say in whether these are counts, as it must not move its own limit.
    """
    if not counted(series, np.flatnonzero(~np.isnan(values))[:-1]):
        return np.zeros(periods.shape)
    if series.exposure is None:
        return np.ones(periods.shape)
    units = np.where(np.isnan(values), np.nan, ratio(np.ones(1), series.exposure, np.nan))
    return np.nan_to_num(take(units, periods), nan=float(np.nan_to_num(median(units))))


def _percent(series: Series, value: float, unit: float, past: Floats) -> float | None:
    """None on a tiny base, and where the quantity can be negative, so that its zero is no true base."""
    usual = float(median(past))
    if value < 0 or (past < 0).any() or not series.measure.has_true_zero:
        return None
    if usual <= 0 or usual < (TINY_BASE * unit or np.nanmax(past) / 100):
        return None
    return (value / usual - 1) * 100


def _exceeds(values: Floats | float, limit: Floats | float) -> np.ndarray:
    return np.asarray(values - limit > TIE * np.abs(values))


def _status(value: float, usual: Usual | Skipped) -> LatestStatus:
    if isinstance(usual, Skipped):
        return "cannot tell"
    if _exceeds(value, usual.alert):
        return "far above usual"
    if _exceeds(value, usual.high):
        return "above usual"
    return "below usual" if _exceeds(usual.low, value) else "usual"


def _recent_effort(series: Series, known: Ints) -> float | None:
    if series.effort is None or len(known) < 4:
        return None
    recent = float(np.median(series.effort[known[-9:-1]]))
    return recent if series.effort[known[-1]] <= THIN_EFFORT * recent else None


def _threshold(values: Floats, threshold: float) -> Threshold:
    streak = int(np.logical_and.accumulate(~_exceeds(threshold, values[::-1])).sum())
    return Threshold(threshold, streak > 0, streak)
