"""The forecast of one series, with its backtest."""

import numpy as np

from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.findings.forecast import Ahead, Forecast
from reportgen.analysis.forecast.backtest import choose_origins, score
from reportgen.analysis.forecast.combine import combine
from reportgen.analysis.forecast.histories import longest_history
from reportgen.analysis.forecast.scales import SCALES
from reportgen.analysis.observed import observed
from reportgen.analysis.thresholds import FEWEST_TO_MODEL
from reportgen.arrays import Floats
from reportgen.config.analysis import AnalysisConfig
from reportgen.series.series import Series

HORIZONS = {"day": 14, "fortnight": 6, "quarter": 8, "year": 5}
USUAL_HORIZON = 12
LONGEST_WITHIN_A_DAY = 48


def forecast(series: Series, settings: AnalysisConfig) -> Forecast | Skipped:
    if settings.horizon == 0:
        return Skipped("not_requested")
    values = observed(series)
    known = np.flatnonzero(~np.isnan(values))
    if len(known) < FEWEST_TO_MODEL:
        return Skipped("too_short", FEWEST_TO_MODEL, len(known))
    last = int(known[-1])
    recent = values[known[known > last - longest_history(series)]]
    if len(recent) < FEWEST_TO_MODEL:
        return Skipped("too_many_gaps")
    if recent.min() == recent.max():
        return Skipped("constant")
    horizon = settings.horizon or _default_horizon(series, last - int(known[0]) + 1)
    origins = choose_origins(series, values)
    combined = combine(series, values, np.append(origins, last), horizon)
    is_share = series.measure.unit == "%" and recent.min() >= 0 and recent.max() <= 100
    periods = _periods(series, last, np.minimum(combined.quantiles[:, -1], 100 if is_share else np.inf))
    if not periods:
        return Skipped("never_sampled")
    return Forecast(
        horizon=horizon,
        periods=periods,
        never_sampled=horizon - len(periods),
        members=tuple(name for name, took_part in combined.members.items() if took_part[-1]),
        scale=SCALES[combined.scales[-1]].name,
        backtest=score(series, values, origins, combined.quantiles[:, :-1]),
    )


def _default_horizon(series: Series, span: int) -> int:
    """What suits the spacing, but no more than half the record."""
    calendar = series.calendar
    if calendar.subdaily:
        return min(calendar.cycles[0].slots, LONGEST_WITHIN_A_DAY, span // 2)
    return min(HORIZONS.get(calendar.every, USUAL_HORIZON), span // 2)


def _periods(series: Series, last: int, quantiles: Floats) -> tuple[Ahead, ...]:
    steps = np.flatnonzero(~np.isnan(quantiles[0]))
    positions = last + 1 + steps
    rows = zip(series.dates(positions), positions.tolist(), quantiles.T[steps].tolist(), strict=True)
    return tuple(Ahead(date, at, mid, lo80, hi80, lo95, hi95) for date, at, (lo95, lo80, mid, hi80, hi95) in rows)
