from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.signal import lfilter

from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.forecast import airline, harmonic, smoothing
from reportgen.analysis.forecast.backtest import choose_origins, score
from reportgen.analysis.forecast.combine import combine
from reportgen.analysis.forecast.outlook import forecast
from reportgen.series.measure import Measure
from reportgen.series.series import Status
from tests.analysis.studies import CASES, SIZES, make_study
from tests.support import SHARED, classic, make_series

SPACINGS = ["5min", "720min", "hour", "day", "week", "epiweek", "week52", "fortnight", "month", "quarter", "year"]


TRAPS = Measure("amount", aggregate="sum", per="collection")


def ahead(values, every="month", horizon=None, **fields):
    return forecast(make_study(values, every, horizon=horizon, **fields))


def limits(result):
    return np.array([[p.lo95, p.lo80, p.forecast, p.hi80, p.hi95] for p in result.periods])


def wave(count, period):
    return np.sin(2 * np.pi * np.arange(count) / period)


def counts(count, period, seed=0):
    return np.random.default_rng(seed).poisson(30 + 25 * wave(count, period)).astype(float)


def assert_sound(values, every, horizon=None):
    result = ahead(values, every, horizon)
    assert not isinstance(result, Skipped), result
    table = limits(result)
    assert np.isfinite(table).all()
    assert (table[:, 1:] >= table[:, :-1]).all()
    assert table.min() >= 0 or np.nanmin(values) < 0
    assert len(table) + result.never_sampled == result.horizon == (horizon or result.horizon)
    assert np.isfinite(pd.json_normalize(asdict(result.backtest)).select_dtypes("number")).all(axis=None)


@pytest.mark.parametrize("every", SPACINGS)
def test_odd_data_gives_a_sound_forecast(every):
    noise = np.random.default_rng(1).normal(size=90)
    for values in (
        np.arange(90.0),
        -np.arange(90.0),
        np.r_[np.zeros(89), 1],
        np.r_[1, np.zeros(89)],
        np.where(noise > 0.3, noise, np.nan),
        np.where(np.arange(90) % 3, noise, np.nan),
        np.r_[noise[:9], np.full(30, np.nan), 3],
        np.sign(noise) * 1e50,
        np.exp(noise) * 1e-48,
        10.0 ** np.arange(-49, 50),
        np.tile([0.0, 5], 45),
    ):
        assert_sound(values, every, horizon=26)


@given(
    st.lists(SIZES | st.integers(0, 3), min_size=8, max_size=60),
    st.sampled_from(SPACINGS),
    st.sampled_from([None, 1, 40]),
)
def test_any_values_that_vary_give_a_sound_forecast(values, every, horizon):
    assume(len(set(values)) > 1)
    assert_sound(np.array(values, float), every, horizon)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([np.nan] * 20, Skipped("too_short", 8, 0)),
        ([30, 22, 17, 9, 4, 1], Skipped("too_short", 8, 6)),
        ([0] * 12, Skipped("constant")),
        ([1, 2] * 5 + [np.nan] * 400 + [3], Skipped("too_many_gaps")),
    ],
)
def test_says_why_there_is_no_forecast(values, expected):
    assert ahead(values) == expected


@pytest.mark.parametrize(
    ("every", "count", "expected"),
    [("month", 72, 12), ("month", 10, 5), ("week", 99, 12), ("day", 99, 14), ("hour", 99, 24), ("year", 50, 5)],
)
def test_default_horizon_suits_the_spacing_and_the_record(every, count, expected):
    assert len(ahead(counts(count, 12), every).periods) == expected


def test_explicit_horizon_is_honoured():
    assert ahead(counts(30, 12), horizon=0) == Skipped("not_requested")
    assert len(ahead(counts(9, 12), horizon=1000).periods) == 1000


def test_starts_after_the_last_complete_period_and_ignores_a_partial_one():
    values = counts(50, 12)
    status = np.r_[np.full(49, Status.OBSERVED), Status.PARTIAL]
    result = ahead(values, status=status)
    assert (result.periods[0].date, result.periods[0].position) == ("2004-02-01", 49)
    assert result == ahead(values[:-1])


