"""Every period of the last seasons against its baseline, as it would have been judged at the time."""

from dataclasses import astuple, replace

import numpy as np

from reportgen.analysis.findings.latest import Band, LatestStatus, Usual
from reportgen.analysis.holidays import Holidays, find_holidays
from reportgen.analysis.latest.alert import Limits, Past, set_limits
from reportgen.analysis.latest.baseline import Baseline
from reportgen.analysis.latest.pooled_tests import allowing_for_sample, unit_of_pools
from reportgen.analysis.latest.unknown_season import allow_for_season, without_waves
from reportgen.analysis.nan_statistics import median, ratio
from reportgen.analysis.study import Study, counted
from reportgen.analysis.thresholds import FEWEST_BASELINE_SEASONS, TINY_BASE
from reportgen.arrays import Bools, Floats, Ints, take
from reportgen.calendars import Cycle
from reportgen.series.series import Series

TELLING = 7 / 8
"""A baseline is said to leave out a wave if it keeps less than this share of its values."""
LONG_RECORD = 60
"""From so many values on, the range stays within their extremes."""
TIE = 1e-12
"""Values that differ by less than this share differ only by rounding."""


def compare(study: Study, baseline: Baseline, values: Floats, latest: int, whole: bool) -> tuple[Usual, Band]:
    periods = baseline.seasons(latest)
    positions = baseline.past(periods)
    past = take(values, positions)
    enough = (~np.isnan(past).all(axis=-1)).sum(axis=-1) >= FEWEST_BASELINE_SEASONS
    judged, unit = np.where(enough, take(values, periods), np.nan), unit_of(baseline.series, values, periods)
    unheeded = _unheeded(study, baseline, values, latest)
    # Only what has a true zero can be so many times something else.
    in_waves = bool(unheeded) and baseline.series.measure.has_true_zero and not (values < 0).any()
    at = -1, int(np.argmax(periods[-1] == latest))
    if in_waves and not baseline.yearly:
        past = without_waves(baseline, values, periods, unit)
    calm = (np.isnan(past) == np.isnan(take(values, positions))).all(axis=(2, 3))
    current = calm & calm[at] & (not baseline.years_back)
    settled, after_zero = positions < periods[:, :1, None, None], take(values, positions - 1) == 0
    by_years = baseline.yearly or not baseline.series.calendar.cycles
    windowed, skipped, fastest = not baseline.yearly, baseline.skipped, baseline.fastest
    history = Past(past, settled, after_zero, skipped, fastest, by_years, windowed, current, whole)
    limits = _within_the_record(set_limits(history, judged, unit), values, periods)
    if not baseline.cycle and baseline.series.calendar.every == "day":
        limits = _allowing_a_return(limits)
    for cycle in unheeded:
        turns = Baseline(baseline.series, cycle, 2)
        limits = allow_for_season(limits, turns, values, periods, unit if in_waves else None)
        limits = replace(limits, alert=np.floor(limits.alert)) if whole else limits
    holidays = find_holidays(baseline.series, values, periods)
    limits = _on_holidays(limits, holidays, whole)
    far_low, low, middle, high, alert = (
        study.bounded(np.where(enough, end, np.nan)) for end in astuple(limits)[:5]
    )
    used, checked = positions[at][~np.isnan(past[at])], int((~np.isnan(judged)).sum())
    only_used = np.where(np.isin(baseline.series.positions, used), values, np.nan)
    usual = Usual(
        cycle=baseline.cycle.name if baseline.cycle else None,
        seasons=tuple(baseline.seasons_found(only_used, latest).tolist()),
        neighbours=baseline.neighbours,
        values=len(used),
        median=float(middle[at]),
        low=float(low[at]),
        high=float(high[at]),
        alert=float(alert[at]),
        far_low=float(far_low[at]),
        score=float(limits.score[at]),
        percent_difference=percent_above(baseline.series, values[latest], middle[at], unit[at], values[used]),
        checked=checked,
        within=checked - int((exceeds(judged, high) | exceeds(low, judged)).sum()),
        fired=int(exceeds(judged, alert).sum()),
        positions=used,
        growth=float(limits.growth[at]),
        expected=float(middle[at]) if limits.growth[at] else None,
        ignores=unheeded[-1].name if unheeded else None,
        years_back=baseline.years_back,
        without_wave=bool(len(used) < TELLING * np.isfinite(take(values, positions[at])).sum()),
        holiday=bool(holidays.usual[at] != 1),
    )
    # Week 53 and 29 February share the slot before.
    shown = np.arange(periods.min(), max(periods.max(), latest) + 1)
    index = baseline.keys(shown) - baseline.keys(shown[:1])
    usual = allowing_for_sample(usual, baseline.series, latest)
    return usual, Band(shown, *(end.ravel()[index] for end in (middle, low, high, alert, limits.growth)))


