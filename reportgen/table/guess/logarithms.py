"""Whether a column holds logarithms, which do not add up whatever they are the logarithms of."""

import re

import numpy as np

from reportgen.table.columns import Column
from reportgen.table.guess.shape import rough_numbers, spread_rows
from reportgen.table.guess.vocabulary import words

LARGEST = 40
FEWEST_COUNTS = 8
_FUNCTION = re.compile(r"l(og|n)( 10| 2| 1 p)? \w")


def are_logarithms(column: Column) -> bool:
    """Small fractions that turn back into whole counts, or whose name applies the function to something."""
    numbers = rough_numbers(column, spread_rows(np.arange(len(column.codes)), 200))
    numbers = np.unique(numbers[np.isfinite(numbers)])
    if not (numbers % 1).any() or abs(numbers).max() > LARGEST:
        return False
    if _FUNCTION.match(" ".join(words(column.name))):
        return True
    rounding = next((10.0**-at for at in range(9) if np.allclose(numbers, numbers.round(at), 0, 1e-12)), 1e-9)
    for base in (np.e, 10.0, 2.0):
        counts = base**numbers
        slack = counts * np.log(base) * rounding
        # Where rounding blurs a count, any number would pass.
        sharp = (slack < 0.1) & (counts > 0.5)
        whole = abs(counts - counts.round())[sharp] <= slack[sharp]
        if len(np.unique(counts[sharp].round())) >= FEWEST_COUNTS and whole.all():
            return True
    return False
