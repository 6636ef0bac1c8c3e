"""The series described, in its own units and without a model."""

from dataclasses import dataclass
from typing import Literal

from reportgen.analysis.findings.common import Skipped, Test
from reportgen.arrays import Floats
from reportgen.calendars import CycleName


@dataclass(frozen=True)
class Point:
    date: str
    value: float


@dataclass(frozen=True)
class Summary:
    mean: float
    median: float
    sd: float | None
    lowest: Point
    highest: Point
    """The first of any ties."""
    lowest_ties: int
    highest_ties: int
    """How many periods share the extreme, at least 1."""


@dataclass(frozen=True)
class MovingAverage:
    """NaN wherever the window holds a gap, other than a closing day. An even width is centred as 2 × width."""

    width: int
    centred: Floats
    trailing: Floats


@dataclass(frozen=True)
class Year:
    year: int
    """The year in which the season begins."""
    periods: int
    complete: bool
    """Whether it covers about as much of the season as the other years, and so can be compared with them."""
    mean: float
    """For a rate, the year's total over its effort."""
    total: float | None
    effort: float | None
    peak: Point


@dataclass(frozen=True)
class Profile:
    """The median and the middle half at each slot of a cycle (`Series.place`); NaN where never sampled."""

    cycle: CycleName
    evident: bool
    """Whether the cycle is more than chance and autocorrelation would give. Every stage follows this."""
    peak_slot: int
    peak: float
    trough_slot: int
    trough: float
    median: Floats
    low: Floats
    high: Floats
    detrended: bool = False
    """Whether a strong drift was taken out first, so that the values stand at the record's average level."""
    p_value: float | None = None
    """Of the test behind `evident`."""
    peak_span: tuple[int, int] | None = None
    trough_span: tuple[int, int] | None = None
    """The first and last slot that cannot be told from the extreme; None if such slots lie in several places."""


@dataclass(frozen=True)
class Decomposition:
    """STL on the analysis scale, with NaN at the gaps. Strengths run from 0 to 1."""

    cycle: CycleName
    seasonal_strength: float
    trend_strength: float
    bridged: int
    """Gaps that were bridged so that STL could run."""
    trend: Floats
    seasonal: Floats
    remainder: Floats


@dataclass(frozen=True)
class Memory:
    """From lag 1. Only true neighbours are paired."""

    pairs: int
    lag1: float
    """Pearson's correlation of each value with the one before."""
    acf: tuple[float | None, ...]
    pacf: tuple[float | None, ...]
    band: float
    ljung_box: Test | Skipped
    verdict: Literal["strong", "some", "alternating", "not detected", "cannot tell"]


@dataclass(frozen=True)
class Stationarity:
    adf: Test
    """With a trend."""
    kpss: Test
    """About a level. Its p-value is clipped to the table's range, 0.01 to 0.1."""
    verdict: Literal["stationary", "trend stationary", "wandering", "conflicting", "undecided"]
    kpss_trend: Test | None = None
    """About a line."""
    after_season: bool = False
    """Whether an evident cycle, too long for the tests' lags to span, was taken out first."""


@dataclass(frozen=True)
class Description:
    summary: Summary
    moving_average: MovingAverage | Skipped
    years: tuple[Year, ...]
    """Empty for yearly data, and for a record within one year."""
    profiles: tuple[Profile, ...]
    """One for each of `Series.cycles`, the main cycle first."""
    decomposition: Decomposition | Skipped
    memory: Memory | Skipped
    stationarity: Stationarity | Skipped
