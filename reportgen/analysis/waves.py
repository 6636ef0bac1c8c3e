"""The sine and cosine waves that stand beside a trend or a covariate, counted by the BIC (Schwarz, 1978)."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from reportgen.analysis import thresholds
from reportgen.analysis.autocorrelation import neighbours
from reportgen.analysis.nan_statistics import rms, rounding_error
from reportgen.analysis.regression import partial_out, side_by_side, unexplained
from reportgen.analysis.terms import harmonics, line_through
from reportgen.arrays import Floats, Ints
from reportgen.calendars import TWO_TURNS, Cycle
from reportgen.series.series import Series

MOST_HARMONICS = {"day": 6, "week": 3, "year": 6}
FEWEST_YEARS = 1.25
"""A record must come round to the same time of year before a season can be told from a yearly rate."""
PART_OF_A_YEAR = 0.5
"""From this length on, the curve of the year alone could link two series."""
MEMORIES = np.array([0, 0.2, 0.4, 0.6, 0.75, 0.9, 0.99])


@dataclass(frozen=True)
class Waves:
    """Sine and cosine pairs for some cycles."""

    pairs: dict[Cycle, int]

    @property
    def year(self) -> Cycle | None:
        """The year, if it has any terms."""
        return next((cycle for cycle, count in self.pairs.items() if count and cycle.name == "year"), None)

    def columns(self, positions: Ints) -> Floats:
        """A constant, and then the waves."""
        waves = [harmonics(positions, cycle.length, count) for cycle, count in self.pairs.items()]
        return side_by_side(np.ones(len(positions)), *(wave for own in waves for wave in own.values()))


def years_covered(series: Series, positions: Ints) -> float:
    return float(positions[-1] - positions[0] + 1) / series.calendar.per_year


def fullest_waves(series: Series, positions: Ints) -> Waves:
    """Every term that the record could support: one pair for each eight observations, at most."""
    span = positions[-1] - positions[0] + 1
    cycles = [cycle for cycle in series.calendar.cycles if cycle.name != "year"]
    cycles = [cycle for cycle in cycles if span >= TWO_TURNS * cycle.length]
    # Over a year and a half of months, almost any wandering looks like one wave.
    needed = FEWEST_YEARS if len(positions) >= thresholds.SHORT_RECORD_POINTS else TWO_TURNS
    if series.calendar.per_year > 1 and years_covered(series, positions) >= needed:
        cycles.append(Cycle("year", series.calendar.per_year))
    room = len(positions) // (8 * max(len(cycles), 1))
    return Waves({cycle: min(MOST_HARMONICS[cycle.name], int(cycle.length / 2), room) for cycle in cycles})


def ample_waves(series: Series, positions: Ints, *quantities: Floats) -> Waves:
    """A pair more than is needed, and at least two: a season too faint to be evident can still link two series."""
    fullest = fullest_waves(series, positions)
    needs = [needed_waves(fullest, positions, values).pairs for values in quantities]
    pairs = {cycle: min(max(2, *(n[cycle] + 1 for n in needs)), most) for cycle, most in fullest.pairs.items()}
    if series.calendar.per_year > 1 and years_covered(series, positions) >= PART_OF_A_YEAR:
        pairs.setdefault(Cycle("year", series.calendar.per_year), 2)
    return Waves(pairs)


def needed_waves(fullest: Waves, positions: Ints, values: Floats, evident: Collection[Cycle] = ()) -> Waves:
    """As many of the fullest's pairs as the values need beside a line, and at least one for an evident cycle."""
    line = line_through(positions)
    left = partial_out(values, side_by_side(np.ones(len(line)), line))[0]
    if not fullest.pairs or rms(left) <= rounding_error(values):
        return Waves(dict.fromkeys(fullest.pairs, 0))
    # Each count is judged with the AR(1) errors that suit it best, or slow wandering would pass for a season.
    rows, near = (
        side_by_side(left / rms(left), line / rms(line), fullest.columns(positions)),
        neighbours(positions),
    )
    earlier, later, memory = rows[:-1][near], rows[1:][near], MEMORIES[:, None, None]
    across = earlier.T @ later
    products = later.T @ later - memory * (across + across.T) + memory**2 * (earlier.T @ earlier)
    pairs = dict(fullest.pairs)
    for cycle, most in fullest.pairs.items():
        counts = range(min(cycle in evident, most), most + 1)
        # A wave that has not yet been seen twice needs twice the evidence.
        penalty = 1 if positions[-1] - positions[0] + 1 >= TWO_TURNS * cycle.length else 2
        bic = [_bic(products, _columns_of(fullest, pairs | {cycle: n}), len(later), penalty) for n in counts]
        pairs[cycle] = counts[np.argmin(bic)]
    return Waves(pairs)


def _columns_of(fullest: Waves, pairs: dict[Cycle, int]) -> list[int]:
    """Where the line, the constant and these pairs are, after the response."""
    columns, start = [1, 2], 3
    for cycle, most in fullest.pairs.items():
        width = 2 * most - (2 * most == cycle.length)
        columns += range(start, start + min(2 * pairs[cycle], width))
        start += width
    return columns


def _bic(products: Floats, columns: list[int], n: int, penalty: int) -> float:
    """The best over the cross-products, with a heavier penalty in short records."""
    k, left = len(columns), unexplained(products, columns)[0].min()
    return float(n * np.log(left) + penalty * k * np.log(n) * n / max(n - k - 2, 1))
