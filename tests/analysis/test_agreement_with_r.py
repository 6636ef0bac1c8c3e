"""The public interface against R's results, at the tolerances of docs/models.md."""

import json

import numpy as np
import pandas as pd
import pytest

import reportgen
from tests.support import ROOT, SHARED, classic, r_results

MORE = json.loads((ROOT / "tests/data/r_more.json").read_text())
HARMONIC = {"trend": "linear", "season": "harmonic"}
COLUMNS = {
    "airquality": "temp",
    "ldeaths": "deaths",
    "hurricanes": "hurricanes",
    "nile": "flow",
    "airpassengers": "passengers",
    "co2": "co2",
    "lynx": "trappings",
}


def close(expected, tolerance=1e-6):
    return pytest.approx(expected, rel=tolerance, abs=1e-14)


def analyze(name, **settings):
    frame = classic(name)
    keys = {"date": frame.columns[0], "value": COLUMNS[name], "transform": "none", "horizon": 0}
    return reportgen.analyze(frame, **keys | settings)


def fit(name, spec, **settings):
    return analyze(name, models={"m": spec}, **settings).results["models"]["m"]


def column(model, key):
    return [term[key] for term in model["terms"].values()]


def assert_same_table(model, expected, tolerance=1e-6, skip=0):
    assert model["n"] == expected["n"]
    for ours, theirs in (("estimate", "estimate"), ("se", "se"), ("p_value", "p")):
        assert column(model, ours)[skip : len(expected[theirs])] == close(expected[theirs][skip:], tolerance)


def assert_same_lm(model, expected, skip=0):
    assert_same_table(model, expected, skip=skip)
    for key in ("r2", "adj_r2", "sigma", "loglik"):
        assert model[key] == close(expected[key])
    assert (model["aic"], model["bic"]) == close((expected["aic_r"], expected["bic_r"]))
    assert (model["f"], model["f_p_value"]) == close((expected["f"]["stat"], expected["f"]["p"]))
    assert model["durbin_watson"] == close(expected["durbin_watson"]["stat"])
    checks = model["checks"]
    for name in ("ljung_box", "breusch_godfrey", "breusch_pagan", "shapiro_wilk"):
        test = checks[name]
        theirs = expected[f"{name}_{test['lags']}" if test["lags"] else name]
        assert (test["statistic"], test["p_value"]) == close((theirs["stat"], theirs["p"])), name
    assert checks["max_studentized"] == close(expected["max_abs_rstudent"])
    assert checks["acf"][:10] == close(expected["resid_acf_1_12"][:10])


LM = {
    "temp_time": {"trend": "linear"},
    "temp_time2": {"trend": "quadratic"},
    "temp_time2_lag1": {"trend": "quadratic", "lags": [1]},
    "ldeaths_lag_harmonic": HARMONIC | {"lags": [1]},
    "ldeaths_harmonic": HARMONIC,
    "ldeaths_month_dummies": {"trend": "linear", "season": "dummies"},
    "ldeaths_month_dummies_no_trend": {"season": "dummies"},
    "ldeaths_month_dummies_lag": {"trend": "linear", "lags": [1], "season": "dummies"},
    "hurricanes_year": {"trend": "linear"},
}


@pytest.mark.parametrize("name", LM)
def test_least_squares(name):
    expected = r_results()["lm"][name]
    # R regressed the storms on the calendar year, which moves only the intercept.
    assert_same_lm(fit(expected["data"], LM[name]), expected, skip=int(name == "hurricanes_year"))


@pytest.mark.realdata
@pytest.mark.parametrize(
    ("name", "spec", "start"),
    [
        ("walton_mod2", {"lags": [1]}, None),
        ("walton_mod4", {"covariates": {"MaxTemp": 0, "Precip": 0}}, "2015-02-01"),
        ("walton_mod5", {"lags": [1], "season": "harmonic"}, None),
    ],
)
def test_least_squares_on_walton(name, spec, start):
    found = reportgen.analyze(
        pd.read_csv(SHARED / "data/walton_culex_erraticus_monthly_weather.csv"),
        date="Month_Yr",
        value="sample_value",
        covariates={"MaxTemp": "mean", "Precip": "mean"},
        start=start,
        transform="sqrt",
        models={name: spec},
    )
    assert_same_lm(found.results["models"][name], r_results()["lm"][name])


def test_lags_and_covariates_across_gaps():
    spec = {"lags": 1, "covariates": {"temp": [0, 1], "wind": 0}}
    model = fit("airquality", spec, value="ozone", covariates={"temp": "mean", "wind": "mean"})
    assert list(model["terms"]) == ["intercept", "lag1", "temp", "temp_lag1", "wind"]
    assert_same_table(model, MORE["ozone_covariates"])


def test_reset():
    reset = fit("ldeaths", HARMONIC)["checks"]["reset"]
    assert (reset["statistic"], reset["p_value"]) == close((MORE["reset"]["stat"], MORE["reset"]["p"]))


def test_bic_on_shared_rows():
    models = {"harmonic": HARMONIC, "lagged": {"lags": 1}, "walk": {"trend": "linear", "arima": [0, 1, 0]}}
    results = analyze("ldeaths", models=models).results
    assert results["comparison"]["bic"] == close(MORE["shared_bic"])
    assert (results["comparison"]["rows"], results["models"]["harmonic"]["n"]) == (71, 72)
    assert results["selected"] == "harmonic"


def test_adjusted_means_of_years():
    levels = fit("ldeaths", {"season": "dummies", "year": True}, season_start=1)["levels"]["year"]
    assert list(levels) == [str(year) for year in range(1974, 1980)]
    assert [level["estimate"] for level in levels.values()] == close(MORE["year_levels"]["estimate"])
    assert [level["high"] - level["estimate"] for level in levels.values()] == close(MORE["year_levels"]["margin"])


