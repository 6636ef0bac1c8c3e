from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.large_export import write_export
from reportgen.arrays import places_among
from reportgen.config.series import SeriesConfig
from reportgen.table.columns import combine, count_distinct, one_for_each
from tests.series.helpers import build_file, build_frame

SEEDS = st.integers(0, 2**32)
PERIODS = st.sampled_from([None, "day", "week", "epiweek", "week52", "fortnight", "month", "quarter", "year"])


def simulated(seed, trap):
    random = np.random.default_rng(seed)
    rows = random.integers(30, 200)
    dates = pd.Timestamp("2019-11-20") + pd.to_timedelta(random.integers(0, 500, rows), "D")
    columns = [dates, random.choice(list("abc"), rows), random.choice(list("xy"), rows), random.gamma(1, 9, rows)]
    names = (
        ["sample_end_date", "sample_location", "species", "sample_value"]
        if trap
        else ["date", "site", "species", "sales"]
    )
    return pd.DataFrame(dict(zip(names, columns, strict=True))), random


def plain(built):
    return [asdict(series) for series in built.groups]


@given(SEEDS, st.booleans(), PERIODS, st.sampled_from([(), "species"]))
def test_the_order_of_rows_and_columns_changes_nothing(seed, trap, every, by):
    frame, random = simulated(seed, trap)
    shuffled = frame.iloc[random.permutation(len(frame)), random.permutation(4)]
    np.testing.assert_equal(*(plain(build_frame(one, every=every, by=by)) for one in (frame, shuffled)))


@given(SEEDS, st.booleans(), PERIODS, st.sampled_from([(), "species"]))
def test_sums_and_rows_are_conserved(seed, trap, every, by):
    frame, _ = simulated(seed, trap)
    groups = build_frame(frame, every=every, by=by).groups
    assert sum(np.nansum(one.total if trap else one.value) for one in groups) == pytest.approx(
        frame.iloc[:, 3].sum()
    )
    assert (
        sum(one.rows.sum() for one in groups) == sum(one.about.ledger[-1].rows_out for one in groups) == len(frame)
    )


@given(SEEDS, st.sampled_from([("W", "week"), ("M", "month"), ("Q", "quarter"), ("Y", "year")]))
def test_the_day_on_which_a_period_is_stamped_changes_nothing(seed, spacing):
    periods, counts = (
        pd.period_range("2001-01-01", periods=24, freq=spacing[0]),
        np.random.default_rng(seed).poisson(9, 24),
    )
    first, last = periods.start_time, periods.end_time.normalize()
    stamps = {"start": first, "date": (first + (last - first) / 2).normalize(), "period_end": last}
    found = [build_frame(pd.DataFrame({name: one, "cases": counts})).groups[0] for name, one in stamps.items()]
    for series in found:
        assert (series.calendar.every, series.date(0), series.status.any()) == (spacing[1], "2001-01-01", False)
        np.testing.assert_array_equal(series.value, counts)


@given(SEEDS, st.booleans(), st.booleans())
def test_the_explicit_settings_give_the_same_series_with_no_guess(seed, trap, line_list):
    frame = simulated(seed, trap)[0].iloc[:, : 3 if line_list and not trap else 4]
    guessed = build_frame(frame)
    written = SeriesConfig.model_validate_json(guessed.settings.model_dump_json(exclude_none=True))
    (first,), (second,) = guessed.groups, build_frame(frame, **dict(written)).groups
    assert first.about.choices
    np.testing.assert_equal(asdict(second), asdict(replace(first, about=replace(first.about, choices=()))))


def test_a_streamed_export_agrees_with_pandas(tmp_path):
    write_export(tmp_path / "export.csv", 9000)
    frame = pd.read_csv(tmp_path / "export.csv", parse_dates=["sample_end_date"])
    expected = frame.groupby(["species", frame.sample_end_date.dt.to_period("M")]).sample_value.mean()
    groups = build_file(tmp_path / "export.csv", by="species", every="month").groups
    assert (len(frame.columns), len(groups)) == (40, 45)
    np.testing.assert_allclose(np.concatenate([one.value[~np.isnan(one.value)] for one in groups]), expected)


@given(SEEDS, st.sampled_from([1, 9]), st.sampled_from([3, 10**6]))
def test_short_cuts_for_sorted_and_close_codes_agree_with_pandas(seed, run, spread):
    random = np.random.default_rng(seed)
    keys = [np.repeat(random.integers(0, 4, 40) * spread, run) for _ in range(2)]
    frame, among = pd.DataFrame(dict(enumerate(keys))), random.random(40 * run) < 0.7
    numbers, examples = combine(keys, len(frame))
    assert (frame.to_numpy()[examples[numbers]] == frame.to_numpy()).all()
    assert len(examples) == count_distinct(keys, len(frame)) == len(frame.drop_duplicates())
    assert sorted(one_for_each(keys, among)) == list(frame[among].drop_duplicates(keep="last").index)
    distinct = np.unique(keys[0][:3])
    assert (places_among(distinct, keys[1]) == pd.Index(distinct).get_indexer(keys[1]) % (len(distinct) + 1)).all()
