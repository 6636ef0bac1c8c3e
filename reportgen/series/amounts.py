"""What some rows add to each period, also where a row's days lie in more than one."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.series.coverage import WHOLE_AVERAGE, WHOLE_TOTAL, slot_shares
from reportgen.series.grid import Grid
from reportgen.table.columns import combine
from reportgen.table.spans import Spans


@dataclass(frozen=True)
class Amounts:
    """Some rows, the period of each, and what each adds."""

    rows: Ints
    period: Ints
    amount: Floats

    def over_dates(self, moment: Ints, size: int) -> "Amounts":
        """Added up, these give the sum over places of a level, averaged over each period's dates."""
        dated = combine([self.period, moment[self.rows]], len(self.rows))[1] if len(self.rows) else self.rows
        return Amounts(
            self.rows, self.period, self.amount / np.bincount(self.period[dated], None, size)[self.period]
        )


def shares_of_rows(grid: Grid, spans: Spans, rows: Ints) -> Amounts:
    """Each row once for each period that it touches, with the share of its days that lie there."""
    first, edges, parts = grid.position(spans.start[rows]), grid.edges, []
    for period in (first, first + 1, first + 2):
        inside = (period >= 0) & (period < grid.size)
        some, period = rows[inside], period[inside]
        overlap = np.minimum(spans.end[some], edges[period + 1]) - np.maximum(spans.start[some], edges[period])
        share = overlap / (spans.end[some] - spans.start[some])
        parts.append((some[share > 0], period[share > 0], share[share > 0]))
    return Amounts(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


def partly_spanned(grid: Grid, spans: Spans, rows: Ints, total: bool) -> Bools:
    """The periods whose days the rows do not cover. A date that lacks some of its usual rows counts for less."""
    _, examples, slot = np.unique(spans.start[rows], return_index=True, return_inverse=True)
    present = np.zeros(len(spans.start))
    present[rows[examples]] = slot_shares(slot, len(examples))
    pieces = shares_of_rows(grid, spans, rows[examples])
    days = pieces.amount * spans.days[pieces.rows] / (np.diff(grid.edges) / np.timedelta64(1, "D"))[pieces.period]
    covered, weighted = (
        np.bincount(pieces.period, some, grid.size) for some in (days, days * present[pieces.rows])
    )
    partial = weighted < (WHOLE_TOTAL if total or grid.calendar.per_year <= 4 else WHOLE_AVERAGE)
    ends = np.r_[np.flatnonzero(covered)[:1], np.flatnonzero(covered)[-1:]]
    # A year of whole weeks may start three days late.
    partial[ends] |= total & (covered[ends] < 0.99)
    return partial
