"""Is it really going up, and what moves with it?"""

from dataclasses import dataclass
from typing import Literal

from reportgen.analysis.findings.common import Interval, Skipped
from reportgen.arrays import Floats, Ints

Evidence = Literal["clear", "some", "fluctuation", "conflict", "none", "exact", "constant"]
Per = Literal["year", "month", "week", "day", "hour"]


@dataclass(frozen=True)
class Step:
    """A change of level that describes the data better than a line. Levels are in the data's units."""

    last_before: str
    first_after: str
    before: float
    after: float
    p_value: float
    line: Floats


@dataclass(frozen=True)
class Settling:
    """The change and its interval, as estimated from the data up to each of some periods."""

    positions: Ints
    estimate: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Trend:
    verdict: Literal["rising", "falling", "no clear trend", "too short"]
    evidence: Evidence
    """`fluctuation`: only plain OLS finds a trend. `conflict`: the pooled slope and the drawn line disagree.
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


@dataclass(frozen=True)
class Effect:
    lag: int
    n: int
    per: float
    """A round amount of the covariate, to which `change` refers."""
    percent: bool
    change: Interval
    p_value: float
    adjusted_p_value: float
    """Allowing for all the covariates and lags that were tested."""
    naive_p_value: float
    """From a plain regression on the covariate alone."""
    verdict: Literal["higher", "lower", "no clear link"]


@dataclass(frozen=True)
class CovariateLink:
    after_season: bool
    """Whether a season was removed first, as well as the trend."""
    effects: tuple[Effect, ...]
    correlation_by_lag: tuple[float | None, ...]
    """From lag 0, after removing the season and the trend from both."""
    band: float
    """Correlations within this distance of zero are what chance gives, at any one lag."""
    untested_lags: tuple[int, ...] = ()
    """Lags that were asked for but left too few periods, or nothing to test."""
