"""Which past periods a period is compared with."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.analysis.nan_statistics import median, quantiles, ratio
from reportgen.analysis.study import Study
from reportgen.analysis.thresholds import BASELINE_SEASONS, FEWEST_BASELINE_SEASONS, TINY_BASE
from reportgen.arrays import Bools, Floats, Ints, take
from reportgen.calendars import DAY, Cycle
from reportgen.series.series import Series

MOST_CHECKED, MOST_CHECKED_ALONE = 4000, 300
"""About this many of the latest periods are judged: a season at a time, or each with a baseline of its own."""

FEWEST_FOR_A_RANGE = 8
"""Earlier values, where there is no cycle and periods are shorter than a year."""

LONGEST_WINDOW = 150
SKIPPED = 2
"""The periods just before are left out of a long window, as an outbreak may have begun in them."""

BETTER = 0.75
"""Another baseline replaces the long window if it typically misses by less than this share of what that does."""

FASTEST_A_YEAR, FASTEST_A_BASELINE = 2.0, 1.5
"""Believable growth or decline, as a factor. Whichever allows more holds."""

SLUMP = 2 / 3
"""Of the same time a year earlier."""
WAVE = 3
"""A level so many times another was an outbreak or a busy season."""
SUNK = 0.4
"""Of the highest level so far."""
SLUMP_YEARS = 10
"""A level that was as low within so many years is no slump, but a swing."""


@dataclass(frozen=True)
class Baseline:
    series: Series
    cycle: Cycle | None
    """None: the periods just before, each of which counts as a season."""
    length: int = BASELINE_SEASONS
    """In seasons."""
    skipped: int = 0
    """Seasons between the baseline and the period judged."""
    years_back: int = 0
    """After a slump, a short baseline is taken from so many years earlier."""

    @property
    def slots(self) -> int:
        return self.cycle.slots if self.cycle else 1

    @property
    def yearly(self) -> bool:
        return bool(self.cycle and self.cycle.name == "year")

    @property
    def fastest(self) -> float:
        """The log of the most change in a season that is believed to go on. More is an epidemic or a crash."""
        if self.years_back:
            return 0
        years = (self.cycle.length if self.cycle else 1) / self.series.calendar.per_year
        return float(max(np.log(FASTEST_A_YEAR) * years, np.log(FASTEST_A_BASELINE) / self.length))

    @property
    def stride(self) -> int:
        """A day's neighbours in past years are the same weekday of the weeks around it."""
        return 7 if self.series.calendar.seconds == DAY and self.slots > 7 else 1

    @property
    def neighbours(self) -> int:
        calendar = self.series.calendar
        slots = calendar.cycles[0].slots if calendar.subdaily else self.slots
        return 2 if slots >= 52 else 1 if slots >= 26 else 0

    def keys(self, positions: Ints) -> Ints:
        """Season times slots plus slot. Week 53 and 29 February repeat the key before."""
        if not self.cycle:
            return positions
        season, slot = self.series.place(self.cycle, positions)
        return season * self.slots + slot

    def _positions(self, keys: Ints) -> Ints:
        """The first period that has each key, which may lie outside the record."""
        length = self.cycle.length if self.cycle else 1
        ends = (np.array([keys.min(), keys.max()]) - self.keys(np.array([0]))) * length / self.slots
        near = np.arange(int(ends[0]) - 4, int(ends[1]) + 5)
        return near[np.searchsorted(self.keys(near), keys)]

    def seasons(self, latest: int) -> Ints:
        """The periods of the last seasons, by season and slot. The last season holds `latest`."""
        first, key = self.keys(np.array([0, latest])) // self.slots, self.keys(np.array([latest]))[0]
        most = max(2, MOST_CHECKED // self.slots) if self.cycle else MOST_CHECKED_ALONE
        count = np.clip(first[1] - first[0] + 1 - FEWEST_BASELINE_SEASONS, 1, most)
        keys = np.arange(first[1] + 1 - count, first[1] + 1)[:, None] * self.slots + np.arange(self.slots)
        return np.where(keys == key, latest, self._positions(keys))

    def past(self, positions: Ints) -> Ints:
        """Adds two axes: the past seasons, oldest first, and the same slot with its neighbours."""
        back = np.arange(self.length, 0, -1) + self.skipped
        same = self._positions(self.keys(positions)[..., None] - back * self.slots)
        if self.cycle and self.cycle.length % 1 and not self.neighbours:
            # Four weeks slip against the year, so the same slot can lie almost a period from the same dates.
            same = positions[..., None] - np.round(back * self.cycle.length).astype(int)
        if self.stride == 7:
            same += (positions[..., None] - same + 3) % 7 - 3
        return same[..., None] + self.stride * np.arange(-self.neighbours, self.neighbours + 1)

    def seasons_found(self, values: Floats, position: int) -> Ints:
        """The past seasons that have a value for this period, oldest first. Without a cycle, their years."""
        at = np.array([position])
        positions = self.past(at)[0]
        found = ~np.isnan(take(values, positions)).all(axis=1)
        if not self.cycle:
            return (
                self.series.calendar.start(self.series.first + positions[found, 0]).astype("M8[Y]").view(int)
                + 1970
            )
        return (self.keys(at)[0] // self.slots - self.skipped - np.arange(self.length, 0, -1))[found]

    def knows(self, values: Floats, position: int) -> bool:
        return len(self.seasons_found(values, position)) >= FEWEST_BASELINE_SEASONS


def by_year(series: Series) -> Baseline | None:
    cycles = [cycle for cycle in series.calendar.cycles if cycle.name == "year"]
    return Baseline(series, cycles[0]) if cycles else None


def choose_baseline(study: Study, values: Floats, latest: int) -> Baseline:
    """The longest cycle that matters and of which enough turns are known, or else the periods just before.

    Readings are compared with the days just before, unless the weekday evidently matters.
    """
    series = study.series
    if series.calendar.subdaily:
        day, week = (Baseline(series, cycle) for cycle in series.calendar.cycles)
        by_week = week.knows(values, latest) and (week.cycle in study.evident or not day.knows(values, latest))
        return week if by_week else day
    baselines = [Baseline(series, cycle) for cycle in series.calendar.cycles if not study.rules_out(cycle)]
    if study.series.cycles and baselines and baselines[-1].yearly:  # A survey may skip every other year.
        baselines.insert(-1, replace(baselines[-1], length=2 * BASELINE_SEASONS))
    known = [one for one in baselines if one.knows(values, latest)]
    baseline = known[-1] if known else _without_cycle(series, values, latest)
    return baseline if baseline.yearly else _before_any_slump(study, baseline, values, latest)


def _without_cycle(series: Series, values: Floats, latest: int) -> Baseline:
    """Up to five years of a steady level; of one that wanders or moves on, the last 10 to 30 periods."""
    per_year = series.calendar.per_year
    short = Baseline(series, None, 10 if per_year < 12 else 15 if per_year < 52 else 25 if per_year < 365 else 30)
    long = Baseline(series, None, min(BASELINE_SEASONS * int(per_year), LONGEST_WINDOW), SKIPPED)
    if long.length <= short.length or len(long.seasons_found(values, latest)) < FEWEST_FOR_A_RANGE:
        return short
    before = pd.Series(values[:latest])
    guesses = [before.rolling(length, 1).median().shift(1) for length in (1, short.length, long.length)]
    guesses.append(before.shift(round(per_year)))
    misses = np.abs(before.to_numpy() - np.array(guesses))
    # A lockdown can hide a season from its test, but not from the third of the periods that are missed least.
    *others, yearly = quantiles(ratio(misses, np.abs(before.to_numpy()) + misses, np.nan), 1 / 3)[0]
    _, near, far, _ = median(misses)
    if (year := by_year(series)) and year.knows(values, latest) and yearly < BETTER * min(others):
        return year
    return short if near < BETTER * far or _lows_of_first_year(series, values, latest).any() else long


def _before_any_slump(study: Study, baseline: Baseline, values: Floats, latest: int) -> Baseline:
    """A short baseline soon takes a lockdown for usual, or is all ignored. So it moves back by a year or two."""
    per_year, seen = baseline.series.calendar.per_year, study.reported.usable
    year = 364 if per_year > 365 else max(round(per_year), 1)
    can_slump = year > 1 and not (seen < 0).any() and baseline.series.measure.has_true_zero
    emptied = study.ignored[max(latest - year, 0) : latest].any() and not baseline.knows(values, latest)
    for years in (1, 2) if emptied else (2, 1):
        moved = replace(baseline, skipped=years * year // baseline.slots, years_back=years)
        lasted = range(latest - (years - 1) * year, latest + 1, year)
        slump = can_slump and all(_slumped(seen, at, latest - years * year, year) for at in lasted)
        slump = slump and latest >= (2 * years - 1) * year and _stood(seen, latest - years * year, year)
        if (slump or emptied) and moved.knows(values, latest):
            return moved
    return baseline


def sank_in_first_year(series: Series, values: Floats, latest: int) -> bool:
    """Whether the days are far below an earlier month's, with no year before to tell a slump from the season."""
    return bool(_lows_of_first_year(series, values, latest)[-1])


def _lows_of_first_year(series: Series, values: Floats, latest: int) -> Bools:
    """For each day so far, whether the last month, or week of a short record, lay far below the highest."""
    if series.calendar.every != "day" or latest >= 364 or (values < 0).any() or not series.measure.has_true_zero:
        return np.zeros(1, bool)
    width = int(np.clip(latest // 4, 7, 28))
    levels = pd.Series(values[: latest + 1]).rolling(width, width // 2).median()
    return np.asarray(levels < SUNK * levels.max()) & (not _handful(levels.max(), values))


def _handful(level: float, values: Floats) -> bool:
    return level < 4 * TINY_BASE and not np.nansum(values % 1)


def _stood(values: Floats, then: int, year: int) -> bool:
    """Whether the years up to then had a level to fall from. An epidemic has not, nor has an interest rate that
    fell as far before. Of days, one weekday's."""
    around = np.arange(then - 2 * year, then + year // 2, 7 if year > 53 else 1)
    low, high = quantiles(take(values, around), 0.25, 0.75)
    years = take(values, np.arange(then - SLUMP_YEARS * year, then).reshape(SLUMP_YEARS, year))
    known = (~np.isnan(years)).sum(axis=1)
    levels = median(years[known >= 0.9 * known.max()])
    return bool(high <= WAVE * low and not (levels < SLUMP * np.fmax.accumulate(levels)).any())


def _slumped(values: Floats, now: int, then: int, year: int) -> bool:
    """Whether the last values are far below those then, and below nearly all in that half of earlier years."""
    last = np.arange(-6 if year > 52 else -2, 1)
    level, earlier = median(take(values, np.array([now + last, then + last])))
    half_year = np.arange(-max(year // 4, 2), max(year // 4, 2) + 1)
    around = take(values, then - year * np.arange(SLUMP_YEARS)[:, None] + half_year).ravel()
    lowest = quantiles(around, 0.1)[0]
    return bool(level < SLUMP * earlier and level < 0.8 * lowest and not _handful(earlier, around))
