"""Columns of design matrices."""

import numpy as np

from reportgen.arrays import Floats, Ints


def harmonics(time: Ints, period: float, count: int) -> dict[str, Floats]:
    """`sinJ` and `cosJ` for J up to `count`, without the sine that is zero at every period."""
    # A whole period's waves are computed for one turn only, which matters in a long record.
    turn, index = (np.arange(period), time % int(period)) if period % 1 == 0 else (time, slice(None))
    columns = {}
    for order in range(1, min(count, int(period / 2)) + 1):
        angle = 2 * np.pi * order * turn / period
        if 2 * order != period:
            columns[f"sin{order}"] = np.sin(angle)[index]
        columns[f"cos{order}"] = np.cos(angle)[index]
    return columns


def line_through(positions: Ints) -> Floats:
    """Time as a column: centred, and in units of the whole record."""
    return (positions - positions.mean()) / (positions[-1] - positions[0])


def lagged(values: Floats, lag: int) -> Floats:
    """The value `lag` periods earlier on the calendar: NaN at the start and after a gap."""
    return np.concatenate([np.full(min(lag, len(values)), np.nan), values[: max(len(values) - lag, 0)]])
