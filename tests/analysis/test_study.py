"""All stages follow one season, one scale and the series' measure. The series are simulated."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from reportgen.analysis.analyse import analyse
from reportgen.analysis.findings.models import Fit
from reportgen.config.analysis import AnalysisConfig
from reportgen.errors import InputError
from reportgen.series.measure import Measure
from tests.analysis.studies import CASES, make_study
from tests.support import make_series

RUNNING = Measure("running_total", aggregate="sum")


def found(values, every="month", settings=None, **fields):
    return analyse(make_series(values, every, **fields), AnalysisConfig(**settings or {}))


def noise(n, seed=0):
    return np.random.default_rng(seed).normal(size=n)


def wave(n, period=12):
    return np.sin(2 * np.pi * np.arange(n) / period)


def limits(findings):
    return np.array([[p.lo95, p.lo80, p.forecast, p.hi80, p.hi95] for p in findings.forecast.periods])


def test_a_weak_season_is_in_every_part_of_the_analysis_or_in_none():
    evident = []
    for seed in range(16):
        findings = found(50 + 0.65 * wave(60) + noise(60, seed), settings={"transform": "none"})
        evident.append(findings.description.profiles[0].evident)
        seasonal = any(fit.spec.season != "none" for fit in findings.models.models.values())
        assert (
            evident[-1] == seasonal == bool(findings.trend.harmonics) == ("airline" in findings.forecast.members)
        )
        if not evident[-1]:
            assert np.abs(np.diff(limits(findings)[4:, 2], 2)).max() < 0.1
    assert 3 < sum(evident) < 13


def test_days_without_a_weekly_pattern_get_no_weekday_model():
    models = found(50 + noise(200), "day").models.models
    assert len(models) > 3 and not any("weekday" in name for name in models)


def test_rare_cases_have_a_season_though_every_median_is_zero():
    summer = np.isin(np.arange(360) % 12, (6, 7, 8))
    (profile,) = make_study(summer * (np.arange(360) // 12 % 3 == 0)).profiles.values()
    assert (profile.evident, profile.median.max(), profile.peak_slot in (6, 7, 8)) == (True, 0, True)
    assert not make_study(np.isin(np.arange(120), (6, 30, 66))).evident


def test_degrees_get_no_percentages_and_may_be_forecast_below_zero():
    values = np.exp(1 + wave(96) + noise(96) / 2)
    findings = found(values, measure=Measure(unit="°C"))
    assert (found(values).scale.name, findings.scale.name) == ("log", "none")
    assert limits(findings).min() < 0


def everything_drawn(findings):
    fits = [fit for fit in findings.models.models.values() if isinstance(fit, Fit)]
    levels = [level for fit in fits for levels in fit.levels.values() for level in levels.values()]
    usual, parts = findings.latest.usual, [limits(findings).ravel(), findings.trend.line]
    parts += [*astuple(findings.latest.band)[1:5], *(fit.fitted for fit in fits)]
    return np.concatenate([*parts, [usual.expected or usual.alert], *([x.low, x.high] for x in levels)])


@pytest.mark.parametrize("whole", [1, 100])
@pytest.mark.parametrize("direction", [1, -1])
def test_nothing_passes_the_bounds_of_a_share(whole, direction):
    values = whole / (1 + np.exp(-direction * (np.arange(72) / 14 - 1 + wave(72) + noise(72) / 2)))
    settings = {"transform": "none"}
    free = everything_drawn(found(values, settings=settings, measure=Measure(unit="%")))
    held = everything_drawn(found(values, settings=settings, measure=Measure("share", whole=whole)))
    assert np.nanmax(free) > whole if direction > 0 else np.nanmin(free) < 0
    assert 0 <= np.nanmin(held) < np.nanmax(held) <= whole


def test_a_rate_for_100000_is_only_rescaled():
    people = 2e5 + 1e4 * noise(72, 1)
    total = np.random.default_rng(0).poisson(people * 2e-5 * (1.2 + wave(72))).astype(float)
    models = {"counts": {"family": "negbin", "season": "dummies"}, "line": {"trend": "linear", "lags": 1}}

    def numbers(times):
        measure = Measure("amount", aggregate="sum", per="people", times=times)
        rate = {"effort": people, "total": total, "measure": measure}
        findings = found(total / people * times, settings={"models": models}, **rate)
        latest, year = findings.latest, findings.description.years[0]
        rates = [*everything_drawn(findings), year.mean, latest.to_date.value, findings.trend.change.estimate]
        return [*np.array(rates) / times, year.effort, latest.usual.score, findings.trend.p_value]

    assert numbers(100_000) == pytest.approx(numbers(1), rel=1e-6, abs=0, nan_ok=True)


def weekly_cases():
    return np.random.default_rng(0).poisson(60 * np.exp(wave(300, 52.18))).astype(float)


def test_a_few_corrections_change_little_and_leave_the_alarm_on():
    clean = weekly_cases()
    clean[-1] *= 3
    corrected = np.where(np.isin(np.arange(300), (40, 195, 247, 280)), -4000, clean)
    usual, findings = found(clean, "week", measure=RUNNING), found(corrected, "week", measure=RUNNING)
    assert (findings.scale, findings.latest.status) == (usual.scale, "far above usual")
    assert findings.latest.usual.alert == pytest.approx(usual.latest.usual.alert, rel=0.05)
    assert limits(findings) == pytest.approx(limits(usual), rel=0.1)
    assert findings.description.profiles[0].evident and findings.timing
    assert sum(year.total for year in findings.description.years) == corrected.sum()


def test_a_correction_at_the_end_is_reported_and_the_forecast_starts_after_it():
    values = weekly_cases()
    before = found(values[:-1], "week", {"horizon": 13}, measure=RUNNING)
    findings = found([*values[:-1], -500], "week", measure=RUNNING)
    assert (findings.latest.value, findings.latest.usual.percent_difference) == (-500, None)
    assert findings.forecast.periods[0].position == 300
    assert limits(findings) == pytest.approx(limits(before)[1:])


def test_the_falls_of_a_balance_are_amounts():
    assert len(make_study(noise(60), measure=RUNNING).at) == 60


def test_a_level_in_whole_numbers_is_no_count():
    steady = [*np.round(5 + noise(60) / 2), 8]
    assert [found(steady, measure=m).latest.status for m in (CASES, Measure())] == [
        "above usual",
        "far above usual",
    ]
    assert found([2] * 60 + [3]).latest.usual.percent_difference == 50
    assert found([2] * 60 + [3]).latest.status == "above usual"


def test_periods_of_four_weeks_follow_the_year_as_they_slip_against_it():
    truth = 100 + 40 * wave(143, 365.25 / 28)
    findings = found(truth[:130] + 3 * noise(130), "4week")
    assert (findings.models.selected, findings.description.moving_average.width) == ("season", 13)
    assert limits(findings)[:, 2] == pytest.approx(truth[130:], abs=7)
    assert findings.latest.usual.fired < 0.05 * findings.latest.usual.checked


@pytest.mark.parametrize("value", [1e51, -1e300, 1e-60])
def test_a_number_past_the_limits_is_refused_with_its_period(value):
    with pytest.raises(InputError, match=r"The value is .* 2000-02-01\. .* between 1e-50 and 1e\+50"):
        found([0, value, 3])
    with pytest.raises(InputError, match=r"rain is .* 2000-03-01"):
        found([0, 1, 3], covariates={"rain": np.array([0, np.nan, value])})


def test_threads_agree_and_leave_the_callers_state_as_it_was():
    series = make_series(np.round(30 + 9 * wave(48) + 3 * noise(48)), covariates={"x": noise(48, 1)})
    models = {"counts": {"family": "negbin"}, "errors": {"arima": [0, 0, 1]}, "line": {"trend": "linear"}}
    settings = AnalysisConfig(models=models)
    alone, filters = analyse(series, settings), list(warnings.filters)
    with threadpool_limits(2), ThreadPoolExecutor(3) as threads:
        pools = threadpool_info()
        together = list(threads.map(analyse, [series] * 3, [settings] * 3))
        assert (threadpool_info(), warnings.filters) == (pools, filters)
    assert all(one.models.comparison == alone.models.comparison for one in together)
