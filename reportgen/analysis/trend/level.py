"""The level of a series: its values without their season, averaged in blocks and smoothed (Cleveland, 1979)."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from statsmodels.nonparametric.smoothers_lowess import lowess

from reportgen.analysis.nan_statistics import ratio, rms
from reportgen.analysis.regression import partial_out, side_by_side
from reportgen.analysis.study import Study
from reportgen.analysis.terms import line_through
from reportgen.analysis.trend.sample import Sample
from reportgen.analysis.waves import years_covered
from reportgen.arrays import Floats, Ints
from reportgen.calendars import DAYS_A_YEAR

FEWEST_BLOCKS, MOST_BLOCKS, NEAR_BLOCKS = 24, 300, 7
BLOCK_DAYS = (DAYS_A_YEAR, DAYS_A_YEAR / 2, DAYS_A_YEAR / 4, DAYS_A_YEAR / 12, 14, 7, 1, 1 / 4, 1 / 24)
FEWEST_NEIGHBOURS, SMOOTHED_YEARS = 5, 2
WHOLE_YEARS = 2.5
"""From so many years on, a level without its season is told by the year."""
PLAINLY, FAR = 3, 0.1
"""A smooth lags behind by so many typical moves from one period to the next, and by this share of its range."""
LONG_BLOCK, WAVE = 7, 3
"""A block of so many periods, at so many times the usual level, is a wave and no stray value."""


@dataclass(frozen=True)
class Level:
    study: Study
    positions: Ints
    adjusted: Floats
    """On the analysis scale, without the season."""
    season: Floats
    typical_season: Floats
    """Evenly spaced quantiles of the whole record's season."""
    yearly: bool
    """Whether that season is of the year."""

    def part(self, rows: slice) -> "Level":
        return replace(
            self, positions=self.positions[rows], adjusted=self.adjusted[rows], season=self.season[rows]
        )

    @cached_property
    def periods(self) -> int:
        """In a block: a year, or the longest natural length that gives enough blocks."""
        ago, days = self.positions[-1] - self.positions, self.study.series.calendar.days
        lengths = (max(round(length / days), 1) for length in BLOCK_DAYS)
        periods = next((length for length in lengths if len(np.unique(ago // length)) >= FEWEST_BLOCKS), 1)
        return periods * -(-len(np.unique(ago // periods)) // MOST_BLOCKS)

    @property
    def by_years(self) -> bool:
        """Whether a block is a year or more."""
        return self.periods >= int(self.study.series.calendar.per_year)

    @cached_property
    def _starts(self) -> Ints:
        """Blocks are counted back from the end, so that the last is whole. A thin one joins its neighbour."""
        numbers = (self.positions[-1] - self.positions) // self.periods
        starts = np.flatnonzero(np.diff(numbers, prepend=-1))
        sizes = np.diff(starts, append=len(numbers))
        # A gauge may have been read monthly for decades, and daily since.
        usual = np.minimum(pd.Series(sizes).rolling(NEAR_BLOCKS, 1, center=True).median(), np.median(sizes))
        return np.r_[0, starts[sizes >= usual.to_numpy() / 2][1:]]

    @cached_property
    def _sizes(self) -> Ints:
        return np.diff(self._starts, append=len(self.positions))

    def average(self, values: Floats | Ints) -> Floats:
        return np.add.reduceat(values, self._starts) / self._sizes

    @cached_property
    def times(self) -> Floats:
        return self.average(self.positions)

    @cached_property
    def means(self) -> Floats:
        return self.average(self.adjusted)

    def smooth(self, span: float) -> Floats:
        """At each block, from this share of the blocks."""
        if len(self.means) < FEWEST_NEIGHBOURS:
            return self.means
        return lowess(self.means, self.times, frac=self._share(span), it=0, is_sorted=True, return_sorted=False)

    def moving_mean(self, span: float) -> Floats:
        """Like the smooth, but it carries no slope on to the ends."""
        width = int(self._share(span) * len(self.means) - 1) // 2 * 2 + 1
        return np.asarray(pd.Series(self.means).rolling(width, 1, center=True, win_type="triang").mean())

    def _share(self, span: float) -> float:
        # A narrower smooth would follow the seasons whose size or timing was unusual.
        seasons = SMOOTHED_YEARS / years_covered(self.study.series, self.positions) if self.yearly else 0
        return min(max(span, seasons, (FEWEST_NEIGHBOURS + 0.5) / len(self.means)), 1)

    @property
    def plain_means(self) -> Floats:
        """Of the values on their scale, in whole years if there is a season, so that no fit of it matters."""
        return self.by_whole_years(self.adjusted + self.season) if self.yearly else self.means

    def by_whole_years(self, values: Floats) -> Floats:
        """The means of the years, counted back from the end, that were sampled about as fully as any."""
        years = ((self.positions[-1] - self.positions) / self.study.series.calendar.per_year).astype(int)
        sizes = np.bincount(years)
        means = ratio(np.bincount(years, values), sizes)
        return means[sizes >= 0.9 * sizes.max()][::-1]

    def straight(self) -> Floats:
        """The least-squares line, at each block."""
        return np.polynomial.Polynomial.fit(self.positions, self.adjusted, 1)(self.times)

    def in_units(self, levels: Floats, noisy: bool = False) -> Floats:
        """The mean of the values, over a whole season, that each block's level stands for.

        A root or a log turned back falls short of the mean, so it is scaled as nearby blocks need (Duan, 1983).
        If the blocks are `noisy`, their scatter about the levels counts too.
        """
        scale, values = self.study.scale, self.study.series.usable[self.positions]
        if scale.name != "none":
            fitted = scale.invert(np.repeat(levels if noisy else self.means, self._sizes) + self.season)
            a_year = self.study.series.calendar.per_year / self.periods if self.yearly else 0
            near = pd.DataFrame({"seen": self.average(values), "fitted": self.average(fitted)}).rolling(
                max(round(2 * a_year), len(levels) // 4, 1), min_periods=1, center=True, win_type="triang"
            )
            seen, fitted = near.sum().to_numpy().T
            levels = ratio(seen, fitted, 1) * scale.invert(levels[:, None] + self.typical_season).mean(axis=1)
        whole = self.study.series.usable
        return np.clip(levels, np.nanmin(whole), np.nanmax(whole))

    def ending_as_seen(self, levels: Floats) -> Floats:
        """These levels, in the data's units, with ends that the values bear out. A smooth is least sure there."""
        if self._told_by_years:
            return self._of_whole_years(levels)
        return levels if self.yearly else self.within_last_values(self._caught_up(levels))

    @cached_property
    def _told_by_years(self) -> bool:
        return self.yearly and years_covered(self.study.series, self.positions) >= WHOLE_YEARS

    @cached_property
    def ends(self) -> tuple[float, float]:
        """The first and the last position. A year's average is known only to half a year from each."""
        half = self.study.series.calendar.per_year / 2 if self._told_by_years else 0
        return self.positions[0] + half, self.positions[-1] - half

    def _of_whole_years(self, levels: Floats) -> Floats:
        """An epidemic carries a smooth above every year's mean."""
        year = round(self.study.series.calendar.per_year)
        highest = pd.Series(self.study.series.usable).rolling(year, 1).mean()[year - 1 :].max()
        return np.minimum(np.interp(np.clip(self.times, *self.ends), self.times, levels), highest)

    def _caught_up(self, levels: Floats) -> Floats:
        """Beginning and ending at the first and last values, if the smooth misses them by far."""
        values, calendar = self.study.series.usable[self.positions], self.study.series.calendar
        count = max(self.periods // 4, 7 if self.season.any() and calendar.days == 1 else 2)
        if self.periods < count or calendar.subdaily:
            return levels
        seen, ends, scale = (
            np.array([values[:count].mean(), values[-count:].mean()]),
            levels[[0, -1]],
            self.study.scale,
        )
        plain = np.abs(scale.apply(seen) - scale.apply(ends)) > PLAINLY * rms(np.diff(self.adjusted))
        first, last = np.where(plain & (np.abs(seen - ends) > FAR * np.ptp(levels)), seen, ends)
        return np.r_[first, levels[1:-1], last]

    def within_last_values(self, levels: Floats) -> Floats:
        """A smooth carries a climb on after it has stopped. A long block's earliest values are no excuse."""
        half = self.positions > self.positions[-1] - self.periods / 2
        last = self.study.series.usable[self.positions[-max(half.sum(), FEWEST_NEIGHBOURS) :]]
        return np.r_[levels[:-1], np.clip(levels[-1], last.min(), last.max())]

    def through_peak(self, levels: Floats) -> Floats:
        """A smooth flattens a sharp wave, and may then crest elsewhere. So it follows the highest's blocks."""
        if self.yearly or self.by_years or self.periods < LONG_BLOCK:
            return levels
        values = self.study.series.usable[self.positions]
        means = self.average(values)
        top = int(means.argmax())
        typical = np.median(np.split(values, self._starts[1:])[top])
        if min(means[top], typical) <= max(levels.max() + FAR * np.ptp(levels), WAVE * abs(np.median(means))):
            return levels
        wave = np.cumsum(means <= levels)
        return np.where((wave == wave[top]) & (means > levels), means, levels)

    def drawn(self, levels: Floats) -> Floats:
        """For each period of the series."""
        return np.interp(self.study.series.positions, self.times, levels)


def level_of(study: Study, sample: Sample, *beside: Floats) -> Level:
    """The sample's seasonal terms are fitted beside a line and these terms."""
    at = study.at
    values, season = study.on_scale[at], np.zeros(len(at))
    if (seasonal := sample.seasonal).shape[1] > 1:
        others = side_by_side(seasonal[:, 0], line_through(at), *beside)
        left = partial_out(side_by_side(values, seasonal[:, 1:]), others)[0]
        season = (
            seasonal[:, 1:] @ np.linalg.lstsq(left[:, 1:].T @ left[:, 1:], left[:, 1:].T @ left[:, 0], 1e-10)[0]
        )
        season -= season.mean()
    typical = np.quantile(season, (np.arange(48) + 0.5) / 48)
    return Level(study, at, values - season, season, typical, yearly=bool(sample.waves.year))
