"""Limits that are not worth giving: those that the quantity cannot take, and those that say nothing."""

from reportgen.analysis.findings.common import Interval
from reportgen.analysis.study import Study

WIDEST_RATIO = 3
"""Limits in percent say nothing if the level would be this many times higher at one than at the other."""


def vague(study: Study, change: Interval, room: float, times: float = 1, widest: float = WIDEST_RATIO) -> bool:
    """`change` happens so many `times`, to a level that has `room` to fall before it is zero."""
    if study.scale.name == "log":
        return 100 + change.high > widest * (100 + change.low)
    measure = study.series.measure
    if (study.series.usable < 0).any() or not measure.has_true_zero:
        return False
    # Limits on both sides of zero that are further apart than that allow anything.
    reach = change.high - change.low if change.low < 0 < change.high else -change.low
    return bool(reach * times > room or change.high * times > measure.bounds[1])
