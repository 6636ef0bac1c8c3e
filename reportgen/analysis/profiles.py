"""The one finding of the season: the shape of a cycle, and whether it is more than chance.

The test is this project's own, and is calibrated by simulation: see docs/models.md.
"""

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from reportgen.analysis.findings.description import Profile
from reportgen.analysis.nan_statistics import rounding_error, standardised, varies
from reportgen.analysis.regression import partial_out, side_by_side, unexplained, whiten_ar1
from reportgen.analysis.scale import Scale
from reportgen.analysis.terms import harmonics
from reportgen.analysis.thresholds import CLEAR_EVIDENCE
from reportgen.arrays import Bools, Floats, Ints
from reportgen.calendars import DAY, Cycle
from reportgen.series.series import Series

STRONG_DRIFT = 0.5
"""A profile is detrended where the drift of the level makes up more than this share of the spread in a slot."""
PERSISTENCES = (-0.8, -0.5, -0.25, 0, 0.2, 0.4, 0.55, 0.7, 0.8, 0.9, 0.96, 0.995)
MOST_TURNS_TESTED = 200
FEWEST_EVENTS = 12
"""Where every slot's median is the same, the means are compared, given so many other values."""


def profile(series: Series, cycle: Cycle, scale: Scale) -> Profile:
    at = np.flatnonzero(~np.isnan(series.usable))
    values, (turns, slots) = series.usable[at], series.place(cycle, at)
    on_scale = scale.apply(values)
    drift = _strong_drift(on_scale, at, slots, cycle)
    if drift is not None:
        values = _levelled(values, scale.invert(on_scale - drift))
    # A day of the year is pooled with the rest of its week, or the profile would show which weekday it fell on.
    reach = np.arange(-3, 4) if cycle.name == "year" and series.calendar.seconds == DAY else np.zeros(1, int)
    low, median, high, typical, notch = _by_slot(values, (slots[:, None] + reach) % cycle.slots, cycle.slots)
    peak, trough = int(np.nanargmax(typical)), int(np.nanargmin(typical))
    margin = np.minimum(notch, (typical[peak] - typical[trough]) / 4)
    p_value = _cycle_p_value(series, cycle, on_scale, at, turns * cycle.slots + slots)
    return Profile(
        cycle=cycle.name,
        evident=p_value is not None and p_value < CLEAR_EVIDENCE and peak != trough,
        peak_slot=peak,
        peak=float(typical[peak]),
        trough_slot=trough,
        trough=float(typical[trough]),
        median=median,
        low=low,
        high=high,
        detrended=drift is not None,
        p_value=p_value,
        peak_span=_span(typical >= typical[peak] - margin[peak]),
        trough_span=_span(typical <= typical[trough] + margin[trough]),
    )


def on_grid(by_position: pd.Series, size: int) -> Floats:
    """An entry for each position from 0, and NaN where there is none."""
    return np.asarray(by_position.reindex(range(size)), float)


def drift_within(values: Floats, at: Ints, slots: Ints, degree: int) -> Floats:
    """The polynomial in time that fits best beside a level for each slot."""
    powers = np.vander(standardised(at.astype(float)), degree + 1)[:, :-1]
    within = _within(side_by_side(values, powers), slots)
    return powers @ np.linalg.lstsq(within[:, 1:], within[:, 0], rcond=1e-6)[0]


def _within(columns: Floats, groups: Ints) -> Floats:
    """Departures from the means of the groups."""
    return columns - pd.DataFrame(columns).groupby(groups).transform("mean").to_numpy().reshape(columns.shape)


