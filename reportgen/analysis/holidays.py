"""Days that stand out year after year. The record itself shows them, so no country is assumed."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.analysis.nan_statistics import median, quantiles, ratio
from reportgen.arrays import Floats, Ints, take
from reportgen.series.series import Series

YEARS, FEWEST_YEARS = 5, 2
WEEKS = np.array([-3, -2, -1, 1, 2, 3])
STANDS_OUT = 3.0
"""In robust standard deviations of a day from the same weekday in those weeks."""
LEAST_EFFECT = 0.1
MOSTLY = 0.6
"""Of the earlier years. A date that falls on a weekend may be like any weekend."""
LEFT = 0.7
"""The most of these days' departures that may be left unexplained by earlier years."""
ALIKE = 0.15
"""Weekdays whose usual values differ by less than this share."""
AROUND_EASTER = 61
"""Days, from Carnival to Corpus Christi."""


@dataclass(frozen=True)
class Holidays:
    """For each day, the least, the median and the most that earlier years multiplied it by; 1 for most days."""

    least: Floats
    usual: Floats
    most: Floats


def find_holidays(series: Series, values: Floats, positions: Ints) -> Holidays:
    daily = series.calendar.every == "day" and len(values) > FEWEST_YEARS * 364
    if not daily or not series.measure.has_true_zero or (values < 0).any():
        return Holidays(*np.ones((3, *positions.shape)))
    span = np.arange(max(positions.min() - (YEARS + 1) * 366, 0), positions.max() + 1)
    days = pd.DatetimeIndex(series.calendar.start(series.first + span))
    factors, limit = _factors(values, span, days)
    weekdays = median(take(values, span[-1] - 7 * np.arange(len(span) // 7) - np.arange(7)[:, None]))
    found = _from_earlier_years(factors, limit, days, weekdays[(span[-1] - span) % 7])
    for side in (found[1] < 1, found[1] > 1):
        found[:, side & (not _came_true(found[1, side], factors[side]))] = 1
    return Holidays(*found[:, np.maximum(positions - span[0], 0)])


def _from_earlier_years(factors: Floats, limit: float, days: pd.DatetimeIndex, heights: Floats) -> Floats:
    """By the date, by the weekday's place in its month, or by Easter: whichever earlier years agree on best."""
    found, best = np.ones((3, len(days))), np.zeros(len(days))
    for key in _keys(days):
        earlier = take(factors, before := _earlier(key))
        alike = _on_this_weekday(earlier, ratio(take(heights, before), heights[:, None], np.nan))
        side = np.sign(median(earlier) - 1)[:, None]
        agreeing = ((earlier - 1) * side > limit).sum(axis=1)
        share = ratio(agreeing * (agreeing >= FEWEST_YEARS), (~np.isnan(earlier)).sum(axis=1))
        # A date that a moving feast often falls on has been ordinary on other weekdays.
        better = (share >= MOSTLY) & (share > best) & (quantiles((alike - 1) * side, 0)[0] > limit / 2)
        found = np.where(better, np.nan_to_num(quantiles(alike, 0, 0.5, 1), nan=1), found)
        best = np.where(better, share, best)
    return found


def _came_true(expected: Floats, seen: Floats) -> bool:
    """Floods too may fall on one date twice, but then foretell nothing."""
    expected, seen = expected[~np.isnan(seen)], seen[~np.isnan(seen)]
    return len(seen) >= FEWEST_YEARS and bool(abs(seen - expected).sum() < LEFT * abs(seen - 1).sum())


def _factors(values: Floats, span: Ints, days: pd.DatetimeIndex) -> tuple[Floats, float]:
    """Each day over its neighbours, apart from what its day of the month always does; and what stands out."""
    factors = pd.Series(ratio(take(values, span), median(take(values, span[:, None] + 7 * WEEKS)), np.nan))
    of_the_month = factors.groupby(np.where(days.is_month_end, 0, days.day)).transform("median")
    own = np.asarray(factors / of_the_month.where(of_the_month > 0))
    return own, max(STANDS_OUT * 1.4826 * float(median(np.abs(own - 1))), LEAST_EFFECT)


def _on_this_weekday(factors: Floats, heights: Floats) -> Floats:
    """A holiday takes more from a Tuesday than from a Sunday. `heights` are those weekdays' over this one's."""
    alike = np.where(abs(heights - 1) < ALIKE, factors, np.nan)
    converted = np.clip(factors * heights, np.minimum(factors, 1), np.maximum(factors, 1))
    return np.where(np.isnan(alike).all(axis=-1, keepdims=True), converted, alike)


def _keys(days: pd.DatetimeIndex) -> list[Floats]:
    month, day, weekday = days.month.to_numpy(), days.day.to_numpy(), days.day_of_week.to_numpy()
    years, year = np.unique(days.year, return_inverse=True)
    easter = pd.DatetimeIndex([pd.Timestamp(one, 1, 1) + pd.offsets.Easter() for one in years])
    from_easter, in_month = (days - easter[year]).days.to_numpy(), 100 * month + 10 * weekday
    return [
        100.0 * month + day,
        in_month + (day - 1) // 7,
        np.where(days.days_in_month - day < 7, in_month, np.nan),
        np.where(abs(from_easter) <= AROUND_EASTER, from_easter, np.nan),
    ]


def _earlier(key: Floats) -> Ints:
    """For each day, the last days before it that had its key, or -1."""
    alike = pd.Series(np.arange(len(key))).groupby(key)
    return np.column_stack([alike.shift(back + 1).fillna(-1) for back in range(YEARS)]).astype(int)
