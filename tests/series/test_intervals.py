"""The sampling interval of a catch per effort, on simulated catches."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from reportgen.report.tables import series_table
from reportgen.series.assemble import Assembler
from reportgen.series.groups import Group
from reportgen.series.intervals import catch_interval
from tests.series.helpers import build_frame, crossed, days, only, values

WEEKS = days("2023-06-06", 6, "7D")


def catches():
    frame = crossed(date=WEEKS, trap="ABCDEF", species=["Culex one", "Culex two"])
    counts = np.random.default_rng(0).negative_binomial(1, 0.05, len(frame))
    return frame.assign(count=counts, zone=np.where(frame["trap"] < "D", "North", "South"))


@pytest.mark.parametrize(("traps", "spread"), [(3, 0.0), (3, 1.0), (10, 1.0), (30, 0.5)])
def test_the_interval_holds_the_mean_about_95_times_in_100(traps, spread):
    rng, weeks = np.random.default_rng(1), 2000
    mean, nights = rng.lognormal(2, 1.2, weeks), rng.integers(1, 4, (weeks, traps)).astype(float)
    catch = rng.poisson(mean[:, None] * nights * rng.lognormal(-(spread**2) / 2, spread, nights.shape))
    low, high = catch_interval(np.arange(weeks).repeat(traps), catch.ravel() * 1.0, nights.ravel(), weeks)
    value = catch.sum(axis=1) / nights.sum(axis=1)
    assert 0.93 < np.mean((low <= mean) & (mean <= high)) < 0.985
    assert ((low >= 0) & (low <= value) & (value < high)).all()


def test_many_even_collections_give_the_poisson_interval():
    low, high = catch_interval(np.zeros(2000, int), np.full(2000, 3.0), np.ones(2000), 1)
    assert (low[0], high[0]) == pytest.approx(stats.gamma.ppf([0.025, 0.975], 6000.5) / 2000, rel=1e-4)


def test_a_collection_is_its_species_together_and_an_empty_trap_is_one_too():
    frame = catches()
    series = only(frame, per="collection", where={"species": "Culex one"})
    unlisted = frame[(frame["count"] > 5) | (frame["species"] == "Culex two")]
    zeroed = frame.assign(count=frame["count"].where(frame.index.isin(unlisted.index), 0))
    one, other = (only(some, per="collection", where={"species": "Culex one"}) for some in (unlisted, zeroed))
    assert one.high.tolist() == other.high.tolist() != series.high.tolist()
    summed = frame.groupby(["date", "trap"], as_index=False)["count"].sum()
    assert only(frame, per="collection").low.tolist() == only(summed, per="collection").low.tolist()
    assert series_table(series)["high"] is series.high


def test_a_column_of_nights_scales_the_interval():
    frame = catches().query("species == 'Culex one'").drop(columns="species").assign(nights=4)
    plain = only(frame, value="count", per="collection")
    scaled = only(frame, value="count", per={"column": "nights", "times": 100})
    assert scaled.high == pytest.approx(25 * plain.high) and scaled.low == pytest.approx(25 * plain.low)


def test_what_is_no_sample_of_counts_has_no_interval():
    frame = catches()
    sales = pd.DataFrame({"date": WEEKS * 2, "shop": sorted("AB" * 6), "sales": range(12), "hours": 8})
    for series in (
        only(frame.query("trap == 'A'"), per="collection"),
        only(frame.assign(count=frame["count"] + 0.3), per="collection"),
        only(frame, per="none"),
        only(sales, value="sales", per={"column": "hours"}),
    ):
        assert series.low is None and "low" not in series_table(series)


def test_a_few_traps_entered_under_two_zones_leave_each_zone_its_own_effort():
    frame = crossed(date=days("2023-01-03", 30, "7D"), trap="ABCDEF", species=["Culex one", "Culex two"])
    frame = frame.assign(count=np.arange(len(frame)) % 7, zone=np.where(frame["trap"] < "D", "North", "South"))
    frame = pd.concat([frame, frame.iloc[[0, 1, 12, 13]].assign(zone="South")])
    north, _ = build_frame(frame, per="collection", by="zone", site="trap", species="species").groups
    assert set(north.effort) == {3}


@pytest.mark.parametrize("by", ["zone", "species"])
def test_the_union_of_groups_is_the_series_without_them(by, monkeypatch):
    frame, assemblers, assemble = catches().query("count > 5"), [], Assembler.series
    monkeypatch.setattr(Assembler, "series", lambda one, group: assemblers.append(one) or assemble(one, group))
    build_frame(frame, per="collection", by=by)
    union, whole = assemble(assemblers[0], Group((), np.arange(len(frame)))), only(frame, per="collection")
    assert values(union) == values(whole) and union.high.tolist() == whole.high.tolist()
