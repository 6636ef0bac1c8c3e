"""The forecast of one series, with its backtest."""

import numpy as np

from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.findings.forecast import Ahead, Forecast
from reportgen.analysis.forecast.backtest import choose_origins, score
from reportgen.analysis.forecast.combine import combine
from reportgen.analysis.forecast.histories import longest_history
from reportgen.analysis.study import Study, observed
from reportgen.analysis.thresholds import FEWEST_TO_MODEL
from reportgen.arrays import Floats
from reportgen.calendars import Calendar
from reportgen.series.series import Series

YEARS_AHEAD, WEEKS_AHEAD = 5, 12
LONGEST_WITHIN_A_DAY = 48


def forecast(study: Study) -> Forecast | Skipped:
    series, settings = study.series, study.settings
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
    horizon = settings.horizon or min(_natural_horizon(series.calendar), (last - int(known[0]) + 1) // 2)
    origins = choose_origins(series, values)
    # Corrections at the end have been reported already, so the forecast steps over them.
    passed = int(np.flatnonzero(~np.isnan(observed(study.reported)))[-1]) - last
    combined = combine(study, values, np.append(origins, last), passed + horizon)
    periods = _periods(series, last + passed, combined.quantiles[:, -1, passed:])
    if not periods:
        return Skipped("never_sampled")
    return Forecast(
        horizon=horizon,
        periods=periods,
        never_sampled=horizon - len(periods),
        members=tuple(name for name, took_part in combined.members.items() if took_part[-1]),
        scale=study.scale.name,
        backtest=score(series, values, origins, combined.quantiles[:, :-1, :horizon]),
    )


def _natural_horizon(calendar: Calendar) -> int:
    """A day of readings, two weeks of days, two years of quarters, a year of months, or else twelve weeks."""
    if not calendar.cycles:
        return YEARS_AHEAD
    slots = calendar.cycles[0].slots
    if calendar.subdaily:
        return min(slots, LONGEST_WITHIN_A_DAY)
    return 2 * slots if slots < 12 else slots if slots <= 13 else round(WEEKS_AHEAD * slots / 52)


def _periods(series: Series, last: int, quantiles: Floats) -> tuple[Ahead, ...]:
    steps = np.flatnonzero(~np.isnan(quantiles[0]))
    positions = last + 1 + steps
    rows = zip(series.dates(positions), positions.tolist(), quantiles.T[steps].tolist(), strict=True)
    return tuple(Ahead(date, at, mid, lo80, hi80, lo95, hi95) for date, at, (lo95, lo80, mid, hi80, hi95) in rows)
