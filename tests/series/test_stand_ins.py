"""Numbers and blanks that stand for something else. All tables are simulated."""

import numpy as np
import pandas as pd
import pytest

from tests.series.helpers import answers, counts, crossed, days, latest, notices, only, values

MONTHS = days("2000-01-01", 120, "MS")
WARMTH = (11 + 5 * np.sin(np.arange(120) * np.pi / 6) + np.random.default_rng(0).normal(size=120)).round(2)
HOLES = np.isin(np.arange(120), [3, 4, 50, 119])


@pytest.mark.parametrize("code", [99.9, 99.99, 999.99, 9999.999, -99.999, -9999.9, -9999999])
def test_any_row_of_nines_that_recurs_far_from_the_rest_is_missing(code):
    frame = pd.DataFrame({"date": MONTHS, "temperature": np.where(HOLES, code, WARMTH)})
    assert values(only(frame))[:119] == np.where(HOLES, None, WARMTH).tolist()[:119]


def test_a_price_that_ends_in_nines_is_a_price():
    prices = np.where(HOLES, 99.99, np.random.default_rng(0).permutation(np.arange(120) % 32) + 0.99).round(2)
    assert values(only(pd.DataFrame({"date": MONTHS, "price": prices}))) == prices.tolist()


def test_zeros_in_an_index_that_glides_are_a_question():
    index = (10 * np.exp(np.random.default_rng(0).normal(0.003, 0.02, 120).cumsum())).round(3)
    frame = pd.DataFrame({"date": MONTHS, "All groups": np.where(np.isin(range(120), [1, 2, 3, 5]), 0, index)})
    missing, real = (values(only(frame, **keys))[:5] for keys in answers(only, frame))
    assert (missing, real) == ([index[0], None, None, None, index[4]], [index[0], 0, 0, 0, index[4]])


def test_zeros_among_values_that_jump_about_are_zeros():
    runoff = np.where(HOLES, 0, np.random.default_rng(0).lognormal(size=120).round(3))
    assert values(only(pd.DataFrame({"date": MONTHS, "runoff": runoff}))) == runoff.tolist()


def test_a_trap_row_with_no_species_and_no_catch_may_be_an_empty_trap():
    frame = crossed(date=days("2022-05-03", 20, "7D"), trap=["Lawn", "Pond"], species=["Thorn", "Tiger"])
    frame = frame.assign(caught=counts(80) + 1).astype(str)
    frame.loc[[2, 10, 18], ["species", "caught"]] = "NA"
    frame = frame.drop([3, 11, 19])
    first = frame.caught[:2].astype(int).sum()
    empty, unknown = (only(frame, **keys) for keys in answers(only, frame))
    assert (values(empty)[0], values(unknown)[0]) == (first / 2, first)
    assert ["no_zeros" in notices(one) for one in (empty, unknown)] == [False, True]


def test_the_x_and_y_of_incidents_are_no_values():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"X": random.normal(-111.9, 0.02, 300), "Y": random.normal(33.4, 0.02, 300)})
    frame["date"] = np.sort(random.choice(days("2022-01-03", 140), 300))
    assert sum(values(only(frame))) == 300


@pytest.mark.parametrize("some_zeros", [False, True])
def test_zeros_that_suddenly_end_a_record_of_amounts_are_a_question(some_zeros):
    frame = crossed(date=MONTHS, region=["North", "South"]).assign(sales=counts(240, 300))
    frame.loc[[*range(224, 240), *[5] * some_zeros], "sales"] = 0
    totals = frame.groupby("date").sales.sum().tolist()
    missing, real = (only(frame, **keys) for keys in answers(only, frame))
    assert (latest(missing), values(real)) == ((MONTHS[111], totals[111]), totals)


def test_an_outbreak_may_taper_off_to_zeros():
    cases = (200 * np.exp(-(((np.arange(40) - 12) / 6) ** 2))).round().tolist()
    assert values(only(pd.DataFrame({"date": days("2020-01-06", 40, "7D"), "cases": cases}))) == cases


def test_a_date_s_second_price_that_lies_far_from_all_others_is_a_question():
    prices = (4000 + np.random.default_rng(0).normal(0, 30, 400).cumsum()).round(2)
    frame = pd.DataFrame({"date": days("2022-01-03", 400, "B"), "price": prices})
    twice = pd.concat([frame, frame.iloc[[20, 90]], frame.iloc[[200]].assign(price=10676.42)])
    assert list(filter(None, values(only(twice, **answers(only, twice)[0])))) == np.delete(prices, 200).tolist()


@pytest.mark.parametrize("scale", [0.001, 1, 1000])
def test_small_figures_are_not_each_other_s_running_totals(scale):
    random = np.random.default_rng(0)
    ph, other = 8.1 - random.uniform(0, 0.004, 120).cumsum(), random.uniform(0.012, 0.016, 120)
    frame = pd.DataFrame({"date": MONTHS, "ph": ph * scale, "spread": other * scale})
    assert answers(only, frame) == [{"value": "ph"}, {"value": "spread"}]
    assert values(only(frame.rename(columns={"spread": "uncertainty"}))) == pytest.approx(frame.ph.tolist())
