"""The `analysis` block: the models and the few choices that the methods leave open."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, FiniteFloat

from reportgen.config.fields import Block, Text, as_list

Lags = Annotated[tuple[Annotated[int, Field(ge=1, le=400)], ...], BeforeValidator(as_list)]
CovariateLags = Annotated[tuple[Annotated[int, Field(ge=0, le=400)], ...], BeforeValidator(as_list)]
Order = Annotated[int, Field(ge=0, le=5)]


class ModelConfig(Block):
    """One model. A term that is not named is absent, so `{}` is the mean."""

    trend: Literal["none", "linear", "quadratic"] = "none"
    """The terms in time."""
    lags: Lags = ()
    """Earlier values to regress on. `[1]` is AR(1), the first-order Markov model."""
    season: Literal["none", "harmonic", "dummies"] = "none"
    """Sine and cosine waves, or a level for each month, week, weekday or hour."""
    harmonics: Annotated[int, Field(ge=1, le=26)] = 1
    """The number of sine and cosine pairs."""
    cycle: Literal["day", "week", "year"] | None = None
    """The cycle of the seasonal terms. Default: the longest that the record covers twice."""
    year: bool = False
    """A level for each year, with intervals for comparing years."""
    covariates: dict[Text, CovariateLags] = {}
    """Covariates and their lags: `{MaxTemp: [0, 1]}`."""
    family: Literal["gaussian", "poisson", "negbin"] = "gaussian"
    """The count families model the totals, with the effort as the offset."""
    arima: tuple[Order, Order, Order] | None = None
    """ARIMA errors, `[p, d, q]`. A random walk with drift is `{trend: linear, arima: [0, 1, 0]}`."""
    seasonal_arima: tuple[Order, Order, Order] | None = None
    """Seasonal ARIMA errors, `[P, D, Q]`."""


class AnalysisConfig(Block):
    alpha: Annotated[float, Field(gt=0, lt=0.5)] = 0.05
    """The level of the tests. Intervals of estimates cover 1 − alpha."""
    transform: Literal["auto", "none", "sqrt", "log"] = "auto"
    """The scale of the regression models and the trend."""
    horizon: Annotated[int, Field(ge=0, le=1000)] | None = None
    """Periods to forecast; 0 for none. Default: 12, or what suits the spacing and the length of the record."""
    moving_average: Annotated[int, Field(ge=2, le=10_000)] | None = None
    """The width of the moving averages, in periods. Default: what suits the spacing."""
    threshold: FiniteFloat | None = None
    """Your own action threshold, in the series' units. Page one says whether it was reached."""
    covariate_lags: dict[Text, CovariateLags] = {}
    """The lags at which to test each covariate. Default: the lags in `models`, or else 0."""
    models: dict[Text, ModelConfig] = {}
    """Models by name. Default: a set that suits the series is fitted and compared."""
