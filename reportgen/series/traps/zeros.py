"""Say so where empty traps seem to have gone unrecorded, which makes a rate too high."""

from collections.abc import Iterator

import numpy as np

from reportgen.arrays import Ints
from reportgen.series.record import Notice
from reportgen.series.traps.visits import Visits
from reportgen.table.columns import Column
from reportgen.table.readings import Readings

TOO_FEW = 0.005
"""A share of empty traps below which they are slips, and no habit of recording."""
MOST_NAMES = 10


def zero_notices(readings: Readings, kept: Ints, visits: Visits, species: Column | None) -> Iterator[Notice]:
    if not (readings.roles.value and len(kept)) or readings.nature.kind == "level":
        return
    if readings.empty_visits > TOO_FEW * len(visits.counted):
        return
    zeros = readings.zeros[kept]
    if zeros.mean() <= TOO_FEW:
        count = int(zeros.sum()) + readings.empty_visits
        yield Notice("few_zeros", count) if count else Notice("no_zeros")
    elif species:
        rows, zero_rows = (np.bincount(species.codes[kept], some) for some in (None, zeros))
        lacking = sorted(
            species.texts[code] for code in np.flatnonzero((rows > 0) & (zero_rows <= TOO_FEW * rows))
        )
        if lacking:
            yield Notice("no_zeros_for", len(lacking), names=tuple(lacking[:MOST_NAMES]))
