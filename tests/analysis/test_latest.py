from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.alert_calibration import CELLS, fresh_counts, simulate
from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.findings.description import Point
from reportgen.analysis.findings.latest import Driver, SeasonTiming, Threshold, ToDate, Untimed
from reportgen.analysis.latest.judge import judge_latest
from reportgen.analysis.latest.timing import time_seasons
from reportgen.analysis.nan_statistics import quantiles
from reportgen.series.measure import Measure
from reportgen.series.series import Breakdown, Status
from tests.analysis.studies import CASES, SIZES, make_study
from tests.support import SHARED, classic, make_series

SPACINGS = ["5min", "720min", "hour", "day", "week", "epiweek", "week52", "fortnight", "month", "quarter", "year"]
SUMMER = [0, 0, 0, 2, 10, 30, 40, 12, 5, 1, 0, 0]
NAN = np.nan
WAVE = 1 + 0.5 * np.sin(np.arange(1000) * 2 * np.pi / 52)


def judge(values, every="month", **keys):
    return judge_latest(make_study(values, every, **{"measure": CASES} | keys))


def floats(value):
    if isinstance(value, dict | tuple):
        return [x for item in (value.values() if isinstance(value, dict) else value) for x in floats(item)]
    return [value] if isinstance(value, float) else []


def assert_sound(values, every):
    """Whether it was judged against a baseline."""
    latest, series = judge(values, every, threshold=1), make_series(values, every, measure=CASES)
    assert (latest is None) == np.isnan(series.value).all()
    assert all(isinstance(t, Untimed) or (t.onset <= t.end and t.length > 0) for t in time_seasons(series))
    assert latest is None or np.isfinite(floats(asdict(latest))).all()
    if latest is None or isinstance(usual := latest.usual, Skipped):
        return False
    assert usual.far_low <= usual.low <= usual.median <= usual.high <= usual.alert
    assert (latest.status == "far above usual") <= usual.fired <= usual.checked
    return True


@pytest.mark.parametrize("every", SPACINGS)
def test_odd_data_gives_finite_findings(every):
    n = 900 if every == "5min" else 230
    noise = np.random.default_rng(1).normal(size=n)
    assert not assert_sound([NAN] * 9, every) and not assert_sound([4], every)
    assert_sound(np.where(noise > 1, noise, NAN), every)
    for values in (
        np.zeros(n),
        np.full(n, 0.1),
        np.arange(n),
        np.arange(n) - n + 1,
        np.r_[np.full(n, 2.5), -1],
        np.sign(noise) * 1e50,
        np.exp(noise) * 1e-48,
        np.r_[np.exp(noise) * 1e-48, 1e50],
        10.0 ** np.linspace(-49, 49, n),
    ):
        assert assert_sound(values, every)


@given(st.lists(SIZES | st.integers(0, 3), min_size=14), st.sampled_from(SPACINGS))
def test_any_values_give_finite_findings(values, every):
    assert assert_sound(values * 4, every) or every not in ("day", "month", "quarter", "year")


def test_quantiles_agree_with_numpy():
    values = np.random.default_rng(0).normal(size=(40, 9))
    values[values > 1] = NAN
    assert np.array(quantiles(values, 0.25, 0.5)) == pytest.approx(np.nanquantile(values, [0.25, 0.5], axis=1))


def test_the_baseline_is_five_weeks_in_five_seasons():
    values = np.random.default_rng(0).poisson(40 * WAVE[: 7 * 52 + 20])
    usual = judge(values, "week52", start="2000-01-01").usual
    positions = [year * 52 + week for year in range(2, 7) for week in range(17, 22)]
    assert usual.positions.tolist() == positions
    assert (usual.cycle, usual.seasons, usual.neighbours) == ("year", (2002, 2003, 2004, 2005, 2006), 2)
    assert usual.median == np.median(values[positions])


@pytest.mark.parametrize(("last", "week"), [("2021-03-08", 10), ("2020-12-28", 52)])
def test_weeks_are_matched_by_number_across_a_53rd_week(last, week):
    weeks = pd.date_range("2014-01-06", last, freq="7D")
    latest = judge(20 * WAVE[: len(weeks)], "week", start="2014-01-06")
    assert weeks[latest.usual.positions[2::5]].isocalendar().week.tolist() == [week] * 5
    assert latest.band.alert[latest.band.positions == latest.position] == latest.usual.alert


