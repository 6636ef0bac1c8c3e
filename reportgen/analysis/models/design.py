"""From a model's config to its columns, on the rows that it can use."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np

from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.nan_statistics import varies
from reportgen.analysis.study import Study
from reportgen.analysis.terms import harmonics, lagged
from reportgen.analysis.years import season_years
from reportgen.arrays import Bools, Floats, Ints
from reportgen.calendars import DAY, Cycle
from reportgen.config.analysis import ModelConfig
from reportgen.errors import InputError
from reportgen.series.series import Series

MOST_CELLS = 20_000_000
"""Rows times terms."""
YEAR_PARTS = {4: "quarter", 12: "month", 26: "fortnight", 52: "week"}
"""By the number in a year. Any other is a `period`."""


@dataclass(frozen=True)
class Design:
    """Columns are centred and scaled, so that they are of like size. A differenced model's are differences.

    A term's own column is `columns * spreads + centres`, and the response is `response * unit + centre`.
    """

    spec: ModelConfig
    at: Ints
    """The rows' positions in the series."""
    names: tuple[str, ...]
    columns: Floats
    centres: Floats
    spreads: Floats
    response: Floats
    centre: float
    unit: float
    rounding: float
    """A residual of `response` below this is only rounding."""
    period: int
    """Of the seasonal ARIMA terms."""
    exposure: Floats
    """For the count families."""
    factors: dict[str, Ints] = field(default_factory=dict)
    """Each period's level of `month`, `year` and so on."""
    levels: dict[str, Ints] = field(default_factory=dict)
    """Those that are fitted. The first is the baseline, and has no column."""
    empty: dict[str, dict[int, Floats]] = field(default_factory=dict)
    """For the count families: the exposures of the levels in which nothing was ever counted. They have no rows."""


