"""Tables whose names or arithmetic suggest a wrong reading. All are simulated."""

import numpy as np
import pandas as pd
import pytest

from tests.series.helpers import WEEKS, answers, build_file, counts, days, only, refusal, statuses, table, values


def test_a_running_total_does_not_stand_for_the_states_that_it_sums():
    ever = counts(30).cumsum()
    ended = np.r_[np.zeros(5, int), ever[:-5]] + np.minimum(np.arange(30) * 4, 90)
    frame = pd.DataFrame({"date": WEEKS, "ever": ever, "dead": ended // 9, "well": ended - ended // 9})
    offered = answers(only, frame.assign(ill=ever - ended))
    assert {one["value"] for one in offered} == {"ever", "dead", "well", "ill"}


@pytest.mark.parametrize(
    ("name", "function", "digits"), [("LogCases", np.log, 2), ("cases", np.log1p, 7), ("cases", np.log10, 5)]
)
def test_logarithms_are_not_added(name, function, digits):
    frame = pd.DataFrame({"date": days("2020-01-01", 36, "MS"), name: function(counts(36, 200)).round(digits)})
    series = only(frame, every="year")
    assert values(series) == pytest.approx(frame[name].to_numpy().reshape(3, 12).mean(1))
    assert not series.measure.has_true_zero


@pytest.mark.parametrize(("name", "numbers"), [("sales", counts(30, 400) / 100), ("log events", counts(30, 9))])
def test_small_amounts_are_no_logarithms(name, numbers):
    assert only(pd.DataFrame({"date": WEEKS, name: numbers})).measure.additive


@pytest.mark.parametrize("step", [2, 3, 5, 8, 10])
@pytest.mark.parametrize("running", [False, True])
def test_amounts_for_every_few_days_are_shared_between_periods(step, running):
    amounts = np.full(61, 10 * step)
    frame = pd.DataFrame({"date": days("2021-02-01", 61, f"{step}D")})
    series = only(frame.assign(cumulative_cases=amounts.cumsum()) if running else frame.assign(cases=amounts))
    lengths = np.diff([np.datetime64(str(series.date(at))) for at in range(len(series))]).astype(int)
    assert values(series)[1:-1] == pytest.approx(10 * lengths[1:])
    assert series.value.sum() == pytest.approx(amounts.sum())
    assert set(statuses(series)[1:-1]) == {"observed"}


@pytest.mark.parametrize(
    "comments", ["# Deaths from cholera in Dacca, Bengal\n", "# Dacca, Bengal\n# Collated by a clerk\n"]
)
def test_a_comment_with_commas_is_no_header(tmp_path, comments):
    (path := tmp_path / "a.csv").write_text(table(comments.strip(), WEEKS, counts(30)))
    (series,) = build_file(path).groups
    assert values(series) == counts(30).tolist()
    assert "Dacca" in series.about.title
    path.write_text(table(f"# week, deaths\n{comments.strip()}, India", WEEKS, counts(30)))
    assert build_file(path).groups[0].about.label == "Deaths"


def test_a_short_year_may_come_before_its_month_but_days_are_no_years():
    series = only(pd.DataFrame({"month": days("2009-01-01", 30, "MS", "%y-%b"), "cases": counts(30)}))
    assert (str(series.date(0)), values(series)) == ("2009-01-01", counts(30).tolist())
    for step, spelling in (("D", "%d-%b"), ("7D", "%d-%b"), ("7D", "%b %d")):
        frame = pd.DataFrame({"date": days("2019-12-10", 40, step, spelling), "cases": counts(40)})
        assert "without a year" in refusal(only, frame)


def test_a_date_may_carry_a_footnote_mark():
    months = [month + " p)" * (at > 19) for at, month in enumerate(days("2015-01-01", 30, "MS", "%Y. %m"))]
    assert values(only(pd.DataFrame({"month": months, "births": counts(30)}))) == counts(30).tolist()


def test_five_day_amounts_that_restart_each_month_keep_their_own_lengths():
    each_day = pd.date_range("2021-02-01", "2021-08-01")
    first = each_day - pd.to_timedelta(each_day.day - np.minimum((each_day.day - 1) // 5 * 5 + 1, 26), "D")
    frame = pd.Series(10, first).groupby(level=0).sum().iloc[:-1].rename_axis("date").reset_index(name="cases")
    assert set(values(only(frame))[:-1]) == {70}
