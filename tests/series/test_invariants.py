"""The same facts, written down another way, give the same numbers or a question. All tables are simulated."""

import numpy as np
import pandas as pd
from hypothesis import event, given
from hypothesis import strategies as st

from reportgen.questions import Question
from tests.series.helpers import build_file, build_frame, crossed, days, offered

SEEDS = st.integers(0, 2**32)
EVERY = st.sampled_from([None, "month"])


def simulated(seed):
    random = np.random.default_rng(seed)
    dates = days("2012-01-02", random.integers(20, 70), random.choice(["D", "7D", "MS"]))
    labels = {"region": list("ABCDEF"[: random.integers(2, 7)])} | ({"sex": "FM"} if random.random() < 0.5 else {})
    frame = crossed(date=dates, **labels)
    means = np.tile(10 ** random.uniform(0.3, 3, len(frame) // len(dates)), len(dates))
    return frame.assign(
        cases=random.poisson(means * np.repeat(random.gamma(9, 1 / 9, len(dates)), len(frame) // len(dates)))
    ), random


def same_or_asks(expected, build, *arguments, **keys):
    """A first period may be unknown, but no number may differ."""
    try:
        (series,) = build(*arguments, **keys).groups
    except Question:
        event("asked")
        return
    at = series.first - expected.first + series.positions
    whole = series.status == 0
    np.testing.assert_allclose(series.value[whole], expected.value[at][whole])
    assert whole.sum() >= (expected.status == 0).sum() - 1


@given(SEEDS, EVERY)
def test_adding_total_rows(seed, every):
    frame, random = simulated(seed)
    (expected,) = build_frame(frame, every=every, totals="keep").groups
    regions = frame.region.unique()
    sums = {"Upper": regions[:2]} if len(regions) > 3 and random.random() < 0.5 else {}
    sums |= {random.choice(["Total", "Zed", ""]): regions} if random.random() < 0.8 else {}
    others = [name for name in frame.columns[:-1] if name != "region"]
    totals = [
        frame[frame.region.isin(parts)].groupby(others, as_index=False).cases.sum().assign(region=name)
        for name, parts in sums.items()
    ]
    frame = pd.concat([frame, *totals])
    if "sex" in frame and random.random() < 0.7:
        frame = pd.concat([frame, frame.groupby(["date", "region"], as_index=False).cases.sum().assign(sex="P")])
    same_or_asks(expected, build_frame, frame.sample(frac=1, random_state=1), every=every)


@given(SEEDS, EVERY)
def test_going_from_long_to_wide(seed, every):
    frame, _ = simulated(seed)
    wide = frame.pivot(index=list(frame.columns[1:-1]), columns="date", values="cases").reset_index()
    (expected,) = build_frame(frame, every=every, totals="keep").groups
    same_or_asks(expected, build_frame, wide, every=every)
    np.testing.assert_allclose(
        build_frame(wide, every=every, kind="amount", totals="keep").groups[0].value, expected.value
    )


@given(SEEDS, EVERY, st.booleans())
def test_accumulating_the_values(seed, every, one_place):
    frame, _ = simulated(seed)
    frame = (
        frame.groupby("date", as_index=False).cases.sum().assign(region="A")[["date", "region", "cases"]]
        if one_place
        else frame
    )
    running = frame.assign(cases=frame.groupby(list(frame.columns[1:-1])).cases.cumsum())
    same_or_asks(build_frame(frame, every=every, totals="keep").groups[0], build_frame, running, every=every)


@given(SEEDS, st.integers(0, 2))
def test_splitting_into_files(tmp_path_factory, seed, overlap):
    (frame, _), folder = simulated(seed), tmp_path_factory.mktemp("split")
    dates = frame.date.unique()
    for first in range(0, len(dates), 7):
        frame[frame.date.isin(dates[max(first - overlap, 0) : first + 7])].to_csv(
            folder / f"{first:03}.csv", index=False
        )
    np.testing.assert_array_equal(
        build_file(folder / "*.csv", totals="keep").groups[0].value,
        build_frame(frame, totals="keep").groups[0].value,
    )


def of_any_kind(seed):
    """A table and its settings, as an amount, a level, a rate, a catch or a line list."""
    frame, random = simulated(seed)
    places = frame.groupby("region").ngroup()
    kinds = [
        (frame, {}),
        (
            frame.rename(columns={"cases": "temperature"}),
            {"where": {name: frame[name][0] for name in frame.columns[1:-1]}},
        ),
        (
            frame.assign(population=10_000 + 777 * places + 55 * (frame.get("sex") == "F")),
            {"value": "cases", "per": {"column": "population"}},
        ),
        (
            frame.rename(columns={"sex": "disease"}).assign(population=9000 + 777 * places),
            {"value": "cases", "per": {"column": "population"}},
        ),
        (
            frame.rename(columns={"region": "trap", "sex": "species"})
            .assign(nights=2)
            .sample(frac=0.7, random_state=0),
            {"value": "cases", "per": {"column": "nights"}},
        ),
        (
            frame.rename(columns={"region": "trap", "sex": "species", "cases": "count"}).sample(
                frac=0.7, random_state=0
            ),
            {},
        ),
        (
            frame.sample(300, replace=True, random_state=0)
            .drop(columns="cases")
            .assign(age=random.integers(1, 90, 300)),
            {},
        ),
    ]
    return *kinds[random.integers(len(kinds))], random


def renamed(given, names):
    if isinstance(given, dict):
        return {names.get(key, key): renamed(value, names) for key, value in given.items()}
    return names.get(given, given)


@given(SEEDS, EVERY, st.booleans())
def test_renaming_columns_to_meaningless_words(seed, every, all_of_them):
    frame, keys, random = of_any_kind(seed)
    names = {name: f"zork{'abcde'[at]}" for at, name in enumerate(frame) if all_of_them or random.random() < 0.5}
    (expected,) = build_frame(frame, every=every, totals="keep", **keys).groups
    same_or_asks(expected, build_frame, frame.rename(columns=names), every=every, **renamed(keys, names))


@given(SEEDS, EVERY)
def test_no_answer_leads_back_to_its_question(seed, every):
    frame, keys, random = of_any_kind(seed)
    names = {name: f"zork{'abcde'[at]}" for at, name in enumerate(frame)}
    keys, asked = {"every": every, **renamed(keys, names)}, set()
    for _ in range(8):
        try:
            build_frame(frame.rename(columns=names), **keys)
        except Question as question:
            assert question.text not in asked
            asked.add(question.text)
            keys |= random.choice(offered("\n".join(map(str, question.answers))))
        else:
            return
    raise AssertionError(f"no end to the questions: {asked}")
