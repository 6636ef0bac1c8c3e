"""Seasonal patterns that tolerate gaps.

Like STL (Cleveland and others, 1990), this alternates a local straight line with a weighted mean of each slot
over nearby turns of the cycle. Unlike it, it needs no filled-in values, and it smooths and shrinks the pattern by
how well the other turns predict each turn.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from reportgen.analysis.forecast.histories import Histories
from reportgen.analysis.nan_statistics import mean, median, ratio
from reportgen.arrays import Bools, Floats, Ints
from reportgen.calendars import Cycle

MEMORIES = (0.9, 0.6)
"""A turn's weight relative to the next nearer one, for a steady pattern and for one that changes."""

TREND_TURNS = 0.75
"""The reach of the local line on each side."""

MONTH, FEWEST_MONTHS, STANDS_OUT = 31, 3, 4.5
"""A day of the month has an effect if, over so many months or more, it is so many standard errors from 0."""


@dataclass(frozen=True)
class Pattern:
    cycle: Cycle
    effect: Floats
    """For each period of the history and of the horizon; zero in a row that shows no such pattern."""
    parameters: Floats
    """The degrees of freedom that each row's pattern took."""


def longest_hole(slots: int) -> int:
    """So many unsampled slots in a row, two weeks of a year, are a miss and no off-season."""
    return slots // 26


def find_patterns(histories: Histories) -> list[Pattern]:
    """A pattern for each cycle that some row shows, shortest first, each found after removing the one before."""
    patterns, values = [], histories.values
    for cycle in histories.series.calendar.cycles:
        if histories.shows(cycle).any():
            patterns.append(_find_pattern(histories, values, cycle))
            values = values - patterns[-1].effect[:, : histories.width]
    return patterns


