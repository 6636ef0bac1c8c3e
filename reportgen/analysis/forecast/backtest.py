"""The forecast's record on this series, from rolling origins (Tashman, 2000), beside two naive forecasts."""

from math import gcd

import numpy as np

from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.findings.forecast import Backtest, Errors
from reportgen.analysis.forecast.histories import longest_history
from reportgen.analysis.thresholds import FEWEST_TO_MODEL
from reportgen.arrays import Bools, Floats, Ints, take
from reportgen.calendars import Cycle
from reportgen.series.series import Series

MOST_ORIGINS = 36
MOST_VALUES = 60_000
"""Origins times the length of the history: a long history gets fewer origins."""

FEWEST_ORIGINS = 4


def choose_origins(series: Series, values: Floats, most: int = MOST_ORIGINS) -> Ints:
    """Observed periods spread over the later half of the record, before the last one."""
    known = np.flatnonzero(~np.isnan(values))
    history = longest_history(series)
    behind = np.arange(1, len(known) + 1) - np.searchsorted(known, known - history, side="right")
    late = (np.arange(1, len(known) + 1) >= len(known) / 2) & (known > known[-1] - history)
    candidates = known[late & (behind >= FEWEST_TO_MODEL)][:-1]
    most = min(max(MOST_VALUES // min(history, int(known[-1]) + 1), 2 * FEWEST_ORIGINS), most)
    stride = max(1, -(-len(candidates) // most))
    # A stride that shares a factor with the cycle would start from the same few months or weekdays each time.
    while any(gcd(stride, cycle.slots) > 1 for cycle in series.calendar.cycles[:1]):
        stride += 1
    return candidates[::-stride][::-1]


def score(series: Series, values: Floats, origins: Ints, quantiles: Floats) -> Backtest | Skipped:
    """`quantiles` are by level, origin and step."""
    lo95, lo80, ours, hi80, hi95 = quantiles
    targets = origins[:, None] + np.arange(1, ours.shape[1] + 1)
    actual = take(values, targets)
    scored = ~np.isnan(actual) & ~np.isnan(ours)
    guesses = [ours, np.broadcast_to(values[origins, None], ours.shape)]
    cycle = None
    for shortest in series.calendar.cycles[:1]:
        seasonal = _seasonal_naive(values, origins, targets, shortest)
        shared = scored & ~np.isnan(seasonal)
        if 2 * shared.sum() >= scored.sum() and shared.any(axis=1).sum() >= FEWEST_ORIGINS:
            cycle, scored, guesses = shortest.name, shared, [*guesses, seasonal]
    used = int(scored.any(axis=1).sum())
    if used < FEWEST_ORIGINS:
        needed, found = FEWEST_TO_MODEL + FEWEST_ORIGINS, int((~np.isnan(values)).sum())
        return Skipped("too_short", needed, found) if found < needed else Skipped("too_short")
    misses = np.abs(np.array(guesses) - actual)
    overall = _errors(misses, scored)
    steps = np.flatnonzero(scored.any(axis=0)).tolist()
    return Backtest(
        origins=used,
        overall=overall,
        by_step={step + 1: _errors(misses[..., step], scored[:, step]) for step in steps},
        coverage80=float(((lo80 <= actual) & (actual <= hi80))[scored].mean()),
        coverage95=float(((lo95 <= actual) & (actual <= hi95))[scored].mean()),
        beats_naive=overall.ours < overall.naive,
        beats_seasonal_naive=None if overall.seasonal_naive is None else overall.ours < overall.seasonal_naive,
        cycle=cycle,
    )


def _seasonal_naive(values: Floats, origins: Ints, targets: Ints, cycle: Cycle) -> Floats:
    """The last value known at the origin for the same time in the cycle."""
    found = np.full(targets.shape, np.nan)
    for turn in range(1, int(targets.shape[1] / cycle.length) + 12):
        earlier = targets - round(turn * cycle.length)
        found = np.where(np.isnan(found) & (earlier <= origins[:, None]), take(values, earlier), found)
    return found


def _errors(misses: Floats, scored: Bools) -> Errors:
    ours, naive, *seasonal = misses[:, scored].mean(axis=1).tolist()
    return Errors(int(scored.sum()), ours, naive, seasonal[0] if seasonal else None)
