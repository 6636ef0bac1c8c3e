"""Terms, comparison and checks, on simulated series."""

from dataclasses import fields, is_dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError
from scipy.signal import lfilter

from reportgen.analysis.description import describe
from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.models import arima
from reportgen.analysis.models.compare import fit_models
from reportgen.config.analysis import ModelConfig
from reportgen.errors import InputError
from tests.analysis.studies import make_study

TIME = np.arange(1.0, 121)
WAVE = np.sin(2 * np.pi * TIME / 12)
WINTER = ~np.isin(np.arange(120) % 12, range(3, 10))


def noise(n=120, phi=0.0, seed=1):
    return lfilter([1], [1, -phi], np.random.default_rng(seed).normal(size=n))


def compare(values, models=None, scale="none", **fields):
    return fit_models(make_study(values, models=models or {}, transform=scale, **fields))


def fit(values, spec, **keys):
    return compare(values, {"m": spec}, **keys).models["m"]


def estimates(model):
    return {name: term.estimate for name, term in model.terms.items()}


@pytest.mark.parametrize(
    ("values", "name"),
    [
        (noise(), "mean"),
        (noise() + 0.1 * TIME, "trend"),
        (noise() + 0.01 * TIME**2, "quadratic trend"),
        (noise(phi=0.6), "AR(1)"),
        (noise(phi=1, seed=3) + TIME, "random walk with drift"),
        (noise() + 3 * WAVE, "season"),
        (noise(phi=0.6) + 0.2 * TIME + 5 * WAVE, "trend + season + AR(1)"),
        (np.where(WINTER, np.nan, noise() + 0.1 * TIME + 5 * WAVE), "trend + season"),
    ],
)
def test_the_default_set_finds_the_process(values, name):
    found = compare(values)
    assert found.selected == name
    assert found.models[name].checks.independence == "holds"
    assert all(model.checks == Skipped("not_requested") for key, model in found.models.items() if key != name)


def test_daily_data_gets_both_cycles():
    days = np.arange(1100)
    found = compare(noise(1100) + 5 * np.sin(2 * np.pi * days / 365.25) + 2 * (days % 7 == 5), every="day")
    assert found.selected == "season + weekday"
    assert estimates(found.models[found.selected])["weekday6"] == pytest.approx(2, abs=0.3)


def test_default_models_take_the_covariates_after_the_season():
    rain = noise(seed=5)
    found = compare(noise() + 3 * WAVE + 2 * rain, covariates={"rain": rain})
    assert found.selected == "season + covariates"
    assert estimates(found.models[found.selected])["rain"] == pytest.approx(2, abs=0.3)


def test_january_is_the_baseline_whenever_the_record_or_the_season_starts():
    months = (np.arange(48) + 6) % 12 + 1
    model = fit(10 * months + noise(48) / 1e3, {"season": "dummies"}, start="2000-07-01", season_start=7)
    expected = {"intercept": 10} | {f"month{month}": 10 * month - 10 for month in range(2, 13)}
    assert estimates(model) == pytest.approx(expected, abs=0.01)


def test_months_never_sampled_are_left_out():
    values = np.where(WINTER, np.nan, np.exp(noise()))
    model = fit(values, {"season": "dummies"}, scale="log")
    assert list(model.terms) == ["intercept", *(f"month{month}" for month in range(5, 11))]
    assert model.levels["month"]["4"].estimate == pytest.approx(np.exp(np.log(values[3::12]).mean()))
    np.testing.assert_array_equal(np.isnan(model.fitted), WINTER)
    np.testing.assert_allclose(np.log(model.fitted) + model.residuals, np.log(values))


@pytest.mark.parametrize(
    ("every", "cycle", "last"),
    [
        ("quarter", None, "quarter4"),
        ("week", None, "week52"),
        ("day", "year", "month12"),
        ("day", None, "weekday7"),
        ("hour", None, "hour23"),
    ],
)
def test_dummies_suit_the_calendar(every, cycle, last):
    assert list(fit(noise(400), {"season": "dummies", "cycle": cycle}, every=every).terms)[-1] == last


def test_a_lag_does_not_jump_a_gap():
    assert fit(np.where(WINTER, np.nan, noise()), {"lags": 1}).n == 10 * 6


def test_a_named_model_is_fitted_on_a_short_record_but_not_checked():
    model = fit(noise(5), {"trend": "linear", "season": "harmonic"})
    assert (model.n, model.checks) == (5, Skipped("too_short", 12, 5))
    assert fit(noise(4), {"trend": "linear", "season": "harmonic"}) == Skipped("too_short", 5, 4)


def test_a_hungry_model_does_not_take_the_others_rows():
    found = compare(noise(), {"hungry": {"lags": 100}, "mean": {}, "ar": {"lags": 1}})
    assert (found.comparison.rows, found.comparison.left_out, found.selected) == (119, ("hungry",), "mean")
    assert found.models["hungry"].n == 20