def _by_slot(values: Floats, slots: Ints, size: int) -> tuple[Floats, ...]:
    """The quartiles, the typical value by which a peak is named, and its margin. Each value has a row of slots."""
    groups = pd.Series(values.repeat(slots.shape[1])).groupby(slots.ravel())
    low, median, high = (on_grid(groups.quantile(level), size) for level in (0.25, 0.5, 0.75))
    typical, spread, counts = median, high - low, on_grid(groups.size(), size)
    # A slot that was hardly ever sampled is not named as the peak or the trough.
    eligible = counts >= np.nanmedian(counts) / 2
    if not varies(median[eligible]) and np.sum(values != median[eligible][0]) >= FEWEST_EVENTS:
        typical, spread = on_grid(groups.mean(), size), on_grid(groups.std(ddof=0), size)
    # A box plot's notch, about doubled as it is set beside an extreme, with a floor for lucky few values.
    notch = 3 * np.fmax(spread, np.nanmedian(spread) / 2) / np.sqrt(counts)
    return low, median, high, np.where(eligible, typical, np.nan), notch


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
    spread = _within(values, slots)
    if np.abs(spread).max() <= rounding_error(values):
        return None
    turns = (at[-1] - at[0] + 1) / cycle.length
    if cycle.name == "year" or turns < 8:
        # Good and bad years belong in the profile's spread, so only a slow curve is taken out.
        drift = drift_within(values, at, slots, 3 if turns >= 8 else 1)
        left = _within(values - drift, slots)
    else:
        on_calendar = pd.Series(spread, at).reindex(range(at[-1] + 1))
        drift = on_calendar.rolling(2 * max(cycle.slots // 2, 3) + 1, 1, center=True).mean().to_numpy()[at]
        left = spread - drift
    return drift - drift.mean() if left @ left < (1 - STRONG_DRIFT) * (spread @ spread) else None


def _cycle_p_value(series: Series, cycle: Cycle, values: Floats, at: Ints, places: Ints) -> float | None:
    """Test the cycle on the means of at most twelve parts of each turn, beside a line and AR(1) errors.

    Averaging first keeps the short memory of finely spaced data from passing for a cycle.
    """
    shorter = [other for other in series.calendar.cycles if other.length < cycle.length]
    groups = series.place(shorter[0], at)[1] if shorter else np.zeros_like(at)
    within = _within(side_by_side(values, at.astype(float)), groups)
    left = partial_out(within[:, 0], within[:, 1:])[0]
    if np.abs(left).max() <= rounding_error(values):
        return None
    parts = 7 if cycle.name == "week" else min(cycle.slots, 12)
    part = places * parts // cycle.slots
    means = pd.Series(left).groupby(part - part[0]).mean().tail(MOST_TURNS_TESTED * parts)
    tested = np.asarray(means, float)
    return _periodic_p_value(tested, means.index.to_numpy(), parts) if varies(tested) else None


def _periodic_p_value(values: Floats, at: Ints, parts: int) -> float | None:
    """Likelihood ratios, read as F tests, of one wave and of a level for each part; Bonferroni for the two."""
    line = side_by_side(np.ones(len(at)), standardised(at.astype(float)))
    waves = side_by_side(*harmonics(at, parts, parts // 2).values())
    table = side_by_side(standardised(values), line, waves)
    whitened = [whiten_ar1(table, at, phi) for phi in PERSISTENCES]
    penalties = np.array([np.exp(np.log(variances).mean()) for _, variances in whitened])
    grams = np.array([white.T @ white for white, _ in whitened])

    def misfit(columns: int) -> tuple[float, int]:
        left, ranks = unexplained(grams, list(range(1, columns + 1)))
        return float((left * penalties).min()), int(ranks[PERSISTENCES.index(0)])

    (plain, base), p_values = misfit(2), []
    for rss, rank in (misfit(min(4, table.shape[1] - 1)), misfit(table.shape[1] - 1)):
        free = len(at) - rank - 1
        if rank > base and free >= 2:
            p_values.append(float(fdtrc(rank - base, free, max(plain / rss - 1, 0) * free / (rank - base))))
    return min(1.0, len(p_values) * min(p_values)) if p_values else None
