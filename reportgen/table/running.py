"""Running totals: the steps from each row to the next of its unit, and the amounts that they give."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Bools, Floats, Ints, Times
from reportgen.errors import InputError
from reportgen.table.keys import Keys

EARLY_STEPS = 10
MOST_FALLS = 0.3
"""Of the steps that are not zero. A column that falls more often is no running total, whatever the config says."""


@dataclass(frozen=True)
class Steps:
    """In the order of unit and time."""

    rows: Ints
    values: Floats
    first: Bools
    restart: Bools
    """Where the count begins again, as a year-to-date figure does in January."""
    change: Floats
    """Since the row before; for a first row or a restart, the value itself."""

    @property
    def ordinary(self) -> Floats:
        return self.change[~self.first & ~self.restart]

    @property
    def falls(self) -> float:
        return float((self.ordinary < 0).sum() / max(np.count_nonzero(self.ordinary), 1))

    @property
    def early(self) -> Bools:
        """The first steps of each unit."""
        place = np.arange(len(self.first))
        return ~self.first & (place - np.maximum.accumulate(place * self.first) <= EARLY_STEPS)

    def largest(self, among: Bools) -> Floats:
        """For each unit, the largest of these steps."""
        return np.maximum.reduceat(np.where(among, self.change, 0), np.flatnonzero(self.first))


def find_steps(keys: Keys, values: Floats, rows: Ints, most: int | None = None) -> Steps:
    """Meters that are read at different times are told apart by their site alone, so that is tried too."""
    unit = keys.unit if keys.shape.keyed else keys.numbered(*keys.groups)
    steps = _steps(unit, keys.times, values, rows, most)
    if keys.roles.site and steps.falls > 0.1:
        by_site = _steps(keys.numbered(unit, keys.site), keys.times, values, rows, most)
        return by_site if by_site.falls < steps.falls and 3 * by_site.first.sum() < len(by_site.rows) else steps
    return steps


def _steps(unit: Ints, times: Times, values: Floats, rows: Ints, most: int | None) -> Steps:
    if most and len(rows) > most:
        rank = np.cumsum(np.bincount(unit[rows]) > 0) - 1
        rows = rows[rank[unit[rows]] % (len(rows) // most) == 0]
        rows = rows[times[rows] <= times[rows[: 2 * most]].max()] if len(rows) > 2 * most else rows
    seconds = times[rows].view(np.int64)
    seconds = seconds - seconds.min(initial=2**62)
    order = np.argsort(unit[rows] * (seconds.max(initial=0) + 1) + seconds, kind="stable")
    rows, seconds = rows[order], seconds[order]
    first, level = np.diff(unit[rows], prepend=-1) != 0, values[rows]
    if ((np.diff(seconds) == 0) & ~first[1:]).any():
        rows = rows[np.lexsort((level, seconds, unit[rows]))]
        level = values[rows]
    before = np.where(first, 0, np.roll(level, 1))
    restart = _restarts(seconds, level, before, first)
    return Steps(rows, level, first, restart, level - np.where(restart, 0, before))


def _restarts(seconds: Ints, level: Floats, before: Floats, first: Bools) -> Bools:
    """Moments at which all units together fall by over half. One unit's fall is a correction."""
    moments = np.unique(seconds[level < before / 2])
    at = np.minimum(np.searchsorted(moments, seconds), max(len(moments) - 1, 0))
    if not len(moments):
        return np.zeros(len(level), bool)
    among = (moments[at] == seconds) & ~first
    now, then = (np.bincount(at[among], some[among], len(moments)) for some in (level, before))
    # A slip of the keyboard is made good on the next date, and a fresh start is not.
    after = np.bincount(at[among], np.where(np.roll(first, -1), 0, np.roll(level, -1))[among], len(moments))
    return among & ((now < then / 2) & (after < then))[at]


def difference(keys: Keys, values: Floats, rows: Ints) -> tuple[Floats, Times]:
    """Each row's amount, and the time of the row before it. A first value that holds a past is unknown."""
    steps = find_steps(keys, values, rows)
    if steps.falls > MOST_FALLS and len(steps.ordinary) >= 10:
        raise InputError(
            f"series.kind is running_total, but {keys.roles.value!r} falls in {steps.falls:.0%} of its steps. "
            "If it runs separately for each place, name that column with series.site. Or else change series.kind."
        )
    unknown = steps.first.copy()
    unknown[steps.first] = steps.values[steps.first] > np.maximum(
        2 * steps.largest(steps.early), steps.largest(~steps.first) / 20
    )
    opening = steps.first & (keys.times[steps.rows] == keys.times[steps.rows].min())
    # The units stand or fall together: one place with two cases in all says nothing about how the record starts.
    for some in (opening, steps.first & ~opening):
        unknown[some] = steps.values[some & unknown].sum() > steps.values[some].sum() / 2
    amounts, since = np.full(len(values), np.nan), keys.times.copy()
    amounts[steps.rows] = np.where(unknown, np.nan, steps.change).round(_decimals(steps.values))
    since[steps.rows[~steps.first]] = keys.times[np.roll(steps.rows, 1)[~steps.first]]
    return amounts, since


def _decimals(values: Floats) -> int:
    """Subtraction leaves noise in digits that the readings never had."""
    return 13 - int(np.log10(max(abs(values).max(initial=1), 1))) if (values % 1).any() else 0
