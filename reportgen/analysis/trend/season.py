"""The seasonal terms that stand beside a trend or a covariate, counted by the BIC (Schwarz, 1978)."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.terms import harmonics
from reportgen.analysis.trend.regression import ROUNDING, basis, lag1, rms, whitened, without
from reportgen.arrays import Floats, Ints
from reportgen.series.calendars import Cycle
from reportgen.series.series import Series

MOST_HARMONICS = {"day": 6, "week": 3, "year": 6}
FEWEST_YEARS = 1.25
"""A record must come round to the same time of year before a season can be told from a yearly rate."""
TWO_TURNS = 1.9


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
    if series.calendar.per_year > 1 and years_covered(series, positions) >= FEWEST_YEARS:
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


def _pairs_needed(fullest: Season, design: Floats, values: Floats, positions: Ints) -> dict[Cycle, int]:
    if rms(values) < ROUNDING:
        return dict.fromkeys(fullest.pairs, 0)
    # Without the whitening, slow wandering would pass for a season, or hide one.
    memory = lag1(without(values, basis(design)), positions)
    rows = whitened(np.column_stack([design, values / rms(values)]), positions, memory)
    products, pairs = rows.T @ rows, dict(fullest.pairs)
    for cycle, most in fullest.pairs.items():
        tried = [_columns_of(fullest, pairs | {cycle: count}) for count in range(most + 1)]
        pairs[cycle] = int(np.argmin([_bic(products, columns, len(values)) for columns in tried]))
    return pairs


def _columns_of(fullest: Season, pairs: dict[Cycle, int]) -> list[int]:
    """Where the line and these pairs are in the fullest design."""
    columns, start = [0, 1], 2
    for cycle, most in fullest.pairs.items():
        width = 2 * most - (2 * most == cycle.length)
        columns += range(start, start + min(2 * pairs[cycle], width))
        start += width
    return columns


def _bic(products: Floats, columns: list[int], n: int) -> float:
    """From the cross-products of a design whose last column is the response."""
    with_response = products[columns, -1]
    fit, _, rank, _ = np.linalg.lstsq(products[np.ix_(columns, columns)], with_response, rcond=1e-10)
    left = max(products[-1, -1] - fit @ with_response, 1e-10 * products[-1, -1])
    return float(n * np.log(left) + rank * np.log(n))
