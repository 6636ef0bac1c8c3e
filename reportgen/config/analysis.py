"""The `analysis` block: the models and the few choices that the methods leave open."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, FiniteFloat, model_validator

from reportgen.config.fields import Block, FirstDay, LastDay, Text, as_list
from reportgen.errors import suggest

MOST_MODELS = 50
MOST_EVENTS = 10


def _in_order(lags: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(sorted(set(lags)))


def _some_in_order(lags: tuple[int, ...]) -> tuple[int, ...]:
    if not lags:
        raise ValueError("give at least one lag; [0] is the same period")
    return _in_order(lags)


def _three_orders(value: Any) -> Any:
    if not isinstance(value, list | tuple) or len(value) != 3:
        raise ValueError("write three orders, autoregressive, differences and moving average, as in [1, 0, 0]")
    return value


Lags = Annotated[
    tuple[Annotated[int, Field(ge=1, le=400)], ...], BeforeValidator(as_list), AfterValidator(_in_order)
]
CovariateLags = Annotated[
    tuple[Annotated[int, Field(ge=0, le=400)], ...], BeforeValidator(as_list), AfterValidator(_some_in_order)
]
Order = Annotated[int, Field(ge=0, le=5)]
Orders = Annotated[tuple[Order, Order, Order], BeforeValidator(_three_orders)]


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
    """The cycle of the seasonal terms. Default: the day for readings within a day, or else the longest that the
    record covers twice. Seasonal ARIMA errors default to the shortest."""
    weekday: bool = False
    """A level for each day of the week, beside a yearly or a daily season."""
    year: bool = False
    """A level for each year, with intervals for comparing years."""
    covariates: dict[Text, CovariateLags] = {}
    """Covariates and their lags: `{MaxTemp: [0, 1]}`."""
    family: Literal["gaussian", "poisson", "negbin"] = "gaussian"
    """The count families model the totals, with the effort as the offset."""
    arima: Orders | None = None
    """ARIMA errors, `[p, d, q]`. A random walk with drift is `{trend: linear, arima: [0, 1, 0]}`."""
    seasonal_arima: Orders | None = None
    """Seasonal ARIMA errors, `[P, D, Q]`."""

    @property
    def orders(self) -> tuple[int, int, int]:
        return self.arima or (0, 0, 0)

    @property
    def seasonal_orders(self) -> tuple[int, int, int]:
        return self.seasonal_arima or (0, 0, 0)

    @property
    def differenced(self) -> bool:
        return self.orders[1] + self.seasonal_orders[1] > 0

    @property
    def arma_terms(self) -> int:
        return sum(self.orders[::2] + self.seasonal_orders[::2])

    @property
    def ordinary(self) -> bool:
        """Whether ordinary least squares on the values themselves fits it."""
        return self.family == "gaussian" and not self.differenced and not self.arma_terms

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        differences = self.orders[1] + self.seasonal_orders[1]
        mistakes = {
            f"`family: {self.family}` cannot have ARIMA errors: use `lags`, or `family: gaussian`": (
                self.family != "gaussian" and (differences or self.arma_terms)
            ),
            "`harmonics` needs `season: harmonic`": self.harmonics != 1 and self.season != "harmonic",
            "`cycle` needs a `season` or a `seasonal_arima`": (
                self.cycle and self.season == "none" and not self.seasonal_arima
            ),
            "`weekday` repeats a season with `cycle: week`: leave one out": (
                self.weekday and self.cycle == "week" and self.season != "none"
            ),
            f"differencing {differences} times removes a {self.trend} trend: leave out `trend` or a difference": (
                differences > {"none": differences, "linear": 1, "quadratic": 2}[self.trend]
            ),
        }
        if found := [message for message, made in mistakes.items() if made]:
            raise ValueError("; ".join(found))
        return self


class IgnoredSpan(Block):
    start: FirstDay | None = None
    """The first day, month or year. Default: the start of the record."""
    end: LastDay | None = None
    """The last day, month or year. Default: the span is not over."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not (self.start or self.end):
            raise ValueError("give a `start`, an `end` or both, as in {start: 2020-03-01, end: 2021-12-31}")
        if self.start and self.end and self.end < self.start:
            raise ValueError(f"`end` ({self.end}) is before `start` ({self.start})")
        return self


class AnalysisConfig(Block):
    alpha: Annotated[float, Field(gt=0, lt=0.5)] = 0.05
    """The level of the tests. Intervals of estimates cover 1 − alpha."""
    transform: Literal["auto", "none", "sqrt", "log"] = "auto"
    """The scale of the season, the trend, the regression models and the covariates' links."""
    horizon: Annotated[int, Field(ge=0, le=1000)] | None = None
    """Periods to forecast; 0 for none. Default: 12, or what suits the spacing and the length of the record."""
    moving_average: Annotated[int, Field(ge=2, le=10_000)] | None = None
    """The width of the moving averages, in periods. Default: what suits the spacing."""
    threshold: FiniteFloat | None = None
    """Your own action threshold, in the series' units. Page one says whether it was reached."""
    compare: Text | None = None
    """With `by`: the group with which each other is compared, as a ratio with its interval."""
    events: Annotated[dict[Text, FirstDay], Field(max_length=MOST_EVENTS)] = {}
    """Named days from which the level may have changed, each to be tested: `{seat-belt law: 1983-02-01}`."""
    ignore: Annotated[tuple[IgnoredSpan, ...], BeforeValidator(as_list)] = ()
    """Spans that are drawn, but kept out of baselines, fits and forecasts: `[{start: 2020-03, end: 2021}]`."""
    covariate_lags: dict[Text, CovariateLags] = {}
    """The lags, in periods, at which to test each covariate: `{rain: [0, 2]}` tests the same period's rain and
    that of two periods before. Default: those in `models`, or a span that suits the spacing."""
    models: Annotated[dict[Text, ModelConfig], Field(max_length=MOST_MODELS)] = {}
    """Models by name. Default: a set that suits the series is fitted and compared."""
    forecast_model: Text | None = None
    """The one of `models` to forecast from. Default: a combination of methods, which is usually more accurate."""

    @model_validator(mode="after")
    def _forecast_model_is_named(self) -> Self:
        if self.forecast_model is not None and self.forecast_model not in self.models:
            raise ValueError(
                f"`forecast_model` is {self.forecast_model!r}, but `models` has no such model."
                f"{suggest(self.forecast_model, self.models)} Describe it there, as in "
                f"`{self.forecast_model}: {{trend: linear, season: dummies}}`"
            )
        return self
