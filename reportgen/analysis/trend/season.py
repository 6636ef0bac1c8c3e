"""The seasonal terms that stand beside a trend or a covariate, counted by the BIC (Schwarz, 1978)."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis import thresholds
from reportgen.analysis.terms import harmonics
from reportgen.analysis.trend.regression import ROUNDING, basis, neighbours, nudged_cholesky, rms, without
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
class Season:
    """Sine and cosine pairs for some cycles."""

    pairs: dict[Cycle, int]

    @property
    def year(self) -> Cycle | None:
        """The year, if it has any terms."""
        return next((cycle for cycle, count in self.pairs.items() if count and cycle.name == "year"), None)

    def columns(self, positions: Ints) -> Floats:
        waves = [
            wave
            for cycle, count in self.pairs.items()
            for wave in harmonics(positions, cycle.length, count).values()
        ]
        return np.array(waves).reshape(len(waves), len(positions)).T


def years_covered(series: Series, positions: Ints) -> float:
    return float(positions[-1] - positions[0] + 1) / series.calendar.per_year


def line_through(positions: Ints) -> Floats:
    """Time as a column: centred, and in units of the whole record."""
    return (positions - positions.mean()) / (positions[-1] - positions[0])


def fullest_season(series: Series, positions: Ints) -> Season:
    """Every term that the record could support: one pair for each eight observations, at most."""
    span = positions[-1] - positions[0] + 1
    cycles = [cycle for cycle in series.calendar.cycles if cycle.name != "year"]
    cycles = [cycle for cycle in cycles if span >= TWO_TURNS * cycle.length]
    # Over a year and a half of months, almost any wandering looks like one wave.
    needed = FEWEST_YEARS if len(positions) >= thresholds.SHORT_RECORD_POINTS else TWO_TURNS
    if series.calendar.per_year > 1 and years_covered(series, positions) >= needed:
        cycles.append(Cycle("year", series.calendar.per_year))
    room = len(positions) // (8 * max(len(cycles), 1))
    return Season({cycle: min(MOST_HARMONICS[cycle.name], int(cycle.length / 2), room) for cycle in cycles})


def choose_season(series: Series, positions: Ints, *quantities: Floats) -> Season:
    """For each cycle, the most pairs that any of the `normalised` quantities needs."""
    fullest = fullest_season(series, positions)
    if not fullest.pairs:
        return fullest
    line = basis(line_through(positions))
    design = np.column_stack([line * np.sqrt(len(positions)), fullest.columns(positions)])
    needs = [_pairs_needed(fullest, design, without(values, line), positions) for values in quantities]
    return Season({cycle: max(need[cycle] for need in needs) for cycle in fullest.pairs})


def ample_season(series: Series, positions: Ints, *quantities: Floats) -> Season:
    """A pair more than is needed, and at least two: a season too faint to see can still link two series."""
    needed, fullest = choose_season(series, positions, *quantities), fullest_season(series, positions)
    pairs = {cycle: min(max(needed.pairs[cycle] + 1, 2), most) for cycle, most in fullest.pairs.items()}
    if series.calendar.per_year > 1 and years_covered(series, positions) >= PART_OF_A_YEAR:
        pairs.setdefault(Cycle("year", series.calendar.per_year), 2)
    return Season(pairs)


def _pairs_needed(fullest: Season, design: Floats, values: Floats, positions: Ints) -> dict[Cycle, int]:
    if rms(values) < ROUNDING:
        return dict.fromkeys(fullest.pairs, 0)
    # Each count is judged with the AR(1) errors that suit it best, or slow wandering would pass for a season.
    rows, near = np.column_stack([design, values / rms(values)]), neighbours(positions)
    earlier, later, memory = rows[:-1][near], rows[1:][near], MEMORIES[:, None, None]
    across = earlier.T @ later
    products = later.T @ later - memory * (across + across.T) + memory**2 * (earlier.T @ earlier)
    # The differences cancel digits, and a column that sampling has made constant must not come out negative.
    products += 1e-11 * len(later) * np.eye(rows.shape[1])
    pairs = dict(fullest.pairs)
    for cycle, most in fullest.pairs.items():
        tried = [_columns_of(fullest, pairs | {cycle: count}) for count in range(most + 1)]
        # A wave that has not yet been seen twice needs twice the evidence.
        penalty = 1 if positions[-1] - positions[0] + 1 >= TWO_TURNS * cycle.length else 2
        pairs[cycle] = int(np.argmin([_bic(products, columns, len(later), penalty) for columns in tried]))
    return pairs


def _columns_of(fullest: Season, pairs: dict[Cycle, int]) -> list[int]:
    """Where the line and these pairs are in the fullest design."""
    columns, start = [0, 1], 2
    for cycle, most in fullest.pairs.items():
        width = 2 * most - (2 * most == cycle.length)
        columns += range(start, start + min(2 * pairs[cycle], width))
        start += width
    return columns


def _bic(products: Floats, columns: list[int], n: int, penalty: int) -> float:
    """The best over cross-products whose last column is the response, with a heavier penalty in short records."""
    k, chosen = len(columns), [*columns, -1]
    left = nudged_cholesky(products[:, chosen][:, :, chosen])[:, -1, -1].min() ** 2
    return float(n * np.log(left) + penalty * k * np.log(n) * n / max(n - k - 2, 1))
