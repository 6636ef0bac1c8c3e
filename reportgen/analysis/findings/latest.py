"""Is this period unusual, and when do seasons come?"""

from dataclasses import dataclass
from typing import Literal

from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.findings.description import Point
from reportgen.arrays import Floats, Ints
from reportgen.calendars import CycleName

LatestStatus = Literal["far below usual", "below usual", "usual", "above usual", "far above usual", "cannot tell"]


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
    """Of the baseline, carried along with any steady growth or decline."""
    low: float
    high: float
    """With `low`, the range that holds about 80% of ordinary periods."""
    alert: float
    """Above this, a value is far above usual."""
    far_low: float
    """Below this, a value is far below usual."""
    score: float
    """How far the latest value lies from the median, in robust standard deviations. It ranks groups."""
    percent_difference: float | None
    checked: int
    within: int
    fired: int
    """How many of the `checked` periods of this record would have been usual, and how many far above it."""
    positions: Ints
    """The periods that were used."""
    growth: float = 0.0
    """The part of `median` that is steady growth or, if negative, decline."""
    expected: float | None = None
    """The median again, if it was carried along."""
    ignores: CycleName | None = None
    """A cycle that may matter, but of which too few turns are known."""
    years_back: int = 0
    """A short baseline that lay in a slump or an ignored span was taken from so many years earlier."""
    without_wave: bool = False
    """Whether periods many times as high as the rest were left out of a short baseline."""
    without_slump: bool = False
    """Whether a long slump that has ended was left out of the earlier years."""
    holiday: bool = False
    """Whether this day stood out in earlier years too, and its range allows for that."""
    other_sites: bool = False
    """Whether past values moved by much when they were taken to this period's sites."""


@dataclass(frozen=True)
class Band:
    """What was usual for each period of the last seasons, to the end of the latest, or else NaN."""

    positions: Ints
    median: Floats
    low: Floats
    high: Floats
    alert: Floats
    growth: Floats


@dataclass(frozen=True)
class PastMean:
    """The plain mean of the same period in those of the last five years that have it."""

    years: int
    mean: float
    percent: float | None
    """The latest value as a percentage of it."""


@dataclass(frozen=True)
class Extreme:
    side: Literal["highest", "lowest"]
    among: Literal["record", "season", "since", "few"]
    """All periods, those at the same time of year, those after `since`, or all but a few `rivals`."""
    since: str
    """The record's first period, or the last that was as high or as low."""
    rivals: int = 0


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
    """The last usable period before it, unless an off-season lies between."""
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
    after_off_season: bool = False
    early_alert: float | None = None
    """Where there is too little history for a usual range: the alert level, which the value did not pass."""
    year_ago: Point | None = None
    """The same time last year, where the baseline is not that of past years."""
    past_mean: PastMean | None = None
    record: Extreme | None = None
    day: "Latest | None" = None
    """For readings within a day: the last whole day, judged among days."""


@dataclass(frozen=True)
class SeasonTiming:
    """Onset and end are the periods in which 10% and 90% of the season's sum is reached."""

    year: int
    onset: str
    peak: Point
    end: str
    length: int
    """In periods, from onset to end."""


UntimedReason = Literal["unfinished", "begun", "few_periods", "gaps", "little_effort", "few_counted", "cut_short"]


@dataclass(frozen=True)
class Untimed:
    """A season that was sampled, but not enough to say when it came."""

    year: int
    reason: UntimedReason
