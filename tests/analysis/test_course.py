"""The course, the last third, recent steps and named events. All the data is simulated."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter

import reportgen
from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.study import study_of
from reportgen.analysis.trend.events import assess_events
from reportgen.analysis.trend.verdict import assess_trend
from reportgen.errors import InputError
from reportgen.series.record import About
from tests.analysis.studies import make_study
from tests.analysis.test_like_with_like import TRAPS, growing_network, study_from
from tests.support import monthly_frame

TIME = np.linspace(0, 1, 60)


def noise(n, sd=1.0, seed=0):
    return np.random.default_rng(seed).normal(0, sd, n)


def trend_of(values, every="year", **keys):
    return assess_trend(make_study(values, every, "1960-01-04", **keys))


@pytest.mark.parametrize(
    ("course", "corners", "turn"),
    [
        ("rose", [0, 30, 60], None),
        ("rose, then fell", [0, 60, 20], "1989"),
        ("fell, then rose", [60, 0, 30], "1989"),
        ("rose, then levelled", [0, 60, 60], "1989"),
        ("fell, then levelled", [60, 0, 0], "1989"),
        ("no clear change", [9, 9, 9], None),
    ],
)
def test_the_course_gives_the_shape_its_levels_and_its_turn(course, corners, turn):
    trend = trend_of(200 + np.interp(TIME, [0, 0.5, 1], corners) + noise(60), transform="none")
    assert trend.course == course
    assert [trend.path.start.value - 200, trend.path.end.value - 200] == pytest.approx(corners[::2], abs=2)
    assert (trend.path.line[0], trend.path.line[-1]) == (trend.path.start.value, trend.path.end.value)
    assert trend.path.turn is None if turn is None else abs(int(trend.path.turn.date[:4]) - int(turn)) <= 2


def test_a_slight_fall_in_every_late_year_is_a_turn_and_no_rate_is_quoted():
    trend = trend_of(np.r_[128 - 35 * (1 - TIME[:-7] / TIME[-8]) ** 2, 128 - 0.2 * np.arange(1, 8)])
    assert (trend.course, trend.has_one_rate) == ("rose, then fell", False)


def test_the_levels_of_a_strong_season_are_yearly_means_and_not_medians():
    values = np.exp(2 * np.sin(np.arange(120) * np.pi / 6) + np.arange(120) / 100 + noise(120, 0.1))
    path = trend_of(values, "month", transform="log").path
    assert path.line[[18, 102]] == pytest.approx([values[12:24].mean(), values[96:108].mean()], rel=0.1)


def test_a_short_record_has_a_course_but_no_verdict():
    trend = trend_of([76, 92, 106, 123, 132, 151, 179, 203])
    assert (trend.course, trend.verdict) == ("rose", "too short")


def test_a_season_that_stops_coming_has_fallen_and_a_short_record_can_step():
    weeks = np.arange(260)
    catches = np.random.default_rng(0).poisson(200 * np.exp(-(((weeks % 52 - 26) / 7) ** 2)) * (weeks < 156))
    assert trend_of(catches, "week").course.startswith("fell")
    assert trend_of([10, 11, 9, 10, 10, 11, 30, 31, 29, 30, 32, 30]).course.startswith("rose")


def test_a_fall_that_takes_a_week_to_set_in_is_a_recent_step():
    values = 350 + noise(1000, 20) - np.interp(np.arange(1000), [979, 986], [0, 300])
    assert abs(trend_of(values, "day").step.position - 983) <= 2


def test_persistent_noise_seldom_has_a_course():
    draws = lfilter([1], [1, -0.8], np.random.default_rng(1).normal(size=(60, 80)))[:, 50:]
    assert sum(trend_of(100 + draw).course != "no clear change" for draw in draws) <= 8


def test_a_quickening_is_reported():
    recent = trend_of(300 + 100 * TIME + 80 * TIME**2 + noise(60, 0.5), transform="none").recent
    assert (recent.verdict, recent.differs, recent.since) == ("rising", "faster", "2000-01-01")
    assert recent.change.estimate == pytest.approx((100 + 160 * TIME[40:].mean()) / 59, rel=0.05)


def test_a_lockdown_is_found_within_weeks_even_after_growth_but_a_spike_is_not():
    values = 100 + 0.3 * np.arange(300) + noise(300, 3)
    trend = trend_of(np.r_[values[:-6], values[-6:] / 5], "week")
    assert (trend.course, trend.step.recent, trend.step.position) == ("rose, then fell", True, 294)
    assert (trend.step.before, trend.step.after) == pytest.approx((188, 38), rel=0.03)
    assert trend_of(values + 200 * (np.arange(300) == 295), "week").step is None


def test_a_dip_that_comes_every_year_is_no_recent_step():
    holidays = (np.arange(1460) % 365) >= 358
    assert trend_of(100 - 60 * holidays + noise(1460, 3), "day").step is None


def test_richer_traps_are_no_rise_but_a_true_fall_shows_through_them():
    level, falling = (assess_trend(study_from(growing_network(growth), **TRAPS)) for growth in (1, 0.85))
    assert (level.verdict, level.course, level.like_with_like) == ("no clear trend", "no clear change", True)
    assert (falling.verdict, falling.course) == ("falling", "fell")


def test_moving_every_trap_at_once_is_no_trend_and_no_step():
    frame = growing_network(years=6).query("trap.str.startswith('old')")
    moved = frame.date >= "2018"
    frame = frame.assign(trap=frame.trap.mask(moved, frame.trap + " moved"), count=frame["count"] + 30 * moved)
    trend = assess_trend(study_from(frame, **TRAPS))
    assert (trend.verdict, trend.course, trend.like_with_like) == ("no clear trend", "no clear change", True)


def test_a_p_value_that_hovers_near_alpha_does_not_switch_the_verdict():
    values = 100 + 0.004 * np.arange(200) + noise(200, seed=0)
    trends = [trend_of(values[:end], "week") for end in range(160, 200)]
    assert np.count_nonzero(np.diff([trend.p_value < 0.05 for trend in trends])) > 2
    assert np.count_nonzero(np.diff([trend.verdict == "rising" for trend in trends])) <= 2


def test_a_limit_that_would_take_counts_below_zero_is_vague():
    wandering = np.abs(np.cumsum(noise(24, 8, seed=3)))
    assert trend_of(wandering, transform="none").vague and not trend_of(wandering + 500, transform="none").vague


def test_an_event_is_measured_beside_the_season_and_its_expected_path_lacks_it():
    frame = monthly_frame(96)
    sprayed = frame.assign(cases=frame.cases - 30 * (frame.date >= "2020"))
    found = reportgen.analyze(sprayed, transform="none", events={"spraying": "2020-01", "placebo": "2017-03"})
    spraying, placebo = found.results["events"].values()
    assert (spraying["verdict"], placebo["verdict"]) == ("lower", "no clear change")
    assert spraying["change"]["low"] < -30 < spraying["change"]["high"] and spraying["p_value"] < 0.001
    assert np.nanmean(found.findings.events["spraying"].expected) == pytest.approx(100, abs=8)
    assert "Spraying (1 January 2020): the level moved about" in " ".join(repr(found).split())


def test_an_event_near_the_end_of_a_long_record_is_tested_on_its_days():
    values = 100 + noise(3000) - 5 * (np.arange(3000) >= 2990)
    study = make_study(values, "day", "2000-01-01", events={"it": str(np.datetime64("2000-01-01") + 2990)})
    assert assess_events(study)["it"].change.estimate == pytest.approx(-5, abs=1)


@pytest.mark.parametrize(
    ("events", "message"),
    [
        ({"law": "1999-01-01"}, r"law \(1999-01-01\) is outside the record"),
        ({"law": "2003-10-01"}, "has 3 of the 48 usable periods after it"),
        ({"law": "2002-01-01", "ban": "2002-01-09"}, "between law and ban"),
    ],
)
def test_an_event_that_cannot_be_tested_is_refused(events, message):
    with pytest.raises(InputError, match=message):
        assess_events(make_study(noise(48), events=events))


def test_one_group_without_the_event_is_only_skipped():
    study = make_study(noise(48), events={"law": "2010-01-01"})
    group = replace(study.reported, about=About("cases", group=(("zone", "A"),)))
    assert assess_events(study_of(group, study.settings)) == {"law": Skipped("too_short")}


def test_a_short_clear_fall_is_a_course_though_too_short_for_the_test():
    trend = trend_of([100, 90, 95, 70, 60, 65, 40, 30])
    assert (trend.course, trend.verdict) == ("fell", "too short")
    assert trend_of([100, 70, 95, 90, 60, 85, 65, 80]).course == "no clear change"


def test_waves_that_died_away_are_a_fall_however_wild_they_were():
    heights = np.repeat([900, 3000, 500, 1100, 60, 25], 12)
    values = heights * np.exp(np.sin(np.arange(72) * np.pi / 6) + noise(72, 0.4))
    assert trend_of(values, "month", transform="sqrt").course.endswith("fell")


def test_without_a_course_the_level_is_not_run_on_past_the_last_values():
    values = np.r_[np.random.default_rng(2).poisson(3, 90), 4, 3, 4, 2, 1, 1, 0, 0, 2, 0]
    path = trend_of(values, transform="none").path
    assert path.course == "no clear change" and values[-4:].mean() < path.end.value < values[-10:].mean()


def test_a_fall_that_does_not_hold_is_no_step():
    on_and_off = np.r_[np.zeros(168), np.repeat([1, 1, 1, 0, 0, 1, 0, 0, 1, 1, 0, 1], 6)]
    assert trend_of(100 + noise(240, seed=7) - 4 * on_and_off, "month").step is None
    assert trend_of(100 + noise(240, seed=7) - 4 * np.maximum.accumulate(on_and_off), "month").step.position == 168


def test_a_long_rise_does_not_hide_the_fall_of_its_last_years():
    path = trend_of(
        np.interp(np.arange(270), [0, 100, 254, 269], [10, 10, 730, 610]) + noise(270, 8), transform="none"
    ).path
    assert abs(int(path.rebound.date[:4]) - 2214) <= 3 and path.end.value == pytest.approx(610, abs=15)


def test_a_wild_way_does_not_hide_a_level_several_times_as_high():
    prices = np.repeat([18, 22, 17, 20, 30, 70, 100, 95, 45, 40, 85, 70], 3) + noise(36)
    assert trend_of(prices).course == "rose"
    assert trend_of(prices[::-1]).course == "fell"


@pytest.mark.parametrize("years", [[0.3, 5, 30], [0, 0.5, 6, 30]])
def test_an_invasion_of_a_few_seasons_rose_and_its_last_summer_is_no_step(years):
    mean = np.outer(years, np.exp(2.2 * np.cos((np.arange(52) - 31) / 52 * 2 * np.pi))).ravel()
    for seed in range(4):
        trend = trend_of(np.random.default_rng(seed).negative_binomial(3, 3 / (3 + mean)), "week")
        assert (trend.course, trend.step) == ("rose", None)


def test_a_few_years_that_tower_over_all_the_rest_are_a_course():
    counts = np.r_[300, 200, 120, 60, np.random.default_rng(0).negative_binomial(8, 8 / 28, 26)]
    assert (trend_of(counts).course, trend_of(counts[::-1]).course) == ("fell", "rose")


def test_waves_that_dwarf_both_ends_rose_then_fell():
    cases = np.repeat([5, 60, 3, 9000, 900, 14000, 2000, 8000, 300, 20, 200, 8], 4) * np.exp(noise(48, 0.3))
    assert trend_of(cases, "month").course == "rose, then fell"


def test_a_large_fall_on_the_way_up_is_kept_with_its_dates_and_noise_is_not():
    path = trend_of(np.interp(TIME, [0, 0.4, 0.6, 1], [100, 190, 140, 220]) + noise(60), transform="none").path
    assert [int(point.date[:4]) for point in path.setback] == pytest.approx([1984, 1995], abs=2)
    assert trend_of(200 + 30 * TIME + noise(60, 8), transform="none").path.setback is None


def test_a_last_peak_is_no_drift_from_end_to_end():
    assert not trend_of(np.r_[100 + noise(58, 3), 125, 130], transform="none").path.ends_apart


def test_quiet_months_that_fall_beside_busy_ones_that_rise_are_no_trend_of_the_whole():
    years, busy = np.arange(360) / 360, np.arange(360) % 12 < 3
    values = np.where(busy, 900 + 90 * years, 100 - 30 * years) * np.exp(noise(360, 0.03))
    trend = trend_of(values, "month", transform="log")
    assert trend.p_value < 0.01 and (trend.verdict, trend.course) == ("no clear trend", "no clear change")


def test_a_last_epidemic_does_not_carry_the_level_beyond_any_years_mean():
    week = np.arange(250)
    cases = 20 * np.exp(np.sin(week * np.pi / 26) + 2.5 * np.exp(-(((week - 230) / 14) ** 2)) + noise(250, 0.1))
    assert trend_of(cases, "week").path.highest <= np.convolve(cases, np.ones(47) / 47, "valid").max()


def test_a_wave_that_has_just_collapsed_ends_the_level_at_its_last_values():
    day = np.arange(800)
    cases = 50 + 10 * day + 30_000 * np.exp(-(((day - 755) / 20) ** 2)) - 6_000 * (day > 770) * (day - 770) / 30
    path = trend_of(cases * np.exp(noise(800, 0.03)), "day").path
    assert path.end.value == pytest.approx(cases[-7:].mean(), rel=0.1) == path.line[-1]


def event_in(values, position, every="day", **keys):
    day = make_study(values, every, "1960-01-04").series.date(position)
    return assess_events(make_study(values, every, "1960-01-04", events={"it": day}, **keys))["it"]


def test_a_fall_that_takes_weeks_to_set_in_is_found_at_its_full_size():
    event = event_in(np.interp(np.arange(90), [39, 57], [100, 50]) + noise(90, 0.4).cumsum(), 40, transform="none")
    assert (event.verdict, event.onset, event.faded) == ("lower", 18, False)
    assert event.change.low < -50 < event.change.high


def test_the_expected_path_knows_nothing_of_a_recovery_and_the_change_has_faded():
    values = np.r_[np.full(40, 100.0), np.linspace(40, 100, 60), np.full(20, 100)] + noise(120)
    event = event_in(values, 40, "year", transform="none")
    assert (event.verdict, event.faded) == ("lower", True)
    assert event.expected[40:80] == pytest.approx(100, abs=1) and np.isnan(event.expected[80:]).all()


def test_a_fall_that_goes_on_for_decades_is_no_wandering():
    logs = np.r_[13 + noise(30, 0.3), 13 - np.cumsum(0.25 + noise(30, 0.6, seed=1))]
    assert event_in(np.exp(logs), 30, "year", transform="log").verdict == "lower"


def test_yearly_means_that_climb_through_their_cycles_rose():
    month = np.arange(168)
    prices = (
        4 + month / 55 + 0.9 * np.sin(month / 6.5) + 0.4 * np.sin(month * np.pi / 6) + noise(168, 0.1).cumsum() / 3
    )
    assert trend_of(prices, "month").course == "rose"


def test_a_level_without_its_season_begins_and_ends_at_a_years_mean():
    month = np.arange(60)
    values = (100 + 5 * month) * (1 + 0.3 * np.sin(month * np.pi / 6)) + noise(60)
    path = trend_of(values, "month").path
    assert [path.start.value, path.end.value] == pytest.approx([values[:12].mean(), values[-12:].mean()], rel=0.06)


def test_one_year_sampled_through_a_quiet_winter_does_not_cap_the_others():
    week = np.arange(6 * 52)
    values = (1 + week / 30) * np.exp(np.cos((week - 26) * np.pi / 26) + noise(len(week), 0.1))
    seen = np.where((week < 60) | (abs(week % 52 - 26) < 18), values, np.nan)
    assert trend_of(seen, "week").path.end.value == pytest.approx(np.nanmean(seen[-52:]), rel=0.15)


def test_a_second_wave_on_the_way_down_is_kept():
    path = trend_of(np.interp(TIME, [0, 0.35, 0.6, 0.8, 1], [10, 200, 20, 120, 10]) + noise(60)).path
    assert path.course == "rose, then fell" and path.setback[0].value < 50 < 90 < path.setback[1].value


def test_a_plain_line_through_independent_noise_rose_whatever_the_test_doubts():
    trend = trend_of(50 + 1.6 * TIME + 0.5 * np.sin(14 * TIME) + noise(60))
    assert (trend.course, trend.evidence) == ("rose", "fluctuation")


def test_a_climb_that_has_stopped_is_not_carried_beyond_the_last_values():
    rate = np.r_[np.linspace(13, 0.1, 380), np.linspace(0.1, 4.35, 18), [4.35] * 15, np.linspace(4.35, 3.6, 12)]
    assert trend_of(rate, "month").path.end.value <= 4.35


def test_a_step_between_moving_levels_is_told_by_the_levels_beside_it():
    values = np.r_[np.linspace(22, 30, 50), np.linspace(60, 52, 50)] + noise(100)
    step = trend_of(values).step
    assert (step.before, step.after) == pytest.approx((30, 60), abs=2)


def test_decades_of_monthly_readings_before_the_daily_ones_keep_their_peak():
    days = np.arange(40 * 365)
    lake = np.interp(days, [0, 8 * 365, 16 * 365, 40 * 365], [93, 111, 98, 90]) + noise(len(days), 0.2)
    lake[(days < 16 * 365) & (days % 30 > 0)] = np.nan
    trend = trend_of(lake, "day")
    assert (trend.course, trend.path.turn.value) == ("rose, then fell", pytest.approx(110, abs=3))


def test_a_level_that_swings_severalfold_after_a_step_is_not_drawn_flat():
    since = np.interp(np.arange(150), [0, 15, 25, 110, 120, 132, 134, 149], [0.3, 0.3, 1, 0.8, 1.7, 1.7, 0.2, 0.2])
    step = trend_of(np.r_[np.full(130, 4.0), since] + noise(280, 0.02), "month", transform="none").step
    assert step.line[-1] < 0.5 and step.since.highest > 1.3


def test_the_level_ends_within_the_last_half_years_values():
    values = np.interp(np.arange(2600), [0, 1500, 2548, 2599], [0, 460, 300, 330]) + noise(2600)
    assert values[-26:].min() <= trend_of(values, "week").path.end.value <= values[-26:].max()


def test_the_high_is_that_of_the_sharpest_wave():
    days = np.arange(1000)
    waves = sum(top * np.exp(-(((days - at) / width) ** 2)) for top, at, width in [(420, 30, 60), (700, 300, 22)])
    path = trend_of(np.random.default_rng(0).poisson(60 + waves), "day").path
    assert abs(path.line.argmax() - 300) < 16 and path.highest > 500


@pytest.mark.parametrize("seed", [5, 13])
def test_a_line_that_misses_the_last_century_is_not_quoted(seed):
    level = 105 - 0.075 * np.clip(np.arange(800) - 680, 0, None)
    trend = assess_trend(make_study(level + noise(800, 6, seed), "year", "1200-01-01"))
    assert trend.course == "fell"
    assert trend.path.end.value == pytest.approx(level[-1], abs=2)
