"""Compare a series and its conclusions with those of the last report."""

from math import isclose

import numpy as np

from reportgen.analysis.findings.changes import Changes, Revision, Snapshot
from reportgen.analysis.findings.whole import Findings
from reportgen.series.series import Series


def take_snapshot(series: Series, findings: Findings, definition: str) -> Snapshot:
    known = np.flatnonzero(~np.isnan(series.usable))
    latest = findings.latest
    return Snapshot(
        definition=definition,
        values=dict(zip(series.dates(known), series.value[known].tolist(), strict=True)),
        latest=latest.date if latest else None,
        status=latest.status if latest else "cannot tell",
        trend=findings.trend.verdict,
    )


def compare_snapshots(earlier: Snapshot, now: Snapshot) -> Changes:
    if earlier.definition != now.definition:
        return Changes(False, None, earlier.status, earlier.trend)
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
