"""A run of periods, and the arithmetic that gathers readings into them."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats, Ints, Times, run_ends
from reportgen.calendars import Calendar
from reportgen.errors import InputError

MAX_PERIODS = 600_000
"""Over five years of five-minute readings, or one year of minutes."""


@dataclass(frozen=True)
class Grid:
    calendar: Calendar
    first: int
    size: int

    @classmethod
    def spanning(cls, calendar: Calendar, span: Times) -> "Grid":
        first, last = calendar.number(span).tolist()
        if last - first >= MAX_PERIODS:
            start, end = np.datetime_as_string(span, unit="D")
            longer = "hour" if calendar.every.endswith("min") else "week"
            raise InputError(
                f"From {start} to {end} there are {last - first + 1:,} periods of {calendar.every}, "
                f"and the limit is {MAX_PERIODS:,}. Choose a longer period with --set series.every={longer}, "
                "or a shorter span with series.start and series.end."
            )
        return cls(calendar, first, last - first + 1)

    @property
    def edges(self) -> Times:
        """The first second of each period, and of the one after the last."""
        return self.calendar.start(self.first + np.arange(self.size + 1))

    def position(self, times: Times) -> Ints:
        return self.calendar.number(times) - self.first


def gather(bins: Ints, values: Floats, size: int, aggregate: str) -> Floats:
    """One number for each bin; NaN for an empty one. The order of the values changes no digit."""
    if (
        aggregate == "sum"
        and 0 < 4 * len(ends := run_ends([bins], len(bins))) < len(bins)
        and _adds_exactly(values)
    ):
        # A sorted table's bins come in runs, which are several times quicker to add.
        return gather(bins[ends], np.add.reduceat(values, np.r_[0, ends[:-1] + 1], dtype=float), size, "sum")
    counts = np.bincount(bins, minlength=size)
    if aggregate == "count":
        return np.where(counts > 0, counts, np.nan)
    adds = aggregate in ("sum", "mean")
    found: np.ndarray
    if adds and (counts.max(initial=0) <= 2 or _adds_exactly(values)):
        found = np.bincount(bins, values, size)
    else:
        ordered, filled = values[np.lexsort((values, bins))], counts > 0
        first, many = (np.cumsum(counts) - counts)[filled], counts[filled]
        found = np.zeros(size)
        if aggregate == "median":
            found[filled] = (ordered[first + (many - 1) // 2] + ordered[first + many // 2]) / 2
        elif adds:
            found[filled] = np.add.reduceat(ordered, first)
        else:
            found[filled] = ordered[first + (many - 1) * (aggregate == "max")]
    return np.where(counts > 0, found / np.maximum(counts, 1) if aggregate == "mean" else found, np.nan)


def _adds_exactly(values: Floats) -> bool:
    return bool((values == np.rint(values)).all() and max(values.max(), -values.min()) * len(values) < 2**53)
