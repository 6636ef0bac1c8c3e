"""Readings within a day, as one value for each day."""

from dataclasses import replace

import numpy as np

from reportgen.analysis.nan_statistics import ratio
from reportgen.analysis.profiles import profile
from reportgen.analysis.scale import Scale
from reportgen.analysis.study import Study, observed
from reportgen.arrays import Floats
from reportgen.calendars import Calendar
from reportgen.series.series import Series, Status

LEAST_COVER = 0.8
"""Of the readings that a day usually has, the share that its mean needs. A total needs them all."""


def study_by_day(study: Study) -> Study:
    reported, days, scale = _by_day(study.reported), _by_day(study.series), Scale("none")
    profiles = {cycle: profile(days, cycle, scale) for cycle in days.cycles}
    return Study(reported, days, study.settings, scale, profiles, days.status != reported.status)


def _by_day(series: Series) -> Series:
    """Totals where periods add up, rates pooled over their effort, and otherwise means."""
    calendar, values = Calendar("day"), observed(series)
    numbers, known = calendar.number(series.starts), ~np.isnan(values)
    day = numbers - numbers[0]
    readings = np.bincount(day[known], minlength=day[-1] + 1)

    def added(amounts: Floats) -> Floats:
        return np.bincount(day, np.where(known, amounts, 0)).astype(float)

    # Neither end of the record shows how many readings a day has.
    inner = readings[1:-1][readings[1:-1] > 0]
    usual = np.median(inner) if len(inner) else series.calendar.cycles[0].slots
    whole = readings >= usual * (1 if series.measure.additive else LEAST_COVER)
    slots = series.place(series.calendar.cycles[0])[1]
    if known.any():
        whole[day[known][-1]] &= slots[known][-1] == slots[known].max()
    weights = np.ones(len(series)) if series.exposure is None else series.exposure
    value = added(values) if series.measure.additive else ratio(added(values * weights), added(weights), np.nan)
    status = np.where(whole, Status.OBSERVED, Status.NOT_SAMPLED)
    daily = Series(
        calendar, int(numbers[0]), np.where(whole, value, np.nan), status, readings, series.about, series.measure
    )
    if series.total is None:
        return daily
    return replace(daily, effort=added(weights) * series.measure.times, total=added(series.total))