def test_nothing_is_forecast_for_the_off_season_even_if_it_was_interpolated():
    values = counts(70, 12)
    winter = ~np.isin(np.arange(70) % 12, range(3, 10))
    result = ahead(np.where(winter, np.nan, values), transform="sqrt")
    assert [period.date for period in result.periods] == [f"2006-{month:02}-01" for month in range(4, 11)]
    assert result.never_sampled == 5
    assert limits(result)[:, 2] == pytest.approx(30 + 25 * wave(12, 12)[3:10], abs=8)
    filled = np.where(winter, Status.FILLED, Status.OBSERVED)
    assert ahead(values + winter, status=filled, transform="sqrt") == result
    assert ahead(np.where(winter, np.nan, values), horizon=3) == Skipped("never_sampled")


def test_one_summer_of_traps_says_nothing_of_the_winter():
    assert ahead(counts(24, 52), "week", measure=TRAPS) == Skipped("never_sampled")
    assert len(ahead(counts(24, 52), "week").periods) == 12


def test_an_early_start_in_the_first_year_alone_is_not_forecast():
    week = np.arange(52 + 48)
    values = np.where((week < 6) | ((week > 48) & (week < 52 + 14)), np.nan, counts(100, 52))
    result = ahead(values, "week52", measure=TRAPS)
    assert result.next_season and not any(6 <= period.position % 52 < 14 for period in result.periods)


def test_a_missed_week_is_no_off_season():
    values = 100 + 80 * wave(112, 52) + np.random.default_rng(0).normal(size=112)
    values[13::52] = np.nan
    assert limits(ahead(values, "week52"))[:, 2] == pytest.approx(100 + 80 * wave(124, 52)[112:], rel=0.05)


def test_days_follow_the_week_and_the_year_and_skip_closed_days():
    weekday = np.arange(1514) % 7
    truth = 200 + 100 * wave(1514, 365.25) + 60 * (weekday == 5)
    values = np.where(weekday == 6, np.nan, truth + np.random.default_rng(0).normal(0, 5, 1514))
    result = ahead(values[:1500], "day")
    positions = [period.position for period in result.periods]
    assert positions == [at for at in range(1500, 1514) if at % 7 != 6]
    assert limits(result)[:, 2] == pytest.approx(truth[positions], abs=12)
    assert result.backtest.cycle == "week"


def test_readings_follow_the_day():
    truth = 20 * wave(2048, 288)
    result = ahead(truth[:2000] + np.random.default_rng(0).normal(size=2000), "5min")
    assert limits(result)[:, 2] == pytest.approx(truth[2000:], abs=1.5)


def test_compound_growth_is_forecast_on_the_log_scale():
    truth = 50 * np.exp(0.03 * np.arange(132))
    result = ahead(truth[:120] * np.random.default_rng(0).lognormal(0, 0.03, 120))
    assert result.weights["log"] > 0.9
    assert limits(result)[:, 2] == pytest.approx(truth[120:], rel=0.1)


