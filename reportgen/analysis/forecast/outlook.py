"""The forecast of one series, with its backtest."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.findings.forecast import Ahead, Forecast
from reportgen.analysis.forecast.backtest import MOST_ORIGINS, choose_origins, score
from reportgen.analysis.forecast.combine import Combined, combine, never_negative
from reportgen.analysis.forecast.histories import longest_history, look_back
from reportgen.analysis.forecast.named import from_model, most_origins, obstacle
from reportgen.analysis.forecast.off_season import never_sampled, season_is_over
from reportgen.analysis.holidays import find_holidays
from reportgen.analysis.study import Study, counted, observed, whole_values
from reportgen.analysis.thresholds import FEWEST_TO_MODEL
from reportgen.arrays import Floats, Ints
from reportgen.calendars import Calendar
from reportgen.config.analysis import ModelConfig
from reportgen.series.series import Series

YEARS_AHEAD, WEEKS_AHEAD = 5, 12
LONGEST_WITHIN_A_DAY = 48
STRAY = 0.01
"""Negative values that are no more than this share of all, in number and in size, count as zero."""
VAGUE = 5
"""The default horizon stops before a 95% interval that is this many times as wide as the record's range."""


@dataclass(frozen=True)
class _Plan:
    values: Floats
    spec: ModelConfig | None
    origins: Ints
    """The backtest's, and then the last period that may be used."""
    passed: int
    """Corrections and ignored periods after that. They have been reported, so the forecast steps over them."""
    horizon: int
    next_season: bool
    counts: bool


def forecast(study: Study) -> Forecast | Skipped:
    values = observed(study.series)
    if not study.settings.forecast_model and _has_stray_negatives(study, values):
        values = np.maximum(values, 0)
    if refusal := _refusal(study, values):
        return refusal
    plan = _plan(study, values)
    made = _make(study, plan)
    return made if isinstance(made, Skipped) else _present(study, plan, made)


def _has_stray_negatives(study: Study, values: Floats) -> bool:
    """A gauge reads just under zero now and then, and a count is corrected. Neither is to be forecast."""
    below = values[values < 0]
    if not len(below) or not study.series.measure.has_true_zero:
        return False
    return bool(len(below) <= STRAY * np.sum(values >= 0) and -below.min() <= STRAY * np.nanmax(values))


def _plan(study: Study, values: Floats) -> _Plan:
    series, settings, known = study.series, study.settings, np.flatnonzero(~np.isnan(values))
    last, reported = int(known[-1]), int(np.flatnonzero(~np.isnan(whole_values(study.reported)))[-1])
    horizon = settings.horizon or min(_natural_horizon(series.calendar), (last - int(known[0]) + 1) // 2)
    next_season = not settings.horizon and season_is_over(look_back(study, values, np.array([reported]), horizon))
    spec = settings.models[settings.forecast_model] if settings.forecast_model else None
    origins = np.append(choose_origins(series, values, most_origins(spec) if spec else MOST_ORIGINS), last)
    counts = not series.measure.per and counted(series, known) and not (values[known] % 1).any()
    horizon = int(series.calendar.per_year) if next_season else horizon
    return _Plan(values, spec, origins, reported - last, horizon, next_season, counts)


def _present(study: Study, plan: _Plan, made: Combined) -> Forecast | Skipped:
    values, origins, passed = plan.values, plan.origins, plan.passed
    unsampled = never_sampled(look_back(study, values, origins, passed + plan.horizon))
    quantiles, reported = np.where(unsampled, np.nan, made.quantiles), int(origins[-1]) + passed
    horizon = study.settings.horizon or _informative_steps(quantiles[:, -1, passed:], values)
    quantiles, left_out = quantiles[..., : passed + horizon], int(unsampled[-1, passed : passed + horizon].sum())
    quantiles[..., :passed] = np.nan  # So that the track record is of forecasts from as far back.
    periods = _periods(study.series, reported, quantiles[:, -1, passed:])
    cut_short = obstacle(plan.spec) if plan.spec and len(periods) + left_out < horizon else None
    if not periods:
        return cut_short or Skipped("never_sampled")
    return Forecast(
        horizon=horizon,
        periods=periods,
        never_sampled=left_out,
        members=made.models,
        weights=made.weights,
        backtest=score(study.series, values, origins[:-1], quantiles[:, :-1]),
        model=study.settings.forecast_model,
        cut_short=cut_short,
        counts=plan.counts,
        next_season=plan.next_season,
        after_ignored=bool(study.ignored[reported]),
        too_vague_beyond=horizon < plan.horizon,
    )


def _informative_steps(quantiles: Floats, values: Floats) -> int:
    """Those before the first whose interval says next to nothing; but the first forecast is always given."""
    widths = quantiles[-1] - quantiles[0]
    vague = (widths > VAGUE * (np.nanmax(values) - np.nanmin(values))) & (np.cumsum(~np.isnan(widths)) > 1)
    return int(vague.argmax()) if vague.any() else len(vague)


def _refusal(study: Study, values: Floats) -> Skipped | None:
    if study.settings.horizon == 0:
        return Skipped("not_requested")
    known = np.flatnonzero(~np.isnan(values))
    if len(known) < FEWEST_TO_MODEL:
        return Skipped("too_short", FEWEST_TO_MODEL, len(known))
    recent = values[known[known > known[-1] - longest_history(study.series)]]
    if len(recent) < FEWEST_TO_MODEL:
        return Skipped("too_many_gaps")
    return Skipped("constant") if recent.min() == recent.max() else None


def _make(study: Study, plan: _Plan) -> Combined | Skipped:
    """A named model's numbers are left unrounded, so that they can be checked against R."""
    steps = plan.passed + plan.horizon
    if plan.spec is None:
        combined = _around_holidays(study, plan, steps)
        return replace(combined, quantiles=combined.quantiles.round()) if plan.counts else combined
    quantiles = from_model(study, plan.spec, plan.origins, steps)
    if isinstance(quantiles, Skipped):
        return quantiles
    return Combined(np.maximum(quantiles, 0) if never_negative(study, plan.values) else quantiles, (), {})


def _around_holidays(study: Study, plan: _Plan, steps: int) -> Combined:
    """The forecast of ordinary days, times what each holiday did in earlier years."""
    size = len(plan.values)
    days = np.arange(max(plan.origins.min() - longest_history(study.series), 0), size + steps)
    holidays = find_holidays(study.series, plan.values, days)
    # A day that was shut says nothing of the ordinary level.
    usual = np.r_[np.ones(days[0]), np.where(holidays.usual > 0, holidays.usual, 1)][:size]
    combined = combine(study, plan.values / usual, plan.origins, steps)
    factors = np.array([holidays.least, holidays.least, holidays.usual, holidays.most, holidays.most])
    targets = plan.origins[:, None] + np.arange(1, steps + 1)
    return replace(combined, quantiles=study.bounded(combined.quantiles * factors[:, targets - days[0]]))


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
