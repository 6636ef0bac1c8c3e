"""Totals beside their parts, and rows that must not be pooled. All tables are simulated."""

import numpy as np
import pandas as pd
import pytest

from tests.series.helpers import WEEKS, answers, build_frame, counts, crossed, only, steps, values


def panel(name="cases", mean=30, **labels):
    frame = crossed(date=WEEKS, **labels)
    return frame.assign(**{name: counts(len(frame), mean)})


def with_total(frame, column, label, of=None):
    parts = frame if of is None else frame[frame[column].isin(list(of))]
    others = [name for name in frame.columns[:-1] if name != column]
    return pd.concat(
        [frame, parts.groupby(others, as_index=False)[frame.columns[-1]].sum().assign(**{column: label})]
    )


def by_date(frame):
    return frame.groupby("date")[frame.columns[-1]].sum().tolist()


def test_two_parts_are_enough_whatever_their_total_is_called():
    parts = panel(region=["Nord", "Sued"])
    assert values(only(with_total(parts, "region", "Deutschland"))) == by_date(parts)


@pytest.mark.parametrize("whole", [None, "Everywhere"])
def test_totals_are_found_at_any_depth(whole):
    parts = panel(entity="ABCDE")
    frame = with_total(with_total(parts, "entity", "North", "AB"), "entity", "Upper", "ABC")
    frame = with_total(frame, "entity", whole, "ABCDE") if whole else frame
    assert values(only(frame)) == by_date(parts)


def test_crossed_totals_count_once():
    parts = panel(region="NSE", age=["young", "old"])
    series = only(with_total(with_total(parts, "region", "Land"), "age", "0+"))
    assert (values(series), series.rows.max()) == (by_date(parts), 6)


def test_totals_that_are_given_only_along_the_margins_count_once():
    parts = panel(region="NSE", age=["young", "old"])
    regions = with_total(parts, "age", "All ages").query("age == 'All ages'")
    assert values(only(pd.concat([parts, with_total(regions, "region", "Land")]))) == by_date(parts)


def test_nested_columns_with_empty_cells_for_the_totals():
    parts = panel(county="abcdef")
    parts.insert(1, "state", np.where(parts.county < "d", "X", "Y"))
    states = parts.groupby(["date", "state"], as_index=False).cases.sum().assign(county="")
    nation = parts.groupby("date", as_index=False).cases.sum().assign(state="", county="")
    assert values(only(pd.concat([parts, states, nation]))) == by_date(parts)


def test_the_world_is_taken_where_the_rest_overlap_and_outnumber_the_dates():
    parts = panel("emissions", 5000, entity=[f"c{at}" for at in range(60)])
    frame = with_total(with_total(parts, "entity", "Union", ["c1", "c2"]), "entity", "World", parts.entity)
    world = frame.entity == "World"
    frame.loc[world, "emissions"] += 4000
    series = only(frame)
    assert (values(series), series.about.title) == (frame.emissions[world].tolist(), "Emissions: World")
    first = answers(build_frame, frame.replace({"World": "Zed"}))[0]
    assert values(only(frame.replace({"World": "Zed"}), **first)) == values(series)


def test_a_total_with_cases_of_unknown_address_is_asked_about():
    parts = panel(mean=300, region="NSE")
    frame = with_total(parts, "region", "Ruritania")
    frame.loc[frame.region == "Ruritania", "cases"] += counts(30, 20)
    whole, everything, _ = answers(build_frame, frame)
    assert values(only(frame, **whole)) == frame.cases[frame.region == "Ruritania"].tolist()
    assert values(only(frame, **everything)) == by_date(frame)


def test_the_total_stands_in_where_parts_are_withheld():
    parts = panel(region="NSE")
    frame = with_total(parts, "region", "Total").reset_index(drop=True).drop([4, 89])
    assert (values(series := only(frame)), steps(series)) == (by_date(parts), {"whole": 88})


def test_two_breakdowns_of_the_same_cases_are_not_added():
    ages = panel(group=["young", "old"]).assign(breakdown="age")
    totals = np.array(ages.groupby("date").cases.sum())
    women = np.random.default_rng(1).binomial(totals, 0.5)
    sexes = crossed(group="FM", date=WEEKS).assign(cases=np.r_[women, totals - women], breakdown="sex")
    frame = pd.concat([ages, sexes])
    assert values(only(frame, kind="amount", **answers(build_frame, frame)[0])) == totals.tolist()


