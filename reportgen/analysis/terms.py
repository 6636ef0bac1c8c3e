"""Columns of design matrices."""

import numpy as np

from reportgen.arrays import Floats, Ints


def harmonics(time: Ints | Floats, period: float, count: int) -> dict[str, Floats]:
    """`sinJ` and `cosJ` for J up to `count`, without the sine that is zero at every period."""
    columns = {}
    for order in range(1, min(count, int(period / 2)) + 1):
        angle = 2 * np.pi * order * time / period
        if 2 * order != period:
            columns[f"sin{order}"] = np.sin(angle)
        columns[f"cos{order}"] = np.cos(angle)
    return columns


def lagged(values: Floats, lag: int) -> Floats:
    """The value `lag` periods earlier on the calendar: NaN at the start and after a gap."""
    return np.concatenate([np.full(min(lag, len(values)), np.nan), values[: max(len(values) - lag, 0)]])
