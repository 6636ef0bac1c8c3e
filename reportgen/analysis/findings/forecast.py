"""What comes next, and how well the method has done on this record."""

from dataclasses import dataclass

from reportgen.analysis.findings.common import Skipped
from reportgen.calendars import CycleName


@dataclass(frozen=True)
class Ahead:
    date: str
    position: int
    forecast: float
    """A median, so these do not add up to an expected total."""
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
    """The combined models: `theta`, `smoothing`, `trend_ar`, `climatology_ar`, `airline`."""
    scale: str
    """The name of `Findings.scale`."""
    backtest: Backtest | Skipped
