"""The series described: its extremes, moving averages and years, and then its seasons and its memory."""

import numpy as np

from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.findings.description import Description, MovingAverage, Point, Summary, Year
from reportgen.analysis.memory import measure_memory
from reportgen.analysis.regression import magnitude, varies
from reportgen.analysis.scale import Scale
from reportgen.analysis.seasons import decompose, profile
from reportgen.analysis.stationarity import assess_stationarity
from reportgen.analysis.terms import lagged
from reportgen.analysis.years import comparable_years, season_years
from reportgen.arrays import Floats, Ints
from reportgen.config.analysis import AnalysisConfig
from reportgen.series.series import Series

WIDTHS = {"year": (5,), "quarter": (4,), "month": (12,), "fortnight": (5,), "day": (7,)}
WEEKLY_WIDTHS = (13, 5)
NARROWEST = 3


def describe(series: Series, settings: AnalysisConfig, scale: Scale) -> Description | None:
    """None where no period is usable."""
    values = series.usable
    at = np.flatnonzero(~np.isnan(values))
    if not len(at):
        return None
    cycles = sorted(series.cycles, key=lambda cycle: cycle != series.cycle)
    profiles = tuple(profile(series, cycle, scale) for cycle in cycles)
    evident = [cycle for cycle, found in zip(cycles, profiles, strict=True) if found.evident]
    return Description(
        summary=_summarise(series, at),
        moving_average=_moving_average(series, settings.moving_average),
        years=_years(series, at),
        profiles=profiles,
        decomposition=decompose(series, scale, evident),
        memory=measure_memory(values, series.calendar, settings.alpha),
        stationarity=assess_stationarity(values, settings.alpha, evident),
    )


def _point(series: Series, position: int) -> Point:
    return Point(series.date(position), float(series.value[position]))


def _summarise(series: Series, at: Ints) -> Summary:
    values = series.value[at]
    unit = magnitude(values)
    scaled = values / unit
    return Summary(
        mean=float(scaled.mean()) * unit,
        median=float(np.median(scaled)) * unit,
        sd=None if len(at) < 2 else float(scaled.std(ddof=1)) * unit if varies(values) else 0.0,
        lowest=_point(series, at[values.argmin()]),
        highest=_point(series, at[values.argmax()]),
        lowest_ties=int(np.sum(values == values.min())),
        highest_ties=int(np.sum(values == values.max())),
    )


def _default_width(series: Series) -> int:
    """The widest of the spacing's natural widths that the record's length and gaps leave mostly defined."""
    calendar, known = series.calendar, ~np.isnan(series.usable) | series.closed
    widths: tuple[int, ...] = WIDTHS.get(calendar.every, WEEKLY_WIDTHS)
    if calendar.subdaily:
        day = calendar.cycles[0].slots
        widths = (day, day // 24)
    running = np.concatenate([[0], np.cumsum(known)])
    for width in widths:
        fits = NARROWEST <= width <= running[-1] / 3
        if fits and np.sum(running[width:] - running[:-width] == width) >= running[-1] / 2:
            return width
    return NARROWEST


def _moving_average(series: Series, chosen: int | None) -> MovingAverage | Skipped:
    values, width = series.usable, chosen or _default_width(series)
    found = int(np.sum(~np.isnan(values)))
    if found <= width:
        return Skipped("too_short", width + 1, found)
    unit, closed = magnitude(values), series.closed
    sums, counts = (
        np.convolve(part, np.ones(width), "valid") for part in (np.where(closed, 0, values / unit), ~closed)
    )
    means = sums / np.where(counts > 0, counts, np.nan) * unit
    if np.isnan(means).all():
        return Skipped("too_many_gaps")
    trailing = np.concatenate([np.full(width - 1, np.nan), means])
    middle = trailing if width % 2 else trailing / 2 + lagged(trailing, 1) / 2
    return MovingAverage(width, np.concatenate([middle[width // 2 :], np.full(width // 2, np.nan)]), trailing)


def _years(series: Series, at: Ints) -> tuple[Year, ...]:
    years = season_years(series)[at]
    if series.calendar.every == "year" or years[0] == years[-1]:
        return ()
    names, starts = np.unique(years, return_index=True)
    groups = zip(names.tolist(), np.split(at, starts[1:]), comparable_years(series, at), strict=True)
    return tuple(_year(series, year, own, bool(complete)) for year, own, complete in groups)


def _year(series: Series, year: int, at: Ints, complete: bool) -> Year:
    values = series.value[at]
    mean = float(np.mean(values / magnitude(values))) * magnitude(values)
    total, effort = _sum(values) if series.measure.additive else None, None
    if series.effort is not None and series.total is not None:
        worked = at[(series.effort[at] > 0) & ~np.isnan(series.total[at])]
        total, effort = _sum(series.total[worked]), _sum(series.effort[worked])
        mean = total / effort if total is not None and effort else mean
    return Year(year, len(at), complete, mean, total, effort, _point(series, at[values.argmax()]))


def _sum(values: Floats) -> float | None:
    with np.errstate(all="ignore"):
        total = float(values.sum())
    return total if np.isfinite(total) else None
