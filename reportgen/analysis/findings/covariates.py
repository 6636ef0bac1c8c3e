"""What moves with the series."""

from dataclasses import dataclass
from typing import Literal

from reportgen.analysis.findings.common import Interval

LinkVerdict = Literal["higher", "lower", "U-shaped", "hump-shaped", "no clear link"]


@dataclass(frozen=True)
class Effect:
    lag: int
    last_lag: int
    """Where it is beyond `lag`, the term is the covariate's mean over that window."""
    n: int
    per: float
    """A round amount of the covariate, to which `change` refers."""
    percent: bool
    change: Interval
    p_value: float
    adjusted_p_value: float
    """Allowing for all the covariates, lags and shapes that were tested."""
    naive_p_value: float
    """From a plain regression on this term alone."""
    verdict: LinkVerdict
    """At the first lag, that of the `arms` where they have one."""


@dataclass(frozen=True)
class Arms:
    """The first lag's effect on each side of the covariate's median, where the two clearly differ in sign."""

    median: float
    below: Effect
    above: Effect


@dataclass(frozen=True)
class CovariateLink:
    after_season: bool
    """Whether a season was removed first, as well as the trend."""
    effects: tuple[Effect, ...]
    """Each beside the others."""
    correlation_by_lag: tuple[float | None, ...]
    """From lag 0, after removing the season and the trend from both."""
    band: float
    """Correlations within this distance of zero are what chance gives, at any one lag."""
    untested_lags: tuple[int, ...] = ()
    """Lags that were asked for but left too few periods, or nothing to test."""
    sustained: Effect | None = None
    """Of the mean over all the default lags, alone. It finds a link that no one lag can claim from the others."""
    arms: Arms | None = None
