"""What page one says and draws of a value's sampling interval, and of the pools behind it."""

import numpy as np

from reportgen.analysis.findings.latest import Latest
from reportgen.arrays import Floats, Ints, take
from reportgen.report.charts import GREY, Mark
from reportgen.report.subject import Subject
from reportgen.series.series import Series

MOST_INTERVALS = 60
SAYS_NOTHING = 5
"""Times the highest value on record. An interval from two unlike catches can reach that far."""
ROOM = 1.6
"""How far intervals may stretch the value axis, as a multiple of the highest thing that it must hold."""


def interval(series: Series, position: int) -> tuple[float, float] | None:
    if series.low is None or series.high is None or np.isnan(series.high[position]):
        return None
    return float(series.low[position]), float(series.high[position])


def has_lower_bound(series: Series, *dates: str) -> bool:
    """Whether the value of any of these periods is only a lower bound."""
    return bool(series.pools and set(dates) & set(series.dates(np.flatnonzero(series.pools.all_positive))))


def comparable(series: Series, *dates: str) -> bool:
    """A lower bound, or a rate from a few insects, is neither up nor down."""
    return not has_lower_bound(series, *dates) and set(dates).isdisjoint(
        series.dates(np.flatnonzero(series.imprecise))
    )


def amount(subject: Subject, latest: Latest) -> str:
    """The value in words, with its interval."""
    series, units = subject.series, subject.units
    value = units.amount(latest.value)
    if not (ends := interval(series, latest.position)):
        return value
    if not series.pools and ends[1] > SAYS_NOTHING * np.nanmax(series.value) > 0:
        return value
    name = "bound" if has_lower_bound(series, latest.date) else "estimate"
    return subject.say.about("uncertainty")(name, value=value, low=ends[0], span=units.between(*ends))


def pools(subject: Subject, position: int) -> str:
    say, series = subject.say.about("uncertainty"), subject.series
    if not (counts := series.pools):
        return ""
    tested, positive = int(counts.tested[position]), int(counts.positive[position])
    found = "all" if positive == tested else "none" if not positive else "single" if positive == 1 else "some"
    conditions = {
        f"pools.{found}": tested,
        "nothing_caught": not tested,
        "few": series.imprecise[position],
        "unused": int(counts.unused[position]),
    }
    insects = say("insects", count=int(counts.insects[position]))
    return say.those(conditions, positive=positive, insects=insects)


def marks(subject: Subject, positions: Ints, latest: int, others: list[Mark]) -> list[Mark]:
    """Each period's interval, or only the latest's among many. They are cut off before they flatten the rest."""
    series, say = subject.series, subject.say.about("uncertainty")
    if series.low is None or series.high is None:
        return []
    shown = positions if len(positions) <= MOST_INTERVALS else np.array([latest])
    low, high = take(series.low, shown), take(series.high, shown)
    heights: Floats = np.concatenate([mark.points[1] for mark in others])
    top = ROOM * np.nanmax(heights) or float(np.nanmin(np.r_[high, np.inf])) * ROOM
    label = say("key.cut", key=say("key")) if (high > top).any() else say("key")
    return [
        Mark("sticks", shown, np.minimum(high, top), GREY, 1.2, label, base=np.minimum(low, top), told=[low, high])
    ]
