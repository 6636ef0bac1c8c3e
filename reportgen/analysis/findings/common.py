"""Values that several findings share."""

from dataclasses import dataclass
from typing import Literal

Reason = Literal[
    "too_short",  # found observations, where needed are
    "constant",  # the values never vary
    "exact_fit",  # nothing is left to test
    "no_cycle",  # the spacing has no cycle, or the record is too short to show it
    "too_many_gaps",
    "collinear",  # some terms cannot be told apart
    "not_counts",  # a count family on values that are not whole and non-negative
    "not_converged",
    "too_large",  # found, where needed is the limit
    "lagged_response",  # the test is not valid beside a lagged response
    "not_applicable",
    "not_requested",
    "never_sampled",  # the periods ahead fall at a time of year that was never sampled
    "future_covariates",  # the model needs covariates for periods that have not come
    "new_year",  # the model has a level for each year, and none for the one ahead
    "stale",  # the data has stopped, so the periods that follow it are not the future
]


@dataclass(frozen=True)
class Skipped:
    """Why something could not be computed. `templates/sentences/common.toml` has a sentence for each reason."""

    skipped: Reason
    needed: int | None = None
    found: int | None = None


@dataclass(frozen=True)
class Interval:
    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class Test:
    statistic: float
    p_value: float | None
    lags: int | None = None


@dataclass(frozen=True)
class Stretch:
    """Periods that follow one another."""

    first: str
    last: str
    position: int
    periods: int
