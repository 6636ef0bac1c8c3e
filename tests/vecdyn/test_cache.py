import logging
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from reportgen.errors import InputError, RunError
from reportgen.sources.fetched import Credit
from reportgen.sources.vecdyn.service import service_folder
from tests.support import ROOT
from tests.vecdyn.fetching import SEARCH, cached, fetch, rows_of
from tests.vecdyn.standin import PERSONAL, StandIn, cut, stall, status, trap_rows

SCRIPT = """
import sys, pathlib
from reportgen.config.source import SourceConfig
from reportgen.sources.vecdyn.datasets import fetch_datasets
files, _ = fetch_datasets(SourceConfig(vecdyn=3), pathlib.Path(), offline=False, force="force" in sys.argv)
print(files[0].sha256, sorted({"numpy", "pandas", "pyarrow", "rich"} & set(sys.modules)))
"""


@pytest.fixture
def later(monkeypatch):
    """Call it to move the clock on by some days."""
    now = time.time
    return lambda days: monkeypatch.setattr(time, "time", lambda: now() + days * 86400)


def test_only_new_and_changed_datasets_are_downloaded(server):
    first = fetch(SEARCH)
    assert server.downloaded() == [3, 7]
    assert fetch(SEARCH) == first
    assert server.downloaded() == []
    server.datasets |= {3: trap_rows(2022, weeks=31), 5: trap_rows(2023)}
    files, origin = fetch(SEARCH)
    assert server.downloaded() == [3, 5]
    assert [(credit.id, credit.rows) for credit in origin.credits] == [(3, 124), (5, 80), (7, 120)]
    assert [len(rows_of(file)) for file in files] == [124, 80, 120]


def test_a_correction_arrives_when_the_entry_expires(server, later):
    (old,), _ = fetch(3)
    server.datasets[3][0]["sample_value"] = "999"
    later(27)
    assert fetch(3)[0] == (old,)
    (new,), _ = fetch(3, refresh_after="3 weeks")
    assert "999" in [row["sample_value"] for row in rows_of(new)]
    assert "999" not in [row["sample_value"] for row in rows_of(old)], "a run may still be reading the old file"
    later(27 + 29)
    server.downloaded()
    assert fetch(3)[0] == (new,)
    assert server.downloaded() == [3]
    assert not old.path.exists()


def test_an_entry_dated_in_the_future_does_not_last_for_ever(server, later):
    later(400)
    fetch(3)
    later(0)
    server.downloaded()
    fetch(3)
    assert server.downloaded() == [3]


def test_force_downloads_again_and_the_same_rows_keep_their_hash(server):
    files, _ = fetch()
    server.downloaded()
    server.datasets[3].reverse()
    assert fetch(force=True)[0] == files
    assert server.downloaded() == [3, 7]


def test_offline_uses_the_cache_alone_and_says_its_age(server, later, caplog):
    caplog.set_level(logging.INFO, "reportgen")
    online = fetch(SEARCH)
    server.mend()
    later(45)
    assert fetch(SEARCH, offline=True, force=True) == online
    assert fetch([3, 7], offline=True)[0] == online[0]
    assert not server.requests
    assert f"45 days old (downloaded {online[1].retrieved})" in caplog.text


def test_offline_names_what_is_missing(server):
    fetch(3)
    with pytest.raises(RunError, match=r"datasets 7, 9\. Run once without --offline"):
        fetch([3, 7, 9], offline=True)
    with pytest.raises(RunError, match="'simulated marsh' is not in the cache"):
        fetch(SEARCH, offline=True)


@pytest.mark.parametrize("pattern", ["3-*.parquet", "3.*.json"])
def test_a_damaged_file_is_downloaded_again(server, pattern):
    files, _ = fetch(3)
    (path,) = service_folder().glob(pattern)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(RunError, match="no whole copy"):
        fetch(3, offline=True)
    assert fetch(3)[0] == files
    assert len(rows_of(files[0])) == 120


def test_another_server_has_its_own_cache(server, monkeypatch):
    fetch(3)
    with StandIn({3: trap_rows(2022, weeks=30, place="Simulated Mirror")}) as mirror:
        monkeypatch.setenv("REPORTGEN_VECDYN_URL", mirror.url.rstrip("/"))
        assert "Mirror" in rows_of(fetch(3)[0][0])[0]["title"]


def test_the_run_after_a_failure_goes_on_from_there(server):
    server.fail(cut, dataset=7)
    with pytest.raises(RunError):
        fetch(SEARCH)
    with pytest.raises(RunError, match="not in the cache"):
        fetch(SEARCH, offline=True)
    server.mend()
    fetch(SEARCH)
    assert server.downloaded() == [7]


def test_two_runs_at_once_download_each_dataset_once(server):
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(fetch, [SEARCH, SEARCH])
    assert first == second
    assert sorted(request.dataset for request in server.requests if request.route == "csv") == [3, 7]


def test_a_killed_download_leaves_the_cache_as_it_was(server):
    (files, _), before = fetch(3), cached()
    server.mend()
    server.fail(lambda reply: stall(cut(reply)), route="csv")
    with subprocess.Popen([sys.executable, "-c", SCRIPT, "force"], cwd=ROOT) as run:
        while run.poll() is None and not any(request.route == "csv" for request in server.requests):
            time.sleep(0.02)
        time.sleep(0.05)
        run.kill()
    assert server.downloaded() == [3]
    assert cached() == before
    server.mend()
    assert fetch(3, force=True)[0] == files