@pytest.mark.parametrize(
    ("every", "count"), [("month", 80), ("week", 170), ("day", 800), ("hour", 500), ("year", 40)]
)
def test_backtest_forecasts_know_nothing_of_later_values(every, count):
    """Given the season of the whole record, which has gaps."""
    cycle = {"month": 12, "week": 52.18, "day": 7, "hour": 24, "year": 12}[every]
    values = counts(count, cycle) + np.arange(count) / count
    values[np.random.default_rng(2).random(count) < 0.1 * (np.arange(count) < count / 3)] = np.nan
    values[-count // 3], values[0] = np.nan, 0.01
    study = make_study(values, every)
    origins = choose_origins(study.series, values, 8)
    other = np.where(np.arange(count) > origins[4], values[::-1] + 5, values)
    true, changed = (combine(study, one, origins, 6).quantiles for one in (values, other))
    assert changed[:, :5] == pytest.approx(true[:, :5], rel=1e-6)
    assert changed[:, 5:] != pytest.approx(true[:, 5:], rel=0.01)


def test_counts_are_forecast_in_whole_numbers_and_rates_are_not():
    values = counts(60, 12) // 10
    assert not (limits(ahead(values, measure=CASES)) % 1).any()
    assert (limits(ahead(values, measure=replace(CASES, per="collection"))) % 1).any()


def test_after_a_collapse_the_limits_are_near_the_present_level():
    level = np.r_[np.full(35, 400_000), np.geomspace(400_000, 50, 30)]
    lo95, _, middle, _, hi95 = limits(ahead(level * np.random.default_rng(0).lognormal(0, 0.4, 65), "year"))[0]
    assert 5 < lo95 < middle < hi95 < 300


@pytest.mark.parametrize("seed", range(3))
def test_a_crash_is_not_carried_on_to_nothing(seed):
    moves = lfilter([1], [1, -0.4], np.random.default_rng(seed).normal(0, 0.05, 300))
    prices = 50 * np.exp(np.r_[lfilter([1], [1, -0.98], moves)])
    prices = np.r_[prices, prices[-1] * np.array([0.85, 0.5, 0.28])]
    found = limits(ahead(prices))
    assert (found[:, 2] > 0.55 * prices[-1]).all() and (np.diff(found) >= 0).all()


@pytest.mark.parametrize("spike", ["is_month_start", "is_month_end"])
def test_follows_a_day_of_the_month(spike):
    truth = 100 + 300 * getattr(pd.date_range("2000-01-03", periods=426), spike)
    found = limits(ahead(np.random.default_rng(0).poisson(truth[:412]), "day"))
    assert found[:, 2] == pytest.approx(truth[412:], rel=0.12)
    assert (found[:, 4] - found[:, 0]).max() < 200


def test_after_explosive_growth_the_default_horizon_stops_where_limits_say_nothing():
    values = np.round(3 * 2.2 ** np.arange(16) * np.random.default_rng(0).lognormal(0, 0.5, 16))
    result = ahead(values, "week")
    assert (result.too_vague_beyond, 1 <= len(result.periods) < 8) == (True, True)
    assert limits(result)[1:].max(initial=0) < 7 * values.max()
    assert len(ahead(values, "week", 8).periods) == 8


def test_at_a_seasons_end_the_next_is_forecast():
    week = np.arange(4 * 52) % 52
    truth = np.where((week >= 15) & (week < 42), 5 + 80 * np.exp(-(((week - 28) / 6) ** 2)), np.nan)
    values = (truth * np.random.default_rng(0).lognormal(0, 0.15, len(truth)))[:-10]
    result = ahead(values, "week52")
    assert (result.next_season, result.periods[0].position, len(result.periods)) == (True, 4 * 52 + 15, 27)
    assert limits(result)[:, 2] == pytest.approx(truth[15:42], rel=0.3, abs=3)
    assert not ahead(values[:-14], "week52").next_season


def test_daily_weather_is_no_less_sure_after_a_winter_than_in_any_spring():
    day, rng = np.arange(5 * 365), np.random.default_rng(0)
    weather = 70 + 12 * wave(len(day), 365) + lfilter([1], [1, -0.75], rng.normal(0, 4, len(day)))
    first = ahead(np.where(day % 365 < 185, weather, np.nan)[:-180], "day").periods[0]
    assert first.hi80 - first.lo80 == pytest.approx(2 * 1.28 * 4 / np.sqrt(1 - 0.75**2), rel=0.3)


def test_an_epidemic_of_varying_timing_is_followed_as_it_grows():
    week, starts = np.arange(52), (20, 26, 17, 23, 29)
    truth = np.concatenate([20 + 3000 * np.exp(-(((week - peak) / 5) ** 2)) for peak in starts])
    result = ahead(np.random.default_rng(0).poisson(truth[:232]), "week52", 4)
    assert result.weights["direct"] > 0.5
    assert (limits(result)[:2, 0] < truth[232:234]).all()
    assert (truth[232:234] < limits(result)[:2, 4]).all()


def test_the_scale_that_is_set_for_the_models_does_not_bind_the_combination():
    assert ahead(counts(60, 12), transform="none") == ahead(counts(60, 12), transform="log")


def test_backtest_scores_all_three_on_the_same_forecasts():
    values = np.arange(24.0) ** 2
    values[[14, 17]] = np.nan
    origins = np.array([12, 13, 15, 16, 18])
    quantiles = np.broadcast_to(np.array([0.0, 200, 250, 300, 380])[:, None, None], (5, 5, 2))
    result = score(make_series(values, "quarter"), values, origins, quantiles)
    # Origin and target; 18 is compared with 10, since 14 is missing.
    origin, target = np.array([[12, 13], [13, 15], [15, 16], [16, 18], [18, 19], [18, 20]]).T
    year_before = np.array([9, 11, 12, 10, 15, 16])
    assert (result.origins, result.overall.forecasts, result.by_step[1].forecasts) == (5, 6, 3)
    assert result.overall.ours == pytest.approx(np.abs(target**2 - 250).mean())
    assert result.overall.naive == pytest.approx((target**2 - origin**2).mean())
    assert result.overall.seasonal_naive == pytest.approx((target**2 - year_before**2).mean())
    assert (result.coverage80, result.coverage95) == (2 / 6, 5 / 6)
    assert (result.beats_naive, result.beats_seasonal_naive) == (False, True)


def test_a_short_record_has_no_backtest():
    assert ahead(counts(10, 12)).backtest == Skipped("too_short", 12, 10)


@pytest.mark.parametrize("missing", [0, 0.3])
def test_intervals_cover_simulated_series_with_and_without_gaps(missing):
    rng, inside = np.random.default_rng(3), []
    for _ in range(50):
        values = 50 + 15 * wave(96, 12) + rng.normal(0, 0.7, 96).cumsum() + rng.normal(0, 2, 96)
        seen = np.where(rng.random(84) < missing, np.nan, values[:84])
        last = np.flatnonzero(~np.isnan(seen))[-1]
        lo95, lo80, _, hi80, hi95 = combine(make_study(seen), seen, np.array([last]), 12).quantiles[:, 0]
        actual = values[last + 1 : last + 13]
        inside.append([((lo80 < actual) & (actual < hi80)).mean(), ((lo95 < actual) & (actual < hi95)).mean()])
    cover80, cover95 = np.mean(inside, axis=0)
    assert 0.73 < cover80 < 0.88
    assert 0.91 < cover95 < 0.99


def test_smoothing_agrees_with_statsmodels():
    from statsmodels.tsa.holtwinters import ExponentialSmoothing

    values, at = counts(40, 9), len(smoothing.SIMPLE) + 70
    start = {"initialization_method": "known", "initial_level": values[:5].mean(), "initial_trend": 0}
    theirs = ExponentialSmoothing(values, trend="add", damped_trend=True, **start).fit(
        smoothing.ALPHA[at], smoothing.GAMMA[at], damping_trend=smoothing.DAMPING[at], optimized=False
    )
    ours = smoothing._run(values[None])
    assert (ours.squares[0, at], ours.level[0, at]) == pytest.approx((theirs.sse, theirs.level[-1]))


def test_airline_finds_the_published_coefficients():
    _, theta, seasonal = airline._fit(np.log(classic("airpassengers").iloc[:, -1].to_numpy(float))[None], 12)
    assert (theta[0], seasonal[0]) == (0.4, 0.6)


def test_stationarity_agrees_with_the_roots():
    weights = np.random.default_rng(0).uniform(-1.5, 1.5, (300, 3))
    assert harmonic._stationary(weights).tolist() == [np.abs(np.roots([1, *-w])).max() < 1 for w in weights]


@pytest.mark.parametrize("unit", [1e-40, 1e40])
def test_units_do_not_matter(unit):
    values = counts(60, 12)
    assert limits(ahead(values * unit)) / unit == pytest.approx(limits(ahead(values)))


@pytest.mark.parametrize("name", ["airpassengers", "co2", "ldeaths"])
def test_beats_both_naive_forecasts_on_classic_series(name):
    backtest = ahead(classic(name).iloc[:, -1]).backtest
    assert backtest.beats_naive
    assert backtest.beats_seasonal_naive


@pytest.mark.realdata
def test_beats_last_week_on_dengue():
    cases = pd.read_csv(SHARED / "data/sanjuan_dengue.csv")["total_cases"]
    steps = ahead(cases, "week52", start="1990-04-30").backtest.by_step
    assert steps[4].ours < steps[4].naive
    assert steps[12].ours < steps[12].naive


@pytest.mark.realdata
def test_beats_last_year_on_mosquitoes_with_winter_gaps():
    days = pd.read_csv(SHARED / "data/suffolk_daily_totals_2008_2023.csv", index_col=0, parse_dates=True)
    result = ahead(days["totalMos"].resample("MS").sum(min_count=1), start="2008-04-01")
    assert result.backtest.beats_seasonal_naive
    assert not any(period.date[5:7] == "01" for period in result.periods)


def test_two_stray_negative_counts_do_not_take_the_limits_below_zero():
    fish = np.random.default_rng(0).poisson(np.exp(3 - 3 * np.cos(np.arange(1460) / 365 * 2 * np.pi)))
    fish[[3, 740]] = -1
    assert min(one.lo95 for one in forecast(make_study(fish, "day")).periods) == 0
