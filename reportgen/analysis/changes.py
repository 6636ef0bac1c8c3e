"""Compare a series with that of the last report."""

from math import isclose

import numpy as np

from reportgen.analysis.findings.changes import OTHER_MEANING, Changes, Revision, Snapshot
from reportgen.series.series import Series, Status


def complete_values(series: Series) -> dict[str, float]:
    complete = np.flatnonzero(series.status == Status.OBSERVED)
    return dict(zip(series.dates(complete), series.value[complete].tolist(), strict=True))


def find_changes(earlier: Snapshot, series: Series) -> Changes:
    if earlier == OTHER_MEANING:
        return Changes(comparable=False)
    now = complete_values(series)
    revisions = [
        Revision(date, before, now[date])
        for date, before in earlier.values.items()
        if date in now and not isclose(before, now[date], rel_tol=1e-9)
    ]
    revisions.sort(key=lambda revision: -abs(revision.after - revision.before))
    return Changes(
        comparable=True,
        earlier_latest=earlier.latest,
        earlier_status=earlier.status,
        earlier_trend=earlier.trend,
        earlier_course=earlier.course,
        added=len(now.keys() - earlier.values.keys()),
        removed=len(earlier.values.keys() - now.keys()),
        revised=len(revisions),
        revisions=tuple(revisions[:10]),
    )