@pytest.mark.parametrize(("family", "dispersion"), [("poisson", "dispersion"), ("negbin", "alpha")])
def test_counts_with_an_offset(family, dispersion):
    frame = classic("ldeaths").assign(effort=10 + np.arange(1, 73) % 7)
    found = reportgen.analyze(
        frame, date="date", value="deaths", per={"column": "effort"}, models={"m": HARMONIC | {"family": family}}
    )
    model, expected = found.results["models"]["m"], MORE[family]
    assert_same_table(model, expected, 1e-5)
    assert (model["aic"], model["bic"]) == close((expected["aic"], expected["bic"]))
    assert model["dispersion"] == close(expected[dispersion], 1e-5)


@pytest.mark.realdata
def test_negative_binomial_on_walton():
    found = reportgen.analyze(
        pd.read_csv(SHARED / "data/walton_monthly_counts.csv"),
        date="date",
        value="count",
        per={"column": "samples"},
        models={"m": HARMONIC | {"family": "negbin"}},
    )
    model, expected = found.results["models"]["m"], r_results()["negbin_offset"]
    assert_same_table(model, expected, 1e-5)
    assert (model["dispersion"], model["aic"]) == close((expected["alpha"], expected["aic_r"]), 1e-5)


@pytest.mark.parametrize(
    ("key", "name", "spec", "settings"),
    [
        ("temp_time", "airquality", {"trend": "linear"}, {}),
        ("temp_time2", "airquality", {"trend": "quadratic"}, {}),
        ("ldeaths_harmonic", "ldeaths", HARMONIC, {}),
        ("hurricanes", "hurricanes", {"trend": "linear"}, {}),
        ("log_ozone_with_gaps", "airquality", {"trend": "linear"}, {"value": "ozone", "transform": "log"}),
    ],
)
def test_ar1_errors(key, name, spec, settings):
    model, expected = fit(name, spec | {"arima": [1, 0, 0]}, **settings), r_results()["ar1_errors"][key]
    assert_same_table(model, expected["gls_ML"], 1e-5, skip=int(key == "hurricanes"))
    assert model["terms"]["ar1"]["estimate"] == close(expected["gls_ML"]["phi"], 1e-5)
    assert model["loglik"] == close(expected["gls_ML"]["loglik"], 1e-9)
    if "arima_ML" in expected:
        assert model["aic"] == close(expected["arima_ML"]["aic"], 1e-9)
        assert model["terms"]["ar1"]["se"] == close(expected["arima_ML"]["se"][0], 0.02)


@pytest.mark.parametrize(
    ("key", "name", "spec", "settings"),
    [
        ("airline", "airpassengers", {"arima": [0, 1, 1], "seasonal_arima": [0, 1, 1]}, {"transform": "log"}),
        ("nile_arma", "nile", {"arima": [1, 0, 1]}, {}),
        (
            "ozone_arma",
            "airquality",
            {"trend": "linear", "arima": [2, 0, 0]},
            {"value": "ozone", "transform": "log"},
        ),
        ("deaths_seasonal", "ldeaths", {"trend": "linear", "arima": [1, 0, 0], "seasonal_arima": [1, 0, 0]}, {}),
    ],
)
def test_arima_errors(key, name, spec, settings):
    model, expected = fit(name, spec, **settings), MORE[key]
    assert {term: row["estimate"] for term, row in model["terms"].items()} == close(expected["estimate"], 1e-4)
    assert {term: row["se"] for term, row in model["terms"].items()} == close(expected["se"], 0.02)
    assert (model["loglik"], model["aic"]) == close((expected["loglik"], expected["aic"]), 1e-8)


@pytest.mark.parametrize("name", COLUMNS)
def test_memory_and_stationarity(name):
    found, expected = analyze(name, models={"m": {}}).results["description"], r_results()["series"][name]
    memory, tests, lags = found["memory"], found["stationarity"], len(expected["acf_from_lag1"])
    assert memory["acf"][:lags] == close(expected["acf_from_lag1"])
    assert memory["pacf"][:lags] == close(expected["pacf_from_lag1"])
    assert memory["lag1"] == close(expected["lag1_pearson"])
    assert (tests["adf"]["statistic"], tests["adf"]["lags"]) == close(
        (expected["adf"]["stat_ct"], expected["adf"]["lags"])
    )
    for ours, suffix in ((tests["kpss"], "c"), (tests["kpss_trend"], "ct")):
        theirs = expected["kpss"]
        assert list(ours.values()) == close([theirs[f"stat_{suffix}"], theirs[f"p_{suffix}"], theirs["lags"]])


def test_memory_across_gaps():
    memory = analyze("airquality", value="ozone").results["description"]["memory"]
    assert memory["acf"] == close(MORE["ozone_acf"])
    assert memory["pacf"] == close(MORE["ozone_pacf"])


@pytest.mark.parametrize("key", ["centred_3", "centred_5", "centred_2x12", "trailing_3", "trailing_10"])
def test_moving_averages(key):
    kind, width = key.split("_")
    found = analyze("ldeaths", moving_average=int(width.removeprefix("2x"))).findings.description.moving_average
    expected = np.array(r_results()["series"]["ldeaths"]["ma"][key], dtype=float)
    np.testing.assert_allclose(getattr(found, kind), expected, rtol=1e-9)


def test_stl():
    found = analyze("airpassengers", transform="log").findings.description.decomposition
    np.testing.assert_allclose(found.trend, MORE["stl"]["trend"], atol=1e-6)
    np.testing.assert_allclose(found.seasonal, MORE["stl"]["seasonal"], atol=1e-6)
