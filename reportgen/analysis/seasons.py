"""The shape of a cycle, whether it is more than chance, and the series split into trend, season and remainder.

STL: Cleveland, Cleveland, McRae and Terpenning (1990), J. Official Statistics 6, 3-73.
"""

from collections.abc import Sequence
from math import ceil

import numpy as np
from scipy.special import fdtrc
from statsmodels.tsa.seasonal import STL

from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.findings.description import Decomposition, Profile
from reportgen.analysis.observed import quantiles
from reportgen.analysis.regression import (
    magnitude,
    rounding_error,
    side_by_side,
    solve,
    standardised,
    varies,
    whiten_ar1,
)
from reportgen.analysis.scale import Scale
from reportgen.analysis.terms import harmonics
from reportgen.analysis.thresholds import CLEAR_EVIDENCE
from reportgen.arrays import Bools, Floats, Ints
from reportgen.calendars import Cycle
from reportgen.series.series import Series

STRONG_DRIFT = 0.5
"""A profile is detrended where the drift of the level makes up more than this share of the spread in a slot."""
PERSISTENCES = (-0.8, -0.5, -0.25, 0, 0.2, 0.4, 0.55, 0.7, 0.8, 0.9, 0.96, 0.995)
MOST_TURNS_TESTED = 200
SEASONAL_WINDOW = 11


def _means(values: Floats, groups: Ints, size: int = 0) -> Floats:
    """NaN for a group without members."""
    counts = np.bincount(groups, minlength=size)
    return np.bincount(groups, values, size) / np.where(counts > 0, counts, np.nan)


def _within(values: Floats, groups: Ints) -> Floats:
    return values - _means(values, groups)[groups]


def profile(series: Series, cycle: Cycle, scale: Scale) -> Profile:
    at = np.flatnonzero(~np.isnan(series.usable))
    values, (turns, slots) = series.usable[at], series.place(cycle, at)
    on_scale = scale.apply(values)
    drift = _strong_drift(on_scale, at, slots, cycle) if varies(on_scale) else None
    if drift is not None:
        values = _levelled(values, scale.invert(on_scale - drift))
    # A day of the year is pooled with the rest of its week, or the profile would show which weekday it fell on.
    reach = np.arange(-3, 4) if cycle.name == "year" and series.calendar.every == "day" else np.zeros(1, int)
    pooled = (slots[:, None] + reach).ravel() % cycle.slots
    low, median, high = _quartiles(values.repeat(len(reach)), pooled, cycle.slots)
    # A slot that was hardly ever sampled is not named as the peak or the trough.
    counts = np.bincount(pooled, minlength=cycle.slots)
    eligible = np.where(counts >= np.median(counts[counts > 0]) / 2, median, np.nan)
    peak, trough = int(np.nanargmax(eligible)), int(np.nanargmin(eligible))
    margin = np.minimum(_margins(low, high, counts), median[peak] / 4 - median[trough] / 4)
    p_value = _cycle_p_value(series, cycle, on_scale, at, turns * cycle.slots + slots)
    return Profile(
        cycle=cycle.name,
        evident=p_value is not None and p_value < CLEAR_EVIDENCE and peak != trough,
        peak_slot=peak,
        peak=float(median[peak]),
        trough_slot=trough,
        trough=float(median[trough]),
        median=median,
        low=low,
        high=high,
        detrended=drift is not None,
        p_value=p_value,
        peak_span=_span(eligible >= median[peak] - margin[peak]),
        trough_span=_span(eligible <= median[trough] + margin[trough]),
    )


def _margins(low: Floats, high: Floats, counts: Ints) -> Floats:
    """A box plot's notch, about doubled as it is set beside an extreme, with a floor for lucky few values."""
    with np.errstate(over="ignore"):
        spread = high - low
        return 3 * np.fmax(spread, np.nanmedian(spread) / 2) / np.sqrt(np.maximum(counts, 1))


