"""Is it really going up?"""

from dataclasses import dataclass
from typing import Literal

from reportgen.analysis.findings.common import Interval, Skipped
from reportgen.analysis.findings.description import Point
from reportgen.arrays import Floats, Ints

Evidence = Literal["clear", "some", "fluctuation", "conflict", "uneven", "unsettled", "none", "exact", "constant"]
Per = Literal["year", "month", "week", "day", "hour"]
Verdict = Literal["rising", "falling", "no clear trend", "too short"]
Course = Literal[
    "rose",
    "fell",
    "rose, then fell",
    "fell, then rose",
    "rose, then levelled",
    "fell, then levelled",
    "no clear change",
]


@dataclass(frozen=True)
class Path:
    """The smoothed level, in the data's units and without the season."""

    course: Course
    start: Point
    turn: Point | None
    """Where it turned or levelled; or, for a plain rise or fall, an early extreme from which that began."""
    end: Point
    lowest: float
    highest: float
    block: int
    """The periods that were averaged into each point of the smooth."""
    line: Floats
    straight: bool = False
    """Whether it is the fitted line: the rise or fall is steady, and the smooth shows no more than chance."""
    rebound: Point | None = None
    """Where a late move back began that is too small to be a turn."""
    swing: Point | None = None
    """How far that move went, if it was much further than where the level ends."""
    setback: tuple[Point, Point] | None = None
    """The ends of a large move the other way, within a rise or fall."""
    steepest: tuple[Point, Point] | None = None
    """The ends of a short stretch that holds most of a plain rise or fall."""
    drifted: bool = False
    """Whether, without a clear course, it still ends visibly far from where it began."""
    extremes: tuple[Point, Point] | None = None
    """The lowest and the highest point, where it has no clear course but swings far beyond its noise."""
    ends_apart: bool = False
    """Whether, without a clear course, its ends lie far apart, and its first and last quarters do too."""


@dataclass(frozen=True)
class Recent:
    """The test for a steady trend on the last third of the record. Its change is in the whole trend's units."""

    since: str
    verdict: Verdict
    p_value: float
    change: Interval
    differs: Literal["direction", "faster", "slower"] | None
    """How it departs from the course or the rate of the whole, if it clearly does."""


@dataclass(frozen=True)
class Step:
    """A change of level that describes the data better than a line. Levels are in the data's units."""

    last_before: str
    first_after: str
    before: float
    after: float
    p_value: float
    line: Floats
    position: int = 0
    """Of the first period after it."""
    recent: bool = False
    """Whether it lies in the last eighth. `before` is then what the earlier level would have given since."""
    since: Path | None = None
    """The level after it, unless that is flat."""


@dataclass(frozen=True)
class Event:
    """The change of level from a named day on."""

    date: str
    verdict: Literal["higher", "lower", "no clear change"]
    p_value: float
    percent: bool
    change: Interval
    vague: bool
    """Whether a limit of `change` is impossible, or too wide to say anything."""
    position: int
    """Of the first period after it."""
    periods: int
    mean_before: float
    mean: float
    """Of the periods since."""
    expected: Floats
    """What the earlier periods alone led to expect, from then on."""
    onset: int = 1
    """The periods over which the change set in."""
    faded: bool = False
    """Whether little of it is left at the end of the record."""


@dataclass(frozen=True)
class Settling:
    """The change and its interval, as estimated from the data up to each of some periods."""

    positions: Ints
    estimate: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Trend:
    verdict: Verdict
    """Is there a steady trend? What the level did is the `course`."""
    evidence: Evidence
    """`fluctuation`: only plain OLS finds a trend. `conflict`: the pooled slope and the drawn line disagree.
    `uneven`: the logs or roots have a trend, but the mean has none.
    `unsettled`: the p-value has only just passed alpha, and may cross back next week.
    `exact`: a line and the season leave nothing over, so there is no p-value; if that line is level, the verdict
    is "no clear trend". `constant`: there is no change, p-value or line."""
    n: int
    short_record: bool
    too_short: Skipped | None = None
    p_value: float | None = None
    per: Per | None = None
    """The time to which `change` refers. It is shorter than a year only where the record is."""
    percent: bool = False
    """Whether `change` is in percent, and not in the data's units."""
    change: Interval | None = None
    change_per_year: Interval | None = None
    """`change` where `per` is a year; otherwise None."""
    slope: float | None = None
    """For one period, on the analysis scale."""
    se: float | None = None
    harmonics: int = 0
    ols_change: Interval | None = None
    ols_p_value: float | None = None
    residual_lag1: float | None = None
    effective_n: float | None = None
    step: Step | None = None
    settling: Settling | None = None
    line: Floats | None = None
    """The line to draw, in the data's units, without the season."""
    cycles: tuple[str, ...] = ()
    """The cycles (`day`, `week`, `year`) that the `harmonics`, counted in pairs, belong to."""
    may_be_seasonal: bool = False
    """The record is under two years long, so a rise, fall or step may be the time of year or one odd year.
    It describes this record and must not be worded as a long-run trend."""
    block: int = 1
    """The periods that were averaged into each point of the test. More than 1 only in very long records."""
    course: Course = "no clear change"
    path: Path | None = None
    """Of the whole record, or of the part before a step. None for values that never vary."""
    recent: Recent | None = None
    vague: bool = False
    """Whether a limit of `change` is more than the quantity could keep up, or too wide to say anything."""
    like_with_like: bool = False
    """Whether the sites change, so that all of this is of the values that one fixed set would have given."""

    @property
    def has_one_rate(self) -> bool:
        """A rate, or a verdict on it, would misdescribe a record that stepped, turned or levelled."""
        return not self.step and "," not in self.course

    @property
    def beyond_its_rate(self) -> bool:
        """Whether the level did something that the verdict on a steady trend does not say."""
        said = {"rising": "rose", "falling": "fell"}.get(self.verdict, "no clear change")
        return not self.has_one_rate or self.course != said
