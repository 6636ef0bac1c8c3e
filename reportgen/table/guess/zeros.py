"""Whether a table of counts leaves its zeros out, so that a place or a period without a row had none."""

import re

import numpy as np

from reportgen.arrays import Bools, Floats, Ints, Times
from reportgen.calendars import Calendar
from reportgen.questions import Answer, Question
from reportgen.table.columns import count_distinct
from reportgen.table.guess.shape import is_whole, sample_moments
from reportgen.table.keys import Keys

ZERO = re.compile(r"-?0*[.,]?0+(e[-+]?0+)?", re.IGNORECASE)
FEWEST_EXPECTED = 20
"""Where so many zeros are to be expected, it is no chance that there is none."""
FEWEST_TO_ASK = 5
SMALL = 20
"""A place with fewer than this in one period may well have none in the next."""


def omits_zeros(keys: Keys, used: Bools) -> bool:
    """Of a table with several places. The rows of the zeros to be expected must be absent."""
    if not (keys.roles.value and keys.shape.keyed and keys.shape.dimensions):
        return False
    column = keys.rows[keys.roles.value]
    if not is_whole(column) or any(map(ZERO.fullmatch, column.texts)):
        return False
    rows = sample_moments(keys.moment, np.flatnonzero(used))
    counts = column.counts(rows)
    expected = _zeros_expected(counts.get("1", 0), counts.get("2", 0))
    dates, units = (count_distinct([codes[rows]], len(rows)) for codes in (keys.moment, keys.unit))
    return expected >= FEWEST_EXPECTED and dates * units - len(rows) >= min(expected, counts["1"]) / 2


def ask_about_absent_periods(keys: Keys, rows: Ints, values: Floats, calendar: Calendar, moments: Times) -> None:
    """A single series has no other place to show that a period without a row was watched, so this is asked."""
    if not keys.shape.keyed or keys.shape.dimensions or not len(rows):
        return
    counts, periods = values[rows], np.unique(calendar.number(moments))
    if counts.min() != 1 or (counts % 1).any():
        return
    ones, absent = int(np.sum(counts == 1)), int(np.ptp(periods)) + 1 - len(periods)
    expected = _zeros_expected(ones, int(np.sum(counts == 2)))
    if expected >= FEWEST_TO_ASK and absent >= min(expected, ones) / 2:
        raise Question(
            f"{keys.roles.value!r} is often 1 but never 0, and {absent:,} periods have no row. What were they?",
            [Answer("zeros", {"series.gaps": "zero"}), Answer("not known", {"series.gaps": "keep"})],
        )


def _zeros_expected(ones: int, twos: int) -> float:
    """The ones and twos say how many zeros there should be at least (Chao, 1984)."""
    return ones**2 / (2 * twos + 2)
