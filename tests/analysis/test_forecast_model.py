"""`analysis.forecast_model`, through the public interface."""

import json

import numpy as np
import pandas as pd
import pytest
from statsmodels.tsa.ar_model import AutoReg

import reportgen
from reportgen.analysis.findings.common import Skipped
from reportgen.errors import InputError
from tests.support import ROOT, classic, monthly_frame

R = json.loads((ROOT / "tests/data/r_predict.json").read_text())
WAVE, MONTHS = {"season": "harmonic"}, {"trend": "linear", "season": "dummies"}
LOGS, OZONE = {"transform": "log"}, {"transform": "log", "value": "ozone", "covariates": {"temp": "mean"}}
CASES = {
    "dummies": ("ldeaths", MONTHS, {}),
    "curve_on_logs": ("ldeaths", WAVE | {"trend": "quadratic"}, LOGS),
    "lagged": ("ldeaths", MONTHS | {"lags": [1]}, {}),
    "covariate": ("airquality", {"covariates": {"temp": [2]}}, OZONE),
    "airline": ("airpassengers", {"arima": [0, 1, 1], "seasonal_arima": [0, 1, 1]}, LOGS),
    "arma": ("nile", {"arima": [1, 0, 1]}, {}),
    "drift": ("nile", {"trend": "linear", "arima": [0, 1, 0]}, {}),
    "seasonal": ("ldeaths", {"trend": "linear", "arima": [1, 0, 0], "seasonal_arima": [1, 0, 0]}, {}),
    "gaps": ("airquality", {"arima": [2, 0, 0]}, OZONE),
    "poisson": ("ldeaths", MONTHS | {"family": "poisson"}, {}),
    "negbin": ("ldeaths", WAVE | {"trend": "linear", "family": "negbin"}, {}),
    "lagged_counts": ("ldeaths", WAVE | {"lags": [1], "family": "negbin"}, {}),
    "rate": ("ldeaths", WAVE | {"family": "poisson"}, {"per": {"column": "effort"}}),
}


def forecast_of(frame, spec, **settings):
    keys = {"date": frame.columns[0], "value": frame.columns[1], "transform": "none", "horizon": 12}
    return reportgen.analyze(frame, models={"m": spec}, forecast_model="m", **keys | settings).findings.forecast


def column(found, key):
    return [getattr(period, key) for period in found.periods]


@pytest.mark.parametrize("case", CASES)
def test_agrees_with_predict_in_r(case, monkeypatch):
    monkeypatch.setattr("reportgen.analysis.forecast.named.MOST_ARMA_REFITS", 1)
    monkeypatch.setattr("reportgen.analysis.forecast.named.MOST_REFITS", 1)
    name, spec, settings = CASES[case]
    frame = classic(name)
    found = forecast_of(frame.assign(effort=10 + (frame.index + 1) % 7), spec, **settings)
    assert (found.model, found.members) == ("m", ())
    for key, expected in R[case].items():
        tolerance = 2e-4 if "arima" in spec else 1e-7
        assert column(found, key)[: len(expected)] == pytest.approx(np.maximum(expected, 0), rel=tolerance), key


def test_the_limits_widen_with_the_lags_as_statsmodels_says():
    values = 100 + np.convolve(np.random.default_rng(0).normal(size=3000), 0.8 ** np.arange(40), "valid")
    frame = pd.DataFrame({"date": pd.date_range("2000", periods=len(values)), "value": values})
    found = forecast_of(frame, {"lags": [1, 3]})
    theirs = AutoReg(values, [1, 3]).fit().get_prediction(len(values), len(values) + 11)
    assert column(found, "forecast") == pytest.approx(theirs.predicted_mean)
    widths = np.subtract(column(found, "hi95"), column(found, "lo95"))
    assert widths == pytest.approx(np.diff(theirs.conf_int())[:, 0], rel=0.005)


def test_a_year_that_differencing_leaves_without_rows_still_serves_the_forecast():
    frame = monthly_frame(20)
    values, spec = frame["cases"].to_numpy(), {"year": True, "seasonal_arima": [0, 1, 0]}
    found = forecast_of(frame, spec, season_start=1)
    assert column(found, "forecast") == pytest.approx(values[8:12] + np.mean(values[12:] - values[:8]), rel=1e-4)


def test_the_track_record_is_the_models_own():
    frame = monthly_frame(24)
    values, found = frame["cases"].to_numpy(), forecast_of(frame, {}, horizon=1)
    misses = [abs(values[known] - values[:known].mean()) for known in range(12, 24)]
    assert found.backtest.overall.ours == pytest.approx(np.mean(misses))


def test_says_what_the_model_would_need():
    frame = monthly_frame(48).assign(rain=np.random.default_rng(0).normal(size=48))
    rain = {"covariates": {"rain": "mean"}}
    assert forecast_of(frame, {"covariates": {"rain": [0, 2]}}, **rain) == Skipped("future_covariates")
    lagged = forecast_of(frame, {"covariates": {"rain": [2]}}, **rain)
    assert (len(lagged.periods), lagged.cut_short) == (2, Skipped("future_covariates"))
    assert forecast_of(frame, {"year": True}) == Skipped("new_year")
    assert forecast_of(frame.assign(cases=frame["cases"] + 0.5), {"family": "poisson"}) == Skipped("not_counts")
    with pytest.raises(InputError, match=r"`forecast_model` is 'ful', but `models` has no such model.*full"):
        reportgen.analyze(frame, date="date", value="cases", models={"full": {}}, forecast_model="ful")


def test_a_month_without_any_count_is_forecast_as_zero():
    frame = monthly_frame(48)
    frame.loc[::12, "cases"] = 0
    found = column(forecast_of(frame, MONTHS | {"family": "negbin", "lags": [1]}), "forecast")
    assert (found[0], len(found)) == (0, 12)


@pytest.mark.parametrize("named", [{}, {"models": {"m": MONTHS}, "forecast_model": "m"}])
@pytest.mark.parametrize("span", [slice(30, 44), slice(60, 72)])
def test_ignored_values_reach_no_fit_and_no_forecast(named, span):
    frame = monthly_frame(72)
    ignore = [{"start": frame["date"][span.start], "end": frame["date"][span.stop - 1]}]
    found = []
    for value in (3, 9000):
        frame.iloc[span, 1] = value
        found.append(reportgen.analyze(frame, date="date", value="cases", ignore=ignore, **named).results)
    assert found[0]["forecast"] == found[1]["forecast"]
    assert found[0]["models"] == found[1]["models"]
    first = found[0]["forecast"]["periods"][0]
    assert (first["date"], first["forecast"]) == ("2021-01-01", pytest.approx(70, abs=15))
