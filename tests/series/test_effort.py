"""Effort and denominators do not depend on what the columns are called. All tables are simulated."""

import numpy as np
import pandas as pd
import pytest

from tests.series.helpers import (
    WEEKS,
    answers,
    build_file,
    build_frame,
    counts,
    crossed,
    notices,
    only,
    refusal,
    values,
)

NIGHTS = {"value": "n", "per": {"column": "nights"}}


def catches():
    """Three traps. The second never has `a`, and in the third only males are found."""
    kinds = [("T1", "a", "f"), ("T1", "b", "f"), ("T1", "a", "m"), ("T2", "b", "f"), ("T3", "a", "m")]
    rows = [(week, *kind) for week in WEEKS for kind in kinds]
    return pd.DataFrame(rows, columns=["date", "trap", "species", "sex"]).assign(n=6, nights=2)


def test_pools_from_one_trap_each_have_their_own_size():
    frame = crossed(date=WEEKS, trap_id="xy", spp="ab").assign(
        total=counts(120) + 1, test_code=counts(120, 0.3) > 0
    )
    frame = pd.concat([frame, frame[::7].assign(total=50)]).astype({"test_code": int})
    for rows, keys in (
        (frame, {}),
        (frame[frame.spp == "a"], {"where": {"spp": "a"}}),
        (frame, {"species": "spp"}),
    ):
        sums = rows.groupby("date")[["test_code", "total"]].sum()
        series = only(frame, value="test_code", per={"column": "total"}, **keys)
        np.testing.assert_allclose(series.value, sums.test_code / sums.total)


@pytest.mark.parametrize(
    "keys", [{"where": {"species": "a", "sex": "f"}}, {"where": {"species": "a"}, "exclude": {"sex": "m"}}]
)
def test_a_filter_that_removes_a_visits_only_rows_keeps_the_visit(keys):
    assert set(values(only(catches(), **NIGHTS, **keys))) == {6 / 6}


def test_a_collections_number_shows_what_splits_its_catch():
    frame = catches().rename(columns={"trap": "p", "species": "q", "sex": "r"})
    frame["s"] = 7000 + frame.groupby(["date", "p"]).ngroup()
    assert set(values(only(frame, **NIGHTS, where={"q": "a", "r": "f"}))) == {6 / 6}


@pytest.mark.parametrize("per", ["collection", {"column": "nights"}])
def test_unnamed_traps_and_species_are_asked_about(per):
    frame = catches().query("sex == 'f'").drop(columns="sex").rename(columns={"trap": "p", "species": "q"})
    keys = {"value": "n", "per": per, "where": {"q": "a"}}
    assert {**keys, "site": ["p"]} in answers(build_frame, frame, **keys)
    assert {**keys, "site": ["p"], "species": ["q"]} in answers(build_frame, frame, **keys, site=["p"])
    assert set(values(only(frame, **keys, site="p", species="q"))) == {3 if per == "collection" else 1.5}


def test_a_population_that_unnamed_rows_share_counts_once():
    frame = crossed(date=WEEKS, p=[f"r{at}" for at in range(40)], q="xy").assign(cases=counts(2400))
    frame["population"] = 1000 + 37 * frame.groupby("p").ngroup()
    series = only(frame, value="cases", per={"column": "population"})
    assert set(series.effort) == {frame.drop_duplicates("p").population.sum()}


def test_a_place_with_no_row_for_the_disease_keeps_its_population():
    frame = crossed(date=WEEKS, region="NS", disease=["flu", "measles"]).assign(
        cases=4, population=[1000, 1000, 3000, 3000] * 30
    )
    frame = frame[(frame.region == "N") | (frame.disease == "flu")]
    series = only(frame, value="cases", per={"column": "population"}, where={"disease": "measles"})
    assert set(values(series)) == {4 / 4000}


