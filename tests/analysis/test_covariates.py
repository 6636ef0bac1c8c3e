import numpy as np
import pytest
from statsmodels.regression.linear_model import OLS

from reportgen.analysis.trend.covariates import link_covariates
from reportgen.analysis.trend.pooled import pooled_among, pooled_gls
from tests.analysis.studies import make_study


def memory(count, phi, seed):
    return np.convolve(np.random.default_rng(seed).normal(size=count + 59), phi ** np.arange(60), "valid")


def link_of(values, driver, every="month"):
    return link_covariates(make_study(100 + values, every, covariates={"x": driver}))["x"]


def clear(link):
    return {(one.lag, one.last_lag): one.verdict for one in link.effects if one.verdict != "no clear link"}


def test_a_late_link_is_found_by_default_and_its_neighbours_are_not():
    driver = memory(200, 0.8, 2)
    link = link_of(-2 * np.roll(driver, 4) + memory(200, 0.3, 3), driver)
    assert (clear(link), link.arms) == ({(4, 4): "lower"}, None)
    assert link.effects[4].change.low < -2 * link.effects[4].per < link.effects[4].change.high


def test_weeks_are_tested_in_windows():
    driver = memory(400, 0.5, 1)
    late = np.mean([np.roll(driver, lag) for lag in range(8, 12)], axis=0)
    assert clear(link_of(2 * late + memory(400, 0.3, 2), driver, "week")) == {(8, 11): "higher"}


def test_a_link_that_is_spread_over_the_lags_is_found_in_their_mean():
    driver = memory(120, 0.8, 3)
    link = link_of(0.11 * sum(np.roll(driver, lag) for lag in range(7)) + memory(120, 0, 13), driver)
    assert (clear(link), link.sustained.verdict) == ({}, "higher")


@pytest.mark.parametrize(("sign", "shape"), [(1, "U-shaped"), (-1, "hump-shaped")])
@pytest.mark.parametrize(("count", "every"), [(150, "month"), (1500, "day")])
def test_both_arms_of_a_u_are_found(sign, shape, count, every):
    driver = memory(count, 0.3, 5)
    link = link_of(sign * 2 * np.abs(driver) + memory(count, 0.3, 6), driver, every)
    assert clear(link) == {(0, 0): shape}
    assert (link.arms.below.change.estimate, link.arms.above.change.estimate) == pytest.approx(
        (-2 * sign, 2 * sign), rel=0.25
    )


def test_one_arm_is_no_u():
    driver = memory(150, 0.3, 5)
    assert clear(link_of(3 * np.maximum(driver, 0) + memory(150, 0.3, 6), driver)) == {(0, 0): "higher"}


def test_a_covariate_of_two_values_or_of_a_short_record_is_still_tested():
    driver = (memory(120, 0, 7) > 0.8).astype(float)
    values = 4 * driver + memory(120, 0, 8)
    assert clear(link_of(values, driver)) == {(0, 0): "higher"}
    assert [effect.lag for effect in link_of(values[:20], driver[:20]).effects] == [0]


def test_tests_that_share_a_pass_agree_with_single_ones():
    time, terms = np.arange(90), np.column_stack([memory(90, 0.5, seed) for seed in range(3)])
    values, others = terms @ [1, 0, -2] + memory(90, 0, 9), np.column_stack([np.ones(90), time / 90])
    shared = pooled_among(values, terms, others, time, None)(2, [0])
    (single,) = pooled_gls(values, terms[:, 2], np.column_stack([others, terms[:, 0]]), time, None)
    assert vars(shared) == pytest.approx(vars(single), rel=1e-6)
    assert shared.value == pytest.approx(OLS(values, np.c_[terms[:, [2, 0]], others]).fit().params[0], rel=0.02)


def test_unrelated_series_with_memory_are_seldom_linked():
    links = [link_of(memory(60, 0.8, seed), memory(60, 0.8, 100 + seed)) for seed in range(50)]
    assert sum(bool(clear(link)) or link.sustained.verdict != "no clear link" for link in links) <= 5
