"""Pooled tests and the vector index, on simulated tables."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq, minimize_scalar

from reportgen.series.pools.estimate import prevalence
from reportgen.series.pools.vector_index import vector_index
from tests.series.helpers import (
    answers,
    build_file,
    build_frame,
    days,
    notices,
    only,
    refusal,
    statuses,
    steps,
    values,
)

WEEKS = days("2023-06-06", 4, "7D")
POOLS = {"size": "size", "positive": {"result": "Positive"}}
MIR = {"pools": POOLS | {"estimator": "mir"}, "date": "date"}
Z = 1.959963984540054


def estimated(sizes, positive, estimator="firth"):
    found = prevalence(np.zeros(len(sizes), int), np.array(sizes, float), np.array(positive, bool), 1, estimator)
    return found.value[0], found.low[0], found.high[0]


def pools(*last, weeks=WEEKS, species="Culex pipiens"):
    """Five pools of 20 a week, of which one is positive, and more rows in the last week."""
    rows = [(week, 20, "Negative" if n else "Positive") for week in weeks for n in range(5)]
    frame = pd.DataFrame([*rows, *((weeks[-1], *row) for row in last)], columns=["date", "size", "result"])
    return frame.assign(species=species, trap="A", pool_id=[f"P{n}" for n in range(len(frame))])


def catches(counts, weeks=WEEKS):
    """Two traps, of which the second catches three times as many. `counts` are the weekly means by species."""
    rows = [
        (week, trap, name, count * share)
        for name, weekly in counts.items()
        for week, count in zip(weeks, np.broadcast_to(weekly, len(weeks)), strict=True)
        for trap, share in (("A", 0.5), ("B", 1.5))
    ]
    return only(pd.DataFrame(rows, columns=["date", "trap", "species", "count"]), per="collection", sampled={})


def test_estimates_and_limits_solve_the_published_equations():
    rng = np.random.default_rng(1)
    for _ in range(15):
        m = rng.integers(1, 200, rng.integers(2, 30)).astype(float)
        x = np.r_[True, False, rng.random(len(m) - 2) < rng.random()]

        def equations(p, m=m, x=x):
            q = 1 - p
            score, v = np.sum(m * x / (1 - q**m) - m) / q, m**2 * q ** (m - 2) / (1 - q**m)
            skew = np.sum(m**3 * q ** (m - 3) * (2 * q**m - 1) / (1 - q**m) ** 2) / v.sum() ** 1.5
            return q * score - v @ (m - 1) / v.sum() / 2, score / v.sum() ** 0.5 - skew * (Z**2 - 1) / 6

        def deviance(p, m=m, x=x):
            return -np.sum(np.where(x, np.log1p(-((1 - p) ** m)), m * np.log1p(-p)))

        firth, low, high = estimated(m, x)
        assert (equations(firth)[0], equations(low)[1], equations(high)[1]) == pytest.approx((0, Z, -Z), abs=1e-7)
        best = minimize_scalar(deviance, bounds=(1e-6, 0.9), options={"xatol": 1e-10}).x
        assert estimated(m, x, "mle")[0] == pytest.approx(best, rel=1e-5)
        assert estimated(m, x, "mir")[0] == x.sum() / m.sum()


def test_pools_of_one_size_have_closed_forms():
    assert estimated([25] * 10, [1] * 3 + [0] * 7, "mle")[0] == pytest.approx(1 - 0.7 ** (1 / 25))
    burrows = 1 - ((2 * 25 * 7 + 24) / (2 * 25 * 10 + 24)) ** (1 / 25)
    assert estimated([25] * 10, [1] * 3 + [0] * 7)[0] == pytest.approx(burrows)
    assert estimated([25] * 4, [0] * 4) == pytest.approx((0, 0, Z**2 / (100 + Z**2)))


@pytest.mark.parametrize("estimator", ["firth", "mle", "mir"])
def test_each_value_lies_in_its_interval_and_no_set_affects_another(estimator):
    rng = np.random.default_rng(2)
    cell, size = rng.integers(0, 400, 2500), rng.choice([1.0, 2, 7, 50, 50, 500], 2500)
    positive = rng.random(2500) < rng.random(400)[cell] ** 2 * 1.3
    found = prevalence(cell, size, positive, 401, estimator)
    used = np.unique(cell)
    assert np.isnan(found.value[400]) and (found.low <= found.value)[used].all()
    assert ((found.low >= 0) & (found.value <= found.high) & (found.high <= 1))[used].all()
    for one in used[:5]:
        alone = estimated(size[cell == one][::-1], positive[cell == one][::-1], estimator)
        assert alone == pytest.approx((found.value[one], found.low[one], found.high[one]), rel=1e-10)


def test_every_pool_positive_gives_a_lower_bound_that_no_better_week_passes():
    value, low, high = estimated([50] * 5, [1] * 5)
    assert value >= estimated([50] * 5, [1, 1, 1, 1, 0])[0] > 5 / 250 and high == 1
    assert low == pytest.approx(brentq(lambda p: (1 - (1 - p) ** 50) ** 5 - 0.025, 1e-6, 0.5))
    series = only(pools().assign(result=["Negative"] * 15 + ["Positive"] * 5), pools=POOLS)
    assert (
        series.pools.all_positive.tolist() == [False] * 3 + [True] and notices(series)["all_positive"].count == 1
    )


def test_what_is_no_pool_or_has_no_result_is_counted_out_and_loses_nothing_else():
    odd = [(0, ""), ("", "Positive"), (0, "Positive"), (30, "Pending"), (30, ""), (30, "QNS")]
    series = only(pools(*odd), **MIR)
    assert values(series) == [10] * 4 and series.calendar.every == "epiweek"
    assert steps(series) == {"no_size": 2, "no_pool": 1, "no_result": 3}
    assert (series.pools.tested[-1], series.pools.insects[-1], series.pools.unused[-1]) == (5, 100, 5)
    assert notices(series)["no_size"].counts == (2,) and "Pending" in notices(series)["no_result"].names


def test_a_week_that_awaits_all_its_results_is_no_zero():
    frame = pools()
    frame.loc[frame["date"] == WEEKS[-1], "result"] = "pending"
    assert values(only(frame, **MIR)) == [10, 10, 10, None]


@pytest.mark.parametrize("size", [-3, 2.5])
def test_an_impossible_size_is_refused_by_its_row(size):
    assert f"row 21: '{size}'" in refusal(only, pools((size, "Negative")), **MIR)


@pytest.mark.parametrize(
    ("renamed", "last"),
    [({"Negative": "clear"}, 10), ({"Negative": ""}, 10), ({"Positive": "POS"}, 10), ({"Positive": "WNV"}, 10)],
)
def test_a_result_that_may_be_the_positives_or_the_negatives_is_asked_about(renamed, last):
    frame = pools().replace(renamed)
    assert values(only(frame, **answers(only, frame, **MIR)[0]))[-1] == last


def test_a_season_without_a_positive_is_no_question():
    assert values(only(pools().assign(result="Negative"), **MIR)) == [0] * 4
    assert values(only(pools().replace("Negative", "Pending"), **MIR)) == [50] * 4


@pytest.mark.parametrize("column", ["virus", "assay kit"])
@pytest.mark.parametrize("ids", [[], ["pool_id"]])
def test_different_viruses_are_never_pooled(column, ids):
    frame = pd.concat([pools().assign(**{column: "WNV"}), pools().assign(**{column: "SLEV"}, result="Negative")])
    frame = frame.drop(columns=ids)
    *single, each = answers(only, frame, **MIR)
    assert sorted(values(only(frame, **keys))[-1] for keys in single) == [0, 10]
    assert [values(series)[-1] for series in build_frame(frame, **each).groups] == [0, 10]


def test_a_column_of_what_was_found_is_a_question_only_if_it_names_several():
    frame = pools((100, "Positive"))
    frame["virus"] = np.where(frame["result"] == "Positive", "WNV", "")
    assert values(only(frame, **MIR))[-1] == 10
    frame.loc[20, "virus"] = "EEE"
    assert [values(only(frame, **keys)) for keys in answers(only, frame, **MIR)] == [[10, 10, 10, 5], [0, 0, 0, 5]]


def test_a_pool_that_a_later_file_lists_again_counts_once_with_its_result(tmp_path):
    pools((100, "Pending")).to_csv(tmp_path / "a.csv", index=False)
    pools((100, "Positive")).tail(6).to_csv(tmp_path / "b.csv", index=False)
    (series,) = build_file(tmp_path / "*.csv", **MIR).groups
    assert values(series) == [10] * 4 and series.pools.tested[-1] == 6 and not series.pools.unused.any()


def test_like_pools_of_one_collection_all_count():
    frame = pools().drop(columns="pool_id").assign(collection_id=np.arange(20) // 5)
    assert only(frame, **MIR).pools.tested.tolist() == [5] * 4


def test_a_table_of_pools_is_asked_about_but_not_a_catch_beside_its_presence():
    frame = pools((7, "Negative"))
    assert only(frame, **answers(only, frame)[0]).measure.is_infection_rate
    caught = pd.DataFrame({"date": WEEKS, "mosquitoes": [0, 4, 0, 9], "present": ["no", "yes", "no", "yes"]})
    assert values(only(caught)) == [0, 4, 0, 9]


def test_keys_that_pools_decide_are_refused():
    with pytest.raises(ValueError, match="remove `value`"):
        only(pools(), value="size", **MIR)


BOTH = pd.concat([pools(), pools(species="Culex tarsalis").assign(size=10)])


@pytest.mark.parametrize("spelling", [str, str.upper, lambda name: name[6:], lambda name: "Cx." + name[5:]])
def test_the_index_adds_each_species_catch_times_its_own_rate(spelling):
    counts = {spelling("Culex pipiens"): 10, spelling("Culex tarsalis"): 30, "Aedes vexans": 500}
    index = vector_index(catches(counts), only(BOTH, **MIR))
    (terms,) = index.breakdowns
    assert values(index) == [0.7] * 4 and (terms.total / terms.effort)[:2] == pytest.approx([0.1, 0.6])
    assert notices(index)["never_tested"].names == ("Aedes vexans",) and index.measure.is_vector_index
    assert (index.low > 0).all() and (index.low < 0.7).all() and (index.high > 0.7).all()


def test_a_catch_of_one_species_takes_that_species_rate():
    index = vector_index(catches({"Culex tarsalis": 30}), only(BOTH, **MIR))
    assert values(index) == [0.6] * 4 and notices(index)["never_caught"].names == ("Culex pipiens",)


def test_without_species_in_one_table_all_are_taken_together():
    index = vector_index(catches({"a": 10, "b": 20}), only(BOTH.drop(columns="species"), **MIR))
    assert values(index) == [0.4] * 4 and "species_together" in notices(index)


def test_no_catch_is_an_index_of_zero_and_a_catch_without_results_is_none():
    index = vector_index(catches({"Culex pipiens": [0, 10, 0, 10]}), only(pools(weeks=WEEKS[1:2]), **MIR))
    assert values(index) == [0, 0.1, 0, None] and notices(index)["catch_untested"].count == 1


def test_negative_pools_of_one_species_do_not_clear_another_that_was_not_tested():
    frame = pd.concat([pools().assign(result="Negative"), pools(weeks=WEEKS[:3], species="Culex tarsalis")])
    index = vector_index(catches({"Culex pipiens": 10, "Culex tarsalis": 30}), only(frame, **MIR))
    assert statuses(index) == ["observed"] * 3 + ["partial"] and "species_untested" in notices(index)


def test_an_index_needs_a_catch_per_effort_and_pools_of_the_same_species_and_periods():
    infection, caught = only(pools(), **MIR), catches({"Culex pipiens": 10})
    total = only(pd.DataFrame({"date": WEEKS, "cases": [1, 2, 3, 4]}))
    assert "per unit of effort" in refusal(vector_index, total, infection)
    assert "series.pools" in refusal(vector_index, caught, caught)
    assert "series.every" in refusal(vector_index, caught, only(pools(), **MIR, every="month"))
    assert "series.respell" in refusal(vector_index, catches({"Aedes vexans": 10}), infection)
