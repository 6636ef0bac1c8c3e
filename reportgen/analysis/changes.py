"""Compare a series and its conclusions with those of the last report."""

from math import isclose

from reportgen.analysis.findings.changes import Changes, Revision, Snapshot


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