def test_a_large_region_is_no_total():
    frame = crossed(date=WEEKS, region=["All Saints", "B", "C", "D"]).assign(
        cases=counts(120, [20, 30, 5, 6] * 30)
    )
    assert values(only(frame)) == by_date(frame)


def test_levels_of_several_places_are_not_pooled_unasked():
    frame = panel("temperature", station="AB")
    first, second, each, mean = answers(build_frame, frame)
    assert [values(only(frame, **keys)) for keys in (first, second)] == [
        frame.temperature[start::2].tolist() for start in (0, 1)
    ]
    assert len(build_frame(frame, **each).groups) == 2
    assert values(only(frame, **mean)) == frame.groupby("date").temperature.mean().tolist()
    assert answers(build_frame, frame, kind="level")


def test_a_level_with_a_row_for_all_is_that_row():
    frame = panel("rate", sex=["Total", "Male", "Female"])
    assert values(only(frame)) == frame.rate[::3].tolist()


def test_a_stock_adds_over_places_and_is_averaged_over_time():
    frame = panel("beds", ward="AB")
    series = only(frame, kind="level", aggregate="sum", every="month")
    expected = frame.groupby("date").beds.sum().groupby(lambda day: day[:7]).mean()
    assert (values(series), series.measure.additive) == (expected.round(9).tolist(), False)


@pytest.mark.parametrize(("column", "labels"), [("type", ["confirmed", "recovered"]), ("indicator", "ab")])
def test_a_count_of_different_things_is_not_added(column, labels):
    frame = panel("count", **{column: labels})
    assert {f"where.{column}": labels[1]} in answers(build_frame, frame)


def states():
    frame = crossed(date=WEEKS, state="AB").assign(n=counts(60, [2000, 100] * 30))
    frame["k"] = np.random.default_rng(0).binomial(frame.n, [0.1, 0.5] * 30)
    return frame.assign(pct=(100 * frame.k / frame.n).round(1))


def test_percentages_are_combined_through_their_parts():
    frame = states()
    sums, built = frame.groupby("date")[["k", "n"]].sum(), build_frame(frame, value="pct")
    for series in (*built.groups, *build_frame(frame, **built.settings.model_dump()).groups):
        np.testing.assert_allclose(series.value, 100 * sums.k / sums.n)
        assert (series.measure.kind, series.measure.bounds, series.about.label) == ("share", (0, 100), "Pct")


def test_percentages_without_their_parts_are_never_averaged_over_places():
    offered = answers(build_frame, states()[["date", "state", "pct"]])
    assert offered == [{"where.state": "A"}, {"where.state": "B"}, {"by": ["state"]}]


def test_a_total_is_partial_while_a_large_place_has_not_reported():
    frame = crossed(date=WEEKS, region=[f"r{at}" for at in range(20)]).assign(
        cases=counts(600, ([900] + [9] * 19) * 30)
    )
    assert only(frame.drop(580)).status.nonzero()[0].tolist() == [29]
    assert not only(frame.drop(581)).status.any()


@pytest.mark.parametrize("share", [0.97, 1.6])
def test_a_country_beside_some_of_its_places_is_asked_about(share):
    parts = panel(mean=300, place=[f"p{at}" for at in range(12)])
    parts["cases"] *= np.repeat(counts(30, 5) + 1, 12)
    country = (parts.groupby("date").cases.sum() * share).round().reset_index().assign(place="Ruritania")
    assert answers(build_frame, pd.concat([parts, country]))[0] == {"where.place": "Ruritania"}


def test_small_running_totals_are_not_sums_by_chance():
    frame = crossed(date=WEEKS, province=[f"p{at}" for at in range(80)]).assign(new=counts(2400, 0.15))
    running = frame.assign(new=frame.groupby("province").new.cumsum()).rename(columns={"new": "deaths"})
    assert values(only(running))[1:] == by_date(frame)[1:]


