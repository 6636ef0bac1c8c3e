"""Days that stand out year after year. All the data is simulated."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.analysis.holidays import find_holidays
from tests.analysis.studies import CASES, make_study

DAYS = pd.date_range("2013-01-01", "2019-12-31")
THANKSGIVING = (DAYS.month == 11) & (DAYS.day_of_week == 3) & DAYS.day.isin(range(22, 29))
GOOD_FRIDAY = DAYS.isin(pd.date_range("2013", "2020", freq=pd.offsets.Easter()) - pd.Timedelta(days=2))
HOLIDAYS = THANKSGIVING | GOOD_FRIDAY | DAYS.strftime("%m-%d").isin(["01-01", "12-25"])
ORDINARY = np.random.default_rng(0).normal(np.where(DAYS.day_of_week < 5, 1000, 600), 25).round()
RIDES = pd.Series(np.where(HOLIDAYS, ORDINARY % 50 + 375, ORDINARY), DAYS, name="rides")


def holidays_of(values):
    series = make_study(np.asarray(values, float), "day", "2013-01-01", measure=CASES).series
    return DAYS[find_holidays(series, series.usable, series.positions).usual != 1]


def test_fixed_and_moving_feasts_are_found_and_no_other_day():
    found = holidays_of(RIDES)
    assert list(found[found.year > 2017]) == list(DAYS[HOLIDAYS & (DAYS.year > 2017)])


@pytest.mark.parametrize("seed", range(3))
def test_spring_floods_are_no_holidays(seed):
    storms = np.random.default_rng(seed).exponential(1, len(DAYS)) ** 3 * np.where(DAYS.month.isin([3, 4]), 30, 1)
    assert holidays_of(pd.Series(storms).ewm(alpha=0.4).mean() + 5).empty


def test_christmas_is_no_alarm_but_as_low_a_day_in_october_is():
    assert reportgen.analyze(RIDES[:"2019-12-25"], kind="amount").findings.latest.status == "usual"
    october = RIDES[:"2019-10-16"].mask(lambda rides: rides.index == "2019-10-16", 400)
    assert reportgen.analyze(october, kind="amount").findings.latest.status == "far below usual"


def test_new_years_day_is_forecast_like_the_earlier_ones_and_the_next_day_is_not():
    first, second = reportgen.analyze(RIDES, kind="amount").findings.forecast.periods[:2]
    assert (first.forecast, second.forecast) == pytest.approx((400, 1000), rel=0.08)
