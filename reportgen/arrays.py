"""Names for the NumPy arrays that pass between stages, and what several stages do with them."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Times = NDArray[np.datetime64]


def true_runs(flags: Bools) -> Ints:
    """A row for each unbroken run of true flags: its start, and the position after its end."""
    return np.flatnonzero(np.diff(np.r_[False, flags, False])).reshape(-1, 2)


def take(values: Floats | Ints, positions: np.ndarray) -> Floats:
    """The values at these positions, and NaN outside the record."""
    inside = (positions >= 0) & (positions < len(values))
    return np.where(inside, values[np.clip(positions, 0, len(values) - 1)], np.nan)
