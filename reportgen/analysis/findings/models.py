"""The one result type of every model, and the checks of its assumptions."""

from dataclasses import dataclass
from typing import Literal

from reportgen.analysis.findings.common import Interval, Skipped, Test
from reportgen.arrays import Floats
from reportgen.config.analysis import ModelConfig

Verdict = Literal["holds", "doubtful", "fails", "not tested"]
Dynamics = Literal["stationary", "random walk", "explosive"]
TESTS = {
    "linearity": ("reset", "curve_in_time"),
    "normality": ("shapiro_wilk",),
    "constant_variance": ("breusch_pagan", "overdispersion"),
    "independence": ("breusch_godfrey", "portmanteau"),
}
"""The fields of `Checks` on which each verdict rests."""


@dataclass(frozen=True)
class Term:
    estimate: float
    se: float | None
    statistic: float | None
    p_value: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Outlier:
    date: str
    value: float
    fitted: float
    studentized: float


@dataclass(frozen=True)
class Checks:
    linearity: Verdict
    normality: Verdict
    constant_variance: Verdict
    independence: Verdict
    reset: Test | Skipped
    shapiro_wilk: Test | Skipped
    breusch_pagan: Test | Skipped
    ljung_box: Test | Skipped
    breusch_godfrey: Test | Skipped
    max_studentized: float | None
    outlier_count: int
    outliers: tuple[Outlier, ...]
    """The ten largest at most."""
    acf: tuple[float | None, ...]
    band: float
    normal_quantiles: Floats
    sorted_residuals: Floats
    """Standardised, for the Q-Q plot."""
    overdispersion: Test | Skipped = Skipped("not_applicable")  # noqa: RUF009
    """For Poisson: Pearson's chi-square. It counts towards `constant_variance`."""
    portmanteau: Test | Skipped = Skipped("not_applicable")  # noqa: RUF009
    """This project's own joint test of the autocorrelations, which allows for those that fitting the terms itself
    causes. `independence` rests on this and on Breusch-Godfrey. `ljung_box` is the published test, and decides
    nothing."""
    curve_in_time: Test | Skipped = Skipped("not_applicable")  # noqa: RUF009
    """An F test of time and its square. `linearity` rests on it where the fit is flat and RESET cannot run."""


@dataclass(frozen=True)
class Fit:
    spec: ModelConfig
    n: int
    r2: float | None
    adj_r2: float | None
    sigma: float | None
    f: float | None
    f_p_value: float | None
    loglik: float | None
    aic: float | None
    bic: float | None
    durbin_watson: float | None
    terms: dict[str, Term]
    dynamics: Dynamics | None
    """`random walk` includes a root near 1 that the data cannot tell from 1."""
    dispersion: float | None
    """The negative binomial's alpha, or the Poisson's Pearson chi-square over its degrees of freedom."""
    levels: dict[str, dict[str, Interval]]
    """With dummies: for `year`, `month` and so on, each level's adjusted mean in the data's units.

    Levels are numbers as text: months and weekdays from `1` (January, Monday), hours from `0`.
    """
    checks: Checks | Skipped
    fitted: Floats
    """In the data's units, one for each period; NaN where the model has no row."""
    fitted_on_scale: Floats
    residuals: Floats
    """On the model's scale. For the count families, Pearson's."""
    largest_root: float | None = None
    """The modulus behind `dynamics`: for AR(1), the coefficient's absolute value."""
    empty_levels: tuple[str, ...] = ()
    """For the count families: levels, such as `month1`, in which every count is zero. Their rows are left out."""


@dataclass(frozen=True)
class Comparison:
    """BIC on the rows that the compared models share."""

    rows: int
    bic: dict[str, float]
    """Empty where the selected model fits exactly."""
    left_out: tuple[str, ...]
    """Fitted models whose likelihood cannot be compared with the rest."""
    named: bool
    """Whether the config named the models."""


@dataclass(frozen=True)
class Models:
    """Its three fields are at the top level of `results.json`."""

    models: dict[str, Fit | Skipped]
    selected: str | None
    comparison: Comparison
