"""What goes wrong with an export while nobody is looking. All tables are simulated."""

import os

import numpy as np
import pandas as pd
import pytest

import reportgen
from tests.series.helpers import (
    WEEKS,
    answers,
    build_file,
    build_frame,
    counts,
    crossed,
    days,
    latest,
    only,
    refusal,
    statuses,
    values,
)

TODAY = pd.Timestamp.now().normalize()


def cases(dates, **columns):
    return pd.DataFrame({"case_id": [f"c{at}" for at in range(len(dates))], "onset": dates, **columns})


@pytest.mark.parametrize(
    "columns",
    [
        lambda n: {"latitude": 51.009 + np.arange(n) / 997, "longitude": -1.41 - np.arange(n) / 991},
        lambda n: {
            "location": [f"{at} Secret Lane" for at in range(n)],
            "species": ["Secret a", "Secret b"] * (n // 2),
        },
        lambda n: {"county": ["Secretshire", "Secret Vale"] * (n // 2), "cases": 1},
    ],
)
def test_only_counts_leave_a_line_list(cli, tmp_path, columns):
    dates = np.repeat(days("2016-01-04", 1820), 2).tolist() + ["2020-12-22"] * 40
    cases(dates, **columns(len(dates))).to_csv(tmp_path / "cases.csv", index=False)
    results = [cli("run", "cases.csv", "--format", "html", "--set", "series.every=week"), cli("init", "cases.csv")]
    assert [result.exit_code for result in results] == [0, 0]
    assert "far above usual" in (tmp_path / "output/cases/results.json").read_text()
    written = [path.read_text() for path in tmp_path.rglob("*") if path.is_file() and path.name != "cases.csv"]
    for text in (*written, *(result.output for result in results)):
        assert not [secret for secret in ("Secret", "51.009", "site:", "series.site") if secret in text]


@pytest.mark.parametrize("name", ["nhs_number", "xq", "Nummer"])
@pytest.mark.parametrize("each_day", [1, 3])
def test_patients_numbers_are_not_the_value(name, each_day):
    dates = np.repeat(days("2024-01-01", 70), each_day)
    numbers = np.random.default_rng(0).integers(4 * 10**9, 5 * 10**9, len(dates))
    frame = pd.DataFrame({"name": [f"Patient {at}" for at in range(len(dates))], "date": dates, name: numbers})
    assert values(only(frame)) == [7 * each_day] * 10


def test_a_case_dated_a_month_ahead_is_a_question():
    dates = [*days(TODAY - pd.Timedelta(days=140), 140) * 3, f"{TODAY + pd.Timedelta(days=30):%F}"]
    without, right = answers(build_frame, cases(dates), every="week")
    assert latest(only(cases(dates), **without))[1] == 21
    assert only(cases(dates), **right).rows.sum() == len(dates)
    assert "future" in refusal(
        build_frame, cases(dates, disease=["flu"] * 420 + ["rsv"]), where={"disease": "flu"}
    )


def test_an_end_in_the_future_invents_no_empty_weeks():
    frame = cases(days(TODAY - pd.Timedelta(days=140), 140) * 3)
    assert latest(only(frame, every="week", end=TODAY.year + 1))[1] == 21


def test_a_period_that_is_not_over_is_partial_and_no_question():
    years = pd.DataFrame(
        {"date": [f"{year}-12-31" for year in range(TODAY.year - 9, TODAY.year + 1)], "sales": counts(10)}
    )
    assert statuses(only(years))[-2:] == ["observed", "observed" if TODAY.is_year_end else "partial"]


def exports(folder, shared, revised=0):
    frame = pd.DataFrame({"date": WEEKS, "cases": counts(30, 270)})
    frame[:20].to_csv(folder / "a.csv", index=False)
    frame.loc[20 - revised : 19, "cases"] += 9
    frame[20 - shared :].to_csv(folder / "b.csv", index=False)
    return frame.cases.tolist()


@pytest.mark.parametrize("shared", [0, 1, 2, 8])
def test_weeks_that_two_exports_share_count_once(tmp_path, shared):
    assert exports(tmp_path, shared) == values(build_file(tmp_path / "*.csv").groups[0])


@pytest.mark.parametrize(("shared", "revised"), [(1, 1), (2, 1), (8, 3), (8, 8), (20, 20)])
def test_revised_weeks_are_never_added_unasked(tmp_path, shared, revised):
    expected = exports(tmp_path, shared, revised)
    assert (
        values(build_file(tmp_path / "*.csv", **answers(build_file, tmp_path / "*.csv")[0]).groups[0]) == expected
    )


def test_line_lists_that_share_a_day_count_each_case_once(tmp_path):
    frame = cases(sorted(days("2024-01-01", 28) * 2))
    frame[:30].to_csv(tmp_path / "a.csv", index=False)
    frame[28:].to_csv(tmp_path / "b.csv", index=False)
    assert values(build_file(tmp_path / "*.csv").groups[0]) == [14] * 4
    frame[:29].to_csv(tmp_path / "a.csv", index=False)
    frame[29:].to_csv(tmp_path / "b.csv", index=False)
    assert values(build_file(tmp_path / "*.csv").groups[0]) == [14] * 4


@pytest.mark.parametrize("since", [1, 6])
@pytest.mark.parametrize("others", [[], ["rsv"]])
@pytest.mark.parametrize("line_list", [True, False])
def test_a_label_that_stops_as_another_begins_is_a_question(since, others, line_list):
    frame = crossed(date=WEEKS, disease=["flu", *others]).assign(cases=5)
    frame.loc[(frame.date >= WEEKS[-since]) & (frame.disease == "flu"), "disease"] = "Influenza"
    frame = frame.loc[frame.index.repeat(5), ["date", "disease"]] if line_list else frame
    same, different = answers(build_frame, frame, where={"disease": "flu"})
    assert values(only(frame, **same)) == [5] * 30
    assert np.nansum(only(frame, **different).value) == 5 * (30 - since)
    if line_list:
        merged = build_frame(frame, **answers(build_frame, frame, by="disease")[0]).groups
        assert [values(series) for series in merged] == [[5] * 30] * (1 + len(others))


def test_a_rare_disease_may_fall_silent_as_another_appears():
    frame = cases(WEEKS * 4, disease="flu")
    frame.loc[[2, 11, 24], "disease"], frame.loc[27, "disease"] = "measles", "mumps"
    assert sum(values(only(frame, where={"disease": "measles"}, every="week"))) == 3


def test_a_week_that_was_not_over_when_the_file_was_saved_stays_partial(tmp_path):
    pd.DataFrame({"date": WEEKS, "cases": counts(30)}).to_csv(path := tmp_path / "a.csv", index=False)
    for days_later, status in ((3, "partial"), (8, "observed"), (-900, "observed")):
        os.utime(path, ((pd.Timestamp(WEEKS[-1]) + pd.Timedelta(days=days_later, hours=12)).timestamp(),) * 2)
        assert statuses(build_file(path).groups[0])[-2:] == ["observed", status]


def test_no_figure_of_one_person_is_previewed():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"date": random.choice(WEEKS, 90), "patient": random.integers(10**6, 10**7, 90)})
    assert sum(values(only(frame))) == 90
    message = refusal(reportgen.analyze, frame.assign(weight=random.normal(70, 9, 90).round(1)))
    assert message.splitlines()[1].endswith("aggregate=count")
    assert message.splitlines()[2] == "  --set series.value=weight"