@pytest.mark.parametrize(
    ("value", "status"),
    [(40, "far below usual"), (93, "below usual"), (100, "usual"), (107, "above usual"), (160, "far above usual")],
)
def test_statuses(value, status):
    assert judge([*[100, 105, 95, 103, 98] * 12, value]).status == status


def test_fewer_than_three_seasons_give_only_an_alarm_and_none_for_what_last_year_brought():
    latest = judge([*SUMMER, *SUMMER, *SUMMER[:6], 45])
    assert (latest.status, latest.usual, latest.band) == ("cannot tell", Skipped("too_short", 3, 2), None)
    assert latest.early_alert > 45 and latest.year_ago == Point("2001-07-01", 40)
    assert latest.to_date == ToDate("total", 7, 87, None)
    latest = judge([*SUMMER, *SUMMER, 900])
    assert (latest.status, latest.usual.cycle, latest.usual.ignores) == ("far above usual", None, "year")
    assert judge([*SUMMER * 3, 900]).usual.cycle == "year"


@pytest.mark.parametrize(("every", "count"), [("month", 66), ("week", 290), ("day", 60), ("year", 12)])
def test_against_zeros_one_is_no_alarm_and_thirty_is(every, count):
    statuses = [judge([0] * count + [value], every).status for value in (0, 1, 30)]
    assert statuses == ["usual", "above usual", "far above usual"]


def test_one_mosquito_in_one_trap_is_no_alarm():
    effort, total = np.r_[np.full(60, 50.0), 1], np.r_[np.tile([1.0, 2, 0, 1, 3], 12), 1]
    assert judge(total / effort, effort=effort, total=total).status == "above usual"


def test_a_measurement_that_never_varied_tolerates_a_small_change():
    assert [judge([2.5] * 60 + [value]).status for value in (2.5, 2.51, 5)] == [
        "usual",
        "above usual",
        "far above usual",
    ]


def test_values_below_zero_can_be_far_above_usual():
    assert judge(np.r_[np.random.default_rng(0).normal(-30, 1, 60), -15]).status == "far above usual"


@pytest.mark.parametrize("kind", ["rain", "dry", "temperature", "catch"])
def test_false_alarms_are_rare_on_other_simulated_days(kind):
    rng, season = np.random.default_rng(0), np.sin(np.arange(3000) * 2 * np.pi / 365.25)
    values = {
        "rain": rng.gamma(0.6, 8, 3000) * (rng.random(3000) < 0.3),
        "dry": rng.gamma(0.6, 8, 3000) * (rng.random(3000) < 0.12),
        "temperature": 10 * season + rng.normal(0, 3 - season),
        "catch": rng.negative_binomial(1, 1 / (1 + 200 * np.maximum(season - 0.3, 0))) / 7,
    }[kind]
    usual = judge(values, "day").usual
    assert 0 < usual.fired < 0.05 * usual.checked


def test_percentages_need_a_real_base():
    assert judge([20] * 60 + [30]).usual.percent_difference == 50
    assert judge([2] * 60 + [30]).usual.percent_difference is None
    assert judge([-1.5] * 12 + [9.5] * 48 + [12]).usual.percent_difference is None


def test_one_past_epidemic_does_not_hide_the_next():
    values = np.random.default_rng(0).poisson(20, 5 * 52 + 30)
    values[2 * 52 + 15 : 2 * 52 + 40] *= 20
    values[-1] = 80
    assert judge(values, "week52").status == "far above usual"


def test_headline_is_the_last_complete_period_that_was_seen():
    status = np.array([Status.OBSERVED, Status.NOT_SAMPLED, Status.OBSERVED, Status.FILLED, Status.PARTIAL])
    latest = judge([5, NAN, 7, 6, 1], status=status)
    assert (latest.date, latest.value, latest.adjacent) == ("2000-03-01", 7, False)
    assert latest.previous == Point("2000-01-01", 5)
    assert judge([5, 7, 0], status=np.array([Status.OBSERVED, Status.OBSERVED, Status.FILLED])).value == 0


@pytest.mark.parametrize(("weeks", "cycle"), [(9, "week"), (300, "year")])
def test_saturdays_are_compared_with_saturdays(weeks, cycle):
    values = np.random.default_rng(0).poisson(np.outer(WAVE[:weeks], [50, 50, 50, 50, 50, 400, 10]).ravel())[:-1]
    latest = judge(values, "day")
    assert latest.usual.cycle == cycle
    assert set(latest.usual.positions % 7) == {5}
    assert latest.usual.fired < 0.05 * latest.usual.checked


