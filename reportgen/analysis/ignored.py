"""The periods that `analysis.ignore` keeps out of baselines, fits and forecasts."""

import numpy as np

from reportgen.analysis.findings.common import Stretch
from reportgen.arrays import Bools
from reportgen.config.analysis import IgnoredSpan
from reportgen.errors import InputError
from reportgen.series.series import Series


def ignored_periods(series: Series, spans: tuple[IgnoredSpan, ...]) -> Bools:
    """A period is ignored if any part of it is. A span outside the record is no mistake: groups differ."""
    ignored = np.zeros(len(series), bool)
    if not spans:
        return ignored
    edges = series.calendar.start(series.first + np.arange(len(series) + 1))
    for span in spans:
        begun = edges[1:] > np.datetime64(span.start) if span.start else True
        ignored |= begun & (edges[:-1] < np.datetime64(span.end) + 1 if span.end else True)
    usable = ~np.isnan(series.usable)
    if usable.any() and ignored[usable].all() and not series.about.group:
        raise InputError(
            f"`analysis.ignore` covers the whole record, {series.date(0)} to {series.date(len(series) - 1)}, "
            "which leaves nothing to analyse. Shorten it, or leave it out."
        )
    return ignored


def stretches(series: Series, ignored: Bools) -> tuple[Stretch, ...]:
    bounds = np.flatnonzero(np.diff(ignored, prepend=False, append=False)).reshape(-1, 2).tolist()
    return tuple(Stretch(series.date(first), series.date(stop - 1), first, stop - first) for first, stop in bounds)