def test_a_cached_run_imports_no_heavy_library(server):
    (file,), _ = fetch(3)
    run = subprocess.run([sys.executable, "-c", SCRIPT], cwd=ROOT, capture_output=True, text=True, check=True)
    assert run.stdout == f"{file.sha256} []\n"


@pytest.mark.parametrize("offline", [False, True])
def test_a_cache_that_cannot_be_used_is_explained(server, tmp_path, monkeypatch, offline):
    (tmp_path / "file").touch()
    monkeypatch.setenv("REPORTGEN_CACHE", os.fspath(tmp_path / "file"))
    with pytest.raises(RunError, match="set REPORTGEN_CACHE"):
        fetch(3, offline=offline)


@pytest.mark.parametrize("csv_route", [True, False])
@pytest.mark.parametrize("stated", [100, 130])
def test_a_stale_row_count_yields_to_the_count_that_comes_with_the_rows(server, stated, csv_route, caplog):
    server.listed[3] = {"row_count": stated, "Collections": 1}
    if not csv_route:
        server.drop_csv_route()
    assert fetch(3)[1].credits[0].rows == 120
    assert f"lists {stated} rows for dataset 3, but holds and sent 120" in caplog.text
    server.downloaded()
    fetch(3)
    assert [request.route for request in server.requests] == ["catalogue", "json"]
    server.datasets[3] = trap_rows(2022, weeks=31)
    assert fetch(3)[1].credits[0].rows == 124


@pytest.mark.parametrize("listed", [{"row_count": ..., "Collections": ...}, {"row_count": 0, "Years": ...}, None])
def test_without_a_listed_count_the_first_page_tells_of_a_change(server, listed):
    server.listed[3] = listed
    fetch(3)
    fetch(3)
    assert [request.route for request in server.requests].count("csv") == 1
    server.datasets[3].pop()
    assert fetch(3)[1].credits[0].rows == 119


def test_an_unknown_id_is_refused_before_any_download(server):
    with pytest.raises(InputError, match=r"VecDyn has no dataset 99\. `reportgen search"):
        fetch([3, 99])
    assert server.downloaded() == [99]


def test_an_empty_dataset_is_refused_by_id_and_listed_among_a_searchs_matches(server, caplog):
    server.datasets[5], server.listed[5] = [], {"Title": "Simulated Marsh, untrapped"}
    with pytest.raises(InputError, match="lists, but has no rows for, dataset 5"):
        fetch([3, 5])
    files, origin = fetch(SEARCH)
    assert [file.dataset for file in files] == [3, 7]
    assert [(credit.id, credit.rows) for credit in origin.credits] == [(3, 120), (5, 0), (7, 120)]
    assert "Left out VecDyn dataset 5" in caplog.text
    assert fetch(SEARCH, offline=True) == (files, origin)
    with pytest.raises(InputError, match="matches only VecDyn dataset 5, without rows"):
        fetch({"search": "untrapped"})


def test_a_withdrawn_dataset_is_named(server, caplog):
    fetch(SEARCH)
    server.datasets[8] = server.datasets.pop(7)
    with pytest.raises(InputError, match="no longer has rows for dataset 7"):
        fetch([3, 7])
    assert [file.dataset for file in fetch(SEARCH)[0]] == [3, 8]
    assert "no longer finds VecDyn dataset 7" in caplog.text
    assert len(fetch([3, 7], offline=True)[0]) == 2


def test_too_broad_a_search_is_refused_before_any_download(server):
    server.listed = {3: {"row_count": 6_000_000}, 7: {"row_count": 5_000_000}}
    with pytest.raises(InputError, match=r"The 2 VecDyn datasets .* have 11,000,000 rows; the most"):
        fetch(SEARCH)
    assert server.downloaded() == []


@pytest.mark.parametrize("catalogue", [True, False])
def test_credits_come_from_the_catalogue_or_else_the_rows(server, catalogue):
    if not catalogue:
        server.fail(status(404), route="catalogue")
    before = datetime.now(UTC).date().isoformat()
    _, origin = fetch(3)
    assert origin.retrieved in (before, datetime.now(UTC).date().isoformat())
    assert origin.credits == (
        Credit(
            title="Mosquito surveillance in Simulated Marsh, 2022",
            id=3,
            rows=120,
            citation="Simulated citation",
            doi="10.0000/simulated",
            licence="CC0",
            provider="Simulated Mosquito District",
            curator="Simulated Curator (10.0000/curated)",
            retrieved=origin.retrieved,
        ),
    )


def test_a_new_licence_arrives_without_a_download(server):
    fetch(3)
    server.downloaded()
    server.listed[3] = {"dataset_license": "CC-BY"}
    assert fetch(3)[1].credits[0].licence == fetch(3, offline=True)[1].credits[0].licence == "CC-BY"
    assert server.downloaded() == []


@pytest.mark.parametrize("csv_route", [True, False])
def test_no_contact_reaches_the_cache_or_the_credits(server, csv_route):
    for place, row in enumerate(server.datasets[3]):
        row["Contact_Phone"] = "555 0100"
        row["citation"] = f"Simulated citation <{PERSONAL['email']}>"
        row["contact_affiliation"] = f"{PERSONAL['contact_name']}, Simulated District"
        row["sample_location"] = f"BG{place % 2}@St.Marys"
    if not csv_route:
        server.drop_csv_route()
    (file,), origin = fetch(3)
    stored = repr((rows_of(file), origin, cached()))
    assert not [text for text in [*PERSONAL.values(), "555 0100"] if text in stored]
    assert (origin.credits[0].citation, origin.credits[0].provider) == ("Simulated citation", "Simulated District")
    assert len({row["sample_location"] for row in rows_of(file)}) == 2