def test_an_unnamed_steady_denominator_may_be_a_population():
    frame = pd.DataFrame({"date": pd.date_range("2024-01-01", periods=28), "cases": 2, "Einwohner": 1000})
    keys = {"value": "cases", "per": {"column": "Einwohner"}}
    assert set(values(only(frame, **keys))) == {0.002}
    assert [values(only(frame, **some))[0] for some in answers(build_frame, frame, **keys, every="week")] == [
        0.014,
        0.002,
    ]


def test_weekly_files_give_the_same_as_one(tmp_path):
    frame = catches().drop(columns="nights")
    frame = frame[(frame.species == "b") | (frame.date < WEEKS[10])]
    for week, rows in frame.groupby("date"):
        rows.to_csv(tmp_path / f"{week}.csv", index=False)
    whole, split = (
        built.groups for built in (build_frame(frame, by="species"), build_file(tmp_path / "*.csv", by="species"))
    )
    assert [values(series) for series in split] == [values(series) for series in whole]
    assert values(split[0]) == [6] * 10 + [0] * 20


def test_words_for_a_failed_or_empty_trap_are_no_species():
    notes = [
        (week, trap, note, "", 0)
        for week in WEEKS[::5]
        for trap, note in (("T4", "No Mosquitoes"), ("T5", "Stolen"))
    ]
    frame = catches().drop(columns="nights")
    frame = pd.concat([frame, pd.DataFrame(notes, columns=frame.columns)])
    failed, empty = (build_frame(frame, **keys).groups for keys in answers(build_frame, frame, by="species"))
    assert [series.about.group[0][1] for series in (*failed, *empty)] == ["a", "b", "a", "b"]
    assert (values(failed[0])[:2], values(empty[0])[:2]) == ([18 / 4, 6], [18 / 5, 6])


def test_a_table_of_traps_gives_the_catch_per_collection_or_asks():
    frame = catches().drop(columns="nights").drop([3, 4])
    assert values(only(frame))[:2] == [18, 10]
    unnamed = frame.rename(columns={"trap": "site"})
    assert [values(only(unnamed, **keys))[:2] for keys in answers(build_frame, unnamed)] == [[18, 10], [18, 30]]


def test_excluded_rows_are_no_effort():
    frame = crossed(date=WEEKS, trap="xyz").assign(count=[4, 2, 0] * 30, state=["ok", "ok", "malfunction"] * 30)
    assert set(values(only(frame, exclude={"state": ["malfunction", "missing"]}))) == {3}
    assert "Did you mean" in refusal(build_frame, frame, exclude={"state": "malfuntion"})


def test_empty_traps_are_missed_for_each_species():
    frame = crossed(sample_end_date=WEEKS, sample_location=range(20), species="ab").assign(sample_value=5)
    frame.loc[0, "sample_value"] = 0
    assert notices(only(frame))["few_zeros"].count == 1
    frame.loc[::6, "sample_value"] = 0
    assert notices(only(frame))["no_zeros_for"].names == ("b",)
    assert ["no_zeros" in notices(series) for series in build_frame(frame, by="species").groups] == [False, True]


def vecdyn(**columns):
    frame = crossed(sample_end_date=WEEKS, sample_location="xy").assign(sample_value=[3.0, 5.0] * 30, **columns)
    return frame.assign(sample_start_date=pd.to_datetime(frame.sample_end_date) - pd.Timedelta(days=2))


def test_a_density_is_not_divided_again():
    built = build_frame(vecdyn(sample_unit="Mean number of aphids per shoot"))
    for series in (
        *built.groups,
        only(vecdyn(sample_unit="Mean number of aphids per shoot"), **built.settings.model_dump()),
    ):
        assert (set(values(series)), series.measure.per, series.measure.kind, series.effort) == (
            {4},
            "",
            "level",
            None,
        )


@pytest.mark.parametrize(
    ("method", "per", "rate"),
    [("Sweep net", "collection", 4), ("tick drag", "collection", 4), ("EVS", "trap_night", 2)],
)
def test_a_sweep_is_no_trap(method, per, rate):
    series = only(vecdyn(sampling_method=method))
    assert (series.measure.per, set(values(series))) == (per, {rate})
