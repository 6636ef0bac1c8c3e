"""That usual means usual, on simulated series of each kind."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import reportgen
from reportgen.analysis.latest.judge import judge_latest
from reportgen.series.measure import Measure
from tests.analysis.studies import CASES, make_study
from tests.support import SHARED

MONTHS = np.arange(360)
SEASON = 1 + 0.2 * np.sin(MONTHS * np.pi / 6)


def judge(values, every="month", **keys):
    return judge_latest(make_study(values, every, **{"measure": CASES} | keys))


def analyze(values, freq, start="2008-01-01", **keys):
    dates = pd.date_range(start, periods=len(values), freq=freq)
    frame = pd.DataFrame({"date": dates, "sales": values}).dropna()
    return reportgen.analyze(frame, **{"kind": "amount", "horizon": 0, "models": {"mean": {}}} | keys)


@pytest.mark.parametrize("kind", ["steady", "growing", "shrinking", "wandering"])
def test_the_range_holds_about_four_periods_in_five(kind):
    rng = np.random.default_rng(3)
    level = {"steady": 0 * MONTHS, "growing": 0.01 * MONTHS, "shrinking": -0.01 * MONTHS}.get(kind)
    values = np.exp(level) * SEASON if level is not None else np.exp(rng.normal(0, 0.05, 360).cumsum())
    values = 500 * values * rng.lognormal(0, 0.03, 360)
    band = judge(values).band
    seen = values[band.positions]
    assert 0.7 < np.mean((seen >= band.low) & (seen <= band.high)) < 0.9
    assert max(np.mean(seen > band.high), np.mean(seen < band.low)) < 0.2


def test_three_seasons_that_each_multiply_are_no_steady_growth():
    values = np.outer([10, 70, 490], SEASON[:12]).ravel().round()
    usual = judge([*values, 53]).usual
    assert usual.expected is None and usual.high < 1000


def test_five_years_in_a_line_are_no_growth_in_a_long_level_record():
    levels = np.r_[np.resize([100, 103, 97], 25), 96, 100, 99, 104, 105]
    values = np.outer(levels, SEASON[:12]).ravel()
    assert judge([*values[-60:], 100]).usual.growth > 0
    assert judge([*values, 100]).usual.growth == 0


def test_an_epidemic_that_climbs_steadily_does_not_become_usual():
    values = np.random.default_rng(0).poisson(
        20 * 1.05 ** np.arange(70) * np.resize([1, 1, 1, 1, 1, 0.5, 0.5], 70)
    )
    assert "above" in judge(values, "day").status


def test_a_share_price_has_no_range_for_the_time_of_year():
    found = analyze(100 * np.exp(np.random.default_rng(0).normal(0, 0.05, 120).cumsum()), "MS", kind="level")
    assert found.results["latest"]["usual"]["cycle"] is None
    assert "time of year" not in repr(found) and "At the same time last year it was" in repr(found)


def test_a_lockdown_is_far_below_usual_to_its_end_and_the_recovery_is_no_alarm():
    values = np.random.default_rng(0).poisson(1000 * SEASON[:100] * np.where(MONTHS[:100] // 20 == 3, 0.05, 1))
    assert {judge(values[: end + 1]).status for end in range(60, 80, 3)} == {"far below usual"}
    for end in (80, 85, 99):
        latest = judge(values[: end + 1])
        assert "far" not in latest.status and latest.usual.low > 0.8 * latest.value


@pytest.mark.parametrize("ignore", [[], [{"start": "2001-08-01"}]])
def test_five_weeks_of_lockdown_do_not_become_the_baseline(ignore):
    level = np.r_[np.full(580, 3000), np.linspace(200, 600, 70)] * np.resize([1, 1, 1, 1, 1, 1.5, 0.5], 650)
    values = np.random.default_rng(0).poisson(level)
    latest = judge(values, "day", ignore=ignore)
    assert (latest.status, latest.usual.years_back) == ("far below usual", 1)
    assert latest.year_ago.value == values[-365]


def test_a_lockdown_in_the_first_year_is_not_called_usual():
    values = np.random.default_rng(0).poisson(np.r_[np.full(120, 3000), np.full(49, 500)])
    assert [judge(values[:end], "day").status for end in (122, 169)] == ["far below usual", "cannot tell"]


def test_ignored_years_are_in_no_baseline():
    values = np.random.default_rng(0).poisson(100 * SEASON[:66] * np.where(MONTHS[:66] // 24 == 1, 9, 1))
    latest = judge(values, ignore=[{"start": "2002-01-01", "end": "2003-12-31"}])
    assert (latest.usual.seasons, latest.past_mean.years) == ((2000, 2001, 2004), 3)
    assert latest.usual.alert < 200 and latest.to_date.usual < 800


@pytest.mark.parametrize("before", [[], [1, 0, 2, 4, 1, 6, 1, 2, 0, 1, 2, 0, 2, 3]])
def test_the_first_weeks_have_an_alarm(before):
    found = analyze([*before, 7, 1, 3, 10, 200], "7D")
    assert found.results["latest"]["status"] == "far above usual"
    assert "It ignores the season" in repr(found)
    assert judge([*before, 7, 1, 3, 10, 4], "week").status == "cannot tell"


def test_sparse_counts_with_a_long_tail_seldom_alarm_yet_one_outbreak_does_not_hide_the_next():
    rng, tail = np.random.default_rng(0), stats.nbinom(0.1, 0.1 / 3.1)
    limits = [judge(tail.rvs(300, random_state=rng), "week").usual.alert for _ in range(12)]
    assert tail.sf(limits).mean() < 0.035
    values = rng.poisson(0.2, 300)
    values[200:212], values[-1] = [2, 9, 30, 60, 80, 70, 50, 40, 20, 9, 4, 2], 12
    assert judge(values, "week").status == "far above usual"


@pytest.mark.parametrize("seed", range(6))
def test_counts_get_limits_that_counts_can_take(seed):
    values = np.random.default_rng(seed).negative_binomial(2, 2 / (2 + 3.0**seed / 3 * SEASON[:70] ** 5))
    band = judge(values).band
    limits = np.array([band.low, band.high, band.alert])[:, -12:]
    assert (limits >= 0).all() and not (limits % 1).any()


def test_the_percent_of_the_five_year_mean_is_plain_arithmetic():
    values = np.random.default_rng(0).poisson(200 * SEASON[:80])
    past = judge(values).past_mean
    assert past.years == 5
    assert past.percent == pytest.approx(100 * values[79] / values[19:79:12].mean())


@pytest.mark.parametrize(("kind", "words"), [("amount", "came to"), ("level", "averaged")])
def test_readings_lead_with_the_last_whole_day(kind, words):
    values = np.random.default_rng(0).poisson(50, 24 * 12 + 5)
    found, day = analyze(values, "h", kind=kind), values[-29:-5]
    latest = found.results["latest"]
    assert (latest["date"], latest["day"]["date"]) == ("2008-01-13T04:00", "2008-01-12")
    assert latest["day"]["value"] == pytest.approx(day.sum() if kind == "amount" else day.mean())
    assert (
        repr(found).split("\n\n")[1].startswith(f"Sales {words} {round(latest['day']['value']):,} on Saturday 12")
    )


def test_a_day_with_an_hour_missing_has_no_total():
    values = np.r_[np.full(24 * 5 - 3, 2.0), np.nan, 2, 2]
    assert judge(values, "hour").day.date == "2000-01-06"
    assert judge(values, "hour", measure=Measure()).day.date == "2000-01-07"


def test_an_off_season_is_no_gap_and_nothing_is_compared_across_it():
    values = np.where(np.isin(MONTHS[:53] % 12, range(4, 9)), 40.0 + MONTHS[:53] % 7, np.nan)
    values[18] = np.nan
    found = analyze(values, "MS", threshold=10)
    latest, text = found.results["latest"], repr(found)
    assert (latest["previous"], latest["threshold"]["streak"]) == (None, 1)
    assert [gap["first"] for gap in found.results["series"]["gaps"]] == ["2009-07-01"]
    assert "since the off-season" in text and "One month in season was not sampled" in text


def test_one_outage_is_no_off_season():
    latest = judge(np.r_[np.full(40, 9), np.full(5, np.nan), 7])
    assert (latest.previous.value, latest.after_off_season) == (9, False)


@pytest.mark.parametrize(("surge", "alarm"), [(1, False), (4, True)])
def test_moving_the_traps_raises_no_alarm(surge, alarm):
    rng, dates = np.random.default_rng(0), pd.date_range("2015-01-01", periods=78, freq="MS")
    rows = [
        (date, f"trap {trap}", rng.poisson(SEASON[month] * (40 if trap > 5 else 5) * surge ** (month == 77)))
        for month, date in enumerate(dates)
        for trap in (range(6) if month < 74 else range(3, 10))
    ]
    frame = pd.DataFrame(rows, columns=["date", "trap", "count"])
    latest = reportgen.analyze(frame, site="trap", per="collection", horizon=0).results["latest"]
    assert latest["value"] > 20
    assert (latest["status"] == "far above usual") == alarm


@pytest.mark.realdata
def test_melbourne_in_lockdown():
    table = pd.read_csv(SHARED / "conclusions/series.csv").query("series == 'pedestrians_covid'")
    for last in ("2020-04-10", "2020-05-05", "2020-05-30"):
        values = table.query("date <= @last")["value"]
        assert judge(values, "day", start="2017-06-02").status == "far below usual", last


@pytest.mark.parametrize("quiet_weeks", [12, 30])
def test_an_epidemic_that_has_passed_does_not_hide_the_next(quiet_weeks):
    wave = 450 * np.exp(-(((np.arange(40) - 20) / 9) ** 2))
    values = np.random.default_rng(0).poisson(np.r_[wave, np.zeros(quiet_weeks)] + 4)
    assert 8 < judge([*values, 5], "week").early_alert < 60
    assert judge([*values, 60], "week").status == "far above usual"


def test_a_second_summer_like_the_first_is_no_alarm():
    values = np.random.default_rng(0).poisson(2 + 200 * np.exp(-(((np.arange(84) % 52 - 28) / 6) ** 2)))
    assert {judge(values[:end], "week").status for end in range(66, 85, 3)} == {"cannot tell"}


def test_growth_that_merely_stops_is_no_alarm_but_a_fall_is():
    values = np.outer([100, 110, 120, 130, 140], SEASON[:12]).ravel() + np.random.default_rng(0).normal(0, 0.5, 60)
    assert [judge([*values, last]).status for last in (140, 125)] == ["below usual", "far below usual"]


def test_a_survey_of_every_other_summer_is_compared_with_earlier_summers():
    week = np.arange(6 * 52 + 38)
    sampled = (week // 52 % 2 == 0) & (week % 52 >= 20) & (week % 52 < 40)
    values = np.random.default_rng(0).poisson(60 - 2.5 * np.abs(week % 52 - 28).clip(0, 20))
    found = analyze(np.where(sampled, values, np.nan), "7D", "2007-01-01")
    usual = found.findings.latest.usual
    assert (usual.cycle, usual.seasons) == ("year", (2007, 2009, 2011))
    assert found.results["series"]["off_season"] == pytest.approx(6 * 32, abs=6)


def test_yearly_growth_that_bends_upward_is_no_alarm():
    values = 100 + np.cumsum([10] * 9 + [20, 20]) + np.random.default_rng(0).normal(0, 0.5, 11)
    assert judge(values, "year").status == "above usual"
    assert judge([*values[:-1], 300], "year").status == "far above usual"


def test_a_rise_that_has_stalled_is_carried_on_from_where_it_stands():
    levels = [100, 125, 150, 175, 180]
    usual = judge([*np.outer(levels, SEASON[:12]).ravel(), 200]).usual
    assert 180 < usual.expected < np.polyval(np.polyfit(range(5), levels, 1), 5) - 3


def test_growth_is_not_allowed_for_twice_after_years_of_surprises():
    levels = [100, 100, 101, 100, 99, 100, 130, 150, 140, 100, 105, 120, 140, 160, 180]
    values = 20 * np.outer(levels, SEASON[:12]).ravel() * np.random.default_rng(0).lognormal(0, 0.03, 180)
    usual = judge([*values, 4000]).usual
    assert 3000 < usual.low < 4000 < usual.high < 5000


def test_a_rising_wave_of_days_is_judged_by_the_days_before_it():
    week = np.resize([1, 1, 1, 1, 1, 0.6, 0.6], 180)
    level = np.r_[np.full(145, 200), 200 * 1.09 ** np.arange(35)]
    latest = judge(np.random.default_rng(0).poisson(level * week), "day")
    assert (latest.status, latest.usual.without_wave) == ("far above usual", True)
    assert len(latest.usual.seasons) == len(latest.usual.positions) < 5


def test_a_young_epidemics_empty_first_days_are_no_part_of_its_usual():
    level = np.r_[np.zeros(25), np.linspace(0, 800, 10), np.full(45, 800)]
    assert judge(np.random.default_rng(0).poisson(level), "day").usual.low > 700


def test_an_epidemic_that_fades_for_years_is_no_slump():
    level = 5000 * 0.35 ** (np.arange(260) / 52)
    latest = judge(np.random.default_rng(0).poisson(level), "week")
    assert latest.usual.years_back == 0 and "far" not in latest.status


@pytest.mark.parametrize("seed", range(12))
def test_a_record_agrees_with_pandas(seed):
    rng = np.random.default_rng(seed)
    values = 100 * SEASON[:144] + rng.normal(0, 5, 144)
    values[-1] += rng.choice([-40, -15, 0, 15, 25, 60])
    months = pd.Series(values, pd.date_range("2000-01-01", periods=144, freq="MS"))
    record = judge(values, start="2000-01-01").record
    same = months[months.index.month == 12]
    assert record or months.index[-1] not in (same.idxmax(), same.idxmin())
    if record:
        among = {"record": months, "season": same, "since": months[months.index > record.since]}[record.among]
        assert (among.idxmax() if record.side == "highest" else among.idxmin()) == months.index[-1]


def test_a_tie_is_no_record_but_an_unusual_value_names_the_last_like_it():
    values = [20, 90, *np.resize([18, 22, 20, 21], 20), 90]
    record = judge(values, "year", start="2000-01-01").record
    assert (record.among, record.since) == ("since", "2001-01-01")


def test_what_a_long_record_has_never_seen_is_not_usual():
    levels = np.resize([100, 100, 100, 100, 100, 170, 150, 140, 160, 100], 29)
    values = np.outer(levels, SEASON[:12]).ravel()[:-8]
    assert judge(values).usual.high <= values.max()
    assert "above" in judge([*values[:-1], values.max() + 1]).status


def test_one_pandemic_autumn_does_not_make_thousands_usual():
    week = np.arange(5 * 52 + 45)
    level = 4 + 9000 * np.exp(-(((week - 4 * 52 - 42) / 9) ** 2))
    values = np.random.default_rng(0).poisson(level + 2000 * np.exp(-(((week % 52 - 8) / 4) ** 2)))
    latest = judge([*values[:-1], 150], "week52", start="2005-01-01")
    assert latest.usual.high < 20 and latest.status == "far above usual"


def test_an_outbreak_of_many_weeks_does_not_raise_its_own_limit():
    counts = [*np.random.default_rng(0).poisson(15, 58), 25, 45, 70, 110, 130, 165, 180, 150]
    assert {judge(counts[:end], "week").status for end in range(61, 67)} == {"far above usual"}


def test_two_waves_in_a_steady_window_stay_alarms_but_a_new_level_does_not():
    level = np.r_[np.full(170, 3000), np.full(25, 7000), np.full(15, 3100), np.full(14, 8500)]
    latest = judge(level * np.random.default_rng(0).lognormal(0, 0.05, 224), "week")
    assert latest.status == "far above usual" and latest.usual.high < 5000
    moved = np.r_[np.full(170, 3000), np.full(60, 7000)] * np.random.default_rng(0).lognormal(0, 0.05, 230)
    assert "far" not in judge(moved, "week").status


def test_a_price_that_bounces_in_a_slide_is_not_above_usual():
    prices = np.r_[6000 + np.random.default_rng(1).normal(0, 25, 1200).cumsum()]
    slide = prices[-1] - 25 * np.arange(1, 31) + np.resize([10, -10], 30)
    latest = judge([*prices, *slide, slide[-1] + 150], "day", measure=Measure())
    assert latest.usual.growth < 0 and latest.status == "usual"


def test_a_holiday_lull_does_not_make_the_ordinary_weeks_a_wave():
    rides = np.r_[np.full(720, 5000), np.full(9, 1000)] * np.random.default_rng(0).lognormal(0, 0.1, 729)
    latest = judge(rides, "day")
    assert "below" in latest.status and not latest.usual.without_wave


def test_the_worst_of_ten_years_does_not_set_the_range():
    cases = [0, 1000, 500, 200, 300, 220, 120, 570, 4700, 46000, 3900, 2000, 5900, 5100, 15000, 600]
    assert judge(cases, "year").usual.high < 25000


def test_two_lapses_in_a_patchy_diary_are_no_off_season():
    days = pd.date_range("2013-01-01", "2016-08-15")
    lapsed = ((days > "2013-09-20") & (days < "2014-03-05")) | ((days > "2014-11-05") & (days < "2015-11-30"))
    rng = np.random.default_rng(0)
    kept = days[~lapsed & (rng.random(len(days)) < 0.7)]
    found = reportgen.analyze(pd.DataFrame({"date": kept, "hours": rng.normal(7, 1, len(kept))}), kind="level")
    assert "off-season" not in repr(found)


def winters(sizes, summer=20.0, seed=0):
    """Weeks from July, with a peak of each size in January."""
    peak = np.exp(-(((np.arange(52) - 27) / 7) ** 2))
    return np.random.default_rng(seed).poisson(summer + np.outer(sizes, peak)).ravel()


def test_winters_without_influenza_are_no_guide_once_it_is_back():
    sizes = [900, 500, 1400, 700, 1100, 0, 0, 1200, 600, 1000, 800]
    latest = analyze(winters(sizes, 5)[:-24], "W", "2013-07-07").findings.latest
    assert latest.usual.without_slump
    assert latest.usual.median == pytest.approx(1000, rel=0.15)
    assert latest.past_mean.years == 5


def test_a_level_that_fell_for_good_is_no_slump_to_leave_out():
    latest = analyze(winters([900] * 6 + [50] * 5, 5)[:-24], "W", "2013-07-07").findings.latest
    assert (latest.usual.without_slump, latest.usual.median < 80) == (False, True)


def test_winters_that_grew_do_not_lift_a_summer_that_did_not():
    values = winters([100, 200, 300, 400, 500, 600], 100)[:-46]
    assert analyze(values, "W", "2019-07-07").findings.latest.usual.median == pytest.approx(100, rel=0.1)


def test_the_first_day_of_a_year_is_not_last_year_to_its_last():
    values = np.random.default_rng(0).normal(10, 1, 365)
    assert analyze(values, "D", "2018-01-01").findings.latest.year_ago is None
    assert analyze(values[:358], "D", "2018-12-05").findings.latest.year_ago is None


def test_a_long_spell_near_the_record_low_is_usual_yet_remarked_on():
    values = np.r_[6 + np.cos(np.arange(380) / 17), 4 + np.arange(20) % 5 / 50]
    latest = judge(np.r_[values, 4.03])
    assert (latest.status, latest.record.among, latest.record.rivals) == ("usual", "few", 8)


def test_past_years_are_no_usual_total_for_a_window_that_grew():
    latest = judge(np.random.default_rng(0).normal(1000 + np.arange(123), 40))
    assert (latest.usual.cycle, latest.usual.values, latest.usual.growth > 0) == (None, 60, True)
    assert latest.to_date.usual is None


@pytest.mark.parametrize(("earlier", "years_back"), [(1.75, 2), (3.0, 0)])
def test_a_rate_that_has_been_cut_before_is_in_no_slump(earlier, years_back):
    level = np.repeat([earlier, 1.75, 0.2], [1500, 1500, 480])
    latest = judge(level + np.random.default_rng(0).normal(0, 0.01, len(level)), "day")
    assert (latest.usual.years_back, latest.status == "far below usual") == (years_back, bool(years_back))