def days_of_the_month(histories: Histories) -> Floats:
    """The effect of the days of the month that stand out, such as a pay day, over the history and the horizon."""
    series, width, rows = histories.series, histories.width, np.arange(len(histories.values))[:, None]
    positions = histories.origins[:, None] + np.arange(1 - width, histories.horizon + 1)
    if series.calendar.every != "day":
        return np.zeros(positions.shape)
    tomorrow = series.calendar.start(series.first + positions + 1)
    # The 1st is 1, and the last day is 0, whatever its number.
    day = (tomorrow.astype("datetime64[D]") - tomorrow.astype("datetime64[M]")).astype(int)
    left = histories.values - _local_line(histories.values, histories.known, MONTH // 2)
    weekday = positions[:, :width] % 7
    left -= _means_by(weekday, left, 7)[0][rows, weekday]
    effect, count = _means_by(day[:, :width], left, MONTH)
    squares = (left - effect[rows, day[:, :width]]) ** 2
    variance = np.maximum(_means_by(day[:, :width], squares, MONTH)[0], mean(squares)[:, None])
    clear = (count >= FEWEST_MONTHS) & (effect**2 * (count - 1) > STANDS_OUT**2 * variance)
    # The local line took up a part of the effects, which leaves the ordinary days off zero.
    return np.where(clear, effect - median(effect)[:, None], 0)[rows, day]


def _means_by(group: Ints, values: Floats, groups: int) -> tuple[Floats, Floats]:
    """By row and group: the mean of the known values, and their number."""
    known = ~np.isnan(values)
    cells = (np.arange(len(values))[:, None] * groups + group)[known]
    total, count = (np.bincount(cells, weights, len(values) * groups) for weights in (values[known], None))
    return ratio(total, count).reshape(-1, groups), count.reshape(-1, groups).astype(float)


def _find_pattern(histories: Histories, values: Floats, cycle: Cycle) -> Pattern:
    width, known = histories.width, histories.known
    table = _Table(histories.slots(cycle), known, cycle)
    rough = table.slot_means(values - _local_line(values, known, width))
    detrended = values - _local_line(values - rough, known, round(TREND_TURNS * cycle.length))
    effect, parameters = table.best_pattern(detrended)
    shown = histories.shows(cycle)
    return Pattern(cycle, effect * shown[:, None], parameters * shown)


def _local_line(values: Floats, known: Bools, reach: int) -> Floats:
    """At each period, the least-squares line through the known values within reach."""
    width = values.shape[1]
    time, y = np.arange(1.0 - width, 1), np.where(known, values, 0)
    totals = np.zeros((5, len(values), width + 1))
    np.cumsum([known, known * time, known * time**2, y, y * time], axis=2, out=totals[:, :, 1:])
    if reach >= width:
        n, t, tt, sy, ty = totals[:, :, -1:]
    else:
        index = np.arange(width)
        after, before = np.minimum(index + reach + 1, width), np.maximum(index - reach, 0)
        n, t, tt, sy, ty = totals.take(after, axis=2) - totals.take(before, axis=2)
    return ratio(sy, n) + ratio(n * ty - t * sy, n * tt - t * t) * (time - ratio(t, n))


class _Table:
    """Each row's periods laid out by turn and slot. Turns are counted back from the origin."""

    def __init__(self, slots: Ints, known: Bools, cycle: Cycle) -> None:
        rows, self.width = known.shape
        turn = (np.maximum(self.width - 1 - np.arange(slots.shape[1]), 0) / cycle.length).astype(int)
        turns = np.arange(turn[0] + 1)
        self.known, self.shape = known, (rows, len(turns), cycle.slots)
        self.cells = (np.arange(rows)[:, None] * len(turns) + turn) * cycle.slots + slots
        self.counts = self._add(np.ones(known.shape))
        self.apart = np.abs(turns[:, None] - turns)

    def _add(self, values: Floats) -> Floats:
        cells = self.cells[:, : self.width][self.known]
        return np.bincount(cells, values[self.known], int(np.prod(self.shape))).astype(float).reshape(self.shape)

    def slot_means(self, values: Floats) -> Floats:
        means = ratio(self._add(values).sum(axis=1, keepdims=True), self.counts.sum(axis=1, keepdims=True))
        return np.broadcast_to(means, self.shape).ravel()[self.cells[:, : self.width]]

    def best_pattern(self, values: Floats) -> tuple[Floats, Floats]:
        """The memory, the smoothing across slots and the shrinkage that best predict each turn from the others."""
        sums = self._add(values)
        own = np.stack([sums, self.counts])
        best = np.full(self.shape[0], -1.0)
        effect, parameters = np.zeros(self.shape), np.zeros(self.shape[0])
        for reach, memory in product(_reaches(self.shape[2]), MEMORIES):
            # The floor lets a slot that was last sampled long ago keep its value.
            nearness = np.maximum(memory**self.apart, 1e-4) * (self.apart > 0)
            near = _around(own, reach)
            others = nearness @ near
            guess = ratio(others[0], others[1])
            agreement, size = (guess * sums).sum(axis=(1, 2)), (guess**2 * self.counts).sum(axis=(1, 2))
            share = np.clip(ratio(agreement, size), 0, 1)
            gain = 2 * share * agreement - share**2 * size
            better = gain > best + 1e-12
            total, weight = others[:, better] + near[:, better]
            inverse = ratio(share[better, None, None], weight)
            best[better], effect[better] = gain[better], total * inverse
            parameters[better] = (self.counts[better] * inverse).sum(axis=(1, 2))
        return self._across_holes(effect).ravel()[self.cells], parameters

    def _across_holes(self, effect: Floats) -> Floats:
        """A slot that was never sampled takes the mean of the sampled slots around it."""
        seen, reach = np.sign(self.counts.sum(axis=1, keepdims=True)), longest_hole(self.shape[2])
        if seen.all():
            return effect
        return np.where(seen, effect, ratio(_around(effect * seen, reach), _around(seen, reach)))


def _reaches(slots: int) -> list[int]:
    """Months are left alone; weeks may be smoothed over a few, days over a few weeks."""
    return [0] if slots <= 24 else sorted({0, max(1, slots // 50), slots // 16})


def _around(values: Floats, reach: int) -> Floats:
    """Sums over the slots within reach, round the cycle."""
    if not reach:
        return values
    totals = np.concatenate([values[..., -reach - 1 :], values, values[..., :reach]], axis=-1).cumsum(axis=-1)
    return totals[..., 2 * reach + 1 :] - totals[..., : -2 * reach - 1]
