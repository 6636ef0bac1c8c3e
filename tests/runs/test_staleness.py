"""Data that has stopped is marked as such, and data that only pauses raises no alarm."""

import re

import numpy as np
import pandas as pd
import pytest

from reportgen.analysis.staleness import find_stale
from reportgen.pipeline import reproduce
from tests.support import latest_files, make_series, results_of, weekly_frame

LIMIT = {"stale_after": "3 weeks"}
BY = {"by": "site"}
WEEKS = np.arange(52 * 4)


def test_unchanged_data_is_marked_once_it_turns_stale_and_no_rebuild_reads_the_clock(run, set_clock):
    set_clock("2021-10-31")  # The last week ends on 11 October.
    fresh = run(weekly_frame(), source=LIMIT)
    before = latest_files(fresh.folder)
    assert (fresh.exit_code, fresh.results["stale"], bool(fresh.results["forecast"]["periods"])) == (0, None, True)
    set_clock("2021-11-02")
    stale = run(weekly_frame(), source=LIMIT)
    assert (stale.changed, stale.exit_code, "nothing from 2021-10-11 on" in stale.attention[0]) == (True, 3, True)
    assert stale.results["stale"] == {"last": "2021-10-04", "others": None, "ordinary": False} | LIMIT
    assert stale.results["forecast"]["skipped"] == "stale"
    assert pd.read_csv(stale.paths["forecast.csv"]).empty
    assert stale.paths["summary.txt"].read_bytes() != before["summary.txt"]
    set_clock("2022-11-02")
    later = run(weekly_frame(), source=LIMIT)
    assert (later.changed, later.attention) == (False, stale.attention)
    for time in ("2021-10-12", "2030-01-01"):
        set_clock(time)
        assert [reproduce(folder, 1).identical for folder in (stale.folder / "runs").iterdir()] == [True, True]
    set_clock("2021-11-02")
    assert run(weekly_frame(43), source=LIMIT).results["stale"] is None


@pytest.mark.parametrize(("source", "code"), [(LIMIT, 3), ({}, 0)])
def test_a_group_that_stops_is_marked_although_its_own_rows_do_not_change(run, set_clock, source, code):
    frame = weekly_frame(45, "ab").query("site == 'a' or date <= '2021-04-12'")
    set_clock("2021-04-27")
    assert results_of(run(frame[frame.date <= "2021-04-19"], series=BY, source=source), "b")["stale"] is None
    set_clock("2021-11-16")
    outcome = run(frame, series=BY, source=source)
    stale = results_of(outcome, "b")["stale"]
    assert (stale["last"], stale["others"], stale["ordinary"]) == ("2021-04-12", "2021-11-08", False)
    assert results_of(outcome, "a")["stale"] is None
    assert outcome.exit_code == code
    assert all("nothing for 'b' from 2021-04-19 on" in reason for reason in outcome.attention)
    assert reproduce(outcome.folder, 1).identical


def test_a_rare_group_is_marked_but_is_no_alarm(run, set_clock):
    frame = weekly_frame(60, "ab")
    set_clock("2022-03-01")
    rare = frame[(frame.site == "a") | frame.index.isin([1, 15, 19, 41, 63, 71, 95])]
    outcome = run(rare, series=BY, source=LIMIT)
    assert (outcome.exit_code, results_of(outcome, "b")["stale"]["ordinary"]) == (0, True)


def judged(own, others=WEEKS >= 0):
    groups = [make_series(np.where(has, 1.0, np.nan), "week") for has in (own, others)]
    return find_stale(groups, ["3 weeks", None])[0]


SUMMER = (WEEKS % 52 >= 18) & (WEEKS % 52 < 40)


@pytest.mark.parametrize(
    ("own", "others", "ordinary"),
    [
        (WEEKS < 207, WEEKS >= 0, False),
        (SUMMER, WEEKS >= 0, True),
        (SUMMER & (WEEKS < 156), WEEKS >= 0, False),
        (SUMMER & (WEEKS < 190), SUMMER, False),
        ((WEEKS % 2 == 0) & (WEEKS < 178), WEEKS >= 0, False),
        ((WEEKS < 40) | ((WEEKS > 104) & (WEEKS < 178)), WEEKS >= 0, False),
    ],
    ids=["late", "own winter", "missed its summer", "stopped in the shared summer", "fortnightly", "one old gap"],
)
def test_a_pause_is_ordinary_only_if_the_group_is_known_for_it(own, others, ordinary):
    assert judged(own, others).ordinary is ordinary


@pytest.mark.parametrize("share", [0.03, 0.1, 0.3])
def test_a_species_that_is_seen_at_random_is_seldom_taken_to_have_stopped(share):
    seen = np.random.default_rng(0).random((200, len(WEEKS))) < share
    found = [judged(row) for row in seen if row.any() and not row[-1]]
    assert np.mean([stale.ordinary for stale in found]) > 0.95


@pytest.mark.parametrize(
    ("sampled", "days"),
    [
        (WEEKS >= 0, 21),
        ((WEEKS < 40) | (WEEKS > 101), 21),
        ((WEEKS < 10) | (WEEKS > 35), 21),
        (WEEKS % 52 >= 30, 231),
        ((WEEKS % 52 >= 30) & (WEEKS > 104), 231),
        ((WEEKS % 52 >= 30) & (WEEKS // 52 != 1), 231),
    ],
    ids=["no gap", "a long outage", "an outage in the first year", "winters", "one winter", "a lost season"],
)
def test_init_allows_for_an_off_season_but_not_for_one_old_gap(cli, tmp_path, sampled, days):
    start = pd.Timestamp.now().to_period("W").start_time - pd.Timedelta(weeks=len(WEEKS))
    weekly_frame(len(WEEKS), start=start)[sampled].to_csv(tmp_path / "now.csv", index=False)
    assert cli("init", "now.csv").exit_code == 0
    assert re.search(r"stale_after: (\d+) days", (tmp_path / "now.yaml").read_text("utf-8"))[1] == str(days)