def weekdays(series: Series) -> Ints:
    """From Monday, which is 1."""
    return (series.starts.astype(np.int64) // DAY + 3) % 7 + 1


def _exposure(series: Series) -> Floats:
    return np.ones(len(series)) if series.exposure is None else series.exposure


def _counts(series: Series) -> Floats:
    totals = series.value if series.effort is None or series.total is None else series.total
    return np.where(np.isnan(series.usable) | ~(_exposure(series) > 0), np.nan, totals)


def count_terms(series: Series) -> Floats:
    """What a count family takes for a lagged value."""
    return np.log((np.abs(_counts(series)) + 1) / _exposure(series))


def _season_levels(series: Series, cycle: Cycle) -> tuple[str, Ints]:
    """Months and weeks are numbered from January, whenever the season starts."""
    if cycle.name == "week":
        return "weekday", weekdays(series)
    if cycle.name == "day":
        return "hour", series.starts.astype(np.int64) % DAY // 3600
    if series.calendar.seconds == DAY:
        return "month", series.starts.astype("datetime64[M]").astype(np.int64) % 12 + 1
    slots = series.calendar.place(series.first + series.positions, cycle)[1]
    return YEAR_PARTS.get(cycle.slots, "period"), slots + 1


def _season_cycle(series: Series, spec: ModelConfig) -> Cycle | None:
    """The cycle that the config names, or else the main one, or else, in a short record, the shortest."""
    offered = series.calendar.cycles
    if spec.cycle:
        return next((cycle for cycle in offered if cycle.name == spec.cycle), None)
    return (series.cycle if spec.season != "none" else None) or next(iter(offered), None)


def build_design(study: Study, spec: ModelConfig) -> Design | Skipped:
    series = study.series
    cycle = _season_cycle(series, spec) if spec.season != "none" or spec.seasonal_arima else None
    daily = any(offered.name == "week" for offered in series.calendar.cycles)
    if (cycle is None and (spec.season != "none" or spec.seasonal_arima)) or (spec.weekday and not daily):
        return Skipped("no_cycle")
    period = (cycle if spec.cycle else series.calendar.cycles[0]).slots if cycle else 0
    response = study.on_scale if spec.family == "gaussian" else _counts(series)
    columns, factors = _numeric_columns(series, response, spec, cycle), _factors(series, spec, cycle)
    complete = ~np.isnan(response)
    for column in columns.values():
        complete &= ~np.isnan(column)
    empty = {} if spec.family == "gaussian" else _empty_levels(series, factors, complete)
    complete &= ~at_levels(series, factors, empty)
    levels = {name: np.unique(codes[complete]) for name, codes in factors.items()}
    width = len(columns) + sum(len(own[1:]) for own in levels.values())
    if width * len(series) > MOST_CELLS:
        return Skipped("too_large", MOST_CELLS, width * len(series))
    _add(columns, _dummies(factors, levels))
    resolved = spec.model_copy(update={"cycle": cycle.name}) if cycle else spec
    design = _on_rows(series, resolved, response, columns, complete, period)
    return replace(design, factors=factors, levels=levels, empty=empty) if isinstance(design, Design) else design


def all_columns(series: Series, design: Design) -> Floats:
    """The terms in their own units, for every period. NaN where one is missing, or its level was never fitted."""
    columns = _numeric_columns(series, series.usable, design.spec, _season_cycle(series, design.spec))
    columns |= _dummies(design.factors, design.levels)
    unfitted = {name: np.setdiff1d(codes, design.levels[name]) for name, codes in design.factors.items()}
    table = np.reshape([columns[name] for name in design.names], (-1, len(series))).T
    return np.where(at_levels(series, design.factors, unfitted)[:, None], np.nan, table)


def at_levels(series: Series, factors: dict[str, Ints], levels: Mapping[str, Iterable[int]]) -> Bools:
    """The periods that have any of these levels."""
    found = (np.isin(factors[name], list(own)) for name, own in levels.items())
    return reduce(np.logical_or, found, np.zeros(len(series), bool))


def _dummies(factors: dict[str, Ints], levels: dict[str, Ints]) -> dict[str, Floats]:
    return {f"{name}{one}": (factors[name] == one).astype(float) for name in levels for one in levels[name][1:]}


def _empty_levels(series: Series, factors: dict[str, Ints], rows: Bools) -> dict[str, dict[int, Floats]]:
    """A level of only zeros has a coefficient of minus infinity or, as the baseline, spoils the others."""
    counted = rows & (_counts(series) != 0)
    if not counted.any():
        return {}
    empty = {name: np.setdiff1d(codes[rows], codes[counted]).tolist() for name, codes in factors.items()}
    return {
        name: {level: _exposure(series)[rows & (factors[name] == level)] for level in empty[name]}
        for name in empty
    }


def _numeric_columns(
    series: Series, response: Floats, spec: ModelConfig, cycle: Cycle | None
) -> dict[str, Floats]:
    time = series.positions + 1
    columns = {} if spec.differenced else {"intercept": np.ones(len(time))}
    if spec.trend != "none":
        columns["time"] = time.astype(float)
    if spec.trend == "quadratic":
        columns["time^2"] = time.astype(float) ** 2
    if spec.lags:
        past = response if spec.family == "gaussian" else count_terms(series)
        columns |= {f"lag{lag}": lagged(past, lag) for lag in spec.lags}
    if spec.season == "harmonic" and cycle:
        columns |= harmonics(time, cycle.length, spec.harmonics)
    for name, lags in spec.covariates.items():
        values = series.covariates[name]
        _add(columns, {f"{name}_lag{lag}" if lag else name: lagged(values, lag) for lag in lags})
    return columns


def _add(columns: dict[str, Floats], more: dict[str, Floats]) -> None:
    for name in more:
        if name in columns:
            raise InputError(
                f"series.covariates: {name!r} is also the name of another term of the model. "
                "Give the covariate another name, and name its column with `column`."
            )
    columns |= more


def _factors(series: Series, spec: ModelConfig, cycle: Cycle | None) -> dict[str, Ints]:
    factors = dict([_season_levels(series, cycle)]) if spec.season == "dummies" and cycle else {}
    if spec.weekday:
        factors["weekday"] = weekdays(series)
    if spec.year:
        factors["year"] = season_years(series)
    return factors


def _differenced(values: Floats, spec: ModelConfig, period: int) -> Floats:
    for lag in [1] * spec.orders[1] + [period] * spec.seasonal_orders[1]:
        values = values - lagged(values, lag)
    return values


def _on_rows(
    series: Series, spec: ModelConfig, response: Floats, columns: dict[str, Floats], complete: Bools, period: int
) -> Design | Skipped:
    at = np.flatnonzero(~np.isnan(_differenced(np.where(complete, 0, np.nan), spec, period)))
    needed = len(columns) + spec.arma_terms + 1
    if len(at) < needed:
        known = int(np.sum(~np.isnan(response)))
        lost_to_gaps = known < len(response) and len(at) < known / 2 and known >= 2 * needed
        return Skipped("too_many_gaps") if lost_to_gaps else Skipped("too_short", needed, len(at))
    if not varies(response[complete]) and not (spec.family != "gaussian" and varies(series.usable)):
        return Skipped("constant")
    matrix, scales = np.ones((len(at), len(columns)), order="F"), np.tile([0.0, 1.0], (len(columns), 1))
    for index, (name, column) in enumerate(columns.items()):
        if name != "intercept":
            matrix[:, index], scales[index] = _scaled(column, at, spec, period)
    if columns and np.linalg.matrix_rank(matrix.T @ matrix, rtol=1e-12, hermitian=True) < len(columns):
        return Skipped("collinear")
    values, (centre, spread) = response[at], (0.0, 1.0)
    if spec.family == "gaussian":
        values, (centre, spread) = _scaled(response, at, spec, period)
    return Design(
        spec=spec,
        at=at,
        names=tuple(columns),
        columns=matrix,
        centres=scales[:, 0],
        spreads=scales[:, 1],
        response=values,
        centre=centre,
        unit=spread,
        rounding=1e-10 + 1e-14 * np.nanmax(np.abs(response)) / spread,
        period=period,
        exposure=_exposure(series)[at],
    )


def _scaled(column: Floats, at: Ints, spec: ModelConfig, period: int) -> tuple[Floats, tuple[float, float]]:
    """The column's rows with a mean square of 1, or zeros if nothing is left; its centre and spread."""
    values = _differenced(column, spec, period)[at]
    centre = 0.0 if spec.differenced else float(values.mean())
    values -= centre
    spread = float(np.sqrt(values @ values / len(at)))
    # A wave that differencing or the sampling has cancelled leaves rounding errors, which are no signal.
    size = float(np.nanmax(np.abs(column))) or 1.0
    return (values / spread, (centre, spread)) if spread > 1e-13 * size else (values * 0, (centre, size))
