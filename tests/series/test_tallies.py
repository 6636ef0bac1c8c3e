"""Tables that list only what happened. All are simulated."""

import numpy as np
import pandas as pd

from tests.series.helpers import (
    WEEKS,
    answers,
    build_frame,
    counts,
    crossed,
    days,
    notices,
    only,
    statuses,
    values,
)


def dwindling():
    """Cases in twelve districts, which fall from about 15 a week to about one a month."""
    frame = crossed(date=days("2020-01-06", 60, "7D"), district=[f"District {n}" for n in range(12)])
    return frame.assign(cases=counts(720, np.geomspace(15, 0.3, 60).repeat(12)))


def test_leaving_out_the_zeros_changes_no_number():
    full = dwindling()
    for keys in ({}, {"by": "district"}, {"where": {"district": "District 3"}}, {"every": "month"}):
        both = (build_frame(one, **keys).groups for one in (full[full.cases > 0], full))
        for listed, whole in zip(*both, strict=True):
            assert (values(listed), statuses(listed), listed.site_mix) == (values(whole), statuses(whole), None)
    one = only(full[full.cases > 0], where={"district": "District 3"})
    assert notices(one)["unlisted_zero"].count == values(one).count(0) > 5


def test_a_large_place_without_a_row_is_still_missed():
    city = pd.DataFrame({"date": days("2020-01-06", 59, "7D"), "district": "City", "cases": counts(59, 200)})
    frame = pd.concat([dwindling().query("cases > 0"), city.drop(20)])
    assert statuses(only(frame))[-2:] == ["observed", "partial"]
    assert [at for at, one in enumerate(values(only(frame, where={"district": "City"}))) if not one] == [20, 59]


def test_counts_that_just_happen_to_hold_no_zero_keep_their_gaps():
    frame = crossed(date=WEEKS, site="ABCD").assign(cases=counts(120, 5).clip(1) * np.tile([1, 1, 1, 3], 30))
    frame = frame[(frame.site != "D") | (frame.date < WEEKS[15])].drop(8)
    assert only(frame).site_mix is not None
    assert values(only(frame, where={"site": "A"}))[2] is None


def test_a_shop_without_an_order_was_not_left_out():
    random = np.random.default_rng(0)
    times = pd.Timestamp("2020-01-06") + pd.to_timedelta(np.sort(random.choice(60 * 1440, 300, False)), "min")
    frame = pd.DataFrame({"time": times, "invoice_id": [f"N-{n}" for n in range(300)], "store": [*"ABC"] * 100})
    assert only(frame.assign(sales=counts(300) * np.tile([1, 2, 5], 100)), every="day").site_mix is None


def test_a_place_that_closed_long_ago_makes_no_later_period_partial():
    frame = crossed(date=WEEKS, site=[f"Site {n}" for n in range(30)]).assign(sales=counts(900, 100))
    frame.loc[frame.site == "Site 0", "sales"] *= 9
    closed = (frame.site == "Site 0") & (frame.date > WEEKS[20])
    assert set(statuses(only(frame[~closed].iloc[:-1]))[-6:]) == {"observed"}


def test_a_single_series_without_its_zeros_asks_what_the_absent_weeks_were():
    full = pd.DataFrame({"date": days("2020-01-06", 80, "7D"), "cases": np.r_[1, counts(78, 1.2), 1]})
    listed = full[full.cases > 0]
    zero, keep = answers(only, listed)
    assert values(only(listed, **zero)) == full.cases.tolist()
    assert values(only(listed, **keep)) == [count or None for count in full.cases]
    assert values(only(full.drop(range(20, 45))))[20] is None
    assert values(only(full.assign(cases=full.cases * 9 + 4).drop(range(20, 45))))[20] is None
