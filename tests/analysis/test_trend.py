import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import trend_calibration as calibration
from reportgen.analysis.coefficient import Coefficient
from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.regression import regress
from reportgen.analysis.terms import harmonics
from reportgen.analysis.trend.covariates import link_covariates
from reportgen.analysis.trend.pooled import error_models, pooled_gls
from reportgen.analysis.trend.verdict import assess_trend
from reportgen.series.series import Status
from tests.analysis.studies import make_study
from tests.support import SHARED, classic, r_results


def noise(n, seed=0):
    return np.random.default_rng(seed).normal(size=n)


def trend_of(values, every="month", start="2000-01-03", **keys):
    return assess_trend(make_study(values, every, start, **keys))


def links_of(values, covariates, every="month", **keys):
    arrays = {name: np.asarray(column, float) for name, column in covariates.items()}
    return link_covariates(make_study(values, every, covariates=arrays, **keys))


def dense_pooled(values, design, times, years):
    """The slope in the second column and its error, from whole covariance matrices."""
    grid, df, fits = error_models(years is not None), len(values) - design.shape[1], []
    same_year = 0 if years is None else years[:, None] == years
    for phi, white, year in zip(grid.persistence, grid.noise, grid.year_variance, strict=True):
        covariance = phi ** np.abs(times[:, None] - times) / (1 - phi**2) + white * np.eye(len(times))
        covariance = covariance + year * same_year
        inverse = np.linalg.inv(covariance)
        information = design.T @ inverse @ design
        beta = np.linalg.solve(information, design.T @ inverse @ values)
        squares = (values - design @ beta) @ inverse @ (values - design @ beta)
        score = -(np.linalg.slogdet(covariance)[1] + np.linalg.slogdet(information)[1] + df * np.log(squares)) / 2
        fits.append((beta[1], np.log(squares / df * np.linalg.inv(information)[1, 1]) / 2, score))
    slopes, log_errors, scores = np.array(fits).T
    weights = np.exp(scores + grid.log_prior - scores.max())
    return np.average(slopes, weights=weights), np.exp(np.average(log_errors, weights=weights))


