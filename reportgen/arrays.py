"""Names for the NumPy arrays that pass between stages, and what several stages do with them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic_core import core_schema


@dataclass(frozen=True)
class _FromList:
    """Lets pydantic read a stored array back. In one of floats, null is NaN."""

    dtype: type

    def __get_pydantic_core_schema__(self, *_: Any) -> Any:
        return core_schema.no_info_plain_validator_function(partial(np.array, dtype=self.dtype))


Floats = Annotated[NDArray[np.float64], _FromList(np.float64)]
Ints = Annotated[NDArray[np.int64], _FromList(np.int64)]
Bools = Annotated[NDArray[np.bool_], _FromList(np.bool_)]
Times = NDArray[np.datetime64]


def true_runs(flags: Bools) -> Ints:
    """A row for each unbroken run of true flags: its start, and the position after its end."""
    return np.flatnonzero(np.diff(np.r_[False, flags, False])).reshape(-1, 2)


def take(values: Floats | Ints, positions: np.ndarray) -> Floats:
    """The values at these positions, and NaN outside the record."""
    inside = (positions >= 0) & (positions < len(values))
    return np.where(inside, values[np.clip(positions, 0, len(values) - 1)], np.nan)


def numbered(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys in order, and each key's place among them. Close keys are ticked off in a table."""
    if not len(keys) or keys.min() < 0 or keys.max() > 4 * len(keys):
        return np.unique(keys, return_inverse=True)
    present = np.bincount(keys) > 0
    return np.flatnonzero(present), (np.cumsum(present) - 1)[keys]


def places_among(distinct: Ints, keys: Ints) -> Ints:
    """Each key's place among some distinct, ordered ones, and their number for a key that is not there."""
    if not len(keys) or not len(distinct):
        return np.zeros(len(keys), np.int64)
    if min(distinct[0], keys.min()) >= 0 and (size := max(distinct[-1], keys.max()) + 1) <= 4 * len(keys):
        table = np.full(size, len(distinct))
        table[distinct] = np.arange(len(distinct))
        return table[keys]
    places = np.searchsorted(distinct, keys)
    return np.where(distinct[np.minimum(places, len(distinct) - 1)] == keys, places, len(distinct))


def run_ends(keys: Sequence[np.ndarray], size: int) -> Ints:
    """The last position of each run in which no key changes."""
    last = np.zeros(size, bool)
    last[-1:] = True
    for key in keys:
        last[:-1] |= key[1:] != key[:-1]
    return np.flatnonzero(last)
