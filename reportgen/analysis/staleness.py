"""Tell a series that has stopped from one that only pauses, as it does every winter or between rare catches."""

from collections.abc import Sequence

import numpy as np

from reportgen.analysis.findings.stale import Stale
from reportgen.arrays import Ints
from reportgen.series.off_season import seasonal_gaps
from reportgen.series.series import Series, Status

LATE = 2
"""A group this many periods behind the others, or a day if that is longer, is only late."""
FEWEST_PERIODS = 5
"""A group with data in fewer periods has no rhythm to break."""


def find_stale(groups: Sequence[Series], passed: Sequence[str | None]) -> list[Stale | None]:
    """`passed` holds `stale_after` for each group whose data is older than that."""
    due = sampled_periods(groups)
    return [_judge(series, due, limit) for series, limit in zip(groups, passed, strict=True)]


def sampled_periods(groups: Sequence[Series]) -> Ints:
    """The calendar's numbers of the periods in which any group has data."""
    return np.unique(np.concatenate([series.first + series.sampled for series in groups]))


def usual_pause(sampled: Ints, due: Ints, per_year: float) -> int:
    """The most `due` periods in a row that a record goes without data in its ordinary course.

    That is its longest off-season, or three times a gap that one step in ten has. A gap is an off-season if its
    time of year is mostly empty in the other years too, so one outage sets no standard.
    """
    due = due[(due >= sampled[0]) & (due <= sampled[-1])]
    present = np.isin(due, sampled)
    steps = np.diff(np.flatnonzero(present))
    common = 3 * int(np.quantile(steps - 1, 0.9, method="lower")) if len(steps) else 0
    if sampled[-1] - sampled[0] < per_year:
        return common
    return max(common, int(np.diff(seasonal_gaps(due, present, per_year)).max(initial=0)))


def _judge(series: Series, due: Ints, passed: str | None) -> Stale | None:
    sampled, calendar = series.first + series.sampled, series.calendar
    if not len(sampled):
        return None
    missed = len(due) - int(np.searchsorted(due, sampled[-1], side="right"))
    if not passed and due[-1] - sampled[-1] <= max(LATE, calendar.per_year / 365):
        return None
    last, others = calendar.iso(np.array([sampled[-1], due[-1]]))
    if not missed:
        return Stale(last, passed)
    # With `gaps: zero`, the user has said that a group without rows had nothing to count.
    silent_by_nature = len(sampled) < FEWEST_PERIODS or series.status[-1] == Status.FILLED
    pause = usual_pause(sampled, due, calendar.per_year)
    return Stale(last, passed, others, bool(silent_by_nature or (pause and missed <= pause + LATE)))
