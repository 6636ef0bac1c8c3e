"""Is this period unusual, and when do seasons come?"""

from dataclasses import dataclass
from typing import Literal

from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.findings.description import Point
from reportgen.arrays import Floats, Ints
from reportgen.calendars import CycleName

LatestStatus = Literal["below usual", "usual", "above usual", "far above usual", "cannot tell"]


@dataclass(frozen=True)
class Usual:
    cycle: CycleName | None
    """None: compared with the periods just before."""
    seasons: tuple[int, ...]
    """The turns of the cycle that were used (`Series.place`)."""
    neighbours: int
    """Periods taken on each side of the same slot."""
    values: int
    median: float
    low: float
    high: float
    alert: float
    """Above this, a value is far above usual."""
    score: float
    """How far the latest value lies from the median, in robust standard deviations. It ranks groups."""
    percent_difference: float | None
    checked: int
    fired: int
    """In how many of the `checked` periods of this record the alert rule would have fired."""
    positions: Ints
    """The periods that were used."""
    growth: float = 0.0
    """Where the past seasons grew steadily: how far above the median that growth alone would put this period.
    `alert` and `score` allow for it; the median and the usual range do not."""
    expected: float | None = None
    """The median with that growth, if there is any."""


@dataclass(frozen=True)
class Band:
    """The usual values at each slot of the latest season; NaN where there are too few seasons."""

    median: Floats
    low: Floats
    high: Floats
    alert: Floats


@dataclass(frozen=True)
class ToDate:
    """The season so far, against the same slots of past seasons."""

    kind: Literal["total", "mean"]
    periods: int
    value: float
    usual: float | None
    cycle: CycleName = "year"
    """What the season is: the week for a short daily record, the day or week for readings within a day."""
    missing: int = 0
    """Periods of the season so far that have no complete value, and are in neither `value` nor `usual`."""
    ended: bool = False
    """Whether the latest period is the season's last."""


@dataclass(frozen=True)
class Driver:
    name: str
    value: float
    usual: float | None
    share: float
    """Of the period's total, from 0 to 1."""


@dataclass(frozen=True)
class Threshold:
    value: float
    reached: bool
    streak: int
    """Observed periods in a row, up to the latest, that reached it."""


@dataclass(frozen=True)
class Latest:
    """The last complete period that was observed."""

    date: str
    value: float
    status: LatestStatus
    position: int
    previous: Point | None
    """The last usable period before it."""
    adjacent: bool
    """Whether `previous` is the very period before."""
    usual: Usual | Skipped
    band: Band | None
    to_date: ToDate | None
    drivers: dict[str, tuple[Driver, ...]]
    """For `site` and `species`: at most five, those that add most above their usual first."""
    threshold: Threshold | None
    recent_effort: float | None = None
    """The median effort of the periods just before, where this period's is far less."""


@dataclass(frozen=True)
class SeasonTiming:
    """Onset and end are the periods in which 10% and 90% of the season's sum is reached."""

    year: int
    onset: str
    peak: Point
    end: str
    length: int
    """In periods, from onset to end."""