def test_counts_are_compared_only_with_counts():
    counts = np.random.default_rng(1).negative_binomial(2, 0.1, 120)
    found = compare(
        counts,
        {
            "poisson": {"family": "poisson"},
            "negbin": {"family": "negbin"},
            "lagged": {"family": "negbin", "lags": 1},
            "normal": {},
        },
    )
    assert (found.selected, found.comparison.left_out) == ("negbin", ("normal",))
    assert found.comparison.bic["negbin"] == pytest.approx(fit(counts[1:], {"family": "negbin"}).bic)
    assert found.models["poisson"].checks.constant_variance == "fails"
    assert found.models["negbin"].checks.normality == "not tested"


def test_months_of_only_zeros_get_an_upper_limit_and_no_coefficient():
    counts = np.random.default_rng(1).poisson(20, 120) * ~WINTER
    model = fit(counts, {"family": "poisson", "season": "dummies"})
    assert model.empty_levels == ("month1", "month2", "month3", "month11", "month12")
    assert max(term.se for term in model.terms.values()) < 0.2
    january, april = model.levels["month"]["1"], model.levels["month"]["4"]
    assert (january.estimate, january.high) == pytest.approx((0, -np.log(0.025) / 10))
    assert april.estimate == pytest.approx(counts[3::12].mean())


def test_a_negative_binomial_without_extra_spread_is_poisson():
    counts = np.random.default_rng(1).binomial(10, 0.5, 120)
    model = fit(counts, {"family": "negbin"})
    assert (model.dispersion, model.loglik) == (0, pytest.approx(fit(counts, {"family": "poisson"}).loglik))


def test_a_fit_that_did_not_converge_is_not_selected(monkeypatch):
    monkeypatch.setattr(arima, "MOST_ROUNDS", 1)
    found = compare(noise(phi=0.8), {"errors": {"arima": [1, 0, 0]}, "mean": {}})
    assert (found.models["errors"], found.selected) == (Skipped("not_converged"), "mean")


@pytest.mark.parametrize(
    ("values", "spec", "every", "reason"),
    [
        (np.zeros(40), {}, "month", "constant"),
        (noise(), {"season": "harmonic"}, "year", "no_cycle"),
        (noise(), {"weekday": True}, "month", "no_cycle"),
        (noise(), {"trend": "linear", "season": "dummies", "year": True}, "month", "collinear"),
        (noise(), {"season": "harmonic", "seasonal_arima": [0, 1, 0]}, "month", "collinear"),
        (np.abs(noise()), {"family": "poisson"}, "month", "not_counts"),
        (np.where(TIME % 2, np.nan, noise()), {"lags": 1}, "month", "too_many_gaps"),
        (noise(1100), {"seasonal_arima": [1, 0, 0], "cycle": "year"}, "day", "too_large"),
        (noise(3000), {"arima": [5, 0, 5], "seasonal_arima": [0, 0, 1]}, "week", "too_large"),
        (TIME, {"trend": "linear", "arima": [1, 0, 0]}, "month", "exact_fit"),
    ],
)
def test_a_model_that_cannot_be_fitted_gives_its_reason(values, spec, every, reason):
    found = compare(values, {"m": spec}, every=every)
    assert (found.models["m"].skipped, found.selected) == (reason, None)


def test_an_exact_line_has_estimates_but_no_tests():
    found = compare(3 + 0.1 * TIME)
    model = found.models[found.selected]
    assert (found.selected, model.r2, model.bic, model.checks) == ("trend", 1, None, Skipped("exact_fit"))
    assert estimates(model) == pytest.approx({"intercept": 3, "time": 0.1})
    assert model.terms["time"].p_value is None


@pytest.mark.parametrize(
    ("phi", "name"),
    [(0.5, "stationary"), (-0.9, "stationary"), (1, "random walk"), (1.06, "explosive"), (-1.06, "explosive")],
)
def test_dynamics_are_named(phi, name):
    model = fit(noise(phi=phi), {"lags": 1})
    assert (model.dynamics, model.largest_root) == (name, pytest.approx(abs(model.terms["lag1"].estimate)))


def test_two_lags_are_judged_by_their_roots():
    model = fit(lfilter([1], [1, -1.4, 0.7], noise()), {"lags": [1, 2]})
    assert model.terms["lag1"].estimate > 1
    assert model.dynamics == "stationary"


def test_the_drift_is_the_mean_step():
    values = noise(phi=1)
    model = fit(values, {"trend": "linear", "arima": [0, 1, 0]})
    assert (estimates(model), model.dynamics) == ({"time": pytest.approx(np.diff(values).mean())}, "random walk")
    np.testing.assert_allclose(model.fitted[1:], values[:-1] + np.diff(values).mean())


