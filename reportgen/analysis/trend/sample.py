"""The observations that a test uses, with their season, averaged into blocks where they are very many."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import pandas as pd

from reportgen.analysis.coefficient import Coefficient
from reportgen.analysis.regression import partial_out, side_by_side
from reportgen.analysis.terms import line_through
from reportgen.analysis.trend.pooled import pooled_gls
from reportgen.analysis.waves import MOST_HARMONICS, Waves
from reportgen.arrays import Floats, Ints
from reportgen.calendars import DAY, Cycle
from reportgen.series.series import Series

MOST_POINTS = 1200
"""The most rows that the pooled test takes one by one."""
BLOCK_SECONDS = (3600, 6 * 3600, DAY, 7 * DAY)


@dataclass(frozen=True)
class Blocks:
    """Runs of observations, each averaged into one point."""

    periods: int
    starts: Ints
    stops: Ints
    numbers: Ints
    """The block of each observation, counted along the calendar."""

    def average(self, columns: Floats) -> Floats:
        if self.periods == 1:
            return columns
        means = pd.DataFrame(columns).groupby(self.numbers).mean().loc[self.numbers[self.starts]]
        return means.to_numpy().reshape(len(means), *columns.shape[1:])


@dataclass(frozen=True)
class Sample:
    positions: Ints
    values: Floats
    """On the analysis scale."""
    waves: Waves
    seasonal: Floats
    """The constant, the seasonal terms, and a step wherever all the sites changed."""
    blocks: Blocks
    points: Floats
    """The value of each block."""
    point_terms: Floats
    """The same terms for each block."""
    years: Ints | None

    @property
    def line(self) -> Floats:
        return line_through(self.positions)

    def pooled(self, term: Floats, *beside: Floats, ends: Sequence[int] = ()) -> list[Coefficient]:
        """The pooled GLS coefficient of `term`, after the season, from the blocks before each of `ends`."""
        others = side_by_side(self.point_terms, *map(self.blocks.average, beside))
        times = self.blocks.numbers[self.blocks.starts]
        return pooled_gls(self.points, self.blocks.average(term), others, times, self.years, ends)


def take_sample(series: Series, positions: Ints, values: Floats, waves: Waves) -> Sample:
    blocks, year = _blocks(series, positions), waves.year
    extra = side_by_side(_ramp(series, positions, year), _renewals(series, positions))
    seasonal = terms = side_by_side(waves.columns(positions), extra)
    points = values
    if blocks.periods > 1:
        # Averaging all but erases the terms of a day or a week, so those cycles are taken out first.
        terms = side_by_side(Waves({year: waves.pairs[year]} if year else {}).columns(positions), extra)
        fast, left = (partial_out(values, side_by_side(x, line_through(positions)))[0] for x in (terms, seasonal))
        points = values - fast + left
    years = series.place(year, positions[blocks.starts])[0] if year else None
    return Sample(positions, values, waves, seasonal, blocks, blocks.average(points), blocks.average(terms), years)


def _ramp(series: Series, positions: Ints, year: Cycle | None) -> Floats:
    """Time within the year, as one more term where it has more periods than waves can fit; or no column.

    Waves cannot follow the drop after a busy December. The good and bad years would take it up, and the climb
    within each year would then pass for the trend.
    """
    if year is None or year.slots <= 2 * MOST_HARMONICS["year"] + 1:
        return np.empty((len(positions), 0))
    return series.place(year, positions)[1][:, None] / year.slots


def _renewals(series: Series, positions: Ints) -> Floats:
    """A level for each wholly new set of sites, since a change across that date may be the sites' alone."""
    starts = series.site_mix.renewed if series.site_mix else ()
    inside = [start for start in starts if positions[0] < start <= positions[-1]]
    return (positions[:, None] >= np.array(inside)).astype(float)


def _blocks(series: Series, positions: Ints) -> Blocks:
    for periods in _block_lengths(series.calendar.seconds):
        numbers = (positions - positions[0]) // periods
        starts = np.flatnonzero(np.diff(numbers, prepend=-1))
        if len(starts) <= MOST_POINTS:
            break
    stops = np.append(starts[1:], len(positions))
    # The mean of a nearly empty block is far noisier than the rest, and the test takes all to be alike.
    full = stops - starts >= np.median(stops - starts) / 2
    return Blocks(periods, starts[full], stops[full], numbers)


def _block_lengths(seconds: int | None) -> Iterator[int]:
    """One period; an hour, six hours, a day and a week, where these are whole periods; then doublings."""
    natural = [1, *(length // seconds for length in BLOCK_SECONDS if seconds and length % seconds == 0)]
    yield from natural
    yield from (natural[-1] * 2**doublings for doublings in count(1))
