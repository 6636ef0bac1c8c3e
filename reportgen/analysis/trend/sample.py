"""The observations that a test uses, with their season, averaged into blocks where they are very many."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from reportgen.analysis.trend.pooled import pooled_gls
from reportgen.analysis.trend.regression import Estimate, basis, without
from reportgen.analysis.trend.season import MOST_HARMONICS, Season, line_through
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

    def average(self, columns: Floats) -> Floats:
        if self.periods == 1:
            return columns
        # reduceat sums from each edge to the next, so every other sum is a block's.
        edges = np.column_stack([self.starts, self.stops]).ravel()
        sums = np.add.reduceat(columns, edges[edges < len(columns)])[::2]
        return (sums.T / (self.stops - self.starts)).T


@dataclass(frozen=True)
class Sample:
    positions: Ints
    values: Floats
    """On the analysis scale, `normalised`."""
    season: Season
    seasonal: Floats
    """The `basis` of the constant and the season."""
    blocks: Blocks
    points: Floats
    """The value of each block."""
    point_terms: Floats
    """The seasonal terms of each block."""
    years: Ints | None

    @property
    def line(self) -> Floats:
        return line_through(self.positions)

    def pooled(self, term: Floats, *beside: Floats, ends: Sequence[int] = ()) -> list[Estimate]:
        """The pooled GLS coefficient of `term`, after the season, from the blocks before each of `ends`."""
        others = basis(self.point_terms, *map(self.blocks.average, beside))
        times = (self.positions[self.blocks.starts] - self.positions[0]) // self.blocks.periods
        return pooled_gls(self.points, self.blocks.average(term), others, times, self.years, ends)


def take_sample(series: Series, positions: Ints, values: Floats, season: Season) -> Sample:
    blocks, year = _blocks(series, positions), season.year
    ramp = _ramp(series, positions, year)
    waves = np.column_stack([season.columns(positions), ramp])
    seasonal, points = basis(waves), values
    if blocks.periods > 1:
        # Averaging all but erases the terms of a day or a week, so those cycles are taken out first.
        annual = np.column_stack([Season({year: season.pairs[year]} if year else {}).columns(positions), ramp])
        line = line_through(positions)
        slow = values - without(values, basis(annual, line))
        points, waves = slow + without(values, basis(waves, line)), annual
    years = series.place(year, positions[blocks.starts])[0] if year else None
    return Sample(
        positions, values, season, seasonal, blocks, blocks.average(points), blocks.average(waves), years
    )


def _ramp(series: Series, positions: Ints, year: Cycle | None) -> Floats:
    """Time within the year, as one more seasonal term for periods shorter than a month; otherwise no column.

    Waves cannot follow the drop after a busy December. The good and bad years would take it up, and the climb
    within each year would then pass for the trend.
    """
    if year is None or year.slots <= 2 * MOST_HARMONICS["year"]:
        return np.empty((len(positions), 0))
    return series.place(year, positions)[1][:, None] / year.slots


def _blocks(series: Series, positions: Ints) -> Blocks:
    for periods in _block_lengths(series.calendar.seconds):
        starts = np.flatnonzero(np.diff((positions - positions[0]) // periods, prepend=-1))
        if len(starts) <= MOST_POINTS:
            break
    stops = np.append(starts[1:], len(positions))
    # The mean of a nearly empty block is far noisier than the rest, and the test takes all to be alike.
    full = stops - starts >= np.median(stops - starts) / 2
    return Blocks(periods, starts[full], stops[full])


def _block_lengths(seconds: int | None) -> Iterator[int]:
    """One period; an hour, six hours, a day and a week, where these are whole periods; then doublings."""
    natural = [1, *(length // seconds for length in BLOCK_SECONDS if seconds and length % seconds == 0)]
    yield from natural
    yield from (natural[-1] * 2**doublings for doublings in count(1))
