"""The description, on simulated series."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from reportgen.analysis.description import describe
from reportgen.analysis.findings.common import Skipped
from reportgen.series.measure import Measure
from reportgen.series.series import Status
from tests.analysis.studies import make_study


def described(values, every="month", start="2000-01-03", **keys):
    return describe(make_study(values, every, start, **{"transform": "none"} | keys))


def noise(n, phi=0.0, seed=0):
    return lfilter([1], [1, -phi], np.random.default_rng(seed).normal(size=n))


def wave(n, period=12):
    return np.sin(2 * np.pi * np.arange(n) / period)


def summers(values):
    return np.where(np.isin(np.arange(len(values)) % 12, range(3, 10)), values, np.nan)


def test_summary_leaves_out_a_partial_period_and_counts_ties():
    summary = described([4, 1, np.nan, 4, 99], status=np.array([0, 0, 1, 0, Status.PARTIAL])).summary
    assert (summary.mean, summary.median, summary.sd) == pytest.approx((3, 4, 3**0.5))
    assert (summary.highest.date, summary.highest.value, summary.highest_ties) == ("2000-01-01", 4, 2)
    assert (summary.lowest.date, summary.lowest_ties) == ("2000-02-01", 1)


def test_nothing_to_describe():
    assert described([np.nan, np.nan]) is None
    assert described([3]).summary.sd is None
    assert described([3]).memory == Skipped("too_short", 8, 1)


def test_constant_and_exact_series_give_their_reasons():
    constant = described([0.1] * 40)
    assert constant.summary.sd == 0
    assert constant.memory == constant.stationarity == constant.decomposition == Skipped("constant")
    line = described(0.1 * np.arange(800), "day")
    assert line.stationarity == Skipped("exact_fit")
    assert [profile.evident for profile in line.profiles] == [False, False]


def test_moving_average_stays_open_at_a_gap():
    found = described([1, 2, 3, np.nan, 5, 6, 7, 8], moving_average=3).moving_average
    np.testing.assert_array_equal(found.centred, [np.nan, 2, np.nan, np.nan, np.nan, 6, 7, np.nan])


def test_default_width_narrows_to_fit_between_winters():
    assert described(noise(60)).moving_average.width == 12
    assert described(summers(noise(60))).moving_average.width == 3


def test_a_running_year_is_not_complete_but_a_summer_only_year_is():
    assert [year.complete for year in described(np.ones(35)).years] == [True, True, False]
    assert [year.complete for year in described(summers(np.ones(34))).years] == [True] * 3
    assert [year.complete for year in described(np.ones(12), start="2000-07-01").years] == [False, False]


def test_years_follow_the_season_and_total_only_what_adds_up():
    years = described(
        np.arange(24), start="2000-07-01", season_start=7, measure=Measure("amount", aggregate="sum")
    ).years
    assert [(year.year, year.total, year.complete) for year in years] == [(2000, 66, True), (2001, 210, True)]
    assert years[0].peak.date == "2001-06-01"
    assert described(np.arange(24)).years[0].total is None


def test_a_years_rate_is_its_total_over_its_effort():
    effort, total = np.tile([1.0, 9.0], 12), np.full(24, 9.0)
    year = described(total / effort, effort=effort, total=total).years[0]
    assert (year.mean, year.total, year.effort) == (1.8, 108, 60)


def test_profile_holds_the_quartiles_of_each_sampled_slot():
    values = summers(10 * wave(120) + noise(120))
    (profile,) = described(values).profiles
    expected = np.percentile(values.reshape(10, 12), [25, 50, 75], axis=0)
    np.testing.assert_allclose([profile.low, profile.median, profile.high], expected)
    assert (profile.evident, profile.detrended, profile.peak_slot, profile.trough_slot) == (True, False, 3, 9)


def test_a_steep_trend_does_not_tilt_the_profile():
    (profile,) = described(3 * np.arange(120) + 5 * wave(120) + noise(120) / 10).profiles
    assert profile.detrended
    np.testing.assert_allclose(profile.median, 3 * 59.5 + 5 * wave(12), atol=0.3)


@pytest.mark.parametrize(("every", "n"), [("month", 60), ("week", 208), ("day", 800)])
@pytest.mark.parametrize(("phi", "slope"), [(0.8, 0), (1, 0), (0.3, 0.5)])
def test_trend_and_memory_are_no_cycle(every, n, phi, slope):
    studies = [make_study(noise(n, phi, s) + slope * np.arange(n), every, transform="none") for s in range(20)]
    assert sum(study.profiles[study.series.cycle].evident for study in studies) <= 2


def test_a_daily_rhythm_is_no_weekly_cycle():
    values = 5 * wave(24 * 35, 24) + noise(24 * 35)
    assert [(p.cycle, p.evident) for p in described(values, "hour").profiles] == [("day", True), ("week", False)]
    weekends = 3 * (np.arange(24 * 35) // 24 % 7 >= 5)
    assert described(values + weekends, "hour").profiles[1].evident


def test_decomposition_adds_up_and_keeps_gaps_open():
    values = 0.01 * np.arange(400) + 4 * wave(400, 365.25 / 7) + noise(400) / 10
    values[100:130] = np.nan
    found = described(values, "week").decomposition
    np.testing.assert_allclose(found.trend + found.seasonal + found.remainder, values)
    assert np.nanmax(np.abs(found.trend - 0.01 * np.arange(400))) < 0.3
    assert found.bridged == 30
    assert found.seasonal_strength > 0.99


def test_only_true_neighbours_are_paired():
    assert described(summers(noise(48))).memory.pairs == 4 * 6
    assert described(np.where(np.arange(80) % 2, np.nan, noise(80))).memory == Skipped("too_many_gaps")


@pytest.mark.parametrize(
    ("n", "phi", "verdict"),
    [
        (300, 0.9, "strong"),
        (300, 0.4, "some"),
        (300, -0.6, "alternating"),
        (300, 0, "not detected"),
        (12, 0, "cannot tell"),
    ],
)
def test_memory_in_words(n, phi, verdict):
    assert sum(described(noise(n, phi, seed)).memory.verdict == verdict for seed in range(10)) >= 8


@pytest.mark.parametrize(
    ("values", "verdict"),
    [
        (noise(300, 0.3, 1), "stationary"),
        (noise(300, 0.3, 1) + 0.05 * np.arange(300), "trend stationary"),
        (noise(300, 1, 2), "wandering"),
        (noise(300, 0, 1) + 1.5 * (np.arange(300) > 150), "conflicting"),
        (noise(20, 0.5, 1), "undecided"),
    ],
)
def test_adf_and_kpss_read_together(values, verdict):
    assert described(values).stationarity.verdict == verdict


def test_strong_memory_is_not_taken_for_a_line():
    verdicts = [described(noise(300, 0.8, seed), "year", "1700-01-01").stationarity.verdict for seed in range(60)]
    assert verdicts.count("trend stationary") <= 2


def test_a_long_season_is_not_taken_for_wandering():
    found = described(10 * wave(1100, 365.25) + noise(1100, 0.3, 1), "day").stationarity
    assert (found.verdict, found.after_season) == ("stationary", True)


def shop_closed_on_sundays(days=840):
    """Simulated sales with a busy Saturday and a busy December."""
    time = np.arange(days)
    december = 1 + 0.3 * np.exp(-(((time % 365 - 347) / 18) ** 2))
    sales = 100 * np.array([0.8, 0.85, 0.9, 1, 1.25, 1.6, np.nan])[time % 7] * december
    return make_study(
        sales * np.exp(np.random.default_rng(0).normal(0, 0.05, days)), "day", "2024-01-01", transform="log"
    )


def test_a_weekly_closing_day_does_not_break_the_moving_average():
    study = shop_closed_on_sundays()
    average = describe(study).moving_average
    assert average.width == 7
    assert average.trailing[6:] == pytest.approx(
        pd.Series(study.series.value).rolling(7, min_periods=6).mean()[6:]
    )


def test_the_weekday_does_not_show_in_the_yearly_profile_or_look_like_wandering():
    found = describe(shop_closed_on_sundays())
    year = found.profiles[0]
    assert (year.cycle, found.decomposition.cycle) == ("year", "week")
    assert 335 < year.peak_slot < 360 and np.ptp(year.median[30:300]) < 15
    assert found.stationarity.after_season and found.stationarity.verdict != "wandering"


def test_a_peak_is_named_with_all_that_ties_with_it():
    weekend = described(np.tile([5, 5, 5, 5, 5, 9, 12], 40) + noise(280) / 3, "day").profiles[0]
    assert (weekend.peak_span, weekend.trough_span) == ((6, 6), (0, 4))
    twice = described(np.tile([1, 9, 1, 1, 1, 1, 1, 9, 1, 1, 1, 1], 20) + noise(240) / 3).profiles[0]
    assert twice.evident and twice.peak_span is None


def test_an_off_season_leaves_no_partial_autocorrelation_at_long_lags():
    week = np.arange(16 * 52) % 52
    values = np.exp(-(((week - 28) / 9) ** 2)) * np.random.default_rng(0).lognormal(0, 0.4, len(week))
    memory = described(np.where((week > 14) & (week < 44), values, np.nan), "week52").memory
    partial = [value for value in memory.pacf if value is not None]
    assert 8 < len(partial) < 15
    assert max(map(abs, partial[2:])) < 0.3
    assert (memory.acf[25], memory.acf[51] > 0.3) == (None, True)