@pytest.mark.parametrize(("weekend", "cycle"), [(1, "day"), (3, "week")])
def test_readings_are_compared_with_the_same_time_and_the_same_weekday_if_it_matters(weekend, cycle):
    hours = np.arange(24 * 47 + 10)
    means = (60 + 40 * np.sin(hours * np.pi / 12)) * np.where(hours // 24 % 7 > 4, weekend, 1)
    usual = judge(np.random.default_rng(0).poisson(means), "hour").usual
    assert usual.cycle == cycle
    assert set(usual.positions % 24) == {9}


def test_years_are_compared_with_the_ten_before():
    nile = classic("nile").iloc[:, -1]
    latest = judge(nile, "year", start="1871-01-01")
    assert (latest.usual.cycle, latest.usual.seasons) == (None, tuple(range(1960, 1970)))
    assert latest.usual.median == nile.iloc[-11:-1].median()
    assert (latest.status, latest.to_date) == ("usual", None)


@pytest.mark.parametrize("name", ["co2", "airpassengers"])
def test_steady_growth_is_usual_but_a_jump_on_top_of_it_is(name):
    values = classic(name).iloc[:, -1].to_numpy(float, copy=True)
    latest = judge(values)
    assert latest.status == "usual"
    assert 0.7 < latest.usual.within / latest.usual.checked < 0.9
    assert latest.usual.fired <= 0.05 * latest.usual.checked
    assert latest.usual.median == latest.usual.expected == pytest.approx(values[-1], rel=0.06)
    values[-1] += latest.usual.growth
    assert judge(values).status == "far above usual"


def test_growing_summers_do_not_hide_a_winter_outbreak():
    values = np.outer([100, 200, 300, 400, 500], SUMMER).ravel()
    assert judge([*values, 30]).status == "far above usual"


def test_the_count_of_alerts_is_what_past_reports_would_have_said():
    values = np.random.default_rng(4).poisson(5 + 3 * np.resize(SUMMER, 90)).astype(float)
    values[[50, 77]], values[61] = 300, NAN
    statuses = [judge(values[: at + 1]).status for at in np.flatnonzero(~np.isnan(values))[36:]]
    usual = judge(values).usual
    assert usual.fired == statuses.count("far above usual") >= 2
    assert (usual.checked, usual.within) == (len(statuses), statuses.count("usual"))


def test_the_band_holds_the_limits_that_each_earlier_week_had():
    values = np.random.default_rng(4).poisson(40 * WAVE[: 6 * 52] * np.linspace(1, 2, 6 * 52))
    band = judge(values, "week52").band
    for week in (250, 260, 261, 290, 310):
        usual, at = judge(values[: week + 1], "week52").usual, week - band.positions[0]
        assert (usual.low, usual.high, usual.alert) == (band.low[at], band.high[at], band.alert[at])


@pytest.mark.parametrize("cell", CELLS, ids=str)
def test_false_alarms_are_rare_and_large_outbreaks_are_found(cell):
    rng = np.random.default_rng(0)
    counts, means = simulate(cell, 25, rng)
    every = "week52" if cell.slots == 52 else "month"
    limits = np.array([judge(row, every).band.alert[cell.tested - cell.slots] for row in counts])
    quiet, planted = fresh_counts(cell, means, rng)
    # Years are independent, so each series' limits can be tried on every series' last year, which cuts the noise.
    assert (quiet[:, :, None] > limits).mean() <= 0.05
    assert (planted[2::3, :, None] > limits).mean() > (0.15 if cell.years else 0.5)


def test_season_to_date_leaves_this_seasons_gaps_out_of_past_seasons():
    past = [[scale * value for value in SUMMER] for scale in (1, 3, 2)]
    latest = judge([*np.ravel(past), 0, 0, 0, 4, NAN, 50], measure=CASES)
    assert latest.to_date == ToDate("total", 5, 54, 2 * (2 + 30), missing=1)


def test_a_gap_in_a_past_season_does_not_lower_the_usual_total():
    values = np.array([*SUMMER * 3, *SUMMER[:7]], float)
    values[[5, 18]] = NAN
    assert judge(values, measure=CASES).to_date.usual == sum(SUMMER[:7])


def test_season_to_date_starts_with_the_season_and_is_a_mean_unless_periods_add_up():
    assert judge([1, 2, 3, 4, 5, 6, 10], season_start=5, measure=Measure()).to_date == ToDate(
        "mean", 3, pytest.approx(7), None
    )


def test_rates_are_pooled_over_effort():
    effort, total = np.tile([1.0, 9], 19), np.r_[np.tile([10.0, 10], 18), 20, 30]
    to_date = judge(total / effort, effort=effort, total=total).to_date
    assert (to_date.kind, to_date.value, to_date.usual) == ("mean", pytest.approx(5), pytest.approx(2))


def test_drivers_are_ranked_by_what_they_add_and_read_only_the_baseline():
    totals = np.tile([100.0, 5, 1], (49, 1))
    totals[-1] = 101, 45, 0
    period, part = np.indices(totals.shape).reshape(2, -1)
    sites = Breakdown("site", ("Big", "Marsh", "Dry"), period, part, totals.ravel(), np.full(len(part), 2.0))
    latest = judge(totals.sum(axis=1), breakdowns=(sites,))
    expected = (
        Driver("Marsh", 22.5, 2.5, pytest.approx(45 / 146)),
        Driver("Big", 50.5, 50, pytest.approx(101 / 146)),
    )
    assert latest.drivers == {"site": expected}
    kept = np.isin(period, [*latest.usual.positions, 48])
    stored = replace(
        sites, period=period[kept], part=part[kept], total=sites.total[kept], effort=sites.effort[kept]
    )
    assert judge(totals.sum(axis=1), breakdowns=(stored,)).drivers == latest.drivers


def test_drivers_without_a_baseline_are_the_five_largest():
    species = Breakdown("species", tuple("abcdefg"), np.zeros(7, int), np.arange(7), np.arange(7.0), None)
    drivers = judge([21], breakdowns=(species,)).drivers["species"]
    assert [(driver.name, driver.usual) for driver in drivers] == [(name, None) for name in "gfedc"]


def test_threshold_counts_observed_periods_in_a_row():
    assert judge([12, 3, 10, NAN, 11], threshold=10).threshold == Threshold(10, True, 2)
    assert judge([12, 3], threshold=10).threshold == Threshold(10, False, 0)


def reasons(series):
    return [getattr(one, "reason", "timed") for one in time_seasons(series)]


def test_timing_of_complete_seasons_only():
    timing = time_seasons(make_series([*SUMMER[6:], *SUMMER, *SUMMER[:9]], start="2000-07-01"))
    whole = SeasonTiming(2001, "2001-05-01", Point("2001-07-01", 40), "2001-08-01", 4)
    assert timing == (Untimed(2000, "begun"), whole, Untimed(2002, "unfinished"))


def test_a_trapping_season_is_complete_once_the_traps_have_stopped():
    values = np.array(SUMMER * 4, float)
    values[values == 0] = NAN
    values[12 + 6] = NAN
    assert reasons(make_series(values[3:-2], start="2000-04-01")) == ["timed", "gaps", "timed", "timed"]


def test_a_season_is_not_timed_on_too_little_sampling():
    def trapped(months, effort=(9, 9, 9)):
        values = np.tile(np.where(np.isin(np.arange(12), months), SUMMER, NAN), 3)
        efforts = np.repeat(effort, 12) * 1.0
        return reasons(make_series(values, start="2000-01-01", effort=efforts, total=values * efforts))

    assert trapped(range(3, 10)) == ["timed"] * 3
    assert trapped(range(3, 10), effort=(9, 2, 9)) == ["timed", "little_effort", "timed"]
    assert trapped([4, 6, 8]) == ["few_periods"] * 3
    assert trapped(range(5, 11)) == ["cut_short"] * 3
    assert trapped([2, 3, 4, 7, 8, 9]) == ["gaps"] * 3


def test_no_timing_where_a_season_has_no_beginning():
    assert time_seasons(make_series(classic("ldeaths").iloc[:, -1])) == ()
    assert time_seasons(make_series(np.array(SUMMER * 3) - 5)) == ()
    assert time_seasons(make_series(SUMMER * 3, measure=Measure(unit="°C"))) == ()
    assert reasons(make_series(np.array(SUMMER * 3) // 30, measure=CASES)) == ["few_counted"] * 3


@pytest.mark.realdata
def test_dengue_in_september_2007():
    weeks = pd.read_csv(SHARED / "data/sanjuan_dengue.csv")
    cases = weeks["total_cases"][pd.to_datetime(weeks["week_start_date"]) <= "2007-09-10"]
    latest = judge(cases, "week52", start="1990-04-30", season_start=5, measure=CASES)
    assert (latest.value, latest.previous.value, latest.usual.median) == (112, 71, 23)
    assert (latest.to_date.value, latest.to_date.usual) == (843, 227)