@pytest.mark.parametrize("with_years", [False, True])
def test_the_filter_matches_the_dense_formula_through_gaps_and_on_a_first_part(with_years):
    times = np.sort(np.random.default_rng(0).choice(72, 45, replace=False))
    values = noise(45).cumsum() / 2 + noise(45, 1) + noise(6, 2)[times // 12]
    design = np.column_stack([np.ones(45), times, *harmonics(times, 12, 1).values()])
    years = times // 12 if with_years else None
    fits = pooled_gls(values, design[:, 1], design[:, [0, 2, 3]], times, years, [25, 45])
    for end, fit in zip([25, 45], fits, strict=True):
        expected = dense_pooled(values[:end], design[:end], times[:end], years[:end] if with_years else None)
        assert (fit.value, fit.se, fit.df) == pytest.approx((*expected, end - 4), rel=1e-5)


@pytest.mark.parametrize(
    ("key", "name", "column"),
    [
        ("airquality temp", "airquality", "temp"),
        ("airquality log ozone (gaps)", "airquality", "ozone"),
        ("hurricanes", "hurricanes", "hurricanes"),
        ("nile", "nile", "flow"),
        ("log lynx", "lynx", "trappings"),
        ("ldeaths", "ldeaths", "deaths"),
        ("log ldeaths", "ldeaths", "deaths"),
        ("log airpassengers", "airpassengers", "passengers"),
        ("co2", "co2", "co2"),
    ],
)
def test_the_pooled_test_matches_the_reference(key, name, column):
    expected, values = r_results()["pooled_trend"][key], classic(name)[column].to_numpy(float)
    times = np.flatnonzero(~np.isnan(values))
    values = np.log(values[times]) if "log" in key else values[times]
    others = np.column_stack([np.ones(len(times)), *harmonics(times, 12, expected["harmonics"]).values()])
    [fit] = pooled_gls(values, times * 1.0, others, times, times // 12 if expected["period"] else None)
    found = fit.value, fit.se, fit.df, fit.p_value, fit.interval(0.05)[1]
    assert found == pytest.approx([expected[field] for field in ("slope", "se", "df", "p", "lo")], rel=1e-5, abs=0)
    plain = Coefficient.first_of(regress(values, times * 1.0, others))
    assert plain.p_value == pytest.approx(expected["p_ols"], rel=1e-6, abs=1e-300)


def test_the_nile_has_a_step_after_1898_and_no_clear_trend():
    flow = classic("nile").flow
    trend = trend_of(flow, "year", "1871-01-01")
    assert (trend.verdict, trend.evidence) == ("no clear trend", "fluctuation")
    assert (trend.step.last_before, trend.step.first_after) == ("1898-01-01", "1899-01-01")
    assert trend.step.line[[27, 28]] == pytest.approx([flow[:28].mean(), flow[28:].mean()])
    assert 40 < trend.effective_n < 50


def test_air_passengers_rise_by_a_percentage_and_co2_in_its_own_units():
    passengers, co2 = trend_of(classic("airpassengers").passengers), trend_of(classic("co2").co2)
    slope = r_results()["pooled_trend"]["log airpassengers"]["slope"]
    assert (passengers.verdict, passengers.evidence, passengers.percent) == ("rising", "clear", True)
    assert passengers.change_per_year.estimate == pytest.approx(100 * np.expm1(12 * slope))
    assert (co2.verdict, co2.percent, co2.step, passengers.step) == ("rising", False, None, None)
    assert co2.change_per_year.estimate == pytest.approx(1.275, abs=0.01)


def test_eighteen_years_get_a_verdict_and_seventeen_do_not():
    storms = classic("hurricanes").hurricanes
    enough, fewer = trend_of(storms, "year"), trend_of(storms[1:], "year")
    assert (enough.verdict, enough.short_record) == ("no clear trend", True)
    assert (fewer.verdict, fewer.too_short) == ("too short", Skipped("too_short", 18, 17))


@pytest.mark.parametrize(
    ("every", "n", "per", "periods"),
    [("day", 302, "month", 30.4375), ("day", 40, "week", 7), ("5min", 4032, "day", 288)],
)
def test_less_than_a_year_gets_no_yearly_rate(every, n, per, periods):
    trend = trend_of(500 + np.arange(n) / 10 + noise(n) / 10, every)
    assert (trend.per, trend.change_per_year, trend.may_be_seasonal) == (per, None, True)
    assert trend.change.estimate == pytest.approx(periods / 10, rel=0.05)


@pytest.mark.parametrize("weeks", [43, 58, 70, 85])
@pytest.mark.parametrize("phase", [0, 0.25, 0.5])
def test_part_of_a_second_season_is_not_a_trend(weeks, phase):
    trend = trend_of(50 + 10 * np.sin(2 * np.pi * (np.arange(weeks) / 52.18 + phase)) + noise(weeks), "week")
    assert (trend.verdict, trend.may_be_seasonal) == ("no clear trend", True)


def test_a_change_on_the_root_scale_is_the_average_in_the_datas_units():
    time = np.arange(240)
    mean = (20 + 15 * np.sin(2 * np.pi * time / 12)) * np.exp(time / 240)
    trend = trend_of(np.random.default_rng(0).poisson(mean), transform="sqrt")
    assert trend.change.estimate == pytest.approx(12 * mean.mean() / 240, rel=0.15)
    assert 0 < trend.change.low < trend.change.estimate < trend.change.high


def test_long_daily_records_are_tested_as_weeks_after_the_week_and_the_year():
    time = np.arange(3650)
    values = 100 + time / 365.25 + 9 * (time % 7 > 4) + 5 * np.sin(2 * np.pi * time / 365.25) + noise(3650)
    values[noise(3650, 1) > 1] = np.nan
    trend = trend_of(values, "day")
    assert (trend.block, trend.cycles, trend.verdict) == (7, ("week", "year"), "rising")
    assert (trend.change.low, trend.change.high) == pytest.approx((1, 1), abs=0.03)


def test_a_step_in_a_blocked_record_is_dated_to_the_period():
    step = trend_of(100 + noise(2000) + 8 * (np.arange(2000) >= 703), "day").step
    assert (step.first_after, round(step.after - step.before)) == ("2001-12-06", 8)


def test_the_settling_figure_uses_only_the_past_and_ends_at_the_verdict():
    values = 100 + np.arange(80) / 20 + noise(80)
    trend = trend_of(values, "year")
    settling = trend.settling
    earlier = trend_of(values[: settling.positions[3] + 1], "year").change
    assert (settling.low[3], settling.high[3]) == pytest.approx((earlier.low, earlier.high))
    assert (settling.positions[-1], settling.estimate[-1]) == (79, trend.change.estimate)


def test_a_partial_period_is_left_out():
    values, status = 100 + noise(40), np.array([Status.OBSERVED] * 40 + [Status.PARTIAL])
    assert trend_of(np.append(values, 3), status=status).change == trend_of(values).change


def test_series_with_nothing_to_test_say_so():
    line, wave = trend_of(90 - 2.0 * np.arange(30)), trend_of(np.tile([1, 5, 9, 2], 10), "quarter")
    assert (line.verdict, line.evidence, line.p_value) == ("falling", "exact", None)
    assert line.change.estimate == pytest.approx(-24)
    assert (wave.verdict, wave.evidence, wave.change.estimate) == ("no clear trend", "exact", 0)
    assert trend_of(np.zeros(30)).evidence == "constant"


ODD = {
    "empty": np.full(40, np.nan),
    "one": np.array([3.0]),
    "constant": np.full(40, 0.1),
    "one case": np.eye(60)[59],
    "exact step": np.repeat([0.0, 5], 30),
    "exact parabola": np.arange(50.0) ** 2,
    "huge": noise(40) * 1e49,
    "huge and positive": np.exp(noise(40)) * 1e49,
    "tiny": np.exp(noise(40)) * 1e-48,
    "explosive": 10.0 ** np.linspace(-49, 49, 30),
    "one month a year": np.where(np.arange(400) % 12 == 5, noise(400), np.nan),
    "far apart": np.concatenate([noise(17), np.full(3000, np.nan), [1.0]]),
}


@pytest.mark.parametrize("every", ["month", "hour"])
@pytest.mark.parametrize("name", ODD)
def test_odd_data_gives_finite_findings(name, every):
    values = ODD[name]
    covariates = {"same": values, "noise": noise(len(values), 5), "spike": np.arange(len(values)) == 0}
    findings = [trend_of(values, every), *links_of(values, covariates, every).values()]
    text = json.dumps([asdict(finding) for finding in findings], default=np.ndarray.tolist)
    assert (findings[0].change is None) == (name in ("empty", "one", "constant"))
    assert "NaN" not in text
    assert "Infinity" not in text


@given(st.integers(0, 1000), st.floats(0, 0.1), st.sampled_from([1e-40, 3, 1e40]))
def test_the_interval_agrees_with_the_verdict_and_a_mirror_image_reverses_both(seed, slope, unit):
    values = noise(40, seed) + slope * np.arange(40)
    trend, mirrored = (trend_of(side, "year", transform="none", alpha=0.1) for side in (values, -unit * values))
    assert (trend.verdict == "rising") == (trend.change.low > 0) == (mirrored.verdict == "falling")
    assert mirrored.change.high == pytest.approx(-unit * trend.change.low, rel=1e-5, abs=0)


@pytest.mark.parametrize(("n", "every"), [(120, "month"), (3000, "day")])
def test_a_covariate_is_found_at_its_lag_in_plain_units(n, every):
    rain = 100 + 10 * noise(n, 3)
    values = 500 + 0.3 * np.roll(rain, 2) + noise(n)
    link = links_of(values, {"rain": rain}, every, covariate_lags={"rain": [2, 0]})["rain"]
    now, later = link.effects
    assert (now.verdict, later.verdict, later.n, later.per) == ("no clear link", "higher", n - 2, 10)
    assert later.change.low < 3 < later.change.high < 3.5
    assert (later.adjusted_p_value, now.adjusted_p_value) == pytest.approx(
        np.minimum([later.p_value / 0.45, now.p_value / 0.45], 1)
    )
    assert np.argmax(link.correlation_by_lag) == 2
    assert link.band == pytest.approx(1.96 / np.sqrt(n), rel=0.05)


@pytest.mark.parametrize(("n", "every", "year"), [(60, "month", 12), (20, "month", 12), (43, "week", 52.18)])
def test_a_shared_season_is_not_a_link(n, every, year):
    season = 8 * np.sin(2 * np.pi * np.arange(n) / year)
    link = links_of(50 + season + noise(n), {"heat": season + noise(n, 1)}, every)["heat"]
    assert (link.after_season, link.effects[0].verdict) == (True, "no clear link")
    assert link.effects[0].naive_p_value < 1e-10


def test_covariates_that_cannot_be_tested_give_their_reason():
    values, time = noise(40), np.arange(40)
    covariates = {"flat": time * 0, "clock": time, "copy": values, "few": np.where(time < 9, values, np.nan)}
    reasons = [link.skipped for link in links_of(values, covariates).values()]
    assert reasons == ["constant", "collinear", "exact_fit", "too_short"]


def test_lags_default_to_those_of_the_models_and_one_that_is_too_long_is_named():
    link = links_of(noise(40), {"x": noise(40, 1)}, models={"m": {"covariates": {"x": [1, 30]}}})["x"]
    assert ([effect.lag for effect in link.effects], link.untested_lags) == ([1], (30,))


@pytest.mark.parametrize(
    "name",
    [
        "AR(1) φ = 0.8, n = 72",
        "Random walk, n = 72",
        "AR + noise, n = 72",
        "Counts, 5 years of months",
        "Shared season, φ = 0.8, n = 36",
        "S-curve, φ = 0.5, n = 100",
        "Slope × 2, φ = 0.5, n = 72",
    ],
)
def test_a_small_simulation_is_within_chance_of_its_targets(name):
    cell, runs = calibration.CELLS[name], 80
    rates = calibration.measure(cell, runs, analyse=calibration.through_stage)
    targets = {rate: target for rate, target in cell.targets.items() if target}
    assert targets
    for rate, target in targets.items():
        shortfall = target - rates[rate][0] if rate == "power" else rates[rate][0] - target
        assert shortfall <= 1.5 * np.sqrt(target * (100 - target) / runs), rate


def test_the_benchmark_gives_the_same_table_through_analyze_and_through_the_stage(capsys):
    tables = []
    for extra in ([], ["--stage-only"]):
        calibration.main(["--runs", "4", "--only", "Slope × 1, φ = 0, n = 150", *extra])
        tables.append(capsys.readouterr().out)
    assert tables[0] == tables[1]
    assert "| Trends found | Slope × 1, φ = 0, n = 150 |" in tables[0]


@pytest.mark.realdata
def test_san_juan_has_no_clear_trend_and_roanoke_no_yearly_rate():
    dengue = trend_of(pd.read_csv(SHARED / "data/sanjuan_dengue.csv").total_cases, "week", "1990-04-30")
    weather = trend_of(pd.read_csv(SHARED / "data/roanoke_weather_2018.csv").TMAX, "day", "2018-01-01")
    assert (dengue.verdict, dengue.evidence) == ("no clear trend", "fluctuation")
    assert (weather.verdict, weather.change_per_year) == ("no clear trend", None)


@pytest.mark.realdata
def test_waltons_temperature_matters_alone_but_not_after_the_season():
    walton = pd.read_csv(SHARED / "data/walton_culex_erraticus_monthly_weather.csv")
    [effect] = links_of(walton.sample_value, {"MaxTemp": walton.MaxTemp}, covariate_lags={"MaxTemp": 0})[
        "MaxTemp"
    ].effects
    assert effect.naive_p_value < 1e-5
    assert effect.p_value > 0.2


def test_a_busy_december_does_not_inflate_the_trend():
    dates = pd.date_range("2023-03-01", "2025-06-17")
    december = 1 + 0.25 * np.exp(-(((dates.day_of_year - 348) / 18.0) ** 2))
    for seed in range(5):
        noise = np.exp(np.random.default_rng(seed).normal(0, 0.08, len(dates)))
        sales = 1800 * 1.09 ** (np.arange(len(dates)) / 365.25) * december.to_numpy() * noise
        change = trend_of(sales, "day", "2023-03-01", transform="log").change
        assert change.low < 9 < change.high and change.estimate == pytest.approx(9, abs=3)