@pytest.mark.parametrize(
    ("errors", "assumption"),
    [
        (noise() + 0.002 * TIME**2, "linearity"),
        (np.exp(noise()), "normality"),
        (noise() * TIME / 30, "constant_variance"),
        (noise(phi=0.6), "independence"),
    ],
)
def test_each_check_finds_its_fault(errors, assumption):
    assert getattr(fit(TIME + noise(), {"trend": "linear"}).checks, assumption) == "holds"
    assert getattr(fit(TIME + errors, {"trend": "linear"}).checks, assumption) == "fails"


def test_dummies_on_few_years_are_not_faulted_for_the_correlation_that_they_cause():
    checks = [fit(noise(36, seed=seed), {"season": "dummies"}).checks for seed in range(60)]
    assert sum(found.ljung_box.p_value < 0.05 for found in checks) > 15
    assert sum(found.independence == "fails" for found in checks) <= 5
    assert sum(found.independence == "holds" for found in checks) >= 45


def test_independence_is_not_tested_without_neighbours():
    assert fit(np.where(np.arange(600) % 15, np.nan, noise(600)), {}).checks.independence == "not tested"


def test_an_outlier_is_dated():
    checks = fit(noise() + 9 * (TIME == 14), {}).checks
    assert (checks.outlier_count, checks.outliers[0].date) == (1, "2001-02-01")


@pytest.mark.parametrize(("factor", "shift"), [(1e40, 0), (1e-40, 0), (1, 1e9)])
def test_units_change_no_conclusion(factor, shift):
    values, spec = noise(phi=0.5) + WAVE, {"trend": "quadratic", "lags": 1, "season": "harmonic"}
    plain, other = fit(values, spec), fit(values * factor + shift, spec)
    assert other.terms["sin1"].estimate / factor == pytest.approx(plain.terms["sin1"].estimate, rel=1e-5)
    assert other.terms["lag1"].p_value == pytest.approx(plain.terms["lag1"].p_value, rel=1e-4)
    assert compare(values * factor + shift).selected == compare(values).selected


def test_a_missing_covariate_is_named():
    with pytest.raises(InputError, match=r"analysis.models.m.covariates: .* 'Rian'. Did you mean 'Rain'"):
        fit(noise(), {"covariates": {"Rian": 0}}, covariates={"Rain": noise()})


def test_a_covariate_cannot_replace_a_term():
    with pytest.raises(InputError, match="'time' is also the name of another term"):
        fit(noise(), {"trend": "linear", "covariates": {"time": 0}}, covariates={"time": noise()})


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"family": "poisson", "arima": [1, 0, 0]}, "cannot have ARIMA errors"),
        ({"harmonics": 2}, "needs `season: harmonic`"),
        ({"cycle": "week"}, "needs a `season`"),
        ({"season": "dummies", "cycle": "week", "weekday": True}, "repeats a season"),
        ({"trend": "linear", "arima": [0, 2, 0]}, "removes a linear trend"),
        ({"arima": [1, 0]}, "write three orders"),
        ({"covariates": {"rain": []}}, "at least one lag"),
    ],
)
def test_contradictory_keys_are_refused(spec, message):
    with pytest.raises(ValidationError, match=message):
        ModelConfig(**spec)


def numbers_in(value):
    if is_dataclass(value):
        value = [getattr(value, field.name) for field in fields(value)]
    if isinstance(value, dict | list | tuple):
        return [n for item in (value.values() if isinstance(value, dict) else value) for n in numbers_in(item)]
    return [value] if isinstance(value, float) else []


ODD_MODELS = {
    "full": {"trend": "quadratic", "lags": [1, 2], "season": "harmonic"},
    "levels": {"season": "dummies", "year": True},
    "counts": {"family": "negbin", "trend": "linear"},
    "errors": {"arima": [1, 1, 0]},
}


@settings(max_examples=80)
@given(
    pattern=st.lists(st.sampled_from([0, 0, 1, 2, 7, -1, 0.1, 1e6, np.nan]), min_size=1, max_size=30),
    repeats=st.integers(1, 6),
    slope=st.sampled_from([0, 0, 1]),
    factor=st.sampled_from([1, 1, 1e40, 1e-40]),
    every=st.sampled_from(["hour", "day", "week", "month", "quarter", "year"]),
    named=st.booleans(),
)
def test_odd_data_gives_finite_numbers_or_reasons(pattern, repeats, slope, factor, every, named):
    values = (np.array(pattern * repeats) + slope * np.arange(len(pattern) * repeats)) * factor
    study = make_study(values, every, models=ODD_MODELS if named else {}, transform="none")
    found = fit_models(study)
    assert np.isfinite(numbers_in([found, describe(study)])).all()
    assert (found.selected is None) == all(isinstance(model, Skipped) for model in found.models.values())
    assert found.selected or named or len(study.at) < 8 or np.ptp(values[study.at]) == 0
