"""A rate from few insects is not judged as if it were exact. The pools are simulated."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from reportgen.analysis.analyse import analyse
from reportgen.analysis.latest.judge import judge_latest
from reportgen.analysis.study import study_of
from reportgen.analysis.trend.verdict import assess_trend
from reportgen.config.analysis import AnalysisConfig
from reportgen.report.results import build_results
from reportgen.report.sections import main_chart
from reportgen.report.subject import Subject
from tests.series.helpers import only

LAST, LAST_YEAR = "2023-08-15", "2022-08-16"


@cache
def history():
    """Six summers of twenty pools of 40 a week, with infection that peaks in August."""
    weeks = pd.date_range("2018-01-02", LAST, freq="7D", inclusive="left")
    dates = weeks[weeks.month.isin([6, 7, 8, 9])].repeat(20)
    share = 0.01 * np.exp(-(((dates.day_of_year - 225) / 30) ** 2))
    positive = np.random.default_rng(3).binomial(40, share) > 0
    return pd.DataFrame({"date": dates.strftime("%Y-%m-%d"), "size": 40, "result": positive.astype(int)})


def series_with(weeks):
    rows = [(date, *pool) for date, pools in weeks.items() for pool in pools]
    frame = pd.concat([history()[~history()["date"].isin(weeks)], pd.DataFrame(rows, columns=history().columns)])
    return only(frame, pools={"size": "size", "positive": {"result": 1}})


def study(weeks):
    return study_of(series_with(weeks), AnalysisConfig())


ORDINARY = [(40, 1)] * 6 + [(40, 0)] * 14


@pytest.mark.parametrize(
    ("pools", "status"),
    [
        (ORDINARY, "usual"),
        ([(3, 1)], "cannot tell"),
        ([(3, 0)], "cannot tell"),
        ([(1, 1), (1, 1), (1, 0)], "above usual"),
        ([(50, 1)], "cannot tell"),
        ([(40, 1)] * 17 + [(40, 0)] * 3, "far above usual"),
        ([(40, 1)] * 20, "far above usual"),
    ],
)
def test_the_status_is_what_the_pools_can_bear_out(pools, status):
    latest = judge_latest(study({LAST: pools}))
    assert latest.status == status and latest.usual.high < 20
    assert (latest.value > latest.usual.alert) == (status == "far above usual")


def test_one_positive_pool_of_three_in_the_past_counts_as_a_week_not_sampled():
    wild, absent = (study({LAST_YEAR: pools, LAST: ORDINARY}) for pools in ([(3, 1)], []))
    assert np.nanmax(wild.reported.value) == pytest.approx(1000 / 3)
    assert judge_latest(wild).usual.high == judge_latest(absent).usual.high
    assert assess_trend(wild).p_value == assess_trend(absent).p_value


def test_a_report_keeps_its_scale_and_its_totals_beside_one_positive_pool_of_three():
    series = series_with({LAST: [(3, 1)]})
    subject = Subject(
        series,
        analyse(series, AnalysisConfig(horizon=2, forecast_model="line", models={"line": {"family": "poisson"}})),
    )
    chart = main_chart.describe(subject, subject.findings.latest, subject.say.about("main_chart", standing=""))
    assert np.nanmax(np.concatenate([mark.points[1] for mark in chart.panels[0].marks])) < 50
    assert sum(year.total for year in subject.findings.description.years) == history()["result"].sum() + 1
    assert subject.forecast.periods[0].position == subject.findings.latest.position + 1
    latest = build_results(subject)["latest"]
    assert (latest["low"], latest["high"]) == pytest.approx((1000 * (1 - 0.975 ** (1 / 3)), 1000))
    assert latest["pools"]["tested"] == latest["pools"]["positive"] == 1
