"""Whether a table of counts leaves its zeros out, so that a place without a row had none."""

import re

import numpy as np

from reportgen.arrays import Bools
from reportgen.table.columns import count_distinct
from reportgen.table.guess.shape import is_whole, sample_moments
from reportgen.table.keys import Keys

ZERO = re.compile(r"-?0*[.,]?0+(e[-+]?0+)?", re.IGNORECASE)
FEWEST_EXPECTED = 20
"""Where so many zeros are to be expected, it is no chance that there is none."""
SMALL = 20
"""A place with fewer than this in one period may well have none in the next."""


def omits_zeros(keys: Keys, used: Bools) -> bool:
    """The ones and twos say how many zeros there should be at least (Chao, 1984). Their rows must be absent."""
    if not (keys.roles.value and keys.shape.keyed and keys.shape.dimensions):
        return False
    column = keys.rows[keys.roles.value]
    if not is_whole(column) or any(map(ZERO.fullmatch, column.texts)):
        return False
    rows = sample_moments(keys.moment, np.flatnonzero(used))
    counts = column.counts(rows)
    expected = counts.get("1", 0) ** 2 / (2 * counts.get("2", 0) + 2)
    dates, units = (count_distinct([codes[rows]], len(rows)) for codes in (keys.moment, keys.unit))
    return expected >= FEWEST_EXPECTED and dates * units - len(rows) >= min(expected, counts["1"]) / 2
