"""Compare a series and its conclusions with those of the last report."""

from collections.abc import Sequence
from math import isclose

import numpy as np

from reportgen.analysis.findings.changes import OTHER_MEANING, Changes, Revision, Snapshot
from reportgen.analysis.findings.whole import Findings
from reportgen.series.series import Series, Status


def take_snapshot(series: Series, status: str, trend: str) -> Snapshot:
    complete = np.flatnonzero(series.status == Status.OBSERVED)
    values = dict(zip(series.dates(complete), series.value[complete].tolist(), strict=True))
    return Snapshot(values, next(reversed(values), None), status, trend)


def find_changes(
    series: Series, findings: Findings, earlier: Sequence[Snapshot]
) -> tuple[Snapshot, Changes] | tuple[None, None]:
    """A run that says just what the last one said, say with a new title, keeps that one's comparison."""
    status = findings.latest.status if findings.latest else "cannot tell"
    now = take_snapshot(series, status, findings.trend.verdict) if earlier else None
    for snapshot in earlier:
        if now and snapshot != now:
            return snapshot, compare_snapshots(snapshot, now)
    return None, None


def compare_snapshots(earlier: Snapshot, now: Snapshot) -> Changes:
    if earlier == OTHER_MEANING:
        return Changes(comparable=False)
    revisions = [
        Revision(date, before, now.values[date])
        for date, before in earlier.values.items()
        if date in now.values and not isclose(before, now.values[date], rel_tol=1e-9)
    ]
    revisions.sort(key=lambda revision: -abs(revision.after - revision.before))
    return Changes(
        comparable=True,
        earlier_latest=earlier.latest,
        earlier_status=earlier.status,
        earlier_trend=earlier.trend,
        added=len(now.values.keys() - earlier.values.keys()),
        removed=len(earlier.values.keys() - now.values.keys()),
        revised=len(revisions),
        revisions=tuple(revisions[:10]),
    )
