"""The series described: its extremes, moving averages and years, and then its seasons and its memory."""

import numpy as np
import pandas as pd

from reportgen.analysis.autocorrelation import measure_memory
from reportgen.analysis.decomposition import decompose
from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.findings.description import Description, MovingAverage, Point, Summary, Year
from reportgen.analysis.nan_statistics import varies
from reportgen.analysis.stationarity import assess_stationarity
from reportgen.analysis.study import Study
from reportgen.analysis.years import comparable_years, season_years
from reportgen.arrays import Ints
from reportgen.calendars import Calendar
from reportgen.series.series import Series

NARROWEST = 3


def describe(study: Study) -> Description | None:
    """None where no period is usable."""
    reported, values, alpha = study.reported, study.series.usable, study.settings.alpha
    at = np.flatnonzero(~np.isnan(reported.usable))
    if not len(at):
        return None
    return Description(
        summary=_summarise(reported, at),
        moving_average=_moving_average(reported, study.settings.moving_average),
        years=_years(reported, np.union1d(at, np.flatnonzero(reported.imprecise))),
        profiles=tuple(study.profiles.values()),
        decomposition=decompose(study),
        memory=measure_memory(values, reported.calendar, alpha),
        stationarity=assess_stationarity(values, alpha, study.evident),
    )


def _point(series: Series, position: int) -> Point:
    return Point(series.date(position), float(series.value[position]))


def _summarise(series: Series, at: Ints) -> Summary:
    values = series.value[at]
    return Summary(
        mean=float(values.mean()),
        median=float(np.median(values)),
        sd=None if len(at) < 2 else float(values.std(ddof=1)) if varies(values) else 0.0,
        lowest=_point(series, at[values.argmin()]),
        highest=_point(series, at[values.argmax()]),
        lowest_ties=int(np.sum(values == values.min())),
        highest_ties=int(np.sum(values == values.max())),
    )


def _natural_widths(calendar: Calendar) -> tuple[int, ...]:
    """Widest first: a day or an hour of readings, a quarter of weeks, one turn of a short cycle, or else 5."""
    slots = calendar.cycles[0].slots if calendar.cycles else 0
    if calendar.subdaily:
        return slots, slots // 24
    return (13, 5) if slots >= 52 else (slots,) if NARROWEST <= slots <= 13 else (5,)


def _default_width(series: Series) -> int:
    """The widest natural width that the record's length and gaps leave mostly defined."""
    known = pd.Series(~np.isnan(series.usable) | series.closed)
    for width in _natural_widths(series.calendar):
        if NARROWEST <= width <= known.sum() / 3 and known.rolling(width).min().sum() >= known.sum() / 2:
            return width
    return NARROWEST


def _moving_average(series: Series, chosen: int | None) -> MovingAverage | Skipped:
    values, width = pd.Series(series.usable), chosen or _default_width(series)
    if (found := int(values.count())) <= width:
        return Skipped("too_short", width + 1, found)
    unbroken = (values.notna() | series.closed).rolling(width).min() == 1
    trailing = values.rolling(width, min_periods=1).mean() * np.where(unbroken, 1, np.nan)
    if not trailing.count():
        return Skipped("too_many_gaps")
    middle = trailing if width % 2 else trailing.rolling(2).mean()
    return MovingAverage(width, middle.shift(-(width // 2)).to_numpy(), trailing.to_numpy())


def _years(series: Series, at: Ints) -> tuple[Year, ...]:
    years = season_years(series)[at]
    if not series.calendar.cycles or years[0] == years[-1]:
        return ()
    groups = zip(np.unique(years).tolist(), comparable_years(series, at).tolist(), strict=True)
    return tuple(_year(series, year, at[years == year], complete) for year, complete in groups)


def _year(series: Series, year: int, at: Ints, complete: bool) -> Year:
    values = series.value[at]
    mean, total, effort = float(values.mean()), float(values.sum()) if series.measure.additive else None, None
    if series.effort is not None and series.exposure is not None and series.total is not None:
        worked = at[(series.effort[at] > 0) & ~np.isnan(series.total[at])]
        total, effort = float(series.total[worked].sum()), float(series.effort[worked].sum())
        mean = total / float(series.exposure[worked].sum()) if effort else mean
    peak = at[np.nan_to_num(series.usable[at], nan=-np.inf).argmax()]
    return Year(year, len(at), complete, mean, total, effort, _point(series, peak))