def _within_the_record(limits: Limits, values: Floats, periods: Ints) -> Limits:
    """Unless growth leads to expect it, what a long record has never seen is not usual."""
    long = (take(np.cumsum(~np.isnan(values)).astype(float), periods - 1) >= LONG_RECORD) & (limits.growth == 0)
    least, most = (np.where(long, take(end.accumulate(values), periods - 1), np.nan) for end in (np.fmin, np.fmax))
    return replace(limits, low=np.fmax(limits.low, least), high=np.fmin(limits.high, most))


def _allowing_a_return(limits: Limits) -> Limits:
    """A month's drift, as of a price, may well be undone: the level before it was carried along stays usual."""
    plain = limits.median - limits.growth
    low, high = np.minimum(limits.low, plain), np.maximum(limits.high, plain)
    return replace(
        limits, far_low=np.minimum(limits.far_low, low), low=low, high=high, alert=np.maximum(limits.alert, high)
    )


def _on_holidays(limits: Limits, holidays: Holidays, whole: bool) -> Limits:
    """The range reaches from the least to the most that the day did in earlier years. The alarms only widen."""
    least, usual, most = astuple(holidays)
    factors = np.array([np.minimum(least, 1), least, usual, most, np.maximum(most, 1)])
    ends = np.array(astuple(limits)[:5]) * factors
    far_low, low, middle, high, alert = np.where(whole & (factors != 1), ends.round(), ends)
    return replace(limits, far_low=far_low, low=low, median=middle, high=high, alert=alert)


def _unheeded(study: Study, baseline: Baseline, values: Floats, latest: int) -> list[Cycle]:
    """The cycles that may matter, but are longer than the baseline's."""
    if baseline.years_back or baseline.series.calendar.subdaily:
        return []
    series = baseline.series
    longer = [cycle for cycle in series.calendar.cycles if cycle.slots > baseline.slots]
    # A test on two turns rules little out.
    return [
        one
        for one in longer
        if not study.rules_out(one)
        or len(series) <= FEWEST_BASELINE_SEASONS * one.length
        or not Baseline(series, one).knows(values, latest)
    ]


def unit_of(series: Series, values: Floats, periods: Ints) -> Floats:
    """What one counted thing adds to each period's value: 1, or 1 over the exposure; 0 for a measurement.

    The latest value has no say in whether these are counts, as it must not move its own limit.
    """
    if series.pools:
        return unit_of_pools(series, periods)
    if not counted(series, np.flatnonzero(~np.isnan(values))[:-1]):
        return np.zeros(periods.shape)
    if series.exposure is None:
        return np.ones(periods.shape)
    units = np.where(np.isnan(values), np.nan, ratio(np.ones(1), series.exposure, np.nan))
    return np.nan_to_num(take(units, periods), nan=float(np.nan_to_num(median(units))))


def percent_above(series: Series, value: float, base: float, unit: float, past: Floats) -> float | None:
    """None on a tiny base, and where the quantity can be negative, so that its zero is no true base."""
    if value < 0 or (past < 0).any() or not series.measure.has_true_zero:
        return None
    if base <= 0 or base < (TINY_BASE * unit or past.max() / 100):
        return None
    return float(value / base - 1) * 100


def exceeds(values: Floats | float, limit: Floats | float) -> Bools:
    return np.asarray(values - limit > TIE * np.abs(values))


def status_of(value: float, usual: Usual) -> LatestStatus:
    if exceeds(value, usual.high):
        return "far above usual" if exceeds(value, usual.alert) else "above usual"
    if exceeds(usual.low, value):
        return "far below usual" if exceeds(usual.far_low, value) else "below usual"
    return "usual"
