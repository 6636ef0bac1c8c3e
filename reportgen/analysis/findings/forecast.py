"""What comes next, and how well the method has done on this record."""

from dataclasses import dataclass

from reportgen.analysis.findings.common import Skipped
from reportgen.calendars import CycleName


@dataclass(frozen=True)
class Ahead:
    date: str
    position: int
    forecast: float
    """A median, so these do not add up to an expected total; but a named count model gives its mean."""
    lo80: float
    hi80: float
    lo95: float
    hi95: float


@dataclass(frozen=True)
class Errors:
    """Mean absolute errors, all on the same forecasts."""

    forecasts: int
    ours: float
    naive: float
    seasonal_naive: float | None


@dataclass(frozen=True)
class Backtest:
    origins: int
    overall: Errors
    by_step: dict[int, Errors]
    coverage80: float
    coverage95: float
    """From 0 to 1."""
    beats_naive: bool
    beats_seasonal_naive: bool | None
    cycle: CycleName | None = None
    """The seasonal naive repeats the same time of the last such cycle."""


@dataclass(frozen=True)
class Forecast:
    horizon: int
    periods: tuple[Ahead, ...]
    never_sampled: int
    """Periods within the horizon that were left out, as that time of year was never sampled."""
    members: tuple[str, ...]
    """The combined models: `theta`, `smoothing`, `trend_ar`, `climatology_ar`, `airline`, `direct`."""
    weights: dict[str, float]
    """Of the first five's median on each scale (`none`, `sqrt`, `log`) and of `direct`, for the first step."""
    backtest: Backtest | Skipped
    model: str | None = None
    """The name in `analysis.forecast_model`. There are then no members and no weights."""
    cut_short: Skipped | None = None
    """Why that model could not forecast some periods of the horizon."""
    counts: bool = False
    """Whether the values are whole numbers of things. The combination's forecasts and limits then are too."""
    next_season: bool = False
    """Whether the horizon was lengthened to a year, as the season is over or nearly."""
    after_ignored: bool = False
    """Whether the latest period is ignored, so that the forecast runs on from before it."""
    too_vague_beyond: bool = False
    """Whether the default horizon was shortened, as later limits would say next to nothing."""