@pytest.mark.parametrize("products", [5, 60, 500])
def test_a_list_of_sales_is_simply_added(products):
    random = np.random.default_rng(0)
    kinds = {
        "date": WEEKS,
        "store": [f"s{at}" for at in range(40)],
        "product": [f"p{at}" for at in range(products)],
    }
    frame = pd.DataFrame({name: random.choice(labels, 9000) for name, labels in kinds.items()})
    frame["sales"] = random.integers(1, 90, 9000)
    assert values(only(frame)) == by_date(frame)


@pytest.mark.parametrize(
    ("places", "asks"),
    [(["EU27_2020", "DE", "FR"], True), (["Canada", "Quebec"], True), (["China", "Laos"], False)],
)
def test_a_region_beside_a_few_of_its_parts_is_asked_about(places, asks):
    frame = crossed(date=WEEKS, geo=places).assign(
        deaths=counts(30 * len(places), [900, 90, 70][: len(places)] * 30)
    )
    if asks:
        assert answers(build_frame, frame)[0] == {"where.geo": places[0]}
    else:
        assert values(only(frame)) == by_date(frame)


def test_the_place_where_an_epidemic_began_is_no_total_for_holding_about_half_of_it():
    frame = crossed(date=WEEKS, region=[f"Region {n}" for n in range(9)]).assign(cases=counts(270, 200))
    rest = frame[frame.region != "Region 0"].groupby("date").cases.sum().to_numpy()
    frame.loc[frame.region == "Region 0", "cases"] = (
        rest * np.r_[5, 4, 3, 2, 1.5, np.linspace(1, 0.9, 25)]
    ).round()
    assert values(only(frame)) == list(frame.groupby("date").cases.sum())


def test_a_total_that_few_dates_have_does_not_replace_the_record():
    frame = crossed(date=WEEKS, maakond=["Harju", "Tartu", "Saare"]).assign(arv=counts(90))
    sums = frame.groupby("date", as_index=False).arv.sum()
    frame = pd.concat([frame, sums[-7:].assign(maakond="Kokku")])
    assert values(only(frame, **answers(build_frame, frame)[-3])) == list(sums.arv)


def test_a_total_below_each_of_several_divisions_counts_once():
    fares, first = counts((3, 8), 900), counts(8, 1000, seed=1)
    total = fares.sum(0)
    frame = pd.DataFrame([*fares, total, first, total - first, total], columns=range(2010, 2018))
    frame.insert(0, "riders", ["Cash", "Pass", "Token", "Total", "Bus", "Rail", "Total"])
    assert values(only(frame, kind="amount")) == list(total)


def listed_with_sums(seed, dates=WEEKS):
    """A list with one to five rows a date, some of them refunds, and the same with each date's sum mixed in."""
    rng = np.random.default_rng(seed)
    parts = pd.DataFrame({"date": np.repeat(dates, rng.integers(1 + 2 * (len(dates) < 8), 6, len(dates)))})
    parts["item"] = rng.choice(["Tea", "Cake", "Soup"], len(parts))
    parts["sales"] = np.round(rng.uniform(-5, 90, len(parts)), 2)
    sums = parts.groupby("date", as_index=False).sales.sum().round(2)
    return parts, pd.concat([parts, sums.assign(item=rng.choice(["Till 1", "Z", ""], len(sums)))])


@pytest.mark.parametrize("seed", range(8))
def test_a_sum_that_no_label_marks_counts_once(seed):
    parts, frame = listed_with_sums(seed)
    frame = frame.sample(frac=1, random_state=seed).drop(columns=["item"] * (seed % 2))
    assert values(only(frame, every="week")) == pytest.approx(by_date(parts))
    assert sum(values(only(frame, every="week", totals="keep"))) == pytest.approx(2 * parts.sales.sum())


def test_unlabelled_sums_on_most_or_few_dates_are_a_question():
    parts = panel(region="ABC")
    nearly_all = with_total(parts, "region", "Total").drop(columns="region")[:-1]
    for frame in (nearly_all, listed_with_sums(0, WEEKS[:6])[1].drop(columns="item")):
        assert answers(build_frame, frame) == [{"totals": "keep"}]


@pytest.mark.parametrize("seed", range(20))
def test_small_counts_that_add_up_by_chance_are_all_kept(seed):
    frame = crossed(date=WEEKS[: 6 + seed], visit="ABC")[["date"]]
    frame["cases"] = counts(len(frame), 1 + seed % 4, seed)
    assert values(only(frame, gaps="keep")) == by_date(frame)