def _span(near: Bools) -> tuple[int, int] | None:
    """The shortest stretch of the cycle that holds these slots, unless it has a long hole."""
    slots = np.flatnonzero(near)
    holes = np.diff(slots, append=slots[0] + len(near)) - 1
    if (holes > max(len(near) / 12, 1)).sum() > 1:
        return None
    last = int(holes.argmax())
    return int(slots[(last + 1) % len(slots)]), int(slots[last])


def _levelled(values: Floats, adjusted: Floats) -> Floats:
    """The adjusted values, kept within the record's range. In data that is never negative, a zero stays."""
    kept = np.clip(adjusted, values.min(), values.max())
    return np.where(values == 0, 0, kept) if values.min() == 0 else kept


def _strong_drift(values: Floats, at: Ints, slots: Ints, cycle: Cycle) -> Floats | None:
    """The level's departure from its mean, where that would blur or tilt the profile."""
    unit = magnitude(values)
    spread = _within(values / unit, slots)
    if np.abs(spread).max() < 1e-12:
        return None
    turns = (at[-1] - at[0] + 1) / cycle.length
    if cycle.name == "year" or turns < 8:
        # Good and bad years belong in the profile's spread, so only a slow curve is taken out.
        time = standardised(at.astype(float))
        powers = [time, time * time, time * time * time][: 3 if turns >= 8 else 1]
        fit = solve(side_by_side(*[_within(power, slots) for power in powers]), spread)
        drift, left = side_by_side(*powers) @ fit.coefficients, fit.residuals
    else:
        running = np.concatenate([[0], np.cumsum(spread)])
        half = max(cycle.slots // 2, 3)
        first, last = np.searchsorted(at, at - half), np.searchsorted(at, at + half, "right")
        drift = (running[last] - running[first]) / (last - first)
        left = spread - drift
    return (drift - drift.mean()) * unit if left @ left < (1 - STRONG_DRIFT) * (spread @ spread) else None


def _quartiles(values: Floats, slots: Ints, size: int) -> list[Floats]:
    """The three quartiles of each slot, by R's default rule."""
    counts, order = np.bincount(slots, minlength=size), np.argsort(slots, kind="stable")
    table = np.full((size, counts.max()), np.nan)
    table[np.arange(counts.max()) < counts[:, None]] = values[order]
    return quantiles(table, 0.25, 0.5, 0.75)


def _cycle_p_value(series: Series, cycle: Cycle, values: Floats, at: Ints, places: Ints) -> float | None:
    """Test the cycle on the means of at most twelve parts of each turn, beside a line and AR(1) errors.

    Averaging first keeps the short memory of finely spaced data from passing for a cycle.
    """
    if not varies(values):
        return None
    shorter = [other for other in series.calendar.cycles if other.length < cycle.length]
    groups = series.place(shorter[0], at)[1] if shorter else np.zeros_like(at)
    time = _within(standardised(at.astype(float)), groups)
    left = solve(time[:, None], _within(standardised(values), groups)).residuals
    if np.abs(left).max() <= rounding_error(values):
        return None
    parts = 7 if cycle.name == "week" else min(cycle.slots, 12)
    part = places * parts // cycle.slots
    means = _means(left, part - part[0])
    sampled = np.flatnonzero(~np.isnan(means))[-MOST_TURNS_TESTED * parts :]
    return _periodic_p_value(means[sampled], sampled, parts) if varies(means[sampled]) else None


def _periodic_p_value(values: Floats, at: Ints, parts: int) -> float | None:
    """Likelihood ratios, read as F tests, of one wave and of a level for each part; Bonferroni for the two."""
    line = side_by_side(np.ones(len(at)), standardised(at.astype(float)))
    waves = side_by_side(*harmonics(at, parts, parts // 2).values())
    table = side_by_side(standardised(values), line, waves)
    whitened = [whiten_ar1(table, at, phi) for phi in PERSISTENCES]
    penalties = np.array([np.exp(np.log(variances).mean()) for _, variances in whitened])
    grams = np.array([white.T @ white for white, _ in whitened])

    def misfit(columns: int) -> tuple[float, int]:
        block, cross = grams[:, 1 : columns + 1, 1 : columns + 1], grams[:, 1 : columns + 1, :1]
        rss = grams[:, 0, 0] - (cross.mT @ np.linalg.pinv(block, 1e-11, hermitian=True) @ cross)[:, 0, 0]
        return max(float((rss * penalties).min()), 1e-12), solve(table[:, 1 : columns + 1], table[:, 0]).rank

    (plain, base), p_values = misfit(2), []
    for rss, rank in (misfit(min(4, table.shape[1] - 1)), misfit(table.shape[1] - 1)):
        free = len(at) - rank - 1
        if rank > base and free >= 2:
            p_values.append(float(fdtrc(rank - base, free, max(plain / rss - 1, 0) * free / (rank - base))))
    return min(1.0, len(p_values) * min(p_values)) if p_values else None


def decompose(series: Series, scale: Scale, evident: Sequence[Cycle]) -> Decomposition | Skipped:
    """By the first evident cycle that has three turns, as with fewer STL takes much of the noise for a season."""
    cycle = next((cycle for cycle in evident if len(series) >= 3 * cycle.slots), series.cycle)
    at = np.flatnonzero(~np.isnan(series.usable))
    if cycle is None or cycle.slots < 2:
        return Skipped("no_cycle")
    values, (turns, slots) = scale.apply(series.usable[at]), series.place(cycle, at)
    if not varies(values):
        return Skipped("constant")
    # STL needs turns of one length, so week 53 and 29 February share the place of the period before.
    places = (turns - turns[0]) * cycle.slots + slots - slots[0]
    unit, size = magnitude(values), int(places[-1]) + 1
    if size < 2 * cycle.slots:
        return Skipped("too_short", 2 * cycle.slots, len(at))
    sampled_slots = np.count_nonzero(np.bincount(slots))
    if len(at) < max(0.4 * size / cycle.slots, 1.5) * sampled_slots or sampled_slots < max(2, cycle.slots / 8):
        return Skipped("too_many_gaps")
    grid = _means(values / unit, places)
    trend, seasonal = (part[places] for part in _stl(_bridged(grid, cycle.slots), cycle.slots))
    remainder = values / unit - trend - seasonal
    parts = np.full((3, len(series)), np.nan)
    parts[:, at] = np.array([trend, seasonal, remainder]) * unit
    strengths = _strength(seasonal, remainder), _strength(trend, remainder)
    return Decomposition(cycle.name, *strengths, int(np.isnan(grid).sum()), *parts)


def _bridged(grid: Floats, period: int) -> Floats:
    """Fill each gap with its slot's mean, plus a line between the departures on either side."""
    every, known = np.arange(len(grid)), np.flatnonzero(~np.isnan(grid))
    if len(known) == len(grid):
        return grid
    slots = known % period
    slope = solve(_within(known / len(grid), slots)[:, None], _within(grid[known], slots)).coefficients[0]
    means = _means(grid[known] - slope * known / len(grid), slots, period)
    seen = np.flatnonzero(~np.isnan(means))
    usual = np.interp(every % period, seen, means[seen], period=period)
    return usual + np.interp(every, known, (grid - usual)[known])


def _stl(values: Floats, period: int) -> tuple[Floats, Floats]:
    """The trend and the season, with the settings of R's `stl(s.window = 11)`."""
    trend, low_pass = ceil(1.5 * period / (1 - 1.5 / SEASONAL_WINDOW)) | 1, (period + 1) | 1
    fit = STL(
        values,
        period=period,
        seasonal=SEASONAL_WINDOW,
        trend=trend,
        low_pass=low_pass,
        seasonal_deg=0,
        seasonal_jump=ceil(SEASONAL_WINDOW / 10),
        trend_jump=ceil(trend / 10),
        low_pass_jump=ceil(low_pass / 10),
    ).fit(inner_iter=2, outer_iter=0)
    return fit.trend, fit.seasonal


def _strength(part: Floats, remainder: Floats) -> float:
    both = float(np.var(part + remainder))
    return max(0.0, 1 - float(np.var(remainder)) / both) if both > 1e-26 else 0.0
