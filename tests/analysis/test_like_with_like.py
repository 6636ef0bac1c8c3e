"""Ignored spans, and sites that come and go. All the data is simulated."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.genmod.families import Poisson

import reportgen
from reportgen.analysis.study import study_of
from reportgen.config.analysis import AnalysisConfig
from reportgen.config.series import SeriesConfig
from reportgen.errors import InputError
from reportgen.series.build import build_series
from reportgen.table.source import frame_source
from tests.support import monthly_frame

TRAPS = {"date": "date", "value": "count", "site": "trap", "per": "collection"}


def growing_network(growth=1.0, years=6):
    """Six traps that catch 5, joined each year by one that catches 40."""
    months = pd.date_range("2015-01-01", periods=12 * years, freq="MS")
    traps = [(f"old {n}", 0, 5) for n in range(6)] + [(f"new {n}", 12 * n, 40) for n in range(1, years)]
    rows = [
        (months[t], name, mean * growth ** (t / 12))
        for name, first, mean in traps
        for t in range(first, len(months))
    ]
    frame = pd.DataFrame(rows, columns=["date", "trap", "count"])
    return frame.assign(count=np.random.default_rng(0).poisson(frame["count"]))


def study_from(frame, **keys):
    settings = SeriesConfig(**keys)
    return study_of(build_series(frame_source(frame, settings), settings).groups[0], AnalysisConfig())


def test_the_adjusted_series_is_that_of_a_poisson_model_with_a_level_for_each_site():
    frame = growing_network(growth=1.2, years=3)
    study = study_from(frame, **TRAPS)
    fit = smf.glm("count ~ 0 + C(date) + C(trap)", frame, family=Poisson()).fit()
    by_model, adjusted = np.exp(fit.params.to_numpy()[:36]), study.like_with_like(35).series.value
    assert adjusted / adjusted[-1] == pytest.approx(by_model / by_model[-1], rel=0.02)
    assert adjusted[-1] == study.reported.value[-1] == frame[frame.date == frame.date.max()]["count"].mean()


def test_levels_that_can_be_negative_differ_by_a_constant_for_each_site():
    frame = growing_network(years=3)
    frame["count"] = np.where(frame.trap.str.startswith("new"), 8.5, -3.5) + frame.date.dt.month
    study = study_from(frame, date="date", value="count", site="trap", kind="level", aggregate="mean")
    assert study.like_with_like(0).series.value == pytest.approx(np.tile(np.arange(12) - 2.5, 3), abs=0.05)


def test_the_same_sites_need_no_adjustment():
    assert study_from(growing_network(years=1), **TRAPS).series.site_mix is None


def test_what_is_ignored_moves_no_fit_or_forecast_but_is_still_reported():
    frame, span = monthly_frame(72), {"start": "2017-03", "end": "2017-12"}
    shocked = frame.assign(cases=frame.cases.mask(frame.date.between("2017-03", "2018"), 900))
    calm, wild = (reportgen.analyze(one, ignore=[span]).results for one in (frame, shocked))
    for part in ("trend", "forecast", "models"):
        assert calm[part] == wild[part]
    assert calm["latest"]["usual"] == wild["latest"]["usual"]
    assert wild["description"]["summary"]["highest"]["value"] == 900
    assert wild["ignored"] == [{"first": "2017-03-01", "last": "2017-12-01", "position": 26, "periods": 10}]


def test_an_ignored_latest_period_is_reported():
    frame = monthly_frame(72)
    latest = reportgen.analyze(frame, ignore={"start": "2020-10"}).results["latest"]
    assert (latest["date"], latest["value"]) == ("2020-12-01", frame.cases.iloc[-1])


@pytest.mark.parametrize(
    ("span", "message"),
    [({}, "give a `start`"), ({"start": 2020, "end": 2019}, "is before"), ({"start": 2000}, "the whole record")],
)
def test_a_span_that_makes_no_sense_is_refused(span, message):
    with pytest.raises(InputError, match=message):
        reportgen.analyze(monthly_frame(), ignore=[span])


def test_a_total_of_outbreaks_in_ever_other_places_is_not_adjusted():
    rng = np.random.default_rng(0)
    weeks = pd.date_range("2015-01-05", periods=30, freq="7D").repeat(3)
    places = [f"farm {number}" for number in rng.permutation(90) % 60]
    frame = pd.DataFrame({"date": weeks, "farm": places, "birds": rng.lognormal(9, 2, 90).round()})
    frame = frame.drop_duplicates(["date", "farm"])
    assert study_from(frame, date="date", value="birds", site="farm", kind="amount").series.site_mix is None


def test_records_and_the_five_year_mean_are_of_the_values_as_reported():
    frame = growing_network()
    last = frame.date == frame.date.max()
    frame.loc[last, "count"] *= 2
    plain = frame.groupby("date")["count"].mean()
    latest = reportgen.analyze(frame, **TRAPS).findings.latest
    assert latest.past_mean.mean == pytest.approx(plain[plain.index.month == 12][:-1].mean())
    assert (latest.record.among, latest.usual.other_sites) == ("record", True)


@pytest.mark.parametrize(("lists_quiet_weeks", "adjusted"), [(False, False), (True, True)])
def test_places_that_appear_only_with_cases_are_no_changing_sample(lists_quiet_weeks, adjusted):
    rng, weeks = np.random.default_rng(0), pd.date_range("2020-01-06", periods=80, freq="7D")
    frame = pd.DataFrame([(week, f"town {n}") for week in weeks for n in range(8)], columns=["date", "town"])
    frame["cases"] = rng.poisson(np.tile(np.arange(1, 9) ** 2, 80)) + 5
    if lists_quiet_weeks:
        frame["cases"] *= rng.random(len(frame)) < 0.7
    frame = frame[rng.random(len(frame)) < 0.6]
    study = study_from(frame, date="date", value="cases", site="town")
    assert (study.series.site_mix is not None) == adjusted


def test_one_missing_row_is_no_change_of_sites_to_speak_of():
    frame = growing_network().query("trap.str.startswith('old')").drop(index=5)
    found = reportgen.analyze(frame, date="date", value="count", site="trap", per="none", kind="amount")
    assert not found.findings.trend.like_with_like
